"""The state of the Design view and of the Blend view."""

from dataclasses import replace

from beastwright.app.state.document import Document
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.joint_offsets import JointOffsets
from beastwright.core.genes.part import Part
from beastwright.core.genetics import attaching, editing, preset_edits
from beastwright.core.genetics.attaching import Symmetry
from beastwright.core.genetics.breeding.crossover import morph
from beastwright.core.genetics.edit_history import EditHistory
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at, nearest_cursor
from beastwright.core.genetics.part_identity import identified
from beastwright.core.genetics.part_presets import PartPreset
from beastwright.core.pool.catalog import Entry
from beastwright.rig.animation.retargeting import retargeted
from beastwright.rig.rigged_body import build_rigged_body

_LEAST_WILDNESS = 0.2  # so that a re-roll always gives something new


class DesignSession:
    def __init__(self, document: Document, creature_id: int, versions: dict[int, EditHistory] | None = None) -> None:
        """`versions` has those of the creatures that were designed before, by id, and is added to."""
        self.document, self.creature = document, creature_id
        self._all_versions = {} if versions is None else versions
        self.selected = ""
        """It is a part's key. The empty key is the whole creature."""
        self.chosen = ""
        """A click on the palette adds to this part. It is the selected one, unless that was selected by being added."""
        self.trial: Part | None = None
        """The genome during a drag is shown, but not stored."""
        self.reload()

    def reload(self) -> None:
        """If the selected part has gone, the artist's last choice is selected, or else the part that carried that."""
        self.original = self.document.pool.documents.original(self.creature)
        self._versions = self._all_versions.setdefault(self.creature, EditHistory())
        self._genome = self.document.pool.creature(self.creature).genome
        self._versions.go_to(self._genome, self.original)
        self.stored = self._versions.current
        self.chosen = nearest_cursor(self.stored, self.chosen).key
        if nearest_cursor(self.stored, self.selected).key != self.selected:
            self.selected = self.chosen

    @property
    def root(self) -> Part:
        return self.trial or self.stored

    @property
    def cursor(self) -> PartCursor:
        """Every step of a drag starts from this, the selected part as it is stored."""
        return cursor_at(self.stored, self.selected)

    def genome_of(self, root: Part) -> Genome:
        """Returns a genome to show, which has the creature's moved joints."""
        return replace(self._genome, root=root)

    def earlier_cursors(self) -> list[PartCursor]:
        """Lists the selected part as it has been, from the oldest version to the stored one."""
        cursors = (nearest_cursor(root, self.selected) for root in self._versions.so_far)
        return [cursor for cursor in cursors if cursor.key == self.selected]

    def select(self, key: str) -> None:
        self.selected = self.chosen = nearest_cursor(self.stored, key).key

    def commit(self, label: str, root: Part, offsets: JointOffsets | None = None) -> None:
        """Stores one step of undo, in which poses, clips and painted weights follow their limbs.

        So do moved joints, unless `offsets` replaces them. A trial ends here, even if the change is refused.
        """
        self.trial = None
        genome = editing.validated(root)
        if genome.root != self.stored or offsets not in (None, self._genome.joint_offsets):
            root = identified(root, self.stored)
            edited = retargeted(self.document.creature_with_mesh(self.creature), self.stored, root)
            genome = Genome(genome.root, edited.genome.joint_offsets if offsets is None else offsets)
            self.document.editing.reshape(self.creature, label, replace(edited, genome=genome))
            self._versions.add(root)
        self.reload()

    def commit_part(self, label: str, cursor: PartCursor, chosen: str | None = None) -> None:
        """Stores the tree that a new or moved part is in, and selects that part.

        With `chosen`, that other part is the one that the palette adds to next.
        """
        self.commit(label, cursor.root)
        self.select(cursor.key if chosen is None else chosen)
        self.selected = cursor.key

    def add(self, parent_key: str, kind: PartType) -> None:
        self.commit_part(f"Add {kind.label}", attaching.add_child(cursor_at(self.stored, parent_key), kind))

    def attach(self, preset: PartPreset, symmetry: Symmetry) -> None:
        """Attaches to the chosen part. Parts attached in a row all go there, and not each on the one before."""
        new = preset_edits.clicked(preset, cursor_at(self.stored, self.chosen), symmetry, self.cursor)
        self.commit_part(f"Add {preset.title}", new, self.chosen)

    def duplicate(self) -> None:
        self.commit_part(f"Duplicate {self.cursor.title}", attaching.duplicate(self.cursor))

    def split_off(self) -> None:
        self.commit_part(f"Split {self.cursor.title}", attaching.split_off(self.cursor))

    def set_own_colour(self, wanted: bool) -> None:
        self.commit(f"{'Add' if wanted else 'Remove'} Own Colour", attaching.with_own_colour(self.cursor, wanted))

    def remove(self) -> None:
        """A segment hands the selection to its neighbour, and after any other part nothing is selected."""
        cursor = self.cursor
        if cursor.parent and cursor.removable:
            self.commit(f"Remove {cursor.title}", cursor.replaced())
            neighbour = f"{cursor.parent.key}.segment.{min(cursor.index, len(cursor.siblings) - 2)}"
            self.select(neighbour if cursor.kind.name == "segment" else "")

    def reroll(self) -> None:
        settings, cursor = self.document.settings, self.cursor
        wildness = max(settings.wildness, _LEAST_WILDNESS)
        root = editing.rerolled(cursor, settings.ranges, wildness, self.document.rng, settings.locks, settings.brief)
        self.commit(f"Re-roll {cursor.title}", root)

    def with_part_of(self, donor_id: int) -> Part:
        """Returns the genome as it would be with another creature's part in place of the selected one."""
        return editing.copy_part(self.cursor, self.document.pool.creature(donor_id).genome.root)

    def revert(self) -> None:
        if self.original:
            self.commit("Revert", self._versions.find(self.original), self.original.joint_offsets)

    def keep_as_copy(self) -> None:
        """The work goes on with the copy. The original keeps its mesh too, if that was bound to its first shape."""
        genome = self.original or self._genome
        first = self._versions.find(genome)
        reverted = retargeted(self.document.creature_with_mesh(self.creature), self.stored, first)
        if bound := reverted.bound:
            joints = build_rigged_body(genome).skeleton.positions
            reverted = replace(reverted, bound=bound if bound.was_bound_to(joints, genome.root["size"]) else None)
        self.creature = self.document.editing.keep_as_copy(self.creature, replace(reverted, genome=genome)).id
        self._versions.add(first)
        self.reload()


class BlendSession:
    """A creature part of the way from one to another. It is not in the pool until it is kept."""

    def __init__(self, document: Document, ends: tuple[int, int]) -> None:
        self.document, self.ends, self.fraction = document, ends, 0.5
        self._kept: int | None = None
        self.reload()

    def reload(self) -> None:
        self.creatures = [self.document.pool.creature(end) for end in self.ends]

    @property
    def genome(self) -> Genome:
        first, second = (creature.genome.root for creature in self.creatures)
        return Genome(morph(first, second, self.fraction))

    @property
    def kept(self) -> Entry | None:
        """It is the blend that was last kept, for as long as the pool has it."""
        return None if self._kept is None else self.document.pool.entry(self._kept)

    def keep(self) -> None:
        self._kept = self.document.adding.keep_blend(self.ends, self.fraction).id
