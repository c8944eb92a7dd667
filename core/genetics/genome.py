"""The genome, which is a tree of parts that holds one value for every gene."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from beastwright.core.errors import GeneError, quoted
from beastwright.core.genetics.gene import Gene, PartType, Value
from beastwright.core.genetics.schema import CREATURE, GENES

MAX_JOINTS = 1024


class Shift(NamedTuple):
    """A shift records how trait sliders have moved one gene."""

    start: float
    """This is the value before the first of those edits."""
    offset: float
    """They asked for this change, as a fraction of the default range. It may go past a limit."""
    end: float
    """This is the resulting value. The shift no longer applies once the gene has another."""


@dataclass(frozen=True, slots=True)
class Tracking:
    """Tracking lets edits to a part be reversed. It is neither stored nor inherited."""

    identity: str = ""
    shifts: Mapping[str, Shift] = field(default_factory=dict)
    """The keys are gene names."""
    spares: Mapping[str, tuple["Part", ...]] = field(default_factory=dict)
    """These parts were removed from the end of each list when its count was lowered."""


_UNTRACKED = Tracking()


@dataclass(frozen=True, slots=True)
class Part:
    """A part holds its gene values and its lists of child parts, both by short name."""

    values: Mapping[str, float]
    parts: Mapping[str, tuple["Part", ...]]
    key: str = field(default="", compare=False)
    """This is the prefix of its flat genes, such as `leg.0.foot`. Only `labelled` sets it."""
    tracking: Tracking = field(default=_UNTRACKED, compare=False, repr=False)

    @property
    def identity(self) -> str:
        return self.tracking.identity

    def __getitem__(self, name: str) -> float:
        return self.values[name]

    def chosen(self, key: str) -> str:
        """Return the name of this part's value for a choice gene, such as `wing.style`."""
        return GENES[key].choices[int(self[GENES[key].name])]

    def one(self, name: str) -> "Part":
        return self.parts[name][0]

    def many(self, name: str) -> tuple["Part", ...]:
        return self.parts[name]

    def with_values(self, **values: float) -> "Part":
        return Part({**self.values, **values}, self.parts, self.key, self.tracking)

    def with_parts(self, **parts: tuple["Part", ...]) -> "Part":
        return Part(self.values, {**self.parts, **parts}, self.key, self.tracking)

    def with_tracking(self, **changes: Any) -> "Part":
        return Part(self.values, self.parts, self.key, replace(self.tracking, **changes))


@dataclass(frozen=True, slots=True)
class Genome:
    """A genome holds everything that a creature inherits. Make one with `from_genes`."""

    root: Part

    @classmethod
    def from_genes(cls, genes: Mapping[str, object]) -> Self:
        """Read flat genes such as `leg.0.width`. A missing gene takes its default."""
        reader = _Reader(genes)
        root = reader.part(CREATURE, "")
        if reader.unread:
            key = next(iter(reader.unread))
            near = difflib.get_close_matches(str(key)[:200], cls(root).genes(), n=1)
            hint = f"did you mean {near[0]}?" if near else "remove it."
            raise GeneError(f"{quoted(key)} is not a gene of this creature, going by its counts; {hint}")
        if joint_count(root) > MAX_JOINTS:
            raise _too_many_joints()
        return cls(root)

    def genes(self) -> dict[str, Value]:
        """Return every gene by its flat key."""
        return flat_genes(self.root, CREATURE)


def flat_genes(part: Part, kind: PartType) -> dict[str, Value]:
    """Return the genes of a part and its descendants, with keys relative to the part."""
    return _flatten(part, kind, "", {})


def default_part(kind: PartType) -> Part:
    return _Reader({}).part(kind, "")


def labelled(part: Part, kind: PartType = CREATURE, prefix: str = "") -> Part:
    """Return a copy in which every part's `key` is set."""
    parts = {}
    for inner in kind.parts:
        items = part.parts[inner.name]
        starts = _prefixes(inner, prefix, len(items))
        parts[inner.name] = tuple(labelled(item, inner, start) for item, start in zip(items, starts, strict=True))
    return Part(part.values, parts, prefix[:-1])


def is_fish(root: Part) -> bool:
    return bool(root.many("fin")) and not root.many("leg")


def joint_count(root: Part) -> int:
    """Count the joints that the skeleton will have. Every chain has one for each segment, and a tip."""

    def chain(part: Part) -> int:
        return len(part.many("segment")) + 1

    root_spine_head_jaw = 1 + 7 + 2 + 2
    middle = root_spine_head_jaw + chain(root.one("neck")) + sum(map(chain, root.many("tail")))
    side = 2 * len(root.one("head").many("ear") + root.many("fin")) + sum(map(chain, root.many("tentacle")))
    side += sum(4 if leg.chosen("leg.style") == "biped" else 6 for leg in root.many("leg"))
    side += sum(chain(arm) + 1 + sum(map(chain, arm.many("finger"))) for arm in root.many("arm"))
    for wing in root.many("wing"):
        side += chain(wing) + sum(chain(segment.one("trailing")) for segment in wing.many("segment"))
    return middle + 2 * side


def _too_many_joints() -> GeneError:
    return GeneError(f"the creature is over the limit of {MAX_JOINTS:,} joints; use fewer limbs or segments.")


def _prefixes(kind: PartType, prefix: str, count: int) -> list[str]:
    return [f"{prefix}{kind.name}.{i}." if kind.numbered else f"{prefix}{kind.name}." for i in range(count)]


def _flatten(part: Part, kind: PartType, prefix: str, genes: dict[str, Value]) -> dict[str, Value]:
    for gene in kind.genes:
        genes[prefix + gene.name] = gene.shown(part.values[gene.name])
    for inner in kind.parts:
        items = part.parts[inner.name]
        if isinstance(inner.count, Gene):
            genes[f"{prefix}{inner.name}.count"] = len(items)
        for item, item_prefix in zip(items, _prefixes(inner, prefix, len(items)), strict=True):
            _flatten(item, inner, item_prefix, genes)
    return genes


class _Reader:
    """Builds parts from flat genes, and keeps the genes that no part asked for."""

    def __init__(self, genes: Mapping[str, object]) -> None:
        self.unread = dict(genes)
        self._segments = 0

    def part(self, kind: PartType, prefix: str) -> Part:
        self._segments += kind.name == "segment"
        if self._segments > MAX_JOINTS:
            raise _too_many_joints()
        values = {gene.name: self._take(gene, prefix + gene.name) for gene in kind.genes}
        parts = {}
        for inner in kind.parts:
            count = inner.count
            if isinstance(count, Gene):
                count = int(self._take(count, f"{prefix}{inner.name}.count"))
            parts[inner.name] = tuple(self.part(inner, start) for start in _prefixes(inner, prefix, count))
        return Part(values, parts)

    def _take(self, gene: Gene, key: str) -> float:
        return gene.checked(self.unread.pop(key), key) if key in self.unread else gene.default
