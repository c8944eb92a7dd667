"""Detects creatures that look alike at a glance, so that a sampled grid has no near duplicates."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.feature_vector import COLUMNS, WEIGHTS, coat_colours, feature_vector
from beastwright.core.vectors import Floats, length

_SAME_SHAPE = 1.55  # Shapes that are closer than this are duplicates whatever their colours.
_SIMILAR_SHAPE = 2.3  # Shapes that are closer than this are duplicates if their colours are also close.
_COLOUR = slice(0, 3)
_COLOUR_WEIGHT = 8
_PROPORTIONS = ("torso.girth", "torso.posture", "neck.length", "head.size", "head.muzzle.length", "leg.length")
_SILHOUETTE = [
    column
    for key, column in COLUMNS.items()
    if key in (*_PROPORTIONS, "tail.length", "torso.axis", "body.somites", "head.eye.stalk") or key.endswith(".count")
]


def silhouette_vector(root: Part) -> Floats:
    """Return the main colour, followed by the weighted features that change a silhouette."""
    features = feature_vector(root)
    return np.concatenate([_COLOUR_WEIGHT * coat_colours(features[None])[0], (features * WEIGHTS)[_SILHOUETTE]])


def has_near_duplicate(look: Floats, others: Sequence[Floats]) -> bool:
    gaps = np.array(others).reshape(-1, len(look)) - look
    shapes, colours = length(gaps[:, _COLOUR.stop :]), length(gaps[:, _COLOUR])
    return bool(((shapes < _SAME_SHAPE) | ((shapes < _SIMILAR_SHAPE) & (colours < 1))).any())
