"""The kind, energy and tempo of a body, which decide the manner of its actions."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves

_ERECT = 0.6  # radians of a biped's torso above the level


def vigour(metrics: BodyMetrics) -> float:
    """Return how large its gestures are, relative to an average creature's."""
    return 0.78 + 0.44 * metrics.motion_style.energy


def is_arthropod(metrics: BodyMetrics) -> bool:
    return bool(metrics.legs and metrics.bridged and metrics.legs.spindly.mean() > 0.5)


def is_biped(metrics: BodyMetrics) -> bool:
    return metrics.pairs == 1 and not metrics.upright


def is_erect(metrics: BodyMetrics) -> bool:
    """An ogre is, and a raptor is not."""
    return is_biped(metrics) and metrics.pitch > _ERECT


def is_soft(metrics: BodyMetrics) -> bool:
    return metrics.crawls or metrics.drifts


def is_sting(tail: BendChain) -> bool:
    """It is arched over the back."""
    return bool(tail.spans[-1, 2] > 0 and tail.spans[:, 1].sum() > 0.3 * tail.length)


def free_wings(metrics: BodyMetrics) -> list[BendChain]:
    return [wing for name, wing in metrics.having(ChainType.WING).items() if name not in metrics.touching_limbs]


def settling(curves: ControlCurves, start: float, peak: float, held: float) -> Floats:
    """Return a curve that rises quickly past 1, is held, and swings through 0 before it rests there."""
    spring = (0.04 + 0.2 * curves.metrics.motion_style.bounce) * (1 - 0.5 * curves.metrics.weight)
    back = held + 0.72 * (1 - held)
    return curves.eased((start, 0), (peak, 1 + 0.6 * spring), (held, 0.9), (back, -0.6 * spring), (1, 0))


def seconds_of(metrics: BodyMetrics, usual: float) -> float:
    """Small creatures are quicker, but not so quick that a movement falls between frames."""
    return usual * float(np.clip(metrics.tempo, 0.8, 1.5))
