"""Builds a mesh of a baked clip's obstacles."""

import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.vectors import Floats

_CUBE_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
_CUBE_QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def obstacle_mesh(boxes: Floats) -> MeshAsset:
    """`boxes` (n, 6) holds centres and sizes. The mesh has no normals and no material, so it is drawn as flat clay."""
    positions = boxes[:, None, :3] + _CUBE_CORNERS * boxes[:, None, 3:]
    faces = (_CUBE_QUADS[:, [0, 1, 2, 0, 2, 3]] + 8 * np.arange(len(boxes))[:, None, None]).reshape(-1, 3)
    return MeshAsset("obstacles", positions.reshape(-1, 3), faces, (Submesh(0, len(faces), None),))
