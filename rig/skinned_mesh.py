"""A creature's surface together with its skeleton and skin weights, in the bind pose."""

from dataclasses import dataclass, replace

from beastwright.core.anatomy.body import Body
from beastwright.core.genetics.genome import Genome
from beastwright.core.skin.build import build_draft, build_skin
from beastwright.core.skin.cut_markings import cut_markings
from beastwright.core.skin.markings import Markings, mark
from beastwright.core.skin.mesh import Mesh, separate_vertices
from beastwright.core.skin.proxy import build_proxy
from beastwright.core.vectors import unit
from beastwright.rig.export_options import Geometry
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skeleton import Skeleton, WorldPose
from beastwright.rig.skin_weights import Weights, heat_weights, quick_weights, rigid_weights


@dataclass(frozen=True, eq=False)
class SkinnedMesh:
    body: Body
    mesh: Mesh
    skeleton: Skeleton
    weights: Weights
    markings: Markings | None = None
    """A shader draws these until `inked` cuts them into the mesh."""

    def inked(self) -> "SkinnedMesh":
        """Cut the markings into the mesh, as for an export."""
        mesh, weights = self.mesh, self.weights
        if self.markings:
            mesh, origins = cut_markings(mesh, self.markings)
            weights = weights.mixed(origins)
        return SkinnedMesh(self.body, separate_vertices(mesh), self.skeleton, weights)

    def posed(self, pose: WorldPose) -> Mesh:
        skin_matrices = self.skeleton.skin_matrices(pose)
        normals = self.weights.deform(self.mesh.normals, skin_matrices * (1, 1, 1, 0))
        return replace(
            self.mesh, positions=self.weights.deform(self.mesh.positions, skin_matrices), normals=unit(normals)
        )


def build_skinned_mesh(
    genome: Genome, geometry: Geometry = "skin", *, draft: bool = False, inking: bool = True
) -> SkinnedMesh:
    """Grow, skin, rig and weight a genome. A `draft` is for thumbnails: quick, coarse and not watertight.

    Without `inking` a finished skin leaves its markings to a shader, as a draft does, and has far fewer triangles.
    """
    rigged = build_rigged_body(genome)
    body, skeleton = rigged.body, rigged.skeleton
    if geometry == "proxy":
        mesh = build_proxy(body, draft)
        return SkinnedMesh(body, mesh, skeleton, rigid_weights(body, skeleton, mesh))
    if draft:
        mesh = build_draft(body)
        return SkinnedMesh(body, mesh, skeleton, quick_weights(body, skeleton, mesh), mark(body, mesh))
    mesh = build_skin(body)
    weights = heat_weights(body, skeleton, mesh)
    skinned_mesh = SkinnedMesh(body, mesh, skeleton, weights, mark(body, mesh))
    return skinned_mesh.inked() if inking else skinned_mesh
