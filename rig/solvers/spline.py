"""Lays chains along curves, with their bones' lengths unchanged."""

import numpy as np

from beastwright.core.vectors import Floats, length, smoothstep
from beastwright.rig.quaternions import from_rotvec, swing

_WIDTH = 0.42  # the fraction of a chain on each side of a point that moves with it
_CRUMPLED = 0.4  # a stretch of curve that has shrunk to this fraction of its bone has no clear direction


def influences(fractions: Floats, points: Floats, rooted: bool) -> Floats:
    """Return the cubic basis (joints, points) by which joints at `fractions` of a chain follow the points at
    `points`."""
    away = fractions[:, None] - points
    before = np.minimum(_WIDTH, points) if rooted else _WIDTH
    return smoothstep(1, 0, np.where(away < 0, -away / before, away / _WIDTH))


def follow(steps: Floats, spans: Floats, limit: Floats) -> Floats:
    """Return turns (..., n, 4) that lay bones `steps` (..., n, 3) end to end along a curve with the chords `spans`.

    A chain stops short on a longer curve, and runs straight on past the end of a shorter one. Each bone turns the least
    that it can, which keeps its twist stable, and by no more than `limit` (..., 1).
    """
    lengths, chords = length(steps), length(spans)
    ends, starts = np.cumsum(lengths, axis=-1), np.cumsum(chords, axis=-1) - chords
    gone = np.maximum(ends[..., None] - starts[..., None, :], 0)
    last = ends >= ends[..., -1:]
    covered = np.minimum(gone, np.where(last, np.inf, chords)[..., None, :])
    joints = covered @ (spans / (np.maximum(chords, _CRUMPLED * lengths * last) + 1e-20)[..., None])
    laid = np.diff(joints, axis=-2, prepend=0)
    clarity = smoothstep(0, _CRUMPLED, length(laid) / (lengths + 1e-20))
    return from_rotvec(swing(steps, laid, limit) * clarity[..., None])
