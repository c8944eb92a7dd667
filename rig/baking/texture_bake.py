"""Bakes a surface's colour, occlusion, roughness, normals and emission to pictures."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from beastwright.core import malloc, soa
from beastwright.core.anatomy.appearance import roughness_of
from beastwright.core.colour import to_bytes, to_srgb
from beastwright.core.hide.surface import SurfaceSampler
from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh
from beastwright.core.vectors import Floats, cross, dot, length
from beastwright.rig.baking.texels import TexelGrid, Texels
from beastwright.rig.importers.images import as_png
from beastwright.rig.skinned_mesh import SkinnedMesh

_INK_EDGE = 0.012  # A marking's edge is blurred over this range of levels, which is about a pixel.
_BATCH, _THREADS = 2**14, 2  # So many texels fit in the processor's cache.
_NAMES = {"colour": "colour", "roughness": "occlusion_roughness", "normal": "normal", "emission": "emission"}

_Channels = NDArray[np.uint8]
"""A map has the red, green and blue (3, n) of its texels."""


def bake(name: str, skin: SkinnedMesh, side: int) -> dict[str, TextureImage]:
    """Return pictures by their `SLOTS`. The roughness is in green, and that picture's red has the occlusion."""
    if not skin.hide:
        return as_pictures(name, smooth_maps(skin, Texels.of(skin, side // 2)))
    grid, maps = _detailed(skin, side)
    return _encoded(name, list(maps), lambda slot: grid.image(maps.pop(slot)))


def as_pictures(name: str, images: dict[str, Image.Image]) -> dict[str, TextureImage]:
    return _encoded(name, list(images), images.__getitem__)


def _encoded(name: str, slots: list[str], image_of: Callable[[str], Image.Image]) -> dict[str, TextureImage]:
    """Each image is asked for only when a thread is free to encode it, and one at a time, to save memory."""
    making = Lock()

    def encoded(slot: str) -> TextureImage:
        with making:
            image = image_of(slot)
        return as_png(f"{name}_{_NAMES[slot]}", image, repeats=False)

    with ThreadPoolExecutor(_THREADS) as threads:
        return dict(zip(slots, threads.map(encoded, slots), strict=True))


def smooth_maps(skin: SkinnedMesh, texels: Texels) -> dict[str, Image.Image]:
    """Only the markings have sharp edges, so a colour map that has them is twice as wide as the `texels`."""
    mesh, markings, side = skin.mesh, skin.markings, 2 * texels.side
    light, gloss, points = mesh.finish[:, LIGHT], mesh.finish[:, GLOSS], texels.points()
    values = np.column_stack([to_srgb(mesh.colours / light[:, None]), light, roughness_of(gloss), 0 * light])
    baked = texels.grid.filled(to_bytes(points @ values.astype(np.float32)))
    colour, finish = Image.fromarray(baked[..., :3]), Image.fromarray(baked[..., 3:])
    if markings:
        levels = texels.grid.filled(markings.levels(points @ markings.table.astype(np.float32)).astype(np.float32))
        finer = np.asarray(Image.fromarray(levels).resize((side, side), Image.Resampling.BILINEAR))
        colour = colour.resize((side, side), Image.Resampling.BILINEAR)
        ink = tuple(round(255 * each) for each in to_srgb(markings.ink).tolist())
        colour.paste(ink, mask=Image.fromarray(to_bytes(finer / _INK_EDGE + 0.5)))
    return {"colour": colour, "roughness": finish}


def _detailed(skin: SkinnedMesh, side: int) -> tuple[TexelGrid, dict[str, _Channels]]:
    texels = Texels.of(skin, side)
    frames = _frames(skin.mesh, texels)
    maps, heights = _shaded(skin, texels)
    maps["normal"] = normals = np.zeros((3, len(heights)), np.uint8)
    _in_batches(lambda batch: _put(normals, batch, 0.5 + 0.5 * _normals(texels, frames, heights, batch)), len(heights))
    return texels.grid, {slot: maps[slot] for slot in _NAMES if slot in maps}


def _shaded(skin: SkinnedMesh, texels: Texels) -> tuple[dict[str, _Channels], Floats]:
    """Return each map but the normals, and the texels' heights."""
    assert skin.hide
    sampler, light = SurfaceSampler(skin.mesh, skin.markings, skin.hide), skin.mesh.finish[:, LIGHT].astype(np.float32)
    slots = "colour", "roughness", *(["emission"] if skin.hide.settings.glow else [])
    heights = np.zeros(texels.grid.count, np.float32)
    maps = {slot: np.zeros((3, len(heights)), np.uint8) for slot in slots}

    def shade(batch: slice) -> None:
        surface = sampler.at(points := texels.points(batch))
        _put(maps["colour"], batch, map(to_srgb, surface.colour))
        _put(maps["roughness"], batch, (surface.occlusion * (points @ light), surface.roughness))
        if "emission" in maps:
            _put(maps["emission"], batch, map(to_srgb, surface.emission))
        heights[batch] = surface.height

    _in_batches(shade, len(heights))
    return maps, heights


def _in_batches(step: Callable[[slice], None], count: int) -> None:
    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(step, (slice(start, start + _BATCH) for start in range(0, count, _BATCH))))
    malloc.release()  # The next step takes large arrays, which could not use what the batches have freed.


def _put(channels: _Channels, batch: slice, values: Iterable[Floats]) -> None:
    for channel, fractions in zip(channels, values, strict=False):
        channel[batch] = to_bytes(fractions)


def _frames(mesh: Mesh, texels: Texels) -> Floats:
    """Return the width, skew and depth (3, f) of a pixel on each face, against the creature's size."""
    corners = mesh.positions[mesh.faces] / soa.extent(mesh.positions)
    across, down = np.einsum("sdf,fsa->dfa", texels.inverses, corners[:, 1:] - corners[:, :1])
    width = length(across) + 1e-12
    return np.array([width, dot(down, across) / width, length(cross(across, down)) / width + 1e-12], np.float32)


def _normals(texels: Texels, frames: Floats, heights: Floats, batch: slice) -> Floats:
    """Return normals (3, n) in tangent space, with red toward the picture's right and green toward its top."""
    grid, (width, skew, depth) = texels.grid, frames.take(texels.faces[batch], axis=1)
    own, steps = grid.rows_of(batch), np.array([[1], [-1], [grid.side], [-grid.side]])
    rows = slice(max(own.start - 1, 0), own.stop + 1)
    pixels, around = grid.pixels(batch) - rows.start * grid.side, heights.take(grid.sources(rows))
    after, before, below, above = around.take(pixels + steps, mode="clip")
    right = (after - before) / 2 / width
    lower = ((below - above) / 2 - skew * right) / depth
    squared = right**2 + lower**2
    tilt = np.array([-right, lower, np.sqrt(1 + squared)])  # As in the viewport, it is under 45 degrees.
    return np.asarray(tilt / np.sqrt(1 + 2 * squared))
