"""The clips that lead from standing to flight and back. The root carries the climb and the travel."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.gestures import dip, pulse
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.transitions import blank_like, overlay, splay_and_clear_floor, stance

_SHORTEST_FLIGHT = 1.0  # seconds in the air, which are rounded up to whole beats
_CROUCHING, _FOLDING = 0.6, 0.9  # seconds on the ground, at an average tempo
_PUSH = 0.12  # The first downstroke has gone this much of a beat when the feet leave the floor.
_CLIMB_PITCH, _FLARE_PITCH = 0.45, 0.65  # radians


def take_off(metrics: BodyMetrics, fly: ProceduralClip) -> ProceduralClip:
    """It crouches with its wings raised, leaps on the first downstroke, and climbs nose up."""
    curves, flying = _grounded_and_flying(metrics, fly, _CROUCHING)
    raised = 1 - flying / curves.seconds
    leaps = raised + _PUSH * fly.seconds / curves.seconds
    flown = np.clip((curves.fractions - leaps) / (1 - leaps), 0, 1)
    beats = np.maximum(curves.fractions - raised, 0) * curves.seconds
    _blend(curves, fly.in_place(beats), smoothstep(0, raised, curves.fractions), smoothstep(0.02, 0.6, flown))
    accents, crouch = blank_like(curves), pulse(curves, 0, 0.8 * raised, leaps + 0.03)
    accents.add("body", y=-dip(metrics, 0.28 - 0.1 * metrics.hoofed) * crouch)
    accents.add("body_turn", 0.3 * crouch * (metrics.pairs == 1))
    _rear(accents, _CLIMB_PITCH * smoothstep(0, 0.25, flown) * smoothstep(1, 0.4, flown), 0)
    overlay(curves, accents)
    heights = fly.altitude * flown * (2 - flown) * smoothstep(0, 0.1, flown)
    return _finish(curves, "take off", heights, fly.speed * (1 - leaps) * curves.seconds * flown**2 / 2)


def fly_land(metrics: BodyMetrics, fly: ProceduralClip) -> ProceduralClip:
    """It rears to brake with its feet held out, lands with its wings raised, sinks, and folds them."""
    curves, flying = _grounded_and_flying(metrics, fly, _FOLDING)
    lands = flying / curves.seconds
    flown, rest = np.minimum(curves.fractions / lands, 1), 1 - lands
    wings = smoothstep(1, lands + 0.2 * rest, curves.fractions)
    _blend(curves, fly.in_place(flown * flying), wings, smoothstep(0.8, 0.15, flown))
    accents, sunk = blank_like(curves), pulse(curves, lands - 0.02, lands + 0.25 * rest, 1 - 0.1 * rest)
    accents.add("body", y=-dip(metrics, 0.18 + 0.1 * metrics.weight) * sunk)
    accents.add("body_turn", 0.25 * sunk * (metrics.pairs == 1))
    for head in metrics.heads:
        accents.swing(head.neck, accents.vectors(0.3 * sunk * head.neck_freedom))
    _rear(accents, _FLARE_PITCH * smoothstep(0.05, 0.6, flown) * smoothstep(1, 0.65, flown), 0.5)
    overlay(curves, accents)
    return _finish(curves, "fly land", fly.altitude * (1 - flown**1.6), fly.speed * flying * flown * (1 - flown / 2))


def _grounded_and_flying(metrics: BodyMetrics, fly: ProceduralClip, grounded: float) -> tuple[ControlCurves, float]:
    """Return the stance for the whole clip, and the seconds of it for which the wings beat."""
    flying = math.ceil(_SHORTEST_FLIGHT / fly.seconds) * fly.seconds
    return stance(metrics, round((flying + grounded * metrics.tempo) * FRAME_RATE)), flying


def _blend(curves: ControlCurves, flight: Floats, wings: Floats, others: Floats) -> None:
    """Blend toward the values of flight, by one weight (samples,) for the wings and another for the rest."""
    weights = np.repeat(others[:, None], len(curves.rig.controls), axis=1)
    weights[:, curves.rig.of_chains(curves.metrics.having(ChainType.WING))] = wings[:, None]
    curves.values += weights[..., None] * (flight - curves.values)


def _rear(curves: ControlCurves, angles: Floats, reaching: float) -> None:
    """Pitch a body that is in the air nose up. Its feet go with their hips, and are `reaching` ahead."""
    metrics = curves.metrics
    angles = angles * (0.4 if metrics.long_bodied or not metrics.legs else 1)
    curves.add("body_turn", -angles)
    for head in metrics.heads:
        curves.swing(head.neck, curves.vectors(0.6 * angles * head.neck_freedom))
    for tail in metrics.tails:
        curves.bend(tail, curves.vectors(0.8 * angles))
    if legs := metrics.legs:
        ahead = legs.hips[:, 2] - curves.rig.pivot[2]
        curves.add("body", y=-ahead.min() * np.sin(angles))
        curves.values[:, legs.goals, 1] += np.outer(np.sin(angles), ahead - ahead.min() + 0.3 * reaching * legs.lengths)
        curves.values[:, legs.goals, 2] += np.outer(angles, reaching * legs.lengths * (1 - 0.7 * legs.spindly))


def _finish(curves: ControlCurves, title: str, heights: Floats, distances: Floats) -> ProceduralClip:
    curves["root"][:, 1] = heights
    splay_and_clear_floor(curves)
    curves["root"][:, 2] = distances
    return ProceduralClip(curves, title, aloft=curves.metrics.afloat)
