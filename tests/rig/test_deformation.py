"""Awkward bodies in the clips that strain them most."""

import numpy as np
import pytest

from beastwright.core import load_archetype
from beastwright.core.vectors import MIRROR
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.skin_mirrors import skin_mirrors
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.clip_checks import ClipChecks
from tests.support.creatures import stored
from tests.support.readers import Glb
from tests.support.topology import worst_stretch


def checks_of(name):
    return ClipChecks(next(creature for creature in stored("strained") if creature.name == name))


@pytest.mark.parametrize(
    ("name", "clip"),
    [
        ("Twin bladders", "death"),
        ("Bent elbows", "attack"),
        ("Touching thighs", "sit"),
        ("Long wings", "attack_3"),
        ("Twin necks over forelegs", "walk_loop"),
        ("Narrow chest", "walk_loop"),
    ],
)
def test_no_edge_stretches_to_three_times_its_length(name, clip):
    checks = checks_of(name)
    assert 1.5 < worst_stretch(checks.skin, poses=[checks.pose(clip)]) < 3


@pytest.mark.parametrize(
    ("name", "clip"),
    [
        ("Belly on its feet", "strafe_left_loop"),
        ("Stumpy legs", "walk_back_loop"),
        ("Hooked beak", "threaten"),
        ("Long nose", "eat_loop"),
        ("Low runner", "run_start"),
        ("Low spurs", "walk_loop"),
        ("Winged crawler", "walk_loop"),
    ],
)
def test_nothing_slides_or_sinks(name, clip):
    assert checks_of(name).faults(clip) == {}


def test_a_wing_on_a_slithering_spine_is_not_torn_by_it():
    checks = ClipChecks(next(creature for creature in stored("wild") if creature.name == "Brika"))
    assert 1.5 < worst_stretch(checks.skin, poses=[checks.pose("walk_loop")]) < 3


def test_a_walk_is_slowed_until_no_joint_jumps_between_frames():
    assert checks_of("Locking knee").faults("walk_loop") == {}


def test_the_right_side_has_the_mirror_image_of_the_lefts_weights():
    skin = build_skinned_mesh(load_archetype("frog").genome)
    mirrors, table = skin_mirrors(skin.cage, skin.mesh), skin.weights.table(len(skin.skeleton.names)).toarray()
    own = np.flatnonzero(mirrors >= 0)
    assert len(own) > len(mirrors) / 2
    assert np.allclose(skin.mesh.positions[own] * MIRROR, skin.mesh.positions[mirrors[own]])
    assert np.allclose(table[own], table[mirrors[own]][:, skin.skeleton.twins], atol=1e-3)


def test_a_glb_with_no_normal_map_has_no_tangents(tmp_path):
    options = ExportOptions(texture=False, clips=[], subdivide=0)
    glb = Glb(export_creature(load_archetype("serpent"), tmp_path, options).path)
    assert all({"NORMAL", "TEXCOORD_0"} <= set(each["attributes"]) for each in glb.primitives)
    assert not any("TANGENT" in each["attributes"] for each in glb.primitives)
