"""Bakes a simulation to an ordinary keyed clip."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.interpolate import PchipInterpolator

from beastwright.core.animation import FRAME_RATE, Clip
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.name_rules import variants
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.animation.poses import root_units, to_pose
from beastwright.rig.physics.behaviour import Behaviour
from beastwright.rig.physics.behaviour_loader import load_behaviour
from beastwright.rig.physics.options import PhysicsOptions
from beastwright.rig.physics.simulation import Simulation, SimulationFrame

_CLOSE_ENOUGH = 0.002  # radians, or shares of the creature's height
_MOST_NUMBERS = 110_000  # in a clip's keys, which is about half of what a creature may hold


def simulate(creature: Creature, behaviour: str | Behaviour, options: PhysicsOptions | None = None) -> Creature:
    """Return the creature with one more clip. It has the behaviour's name, with a number if that name is taken."""
    behaviour = load_behaviour(behaviour) if isinstance(behaviour, str) else behaviour
    run = Simulation(creature, behaviour, options or PhysicsOptions())
    for _ in range(frames_wanted(run)):
        run.advance()
    return with_bake(creature, run)


def frames_wanted(run: Simulation) -> int:
    reference, options = run.puppet.reference, run.puppet.options
    if options.loop and not reference.loop:
        raise BeastwrightError("Only a behaviour that follows a looping clip can loop. Choose one, or do not loop.")
    return reference.frames if options.loop else round(options.seconds * FRAME_RATE)


def with_bake(creature: Creature, run: Simulation) -> Creature:
    """No clip is replaced. `run.name` becomes the name that the clip is stored under."""
    animation, clip = creature.animation, baked(run, run.frames, run.puppet.options.loop)
    run.name = next(
        name for name in variants(run.name) if animation.clips.get(name, clip) == clip and name not in animation.poses
    )
    return replace(creature, animation=replace(animation, clips={**animation.clips, run.name: clip}))


def baked(run: Simulation, frames: Sequence[SimulationFrame], loop: bool) -> Clip:
    """If it follows a loop throughout, it plays on the spot and has that loop's root motion."""
    rig, reference, last = run.rig, run.puppet.reference, len(frames) - 1
    values, root = np.array([frame.values for frame in frames]), rig.index["root"]
    fractions = np.linspace(0, 1, len(values))
    travel, altitude = 0.0, 0.0
    if all(frame.guided for frame in frames):
        travel, altitude = reference.travel * last / reference.frames, reference.altitude
    head_start = (values[0, root] - reference.values(0)[root]) * reference.way
    values[:, root] -= np.outer(travel * fractions, reference.way) + head_start
    values[:, root, 1] -= altitude
    values[:, rig.index["body_turn"]] = list(_unwound(values[:, rig.index["body_turn"]]))
    if loop:
        values -= (values[-1] - values[0]) * fractions[:, None, None]
    sizes = np.where(rig.offsets, run.puppet.height, 1)[:, None]
    keys = np.arange(last) if loop else _needed_keys((values / sizes).reshape(len(values), -1))
    poses = {
        key: to_pose(rig, np.where(rig.offsets[:, None], values[key], values[key].round(4))) for key in keys.tolist()
    }
    units = root_units(rig)
    boxes = ((run.puppet.boxes - (*head_start, 0, 0, 0)) / np.tile(units, 2)).round(7)
    travel, altitude = round(travel / float(units[2]), 7), round(altitude / float(units[1]), 7)
    return Clip(
        poses, last, loop, travel, altitude, tuple(map(tuple, boxes.tolist())), bool(travel and reference.sideways)
    )


def _unwound(turns: Floats) -> Iterator[Floats]:
    """Yield the Euler angles of each turn that are nearest to those before, so that a tumble can be interpolated."""
    before = turns[0]
    for turn in turns:
        ways = np.array([turn, np.pi + turn * (-1, 1, 1)])
        ways += 2 * np.pi * np.round((before - ways) / (2 * np.pi))
        before = ways[np.abs(ways - before).sum(axis=1).argmin()]
        yield before


def _needed_keys(rows: Floats) -> Ints:
    """Keys are added where the curve through those so far is furthest off."""
    most = max(_MOST_NUMBERS // max(int(rows.any(axis=0).sum()), 1), 2)
    rows, keys = rows[:, np.ptp(rows, axis=0) > 0], np.array([0, len(rows) - 1])
    while len(keys) < most and rows.size:
        curve = PchipInterpolator(np.r_[-1, keys, len(rows)], rows[np.r_[0, keys, -1]])
        misses = np.abs(curve(np.arange(len(rows))) - rows).max(axis=1)
        worst = np.array([start + misses[start:stop].argmax() for start, stop in pairwise(keys)])
        worst = worst[misses[worst] > _CLOSE_ENOUGH]
        if not len(worst):
            break
        keys = np.union1d(keys, worst[np.argsort(-misses[worst])][: most - len(keys)])
    return keys
