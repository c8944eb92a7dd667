"""Generated clips, sampled once into tables that are cheap to blend."""

import numpy as np

from beastwright.core.vectors import Floats, Places, places_of, smoothstep
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.knuckle_walking import wrists_of
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.play.foot_channels import HEIGHT, read_feet

LIFT_OFF, STEP = 1.0, 2.0
"""A leg's step phase runs from 0 as it lands to `LIFT_OFF`, and then to `STEP` as it swings, whatever the gait."""
OFF_THE_GROUND = 0.004
"""A foot that is higher than this, against the creature's stature, is not planted."""
_SAMPLES, _STEP_SAMPLES = 96, 48
_TUCKING = 0.3  # A leap's pose takes over from the gait's in this fraction of the time in the air.


def row_at(table: Floats, fractions: Floats | float) -> Floats:
    """Interpolate a table whose rows are evenly spaced from 0 to 1. An array gives each column its own fraction."""
    rows = np.clip(fractions, 0, 1) * (len(table) - 1)
    before = np.minimum(rows.astype(int), len(table) - 2)
    if not np.ndim(fractions):
        return np.asarray(table[before] + (rows - before) * (table[before + 1] - table[before]))
    first, second = (table[before + step, np.arange(table.shape[1])] for step in (0, 1))
    return np.asarray(first + (rows - before)[:, None] * (second - first))


class ClipTable:
    """A clip's values on the spot, and apart from them the path of its root."""

    def __init__(self, metrics: BodyMetrics, motion: ProceduralClip) -> None:
        index = metrics.rig.index
        self.seconds, self.fractions = motion.seconds, np.linspace(0, 1, _SAMPLES + 1)
        self.values = motion.at(self.fractions * motion.seconds)
        self.places: Places = places_of(self.values[:, index["root"]])
        self.yaws = self.values[:, index["root_turn"], 1].copy()
        self.values[:, index["root"], ::2], self.values[:, index["root_turn"], 1] = 0, 0
        self.feet = read_feet(metrics, self.values)
        self.wrists: Floats = np.zeros((len(self.values), 0, 3))
        """These are the wrists that it walks on, if any."""
        if metrics.knuckles:
            self.wrists = wrists_of(metrics, metrics.rig.world_pose(self.values))


class GaitTable(ClipTable):
    """One stride of a travelling loop."""

    def __init__(
        self, metrics: BodyMetrics, motion: ProceduralClip, matched_to: "GaitTable | None" = None, rate: float = 1.0
    ) -> None:
        """It is delayed so that its feet are in mid-stance with those of `matched_to`. `rate` may be negative."""
        super().__init__(metrics, motion)
        self.stride, self.cadence = complex(self.places[-1] - self.places[0]), rate / self.seconds
        legs, stride = self.feet.shape[1], motion.footfalls.stride if motion.footfalls else None
        landings = np.zeros(legs) + (stride.phases if stride else 0.0)
        self.duties = np.zeros(legs) + (stride.duty if stride else 0.5)
        middles = np.exp(2j * np.pi * (landings + self.duties / 2))
        self._delay = float(np.angle(np.vdot(middles, matched_to.mid_stances))) / (2 * np.pi) if matched_to else 0.0
        self.mid_stances: Places = middles * np.exp(2j * np.pi * self._delay)
        """Each leg's is an angle of the shared phase."""
        phases = np.linspace(0, STEP, _STEP_SAMPLES + 1)
        self.steps = np.array([row_at(self.feet, (landings + stride_fractions(u, self.duties)) % 1) for u in phases])
        """These are the feet's channels by step phase."""
        self.steps[(phases <= LIFT_OFF) | (phases == STEP), :, HEIGHT] = 0

    def at(self, phase: float) -> Floats:
        return row_at(self.values, (phase - self._delay) % 1)

    def wrists_at(self, phase: float) -> Floats:
        return row_at(self.wrists, (phase - self._delay) % 1)


class ActionTable(ClipTable):
    """An action that starts and ends on the idle's first pose. It holds differences from that pose."""

    def __init__(self, metrics: BodyMetrics, motion: ProceduralClip) -> None:
        super().__init__(metrics, motion)
        self.values, self.feet, self.wrists = (each - each[0] for each in (self.values, self.feet, self.wrists))
        lifted = self.feet[..., HEIGHT] > OFF_THE_GROUND * metrics.stature
        airborne = lifted.all(axis=1) if lifted.size else np.abs(np.gradient(self.places)) > 1e-9
        self.airborne: Floats = np.zeros(len(airborne))
        """It eases to 1 before a leap, and back afterward."""
        self.tucked: Floats = np.zeros(len(airborne))
        """It does the same within the time in the air."""
        if airborne.sum() > 1:
            start, end = self.fractions[airborne][[0, -1]].tolist()
            ramp, inside = _TUCKING * (end - start), np.minimum(self.fractions - start, end - self.fractions)
            self.airborne, self.tucked = smoothstep(-2 * ramp, 0, inside), smoothstep(0, ramp, inside)

    def root_at(self, fraction: float) -> tuple[complex, float]:
        place, yaw = (np.interp(fraction, self.fractions, each) for each in (self.places, self.yaws))
        return complex(place), float(np.real(yaw))


def step_phases(fractions: Floats, duties: Floats) -> Floats:
    """Convert the fractions of a stride since each foot landed to step phases."""
    return np.asarray(np.minimum(fractions / duties, 1) + (fractions - duties).clip(0) / (1 - duties))


def stride_fractions(phases: Floats | float, duties: Floats) -> Floats:
    """Convert step phases to the fractions of a stride since each foot landed."""
    return np.asarray(np.minimum(phases, LIFT_OFF) * duties + np.maximum(phases - LIFT_OFF, 0) * (1 - duties))
