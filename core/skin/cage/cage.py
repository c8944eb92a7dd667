"""The finished cage, and the meshes that subdividing it gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Body
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import OWNER, PART, POSITION, SKIN_NORMAL
from beastwright.core.skin.cage.unfolding import floored
from beastwright.core.skin.cage.vertex_colour import painted
from beastwright.core.skin.mesh import Mesh, triangulated
from beastwright.core.triangles import quad_normals, safe_normals
from beastwright.core.vectors import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SKIN_NORMAL_WEIGHT = 1.6  # This weights the skin's normal in the lighting of a tuft of fur.


class Level(NamedTuple):
    """A level of subdivision. Each quad of the cage has become the next 4 ** level, and each of those two triangles."""

    mesh: Mesh
    origins: "csr_array"
    """Each vertex is this weighted sum of the cage's."""
    linear: "csr_array"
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
        positions, (owners, parts) = table[:, POSITION], table.T[[OWNER, PART]].astype(int)
        normals = _normals(positions, self.quads.quads, table[:, SKIN_NORMAL])
        colours, finish = painted(self.body, self.quads, normals)
        return Mesh(floored(positions), faces, normals, colours, owners, parts, finish)

    def subdivided(self, level: int, draft: bool = False) -> Level:
        """A `draft` keeps its folds."""
        from scipy.sparse import eye_array  # A draft's cage needs no scipy, which is slow to load.

        from beastwright.core.skin.cage.refinement import refined
        from beastwright.core.skin.subdivision import subdivide

        mesh, table = self.mesh, self.quads.table
        if not level:
            same = eye_array(len(table), format="csr")
            return Level(mesh, same, same, np.zeros(len(table)))
        step = subdivide(self.quads.quads, len(table))
        origins, linear, sources = step.smooth, step.linear, step.sources
        positions, furrows = refined(self.body, self.quads, step, draft)
        for _ in range(1, level):
            step = subdivide(step.quads, len(positions))
            origins, linear, sources = step.smooth @ origins, step.linear @ linear, sources[step.sources]
            positions, furrows = step.smooth @ positions, step.linear @ furrows
        faces = triangulated(step.quads)
        normals = _normals(positions, step.quads, linear @ table[:, SKIN_NORMAL])
        colours, finish = linear @ mesh.colours, linear @ mesh.finish
        finer = Mesh(floored(positions), faces, normals, colours, mesh.owners[sources], mesh.parts[sources], finish)
        return Level(finer, origins, linear, furrows)

    def uvs(self, level: int) -> Floats:
        """Return the UVs (quads, 4, 2) of each corner, from the picture's top left. All levels share one layout."""
        from beastwright.core.skin.subdivision import subdivide_corners

        uvs = self._uvs
        for _ in range(level):
            uvs = subdivide_corners(uvs)
        return uvs

    def surfaces(self, level: int) -> Ints:
        return np.repeat(self.quads.surfaces, 4**level)

    @cached_property
    def _uvs(self) -> Floats:
        from beastwright.core.skin.uv_layout import lay_out

        quads = self.quads
        return lay_out(soa.corners(quads.table[:, POSITION], quads.quads), quads.uvs, quads.islands, quads.densities)


def _normals(positions: Floats, quads: Ints, skin_normals: Floats) -> Floats:
    scaled = positions / np.abs(positions).max()
    return safe_normals(quad_normals(scaled, quads) + _SKIN_NORMAL_WEIGHT * skin_normals)
