"""The colours of each climate, in sRGB."""

from typing import NamedTuple

import numpy as np

from beastwright.core.colour import from_srgb
from beastwright.core.vectors import Floats


class Palette(NamedTuple):
    lush: str
    dry: str
    stone: str
    bark: str
    leaves: tuple[str, ...]


PALETTES = {
    "meadow": Palette("#55743a", "#979c52", "#85817a", "#54402f", ("#4b7038", "#6a8a3b", "#39603f", "#8f9238")),
    "savanna": Palette("#8f8b49", "#c2a362", "#9a7d64", "#54402f", ("#63742f", "#788236", "#566c36", "#8a8a3a")),
    "snow": Palette("#c3cedb", "#dfe3e8", "#6c707a", "#3f352e", ("#2f4d42", "#38584a", "#2a443f", "#456050")),
}


def linear(colour: str) -> Floats:
    return from_srgb(np.array(list(bytes.fromhex(colour[1:]))) / 255)
