"""Backing a pool up, and merging one into another."""

import os
import secrets
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Generator
from contextlib import closing, suppress
from itertools import chain, count
from pathlib import Path

from beastwright.core.creature import Creature
from beastwright.core.errors import PoolError
from beastwright.core.files import explained
from beastwright.core.pool import database
from beastwright.core.pool.briefs import brief_key, insert_brief
from beastwright.core.pool.marks import Mark, distinct
from beastwright.core.pool.pool import Pool


def back_up(source: Path, path: Path) -> None:
    """A whole copy as of one moment, even while the pool is in use. It replaces nothing but another pool."""
    database.check_header(source, create=False)
    with explained(path, "write"):
        if path.exists():
            if path.samefile(source):
                raise PoolError(f"{path} is the pool itself. Choose another name for its backup.")
            database.check_header(path, create=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.parent / f".{secrets.token_hex(6)}.part"
        try:
            _copy(source, scratch, path)
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            with suppress(OSError):
                scratch.unlink()


def _copy(source: Path, target: Path, blamed: Path) -> None:
    with database.reported(source), closing(sqlite3.connect(source, timeout=10)) as original:
        original.execute("SELECT count(*) FROM sqlite_master")
        with database.reported(blamed), closing(sqlite3.connect(target)) as copy:
            original.backup(copy)


def merge(pool: Pool, path: Path) -> Generator[int | None, None, None]:
    """Adds another pool's generations, with their parentage, marks, meshes and trash, and its briefs. It is unchanged.

    Each generation is one transaction, and its new id is yielded, or None if the pool had it already. So a merge
    that was cut short can simply be done again.
    """
    database.check_header(path, create=False)
    if path.samefile(pool.path):
        raise PoolError(f"{path} is this same pool. Choose another.")
    with tempfile.TemporaryDirectory() as folder:
        _copy(path, copy := Path(folder) / "other.pool", copy)
        try:
            with Pool(copy) as other:
                merger = _Merger(pool, other)
                for row in other.store.run("SELECT id, origin, created FROM generations WHERE NOT undone ORDER BY id"):
                    yield merger.generation(*row)
                for (brief,) in other.store.run("SELECT id FROM briefs ORDER BY id"):
                    _merge_brief(pool, other, brief)
                    yield None
        except PoolError as error:
            raise PoolError(str(error).replace(str(copy), str(path))) from error


def _merge_brief(pool: Pool, other: Pool, theirs: int) -> None:
    """Unless the pool has all of its ratings, it is added whole with a link of its own, beside any of the same text."""
    run, read = pool.store.run, other.store.run
    [(text, terms, created)] = read("SELECT text, terms, created FROM briefs WHERE id = ?", theirs)
    listing = "SELECT ticket FROM ratings JOIN candidates ON id = candidate WHERE brief = ?"
    tickets = set(read(listing, theirs))
    with pool.transaction():
        if any(tickets <= set(run(listing, b)) for (b,) in run("SELECT id FROM briefs WHERE created = ?", created)):
            return
        texts = chain([text], (f"{text} ({number})" for number in count(2)))
        text = next(each for each in texts if not run("SELECT 1 FROM briefs WHERE text_key = ?", brief_key(each)))
        ours = insert_brief(pool.store, text, terms, created)
        for row in read("SELECT number, started, hurried FROM heats WHERE brief = ?", theirs):
            run("INSERT INTO heats VALUES (?, ?, ?, ?)", ours, *row)
        for old, *row in read("SELECT id, name, document FROM candidates WHERE brief = ? ORDER BY id", theirs):
            [(new,)] = run("INSERT INTO candidates VALUES (NULL, ?, ?, ?) RETURNING id", ours, *row)
            for table in ("entrants", "pictures", "ratings"):
                for _, *row in read(f"SELECT * FROM {table} WHERE candidate = ?", old):
                    run(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", new, *row)


def _holds(ours: Creature, theirs: Creature) -> bool:
    """Whether ours can stand for theirs with nothing lost. If not, theirs is added beside it."""
    posed_alike = not theirs.animation or ours.animation == theirs.animation
    return (
        ours.genome == theirs.genome
        and posed_alike
        and (not (ours.bound and theirs.bound) or ours.bound == theirs.bound)
    )


class _Merger:
    """Two pools that were once one know their common past by when each thing was created."""

    def __init__(self, pool: Pool, other: Pool) -> None:
        self._pool, self._other, self._ids = pool, other, dict[int, int]()
        self._born, self._made = defaultdict[float, list[int]](list), defaultdict[float, list[int]](list)
        for times, table, live in (
            (self._born, "creatures", "state != 'undone'"),
            (self._made, "generations", "NOT undone"),
        ):
            for number, created in pool.store.run(f"SELECT id, created FROM {table} WHERE {live}"):
                times[created].append(number)

    def generation(self, theirs: int, origin: str, created: float) -> int | None:
        run, read = self._pool.store.run, self._other.store.run
        listing = "SELECT creature FROM {} WHERE generation = ? ORDER BY position"
        with self._pool.store.changing():
            picks, members = (
                [self._creature(c) for (c,) in read(listing.format(t), theirs)] for t in ("picks", "members")
            )
            known = {creature for ours in self._made[created] for (creature,) in run(listing.format("members"), ours)}
            if not (fresh := [member for member in dict.fromkeys(members) if member not in known]):
                return None
            [(ours,)] = run("INSERT INTO generations (origin, created) VALUES (?, ?) RETURNING id", origin, created)
            for table, creatures in (("picks", picks), ("members", fresh)):
                for row in enumerate(creatures):
                    run(f"INSERT INTO {table} (generation, position, creature) VALUES (?, ?, ?)", ours, *row)
        return int(ours)

    def _creature(self, theirs: int) -> int:
        if theirs in self._ids:
            return self._ids[theirs]
        pool, other, creature = self._pool, self._other, self._other.with_mesh(theirs)
        [(created, state)] = other.store.run("SELECT created, state FROM creatures WHERE id = ?", theirs)
        alike = filter(None, (*self._born[created], pool.twin(creature)))
        ours = next((each for each in alike if _holds(pool.with_mesh(each), creature)), None)
        if ours is None:
            parents = [self._ids[parent] for parent in other.parent_ids(theirs) if parent in self._ids]
            ours = pool.insert(creature, parents, other.original(theirs), created)
            if state != "kept":
                pool.delete([ours])
        if creature.bound and not pool.with_mesh(ours).bound:
            pool.set_mesh(ours, creature.bound)
        if (given := other.marks.of(theirs)) != (mine := pool.marks.of(ours)):
            note = mine.note if given.note in mine.note else f"{mine.note}\n{given.note}".strip()
            pool.marks.set({ours: Mark(mine.stars or given.stars, distinct(mine.tags + given.tags), note)})
        self._ids[theirs] = ours
        return ours
