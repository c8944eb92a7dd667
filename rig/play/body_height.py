"""Lowers or raises a steered creature's body, so that its legs can put their feet where they are planted."""

import math

import numpy as np

from beastwright.core.vectors import Floats, length, smoothstep
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.play.foot_channels import rolled_ankles
from beastwright.rig.skeleton import WorldPose

_REACH, _NEAR_THE_GROUND = 0.99, 0.12  # against a leg's length
_DEEPEST = 0.6  # of the clearance under the belly
_UNFOLDING = 1.4  # A leg that can fold no further gains less room than the body rises.
_RETURN_SECONDS = 0.3


class BodyHeight:
    """The body moves as soon as it must, and returns slowly, so that it does not bob with each step."""

    def __init__(self, metrics: BodyMetrics) -> None:
        self._metrics = metrics
        self._drop = self._rise = 0.0

    def fit(self, values: Floats, foot_heights: Floats, seconds: float) -> WorldPose:
        """Change `values`, whose root is at the origin, and return their pose. Only its legs are out of date."""
        metrics, legs = self._metrics, self._metrics.legs
        assert legs
        world_pose, near = metrics.rig.world_pose(values), smoothstep(_NEAR_THE_GROUND, 0, foot_heights / legs.lengths)
        ankles = world_pose.positions[0] + rolled_ankles(metrics, values)
        spans = world_pose.positions[legs.sockets] - ankles
        level = np.minimum(length(spans * (1, 0, 1)), 0.95 * _REACH * legs.lengths)
        shortfalls = spans[:, 1] - np.sqrt((_REACH * legs.lengths) ** 2 - level**2)
        shortfall = float(np.where(shortfalls > 0, near * shortfalls, shortfalls).max())
        sunk = _UNFOLDING * float((near * (ankles - world_pose.positions[legs.feet])[:, 1]).max())
        fading = math.exp(-seconds / _RETURN_SECONDS)
        self._rise = max(sunk, self._rise * fading)
        self._drop = max(min(shortfall + self._rise, _DEEPEST * metrics.belly + self._rise), self._drop * fading)
        values[metrics.rig.index["body"], 1] += self._rise - self._drop
        world_pose.positions[1:, 1] += self._rise - self._drop
        return world_pose
