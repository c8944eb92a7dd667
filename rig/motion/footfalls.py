"""Where the feet are at any moment of a walk. A planted foot is a fixed place in the world, so it cannot slide."""

import numpy as np

from beastwright.core.vectors import Floats, Places, length, places_of, points_of, smoothstep, unit
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.gaits import Stride, reaches
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.travel_path import TravelPath
from beastwright.rig.quaternions import from_rotvec, rotate, swing
from beastwright.rig.skeleton import WorldPose

_TOE_OFF, _HEEL_STRIKE = 0.6, 0.16  # radians of roll
_LEANING = 0.75  # how much of its leg's swing a pointed foot shares
_LEAST_LIFT = 0.7  # of the height that a step should have
_NARROWING = 0.2  # a runner's feet come in under it by this much


class Footfalls:
    def __init__(self, metrics: BodyMetrics, legs: LegTable, stride: Stride, froude: float, seconds: float) -> None:
        assert metrics.rig.legs
        self.stride, self._legs, self._feet = stride, legs, metrics.rig.legs
        contact, haste = stride.duty * stride.length, min(froude / 3, 1) ** 0.6
        (rearmost, foremost), upright = reaches(metrics, legs), (1 - legs.spindly) * (1 - metrics.sprawl)
        self._follows_path, facing = metrics.follows_path, np.ones_like(upright)
        under_hips = legs.hips[:, 2] - (0.1 + 0.12 * haste * (metrics.pairs == 1)) * contact
        middles = legs.ankles[:, 2] + 0.6 * (1 - legs.spindly) * (under_hips - legs.ankles[:, 2])
        if metrics.splayed:  # Only a foot that points the way that it goes rolls over its toe.
            middles, upright = legs.ankles @ metrics.way, np.zeros_like(upright)
            facing = np.maximum(unit(self._feet.soles.toe * (1, 0, 1)) @ metrics.way, 0)
        middles = np.minimum(np.maximum(middles, rearmost + contact / 2), foremost - contact / 2)
        across = (places_of(legs.ankles) / places_of(metrics.way)).imag
        self._middles = (middles + 1j * across * (1 - _NARROWING * haste * upright)) * places_of(metrics.way)
        # A swing that lasts only a few frames has no time for a high step or a full curl.
        self._leisure = min((1 - stride.duty) * seconds / (0.45 - 0.15 * haste), 1)
        lift = (0.05 + 0.06 * metrics.motion_style.energy + 0.19 * haste * metrics.lankiness) * (
            0.6 + 0.4 * self._leisure
        )
        self._lifts = lift * np.minimum(legs.lengths, 1.6 * legs.hips[:, 1] + 0.3 * legs.lengths * legs.spindly)
        self._lifts = np.minimum(self._lifts, np.maximum(0.45 * stride.length, 0.03 * metrics.stature))
        self._lifts *= 1 + (0.3 - 0.4 * haste) * legs.fore * upright
        self._straightness = 1.2 - 0.6 * metrics.lankiness
        step = min(contact / (0.6 * metrics.stature), 1)
        self._rolls = _TOE_OFF * step * facing * (1 - legs.spindly) * (0.6 + 0.4 * self._leisure)
        self._strikes = _HEEL_STRIKE * step * facing * legs.heeled * (1 - haste)

    def phases(self, strides: Floats) -> Floats:
        """Return how far (..., legs) each foot is through its own stride, which starts as it lands."""
        return np.subtract.outer(strides, self.stride.phases) % 1

    def heights(self, strides: Floats) -> Floats:
        """Return heights (..., legs) above the ground. A foot rises before it moves on, so it never scuffs."""
        swung = np.maximum(self.phases(strides) - self.stride.duty, 0) / (1 - self.stride.duty)
        heights: Floats = self._lifts * np.sin(np.pi * swung**0.9).clip(0)
        return heights

    def write(self, values: Floats, strides: Floats, travel_path: TravelPath) -> None:
        """Set the legs' controls in `values` (n, controls, 3), for the root that the course gives at `strides` (n,)."""
        legs, feet, duty, stride = self._legs, self._feet, self.stride.duty, self.stride.length
        phases = self.phases(strides)
        swung = np.maximum(phases - duty, 0) / (1 - duty)
        midstance = strides[:, None] - phases + duty / 2
        (last, last_yaw), (coming, coming_yaw) = (
            self._print(travel_path, (midstance + lap) * stride) for lap in (0, 1)
        )
        root, yaw = travel_path.at(strides[:, None] * stride)
        # At speed the foot would trail far behind and fly far ahead, so it is eased only near the ground.
        along = smoothstep(0, 1, swung)
        along += self._straightness * (1 - 1.6 * duty) * (duty < 0.6) * (swung - along) * np.sin(np.pi * swung)
        places = (last + (coming - last) * along - root) * np.exp(-1j * yaw)
        turns = np.zeros((*phases.shape, 3))
        turns[..., 1] = last_yaw + (coming_yaw - last_yaw) * along - yaw
        offsets = points_of(places - places_of(legs.ankles), self.heights(strides))

        toes, hips = feet.soles.toe, legs.hips - legs.ankles
        leans = _LEANING * legs.spindly[:, None] * swing(toes - hips, toes + offsets * (1, 0, 1) - hips)
        offsets += rotate(from_rotvec(turns), toes) - rotate(from_rotvec(turns), rotate(from_rotvec(leans), toes))
        turns += leans
        values[:, legs.goals], values[:, feet.turns] = offsets, turns
        pushing = smoothstep(0.55 * duty, duty + 0.12 * (1 - duty), phases) * smoothstep(0.75, 0.1, swung)
        landing = np.maximum(smoothstep(0.18 * duty, 0, phases), smoothstep(0.7, 1, swung))
        values[:, feet.rolls, 0] = self._rolls * pushing - self._strikes * landing
        curls = feet.lifted(self._lifts) * self._leisure**2 * np.sin(np.pi * swung**0.85) ** 2
        curls = np.minimum(curls, feet.lifted(self.heights(strides)))
        values[:, feet.curls, 0] = curls - feet.lifted(offsets[..., 1])

    def _print(self, travel_path: TravelPath, distances: Floats) -> tuple[Places, Floats]:
        """Return the place and yaw of each foot's print, which is in mid-stance when the root has gone so far."""
        along = self._middles.real if self._follows_path else 0.0
        places, yaws = travel_path.at(distances + along)
        return places + (self._middles - along) * np.exp(1j * yaws), yaws

    def cramped(self, values: Floats, world_pose: WorldPose) -> Floats:
        """Return how far (legs,) a leg that can fold no further leaves its foot too low, on the ground or near it."""
        goals = self._ankles(values)
        lows = goals[..., 1] - np.maximum(values[:, self._legs.goals, 1] - _LEAST_LIFT * self._lifts, 0)
        depths: Floats = (lows - world_pose.positions[:, self._legs.feet, 1]).max(axis=0)
        return depths

    def _ankles(self, values: Floats) -> Floats:
        soles, rolls = self._feet.soles, values[:, self._feet.rolls, :1]
        pivots = np.where(rolls > 0, soles.toe, soles.heel)
        ankles: Floats = (
            self._legs.ankles + values[:, self._legs.goals] + pivots - rotate(from_rotvec(soles.axis * rolls), pivots)
        )
        return ankles

    def overreach(self, strides: Floats, values: Floats, hips: Floats, reach: float) -> Floats:
        """Return how far (legs,) each hip must come down for its leg to reach the ground. `hips` are (n, legs, 3)."""
        spans = self._ankles(values) - hips
        level = np.minimum(length(spans * (1, 0, 1)), 0.95 * reach * self._legs.lengths)
        needed = -spans[..., 1] - np.sqrt((reach * self._legs.lengths) ** 2 - level**2)
        planted = (self.phases(strides) + 0.03) % 1 < self.stride.duty + 0.06
        drops: Floats = np.where(planted, needed, -np.inf).max(axis=0)
        return drops
