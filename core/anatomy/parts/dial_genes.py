"""The genes of the dials. They belong to the root of a genome."""

from beastwright.core.genes.builders import optional

NEUTRAL = 0.5
DIAL_GENES = (
    optional("menace", "Menace", "From harmless (0) to a killer.", NEUTRAL),
    optional("cuteness", "Cuteness", "From repulsive (0) to adorable.", NEUTRAL),
    optional("age", "Age", "From a hatchling (0), past an adult (0.5), to ancient.", NEUTRAL),
    optional("bulk", "Bulk", "From slight (0) to massive.", NEUTRAL),
    optional("strangeness", "Strangeness", "From ordinary (0) to unearthly.", NEUTRAL),
)
