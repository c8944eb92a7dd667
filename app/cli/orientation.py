"""The flag that turns an imported mesh from the way that was found."""

import math
from argparse import ArgumentParser, ArgumentTypeError

from beastwright.core.mesh_asset.import_options import Triple


def add_turn_flag(parser: ArgumentParser) -> None:
    text = "degrees to turn it to its left, raise its nose and lean it left, from the way that was found"
    parser.add_argument("--turn", type=_turn, default=(0, 0, 0), metavar="TURN[,TILT[,LEAN]]", help=text)


def _turn(text: str) -> Triple:
    try:
        angles = [float(word) for word in text.split(",")]
    except ValueError:
        angles = []
    if not 1 <= len(angles) <= 3 or not all(map(math.isfinite, angles)):
        raise ArgumentTypeError("give one to three angles in degrees, such as 180 or 0,-15")
    left, up, lean = (math.remainder(angle, 360) for angle in [*angles, 0, 0][:3])
    return left, up, lean
