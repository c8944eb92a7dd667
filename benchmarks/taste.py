"""Simulated artists breed toward a hidden creature, with and without guidance.

Each picks the two or three cells that look nearest to its target, with noise. One judges drawn silhouettes. The other
weighs every gene by its own secret taste. Neither knows the aspects that guidance learns from.
"""

import argparse
import statistics
import time
import zlib
from functools import cache, partial
from itertools import islice

import numpy as np
from PIL import Image, ImageDraw

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core import Genome
from beastwright.core.anatomy.build import build_body
from beastwright.core.fitting.ellipsoid_proxy import ellipsoids_of
from beastwright.core.genetics.analysis.feature_vector import feature_vector
from beastwright.core.genetics.breeding.population import DEFAULT_COUNT, DEFAULT_MUTATION
from beastwright.core.genetics.breeding.reproduction import Breeder
from beastwright.core.genetics.schema import gene_of
from beastwright.core.preference.guided_breeding import guided
from beastwright.core.preference.model import ChoiceRound, Evidence, learn
from beastwright.core.vectors import unit
from tests.support.creatures import rng, rolled

NOISE = 0.35  # against the spread of a grid's distances
GUIDED, PLAIN = 10, 20
SIDE = 72
VIEWS = np.array([[[0, 0, 1], [0, 1, 0]], [[0.8, 0, 0.6], [0, 1, 0]]])
SPOKES = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(6) * np.pi / 3])


def silhouettes(root):
    """From the side and three-quarters, filling the picture as it fills a cell."""
    blobs = ellipsoids_of(build_body(Genome(root)))
    masks = []
    for view in VIEWS:
        seen = (np.concatenate([blobs, blobs * (-1, 1, 1)]) if view[0, 0] else blobs) @ view.T
        rims = seen[:, :1] + unit(SPOKES @ seen[:, 1:].swapaxes(1, 2)) @ seen[:, 1:]
        low, high = rims.min(axis=(0, 1)), rims.max(axis=(0, 1))
        picture = Image.new("1", (SIDE, SIDE))
        pen = ImageDraw.Draw(picture)
        for corners in (((rims - (low + high) / 2) / (high - low).max() + 0.5) * SIDE).reshape(len(rims), -1).tolist():
            pen.polygon(corners, 1)
        masks.append(np.asarray(picture))
    return np.array(masks)


def by_silhouette(target, seed):
    wanted = silhouettes(target)

    def distance(root):
        seen = silhouettes(root)
        return 1 - (seen & wanted).sum() / (seen | wanted).sum()

    return distance


def by_genes(target, seed):
    """A few genes matter a lot and most a little. A gene that a creature lacks counts as half of its range away."""
    wanted = Genome(target).genes()

    @cache
    def weight(key):
        gene = gene_of(key)
        care = np.random.default_rng([seed, zlib.crc32(gene.key.encode())]).lognormal(0, 1.2)
        return care * (0.1 if "segment" in key else 4 if gene.name == "count" else 1) / (1 + gene.key.count(".")) ** 2

    def gap(key, value):
        gene = gene_of(key)
        if gene.whole or value is None:
            return 0.5 * (value != wanted[key])
        return min(abs(value - wanted[key]) / (gene.usual[1] - gene.usual[0] or 1), 1)

    def distance(root):
        genes = Genome(root).genes()
        return sum(weight(key) * gap(key, genes.get(key)) for key in wanted) / sum(map(weight, wanted))

    return distance


def session(artist, guiding, seed):
    """The distance of the nearest cell in the first grid and in each generation, and the time that each took."""
    distance, dice = artist(rolled(1, (seed, 0))[0].genome.root, seed), rng((seed, 2))
    grid = [creature.genome.root for creature in rolled(DEFAULT_COUNT, (seed, 1))]
    rounds, nearest, seconds, none = [], [], [], np.zeros(0)
    while True:
        distances = np.array([distance(root) for root in grid])
        nearest.append(distances.min())
        if len(nearest) > (GUIDED if guiding else PLAIN):
            return nearest, statistics.median(seconds)
        picks = np.argsort(distances + dice.normal(0, NOISE * distances.std(), len(grid)))[: dice.integers(2, 4)]
        rounds.append(
            ChoiceRound(np.array([feature_vector(root) for root in grid]), np.isin(np.arange(len(grid)), picks))
        )
        breeder, start = Breeder([grid[pick] for pick in picks], DEFAULT_MUTATION / 100), time.perf_counter()
        if guiding:
            taste = partial(learn, Evidence(rounds, none, none, rounds[0].features))
            grid = [child.root for child, _ in guided(taste, breeder, DEFAULT_COUNT, dice)]
        else:
            grid = [child.root for child in islice(breeder.children(dice), DEFAULT_COUNT)]
        seconds.append(time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.targets)
    with start_workers(usual_workers()) as workers:
        for artist in (by_genes, by_silhouette):
            runs = [zip(*workers.map(partial(session, artist, g), seeds), strict=True) for g in (True, False)]
            (ours, our_time), (plain, plain_time) = ([np.array(column) for column in run] for run in runs)
            lead = plain[:, -1] - ours[:, -1]
            level = np.flatnonzero(ours.mean(axis=0) <= plain[:, -1].mean())
            print(
                f"{artist.__name__}: from {plain[:, 0].mean():.3f}, plain breeding is at {plain[:, GUIDED].mean():.3f} "
                f"after {GUIDED} and {plain[:, -1].mean():.3f} after {PLAIN}; guided is at {ours[:, -1].mean():.3f} "
                f"after {GUIDED}, ahead by {lead.mean():.3f} ± {lead.std() / len(lead) ** 0.5:.3f}, "
                f"and level after {level[0] if len(level) else 'more'}. A generation takes {np.median(our_time):.3f} s "
                f"against {np.median(plain_time):.3f} s.",
                flush=True,
            )


if __name__ == "__main__":
    main()
