"""The genome, which is a tree of parts that holds one value for every gene."""

import difflib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from beastwright.core.anatomy.census import MAX_DEPTH, MAX_JOINTS, excess, too_deep, too_many_joints
from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.gene import Gene, PartType, Value
from beastwright.core.genes.joint_offsets import JointOffsets, is_offset, offset_genes, offsets_in
from beastwright.core.genes.part import Part
from beastwright.core.genes.part_cache import cached_by_part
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
        offsets = {key: genes[key] for key in filter(is_offset, genes)}
        reader = _Reader({key: value for key, value in genes.items() if key not in offsets} if offsets else genes)
        root = reader.part(CREATURE, "")
        if reader.unread:
            key = next(iter(reader.unread))
            near = difflib.get_close_matches(str(key)[:200], cls(root).genes(), n=1)
            hint = f"did you mean {near[0]}?" if near else "remove it."
            raise GeneError(f"{quoted(key)} is not a gene of this creature, going by its counts; {hint}")
        if problem := excess(root):
            raise GeneError(problem)
        return cls(root, offsets_in(offsets))

    def genes(self) -> dict[str, Value]:
        """Return every gene by its flat key. Optional genes at their defaults are left out."""
        return _genes_of(self.root) | offset_genes(self.joint_offsets)


@cached_by_part(2)  # A creature's document and its digest are made one after the other.
def _genes_of(root: Part) -> dict[str, Value]:
    return flat_genes(root, CREATURE)


def flat_genes(part: Part, kind: PartType) -> dict[str, Value]:
    """Return the genes of a part and its descendants, with keys relative to the part."""
    return _flatten(part, kind, "", {})


def part_from_genes(kind: PartType, genes: Mapping[str, object]) -> Part:
    """Read flat genes whose keys are relative to the part. A missing gene takes its default."""
    return _Reader(genes).part(kind, "")


def default_part(kind: PartType) -> Part:
    return part_from_genes(kind, {})


def labelled(part: Part, kind: PartType = CREATURE, prefix: str = "") -> Part:
    """Return a copy in which every part's `key` is set."""
    parts = {}
    for name, items in part.parts.items():
        inner = kind.child_types[name]
        parts[name] = tuple([labelled(item, inner, f"{prefix}{inner.key_step(i)}.") for i, item in enumerate(items)])
    return Part(part.values, parts, prefix[:-1])


def _flatten(part: Part, kind: PartType, prefix: str, genes: dict[str, Value]) -> dict[str, Value]:
    for gene in kind.genes:
        value = part.values[gene.name]
        if not gene.optional or value != gene.default:
            genes[prefix + gene.name] = gene.shown(value)
    for inner in kind.types_on(part) if kind.parts or part.parts else ():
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
        self._counted = defaultdict[str, set[str]](set)
        """Each part's prefix has the names of the types that are counted on it."""
        for key in genes:
            if isinstance(key, str) and key.endswith(".count"):
                carrier, dot, name = key.removesuffix(".count").rpartition(".")
                self._counted[carrier + dot].add(name)
        self._parts_read = 0

    def part(self, kind: PartType, prefix: str, depth: int = 0) -> Part:
        self._parts_read += 1
        if self._parts_read > _MOST_PARTS_READ:
            raise GeneError(too_many_joints())
        if depth > MAX_DEPTH:
            raise GeneError(f"at {prefix[:-1]}, {too_deep()}")
        values, parts, unread = {}, {}, self.unread
        for gene in kind.genes:
            key = prefix + gene.name
            values[gene.name] = gene.checked(unread.pop(key), key) if key in unread else gene.default
        counted = self._counted.get(prefix)
        guests = [each for name, each in kind.guests.items() if name in counted] if counted else ()
        for inner in (*kind.parts, *guests):
            count = kind.count_of(inner)
            if isinstance(count, Gene):
                key = f"{prefix}{inner.name}.count"
                count = int(count.checked(unread.pop(key), key) if key in unread else count.default)
            deeper = depth + bool(inner.attachment)
            parts[inner.name] = tuple(self.part(inner, f"{prefix}{inner.key_step(i)}.", deeper) for i in range(count))
        return Part(values, parts)
