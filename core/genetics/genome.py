"""The genome, which is a tree of parts that holds one value for every gene."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from beastwright.core.anatomy.census import MAX_DEPTH, MAX_JOINTS, excess, too_deep, too_many_joints
from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.gene import Gene, PartType, Value
from beastwright.core.genes.joint_offsets import JointOffsets, is_offset, offset_genes, offsets_in
from beastwright.core.genes.part import Part
from beastwright.core.genetics.schema import CREATURE

_MOST_PARTS_READ = 4 * MAX_JOINTS


@dataclass(frozen=True, slots=True)
class Genome:
    """A genome holds everything that a creature inherits. Make one with `from_genes`."""

    root: Part
    joint_offsets: JointOffsets = ()
    """These fit the skeleton to one mesh, so children do not inherit them."""

    @classmethod
    def from_genes(cls, genes: Mapping[str, object]) -> Self:
        """Read flat genes such as `leg.0.width`. A missing gene takes its default."""
        reader = _Reader({key: value for key, value in genes.items() if not is_offset(key)})
        root = reader.part(CREATURE, "")
        if reader.unread:
            key = next(iter(reader.unread))
            near = difflib.get_close_matches(str(key)[:200], cls(root).genes(), n=1)
            hint = f"did you mean {near[0]}?" if near else "remove it."
            raise GeneError(f"{quoted(key)} is not a gene of this creature, going by its counts; {hint}")
        if problem := excess(root):
            raise GeneError(problem)
        return cls(root, offsets_in(genes))

    def genes(self) -> dict[str, Value]:
        """Return every gene by its flat key. Optional genes at their defaults are left out."""
        return flat_genes(self.root, CREATURE) | offset_genes(self.joint_offsets)


def flat_genes(part: Part, kind: PartType) -> dict[str, Value]:
    """Return the genes of a part and its descendants, with keys relative to the part."""
    return _flatten(part, kind, "", {})


def default_part(kind: PartType) -> Part:
    return _Reader({}).part(kind, "")


def labelled(part: Part, kind: PartType = CREATURE, prefix: str = "") -> Part:
    """Return a copy in which every part's `key` is set."""
    parts = {
        name: tuple(labelled(item, inner, f"{prefix}{inner.key_step(index)}.") for index, item in enumerate(items))
        for name, items in part.parts.items()
        for inner in [kind.child_types[name]]
    }
    return Part(part.values, parts, prefix[:-1])


def _flatten(part: Part, kind: PartType, prefix: str, genes: dict[str, Value]) -> dict[str, Value]:
    for gene in kind.genes:
        value = part.values[gene.name]
        if not gene.optional or value != gene.default:
            genes[prefix + gene.name] = gene.shown(value)
    for inner in kind.types_on(part):
        items, count = part.many(inner.name), kind.count_of(inner)
        if isinstance(count, Gene) and (not count.optional or len(items) != count.default):
            genes[f"{prefix}{inner.name}.count"] = len(items)
        for index, item in enumerate(items):
            _flatten(item, inner, f"{prefix}{inner.key_step(index)}.", genes)
    return genes


class _Reader:
    """Builds parts from flat genes, and keeps the genes that no part asked for."""

    def __init__(self, genes: Mapping[str, object]) -> None:
        self.unread = dict(genes)
        self._counted = {key.removesuffix("count") for key in genes if isinstance(key, str) and key.endswith(".count")}
        self._parts_read = 0

    def part(self, kind: PartType, prefix: str, depth: int = 0) -> Part:
        self._parts_read += 1
        if self._parts_read > _MOST_PARTS_READ:
            raise GeneError(too_many_joints())
        if depth > MAX_DEPTH:
            raise GeneError(f"at {prefix[:-1]}, {too_deep()}")
        values = {gene.name: self._take(gene, prefix + gene.name) for gene in kind.genes}
        parts = {}
        for inner in (
            *kind.parts,
            *(each for name, each in kind.guests.items() if f"{prefix}{name}." in self._counted),
        ):
            count = kind.count_of(inner)
            if isinstance(count, Gene):
                count = int(self._take(count, f"{prefix}{inner.name}.count"))
            deeper = depth + bool(inner.attachment)
            parts[inner.name] = tuple(self.part(inner, f"{prefix}{inner.key_step(i)}.", deeper) for i in range(count))
        return Part(values, parts)

    def _take(self, gene: Gene, key: str) -> float:
        return gene.checked(self.unread.pop(key), key) if key in self.unread else gene.default
