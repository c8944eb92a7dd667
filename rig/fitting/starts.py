"""The creatures that a fit starts from."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from beastwright.core.genes.gene import Value
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.rig.fitting.candidate import FitCandidate, Genes
from beastwright.rig.fitting.stances import Stance

_FUR = ("mane", "head.whisker", "head.plume")  # These would count as body.
RARE, WINGED = 0.1, 0.35
"""These are added to the cost of a body that few animals have, and of spread wings, which can cover anything."""


class Start(NamedTuple):
    """A start is an archetype with some genes changed. A changed count replaces all parts of its type."""

    archetype: str
    stance: Stance = "standing"
    rarity: float = 0.0
    changes: Mapping[str, Value] = MappingProxyType({})


_OPEN = {"wing.0.lift": 0.5}  # A feathered wing with less lift is built for resting shut.
_FOWL = {"neck.length": 1.2, "neck.width": 0.9, "neck.breadth": 0.9, "neck.curve": 0.4, "head.size": 0.8}
_FOWL |= {"head.muzzle.length": 1.1, "leg.0.length": 0.6, "torso.girth": 0.27}
_WHALE: Genes = {"fin.count": 1, "fin.0.style": "flipper", "fin.0.place": 0.9, "fin.0.length": 1.3}
_WHALE |= {"tail.tip.style": "fluke", "tail.tip.width": 0.8, "tail.tip.length": 0.8}
_PLATED: Genes = {"neck.length": 1.3, "neck.pitch": 0.0, "tail.length": 1.5, "crest.count": 1, "crest.style": "plates"}
_PLATED |= {"crest.length": 1.8}
TWO_HEADS: Genes = {"head.symmetry": "mirror"}
STARTS = (
    *map(Start, ("wolf", "cat", "horse", "deer", "bull", "bear", "rhino", "giraffe", "sauropod")),
    *map(Start, ("rabbit", "mouse", "crocodile", "frog", "turtle", "raptor", "humanoid", "ogre", "fish", "shark")),
    *map(Start, ("serpent", "beetle", "wasp", "spider", "scorpion", "crab")),
    *(Start(name, rarity=WINGED) for name in ("dragon", "wyvern", "bat", "skyray")),
    *(Start(name, rarity=RARE) for name in ("ape", "elephant")),
    *(Start(name, "sitting", RARE) for name in ("cat", "wolf", "bear")),
    Start("horse", "rearing", 1.5 * RARE),
    Start("cat", "lying", RARE),
    Start("bird", "folded"),
    Start("bird", "folded", changes=_FOWL),
    Start("bird", "standing", WINGED - RARE, _FOWL | _OPEN),
    Start("bird", "flying", WINGED, _OPEN),
    Start("bird", "flying", WINGED, _FOWL | _OPEN),
    Start("owl", "folded"),
    Start("shark", changes=_WHALE),
    Start("sauropod", changes=_PLATED),
    Start("octopus", rarity=4 * RARE),
    Start("wolf", rarity=RARE, changes=TWO_HEADS),
    Start("cerberus", rarity=RARE),
)
"""These are tried unless an archetype is named. The others are shaped like one of these, or like a change to one."""


def starts_of(archetype: str) -> list[Start]:
    """Return one archetype in each stance that suits it."""
    genes, stances = plain_genes(archetype), list[Stance](["standing"])
    if genes["leg.count"] == 2:
        stances += ["sitting", "lying", "rearing"]
    if not genes["wing.count"]:
        return [Start(archetype, stance) for stance in stances]
    lift = {"wing.0.lift": max(float(genes["wing.0.lift"]), _OPEN["wing.0.lift"])}
    stances.append("flying")
    return [*(Start(archetype, stance, changes=lift) for stance in stances), Start(archetype, "folded")]


def candidate_of(start: Start) -> FitCandidate:
    genes = changed_genes(plain_genes(start.archetype), start.changes)
    return FitCandidate(start.archetype, genes, genes, start.stance, start.rarity)


def changed_genes(genes: Genes, changes: Mapping[str, Value]) -> Genes:
    replaced = tuple(key.removesuffix("count") for key in changes if key.endswith(".count"))
    return Genome.from_genes({k: v for k, v in genes.items() if not k.startswith(replaced)} | dict(changes)).genes()


@cache
def plain_genes(archetype: str) -> Genes:
    """Return an archetype's genes at a size of 1, with its sides alike and without fur."""
    genes = load_archetype(archetype).genome.genes() | {"size": 1.0, "coat.shag": 0.0}
    genes |= {key: 0.0 for key in genes if key.endswith(".asymmetry")}
    return changed_genes(genes, {f"{part}.count": 0 for part in _FUR if genes.get(f"{part}.count")})
