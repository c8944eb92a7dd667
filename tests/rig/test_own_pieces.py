"""A sculpt that was made over the creature's own skin, and comes back with no vertex groups."""

import numpy as np
import pytest

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.skin.mesh import triangulated
from beastwright.core.skin.subdivision import subdivide
from beastwright.core.triangles import quads_of
from beastwright.rig.binding.weight_transfer import transfer_weights
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import edited


@pytest.mark.slow
def test_subdivided_feathers_follow_their_own_bones():
    guide = build_skinned_mesh(edited("griffin", {}).genome, draft=True)
    finer = subdivide(quads_of(guide.mesh.faces), len(guide.mesh.positions))
    points, faces = finer.smooth @ guide.mesh.positions, triangulated(finer.quads)
    weights = transfer_weights(guide, MeshAsset("sculpt", points, faces, (Submesh(0, len(faces), None),)))
    folded = guide.skeleton.skin_matrices(RiggedBody(guide.body).display_pose)
    own = guide.weights.mixed(finer.linear)
    misses = np.linalg.norm(weights.deform(points, folded) - own.deform(points, folded), axis=1)
    assert np.percentile(misses, 99) < 0.002 * np.ptp(points, axis=0).max()
