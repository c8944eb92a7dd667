"""One connection to a pool's file, which threads may share."""

import json
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from beastwright.core.creature import Creature
from beastwright.core.errors import CreatureGoneError, PoolError
from beastwright.core.files import MAX_JSON_BYTES
from beastwright.core.pool import database

PAGE_ROWS = 2000
"""A long read takes so many rows at a time, so that other threads and programs can use the pool in between."""
AMONG = "IN (SELECT value FROM json_each(?1))"
"""This SQL tests for being in the JSON array that is a query's first parameter."""
_MOST_DECODED = 60


class ReadCancelled(PoolError):
    """A read was given up between two of its pages."""


class Store:
    def __init__(self, path: Path, mode: database.Mode, cancelled: Callable[[], bool] | None) -> None:
        self.path, self.lock = path, threading.RLock()
        self._connection = database.connect(path, mode, cancelled)
        self.upgrade_note = self._connection.upgrade_note
        self.decoded = lru_cache(_MOST_DECODED)(self._decode)
        """Checking every gene is most of the cost of reading a creature, so the latest few are cached."""
        self._thread = threading.local()
        self.changes = 0
        """It goes up whenever a list of creatures may have become out of date."""

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock, database.reported(self.path), database.transaction(self._connection):
            yield

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Starts a transaction that changes which creatures there are, or what they are like."""
        with self.transaction():
            self.changes += 1
            yield

    def run(self, query: str, *values: object) -> list[Any]:
        with self.lock, database.reported(self.path):
            return self._connection.execute(query, values).fetchall()

    def run_in_pages(self, query: str, ids: Sequence[int], *values: object) -> Iterator[Any]:
        """Yields the rows of a query whose first parameter is a JSON array of some of the `ids`."""
        for start in range(0, len(ids), PAGE_ROWS):
            if start:
                self.check_cancelled()
            yield from self.run(query, json.dumps(list(ids[start : start + PAGE_ROWS])), *values)

    @contextmanager
    def cancellable(self, cancelled: Callable[[], bool]) -> Iterator[None]:
        """Within it, this thread's long reads raise `ReadCancelled` once they are `cancelled`."""
        self._thread.cancelled = cancelled
        try:
            yield
        finally:
            del self._thread.cancelled

    def check_cancelled(self) -> None:
        if getattr(self._thread, "cancelled", bool)():
            raise ReadCancelled(f"Reading {self.path} was cancelled.")

    def row(self, table: str, columns: str, row_id: int) -> Any:
        rows = self.run(f"SELECT {columns} FROM {table} WHERE id = ?", row_id)
        if not rows and table == "creatures":
            raise CreatureGoneError(
                f"That creature is not in {self.path.name} now. Emptying the trash may have erased it."
            )
        if not rows:
            raise PoolError(f"{self.path} has no number {row_id} among its {table}.")
        return rows[0]

    @contextmanager
    def blob(self, table: str, column: str, row_id: int) -> Iterator[Any]:
        """Opens a large value as a file, so that only a part of it need be read."""
        with (
            self.lock,
            database.reported(self.path),
            self._connection.blobopen(table, column, row_id, readonly=True) as file,
        ):
            yield file

    def document(self, creature_id: int) -> Any:
        """Returns a creature's stored JSON, unchecked."""
        return self.unpack(self.row("creatures", "document", creature_id)[0])

    def setting(self, key: str) -> Any:
        """Returns a JSON value that is kept with the pool, or None."""
        rows = self.run("SELECT value FROM settings WHERE key = ?", key)
        try:
            return json.loads(rows[0][0]) if rows else None
        except ValueError as error:
            raise database.damaged(self.path) from error

    def set_setting(self, key: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def revision(self) -> int:
        """The number changes whenever another program has saved to the pool."""
        return int(self.run("PRAGMA data_version")[0][0])

    def _decode(self, packed: bytes) -> Creature:
        return Creature.from_document(self.unpack(packed), str(self.path))

    def unpack(self, packed: bytes) -> Any:
        try:
            if len(text := zlib.decompressobj().decompress(packed, MAX_JSON_BYTES + 1)) > MAX_JSON_BYTES:
                raise PoolError(
                    f"{self.path} holds a creature that is over the limit of 16 MB. Restore it from a copy."
                )
            return json.loads(text)
        except (zlib.error, ValueError, TypeError) as error:
            raise database.damaged(self.path) from error


def pack(document: dict[str, Any]) -> bytes:
    text = json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode()
    if len(text) > MAX_JSON_BYTES:
        raise PoolError(f"{document['name']} would be over the limit of 16 MB. Delete some of its keys or clips.")
    return zlib.compress(text, 3)
