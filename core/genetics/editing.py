"""Direct edits to a genome. An edit may leave the ranges, but is held to the hard limits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from numpy.random import Generator

from beastwright.core.anatomy.parts.coat import COAT
from beastwright.core.anatomy.parts.hide import HIDE_GENES
from beastwright.core.errors import GeneError
from beastwright.core.genes.builders import ASYMMETRY
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.keys import is_within
from beastwright.core.genes.part import Part
from beastwright.core.genetics.breeding.crossover import position
from beastwright.core.genetics.breeding.locks import with_part_from
from beastwright.core.genetics.breeding.population import generate
from beastwright.core.genetics.breeding.variation import widest_gap
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.genome import Genome, default_part
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at, cursors_of_type, nearest_cursor
from beastwright.core.genetics.part_identity import as_new
from beastwright.core.genetics.ranges import ODDITIES, Ranges
from beastwright.core.genetics.sampling.archetypes import archetype_names, load_archetype
from beastwright.core.genetics.schema import CREATURE

_DECIMALS = 4
_CROWDED = 0.15  # Parts whose places are nearer than this are in each other's way.
_COVERING_GENES = {"gloss", "shag", *(gene.name for gene in HIDE_GENES)}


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

    The part keeps its attachment and identity. A head also keeps its size, which is relative to the girth.
    A coat takes only the colours and the pattern, and keeps its covering.
    """
    matches = [each for each in PartCursor(CREATURE, donor).walk() if each.kind is cursor.kind]
    if not matches:
        raise GeneError(f"That creature has no {cursor.kind.label.lower()} to give. Choose another.")

    def distance(match: PartCursor) -> tuple[bool, list[float]]:
        ours, theirs = cursor.lineage()[1:], match.lineage()[1:]
        gaps = [abs(_position(own) - _position(other)) for own, other in zip(ours[::-1], theirs[::-1], strict=False)]
        return [step.kind for step in ours] != [step.kind for step in theirs], gaps[::-1]

    kept = {gene.name for gene in cursor.kind.attachment} - {"stalk"} | {"end", "somites"}
    if cursor.kind.key == COAT.key:
        kept = _COVERING_GENES
    elif len(cursor.lineage()) == 2:
        kept.add("size")
    elif cursor.parent and cursor.kind in cursor.parent.kind.parts and cursor.kind.is_usual(cursor.part):
        kept -= {"place"} if cursor.kind.placed else set()  # A horn's place is a matter of its style.
    part = min(matches, key=distance).part
    part = part.with_values(**{name: cursor.part[name] for name in kept & cursor.part.values.keys()})
    return cursor.replaced(part.with_tracking(identity=cursor.part.identity))


def rerolled(
    cursor: PartCursor, ranges: Ranges, wildness: float, rng: Generator, locks: Collection[str] = (), brief: str = ""
) -> Part:
    """Return the whole genome with this part sampled anew, even if the ranges allow no such part.

    What only the artist sets is kept: asymmetry, an own colour, and parts that belong elsewhere. So are locked parts.
    The new part obeys the brief, unless that would remove it.
    """
    if lock := next((step for step in cursor.lineage() if step.kind.key in locks), None):
        raise GeneError(f"{cursor.title} was not re-rolled. Unlock {lock.kind.label} in the Steer panel first.")
    counts = [kind.count for kind in CREATURE.walk() if is_within(cursor.kind.key, kind.key)]
    present = {g.key: (1, max(ranges.of(g)[1], 1)) for g in counts if isinstance(g, Gene) and ranges.of(g)[0] < 1}
    owners = [name for name in archetype_names() if cursors_of_type(load_archetype(name).genome.root, cursor.kind.key)]
    archetype = str(rng.choice(owners)) if present and owners else None
    ranges = replace(ranges, bounds={**ranges.bounds, **present, ODDITIES.key: (0, 0)})
    for asked in (brief, ""):
        donor = next(generate(rng, 1, ranges=ranges, archetype=archetype, wildness=wildness, brief=asked)).genome.root
        if not asked or cursors_of_type(donor, cursor.kind.key):
            break
    fresh = cursor_at(copy_part(cursor, donor), cursor.key)
    obeying = Brief.parse(asked).conformed(fresh.root, rng)  # This creature has other dials and heads than the donor.
    if obeying is not fresh.root and cursors_of_type(obeying, cursor.kind.key):
        fresh = cursor_at(copy_part(fresh, obeying), cursor.key)
    root = fresh.replaced(fresh.part.with_parts(**{name: cursor.part.many(name) for name in cursor.kind.guests}))
    for old in cursor.walk():
        if (lean := old.part.values.get(ASYMMETRY.name)) and (new := nearest_cursor(root, old.key)).key == old.key:
            root = with_genes(new, {ASYMMETRY.name: lean})
    for key in locks:
        if key.startswith(f"{cursor.kind.key}."):
            root = with_part_from(root, cursor.root, key)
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
        raise refusal(str(error)) from error


def refusal(reason: str) -> GeneError:
    return GeneError(f"That change was not made: {reason}")


def free_place(kind: PartType, siblings: Sequence[Part], wanted: float) -> float:
    """Return `wanted` or, if a sibling is near it, the middle of the widest gap."""
    taken = sorted(sibling["place"] for sibling in siblings)
    if all(abs(place - wanted) > _CROWDED for place in taken):
        return wanted
    return round(widest_gap(taken, *(kind.by_name["place"].usual if kind.placed else (0.1, 0.9))), _DECIMALS)


def _position(cursor: PartCursor) -> float:
    return position(cursor.kind, cursor.siblings, cursor.index)


def _another(kind: PartType, items: list[Part]) -> Part:
    """Return a new part. It copies a sibling, so that it suits the body, and goes in the widest gap."""
    if not items:
        return default_part(kind)
    if not kind.placed:
        return items[-1]
    place = free_place(kind, items, items[0]["place"])
    return min(items, key=lambda item: abs(item["place"] - place)).with_values(place=place)
