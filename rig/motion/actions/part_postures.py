"""Postures of the heads, arms, wings and tails. A body that lacks the part is left as it is."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, cross, length, smoothstep, unit
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion import secondary_motion, tentacles
from beastwright.rig.motion.actions.character import free_wings, is_arthropod, is_sting
from beastwright.rig.motion.actions.torso_postures import across, carrier_turn, incline, turns_of
from beastwright.rig.motion.body_metrics import HeadMetrics
from beastwright.rig.motion.control_curves import ControlCurves, Signal
from beastwright.rig.motion.flight import flapping_axis, open_wings, wing_elevation
from beastwright.rig.motion.torso_pose import torso_pose
from beastwright.rig.quaternions import inverse, rotate

_NECK_JOINT, _HEAD_JOINT = 0.62, 0.9  # radians, for a slender neck
_TOUCHING_SHARE = 0.25  # An arm that shares its skin with another limb makes this much of a gesture.


def suppleness(curves: ControlCurves, head: HeadMetrics) -> float:
    """Return how freely a neck bends. A short, thick one would fold its skin, and an arthropod's is stiff."""
    slender = min(max(head.neck.length / (2.4 * float(head.neck.radii.mean())), 0.35), 1)
    return slender * (0.45 if is_arthropod(curves.metrics) else 1)


def hold_head(curves: ControlCurves, head: HeadMetrics, weight: Signal, neck: Signal | None, muzzle: Signal) -> None:
    """Bring the neck and the muzzle (samples,) toward these radians above the level. A `neck` may stay as it is."""
    supple, axis = suppleness(curves, head), across(head.facing)
    if neck is not None:
        pitches = np.reshape(neck, (-1, 1)) + rank_in_fan(curves, head)
        incline(curves, head.neck, weight, pitches, head.facing, _NECK_JOINT * supple)
    turned = (carrier_turn(curves, head.neck) + turns_of(curves, head.neck).sum(axis=1)) @ axis
    pointing = math.asin(float(unit(curves.rig.skeleton.offsets[head.controls.joint + 1])[1]))
    most, turn = _HEAD_JOINT * (0.4 + 0.6 * supple), curves[head.controls.turn]
    turn += np.outer(weight * (np.clip(pointing - turned - muzzle, -most, most) - turn @ axis), axis)


def rank_in_fan(curves: ControlCurves, head: HeadMetrics) -> float:
    """Return the radians by which a neck stands above the mean of all the necks. Keeping these keeps them apart."""
    heads = curves.metrics.heads
    pitches = [math.asin(float(unit(each.neck.spans.sum(axis=0))[1])) for each in (head, *heads)]
    return pitches[0] - sum(pitches[1:]) / len(heads)


def hold_heads(curves: ControlCurves, weight: Signal, neck: Signal | None, muzzle: Signal) -> None:
    for head in curves.metrics.heads:
        hold_head(curves, head, weight, neck, muzzle)


def turn_heads(curves: ControlCurves, yaw: Signal = 0.0, roll: Signal = 0.0) -> None:
    """Swing the necks to the left and tilt the heads to the right. Several heads have less room for it."""
    for head in curves.metrics.heads:
        room = suppleness(curves, head) * (0.5 if curves.metrics.heads[1:] else 1)
        rising = float(unit(head.neck.spans.sum(axis=0))[1])
        curves.bend(head.neck, curves.vectors(0, 0.6 * room * yaw, room * (0.4 * roll - 0.5 * rising * yaw)))
        curves.add(head.controls.turn, 0, 0.4 * room * yaw, 0.7 * room * roll)


def reach_hands(
    curves: ControlCurves, *poses: tuple[Floats, tuple[float, float, float]], side: int = 0, grip: Signal = 0.0
) -> None:
    """Move the hands, or those of one `side`, by each weight to its (outward, up, forward) in lengths of the arm.

    The directions are the root's, so pose the torso first. A `grip` of 1 makes fists, and -1 spreads the fingers.
    """
    metrics, rig = curves.metrics, curves.rig
    arms = {name: arm for name, arm in metrics.arms.items() if arm.side * side >= 0}
    if not arms:
        return
    backs = inverse(torso_pose(curves, np.array([rig.limbs[name].bones.start for name in arms])).rotations)
    for number, (name, arm) in enumerate(arms.items()):
        bones, share = rig.limbs[name].bones, _TOUCHING_SHARE if name in metrics.touching_limbs else 1
        size = float(length(rig.skeleton.offsets[bones.start + 1 : bones.stop + 1]).sum())
        ways = size * np.array([way for _, way in poses]) * (arm.side, 1, 1)
        goals = rotate(backs[:, number, None], ways) - arm.reach - curves[name][:, None]
        weights = share * np.column_stack([weight for weight, _ in poses]).clip(0)
        curves[name][:] += (weights[..., None] * goals).sum(axis=1)
        curves.add(control_name(name, "curl"), grip)
        curves.add(control_name(name, "spread"), np.maximum(-grip, 0))


def hold_wings(curves: ControlCurves, opened: Signal, raised: Signal = 0.0, swept: Signal = 0.0) -> None:
    """Open the wings by a fraction, and swing them up and forward by these radians."""
    open_wings(curves, np.clip(opened, -1, 1))
    for wing in free_wings(curves.metrics):
        along = flapping_axis(curves.metrics, wing)
        swings = np.outer(raised + 0 * curves.fractions, along) - np.outer(swept, cross(along, LEFT))
        curves.swing(wing, wing.side * swings)


def spread_wings_flat(curves: ControlCurves, weight: Floats, droop: float) -> None:
    """Lower the wings until they point this many radians below the plane of the back."""
    for wing in free_wings(curves.metrics):
        along, raised = flapping_axis(curves.metrics, wing), wing_elevation(curves.metrics, wing)
        curves.swing(wing, np.outer(-wing.side * min(raised + droop, 1.3) * weight, along))


def swing_tails(curves: ControlCurves, raised: Signal = 0.0, left: Signal = 0.0, lag: float = 0.0) -> None:
    """Bend the tails up and to the left by these radians at the tip, which follows the root by `lag` of the clip.

    A serpent lifts only the end of its tail.
    """
    for tail in curves.metrics.tails:
        fractions = tail.fractions[1:]
        shares = fractions**3 * 2 if curves.metrics.slithers else 0.4 + 0.6 * fractions
        turns = curves.delayed(curves.vectors(raised, -left), lag * curves.seconds * fractions)
        curves.lead(tail, turns * shares[:, None] * ((0.3, 0.5, 0) if is_sting(tail) else 1))


def bristle(curves: ControlCurves, amount: Floats, standing: bool = True) -> None:
    """Raise the trunks, stalks, fins and tentacles."""
    for part in curves.metrics.having(ChainType.FIN, *secondary_motion.ORNAMENTS).values():
        raised = 1.2 if part.role is ChainType.APPENDAGE else 0.25
        curves.bend(part, np.outer(raised * amount, cross(unit(part.spans.sum(axis=0)) + 0.01 * FORWARD, UP)))
    for tentacle in curves.metrics.having(ChainType.TENTACLE).values():
        away = tentacles.outward(tentacle)
        raised = 0.7 if curves.metrics.legs else 1.5
        if curves.metrics.crawls and standing:  # It needs the ones behind to lie on.
            raised = 2.4 * float(smoothstep(-0.3, 0.5, float(away[2])))
        curves.bend(tentacle, np.outer(raised * amount, cross(away, UP)))


def every_jaw(curves: ControlCurves) -> list[int]:
    return [*curves.metrics.mouths, *(jaw for head in curves.metrics.heads for jaw in head.jaws)]
