"""Breeds many more genomes than are wanted, and chooses the ones to show.

Each is bred as in plain breeding, and some of its visible features move in directions that are sampled from the
preference model.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from beastwright.core.genetics.analysis.feature_vector import WEIGHTS, feature_vector
from beastwright.core.genetics.breeding.reproduction import Breeder, Child, any_slopes
from beastwright.core.preference.fair_shares import fair_shares
from beastwright.core.preference.model import PreferenceModel
from beastwright.core.vectors import Floats, length

_GRID = 25
_WILD = 8  # A grid has this many candidates for its surprises.
# After each batch of candidates, the best fill this share of the grid. Their skins can then be built during the next.
_BATCHES = ((14, 0.14), (16, 0.27), (30, 1.0))
_SURPRISES = 3
_VARIETY = 0.13  # Times the usual gap between candidates, this weights difference from the others against appeal.
_SURPRISING_VARIETY = 0.5
_DUPLICATE_DISTANCE = 0.5  # Feature vectors that are closer than this count as duplicates.
_OWED = 8.0  # A child gains this much worth for each child that a likeness of its own is short of its share.


def guided(
    learn: Callable[[], PreferenceModel], breeder: Breeder, count: int, rng: Generator
) -> Iterator[tuple[Child, bool]]:
    """Yield each child and whether it is a surprise. The first comes before any learning, so it shows at once."""
    shown = [next(breeder.children(rng, any_slopes))]
    yield shown[0], False
    model = learn()
    children = breeder.children(rng, lambda root, rng: model.sample_gradient(feature_vector(root), rng))
    wild = breeder.surprises(rng)
    for start in range(0, count, _GRID):
        wanted, candidates = min(_GRID, count - start), _Candidates(breeder, model, shown)
        surprises = round(_SURPRISES * wanted / _GRID) if breeder.chance else 0
        chosen = list(range(len(shown)))
        for batch, share in _BATCHES:
            candidates.add(list(islice(children, batch)))
            earlier, chosen = len(chosen), candidates.choose(round(share * (wanted - surprises)), chosen)
            yield from ((candidates.children[i], False) for i in chosen[earlier:])
        candidates.add(list(islice(wild, _WILD * bool(surprises))))
        yield from ((candidates.children[i], True) for i in candidates.surprises(surprises, chosen))
        shown = []


class _Candidates:
    def __init__(self, breeder: Breeder, model: PreferenceModel, children: list[Child]) -> None:
        self._model, self._parents = model, np.array([feature_vector(root) for root in breeder.parents])
        self._favourites = breeder.favourites
        self.children: list[Child] = []
        self._features: Floats = self._parents[:0]
        self.add(children)

    def add(self, children: list[Child]) -> None:
        self.children += children
        self._features = np.vstack([self._features, *(feature_vector(child.root) for child in children)])

    def choose(self, count: int, chosen: list[int]) -> list[int]:
        """Choose appealing children, but keep each parent's likenesses up to their shares."""
        appeal = _standard(self._model.appeal(self._features))
        likenesses, shares = fair_shares(self._parents, self._favourites, self._features)

        def worth(so_far: list[int]) -> Floats:
            short = np.maximum(shares * (len(so_far) + 1) - likenesses[:, so_far].sum(axis=1), 0)
            return np.asarray(appeal + _OWED * short @ likenesses)

        return self._greedily(count, chosen, worth, _VARIETY)

    def surprises(self, count: int, chosen: list[int]) -> list[int]:
        """Choose children that differ from the rest, and that the model is unsure of but does not dislike."""
        promise = _standard(self._model.uncertainty(self._features)) + _standard(self._model.appeal(self._features)) / 2
        return self._greedily(len(chosen) + count, chosen, lambda _: promise, _SURPRISING_VARIETY)[len(chosen) :]

    def _greedily(
        self, count: int, chosen: list[int], worth: Callable[[list[int]], Floats], variety: float
    ) -> list[int]:
        """A near duplicate of a parent or of a chosen child is only taken when nothing else is left."""
        chosen, looks = list(chosen), self._features * WEIGHTS
        gaps = _gaps(looks, looks)
        usual = float(np.median(gaps)) + 1e-6
        twins = min(_DUPLICATE_DISTANCE, usual / 2.5)
        nearest = gaps[chosen].min(axis=0, initial=usual)
        stale = _gaps(looks, self._parents * WEIGHTS).min(axis=1) < twins
        while len(chosen) < count:
            scores = worth(chosen) + 3 * variety * nearest - 100 * (stale | (nearest < twins))
            scores -= 100 * (nearest == 0)
            scores[chosen] = -np.inf
            chosen.append(int(scores.argmax()))
            nearest = np.minimum(nearest, gaps[chosen[-1]])
        return chosen


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() + 1e-9))


def _gaps(ones: Floats, others: Floats) -> Floats:
    """SciPy has this function, but importing it would add 40 MB to the window's process."""
    return length(ones[:, None] - others)
