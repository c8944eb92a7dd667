"""Structural mutations. They put parts only where `assets/placements.json` says that a designer would."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from numpy.random import Generator

from beastwright.core.anatomy.census import census, excess
from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.anatomy.symmetry import copy_count, symmetry_of
from beastwright.core.files import read_json
from beastwright.core.genes.builders import MAX_COPIES
from beastwright.core.genes.gene import PartType, Value
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import has_odd_frame, is_ordinary, oddities
from beastwright.core.genetics.branches import (
    Branch,
    TreePath,
    attached,
    attached_as_usual,
    attached_like,
    branches,
    one_fewer,
    part_at,
    replaced,
    with_copies,
)
from beastwright.core.genetics.breeding.structure_bounds import breaks_ranges
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.ranges import ODDITIES, Ranges
from beastwright.core.genetics.sampling.feature_presets import ideas, with_gene
from beastwright.core.genetics.schema import ATTACHABLE, GENES, LIMBS
from beastwright.core.resources import asset_path

T = TypeVar("T")
Mutation = Callable[[Part, Generator], Iterator[Part]]
"""It yields the genomes that one such mutation can give, in a random order."""

_ATTEMPTS = 6  # This many results of one mutation are tried before another mutation is.
_STRANGER = 0.3  # Each oddity that a creature has multiplies its chance of gaining another by this.
_COMFORTABLE_JOINTS = 220  # A structural mutation adds no joints beyond this many.
_GAINED = ("face", "neck", "back", "tail", "limbs", "torso")
_BECOMES = {
    "arm": ("tentacle", "wing"), "tentacle": ("arm", "fin", "leg"), "wing": ("arm", "fin", "tentacle"),
    "fin": ("leg", "wing", "tentacle"), "leg": ("arm", "wing", "fin", "tentacle"),
}  # fmt: skip
# Each row has parts that are given one of the coat's colours together, and how far along them it starts.
_MARKED = (
    (("head", "neck", "mane"), 0.0), (("head",), 0.0), (("leg", "arm"), 0.55), (("tail",), 0.55), (("tentacle",), 0.4),
    (("wing",), 0.0), (("body",), 0.0), (("bladder", "sac", "trunk"), 0.0),
)  # fmt: skip


class PartPlacement(NamedTuple):
    carrier: str
    """This is the name of a type, or `torso`."""
    genes: Mapping[str, Value]


def restructured(root: Part, ranges: Ranges, rng: Generator) -> Part:
    """Make one structural mutation, if the ranges allow any."""
    before = len(oddities(root))
    if not ranges.of(ODDITIES)[1]:
        return root
    may_add = rng.random() < _STRANGER**before
    for mutation in sorted(MUTATIONS, key=lambda each: rng.exponential() / MUTATIONS[each]):
        for _, changed in zip(range(_ATTEMPTS), mutation(root, rng), strict=False):
            if (may_add or len(oddities(changed)) <= before) and _is_allowed(root, changed, ranges):
                return changed
    return root


def is_structural(key: str) -> bool:
    """Return whether it takes a structural mutation to change the count with this key."""
    return key == ODDITIES.key or (key.endswith(".count") and GENES[key].optional)


def steered(root: Part, key: str, more: bool, ranges: Ranges, rng: Generator) -> Part:
    """Make a structural mutation that raises or lowers one count, if there is any."""
    name = key.split(".")[-2].replace("body", "torso")

    def measure(each: Part) -> int:
        return (len(oddities(each)) if key == ODDITIES.key else census(each)[name]) * (1 if more else -1)

    before = measure(root)
    for mutation in (duplicate, gain) if more else (delete,):
        for changed in mutation(root, rng) if ranges.of(ODDITIES)[1] else ():
            if measure(changed) > before and _is_allowed(root, changed, ranges):
                return changed
    return root


def duplicate(root: Part, rng: Generator) -> Iterator[Part]:
    """Add a head, a tail, a copy to a ring or a fan, or two segments."""
    for branch in _shuffled(list(branches(root)), rng):
        part, copies = branch.part, copy_count(branch.part)
        if 1 < part.values.get("somites", 1) <= GENES["body.somites"].limits[1] - 2:
            yield replaced(root, branch.path, part.with_values(somites=part["somites"] + 2))
        elif (branch.kind.name in ("head", "tail") and branch.on_torso and copies < 3) or 2 < copies < MAX_COPIES:
            yield replaced(root, branch.path, with_copies(part, copies + 1))


def delete(root: Part, rng: Generator) -> Iterator[Part]:
    """Remove a copy, or a strange part with all that it carries, or undo an unusual symmetry."""
    for branch in _shuffled(list(branches(root)), rng):
        kind, part = branch.kind, branch.part
        if _is_vital(root, branch):
            if copy_count(part) > 3 or part.values.get("somites", 1) > 4:
                yield one_fewer(root, branch)
        elif is_ordinary(branch):
            if part.many("colour"):
                yield replaced(root, branch.path, part.with_parts(colour=()))
        elif kind.attachment and branch.at_home and kind.name not in ("head", "tail") and not kind.is_usual(part):
            yield replaced(root, branch.path, attached_as_usual(kind, part))
        else:
            yield one_fewer(root, branch)


def move(root: Part, rng: Generator) -> Iterator[Part]:
    """Put a part somewhere else on its carrier."""
    return _placed(root, rng, lambda old, new, same: same and symmetry_of(old) == symmetry_of(new))


def reparent(root: Part, rng: Generator) -> Iterator[Part]:
    """Move a part, with all that it carries, to another carrier."""
    return _placed(root, rng, lambda old, new, same: not same)


def change_symmetry(root: Part, rng: Generator) -> Iterator[Part]:
    return _placed(root, rng, lambda old, new, same: same and symmetry_of(old) != symmetry_of(new))


def convert(root: Part, rng: Generator) -> Iterator[Part]:
    """Turn one kind of limb into another in the same place. A creature keeps its hind legs, and its ring of limbs."""
    upright, legs = stands_on_end(root.one("torso")), sorted(leg["place"] for leg in root.many("leg"))
    limbs = [each for each in branches(root) if each.kind.name in LIMBS]
    for branch, name in _shuffled([(each, name) for each in limbs for name in _BECOMES[each.kind.name]], rng):
        kind, part, old = ATTACHABLE[name], branch.part, branch.kind.name
        if _is_vital(root, branch) and upright:
            suits = {name, old} == {"leg", "tentacle"} and not root.many("bladder") and copy_count(part) < 7
        elif old == "leg":
            suits = len(branch.path) == 1 and len(legs) > 1 and part["place"] == legs[-1] and name in ("arm", "wing")
        else:
            suits = (name != "leg" or (old == "fin" and not legs)) and (name not in ("leg", "wing") or branch.on_torso)
        if suits and not (upright and name in ("wing", "fin")):
            new = _converted(branch, kind)
            if changed := attached(replaced(root, branch.path), branch.path[:-1], kind, new):
                yield changed


def gain(root: Part, rng: Generator) -> Iterator[Part]:
    """Add one of the bold ideas that leave the frame as it is, such as a trunk or a second torso."""
    free = set(_GAINED) - oddities(root)
    choices = [idea for idea in ideas() if idea.site in free and idea.fits(root)]
    return (idea.on(root, rng) for idea in _shuffled(choices, rng))


def colour(root: Part, rng: Generator) -> Iterator[Part]:
    """Give some parts one of the coat's other colours."""
    coat, shade = root.one("coat"), ("belly", "accent", "membrane")[rng.integers(3)]
    for names, start in _shuffled(_MARKED, rng):
        changed, marked = root, [each for each in branches(root) if each.kind.name in names]
        for branch in marked:
            part = with_gene(branch.kind, part_at(changed, branch.path), "colour", shade, coat)
            changed = replaced(changed, branch.path, with_gene(branch.kind, part, "colour.start", start, coat))
        if any(branch.kind.name == names[0] for branch in marked):
            yield changed


MUTATIONS: dict[Mutation, float] = {
    duplicate: 1.0, delete: 3.0, move: 0.8, reparent: 0.7, change_symmetry: 0.8, convert: 1.0, gain: 1.6, colour: 1.4,
}  # fmt: skip
"""Each has this weight. Deletion needs something strange to delete, and then balances all the rest."""


@cache
def placements() -> dict[str, list[PartPlacement]]:
    """Return the places for each type, other than its usual one."""
    table = read_json(asset_path("placements.json"))
    return {name: [PartPlacement(each["on"], each["genes"]) for each in entries] for name, entries in table.items()}


def _placed(root: Part, rng: Generator, wanted: Callable[[Part, Part, bool], bool]) -> Iterator[Part]:
    """`wanted` is given the part before and after, and whether it stays on its carrier."""
    found = list(branches(root))
    carriers: dict[str, TreePath] = {
        each.kind.name: each.path for each in found[::-1] if len(each.path) == 1 and copy_count(each.part) < 3
    }
    carriers["torso"] = ()
    if not root.many("head"):
        del carriers["neck"]
    if stands_on_end(root.one("torso")):
        del carriers["torso"]
    movable = [each for each in found if each.kind.attachment and not _is_vital(root, each)]
    for branch, placement in _shuffled([(b, p) for b in movable for p in placements().get(b.kind.name, ())], rng):
        kind, carrier = branch.kind, carriers.get(placement.carrier)
        if carrier is None or (kind.name == "leg" and (len(root.many("leg")) != 2 or len(branch.path) > 1)):
            continue
        part = attached_as_usual(kind, branch.part)
        for key, value in placement.genes.items():
            part = with_gene(kind, part, key, value, root.one("coat"))
        same = carrier == branch.path[:-1]
        if not wanted(branch.part, part, same) or part == branch.part:
            continue
        if same:
            yield replaced(root, branch.path, part)
        elif carrier[:1] != branch.path[:1] or len(branch.path) > 1:
            grown = attached(root, carrier, kind, part)
            yield from [replaced(grown, branch.path)] if grown else []


def _converted(branch: Branch, kind: PartType) -> Part:
    old, part = branch.part, default_part(kind)
    sizes = {name: kind.by_name[name].denormalise(_fraction(branch, name)) for name in ("width", "length")}
    part = part.with_values(**{name: round(size, 3) for name, size in sizes.items()}, place=old["place"])
    if not (branch.at_home and branch.kind.is_usual(old)):
        part = attached_like(kind, part, old)
    if kind.name == "leg":
        part = part.with_values(around=kind.by_name["around"].default, lean=0.0, sprawl=0.5)
    carried = {name: items for name, items in old.parts.items() if name in kind.guests and name in branch.kind.guests}
    return part.with_parts(**carried)


def _fraction(branch: Branch, name: str) -> float:
    """Return where a size lies in its default range, kept away from both ends."""
    return min(max(branch.kind.by_name[name].normalise(branch.part[name]), 0.35), 0.75)


def _is_vital(root: Part, branch: Branch) -> bool:
    """Return whether a part belongs to the frame: it holds the body up, or is all the face that it has."""
    name = branch.kind.name
    if name == "body":
        return bool(branch.part.many("leg") or branch.part["somites"] > 1)
    if len(branch.path) > 1:
        return False
    if name == "bladder":
        return not root.many("leg")
    ring = name in LIMBS and copy_count(branch.part) > 2 and (name == "leg" or not root.many("leg"))
    return ring or (has_odd_frame(root) and name in ("eye", "mouth"))


def _is_allowed(root: Part, changed: Part, ranges: Ranges) -> bool:
    (fewest, most), before, after = ranges.of(ODDITIES), len(oddities(root)), len(oddities(changed))
    if changed == root or not min(fewest, before) <= after <= max(most, before) or excess(changed):
        return False
    bloated = census(changed)["joint"] > max(census(root)["joint"], _COMFORTABLE_JOINTS)
    return not (bloated or breaks_ranges(root, changed, ranges))


def _shuffled(items: Sequence[T], rng: Generator) -> list[T]:
    return [items[index] for index in rng.permutation(len(items))]
