"""Keeps SQLite from playing one file's rollback journal into another.

SQLite pairs a journal with its database by name alone. A pool that is killed while it saves leaves its journal, and a
backup that is then copied over the pool would be damaged by it. Each commit journals the first page, which holds the
file's change counter, and then adds one to that counter. So a file's own journal has its counter, or the one before.
The formats are described at https://sqlite.org/fileformat2.html.
"""

import struct
from contextlib import suppress
from pathlib import Path

from beastwright.core.files import free_path

_MAGIC = bytes.fromhex("d9d505f920a163d7")
_HEADER = struct.Struct(">8sIIIII")
_COUNTER, _COUNTER_COPY = 24, 92  # offsets in the database's header


def set_foreign_journal_aside(path: Path) -> None:
    """Renames a journal that lies beside `path` and was written for another file.

    Closing a file drops the process's POSIX locks on it, so no connection of this process may have `path` open.
    """
    journal = Path(f"{path}-journal")
    journalled = _journalled_counter(journal)
    if journalled is None:
        return
    own = path.exists() and (change_counter(path) - journalled) % 2**32 in (0, 1)
    if not own and _journalled_counter(journal) == journalled:  # otherwise another program is saving just now
        journal.rename(free_path(journal.with_name(f"{journal.name}.old")))


def change_counter(path: Path) -> int:
    with path.open("rb") as file:
        file.seek(_COUNTER)
        return int.from_bytes(file.read(4))


def set_change_counter(path: Path, counter: int) -> None:
    """Nothing may have the file open."""
    with path.open("r+b") as file:
        for offset in (_COUNTER, _COUNTER_COPY):
            file.seek(offset)
            file.write(counter.to_bytes(4))


def _journalled_counter(journal: Path) -> int | None:
    """Returns None if there is no journal, or it is not one that SQLite would play back, or it lacks the first page."""
    with suppress(FileNotFoundError, struct.error), journal.open("rb") as file:
        start = 0
        while True:  # a transaction that outgrew its cache has several segments
            file.seek(start)
            magic, records, _, _, sector, page = _HEADER.unpack(file.read(_HEADER.size))
            if magic != _MAGIC or not sector:
                break
            for record in range(records):
                file.seek(start + sector + record * (page + 8))
                number, counter = struct.unpack(f">I{_COUNTER}xI", file.read(_COUNTER + 8))
                if number == 1:
                    return int(counter)
            start += sector + -(-records * (page + 8) // sector) * sector
    return None
