"""A baked clip's obstacles as a mesh."""

import numpy as np
import trimesh

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.vectors import Floats


def obstacle_mesh(boxes: Floats) -> MeshAsset:
    """From centres and sizes (n, 6). It has no normals and no material, so it is drawn as flat clay."""
    cube = trimesh.creation.box()
    positions = boxes[:, None, :3] + cube.vertices * boxes[:, None, 3:]
    faces = (cube.faces + len(cube.vertices) * np.arange(len(boxes))[:, None, None]).reshape(-1, 3)
    return MeshAsset("obstacles", positions.reshape(-1, 3), faces, (Submesh(0, len(faces), None),))
