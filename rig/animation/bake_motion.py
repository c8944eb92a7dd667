"""Converts a generated clip to keys that can be edited."""

import numpy as np

from beastwright.core.animation import Clip
from beastwright.rig.animation.poses import root_units, to_pose
from beastwright.rig.motion.procedural_clip import ProceduralClip

_MOST_KEYS, _MOST_TURNING_KEYS = 24, 60


def keyed(motion: ProceduralClip) -> Clip:
    """The clip plays on the spot, with any turn keyed on its root.

    Keys are spaced as widely as keeps the feet close to their paths.
    """
    last, loop = max(motion.frames, 2), motion.curves.loop
    apart = max(-(-last // _MOST_KEYS), 1 + (last >= 20))
    if motion.curves["root_turn"].any():  # its steps are quick
        apart = -(-last // _MOST_TURNING_KEYS)
    frames = np.unique(np.linspace(0, last, -(-last // apart) + 1).round().astype(int))[: -1 if loop else None]
    values, rig = motion.at(frames / last * motion.seconds), motion.curves.rig
    values[:, rig.index["root"]] = 0
    keys = {frame: to_pose(rig, key) for frame, key in zip(frames.tolist(), values, strict=True)}
    _, up, forward = root_units(rig).tolist()
    across, _, ahead = motion.curves.metrics.way.tolist()
    travel = round((across or ahead) * motion.speed * motion.seconds / forward, 7) + 0.0
    return Clip(keys, last, loop, travel, round(motion.altitude / up, 7), sideways=bool(travel and across))
