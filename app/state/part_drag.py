"""A part on its way over the body: a new one from the palette, a placed one, or a copy of a placed one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from beastwright.core.anatomy.symmetry import copy_count, symmetry_of
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.keys import is_within
from beastwright.core.genes.part import Part
from beastwright.core.genetics.attaching import Spot, Symmetry, can_carry, move_to
from beastwright.core.genetics.part_cursor import PartCursor, nearest_cursor
from beastwright.core.genetics.part_presets import PartPreset
from beastwright.core.genetics.preset_edits import dropped


@dataclass(frozen=True, eq=False)
class PartDrag:
    verb: str
    title: str
    root: Part
    kind: PartType
    part: Part
    dropped_at: Callable[[Spot], PartCursor]
    """It gives the part in the tree that a drop would make, or raises `GeneError`."""
    lifted: str | None = None
    """This is the key of a part that has left its place."""

    @classmethod
    def of_preset(cls, root: Part, preset: PartPreset, symmetry: Symmetry) -> Self:
        kind, part = preset.kind, preset.part_for(root)
        return cls("Add", preset.title, root, kind, part, lambda spot: dropped(preset, root, spot, symmetry))

    @classmethod
    def of_part(cls, cursor: PartCursor, symmetry: Symmetry, copy: bool) -> Self:
        def dropped_at(spot: Spot) -> PartCursor:
            return move_to(cursor, spot, symmetry, copy)

        verb, lifted = ("Copy", None) if copy else ("Move", cursor.key)
        return cls(verb, cursor.title, cursor.root, cursor.kind, cursor.part, dropped_at, lifted)

    def carriers(self, keys: Iterable[str]) -> dict[str, str]:
        """Map the parts whose skin it may be dropped on to the parts that would then carry it."""
        owners = {key: nearest_cursor(self.root, key).owner for key in keys}
        return {
            key: owner.key
            for key, owner in owners.items()
            if owner.kind.fleshy
            and not (self.lifted and is_within(key, self.lifted))
            and (can_carry(owner, self.kind, self.part) or owner.kind is self.kind)
        }


def describe(new: PartCursor) -> str:
    """Say how many of the part there would be, and on what."""
    assert new.parent
    if not new.kind.attachment:
        return f"At the {new.kind.chosen(new.part, 'end')}"
    if new.kind.name == "tail" and new.part.many("tail"):
        return new.title
    count = copy_count(new.part)
    how = {"single": "One", "mirror": "A pair", "radial": f"A ring of {count}", "fan": f"A fan of {count}"}
    return f"{how[symmetry_of(new.part)]} on the {new.parent.noun}"
