"""Applies a genome's dials to its other genes."""

import math
from collections.abc import Iterator

from beastwright.core.anatomy.dials import age, bulk, cuteness, menace, strangeness
from beastwright.core.anatomy.dials.effects import DialEnd, Ornament
from beastwright.core.anatomy.parts.dial_genes import NEUTRAL
from beastwright.core.anatomy.registry import CREATURE
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part

ENDS = {
    "strangeness": (strangeness.ORDINARY, strangeness.UNEARTHLY),
    "bulk": (bulk.SLIGHT, bulk.MASSIVE),
    "menace": (menace.HARMLESS, menace.KILLER),
    "cuteness": (cuteness.REPULSIVE, cuteness.ADORABLE),
    "age": (age.HATCHLING, age.ANCIENT),
}
"""Dials are applied in this order, so a later one has the last word."""
_EASING = 1.35  # Half a turn has more than half the effect.


def expressed(root: Part) -> Part:
    """Return the genes that the body is built from. With every dial neutral, they are the same.

    An ornament that a dial adds has its carrier's key, so a click on it selects a part that the genome has.
    """
    turned = list(_turned(root))
    if not turned:
        return root
    size, legged = true_size(root), any(torso.many("leg") for torso in (root, *root.many("body")))
    for end, turn in turned:
        strength = 1 - math.pow(1 - turn, _EASING)
        root = _changed(root, CREATURE, end if legged else end.without_legs, strength, root.one("coat")["tinting"])
    return root.with_values(size=size)


def size_factor(root: Part) -> float:
    """Return how many times larger than its `size` gene the dials make a creature."""
    return math.prod(math.pow(end.size, turn) for end, turn in _turned(root))


def true_size(root: Part) -> float:
    """Return the longest side of the creature as it is built, in metres."""
    return _limited(CREATURE.by_name["size"], root["size"] * size_factor(root))


def _turned(root: Part) -> Iterator[tuple[DialEnd, float]]:
    """Yield the end that each dial is turned toward, and how far, from 0 to 1."""
    for name, ends in ENDS.items():
        if turn := root[name] / NEUTRAL - 1:
            yield ends[turn > 0], abs(turn)


def _changed(part: Part, kind: PartType, end: DialEnd, strength: float, tinting: float) -> Part:
    own_strength = strength * (tinting if "hue" in kind.by_name else 1)
    values = {
        name: _limited(gene, effect(gene, part, own_strength))
        for name, effect in end.effects.get(kind.key, {}).items()
        for gene in [kind.by_name[name]]
    }
    parts = {
        name: tuple(_changed(item, kind.child_types[name], end, strength, tinting) for item in items)
        for name, items in part.parts.items()
        if name != "segment"
    }
    for ornament in end.ornaments:
        carrier, _, name = ornament.key.rpartition(".")
        if carrier == kind.key and strength > ornament.start and not part.many(name):
            key = part.key or part.parts.get("torso", (part,))[0].key
            parts[name] = (_grown(ornament, kind.child_types[name], strength, key),)
    return part.with_values(**values).with_parts(**parts)


def _grown(ornament: Ornament, kind: PartType, strength: float, key: str) -> Part:
    values = {gene.name: gene.default for gene in kind.genes} | dict(ornament.genes)
    shortest, growth = kind.by_name["length"].limits[0], (strength - ornament.start) / (1 - ornament.start)
    return Part(values | {"length": shortest + growth * (values["length"] - shortest)}, {}, key)


def _limited(gene: Gene, value: float) -> float:
    return min(max(value, gene.limits[0]), gene.limits[1])
