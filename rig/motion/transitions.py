"""What the clips that start, stop, turn, take off and land share."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import smoothstep
from beastwright.rig.motion import floor_contact, secondary_motion
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.footfalls import Footfalls
from beastwright.rig.motion.footsteps import Steps
from beastwright.rig.motion.gestures import begin
from beastwright.rig.motion.torso_pose import torso_pose
from beastwright.rig.motion.travel_postures import splay_joints


def stance(metrics: BodyMetrics, frames: int) -> ControlCurves:
    """Return the opening stance of the actions, with a sample at each frame."""
    curves = begin(metrics, frames / FRAME_RATE, frames)
    curves.values[:] = curves.values[0]
    return curves


def blank_like(curves: ControlCurves) -> ControlCurves:
    return ControlCurves(curves.metrics, curves.seconds, len(curves.fractions) - 1, False)


def overlay(curves: ControlCurves, accents: ControlCurves) -> None:
    """Add movements to curves that have their own follow-through already, with the follow-through of those too."""
    tail = () if curves.metrics.slithers else (ChainType.TAIL,)
    secondary_motion.follow_through(accents, (*secondary_motion.LOOSE_ON_FLOOR, *tail))
    curves.values += accents.values - curves.metrics.neutral_values


def lower_to_reach(curves: ControlCurves, footfalls: Footfalls, steps: Steps) -> None:
    """Lower the body wherever a planted foot would be out of reach."""
    assert curves.metrics.legs
    hips = torso_pose(curves, curves.metrics.legs.sockets).positions
    drops = np.maximum(footfalls.overreach(steps, curves.values, hips, 0.985).max(axis=1), 0)
    apart = np.subtract.outer(curves.fractions, curves.fractions)
    eased = (drops * np.exp(-((apart / 0.12) ** 2))).max(axis=1)
    curves.add("body", y=-eased * smoothstep(0, 0.08, np.minimum(curves.fractions, 1 - curves.fractions)))


def splay_and_clear_floor(curves: ControlCurves) -> None:
    splay_joints(curves)
    floor_contact.clear_floor(curves)
