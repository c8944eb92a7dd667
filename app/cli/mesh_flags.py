"""The flags of the commands that take a mesh from another program."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from beastwright.app.cli.scenery import add_scenery_flag, scenery_choices
from beastwright.core.mesh_asset.import_options import AXES, UNITS, ImportOptions, Triple
from beastwright.rig.importers.mesh_formats import MESH_FORMATS

_MOST_TURN = 360


def add_mesh_flags(parser: ArgumentParser) -> None:
    parser.add_argument("mesh", type=Path, metavar="MESH", help=f"an {MESH_FORMATS} file")
    parser.add_argument("--up", type=_axis, metavar="AXIS", help="its up axis, such as z (default: guessed)")
    parser.add_argument("--facing", type=_axis, metavar="AXIS", help="the way it faces, such as -y")
    parser.add_argument(
        "--turn",
        type=_turn,
        default=(0, 0, 0),
        metavar="LEFT,UP,LEAN",
        help="then turn it to its left, raise its nose and lean it to its left, by these degrees",
    )
    parser.add_argument("--unit", choices=UNITS, help="what its numbers measure")
    add_scenery_flag(parser)


def import_options(options: Namespace) -> ImportOptions:
    return ImportOptions(
        up=options.up, facing=options.facing, turn=options.turn, unit=options.unit, scenery=scenery_choices(options)
    )


def _axis(text: str) -> str:
    axis = text.lower() if text.startswith(("+", "-")) else f"+{text.lower()}"
    if axis not in AXES:
        raise ArgumentTypeError(f"use one of {', '.join(AXES)}")
    return axis


def _turn(text: str) -> Triple:
    advice = f"use three angles from -{_MOST_TURN} to {_MOST_TURN}, such as 30,0,-5"
    try:
        left, up, lean = map(float, text.split(","))
    except ValueError:
        raise ArgumentTypeError(advice) from None
    if not all(abs(angle) <= _MOST_TURN for angle in (left, up, lean)):
        raise ArgumentTypeError(advice)
    return left, up, lean
