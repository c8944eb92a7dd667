"""The commands that make creatures: `generate` and `breed`."""

from argparse import Namespace
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from beastwright.app.cli import breed_flags
from beastwright.app.cli.flags import add_command, add_creatures, at_least
from beastwright.app.cli.inputs import chosen_ranges, optional_pool, read_before_creating
from beastwright.app.cli.output import progress, save_all, say
from beastwright.app.cli.references import add_reference_flags, ranked, take_references
from beastwright.app.tasks.reference_ranking import EXTRA_CANDIDATES, VARIATIONS, Ranking
from beastwright.core.creature import Creature
from beastwright.core.errors import quoted
from beastwright.core.genetics.breeding import population
from beastwright.core.genetics.breeding.defaults import DEFAULT_COUNT, DEFAULT_MUTATION, DEFAULT_WILDNESS, STEPS
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.ranges import preset_names
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.core.pool.additions import Origin
from beastwright.core.pool.pool import Pool


def generate(options: Namespace) -> None:
    def roll(taken: list[str], extra: int = 0) -> Iterator[Creature]:
        rng, wildness = np.random.default_rng(options.seed), options.wildness
        return population.generate(
            rng,
            options.count + extra,
            ranges=chosen_ranges(options),
            archetype=options.archetype,
            wildness=wildness,
            taken=taken,
            brief=options.brief,
        )

    def roll_ranked(taken: list[str]) -> Iterable[Creature]:
        candidates, rng = roll(taken, EXTRA_CANDIDATES), np.random.default_rng(options.seed)
        score = partial(
            Ranking.scored_and_varied, candidates=candidates, rng=rng, ranges=chosen_ranges(options), taken=taken
        )
        return ranked(options, score, options.count + EXTRA_CANDIDATES + VARIATIONS, options.count)

    next(roll([]))  # bad flags are refused before a pool is created
    take_references(options)
    _explain(options)
    with optional_pool(options.pool, create=True) as pool:
        _keep((roll_ranked if options.rank else roll)(pool.catalog.names() if pool else []), options, pool, "rolled")


def breed(options: Namespace) -> None:
    parents = read_before_creating(options.creatures, options.pool, meshes=options.pool is not None)
    take_references(options)
    breeding_run = breed_flags.breeding_run_of(options, parents, chosen_ranges(options))
    iter(breeding_run)  # bad flags are refused before a pool is created
    _explain(options)
    with optional_pool(options.pool, create=True) as pool:
        if pool is None:
            _keep(breed_flags.cells(options, breeding_run), options, None, "bred")
            return
        known = pool.additions.adopt([*parents, *breeding_run.locks.values()])
        ids, donors = list(dict.fromkeys(known[: len(parents)])), known[len(parents) :]
        breeding_run = breed_flags.in_pool(options, breeding_run, pool, ids, donors)
        _keep(breed_flags.cells(options, breeding_run), options, pool, "bred", ids, breeding_run.surprises, donors)


def _explain(options: Namespace) -> None:
    """Say how the words of a brief were understood, and which were not."""
    readings = Brief.parse(options.brief).readings
    if meanings := [each.meaning for each in readings if each.meaning and not each.overruled]:
        say(f"Understood: {'; '.join(meanings)}")
    elif options.brief.strip() and not options.rank:
        say("No word of the brief was understood, so it changes nothing.")
    for reading in readings:
        if not reading.meaning and options.rank:
            say(f"Left to the image model: {quoted(reading.words)}.")
        elif not reading.meaning:
            say(f"Not understood: {quoted(reading.words)}. {reading.note}".strip())
        elif reading.note:
            say(f"{quoted(reading.words)}: {reading.note}")


def _keep(
    creatures: Iterable[Creature],
    options: Namespace,
    pool: Pool | None,
    origin: Origin,
    parents: Sequence[int] = (),
    surprises: Container[str] = (),
    donors: Sequence[int] = (),
) -> None:
    if pool is None:
        save_all(creatures, options.count, options.out or Path())
        return
    made = pool.add_generation(progress(creatures, options.count, "Adding"), origin, parents, surprises, donors)
    members = pool.generation(made).members
    if options.out:
        save_all((pool.creature(member.id) for member in members), len(members), options.out)
    else:
        print(*(member.name for member in members), sep="\n")


def add_commands(group: Any) -> None:
    generate_parser = add_command(group, "generate", generate, "Roll new creatures.", "generate --seed 1 --out beasts")
    generate_parser.add_argument(
        "--archetype", metavar="NAME", help="start from one of: " + ", ".join(archetype_names())
    )
    generate_parser.add_argument(
        "--wildness",
        type=float,
        default=DEFAULT_WILDNESS,
        metavar="W",
        help="0 stays close to an archetype, 1 is uniform within the ranges (default %(default)s)",
    )
    breed_parser = add_command(
        group, "breed", breed, "Breed children from parents.", "breed a.creature b.creature --out litter"
    )
    add_creatures(breed_parser)
    breed_parser.add_argument(
        "--mutation",
        type=float,
        default=DEFAULT_MUTATION,
        metavar="PERCENT",
        help="the chance that each gene changes (default %(default)g)",
    )
    breed_parser.add_argument(
        "--steps", choices=STEPS, default="bold", help="how far a mutation goes (default %(default)s)"
    )
    for flag, form, does in (
        ("--lock", "PART[=CREATURE],...", "keep parts exactly: from the first parent, or as in head=Gorax,legs=2"),
        ("--vary", "PART,...", "lock all but these to the first parent"),
        ("--favourite", "PARENT", "a parent's name or number; it counts three times"),
    ):
        breed_parser.add_argument(flag, action="append", default=[], metavar=form, help=does)
    breed_parser.add_argument("--keep-favourites", action="store_true", help="favourites stay in the new generation")
    breed_parser.add_argument("--guided", action="store_true", help="learn from the picks and stars in --pool")
    for parser in (generate_parser, breed_parser):
        parser.add_argument(
            "--brief", default="", metavar="TEXT", help='what they should be, as in "huge swamp ambusher, six legs"'
        )
        add_reference_flags(parser)
        parser.add_argument("--count", type=int, default=DEFAULT_COUNT, help="how many (default %(default)s)")
        parser.add_argument("--seed", type=at_least(0), metavar="N", help="the same seed gives the same creatures")
        parser.add_argument("--ranges", metavar="FILE|PRESET", help="a .ranges file, or " + ", ".join(preset_names()))
        parser.add_argument("--pool", type=Path, help="add them to this pool, as a generation")
        parser.add_argument(
            "--out", type=Path, metavar="DIR", help="write DIR/NAME.creature (with no --pool, the default is here)"
        )
