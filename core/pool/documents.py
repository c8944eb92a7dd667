"""Reads and edits the genomes and animation of a pool's creatures, and caches what search and taste read of them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.animation import Animation
from beastwright.core.creature import Creature
from beastwright.core.digests import digest, genome_digest
from beastwright.core.errors import PoolError
from beastwright.core.files import MAX_JSON_BYTES
from beastwright.core.genetics.analysis.feature_vector import DESCRIPTORS, VERSION, feature_vector
from beastwright.core.genetics.analysis.inventory import inventory
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.meshes import Meshes
from beastwright.core.pool.store import Store, pack
from beastwright.core.vectors import Floats

_MOST_ANIMATION_BYTES = MAX_JSON_BYTES - 2**20  # the rest is for the genome and the mark
_VECTOR_BYTES = 4 * len(DESCRIPTORS)
_CACHED_AT_ONCE = 250


class Documents:
    """Each edit first records the version that it replaces, so that a merge does not bring that back."""

    def __init__(self, store: Store, meshes: Meshes) -> None:
        self._store, self._run, self._meshes = store, store.run, meshes

    def stored(self, creature_id: int) -> Creature:
        """Its name and its parents' names are those that it was stored with."""
        uid, packed = self._store.row("creatures", "uid, document", creature_id)
        return replace(self._store.decoded(packed), id=uid)

    def original(self, creature_id: int) -> Genome | None:
        """Returns the genome that an edited creature arrived with, or None if it still has it."""
        document = self._store.document(creature_id)
        if "original" not in document:
            return None
        return Creature.from_document({**document, "genome": document["original"]}, str(self._store.path)).genome

    def set_genome(self, creature_id: int, genome: Genome) -> None:
        with self._store.changing():
            self._remember_version(creature_id)
            creature = self.stored(creature_id)
            original = self.original(creature_id) or creature.genome
            self._write(creature_id, replace(creature, genome=genome), None if genome == original else original.genes())
            self._run("UPDATE creatures SET genes = ? WHERE id = ?", genome_digest(genome.genes()), creature_id)
            self.cache_features(creature_id, packed_features(genome))

    def set_animation(self, creature_id: int, animation: Animation) -> None:
        if len(json.dumps(animation.to_fields(), separators=(",", ":"))) > _MOST_ANIMATION_BYTES:
            raise PoolError("This creature's poses and clips would be too large for a file. Delete some keys or clips.")
        with self._store.transaction():
            self._remember_version(creature_id)
            self.amend(creature_id, animation=animation)

    def set_mesh(self, creature_id: int, bound: PackedBinding | None, before: PackedBinding | None = None) -> None:
        with self._store.transaction():
            self._remember_version(creature_id)
            self._meshes.set(creature_id, bound, before)

    def amend(self, creature_id: int, **fields: Any) -> None:
        """Replaces fields other than the genome, and records no version."""
        self._write(
            creature_id, replace(self.stored(creature_id), **fields), self._store.document(creature_id).get("original")
        )

    def shapes(self, after: int = 0) -> dict[int, str]:
        """Maps each id above `after`, in order, to a text that changes whenever the genome or the mesh does."""
        meshes = "SELECT group_concat(digest) FROM mesh_digests WHERE creature = id"
        query = f"SELECT id, genes || coalesce(({meshes}), '') FROM creatures WHERE id > ? ORDER BY id"
        return dict(self._run(query, after))

    def version(self, creature_id: int) -> str:
        """Returns a digest of its genome, animation and mesh."""
        creature = self.stored(creature_id)
        return digest([creature.genome_digest, creature.animation.to_fields(), self._meshes.digests(creature_id)])

    def former_versions(self, creature_id: int) -> set[str]:
        return {each for (each,) in self._run("SELECT digest FROM former_versions WHERE creature = ?", creature_id)}

    def remember_versions(self, creature_id: int, versions: Iterable[str]) -> None:
        for version in versions:
            self._run("INSERT OR IGNORE INTO former_versions VALUES (?, ?)", creature_id, version)

    def features(self, creature_ids: Sequence[int]) -> Floats:
        """Returns their feature vectors (n, descriptors)."""
        rows = (row[:_VECTOR_BYTES] for row in self._cached(creature_ids))
        return np.frombuffer(b"".join(rows), "<f4").reshape(-1, len(DESCRIPTORS))

    def counts(self, creature_ids: Sequence[int], name: str) -> list[int]:
        """Returns how many each has of one of the names in an `inventory`."""
        entry = re.compile(rb";%b=(\d+)" % re.escape(name.encode()))
        return [
            int(found[1]) if (found := entry.search(row, _VECTOR_BYTES)) else 0 for row in self._cached(creature_ids)
        ]

    def _cached(self, creature_ids: Sequence[int]) -> Iterator[bytes]:
        """Whatever an earlier release did not cache is cached now."""
        query = "SELECT creature, data FROM json_each(?) JOIN portraits ON creature = value WHERE version = ?"
        found = dict(self._store.run_in_pages(query, creature_ids, VERSION))
        lacking = [creature_id for creature_id in creature_ids if creature_id not in found]
        for start in range(0, len(lacking), _CACHED_AT_ONCE):
            found |= self._cache_anew(lacking[start : start + _CACHED_AT_ONCE])
        return map(found.__getitem__, creature_ids)

    def _cache_anew(self, creature_ids: Sequence[int]) -> dict[int, bytes]:
        rows = {}
        for creature_id in creature_ids:
            self._store.check_cancelled()
            rows[creature_id] = packed_features(self.stored(creature_id).genome)
        # The pool may be read-only. A creature that was reshaped meanwhile has its own row already.
        query = (
            "INSERT INTO portraits VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET version = ?2, data = ?3 "
            "WHERE version != ?2"
        )
        with suppress(PoolError), self._store.transaction():
            for creature_id, row in rows.items():
                self._run(query, creature_id, VERSION, row)
        return rows

    def cache_features(self, creature_id: int, row: bytes) -> None:
        self._run("INSERT OR REPLACE INTO portraits VALUES (?, ?, ?)", creature_id, VERSION, row)

    def _remember_version(self, creature_id: int) -> None:
        self.remember_versions(creature_id, [self.version(creature_id)])

    def _write(self, creature_id: int, creature: Creature, original: Any) -> None:
        packed = pack(creature.to_document() | ({"original": original} if original else {}))
        self._run("UPDATE creatures SET document = ? WHERE id = ?", packed, creature_id)


def packed_features(genome: Genome) -> bytes:
    """The feature vector is followed by the inventory, as text."""
    listed = "".join(f";{name}={count}" for name, count in sorted(inventory(expressed(genome.root)).items()))
    return feature_vector(genome.root).astype("<f4").tobytes() + listed.encode()
