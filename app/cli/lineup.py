"""The command `lineup`, which writes a set of creatures and a picture of it."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import CREATURE_HELP, add_command, add_jobs_flag, at_least
from beastwright.app.cli.inputs import Inputs, optional_pool
from beastwright.app.cli.output import progress, say, some_workers
from beastwright.app.tasks import batch_export
from beastwright.app.tasks.lineup_export import save_lineup
from beastwright.core.genetics.sets import MOST_AGES, MOST_COLOURWAYS, USUAL_AGES, SetOptions, make_set
from beastwright.rig.exporters.output_paths import Destination
from beastwright.viewer.images.options import LineupOptions
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS


def lineup(options: Namespace) -> None:
    ages = options.ages or (1 if options.colourways or options.roles else USUAL_AGES)
    choices = SetOptions(ages=ages, colourways=options.colourways or 1, roles=options.roles)
    with optional_pool(options.pool) as pool:
        [original] = Inputs([options.creature], pool, meshes=False)
    members, destination = make_set(original, choices), Destination(options.out, say, [options.creature])
    for path in batch_export.save_all(members.values(), destination):
        print(path)
    picture = LineupOptions(original.name, tuple(members), group=len(choices.forms), lighting=options.light)
    with some_workers(options.jobs, len(members)) as (workers, ahead):
        steps = filter(None, save_lineup(members.values(), destination, picture, workers, ahead))
        *_, written = progress(steps, len(members) + 1, "Drawing", "steps")
    print(written)


def _ages(text: str) -> int | list[str]:
    return at_least(1, MOST_AGES)(text) if re.fullmatch(r"[-+]?\d{1,9}", text) else re.split(r"\s*,\s*", text.strip())


def add_commands(group: Any) -> None:
    parser = add_command(
        group,
        "lineup",
        lineup,
        "Write a creature's ages, colourways and roles, and draw them at true scale.",
        "lineup Gorax.creature --ages 3 --colourways 3 --out gorax",
    )
    parser.add_argument("creature", metavar="CREATURE", help=CREATURE_HELP)
    does = (
        f"up to {MOST_AGES} ages from a baby, or names such as juvenile,adult "
        f"(default {USUAL_AGES}, unless you ask for colourways or roles)"
    )
    parser.add_argument("--ages", type=_ages, metavar="N|NAMES", help=does)
    does = f"up to {MOST_COLOURWAYS} colourways, of which the first is its own"
    parser.add_argument("--colourways", type=at_least(1, MOST_COLOURWAYS), metavar="N", help=does)
    parser.add_argument("--roles", action="store_true", help="add a runt, an elite and a boss")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--light", choices=LIGHTINGS, default=DEFAULT_LIGHTING, help="(default %(default)s)")
    parser.add_argument("--pool", type=Path, help="look the name up in this pool")
    add_jobs_flag(parser)
