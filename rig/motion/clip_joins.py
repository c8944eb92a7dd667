"""Makes a clip start and end exactly on the poses of the loops that it joins."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import smoothstep
from beastwright.rig.motion.floor_contact import clear_floor
from beastwright.rig.motion.procedural_clip import ProceduralClip

_SLIGHT_TURN = 0.1  # radians. What lies on the floor may go into it, if a joint is turned by more.
_FADE = 0.3  # The difference fades out over this fraction of the clip.


def join(motion: ProceduralClip, leaves: ProceduralClip, enters: ProceduralClip | None) -> None:
    """Add to the clip's curves whatever its ends lack. The root keeps its own place and heading."""
    curves, before = motion.curves, motion.curves.values.copy()
    _meet(motion, leaves, enters)
    lying = () if curves.metrics.legs else curves.metrics.having(ChainType.TAIL, ChainType.TENTACLE).values()
    if any(np.abs(curves.values - before)[:, chain.turns].max() > _SLIGHT_TURN for chain in lying):
        clear_floor(curves)
        _meet(motion, leaves, enters)


def _meet(motion: ProceduralClip, leaves: ProceduralClip, enters: ProceduralClip | None) -> None:
    curves = motion.curves
    own = motion.in_place(np.array([0, motion.seconds]))
    for loop, pose, fractions in ((leaves, own[0], curves.fractions), (enters, own[1], 1 - curves.fractions)):
        if loop:
            lacking = loop.first_pose - pose
            lacking[[curves.rig.index["root"], curves.rig.index["root_turn"]]] = 0
            curves.values += smoothstep(_FADE, 0, fractions)[:, None, None] * lacking
