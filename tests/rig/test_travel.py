"""The clips that travel: their directions, their joins, planted feet and hands, and what swings."""

from functools import cache

import numpy as np
import pytest

from beastwright.core import load_archetype
from beastwright.core.animation import Animation
from beastwright.core.vectors import places_of
from beastwright.rig.animation.bake_motion import keyed
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.secondary_motion import follow_through
from beastwright.rig.motion.travel_path import TravelPath
from beastwright.rig.rigged_body import build_rigged_body
from tests.support.clip_checks import TRAVELLING, ClipChecks
from tests.support.creatures import edited

WAYS = {"walk_back_loop": -1, "strafe_left_loop": 1j, "strafe_right_loop": -1j}


@cache
def checks_of(name):
    return ClipChecks(load_archetype(name), 0)


def played(generator, clip):
    motion = generator.clip(clip)
    return motion.at(np.arange(motion.frames + 1) / 30)


def joint_path(name, clip, joint):
    checks = checks_of(name)
    return checks.pose(clip).positions[:, checks.skin.skeleton.names.index(joint)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wolf", "ape", "crab", "serpent", "floater"])
def test_each_clip_goes_its_own_way_without_sliding_or_sinking(name):
    checks = checks_of(name)
    generator, index = checks.generator, checks.generator.rig.index
    assert {clip: over for clip in TRAVELLING if (over := checks.faults(clip))} == {}
    for clip, way in WAYS.items():
        gone = places_of(played(generator, clip)[-1, index["root"]])
        assert gone / abs(gone) == pytest.approx(way)
    for clip, yaw in (("turn_left", np.pi / 2), ("turn_right", -np.pi / 2)):
        values, motion = played(generator, clip), generator.clip(clip)
        assert values[[0, -1], index["root_turn"], 1] == pytest.approx([0, yaw]) and not values[:, index["root"]].any()
        assert not motion.in_place(np.array([motion.seconds]))[:, index["root_turn"]].any()
    speeds = [generator.clip(f"{gait}_loop").speed for gait in ("sneak", "walk", "trot", "run")]
    assert speeds == sorted(speeds)


def test_a_run_starts_from_rest_and_stops_there():
    generator = checks_of("wolf").generator
    start, stop = (30 * np.diff(played(generator, clip)[:, 0, 2]) for clip in ("run_start", "run_stop"))
    full = generator.clip("run_loop").speed
    assert [start[0], start[-1], stop[0], stop[-1]] == pytest.approx([0, full, full, 0], abs=0.02 * full)


def test_a_sneak_is_lower_than_a_walk():
    sneak, walk = (joint_path("wolf", clip, "head")[:, 1] for clip in ("sneak_loop", "walk_loop"))
    assert sneak.max() < 0.8 * walk.min()


def test_a_gallop_leaves_the_ground_gathered_and_extended_and_swings_the_tail():
    checks = checks_of("wolf")
    metrics, tail = checks.generator.metrics, checks.skin.skeleton.chains["tail"]
    positions = checks.pose("run_loop").positions
    aloft = played(checks.generator, "run_loop")[:, metrics.legs.goals, 1].min(axis=1) > 0
    feet, fore = positions[:, metrics.legs.feet, 2], metrics.legs.pairs == 1
    spreads = (feet[:, fore].mean(axis=1) - feet[:, ~fore].mean(axis=1))[aloft] / metrics.torso
    assert spreads.min() < 0.3 and spreads.max() > 1.8
    chords = positions[:, tail[-1]] - positions[:, tail[0]]
    assert np.degrees(np.ptp(np.arctan2(chords[:, 1], -chords[:, 2]))) > 55


def test_a_tail_lags_behind_a_jolt_then_overshoots_and_settles():
    metrics = checks_of("wolf").generator.metrics
    curves = ControlCurves(metrics, 3, 90, False)
    curves.add("body_turn", 0.3 * curves.eased((0.1, 0), (0.16, 1)))
    follow_through(curves)
    bends = curves.values[:, metrics.tails[0].turns, 0].sum(axis=1)
    lag = np.abs(bends).argmax()
    swings = bends / bends[lag]
    assert np.abs(swings[:8]).max() < 0.03 and swings[lag:].min() < -0.1 and np.abs(swings[60:]).max() < 0.03


def test_a_giant_drops_further_onto_its_feet():
    drops = []
    for size in (0.5, 8):
        generator = build_rigged_body(edited("ogre", {"size": size}).genome).clip_generator
        heights = generator.travel(generator.metrics.speed(0.2)).curves["body"][:, 1]
        drops.append(-np.diff(heights).min() / generator.metrics.stature)
    assert drops[1] > 1.2 * drops[0]


@pytest.mark.parametrize("clip", ["walk_loop", "run_loop"])
def test_an_ape_plants_its_knuckles(clip):
    checks = checks_of("ape")
    hand = checks.skin.skeleton.names.index("arm1_hand_L")
    wrist, size = joint_path("ape", clip, "arm1_hand_L"), checks.generator.metrics.size
    still = np.linalg.norm(np.diff(wrist, axis=0), axis=1) < 0.001 * size
    near = np.linalg.norm(checks.skin.mesh.positions - checks.skin.skeleton.positions[hand], axis=1) < 0.15 * size
    arm = near & (checks.skin.mesh.positions[:, 0] > 0.8 * checks.skin.skeleton.positions[hand, 0])
    assert still.mean() > 0.18 and np.abs(checks.frames(clip)[1:][still][:, arm, 1].min(axis=1)).max() < 0.01 * size


def test_an_apes_hands_follow_the_hills():
    generator = checks_of("ape").generator
    motion, ground, hand = (
        generator.clip("walk_loop"),
        generator.rough_ground(),
        generator.rig.limbs["arm1_L"].bones.stop,
    )
    times = np.linspace(0, 5 * motion.seconds, 40)
    level, hilly = (
        generator.rig.world_pose(motion.at(times, TravelPath(0, each))).positions for each in (None, ground)
    )
    misses = hilly[:, hand, 1] - ground.at(places_of(hilly[:, hand])) - level[:, hand, 1]
    assert np.abs(misses).mean() < 0.1 * ground.height


def test_only_long_arms_on_a_stooped_body_are_walked_on():
    assert not any(
        build_rigged_body(load_archetype(n).genome).clip_generator.metrics.knuckles for n in ("ogre", "raptor")
    )


@pytest.mark.slow
def test_a_dragon_climbs_to_its_flight_glides_and_lands():
    checks = checks_of("dragon")
    generator, altitude = checks.generator, checks.generator.clip("fly_loop").altitude
    assert [checks.faults(clip) for clip in ("take_off", "glide_loop", "fly_land")] == [{}] * 3
    assert played(generator, "take_off")[[0, -1], 0, 1] == pytest.approx([0, altitude])
    assert played(generator, "fly_land")[[0, -1], 0, 1] == pytest.approx([altitude, 0])
    wing = checks.skin.skeleton.chains["wing1_L"]
    flying, gliding = (checks.pose(clip).positions[:, wing[-1], 1] for clip in ("fly_loop", "glide_loop"))
    assert np.ptp(gliding) < 0.45 * np.ptp(flying)
    assert checks.crossings("run_loop") == checks.crossings("sneak_loop") == []


@pytest.mark.parametrize("clip", [*WAYS, "turn_right"])
def test_a_stored_keyed_copy_travels_and_turns_as_its_clip_does(clip):
    generator = checks_of("wolf").generator
    motion = generator.clip(clip)
    copy = Animation.from_fields(Animation(clips={"copy": keyed(motion)}).to_fields()).clips["copy"]
    values = ClipSampler(generator.rig, copy).travelling(np.arange(motion.frames + 1.0))
    gaps = generator.rig.world_pose(values).positions - checks_of("wolf").pose(clip).positions
    assert np.percentile(np.linalg.norm(gaps, axis=-1), 99) < 0.01 * generator.metrics.size
