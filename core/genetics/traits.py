"""Traits: what an artist says about a whole creature, each of which moves several genes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean

from beastwright.core.genetics.catalogue import GENES
from beastwright.core.genetics.editing import Site, site_of, sites_of_kind, with_genes
from beastwright.core.genetics.gene import Gene
from beastwright.core.genetics.genome import Part


@dataclass(frozen=True, eq=False)
class Trait:
    """It is read from one gene, and so needs no storing. Keys have no indices, and stand for every such part."""

    label: str
    help: str
    lead: str
    followers: Mapping[str, float] = field(default_factory=dict)
    """How far each moves through its usual range while the lead crosses its own."""

    @property
    def gene(self) -> Gene:
        """The lead gene under the trait's name."""
        return replace(GENES[self.lead], label=self.label, help=self.help)

    def of(self, root: Part) -> float | None:
        """None for a creature that lacks the part."""
        gene = GENES[self.lead]
        shares = [gene.share(site.part[gene.name]) for site in _owners(root, gene)]
        return gene.at_share(fmean(shares)) if shares else None

    def applied(self, root: Part, value: float) -> Part:
        """Parts keep their differences: front legs that were the longer stay the longer."""
        lead, before = GENES[self.lead], self.of(root)
        if before is None:
            return root
        change = lead.share(value) - lead.share(before)
        for key, weight in {self.lead: 1.0, **self.followers}.items():
            gene = GENES[key]
            for owner in _owners(root, gene):
                moved = gene.at_share(gene.share(owner.part[gene.name]) + weight * change)
                root = with_genes(site_of(root, owner.key), {gene.name: moved})
        return root


TRAITS = (
    Trait("Bulk", "From slight to massive.", "torso.girth", {"torso.muscle": 0.6, "head.size": -0.45}),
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
        "Fangs, claws, brows and a scowl.",
        "head.jaw.fangs",
        {"head.brow": 0.8, "head.eye.lid": 0.7, "head.eye.size": -0.3, "leg.foot.claws": 0.8, "arm.claws": 0.8},
    ),
)


def _owners(root: Part, gene: Gene) -> list[Site]:
    return sites_of_kind(root, gene.key.rpartition(".")[0])
