"""Steps the feet of a steered creature. A planted foot is a fixed place on the ground until it next lifts."""

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats, Places, places_of, points_of, smoothstep
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.play.clip_tables import LIFT_OFF, OFF_THE_GROUND, STEP, step_phases, stride_fractions
from beastwright.rig.play.courses import PivotCourse
from beastwright.rig.play.foot_channels import CURL, HEIGHT, TOE, YAW
from beastwright.rig.play.gait_blend import GaitBlend

_CATCHING_UP, _SLOWEST, _FASTEST = 3.0, 0.6, 1.5  # A leg that is out of step changes its rate by these.
_MISPLACED, _TWISTED = 0.04, 0.15  # A standing foot steps when it is this far off, against its leg and in radians.
_SHUFFLE = 0.7  # the height of a step on the spot, against that of a walk's
_LEEWAY, _HURRY = 0.06, 25.0  # A foot that trails its usual stance by this much of its leg lifts this much sooner.
_RECOVERY_SECONDS = 0.1  # for a foot that an action has lifted to return to where that action has it


class FootPlanter:
    def __init__(self, metrics: BodyMetrics, gaits: GaitBlend, course: PivotCourse, standing: Floats) -> None:
        """`standing` holds the feet's channels in the idle."""
        assert metrics.legs
        self._gaits, self._course, self._standing = gaits, course, standing
        self._lengths, self._lifted = metrics.legs.lengths, OFF_THE_GROUND * metrics.stature
        self._phases, count = step_phases(gaits.since_landing(), gaits.duties), len(standing)
        self._stepping = np.zeros(count, bool)  # A foot that need not move stays down through its swing.
        self.planted = np.ones(count, bool)
        self.channels = standing.copy()
        """These are in the root's axes, on a level floor."""
        self._places, self._yaws = self._on_ground(standing)
        self._misses: Places = np.zeros(count, complex)  # Each foot is this far from where the blend has it.
        self._twists: Floats = np.zeros(count)

    def advance(self, seconds: float, turn_rate: float, action: Floats | None, tucked: float) -> None:
        """`action` is added to the channels, and `tucked` is how far a leap has stilled the legs' gait."""
        before = self._advance_phases(seconds, bool(self._gaits.moving or turn_rate), action is None)
        swung, channels = smoothstep(LIFT_OFF, STEP, self._phases), self._blended(turn_rate)
        channels += tucked * (self._standing - channels)
        held = np.zeros_like(self.planted)
        if action is not None:
            held = action[:, HEIGHT] > self._lifted
            channels += action
        places, yaws = self._on_ground(channels)

        # A swing makes up the miss by the time that it lands.
        left = np.where(self._phases < before, 0, (1 - swung) / (1 - smoothstep(LIFT_OFF, STEP, before) + 1e-9))
        left = np.where(self._stepping, left, 1) * np.where(held, np.exp(-seconds / _RECOVERY_SECONDS), 1)
        landed = self._stepping & (self._phases < before)
        self._stepping &= ~landed
        planted = ~self._stepping & ~held
        fixed, self.planted = planted & self.planted & ~landed, planted
        self._misses = np.where(fixed, self._places - places, self._misses * left)
        self._twists = np.where(fixed, self._yaws - yaws, self._twists * left)
        self._places, self._yaws = places + self._misses, yaws + self._twists

        own = (self._places - self._course.place) * np.exp(-1j * self._course.yaw)
        channels[:, TOE] = points_of(own, np.maximum(channels[:, HEIGHT], 0))
        channels[:, YAW] = self._yaws - self._course.yaw
        self.channels = channels

    def _advance_phases(self, seconds: float, under_way: bool, may_shuffle: bool) -> Floats:
        """Each leg keeps its own phase, which never jumps, and is drawn toward the blend's. Returns the last ones."""
        gaits, phases = self._gaits, self._phases
        late = (gaits.since_landing() - stride_fractions(phases, gaits.duties) + 0.5) % 1 - 0.5
        rates = np.clip(1 + _CATCHING_UP * late, _SLOWEST, _FASTEST) * gaits.cadence
        fractions = stride_fractions(phases, gaits.duties)
        hurried = _HURRY * self._overstretch() * smoothstep(0, LIFT_OFF / 2, phases) * rates * seconds
        fractions += rates * seconds + np.clip(gaits.duties - fractions - rates * seconds, 0, hurried)
        wanted = under_way | (self._misplaced() & may_shuffle)
        starting = wanted & ~self._stepping & (fractions > gaits.duties) & (fractions < 1)
        # A foot that is needed late in a swing that it has let pass makes the whole of that swing.
        fractions = np.where(starting, np.minimum(fractions, gaits.duties + rates * seconds), fractions) % 1
        self._stepping |= starting
        self._phases = step_phases(fractions, gaits.duties)
        return np.where(starting, LIFT_OFF, phases)

    def _overstretch(self) -> Floats:
        """Return how far beyond its usual stance each foot has been left, against its leg's length."""
        gaits = self._gaits
        landing, lifting = places_of((self._standing + gaits.moving * (gaits.stances() - self._standing))[..., TOE])
        away = np.abs(self._places - self._course.on_ground((landing + lifting) / 2)[0])
        usual = np.maximum(np.abs(landing - lifting) / 2, 0.2 * self._lengths)
        return np.asarray(np.maximum((away - usual) / self._lengths - _LEEWAY, 0))

    def _misplaced(self) -> NDArray[np.bool_]:
        return np.asarray((np.abs(self._misses) > _MISPLACED * self._lengths) | (np.abs(self._twists) > _TWISTED))

    def _blended(self, turn_rate: float) -> Floats:
        gaits, phases = self._gaits, self._phases
        striding = gaits.feet(phases) - self._standing
        channels: Floats = self._standing + gaits.moving * striding
        lifts = self._stepping * (_SHUFFLE + (1 - _SHUFFLE) * gaits.moving)
        channels[:, HEIGHT] = lifts * (striding + self._standing)[:, HEIGHT]
        channels[:, CURL] = self._standing[:, CURL] + lifts * striding[:, CURL]
        if self._course.turns_on_the_spot:  # A foot lands as far ahead of the turn as it will then be left behind.
            ahead = 0.5 - np.minimum(phases, LIFT_OFF) + smoothstep(LIFT_OFF, STEP, phases)
            angles, pivot = ahead * turn_rate * gaits.duties / gaits.cadence, self._course.pivot
            turned = pivot + (places_of(channels[:, TOE]) - pivot) * np.exp(1j * angles)
            channels[:, TOE] = points_of(turned, channels[:, HEIGHT])
            channels[:, YAW] += angles
        return channels

    def _on_ground(self, channels: Floats) -> tuple[Places, Floats]:
        places, yaws = self._course.on_ground(places_of(channels[:, TOE]))
        return places, yaws + channels[:, YAW]
