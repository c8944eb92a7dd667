"""Traits such as tallness or fierceness, each of which moves several genes of a whole creature."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean

from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part, Shift
from beastwright.core.genetics.editing import clamp
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at
from beastwright.core.genetics.schema import CREATURE, GENES

_NO_SHIFT = 1e-9  # A smaller shift than this counts as reversed.


@dataclass(frozen=True, eq=False)
class Trait:
    """A trait is read from its lead gene, so it is not stored. Its keys have no indices and cover every such part."""

    label: str
    help: str
    lead: str
    followers: Mapping[str, float] = field(default_factory=dict)
    """Each moves by this fraction of its default range while the lead crosses the whole of its own."""

    @property
    def gene(self) -> Gene:
        return replace(GENES[self.lead], label=self.label, help=self.help)

    def of(self, root: Part) -> float | None:
        """Return the trait's value, or None if the creature lacks the part."""
        gene = GENES[self.lead]
        fractions = [gene.normalise(cursor.part[gene.name]) for cursor in _owners(root, gene)]
        return gene.denormalise(fmean(fractions)) if fractions else None

    def applied(self, root: Part, value: float) -> Part:
        """Set the trait. Parts keep their differences, so front legs that were longer stay longer.

        A gene that stops at a limit remembers how far it was asked to go, so the trait's old value restores it.
        """
        lead = GENES[self.lead]
        if self.of(root) in (None, value):
            return root
        shifts = [_shift(owner.part, lead) for owner in _owners(root, lead)]
        change = lead.normalise(value) - fmean(lead.normalise(shift.start) + shift.offset for shift in shifts)
        for key, weight in {self.lead: 1.0, **self.followers}.items():
            gene = GENES[key]
            for owner in _owners(root, gene):
                root = cursor_at(root, owner.key).replaced(_shifted(owner.part, gene, weight * change))
        return root


TRAITS = (
    Trait("Stoutness", "From a thin torso to a barrel.", "torso.girth", {"torso.muscle": 0.6, "head.size": -0.45}),
    Trait("Tallness", "Longer legs, and a neck to match.", "leg.length", {"neck.length": 0.3, "arm.length": 0.6}),
    Trait("Posture", "From level to upright.", "torso.posture"),
    Trait(
        "Limb thickness",
        "From spindly to pillars.",
        "leg.width",
        {"leg.breadth": 1, "arm.width": 1, "arm.breadth": 1},
    ),
    Trait("Neck length", "From none to a giraffe's.", "neck.length"),
    Trait("Head size", "The whole head, against the body.", "head.size"),
    Trait("Head length", "From a flat face to a long snout.", "head.muzzle.length", {"head.length": 0.5}),
    Trait("Ear pointiness", "From round to tall and pointed.", "head.ear.point", {"head.ear.length": 0.2}),
    Trait("Tail length", "From a stub to a whip.", "tail.length"),
    Trait("Tail thickness", "From a cord to a crocodile's.", "tail.width", {"tail.breadth": 1}),
    Trait(
        "Fierceness",
        "Fangs, claws, brows and a glare.",
        "head.jaw.fangs",
        {
            "head.brow": 0.8,
            "head.eye.slant": 0.75,
            "head.eye.dilation": -0.5,
            "head.jaw.snarl": 1.2,
            "head.jaw.bare": 1.2,
            "head.jaw.smile": -0.55,
            "leg.foot.claws": 0.8,
            "arm.claws": 0.8,
        },
    ),
)


def _owners(root: Part, gene: Gene) -> list[PartCursor]:
    """Find the parts that have a gene, wherever they are. A creature without a head has no neck."""
    cursors, key = list(PartCursor(CREATURE, root).walk()), gene.key.rpartition(".")[0]
    if key == "neck" and not any(cursor.kind.key == "head" for cursor in cursors):
        return []
    return [cursor for cursor in cursors if cursor.kind.key == key]


def _shift(part: Part, gene: Gene) -> Shift:
    value, shift = part[gene.name], part.tracking.shifts.get(gene.name)
    return shift if shift and shift.end == value else Shift(value, 0.0, value)


def _shifted(part: Part, gene: Gene, change: float) -> Part:
    start, fractions, _ = _shift(part, gene)
    fractions += change
    end = start if abs(fractions) < _NO_SHIFT else clamp(gene, gene.denormalise(gene.normalise(start) + fractions))
    shifts = {**part.tracking.shifts, gene.name: Shift(start, fractions, end)}
    return part.with_values(**{gene.name: end}).with_tracking(shifts=shifts)
