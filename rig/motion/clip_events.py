"""The moments in a generated clip that a game would play a sound or deal damage at."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from beastwright.rig.motion.procedural_clip import ProceduralClip

_DOWN, _LIFTED = 0.004, 0.012  # These are heights of a foot, relative to the creature's stature.
_SAMPLES_IN_FRAME = 2


class ClipEvent(NamedTuple):
    seconds: float
    name: str
    """It is `footfall`, `strike`, `roar` or `body_fall`."""
    joint: str
    """This is the tip of the foot, the weapon, the head or the spine."""


def events_of(motion: ProceduralClip) -> tuple[ClipEvent, ...]:
    skeleton, found = motion.curves.rig.skeleton, [*_footfalls(motion), *motion.curves.events]
    events = (
        ClipEvent(math.floor(1e4 * fraction * motion.seconds) / 1e4, name, skeleton.names[skeleton.chains[chain][-1]])
        for fraction, name, chain in found
    )
    return tuple(sorted(events))


def _footfalls(motion: ProceduralClip) -> Iterator[tuple[float, str, str]]:
    """A foot falls when it comes down to the floor after it has been lifted clear."""
    metrics, loop = motion.curves.metrics, motion.curves.loop
    if not (legs := metrics.legs):
        return
    if motion.footfalls and loop:
        phases = motion.footfalls.stride.phases.tolist()
        yield from ((phase, "footfall", leg) for phase, leg in zip(phases, legs.names, strict=True))
        return
    fractions = np.linspace(0, 1, _SAMPLES_IN_FRAME * motion.frames + 1)
    values = motion.at(fractions * motion.seconds)
    heights = (values[:, legs.goals, 1] + values[:, metrics.rig.index["root"], 1:2]) / metrics.stature
    for leg, own in zip(legs.names, heights.T, strict=True):
        certain = np.flatnonzero((own < _DOWN) | (own > _LIFTED))
        for sample in certain[1:][np.diff(1 * (own[certain] < _DOWN)) > 0]:
            yield float(fractions[sample]), "footfall", leg
