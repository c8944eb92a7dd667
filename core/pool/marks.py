"""The stars, tags and notes of the creatures in a pool."""

import time
from collections.abc import Mapping

from beastwright.core.marks import Mark, distinct, folded
from beastwright.core.pool.store import Store


class Marks:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of(self, creature_id: int) -> Mark:
        rows = self._store.run("SELECT stars, note FROM marks WHERE creature = ?", creature_id)
        stars, note = rows[0] if rows else (0, "")
        tags = self._store.run("SELECT tag FROM tags WHERE creature = ? ORDER BY tag_key", creature_id)
        return Mark(stars, tuple(tag for (tag,) in tags), note)

    def stars(self) -> dict[int, int]:
        """Maps the id of every creature that has stars to their number."""
        return dict(self._store.run("SELECT creature, stars FROM marks WHERE stars"))

    def rated(self, creature_id: int) -> float:
        """Returns the time that its stars were last changed, or 0."""
        rows = self._store.run("SELECT rated FROM marks WHERE creature = ?", creature_id)
        return float(rows[0][0]) if rows else 0.0

    def restore(self, creature_id: int, mark: Mark, rated: float) -> None:
        """Sets a mark together with the time that its stars were given."""
        with self._store.transaction():
            self.set({creature_id: mark})
            self._store.run("UPDATE marks SET rated = ? WHERE creature = ?", rated, creature_id)

    def set(self, marks: Mapping[int, Mark]) -> None:
        run = self._store.run
        with self._store.changing():
            for creature_id, mark in marks.items():
                mark.check()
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
