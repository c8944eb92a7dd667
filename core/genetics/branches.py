"""Finds, adds and replaces the parts that hang from a genome's tree, wherever they are."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from beastwright.core.anatomy.symmetry import copy_count, symmetry_of
from beastwright.core.genes.builders import SYMMETRY
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.schema import CARRIED_TORSO, CREATURE

TreePath = tuple[tuple[str, int], ...]
"""Each step from the root has a type's name, and an index among the carrier's parts of that type."""


class Branch(NamedTuple):
    """A branch is a part that can be attached, or that can carry such parts."""

    path: TreePath
    kind: PartType
    part: Part
    carrier: PartType

    @property
    def on_torso(self) -> bool:
        return self.carrier is CREATURE or self.carrier is CARRIED_TORSO

    @property
    def at_home(self) -> bool:
        """A carried torso is home to the same types as the first."""
        return self.kind.name not in (CREATURE if self.on_torso else self.carrier).guests


def branches(part: Part, kind: PartType = CREATURE, path: TreePath = ()) -> Iterator[Branch]:
    """Yield each carrier before what it carries."""
    for name, items in part.parts.items():
        inner = kind.child_types[name]
        if inner.attachment or inner.fleshy or name == "torso":
            for index, item in enumerate(items):
                yield Branch(here := (*path, (name, index)), inner, item, kind)
                if item.parts:
                    yield from branches(item, inner, here)


def parts_by_type(root: Part) -> dict[str, list[Part]]:
    """Group every part by its type's key, such as `head.eye`, wherever it is. The root's key is empty."""
    found = defaultdict[str, list[Part]](list)
    waiting: list[tuple[PartType, tuple[Part, ...]]] = [(CREATURE, (root,))]
    while waiting:
        kind, parts = waiting.pop()
        found[kind.key] += parts
        for part in parts:
            for name, items in part.parts.items():
                waiting.append((kind.child_types[name], items))
    return found


def part_at(root: Part, path: TreePath) -> Part:
    for name, index in path:
        root = root.many(name)[index]
    return root


def replaced(root: Part, path: TreePath, *parts: Part) -> Part:
    """Return the genome with `parts` in place of the part at `path`. An index past the end appends them."""
    (name, index), rest = path[0], path[1:]
    items = root.many(name)
    new = (replaced(items[index], rest, *parts),) if rest else parts
    return root.with_parts(**{name: (*items[:index], *new, *items[index + 1 :])})


def attached(root: Part, carrier: TreePath, kind: PartType, part: Part) -> Part | None:
    """Return the genome with one more part on a carrier, or None if that has no room for another of the type."""
    count = len(part_at(root, carrier).many(kind.name))
    return replaced(root, (*carrier, (kind.name, count)), part) if count < kind.guest_count.limits[1] else None


def without(part: Part, name: str) -> Part:
    """Remove every part of one type from a part and its descendants."""
    lists = {key: tuple(without(item, name) for item in items) for key, items in part.parts.items() if key != name}
    return Part(part.values, lists)


def unit_of(kind: PartType) -> int:
    """Return how many parts a count of 1 stands for, which is 2 if the type comes in pairs."""
    return 2 if kind.by_name["symmetry"].default else 1


def with_copies(part: Part, count: int) -> Part:
    """Set how many copies a part has. More than two form a fan, unless they were a ring."""
    symmetry = {1: "single", 2: "mirror"}.get(count, "radial" if symmetry_of(part) == "radial" else "fan")
    return part.with_values(symmetry=SYMMETRY.choices.index(symmetry), repeat=max(count, 3))


def attached_like(kind: PartType, part: Part, model: Part) -> Part:
    """Give a part the attachment genes of another, which may be of a different type."""
    return part.with_values(**{gene.name: model.values.get(gene.name, gene.default) for gene in kind.attachment})


def attached_as_usual(kind: PartType, part: Part) -> Part:
    if kind.is_usual(part):
        return part
    return part.with_values(**{gene.name: gene.default for gene in kind.attachment})


def one_fewer(root: Part, branch: Branch) -> Part:
    """Remove one segment of a torso, one copy of a ring or a fan, one head or tail of a pair, or else the part."""
    part, copies = branch.part, copy_count(branch.part)
    if part.values.get("somites", 1) > 1:
        return replaced(root, branch.path, part.with_values(somites=part["somites"] - 1))
    fewest = 1 if branch.kind.bare_first and branch.at_home and not branch.kind.by_name["symmetry"].default else 3
    return replaced(root, branch.path, *((with_copies(part, copies - 1),) if copies > fewest else ()))
