"""The control rig's rest values give the rest pose."""

import numpy as np
import pytest

from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.rig.rest_pose import folded_wings, rest_rotations
from beastwright.rig.rigged_body import build_rigged_body


@pytest.mark.parametrize(("name", "folded"), [("wolf", []), ("bird", ["wing1_L", "wing1_R"])])
def test_the_control_rig_starts_in_the_rest_pose(name, folded):
    rigged = build_rigged_body(load_archetype(name).genome)
    skeleton, rig = rigged.skeleton, rigged.control_rig
    rest = skeleton.forward_kinematics(rest_rotations(rigged.body, skeleton))
    assert sorted(folded_wings(rigged.body)) == folded
    assert not np.allclose(rest.positions, skeleton.positions, atol=0.01)
    assert rig.world_pose(rig.rest_values).positions == pytest.approx(rest.positions, abs=0.002)  # metres
