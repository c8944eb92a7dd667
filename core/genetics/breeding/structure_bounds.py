"""Holds the numbers of parts to the ranges, counting every copy wherever it is."""

from collections import Counter

from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import (
    attached_as_usual,
    branches,
    one_fewer,
    part_at,
    replaced,
    unit_of,
    without,
)
from beastwright.core.genetics.ranges import COPIES, RANGED, Ranges
from beastwright.core.genetics.schema import ATTACHABLE, CREATURE


def breaches(root: Part, ranges: Ranges) -> set[str]:
    """Return the keys of the artist's ranges that the number or the placing of some parts is outside."""
    kinds = [kind for kind in ATTACHABLE.values() if f"{kind.key}.count" in ranges.bounds]
    counts = census(root) if kinds else Counter[str]()
    found = {f"{kind.key}.count" for kind in kinds if _surplus(root, kind, counts, ranges)}
    for key in ranges.bounds.keys() & {"body.count", COPIES.key}:
        low, high = ranges.bounds[key]
        if any(not low <= number <= high for number in numbers(root, key)):
            found.add(key)
    return found


def breaks_ranges(root: Part, changed: Part, ranges: Ranges) -> bool:
    """Return whether a change takes the number of some part outside its range, or to another number outside it."""
    for kind in CREATURE.parts:
        if isinstance(kind.count, Gene) and not kind.count.optional:
            most = max(ranges.of(RANGED[kind.count.key])[1], len(root.many(kind.name)))
            if len(changed.many(kind.name)) > most:
                return True
    if not (broken := breaches(changed, ranges)):
        return False
    return bool(broken - breaches(root, ranges)) or any(numbers(root, key) != numbers(changed, key) for key in broken)


def numbers(root: Part, key: str) -> set[int]:
    """Return what one of the keys from `breaches` counts: the total of a type, or the size of each ring and fan."""
    if key == COPIES.key:
        return {count for branch in branches(root) if (count := copy_count(branch.part)) > 2}
    name = key.split(".")[-2]
    return {len(root.many(name)) if name == "body" else census(root)[name]}


def conformed(root: Part, ranges: Ranges) -> Part:
    """Lower or remove the copies and guests that breach a range, which leaves only plain counts to be corrected."""
    low, high = ranges.of(COPIES)
    for branch in list(branches(root)) if COPIES.key in ranges.bounds else ():
        if copy_count(branch.part) > 2:
            part = part_at(root, branch.path)
            root = replaced(root, branch.path, part.with_values(repeat=min(max(part["repeat"], low), high)))
    for kind in ATTACHABLE.values():
        if f"{kind.key}.count" in ranges.bounds:
            root = _conformed(root, kind, ranges)
    return root


def _conformed(root: Part, kind: PartType, ranges: Ranges) -> Part:
    while (surplus := _surplus(root, kind, census(root), ranges)) > 0 and (fewer := _with_fewer_copies(root, kind)):
        root = fewer
    if not surplus:
        return root
    if kind.key != kind.name:
        while guest := next((each for each in branches(root) if each.kind is kind and not each.at_home), None):
            root = replaced(root, guest.path)
        return root
    own = root.many(kind.name) or tuple(each.part for each in branches(root) if each.kind is kind)[:1]
    plain = (without(part if kind.bare_first else attached_as_usual(kind, part), kind.name) for part in own)
    return without(root, kind.name).with_parts(**{kind.name: tuple(plain)})


def _with_fewer_copies(root: Part, kind: PartType) -> Part | None:
    for branch in branches(root) if kind.key == kind.name else ():
        repeated = branch.part.values.get("somites", 1) > 2 and branch.part.many(kind.name)
        if repeated or (branch.kind is kind and copy_count(branch.part) > 3):
            return one_fewer(root, branch)
    return None


def _surplus(root: Part, kind: PartType, counts: Counter[str], ranges: Ranges) -> int:
    """Return 1 for too many and -1 for too few.

    The range of a type that belongs on another part, as horns do on a head, applies to each carrier. It has no guests
    if its maximum is 0.
    """
    low, high = ranges.bounds[f"{kind.key}.count"]
    if kind.key == kind.name:
        return (counts[kind.name] > high * unit_of(kind)) - (counts[kind.name] < low * unit_of(kind))
    home = kind.key.partition(".")[0]
    each_carrier = [len(each.part.many(kind.name)) for each in branches(root) if each.kind.key == home]
    if (high == 0 and counts[kind.name]) or max(each_carrier, default=low) > high:
        return 1
    return -(min(each_carrier, default=low) < low)
