"""Brings a creature in from a file with all that the file holds, the artist's own mesh included."""

from dataclasses import replace
from typing import NamedTuple

from beastwright.core.creature import Creature
from beastwright.core.digests import digest
from beastwright.core.pool.additions import PackedCreature
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.pool import Pool
from beastwright.rig.importers.embedded_creature import SourceFile


class Imported(NamedTuple):
    creature: Creature
    note: str = ""
    """It says what could not be imported."""


def exported_from(pool: Pool, source: SourceFile) -> int | None:
    """Returns the id of the creature whose mesh the file was exported with, if the pool has it unchanged."""
    twin = pool.additions.twin(PackedCreature.of(source.creature()), by_id=True)
    pieces = set(pool.meshes.digests(twin).values()) - {digest(b"")} if twin else set()
    return twin if pieces and source.record and {f"mesh:{piece}" for piece in pieces} <= source.record.work else None


def with_recovered_mesh(source: SourceFile) -> Imported:
    """It takes a second or two, and loads the meshing libraries."""
    from beastwright.rig.binding.recover_from_export import recover_bound

    creature, path = source.creature(), source.path
    if (kind := path.suffix[1:].upper()) in ("FBX", "USD", "USDZ"):
        why = f"its weights are not read from {kind}. Bind the file to have the mesh again"
        return Imported(creature, f"The mesh in {path.name} is left out, because {why}.")
    if bound := recover_bound(path, creature.genome):
        return Imported(replace(creature, bound=bound))
    return Imported(creature, f"The mesh in {path.name} is left out, because it is posed and has no rig.")


def summary(count: int, log: ChangeLog) -> str:
    if known := count - len(log.added):
        return f"Added {len(log.added):,}. The pool had {known:,} already."
    return f"Added {count:,}."
