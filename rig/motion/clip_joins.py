"""Makes a clip start and end exactly on the poses of the loops that it joins."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.floor_contact import clear_floor
from beastwright.rig.motion.procedural_clip import ProceduralClip

_FREE = (ChainType.TENTACLE, ChainType.WING, ChainType.FIN)
# The first is in radians, and the others relative to the body's size.
_SLIGHT_TURN, _SLIGHT_SHIFT, _LOW = 0.1, 0.01, 0.12
_FADE = 0.3  # The difference fades out over this fraction of the clip.
_QUICK_FADE = 0.12  # A body that has been raised to keep its feet out of the floor comes down only at the very end.


def join(motion: ProceduralClip, leaves: ProceduralClip, enters: ProceduralClip | None) -> None:
    """Add to the clip's curves whatever its ends lack. The root keeps its own place and heading."""
    curves, before = motion.curves, motion.curves.values.copy()
    _meet(motion, leaves, enters, _FADE)
    changes, metrics = curves.values - before, curves.metrics
    dropped = bool(metrics.legs) and changes[:, curves.rig.index["body"], 1].min() < -_SLIGHT_SHIFT * metrics.size
    if dropped or _low_limb_moved(curves, np.abs(changes).max(axis=0).max(axis=1)):
        clear_floor(curves, parting=False)
        _meet(motion, leaves, enters, _QUICK_FADE if dropped else _FADE)


def _low_limb_moved(curves: ControlCurves, changes: Floats) -> bool:
    """Return whether the `changes` (controls,) may have put a limb that rests near the floor into it."""
    metrics, rig = curves.metrics, curves.rig
    moved = np.flatnonzero(changes > np.where(rig.offsets, _SLIGHT_SHIFT * metrics.size, _SLIGHT_TURN))
    free = {*metrics.arms, *metrics.having(*_FREE, *(() if metrics.legs else (ChainType.TAIL,)))}
    names = free.difference(metrics.knuckles).intersection(rig.controls[number].chain for number in moved)
    return any(metrics.hull.rest_heights[metrics.hull.carried_by(name)].min() < _LOW * metrics.size for name in names)


def _meet(motion: ProceduralClip, leaves: ProceduralClip, enters: ProceduralClip | None, fade: float) -> None:
    curves = motion.curves
    own = motion.in_place(np.array([0, motion.seconds]))
    for loop, pose, fractions in ((leaves, own[0], curves.fractions), (enters, own[1], 1 - curves.fractions)):
        if loop:
            lacking = loop.first_pose - pose
            lacking[[curves.rig.index["root"], curves.rig.index["root_turn"]]] = 0
            curves.values += smoothstep(fade, 0, fractions)[:, None, None] * lacking
