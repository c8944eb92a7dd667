"""Direct edits to a genome. A part is named by its key, which is the prefix of its flat genes: `leg.0.foot`.

The whole creature's key is empty. An edit may leave the ranges, but is held to the hard limits.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from numpy.random import Generator

from beastwright.core.errors import GeneError, quoted
from beastwright.core.genes.builders import ASYMMETRY
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.breeding.crossover import position
from beastwright.core.genetics.breeding.locks import with_part_from
from beastwright.core.genetics.breeding.mutation import widest_gap
from beastwright.core.genetics.breeding.population import generate
from beastwright.core.genetics.genome import Genome, default_part
from beastwright.core.genetics.part_identity import as_new
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.sampling.archetypes import archetype_names, load_archetype
from beastwright.core.genetics.schema import CREATURE, GENES

_DECIMALS = 4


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
    def siblings(self) -> tuple[Part, ...]:
        """Return every part of this type on the parent, including this one."""
        return self.parent.part.many(self.kind.name) if self.parent else (self.part,)

    @property
    def title(self) -> str:
        """Return the part's name for the user, which says which one it is if there are several."""
        count = len(self.siblings)
        if count > 1 and self._on_spine:
            limbs, ends = self.kind.label.lower(), {0: "Hind", count - 1: "Front"}
            if self.rank in ends:
                return f"{ends[self.rank]} {limbs}"
            return f"Middle {limbs}" if count == 3 else f"Middle {limbs} {self.rank}"
        return f"{self.kind.label} {self.index + 1}" if count > 1 else self.kind.label

    @property
    def rank(self) -> int:
        """Return the part's order among its siblings, from 0. Limbs count from the hips."""
        if not self._on_spine:
            return self.index
        return sorted(range(len(self.siblings)), key=lambda index: self.siblings[index]["place"]).index(self.index)

    @property
    def pair(self) -> "PartCursor | None":
        """Return the part whose asymmetry gene enlarges this one: itself, or the limb that it ends."""
        candidates = [self] if self.kind.name == "segment" else self.lineage()[-2:]
        return next((cursor for cursor in candidates if ASYMMETRY.name in cursor.part.values), None)

    @property
    def _on_spine(self) -> bool:
        return self.kind.placed and len(self.lineage()) == 2

    @property
    def removable(self) -> bool:
        return isinstance(self.kind.count, Gene) and len(self.siblings) > self.kind.count.limits[0]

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
    while matches := [child for child in cursor.children() if f"{key}.".startswith(f"{child.key}.")]:
        cursor = matches[-1]  # `head.1` also starts with `head`.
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


def clamp(gene: Gene, value: float) -> float:
    low, high = gene.limits
    return min(max(round(value) if gene.whole else round(value, _DECIMALS), low), high)


def with_genes(cursor: PartCursor, values: Mapping[str, float]) -> Part:
    """Return the whole genome with some of one part's genes set by name."""
    genes = {gene.name: gene for gene in cursor.kind.genes}
    clamped = {name: clamp(genes[name], value) for name, value in values.items()}
    return cursor.replaced(cursor.part.with_values(**clamped))


def with_count(cursor: PartCursor, kind: PartType, count: float) -> Part:
    """Return the whole genome with `count` parts of one type under the cursor.

    Parts are added and removed at the end of the list. Removed parts come back before any new one is made.
    """
    wanted = int(clamp(kind.count, count)) if isinstance(kind.count, Gene) else kind.count
    spares = cursor.part.tracking.spares
    items = [*cursor.part.many(kind.name), *spares.get(kind.name, ())]
    while len(items) < wanted:
        items.append(as_new(_another(kind, items)))
    part = cursor.part.with_tracking(spares={**spares, kind.name: tuple(items[wanted:])})
    return cursor.replaced(part.with_parts(**{kind.name: tuple(items[:wanted])}))


def copy_part(cursor: PartCursor, donor: Part) -> Part:
    """Return the whole genome with this part replaced by the donor's nearest match.

    The part keeps its position and identity. A head also keeps its size, which is relative to the girth.
    """
    source = PartCursor(CREATURE, donor)
    for step in cursor.lineage()[1:]:
        matches = [child for child in source.children() if child.kind is step.kind]
        if not matches:
            raise GeneError(f"That creature has no {step.kind.label.lower()} to give. Choose another.")
        source = min(matches, key=lambda match: abs(_position(match) - _position(step)))
    kept = cursor.part.values.keys() & {"place", "size"} if len(cursor.lineage()) == 2 else ()
    part = source.part.with_values(**{name: cursor.part[name] for name in kept})
    return cursor.replaced(part.with_tracking(identity=cursor.part.identity))


def rerolled(cursor: PartCursor, ranges: Ranges, wildness: float, rng: Generator, locks: Collection[str] = ()) -> Part:
    """Return the whole genome with this part sampled anew, even if the ranges allow no such part.

    Asymmetry is kept, because only the artist sets it. Locked child parts are kept too.
    """
    if lock := next((step for step in cursor.lineage() if step.kind.key in locks), None):
        raise GeneError(f"{cursor.title} was not re-rolled. Unlock {lock.kind.label} in the Steer panel first.")
    counts = [step.kind.count for step in cursor.lineage() if isinstance(step.kind.count, Gene)]
    present = {gene.key: (1, max(ranges.of(gene)[1], 1)) for gene in counts if ranges.of(gene)[0] < 1}
    owners = [name for name in archetype_names() if cursors_of_type(load_archetype(name).genome.root, cursor.kind.key)]
    archetype = str(rng.choice(owners)) if present and owners else None
    ranges = replace(ranges, bounds={**ranges.bounds, **present})
    donor = next(generate(rng, 1, ranges=ranges, archetype=archetype, wildness=wildness)).genome.root
    root = copy_part(cursor, donor)
    for old in cursor.walk():
        if (lean := old.part.values.get(ASYMMETRY.name)) and (new := nearest_cursor(root, old.key)).key == old.key:
            root = with_genes(new, {ASYMMETRY.name: lean})
    for key in locks:
        if key.startswith(f"{cursor.kind.key}."):
            root = with_part_from(root, cursor.lineage()[0].part, key)
    return root


def validated(root: Part) -> Genome:
    """Clamp every gene to its hard limits. It raises `GeneError` if there are too many joints."""

    def within_limits(kind: PartType, part: Part) -> Part:
        values = {gene.name: min(max(part[gene.name], gene.limits[0]), gene.limits[1]) for gene in kind.genes}
        return Part(
            values, {k.name: tuple(within_limits(k, item) for item in part.many(k.name)) for k in kind.types_on(part)}
        )

    try:
        return Genome.from_genes(Genome(within_limits(CREATURE, root)).genes())
    except GeneError as error:
        raise GeneError(f"That change was not made: {error}") from error


def _position(cursor: PartCursor) -> float:
    return position(cursor.kind, cursor.siblings, cursor.index)


def _another(kind: PartType, items: list[Part]) -> Part:
    """Return a new part. It copies a sibling, so that it suits the body, and goes in the widest gap."""
    if not items:
        return default_part(kind)
    if not kind.placed:
        return items[-1]
    place = widest_gap(sorted(item["place"] for item in items), *GENES[f"{kind.key}.place"].usual)
    return min(items, key=lambda item: abs(item["place"] - place)).with_values(place=round(place, _DECIMALS))
