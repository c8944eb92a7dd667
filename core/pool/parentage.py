"""Which creatures of a pool are the parents of which."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

from beastwright.core.digests import genome_digest
from beastwright.core.marks import folded
from beastwright.core.pool.store import Store

_FEWEST_SHARED = 10  # a child shares about 50 with a parent, and two strangers 5 at most
_NAMED = "(name_key = ?1 OR id IN (SELECT creature FROM former_names WHERE name_key = ?1))"
_DESCENDANTS = """WITH RECURSIVE line (id) AS (SELECT ? UNION SELECT child FROM parentage JOIN line ON parent = id)
    SELECT id FROM line"""


class Parent(NamedTuple):
    id: int
    name: str
    genes: str
    """The digest of its genome."""


class Parentage:
    def __init__(self, store: Store) -> None:
        self._store, self._run = store, store.run

    def of(self, child: int) -> dict[int, Parent]:
        """Returns those of its parents that the pool has, by their place among all of its parents."""
        query = (
            "SELECT position, id, name, genes FROM parentage JOIN creatures ON id = parent "
            "WHERE child = ? AND state != 'undone' ORDER BY position"
        )
        return {position: Parent(*parent) for position, *parent in self._run(query, child)}

    def names(self, creature_id: int) -> list[str]:
        return [parent.name for parent in self.of(creature_id).values()]

    def ids(self, creature_id: int) -> list[int]:
        return [parent.id for parent in self.of(creature_id).values()]

    def has_bred(self, creature_id: int) -> bool:
        query = "SELECT 1 FROM picks JOIN generations ON id = generation WHERE creature = ? AND NOT undone LIMIT 1"
        return bool(self._run(query, creature_id))

    def link(self, child: int, parents: Mapping[int, int]) -> None:
        """`parents` has their ids by their places."""
        for position, parent in parents.items():
            self._run("INSERT OR REPLACE INTO parentage VALUES (?, ?, ?)", child, position, parent)

    def await_parents(self, child: int, names: Sequence[str], genomes: Sequence[str]) -> None:
        """Notes the parents that are not linked, so that they can be linked when they arrive."""
        linked = self.of(child)
        for position, parent in enumerate(zip(names, genomes, strict=True)):
            if position not in linked:
                self._run("INSERT OR REPLACE INTO absent_parents VALUES (?, ?, ?, ?)", child, position, *parent)

    def find_parents(self, child: int, arrivals: Container[int]) -> None:
        """Links the parents that a creature's file named. `arrivals` are the creatures that came with it."""
        query = "SELECT position, name, genes FROM absent_parents WHERE child = ?"
        linked = self.of(child)
        for position, name, genes in self._run(query, child):
            if position in linked:
                continue
            line = {descendant for (descendant,) in self._run(_DESCENDANTS, child)}
            found = self._with_genome(name, genes, line) if genes else self._by_name(child, name, arrivals, line)
            if found is not None:
                self.link(child, {position: found})

    def awaiting(self, parent: int) -> list[int]:
        """Lists the creatures whose files named a parent with this one's genome."""
        query = "SELECT child FROM absent_parents JOIN creatures USING (genes) WHERE id = ?"
        return [child for (child,) in self._run(query, parent)]

    def _with_genome(self, name: str, genes: str, excluded: set[int]) -> int | None:
        namesakes = self._namesakes(name, excluded)
        for creature, current in namesakes.items():
            if current == genes:
                return creature
        for creature in namesakes:
            if genome_digest(self._store.document(creature).get("original", {})) == genes:
                return creature
        # It may have been renamed elsewhere. With the child's own genome, it could as well be a sibling.
        rows = self._run("SELECT id FROM creatures WHERE genes = ? AND state != 'undone' LIMIT 2", genes)
        return int(rows[0][0]) if len(rows) == 1 and rows[0][0] not in excluded else None

    def _by_name(self, child: int, name: str, arrivals: Container[int], excluded: set[int]) -> int | None:
        """An older file gives only a name. Among namesakes, the parent is the one whose genes the child has."""
        namesakes = list(self._namesakes(name, excluded))
        if len(namesakes) == 1 and namesakes[0] in arrivals:
            return namesakes[0]
        own = self._store.document(child)["genome"]
        shared = {
            creature: len(_measures(own) & _measures(self._store.document(creature)["genome"]))
            for creature in namesakes
        }
        best, *others = sorted(shared.values(), reverse=True) or [0]
        if best < _FEWEST_SHARED or best in others:
            return None
        return max(shared, key=shared.__getitem__)

    def _namesakes(self, name: str, excluded: set[int]) -> dict[int, str]:
        query = f"SELECT id, genes FROM creatures WHERE state = 'kept' AND {_NAMED} ORDER BY id"
        return {creature: genes for creature, genes in self._run(query, folded(name)) if creature not in excluded}


def _measures(genes: Mapping[str, Any]) -> set[tuple[str, float]]:
    """Returns the genes that have three decimals or more. Two creatures rarely share one by chance."""
    return {(key, value) for key, value in genes.items() if isinstance(value, float) and round(value, 2) != value}
