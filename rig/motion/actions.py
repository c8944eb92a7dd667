"""Actions on the spot. Each starts from the same stance, and all but lying down end in it."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, cross, length, points_of, smoothstep, unit
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion import secondary_motion, tentacles
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics, HeadMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.flight import open_wings
from beastwright.rig.motion.gestures import begin, dip, finish, flatten_ears, gaze_at, in_turn, lunge, open_jaws, pulse
from beastwright.rig.motion.leg_poses import rear, step, tuck_feet
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.quaternions import from_rotvec

_JUMP_HEIGHT, _JUMP_LENGTH = 0.75, 1.3  # against its stature
_TAKE_OFF, _LANDING = 0.36, 0.7
_LOOK_YAWS = (0.16, 1.0), (0.36, 0.9), (0.56, -1.0), (0.78, -1.1), (0.96, 0)
_LOOK_PITCHES = (0.14, 0.2), (0.36, 0.25), (0.46, 0), (0.6, 0.15), (0.78, -0.05), (0.96, 0)
_LOOK_TILTS = (0.2, 0), (0.3, -0.18), (0.42, 0), (0.62, 0), (0.72, 0.15), (0.86, 0)


def idle(metrics: BodyMetrics) -> ProceduralClip:
    curves, motion_style = begin(metrics, 3.2 * metrics.tempo, 24, loop=True), metrics.motion_style
    breath, sway = curves.wave(2), curves.wave(1) * (0.4 + 1.2 * motion_style.swagger)
    if metrics.legs or metrics.afloat:
        drop = dip(metrics, 0.008 + 0.02 * motion_style.bounce)
        curves.add("body", 0.018 * metrics.stature * sway, drop * (breath - 1))
        curves.add("body_turn", z=-0.012 * sway)
    if metrics.drifts:
        curves.add("body", y=(0.05 + 0.1 * motion_style.bounce) * metrics.stature * (1 + curves.wave(1, 0.25)))
        curves.add("body_turn", 0.04 * curves.wave(1, 0.1), 0.1 * sway, 0.04 * sway)
        tentacles.flare(curves, 0.2 * curves.wave())
    curves.bend(metrics.spine, curves.vectors(0.025 * curves.wave(2, 0.1)))
    secondary_motion.weave_heads(curves)
    for number, head in enumerate(metrics.heads):
        lag = 0.3 + secondary_motion.GOLDEN * number
        gaze_at(curves, head, (0.1 + 0.25 * motion_style.energy) * curves.wave(1, lag), 0.05 * curves.wave(2, lag))
    for ear in metrics.having(ChainType.EAR).values():
        at = 0.3 + 0.2 * (ear.side + 1)
        curves.swing(
            ear, curves.vectors(0, 0.7 * ear.side, -0.3 * ear.side) * pulse(curves, at - 0.07, at, at + 0.12)[:, None]
        )
    for name, (side, _, arm) in metrics.arms.items():
        curves.add(name, y=0.025 * float(length(arm)) * (1 + breath))
        curves.add(control_name(name, "curl"), 0.15 + 0.15 * curves.wave(1, 0.4 - 0.2 * side))
    open_wings(curves, 0.05 * (1 + curves.wave(2, 0.15)))
    return finish(curves, "idle", 2 if motion_style.energy > 0.6 else 1)


def look_around(metrics: BodyMetrics) -> ProceduralClip:
    curves = begin(metrics, 3.6 * metrics.tempo, 36)
    yaw = curves.eased(*_LOOK_YAWS)
    for head, own in in_turn(curves, 0.25):
        gaze_at(own, head, own.eased(*_LOOK_YAWS), own.eased(*_LOOK_PITCHES))
        own.add(head.controls.turn, z=own.eased(*_LOOK_TILTS))
    late = (
        curves.delayed(curves.vectors(y=yaw), np.array([0.05 * curves.seconds]))[:, 0]
        * smoothstep(1, 0.9, curves.fractions)[:, None]
    )
    curves.bend(metrics.spine, late * (0.3 if metrics.pairs == 1 or metrics.upright else 0.12))
    for torso in metrics.front_torsos:
        if torso.name not in metrics.bearing:
            curves.bend(torso, 0.35 * late)
    if not metrics.heads:  # it looks with its whole body
        curves["body_turn"][:] += 0.25 * late
    for number, stalk in enumerate(metrics.having(ChainType.APPENDAGE).values()):
        start = 0.2 * (secondary_motion.GOLDEN * number % 1)
        own = curves.during(start, start + 0.8)
        curves.bend(stalk, curves.vectors(-2 * own.eased(*_LOOK_PITCHES), 0.7 * own.eased(*_LOOK_YAWS)))
    for ear in metrics.having(ChainType.EAR).values():
        curves.swing(ear, 0.35 * late)
    return finish(curves, "look around")


def roar(metrics: BodyMetrics) -> ProceduralClip:
    curves = begin(metrics, 2.6 * metrics.tempo, 48)
    breath, roaring = _roaring(curves)
    if metrics.legs and metrics.legs.spindly.all():
        rear(curves, metrics.legs, roaring, 0.15 * curves.wave(6))
    elif metrics.legs:
        reach = lunge(metrics)
        curves.add("body", 0, -dip(metrics, 0.1) * (roaring + 0.3 * breath), reach * (0.35 * roaring - 0.3 * breath))
    curves.bend(metrics.spine, curves.vectors(0.08 * breath - (0.25 if metrics.pairs < 2 else 0.1) * roaring))
    open_jaws(curves, metrics.mouths, 0.15 * breath + roaring * (0.93 + 0.05 * curves.wave(12)))
    for head, own in in_turn(curves, 0.25):
        _bellow(own, head)
    if metrics.drifts:
        curves.add("body", y=0.3 * metrics.stature * roaring)
    if metrics.crawls or metrics.drifts or not metrics.heads:
        tentacles.flare(curves, roaring * (1.5 + 0.1 * curves.wave(8)) - 0.4 * breath)
    for part in metrics.having(*secondary_motion.ORNAMENTS).values():
        raised = 1.2 if part.role is ChainType.APPENDAGE else 0.2
        curves.bend(
            part, np.outer(roaring * (raised + 0.06 * curves.wave(12)), cross(unit(part.spans.sum(axis=0)), UP))
        )
    flatten_ears(curves, roaring)
    open_wings(curves, roaring)
    for name, (side, _, arm) in metrics.arms.items():
        out = float(length(arm)) * np.array([0.75 * side, -0.05, 0.3])
        curves[name][:] += np.outer(0.8 * roaring, out - arm) - np.outer(0.2 * breath, arm)
        curves.add(control_name(name, "curl"), 0.8 * breath - 0.35 * roaring)
        curves.add(control_name(name, "spread"), roaring)
    for tail in metrics.tails if metrics.legs else ():
        curves.swing(tail, curves.vectors(0.4 * roaring))
    return finish(curves, "roar", 3)


def _roaring(curves: ControlCurves) -> tuple[Floats, Floats]:
    """Return the strengths of the breath before a roar, and of the roar."""
    return pulse(curves, 0, 0.22, 0.36), curves.eased((0.22, 0), (0.34, 1), (0.74, 0.9), (0.97, 0))


def _bellow(curves: ControlCurves, head: HeadMetrics) -> None:
    breath, roaring = _roaring(curves)
    thrust = points_of((0.15 * roaring - 0.25 * breath) * np.exp(1j * head.facing), 0.12 * roaring - 0.05 * breath)
    curves[head.controls.move][:] += head.neck.length * thrust
    sweep = curves.eased((0.3, 0), (0.42, 0.3), (0.7, -0.3), (0.95, 0))
    gaze_at(curves, head, sweep, 0.55 * roaring - 0.3 * breath)
    curves.add(head.controls.turn, z=0.035 * roaring * curves.wave(12) - 0.4 * sweep)
    open_jaws(curves, head.jaws, 0.15 * breath + roaring * (0.93 + 0.05 * curves.wave(12)))


def jump(metrics: BodyMetrics) -> ProceduralClip:
    """It is in the air for as long as gravity allows."""
    height = _JUMP_HEIGHT * metrics.stature * (0.6 + metrics.motion_style.bounce)
    aloft = 2 * math.sqrt(2 * height / GRAVITY)
    curves = begin(metrics, min(max(aloft / (_LANDING - _TAKE_OFF), 1.0), 3.2), 40)
    flown = np.clip((curves.fractions - _TAKE_OFF) / (_LANDING - _TAKE_OFF), 0, 1)
    crouch = curves.eased((0.24, 1), (_TAKE_OFF, -0.15), (_LANDING - 0.02, -0.1), (_LANDING + 0.08, 0.85), (0.98, 0))
    airborne, rise = np.sin(np.pi * flown), 4 * height * flown * (1 - flown)
    curves.add("body", y=rise - dip(metrics, 0.3 - 0.14 * metrics.hoofed) * crouch)
    curves.add("root", z=_JUMP_LENGTH * metrics.stature * flown)
    if metrics.crawls or metrics.drifts:
        tentacles.flare(curves, 0.5 * crouch - 1.3 * np.sin(1.4 * np.pi * flown) * airborne)
    elif metrics.slithers:  # it leads with its head, and the rest follows over the arch
        arch = curves.eased((0.28, 0), (0.42, -0.6), (0.62, 1), (0.74, 0))
        curves.add("body_turn", 0.25 * np.maximum(arch, 0) * airborne)
        curves.bend(metrics.spine, curves.vectors(0.9 * max(metrics.pitch, 0) * crouch + 0.6 * arch))
        for tail in metrics.tails:
            curves.bend(tail, curves.vectors(-min(1.2 * height / tail.length, 0.9) * airborne**2))
    elif metrics.pairs == 1:
        curves.add("body_turn", 0.35 * np.maximum(crouch, 0))
    else:
        tipping = curves.eased((0.26, 0), (0.42, -1), (0.64, 0.7), (0.76, 0)) * min(
            metrics.stature / _length(metrics), 1
        )
        curves.add("body_turn", 0.3 * tipping * smoothstep(0, 0.5, airborne + 0.25 * bool(metrics.legs)))
    open_wings(curves, smoothstep(0, 0.6, airborne))
    for name, (_, _, arm) in metrics.arms.items():
        curves.add(
            name, 0, *(float(length(arm)) * np.array([0.1 * crouch + 0.6 * airborne, 0.4 * airborne - 0.3 * crouch]))
        )
    if legs := metrics.legs:
        tuck_feet(curves, legs, curves.solve(), smoothstep(0, 0.85, airborne))
        curves.values[:, legs.goals, 1] = np.maximum(curves.values[:, legs.goals, 1], 0.85 * rise[:, None])
    return finish(curves, "jump")


def _length(metrics: BodyMetrics) -> float:
    """Return the length of the torsos that stand on legs."""
    return metrics.torso + sum(
        metrics.bend_chains[name].length for name in metrics.torsos[1:] if name in metrics.bearing
    )


def lie_down(metrics: BodyMetrics) -> ProceduralClip:
    """The hindquarters go first, but a hoofed creature kneels. The body is lowered too far and then lifted clear."""
    curves, legs = begin(metrics, 2.8 * metrics.tempo, 36), metrics.legs
    hind, fore, resting = (smoothstep(start, start + 0.45, curves.fractions) for start in (0.05, 0.25, 0.55))
    level, kneels = max(metrics.pitch - 0.12, 0), metrics.hoofed
    if kneels:
        hind, fore = fore, hind
    if metrics.splayed or metrics.follows_path:
        hind = fore = (hind + fore) / 2
    if metrics.crawls or metrics.drifts:
        _slump(curves, (hind + fore) / 2, resting)
    elif legs is None:
        curves.bend(metrics.spine, curves.vectors(1.25 * level * fore * (not metrics.afloat)))
        curves["body"][:, 1] *= 1 - fore
    else:
        prone = metrics.pairs == 1 and metrics.pitch > 0.6
        heights = legs.hips[:, 1] - 0.75 * metrics.girth
        rear, front = (max(float(heights[legs.pairs == pair].mean()), 0) for pair in (0, metrics.pairs - 1))
        if not metrics.bridged:
            curves.add("body", y=-rear * (hind + fore) / 2)
            curves.add("body_turn", level * fore)
        else:
            curves.add("body", y=-(rear * hind + front * fore) / 2)
            for head in metrics.heads:
                curves.swing(head.neck, curves.vectors(-0.6 * kneels * (fore - hind)))
            curves.add("body_turn", np.arctan((front * fore - rear * hind) / (np.ptp(legs.hips[:, 2]) + 1e-9)))
        ahead = legs.hips[:, 2] + legs.lengths * (
            -0.85 if prone else np.where(legs.fore, 0.16 if kneels else 0.55, 0.24)
        )
        offsets = np.column_stack(
            [0.12 * legs.lengths * legs.sides * (1 - 0.7 * legs.fore), 0 * ahead, ahead - legs.ankles[:, 2]]
        )
        offsets[:, 2] *= (1 - legs.spindly) * (1 - metrics.sprawl) * (1 - metrics.squat * (legs.pairs == 0))
        if metrics.splayed:
            offsets = 0.2 * legs.lengths[:, None] * unit((legs.ankles - legs.hips) * (1, 0, 1))
        step(curves, legs, offsets, 0.08 + 0.25 * (np.abs(legs.fore - kneels) + prone) + 0.07 * legs.sides, 0.22)
        if kneels and metrics.rig.legs:
            curves.values[:, metrics.rig.legs.curls, 0] += np.outer(smoothstep(0, 0.6, fore), legs.fore)
        if prone and metrics.rig.legs:
            curves.values[:, metrics.rig.legs.rolls, 0] += 1.1 * fore[:, None]
    for name, (side, _, arm) in metrics.arms.items():
        out = float(length(arm)) * np.array([0.5 * side, 0.6 * math.sin(level), 0.55])
        curves[name][:] += np.outer(fore * min(level + 0.3, 1), out - arm)
    for head in metrics.heads:
        curves.swing(head.neck, curves.vectors(0.45 * resting * (not kneels) - 0.45 * level * fore * bool(legs)))
        secondary_motion.stretch_neck(curves, head, resting * (legs is None), 0.15 + 1.25 * level)
        curves.add(head.controls.turn, -0.3 * resting - 0.45 * level * fore * bool(legs))
    open_wings(curves, -fore)
    for tail in metrics.tails if legs else ():
        lifted = math.atan2(tail.spans[-1, 1], -tail.spans[-1, 2]) - math.atan2(tail.spans[0, 1], -tail.spans[0, 2])
        curves.bend(
            tail, curves.vectors(-min(max(lifted, 0), 1.2) * hind, -min(tail.length / metrics.torso, 1.5) * resting)
        )
        curves.swing(tail, curves.vectors(-0.3 * resting))
    return finish(curves, "lie down")


def _slump(curves: ControlCurves, sunk: Floats, resting: Floats) -> None:
    """A soft body sinks to the floor, sags backward and coils its tentacles."""
    metrics = curves.metrics
    curves.add("body", y=-metrics.belly * sunk)
    if metrics.upright:
        curves.bend(metrics.spine, curves.vectors(-min(0.45 * metrics.torso / metrics.girth, 0.8) * resting))
    for lobe in metrics.having(ChainType.LOBE).values():
        curves.swing(lobe, curves.vectors(-0.25 * resting))
    for tentacle in metrics.having(ChainType.TENTACLE).values():
        coils = 1.8 * np.outer(resting, tentacle.fractions[1:] ** 1.5)
        curves.set_shape(tentacle, from_rotvec(coils[..., None] * UP))
