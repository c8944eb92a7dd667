"""The commands of crowd rating."""

import signal
import threading
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from beastwright.app.cli.flags import add_command, at_least
from beastwright.app.cli.inputs import chosen_ranges, read_before_creating
from beastwright.app.cli.output import ending_of, say
from beastwright.app.crowd.hosting import LOOPBACK, is_served
from beastwright.app.workers import usual_workers
from beastwright.core.crowd.contest import Contest
from beastwright.core.crowd.standings import ratings_csv
from beastwright.core.crowd.terms import CLIPS, Terms, clean_brief
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.extras import need_extra
from beastwright.core.files import write_atomically
from beastwright.core.genetics.scope import Scope
from beastwright.core.pool.pool import Pool


def serve(options: Namespace) -> None:
    need_extra("crowd")
    from beastwright.app.crowd import server

    flags = {"least_ratings": options.min_ratings, "least_seconds": options.min_seconds}
    flags |= {flag: getattr(options, flag) for flag in ("count", "mutation", "wildness", "clip")}
    flags["ranges"] = options.ranges and chosen_ranges(options)
    flags["scope"] = Scope.named(",".join(options.vary).split(",")) if options.vary else None
    given = {flag: value for flag, value in flags.items() if value is not None}
    text, terms, rng = clean_brief(options.brief), Terms(**given), np.random.default_rng(options.seed)
    seeds = read_before_creating(options.start_from, options.pool)
    with Pool(options.pool, create=True) as pool:
        if (contest := Contest.find(pool, text)) is None:
            contest = Contest.begin(pool, text, terms, seeds, rng)
            say("Drawing the first creatures.")
        elif not is_served(contest):
            contest.set_terms(replace(contest.brief().terms, **given))
            if options.new_link:
                contest.renew_token()
            rng = rng.spawn(contest.heat().number)[-1]
            say(f"Resuming at generation {contest.heat().number}." + " --start-from has no effect now." * bool(seeds))

        def opened(link: str) -> None:
            print(link, flush=True)
            reach = "It opens on this machine only; --host 0.0.0.0 shares it. " * (options.host == LOOPBACK)
            say(f"{reach}Ctrl+C stops, and the same command resumes.")

        stop = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: stop.set())
        server.serve(contest, options.host, options.port, options.jobs or usual_workers(), rng, stop, opened, say)


def ratings(options: Namespace) -> None:
    ending_of(options.out, "a table of ratings", "csv")
    with Pool(options.pool) as pool:
        contests = Contest.all_in(pool)
        contest = Contest.find(pool, options.brief) if options.brief else next(iter(contests), None)
        if contest is None:
            known = ", ".join(quoted(each.brief().text) for each in contests)
            raise BeastwrightError(
                f"{pool.path} has no such brief. It has {known}."
                if known
                else f"{pool.path} has no briefs. See 'serve'."
            )
        write_atomically(options.out, ratings_csv(contest))
    print(options.out)


def add_commands(group: Any) -> None:
    example, usual = "serve team.pool --brief 'a friendly, heavy swamp grazer'", Terms()
    parser = add_command(group, "serve", serve, "Have a team breed toward a brief, from their browsers.", example)
    add = parser.add_argument
    add("pool", type=Path, metavar="POOL", help="the .pool file to keep it all in; a missing one is created")
    add("--brief", required=True, metavar="TEXT", help="what raters should look for; the same text resumes")
    add("--host", default=LOOPBACK, help="0.0.0.0 opens it to the network (default %(default)s)")
    add("--port", type=at_least(0, 65535), metavar="N", help="(default: the one that it had before, or a free one)")
    add("--new-link", action="store_true", help="on resuming, make the old link stop working")
    add("--start-from", nargs="+", default=[], metavar="CREATURE", help="seed the first generation")
    add("--vary", action="append", metavar="GENES,...", help="breed only these: motion, coat, shape, legs, tail.length")
    add("--count", type=int, metavar="N", help=f"candidates in a generation (default {usual.count})")
    add("--min-ratings", type=int, metavar="N", help=f"that each candidate needs (default {usual.least_ratings})")
    add("--min-seconds", type=float, metavar="S", help=f"that a generation lasts (default {usual.least_seconds})")
    add("--mutation", type=float, metavar="PERCENT", help=f"as for breed (default {usual.mutation})")
    add("--wildness", type=float, metavar="W", help=f"as for generate (default {usual.wildness})")
    add("--ranges", metavar="FILE|PRESET", help="as for generate")
    add("--clip", choices=CLIPS, help=f"what raters see them do (default {usual.clip})")
    add("--seed", type=at_least(0), metavar="N", help="the same seed gives the same first generation")
    add("--jobs", type=at_least(1), metavar="N", help="processes that draw (default: one a core)")


def add_pool_commands(actions: Any) -> None:
    table = add_command(actions, "ratings", ratings, "Write a brief's ratings.", "pool ratings a.pool --out a.csv")
    table.add_argument("--brief", metavar="TEXT", help="(default: the newest)")
    table.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="the table to write")
    table.add_argument("pool", type=Path, metavar="POOL", help="a .pool file")
