"""Evaluates a mesh's materials at points of its faces, as a glTF renderer does."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import from_srgb
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.texture_mapping import REPEAT, Texture, wrapped
from beastwright.core.vectors import Floats, Ints, cross, dot, perpendicular_to, unit
from beastwright.rig.importers.images import rgba_image

_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = from_srgb(_LEVELS).astype(np.float32)


class SurfacePoints(NamedTuple):
    faces: Ints
    fractions: Floats
    """These are barycentric coordinates (n, 3)."""

    def taking(self, rows: Ints | NDArray[np.bool_]) -> "SurfacePoints":
        return SurfacePoints(self.faces[rows], self.fractions[rows])


class SculptMaterials:
    def __init__(self, asset: MeshAsset, largest_picture: int) -> None:
        self._asset, self._largest = asset, largest_picture
        self._pictures: dict[int, NDArray[np.uint8]] = {}
        self._stops = np.array([submesh.stop for submesh in asset.submeshes])
        self._normals = asset.smooth_normals() if asset.normals is None else asset.normals

    def colours(self, points: SurfacePoints) -> Floats:
        """Return linear RGBA."""
        asset, colours = self._asset, np.ones((len(points.faces), 4), np.float32)
        for rows, index, own in self._by_material(points):
            colours[rows] = asset.factor(index) * self._sampled(index, "colour", own, _LINEAR)
        if asset.colours is not None:
            colours[:, : asset.colours.shape[1]] *= self._mixed(asset.colours, points)
        return colours

    def finishes(self, points: SurfacePoints, usual: Floats) -> Floats:
        """Return occlusion, roughness and metal. A face with no material has its row of the `usual` ones."""
        finishes = usual.copy()
        for rows, index, own in self._by_material(points):
            if index is not None:
                material = self._asset.materials.plain(index)
                finishes[rows] = self._sampled(index, "roughness", own)[:, :3] * (1, material.roughness, material.metal)
                shade = 1 - self._sampled(index, "occlusion", own)[:, 0]
                finishes[rows, 0] = 1 - material.occlusion * shade
        return finishes

    def emissions(self, points: SurfacePoints) -> Floats:
        emissions = np.zeros((len(points.faces), 3), np.float32)
        for rows, index, own in self._by_material(points):
            factor = self._asset.materials.plain(index).emission
            emissions[rows] = self._sampled(index, "emission", own, _LINEAR)[:, :3] * factor
        return emissions

    def normals(self, points: SurfacePoints) -> Floats:
        """Return the unit normals that the mesh is shaded with, which include its normal maps."""
        asset, normals = self._asset, unit(self._mixed(self._normals, points))
        for rows, index, own in self._by_material(points):
            if texture := asset.textures(index).get("normal"):
                corners, plain = asset.faces[own.faces].T, normals[rows]
                p, q, r = texture.mapping.applied(asset.uvs[texture.mapping.uv_set][corners])
                a, b, c = asset.positions[corners] / asset.size
                (u1, v1), (u2, v2) = (q - p).T[..., None], (r - p).T[..., None]
                way = np.sign(u1 * v2 - u2 * v1)
                right = perpendicular_to(unit(way * ((b - a) * v2 - (c - a) * v1)), plain)
                up = cross(plain, right)
                up *= np.sign(dot(up, way * ((b - a) * u2 - (c - a) * u1)))[:, None]
                x, y, z = (2 * self._sampled(index, "normal", own)[:, :3] - 1).T[..., None]
                normals[rows] = unit(asset.materials.plain(index).normal_scale * (x * right + y * up) + z * plain)
        return normals

    def _by_material(self, points: SurfacePoints) -> list[tuple[Ints, int | None, SurfacePoints]]:
        submeshes = self._stops.searchsorted(points.faces, side="right")
        return [
            (rows, self._asset.submeshes[submesh].material, points.taking(rows))
            for submesh in np.flatnonzero(np.bincount(submeshes)).tolist()
            for rows in [np.flatnonzero(submeshes == submesh)]
        ]

    def _mixed(self, values: Floats, points: SurfacePoints) -> Floats:
        corners = values.take(self._asset.faces.take(points.faces, axis=0), axis=0)
        return np.asarray(np.einsum("nc,nck->nk", points.fractions.astype(corners.dtype), corners))

    def _sampled(self, material: int | None, slot: str, points: SurfacePoints, levels: Floats = _LEVELS) -> Floats:
        """Return RGBA, or one row of white if the material has no such texture. `levels` decodes the bytes of RGB."""
        if not (texture := self._asset.textures(material).get(slot)):
            return np.ones((1, 4), np.float32)
        if texture.picture not in self._pictures:
            image = rgba_image(self._asset.materials.pictures[texture.picture]).convert("RGBa")
            image.thumbnail((self._largest, self._largest))
            self._pictures[texture.picture] = np.asarray(image.convert("RGBA"))
        uvs = texture.mapping.applied(self._mixed(self._asset.uvs[texture.mapping.uv_set], points))
        values = _filtered(self._pictures[texture.picture], texture, uvs)
        return np.column_stack([levels.take((values[:, :3] + 0.5).astype(np.uint8)), values[:, 3] / 255])


def _filtered(picture: NDArray[np.uint8], texture: Texture, uvs: Floats) -> Floats:
    """Interpolate between the four texels round each point."""
    height, width = picture.shape[:2]
    texels, ends = picture.reshape(-1, 4), []
    for values, mode, count in zip(np.nan_to_num(uvs.T), texture.wrap, (width, height), strict=True):
        places = wrapped(values, mode) * count - 0.5
        first, onward = np.divmod(places.round() if texture.pixelated else places, 1)
        pair = first.astype(int) + np.array([[0], [1]])
        ends.append((pair % count if mode == REPEAT else pair.clip(0, count - 1), onward.astype(np.float32)[:, None]))
    ((left, right), across), (rows, down) = ends
    upper, lower = (
        texels.take(row + left, axis=0) * (1 - across) + texels.take(row + right, axis=0) * across
        for row in rows * width
    )
    return np.asarray(upper + (lower - upper) * down)
