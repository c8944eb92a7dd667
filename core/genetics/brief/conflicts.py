"""Settles the claims of a whole brief. Where two conflict, the stated one wins, or else the later."""

from collections.abc import Sequence
from typing import Any

from beastwright.core.anatomy.parts.dial_genes import NEUTRAL
from beastwright.core.genetics.brief.claims import IMPLIED, STATED, Claim, Meaning, limited
from beastwright.core.genetics.brief.counts import Count
from beastwright.core.genetics.brief.requirements import Requirements
from beastwright.core.genetics.brief.shades import Shade
from beastwright.core.genetics.brief.vocabulary import section


def settled(meanings: Sequence[Meaning], avoided: Sequence[Shade]) -> tuple[Requirements, dict[str, float]]:
    """Return the requirements and the dials, and mark the meanings that were overruled."""
    held: dict[tuple[str, str], tuple[Claim, list[Meaning]]] = {}
    for meaning in meanings:
        for claim in meaning.claims:
            old, owners = held.get(claim[:2], (None, []))
            stating = [meaning] if claim.rank == STATED else []
            if old is None:
                held[claim[:2]] = claim, stating
            elif (both := _merged(old, claim)) is not None:
                held[claim[:2]] = claim._replace(value=both, rank=max(old.rank, claim.rank)), [*owners, *stating]
            elif claim.rank >= old.rank:
                held[claim[:2]] = claim, stating
                for loser in (owner for owner in owners if owner is not meaning):
                    loser.overruled, loser.note = True, f"Overruled by “{meaning.label}”."
    found: dict[str, dict[str, Any]] = {sort: {} for sort in ("count", "gene", "shade", "dial")}
    for claim, _ in held.values():
        found[claim.sort][claim.key] = claim.value
    bounds, shades = found["gene"], found["shade"]
    pattern = bounds.get("coat.pattern", frozenset({0}))
    contrasting = 0 not in pattern and "coat.marking" not in shades
    if main := shades.get("coat.main"):
        bounds = {claim.key: claim.value for claim in limited(section("colouring")["dominant"], IMPLIED)} | bounds
        family = {f"coat.{name}": shade for name, shade in main.family().items()}
        if contrasting:
            marking = family["coat.marking"]
            family["coat.marking"] = Shade(chroma=marking.chroma, hue=marking.hue, hue_spread=marking.hue_spread)
        shades = family | shades
    if "realism" in found["dial"]:
        bounds.pop("coat.realism", None)
    stated = (key for (sort, key), (claim, _) in held.items() if sort in ("gene", "shade") and claim.rank == STATED)
    return Requirements(found["count"], bounds, shades, frozenset(stated), avoided, contrasting), found["dial"]


def _merged(old: Claim, new: Claim) -> Any:
    """Return a value that satisfies both claims, if there is one."""
    one, other = old.value, new.value
    if isinstance(one, Count) and isinstance(other, Count):
        least, most = max(one.least, other.least), min(one.most, other.most)
        options = tuple(each for each in (*one.options, *other.options) if least <= each <= most)
        if min(one.most, other.most) == 1 and not (one.options and other.options):  # `one horn` narrows `horns`.
            return min(one, other, key=lambda count: count.most)
        return Count(least, most, options) if least <= most else None
    if isinstance(one, frozenset) and isinstance(other, frozenset):
        return one & other or None
    if isinstance(one, tuple) and isinstance(other, tuple):
        low, high = max(one[0], other[0]), min(one[1], other[1])
        return (low, high) if old.rank == new.rank and (low < high or one == other) else None
    if isinstance(one, float) and isinstance(other, float) and (one - NEUTRAL) * (other - NEUTRAL) >= 0:
        if old.rank != new.rank:
            return one if old.rank > new.rank else other
        return max(one, other, key=lambda value: abs(value - NEUTRAL))
    return one if one == other else None
