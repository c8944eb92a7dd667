"""Says how much of a litter must take after each parent, whatever the taste, since the artist picked them all."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from beastwright.core.genetics.analysis.feature_vector import COUNTED, WEIGHTS
from beastwright.core.genetics.breeding.reproduction import FAVOUR
from beastwright.core.vectors import Floats, length

_FAIR = 0.75  # A parent is owed this fraction of an even share.
_BOLD_PART = 0.6  # A count or style with at least this weight is a bold trait.
_BOLD_GAP = 1.5  # So is a proportion or a colour in which the parents are this far apart, after weighting.
_NEAR = 0.4  # A child has a parent's trait until it is this fraction of the way to the most different parent.


def fair_shares(parents: Floats, favourites: Sequence[int], children: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Given feature vectors, return which children (likenesses, children) have each likeness, and its least share.

    A likeness is being nearest to one parent, or having one parent's bold trait.
    """
    shares = np.array([FAVOUR if index in favourites else 1 for index in range(len(parents))], float)
    shares *= _FAIR / shares.sum()
    nearest = length((children[:, None] - parents) * WEIGHTS).argmin(axis=1)
    likenesses, owed = [nearest == index for index in range(len(parents))], shares.tolist()
    bold = np.where(
        COUNTED, (WEIGHTS >= _BOLD_PART) & parents.any(axis=0), np.ptp(parents, axis=0) * WEIGHTS >= _BOLD_GAP
    )
    for column in np.flatnonzero(bold):
        values = parents[:, column]
        for value in np.unique(values):
            reach = _NEAR * np.abs(values - value).max() + 1e-6
            likenesses.append(np.abs(children[:, column] - value) <= reach)
            owed.append(shares[np.abs(values - value) <= reach].sum())
    return np.array(likenesses), np.array(owed)
