"""Detects creatures that look alike at a glance, so that a sampled grid has no near duplicates."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from beastwright.core.colour import from_oklch
from beastwright.core.genes.part import Part
from beastwright.core.vectors import Floats, length

_SAME_SHAPE = 1.3  # Shapes that are closer than this are duplicates whatever their colours.
_COLOUR = slice(0, 3)
_SIMILAR_SHAPE = 1.9  # Shapes that are closer than this are duplicates if their colours are also close.


def silhouette_vector(root: Part) -> Floats:
    """Return the main colour followed by silhouette features. A difference of 1 in any entry is clearly visible."""
    torso, head, legs = root.one("torso"), root.one("head"), root.many("leg")
    sizes = (
        (torso["girth"], 2.5),
        (root.one("neck")["length"] + 0.7, 2.0),
        (head["size"], 1.2),
        (head.one("muzzle")["length"] + 1, 1.5),
        (fmean(leg["length"] for leg in legs) if legs else 0.3, 2.2),
        (sum(tail["length"] for tail in root.many("tail")) + 0.6, 1.2),
    )
    worn = (
        *((root.many(name), weight) for name, weight in (("arm", 1), ("wing", 1.3), ("tentacle", 1), ("fin", 0.5))),
        *((root.many(name), 0.6) for name in ("crest", "shell", "mane")),
        *((head.many(name), 0.6) for name in ("horn", "mandible", "plume")),
    )
    colour = 8 * from_oklch(**root.one("coat").one("main").values)
    shape = [weight * math.log(size) for size, weight in sizes] + [weight * bool(parts) for parts, weight in worn]
    return np.array([*colour, *shape, 1.5 * torso["posture"], len(legs)])


def has_near_duplicate(look: Floats, others: Sequence[Floats]) -> bool:
    gaps = np.array(others).reshape(-1, len(look)) - look
    shapes, colours = length(gaps[:, _COLOUR.stop :]), length(gaps[:, _COLOUR])
    return bool(((shapes < _SAME_SHAPE) | ((shapes < _SIMILAR_SHAPE) & (colours < 1))).any())
