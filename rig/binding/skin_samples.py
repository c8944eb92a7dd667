"""Points that cover the creature's own skin evenly, in units of its size."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import sampling_matrix
from beastwright.core.vectors import Floats, dot, unit
from beastwright.rig.binding.skin_matching import FACING, SCATTERED
from beastwright.rig.skinned_mesh import SkinnedMesh


class SkinSamples:
    def __init__(self, guide: SkinnedMesh) -> None:
        mesh = guide.mesh
        self.size = float(np.ptp(mesh.positions, axis=0).max())
        samples = sampling_matrix(mesh.positions, mesh.faces, SCATTERED)
        self.points, self.normals = samples @ mesh.positions / self.size, unit(samples @ mesh.normals)
        self.weights = samples @ guide.weights.table(len(guide.skeleton.names))
        self.facing = KDTree(np.hstack([self.points, self.normals * FACING]))
        self._tree = KDTree(self.points)

    def heights(self, points: Floats) -> tuple[Floats, Floats]:
        """Return how far points are outside the skin, and its normals under them."""
        nearest = self._tree.query(points, 8, eps=0.2)[1]
        heights = dot(points[:, None] - self.points[nearest], self.normals[nearest])
        return heights.mean(axis=1), self.normals[nearest].mean(axis=1)
