"""A Bayesian model of what an artist likes, learned from their picks and stars.

Appeal is a quadratic function of each feature, so that it can peak at some value. Picks are modelled as softmax draws
from a grid, and stars as noisy measurements of appeal.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from beastwright.core.genetics.analysis.feature_vector import DESCRIPTORS, WEIGHTS
from beastwright.core.vectors import Floats, dot

_SLOPE, _CURVATURE, _MEAN_CURVATURE = 0.35, 0.12, 0.12  # The prior has these two deviations and a mean curvature.
_FORGETTING = 0.93  # A round's weight is multiplied by this for each later round.
_A_STAR = 1.0  # One star is worth this much appeal.
_NEWTON_STEPS, _CONVERGED = 8, 1e-6
_NO_LEANING = 1e-4
_LEAST_Z_SCORE = 0.6  # A preference is described once it is this many standard deviations from 0.


class ChoiceRound(NamedTuple):
    """A round is one generation that the artist has picked from."""

    features: Floats
    picked: NDArray[np.bool_]


class Evidence(NamedTuple):
    rounds: Sequence[ChoiceRound]
    """The oldest round comes first."""
    rated: Floats
    """These are the feature vectors of the starred creatures."""
    stars: Floats
    usual: Floats
    """Stars are judged against these feature vectors of what the artist has been shown."""
    parents: Floats | None = None
    """These are the feature vectors of the latest picks, from any rounds. Without them, the last round's are used."""


@dataclass(frozen=True, eq=False)
class PreferenceModel:
    centre: Floats
    """This is the mean feature vector of the latest picks."""
    usual: Floats
    weights: Floats
    """There is a slope for each feature, and then a curvature for each."""
    covariance: Floats
    leanings: Floats
    """Each feature's sign says whether the artist chose more or less of it than was offered beside it."""

    def appeal(self, features: Floats) -> Floats:
        return _basis(features, self.centre) @ self.weights

    def uncertainty(self, features: Floats) -> Floats:
        terms = _basis(features, self.centre)
        return np.sqrt(dot(terms @ self.covariance, terms))

    def sample_gradient(self, at: Floats, rng: Generator) -> Floats:
        """Sample the gradient of appeal at a feature vector from the posterior."""
        return np.asarray(self._slopes(at) @ (self.weights + self._spread @ rng.normal(size=len(self.weights))))

    @cached_property
    def _spread(self) -> Floats:
        return np.linalg.cholesky(self.covariance)

    def _slopes(self, at: Floats) -> Floats:
        return np.hstack([np.eye(len(DESCRIPTORS)), np.diag(-2 * (at - self.centre) * WEIGHTS)])

    def words(self, most: int = 5) -> list[str]:
        """Describe the most certain preferences, relative to what the artist has usually been shown.

        The prior alone slopes toward the latest picks, so a slope is only described if the choices lean the same way.
        """
        slopes = self._slopes(self.usual)
        z_scores = slopes @ self.weights / np.sqrt(dot(slopes @ self.covariance, slopes))
        z_scores *= z_scores * self.leanings > _NO_LEANING
        surest = [i for i in np.argsort(-np.abs(z_scores))[:most].tolist() if abs(z_scores[i]) >= _LEAST_Z_SCORE]
        return [DESCRIPTORS[i].more if z_scores[i] > 0 else DESCRIPTORS[i].less for i in surest]


def learn(evidence: Evidence) -> PreferenceModel:
    """Fit the model by Newton's method. With no evidence, every slope is 0."""
    rounds, count = [each for each in evidence.rounds if 0 < each.picked.sum() < len(each.picked)], len(DESCRIPTORS)
    usual = evidence.usual.mean(axis=0) if len(evidence.usual) else np.zeros(count)
    centre = rounds[-1].features[rounds[-1].picked].mean(axis=0) if rounds else usual
    if rounds and evidence.parents is not None and len(evidence.parents):
        centre = evidence.parents.mean(axis=0)
    leanings = sum((rows[picked].mean(axis=0) - rows.mean(axis=0) for rows, picked in rounds), np.zeros(count))
    expected = np.repeat([0, _MEAN_CURVATURE], count)
    precision = np.diag(np.repeat([_SLOPE, _CURVATURE], count) ** -2.0)
    pull = precision @ expected
    if len(evidence.rated):
        rated = _basis(evidence.rated, centre) - _basis(evidence.usual, centre).mean(axis=0)
        precision, pull = precision + rated.T @ rated, pull + rated.T @ (_A_STAR * (evidence.stars - 2.5))
        leanings = leanings + (evidence.stars - 2.5) @ (evidence.rated - usual)
    weights, curvature = np.linalg.solve(precision, pull), precision
    if rounds:
        weights, curvature = _with_picks(rounds, centre, weights, precision, pull)
    return PreferenceModel(centre, usual, weights, np.linalg.inv(curvature), leanings)


def _with_picks(
    rounds: Sequence[ChoiceRound], centre: Floats, weights: Floats, precision: Floats, pull: Floats
) -> tuple[Floats, Floats]:
    """Return the most probable weights, starting from these, and the curvature of the cost there."""
    terms = _basis(np.concatenate([each.features for each in rounds]), centre)
    sizes, picked = [len(each.picked) for each in rounds], np.concatenate([each.picked for each in rounds])
    starts, round_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(rounds)), sizes)
    credits = picked * _FORGETTING ** (len(rounds) - 1 - round_of)
    draws = np.add.reduceat(credits, starts)[round_of]

    def chances_for(weights: Floats) -> Floats:
        appeals = terms @ weights
        odds = np.exp(appeals - np.maximum.reduceat(appeals, starts)[round_of])
        return np.asarray(odds / np.add.reduceat(odds, starts)[round_of])

    def cost(weights: Floats) -> float:
        return float(weights @ (precision @ weights / 2 - pull) - credits @ np.log(chances_for(weights) + 1e-300))

    for _ in range(_NEWTON_STEPS):
        chances = chances_for(weights)
        spread = terms - np.add.reduceat(terms * chances[:, None], starts)[round_of]
        weighted = spread * np.sqrt(draws * chances)[:, None]
        curvature = precision + weighted.T @ weighted
        step = np.linalg.solve(curvature, pull - precision @ weights + credits @ spread)
        weights = min((weights + fraction * step for fraction in (1, 0.4, 0.1)), key=cost)
        if np.abs(step).max() < _CONVERGED:
            break
    return weights, curvature


def _basis(features: Floats, centre: Floats) -> Floats:
    away = (features - centre) * WEIGHTS.astype(float)
    return np.hstack([away, -(away**2)])
