"""Lines up two shapes of one creature, each of which has been centred and scaled to fit its own box."""

import math
from collections.abc import Sequence

import numpy as np

from beastwright.core.vectors import Floats, length
from beastwright.viewer.scene.model import Landmark

_REFERENCE_PARTS = 7


def alignment(before: Sequence[Landmark], after: Sequence[Landmark]) -> tuple[float, Floats]:
    """Returns the scale and offset that take the torso from where it is in `before` to where it is in `after`.

    The edit may have changed the torso's length or its girth. The longest other parts show which it left alone.
    """
    old, new = ({landmark.part: landmark for landmark in marks if landmark.side != "_R"} for marks in (before, after))
    by_length, by_girth = _span(new["torso"]) / _span(old["torso"]), new["torso"].radius / old["torso"].radius
    others = [key for key in old if key in new and not key.startswith("torso") and ".segment" not in key]
    longest = sorted(others, key=lambda key: -_span(old[key]))[:_REFERENCE_PARTS]
    usual = float(np.median([_span(new[key]) / _span(old[key]) for key in longest] or [by_length]))
    scale = min(by_length, by_girth, key=lambda ratio: abs(math.log(ratio / usual)))
    return scale, new["torso"].points.mean(axis=0) - scale * old["torso"].points.mean(axis=0)


def _span(landmark: Landmark) -> float:
    return float(length(np.diff(landmark.points, axis=0)).sum()) or landmark.radius
