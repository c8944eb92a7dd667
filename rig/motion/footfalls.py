"""Where the feet are at any moment of a walk. A planted foot is a fixed place in the world, so it cannot slide."""

import numpy as np

from beastwright.core.vectors import Floats, length, places_of, points_of, smoothstep, unit
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.footsteps import Steps, steady_steps
from beastwright.rig.motion.gaits import Stride, reaches
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.travel_path import TravelPath
from beastwright.rig.quaternions import from_rotvec, rotate, swing
from beastwright.rig.skeleton import WorldPose

_TOE_OFF, _HEEL_STRIKE = 0.6, 0.16  # radians of roll
_LEANING = 0.75  # how much of its leg's swing a pointed foot shares
_LEAST_LIFT = 0.7  # of the height that a step should have
_LOWEST_STEP, _STUMPY_STEP = 0.009, 0.11  # A foot rises by this much of the body's size, or of a stumpy leg's length.
_NARROWING = 0.2  # a runner's feet come in under it by this much
_CLOSEST = 0.65  # Side steps bring twin feet no closer than this fraction of their distance at rest.
_STRADDLE = 0.07  # of its length: a running hind leg passes this far outside the foreleg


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
        if metrics.sidesteps and metrics.heading != metrics.usual_heading:
            spare = (1 - _CLOSEST) * np.abs(legs.ankles[:, 0])
            middles = middles + legs.sides * metrics.way[0] * np.maximum(stride.length / 4 - spare, 0)
        middles = np.minimum(np.maximum(middles, rearmost + contact / 2), foremost - contact / 2)
        across = (places_of(legs.ankles) / places_of(metrics.way)).imag
        across = across * (1 - _NARROWING * haste * upright)
        if metrics.pairs == 2 and legs.paired and stride.gait.springs and not metrics.splayed:
            hind, fore = (float(np.abs(across[legs.pairs == pair]).mean()) for pair in (0, 1))
            lacking = max(fore + _STRADDLE * float(legs.lengths.mean()) - hind, 0) * upright
            across += legs.sides * np.where(legs.pairs, -np.minimum(0.4 * lacking, 0.25 * fore), 0.7 * lacking)
        elif metrics.pairs > 2 and legs.paired and stride.gait.springs and not metrics.splayed:
            across += legs.sides * _STRADDLE * legs.lengths * upright * np.where(legs.pairs % 2, 1, -0.3)
        self.middles = (middles + 1j * across) * places_of(metrics.way)
        """Each foot is here in mid-stance."""
        self._bows = np.zeros_like(self.middles)
        self.controls = np.array([legs.goals, self._feet.turns, self._feet.rolls, self._feet.curls])
        # A swing that lasts only a few frames has no time for a high step or a full curl.
        self._leisure = min((1 - stride.duty) * seconds / (0.45 - 0.15 * haste), 1)
        lift = (0.05 + 0.06 * metrics.motion_style.energy + 0.19 * haste * metrics.lankiness) * (
            0.6 + 0.4 * self._leisure
        )
        self._lifts = lift * np.minimum(legs.lengths, 1.6 * legs.hips[:, 1] + 0.3 * legs.lengths * legs.spindly)
        self._lifts = np.minimum(self._lifts, np.maximum(0.45 * stride.length, 0.03 * metrics.stature))
        self._lifts *= 1 + (0.3 - 0.4 * haste) * legs.fore * upright
        self._lifts *= 1 + 0.5 * (metrics.heading != metrics.usual_heading) * metrics.lankiness
        self._lifts = np.maximum(self._lifts, np.minimum(_LOWEST_STEP * metrics.size, _STUMPY_STEP * legs.lengths))
        self._straightness = 1.2 - 0.6 * metrics.lankiness
        self._leading = (legs.pairs > 0) * 1.0
        self._flings = (
            stride.gait.fling
            * haste
            * (1 - 0.3 * metrics.hoofed)
            * metrics.lankiness
            * upright
            * (1 - 0.7 * metrics.squat)
        )
        step = min(contact / (0.6 * metrics.stature), 1)
        self._rolls = _TOE_OFF * step * facing * (1 - legs.spindly) * (0.6 + 0.4 * self._leisure)
        self._strikes = _HEEL_STRIKE * step * facing * legs.heeled * (1 - haste)

    def steps(self, strides: Floats, travel_path: TravelPath) -> Steps:
        """Return the steps of steady travel, when the root has gone `strides` (n,) along a path."""
        return steady_steps(self.stride, self.middles, strides, travel_path, self._follows_path)

    def move_aside(self, steps: Steps, shifts: Floats) -> None:
        """Move each foot's track, and bow its path through the air, to match `shifts` (n, legs, 3) at these steps."""
        moves, aloft = places_of(shifts), steps.aloft - steps.aloft.mean(axis=0)
        bows = (aloft * moves).sum(axis=0) / ((aloft**2).sum(axis=0) + 1e-12)
        self._bows += bows
        self.middles += (moves - bows * steps.aloft).mean(axis=0)

    def write(self, values: Floats, steps: Steps) -> None:
        """Set the legs' controls in `values` (n, controls, 3)."""
        legs, feet, duty, phases, swung = self._legs, self._feet, steps.duty, steps.phases, steps.swung
        # At speed the foot would trail far behind and fly far ahead, so it is eased only near the ground.
        along, arc = smoothstep(0.03, 0.97, swung), np.sin(np.pi * swung)
        along += self._straightness * np.maximum(1 - 1.6 * duty, 0) * (swung - along) * arc
        # In a gallop a hind leg is flung out behind after its push, and a foreleg reaches out before it lands.
        outward = np.where(self._leading, 1 - swung, swung)
        flung = (
            steps.pace**2 * self._flings * legs.lengths * smoothstep(0, 0.2, outward) * smoothstep(0.62, 0.22, outward)
        )
        places = steps.last + (steps.coming - steps.last) * along + flung * (2 * self._leading - 1)
        places += self._bows * steps.aloft
        heights = self._lifts * steps.vigour * np.sin(np.pi * swung**0.9).clip(0) + 0.75 * flung
        turns = np.zeros((*phases.shape, 3))
        turns[..., 1] = steps.last_yaw + (steps.coming_yaw - steps.last_yaw) * along
        offsets = points_of(places - places_of(legs.ankles), heights)

        toes, hips = feet.soles.toe, legs.hips - legs.ankles
        leans = _LEANING * legs.spindly[:, None] * swing(toes - hips, toes + offsets * (1, 0, 1) - hips)
        offsets += rotate(from_rotvec(turns), toes) - rotate(from_rotvec(turns), rotate(from_rotvec(leans), toes))
        turns += leans
        values[:, legs.goals], values[:, feet.turns] = offsets, turns
        pushing = smoothstep(0, 1, (phases - 0.55 * duty) / (0.12 + 0.33 * duty)) * smoothstep(0.75, 0.1, swung)
        landing = np.maximum(smoothstep(0.18, 0, phases / duty), smoothstep(0.7, 1, swung))
        values[:, feet.rolls, 0] = steps.pace * (self._rolls * pushing - self._strikes * landing)
        curls = feet.lifted(self._lifts * steps.vigour) * self._leisure**2 * np.sin(np.pi * swung**0.85) ** 2
        curls *= 1 - np.minimum(flung / (0.25 * legs.lengths), 1) * (0.6 + 0.4 * self._leading)
        values[:, feet.curls, 0] = np.minimum(curls, feet.lifted(heights)) - feet.lifted(offsets[..., 1])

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

    def overreach(self, steps: Steps, values: Floats, hips: Floats, reach: float) -> Floats:
        """Return how far (n, legs) each of `hips` (n, legs, 3) must come down for its leg to reach the ground."""
        spans = self._ankles(values) - hips
        level = np.minimum(length(spans * (1, 0, 1)), 0.95 * reach * self._legs.lengths)
        needed = -spans[..., 1] - np.sqrt((reach * self._legs.lengths) ** 2 - level**2)
        drops: Floats = np.where(steps.planted, needed, -np.inf)
        return drops
