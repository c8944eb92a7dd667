"""Every gene, declared once. Validation, breeding, the ranges panel, the designer and the docs all read this."""

from beastwright.core.genetics.gene import Gene, PartType
from beastwright.core.genetics.schema import coat, head, limbs, motion, torso

LEG_STYLES = limbs.LEG_STYLES

CREATURE = PartType(
    "",
    "Creature",
    (Gene("size", "Size", "The longest side of its bounding box.", 2.0, (0.4, 12), (0.02, 60), "m", 0.05),),
    (
        *(torso.TORSO, torso.NECK, head.HEAD, torso.TAIL, torso.CREST, torso.MANE, torso.SHELL),
        *(limbs.LEG, limbs.ARM, limbs.WING, limbs.FIN, limbs.TENTACLE, coat.COAT, motion.MOTION),
    ),
).qualified()
"""The root of the declarations."""

GENES: dict[str, Gene] = {
    gene.key: gene for kind in CREATURE.walk() for gene in (kind.count, *kind.genes) if isinstance(gene, Gene)
}
"""Every gene by its key. These keys carry no indices: `leg.width` stands for every leg's width."""

LEG_STYLE = GENES["leg.style"]
"""The one choice whose chances the artist sets."""
