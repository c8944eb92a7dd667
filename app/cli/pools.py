"""The commands that work on a whole pool."""

import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from beastwright.app.cli import rating
from beastwright.app.cli.flags import Parser, add_command, add_creatures
from beastwright.app.cli.inputs import read_before_creating
from beastwright.app.cli.output import progress, save_all, say
from beastwright.app.tasks import creature_import
from beastwright.core.pool import merge as merging
from beastwright.core.pool import trash
from beastwright.core.pool.backup import back_up
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.pool import Pool
from beastwright.core.pool.search import Query, search


def add(options: Namespace) -> None:
    creatures, log = read_before_creating(options.creatures, options.pool), ChangeLog()
    with Pool(options.pool, create=True) as pool:
        generation = pool.add_generation(progress(creatures, len(creatures), "Adding"), log=log, by_id=True)
        for member in pool.generation(generation).members:
            print(member.name)
    if len(log.added) < len(creatures):
        say(creature_import.summary(len(creatures), log))
    for note in log.notes:
        say(note)


def listing(options: Namespace) -> None:
    with Pool(options.pool, read_only=True) as pool:
        entries = search(pool, Query(options.search, "oldest"))
        if not options.json:
            print(*(f"{entry.name}\n" for entry in entries), sep="", end="")
            return
        numbers: dict[int, int] = {}
        for number, generation_id in enumerate(pool.generation_ids(), 1):
            for member in pool.generation(generation_id).members:
                numbers.setdefault(member.id, number)
        rows = [
            {
                "name": entry.name,
                "parents": pool.creature(entry.id).parents,
                "generation": numbers.get(entry.id),
                **vars(pool.marks.of(entry.id)),
            }
            for entry in entries
        ]
        print(json.dumps(rows, indent=1))


def extract(options: Namespace) -> None:
    with Pool(options.pool, read_only=True) as pool:
        entries = pool.entries()
        save_all((pool.with_mesh_and_mark(entry.id) for entry in entries), len(entries), options.out)


def merge(options: Namespace) -> None:
    Pool(options.other, read_only=True).close()  # a wrong name is refused before a pool is created
    log = ChangeLog()
    try:
        with Pool(options.pool, create=True) as pool:
            for _ in progress(merging.merge(pool, options.other, log), 0, "Merging", "steps"):
                pass
    finally:
        for note in log.notes:
            say(note)
    say(merging.summary(log, str(options.other)))


def backup(options: Namespace) -> None:
    back_up(options.pool, options.out)
    print(options.out)


def purge(options: Namespace) -> None:
    with Pool(options.pool) as pool:
        say(trash.summary(pool, *trash.purge(pool)))


def add_commands(group: Any) -> None:
    pool = add_command(
        group, "pool", None, "Add to, list, unpack, merge, back up or purge a pool.", "pool list mine.pool"
    )
    actions = pool.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, run: Callable[[Namespace], None], does: str, arguments: str) -> Parser:
        parser = add_command(actions, name, run, does, f"pool {name} mine.pool {arguments}".strip())
        parser.add_argument("pool", type=Path, metavar="POOL", help="a .pool file")
        return parser

    add_creatures(action("add", add, "Add creatures, creating a missing pool.", "*.creature"))
    parser = action("list", listing, "List the creatures.", "--json")
    parser.add_argument("--search", default="", metavar="TEXT", help="such as 'winged, six legs' or '#boss'")
    parser.add_argument("--json", action="store_true", help="print an array of objects")
    parser = action("extract", extract, "Write every creature to a file.", "--out all")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="write DIR/NAME.creature")
    parser = action("merge", merge, "Add all of another pool.", "theirs.pool")
    parser.add_argument("other", type=Path, metavar="OTHER", help="the pool to take from, which is not changed")
    parser = action("backup", backup, "Copy a pool, even one in use.", "--out safe.pool")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.pool", help="the copy to write")
    action("purge", purge, "Empty the trash for good.", "")
    rating.add_pool_commands(actions)
