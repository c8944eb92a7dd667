"""Travel by pulses of the tentacles: hanging from a gas bladder in the air, or swimming as a jellyfish does."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, cross
from beastwright.rig.motion import floor_contact, secondary_motion, tentacles
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.flight import open_wings
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_postures import lean_into_way

_SAMPLES = 20
_SWIMMING_TILT = 1.25  # radians, so that the top of an upright body leads
_STROKE = 0.5  # A stroke carries it this far, relative to its size.


def pulse_seconds(metrics: BodyMetrics, speed: float) -> float:
    return 3.0 * metrics.tempo * metrics.motion_style.stride_scale / math.sqrt(1 + 2 * metrics.froude(speed))


def drift(metrics: BodyMetrics, speed: float, seconds: float) -> ProceduralClip:
    """It leans the way that it goes, and rises and gains a little with each pulse."""
    curves, motion_style = ControlCurves(metrics, seconds, _SAMPLES, True), metrics.motion_style
    haste, tipping = min(metrics.froude(speed) / 2, 1) ** 0.5, cross(UP, metrics.way)
    bob = (0.06 + 0.2 * motion_style.bounce) * (1 + curves.wave(1, 0.45))
    curves.add("body", y=metrics.stature * (bob + 0.3 * (1 - motion_style.crouch)))
    curves["body"][:] += np.outer(0.04 * speed * seconds * curves.wave(1, 0.45), metrics.way)
    lean = 0.35 * haste * (1 if metrics.upright else 0.3) + 0.04 * curves.wave(1, 0.2)
    roll = 0.12 * motion_style.swagger * curves.wave(1, 0.7)
    curves["body_turn"][:] += np.outer(lean, tipping) + np.outer(roll, metrics.way)
    for lobe in metrics.having(ChainType.LOBE).values():
        curves.swing(lobe, np.outer(0.07 * curves.wave(1, 0.45) - 0.4 * lean, tipping))
    for tentacle in metrics.having(ChainType.TENTACLE).values():
        curves.bend(tentacle, 0.9 * haste * tipping[None])
    lean_into_way(curves)
    _pulse(curves, 0.25 + 0.3 * motion_style.energy)
    open_wings(curves, 0.4 + 0.3 * curves.wave())
    secondary_motion.sway_tail(curves, 1, 0.5)
    secondary_motion.follow_through(curves)
    tentacles.lay_on_floor(curves)
    floor_contact.clear_floor(curves)
    return ProceduralClip(curves, "drift", speed, aloft=True)


def swim(metrics: BodyMetrics, seconds: float) -> ProceduralClip:
    """The tentacles stream out behind, and open and close together."""
    curves, altitude = ControlCurves(metrics, seconds, _SAMPLES, True), 0.3 * metrics.size
    stroke, tipping = _STROKE * metrics.size * metrics.motion_style.stride_scale, cross(UP, metrics.way)
    curves["body"][:] += altitude * UP + np.outer(0.08 * stroke * curves.wave(1, 0.5), metrics.way)
    curves["body_turn"][:] += np.outer(_SWIMMING_TILT * metrics.upright + 0.05 * curves.wave(), tipping)
    for tentacle in metrics.having(ChainType.TENTACLE).values():
        behind = -UP if metrics.upright else -metrics.way
        tentacles.straighten(curves, tentacle, 0.8, behind + 0.15 * tentacles.outward(tentacle))
    _pulse(curves, 0.55)
    secondary_motion.sway_tail(curves, 1, 0.3)
    secondary_motion.follow_through(curves, (ChainType.EAR, ChainType.FIN, *secondary_motion.ORNAMENTS))
    floor_contact.clear_floor(curves)
    curves.lower(altitude)
    return ProceduralClip(curves, "swim", stroke / seconds, aloft=True, altitude=altitude)


def _pulse(curves: ControlCurves, angle: float) -> None:
    """Run a wave down all of the tentacles at once, which spreads them and draws them together."""
    for tentacle in curves.metrics.having(ChainType.TENTACLE).values():
        fractions = tentacle.fractions[1:]
        angles = angle * (0.5 + 0.7 * fractions) * (0.3 + curves.wave(1, 0.45 * fractions))
        curves.lead(tentacle, angles[..., None] * cross(tentacles.outward(tentacle), UP))
