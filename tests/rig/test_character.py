from functools import cache

import numpy as np
import pytest

from beastwright.core import load_archetype
from beastwright.core.vectors import length, places_of
from beastwright.rig.motion.clip_catalogue import IDLE
from beastwright.rig.motion.knuckle_walking import wrists_of
from beastwright.rig.play.character import ACTION_CLIPS, Character
from beastwright.rig.play.gait_blend import gait_clips
from beastwright.rig.play.steering import Steering
from beastwright.rig.quaternions import rotate
from beastwright.rig.rigged_body import build_rigged_body

FRAME = 1 / 30
COURSE = [
    (0.6, Steering(1), None),
    (0.9, Steering(1, 1, run=True), None),
    (1.0, Steering(1, -1, run=True), "jump"),
    (0.8, Steering(0, 1), None),
    (0.8, Steering(-1), None),
    (0.7, Steering(1, sneak=True), None),
    (1.0, Steering(), "attack"),
]


@cache
def clips_of(archetype):
    return build_rigged_body(load_archetype(archetype).genome).clip_generator


def played(character, course, frame=FRAME):
    """Returns the values of each frame, and which feet and hands are planted in it."""
    frames = []
    for seconds, steering, action in course:
        if action:
            character.act(action)
        for _ in range(round(seconds / frame)):
            character.advance(frame, steering)
            frames.append((character.values, *(each and each.planted for each in (character.feet, character.hands))))
    return [np.array(each) for each in zip(*frames, strict=True)]


def sharpest_acceleration(rig, values):
    return length(np.diff(rig.world_pose(values).positions, 2, axis=0)).max()


@pytest.mark.slow
@pytest.mark.parametrize("archetype", ["wolf", "crab", "centipede"])
def test_planted_feet_stay_on_the_ground_and_no_blend_pops(archetype):
    clips = clips_of(archetype)
    character, rig, legs, size = Character(clips), clips.rig, clips.metrics.legs, clips.metrics.size
    values, planted, _ = played(character, COURSE)
    world_pose = rig.world_pose(values)
    toes = world_pose.positions[:, legs.feet] + rotate(world_pose.rotations[:, legs.feet], rig.legs.soles.toe)
    heights = toes[..., 1] - (legs.ankles + rig.legs.soles.toe)[:, 1] - character.ground.at(places_of(toes))
    on_toes = planted & (values[:, rig.legs.rolls, 0] >= 0)
    assert 0.3 < on_toes.mean() < 0.9 and np.ptp(character.ground.at(places_of(toes))) > 0.01 * size
    assert np.abs(np.diff(places_of(toes), axis=0))[on_toes[1:] & on_toes[:-1]].max() < 0.005 * size
    assert np.abs(heights[on_toes]).max() < 0.005 * size
    names = IDLE, *gait_clips(clips.metrics), *ACTION_CLIPS
    own = (clips.clip(name).at(np.arange(clips.clip(name).frames) * FRAME) for name in names)
    assert sharpest_acceleration(rig, values) < 2 * max(sharpest_acceleration(rig, each) for each in own)


def test_a_knuckle_walker_plants_its_fists():
    character = Character(clips_of("ape"))
    values, _, planted = played(character, [(0.5, Steering(1), None), (1.5, Steering(1, 0.5), None)])
    wrists = places_of(wrists_of(character.metrics, character.rig.world_pose(values)))
    slides = np.abs(np.diff(wrists, axis=0))[planted[1:] & planted[:-1]]
    assert len(slides) > 20 and slides.max() < 0.002 * character.metrics.size


@pytest.mark.parametrize("archetype", ["crab", "serpent", "fish"])
def test_any_body_changes_pace_backs_up_and_finds_a_place_behind_it(archetype):
    character, speeds = Character(clips_of(archetype)), []
    for steering in (Steering(-1), Steering(), Steering(1, sneak=True), Steering(1), Steering(1, run=True)):
        character.advance(1.6, steering)
        speeds.append(character.speed)
    assert speeds == sorted(set(speeds)) and speeds[1] == 0
    assert speeds[-1] == pytest.approx(clips_of(archetype).clip("run_loop").speed)
    character.advance(1.2, Steering())
    lead, heading = character.course.lead()
    character.destination = goal = lead + character.metrics.size * (-1.5 + 0.3j) * np.exp(1j * heading)
    for _ in range(60):
        if character.destination is not None:
            character.advance(0.5, Steering())
    assert character.destination is None and abs(character.course.lead()[0] - goal) < 0.35 * character.metrics.size


def test_it_turns_on_the_spot_and_then_puts_its_feet_straight():
    character = Character(clips_of("wolf"))
    start, standing = character.course.lead()[0], character.feet.channels
    character.advance(1.2, Steering(turn=1))
    character.advance(2.5, Steering())
    assert character.course.yaw > 1 and abs(character.course.lead()[0] - start) < 1e-6
    assert character.feet.planted.all()
    assert np.abs(character.feet.channels - standing)[:, :3].max() < 0.03 * character.metrics.size


def test_a_running_jump_goes_further_and_an_attack_stops_the_creature():
    def leap(steering):
        character = Character(clips_of("wolf"))
        character.advance(1.5, steering)
        values, planted, _ = played(character, [(1.2, steering, "jump")], frame=1 / 15)
        high = values[:, character.rig.index["body"], 1] > 0.3 * character.metrics.stature
        assert high.any() and not planted[high].all(axis=1).any()
        return character, np.ptp(values[high, character.rig.index["root"], 2])

    (_, standing), (runner, running) = leap(Steering()), leap(Steering(1, run=True))
    assert running > 2 * standing > 0
    runner.advance(1, Steering(1, run=True))
    runner.act("attack_2")
    runner.advance(1.1, Steering(1, run=True))
    assert runner.action == "attack_2" and abs(runner.speed) < 0.05
    runner.advance(4, Steering(1, run=True))
    assert runner.action is None and runner.speed > 1
