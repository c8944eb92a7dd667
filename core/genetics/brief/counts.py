"""Counts a creature's parts as an artist would, and gives it a stated number of them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.anatomy.parts.torso_ends import end_torso
from beastwright.core.anatomy.symmetry import copy_count
from beastwright.core.genes.builders import MAX_COPIES
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import (
    TreePath,
    attached_as_usual,
    branches,
    part_at,
    replaced,
    unit_of,
    with_copies,
    without,
)
from beastwright.core.genetics.brief.vocabulary import Genes, Limits, section
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.core.genetics.sampling.feature_presets import with_gene
from beastwright.core.genetics.schema import ATTACHABLE, CREATURE, LEG_STYLE

T = TypeVar("T")

_ONE_HORN = 0.1  # A pair of horns with less splay than this is built as one.
MOST_LEGS_IN_ROWS = 16
_FEWEST_SOMITES = 3
_BELOW, _PAIRED = 3.1416, (0.7, 2.4)  # A pair is between these angles round its carrier.
_HIPS, _SHOULDERS = 0.05, 0.93


class Count(NamedTuple):
    least: int
    most: float = math.inf
    options: tuple[int, ...] = ()
    """A creature that does not obey gets one of these numbers, or else a usual one."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A layout says how to give a creature any number of one type of part."""

    most: int = 1
    usual: Sequence[int] = (1,)
    many: Sequence[int] = ()
    needs: str = ""
    """The part does not show without one of this type."""
    like: Sequence[str] = ()
    """A new part is copied from one of these archetypes."""
    new: Sequence[Genes] = ()
    """It then gets one of these."""
    rows: Sequence[Genes] = ()
    """There is one for each pair. With too few, the copies form fans."""
    odd: Genes = field(default_factory=dict)
    """This is for the one that is left over from the pairs."""
    fans: Sequence[Genes] = ({},)
    crowded: Limits = field(default_factory=dict)
    """These keep an unusual number of them easy to count."""
    on_end: Genes = field(default_factory=dict)
    """This puts it on a torso that stands on its end."""
    headless: Genes = field(default_factory=dict)
    """This puts a part of the head on a level torso."""


@cache
def layouts() -> dict[str, Layout]:
    """They are in the order in which counts are set, so a carrier comes before what it carries."""
    return {name: Layout(**entry) for name, entry in section("layout").items()}


def one_of(items: Sequence[T], rng: Generator) -> T:
    return items[int(rng.integers(len(items)))]


def with_preset(kind: PartType, part: Part, genes: Genes, coat: Part, rng: Generator) -> Part:
    for key, value in genes.items():
        part = with_gene(kind, part, key, one_of(value, rng) if isinstance(value, list) else value, coat)
    return part


def counted(root: Part, name: str, census: Counter[str]) -> int:
    """Return how many of a type show. The census is the root's."""
    heads = root.many("head")
    if name == "horn":
        return census[name] - sum(copy_count(head) * sum(map(_is_one_horn, head.many(name))) for head in heads)
    if name == "mouth":
        return census[name] + sum(copy_count(head) for head in heads if head.many("jaw"))
    return census[name] if not layouts()[name].needs or census[layouts()[name].needs] else 0


def carriers_sharing(name: str, count: Count, census: Counter[str]) -> int:
    """Return what a stated number is multiplied by. It is the total if the heads can share it, and else each head's."""
    heads = census["head"] if ATTACHABLE[name].key.startswith("head.") else 1
    return heads if heads and count.least % heads else 1


def obeys(root: Part, name: str, count: Count, census: Counter[str]) -> bool:
    if name == "horn" and count.least and census["head"] and root.many(name):  # Those on a back do not read as horns.
        return False
    times = carriers_sharing(name, count, census) if count.most < math.inf else 1
    return count.least * times <= counted(root, name, census) <= count.most * times


def recounted(root: Part, name: str, count: Count, census: Counter[str], rng: Generator) -> Part:
    """Give the creature an allowed number of one type, which are like those that it has."""
    options = count.options or [each for each in layouts()[name].usual if each >= count.least] or [count.least]
    number, heads = one_of(options, rng), census["head"]
    if heads and ATTACHABLE[name].key.startswith("head.") and count.options and number % heads == 0:
        number //= heads
    if name == "leg":
        return _with_legs(root, number, rng)
    if name == "mouth":
        jaws = (default_part(CREATURE.child_types["head"].child_types["jaw"]),) if number else ()
        faces = tuple(head.with_parts(jaw=head.many("jaw")[: len(jaws)] or jaws) for head in root.many("head"))
        root, number = root.with_parts(head=faces), max(number - heads, 0)
    root = _with_number(root, name, number, rng)
    if name == "head" and not number and not root.many("eye"):
        root = _with_number(_with_number(root, "eye", 2, rng), "mouth", 1, rng)
    return root


def _with_number(root: Part, name: str, number: int, rng: Generator) -> Part:
    kind, layout = ATTACHABLE[name], layouts()[name]
    bare = without(root, name).with_parts(coat=root.many("coat"))  # The coat has an `eye` too.
    home = kind.key.rpartition(".")[0]
    if not number:
        return bare
    paths: list[TreePath] = [((home, index),) for index in range(len(root.many(home)))] if home else []
    if name == "arm":  # A centaur's arms are on its second torso.
        front = end_torso(root, rear=False)
        paths = [] if front is None else [(("body", front),)]
    on_end = stands_on_end(root.one("torso")) and not paths
    moved = layout.on_end if on_end else layout.headless if home and not paths else {}
    for path in paths or [()]:
        carrier, coat = part_at(bare, path), root.one("coat")
        own = (each for each in part_at(root, path).many(name) if not (name == "horn" and _is_one_horn(each)))
        if part := next(own, None):
            part = without(part, name)
        else:
            part = with_preset(kind, _new(root, name, rng), moved, coat, rng)
        if moved or part.values.get("stalk") or (copy_count(part) > 2 and name == "tentacle"):
            parts = _rings(part, number)
        else:
            parts = _arranged(kind, attached_as_usual(kind, part), number, coat, rng)
        carrier = carrier.with_parts(**{name: parts})
        bare = replaced(bare, path, carrier) if path else carrier
    return bare


def _new(root: Part, name: str, rng: Generator) -> Part:
    kind, layout = ATTACHABLE[name], layouts()[name]
    part = default_part(kind)
    if layout.like:
        donor = load_archetype(one_of(layout.like, rng)).genome.root
        part = without(next(each.part for each in branches(donor) if each.kind is kind), "colour")
    genes = one_of(layout.new, rng) if layout.new else {}
    return with_preset(kind, part, genes, root.one("coat"), rng)


def _arranged(kind: PartType, part: Part, number: int, coat: Part, rng: Generator) -> tuple[Part, ...]:
    """Lay copies out in rows of pairs with an odd one left over, or else as fans."""
    layout = layouts()[kind.name]
    pairs, odd = divmod(number, unit_of(kind))

    def styled(genes: Genes) -> Part:
        return with_preset(kind, part, genes, coat, rng)

    if kind.name == "eye":
        rows = [part.with_values(pairs=pairs)] if pairs else []
        lone = styled({**layout.odd, **(layout.rows[0] if pairs else {})})
        return (*rows, lone) if odd else tuple(rows)
    if pairs + odd > len(layout.rows) or (odd and not layout.odd):
        fans = _rings(part, number)
        genes = [layout.fans[index % len(layout.fans)] for index in range(len(fans))]
        return tuple(with_preset(kind, fan, each, coat, rng) for fan, each in zip(fans, genes, strict=True))
    return (*map(styled, layout.rows[:pairs]), *([styled(layout.odd)] if odd else []))


def _rings(part: Part, number: int) -> tuple[Part, ...]:
    """Share copies among as few rings or fans as can hold them. Each further one is nearer the carrier's middle."""
    shares = [len(each) for each in np.array_split(range(number), math.ceil(number / MAX_COPIES))]
    place, step = part["place"], math.copysign(0.25, 0.5 - part["place"])
    if number < 3:
        around = abs(part["around"])
        midline = _BELOW if around > math.pi / 2 else 0.0
        part = part.with_values(around=midline if number == 1 else min(max(around, _PAIRED[0]), _PAIRED[1]))
    return tuple(
        with_copies(part.with_values(place=round(place + step * index, 3)), share) for index, share in enumerate(shares)
    )


def _is_one_horn(horn: Part) -> bool:
    return ATTACHABLE["horn"].is_usual(horn) and horn["splay"] < _ONE_HORN


def _with_legs(root: Part, number: int, rng: Generator) -> Part:
    """The torso changes its posture to suit, and very many legs get a segmented torso of their own."""
    kind, coat, bare = ATTACHABLE["leg"], root.one("coat"), without(root, "leg")
    own = sorted((without(leg, "leg") for leg in root.many("leg")), key=lambda leg: leg["place"])
    changes: Mapping[str, Genes] = section("stance")
    if stands_on_end(root.one("torso")):
        leg = own[0] if own else with_preset(kind, _new(root, "leg", rng), layouts()["leg"].on_end, coat, rng)
        return bare.with_parts(leg=_rings(leg, number) if number else ())
    if not number:
        return bare if bare.many("tail") else _with_number(bare, "tail", 1, rng)
    legs, pairs = [attached_as_usual(kind, leg) for leg in own] or [_new(root, "leg", rng)], math.ceil(number / 2)
    segments = next((torso for torso in bare.many("body") if torso["somites"] > 1), None)
    if number > MOST_LEGS_IN_ROWS or (segments and pairs > _FEWEST_SOMITES):
        torsos = [torso for torso in bare.many("body") if torso is not segments][:3]
        if not segments:
            segments = without(without(load_archetype("centipede").genome.root.one("body"), "colour"), "tail")
            bare = with_preset(CREATURE, bare, changes["segmented"], coat, rng)
        leg = legs[-1].with_values(place=0.5, length=min(legs[-1]["length"], 0.6))
        bare = bare.with_parts(body=(*torsos, segments.with_values(somites=pairs - 1).with_parts(leg=(leg,))))
        return bare.with_parts(leg=(with_copies(leg, 2 - number % 2),))
    ends = (legs[0]["place"], legs[-1]["place"]) if len(legs) > 2 else (_HIPS, _SHOULDERS)
    rows = [
        legs[round(fraction * (len(legs) - 1))].with_values(place=round(ends[0] + fraction * (ends[1] - ends[0]), 3))
        for fraction in np.linspace(0, 1, pairs).tolist()
    ]
    root = bare.with_parts(leg=(with_copies(rows[0], 2 - number % 2), *rows[1:]))
    if pairs == 1 and len(own) != 1:
        root = with_preset(CREATURE, root, changes["upright"], coat, rng)
        armless = not root.many("wing") and not any(each.kind.name == "arm" for each in branches(root))
        return _with_number(root, "arm", 2, rng) if armless else root
    if pairs > 1 and len(own) < 2:
        root = with_preset(CREATURE, root, changes["level"], coat, rng)
    crowded = pairs > max(len(own), 2) and LEG_STYLE.chosen(rows[0]) != "arachnid"
    return with_preset(CREATURE, root, changes["longer"], coat, rng) if crowded else root
