"""Makes a clip start and end exactly on the poses of the loops that it joins."""

import numpy as np

from beastwright.core.vectors import smoothstep
from beastwright.rig.motion.procedural_clip import ProceduralClip

_FADE = 0.3  # The difference fades out over this fraction of the clip.


def join(motion: ProceduralClip, leaves: ProceduralClip, enters: ProceduralClip | None) -> None:
    """Add to the clip's curves whatever its ends lack. The root keeps its own place and heading."""
    curves = motion.curves
    own = motion.in_place(np.array([0, motion.seconds]))
    for loop, pose, fractions in ((leaves, own[0], curves.fractions), (enters, own[1], 1 - curves.fractions)):
        if loop:
            lacking = loop.in_place(np.zeros(1))[0] - pose
            lacking[[curves.rig.index["root"], curves.rig.index["root_turn"]]] = 0
            curves.values += smoothstep(_FADE, 0, fractions)[:, None, None] * lacking
