"""The outer surface of a sculpt: even samples of it, and the point of it that lies over a point of the skin."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.skin.mesh import face_areas, triangle_coordinates
from beastwright.core.vectors import Floats, Ints, cross, dot, unit
from beastwright.rig.retopology.rays import Mask, RayScene
from beastwright.rig.retopology.sculpt_materials import SculptMaterials, SurfacePoints

_SAMPLES, _ALPHA_SAMPLES = 60_000, 500
_SMALL_PICTURE = 1024
_LESSER_SIDE = 0.6  # A side of a face is outside if it sees this fraction of the sky that the other side sees.
_SOLID_FROM = 0.8  # A see-through material with a lower mean alpha is that of cards, such as hair or lashes.
_NEUTRAL = 0.02  # A mesh whose linear colours are all within this of one grey has no colour.
_FURTHER = 3.0  # A ray that misses is cast again from this many times as far.
_GRAZING = 0.15


class Samples(NamedTuple):
    points: Floats
    normals: Floats
    """They point outward, however the faces are wound. A sheet has samples on both sides."""
    colours: Floats
    widths: Floats
    """The sculpt is this thick behind each."""
    area: float
    """Each sample stands for this much of the surface."""

    def taking(self, rows: Ints | Mask) -> "Samples":
        return Samples(self.points[rows], self.normals[rows], self.colours[rows], self.widths[rows], self.area)


class Projection(NamedTuple):
    found: Mask
    points: SurfacePoints
    """Only the rays that found the surface have these."""
    heights: Floats
    """The surface is this far along each normal, or 0 where it was not found."""


class Sculpt:
    def __init__(self, asset: MeshAsset, least_size: float = 0.0) -> None:
        self.asset, self.size = asset, max(asset.size, least_size)
        """Tolerances are fractions of the size, so a sculpt of only a head is given that of its creature."""
        self.materials = SculptMaterials(asset, _SMALL_PICTURE)
        self._areas = face_areas(asset.positions, asset.faces)
        self._solid = self._solid_faces()
        self.has_cards = len(self._solid) < len(asset.faces)
        self._scene = RayScene(asset.positions, asset.faces[self._solid])
        a, b, c = asset.positions[asset.faces.T]
        self._face_normals = unit(cross(b - a, c - a) / self.size**2).astype(np.float32)

    @cached_property
    def samples(self) -> Samples:
        """Faces that are buried in other pieces of the mesh have none."""
        places = self._spread_over(self._solid, _SAMPLES)
        points = np.einsum("nc,nck->nk", places.fractions, self.asset.positions[self.asset.faces[places.faces]])
        normals = self._face_normals[places.faces] * np.array([1.0, -1.0])[:, None, None]
        exposures = np.array([self._scene.exposure(points, side) for side in normals])
        rows, sides = np.nonzero(((exposures > 0) & (exposures >= _LESSER_SIDE * exposures[::-1])).T)
        points, normals, colours = points[rows], normals[sides, rows], self.materials.colours(places)[rows, :3]
        widths = self._scene.widths(points, normals) * (np.bincount(rows)[rows] == 1)
        return Samples(points, normals, colours, widths, self._areas[self._solid].sum() / _SAMPLES)

    @cached_property
    def coloured(self) -> bool:
        if self.asset.colours is None and all(each.material is None for each in self.asset.submeshes):
            return False
        return bool(np.ptp(self.samples.colours) > _NEUTRAL)

    def project(self, points: Floats, normals: Floats, reach: Floats, room: Floats) -> Projection:
        """Find the outermost surface within `reach` of each point along its normal, or failing that, further off.

        No ray starts more than `room` outside its point, so that it cannot come through a neighbouring limb.
        """
        faces, fractions, heights = np.full(len(points), -1), np.zeros((len(points), 3)), np.zeros(len(points))
        rows = np.arange(len(points))
        for times in (1, _FURTHER):
            ways, depths = normals[rows], times * reach[rows]
            lifts = np.minimum(depths, room[rows])
            hits = self._scene.cast(points[rows] + lifts[:, None] * ways, -ways, lifts + depths)
            met = self._solid[hits.faces]
            good = (hits.faces >= 0) & (np.abs(dot(self._face_normals[met], ways)) > _GRAZING)
            done, rows = rows[good], rows[~good]
            faces[done] = met[good]
            fractions[done] = hits.fractions[good]
            heights[done] = (lifts - hits.distances)[good]
        found = faces >= 0
        return Projection(found, SurfacePoints(faces[found], fractions[found]), heights)

    def hides(self, points: Floats, normals: Floats) -> Mask:
        return np.asarray(self._scene.exposure(points, normals) == 0)

    def facing(self, points: SurfacePoints, normals: Floats, ways: Floats) -> Floats:
        """Turn shading `normals` to the side of their faces from which rays came, against `ways`."""
        flat = self._face_normals[points.faces]
        return np.asarray(normals * np.where(dot(flat, ways) * dot(flat, normals) < 0, -1, 1)[:, None])

    def _solid_faces(self) -> Ints:
        solid = np.ones(len(self.asset.faces), bool)
        for start, stop, index in self.asset.submeshes:
            if self.asset.materials.plain(index).see_through and self._areas[start:stop].any():
                alphas = self.materials.colours(self._spread_over(np.arange(start, stop), _ALPHA_SAMPLES))[:, 3]
                solid[start:stop] = alphas.mean() >= _SOLID_FROM
        return np.flatnonzero(solid | (self._areas[solid].sum() < 0.1 * self._areas.sum()))

    def _spread_over(self, faces: Ints, count: int) -> SurfacePoints:
        totals, turns = np.cumsum(self._areas[faces]), np.arange(count) + 0.5
        across, along = triangle_coordinates(len(turns))
        fractions = np.column_stack([1 - across, across * (1 - along), across * along])
        return SurfacePoints(faces[totals.searchsorted(turns / count * totals[-1])], fractions)
