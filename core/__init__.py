"""What a creature is: genes, ranges, breeding, files and pools. `docs/python.md` describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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

_HOMES = {
    "BeastwrightError": "errors",
    "Brief": "genetics.brief.brief",
    "Creature": "creature",
    "Genome": "genetics.genome",
    "Pool": "pool.pool",
    "Ranges": "genetics.ranges",
    "archetype_names": "genetics.sampling.archetypes",
    "breed": "genetics.breeding.population",
    "generate": "genetics.breeding.population",
    "load_archetype": "genetics.sampling.archetypes",
    "load_creature": "creature",
    "load_ranges": "genetics.ranges",
    "preset_names": "genetics.ranges",
    "save_creature": "creature",
    "save_ranges": "genetics.ranges",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a process which needs one small module does not wait for all of them."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
