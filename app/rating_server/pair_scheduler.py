"""Hands out pairs. It holds the current generation in memory, so that no request waits for the disk but a rating."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from numpy.random import Generator

from beastwright.app.rating_server.tickets import Ticket, issued
from beastwright.core.rating.campaign import Rating, RatingBrief, Round

LEASE_SECONDS = 45
"""A pair that has not come back by then counts as abandoned."""
CORRECTION_SECONDS = 8
"""After the last rating that a generation needs, its rater has this long to change it, or `least_seconds` if less."""


class PairScheduler:
    def __init__(
        self,
        brief: RatingBrief,
        rating_round: Round,
        ratings: Iterable[Rating],
        rng: Generator,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.brief, self.rating_round, self.total = brief, rating_round, 0
        self._rng, self._clock, self._lock = rng, clock, threading.RLock()
        self._films: dict[int, bytes] = {}
        self._counts = Counter[int]()
        self._scores = defaultdict[str, dict[int, int]](dict)
        """They are kept by rater and candidate, for this generation only."""
        self._leases: dict[str, tuple[float, Ticket]] = {}
        """They are kept by rater, or by serial for a rater with no name, oldest first."""
        self._leased = Counter[int]()
        self._last_needed = 0.0
        """This is the time of the latest rating that counted toward a minimum."""
        self.count(ratings)

    def follow(self, brief: RatingBrief, rating_round: Round) -> None:
        """The last generation's pictures stay, for those who are still looking at them."""
        with self._lock:
            if brief.settings.clip != self.brief.settings.clip:
                self._films.clear()
            if rating_round.number != self.rating_round.number:
                wanted = {*rating_round.candidates, *self.rating_round.candidates}
                self._films = {candidate: film for candidate, film in self._films.items() if candidate in wanted}
                for each in (self._counts, self._scores, self._leases, self._leased):
                    each.clear()
            self.brief, self.rating_round = brief, rating_round

    def film(self, candidate: int) -> bytes | None:
        return self._films.get(candidate)

    def show(self, candidate: int, film: bytes) -> None:
        """An empty film withdraws the candidate."""
        with self._lock:
            self._films[candidate] = film

    def undrawn(self) -> list[int]:
        with self._lock:
            return [candidate for candidate in self.rating_round.candidates if candidate not in self._films]

    def ready(self) -> list[int]:
        with self._lock:
            return [candidate for candidate in self.rating_round.candidates if self._films.get(candidate)]

    def scores_of(self, rater: str) -> dict[int, int]:
        with self._lock:
            return dict(self._scores.get(rater, {}))

    def wait_for(self, rater: str, again: bool) -> str | None:
        """Returns why there is no pair for this rater: `drawing`, or `others` once they have rated every candidate."""
        with self._lock:
            ready, seen = self.ready(), self.scores_of(rater)
            unseen = sum(candidate not in seen for candidate in ready)
            if len(ready) < 2 or (unseen < 2 and self.undrawn()):
                return "drawing"
            return None if unseen or again else "others"

    def deal(self, rater: str, again: bool) -> Ticket | None:
        """Picks the least rated, counting the pairs that are out. A named rater sees all before any twice."""
        with self._lock:
            now = self._clock()
            self._release(rater)
            while self._leases and next(iter(self._leases.values()))[0] < now - LEASE_SECONDS:
                self._release(next(iter(self._leases)))
            if self.wait_for(rater, again):
                return None
            seen, shuffled = self.scores_of(rater), self._rng.permutation(self.ready()).tolist()
            pair = sorted(shuffled, key=lambda c: (c in seen, self._counts[c] + self._leased[c], self._counts[c]))[:2]
            first, second = sorted(pair, key=shuffled.index)
            ticket = issued(self.rating_round.number, (first, second), rater)
            self._leases[rater or ticket.serial] = now, ticket
            self._leased.update(pair)
            return ticket

    def count(self, ratings: Iterable[Rating]) -> None:
        """Counts new ratings, once they are on disk."""
        with self._lock:
            for rating in ratings:
                self.total += 1
                if rating.number == self.rating_round.number:
                    self._counts[rating.candidate] += 1
                    if self._counts[rating.candidate] <= self.brief.settings.least_ratings:
                        self._last_needed = rating.time
                    if rating.rater:
                        self._scores[rating.rater][rating.candidate] = rating.score
                    lease = self._leases.get(holder := rating.rater or rating.ticket)
                    if lease and lease[1].serial == rating.ticket:
                        self._release(holder)

    def correct(self, rating: Rating) -> None:
        """Notes a rating that has replaced its rater's earlier score on disk."""
        with self._lock:
            if rating.rater and rating.number == self.rating_round.number:
                self._scores[rating.rater][rating.candidate] = rating.score

    def is_over(self) -> bool:
        with self._lock:
            if self.rating_round.end_requested and self._counts:
                return True
            return bool(self._counts) and not (self.undrawn() or any(self._lacking()) or self._seconds_left())

    def status(self, rater: str) -> dict[str, Any]:
        with self._lock:
            count = len(self.rating_round.candidates)
            return {
                "generation": self.rating_round.number,
                "ratings": self.total,
                "brief": self.brief.text,
                "clip": self.brief.settings.clip,
                "candidates": count,
                "rateable": len(self._rateable()),
                "drawn": count - len(self.undrawn()),
                "ratings_wanted": self.brief.settings.least_ratings * len(self._rateable()),
                "ratings_lacking": sum(self._lacking()),
                "raters_lacking": max(self._lacking(), default=0),
                "seconds_left": round(self._seconds_left(), 1),
                "seen": len(self.scores_of(rater)),
                "waiting": self.wait_for(rater, again=False),
            }

    def _rateable(self) -> list[int]:
        return [candidate for candidate in self.rating_round.candidates if self._films.get(candidate) != b""]

    def _lacking(self) -> list[int]:
        return [max(self.brief.settings.least_ratings - self._counts[candidate], 0) for candidate in self._rateable()]

    def _seconds_left(self) -> float:
        least = self.brief.settings.least_seconds
        end = max(self.rating_round.started + least, self._last_needed + min(CORRECTION_SECONDS, least))
        return max(end - self._clock(), 0)

    def _release(self, holder: str) -> None:
        if lease := self._leases.pop(holder, None):
            self._leased.subtract(lease[1].pair)
