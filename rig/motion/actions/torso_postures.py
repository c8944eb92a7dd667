"""Postures of the torso, each in the manner of the body. An `amount` (samples,) of 1 is the whole posture."""

import math

import numpy as np

from beastwright.core.vectors import LEFT, UP, Floats, cross, dot, length, smoothstep
from beastwright.rig.motion import tentacles
from beastwright.rig.motion.actions.character import is_biped, is_soft
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves, Signal
from beastwright.rig.motion.gestures import dip
from beastwright.rig.motion.leg_poses import front_legs, hold_feet
from beastwright.rig.motion.torso_pose import torso_pose
from beastwright.rig.quaternions import from_rotvec, multiply

_REARING, _SPRAWLED_REARING, _DEEPEST_BOW = 0.95, 0.62, 0.36  # radians
_SHARPEST = 0.7  # radians that `incline` bends one joint by


def crouch(curves: ControlCurves, amount: Floats) -> None:
    metrics = curves.metrics
    if metrics.slithers:
        curves.bend(metrics.spine, curves.vectors(0.5 * max(metrics.pitch, 0) * amount))
    elif metrics.crawls:
        tentacles.flare(curves, 0.4 * amount)
    curves.add("body", y=-dip(metrics, 0.3 - 0.08 * metrics.hoofed) * amount)


def pitch_about(curves: ControlCurves, angles: Floats, z: float) -> None:
    """Lower the nose by these radians, about the point of the body that is this far forward."""
    ahead = z - float(curves.rig.pivot[2])
    curves.add("body_turn", angles)
    curves.add("body", 0, ahead * np.sin(angles), ahead * (1 - np.cos(angles)))


def rise(curves: ControlCurves, amount: Floats) -> None:
    """Rear up. Legs that would no longer reach the floor hang from their hips."""
    metrics, legs = curves.metrics, curves.metrics.legs
    bend_free_torsos(curves, curves.vectors((0.3 if metrics.bridged else -0.2) * amount))
    if legs and metrics.bridged:
        if metrics.long_bodied:
            _raise_front_third(curves, amount)
        else:
            angle = _rearing_angle(metrics)
            pitch_about(curves, -angle * amount, float(legs.hips[:, 2].min()))
            curves.add("body", y=-dip(metrics, 0.06) * np.abs(amount))
            lift_abdomen(curves, 0.9 * angle * amount)
        hips = torso_pose(curves, legs.sockets).positions
        risen = hips[np.argmax(amount), :, 1] - legs.hips[:, 1] > (0.15 + 0.3 * legs.spindly) * legs.lengths
        lifted = risen | legs.front_row
        hanging = (legs.ankles - legs.hips) * (0.8, 0.6, 0.8) + np.outer(legs.lengths, (0, 0, 0.25))
        hanging[:, 1] += 0.5 * legs.lengths * legs.spindly
        hold_feet(curves, np.outer(smoothstep(0, 0.35, amount), lifted & (legs.pairs > 0)), hips + hanging)
    elif metrics.slithers:
        face_forward(curves, amount)
        heights = 1.35 * smoothstep(0.05, 0.6, metrics.spine.fractions[1:])
        incline(curves, metrics.spine, np.maximum(amount, 0), np.maximum(heights, _pitches(metrics.spine, 0.0)))
    elif metrics.upright or is_soft(metrics):
        curves.add("body", y=(0.1 if legs else 0.4) * metrics.stature * amount)
        tentacles.flare(curves, -0.8 * amount * metrics.crawls)  # It stands on them.
        curves.add("body_turn", -0.18 * amount)
        curves.bend(metrics.spine, curves.vectors(-0.2 * amount))
    else:
        curves.add("body_turn", -min(max(1.4 - metrics.pitch, 0.1), 0.5) * amount)
        curves.add("body", y=(0.06 * metrics.stature if legs else 0.8 * metrics.torso) * amount)
        curves.bend(metrics.spine, curves.vectors(-0.3 * amount))


def _raise_front_third(curves: ControlCurves, amount: Floats) -> None:
    """A body with legs on several torsos lifts the first few rows, and leaves the rest where they stand."""
    metrics = curves.metrics
    ahead, behind = (
        [each for each in way if each.name in metrics.bearing] for way in (metrics.front_torsos, metrics.rear_torsos)
    )
    if ahead or not behind:
        curves.bend((ahead or [metrics.spine])[-1], curves.vectors(-amount))
        return
    before = torso_pose(curves, behind[0].joints[-1:]).positions[:, 0]
    curves.add("body_turn", -_REARING * amount)
    levelled = _REARING * np.outer(amount, smoothstep(0.05, 0.4, behind[0].fractions[1:]))
    curves.lead(behind[0], levelled[..., None] * LEFT)
    curves["body"][:] += before - torso_pose(curves, behind[0].joints[-1:]).positions[:, 0]


def face_forward(curves: ControlCurves, amount: Floats) -> None:
    """Take the wave out of the front of a serpent, so that it can rise or strike straight."""
    metrics, weights = curves.metrics, np.clip(2 * amount, 0, 1)[:, None]
    yaws = np.cumsum(turns_of(curves, metrics.spine)[..., 1], axis=1) + curves["body_turn"][:, 1:2]
    curves.lead(metrics.spine, (-weights * yaws)[..., None] * UP)
    for head in metrics.heads:
        curves.turn(head.neck.turns, -weights[..., None] * turns_of(curves, head.neck) * UP)


def _rearing_angle(metrics: BodyMetrics) -> float:
    """It is limited by the reach of the legs that stay on the floor."""
    legs = metrics.legs
    assert legs
    standing = ~front_legs(legs)
    span = float(np.ptp(legs.hips[standing, 2])) + 1e-9
    slack = float((legs.lengths * (0.12 + 0.25 * legs.spindly))[standing].mean())
    upright = _REARING * (1 - 0.2 * metrics.weight) - 0.6 * max(metrics.pitch, 0)
    return min(math.asin(min(slack / span, 1)), _SPRAWLED_REARING if metrics.sprawl > 0.5 else max(upright, 0.3))


def bow(curves: ControlCurves, amount: Floats) -> None:
    """Bring the front of the body down."""
    metrics, legs = curves.metrics, curves.metrics.legs
    bend_free_torsos(curves, curves.vectors(0.5 * amount))
    if legs and metrics.bridged:
        front = legs.front_row
        drop = 0.36 * float(legs.hips[front, 1].mean())
        angle = min(math.atan2(drop, float(np.ptp(legs.hips[:, 2]))), _DEEPEST_BOW)
        pitch_about(curves, angle * amount, float(legs.hips[front, 2].mean()))
        curves.add("body", y=-min(drop, 0.6 * metrics.belly) * amount)
    elif metrics.slithers:
        incline(curves, metrics.spine, amount, 0.25 * _pitches(metrics.spine, 0.0))
    elif is_biped(metrics):
        angle = 0.25 + 0.3 * max(metrics.pitch, 0)
        curves.add("body_turn", angle * amount)
        curves.add("body", 0, -dip(metrics, 0.1) * amount, -0.15 * angle * metrics.torso * amount)
    else:
        curves.add("body_turn", (0.25 if legs else 0.45) * amount)
        curves.bend(metrics.spine, curves.vectors(0.3 * amount * metrics.upright))


def flex(curves: ControlCurves, pitch: Signal = 0.0, yaw: Signal = 0.0, roll: Signal = 0.0) -> None:
    """Turn the chest against the pelvis by these radians. Between two rows of legs, both ends stay where they are."""
    metrics, turns = curves.metrics, curves.vectors(pitch, yaw, roll)
    bend_free_torsos(curves, 0.7 * turns)
    curves.bend(metrics.spine, turns * (0.25 if metrics.long_bodied else 1))
    if metrics.bridged and not metrics.long_bodied:
        pelvis = curves.rig.skeleton.positions[metrics.spine.joints[0] - 1] - curves.rig.pivot
        curves["body_turn"][:] -= turns / 2
        curves["body"][:] += cross(turns / 2, np.broadcast_to(pelvis, turns.shape))


def bend_free_torsos(curves: ControlCurves, turns: Floats) -> None:
    """Bend the front torsos that stand on no legs, such as a centaur's."""
    for torso in curves.metrics.legless_front_torsos:
        curves.bend(torso, turns)


def lift_abdomen(curves: ControlCurves, angles: Floats) -> None:
    for torso in curves.metrics.legless_rear_torsos:
        curves.swing(torso, curves.vectors(angles))


def incline(
    curves: ControlCurves,
    chain: BendChain,
    weight: Signal,
    pitches: Signal,
    facing: float = 0.0,
    sharpest: float = _SHARPEST,
) -> None:
    """Bring the spans of a chain toward `pitches` (samples, spans), in radians above the level.

    The level runs `facing` radians to the left of forward, and rolls with the body.
    """
    axis = across(facing)
    turned = np.cumsum(turns_of(curves, chain) @ axis, axis=1) + (carrier_turn(curves, chain) @ axis)[:, None]
    most = sharpest * np.arange(1, len(chain.spans) + 1)
    headings = np.reshape(weight, (-1, 1)) * np.clip(_pitches(chain, facing) - turned - pitches, -most, most)
    curves.lead(chain, headings[..., None] * axis)


def curl(curves: ControlCurves, chain: BendChain, angles: Signal, axis: Floats = UP) -> None:
    """Bend a chain into an arc about an axis of its carrier, by these radians at its tip. Any angle is exact."""
    shares = np.cumsum(length(chain.spans)) / length(chain.spans).sum()
    arcs = from_rotvec(np.reshape(angles, (-1, 1, 1)) * shares[:, None] * axis)
    curves.set_shape(chain, multiply(arcs, curves.shape(chain)))


def across(facing: float) -> Floats:
    """Return the axis about which something that faces this way lowers its nose."""
    return np.array([math.cos(facing), 0, -math.sin(facing)])


def turns_of(curves: ControlCurves, chain: BendChain) -> Floats:
    """Return a chain's turns as rotation vectors (samples, spans, 3) in the creature's axes."""
    axes = np.array([curves.rig.controls[turn].axes for turn in chain.turns.tolist()])
    turns: Floats = (curves.values[:, chain.turns, None] @ axes)[:, :, 0]
    return turns


def carrier_turn(curves: ControlCurves, chain: BendChain) -> Floats:
    """Return roughly the rotation vectors (samples, 3) of what carries a chain, without the body's yaw and roll."""
    turn, carrier = curves["body_turn"] * LEFT, curves.metrics.bend_chains.get(chain.parent or "")
    while carrier:
        before = carrier.joints[:-1] <= curves.rig.skeleton.parents[chain.joints[0]]
        turn = turn + turns_of(curves, carrier)[:, before].sum(axis=1)
        chain, carrier = carrier, curves.metrics.bend_chains.get(carrier.parent or "")
    return turn


def _pitches(chain: BendChain, facing: float) -> Floats:
    """Return the angles of a chain's spans above the level, at rest."""
    ahead = dot(chain.spans, cross(across(facing), UP))
    pitches: Floats = (np.arctan2(chain.spans[:, 1], ahead) + 2) % (2 * np.pi) - 2
    return pitches
