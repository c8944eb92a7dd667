"""What a creature does on the spot. Each action starts from the same stance, and all but lying down end in it."""

import math

import numpy as np

from beastwright.core.anatomy.body import Role
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, length, smoothstep
from beastwright.rig.motion import clearance, secondary, undulation
from beastwright.rig.motion.flight import open_wings
from beastwright.rig.motion.legwork import step, tuck_feet
from beastwright.rig.motion.motion import Motion
from beastwright.rig.motion.physique import GRAVITY, Physique, control_name
from beastwright.rig.motion.score import Score

_JUMP_HEIGHT, _JUMP_LENGTH = 0.75, 1.3  # against its stature
_TAKE_OFF, _LANDING = 0.36, 0.7


def idle(physique: Physique) -> Motion:
    score, temperament = _start(physique, 3.2 * physique.tempo, 24, loop=True), physique.temperament
    breath, sway = score.wave(2), score.wave(1) * (0.4 + 1.2 * temperament.swagger)
    if physique.legs or physique.afloat:
        drop = _dip(physique, 0.008 + 0.02 * temperament.bounce)
        score.add("body", 0.018 * physique.stature * sway, drop * (breath - 1))
        score.add("body_turn", z=-0.012 * sway)
    score.bend(physique.strands["spine"], score.vectors(0.025 * score.wave(2, 0.1)))
    _gaze(score, (0.1 + 0.25 * temperament.energy) * score.wave(1, 0.3), 0.05 * score.wave(2, 0.3))
    for ear in physique.having(Role.EAR).values():
        at = 0.3 + 0.2 * (ear.side + 1)
        score.swing(
            ear, score.vectors(0, 0.7 * ear.side, -0.3 * ear.side) * _pulse(score, at - 0.07, at, at + 0.12)[:, None]
        )
    for name, arm in physique.arms.items():
        score.add(name, y=0.025 * float(length(arm)) * (1 + breath))
        score.add(control_name(name, "curl"), 0.15 + 0.15 * score.wave(1, 0.2 if name.endswith("_L") else 0.6))
    open_wings(score, 0.05 * (1 + score.wave(2, 0.15)))
    return _finish(score, "idle", 2 if temperament.energy > 0.6 else 1)


def look_around(physique: Physique) -> Motion:
    score = _start(physique, 3.6 * physique.tempo, 36)
    yaw = score.eased((0.16, 1.0), (0.36, 0.9), (0.56, -1.0), (0.78, -1.1), (0.96, 0))
    _gaze(score, yaw, score.eased((0.14, 0.2), (0.36, 0.25), (0.46, 0), (0.6, 0.15), (0.78, -0.05), (0.96, 0)))
    late = (
        score.delayed(score.vectors(y=yaw), np.array([0.05 * score.seconds]))[:, 0]
        * smoothstep(1, 0.9, score.shares)[:, None]
    )
    score.bend(physique.strands["spine"], late * (0.3 if physique.pairs == 1 else 0.12))
    score.add("head_turn", z=score.eased((0.2, 0), (0.3, -0.18), (0.42, 0), (0.62, 0), (0.72, 0.15), (0.86, 0)))
    for ear in physique.having(Role.EAR).values():
        score.swing(ear, 0.35 * late)
    return _finish(score, "look around")


def attack(physique: Physique) -> Motion:
    """It draws back and lunges: a bite, with a swipe of the arms or a sting if it has them."""
    score, reach = _start(physique, 1.4 * physique.tempo, 36), _lunge(physique)
    winding, striking = _pulse(score, 0, 0.3, 0.44), score.eased((0.3, 0), (0.44, 1), (0.58, 0.92), (0.97, 0))
    neck, upright = physique.strands["neck"], math.sin(max(physique.pitch, 0))
    if physique.legs or physique.afloat:
        score.add("body", 0, -_dip(physique, 0.14) * (0.7 * winding + striking), reach * (striking - 0.55 * winding))
        score.add("body_turn", (0.05 + 0.3 * upright) * striking - 0.07 * winding)
    else:
        score.bend(physique.strands["spine"], score.vectors((0.1 + 1.1 * physique.pitch) * striking - 0.4 * winding))
    ahead = neck.spans.sum(axis=0)
    thrust = neck.length * np.array([0, 0.15, 0.99]) - ahead
    score["head"][:] += np.outer(0.75 * (1 - 0.6 * upright) * striking, thrust) + np.outer(
        winding, neck.length * np.array([0, 0.1, -0.25])
    )
    score.add(
        "head_turn",
        -0.25 * winding - (0.15 + 0.3 * upright) * striking,
        z=0.22 * score.wave(7) * _pulse(score, 0.48, 0.58, 0.75),
    )
    _open_jaw(score, score.eased((0.2, 0.25), (0.4, 0.9), (0.48, 0)))
    _flatten_ears(score, np.maximum(winding, striking))
    open_wings(score, 0.6 * np.maximum(winding, striking))
    for name, arm in physique.arms.items():
        side, size = (1 if name.endswith("_L") else -1), float(length(arm))
        late = 0.06 * (side < 0)
        raised, swiped = _pulse(score, 0, 0.3 + late, 0.46 + late), _pulse(score, 0.3 + late, 0.47 + late, 0.95)
        for share, way in ((raised, (0.6 * side, 0.3, 0.25)), (swiped, (-0.05 * side, -0.1 + 0.3 * upright, 1.0))):
            score[name][:] += np.outer(share, size * np.array(way) - arm)
        score.add(control_name(name, "curl"), 0.7 * swiped - 0.7 * raised)
        score.add(control_name(name, "spread"), 0.7 * raised)
    if (tail := physique.strands.get("tail")) and physique.legs:
        arched = tail.spans[-1, 2] > 0 and tail.spans[:, 1].sum() > 0.3 * tail.length
        score.swing(tail, score.vectors(0.8 * striking - 0.3 * winding if arched else 0.4 * striking))
    if (legs := physique.legs) and physique.pairs < 3:
        pace = np.outer((legs.pairs == legs.pairs.max()) & (legs.sides > 0), (0, 0, 1.5 * reach))
        step(score, legs, pace, np.full(len(pace), 0.28), 0.17)
        step(score, legs, -pace, np.full(len(pace), 0.72), 0.22)
    return _finish(score, "attack")


def roar(physique: Physique) -> Motion:
    score = _start(physique, 2.6 * physique.tempo, 48)
    breath, roaring = _pulse(score, 0, 0.22, 0.36), score.eased((0.22, 0), (0.34, 1), (0.74, 0.9), (0.97, 0))
    neck, spine = physique.strands["neck"], physique.strands["spine"]
    if physique.legs:
        reach = _lunge(physique)
        score.add("body", 0, -_dip(physique, 0.1) * (roaring + 0.3 * breath), reach * (0.35 * roaring - 0.3 * breath))
    score.bend(spine, score.vectors(0.08 * breath - (0.25 if physique.pairs < 2 else 0.1) * roaring))
    score["head"][:] += neck.length * (np.outer(breath, (0, -0.05, -0.25)) + np.outer(roaring, (0, 0.12, 0.15)))
    sweep = score.eased((0.3, 0), (0.42, 0.3), (0.7, -0.3), (0.95, 0))
    _gaze(score, sweep, 0.55 * roaring - 0.3 * breath)
    score.add("head_turn", z=0.035 * roaring * score.wave(12) - 0.4 * sweep)
    _open_jaw(score, 0.15 * breath + roaring * (0.93 + 0.05 * score.wave(12)))
    _flatten_ears(score, roaring)
    open_wings(score, roaring)
    for name, arm in physique.arms.items():
        out = float(length(arm)) * np.array([0.75 if name.endswith("_L") else -0.75, -0.05, 0.3])
        score[name][:] += np.outer(0.8 * roaring, out - arm) - np.outer(0.2 * breath, arm)
        score.add(control_name(name, "curl"), 0.8 * breath - 0.35 * roaring)
        score.add(control_name(name, "spread"), roaring)
    if (tail := physique.strands.get("tail")) and physique.legs:
        score.swing(tail, score.vectors(0.4 * roaring))
    return _finish(score, "roar", 3)


def jump(physique: Physique) -> Motion:
    """It is in the air for as long as gravity allows."""
    height = _JUMP_HEIGHT * physique.stature * (0.6 + physique.temperament.bounce)
    aloft = 2 * math.sqrt(2 * height / GRAVITY)
    score = _start(physique, min(max(aloft / (_LANDING - _TAKE_OFF), 1.0), 3.2), 40)
    flown = np.clip((score.shares - _TAKE_OFF) / (_LANDING - _TAKE_OFF), 0, 1)
    crouch = score.eased((0.24, 1), (_TAKE_OFF, -0.15), (_LANDING - 0.02, -0.1), (_LANDING + 0.08, 0.85), (0.98, 0))
    airborne, rise = np.sin(np.pi * flown), 4 * height * flown * (1 - flown)
    score.add("body", y=rise - _dip(physique, 0.3) * crouch)
    score.add("root", z=_JUMP_LENGTH * physique.stature * flown)
    if physique.pairs == 1:
        score.add("body_turn", 0.35 * np.maximum(crouch, 0))
    else:
        tipping = score.eased((0.26, 0), (0.42, -1), (0.64, 0.7), (0.76, 0)) * min(physique.stature / physique.torso, 1)
        score.add("body_turn", 0.3 * tipping * smoothstep(0, 0.5, airborne + 0.25 * bool(physique.legs)))
    open_wings(score, smoothstep(0, 0.6, airborne))
    for name, arm in physique.arms.items():
        score.add(
            name, 0, *(float(length(arm)) * np.array([0.1 * crouch + 0.6 * airborne, 0.4 * airborne - 0.3 * crouch]))
        )
    if legs := physique.legs:
        tuck_feet(score, legs, score.solve(), smoothstep(0, 0.85, airborne))
        score.values[:, legs.goals, 1] = np.maximum(score.values[:, legs.goals, 1], 0.85 * rise[:, None])
    return _finish(score, "jump")


def lie_down(physique: Physique) -> Motion:
    """The hindquarters go down first. It is let down too far, and the floor then holds it up."""
    score, legs = _start(physique, 2.8 * physique.tempo, 36), physique.legs
    hind, fore, resting = (smoothstep(start, start + 0.45, score.shares) for start in (0.05, 0.25, 0.55))
    level = max(physique.pitch - 0.12, 0)
    if legs is None:
        score.bend(physique.strands["spine"], score.vectors(1.25 * level * fore * (not physique.afloat)))
        score["body"][:, 1] *= 1 - fore
    else:
        prone = physique.pairs == 1 and physique.pitch > 0.6
        heights = legs.hips[:, 1] - 0.75 * physique.girth
        rear, front = (max(float(heights[legs.pairs == pair].mean()), 0) for pair in (0, physique.pairs - 1))
        if physique.pairs == 1:
            score.add("body", y=-rear * (hind + fore) / 2)
            score.add("body_turn", level * fore)
        else:
            score.add("body", y=-(rear * hind + front * fore) / 2)
            score.add("body_turn", np.arctan((front * fore - rear * hind) / (np.ptp(legs.hips[:, 2]) + 1e-9)))
        ahead = legs.hips[:, 2] + legs.lengths * (-0.85 if prone else np.where(legs.fore, 0.55, 0.24))
        offsets = np.column_stack(
            [0.12 * legs.lengths * legs.sides * (1 - 0.7 * legs.fore), 0 * ahead, ahead - legs.ankles[:, 2]]
        )
        offsets[:, 2] *= (1 - legs.spindly) * (1 - physique.sprawl) * (1 - physique.squat * (legs.pairs == 0))
        step(score, legs, offsets, 0.08 + 0.25 * (legs.fore + prone) + 0.07 * legs.sides, 0.22)
        if prone and physique.rig.legs:
            score.values[:, physique.rig.legs.rolls, 0] += 1.1 * fore[:, None]
    for name, arm in physique.arms.items():
        out = float(length(arm)) * np.array([0.5 if name.endswith("_L") else -0.5, 0.6 * math.sin(level), 0.55])
        score[name][:] += np.outer(fore * min(level + 0.3, 1), out - arm)
    score.swing(physique.strands["neck"], score.vectors(0.45 * resting - 0.45 * level * fore))
    score.add("head_turn", -0.3 * resting - 0.45 * level * fore * bool(legs))
    for name in physique.having(Role.WING):
        score[control_name(name, "fold")][:, 0] += (1 - score[control_name(name, "fold")][:, 0]) * fore
    if (tail := physique.strands.get("tail")) and legs:
        score.bend(tail, score.vectors(y=-min(tail.length / physique.torso, 1.5) * resting))
    return _finish(score, "lie down")


def _start(physique: Physique, seconds: float, samples: int, loop: bool = False) -> Score:
    score = Score(physique, round(seconds * FRAME_RATE) / FRAME_RATE, samples, loop)
    if physique.legs:
        score.add("body", y=-_dip(physique, 0.015 + 0.18 * physique.temperament.crouch))
    elif not physique.afloat:
        undulation.coil(score, 0.03 * score.wave())
    return score


def _finish(score: Score, title: str, tail_cycles: int = 1) -> Motion:
    physique, ending = score.physique, 1.0 if score.loop else _pulse(score, 0, 0.5, 1) ** 0.4
    if physique.afloat:
        undulation.beat_tail(score, max(tail_cycles, 2), 0.35 * ending)
    lying = physique.legs is None and not physique.afloat
    secondary.sway_tail(score, tail_cycles, 0.8 * ending * (0.15 if lying else 1))
    secondary.follow_through(score, (Role.EAR, Role.WING, Role.TENTACLE, Role.FIN, *[Role.TAIL] * (not lying)))
    if lying:
        clearance.lift_loose_parts(score, score.solve(), 0)
    else:
        clearance.settle(score)
    return Motion(score, title, aloft=physique.afloat)


def _pulse(score: Score, start: float, peak: float, end: float) -> Floats:
    return smoothstep(start, peak, score.shares) * smoothstep(end, peak, score.shares)


def _dip(physique: Physique, share: float) -> float:
    """So much of its stature, if its belly has the room."""
    return min(share * physique.stature, 2 * share * (physique.belly + 0.3 * physique.torso * physique.afloat))


def _lunge(physique: Physique) -> float:
    return 0.26 * (min(physique.stature, float(physique.legs.lengths.min())) if physique.legs else physique.torso)


def _gaze(score: Score, yaw: Floats, pitch: Floats) -> None:
    """Radians to the left and up."""
    gaze = score.rig.gaze
    turned = np.arctan2(gaze[1], gaze[2]) + pitch
    ways = score.vectors(np.sin(yaw) * np.cos(turned), np.sin(turned), np.cos(yaw) * np.cos(turned))
    score["look"][:] += float(length(gaze)) * ways - gaze


def _open_jaw(score: Score, share: Floats) -> None:
    score.add("jaw", 0.85 * float(np.ptp(score.rig.limits[:, score.rig.index["jaw"], 0])) * share)


def _flatten_ears(score: Score, share: Floats) -> None:
    for ear in score.physique.having(Role.EAR).values():
        score.swing(ear, score.vectors(-0.7 * share))
