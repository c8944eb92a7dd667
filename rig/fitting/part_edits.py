"""The changes of part tree that a fit tries on a candidate."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beastwright.core.errors import GeneError
from beastwright.core.genes.gene import Value
from beastwright.rig.fitting.candidate import FitCandidate, Genes
from beastwright.rig.fitting.starts import RARE, TWO_HEADS, WINGED, changed_genes, plain_genes

_ORNAMENTS = {
    **dict.fromkeys(("tail.tip", "head.ear"), 0.0),
    **dict.fromkeys(("head.horn", "head.mandible", "head.antenna", "torso.hump"), 0.03),
    **dict.fromkeys(("tail", "crest", "shell", "head.tusk"), 0.05),
}
"""Each part has to lower the cost by this much to be added, or to stay."""
_FOR_WALKERS = ("tail", "mouse"), ("head.ear", "wolf"), ("head.horn", "bull"), ("head.horn", "deer")
_FOR_SWIMMERS = ("tail.tip", "shark"), ("crest", "shark"), ("crest", "fish")
"""A creature that lacks one of these parts is tried with that of an archetype."""


class Edit(NamedTuple):
    """An edit sets the genes of one type of part, and changes the creature's rarity."""

    part: str
    parts: Genes
    rarity: float

    def clashes(self, other: "Edit") -> bool:
        return f"{self.part}.".startswith(f"{other.part}.") or other.part.startswith(f"{self.part}.")


def other_limbs(candidate: FitCandidate) -> list[Edit]:
    """Return the changes to its legs, arms, wings and heads that are worth a try."""
    genes, pairs = candidate.genes, int(candidate.genes["leg.count"])
    spindly, edits = genes.get("leg.0.style") == "arachnid", list[Edit]()
    if spindly:
        edits += [Edit("leg", _leg_rows(genes, count), 0.0) for count in (pairs - 1, pairs + 1) if 3 <= count <= 7]
    if genes["wing.count"] and genes["wing.0.style"] != "feathered":
        edits.append(Edit("wing", {"count": 0}, 0.0 if spindly else -WINGED))
    elif pairs and not genes["wing.count"]:
        edits.append(Edit("wing", _parts_of("wasp" if spindly else "dragon", "wing"), RARE if spindly else WINGED))
    if genes["arm.count"]:
        edits.append(Edit("arm", {"count": 0}, 0.0))
    elif spindly or (pairs == 1 and not genes["wing.count"]):
        edits.append(Edit("arm", _parts_of("scorpion" if spindly else "raptor", "arm"), RARE))
    if pairs in (1, 2) and not genes.get("head.symmetry") and genes.get("head.count", 1):
        edits.append(Edit("head", _of_part(TWO_HEADS, "head"), RARE))
    return edits


def other_ornaments(candidate: FitCandidate) -> list[Edit]:
    """Return the changes to its tail, ears, horns and the like that are worth a try."""
    genes, swims = candidate.genes, not candidate.genes["leg.count"]
    prices = _ORNAMENTS | ({"crest": 0.0} if swims else {})
    edits = [Edit(part, {"count": 0}, -price) for part, price in prices.items() if genes.get(f"{part}.count")]
    bare = genes.get("leg.0.style") == "arachnid" or genes.get("wing.0.style") == "feathered"
    for part, archetype in _FOR_SWIMMERS if swims else () if bare else _FOR_WALKERS:
        wanted, carrier = _parts_of(archetype, part), part.rpartition(".")[0]
        differs = not genes.get(f"{part}.count") or genes.get(f"{part}.style") != wanted.get("style")
        if differs and (not carrier or genes.get(f"{carrier}.count", 1)):
            edits.append(Edit(part, wanted, 0.0 if genes.get(f"{part}.count") else prices[part]))
    if genes["tail.count"] and swims:
        edits.append(Edit("tail.tip", {"count": 1, "style": "fluke", "width": 1.2}, 0.0))
    if genes["fin.count"] == 2:
        edits.append(Edit("fin", {"count": 1} | {f"0.{k}": v for k, v in _of_part(genes, "fin.1").items()}, 0.0))
    if not (swims or bare) and genes.get("crest.style") != "plates":
        edits.append(Edit("crest", {"count": 1, "style": "plates", "length": 2.0}, _ORNAMENTS["crest"]))
    return edits


def edited(candidate: FitCandidate, edits: Iterable[Edit]) -> FitCandidate | None:
    """Return None if the result is not a creature, such as when it has too many joints."""
    for part, parts, rarity in edits:
        try:
            genes = changed_genes(candidate.genes, {f"{part}.{key}": value for key, value in parts.items()})
        except GeneError:
            return None
        candidate = replace(candidate, genes=genes, initial=genes, rarity=candidate.rarity + rarity)
        if part in ("leg", "head"):  # Their chains have new names.
            candidate = replace(candidate, angles={}, goals={})
    return candidate


def _of_part(genes: Genes, part: str) -> Genes:
    return {key.removeprefix(f"{part}."): value for key, value in genes.items() if key.startswith(f"{part}.")}


def _parts_of(archetype: str, part: str) -> Genes:
    return _of_part(plain_genes(archetype), part)


def _leg_rows(genes: Genes, count: int) -> Genes:
    """Spread so many pairs of legs between the first and the last, each like the nearest of the present ones."""
    last, rows = int(genes["leg.count"]) - 1, dict[str, Value](count=count)
    places = np.linspace(float(genes["leg.0.place"]), float(genes[f"leg.{last}.place"]), count).tolist()
    for row, place in enumerate(places):
        like = _of_part(genes, f"leg.{round(row * last / (count - 1))}") | {"place": place}
        rows |= {f"{row}.{key}": value for key, value in like.items()}
    return rows
