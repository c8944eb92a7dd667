"""Flapping and gliding flight."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import LEFT, Floats, cross
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion import floor_contact, secondary_motion
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.leg_poses import tuck_feet
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.undulation import beat_tail

_SAMPLES = 20
_CLIMB = 0.2  # radians above level that a flier holds its torso
_DIHEDRAL, _BANK = 0.1, 0.13  # radians of a glide
_CLEARING = 0.2  # radians
_BEAT_LENGTH = 2.5  # A beat carries it this far, relative to the length of a wing.


def wing_span(metrics: BodyMetrics) -> float:
    return max(wing.length for wing in metrics.having(ChainType.WING).values())


def beat_seconds(metrics: BodyMetrics) -> float:
    """A wing swings as a pendulum of its length would."""
    return 2.6 * math.sqrt(wing_span(metrics) / GRAVITY) * (1.25 - 0.5 * metrics.motion_style.energy) + 0.1


def flapping_axis(metrics: BodyMetrics, wing: BendChain) -> Floats:
    """Return the direction of the bone that carries a wing."""
    skeleton = metrics.rig.skeleton
    return skeleton.bind[skeleton.parents[wing.joints[0]], :3, 1]


def wing_elevation(metrics: BodyMetrics, wing: BendChain) -> float:
    """Return the radians by which a wing is bound above the plane of the back."""
    reach = wing.spans.sum(axis=0)
    return math.atan2(float(reach @ cross(flapping_axis(metrics, wing), LEFT)), abs(reach[0]))


def open_wings(curves: ControlCurves, fraction: Floats | float) -> None:
    """A `fraction` of 1 spreads the wings, -1 folds them and 0 leaves them as they are."""
    for name in curves.metrics.having(ChainType.WING):
        folds = curves[control_name(name, "fold")][:, 0]
        folds -= fraction * np.where(np.less(fraction, 0), 1 - folds, folds)


def hold_wings_clear(curves: ControlCurves, fraction: Floats | float) -> None:
    """Swing the tips of drawn-in wings up and out, away from the hips and the thighs."""
    for name, wing in curves.metrics.having(ChainType.WING).items():
        if name not in curves.metrics.touching_limbs:
            curves.swing(wing, _CLEARING * curves.vectors(fraction, -wing.side * fraction))


def fly(metrics: BodyMetrics, seconds: float) -> ProceduralClip:
    curves, motion_style = ControlCurves(metrics, seconds, _SAMPLES, True), metrics.motion_style
    _beat_wings(curves, 0.22, 0.55 + 0.3 * motion_style.stride)
    heave = (0.03 + 0.1 * motion_style.bounce) * min(wing_span(metrics), 1.5 * metrics.torso)
    curves.add("body", y=heave * curves.wave(1, 0.3))
    curves.add("body_turn", 0.05 * curves.wave(1, 0.9))
    return _airborne(curves, "fly", _BEAT_LENGTH * wing_span(metrics) / seconds)


def glide(metrics: BodyMetrics, seconds: float) -> ProceduralClip:
    """It holds its wings out with its nose a little down, and banks slowly from side to side."""
    curves = ControlCurves(metrics, seconds, _SAMPLES, True)
    _beat_wings(curves, _DIHEDRAL, 0.05)
    bank = _BANK * (0.6 + metrics.motion_style.swagger) * curves.wave()
    curves.add("body", 0.06 * wing_span(metrics) * curves.wave(1, 0.25), 0.02 * wing_span(metrics) * curves.wave(2))
    curves.add("body_turn", 0.08, 0.25 * _BANK * curves.wave(1, 0.1), -bank)
    return _airborne(curves, "glide", _BEAT_LENGTH * wing_span(metrics) / beat_seconds(metrics))


def _beat_wings(curves: ControlCurves, middle: float, amplitude: float) -> None:
    """Beat once from the top of the stroke. The angles are in radians above level."""
    metrics = curves.metrics
    open_wings(curves, 1.0)
    for name, wing in metrics.having(ChainType.WING).items():
        along, raised, lag = flapping_axis(metrics, wing), wing_elevation(metrics, wing), 0.14 * (wing.rank - 1)
        beat, falling = middle + amplitude * curves.wave(1, lag - 0.25), amplitude * curves.wave(1, lag)
        curves.swing(wing, np.outer(wing.side * (beat - raised), along) + np.outer(0.28 * falling, LEFT))
        if len(wing.turns) > 1:  # the hand trails behind the arm
            curves.turn(wing.turns[1:], np.outer(0.8 * wing.side * falling, along)[:, None] / (len(wing.turns) - 1))
        curves.add(control_name(name, "fold"), 0.45 * np.maximum(-falling, 0) ** 2)


def _airborne(curves: ControlCurves, title: str, speed: float) -> ProceduralClip:
    """Level the body, stretch out the neck and the tail, and tuck the feet."""
    metrics = curves.metrics
    level = max(metrics.pitch - _CLIMB, 0) if metrics.legs else 0.0
    altitude = 0.5 * metrics.stature + 0.8 * wing_span(metrics)
    curves.add("body", y=altitude)
    curves.add("body_turn", level)
    for head in metrics.heads:
        curves.swing(head.neck, curves.vectors(0.3 * (1 - level) - 0.25 * level))
        secondary_motion.stretch_neck(curves, head, 0.6 * (1 - min(level, 1)), 0.25)
    if metrics.crawls or metrics.drifts:
        secondary_motion.sway_tail(curves, 1, 0.5)
    elif not metrics.legs:
        beat_tail(curves, 1, 0.6)
    elif metrics.tails:
        for tail in metrics.tails:
            droop = math.atan2(-tail.spans[0, 1], -tail.spans[0, 2])
            curves.swing(tail, curves.vectors(0.8 * (droop - level)))
        secondary_motion.sway_tail(curves, 1, 0.3)
    world_pose = curves.solve()
    if metrics.legs:
        tuck_feet(curves, metrics.legs, world_pose)
    secondary_motion.steady_heads(curves, world_pose, 0.6)
    secondary_motion.follow_through(
        curves, (ChainType.TAIL, ChainType.TENTACLE, ChainType.EAR, ChainType.FIN, *secondary_motion.ORNAMENTS)
    )
    floor_contact.clear_floor(curves)
    curves.lower(altitude)
    return ProceduralClip(curves, title, speed, aloft=True, altitude=altitude)
