"""The `export` command."""

import math
from argparse import ArgumentTypeError, Namespace
from collections.abc import Collection
from pathlib import Path
from typing import Any

from tqdm import tqdm

from beastwright.app.cli.flags import (
    SKIN_FLAGS,
    add_command,
    add_creatures,
    add_geometry_and_pool_flags,
    add_jobs_flag,
    add_replace_flag,
    add_rig_flags,
    add_skin_flags,
)
from beastwright.app.cli.inputs import Inputs, checked_inputs, export_options, optional_pool
from beastwright.app.cli.output import progress, say, say_contents, some_workers
from beastwright.app.tasks import batch_export
from beastwright.core.anatomy.build import build_body
from beastwright.core.creature import Creature
from beastwright.core.errors import quoted
from beastwright.rig.export_options import (
    FORMATS,
    ExportOptions,
)
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.exporters.output_paths import Destination


def export(options: Namespace) -> None:
    flags = "format", "geometry", "static", *SKIN_FLAGS
    choices = export_options(options, controls=dict(options.set), **{flag: getattr(options, flag) for flag in flags})
    choices.check_installed()
    if options.texture and choices.generated_geometry == "solid":
        say("A solid has no UVs, so it gets no textures.")
    if options.subdivide and choices.geometry == "proxy":
        say("A proxy is never subdivided.")
    with optional_pool(options.pool) as pool:
        creatures = checked_inputs(options.creatures, pool)
        if choices.clips or choices.controls:
            for creature in creatures.without_meshes():  # a wrong name stops the command before it has written anything
                for line in ExportClips(creature, choices, build_body(creature.genome)).warnings():
                    say(line)
        export_all(creatures, Destination(options.out, say, creatures.words, options.replace), choices, options.jobs)


def export_all(
    creatures: Inputs | Collection[Creature], destination: Destination, choices: ExportOptions, jobs: int | None
) -> None:
    with some_workers(jobs, len(creatures)) as (workers, ahead):
        for done in progress(
            batch_export.export_all(creatures, destination, choices, workers, ahead), len(creatures), "Exporting"
        ):
            tqdm.write(str(done.path))
            say_contents(done)


def _number(text: str) -> float:
    digits = text.strip().removesuffix("deg").removesuffix("°")
    return float(digits) if digits == text.strip() else math.radians(float(digits))


def _setting(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, numbers = text.partition("=")
    try:
        return name.strip(), tuple(map(_number, numbers.split(",")))
    except ValueError:
        raise ArgumentTypeError(f"{quoted(text)} is not CONTROL=X,Y,Z, such as body=0,-0.1,0") from None


def add_commands(group: Any) -> None:
    export_parser = add_command(
        group, "export", export, "Write skinned, rigged creatures.", "export beasts/*.creature --out rigs"
    )
    export_parser.add_argument("--format", choices=FORMATS, help="(default glb)")
    add_skin_flags(export_parser)
    export_parser.add_argument(
        "--static", action="store_true", help="write the current pose, with no rig, as NAME_posed"
    )
    add_rig_flags(export_parser)
    add_replace_flag(export_parser)
    export_parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="CONTROL=X,Y,Z",
        help="offset a control in metres, radians or as 30deg, in a clip named pose; 'info --json' lists them",
    )
    export_parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="write DIR/NAME.glb")
    add_creatures(export_parser)
    add_jobs_flag(export_parser)
    add_geometry_and_pool_flags(export_parser, solid=True)
