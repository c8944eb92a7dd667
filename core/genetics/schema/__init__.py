"""Declares every gene once. Validation, breeding, the Ranges panel, the Design view and the docs all read this."""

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

GENES: dict[str, Gene] = {
    gene.key: gene for kind in CREATURE.walk() for gene in (kind.count, *kind.genes) if isinstance(gene, Gene)
}
"""These keys have no indices, so `leg.width` stands for every leg's width."""

LEG_STYLE = GENES["leg.style"]
"""This is the only choice gene whose probabilities the artist sets."""
