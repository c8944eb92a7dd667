"""Parses a command line. Each command module adds its own flags in `add_commands`."""

import argparse
from importlib.metadata import version
from pathlib import Path

from beastwright.app.cli import (
    addon,
    breeding,
    edit,
    export,
    fit,
    images,
    info,
    lineup,
    meshes,
    physics,
    picture,
    pools,
    rating,
    stage,
)
from beastwright.app.cli.flags import Parser
from beastwright.app.cli.open_window import open_window
from beastwright.core.mesh_asset.import_options import AXES

COMMANDS = (
    "generate",
    "breed",
    "edit",
    "lineup",
    "export",
    "sheet",
    "concept",
    "picture",
    "film",
    "bind",
    "fit",
    "serve",
    "simulate",
    "stage",
    "addon",
    "info",
    "pool",
)


def parse(arguments: list[str]) -> argparse.Namespace:
    if len(arguments) == 1 and arguments[0].lower().endswith(".stage"):
        arguments = ["stage", *arguments]
    if not arguments or (len(arguments) == 1 and _names_a_pool(arguments[0])):
        return argparse.Namespace(run=open_window, pool=Path(arguments[0]) if arguments else None)
    parser = Parser(
        prog="beastwright",
        usage="beastwright [POOL] | COMMAND ...",
        description="Roll, pick and breed 3D creatures. With no command, opens the window on POOL or the last pool.",
        epilog="example:\n  beastwright generate --seed 1 --out beasts\n"
        "  beastwright export beasts/*.creature --out beasts",
    )
    parser.add_argument("--version", action="version", version=f"beastwright {version('beastwright')}")
    group = parser.add_subparsers(required=True, metavar="COMMAND", prog="beastwright")
    for module in (
        breeding,
        edit,
        lineup,
        export,
        images,
        picture,
        info,
        meshes,
        fit,
        rating,
        physics,
        stage,
        addon,
        pools,
    ):
        module.add_commands(group)
    return parser.parse_args(_with_negatives_attached(arguments))


def _names_a_pool(word: str) -> bool:
    """A mistyped command must not create a pool of that name."""
    if word in COMMANDS or word.startswith("-"):
        return False
    return bool(Path(word).suffix) or Path(word).name != word or Path(word).is_file()


def _with_negatives_attached(arguments: list[str]) -> list[str]:
    """argparse would take the `-y` of `--facing -y` for a flag, and likewise a list that starts below zero."""
    joined: list[str] = []
    for word in arguments:
        axis = joined[-1:] in (["--up"], ["--facing"]) and word.lower() in AXES
        if axis or (joined[-1:] in (["--obstacle"], ["--turn"]) and "," in word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
