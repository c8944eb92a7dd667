"""Parses a command line. Each command module adds its own flags in `add_commands`."""

import argparse
import gc
from importlib import import_module
from pathlib import Path

from beastwright.app.cli.open_window import open_window
from beastwright.app.system import display_check

COMMANDS = {
    "generate": "breeding",
    "breed": "breeding",
    "edit": "edit",
    "lineup": "lineup",
    "export": "export",
    "sheet": "images",
    "concept": "images",
    "film": "images",
    "picture": "picture",
    "info": "info",
    "bind": "meshes",
    "fit": "fit",
    "serve": "rating",
    "simulate": "physics",
    "stage": "stage",
    "addon": "addon",
    "pool": "pools",
}
"""The module of each command. Only the one that is run is imported."""
_OPENED_FILES = (".creature", ".ranges", ".stage", ".pool")


def parse(arguments: list[str]) -> argparse.Namespace:
    if len(arguments) == 1 and arguments[0].lower().endswith(".stage") and not display_check.has_display():
        arguments = ["stage", *arguments]
    if all(word.lower().endswith(_OPENED_FILES) and not word.startswith("-") for word in arguments):
        pool = next((word for word in arguments if word.lower().endswith(".pool")), None)
        files = [Path(word) for word in arguments if word != pool]
        return argparse.Namespace(run=open_window, pool=Path(pool) if pool else None, files=files)
    if len(arguments) == 1 and _names_a_pool(arguments[0]):
        return argparse.Namespace(run=open_window, pool=Path(arguments[0]), files=[])
    gc.disable()  # Importing makes little garbage, and looking for it would take a tenth of the time.
    try:
        parser = _parser_for(arguments[0])
    finally:
        gc.enable()
    return parser.parse_args(_with_negatives_attached(arguments))


def _parser_for(first_word: str) -> argparse.ArgumentParser:
    from beastwright.app.cli.flags import Parser

    parser = Parser(
        prog="beastwright",
        usage="beastwright [POOL] [FILE...] | COMMAND ...",
        description="Roll, pick and breed 3D creatures. With no command, opens the window on POOL or the last pool.",
        epilog="example:\n  beastwright generate --seed 1 --out beasts\n"
        "  beastwright export beasts/*.creature --out beasts",
    )
    group = parser.add_subparsers(required=True, metavar="COMMAND", prog="beastwright")
    if first_word in COMMANDS:
        modules = [COMMANDS[first_word]]
    else:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=f"beastwright {version('beastwright')}")
        modules = list(dict.fromkeys(COMMANDS.values()))
    for module in modules:
        import_module(f"{__package__}.{module}").add_commands(group)
    return parser


def _names_a_pool(word: str) -> bool:
    """A mistyped command must not create a pool of that name."""
    if word in COMMANDS or word.startswith("-"):
        return False
    return bool(Path(word).suffix) or Path(word).name != word or Path(word).is_file()


def _with_negatives_attached(arguments: list[str]) -> list[str]:
    """argparse would take the `-y` of `--facing -y` for a flag, and likewise a list that starts below zero."""
    from beastwright.core.mesh_asset.import_options import AXES

    joined: list[str] = []
    for word in arguments:
        axis = joined[-1:] in (["--up"], ["--facing"]) and word.lower() in AXES
        if axis or (joined[-1:] in (["--obstacle"], ["--turn"]) and "," in word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
