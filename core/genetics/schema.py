"""Indexes the genes that the parts declare. Validation, breeding, the panels and the docs all read this."""

from functools import lru_cache

from beastwright.core.anatomy import registry
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.joint_offsets import OFFSET, is_offset

CREATURE = registry.CREATURE
GENES: dict[str, Gene] = {
    gene.key: gene for kind in CREATURE.walk() for gene in (kind.count, *kind.genes) if isinstance(gene, Gene)
}
"""These keys have no indices, so `leg.width` stands for every leg's width, wherever the leg is."""
ATTACHABLE: dict[str, PartType] = {kind.name: kind for kind in CREATURE.walk() if kind.attachment}
"""These types, by name, may be carried by any fleshy part."""
CARRIED_TORSO = CREATURE.child_types["body"]
LIMBS = ("tentacle", "wing", "arm", "fin", "leg")
"""These are in order from the most expendable."""

LEG_STYLE = GENES["leg.style"]
"""This is the only choice gene whose probabilities the artist sets."""
LEG_STYLES = LEG_STYLE.choices


@lru_cache(maxsize=2**14)
def gene_of(flat_key: str) -> Gene:
    """Return the gene that a key such as `tail.arm.0.length` is a value of. It raises `KeyError` if there is none."""
    if is_offset(flat_key):
        return OFFSET
    *path, name = (word for word in flat_key.split(".") if not word.isdigit())
    carrier = kind = CREATURE
    for word in path:
        carrier, kind = kind, kind.child_types[word]
    count = carrier.count_of(kind)
    return count if name == "count" and isinstance(count, Gene) else kind.by_name[name]
