"""Creatures to test with.

A test of the generator rolls or breeds its own. Any other test takes stored ones, which never change.
"""

import json
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from beastwright.core import Creature, Genome, Ranges, archetype_names, breed, generate, load_archetype, load_ranges
from beastwright.core.anatomy.body import Locomotion
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.parts.hide import HIDE_GENES
from beastwright.core.genetics.sampling.shuffle_bag import shuffle_bag
from beastwright.core.genetics.schema import GENES

HARD_LIMITS = Ranges({key: gene.limits for key, gene in GENES.items() if not gene.choices})
BODY_PLANS = (
    *("wolf", "horse", "frog", "crocodile", "raptor", "ogre", "centaur", "bird", "bat", "dragon", "hydra", "serpent"),
    *("fish", "spider", "scorpion", "wasp", "crab", "centipede", "octopus", "starfish", "tripod", "floater"),
)
"""An archetype of each plan, for checks that are too slow for all of them."""
TESTS = Path(__file__).parents[1]


@cache
def stored(group):
    """The creatures of a file in `tests/subjects`, which has one on each line."""
    lines = (TESTS / "subjects" / f"{group}.jsonl").read_text("utf-8").splitlines()
    return tuple(Creature.from_document(json.loads(line), group) for line in lines)


def stylised(archetype):
    """The archetype with no hide, as release 0.1.0 had it. It is quicker to texture, and has no fur cards."""
    creature, hidden = load_archetype(archetype), {f"coat.{gene.key}" for gene in HIDE_GENES}
    genes = {key: value for key, value in creature.genome.genes().items() if key not in hidden}
    return replace(creature, genome=Genome.from_genes(genes))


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


def descendants(count, seed=0, generations=20):
    """The last grids of separate lines, each bred from four creatures of the grid before at the usual mutation rate.

    The lines start from all of the archetypes in turn, shuffled.
    """
    creatures, founders = [], shuffle_bag(archetype_names(), rng(seed))
    for line in range(-(-count // 5)):
        grid = [load_archetype(name) for name in islice(founders, 4)]
        for generation in range(generations):
            grid = bred(grid[:4], 5, (seed, line, generation))
        creatures += grid
    return creatures[:count]


def surveyed(count, seed=0):
    """A third each from the default settings, from the `alien` preset, and from 20 generations of breeding."""
    third = count // 3
    return {
        "default": rolled(count - 2 * third, seed),
        "alien": rolled(third, seed + 1, ranges=load_ranges("alien")),
        "20 generations deep": descendants(third, seed + 2),
    }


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


def many_jointed():
    """A dragon with every kind of chain, and about 500 joints."""
    genes = {"leg.count": 4, "arm.count": 2, "tentacle.count": 2, "tail.segment.count": 30, "neck.segment.count": 12}
    genes |= {f"arm.{arm}.finger.count": 5 for arm in range(2)}
    genes |= {f"tentacle.{tentacle}.segment.count": 16 for tentacle in range(2)}
    genes |= {"wing.count": 2, "wing.0.segment.count": 11, "wing.1.segment.count": 12}
    return edited("dragon", genes)


def legged(count, seed=0):
    """A third from each group of `surveyed`, leaving out those with no legs."""
    return {
        name: list(islice((c for c in group if build_body(c.genome).locomotion is Locomotion.WALK), count // 3))
        for name, group in surveyed(2 * count, seed).items()
    }
