"""The commands, their flags and their help."""

import argparse
import math
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from beastwright.app.cli import commands, crowd, meshes, physics, pools, stage
from beastwright.app.crowd.hosting import LOOPBACK
from beastwright.core.crowd.terms import CLIPS, Terms
from beastwright.core.errors import quoted
from beastwright.core.genetics.archetypes import archetype_names
from beastwright.core.genetics.generation import DEFAULT_COUNT, DEFAULT_MUTATION, DEFAULT_WILDNESS
from beastwright.core.genetics.ranges import preset_names
from beastwright.core.genetics.variation import STEPS
from beastwright.core.sculpt.axes import AXES, UNITS
from beastwright.rig.formats.options import FORMATS, GEOMETRIES, PRESETS
from beastwright.rig.physics.options import BEHAVIOURS, CONTROLLERS, SCENERY, PhysicsOptions
from beastwright.viewer.picture_options import PAPERS

_COMMANDS = (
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
_CREATURE = "a .creature file, an exported GLB, or a name in --pool"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def parse(arguments: list[str]) -> argparse.Namespace:
    """The options, with the function to call on them as `run`."""
    if len(arguments) == 1 and arguments[0].lower().endswith(".stage"):
        arguments = ["stage", *arguments]
    if not arguments or (len(arguments) == 1 and _names_a_pool(arguments[0])):
        return argparse.Namespace(run=commands.window, pool=Path(arguments[0]) if arguments else None)
    parser = _Parser(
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
    _mesh_commands(group)
    _serve_command(group)
    _simulate_command(group)
    _stage_command(group)
    _pool_commands(group)
    return parser.parse_args(_with_negatives_attached(arguments))


def _names_a_pool(word: str) -> bool:
    """A mistyped command must not create a pool of that name."""
    if word in _COMMANDS or word.startswith("-"):
        return False
    return bool(Path(word).suffix) or Path(word).name != word or Path(word).is_file()


def _command(
    group: Any, name: str, run: Callable[[argparse.Namespace], None] | None, does: str, example: str
) -> _Parser:
    parser: _Parser = group.add_parser(name, help=does, description=does, epilog=f"example:\n  beastwright {example}")
    parser.set_defaults(run=run)
    return parser


def _at_least(least: int, most: float = math.inf) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"use a whole number from {least}" + f" to {most}" * (most < math.inf))
        return int(text)

    return number


def _number(text: str) -> float:
    digits = text.strip().removesuffix("deg").removesuffix("°")
    return float(digits) if digits == text.strip() else math.radians(float(digits))


def _setting(text: str) -> tuple[str, tuple[float, ...]]:
    name, _, numbers = text.partition("=")
    try:
        return name.strip(), tuple(map(_number, numbers.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not CONTROL=X,Y,Z, such as body=0,-0.1,0") from None


def _creatures(parser: _Parser) -> None:
    parser.add_argument("creatures", nargs="+", metavar="CREATURE", help=_CREATURE)


def _rig_flags(parser: _Parser) -> None:
    parser.add_argument("--max-joints", type=int, metavar="N", help="merge the least important bones to fit")
    parser.add_argument("--clips", default="all", metavar="all|none|NAME,...", help="generated and keyed (default all)")
    parser.add_argument(
        "--root-motion",
        action=argparse.BooleanOptionalAction,
        help="clips travel, and do not play on the spot",
    )


def _axis(text: str) -> str:
    axis = text.lower() if text.startswith(("+", "-")) else f"+{text.lower()}"
    if axis not in AXES:
        raise argparse.ArgumentTypeError(f"use one of {', '.join(AXES)}")
    return axis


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
    generate = _command(group, "generate", commands.generate, "Roll new creatures.", "generate --seed 1 --out beasts")
    generate.add_argument("--archetype", metavar="NAME", help="start from one of: " + ", ".join(archetype_names()))
    generate.add_argument(
        "--wildness",
        type=float,
        default=DEFAULT_WILDNESS,
        metavar="W",
        help="0 stays close to an archetype, 1 is uniform within the ranges (default %(default)s)",
    )
    breed = _command(
        group,
        "breed",
        commands.breed,
        "Breed children from parents.",
        "breed a.creature b.creature --out litter",
    )
    _creatures(breed)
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
        parser.add_argument("--seed", type=_at_least(0), metavar="N", help="the same seed gives the same creatures")
        parser.add_argument("--ranges", metavar="FILE|PRESET", help="a .ranges file, or " + ", ".join(preset_names()))
        parser.add_argument("--pool", type=Path, help="add them to this pool, as a generation")
        parser.add_argument(
            "--out",
            type=Path,
            metavar="DIR",
            help="write DIR/NAME.creature (with no --pool, the default is here)",
        )


def _output_commands(group: Any) -> None:
    export = _command(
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
    _rig_flags(export)
    export.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="CONTROL=X,Y,Z",
        help="offset a control in metres, radians or as 30deg, in a clip named pose; 'info --json' lists them",
    )
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="write DIR/NAME.glb")
    sheet = _command(group, "sheet", commands.sheet, "Draw a contact sheet.", "sheet beasts/*.creature --out all.png")
    sheet.add_argument("--out", type=Path, required=True, metavar="FILE.png", help="the picture to write")
    concept = _command(
        group, "concept", commands.concept, "Draw a concept sheet to print.", "concept Gorax.creature --out gorax.png"
    )
    concept.add_argument("creature", metavar="CREATURE", help=_CREATURE)
    concept.add_argument("--paper", choices=PAPERS, default="a3", help="at 300 dots an inch (default %(default)s)")
    concept.add_argument("--transparent", action="store_true", help="leave out the background")
    concept.add_argument("--out", type=Path, required=True, metavar="FILE.png", help="the picture to write")
    film = _command(
        group, "film", commands.film, "Draw a looping GIF or WebP.", "film Gorax.creature --clip run --out run.gif"
    )
    film.add_argument("--clip", default="walk_loop", metavar="NAME", help="a clip, or turntable (default %(default)s)")
    film.add_argument("--width", type=int, default=640, metavar="PIXELS", help="(default %(default)s)")
    film.add_argument("--out", type=Path, required=True, metavar="FILE.gif|FILE.webp", help="the picture to write")
    info = _command(group, "info", commands.info, "Describe a creature or a mesh.", "info Gorax.glb --json")
    info.add_argument("file", metavar="FILE", help="a creature's file, a name in --pool, or a mesh")
    info.add_argument("--json", action="store_true", help="print everything, as JSON")
    for parser in (export, sheet, film):
        _creatures(parser)
        parser.add_argument("--jobs", type=_at_least(1), metavar="N", help="processes to use (default: one a core)")
    for parser in (export, sheet, concept, film):
        parser.add_argument(
            "--geometry", choices=GEOMETRIES, default="mesh", help="(default: a bound mesh, or else the skin)"
        )
    for parser in (export, sheet, concept, film, info):
        parser.add_argument("--pool", type=Path, help="look names up in this pool")


def _mesh_commands(group: Any) -> None:
    bind = _command(
        group, "bind", meshes.bind, "Put your own mesh on a creature's rig.", "bind Gorax.creature my.obj --out my.glb"
    )
    bind.add_argument("creature", metavar="CREATURE", help=_CREATURE)
    bind.add_argument("--out", type=Path, required=True, metavar="FILE.glb", help="or .gltf, .usd or .obj")
    bind.add_argument("--pool", type=Path, help="look the name up in this pool, and keep the mesh there")
    _rig_flags(bind)
    fit = _command(group, "fit", meshes.fit, "Find the creature that matches a mesh.", "fit fox.glb --out Fox.creature")
    fit.add_argument("--out", type=Path, required=True, metavar="FILE.creature", help="the creature to write")
    fit.add_argument("--jobs", type=_at_least(1), metavar="N", help="processes to use (default: one a core)")
    for parser in (bind, fit):
        parser.add_argument("mesh", type=Path, metavar="MESH", help="an OBJ, glTF, GLB, STL or PLY file")
        parser.add_argument("--up", type=_axis, metavar="AXIS", help="its up axis, such as z (default: guessed)")
        parser.add_argument("--facing", type=_axis, metavar="AXIS", help="the way it faces, such as -y")
        parser.add_argument("--unit", choices=UNITS, help="what its numbers measure")


def _serve_command(group: Any) -> None:
    example, usual = "serve team.pool --brief 'a friendly, heavy swamp grazer'", Terms()
    serve = _command(group, "serve", crowd.serve, "Have a team breed toward a brief, from their browsers.", example)
    add = serve.add_argument
    add("pool", type=Path, metavar="POOL", help="the .pool file to keep it all in; a missing one is created")
    add("--brief", required=True, metavar="TEXT", help="what raters should look for; the same text resumes")
    add("--host", default=LOOPBACK, help="0.0.0.0 opens it to the network (default %(default)s)")
    add("--port", type=_at_least(0, 65535), metavar="N", help="(default: the one that it had before, or a free one)")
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
    add("--seed", type=_at_least(0), metavar="N", help="the same seed gives the same first generation")
    add("--jobs", type=_at_least(1), metavar="N", help="processes that draw (default: one a core)")


def _simulate_command(group: Any) -> None:
    example, usual = "simulate Gorax.creature --behaviour ragdoll --out fall.glb", PhysicsOptions()
    add = _command(group, "simulate", physics.simulate, "Bake physics to a clip.", example).add_argument
    add("creature", metavar="CREATURE", help=_CREATURE)
    add("--behaviour", "--behavior", required=True, metavar="NAME", help=f"{', '.join(BEHAVIOURS)}, or your FILE.py")
    add("--out", type=Path, required=True, metavar="FILE.glb", help="it may also end in .gltf, .usd or .creature")
    add("--seconds", type=float, metavar="S", help=f"up to 60 (default {usual.seconds:g})")
    add("--strength", type=float, metavar="FACTOR", help="of its motors (default 1)")
    add("--damping", type=float, metavar="FACTOR", help="of its joints (default 1)")
    add("--controller", choices=CONTROLLERS, help=f"that works the motors (default {usual.controller})")
    spring = "help it to stand, with at most this share of its weight (0.1 if none is given)"
    add("--root-spring", type=float, nargs="?", const=0.1, metavar="SHARE", help=spring)
    add(
        "--push",
        type=float,
        metavar="FACTOR",
        help=f"of a shove, where 1 would tip a statue of it (default {usual.push})",
    )
    add("--toward", type=float, default=-90, metavar="DEGREES", help="0 is forward, and 90 its left (default -90)")
    add("--clip", metavar="NAME", help="to follow, or for a ragdoll to fall out of (default: walk, or none)")
    add("--blend", dest="blends", action="append", default=[], metavar="PART=SHARE,...", help="0 is clip, 1 physics")
    add("--loop", action="store_true", help="bake one seamless cycle of the clip, as NAME_loop")
    add("--root-motion", action="store_true", help="travel as the clip does, and do not play on the spot")
    add("--drop", type=float, metavar="METRES", help="start this high up")
    obstacle = f"{', '.join(SCENERY)}, or a box as X,Y,Z,WIDTH,HEIGHT,DEPTH"
    add("--obstacle", dest="obstacles", action="append", default=[], metavar="WHAT", help=obstacle)
    add("--pool", type=Path, metavar="POOL", help="where to look the name up")


def _stage_command(group: Any) -> None:
    does = "Open a stage in the window, or render or export it."
    add = _command(group, "stage", stage.stage, does, "stage valley.stage --out valley.glb").add_argument
    add("file", type=Path, nargs="?", metavar="FILE.stage", help="(default: the example)")
    add("--out", type=Path, metavar="FILE", help="an animated .glb, a .png, or a looping .webp or .gif")
    add("--width", type=_at_least(1), metavar="PIXELS", help="(default 1920 for a picture, and 800 for a clip)")
    add("--at", type=float, default=0.0, metavar="SECONDS", help="the moment of a picture (default 0)")
    add("--jobs", type=_at_least(1), metavar="N", help="processes to use (default: one a core)")


def _pool_commands(group: Any) -> None:
    pool = _command(group, "pool", None, "Add to, list, unpack, merge or back up a pool.", "pool list mine.pool")
    actions = pool.add_subparsers(required=True, metavar="ACTION")
    add = _command(
        actions,
        "add",
        pools.add,
        "Add creatures, creating a missing pool.",
        "pool add mine.pool *.creature",
    )
    listing = _command(actions, "list", pools.listing, "List the creatures.", "pool list mine.pool --json")
    extract = _command(
        actions,
        "extract",
        pools.extract,
        "Write every creature to a file.",
        "pool extract mine.pool --out all",
    )
    merge = _command(actions, "merge", pools.merge, "Add all of another pool.", "pool merge mine.pool theirs.pool")
    backup = _command(
        actions, "backup", pools.backup, "Copy a pool, even one in use.", "pool backup a.pool --out b.pool"
    )
    ratings = _command(actions, "ratings", crowd.ratings, "Write a brief's ratings.", "pool ratings a.pool --out a.csv")
    ratings.add_argument("--brief", metavar="TEXT", help="(default: the newest)")
    ratings.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="the table to write")
    for parser in (add, listing, extract, merge, backup, ratings):
        parser.add_argument("pool", type=Path, metavar="POOL", help="a .pool file")
    _creatures(add)
    merge.add_argument("other", type=Path, metavar="OTHER", help="the pool to take from, which is not changed")
    backup.add_argument("--out", type=Path, required=True, metavar="FILE.pool", help="the copy to write")
    listing.add_argument("--search", default="", metavar="TEXT", help="such as 'winged, six legs' or '#boss'")
    listing.add_argument("--json", action="store_true", help="print an array of objects")
    extract.add_argument("--out", type=Path, required=True, metavar="DIR", help="write DIR/NAME.creature")
