"""Presets that a creature may be given, from a ram's horns to a second torso, and the body types that each suits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from numpy.random import Generator

from beastwright.core.anatomy.appearance import Covering
from beastwright.core.anatomy.layout.plan_adjustments import is_fish
from beastwright.core.anatomy.parts.hide import HIDE_GENES, body_covering
from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.files import read_json
from beastwright.core.genes.gene import PartType, Value
from beastwright.core.genes.part import Part
from beastwright.core.genes.part_cache import cached_by_part
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.core.genetics.schema import CREATURE, LEG_STYLE
from beastwright.core.resources import asset_path

_SURFACE = ("gloss", "shag", *(gene.name for gene in HIDE_GENES))
_SMALL = 1.2  # This is in metres.


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    site: str
    """A creature gets at most one feature for each site, such as its head or its back."""
    suits: Sequence[str]
    genes: Mapping[str, Value | list[Value]]
    """These are set in order. A count makes new parts, and a key without an index is for every part of its type.

    One value of a list is drawn. `x1.5` multiplies. An own colour, such as `tail.colour`, names one of the coat's.
    """
    needs: Sequence[str] = ()
    """The torso must carry these types."""
    lacks: Sequence[str] = ()
    archetypes: Sequence[str] = ()
    """If there are any, the genes are set on one of these, which takes only the creature's colours and pattern."""
    weight: float = 1.0
    """This is how often it is drawn, against the others."""
    then: Sequence[str] = ()
    """One feature for each of these sites follows it."""
    earthly: bool = False
    """It makes an animal of Earth, so no alien gets it."""
    heavy: bool = False
    """It does not suit a small animal."""
    furless: bool = False
    """It does not suit an animal with fur."""

    def fits(self, root: Part) -> bool:
        carries = all(map(root.many, self.needs)) and not any(map(root.many, self.lacks))
        clashes = (self.heavy and is_small(root)) or (self.furless and body_covering(root) is Covering.FUR)
        return carries and not clashes and body_type(root) in self.suits

    def on(self, root: Part, rng: Generator) -> Part:
        coat = root.one("coat")
        if self.archetypes:
            root = load_archetype(self.archetypes[int(rng.integers(len(self.archetypes)))]).genome.root
            root = recoloured(root, coat.with_values(**{name: root.one("coat")[name] for name in _SURFACE}))
        for key, value in self.genes.items():
            drawn = value[rng.integers(len(value))] if isinstance(value, list) else value
            root = with_gene(CREATURE, root, key, drawn, coat)
        return root


def with_gene(kind: PartType, part: Part, key: str, value: Value, coat: Part) -> Part:
    """Set one of a feature's genes. Parts that have a place are indexed from the rear, or with -1 from the front."""
    name, _, rest = key.partition(".")
    if name in kind.by_name:
        gene = kind.by_name[name]
        if isinstance(value, str) and not gene.choices:
            value = min(max(round(part[name] * float(value.removeprefix("x")), 3), gene.limits[0]), gene.limits[1])
        return part.with_values(**{name: gene.checked(value, key)})
    inner, items = kind.child_types[name], list(part.many(name))
    if not rest:
        return part.with_parts(colour=(default_part(inner).with_values(**coat.one(str(value)).values),))
    if rest == "count":
        return part.with_parts(**{name: (default_part(inner),) * int(value)})
    step, _, after = rest.partition(".")
    indices = list(range(len(items)))
    if step.lstrip("-").isdigit():
        indices.sort(key=lambda index: items[index]["place"] if name == "leg" else 0)
        indices, rest = indices[int(step) :][:1], after
    for index in indices:
        items[index] = with_gene(inner, items[index], rest, value, coat)
    return part.with_parts(**{name: tuple(items)})


def recoloured(root: Part, coat: Part) -> Part:
    """Give a genome another coat. Each own colour becomes the new coat's counterpart of the nearest old colour."""
    old = root.one("coat")

    def counterpart(own: Part, names: tuple[str, ...]) -> Part:
        def distance(name: str) -> float:
            return sum(abs(old.one(name)[gene] - own[gene]) for gene in ("lightness", "chroma"))

        return own.with_values(**coat.one(min(names, key=distance)).values)

    def visit(part: Part, mouth: bool = False) -> Part:
        names = ("accent",) if mouth else ("belly", "accent", "membrane")  # A beak stays distinct from a pale head.
        lists = {
            name: tuple(
                counterpart(each, names) if name == "colour" else visit(each, name in ("muzzle", "jaw"))
                for each in items
            )
            for name, items in part.parts.items()
        }
        return Part(part.values, lists)

    return visit(root).with_parts(coat=(coat,))


def features() -> tuple[Feature, ...]:
    """Return the features that keep an animal ordinary."""
    return _read("features.json")


def ideas() -> tuple[Feature, ...]:
    """Return the bold ideas, which make a body plan strange, and the unearthly skulls and builds that go with them."""
    return _read("ideas.json")


@cache
def _read(file: str) -> tuple[Feature, ...]:
    entries: dict[str, Any] = read_json(asset_path(file))
    return tuple(Feature(name, **entry) for name, entry in entries.items())


def is_small(root: Part) -> bool:
    """Return whether it is small enough to have a large head on thin legs, as a kitten or a mouse does."""
    return root["size"] < _SMALL


@cached_by_part(64)
def body_type(root: Part) -> str:
    """Return fish, serpent, bug or spider; upright or strider on two legs; or squat, low, hulk or beast on more.

    A body that stands on its end is radial, one with no head is headless, and one of many segments is segmented.
    """
    legs = root.many("leg")
    if stands_on_end(root.one("torso")):
        return "radial"
    if any(torso["somites"] > 1 for torso in root.many("body")):
        return "segmented"
    if not root.many("head"):
        return "headless"
    if not legs:
        return "fish" if is_fish(root) else "serpent"
    if LEG_STYLE.chosen(legs[0]) == "arachnid":
        return "spider" if len(legs) > 3 else "bug"
    if len(legs) == 1:
        return "upright" if root.one("torso")["posture"] > 0.6 else "strider"
    if legs[0]["squat"] > 0.4:
        return "squat"
    if max(leg["length"] for leg in legs) < 0.68:
        return "low"
    return "hulk" if root.one("torso")["girth"] > 0.235 else "beast"
