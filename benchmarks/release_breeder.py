"""Rolls and breeds for `benchmarks.taste`, in a process that imports another checkout. It uses only the public names.

Each line of input is a request in JSON, and each line of output is the flat genes of a grid.
"""

import json
import sys

import numpy as np

from beastwright.core import Creature, Genome, breed, generate

if __name__ == "__main__":
    for line in sys.stdin:
        seed, count, picks = json.loads(line)
        rng, parents = np.random.default_rng(seed), [Creature("Pick", Genome.from_genes(genes)) for genes in picks]
        grid = breed(parents, rng, count) if parents else generate(rng, count)
        print(json.dumps([creature.genome.genes() for creature in grid]), flush=True)
