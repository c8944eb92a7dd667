"""Staggering: quick steps that put the feet where the body would come to rest."""

import math
from typing import TYPE_CHECKING

import numpy as np

from beastwright.core.vectors import Floats, Ints, length, places_of, points_of, smoothstep
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.physics.balance import Balance
from beastwright.rig.physics.behaviour import Behaviour
from beastwright.rig.quaternions import to_euler

if TYPE_CHECKING:
    from beastwright.rig.physics.puppet import Puppet

_STARTLED = 0.75  # of the way to the edge of its footprint
_STEP_TIME = 0.6  # in the time that it topples in
_LIFT, _LONGEST, _CROUCH = 0.14, 0.5, 0.04  # of its stature
_BRACED = 4.0  # the tone of its legs and back
_SETTLED, _TIDY = 0.07, 0.1  # of its stature: how far its weight and its feet may be astray when it stops
_BETWEEN = 0.7  # the same for its weight sideways, against half of its stance's width
_NARROWING = 0.2  # a biped rocks from foot to foot, which widens its steps by itself
_MOST_STEPS = 12


class StepRecovery(Behaviour):
    def __init__(self, balance: Balance) -> None:
        self._balance, self._stepping, self._steps = balance, False, 0

    def bid(self, puppet: "Puppet") -> float:
        if not self._stepping and self._balance.danger(puppet) < _STARTLED:
            self._steps = 0
            return -1.0
        return 1.0 if puppet.metrics.legs and self._steps < _MOST_STEPS else -1.0

    def start(self, puppet: "Puppet") -> None:
        legs = puppet.metrics.legs
        assert legs
        self._legs, self._toppling = legs, math.sqrt(puppet.height / GRAVITY)
        self._feet = puppet.engine.bodies[puppet.articulation.owners[legs.feet]]
        self._own = puppet.joints("legs")
        puppet.tone[np.r_[self._own, puppet.joints("body")]] = _BRACED
        self._sets = _stepping_sets(legs)
        self._frames = max(round(_STEP_TIME * self._toppling / puppet.dt / puppet.steps_a_frame), 3)
        self._stepping, self._ticks = True, 0
        toward = places_of(puppet.velocity) / self._heading(puppet)
        leading = (
            legs.sides * toward.imag + 0.01 * legs.pairs
            if legs.paired
            else (places_of(legs.ankles) * toward.conjugate()).real
        )
        self._turn = int(self._sets[np.argmax(leading)]) - 1

    def step(self, puppet: "Puppet") -> None:
        frame, within = divmod(self._ticks, puppet.steps_a_frame)
        if not within:
            self._plan(puppet, frame % self._frames)
        self._ticks += 1
        puppet.targets = puppet.rest.copy()
        lead = (within + 1) * puppet.dt + puppet.lags()
        puppet.targets[self._own] = (self._angles + self._rates * lead)[self._own]
        puppet.torques += self._balance.bearing * self._planted
        self._balance.assist_root(puppet, puppet.centre)

    def _plan(self, puppet: "Puppet", frame: int) -> None:
        """Planted legs hold the body level, and swinging ones are aimed from wherever it really is."""
        legs, stature, index = self._legs, puppet.metrics.stature, puppet.articulation.rig.index
        link_pose, heading, pivot = puppet.engine.link_pose(), self._heading(puppet), puppet.articulation.rig.pivot
        root = places_of(link_pose.position) - places_of(pivot) * heading
        ankles = puppet.engine.data.xpos[self._feet]
        astray = (places_of(ankles) - root) / heading - places_of(legs.ankles)
        drift = complex(places_of(puppet.velocity) / heading) * self._toppling
        wide = np.abs(legs.ankles[:, 0])
        if not frame:
            off = drift - astray.mean()
            calm = abs(off.real) < _SETTLED * stature and abs(off.imag) < max(
                _BETWEEN * wide.max(), _SETTLED * stature * (not legs.paired)
            )
            calm &= np.abs(astray - astray.mean()).max() < _TIDY * stature
            self._stepping = not (calm and self._ticks) and self._steps < _MOST_STEPS - 1
            self._turn = (self._turn + 1) % max(int(self._sets.max()) + 1, 2)
            self._swinging, self._from, self._steps = self._sets == self._turn, places_of(ankles), self._steps + 1
            self._floor = float((ankles[:, 1] - legs.ankles[:, 1]).min())
        fractions = (frame + np.array([[0], [1]])) / self._frames
        goal = drift * min(_LONGEST * stature / (abs(drift) + 1e-9), 1)
        narrow = _NARROWING * wide * (len(wide) == 2)
        outward = np.maximum(goal.imag * legs.sides - narrow, -0.6 * wide)  # Legs must not cross.
        goals = goal.real + 1j * np.where(legs.sides, legs.sides * outward, goal.imag)
        start = (self._from - root) / heading - places_of(legs.ankles)
        moved = drift * puppet.dt * puppet.steps_a_frame / self._toppling * np.array([[0], [1]])
        swung = start - moved + (goals - start + moved) * smoothstep(0, 0.85, fractions)
        values = np.array([[puppet.metrics.neutral_values] * 2] * 2)
        values[0][:, legs.goals] = points_of(astray)
        values[0][:, index["body"]] = (0, -_CROUCH * stature, 0)
        values[1][:, legs.goals] = points_of(swung, _LIFT * stature * np.sin(np.pi * fractions))
        values[1][:, index["body"]] = (0, link_pose.position[1] - pivot[1] - self._floor, 0)
        values[1][:, index["body_turn"], ::2] = to_euler(link_pose.rotation, np.eye(3)[[1, 0, 2]])[1:]
        planted, swinging = puppet.articulation.angles(values.reshape(4, -1, 3)).reshape(2, 2, -1)
        up = np.zeros(len(puppet.rest), bool)
        for name in np.array(legs.names)[self._swinging]:
            up[puppet.joints(name)] = True
        self._angles, then = np.where(up, swinging, planted)
        self._rates, self._planted = (then - self._angles) / (puppet.dt * puppet.steps_a_frame), ~up

    def _heading(self, puppet: "Puppet") -> complex:
        forward: Floats = puppet.engine.data.xmat[1, 2::3]
        return complex(places_of(forward)) / (float(length(forward[::2])) + 1e-9)


def _stepping_sets(legs: LegTable) -> Ints:
    """Number the sets of legs that step together. Neighbours take turns, and three or five legs make three sets."""
    if legs.paired:
        return (legs.pairs + (legs.sides > 0)) % 2
    feet = places_of(legs.ankles)
    round_the_ring = np.argsort(np.argsort(np.angle(feet - feet.mean())))
    return round_the_ring % (3 if len(feet) in (3, 5) else 2)
