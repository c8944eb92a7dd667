"""Creatures to test with."""

import numpy as np

from beastwright.core import Creature, Genome, Ranges, breed, generate, load_archetype, load_ranges
from beastwright.core.genetics.catalogue import GENES

HARD_LIMITS = Ranges({key: gene.limits for key, gene in GENES.items() if not gene.choices})


def rng(seed=0):
    return np.random.default_rng(seed)


def rolled(count, seed=0, **options):
    return list(generate(rng(seed), count, **options))


def bred(parents, count, seed=0, **options):
    return list(breed(parents, rng(seed), count, **options))


def deeply_bred(count, seed=0, generations=10):
    creatures = rolled(count, seed)
    for generation in range(generations):
        creatures = bred(creatures, count, (seed, generation), mutation=100)
    return creatures


def assorted(each, seed=0):
    """Groups by where they come from."""
    return {
        "default": rolled(each, seed),
        "classic": rolled(each, seed + 1, ranges=load_ranges("classic")),
        "ten generations at 100%": deeply_bred(each, seed + 2),
    }


def edited(archetype, genes):
    """An archetype with some genes changed."""
    return Creature("Edited", Genome.from_genes(load_archetype(archetype).genome.genes() | genes))


def made_of(genes):
    return Creature("Made", Genome.from_genes(genes))
