"""Breeds many more genomes than are wanted, and chooses the ones to show.

Plain mutation changes many genes at once, so a good change usually comes with bad ones. Here most of the mutation goes
to a few visible features of each child, in directions that are sampled from the preference model.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from beastwright.core.genetics.analysis.feature_vector import DESCRIPTORS, WEIGHTS, feature_vector
from beastwright.core.genetics.breeding.reproduction import Breeder, Child
from beastwright.core.preference.fair_shares import COUNTED, fair_shares
from beastwright.core.preference.model import PreferenceModel
from beastwright.core.vectors import Floats, length

_GRID = 25
_VARIANTS, _WILD = 3, 8  # A cross has this many variants, and a grid this many wild candidates.
# After each batch of crosses, the best fill this share of the grid. Their skins can then be built during the next.
_BATCHES = ((10, 0.14), (12, 0.27), (18, 1.0))
_UNDIRECTED = 0.12  # This fraction of the mutation rate still applies to every gene.
_DIRECTED = 50  # This many features change at a mutation rate of 1.
_BLENDING = 0.7  # This fraction of crosses is interpolated, which averages out the parents' faults.
_STRUCTURAL_WEIGHT = 0.15  # Adding or removing a part seldom helps, so it has this lower weight.
_SURPRISES = 3
_VARIETY = 0.5  # This weights difference from the other children against predicted appeal.
_DUPLICATE_DISTANCE = 0.5  # Feature vectors that are closer than this count as duplicates.
_OWED = 8.0  # A child gains this much worth for each child that a likeness of its own is short of its share.
_WILDER = {"subtle": "bold", "bold": "wild", "wild": "wild"}


def guided(
    learn: Callable[[], PreferenceModel], breeder: Breeder, count: int, rng: Generator
) -> Iterator[tuple[Child, bool]]:
    """Yield each child and whether it is a surprise. The first comes before any learning, so it shows at once."""
    shown = [next(breeder.children(rng, 3 * _UNDIRECTED))]
    yield shown[0], False
    model, crosses = learn(), breeder.children(rng, _UNDIRECTED, _BLENDING)
    wild = replace(breeder, steps=_WILDER[breeder.steps]).children(rng, 0.5)
    for start in range(0, count, _GRID):
        wanted, candidates = min(_GRID, count - start), _Candidates(breeder, model, shown)
        surprises = round(_SURPRISES * wanted / _GRID) if breeder.chance else 0
        chosen = list(range(len(shown)))
        for crossings, share in _BATCHES:
            for child in islice(crosses, crossings):
                variants = _aims(model, breeder, child, rng)
                candidates.add([child._replace(root=breeder.aimed(child.root, aims, rng)) for aims in variants])
            earlier, chosen = len(chosen), candidates.choose(round(share * (wanted - surprises)), chosen)
            yield from ((candidates.children[i], False) for i in chosen[earlier:])
        candidates.add(list(islice(wild, _WILD * bool(surprises))))
        yield from ((candidates.children[i], True) for i in candidates.surprises(surprises, chosen))
        shown = []


def _aims(model: PreferenceModel, breeder: Breeder, child: Child, rng: Generator) -> Iterator[dict[str, float]]:
    """For each variant of a child, yield the directions in which to move some genes."""
    changeable = np.array(breeder.changeable(child.root, (descriptor.gene for descriptor in DESCRIPTORS)))
    for slopes in model.sample_gradients(feature_vector(child.root), _VARIANTS, rng):
        priorities = (np.abs(slopes) * WEIGHTS * changeable) ** 1.5 * np.where(COUNTED, _STRUCTURAL_WEIGHT, 1)
        count = min(rng.poisson(_DIRECTED * breeder.chance) or bool(breeder.chance), np.count_nonzero(priorities))
        chosen = np.argsort(-priorities / rng.exponential(size=len(priorities)))[:count]
        yield {DESCRIPTORS[i].gene: float(np.sign(slopes[i])) for i in chosen.tolist()}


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
        return self._greedily(len(chosen) + count, chosen, lambda _: promise, 2 * _VARIETY)[len(chosen) :]

    def _greedily(
        self, count: int, chosen: list[int], worth: Callable[[list[int]], Floats], variety: float
    ) -> list[int]:
        """A near duplicate of a parent or of a chosen child is only taken when nothing else is left."""
        chosen, looks = list(chosen), self._features * WEIGHTS
        gaps = _gaps(looks, looks)
        usual = float(np.median(gaps)) + 1e-6
        twins = min(_DUPLICATE_DISTANCE, usual / 3)
        nearest = gaps[chosen].min(axis=0, initial=usual)
        stale = _gaps(looks, self._parents * WEIGHTS).min(axis=1) < twins
        while len(chosen) < count:
            scores = worth(chosen) + 3 * variety * nearest / usual - 100 * (stale | (nearest < twins))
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
