"""Standing: the torques that bear the weight, and leaning to keep the weight over the feet."""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.optimize import nnls

from beastwright.core.vectors import UP, Floats, cross, length
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.physics.behaviour import Behaviour
from beastwright.rig.physics.controllers import PID, joint_controller

if TYPE_CHECKING:
    from beastwright.rig.physics.puppet import Puppet

_TOUCHING = 0.004  # of the size
_LEAN = 0.25  # the furthest that the body shifts over its feet, against its height
_LEANING = 0.2  # the fraction of an imbalance that it leans away in the time that it topples in
_SPRING_PITCH = 2.0
_LEVEL = np.array([1.0, 0.0, 1.0])


def footprint(puppet: "Puppet") -> tuple[list[int], Floats]:
    """Return the links that meet the floor in the pose that it was built in, and where."""
    ends = [(c.link, end - c.radius * UP) for c in puppet.shapes.capsules for end in (c.start, c.end)]
    reach = min(point[1] for _, point in ends) + _TOUCHING * puppet.shapes.size
    touching = [(link, point) for link, point in ends if point[1] < reach]
    return [link for link, _ in touching], np.array([point for _, point in touching])


class Balance(Behaviour):
    _puppet: "Puppet | None" = None

    def start(self, puppet: "Puppet") -> None:
        puppet.let_go()
        puppet.tone[:] = 1
        self._lean = PID(0, _LEANING, 0, most=_LEAN * puppet.height)
        self._motors = joint_controller(puppet.options.controller)
        if puppet is self._puppet:
            return
        self._puppet = puppet
        engine, self._toppling = puppet.engine, math.sqrt(puppet.height / GRAVITY)
        links, points = footprint(puppet)
        self._feet, self._soles = engine.bodies[links], points - engine.origins[links]
        self.bearing = _bearing_torques(puppet, links, self._prints(puppet)) * min(puppet.options.strength, 1)
        self._leans = _leaning(puppet)
        self._middle = _best_place(points, puppet.centre) - points.mean(axis=0)
        self._error: Floats = np.zeros(3)
        self._margins = np.maximum(np.ptp(points, axis=0) / 2, 0.1 * puppet.height)

    def danger(self, puppet: "Puppet") -> float:
        """Return how far toward the edge of the footprint its speed would carry its weight: 1 is the edge."""
        if puppet is not self._puppet:
            return 0.0
        coasting = puppet.velocity @ puppet.engine.data.xmat[1].reshape(3, 3) * self._toppling
        return float((np.abs(coasting - self._error) / self._margins)[::2].max())

    def step(self, puppet: "Puppet") -> None:
        facing = puppet.engine.data.xmat[1].reshape(3, 3)
        under = (self._prints(puppet).mean(axis=0) + facing @ self._middle) * _LEVEL
        self._error = (under - puppet.centre * _LEVEL) @ facing
        shift = self._lean(self._error[::2], np.zeros(2), puppet.dt / self._toppling)
        puppet.drive(puppet.rest + shift @ self._leans, self._motors)
        puppet.torques += self.bearing
        self.assist_root(puppet, under)

    def _prints(self, puppet: "Puppet") -> Floats:
        data = puppet.engine.data
        points: Floats = data.xpos[self._feet] + np.vecdot(
            data.xmat[self._feet].reshape(-1, 3, 3), self._soles[:, None]
        )
        return points

    def assist_root(self, puppet: "Puppet", place: Floats) -> None:
        """Apply the root spring. Its torque is capped as its force is, with the creature's height as the lever arm."""
        if not puppet.options.root_spring:
            return
        pitch, most = _SPRING_PITCH / self._toppling, puppet.options.root_spring * puppet.mass * GRAVITY
        force = puppet.mass * (pitch**2 * (place - puppet.centre) - 2 * pitch * puppet.velocity) * _LEVEL
        torque = puppet.motor_gains.inertia[0] * pitch**2 * cross(puppet.engine.data.xmat[1, 1::3], UP)
        puppet.push(force * min(most / (float(length(force)) + 1e-12), 1))
        puppet.twist(torque * min(most * puppet.height / (float(length(torque)) + 1e-12), 1))


def _best_place(points: Floats, centre: Floats) -> Floats:
    """Return where the weight should be: where it is, unless that is outside the middle fifth of the footprint."""
    low, high = points.min(axis=0), points.max(axis=0)
    return np.asarray(np.clip(centre, 0.6 * low + 0.4 * high, 0.4 * low + 0.6 * high))


def _bearing_torques(puppet: "Puppet", links: list[int], points: Floats) -> Floats:
    """Return what the hinges have to give for the floor to carry it as it stands, with the load spread evenly."""
    engine, weight = puppet.engine, puppet.mass * GRAVITY
    arms = (points - puppet.centre)[:, ::2] / puppet.height
    rows = np.vstack([np.ones(len(points)), arms.T, 0.01 * np.eye(len(points))])
    fractions, _ = nnls(rows, np.eye(len(rows))[0], maxiter=30 * len(points))
    lifts = map(engine.generalised, links, points, np.outer(fractions * weight, UP))
    hanging = (
        engine.generalised(link, engine.data.xipos[body], -engine.model.body_mass[body] * GRAVITY * UP)
        for link, body in enumerate(engine.bodies.tolist())
    )
    torques: Floats = -np.sum([*lifts, *hanging], axis=0)[engine.dofs]
    return torques


def _leaning(puppet: "Puppet") -> Floats:
    """Return how the hinges turn (2, hinges) for each metre that the body shifts left or forward over planted feet."""
    rig, small = puppet.articulation.rig, 0.04 * puppet.height
    values = np.array([puppet.metrics.neutral_values] * 4)
    values[:, rig.index["body"]] = np.array([(1, -0.3, 0), (0, -0.3, 1), (-1, -0.3, 0), (0, -0.3, -1)]) * small
    angles = puppet.articulation.link_pose(values).angles.reshape(2, 2, -1)
    rates: Floats = (angles[0] - angles[1]) / (2 * small)
    return rates
