"""What an artist likes, as a Bayesian model of their choices.

Appeal rises or falls with each aspect of a portrait, and bends so that it can peak at some amount. Picks are taken as
draws from a grid in proportion to the exponent of their appeal, and stars as rough readings of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from beastwright.core.genetics.analysis.feature_vector import ASPECTS, WEIGHTS
from beastwright.core.vectors import Floats, dot

_SLOPE, _BEND, _USUAL_BEND = 0.35, 0.12, 0.12  # what is expected before any choice: two spreads, and a mean
_FORGETTING = 0.93  # for each round since
_A_STAR = 1.0  # in appeal
_NEWTON_STEPS = 8
_SURE = 0.6  # standard deviations, from which a liking is put into words


class ChoiceRound(NamedTuple):
    """One generation that the artist has picked from."""

    portraits: Floats
    picked: NDArray[np.bool_]


class Evidence(NamedTuple):
    rounds: Sequence[ChoiceRound]
    """Oldest first."""
    rated: Floats
    """Portraits."""
    stars: Floats
    usual: Floats
    """Portraits of what the artist has been seeing, for stars to be judged against."""


@dataclass(frozen=True, eq=False)
class PreferenceModel:
    centre: Floats
    """Of the latest picks."""
    usual: Floats
    weights: Floats
    """A slope for each aspect, and then a bend for each."""
    doubt: Floats
    """Their covariance."""

    def appeal(self, portraits: Floats) -> Floats:
        return _terms(portraits, self.centre) @ self.weights

    def uncertainty(self, portraits: Floats) -> Floats:
        terms = _terms(portraits, self.centre)
        return np.sqrt(dot(terms @ self.doubt, terms))

    def guesses(self, at: Floats, count: int, rng: Generator) -> Floats:
        """(count, aspects): ways in which appeal might rise from a portrait, drawn from all that is known."""
        weights = self.weights + rng.normal(size=(count, len(self.weights))) @ self._spread.T
        return np.asarray(weights @ self._slopes(at).T)

    @cached_property
    def _spread(self) -> Floats:
        return np.linalg.cholesky(self.doubt)

    def _slopes(self, at: Floats) -> Floats:
        return np.hstack([np.eye(len(ASPECTS)), np.diag(-2 * (at - self.centre) * WEIGHTS)])

    def words(self, most: int = 5) -> list[str]:
        """The surest likings, against what the artist has usually been shown."""
        slopes = self._slopes(self.usual)
        sureness = slopes @ self.weights / np.sqrt(dot(slopes @ self.doubt, slopes))
        surest = [i for i in np.argsort(-np.abs(sureness))[:most].tolist() if abs(sureness[i]) >= _SURE]
        return [ASPECTS[i].more if sureness[i] > 0 else ASPECTS[i].less for i in surest]


def learn(evidence: Evidence) -> PreferenceModel:
    """With no evidence it has no likings."""
    rounds, count = [each for each in evidence.rounds if 0 < each.picked.sum() < len(each.picked)], len(ASPECTS)
    usual = evidence.usual.mean(axis=0) if len(evidence.usual) else np.zeros(count)
    centre = rounds[-1].portraits[rounds[-1].picked].mean(axis=0) if rounds else usual
    expected, firmness = np.repeat([0, _USUAL_BEND], count), np.diag(np.repeat([_SLOPE, _BEND], count) ** -2.0)
    pull = firmness @ expected
    if len(evidence.rated):
        rated = _terms(evidence.rated, centre) - _terms(evidence.usual, centre).mean(axis=0)
        firmness, pull = firmness + rated.T @ rated, pull + rated.T @ (_A_STAR * (evidence.stars - 2.5))
    weighed = [(_terms(rows, centre), picked, _FORGETTING**age) for age, (rows, picked) in enumerate(rounds[::-1])]

    def cost(weights: Floats) -> float:
        surprise = sum(w * -np.log(_chances(terms @ weights)[picked] + 1e-300).sum() for terms, picked, w in weighed)
        return float(weights @ (firmness @ weights / 2 - pull) + surprise)

    weights, curvature = np.linalg.solve(firmness, pull), firmness
    for _ in range(_NEWTON_STEPS):
        downhill, curvature = pull - firmness @ weights, firmness.copy()
        for terms, picked, weight in weighed:
            chances = _chances(terms @ weights)
            spread = terms - chances @ terms
            downhill += weight * spread[picked].sum(axis=0)
            curvature += weight * picked.sum() * (spread.T * chances) @ spread
        step = np.linalg.solve(curvature, downhill)
        weights = min((weights + share * step for share in (1, 0.4, 0.1)), key=cost)
    return PreferenceModel(centre, usual, weights, np.linalg.inv(curvature))


def _terms(portraits: Floats, centre: Floats) -> Floats:
    away = (portraits - centre) * WEIGHTS.astype(float)
    return np.hstack([away, -(away**2)])


def _chances(appeals: Floats) -> Floats:
    odds = np.exp(appeals - appeals.max())
    return np.asarray(odds / odds.sum())
