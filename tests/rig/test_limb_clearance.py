"""Limbs keep out of the body, and skin out of the floor, on creatures that have little room for either."""

import numpy as np
import pytest

from beastwright.rig.quaternions import from_rotvec, matrices
from beastwright.rig.rigged_body import build_rigged_body
from tests.support.clip_checks import ClipChecks
from tests.support.creatures import stored
from tests.support.soundness import crossings, crossings_in


def crowded(name):
    return next(creature for creature in stored("crowded") if creature.name == name)


@pytest.mark.parametrize(
    ("name", "clip"),
    [("elbow", "walk_loop"), ("runner", "run_loop"), ("tentacled wing", "idle_loop"), ("flier", "fly_loop")],
)
def test_limbs_pass_beside_the_body_and_each_other(name, clip):
    checks = ClipChecks(crowded(name), level=0)
    assert not checks.crossings(clip, 3)
    assert not checks.faults(clip)


@pytest.mark.parametrize(
    ("name", "clip"),
    [
        ("antenna", "death"),
        ("mane", "death"),
        ("sunken head", "eat_loop"),
        ("forked tail", "shake"),
        ("low hands", "shake"),
        ("folded wings", "trot_loop"),
        ("beard", "sleep_loop"),
        ("low mane", "walk_loop"),
        ("bladder under the belly", "walk_loop"),
    ],
)
def test_what_sticks_out_of_a_body_stays_above_the_floor(name, clip):
    assert not ClipChecks(crowded(name), level=0).faults(clip)


@pytest.mark.parametrize("name", ["elbow", "runner", "sunken head"])
def test_rolling_a_whole_body_over_changes_none_of_its_crossings(name):
    rigged, roll = build_rigged_body(crowded(name).genome), matrices(from_rotvec(np.array([0, 0, np.pi / 2])))
    asleep = rigged.control_rig.world_pose(rigged.clip_generator.clip("sleep_loop").first_pose)
    moves = rigged.skeleton.skin_matrices(asleep)
    upright, over = (crossings_in(rigged.body, rigged.skeleton, each) for each in (moves, roll @ moves))
    assert upright == over


@pytest.mark.parametrize(
    "name",
    [
        "tentacle under the chin",
        "knee at the elbow",
        "knee at the belly",
        "five heads on two legs",
        "neck before a wing",
        "arm over arm",
        "leg before a neck",
        "tentacle before a neck",
    ],
)
def test_no_limb_passes_through_other_flesh_as_it_is_bound_or_shown(name):
    assert crossings(build_rigged_body(crowded(name).genome).body) == []
