"""Where a steered creature is on the ground. A compact body turns as one piece, and a long one follows its front."""

import cmath
import math

import numpy as np

from beastwright.core.vectors import Floats, Places, places_of
from beastwright.rig.motion import terrain_adaptation
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics
from beastwright.rig.motion.knuckle_walking import hand_places
from beastwright.rig.motion.travel_path import SampledPath

_FASTEST_TURN = 2.0  # radians a second, at an average tempo
_GRIP = 0.8  # the most sideways acceleration, against gravity
_SIDESTEP = 0.5  # In a turn a planted foot is left behind by at most this fraction of its leg's length.
_BEND, _TIGHTEST_COIL = 0.9, 2.2  # radians along the body's size


class PivotCourse:
    turns_on_the_spot, tightest_radius = True, 0.0

    def __init__(self, metrics: BodyMetrics) -> None:
        self._metrics, self.pivot = metrics, complex(places_of(metrics.rig.pivot))
        self.place, self.yaw = 0j, 0.0
        """These are the root's."""

    def lead(self) -> tuple[complex, float]:
        """Return the point that is steered, and the direction in which it travels."""
        return self.place + self.pivot * cmath.exp(1j * self.yaw), self.yaw + self._metrics.heading

    def fastest_turn(self, speed: float, stance_seconds: float) -> float:
        metrics = self._metrics
        rate = min(_FASTEST_TURN / metrics.tempo, _GRIP * GRAVITY / (abs(speed) + 1e-9))
        if legs := metrics.legs:
            radii = np.abs(places_of(legs.ankles) - self.pivot) + 1e-9
            rate = min(rate, _SIDESTEP * float((legs.lengths / radii).min()) / stance_seconds)
        if metrics.knuckles:
            radius = float(np.abs(hand_places(metrics) - self.pivot).max())
            rate = min(rate, _SIDESTEP * metrics.stature / radius / stance_seconds)
        return rate

    def move(self, step: complex, turn: float) -> None:
        """`step` is in the creature's own axes."""
        middle = self.lead()[0] + step * cmath.exp(1j * (self.yaw + turn / 2))
        self.yaw += turn
        self.place = middle - self.pivot * cmath.exp(1j * self.yaw)

    def on_ground(self, own: Places) -> tuple[Places, Floats]:
        """Return where points of the body's plan are on the ground, and the yaw of the body at each."""
        return self.place + own * cmath.exp(1j * self.yaw), np.full(len(own), self.yaw)

    def bend(self, values: Floats, steering: float, acceleration: float) -> None:
        """Bend values (1, controls, 3) into a turn, and bank them by the sideways `acceleration`."""
        if curvature := steering * _BEND / self._metrics.size:
            speed = math.sqrt(abs(acceleration / curvature))
            terrain_adaptation.lean_into_curve(self._metrics, values, curvature, speed)


class TrailCourse(PivotCourse):
    """The front of the body lays a trail, and the rest lies along it. It backs up along the same trail."""

    turns_on_the_spot = False

    def __init__(self, metrics: BodyMetrics) -> None:
        super().__init__(metrics)
        front = [metrics.spine, *metrics.front_torsos][-1]
        self._front, self._run = float(metrics.rig.skeleton.positions[front.joints[-1], 2]), 0.0
        self._trail = SampledPath(runs=np.array([self._front]), places=np.array([self._front + 0j]), yaws=np.zeros(1))
        self.tightest_radius = metrics.size / _TIGHTEST_COIL

    def lead(self) -> tuple[complex, float]:
        return complex(self._trail.places[-1]), float(self._trail.yaws[-1])

    def fastest_turn(self, speed: float, stance_seconds: float) -> float:
        return max(speed, 0) / self.tightest_radius

    def move(self, step: complex, turn: float) -> None:
        if not step.real:
            return
        self._run += step.real
        trail, end = self._trail, np.array([self._run + self._front])
        places, yaws = trail.at(end)
        places += 0.5j * step.real * turn * np.exp(1j * yaws)
        kept = (trail.runs < end) & (trail.runs > end - 3 * self._metrics.size)
        self._trail = SampledPath(
            runs=np.append(trail.runs[kept], end),
            places=np.append(trail.places[kept], places),
            yaws=np.append(trail.yaws[kept], yaws + turn),
        )
        places, yaws = self._trail.at(np.array([self._run]))
        self.place, self.yaw = complex(places[0]), float(yaws[0])

    def on_ground(self, own: Places) -> tuple[Places, Floats]:
        places, yaws = self._trail.at(self._run + own.real)
        return places + 1j * own.imag * np.exp(1j * yaws), yaws

    def bend(self, values: Floats, steering: float, acceleration: float) -> None:
        terrain_adaptation.follow_path(self._metrics, values, self._trail, np.array([self._run]))


def course_of(metrics: BodyMetrics) -> PivotCourse:
    return (TrailCourse if metrics.follows_path or metrics.slithers else PivotCourse)(metrics)
