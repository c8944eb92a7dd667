"""A campaign is one brief in a pool, with its generations, candidates, pictures and ratings.

Candidates are kept apart from the pool's own creatures, so that the artist's grid does not fill with them.
"""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.errors import PoolError
from beastwright.core.name_rules import variants
from beastwright.core.pool import database
from beastwright.core.pool.briefs import brief_key, insert_brief, new_token
from beastwright.core.pool.pool import Pool
from beastwright.core.pool.store import pack
from beastwright.core.rating import evolution
from beastwright.core.rating.settings import BEST_SCORE, CampaignSettings, clean_brief, nearly_same

_FILMS_KEPT = 2  # Films are kept for this many generations.
_ENTRANTS = "entrants JOIN candidates ON id = entrants.candidate"
_EXPIRING = f"SELECT id FROM {_ENTRANTS} WHERE brief = ?1 GROUP BY id HAVING max(number) = ?2 - {_FILMS_KEPT}"
HIGHEST_REMOVED = "highest_removed_candidate"
"""This setting keeps the ids of undone candidates from being used again, because raters' browsers may have them."""


class Rating(NamedTuple):
    candidate: int
    ticket: str
    number: int
    """This is the number of the generation."""
    score: int
    rater: str
    time: float


class Outcome(Enum):
    NEW = auto()
    CHANGED = auto()
    REPEATED = auto()
    LATE = auto()


class Round(NamedTuple):
    """A round is one generation of candidates."""

    number: int
    started: float
    end_requested: bool
    candidates: tuple[int, ...]


class RatingBrief(NamedTuple):
    text: str
    settings: CampaignSettings
    token: str
    secret: str
    link: str


class Campaign:
    def __init__(self, pool: Pool, brief_id: int) -> None:
        self.pool, self.id, self._run = pool, brief_id, pool.store.run

    @classmethod
    def all_in(cls, pool: Pool) -> list[Self]:
        """The newest campaign comes first."""
        return [cls(pool, number) for (number,) in pool.store.run("SELECT id FROM briefs ORDER BY id DESC")]

    @classmethod
    def find(cls, pool: Pool, text: str) -> Self | None:
        rows = pool.store.run("SELECT id FROM briefs WHERE text_key = ?", brief_key(clean_brief(text)))
        return cls(pool, rows[0][0]) if rows else None

    @classmethod
    def similar(cls, pool: Pool, text: str) -> list[Self]:
        """Return the campaigns whose brief is this text or a likely mistyping of it, newest first."""
        return [campaign for campaign in cls.all_in(pool) if nearly_same(campaign.brief().text, text)]

    @classmethod
    def begin(
        cls, pool: Pool, text: str, settings: CampaignSettings, seeds: Sequence[Creature], rng: Generator
    ) -> Self:
        named: dict[str, Creature] = {}
        for seed in seeds:
            if all(seed.genome != other.genome for other in named.values()):
                name = next(name for name in variants(seed.name) if name not in named)
                named[name] = replace(seed, name=name, animation=Animation())
        creatures = evolution.first_generation(settings, list(named.values()), rng, pool.catalog.names())
        with pool.transaction():
            cls.check_unused(pool, text)
            campaign = cls(pool, insert_brief(pool.store, clean_brief(text), _json(settings), time.time()))
            campaign._add_round(1, creatures, {})
        return campaign

    @classmethod
    def check_unused(cls, pool: Pool, text: str, own: int | None = None) -> None:
        if (found := cls.find(pool, text)) and found.id != own:
            raise PoolError("This pool has that brief already. Resume it, or word this one differently.")

    def brief(self) -> RatingBrief:
        rows = self._run("SELECT text, terms, token, secret, link FROM briefs WHERE id = ?", self.id)
        if not rows:
            raise PoolError(f"That brief has been deleted from {self.pool.path}. Start another.")
        text, settings, *keys = rows[0]
        try:
            return RatingBrief(text, CampaignSettings.from_document(json.loads(settings), str(self.pool.path)), *keys)
        except (ValueError, TypeError, KeyError) as error:
            raise database.damaged(self.pool.path) from error

    def reword(self, text: str) -> None:
        with self.pool.transaction():
            self.check_unused(self.pool, text := clean_brief(text), self.id)
            self._run("UPDATE briefs SET text = ?, text_key = ? WHERE id = ?", text, brief_key(text), self.id)

    def set_settings(self, settings: CampaignSettings) -> None:
        if settings.mask != self.brief().settings.mask:
            evolution.check_mask(
                settings.mask, [self.creature(each).genome.root for each in self.latest_round().candidates]
            )
        with self.pool.transaction():
            if settings.clip != self.brief().settings.clip:
                current = json.dumps(self.latest_round().candidates)
                self._run("DELETE FROM pictures WHERE candidate IN (SELECT value FROM json_each(?))", current)
            self._run("UPDATE briefs SET terms = ? WHERE id = ?", _json(settings), self.id)

    def set_link(self, link: str) -> None:
        self._run("UPDATE briefs SET link = ? WHERE id = ?", link, self.id)

    def renew_token(self) -> None:
        """Make a new token, so that the links that were given out stop working."""
        self._run("UPDATE briefs SET token = ? WHERE id = ?", new_token(), self.id)

    def delete(self) -> None:
        self._run("DELETE FROM briefs WHERE id = ?", self.id)

    def delete_if_unrated(self) -> None:
        with self.pool.transaction():
            if not self.rating_count():
                self.delete()

    def latest_round(self) -> Round:
        query = "SELECT number, started, hurried FROM heats WHERE brief = ? ORDER BY number DESC LIMIT 1"
        rows = self._run(query, self.id)
        if not rows:
            raise PoolError(f"That brief has been deleted from {self.pool.path}. Start another.")
        [(number, started, end_requested)] = rows
        rows = self._run(f"SELECT id FROM {_ENTRANTS} WHERE brief = ? AND number = ? ORDER BY id", self.id, number)
        return Round(number, started, bool(end_requested), tuple(candidate for (candidate,) in rows))

    def end_round(self, number: int, requested: bool = True) -> None:
        """Make a generation end with the ratings that it already has, or withdraw that request."""
        self._run("UPDATE heats SET hurried = ? WHERE brief = ? AND number = ?", requested, self.id, number)

    def creature(self, candidate: int) -> Creature:
        [(packed,)] = self._run("SELECT document FROM candidates WHERE id = ?", candidate)
        return self.pool.store.decoded(packed)

    def picture(self, candidate: int, moving: bool) -> bytes | None:
        """Return None until it is drawn. The result is empty if drawing failed, or if it is an expired film."""
        rows = self._run(f"SELECT {'film' if moving else 'still'} FROM pictures WHERE candidate = ?", candidate)
        return bytes(rows[0][0]) if rows else None

    def set_pictures(self, candidate: int, still: bytes, film: bytes) -> None:
        self._run("INSERT OR REPLACE INTO pictures VALUES (?, ?, ?)", candidate, still, film)

    def expiring_pictures(self, number: int) -> list[tuple[int, bytes, bytes]]:
        """Return rows of candidate, still and film, for the films that are dropped when this generation begins."""
        return self._run(f"SELECT * FROM pictures WHERE candidate IN ({_EXPIRING})", self.id, number)

    def expire_films(self, number: int) -> None:
        self._run(f"UPDATE pictures SET film = x'' WHERE candidate IN ({_EXPIRING})", self.id, number)

    def record(self, ratings: Iterable[Rating], overwrite: bool = False) -> list[Outcome]:
        """A candidate takes one score from a ticket, and one from a named rater in each generation.

        The first score stands unless `overwrite` is set. A generation that has been bred from takes no more.
        """
        with self.pool.transaction():
            latest = self.latest_round()
            return [self._record(rating, overwrite, latest) for rating in ratings]

    def rating_count(self, after: int = 0) -> int:
        """Count the ratings of the generations that follow the one numbered `after`."""
        query = "SELECT count(*) FROM candidates JOIN ratings ON candidate = id WHERE brief = ? AND number > ?"
        return int(self._run(query, self.id, after)[0][0])

    def ratings(self, number: int | None = None) -> list[Rating]:
        """Return the ratings of one generation or of all, oldest first."""
        query = (
            "SELECT ratings.* FROM candidates JOIN ratings ON candidate = id "
            "WHERE brief = ?1 AND (?2 IS NULL OR number = ?2) ORDER BY time, ticket, candidate"
        )
        return [Rating(*row) for row in self._run(query, self.id, number)]

    def tallies(self) -> list[tuple[int, int, str, int | None, int]]:
        """Return rows of generation, candidate, name, score and frequency. An unrated candidate's score is None."""
        return self._run(
            f"SELECT entrants.number, id, name, score, count(score) FROM {_ENTRANTS} LEFT JOIN ratings "
            "USING (candidate, number) WHERE brief = ? GROUP BY entrants.number, id, score",
            self.id,
        )

    def superseded(self) -> list[tuple[int, int, int]]:
        """Return rows of candidate, score and frequency, for raters who rated it again in a later generation."""
        return self._run(
            "SELECT candidate, score, count(*) FROM ("
            "SELECT candidate, score, number, max(number) OVER (PARTITION BY candidate, rater) AS last "
            "FROM candidates JOIN ratings ON candidate = id WHERE brief = ? AND rater != ''"
            ") WHERE number < last GROUP BY candidate, score",
            self.id,
        )

    def breed_next_round(self, current: Round, rng: Generator) -> bool:
        """Breed the generation after the given one, and return False if that has already been done.

        In one that was ended early, an unrated elite keeps its last scores, and an unrated newcomer counts as middling.
        """
        scores: dict[int, list[int]] = {}
        for number in (current.number - 1, current.number):
            rated = sorted(self.ratings(number))
            scores |= {key: [each.score for each in some] for key, some in groupby(rated, lambda r: r.candidate)}
        ids = [candidate for candidate in current.candidates if self.picture(candidate, moving=False) != b""]
        fitness = np.array([np.mean(scores.get(candidate, BEST_SCORE / 2)) for candidate in ids])
        parents = [self.creature(candidate) for candidate in ids]
        taken = [name for (name,) in self._run("SELECT name FROM candidates WHERE brief = ?", self.id)]
        creatures = evolution.next_generation(
            self.brief().settings, parents, fitness, rng, taken + self.pool.catalog.names()
        )
        with self.pool.transaction():
            if self.latest_round().number != current.number:
                return False
            self._add_round(current.number + 1, creatures, {p.name: i for p, i in zip(parents, ids, strict=True)})
            self.expire_films(current.number + 1)
        return True

    def _record(self, rating: Rating, overwrite: bool, latest: Round) -> Outcome:
        earlier = self._run(
            "SELECT ticket, score FROM ratings WHERE candidate = ?1 "
            "AND (ticket = ?2 OR (rater = ?3 AND rater != '' AND number = ?4)) ORDER BY ticket = ?2 DESC, time DESC",
            rating.candidate,
            rating.ticket,
            rating.rater,
            rating.number,
        )
        if earlier and (not overwrite or earlier[0][1] == rating.score):
            return Outcome.REPEATED
        if rating.number != latest.number or rating.candidate not in latest.candidates:
            return Outcome.LATE
        if not earlier:
            self._run("INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?)", *rating)
            return Outcome.NEW
        # The row keeps its ticket, because merging recognises a rating by its candidate and ticket.
        query = "UPDATE ratings SET score = ?, time = ? WHERE candidate = ? AND ticket = ?"
        self._run(query, rating.score, rating.time, rating.candidate, earlier[0][0])
        return Outcome.CHANGED

    def _add_round(self, number: int, creatures: Sequence[Creature], known: dict[str, int]) -> None:
        self._run("INSERT INTO heats (brief, number, started) VALUES (?, ?, ?)", self.id, number, time.time())
        next_id = "SELECT 1 + max(coalesce(max(id), 0), ?) FROM candidates"
        query = f"INSERT INTO candidates VALUES (({next_id}), ?, ?, ?) RETURNING id"
        removed = self.pool.store.setting(HIGHEST_REMOVED) or 0
        for creature in creatures:
            candidate = known.get(creature.name)
            if candidate is None:
                [(candidate,)] = self._run(query, removed, self.id, creature.name, pack(creature.to_document()))
            self._run("INSERT INTO entrants VALUES (?, ?)", candidate, number)


def _json(settings: CampaignSettings) -> str:
    return json.dumps(settings.to_document())
