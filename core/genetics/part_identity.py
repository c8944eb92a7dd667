"""Matches the parts of an edited genome to the parts that it had before.

A part's key changes when another part is removed, and the names of its joints change when another is added or slides
past it. Its identity stays. Identities are not stored, so those of a stored genome are worked out again from its genes.
"""

import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from uuid import uuid4

from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part, Tracking
from beastwright.core.genetics.genome import Genome, flat_genes
from beastwright.core.genetics.schema import CREATURE

Pairing = Callable[[PartType, Sequence[Part], Sequence[Part]], dict[int, int]]
"""Given two lists of parts of one type, a pairing maps matched indices of the second to indices of the first."""

# These are the costs of changing every gene of a part, moving it along the whole spine, and removing it.
_REROLL_COST, _SLIDE_COST, _REMOVAL_COST = 0.4, 0.2, 0.52
_HALF_A_REROLL = 3  # This many changed genes cost half as much as changing all of them.


def with_first_identities(genome: Genome) -> Part:
    """The same genome always gives the same identities, and no other genome gives any of them."""
    checksum = zlib.crc32(json.dumps(Genome(genome.root).genes()).encode())

    def named(part: Part, identity: str) -> Part:
        parts = {
            name: tuple(named(item, f"{identity}.{name}.{index}") for index, item in enumerate(items))
            for name, items in part.parts.items()
        }
        return Part(part.values, parts, tracking=Tracking(identity))

    return named(genome.root, f"{checksum:08x}")


def as_new(part: Part) -> Part:
    """Return a copy in which the part and all its descendants have new identities."""
    parts = {name: tuple(map(as_new, items)) for name, items in part.parts.items()}
    return Part(part.values, parts, tracking=Tracking(uuid4().hex[:12]))


def as_edited(kind: PartType, before: Sequence[Part], after: Sequence[Part]) -> dict[int, int]:
    """Return the likeliest pairing after edits, which keep a list in order and add only at its end."""
    if len(before) == len(after) == 1:
        return {0: 0}
    old, new = ([flat_genes(part, kind).items() for part in parts] for parts in (before, after))

    @cache
    def best(first: int, second: int) -> tuple[float, tuple[int, ...]]:
        """Return the least cost of the rest of the lists, and the indices that are kept from the first list."""
        if first == len(before) or second == len(after):
            return _REMOVAL_COST * (len(before) - first), ()
        changed = len(old[first] - new[second])
        change = _REROLL_COST * changed / (changed + _HALF_A_REROLL)
        if kind.placed:
            change += _SLIDE_COST * abs(before[first]["place"] - after[second]["place"])
        (keeping, kept), (removing, others) = best(first + 1, second + 1), best(first + 1, second)
        return min((round(keeping + change, 9), (first, *kept)), (round(removing + _REMOVAL_COST, 9), others))

    return dict(enumerate(best(0, 0)[1]))


def by_place(kind: PartType, theirs: Sequence[Part], ours: Sequence[Part]) -> dict[int, int]:
    """Pair the parts of two creatures. Limbs pair by distance along the spine, in order, and other parts by index."""
    count = min(len(theirs), len(ours))
    if not kind.placed:
        return {index: index for index in range(count)}

    def choices(parts: Sequence[Part]) -> list[tuple[int, ...]]:
        return list(combinations(sorted(range(len(parts)), key=lambda index: parts[index]["place"]), count))

    return min(
        (dict(zip(own, other, strict=True)) for own in choices(ours) for other in choices(theirs)),
        key=lambda pairs: sum(abs(ours[own]["place"] - theirs[other]["place"]) for own, other in pairs.items()),
    )


def identified(part: Part, like: Part, pairing: Pairing = as_edited, kind: PartType = CREATURE) -> Part:
    """Give each part that has no identity that of its counterpart in `like`, or else a new one."""
    parts = {}
    for inner in kind.types_on(part):
        items, others = part.many(inner.name), like.many(inner.name)
        if any(item.identity for item in items):
            known = {other.identity: index for index, other in enumerate(others)}
            pairs = {index: known[item.identity] for index, item in enumerate(items) if item.identity in known}
        else:
            pairs = pairing(inner, others, items)
        parts[inner.name] = tuple(
            identified(item, others[pairs[index]], pairing, inner) if index in pairs else _kept_or_new(item)
            for index, item in enumerate(items)
        )
    return Part(part.values, parts, tracking=replace(part.tracking, identity=part.identity or like.identity))


def _kept_or_new(part: Part) -> Part:
    return part if part.identity else as_new(part)
