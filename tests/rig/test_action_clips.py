"""The clips that do not travel, measured on the skin."""

from functools import cache

import numpy as np
import pytest

from beastwright.core import load_archetype
from beastwright.rig.motion.action_clips import MAKERS
from beastwright.rig.motion.actions.attacks import weapons_of
from beastwright.rig.motion.clip_catalogue import STOCK_POSES
from beastwright.rig.motion.gestures import begin
from beastwright.rig.motion.stock_poses import stock_pose
from beastwright.rig.motion.torso_pose import torso_pose
from beastwright.rig.rigged_body import build_rigged_body
from tests.support.clip_checks import ClipChecks
from tests.support.creatures import edited

norm = np.linalg.norm
BODIES = ["wolf", "ogre", "spider", "serpent", "dragon"]
ATTACKS = ["attack", "attack_2", "attack_3"]


@cache
def checks_of(name):
    return ClipChecks(load_archetype(name), level=0)


@cache
def generator_of(name):
    return build_rigged_body(load_archetype(name).genome).clip_generator


def heights_of(name, clip, chains=None):
    """The heights (frames, vertices) of the skin, or of some chains' skin, against the creature's size."""
    checks = checks_of(name)
    mesh, body = checks.skin.mesh, checks.skin.body
    chosen = np.isin(mesh.owners, [body.index[chain] for chain in chains or body.index])
    return checks.frames(clip)[:, chosen, 1] / norm(np.ptp(mesh.positions, axis=0))


def path_of(generator, clip, joint, samples=41):
    motion = generator.clip(clip)
    positions = generator.rig.world_pose(motion.in_place(np.linspace(0, motion.seconds, samples))).positions
    return positions[:, generator.rig.skeleton.names.index(joint)]


@pytest.mark.slow
@pytest.mark.parametrize("name", BODIES)
def test_no_action_sinks_into_the_floor(name):
    assert {clip: lowest for clip in MAKERS if (lowest := heights_of(name, clip).min()) < -0.005} == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", BODIES)
def test_death_and_sleep_are_still_and_on_the_floor(name):
    torsos = checks_of(name).generator.metrics.torsos
    dying = heights_of(name, "death")
    assert np.abs(dying[-1] - dying[-3]).max() < 0.005
    for clip in ("death", "lie_down"):
        assert heights_of(name, clip, torsos)[-1].min() < 0.035, clip
        assert heights_of(name, clip, ["head"])[-1].mean() < 0.75 * heights_of(name, clip, ["head"])[0].mean(), clip


@pytest.mark.slow
@pytest.mark.parametrize("name", BODIES)
def test_an_eating_mouth_reaches_the_floor(name):
    assert heights_of(name, "eat_loop", ["head", "jaw"]).min() < 0.015


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wolf", "ogre", "dragon"])
def test_lying_down_does_not_slide_and_ends_asleep(name):
    measures = checks_of(name).measure("lie_down")
    assert measures["scuff"] < 0.03 and measures["join"] < 2


@pytest.mark.slow
@pytest.mark.parametrize("clip", ["roar", "attack_3", "death", "sleep_loop"])
def test_a_dragons_wings_and_limbs_stay_out_of_its_body(clip):
    assert checks_of("dragon").crossings(clip, 3) == []


@pytest.mark.parametrize(
    ("name", "weapons"),
    [
        ("wolf", ["bite", "paw", "slam"]),
        ("bull", ["horns", "forelegs", "hind kick"]),
        ("scorpion", ["sting", "pincers", "bite"]),
        ("raptor", ["bite", "kick", "tail"]),
        ("starfish", ["tentacles", "slam", "spin"]),
    ],
)
def test_each_attack_strikes_with_another_weapon(name, weapons):
    generator = generator_of(name)
    assert weapons_of(generator.metrics)[:3] == [generator.clip(clip).title for clip in ATTACKS] == weapons
    assert all(generator.clip(clip).curves.events for clip in ATTACKS)


def test_a_bite_draws_back_slowly_and_strikes_fast_at_the_recorded_moment():
    generator = generator_of("wolf")
    ahead = path_of(generator, "attack", "head")[:, 2]
    speeds, ((struck, _, _),) = np.diff(ahead), generator.clip("attack").curves.events
    assert ahead.argmin() < ahead.argmax() and ahead.min() < ahead[0] - 0.1 and ahead.max() > ahead[0] + 0.1
    assert speeds.max() > -2 * speeds.min() and ahead.argmax() / 40 == pytest.approx(struck, abs=0.08)


@pytest.mark.parametrize(
    ("clip", "way"), [("hit_front", (0, 0, -1)), ("hit_left", (-1, 0, 0)), ("hit_right", (1, 0, 0))]
)
def test_a_hit_drives_the_body_away_from_the_blow_at_once(clip, way):
    chest = path_of(generator_of("wolf"), clip, "chest")
    driven = (chest - chest[0]) @ way
    assert driven.max() > 0.1 and driven.argmax() < 15


def test_a_spider_roars_with_its_forelegs_over_its_head_and_a_wolf_with_them_planted():
    spider, wolf = generator_of("spider"), generator_of("wolf")
    assert path_of(spider, "roar", "leg4_foot_L")[20, 1] > path_of(spider, "roar", "head")[20, 1]
    assert np.ptp(path_of(wolf, "roar", "leg2_foot_L")[:, 1]) < 0.02


def test_a_heavy_body_lands_deeper_and_stays_down_longer():
    depths = []
    for size in (1, 6):
        generator = build_rigged_body(edited("wolf", {"size": size}).genome).clip_generator
        heights = path_of(generator, "land", "chest")[:, 1]
        depths.append(1 - heights / heights[-1])
    light, heavy = depths
    assert heavy.max() > 1.1 * light.max() and (heavy > 0.15).sum() > (light > 0.15).sum()


@pytest.mark.parametrize("name", ["wolf", "octopus"])
def test_the_stock_poses_differ_and_stay_on_the_spot(name):
    generator = generator_of(name)
    positions = generator.rig.world_pose(np.array([stock_pose(generator, pose) for pose in STOCK_POSES[:5]])).positions
    gaps = norm(positions[:, None] - positions, axis=-1).max(axis=-1) + np.eye(5) * generator.metrics.size
    assert gaps.min() > 0.05 * generator.metrics.size and not positions[:, 0].any()


def test_the_quick_pose_of_the_torsos_agrees_with_the_whole_solve():
    metrics = generator_of("centaur").metrics
    curves = begin(metrics, 1, 3)
    curves.add("body_turn", 0.4, -0.7, 2 * curves.fractions)
    for name in metrics.torsos:
        curves.bend(metrics.bend_chains[name], curves.vectors(0.5, 0.4 * curves.fractions, -0.2))
    joints = np.array([*metrics.legs.sockets, metrics.heads[0].neck.joints[0]])
    assert torso_pose(curves, joints).positions == pytest.approx(curves.solve().positions[:, joints], abs=1e-6)
