"""Converts a generated clip to keys that can be edited."""

import numpy as np

from beastwright.core.animation import Clip
from beastwright.rig.animation.poses import root_units, to_pose
from beastwright.rig.motion.procedural_clip import ProceduralClip

_MOST_KEYS = 24


def keyed(motion: ProceduralClip) -> Clip:
    """The clip plays on the spot. Keys are spaced as widely as keeps the feet close to their paths."""
    last, loop = max(motion.frames, 2), motion.curves.loop
    apart = max(-(-last // _MOST_KEYS), 1 + (last >= 20))
    frames = np.unique(np.linspace(0, last, -(-last // apart) + 1).round().astype(int))[: -1 if loop else None]
    values = motion.in_place(frames / last * motion.seconds)
    rig = motion.curves.rig
    keys = {frame: to_pose(rig, key) for frame, key in zip(frames.tolist(), values, strict=True)}
    _, up, forward = root_units(rig).tolist()
    travel, altitude = round(motion.speed * motion.seconds / forward, 7), round(motion.altitude / up, 7)
    return Clip(keys, last, loop, travel, altitude, sideways=bool(travel and motion.curves.metrics.heading))
