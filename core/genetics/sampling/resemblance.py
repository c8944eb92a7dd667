"""Says which creatures are shaped like an archetype. A creature does not record what it was rolled from."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from beastwright.core.genetics.analysis.feature_vector import COLUMNS, WEIGHTS, feature_vector
from beastwright.core.genetics.sampling.archetypes import archetype_names, load_archetype
from beastwright.core.vectors import Floats, length

_SHAPE = WEIGHTS * [not key.startswith(("coat.", "motion.", "size")) for key in COLUMNS]
_FARTHEST = 3.0  # A creature whose weighted features are farther than this from every archetype resembles none.


def resembles(features: Floats, archetype: str) -> NDArray[np.bool_]:
    """Return whether this archetype is the nearest in shape to each feature vector, and near enough."""
    shapes = features * _SHAPE
    gaps = np.array([length(shapes - shape) for shape in _archetype_shapes()])
    own = gaps[archetype_names().index(archetype)]
    return np.asarray((own == gaps.min(axis=0)) & (own < _FARTHEST))


@cache
def _archetype_shapes() -> Floats:
    return np.array([feature_vector(load_archetype(name).genome.root) * _SHAPE for name in archetype_names()])
