"""Poses that suit any body, for pictures and as a start for posing."""

from collections.abc import Callable
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, Floats
from beastwright.rig.motion.actions.character import is_arthropod, is_biped, is_erect
from beastwright.rig.motion.actions.part_postures import (
    bristle,
    every_jaw,
    hold_heads,
    hold_wings,
    reach_hands,
    swing_tails,
    turn_heads,
)
from beastwright.rig.motion.actions.resting import reclines
from beastwright.rig.motion.actions.torso_postures import bow, crouch, flex, rise
from beastwright.rig.motion.clip_catalogue import SLEEP
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import begin, finish, flatten_ears, open_jaws
from beastwright.rig.motion.leg_poses import leading_leg, reach_feet

_OF_THE_HEAD = (ChainType.NECK, ChainType.HEAD, ChainType.JAW, ChainType.EAR)
_HELD = np.ones(2)  # A pose is made as a loop of two equal samples.


def _moment(clip: str, fraction: float, clip_generator: ClipGenerator) -> Floats:
    motion = clip_generator.clip(clip)
    values: Floats = motion.in_place(np.array([fraction * motion.seconds]))[0]
    return values


def _stalking(clip_generator: ClipGenerator) -> Floats:
    """It is low and long, in the middle of a step."""
    metrics = clip_generator.metrics
    curves = begin(metrics, 1.0, len(_HELD), loop=True)
    crouch(curves, 0.7 * _HELD)
    bow(curves, (0.6 if is_erect(metrics) or metrics.slithers else 0.25) * _HELD)
    flex(curves, yaw=0.2)
    if (legs := metrics.legs) and len(legs.names) > 1:
        diagonals = legs.sides * (1 - 2 * ((metrics.pairs - 1 - legs.pairs) % 2))
        curves.values[:, legs.goals] += np.outer(0.2 * diagonals * legs.lengths * (1 - 0.6 * metrics.sprawl), FORWARD)
        if metrics.bridged:
            reach_feet(
                curves,
                np.outer(_HELD, leading_leg(legs)),
                (0.25, 0.1, 0.7) if is_arthropod(metrics) else (0.05, -0.45, 0.4),
            )
    hold_heads(curves, 1.0, 0.5 if is_erect(metrics) else 0.0, -0.05)
    reach_hands(curves, (_HELD, (0.35, -0.3, 0.6)), grip=-0.5)
    swing_tails(curves, -0.3 * is_biped(metrics) + 0.15, 0.5)
    flatten_ears(curves, 0.4 * _HELD)
    return _finished(curves)


def _rearing(clip_generator: ClipGenerator) -> Floats:
    metrics = clip_generator.metrics
    curves = begin(metrics, 1.0, len(_HELD), loop=True)
    rise(curves, _HELD)
    if (legs := metrics.legs) and metrics.bridged:
        way = (0.3, 0.6, 0.5) if is_arthropod(metrics) else (0.08, -0.15, 0.6)
        reach_feet(curves, np.outer(_HELD, legs.front_row), way, 0.16)
    hold_heads(curves, 1.0, 1.35, -0.1)
    turn_heads(curves, 0.3)
    open_jaws(curves, every_jaw(curves), 0.5 * _HELD)
    reach_hands(curves, (_HELD, (0.45, 0.7, 0.3)), side=1, grip=-0.7)
    reach_hands(curves, (_HELD, (0.55, 0.15, 0.55)), side=-1, grip=-0.7)
    hold_wings(curves, 1.0)
    swing_tails(curves, 0.9 * bool(legs), 0.4)
    bristle(curves, _HELD)
    return _finished(curves)


def _resting(clip_generator: ClipGenerator) -> Floats:
    """It lies as it does to sleep, with its head up and its face awake. One that sleeps on its back leans back."""
    metrics, rig = clip_generator.metrics, clip_generator.rig
    curves = begin(metrics, 1.0, len(_HELD), loop=True)
    lying = _moment("lie_down", 0.69 if reclines(metrics) else 1.0, clip_generator)
    below_neck = [name for name, member in rig.members.items() if member.role not in _OF_THE_HEAD]
    taken = [rig.index["body"], rig.index["body_turn"], *rig.of_chains(below_neck)]
    curves.values[:, taken] = lying[taken]
    hold_heads(curves, 1.0, 1.1, -0.1)
    turn_heads(curves, 0.3)
    return _finished(curves)


def _finished(curves: ControlCurves) -> Floats:
    values: Floats = finish(curves, "pose", liveliness=0.0, trailing=False).in_place(np.zeros(1))[0]
    return values


_MAKERS: dict[str, Callable[[ClipGenerator], Floats]] = {
    "stalking": _stalking,
    "rearing": _rearing,
    "mid-leap": partial(_moment, "jump", 0.47),
    "roaring": partial(_moment, "roar", 0.45),
    "resting": _resting,
    "sitting": partial(_moment, "sit", 1.0),
    "threatening": partial(_moment, "threaten", 0.3),
    "striking": partial(_moment, "attack", 0.42),
    "sleeping": partial(_moment, SLEEP, 0.0),
}


def stock_pose(clip_generator: ClipGenerator, name: str) -> Floats:
    """Return the control values (controls, 3) of one of `STOCK_POSES`, on the spot."""
    return _MAKERS[name](clip_generator)
