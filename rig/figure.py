"""A creature made whole: surface, skeleton and weights."""

from dataclasses import dataclass, replace

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.genome import Genome
from beastwright.core.skin.mesh import Mesh
from beastwright.core.skin.proxy import build_proxy
from beastwright.core.skin.surface import build_draft, build_skin
from beastwright.core.vectors import Floats, unit
from beastwright.rig.formats.options import Geometry
from beastwright.rig.skeleton import Skeleton, build_skeleton
from beastwright.rig.weights import Weights, heat_weights, quick_weights, rigid_weights


@dataclass(frozen=True, eq=False)
class Figure:
    """A skinned, rigged creature in its bind pose."""

    body: Body
    mesh: Mesh
    skeleton: Skeleton
    weights: Weights

    def posed(self, rotations: Floats) -> Mesh:
        """The surface with the joints at these parent-space quaternions (j, 4)."""
        matrices = self.weights.blend(self.skeleton.world(rotations) @ self.skeleton.inverse_bind)
        turns = matrices[:, :, :3]
        positions = np.einsum("vij,vj->vi", turns, self.mesh.positions) + matrices[:, :, 3]
        return replace(self.mesh, positions=positions, normals=unit(np.einsum("vij,vj->vi", turns, self.mesh.normals)))


def build_figure(genome: Genome, geometry: Geometry = "skin", *, draft: bool = False) -> Figure:
    """Grow, skin, rig and weight a genome. A `draft` is for thumbnails: quick, coarse and not watertight."""
    body = build_body(genome)
    skeleton = build_skeleton(body)
    if geometry == "proxy":
        mesh, weigh = build_proxy(body, draft), rigid_weights
    elif draft:
        mesh, weigh = build_draft(body), quick_weights
    else:
        mesh, weigh = build_skin(body), heat_weights
    return Figure(body, mesh, skeleton, weigh(body, skeleton, mesh))
