"""Generated motion, measured on joints and on exported skin."""

from functools import cache

import numpy as np
import pytest

from beastwright.core import load_archetype
from beastwright.core.genetics.schema import GENES
from beastwright.core.vectors import places_of
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.animation.bake_motion import keyed
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.motion.clip_catalogue import UNIVERSAL_CLIPS, WITH_WINGS, joins_of
from beastwright.rig.motion.travel_path import TravelPath
from beastwright.rig.quaternions import rotate
from beastwright.rig.rigged_body import build_rigged_body
from tests.support.creatures import edited, made_of, stored
from tests.support.readers import Glb
from tests.support.strides import faults, measure, skinned_frames

norm = np.linalg.norm
BODIES = {
    "centipede": lambda: made_of({"leg.count": 8} | {f"leg.{pair}.style": "arachnid" for pair in range(8)}),
    "uneven": lambda: edited("antelope", {"leg.0.length": 0.8, "leg.1.length": 1.4}),
}


def clip_generator_of(creature):
    return build_rigged_body(creature.genome).clip_generator


def creature_named(name):
    return BODIES[name]() if name in BODIES else load_archetype(name)


@cache
def named(name):
    return clip_generator_of(creature_named(name))


def posture_of(clip_generator, motion, samples=24):
    return clip_generator.rig.world_pose(motion.in_place(np.linspace(0, motion.seconds, samples, endpoint=False)))


def joint(clip_generator, name):
    return clip_generator.rig.skeleton.names.index(name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wolf", "raptor", "ape", "spider", "crocodile", "centipede", "uneven"])
def test_feet_stay_planted_and_nothing_sinks_or_tears_in_the_exported_walk_and_run(name, tmp_path):
    path = export_creature(
        creature_named(name), tmp_path, ExportOptions(texture=False, clips=["walk", "run"], root_motion=True)
    ).path
    walk, run = measure(path, "walk_loop"), measure(path, "run_loop")
    assert faults(walk, run) == {}
    assert walk["aloft"] == 0 and (run["aloft"] > 0 or name not in ("wolf", "raptor", "ape"))


def test_the_measure_notices_a_root_that_outruns_the_feet(tmp_path):
    path = export_creature(
        load_archetype("wolf"), tmp_path, ExportOptions(texture=False, clips=["walk"], root_motion=True)
    ).path
    travel = Glb(path).tracks("walk_loop")[0, "translation"][1].astype("<f4")
    path.write_bytes(path.read_bytes().replace(travel.tobytes(), (1.25 * travel).tobytes()))
    assert measure(path, "walk_loop")["floor speed"] == pytest.approx(0.2, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "more"), [("dragon", WITH_WINGS), ("fish", ["swim_loop"])])
def test_an_export_has_every_clip_on_the_spot_and_above_the_floor(name, more, tmp_path):
    glb = Glb(export_creature(load_archetype(name), tmp_path, ExportOptions(texture=False, subdivide=0)).path)
    assert set(glb.clips) == {*UNIVERSAL_CLIPS, *more}
    size, heights = norm(np.ptp(glb.attribute("POSITION"), axis=0)), {}
    for clip in glb.clips:
        times, frames = skinned_frames(glb, clip)
        assert np.allclose(np.diff(times), 1 / 30, atol=1e-5) and not glb.tracks(clip)[0, "translation"][1].any()
        assert norm(frames - frames[0], axis=2).max() > 0.002 * size, clip
        assert clip in WITH_WINGS or frames[..., 1].min() > -0.03 * size, clip  # The root carries a flier's height.
        leaves, enters = joins_of(clip)
        assert leaves != enters or norm(frames[-1] - frames[0], axis=1).max() < 1e-3 * size, clip
        heights[clip] = frames[..., 1].mean(axis=1)
    assert heights["jump"].max() > heights["jump"][0] + 0.03 * size
    assert heights["lie_down"][-1] < 0.85 * heights["lie_down"][0]


@pytest.mark.slow
@pytest.mark.parametrize("number", range(0, 12, 2))
def test_any_body_has_finite_clips_that_keep_its_bones_together(number):
    clip_generator = clip_generator_of(stored("motion")[number])
    travel_path = TravelPath(0.3 / clip_generator.metrics.size, clip_generator.rough_ground())
    for name in clip_generator.clips:
        motion = clip_generator.clip(name)
        world_pose = clip_generator.rig.world_pose(motion.at(np.linspace(0, motion.seconds, 4), travel_path))
        assert np.allclose(
            clip_generator.rig.skeleton.local(world_pose)[1][:, 2:],
            clip_generator.rig.skeleton.translations[2:],
            atol=1e-6,
        )


@pytest.mark.parametrize(
    ("creature", "gaits"),
    [
        (load_archetype("horse"), ["walk", "trot", "canter", "gallop"]),
        (load_archetype("giraffe"), ["walk", "pace", "canter", "gallop"]),
        (load_archetype("antelope"), ["walk", "trot", "bound", "bound"]),
        (load_archetype("raptor"), ["walk", "run", "run", "run"]),
        (edited("raptor", {"motion.bounce": 0.9}), ["walk", "hop", "hop", "hop"]),
        (load_archetype("beetle"), ["wave", "tripod", "tripod", "tripod"]),
        (load_archetype("serpent"), ["slither"] * 4),
        (load_archetype("fish"), ["swim"] * 4),
    ],
)
def test_speed_picks_the_gait(creature, gaits):
    clip_generator = clip_generator_of(creature)
    speeds = [clip_generator.metrics.speed(froude) for froude in (0.15, 0.9, 2, 4)]
    motions = [clip_generator.travel(speed) for speed in speeds]
    assert [motion.title for motion in motions] == gaits
    assert [motion.speed for motion in motions] == pytest.approx(speeds)
    assert motions[-1].seconds < motions[0].seconds


def test_a_giant_lumbers_where_a_small_thing_scurries():
    small, giant = (clip_generator_of(edited("wolf", {"size": size})) for size in (0.5, 8))
    alike = [clip_generator.travel(clip_generator.metrics.speed(0.2)) for clip_generator in (small, giant)]
    assert alike[1].seconds / alike[0].seconds == pytest.approx(4, rel=0.02)  # the root of their sizes
    assert (small.travel(2.5).title, giant.travel(2.5).title) == ("gallop", "walk")


def test_a_trot_moves_diagonal_feet_together_and_a_pace_those_on_one_side():
    clip_generator = named("horse")
    for gait, partner in (("trot", "leg2_foot_R"), ("pace", "leg2_foot_L")):
        heights = posture_of(clip_generator, clip_generator.travel(3, gait)).positions[..., 1]
        own, other = (heights[:, joint(clip_generator, name)] for name in ("leg1_foot_L", partner))
        assert np.corrcoef(own, other)[0, 1] > 0.9


def test_the_whole_body_takes_part():
    wolf, ogre = named("wolf"), named("ogre")
    rotations, positions, *_ = galloping = posture_of(wolf, wolf.clip("run_loop"))
    local = wolf.rig.skeleton.local(galloping)[0]
    for name in ("spine2", "leg2_shoulder_L", "tail3", "ear_L"):
        assert np.ptp(local[:, joint(wolf, name)], axis=0).max() > 0.01, name
    assert np.ptp(positions[:, 1, 1]) > 0.03 * wolf.metrics.stature
    assert np.ptp(rotations[:, joint(wolf, "head"), 0]) < 0.6 * np.ptp(rotations[:, joint(wolf, "chest"), 0])
    rotations, positions, *_ = posture_of(ogre, ogre.clip("walk_loop"))
    hand, foot = (positions[:, joint(ogre, name), 2] for name in ("arm1_hand_L", "leg1_foot_L"))
    assert np.corrcoef(hand, foot)[0, 1] < -0.8 and np.ptp(positions[:, 1, 0]) > 0.02 * ogre.metrics.stature


@pytest.mark.parametrize("name", ["wolf", "raptor", "spider", "horse"])
def test_on_a_curve_over_hills_planted_toes_stay_on_the_surface_and_the_body_tilts(name):
    clip_generator = named(name)
    motion, ground, metrics = clip_generator.clip("walk_loop"), clip_generator.rough_ground(), clip_generator.metrics
    times = np.linspace(0, 8 * motion.seconds, 400)
    values = motion.at(times, TravelPath(0.5 / metrics.size, ground))
    rotations, positions, *_ = clip_generator.rig.world_pose(values)
    toes = positions[:, metrics.legs.feet] + rotate(rotations[:, metrics.legs.feet], clip_generator.rig.legs.soles.toe)
    phases = motion.footfalls.steps(times / motion.seconds, TravelPath()).phases / motion.footfalls.stride.duty
    planted = (phases > 0.2) & (phases < 0.95)
    above = toes[..., 1] - ground.at(places_of(toes))
    slips = norm(np.diff(toes, axis=0), axis=-1)[planted[1:] & planted[:-1]] / (motion.speed * times[1])
    assert np.ptp(ground.at(places_of(toes))) > 0.15 * metrics.stature
    assert values[-1, clip_generator.rig.index["root_turn"], 1] > 0.7
    assert np.percentile(np.abs(above[planted]), 98) < 0.005 * metrics.size and above.min() > -0.005 * metrics.size
    assert slips.mean() < 0.02
    root = places_of(positions[:, 0])
    ahead = np.exp(1j * values[:, clip_generator.rig.index["root_turn"], 1]) * metrics.stature / 2
    middle = root + ahead * clip_generator.rig.pivot[2] / (metrics.stature / 2)
    climb = ground.at(middle + ahead) - ground.at(middle - ahead)
    assert np.corrcoef(climb, values[:, clip_generator.rig.index["body_turn"], 0])[0, 1] < -0.7


def test_a_serpent_passes_over_one_winding_track():
    clip_generator = named("serpent")
    motion = clip_generator.clip("walk_loop")
    positions = clip_generator.rig.world_pose(motion.at(np.linspace(0, 4 * motion.seconds, 200))).positions
    pelvis, tail = positions[:, 1], positions[100:, joint(clip_generator, "tail5")]
    strays = np.interp(tail[:, 2], pelvis[:, 2], pelvis[:, 0]) - tail[:, 0]
    assert np.ptp(pelvis[:, 0]) > 2 * clip_generator.metrics.girth and strays.std() < 0.55 * pelvis[:, 0].std()


@pytest.mark.parametrize("name", ["wolf", "serpent", "fish"])
@pytest.mark.parametrize("gene", [key for key in GENES if key.startswith("motion.") and not GENES[key].choices])
def test_each_motion_gene_changes_the_walk(name, gene):
    low, high = (clip_generator_of(edited(name, {gene: value})) for value in (0.05, 0.7))
    walks = low.clip("walk_loop"), high.clip("walk_loop")
    gap = norm(posture_of(low, walks[0]).positions - posture_of(high, walks[1]).positions, axis=-1).max()
    assert gap > 0.006 * low.metrics.size or abs(walks[0].speed / walks[1].speed - 1) > 0.1


@pytest.mark.parametrize("clip", ["walk_loop", "run_loop", "strafe_right_loop", "jump"])
def test_baked_keys_play_as_the_generated_clip_did(clip):
    clip_generator = named("dragon")
    motion = clip_generator.clip(clip)
    frames, baked = np.arange(motion.frames + 1.0), keyed(motion)
    gaps = (
        clip_generator.rig.world_pose(ClipSampler(clip_generator.rig, baked).at(frames)).positions
        - clip_generator.rig.world_pose(motion.in_place(frames / 30)).positions
    )
    assert len(baked.keys) <= 25 and np.percentile(norm(gaps, axis=-1), 99) < 0.01 * clip_generator.metrics.size
