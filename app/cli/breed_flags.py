"""Turns the flags of `breed` into a `BreedingRun`."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from beastwright.app.cli.inputs import read_before_creating
from beastwright.app.cli.output import say
from beastwright.app.cli.references import ranked
from beastwright.app.state.breeding_settings import preference_learner
from beastwright.app.tasks.reference_ranking import EXTRA_CANDIDATES
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.genetics.breeding.gene_mask import part_key
from beastwright.core.genetics.breeding.locks import all_but
from beastwright.core.genetics.breeding.population import BreedingRun
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.pool.pool import Pool
from beastwright.core.preference.guided_breeding import guided


def breeding_run_of(options: Namespace, parents: Sequence[Creature], ranges: Ranges) -> BreedingRun:
    if options.guided and options.pool is None:
        raise BeastwrightError("--guided learns from the picks in a pool. Name one with --pool.")

    def creature(word: str) -> Creature:
        named = {parent.name.casefold(): parent for parent in parents} | {str(i): p for i, p in enumerate(parents, 1)}
        if word.strip().isdigit() and word.strip() not in named:
            raise BeastwrightError(f"There is no parent {word.strip()}. They are numbered from 1 to {len(parents)}.")
        return named.get(word.strip().casefold()) or read_before_creating([word], options.pool)[0]

    free = [part_key(word) for words in options.vary for word in words.split(",")]
    locks, said = dict.fromkeys(all_but(free) if free else (), parents[0]), set(free)
    for part, _, donor in (word.partition("=") for words in options.lock for word in words.split(",")):
        if (key := part_key(part)) in said:
            raise BeastwrightError(f"{quoted(part)} is named twice among --lock and --vary. Name it once.")
        said.add(key)
        locks[key] = creature(donor) if donor else parents[0]
    if options.keep_favourites and not options.favourite:
        raise BeastwrightError("--keep-favourites has nobody to keep. Name one with --favourite.")
    favourites = []
    for word in options.favourite:
        if (favourite := creature(word)) not in parents:
            raise BeastwrightError(f"The favourite {quoted(word)} is not one of the parents. Name it among them too.")
        favourites.append(parents.index(favourite))
    favourites = list(dict.fromkeys(favourites))
    count = options.count - len(favourites) * options.keep_favourites
    if count < 1 <= options.count:
        raise BeastwrightError(f"The favourites alone would fill a count of {options.count}. Raise --count.")
    rng = np.random.default_rng(options.seed)
    brief = Brief.parse(options.brief)
    return BreedingRun(parents, rng, count, options.mutation, ranges, (), options.steps, locks, favourites, brief=brief)


def in_pool(
    options: Namespace, asked: BreedingRun, pool: Pool, ids: Sequence[int], donors: Sequence[int]
) -> BreedingRun:
    """Give the parents the names that they have in the pool, and guide the run by its history if that was asked for."""
    kept = pool.additions.adopt([asked.parents[place] for place in asked.favourites])
    taste = preference_learner(pool, ids)() if options.guided else None
    if taste and (words := taste.words()):
        say(f"You seem to like {', '.join(words)}.")
    return replace(
        asked,
        parents=[pool.creature(parent) for parent in ids],
        locks=dict(zip(asked.locks, map(pool.creature, donors), strict=True)),
        taken=pool.catalog.names(),
        favourites=[ids.index(favourite) for favourite in kept],
        guide=partial(guided, lambda: taste) if taste else None,
    )


def cells(options: Namespace, asked: BreedingRun) -> Iterator[Creature]:
    staying = [asked.parents[place] for place in asked.favourites if options.keep_favourites]
    asked.rng = np.random.default_rng(options.seed)
    if not options.rank:
        return chain(staying, asked)
    wanted, asked.count = asked.count, asked.count + EXTRA_CANDIDATES
    return chain(staying, ranked(options, lambda ranking: ranking.scored(asked), asked.count, wanted))
