"""Brings a child inside every range that the artist has set. A gene with no such range keeps what it inherited."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from beastwright.core.anatomy.census import census
from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.breeding.crossover import fitted_to
from beastwright.core.genetics.breeding.palettes import with_hue_in_range
from beastwright.core.genetics.breeding.range_limits import settled
from beastwright.core.genetics.breeding.restructuring import delete, steered
from beastwright.core.genetics.breeding.variation import Variation
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.ranges import ODDITIES, Ranges
from beastwright.core.genetics.schema import CREATURE, LEG_STYLE

_DEEPEST = 0.5  # A value comes in by up to this fraction of its range, so that a grid does not pile up at one end.
_DECIMALS = 3


@dataclass(frozen=True)
class _Binding(Variation):
    depth: float
    style: float
    """Every leg whose style has no chance takes this one."""

    def value(self, gene: Gene, value: float) -> float:
        if gene is LEG_STYLE:
            return self._inside(gene, value)
        low, high = self.ranges.bounds.get(gene.key, (value, value))
        if low <= value <= high:
            return value
        inward = 0 if gene.whole else self.depth * (high - low)
        return self._inside(gene, round(low + inward if value < low else high - inward, _DECIMALS))

    def _any(self, gene: Gene) -> float:
        return self.style if gene is LEG_STYLE else super()._any(gene)


def bound_by(root: Part, ranges: Ranges, rng: Generator) -> Part:
    if not ranges.bounds and all(ranges.chances()):
        return root
    if ODDITIES.key in ranges.bounds:
        root = _with_oddities_in_range(root, ranges, rng)
    style = int(rng.choice(len(LEG_STYLE.choices), p=ranges.chances()))
    binding = _Binding(ranges, rng, rng.uniform(0, _DEEPEST), style)
    return settled(binding.genome(with_hue_in_range(root, ranges, rng)), binding)


def _with_oddities_in_range(root: Part, ranges: Ranges, rng: Generator) -> Part:
    def strangeness(each: Part) -> tuple[int, int]:
        return len(oddities(each)), census(each)["part"]

    fewest, most = ranges.of(ODDITIES)
    for _ in range(int(fewest) - len(oddities(root))):
        root = steered(root, ODDITIES.key, True, replace(ranges, bounds={ODDITIES.key: (fewest, most)}), rng)
    if len(oddities(root)) <= most:
        return root
    plain = default_part(CREATURE)

    def pruned(each: Part) -> Part:
        while (before := strangeness(each))[0] > most:
            if strangeness(plainer := min(delete(each, rng), key=strangeness, default=each)) >= before:
                break
            each = plainer
        return each

    if len(oddities(root := pruned(root))) > most:  # What is left holds the body up,
        root = pruned(fitted_to(plain, root))
    if len(oddities(root)) > most:  # or is a missing face.
        root = root.with_parts(head=plain.many("head"))
    return root
