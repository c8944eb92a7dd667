"""The flags and argument types that several commands share."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from beastwright.rig.export_options import (
    GEOMETRIES,
    MOST_LODS,
    MOST_SUBDIVISIONS,
    PRESETS,
    SUBDIVISIONS,
    TEXTURE_SIZE,
    TEXTURE_SIZES,
)
from beastwright.rig.motion.clip_catalogue import CLIP_SETS, OWN_SET

CREATURE_HELP = "a .creature file, an exported GLB, or a name in --pool"
SKIN_FLAGS = "subdivide", "texture", "texture_size", "max_triangles", "lods"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def add_command(
    group: Any, name: str, run: Callable[[argparse.Namespace], None] | None, does: str, example: str
) -> Parser:
    parser: Parser = group.add_parser(name, help=does, description=does, epilog=f"example:\n  beastwright {example}")
    parser.set_defaults(run=run)
    return parser


def at_least(least: int, most: float = math.inf) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            upper = f" to {most}" if most < math.inf else ""
            raise argparse.ArgumentTypeError(f"use a whole number from {least}{upper}")
        return int(text)

    return number


def add_creatures(parser: Parser) -> None:
    parser.add_argument("creatures", nargs="+", metavar="CREATURE", help=CREATURE_HELP)


def add_jobs_flag(parser: Parser) -> None:
    parser.add_argument("--jobs", type=at_least(1), metavar="N", help="processes to use (default: one a core)")


def add_geometry_and_pool_flags(parser: Parser, solid: bool = False) -> None:
    """A solid looks the same as the skin, so the commands that draw do not offer it."""
    choices = [each for each in GEOMETRIES if solid or each != "solid"]
    does = "(default: a bound mesh, or else the skin)"
    if solid:
        does = "solid is one watertight piece (default: a bound mesh, or else the skin, or the solid for stl)"
    parser.add_argument("--geometry", choices=choices, default="mesh", help=does)
    parser.add_argument("--pool", type=Path, help="look names up in this pool")


def add_skin_flags(parser: Parser) -> None:
    parser.add_argument("--preset", choices=PRESETS, help="the options that suit a program; other flags change them")
    parser.add_argument(
        "--texture",
        action=argparse.BooleanOptionalAction,
        help="bake textures (the default), or else use vertex colours",
    )
    parser.add_argument(
        "--texture-size", type=int, choices=TEXTURE_SIZES, help=f"in pixels along a side (default {TEXTURE_SIZE})"
    )
    parser.add_argument(
        "--subdivide",
        type=at_least(0, MOST_SUBDIVISIONS),
        metavar="N",
        help=f"0 is the cage; each level to {MOST_SUBDIVISIONS} has four times the faces (default {SUBDIVISIONS})",
    )
    parser.add_argument(
        "--lods",
        type=at_least(1, MOST_LODS),
        metavar="N",
        help=f"write up to {MOST_LODS} levels of detail, each with about half of the triangles (default 1)",
    )
    parser.add_argument(
        "--max-triangles", type=int, metavar="N", help="simplify to fit, by whole edge loops where it can"
    )


def add_rig_flags(parser: Parser) -> None:
    parser.add_argument("--max-joints", type=int, metavar="N", help="merge the least important bones to fit")
    parser.add_argument(
        "--clips",
        default="all",
        metavar="all|none|NAME,...",
        help=f"generated and keyed clips, or the sets {', '.join(CLIP_SETS)} and {OWN_SET} (default all)",
    )
    add_source_flag(parser)
    parser.add_argument(
        "--root-motion", action=argparse.BooleanOptionalAction, help="clips travel, and do not play on the spot"
    )


def add_source_flag(parser: Parser) -> None:
    does = "leave out the embedded creature, so that nobody can open or breed it from the file"
    parser.add_argument("--no-source", dest="source", action="store_false", help=does)


def add_replace_flag(parser: Parser) -> None:
    does = "replace Beastwright's earlier file of that name even if it holds other work"
    parser.add_argument("--replace", action="store_true", help=does)
