"""Makes a clip start and end exactly on the poses of the loops that it joins."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, smoothstep
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.floor_contact import clear_floor
from beastwright.rig.motion.procedural_clip import ProceduralClip

_FREE = (ChainType.TENTACLE, ChainType.WING, ChainType.FIN)
_SLIGHT_TURN, _SLIGHT_SHIFT, _LOW = 0.1, 0.01, 0.12  # The first is in radians, and the others against the body's size.
_FADE = 0.3  # The difference fades out over this fraction of the clip.


def join(motion: ProceduralClip, leaves: ProceduralClip, enters: ProceduralClip | None) -> None:
    """Add to the clip's curves whatever its ends lack. The root keeps its own place and heading."""
    curves, before = motion.curves, motion.curves.values.copy()
    _meet(motion, leaves, enters)
    if _low_limb_moved(curves, np.abs(curves.values - before).max(axis=(0, 2))):
        clear_floor(curves, parting=False)
        _meet(motion, leaves, enters)


def _low_limb_moved(curves: ControlCurves, changes: Floats) -> bool:
    """Return whether the `changes` (controls,) may have put a limb that rests near the floor into it."""
    metrics, rig = curves.metrics, curves.rig
    moved = np.flatnonzero(changes > np.where(rig.offsets, _SLIGHT_SHIFT * metrics.size, _SLIGHT_TURN))
    free = {*metrics.arms, *metrics.having(*_FREE, *(() if metrics.legs else (ChainType.TAIL,)))}
    names = free.difference(metrics.knuckles).intersection(rig.controls[number].chain for number in moved)
    return any(metrics.hull.rest_heights[metrics.hull.carried_by(name)].min() < _LOW * metrics.size for name in names)


def _meet(motion: ProceduralClip, leaves: ProceduralClip, enters: ProceduralClip | None) -> None:
    curves = motion.curves
    own = motion.in_place(np.array([0, motion.seconds]))
    for loop, pose, fractions in ((leaves, own[0], curves.fractions), (enters, own[1], 1 - curves.fractions)):
        if loop:
            lacking = loop.first_pose - pose
            lacking[[curves.rig.index["root"], curves.rig.index["root_turn"]]] = 0
            curves.values += smoothstep(_FADE, 0, fractions)[:, None, None] * lacking
