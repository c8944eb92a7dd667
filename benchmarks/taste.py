"""Simulated artists breed toward hidden creatures, here and in a release to compare with.

Each picks the two or three cells that look nearest to its target, with noise. The release rolls the targets and the
first grids, so that both can express them. Every grid is judged by this checkout's measures.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import nullcontext
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core import Genome
from beastwright.core.genetics.analysis.feature_vector import feature_vector
from beastwright.core.genetics.breeding.defaults import DEFAULT_COUNT, DEFAULT_MUTATION
from beastwright.core.genetics.breeding.reproduction import Breeder
from beastwright.core.preference.guided_breeding import guided
from beastwright.core.preference.model import ChoiceRound, Evidence, learn
from benchmarks.checkouts import checkout_at
from benchmarks.simulated_artists import ARTISTS

NOISE = 0.35  # against the spread of a grid's distances
GENERATIONS = {"release": 20, "plain": 5, "guided": 5}
TARGETS = {"few": 40, "all": 14, "silhouette": 14}
HERE = Path(__file__).parent


@cache
def release_process(checkout):
    command, paths = [sys.executable, HERE / "release_breeder.py"], {"PYTHONPATH": str(checkout / ".dev")}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | paths)


def release_grid(checkout, seed, count, picks=()):
    process = release_process(checkout)
    print(json.dumps([seed, count, picks]), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def children(grid, picks, rounds, rng):
    """Breed in this checkout. With a list of `rounds`, the picks are added to it and guide the breeding."""
    roots = [Genome.from_genes(genes).root for genes in grid]
    breeder, none = Breeder([roots[pick] for pick in picks], DEFAULT_MUTATION / 100), np.zeros(0)
    if rounds is None:
        return [Genome(child.root).genes() for child in islice(breeder.children(rng), DEFAULT_COUNT)]
    rounds.append(ChoiceRound(np.array([feature_vector(root) for root in roots]), np.isin(range(len(grid)), picks)))
    taste = partial(learn, Evidence(rounds, none, none, rounds[0].features))
    return [Genome(child.root).genes() for child, _ in guided(taste, breeder, DEFAULT_COUNT, rng)]


def session(checkout, distance, first, method, seed):
    """Return the distance of the nearest cell in the first grid and in each generation."""
    (grid, distances), rounds = first, [] if method == "guided" else None
    dice, rng, nearest = np.random.default_rng([seed, 2]), np.random.default_rng([seed, 4]), [distances.min()]
    for generation in range(GENERATIONS[method]):
        picks = np.argsort(distances + dice.normal(0, NOISE * distances.std(), len(grid)))[: dice.integers(2, 4)]
        if method == "release":
            grid = release_grid(checkout, [seed, 5, generation], DEFAULT_COUNT, [grid[pick] for pick in picks])
        else:
            grid = children(grid, picks, rounds, rng)
        distances = np.array([distance(genes) for genes in grid])
        nearest.append(distances.min())
    return nearest


def sessions(options, artist, seed):
    """The release's part of the work is kept in the cache, if there is one."""
    path = options.cache / f"{artist}-{seed}.json" if options.cache else None
    if path and path.exists():
        target, grid, released = json.loads(path.read_text())
    else:
        (target,), released = release_grid(options.release, [seed, 0], 1), None
        grid = release_grid(options.release, [seed, 1], DEFAULT_COUNT)
    distance = ARTISTS[artist](target, seed)
    run = partial(session, options.release, distance, (grid, np.array([distance(genes) for genes in grid])), seed=seed)
    if not released:
        released = run("release")
        if path:
            path.write_text(json.dumps([target, grid, released]))
    return {"release": released} | {method: run(method) for method in options.methods}


def lead(theirs, ours):
    return f"{np.mean(theirs - ours):+.4f} ± {np.std(theirs - ours, ddof=1) / len(ours) ** 0.5:.4f}"


def report(artist, results):
    curves = {method: np.array([each[method] for each in results]) for method in results[0]}
    released, last = curves.pop("release"), GENERATIONS["release"]
    means = released.mean(axis=0)
    print(f"{artist}, {len(results)} targets: first grid {means[0]:.4f}, the release after {last} {means[-1]:.4f}")
    for method, ours in curves.items():
        bred = GENERATIONS[method]
        print(
            f"  {method} {' '.join(f'{mean:.4f}' for mean in ours.mean(axis=0)[1:])}: "
            f"lead {lead(released[:, -1], ours[:, -1])} over the release after {last}, "
            f"{lead(released[:, bred], ours[:, -1])} after {bred}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=checkout_at, default=HERE.parent, help="a checkout; the default is this one")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the results of that one release")
    parser.add_argument("--artists", nargs="+", choices=ARTISTS, default=list(ARTISTS))
    parser.add_argument("--methods", nargs="*", choices=("plain", "guided"), default=["plain", "guided"])
    parser.add_argument("--targets", type=int, help=f"the defaults are {TARGETS}")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=usual_workers())
    options = parser.parse_args()

    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)
    with start_workers(options.jobs) if options.jobs > 1 else nullcontext() as workers:
        for artist in options.artists:
            seeds = range(options.seed, options.seed + (options.targets or TARGETS[artist]))
            report(artist, list((workers.map if workers else map)(partial(sessions, options, artist), seeds)))


if __name__ == "__main__":
    main()
