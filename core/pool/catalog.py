"""The names and states of a pool's creatures. Kept creatures have unique names, ignoring case."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from beastwright.core.errors import PoolError, quoted
from beastwright.core.marks import folded
from beastwright.core.name_rules import clean_name, variants
from beastwright.core.pool.store import AMONG, PAGE_ROWS, Store


@dataclass(frozen=True, slots=True)
class Entry:
    """A creature's place in a pool. The id never changes and is never reused."""

    id: int
    name: str


class Catalog:
    def __init__(self, store: Store) -> None:
        self._store, self._run = store, store.run

    def where(self, condition: str, *values: object) -> list[Entry]:
        """Lists the creatures that meet an SQL condition, oldest first."""
        query = f"SELECT id, name FROM creatures WHERE {condition} ORDER BY id"
        return [Entry(*row) for row in self._run(query, *values)]

    def listed(self, state: str, containing: str = "") -> list[Entry]:
        """Lists the creatures in a state whose names contain a text, oldest first."""
        return [Entry(*row) for row in self._rows(state) if not containing or containing in folded(row[1])]

    def among(self, creature_ids: Sequence[int]) -> list[Entry]:
        """Lists those of them that are kept."""
        query = f"SELECT id, name FROM creatures INDEXED BY listing WHERE state = 'kept' AND id {AMONG}"
        return [Entry(*row) for row in self._store.run_in_pages(query, creature_ids)]

    def ids(self) -> list[int]:
        """Lists the ids of the kept creatures, oldest first."""
        [(ids,)] = self._run("SELECT json_group_array(id) FROM creatures WHERE state = 'kept'")
        return sorted(json.loads(ids))

    def find(self, name: str) -> Entry | None:
        return next(iter(self.where("state = 'kept' AND name_key = ?", folded(name))), None)

    def name(self, creature_id: int) -> str:
        return str(self._store.row("creatures", "name", creature_id)[0])

    def names(self) -> list[str]:
        [(names,)] = self._run("SELECT json_group_array(name) FROM creatures WHERE state = 'kept'")
        return list(json.loads(names))

    def free_name(self, name: str, owner: int | None = None) -> str:
        return next(each for each in variants(name) if (holder := self.find(each)) is None or holder.id == owner)

    def trash(self) -> list[Entry]:
        return self.listed("deleted")

    def has_trash(self) -> bool:
        """The creatures that Undo has hidden count too, because a purge erases them."""
        return bool(self._run("SELECT 1 FROM creatures WHERE state IN ('deleted', 'undone') LIMIT 1"))

    def state(self, creature_id: int) -> str:
        """Returns `kept`, `deleted`, `undone` or `purged`."""
        rows = self._run("SELECT state FROM creatures WHERE id = ?", creature_id)
        return str(rows[0][0]) if rows else "purged"

    def purged(self, creature_ids: Iterable[int]) -> set[int]:
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM creatures)"
        return {each for (each,) in self._run(query, json.dumps(list(creature_ids)))}

    def undone(self, creature_ids: Iterable[int]) -> list[Entry]:
        """Lists those of them that Undo has hidden."""
        return self.where(f"+state = 'undone' AND id {AMONG}", json.dumps(list(creature_ids)))

    def set_state(self, creature_id: int, state: str) -> None:
        """A creature that is kept again is numbered if its name has been taken."""
        with self._store.changing():
            self._update(creature_id, self.name(creature_id), state)

    def rename(self, creature_id: int, name: str) -> None:
        name = clean_name(name)
        with self._store.changing():
            holder = self.find(name)
            if holder and holder.id != creature_id:
                raise PoolError(f"This pool already has a creature called {quoted(holder.name)}. Choose another name.")
            if name != (before := self.name(creature_id)):
                self.remember_name(creature_id, before, renamed=True)
            self._update(creature_id, name, self.state(creature_id))

    def former_names(self, creature_id: int) -> dict[str, bool]:
        """Each name maps to True if the artist changed it, and to False if the pool had to number it."""
        rows = self._run("SELECT name, renamed FROM former_names WHERE creature = ?", creature_id)
        return {name: bool(renamed) for name, renamed in rows}

    def remember_name(self, creature_id: int, name: str, renamed: bool) -> None:
        query = "INSERT INTO former_names VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET renamed = renamed OR ?4"
        self._run(query, creature_id, name, folded(name), renamed)

    def set_names(self, creature_id: int, name: str, former: Mapping[str, bool]) -> None:
        """Replaces its name and its former names. The name is numbered if another creature has it."""
        with self._store.changing():
            self._run("DELETE FROM former_names WHERE creature = ?", creature_id)
            for each, renamed in former.items():
                self.remember_name(creature_id, each, renamed)
            self._update(creature_id, name, self.state(creature_id))

    def _rows(self, state: str) -> Iterator[tuple[int, str]]:
        query = "SELECT id, name FROM creatures WHERE state = ? AND id > ? ORDER BY id LIMIT ?"
        page = self._run(query, state, 0, PAGE_ROWS)
        yield from page
        while len(page) == PAGE_ROWS:
            self._store.check_cancelled()
            page = self._run(query, state, page[-1][0], PAGE_ROWS)
            yield from page

    def _update(self, creature_id: int, name: str, state: str) -> None:
        free = self.free_name(name, creature_id) if state == "kept" else name
        if free != name:
            self.remember_name(creature_id, name, renamed=False)
        query = "UPDATE creatures SET state = ?, name = ?, name_key = ? WHERE id = ?"
        self._run(query, state, free, folded(free), creature_id)
