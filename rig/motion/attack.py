"""An attack, with whatever the creature has: jaws, arms, horns, hooves, forelegs, tentacles or a sting."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, UP, Floats, cross, length, points_of
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion import secondary_motion, tentacles
from beastwright.rig.motion.body_metrics import BodyMetrics, HeadMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.flight import open_wings
from beastwright.rig.motion.gestures import begin, dip, finish, flatten_ears, in_turn, lunge, open_jaws, pulse
from beastwright.rig.motion.leg_poses import rear, step
from beastwright.rig.motion.procedural_clip import ProceduralClip

_BITE = (0.2, 0.25), (0.4, 0.9), (0.48, 0)


def attack(metrics: BodyMetrics) -> ProceduralClip:
    curves, legs = begin(metrics, (1.9 if metrics.heads[1:] else 1.4) * metrics.tempo, 36), metrics.legs
    winding, striking = _lunging(curves)
    butts = metrics.hoofed and any(head.horned for head in metrics.heads)
    kicks = bool(legs and (metrics.hoofed or legs.spindly.all() or not metrics.heads))
    rears = kicks and metrics.pairs > 1 and not (metrics.arms or butts)
    if legs and rears:
        rear(curves, legs, curves.eased((0.32, 1), (0.5, 0.95), (0.68, 0)), curves.wave(3))
        winding, striking = _rearing(curves)
    else:
        _close_in(curves, winding, striking)
    for head, own in in_turn(curves, 0.3):
        if metrics.hoofed and head.horned:
            _butt(own, head)
        else:
            _bite(own, head, *(_rearing(own) if rears else _lunging(own)))
    if metrics.crawls or metrics.drifts or not metrics.heads:
        _lash(curves)
    open_jaws(curves, metrics.mouths, curves.eased(*_BITE))
    _swipe(curves)
    flatten_ears(curves, np.maximum(winding, striking))
    open_wings(curves, 0.6 * np.maximum(winding, striking))
    for tail in metrics.tails if legs else ():
        if tail.spans[-1, 2] > 0 and tail.spans[:, 1].sum() > 0.3 * tail.length:  # arched over its back
            sting = tail.length * np.array([0, 0.4, 0.8]) - tail.spans.sum(axis=0)
            curves[tail.end][:] += np.outer(striking - 0.25 * winding, sting)
        else:
            curves.swing(tail, curves.vectors(0.4 * striking))
    return finish(curves, "attack")


def _lunging(curves: ControlCurves) -> tuple[Floats, Floats]:
    """Return the strengths of the wind-up and of the strike."""
    return pulse(curves, 0, 0.3, 0.44), curves.eased((0.3, 0), (0.44, 1), (0.58, 0.92), (0.97, 0))


def _rearing(curves: ControlCurves) -> tuple[Floats, Floats]:
    """As `_lunging`, for a creature that strikes as it comes down."""
    return pulse(curves, 0, 0.4, 0.66), 0.6 * pulse(curves, 0.52, 0.7, 0.98)


def _lash(curves: ControlCurves) -> None:
    """The foremost half of the tentacles rise and whip forward, one after another."""
    every = sorted(curves.metrics.having(ChainType.TENTACLE).values(), key=lambda each: -tentacles.outward(each)[2])
    lashing = every[: (len(every) + 1) // 2]
    for number, tentacle in enumerate(lashing):
        start, away = 0.15 * number / len(lashing), tentacles.outward(tentacle)
        winding, striking = _lunging(curves.during(start, start + 0.85))
        curves.bend(tentacle, np.outer(2.0 * winding, cross(away, UP)))
        tentacles.straighten(curves, tentacle, 0.9 * striking, FORWARD + 0.15 * UP + 0.1 * away)


def _close_in(curves: ControlCurves, winding: Floats, striking: Floats) -> None:
    metrics, reach = curves.metrics, lunge(curves.metrics)
    curves.add("body", 0, -dip(metrics, 0.11) * (0.7 * winding + striking), reach * (striking - 0.55 * winding))
    if metrics.upright:
        curves.bend(metrics.spine, curves.vectors(0.4 * striking - 0.3 * winding))
    elif not metrics.slithers:
        curves.add("body_turn", (0.03 + 0.3 * math.sin(max(metrics.pitch, 0)) ** 2) * striking - 0.07 * winding)
    else:
        curves.bend(metrics.spine, curves.vectors(0.75 * max(metrics.pitch, 0) * striking - 0.45 * winding))
    for torso in metrics.front_torsos:
        if torso.name not in metrics.bearing:
            curves.bend(torso, curves.vectors(0.4 * striking - 0.25 * winding, 0.3 * (winding - striking)))
    if (legs := metrics.legs) and metrics.pairs < 3:
        pace = np.outer((legs.pairs == legs.pairs.max()) & (legs.sides > 0), (0, 0, 1.5 * reach))
        step(curves, legs, pace, np.full(len(pace), 0.28), 0.17)
        step(curves, legs, -pace, np.full(len(pace), 0.72), 0.22)


def _bite(curves: ControlCurves, head: HeadMetrics, winding: Floats, striking: Floats) -> None:
    tipped = curves["body_turn"][:, 0].max() + (
        0.75 * max(curves.metrics.pitch, 0) if curves.metrics.legs is None else 0
    )
    secondary_motion.stretch_neck(curves, head, 0.75 * striking, 0.3 + float(tipped))
    curves[head.controls.move][:] += head.neck.length * points_of(
        -0.25 * winding * np.exp(1j * head.facing), 0.1 * winding
    )
    curves.add(
        head.controls.turn,
        -0.25 * winding - (0.2 + 0.6 * tipped) * striking,
        z=0.22 * curves.wave(7) * pulse(curves, 0.48, 0.58, 0.75),
    )
    open_jaws(curves, head.jaws, curves.eased(*_BITE))


def _butt(curves: ControlCurves, head: HeadMetrics) -> None:
    lowered = curves.eased((0.3, 1), (0.44, 1), (0.58, -0.3), (0.95, 0))
    secondary_motion.stretch_neck(curves, head, 0.8 * np.maximum(lowered, 0), -0.25)
    curves.add(head.controls.turn, 0.75 * lowered, z=0.45 * pulse(curves, 0.42, 0.58, 0.9))


def _swipe(curves: ControlCurves) -> None:
    upright = math.sin(max(curves.metrics.pitch, 0))
    for name, (side, _, arm) in curves.metrics.arms.items():
        size, late = float(length(arm)), 0.06 * (side < 0)
        raised, swiped = pulse(curves, 0, 0.3 + late, 0.46 + late), pulse(curves, 0.3 + late, 0.47 + late, 0.95)
        for fraction, way in ((raised, (0.6 * side, 0.3, 0.25)), (swiped, (-0.05 * side, -0.1 + 0.3 * upright, 1.0))):
            curves[name][:] += np.outer(fraction, size * np.array(way) - arm)
        curves.add(control_name(name, "curl"), 0.7 * swiped - 0.7 * raised)
        curves.add(control_name(name, "spread"), 0.7 * raised)
