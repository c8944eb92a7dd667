"""The morphs still work on the faces that the dials make."""

import pytest

from beastwright.core.genetics.genome import Genome
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.rig.test_face import eyeball_showing, valued
from tests.support.creatures import made_of


@pytest.mark.slow
@pytest.mark.parametrize("dial", ["menace", "cuteness"])
def test_the_eyes_are_open_and_a_blink_shuts_them(dial):
    genome = Genome(made_of({}).genome.root.with_values(**{dial: 1}))
    rig, skin = build_rigged_body(genome).control_rig, build_skinned_mesh(genome)
    open_, shut = (eyeball_showing(skin, rig.world_pose(valued(rig, blink_L=by, blink_R=by))) for by in (0, 1))
    assert open_.min() > 0.25 and not shut.any()
