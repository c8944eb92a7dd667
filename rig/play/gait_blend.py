"""Blends a creature's gaits at one shared phase. The speed follows from the blend, so it always suits the stride."""

import numpy as np

from beastwright.core.vectors import Floats
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.clip_catalogue import RUN, WALK
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.play.clip_tables import STEP, GaitTable, row_at

BACKING, STANDING, WALKING, TROTTING, FULL_PACE = -1.0, 0.0, 1.0, 2.0, 3.0
"""A pace between two of these blends their gaits."""
_BACKING_RATE = -0.7  # of the wave of a serpent, which backs up by reversing it


def gait_clips(metrics: BodyMetrics) -> tuple[str, ...]:
    """A creature that travels to its left backs up to its right."""
    return "strafe_right_loop" if metrics.heading else "walk_back_loop", "sneak_loop", WALK, "trot_loop", RUN


class GaitBlend:
    def __init__(self, clip_generator: ClipGenerator) -> None:
        metrics, clip = clip_generator.metrics, clip_generator.clip
        self.walk = walk = GaitTable(metrics, clip(WALK))
        self._gaits = [walk if name == WALK else GaitTable(metrics, clip(name), walk) for name in gait_clips(metrics)]
        if metrics.slithers:
            self._gaits[0] = GaitTable(metrics, clip(WALK), rate=_BACKING_RATE)
        self.phase = 0.0
        self.set_pace(STANDING, 0.0)

    def set_pace(self, pace: float, sneaking: float) -> None:
        """`sneaking` is how much of the walk the sneak replaces."""
        back, walk, trot, run = (max(1 - abs(pace - each), 0) for each in (BACKING, WALKING, TROTTING, FULL_PACE))
        self.moving = min(abs(pace), 1)
        """This is the weight of the gaits against the idle."""
        walk = walk / self.moving if self.moving else 1.0
        weights = float(back > 0), walk * sneaking, walk * (1 - sneaking), trot, run
        self._used = [(weight, gait) for weight, gait in zip(weights, self._gaits, strict=True) if weight > 0]
        self.cadence = sum(weight * gait.cadence for weight, gait in self._used)
        self.velocity = self.moving * self.cadence * sum(weight * gait.stride for weight, gait in self._used)
        """It is z + ix in the creature's own axes, in metres a second."""
        reaches = np.array([weight * abs(gait.stride) + 1e-12 for weight, gait in self._used])
        self.duties: Floats = reaches @ np.array([gait.duties for _, gait in self._used]) / reaches.sum()

    @property
    def stance_seconds(self) -> float:
        return float(self.duties.max(initial=0) / self.cadence)

    def advance(self, seconds: float) -> None:
        self.phase = (self.phase + self.cadence * seconds) % 1

    def values(self) -> Floats:
        return np.asarray(sum(weight * gait.at(self.phase) for weight, gait in self._used))

    def wrists(self) -> Floats:
        return np.asarray(sum(weight * gait.wrists_at(self.phase) for weight, gait in self._used))

    def feet(self, step_phases: Floats) -> Floats:
        """Return the channels of the feet, each at its own step phase."""
        return np.asarray(sum(weight * row_at(gait.steps, step_phases / STEP) for weight, gait in self._used))

    def stances(self) -> Floats:
        """Return the channels (2, legs, channels) of the feet as they land, and as they lift."""
        return np.asarray(sum(weight * gait.steps[[0, len(gait.steps) // 2]] for weight, gait in self._used))

    def since_landing(self) -> Floats:
        """Return the fraction of a stride since each foot should have landed."""
        middles = np.angle(sum(weight * gait.mid_stances for weight, gait in self._used)) / (2 * np.pi)
        return np.asarray((self.phase - middles + self.duties / 2) % 1)
