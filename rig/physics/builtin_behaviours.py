"""The behaviours that come with the app."""

import math
from typing import TYPE_CHECKING

import numpy as np

from beastwright.core.vectors import Floats
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.motion.clip_catalogue import WALK
from beastwright.rig.physics.balance import Balance, footprint
from beastwright.rig.physics.behaviour import Behaviour, Priorities
from beastwright.rig.physics.controllers import joint_controller
from beastwright.rig.physics.options import USUAL_BLENDS
from beastwright.rig.physics.step_recovery import StepRecovery

if TYPE_CHECKING:
    from beastwright.rig.physics.puppet import Puppet

_FADE, _FADES = 0.6, {"legs": 0.14, "head": 0.9, "wings": 0.9}
"""These set how soon the tone fades, relative to the toppling time. The legs go first, or it would fall on its head."""
_SLACKENING = 2.0
_SWOON, _SWOON_TIME = 0.4, 1.2  # the push that keels it over, against its weight, and how long that lasts
_PAST_SAVING, _SUNK = 0.75, 0.5  # radians of tilt, and a fraction of its height
_HURTLING = 0.42  # a Froude speed. The faster it goes the sooner it gives up, or a braced leg would vault it
_SHOVED_AT, _SHOVE_SECONDS, _HARDEST_TIP = 0.5, 0.15, 0.9
_FLOATING_MARGIN = 0.4  # A floater is pushed as hard as if its feet reached out by this fraction of its height.
_LOOSE = 0.4  # the tone of a part that follows through


class Track(Behaviour):
    clip = WALK
    _blends, _tone = USUAL_BLENDS["track"], 1.0

    def start(self, puppet: "Puppet") -> None:
        puppet.tone[:] = self._tone
        puppet.hold_on({**self._blends, **puppet.options.blends}, min(puppet.options.strength, 1))
        self._motors = joint_controller(puppet.options.controller)

    def step(self, puppet: "Puppet") -> None:
        targets = puppet.follow()
        puppet.drive(targets, self._motors)
        puppet.targets = np.where(np.repeat(puppet.blends[1:], 3), puppet.targets, targets)


class FollowThrough(Track):
    _blends, _tone = USUAL_BLENDS["follow_through"], _LOOSE


class Falling(Behaviour):
    _fallen = False

    def bid(self, puppet: "Puppet") -> float:
        sunk = puppet.centre[1] < _SUNK * puppet.height
        haste = math.hypot(*puppet.velocity[::2]) / math.sqrt(GRAVITY * puppet.height)
        lost = puppet.tilt * (1 + (haste / (_HURTLING + puppet.options.root_spring)) ** 2) > _PAST_SAVING
        return 2.0 if self._fallen or sunk or lost else -1.0

    def start(self, puppet: "Puppet") -> None:
        self._fallen = True
        puppet.let_go()
        puppet.targets, self._fades = puppet.angles.copy(), np.full_like(puppet.rest, _FADE)
        puppet.tone = np.minimum(puppet.tone, 1)
        for part, fade in _FADES.items():
            self._fades[puppet.joints(part)] = fade

    def step(self, puppet: "Puppet") -> None:
        passed = puppet.dt / math.sqrt(puppet.height / GRAVITY)
        puppet.tone *= np.exp(-passed / self._fades)
        puppet.targets += (puppet.rest - puppet.targets) * passed / _SLACKENING


class _GoLimp(Falling):
    def bid(self, puppet: "Puppet") -> float:
        return 2.0 if puppet.time >= (puppet.reference.seconds if puppet.reference.clip else 0.2) else -1.0

    def start(self, puppet: "Puppet") -> None:
        super().start(puppet)
        self._since = puppet.time

    def step(self, puppet: "Puppet") -> None:
        """Straight legs could stay locked under it, so it is tipped to one side."""
        super().step(puppet)
        if puppet.metrics.legs and puppet.time - self._since < _SWOON_TIME * math.sqrt(puppet.height / GRAVITY):
            puppet.push(_SWOON * puppet.mass * GRAVITY * _heading(puppet.options.toward))


class _PlayClip(Track):
    _blends = dict.fromkeys(USUAL_BLENDS["track"], 0.0)


class Ragdoll(Priorities):
    def __init__(self) -> None:
        super().__init__(_PlayClip(), _GoLimp())


class Hovering(Behaviour):
    """A floater has no footing to lose, so it only holds its pose."""

    def bid(self, puppet: "Puppet") -> float:
        return 3.0 if puppet.floats else -1.0

    def start(self, puppet: "Puppet") -> None:
        puppet.let_go()
        puppet.tone[:] = 1
        self._motors = joint_controller(puppet.options.controller)

    def step(self, puppet: "Puppet") -> None:
        puppet.drive(puppet.rest, self._motors)


class Stand(Priorities):
    def __init__(self) -> None:
        super().__init__(balance := Balance(), StepRecovery(balance), Falling(), Hovering())


class Shove(Stand):
    def start(self, puppet: "Puppet") -> None:
        super().start(puppet)
        heading = _heading(puppet.options.toward)
        margin = max(float(((footprint(puppet)[1] - puppet.centre) @ heading).max()), 0.05 * puppet.height)
        margin = _FLOATING_MARGIN * puppet.height if puppet.floats else margin
        self.speed = (
            puppet.options.push * min(margin / puppet.height, _HARDEST_TIP) * math.sqrt(GRAVITY * puppet.height)
        )
        self._force = puppet.mass * self.speed / _SHOVE_SECONDS * heading

    def step(self, puppet: "Puppet") -> None:
        super().step(puppet)
        if 0 <= puppet.time - _SHOVED_AT + puppet.dt / 2 < _SHOVE_SECONDS:
            puppet.push(self._force)


BUILT_IN: dict[str, type[Behaviour]] = {each().name: each for each in (Ragdoll, Stand, Shove, Track, FollowThrough)}


def _heading(yaw: float) -> Floats:
    return np.array([math.sin(yaw), 0, math.cos(yaw)])
