"""Summarises a campaign's ratings as rankings, fitness by generation, winners and a CSV table."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import fmean

import numpy as np

from beastwright.core.genetics.analysis.feature_vector import WEIGHTS, feature_vector
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.settings import BEST_SCORE
from beastwright.core.vectors import length

VERDICTS = ("fail", "undecided", "pass")
_CONTENDERS = 40  # The winners are chosen from this many of the best.
_DISTINCT = 0.7  # Winners should be this fraction of the median distance apart.
_PASSABLE = 2
_NEARLY_AS_GOOD = 1.25  # A winner may be this many points behind the best.


@dataclass(frozen=True)
class CandidateResult:
    candidate: int
    name: str
    number: int
    """This is the last generation that the candidate was in."""
    scores: tuple[int, ...]
    """These are the frequencies of the scores 0, 1 and so on."""

    @property
    def count(self) -> int:
        return sum(self.scores)

    @property
    def mean(self) -> float | None:
        return self._points / self.count if self.count else None

    @property
    def merit(self) -> float:
        """Return the mean with one middle rating added, so that a single 5 does not beat ten that average 4.8."""
        return (self._points + BEST_SCORE / 2) / (self.count + 1)

    @property
    def verdict_fractions(self) -> list[float]:
        """Return the fraction of the ratings that gave each of `VERDICTS`."""
        return [sum(self.scores[low : low + 2]) / (self.count or 1) for low in range(0, BEST_SCORE, 2)]

    @property
    def _points(self) -> int:
        return sum(score * times for score, times in enumerate(self.scores))


class CampaignResults:
    """Holds a snapshot of a campaign's tallies."""

    def __init__(self, campaign: Campaign) -> None:
        self._names: dict[int, str] = {}
        self._rounds = defaultdict[int, dict[int, list[int]]](dict)
        self._overall: dict[int, list[int]] = {}
        superseded = campaign.superseded()  # Reading this first means that the tallies include all of its ratings.
        for number, candidate, name, score, times in campaign.tallies():
            self._names[candidate] = name
            for tally in (self._rounds[number], self._overall):
                tally.setdefault(candidate, [0] * (BEST_SCORE + 1))[score or 0] += times
        for candidate, score, times in superseded:
            self._overall[candidate][score] -= times
        self.generations = len(self._rounds)
        self.ratings = sum(sum(scores) for tally in self._rounds.values() for scores in tally.values())

    def ranking(self, number: int | None) -> list[CandidateResult]:
        """Rank one generation, or all together. The best mean comes first, and unrated candidates come last.

        Over all generations, a rater counts for a candidate only in the last one in which they rated it.
        """
        if number is None:
            last = {candidate: each for each in sorted(self._rounds) for candidate in self._rounds[each]}
            found = [CandidateResult(c, self._names[c], last[c], tuple(scores)) for c, scores in self._overall.items()]
        else:
            tallies = self._rounds[number]
            found = [CandidateResult(c, self._names[c], number, tuple(scores)) for c, scores in tallies.items()]
        return sorted(found, key=lambda s: (not s.count, -(s.mean or 0), -s.count, s.candidate))

    def fitness(self) -> list[tuple[int, float, float]]:
        """Return each rated generation's number, with the mean and the best of its candidates' means."""
        rows = ((n, [s.mean for s in self.ranking(n) if s.mean is not None]) for n in sorted(self._rounds))
        return [(number, fmean(means), max(means)) for number, means in rows if means]


def winners(campaign: Campaign, ranking: Sequence[CandidateResult], count: int) -> list[CandidateResult]:
    """Choose the best that look different. The required distance shrinks if needed, but duplicates stay out."""
    passable = (each for each in ranking if (each.mean or 0) >= _PASSABLE)
    best = sorted(passable, key=lambda each: -each.merit)[:_CONTENDERS]
    if len(best) < 2:
        return best
    mask, roots = campaign.brief().settings.mask, [campaign.creature(each.candidate).genome.root for each in best]
    if mask.keys:
        fractions = [mask.fractions(root) for root in roots]
        keys = sorted(set().union(*fractions))
        rows = np.array([[each.get(key, 0.0) for key in keys] for each in fractions])
    else:
        rows = np.array([feature_vector(root) for root in roots]) * WEIGHTS
    gaps = length(rows[:, None] - rows)
    good = max(sum(each.merit >= best[0].merit - _NEARLY_AS_GOOD for each in best), count)
    for least in np.linspace(_DISTINCT, 0, 8) * np.median(gaps):
        chosen = [0]
        for place in range(1, min(good, len(best))):
            if len(chosen) < count and gaps[place, chosen].min() > least:
                chosen.append(place)
        if len(chosen) == count:
            break
    return [best[place] for place in chosen]


def ratings_csv(campaign: Campaign) -> bytes:
    """Write a row for each rating. The byte-order mark tells Excel that the file is UTF-8."""
    text, brief = io.StringIO(), _escaped(campaign.brief().text)
    names = {candidate: _escaped(name) for _, candidate, name, _, _ in campaign.tallies()}
    writer, raters = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC), {"": 0}
    writer.writerow(["time", "brief", "generation", "candidate", "name", "score", "verdict", "rater"])
    for rating in campaign.ratings():
        when = datetime.fromtimestamp(rating.time, UTC).isoformat(timespec="seconds")
        rater = raters.setdefault(rating.rater, len(raters)) or ""
        about = rating.number, rating.candidate, names.get(rating.candidate, "")
        writer.writerow([when, brief, *about, rating.score, VERDICTS[rating.score // 2], rater])
    return text.getvalue().encode("utf-8-sig")


def _escaped(text: str) -> str:
    """Escape text that a spreadsheet would run as a formula. Some split cells at semicolons, so each piece counts."""
    pieces = " ".join(text.split()).split(";")
    return ";".join(f"'{piece}" if piece.lstrip(' "').startswith(tuple("=+-@＝＋－＠")) else piece for piece in pieces)  # noqa: RUF001
