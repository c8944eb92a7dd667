"""Bakes a surface's colour, occlusion, roughness, normals and emission to pictures."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_array

from beastwright.core.anatomy.body import roughness_of
from beastwright.core.colour import to_bytes, to_srgb
from beastwright.core.hide.surface import SurfaceSampler
from beastwright.core.mesh_asset.materials import TextureImage
from beastwright.core.skin.mesh import GLOSS, LIGHT, Mesh, barycentric_matrix, triangulated
from beastwright.core.vectors import Floats, Ints, cross, dot, length
from beastwright.rig.importers.images import as_png
from beastwright.rig.skinned_mesh import SkinnedMesh

_INK_EDGE = 0.012  # A marking's edge is blurred over this range of levels, which is about a pixel.
_OVERLAP = 2  # An island's values are extrapolated for this many pixels past its edge, and then repeated.
_BATCH, _THREADS = 2**15, 2  # So many texels fit in the processor's cache.
_NAMES = {"colour": "colour", "roughness": "occlusion_roughness", "normal": "normal", "emission": "emission"}


def bake(name: str, skin: SkinnedMesh, side: int) -> dict[str, TextureImage]:
    """Return pictures by their `SLOTS`. The roughness is in green, and that picture's red has the occlusion."""
    images = _detailed(skin, side) if skin.hide else smooth_maps(skin, Texels.of(skin, side // 2))
    return as_pictures(name, images)


def as_pictures(name: str, images: dict[str, Image.Image]) -> dict[str, TextureImage]:
    with ThreadPoolExecutor(_THREADS) as threads:
        return dict(
            zip(
                images, threads.map(as_png, (f"{name}_{_NAMES[slot]}" for slot in images), images.values()), strict=True
            )
        )


class Texels:
    """Finds the point of a mesh that each pixel of its textures shows."""

    def __init__(self, mesh: Mesh, uvs: Floats, side: int) -> None:
        """Each corner of each triangle has its `uvs` (f, 3, 2)."""
        self._mesh, self.side = mesh, side
        corners = uvs * side - 0.5
        which = Image.new("I", (side, side), -1)
        pen = ImageDraw.Draw(which)
        for index, triangle in enumerate(corners.round().reshape(-1, 6).tolist()):
            pen.polygon(triangle, fill=index)
        drawn = np.asarray(which)
        rows, columns = distance_transform_edt(drawn < 0, return_distances=False, return_indices=True)
        steps = np.arange(side, dtype=np.int32)
        near = (np.abs(rows - steps[:, None]) <= _OVERLAP) & (np.abs(columns - steps) <= _OVERLAP)
        self.pixels = np.flatnonzero(near).astype(np.int32)
        """These are on an island or just outside it."""
        rows *= side
        rows += columns
        self._outside, self._nearest = np.flatnonzero(~near).astype(np.int32), rows[~near]
        self.faces: Ints = drawn.ravel()[rows[near]]
        self._firsts, sides = corners[:, 0].astype(np.float32), corners[:, 1:] - corners[:, :1]
        (ax, ay), (bx, by) = sides.transpose(1, 2, 0)
        doubled = ax * by - ay * bx
        self.inverses = (np.array([[by, -bx], [-ay, ax]]) * doubled / (doubled**2 + 1e-12)).astype(np.float32)
        """These (2, 2, f) take a step across and down a picture to one along a face's first and second sides."""

    @classmethod
    def of(cls, skin: SkinnedMesh, side: int) -> "Texels":
        assert skin.cage
        return cls(skin.mesh, triangulated(skin.cage.uvs(skin.level)), side)

    def points(self, batch: slice = slice(None)) -> csr_array:
        faces, (y, x) = self.faces[batch], np.divmod(self.pixels[batch], self.side)
        x, y = np.array([x, y], np.float32) - self._firsts.take(faces, axis=0).T
        second, third = ((across[faces] * x + down[faces] * y).clip(-1, 2) for across, down in self.inverses)
        fractions = np.column_stack([1 - second - third, second, third])
        return barycentric_matrix(self._mesh.faces.take(faces, axis=0), fractions, len(self._mesh.positions))

    def filled(self, values: NDArray[np.generic]) -> NDArray[np.generic]:
        """Spread a value for each of the `pixels` over the whole picture."""
        whole = np.zeros((self.side**2, *values.shape[1:]), values.dtype)
        whole[self.pixels] = values
        whole[self._outside] = whole[self._nearest]
        return np.reshape(whole, (self.side, self.side, *values.shape[1:]))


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
    assert skin.hide
    mesh, texels, sampler = skin.mesh, Texels.of(skin, side), SurfaceSampler(skin.mesh, skin.markings, skin.hide)
    values, heights = np.zeros((len(texels.pixels), 9), np.uint8), np.zeros(len(texels.pixels), np.float32)
    light, glows = mesh.finish[:, LIGHT].astype(np.float32), bool(skin.hide.settings.glow)

    def shade(start: int) -> None:
        batch = slice(start, start + _BATCH)
        surface = sampler.at(points := texels.points(batch))
        values[batch, :3] = to_bytes(to_srgb(np.column_stack(surface.colour)))
        values[batch, 3:5] = to_bytes(np.column_stack([surface.occlusion * (points @ light), surface.roughness]))
        heights[batch] = surface.height
        if glows:
            values[batch, 6:] = to_bytes(to_srgb(np.column_stack(surface.emission)))

    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(shade, range(0, len(heights), _BATCH)))
    maps = {"colour": values[:, :3], "roughness": values[:, 3:6], "normal": _normals(mesh, texels, heights)}
    maps |= {"emission": values[:, 6:]} if glows else {}
    return {slot: Image.fromarray(texels.filled(each)) for slot, each in maps.items()}


def _normals(mesh: Mesh, texels: Texels, heights: Floats) -> NDArray[np.uint8]:
    """Return normals in tangent space, with red toward the picture's right and green toward its top."""
    corners = mesh.positions[mesh.faces] / np.ptp(mesh.positions, axis=0).max()
    across, down = np.einsum("sdf,fsa->dfa", texels.inverses, corners[:, 1:] - corners[:, :1])
    width = length(across) + 1e-12
    frames = np.array([width, dot(down, across) / width, length(cross(across, down)) / width + 1e-12], np.float32)
    picture, normals = np.asarray(texels.filled(heights), np.float32), np.zeros((len(heights), 3), np.uint8)
    for start in range(0, len(heights), _BATCH):
        batch = slice(start, start + _BATCH)
        (width, skew, depth), pixels = frames[:, texels.faces[batch]], texels.pixels[batch]
        beside, below = (
            picture.take(pixels + step, mode="clip") - picture.take(pixels - step, mode="clip")
            for step in (1, len(picture))
        )
        right = beside / 2 / width
        lower = (below / 2 - skew * right) / depth
        squared = right**2 + lower**2
        tilt = np.column_stack([-right, lower, np.sqrt(1 + squared)])  # As in the viewport, it is under 45 degrees.
        normals[batch] = to_bytes(0.5 + 0.5 * tilt / np.sqrt(1 + 2 * squared)[:, None])
    return normals
