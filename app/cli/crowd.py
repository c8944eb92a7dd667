"""The commands of crowd rating."""

import signal
import threading
from argparse import Namespace
from dataclasses import replace

import numpy as np

from beastwright.app.cli.inputs import chosen_ranges, read_before_creating
from beastwright.app.cli.output import ending_of, say
from beastwright.app.crowd.hosting import LOOPBACK, is_served
from beastwright.app.workers import usual_workers
from beastwright.core.crowd.contest import Contest
from beastwright.core.crowd.standings import ratings_csv
from beastwright.core.crowd.terms import Terms, clean_brief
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
