"""Keeps the fists of a steered knuckle walker still on the ground while they carry weight."""

import math

import numpy as np

from beastwright.core.vectors import Floats, Places, places_of, points_of
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.knuckle_walking import move_wrists
from beastwright.rig.motion.travel_path import HeightField
from beastwright.rig.play.courses import PivotCourse
from beastwright.rig.skeleton import WorldPose

_DOWN = 0.01  # A wrist is planted within this height of its lowest in a walk, against the stature.
_FURTHEST = 0.4  # A fist is dragged along once it is this far behind, against the stature.
_RECOVERY_SECONDS = 0.08


class HandPlanter:
    def __init__(self, metrics: BodyMetrics, course: PivotCourse, ground: HeightField, walking: Floats) -> None:
        """`walking` holds the wrists (samples, hands, 3) through a stride."""
        self._metrics, self._course, self._ground = metrics, course, ground
        self._lowest = walking[..., 1].min(axis=0)
        self.planted = np.zeros(walking.shape[1], bool)
        self._places: Places = np.zeros(walking.shape[1], complex)
        self._misses: Places = np.zeros(walking.shape[1], complex)

    def plant(self, values: Floats, world_pose: WorldPose, wrists: Floats, turn: float, seconds: float) -> None:
        """Set the arms in `values`, which solve to `world_pose` on the spot. `wrists` are those on a level floor.

        The body turns by `turn` while a fist is down, so a lifted fist reaches half as far into the turn.
        """
        course, places = self._course, self._course.on_ground(places_of(wrists))[0]
        before, self.planted = self.planted, wrists[:, 1] < self._lowest + _DOWN * self._metrics.stature
        ahead = (places - course.lead()[0]) * (np.exp(0.5j * turn) - 1)
        recovering = ahead + (self._misses - ahead) * math.exp(-seconds / _RECOVERY_SECONDS)
        misses: Places = np.where(before & self.planted, self._places - places, recovering)
        self._misses = misses / np.maximum(np.abs(misses) / (_FURTHEST * self._metrics.stature), 1)
        self._places = places + self._misses
        own = (self._places - course.place) * np.exp(-1j * course.yaw)
        goals = points_of(own, np.maximum(wrists[:, 1], self._lowest) + self._ground.at(self._places))
        move_wrists(
            self._metrics, values[None], WorldPose(world_pose.rotations[None], world_pose.positions[None]), goals
        )
