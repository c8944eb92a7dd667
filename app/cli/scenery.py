"""The flag that says what to do with a mesh's floor, plinth and props, and the report of what was recognised."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from beastwright.app.cli.output import say
from beastwright.core.errors import FileError
from beastwright.core.mesh_asset.scenery_choices import TREATMENTS, SceneryChoices, Treatment

if TYPE_CHECKING:
    from beastwright.core.scenery.scenery import Scenery

_OUTCOMES = {"unbound": "is left unbound", "bound": "counts as part of the animal", "removed": "is removed"}


def add_scenery_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scenery",
        type=_choice,
        action="append",
        default=[],
        metavar="[N=]CHOICE",
        help="leave a floor, plinth or prop unbound (the default), or have it bound or removed; "
        "N is one piece, as info numbers them (repeatable)",
    )


def scenery_choices(options: Namespace) -> SceneryChoices:
    choices = SceneryChoices()
    for number, treatment in options.scenery:
        choices = replace(choices, recognised=treatment) if number is None else choices.choosing(number, treatment)
    return choices


def say_scenery(name: str, scenery: "Scenery") -> None:
    count = len(scenery.pieces)
    for number, _ in scenery.choices.pieces:
        if number > count:
            known = f"Its pieces are 1 to {count}, which info lists." if count else "It is all one piece."
            raise FileError(f"{name} has no piece {number}. {known}")
    shown = [piece for piece in scenery.pieces if piece.recognised or piece.treatment != "bound"]
    for piece in shown:
        say(f"{name}: piece {piece.number} ({piece}) {_OUTCOMES[piece.treatment]}.")
    if shown and scenery.choices == SceneryChoices():
        say(f"{name}: --scenery bound or --scenery removed changes that, and --scenery 1=bound changes one piece.")


def _choice(text: str) -> tuple[int | None, Treatment]:
    number, numbered, word = text.lower().rpartition("=")
    if word not in TREATMENTS or (numbered and not (number.isdecimal() and int(number) > 0)):
        raise ArgumentTypeError(f"use {', '.join(TREATMENTS)}, or a piece's number first, as in 2=bound")
    return int(number) if numbered else None, word
