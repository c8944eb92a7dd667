"""Merges one pool into another. A merge only adds, and doing it again changes nothing."""

import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Generator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from beastwright.core.errors import PoolError, quoted
from beastwright.core.marks import Mark
from beastwright.core.pool import database
from beastwright.core.pool.additions import PackedCreature
from beastwright.core.pool.briefs import brief_key, insert_brief, read_brief, write_brief
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.pool import Pool

_AT_ONCE = 25  # creatures in one transaction, so that other programs never wait long


def merge(pool: Pool, path: Path, log: ChangeLog) -> Generator[None, None, None]:
    """Adds the creatures, generations and briefs of the pool at `path`, which is not changed.

    It yields after each transaction, and `log` then holds all that has been saved. A merge that was cut short is
    finished by doing it again.
    """
    with _snapshot(path) as other:
        if path.samefile(pool.path):
            raise PoolError(f"{path} is this same pool. Choose another.")
        merger, read = _Merger(pool, other), other.store.run
        ids = [theirs for (theirs,) in read("SELECT id FROM creatures WHERE state != 'undone' ORDER BY id")]
        for start in range(0, len(ids), _AT_ONCE):
            batch = [merger.read(theirs) for theirs in ids[start : start + _AT_ONCE]]
            with _logged(pool, log) as changes:
                for incoming in batch:
                    merger.add_creature(incoming, changes)
            yield None
        for start in range(0, len(ids), _AT_ONCE):
            with _logged(pool, log) as changes:
                for theirs in ids[start : start + _AT_ONCE]:
                    merger.link_parents(theirs, changes)
            yield None
        for row in read("SELECT id, origin, created FROM generations WHERE NOT undone ORDER BY id"):
            with _logged(pool, log) as changes:
                merger.add_generation(changes, *row)
            yield None
        for (brief,) in read("SELECT id FROM briefs ORDER BY id"):
            with _logged(pool, log) as changes:
                _add_brief(pool, other, brief, changes)
            yield None


def summary(log: ChangeLog, other: str) -> str:
    counts = {"creature": len(log.added), "generation": len(log.generations), "brief": len(log.briefs)}
    added = ", ".join(f"{number:,} {what if number == 1 else what + 's'}" for what, number in counts.items() if number)
    sentences = [f"Added {added} from {other}."] if added else []
    if updated := len(log.creatures) - len(log.added):
        sentences.append(f"Updated {updated:,} that this pool had.")
    return " ".join(sentences) or f"There was nothing to add from {other}."


@contextmanager
def _snapshot(path: Path) -> Generator[Pool, None, None]:
    """Yields a private copy, which no other program changes while it is read."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "other.pool"
        original = database.connect(path, "read")
        with closing(original), database.reported(copy), closing(sqlite3.connect(copy)) as target:
            original.backup(target)
        try:
            with Pool(copy, read_only=True) as other:
                yield other
        except PoolError as error:
            raise PoolError(str(error).replace(str(copy), str(path))) from error


@contextmanager
def _logged(pool: Pool, log: ChangeLog) -> Generator[ChangeLog, None, None]:
    """Starts a transaction whose changes reach `log` only once they are saved."""
    changes = ChangeLog()
    with pool.store.changing():
        yield changes
    log.extend(changes)


class _Incoming(NamedTuple):
    id: int
    """Its id in the other pool."""
    creature: PackedCreature
    """It comes without its mesh, which is read only if it is needed."""
    created: float
    state: str


class _Merger:
    """Creation times identify the creatures and generations that two copies of one pool share."""

    def __init__(self, pool: Pool, other: Pool) -> None:
        self._pool, self._other, self._ids = pool, other, dict[int, int]()
        self._name = pool.catalog.name
        self._matched: set[int] = set()
        self._born = defaultdict[float, list[int]](list)
        for ours, created in pool.store.run("SELECT id, created FROM creatures WHERE state != 'undone' ORDER BY id"):
            self._born[created].append(ours)

    def read(self, theirs: int) -> _Incoming:
        other = self._other
        [(created, state)] = other.store.run("SELECT created, state FROM creatures WHERE id = ?", theirs)
        creature = PackedCreature.of(other.creature(theirs), other.documents.original(theirs))
        return _Incoming(theirs, creature._replace(mark=other.marks.of(theirs)), created, state)

    def add_creature(self, incoming: _Incoming, log: ChangeLog) -> None:
        pool, other = self._pool, self._other
        relatives = self._relatives(incoming)
        ours = next((each for each in relatives if self._can_hold(each, incoming)), None)
        version = other.documents.version(incoming.id)
        superseded = [each for each in relatives if version in pool.documents.former_versions(each)]
        if superseded and (ours is None or (ours in superseded and pool.documents.version(ours) != version)):
            ours = ours or superseded[0]
            log.notes.append(f"{self._name(ours)}: Kept as it is. The other pool has an earlier version of it.")
            self._update(ours, incoming, log, marks_only=True)
        elif ours is None:
            ours = self._insert(incoming, log)
            if relatives:
                log.notes.append(
                    f"{self._name(relatives[0])}: The other pool has another version of its shape, poses or mesh. "
                    f"It is added as {self._name(ours)}."
                )
        else:
            self._update(ours, incoming, log)
        self._ids[incoming.id] = ours
        self._matched.add(ours)

    def link_parents(self, theirs: int, log: ChangeLog) -> None:
        parentage, ours = self._pool.parentage, self._ids[theirs]
        linked, creature = parentage.of(ours), self._other.creature(theirs)
        parents = {place: self._ids[parent.id] for place, parent in self._other.parentage.of(theirs).items()}
        with self._pool.additions.relinking(ours, log):
            parentage.link(
                ours, {place: each for place, each in parents.items() if place not in linked and each != ours}
            )
            parentage.await_parents(ours, creature.parents, creature.parent_genomes)

    def add_generation(self, log: ChangeLog, theirs: int, origin: str, created: float) -> None:
        """A generation that both pools have gains the members that ours lacks."""
        run, read = self._pool.store.run, self._other.store.run
        listing = "SELECT creature FROM {} WHERE generation = ? ORDER BY position"
        picks, members = (
            [self._ids[each] for (each,) in read(listing.format(table), theirs) if each in self._ids]
            for table in ("picks", "members")
        )
        same = [ours for (ours,) in run("SELECT id FROM generations WHERE created = ? AND NOT undone", created)]
        known = {creature for ours in same for (creature,) in run(listing.format("members"), ours)}
        if not (fresh := [member for member in dict.fromkeys(members) if member not in known]):
            return
        ours = same[0] if same else self._pool.additions.begin_generation(origin, created, picks, log)
        surprising = read("SELECT creature FROM members WHERE generation = ? AND surprise", theirs)
        surprises = {self._ids.get(each) for (each,) in surprising}
        [(first,)] = run("SELECT coalesce(max(position) + 1, 0) FROM members WHERE generation = ?", ours)
        for position, member in enumerate(fresh, first):
            join = partial(run, "INSERT INTO members VALUES (?, ?, ?, ?)", ours, position, member, member in surprises)
            join()
            if same:
                leave = partial(run, "DELETE FROM members WHERE generation = ? AND position = ?", ours, position)
                log.record(join, leave, member)

    def _insert(self, incoming: _Incoming, log: ChangeLog) -> int:
        pool, other, state = self._pool, self._other, incoming.state
        creature = incoming.creature._replace(bound=other.meshes.of(incoming.id))
        if pool.store.run("SELECT 1 FROM purged WHERE uid = ?", creature.uid):
            if not (creature.mark or creature.bound):
                state = "deleted"
            where = "in the trash" if state == "deleted" else "among the creatures"
            log.notes.append(f"{creature.name}: It had been erased here. The other pool has it, so it is back {where}.")
        ours = pool.additions.insert(creature, incoming.created, log, state)
        pool.catalog.set_names(ours, creature.name, other.catalog.former_names(incoming.id))
        pool.documents.remember_versions(ours, other.documents.former_versions(incoming.id))
        if creature.mark:
            pool.marks.restore(ours, creature.mark, other.marks.rated(incoming.id))
        return ours

    def _relatives(self, incoming: _Incoming) -> list[int]:
        """Lists the creatures of ours that may be the same one, likeliest first."""
        pool, creature, born = self._pool, incoming.creature, self._born[incoming.created]
        query = "SELECT id FROM creatures WHERE uid = ? AND state != 'undone' ORDER BY state = 'deleted', id"
        same_id = [each for (each,) in pool.store.run(query, creature.uid)]
        found = [
            *(each for each in born if each in same_id),
            *born,
            *same_id,
            *filter(None, [pool.additions.twin(creature)]),
        ]
        genes = {each: pool.store.run("SELECT genes FROM creatures WHERE id = ?", each)[0][0] for each in found}
        return sorted(genes, key=lambda each: (genes[each] != creature.genes, each in self._matched))

    def _can_hold(self, ours: int, incoming: _Incoming) -> bool:
        """Tells whether ours can stand for theirs with nothing lost. If not, theirs is added beside it."""
        pool, mine, theirs = self._pool, self._pool.creature(ours), self._other.creature(incoming.id)
        our_mesh, their_mesh = pool.meshes.digests(ours), self._other.meshes.digests(incoming.id)
        has_animation, has_mesh = mine.animation.covers(theirs.animation), their_mesh in ({}, our_mesh)
        if mine.genome != theirs.genome:
            return has_animation and has_mesh and pool.documents.original(ours) == theirs.genome
        return (has_animation or theirs.animation.covers(mine.animation)) and (has_mesh or not our_mesh)

    def _update(self, ours: int, incoming: _Incoming, log: ChangeLog, marks_only: bool = False) -> None:
        pool, other, creature, gains = self._pool, self._other, incoming.creature, ChangeLog()
        self._follow_rename(ours, incoming, gains)
        mark, stars = creature.mark, pool.marks.of(ours).stars
        rated_later = other.marks.rated(incoming.id) > pool.marks.rated(ours)
        if not stars and not rated_later:  # we have taken the stars off since
            mark = Mark(0, mark.tags, mark.note)
        if marks_only:
            pool.additions.absorb_mark(ours, mark, gains)
        else:
            bound = None if pool.meshes.digests(ours) else other.meshes.of(incoming.id)
            pool.additions.absorb(ours, creature._replace(mark=mark, bound=bound), gains)
        wanted = bool(gains) or (rated_later and mark.stars not in (0, stars))
        if wanted and incoming.state == "kept" and pool.catalog.state(ours) == "deleted":
            pool.additions.take_from_trash(ours, gains)
            gains.notes.append(f"{self._name(ours)}: Taken out of the trash, because the other pool has work on it.")
        log.extend(gains)

    def _follow_rename(self, ours: int, incoming: _Incoming, log: ChangeLog) -> None:
        """Their name is taken if they have renamed it since the name that it has here."""
        pool, mine, theirs = self._pool, self._name(ours), incoming.creature.name
        if mine == theirs:
            return
        our_past, their_past = pool.catalog.former_names(ours), self._other.catalog.former_names(incoming.id)
        we_renamed = any(our_past.values()) and mine not in their_past
        they_renamed = any(their_past.values()) and theirs not in our_past
        if they_renamed and not we_renamed:
            rename = partial(pool.catalog.set_names, ours)
            past = our_past | their_past | {mine: True}
            log.apply(ours, partial(rename, theirs, past), partial(rename, mine, our_past))
            log.notes.append(f"{mine}: Renamed to {self._name(ours)}, as in the other pool.")
        elif we_renamed == they_renamed and not _numbered_apart(mine, our_past, theirs, their_past):
            log.notes.append(f"{mine}: Kept its name. The other pool calls it {quoted(theirs, 200)}.")


def _numbered_apart(mine: str, our_past: dict[str, bool], theirs: str, their_past: dict[str, bool]) -> bool:
    """Tells whether the two names differ only because a pool had to number one name that they share."""
    ours, others = (
        {name, *(each for each, renamed in past.items() if not renamed)}
        for name, past in ((mine, our_past), (theirs, their_past))
    )
    return bool(ours & others)


def _add_brief(pool: Pool, other: Pool, theirs: int, log: ChangeLog) -> None:
    """Unless the pool has all of its ratings, it is added whole with a link of its own, beside any of the same text."""
    run, read = pool.store.run, other.store.run
    [(text, terms, created)] = read("SELECT text, terms, created FROM briefs WHERE id = ?", theirs)
    listing = "SELECT name, ticket, time FROM ratings JOIN candidates ON id = candidate WHERE brief = ?"
    ratings = read(listing, theirs)
    for (copy,) in run("SELECT id FROM briefs WHERE created = ?", created):
        times = {(name, ticket): time for name, ticket, time in run(listing, copy)}
        if all(times.get((name, ticket), -1) >= time for name, ticket, time in ratings):  # a score may be changed
            return
    texts = chain([text], (f"{text} ({number})" for number in count(2)))
    free = next(each for each in texts if not run("SELECT 1 FROM briefs WHERE text_key = ?", brief_key(each)))
    ours = insert_brief(pool.store, free, terms, created)
    add = partial(
        write_brief, pool.store, read_brief(other.store, theirs)._replace(brief=pool.store.row("briefs", "*", ours))
    )
    add()
    log.record(add, partial(run, "DELETE FROM briefs WHERE id = ?", ours))
    log.briefs.append(ours)
    if free != text:
        log.notes.append(f"Both pools have the brief {quoted(text)}. Theirs is added as {quoted(free)}.")
