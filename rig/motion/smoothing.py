"""Smoothing of signals that have a row for each sample of a clip."""

import numpy as np

from beastwright.core.vectors import Floats, Ints
from beastwright.rig.motion.control_curves import ControlCurves


def covering(curves: ControlCurves, needs: Floats) -> Floats:
    """Return a smooth signal that is nowhere below `needs` (samples,) or 0. At a clip's ends it is no more either."""
    needs = np.maximum(needs, 0)
    covered = smoothed(widened(needs, curves.loop), curves.loop)
    if not curves.loop:
        covered[[0, -1]] = needs[[0, -1]]
    return covered


def widened(signal: Floats, loop: bool) -> Floats:
    """Return the greatest of each row and its neighbours."""
    padded = signal[neighbours(len(signal), loop)]
    greatest: Floats = np.maximum(np.maximum(padded[:-2], padded[2:]), padded[1:-1])
    return greatest


def smoothed(signal: Floats, loop: bool) -> Floats:
    padded = signal[neighbours(len(signal), loop)]
    return (padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4


def neighbours(count: int, loop: bool) -> Ints:
    """Return the rows of a signal with one more at each end."""
    return np.array([count - 1 if loop else 0, *range(count), 0 if loop else count - 1])
