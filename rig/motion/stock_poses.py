"""Poses that suit any body, for pictures and as a start for posing."""

import numpy as np

from beastwright.core.vectors import Floats
from beastwright.rig.motion.clip_generator import ClipGenerator

_MOMENTS = {
    "stalking": ("attack", 0.6),
    "rearing": ("attack", 0.3),
    "mid-leap": ("jump", 0.5),
    "roaring": ("roar", 0.5),
    "resting": ("lie_down", 1.0),
}
STOCK_POSES: tuple[str, ...] = tuple(_MOMENTS)


def stock_pose(clip_generator: ClipGenerator, name: str) -> Floats:
    """Return the control values (controls, 3) of one of `STOCK_POSES`, on the spot."""
    clip, fraction = _MOMENTS[name]
    motion = clip_generator.clip(clip)
    values: Floats = motion.in_place(np.array([fraction * motion.seconds]))[0]
    return values
