"""Loads the archetypes and palettes that ship with Beastwright."""

from functools import cache

from beastwright.core.creature import Creature, load_creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.files import read_json
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import part_from_genes
from beastwright.core.genetics.schema import CREATURE
from beastwright.core.resources import asset_names, asset_path


def archetype_names() -> list[str]:
    return asset_names("archetypes", ".creature")


@cache
def load_archetype(name: str) -> Creature:
    """Load an archetype by its name, in any letter case."""
    if name.lower() not in archetype_names():
        raise BeastwrightError(f"There is no archetype {quoted(name)}. Use one of {', '.join(archetype_names())}.")
    return load_creature(asset_path("archetypes", f"{name.lower()}.creature"))


@cache
def palettes(alien: bool = False) -> tuple[Part, ...]:
    coats = []
    for palette in read_json(asset_path("palettes.json"))["alien" if alien else "natural"].values():
        genes = {
            f"{colour}.{gene}": value
            for colour, values in palette.items()
            for gene, value in zip(("lightness", "chroma", "hue"), values, strict=True)
        }
        coats.append(part_from_genes(CREATURE.child_types["coat"], genes))
    return tuple(coats)
