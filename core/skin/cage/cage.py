"""The finished cage, and the meshes that subdividing it gives."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from beastwright.core.anatomy.body import Body
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import INFLATED, LEEWAY, OWNER, PART, POSITION, SKIN_NORMAL
from beastwright.core.skin.cage.muscles import relief_of
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.cage.unfolding import unfolded, untangled
from beastwright.core.skin.cage.vertex_colour import painted
from beastwright.core.skin.mesh import Mesh, triangulated
from beastwright.core.skin.subdivision import subdivide, subdivide_corners
from beastwright.core.skin.uv_layout import lay_out
from beastwright.core.triangles import safe_normals, vertex_normals
from beastwright.core.vectors import Floats, Ints, smoothstep, unit

_SKIN_NORMAL_WEIGHT = 1.6  # This weights the skin's normal in the lighting of a tuft of fur.
_ON_THE_FLOOR = 0.004  # A creature's lowest point is moved to the floor from this fraction of its size.


class Level(NamedTuple):
    """A level of subdivision. Each quad of the cage has become the next 4 ** level, and each of those two triangles."""

    mesh: Mesh
    origins: csr_array
    """Each vertex is this weighted sum of the cage's."""
    linear: csr_array
    """Values that should not spread are this weighted sum."""
    furrows: Floats
    """Each vertex is from 0 to 1 of the way into a furrow between muscles."""


@dataclass(frozen=True, eq=False)
class Cage:
    body: Body
    quads: Quads

    @cached_property
    def mesh(self) -> Mesh:
        """Return level 0, coloured."""
        table, faces = self.quads.table, triangulated(self.quads.quads)
        positions, (owners, parts) = table[:, POSITION], table[:, [OWNER, PART]].astype(int).T
        normals = _normals(positions, faces, table[:, SKIN_NORMAL])
        colours, finish = painted(self.body, self.quads, faces, normals)
        return Mesh(_floored(positions), faces, normals, colours, owners, parts, finish)

    def subdivided(self, level: int, draft: bool = False) -> Level:
        """A `draft` keeps its folds."""
        mesh, quads, table = self.mesh, self.quads.quads, self.quads.table
        origins, positions = csr_array(eye_array(len(table))), table[:, POSITION]
        linear = origins
        furrows: Floats = np.zeros(len(table))
        for done in range(level):
            step = subdivide(quads, len(positions))
            quads, origins, positions = step.quads, step.smooth @ origins, step.smooth @ positions
            mesh, linear, furrows = (
                mesh.taking(step.sources, triangulated(quads)),
                step.linear @ linear,
                step.linear @ furrows,
            )
            if not done and self.body.hide:
                positions, furrows = self._sculpted(positions, mesh, linear)
            if not done and not draft:  # The first subdivision can fold a face that was only sharply bent.
                leeway = (linear @ table[:, LEEWAY]) * (linear @ (table[:, LEEWAY] == 0) < 0.3)
                operators = QuadOperators(quads, len(positions))
                positions = untangled(_floored(unfolded(positions, operators, leeway)), operators, leeway)
        if level:
            normals = _normals(positions, mesh.faces, linear @ table[:, SKIN_NORMAL])
            colours, finish = linear @ self.mesh.colours, linear @ self.mesh.finish
            mesh = replace(mesh, positions=_floored(positions), normals=normals, colours=colours, finish=finish)
        return Level(mesh, origins, linear, furrows)

    def _sculpted(self, positions: Floats, mesh: Mesh, linear: csr_array) -> tuple[Floats, Floats]:
        """Return the first subdivision with muscles, and its furrows. Shells, lips, lids and soles stay as they are."""
        hide, table, count = self.body.hide, self.quads.table, self.quads.skin_vertices
        assert hide
        free = (np.arange(len(table)) < count) * table[:, INFLATED]
        operators = QuadOperators(self.quads.quads, len(table))
        free *= operators.spread(free) ** 4
        free = (linear @ free) * smoothstep(0.01, 0.05, positions[:, 1] / np.ptp(positions, axis=0).max())
        moving, lean = np.flatnonzero(free), hide.realism * float(smoothstep(1.1, 0.2, hide.fat))
        relief = relief_of(
            self.body, positions[moving], mesh.owners[moving], hide.definition * lean, lean * (1.2 - hide.fat)
        )
        heights, furrows = np.zeros((2, len(positions)))
        heights[moving], furrows[moving] = relief * free[moving]
        normals = unit(linear @ operators.normals(operators.face_normals(table[:, POSITION])))
        return positions + normals * heights[:, None], furrows

    def uvs(self, level: int) -> Floats:
        """Return the UVs (quads, 4, 2) of each corner, from the picture's top left. All levels share one layout."""
        uvs = self._uvs
        for _ in range(level):
            uvs = subdivide_corners(uvs)
        return uvs

    def surfaces(self, level: int) -> Ints:
        return np.repeat(self.quads.surfaces, 4**level)

    @cached_property
    def _uvs(self) -> Floats:
        quads = self.quads
        return lay_out(quads.table[quads.quads, POSITION], quads.uvs, quads.islands, quads.densities)


def _normals(positions: Floats, faces: Ints, skin_normals: Floats) -> Floats:
    scaled = positions / np.abs(positions).max()
    return safe_normals(unit(vertex_normals(scaled, faces) + _SKIN_NORMAL_WEIGHT * skin_normals))


def _floored(positions: Floats) -> Floats:
    """Flatten what is under the floor, as soles are. If nothing quite reaches it, the lowest skin is drawn down."""
    floored, heights = positions.copy(), positions[:, 1]
    lowest = float(heights.min())
    if 0 < lowest < _ON_THE_FLOOR * np.ptp(positions, axis=0).max():
        heights = heights - lowest * np.clip(2 - heights / lowest / 3, 0, 1)
    floored[:, 1] = np.maximum(heights, 0)
    return floored
