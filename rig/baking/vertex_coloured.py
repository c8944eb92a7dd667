"""Puts a skin's markings into its vertex colours, and fuses it into a solid, for exports that have no textures."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.skin.mesh import LIGHT, Mesh
from beastwright.core.skin.union import fuse
from beastwright.rig.skinned_mesh import SkinnedMesh

_INK_EDGE = 0.15  # A marking's edge is blurred over this range of levels.
_FACING = 0.004  # In the search for a solid's weights, a matching normal is worth this fraction of its size.


def inked(skinned_mesh: SkinnedMesh) -> Mesh:
    """Return the mesh with its markings in its vertex colours."""
    mesh, markings = skinned_mesh.mesh, skinned_mesh.markings
    if not markings:
        return mesh
    ink = np.clip(markings.levels(markings.table) / _INK_EDGE + 0.5, 0, 1)[:, None]
    return replace(mesh, colours=mesh.colours + ink * (markings.ink * mesh.finish[:, LIGHT, None] - mesh.colours))


def fused(skinned_mesh: SkinnedMesh) -> SkinnedMesh:
    """Return one watertight piece, whose vertices have the weights of the nearest skin that faces the same way."""
    source = inked(skinned_mesh)
    mesh, reach = fuse(source), _FACING * float(np.ptp(source.positions, axis=0).max())
    keys, wanted = (np.hstack([each.positions, reach * each.normals]) for each in (source, mesh))
    weights = skinned_mesh.weights.taking(np.asarray(KDTree(keys).query(wanted)[1]))
    return SkinnedMesh(skinned_mesh.body, mesh, skinned_mesh.skeleton, weights)
