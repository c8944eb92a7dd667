"""Bakes a surface's colour, occlusion, roughness, normals and emission to pictures."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from beastwright.core import soa
from beastwright.core.anatomy.appearance import roughness_of
from beastwright.core.colour import to_bytes, to_srgb
from beastwright.core.hide.surface import SurfaceSampler
from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh
from beastwright.core.vectors import Floats, cross, dot, length
from beastwright.rig.baking.texels import Texels, spread
from beastwright.rig.importers.images import as_png
from beastwright.rig.skinned_mesh import SkinnedMesh

_INK_EDGE = 0.012  # A marking's edge is blurred over this range of levels, which is about a pixel.
_BATCH, _THREADS = 2**14, 2  # So many texels fit in the processor's cache.
_NAMES = {"colour": "colour", "roughness": "occlusion_roughness", "normal": "normal", "emission": "emission"}


def bake(name: str, skin: SkinnedMesh, side: int) -> dict[str, TextureImage]:
    """Return pictures by their `SLOTS`. The roughness is in green, and that picture's red has the occlusion."""
    images = _detailed(skin, side) if skin.hide else smooth_maps(skin, Texels.of(skin, side // 2))
    return as_pictures(name, images)


def as_pictures(name: str, images: dict[str, Image.Image]) -> dict[str, TextureImage]:
    def encoded(slot: str) -> TextureImage:
        return as_png(f"{name}_{_NAMES[slot]}", images[slot], repeats=False)

    with ThreadPoolExecutor(_THREADS) as threads:
        return dict(zip(images, threads.map(encoded, images), strict=True))


def smooth_maps(skin: SkinnedMesh, texels: Texels) -> dict[str, Image.Image]:
    """Only the markings have sharp edges, so a colour map that has them is twice as wide as the `texels`."""
    mesh, markings, side = skin.mesh, skin.markings, 2 * texels.side
    light, gloss, points = mesh.finish[:, LIGHT], mesh.finish[:, GLOSS], texels.points()
    values = np.column_stack([to_srgb(mesh.colours / light[:, None]), light, roughness_of(gloss), 0 * light])
    baked = texels.filled(to_bytes(points @ values.astype(np.float32)))
    colour, finish = Image.fromarray(baked[..., :3]), Image.fromarray(baked[..., 3:])
    if markings:
        levels = texels.filled(markings.levels(points @ markings.table.astype(np.float32)).astype(np.float32))
        finer = np.asarray(Image.fromarray(levels).resize((side, side), Image.Resampling.BILINEAR))
        colour = colour.resize((side, side), Image.Resampling.BILINEAR)
        ink = tuple(round(255 * each) for each in to_srgb(markings.ink).tolist())
        colour.paste(ink, mask=Image.fromarray(to_bytes(finer / _INK_EDGE + 0.5)))
    return {"colour": colour, "roughness": finish}


def _detailed(skin: SkinnedMesh, side: int) -> dict[str, Image.Image]:
    texels = Texels.of(skin, side)
    maps, sources = _shaded(skin, texels), texels.sources
    del texels  # The rest of it is as large as two pictures.
    return {slot: Image.fromarray(spread(maps.pop(slot), sources)) for slot in list(maps)}


def _shaded(skin: SkinnedMesh, texels: Texels) -> dict[str, NDArray[np.uint8]]:
    """Return the three channels of each map, at the texels' `pixels`."""
    assert skin.hide
    sampler, light = SurfaceSampler(skin.mesh, skin.markings, skin.hide), skin.mesh.finish[:, LIGHT].astype(np.float32)
    slots, heights = [*_NAMES][: None if skin.hide.settings.glow else -1], np.zeros(len(texels.pixels), np.float32)
    maps, frames = {slot: np.zeros((len(heights), 3), np.uint8) for slot in slots}, _frames(skin.mesh, texels)

    def put(slot: str, batch: slice, channels: Iterable[Floats]) -> None:
        for channel, fractions in enumerate(channels):
            maps[slot][batch, channel] = to_bytes(fractions)

    def shade(batch: slice) -> None:
        surface = sampler.at(points := texels.points(batch))
        put("colour", batch, map(to_srgb, surface.colour))
        put("roughness", batch, (surface.occlusion * (points @ light), surface.roughness))
        put("emission", batch, map(to_srgb, surface.emission if "emission" in maps else ()))
        heights[batch] = surface.height

    def tilt(batch: slice) -> None:
        put("normal", batch, 0.5 + 0.5 * _normals(texels, frames, heights, batch))

    with ThreadPoolExecutor(_THREADS) as threads:
        for step in (shade, tilt):
            list(threads.map(step, (slice(start, start + _BATCH) for start in range(0, len(heights), _BATCH))))
    return maps


def _frames(mesh: Mesh, texels: Texels) -> Floats:
    """Return the width, skew and depth (3, f) of a pixel on each face, against the creature's size."""
    corners = mesh.positions[mesh.faces] / soa.extent(mesh.positions)
    across, down = np.einsum("sdf,fsa->dfa", texels.inverses, corners[:, 1:] - corners[:, :1])
    width = length(across) + 1e-12
    return np.array([width, dot(down, across) / width, length(cross(across, down)) / width + 1e-12], np.float32)


def _normals(texels: Texels, frames: Floats, heights: Floats, batch: slice) -> Floats:
    """Return normals (3, n) in tangent space, with red toward the picture's right and green toward its top."""
    (width, skew, depth), pixels = frames.take(texels.faces[batch], axis=1), texels.pixels[batch]
    steps = np.array([[1], [-1], [texels.side], [-texels.side]])
    after, before, below, above = heights.take(texels.sources.take(pixels + steps, mode="clip"))
    right = (after - before) / 2 / width
    lower = ((below - above) / 2 - skew * right) / depth
    squared = right**2 + lower**2
    tilt = np.array([-right, lower, np.sqrt(1 + squared)])  # As in the viewport, it is under 45 degrees.
    return np.asarray(tilt / np.sqrt(1 + 2 * squared))
