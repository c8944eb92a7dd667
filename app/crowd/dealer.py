"""Hands out pairs. It holds the current generation in memory, so that no request waits for the disk but a rating."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from numpy.random import Generator

from beastwright.app.crowd.tickets import Ticket, issued
from beastwright.core.crowd.contest import Brief, Heat, Rating

LEASE_SECONDS = 45
"""A pair that has not come back by then counts as abandoned."""


class Dealer:
    def __init__(
        self,
        brief: Brief,
        heat: Heat,
        ratings: Iterable[Rating],
        rng: Generator,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.brief, self.heat, self.total = brief, heat, 0
        self._rng, self._clock, self._lock = rng, clock, threading.RLock()
        self._films: dict[int, bytes] = {}
        self._counts = Counter[int]()
        self._seen = defaultdict[str, Counter[int]](Counter)
        self._leases: dict[str, tuple[float, Ticket]] = {}
        """By rater, or else by serial, oldest first."""
        self._leased = Counter[int]()
        self.count(ratings)

    def follow(self, brief: Brief, heat: Heat) -> None:
        """The last generation's pictures stay, for those who are still looking at them."""
        with self._lock:
            if brief.terms.clip != self.brief.terms.clip:
                self._films.clear()
            if heat.number != self.heat.number:
                wanted = {*heat.candidates, *self.heat.candidates}
                self._films = {candidate: film for candidate, film in self._films.items() if candidate in wanted}
                for each in (self._counts, self._seen, self._leases, self._leased):
                    each.clear()
            self.brief, self.heat = brief, heat

    def film(self, candidate: int) -> bytes | None:
        return self._films.get(candidate)

    def show(self, candidate: int, film: bytes) -> None:
        """An empty film withdraws the candidate."""
        with self._lock:
            self._films[candidate] = film

    def undrawn(self) -> list[int]:
        with self._lock:
            return [candidate for candidate in self.heat.candidates if candidate not in self._films]

    def ready(self) -> list[int]:
        with self._lock:
            return [candidate for candidate in self.heat.candidates if self._films.get(candidate)]

    def wait_for(self, rater: str, again: bool) -> str | None:
        """Why there is no pair for this rater: `drawing`, or `others` once they have rated every candidate."""
        with self._lock:
            ready, seen = self.ready(), self._seen.get(rater, Counter())
            unseen = sum(not seen[candidate] for candidate in ready)
            if len(ready) < 2 or (unseen < 2 and self.undrawn()):
                return "drawing"
            return None if unseen or again else "others"

    def deal(self, rater: str, again: bool) -> Ticket | None:
        """The least rated, counting the pairs that are out. A rater who has a name sees all before any twice."""
        with self._lock:
            now = self._clock()
            self._release(rater)
            while self._leases and next(iter(self._leases.values()))[0] < now - LEASE_SECONDS:
                self._release(next(iter(self._leases)))
            if self.wait_for(rater, again):
                return None
            seen, shuffled = self._seen.get(rater, Counter()), self._rng.permutation(self.ready()).tolist()
            pair = sorted(shuffled, key=lambda c: (seen[c], self._counts[c] + self._leased[c], self._counts[c]))[:2]
            first, second = sorted(pair, key=shuffled.index)
            ticket = issued(self.heat.number, (first, second), rater)
            self._leases[rater or ticket.serial] = now, ticket
            self._leased.update(pair)
            return ticket

    def count(self, ratings: Iterable[Rating]) -> None:
        """Those that are new, once they are on disk."""
        with self._lock:
            for rating in ratings:
                self.total += 1
                if rating.number == self.heat.number:
                    self._counts[rating.candidate] += 1
                    if rating.rater:
                        self._seen[rating.rater][rating.candidate] += 1
                    lease = self._leases.get(holder := rating.rater or rating.ticket)
                    if lease and lease[1].serial == rating.ticket:
                        self._release(holder)

    def is_over(self) -> bool:
        with self._lock:
            if self.heat.hurried and self._counts:
                return True
            return bool(self._counts) and not (self.undrawn() or self._lacking() or self._seconds_left())

    def status(self, rater: str) -> dict[str, Any]:
        with self._lock:
            count = len(self.heat.candidates)
            return {
                "generation": self.heat.number,
                "ratings": self.total,
                "brief": self.brief.text,
                "candidates": count,
                "drawn": count - len(self.undrawn()),
                "ratings_wanted": self.brief.terms.least_ratings * len(self._standing()),
                "ratings_lacking": self._lacking(),
                "seconds_left": round(self._seconds_left(), 1),
                "seen": len(self._seen.get(rater, ())),
                "waiting": self.wait_for(rater, again=False),
            }

    def _standing(self) -> list[int]:
        return [candidate for candidate in self.heat.candidates if self._films.get(candidate) != b""]

    def _lacking(self) -> int:
        return sum(max(self.brief.terms.least_ratings - self._counts[candidate], 0) for candidate in self._standing())

    def _seconds_left(self) -> float:
        return max(self.heat.started + self.brief.terms.least_seconds - self._clock(), 0)

    def _release(self, holder: str) -> None:
        if lease := self._leases.pop(holder, None):
            self._leased.subtract(lease[1].pair)
