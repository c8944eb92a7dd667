"""What an artist has said of the creatures in a pool: stars, tags and notes."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from beastwright.core.errors import PoolError
from beastwright.core.pool.store import Store, folded

MOST_STARS = 5
_LONGEST_NOTE, _LONGEST_TAG, _MOST_TAGS = 10_000, 60, 100


@dataclass(frozen=True)
class Mark:
    stars: int = 0
    tags: tuple[str, ...] = ()
    note: str = ""


def tags_in(text: str) -> tuple[str, ...]:
    """Commas part them. Each is kept once, ignoring case."""
    return distinct(" ".join(word.strip().lstrip("#").split()) for word in text.split(","))


def distinct(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({folded(tag): tag for tag in reversed(list(tags)) if tag}.values(), key=folded))


class Marks:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, creature_id: int) -> Mark:
        rows = self._store.run("SELECT stars, note FROM marks WHERE creature = ?", creature_id)
        stars, note = rows[0] if rows else (0, "")
        tags = self._store.run("SELECT tag FROM tags WHERE creature = ? ORDER BY tag_key", creature_id)
        return Mark(stars, tuple(tag for (tag,) in tags), note)

    def stars(self) -> dict[int, int]:
        """Of every creature that has any."""
        return dict(self._store.run("SELECT creature, stars FROM marks WHERE stars"))

    def set(self, marks: Mapping[int, Mark]) -> None:
        run = self._store.run
        with self._store.changing():
            for creature_id, mark in marks.items():
                _check(mark)
                before = self.of(creature_id)
                run("INSERT OR IGNORE INTO marks (creature) VALUES (?)", creature_id)
                run("UPDATE marks SET note = ? WHERE creature = ?", _storable(mark.note), creature_id)
                if mark.stars != before.stars:
                    run(
                        "UPDATE marks SET stars = ?, rated = ? WHERE creature = ?", mark.stars, time.time(), creature_id
                    )
                run("DELETE FROM tags WHERE creature = ?", creature_id)
                for tag in distinct(mark.tags):
                    run("INSERT INTO tags VALUES (?, ?, ?)", creature_id, folded(tag), _storable(tag))


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _check(mark: Mark) -> None:
    if not 0 <= mark.stars <= MOST_STARS:
        raise PoolError(f"A creature cannot have {mark.stars} stars. Give it 0 to {MOST_STARS}.")
    if len(mark.note) > _LONGEST_NOTE:
        raise PoolError(f"That note is over the limit of {_LONGEST_NOTE:,} characters. Shorten it.")
    if len(mark.tags) > _MOST_TAGS or any(len(tag) > _LONGEST_TAG for tag in mark.tags):
        raise PoolError(
            f"A creature has at most {_MOST_TAGS} tags, of {_LONGEST_TAG} characters. Part them with commas."
        )
