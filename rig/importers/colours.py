"""Interprets vertex colours: their scale, which OBJ and PLY files do not state, and whether they were painted."""

import numpy as np

from beastwright.core.colour import from_srgb
from beastwright.core.vectors import Floats

_BRIGHTEST_FLOAT = 8  # colours from 0 to 1 may overshoot, but most of a mesh's stay below this


def linear_colours(written: Floats, integer: bool = False) -> Floats:
    """Converts sRGB values of any scale. Eight-bit values are often kept in wider types, so the values decide it."""
    written = np.nan_to_num(written.astype(float), posinf=0)
    return from_srgb((written / _full_scale(written, integer)).clip(0, 1))


def is_painted(colours: Floats | None) -> bool:
    """A layer of colours that nobody has painted is all white, or all one grey."""
    return colours is not None and bool(np.ptp(np.nan_to_num(colours[:, :3])) > 0)


def _full_scale(written: Floats, integer: bool) -> int:
    """Returns the value that stands for white: 1, 255 or 65535. A few overbright floats do not change it."""
    lit = written[written > 0]
    if not len(lit):
        return 1
    typical = np.median(lit)
    if not (lit % 1).any() and (integer or typical > 2):
        return 65535 if lit.max() > 255 else 255
    if typical > 255:
        return 65535
    return 255 if typical > _BRIGHTEST_FLOAT else 1
