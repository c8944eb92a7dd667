"""The commands, their flags and their help."""

import argparse
import math
from importlib.metadata import version
from pathlib import Path
from typing import Any

from beastwright.app.cli import commands, meshes, physics, pools, rating, stage
from beastwright.app.cli.flags import (
    CREATURE_HELP,
    Parser,
    add_command,
    add_creatures,
    add_replace_flag,
    add_rig_flags,
    at_least,
)
from beastwright.core.errors import quoted
from beastwright.core.genetics.breeding.mutation import STEPS
from beastwright.core.genetics.breeding.population import DEFAULT_COUNT, DEFAULT_MUTATION, DEFAULT_WILDNESS
from beastwright.core.genetics.ranges import preset_names
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.core.mesh_asset.import_options import AXES
from beastwright.rig.exporters.options import FORMATS, GEOMETRIES, PRESETS
from beastwright.viewer.images.options import PAPERS

COMMANDS = (
    "generate",
    "breed",
    "export",
    "sheet",
    "concept",
    "film",
    "bind",
    "fit",
    "serve",
    "simulate",
    "stage",
    "info",
    "pool",
)


def parse(arguments: list[str]) -> argparse.Namespace:
    """The options, with the function to call on them as `run`."""
    if len(arguments) == 1 and arguments[0].lower().endswith(".stage"):
        arguments = ["stage", *arguments]
    if not arguments or (len(arguments) == 1 and _names_a_pool(arguments[0])):
        return argparse.Namespace(run=commands.window, pool=Path(arguments[0]) if arguments else None)
    parser = Parser(
        prog="beastwright",
        usage="beastwright [POOL] | COMMAND ...",
        description="Roll, pick and breed 3D creatures. With no command, opens the window on POOL or the last pool.",
        epilog="example:\n  beastwright generate --seed 1 --out beasts\n"
        "  beastwright export beasts/*.creature --out beasts",
    )
    parser.add_argument("--version", action="version", version=f"beastwright {version('beastwright')}")
    group = parser.add_subparsers(required=True, metavar="COMMAND", prog="beastwright")
    _making_commands(group)
    _output_commands(group)
    for module in (meshes, rating, physics, stage, pools):
        module.add_commands(group)
    return parser.parse_args(_with_negatives_attached(arguments))


def _names_a_pool(word: str) -> bool:
    """A mistyped command must not create a pool of that name."""
    if word in COMMANDS or word.startswith("-"):
        return False
    return bool(Path(word).suffix) or Path(word).name != word or Path(word).is_file()


def _number(text: str) -> float:
    digits = text.strip().removesuffix("deg").removesuffix("°")
    return float(digits) if digits == text.strip() else math.radians(float(digits))


def _setting(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, numbers = text.partition("=")
    try:
        return name.strip(), tuple(map(_number, numbers.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not CONTROL=X,Y,Z, such as body=0,-0.1,0") from None


def _with_negatives_attached(arguments: list[str]) -> list[str]:
    """argparse would take the `-y` of `--facing -y` for a flag, and likewise a list that starts below zero."""
    joined: list[str] = []
    for word in arguments:
        axis = joined[-1:] in (["--up"], ["--facing"]) and word.lower() in AXES
        if axis or (joined[-1:] == ["--obstacle"] and "," in word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _making_commands(group: Any) -> None:
    generate = add_command(
        group, "generate", commands.generate, "Roll new creatures.", "generate --seed 1 --out beasts"
    )
    generate.add_argument("--archetype", metavar="NAME", help="start from one of: " + ", ".join(archetype_names()))
    generate.add_argument(
        "--wildness",
        type=float,
        default=DEFAULT_WILDNESS,
        metavar="W",
        help="0 stays close to an archetype, 1 is uniform within the ranges (default %(default)s)",
    )
    breed = add_command(
        group,
        "breed",
        commands.breed,
        "Breed children from parents.",
        "breed a.creature b.creature --out litter",
    )
    add_creatures(breed)
    breed.add_argument(
        "--mutation",
        type=float,
        default=DEFAULT_MUTATION,
        metavar="PERCENT",
        help="the chance that each gene changes (default %(default)g)",
    )
    breed.add_argument("--steps", choices=STEPS, default="bold", help="how far a mutation goes (default %(default)s)")
    for flag, form, does in (
        ("--lock", "PART[=CREATURE],...", "keep parts exactly: from the first parent, or as in head=Gorax,legs=2"),
        ("--vary", "PART,...", "lock all but these to the first parent"),
        ("--favourite", "PARENT", "a parent's name or number; it counts three times"),
    ):
        breed.add_argument(flag, action="append", default=[], metavar=form, help=does)
    breed.add_argument("--keep-favourites", action="store_true", help="favourites stay in the new generation")
    breed.add_argument("--guided", action="store_true", help="learn from the picks and stars in --pool")
    for parser in (generate, breed):
        parser.add_argument("--count", type=int, default=DEFAULT_COUNT, help="how many (default %(default)s)")
        parser.add_argument("--seed", type=at_least(0), metavar="N", help="the same seed gives the same creatures")
        parser.add_argument("--ranges", metavar="FILE|PRESET", help="a .ranges file, or " + ", ".join(preset_names()))
        parser.add_argument("--pool", type=Path, help="add them to this pool, as a generation")
        parser.add_argument(
            "--out",
            type=Path,
            metavar="DIR",
            help="write DIR/NAME.creature (with no --pool, the default is here)",
        )


def _output_commands(group: Any) -> None:
    export = add_command(
        group,
        "export",
        commands.export,
        "Write skinned, rigged creatures.",
        "export beasts/*.creature --out rigs",
    )
    export.add_argument("--preset", choices=PRESETS, help="the options that suit a program; other flags change them")
    export.add_argument("--format", choices=FORMATS, help="(default glb)")
    export.add_argument(
        "--texture", action=argparse.BooleanOptionalAction, help="unwrap, and bake colour, occlusion and roughness"
    )
    export.add_argument("--max-triangles", type=int, metavar="N", help="simplify a skin or proxy to fit")
    export.add_argument("--static", action="store_true", help="write the current pose, with no rig, as NAME_posed")
    add_rig_flags(export)
    add_replace_flag(export)
    export.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="CONTROL=X,Y,Z",
        help="offset a control in metres, radians or as 30deg, in a clip named pose; 'info --json' lists them",
    )
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="write DIR/NAME.glb")
    sheet = add_command(
        group, "sheet", commands.sheet, "Draw a contact sheet.", "sheet beasts/*.creature --out all.png"
    )
    sheet.add_argument("--out", type=Path, required=True, metavar="FILE.png", help="the picture to write")
    concept = add_command(
        group, "concept", commands.concept, "Draw a concept sheet to print.", "concept Gorax.creature --out gorax.png"
    )
    concept.add_argument("creature", metavar="CREATURE", help=CREATURE_HELP)
    concept.add_argument("--paper", choices=PAPERS, default="a3", help="at 300 dots an inch (default %(default)s)")
    concept.add_argument("--transparent", action="store_true", help="leave out the background")
    concept.add_argument("--out", type=Path, required=True, metavar="FILE.png", help="the picture to write")
    film = add_command(
        group, "film", commands.film, "Draw a looping GIF or WebP.", "film Gorax.creature --clip run --out run.gif"
    )
    film.add_argument("--clip", default="walk_loop", metavar="NAME", help="a clip, or turntable (default %(default)s)")
    film.add_argument("--width", type=int, default=640, metavar="PIXELS", help="(default %(default)s)")
    film.add_argument("--out", type=Path, required=True, metavar="FILE.gif|FILE.webp", help="the picture to write")
    info = add_command(group, "info", commands.info, "Describe a creature or a mesh.", "info Gorax.glb --json")
    info.add_argument("file", metavar="FILE", help="a creature's file, a name in --pool, or a mesh")
    info.add_argument("--json", action="store_true", help="print everything, as JSON")
    for parser in (export, sheet, film):
        add_creatures(parser)
        parser.add_argument("--jobs", type=at_least(1), metavar="N", help="processes to use (default: one a core)")
    for parser in (export, sheet, concept, film):
        parser.add_argument(
            "--geometry", choices=GEOMETRIES, default="mesh", help="(default: a bound mesh, or else the skin)"
        )
    for parser in (export, sheet, concept, film, info):
        parser.add_argument("--pool", type=Path, help="look names up in this pool")
