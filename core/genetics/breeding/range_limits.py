"""Brings a genome inside the ranges and the hard limits, and varies a newly sampled one within them."""

from collections.abc import Sequence
from dataclasses import replace

from numpy.random import Generator

from beastwright.core.anatomy.census import MAX_DEPTH, excess
from beastwright.core.errors import GeneError
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import is_ordinary, oddities
from beastwright.core.genetics.branches import Branch
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.genetics.breeding.palettes import with_hue_in_range
from beastwright.core.genetics.breeding.structure_bounds import breaches, conformed, numbers
from beastwright.core.genetics.breeding.trimming import trimmed
from beastwright.core.genetics.breeding.variation import ENDS, Clamping, Resampling, Variation
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import GENES, LEG_STYLE, LIMBS


def in_range_if_new(before: Part, after: Part, ranges: Ranges, rng: Generator) -> Part:
    """Bring inside its range each value that a change has added."""
    if after is before:
        return after
    inherited = frozenset((gene.key, value) for gene, value in GeneMask().values(before))
    return Clamping(ranges, rng, inherited).genome(after)


def vary(root: Part, wildness: float, ranges: Ranges, rng: Generator, keep_plan: bool = False) -> Part:
    """Vary every gene within the ranges: slightly at wildness 0, and anywhere in them at 1.

    With `keep_plan`, it gains or loses a limb or a tail only if the ranges ask for that.
    """
    held = frozenset((LEG_STYLE.key, *(f"{name}.count" for name in (*LIMBS, *ENDS))) if keep_plan else ())
    root = with_hue_in_range(root, ranges, rng)
    varied = Resampling(ranges, rng, wildness, bool(oddities(root)), keep_plan).genome(root, held)
    return within_ranges(varied, ranges, rng)


def within_ranges(root: Part, ranges: Ranges, rng: Generator) -> Part:
    """Bring the numbers of parts inside the ranges, copies and guests included."""
    return settled(root, Clamping(ranges, rng))


def within_ranges_unless_inherited(root: Part, parents: Sequence[Part], ranges: Ranges, rng: Generator) -> Part:
    """Bring inside its range each number of parts that is not also a parent's."""
    if not (broken := breaches(root, ranges)):
        return root
    new = {key for key in broken if all(numbers(root, key) != numbers(parent, key) for parent in parents)}
    return settled(root, _keeping(root, replace(ranges, bounds={key: ranges.bounds[key] for key in new}), rng))


def _keeping(root: Part, ranges: Ranges, rng: Generator) -> Clamping:
    """Return a variation that changes none of a genome's values, except those that the artist has bounded."""
    values = GeneMask().values(root)
    return Clamping(ranges, rng, frozenset((g.key, value) for g, value in values if g.key not in ranges.bounds))


def settled(root: Part, variation: Variation) -> Part:
    """Apply a variation until the numbers of parts are inside its ranges."""
    for _ in range(MAX_DEPTH):  # Changing the number of a carrier changes the number of what it carries.
        if not breaches(root, variation.ranges):
            break
        root = variation.genome(conformed(root, variation.ranges))
    return root


def within_limits(root: Part, ranges: Ranges, rng: Generator) -> Part:
    """Trim copies and guests, and then lower the counts toward their minimums, until the genome is valid."""
    if not excess(root):
        return root
    root, fraction = trimmed(root, lambda branch: is_ordinary(branch) or _has_minimum(branch, ranges)), 1.0
    while problem := excess(root):
        if fraction == 0:
            raise GeneError(f"The ranges ask for too much, so lower some minimum counts: {problem}")
        fraction = fraction * 0.8 if fraction > 0.02 else 0
        counts = (gene for gene in GENES.values() if gene.name in ("count", "pairs", "somites"))
        spans = {gene.key: ranges.of(gene) for gene in counts if not gene.optional or gene.key in ranges.bounds}
        lowered = {key: (low, low + int((high - low) * fraction)) for key, (low, high) in spans.items()}
        narrow = replace(ranges, bounds={**ranges.bounds, **lowered})
        root = Clamping(narrow, rng).genome(conformed(root, narrow))
    return root


def _has_minimum(branch: Branch, ranges: Ranges) -> bool:
    return branch.at_home and ranges.bounds.get(f"{branch.kind.key}.count", (0, 0))[0] > 0
