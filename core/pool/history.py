"""Reads a pool's history: the artist's picks and stars, and the family tree."""

from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Pool
from beastwright.core.pool.store import AMONG
from beastwright.core.preference.model import ChoiceRound, Evidence

PREFERENCES_RESET = "taste_since"
"""The setting that holds when the taste was last reset."""
_MOST_ROUNDS, _MOST_RATINGS, _LARGEST_GRID = 40, 300, 200
_LATEST_HOME = (
    "SELECT max(generation) FROM members JOIN generations ON id = generation "
    "WHERE creature = ? AND generation < ? AND NOT undone"
)
_NOTABLE = (
    "SELECT creature FROM marks WHERE stars "
    "UNION SELECT creature FROM picks JOIN generations ON id = generation WHERE NOT undone"
)


def evidence(pool: Pool, picks: Sequence[int] = ()) -> Evidence:
    """Collects the stars, and the generations that parents were picked from. `picks` are the latest parents."""
    run, since = pool.store.run, pool.store.setting(PREFERENCES_RESET) or 0
    query = "SELECT id FROM generations WHERE origin = 'bred' AND NOT undone AND created > ? ORDER BY id DESC LIMIT ?"
    past = [
        (creature, generation)
        for (generation,) in reversed(run(query, since, _MOST_ROUNDS))
        for (creature,) in run("SELECT creature FROM picks WHERE generation = ?", generation)
    ]
    chosen: dict[int, set[int]] = {}
    for creature, before in (*past, *((pick, 2**62) for pick in picks)):
        if (home := run(_LATEST_HOME, creature, before)[0][0]) is not None:
            chosen[home] = chosen.pop(home, set()) | {creature}
    rounds = []
    for home, picked in list(chosen.items())[-_MOST_ROUNDS:]:
        shown = run("SELECT creature FROM members WHERE generation = ? ORDER BY position LIMIT ?", home, _LARGEST_GRID)
        members = sorted(picked.union(creature for (creature,) in shown))
        rounds.append(ChoiceRound(pool.documents.features(members), np.isin(members, list(picked))))
    query = "SELECT creature, stars FROM marks WHERE stars AND rated > ? ORDER BY rated DESC LIMIT ?"
    stars = dict(run(query, since, _MOST_RATINGS))
    latest = run("SELECT id FROM creatures WHERE state = 'kept' ORDER BY id DESC LIMIT ?", _LARGEST_GRID)
    usual = (
        np.vstack([choice.features for choice in rounds]) if rounds else pool.documents.features([i for (i,) in latest])
    )
    parents = list(picks) or [creature for creature, generation in past if generation == past[-1][1]]
    rated, features = np.array(list(stars.values()), float), pool.documents.features
    return Evidence(rounds, features(list(stars)), rated, usual, features(parents))


class FamilyRow(NamedTuple):
    generation: int
    number: int
    """Generations are numbered from 1."""
    origin: str
    members: list[Entry]


class Family(NamedTuple):
    rows: list[FamilyRow]
    parents: dict[int, list[int]]
    places: dict[int, tuple[int, int]]
    """Each creature's row, and its place in that row."""


def family(pool: Pool, everyone: bool = True, also: int | None = None) -> Family:
    """Each creature stands in the first generation that has it.

    Without `everyone`, it has only those that have been bred from or starred, and all of the generation `also`.
    """
    origins = dict(pool.store.run("SELECT id, origin FROM generations WHERE NOT undone ORDER BY id"))
    members = _first_members(pool, origins, everyone, also)
    placed, parents = {entry.id for row in members.values() for entry in row}, defaultdict(list)
    query = f"SELECT child, parent FROM parentage WHERE child {AMONG} ORDER BY child, position"
    for child, parent in pool.store.run_in_pages(query, sorted(placed)):
        if parent in placed:
            parents[child].append(parent)
    rows = [
        FamilyRow(generation, number, origin, entries)
        for number, (generation, origin) in enumerate(origins.items(), 1)
        for entries in _by_descent(members.get(generation, []), parents)
    ]
    places = {entry.id: (line, index) for line, row in enumerate(rows) for index, entry in enumerate(row.members)}
    return Family(rows, dict(parents), places)


def _first_members(pool: Pool, generations: Container[int], everyone: bool, also: int | None) -> dict[int, list[Entry]]:
    """Returns the members of each generation, in order, that no earlier one has."""
    if everyone:
        entries, notable = pool.entries(), None
    else:
        notable = {creature for (creature,) in pool.store.run(_NOTABLE)}
        shown = pool.store.run("SELECT creature FROM members WHERE generation = ?", also)
        entries = pool.catalog.among(sorted(notable.union(creature for (creature,) in shown)))
    unplaced, found = {entry.id: entry for entry in entries}, defaultdict(list)
    query = f"SELECT creature, generation, position FROM members WHERE creature {AMONG} ORDER BY creature, generation"
    for creature, generation, position in pool.store.run_in_pages(query, list(unplaced)):
        wanted = notable is None or creature in notable or generation == also
        if wanted and generation in generations and creature in unplaced:
            found[generation].append((position, unplaced.pop(creature)))
    return {generation: [entry for _, entry in sorted(row, key=itemgetter(0))] for generation, row in found.items()}


def _by_descent(entries: list[Entry], parents: dict[int, list[int]]) -> list[list[Entry]]:
    """A family that was added all at once gets a row for each of its generations, the oldest first."""
    by_id, depths = {entry.id: entry for entry in entries}, dict[int, int]()
    within = {child: [parent for parent in parents.get(child, ()) if parent in by_id] for child in by_id}
    if not any(within.values()):
        return [entries] if entries else []
    with suppress(CycleError):
        for child in TopologicalSorter(within).static_order():
            depths[child] = max((depths[parent] + 1 for parent in within[child]), default=0)
    rows = defaultdict(list)
    for entry in entries:
        rows[depths.get(entry.id, 0)].append(entry)
    return [rows[depth] for depth in sorted(rows)]
