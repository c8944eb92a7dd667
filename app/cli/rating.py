"""The commands of crowd rating."""

import json
import signal
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from beastwright.app.cli.flags import add_command, at_least
from beastwright.app.cli.inputs import chosen_ranges, read_before_creating
from beastwright.app.cli.output import ending_of, say
from beastwright.app.rating_server.process import LOOPBACK, serving
from beastwright.app.rating_server.provisional_pool import provisional_pool
from beastwright.app.tasks.process_pool import usual_workers
from beastwright.core.errors import BeastwrightError, check_range, quoted
from beastwright.core.extras import need_extra
from beastwright.core.files import write_atomically
from beastwright.core.genetics.breeding.gene_mask import GeneMask
from beastwright.core.pool.pool import Pool
from beastwright.core.rating.campaign import Campaign
from beastwright.core.rating.results import CampaignResults, ratings_csv, winners
from beastwright.core.rating.settings import CLIPS, CampaignSettings, clean_brief

_LEADERS, _WINNERS = 20, 3


def serve(options: Namespace) -> None:
    need_extra("crowd")
    from beastwright.app.rating_server import addresses, server

    flags = {"least_ratings": options.min_ratings, "least_seconds": options.min_seconds}
    flags |= {flag: getattr(options, flag) for flag in ("count", "mutation", "wildness", "clip")}
    flags["ranges"] = options.ranges and chosen_ranges(options)
    flags["mask"] = GeneMask.named(",".join(options.vary).split(",")) if options.vary else None
    given = {flag: value for flag, value in flags.items() if value is not None}
    text, settings, rng = clean_brief(options.brief), CampaignSettings(**given), np.random.default_rng(options.seed)
    seeds = read_before_creating(options.start_from, options.pool)
    stop, ready = threading.Event(), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())

    def opened(link: str) -> None:
        print(link, flush=True)
        ready.set()
        if options.host == LOOPBACK:
            say("It opens on this machine only; --host 0.0.0.0 shares it.")
        if campaign and (people := campaign.brief().settings.least_ratings) > 1:
            say(f"A generation needs {people:,} people to rate each creature. For a smaller team, lower --min-ratings.")
        say("Ctrl+C stops, and the same command resumes.")

    def take_back(new: Campaign) -> None:
        if not ready.is_set():
            new.delete_if_unrated()

    with provisional_pool(options.pool) as pool, ExitStack() as stack:
        if campaign := Campaign.find(pool, text):
            stack.enter_context(serving(campaign))
        elif not options.new_brief and (similar := Campaign.similar(pool, text)):
            raise BeastwrightError(
                f"{pool.path} has nearly that brief already: {_listed(similar)}. "
                "Give its exact words to resume it, or add --new-brief to start another."
            )
        listener = stack.enter_context(addresses.listen(options.host, options.port, pool, campaign))
        if campaign:
            campaign.set_settings(replace(campaign.brief().settings, **given))
            if options.new_link:
                campaign.renew_token()
            rng = rng.spawn(campaign.latest_round().number)[-1]
            say(f"Resuming at generation {campaign.latest_round().number}.")
            if seeds:
                say("--start-from has no effect on a brief that has begun.")
        else:
            campaign = Campaign.begin(pool, text, settings, seeds, rng)
            stack.callback(take_back, campaign)
            stack.enter_context(serving(campaign))
            say("Starting a new brief, and drawing its first creatures.")
        server.serve(campaign, listener, options.jobs or usual_workers(), rng, stop, opened, say)


def ratings(options: Namespace) -> None:
    ending_of(options.out, "a table of ratings", "csv")
    with Pool(options.pool, read_only=True) as pool:
        write_atomically(options.out, ratings_csv(_chosen_campaign(pool, options.brief)))
    print(options.out)


def ranking(options: Namespace) -> None:
    with Pool(options.pool, read_only=True) as pool:
        campaign = _chosen_campaign(pool, options.brief)
        results = CampaignResults(campaign)
        if options.generation:
            check_range("generation", options.generation, 1, results.generations)
        rated = [result for result in results.ranking(options.generation) if result.count]
        best = winners(campaign, rated, _WINNERS)
    if options.json:
        rows = [
            {
                "rank": rank,
                "name": result.name,
                "candidate": result.candidate,
                "generation": result.number,
                "mean": result.mean,
                "ratings": result.count,
                "winner": result in best,
            }
            for rank, result in enumerate(rated, 1)
        ]
        print(json.dumps(rows, indent=1))
    elif rated:
        print("Rank  Mean  Ratings  Generation  Name")
        for rank, result in enumerate(rated, 1):
            if rank <= _LEADERS or result in best:
                name = f"{result.name} (winner)" if result in best else result.name
                print(f"{rank:4}  {result.mean:4.2f}  {result.count:7,}  {result.number:10}  {name}")


def _chosen_campaign(pool: Pool, text: str | None) -> Campaign:
    """Return the campaign with this brief, or else the newest.

    An unrated one is refused if a rated one may be meant.
    """
    campaigns = Campaign.all_in(pool)
    if not campaigns:
        raise BeastwrightError(f"{pool.path} has no briefs. See 'serve'.")
    campaign = Campaign.find(pool, text) if text else campaigns[0]
    if campaign is None:
        raise BeastwrightError(f"{pool.path} has no such brief. It has {_listed(campaigns)}.")
    if not campaign.rating_count():
        others = Campaign.similar(pool, text) if text else campaigns
        unrated = f"Nobody has rated {quoted(campaign.brief().text)} yet."
        if rated := [other for other in others if other.rating_count()]:
            raise BeastwrightError(f"{unrated} Give --brief one that has ratings: {_listed(rated)}.")
        say(unrated)
    elif not text and len(campaigns) > 1:
        say(f"This is the newest of {len(campaigns)} briefs: {_listed([campaign])}. --brief chooses another.")
    return campaign


def _listed(campaigns: Sequence[Campaign]) -> str:
    return ", ".join(f'"{" ".join(each.brief().text.split())}" ({each.rating_count():,} ratings)' for each in campaigns)


def add_commands(group: Any) -> None:
    example, usual = "serve team.pool --brief 'a friendly, heavy swamp grazer'", CampaignSettings()
    parser = add_command(group, "serve", serve, "Have a team breed toward a brief, from their browsers.", example)
    add = parser.add_argument
    add("pool", type=Path, metavar="POOL", help="the .pool file to keep it all in; a missing one is created")
    add("--brief", required=True, metavar="TEXT", help="what raters should look for; the same text resumes")
    add("--new-brief", action="store_true", help="start it even if the pool has a brief that is nearly the same")
    add("--host", default=LOOPBACK, help="0.0.0.0 opens it to the network (default %(default)s)")
    add("--port", type=at_least(0, 65535), metavar="N", help="(default: the one that it had before, or a free one)")
    add("--new-link", action="store_true", help="on resuming, make the old link stop working")
    add("--start-from", nargs="+", default=[], metavar="CREATURE", help="seed the first generation")
    add("--vary", action="append", metavar="GENES,...", help="breed only these: motion, coat, shape, legs, tail.length")
    add("--count", type=int, metavar="N", help=f"candidates in a generation (default {usual.count})")
    add("--min-ratings", type=int, metavar="N", help=f"people who rate each candidate (default {usual.least_ratings})")
    add("--min-seconds", type=float, metavar="S", help=f"that a generation lasts (default {usual.least_seconds})")
    add("--mutation", type=float, metavar="PERCENT", help=f"as for breed (default {usual.mutation})")
    add("--wildness", type=float, metavar="W", help=f"as for generate (default {usual.wildness})")
    add("--ranges", metavar="FILE|PRESET", help="as for generate")
    add("--clip", choices=CLIPS, help=f"what raters see them do (default {usual.clip})")
    add("--seed", type=at_least(0), metavar="N", help="the same seed gives the same first generation")
    add("--jobs", type=at_least(1), metavar="N", help="processes that draw (default: one a core)")


def add_pool_commands(actions: Any) -> None:
    table = add_command(actions, "ratings", ratings, "Write a brief's ratings.", "pool ratings a.pool --out a.csv")
    table.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="the table to write")
    leaders = add_command(actions, "ranking", ranking, "List a brief's leaders.", "pool ranking a.pool --json")
    leaders.add_argument("--generation", type=at_least(1), metavar="N", help="(default: all together)")
    leaders.add_argument("--json", action="store_true", help="print every rated candidate, as an array of objects")
    for parser in (table, leaders):
        parser.add_argument("--brief", metavar="TEXT", help="(default: the newest)")
        parser.add_argument("pool", type=Path, metavar="POOL", help="a .pool file")
