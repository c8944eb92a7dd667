"""Finds a part of a genome by its key, which is the prefix of its flat genes: `leg.0.foot`.

The whole creature's key is empty.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from beastwright.core.anatomy.parts.torso_ends import carrying_torso
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.builders import ASYMMETRY
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.keys import is_within
from beastwright.core.genes.part import Part
from beastwright.core.genetics.part_names import is_hand, part_name
from beastwright.core.genetics.schema import CARRIED_TORSO, CREATURE


@dataclass(frozen=True, eq=False)
class PartCursor:
    """A cursor points to one part and knows its path from the root."""

    kind: PartType
    part: Part
    parent: "PartCursor | None" = None
    index: int = 0

    @property
    def key(self) -> str:
        if self.parent is None:
            return ""
        return f"{self.parent.key}.{self.kind.key_step(self.index)}".removeprefix(".")

    @property
    def root(self) -> Part:
        return self.parent.root if self.parent else self.part

    @property
    def siblings(self) -> tuple[Part, ...]:
        """Return every part of this type on the parent, including this one."""
        return self.parent.part.many(self.kind.name) if self.parent else (self.part,)

    @property
    def title(self) -> str:
        """Return the part's name for the user, which says which one it is if there are several."""
        count, label = len(self.siblings), part_name(self.kind, self.part)
        if self.kind.name == "hand" and self.parent and is_hand(self.parent.part):
            return "Palm"
        if count > 1 and self._on_spine:
            limbs, ends = label.lower(), {0: "Hind", count - 1: "Front"}
            if self.rank in ends:
                return f"{ends[self.rank]} {limbs}"
            return f"Middle {limbs}" if count == 3 else f"Middle {limbs} {self.rank}"
        stem = label.removesuffix("s")
        alike = sum(part_name(self.kind, each).removesuffix("s") == stem for each in self.siblings)
        return f"{label} {self.index + 1}" if alike > 1 or (count > 1 and self.kind.name == "tail") else label

    @property
    def noun(self) -> str:
        """Return what a sentence calls the part as a carrier. The root stands for the first torso."""
        return self.title.lower() if self.parent else "torso"

    @property
    def rank(self) -> int:
        """Return the part's order among its siblings, from 0. Limbs count from the hips."""
        if not self._on_spine:
            return self.index
        return sorted(range(len(self.siblings)), key=lambda index: self.siblings[index]["place"]).index(self.index)

    @property
    def pair(self) -> "PartCursor | None":
        """Return the part whose asymmetry gene enlarges this one: itself, or the limb that it ends."""
        candidates = (
            [self]
            if self.kind.name == "segment" or self.kind.attachment or not self.kind.visible
            else self.lineage()[-2:]
        )
        return next((cursor for cursor in candidates if ASYMMETRY.name in cursor.part.values), None)

    @property
    def _on_spine(self) -> bool:
        return self.kind.placed and len(self.lineage()) == 2

    @property
    def removable(self) -> bool:
        return isinstance(self.kind.count, Gene) and len(self.siblings) > self.kind.count.limits[0]

    @property
    def movable(self) -> bool:
        """A part with attachment genes can go anywhere, and an extra torso to either end."""
        return bool(self.kind.attachment) or (self.kind.fleshy and self.removable)

    @property
    def twinned(self) -> bool:
        """Return whether the part is a pair of limbs."""
        return self.kind.placed and copy_count(self.part) == 2

    @property
    def owner(self) -> "PartCursor":
        """Return the part that this one is a piece of, as a foot is of a leg, or else the part itself."""
        return self.parent.owner if self.parent and not (self.kind.attachment or self.kind.fleshy) else self

    @property
    def holder(self) -> "PartCursor | None":
        """Return the part that this one is seen to grow on. It is the parent, except for some parts of the root."""
        root = self.parent
        if root is None or root.parent:
            return root
        if (torso := carrying_torso(root.part, self.kind.name, self.index)) is not None:
            return root.child(CARRIED_TORSO, torso)
        on_first = self.kind.name in root.kind.guests or self.kind.name == "mouth"
        return root.child(root.kind.child_types["torso"]) if on_first else root

    def child(self, kind: PartType, index: int = 0) -> "PartCursor":
        return PartCursor(kind, self.part.many(kind.name)[index], self, index)

    def has_room_for(self, kind: PartType) -> bool:
        return isinstance(kind.count, Gene) and len(self.part.many(kind.name)) < kind.count.limits[1]

    def children(self) -> list["PartCursor"]:
        return [
            PartCursor(kind, part, self, index)
            for kind in self.kind.types_on(self.part)
            for index, part in enumerate(self.part.many(kind.name))
        ]

    def ranked_children(self) -> list["PartCursor"]:
        """Return the children in the order in which they are shown."""
        return sorted(self.children(), key=lambda child: (self.kind.types_on(self.part).index(child.kind), child.rank))

    def walk(self) -> Iterator["PartCursor"]:
        yield self
        for child in self.children():
            yield from child.walk()

    def lineage(self) -> list["PartCursor"]:
        """Return the cursors from the root down to this part."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def replaced(self, *parts: Part) -> Part:
        """Return the whole genome with `parts` in place of this one."""
        if self.parent is None:
            return parts[0]
        items = (*self.siblings[: self.index], *parts, *self.siblings[self.index + 1 :])
        return self.parent.replaced(self.parent.part.with_parts(**{self.kind.name: items}))


def nearest_cursor(root: Part, key: str) -> PartCursor:
    """Find the part with this key or, if there is none, its nearest existing ancestor."""
    cursor = PartCursor(CREATURE, root)
    while inner := next((child for child in cursor.children() if is_within(key, child.key)), None):
        cursor = inner
    return cursor


def cursor_at(root: Part, key: str) -> PartCursor:
    cursor = nearest_cursor(root, key)
    if cursor.key != key:
        raise GeneError(f"This creature has no part {quoted(key)}. Select another part.")
    return cursor


def cursors_of_type(root: Part, kind_key: str) -> list[PartCursor]:
    """Find every part of one type. A type's key has no indices, as in `leg.foot`."""
    cursors = [PartCursor(CREATURE, root)]
    for name in filter(None, kind_key.split(".")):
        cursors = [child for cursor in cursors for child in cursor.children() if child.kind.name == name]
    return cursors
