"""Which genes a part's handles move, going by the names that every kind of part uses."""

from dataclasses import dataclass

import numpy as np

from beastwright.core.genetics.editing import Site, by_ratio, with_genes
from beastwright.core.genetics.gene import Gene
from beastwright.core.genetics.genome import Part
from beastwright.viewer.handles import Pull, Spot

_RAIL_POINTS = 11
# A handle takes the first group of which the part has any gene.
_GENES = {
    Pull.LENGTH: (("length",),),
    Pull.THICKNESS: (("width", "breadth"), ("girth",), ("size",)),
    Pull.BEND: tuple((name,) for name in ("curl", "crouch", "bend", "pitch", "lift", "sweep", "splay", "arch")),
    Pull.SLIDE: (("place",),),
}


@dataclass(frozen=True, eq=False)
class Grip:
    site: Site
    genes: tuple[Gene, ...]

    @property
    def title(self) -> str:
        return "Thickness" if len(self.genes) > 1 else self.genes[0].label

    @property
    def value(self) -> float:
        return self.site.part[self.genes[0].name]

    def at(self, value: float) -> Part:
        return with_genes(self.site, {self.genes[0].name: value})

    def scaled(self, factor: float) -> Part:
        """It stops when one gene reaches a limit, so that the section keeps its shape."""
        lows, highs = np.array([np.array(gene.limits) / self.site.part[gene.name] for gene in self.genes]).T
        factor = min(max(factor, float(lows.max())), float(highs.min()))
        return with_genes(self.site, {gene.name: self.site.part[gene.name] * factor for gene in self.genes})

    def stops(self) -> list[float]:
        """The values at which to trace its rail."""
        spacing = np.geomspace if by_ratio(self.genes[0]) else np.linspace
        return sorted({*spacing(*self.genes[0].limits, _RAIL_POINTS).tolist(), self.value})


def grips(site: Site) -> dict[Pull, Grip]:
    found = {}
    for pull, groups in _GENES.items() if site.parent else ():
        matches = (tuple(g for g in site.kind.genes if g.name in names and not g.whole) for names in groups)
        if genes := next(filter(None, matches), None):
            found[pull] = Grip(site, genes)
    return found


def spot_of(site: Site) -> Spot:
    if site.parent and site.kind.name == "segment":
        return Spot(site.parent.key, (site.index, len(site.siblings)))
    return Spot(site.key)
