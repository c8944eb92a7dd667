"""What a creature is: genes, ranges, breeding, files and pools. `docs/python.md` describes these names."""

from beastwright.core.creature import Creature, load_creature, save_creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.breeding.population import breed, generate
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.ranges import Ranges, load_ranges, preset_names, save_ranges
from beastwright.core.genetics.sampling.archetypes import archetype_names, load_archetype
from beastwright.core.pool.pool import Pool

__all__ = [
    "BeastwrightError",
    "Brief",
    "Creature",
    "Genome",
    "Pool",
    "Ranges",
    "archetype_names",
    "breed",
    "generate",
    "load_archetype",
    "load_creature",
    "load_ranges",
    "preset_names",
    "save_creature",
    "save_ranges",
]
