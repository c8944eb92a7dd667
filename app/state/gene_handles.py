"""Which genes a part's handles move, going by the names that every kind of part uses."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part
from beastwright.core.genetics.editing import with_genes
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at
from beastwright.viewer.tools.design_handles import DragKind, HandleSpec, PartRef

_PATH_POINTS = 11
# A handle takes the first entry of which the part has a gene. The number is how far along the part it holds:
# where that gene moves it most plainly.
_GENES: dict[DragKind, dict[str, float]] = {
    DragKind.LENGTH: {"length": 1.0, "lower.length middle.length upper.length": 0.0},
    DragKind.THICKNESS: {"width breadth": 0.3, "girth": 0.3, "size": 0.5},
    DragKind.BEND: {"curl": 0.85, "crouch": 0.42, "bend": 0.8, "curve": 0.85, "arch": 0.55, "droop": 0.8},
    DragKind.SWING: {"pitch": 0.62, "lift": 0.75, "sweep": 0.55, "splay": 0.6, "sprawl": 0.75, "posture": 1.0},
    DragKind.SLIDE: {"place": 0.0},
}


@dataclass(frozen=True, eq=False)
class GeneHandle:
    """One gene, or several that keep their ratios. Its value is that of the first."""

    genes: tuple[tuple[PartCursor, Gene], ...]
    spec: HandleSpec

    @property
    def value(self) -> float:
        cursor, gene = self.genes[0]
        return cursor.part[gene.name]

    @property
    def limits(self) -> tuple[float, float]:
        """It stops when any one gene reaches a limit."""
        if len(self.genes) == 1:
            return self.genes[0][1].limits
        lows, highs = np.array([np.array(gene.limits) / cursor.part[gene.name] for cursor, gene in self.genes]).T
        return self.value * float(lows.max()), self.value * float(highs.min())

    def at(self, value: float) -> Part:
        """Returns the whole genome with the handle at this value."""
        low, high = self.limits
        value, root = min(max(value, low), high), self.genes[0][0].root
        for cursor, gene in self.genes:
            own = value if len(self.genes) == 1 else cursor.part[gene.name] * value / self.value
            root = with_genes(cursor_at(root, cursor.key), {gene.name: own})
        return root

    def stops(self) -> list[float]:
        """Lists the values at which the handle's path is traced."""
        spacing = np.geomspace if self.genes[0][1].by_ratio else np.linspace
        return sorted({*spacing(*self.limits, _PATH_POINTS).tolist(), self.value})


def gene_handles_of(cursor: PartCursor, idle: Collection[str] = ()) -> dict[DragKind, GeneHandle]:
    """No handle is given to the genes that `idle` names."""
    known = {gene.name: (cursor, gene) for gene in cursor.kind.genes if gene.name not in idle}
    if not cursor.kind.placed:  # Such a part is dragged by its skin.
        known.pop("place", None)
    known |= {
        f"{child.kind.name}.{gene.name}": (child, gene) for child in cursor.children() for gene in child.kind.genes
    }
    found = {}
    for drag_kind, entries in _GENES.items() if cursor.parent else ():
        for names, along in entries.items():
            if genes := tuple(known[name] for name in names.split() if name in known):
                title = "Thickness" if drag_kind is DragKind.THICKNESS and len(genes) > 1 else genes[0][1].label
                found[drag_kind] = GeneHandle(genes, HandleSpec(title, along))
                break
    return found


def part_ref_of(cursor: PartCursor) -> PartRef:
    if cursor.parent and cursor.kind.name == "segment":
        return PartRef(cursor.parent.key, (cursor.index, len(cursor.siblings)))
    return PartRef(cursor.key, carrier=(cursor.parent and cursor.parent.key) or "torso")
