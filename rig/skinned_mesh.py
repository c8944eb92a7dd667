"""A creature's surface together with its skeleton and skin weights, in the bind pose.

A draft needs no scipy, so what only a finished skin uses is imported where it is called.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from beastwright.core.anatomy.body import Body
from beastwright.core.genetics.genome import Genome
from beastwright.core.skin.build import build_cage
from beastwright.core.skin.cage.cage import Cage, Level
from beastwright.core.skin.markings import Markings, mark
from beastwright.core.skin.mesh import Mesh
from beastwright.core.vectors import unit
from beastwright.rig.export_options import MOST_SUBDIVISIONS, SUBDIVISIONS, Geometry
from beastwright.rig.face_skin import FaceSkin
from beastwright.rig.rigged_body import RiggedBody, build_rigged_body
from beastwright.rig.ring_weights import ring_weights
from beastwright.rig.skeleton import Skeleton, WorldPose
from beastwright.rig.skin_mirrors import first_of_pairs, skin_mirrors, with_mirror_images
from beastwright.rig.skin_weights import Weights

if TYPE_CHECKING:
    from beastwright.core.hide.cards import Cards
    from beastwright.core.hide.surface import HideDetail

_CAGE_GROWTH, _SUBDIVIDED_GROWTH = 1.6, 1.8  # An edge may gain this many times its length.


@dataclass(frozen=True, eq=False)
class SkinnedMesh:
    body: Body
    mesh: Mesh
    skeleton: Skeleton
    weights: Weights
    markings: Markings | None = None
    """The mesh's colours do not hold these. A shader or a texture draws them."""
    cage: Cage | None = None
    """A generated mesh is this cage, subdivided `level` times."""
    level: int = 0
    subdivision: Level | None = None
    face: FaceSkin | None = None
    """Only a finished generated skin has one."""

    def subdivided(self, times: int, draft: bool = False) -> "SkinnedMesh":
        """Subdivide the cage. A `draft` keeps its folds, and its weights are not adjusted.

        The finest level has the relief of scales and wrinkles in its vertices.
        """
        assert self.cage
        if not times:
            return self._with_face_normals()
        level = self.cage.subdivided(times, draft)
        markings = self.markings and replace(self.markings, table=level.origins @ self.markings.table)
        mirrors = skin_mirrors(self.cage, level.mesh)
        firsts = self.weights.mixed(level.origins[first_of_pairs(mirrors)])
        weights = with_mirror_images(firsts, mirrors, self.skeleton)
        if not draft:
            from beastwright.rig.stretch_limit import limit_stretch

            weights = limit_stretch(self.cage.body, self.skeleton, level.mesh, mirrors, weights, _SUBDIVIDED_GROWTH)
        finer = replace(self, mesh=level.mesh, weights=weights, markings=markings, level=times, subdivision=level)
        if self.face:
            finer = replace(finer, face=self.face.mixed(level.origins))._with_face_normals()
        if times == MOST_SUBDIVISIONS and finer.hide:
            from beastwright.core.hide.surface import embossed

            return replace(finer, mesh=embossed(level.mesh, finer.hide))
        return finer

    def _with_face_normals(self) -> "SkinnedMesh":
        return replace(self, face=self.face.with_normals(self.mesh.positions, self.mesh.faces)) if self.face else self

    @property
    def has_hide(self) -> bool:
        """Only a realistic creature's generated skin has one."""
        return bool(self.cage and self.cage.quads.skin_vertices and self.cage.body.hide)

    @cached_property
    def hide(self) -> "HideDetail | None":
        if not (self.cage and self.has_hide):
            return None
        from beastwright.core.hide.build import detail_of

        return detail_of(self.cage, self.subdivision or self.cage.subdivided(0))

    def cards(self, most: int) -> "Cards | None":
        """Return up to so many cards of fur and feathers."""
        if not (self.body.hide and self.hide):
            return None
        from beastwright.core.hide.cards import plant_cards

        return plant_cards(self.mesh, self.markings, self.hide, self.body.hide, most)

    def with_face_of(self, pose: WorldPose) -> "SkinnedMesh":
        """Return it in the bind pose, with the face of another pose fixed in its vertices."""
        if not self.face:
            return self
        positions, normals = self.face.deformed(self.mesh.positions, self.mesh.normals, pose.morphs, pose.face_turns)
        return replace(self, mesh=replace(self.mesh, positions=positions, normals=unit(normals)), face=None)

    def posed(self, pose: WorldPose) -> Mesh:
        mesh, skin_matrices = self.with_face_of(pose).mesh, self.skeleton.skin_matrices(pose)
        normals = self.weights.deform(mesh.normals, skin_matrices * (1, 1, 1, 0))
        return replace(mesh, positions=self.weights.deform(mesh.positions, skin_matrices), normals=unit(normals))


def build_skinned_mesh(
    genome: Genome, geometry: Geometry = "skin", *, draft: bool = False, level: int = SUBDIVISIONS
) -> SkinnedMesh:
    """Grow, skin, rig and weight a genome. A `draft` is for thumbnails: it is level 0, with simpler weights."""
    cage = skinned_cage(build_rigged_body(genome), geometry, draft)
    return cage if draft or geometry == "proxy" else cage.subdivided(level)


def skinned_cage(rigged: RiggedBody, geometry: Geometry = "skin", draft: bool = False) -> SkinnedMesh:
    """Return the cage from which any level is subdivided. Its morph targets have no normals until then."""
    body, skeleton = rigged.body, rigged.skeleton
    if geometry == "proxy":
        from beastwright.core.skin.proxy import build_proxy
        from beastwright.rig.cage_weights import rigid_weights

        cage = build_proxy(body, draft)
        return SkinnedMesh(body, cage.mesh, skeleton, rigid_weights(skeleton, cage), cage=cage)
    cage = build_cage(body, draft)
    markings = mark(body, cage.mesh)
    if draft:
        return SkinnedMesh(body, cage.mesh, skeleton, ring_weights(skeleton, cage), markings, cage)
    from beastwright.rig.cage_face import build_face_skin
    from beastwright.rig.cage_weights import heat_weights
    from beastwright.rig.stretch_limit import limit_stretch

    mirrors = skin_mirrors(cage, cage.mesh)
    weights = limit_stretch(body, skeleton, cage.mesh, mirrors, heat_weights(skeleton, cage, mirrors), _CAGE_GROWTH)
    return SkinnedMesh(body, cage.mesh, skeleton, weights, markings, cage, face=build_face_skin(cage))
