"""A character controller. It blends gaits, turns, plays actions over them, and stands the result on rough ground."""

import cmath
import math

import numpy as np

from beastwright.core.vectors import UP, Floats, points_of
from beastwright.rig.motion import terrain_adaptation
from beastwright.rig.motion.clip_catalogue import IDLE
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.play.body_height import BodyHeight
from beastwright.rig.play.clip_tables import ActionTable, ClipTable, row_at
from beastwright.rig.play.courses import course_of
from beastwright.rig.play.foot_channels import HEIGHT, write_feet
from beastwright.rig.play.foot_planter import FootPlanter
from beastwright.rig.play.gait_blend import STANDING, WALKING, GaitBlend
from beastwright.rig.play.hand_planter import HandPlanter
from beastwright.rig.play.steering import Steering, toward

JUMP = "jump"
ACTION_CLIPS = (JUMP, "attack", "attack_2", "attack_3", "roar")
_LONGEST_STEP = 1 / 30  # seconds
_QUICKENING, _SLOWING, _STEERING, _FADING = 3.0, 5.0, 5.0, 4.0  # changes a second, at an average tempo
_EASING_SECONDS = 0.09
_HURRIED_JUMP = 1.5  # A creature on the move crouches and recovers this much faster.
_ALONG_BODY = np.linspace(-0.5, 0.7, 5)  # A swimmer or a floater clears the ground at these fractions of its size.


class _Eased:
    """A number that follows its goal at a limited rate, and with no sudden change of rate."""

    def __init__(self) -> None:
        self.value = self._ramp = 0.0

    def follow(self, goal: float, rate: float, seconds: float) -> float:
        self._ramp += min(max(goal - self._ramp, -rate * seconds), rate * seconds)
        self.value += (self._ramp - self.value) * -math.expm1(-seconds / _EASING_SECONDS)
        if abs(self.value - goal) < 2e-3:
            self.value = goal
        return self.value


class Character:
    def __init__(self, clip_generator: ClipGenerator) -> None:
        self.metrics, self.rig, self.ground = clip_generator.metrics, clip_generator.rig, clip_generator.rough_ground()
        self.gaits, self.course = GaitBlend(clip_generator), course_of(self.metrics)
        self._idle = ClipTable(self.metrics, clip_generator.clip(IDLE))
        self._actions = {name: ActionTable(self.metrics, clip_generator.clip(name)) for name in ACTION_CLIPS}
        self.feet = (
            FootPlanter(self.metrics, self.gaits, self.course, self._idle.feet[0]) if self.metrics.legs else None
        )
        self.hands = (
            HandPlanter(self.metrics, self.course, self.ground, self.gaits.walk.wrists)
            if self.metrics.knuckles
            else None
        )
        self.destination: complex | None = None
        """It goes to this place until it arrives, or is steered in another way."""
        self.action: str | None = None
        self._queued: str | None = None
        self._pace, self._turn, self._sneaking, self._acting = _Eased(), _Eased(), _Eased(), _Eased()
        self._clock = self._played = self._turn_rate = 0.0
        self._body_height = BodyHeight(self.metrics)
        self.values = self._posed(0.0)
        """These are the controls' values, in which the root carries all of the travel."""

    @property
    def speed(self) -> float:
        """It is negative while the creature backs up."""
        return (self.gaits.velocity * cmath.exp(-1j * self.metrics.heading)).real

    def act(self, name: str) -> None:
        """The action starts once the last has ended. The creature stops for any but a jump."""
        self._queued = name

    def advance(self, seconds: float, steering: Steering) -> None:
        steps = math.ceil(seconds / _LONGEST_STEP - 1e-6)
        for _ in range(steps):
            self._step(seconds / steps, self._steered(steering))
        self.values = self._posed(seconds)

    def _steered(self, asked: Steering) -> Steering:
        if self.destination is None or asked.throttle or asked.turn:
            self.destination = None
        elif found := toward(self.destination, asked, self.course, self.metrics.size, self.speed):
            asked = found
        else:
            self.destination = None
        return Steering() if {self.action, self._queued} - {None, JUMP} else asked

    def _step(self, seconds: float, steering: Steering) -> None:
        gaits, tempo, wanted = self.gaits, self.metrics.tempo, steering.pace
        if steering.turn and wanted == STANDING and not self.course.turns_on_the_spot:
            wanted = WALKING
        airborne = float(row_at(self._table.airborne, self._played)) if self._table else 0.0
        rate = _QUICKENING if wanted * self._pace.value >= 0 and abs(wanted) > abs(self._pace.value) else _SLOWING
        pace = self._pace.follow(wanted, rate / tempo * (1 - airborne), seconds)
        gaits.set_pace(pace, self._sneaking.follow(steering.sneak, _FADING / tempo, seconds))
        gaits.advance(seconds * (gaits.moving if self.metrics.slithers else 1))
        self._clock += seconds

        turn = self._turn.follow(steering.turn, _STEERING / tempo, seconds)
        self._turn_rate = turn * self.course.fastest_turn(self.speed, gaits.stance_seconds)
        step, yaw = self._play_action(seconds * (1 + _HURRIED_JUMP * gaits.moving * (1 - airborne)))
        self.course.move(step + gaits.velocity * seconds, yaw + self._turn_rate * seconds)
        self._acting.follow(self.action is not None, _FADING, seconds)
        if self.feet:
            action = row_at(self._table.feet, self._played) if self._table else None
            self.feet.advance(seconds, self._turn_rate, action, self._tucked)

    def _play_action(self, seconds: float) -> tuple[complex, float]:
        """Return how far the action has moved the root in its own axes, and turned it."""
        if self._played >= 1:
            self.action, self._played = None, 0.0
        if self._queued and not self.action and (self._queued == JUMP or abs(self._pace.value) < WALKING / 2):
            self.action, self._queued = self._queued, None
        if not (table := self._table):
            return 0j, 0.0
        before, self._played = self._played, min(self._played + seconds / table.seconds, 1)
        (start, first_yaw), (end, last_yaw) = table.root_at(before), table.root_at(self._played)
        return (end - start) * cmath.exp(-1j * first_yaw), last_yaw - first_yaw

    @property
    def _table(self) -> ActionTable | None:
        return self._actions.get(self.action or "")

    @property
    def _tucked(self) -> float:
        return float(row_at(self._table.tucked, self._played)) if self._table and self.feet else 0.0

    @property
    def _gait_weight(self) -> float:
        return self.gaits.moving * (1 - self._tucked)

    def _idle_row(self, table: Floats) -> Floats:
        """An action brings the idle to its first pose, which is the one that the action is added to."""
        row = row_at(table, self._clock / self._idle.seconds % 1)
        return np.asarray(row + self._acting.value * (table[0] - row))

    def on_level_floor(self) -> Floats:
        """Return the controls' values as they would be at the origin, on a level floor."""
        metrics, gaits, course = self.metrics, self.gaits, self.course
        idle = self._idle_row(self._idle.values)
        if metrics.slithers:  # Its waves stay where they have stopped.
            idle += gaits.walk.at(gaits.phase) - gaits.walk.at(0)
        values = idle + self._gait_weight * (gaits.values() - idle)
        if self._table:
            values += row_at(self._table.values, self._played)
        if self.feet:
            write_feet(metrics, values, self.feet.channels)
        course.bend(values[None], self._turn.value, self._turn_rate * max(self.speed, 0))
        return values

    def _posed(self, seconds: float) -> Floats:
        metrics, course, index, values = self.metrics, self.course, self.rig.index, self.on_level_floor()
        places, yaws = np.array([course.place]), np.array([course.yaw])
        if metrics.afloat:
            under = course.on_ground(_ALONG_BODY * metrics.size * cmath.exp(1j * metrics.heading))[0]
            values[index["body"], 1] += (self.ground.at(under).max() + self.ground.height) / 2
        else:
            terrain_adaptation.stand_on(metrics, values[None], self.ground, places, yaws)
        metrics.brace(values[None])
        np.clip(values, *self.rig.stops, out=values)
        if self.feet:
            self._reach_ground(self.feet, values, seconds)
        values[index["root"]] += points_of(places[0])
        values[index["root_turn"], 1] = course.yaw
        return values

    def _reach_ground(self, feet: FootPlanter, values: Floats, seconds: float) -> None:
        world_pose = self._body_height.fit(values, feet.channels[:, HEIGHT], seconds)
        if self.hands:
            wrists = self._idle_row(self._idle.wrists)
            wrists += self._gait_weight * (self.gaits.wrists() - wrists)
            if self._table:  # A crouch does not take down a hand that is stepping.
                acted = row_at(self._table.wrists, self._played)
                wrists += acted - self._gait_weight * np.minimum(acted, 0) * UP
            self.hands.plant(values, world_pose, wrists, self._turn_rate * self.gaits.stance_seconds, seconds)
