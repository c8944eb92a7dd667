"""Poses an agent by playing its gait along its trajectory, with its feet on the terrain."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from beastwright.core.stage.height_map import HeightMap
from beastwright.core.vectors import Floats, Places, length, places_of, points_of
from beastwright.rig.motion import terrain_adaptation
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.clip_catalogue import IDLE
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_path import SampledPath
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.stage.herd_members import Genes, clip_generator_of, footprint_of
from beastwright.rig.stage.trajectories import Agent, moments_of

_SAMPLES = 4  # The smooth track has so many samples for each moment of the trajectory.
_TIGHTEST_BEND = 0.7  # radians along its own length
_SLACK = 0.002  # against its size: how far short of its goal a foot may stop


@dataclass(frozen=True)
class _AgentPath(SampledPath):
    """`yaws` are the directions of travel, which a creature that goes sideways does not face."""

    def at(self, distances: Floats) -> tuple[Places, Floats]:
        places, yaws = super().at(distances)
        return places, yaws - self.heading


@dataclass(frozen=True)
class _LocalGround:
    """The land, as measured from the root's height in each of many poses."""

    land: HeightMap
    levels: Floats
    height: float

    def at(self, places: Places) -> Floats:
        return self.land.at(places) - self.levels[:, None]


@lru_cache(maxsize=32)
def _motion(genes: Genes, speed: float) -> ProceduralClip:
    return clip_generator_of(genes).travel(speed) if speed else clip_generator_of(genes).clip(IDLE)


def period_of(agent: Agent, seconds: float) -> float:
    """Return the seconds until the agent's motion repeats or ends. An idle is stretched to fit whole cycles."""
    return seconds if agent.speed else seconds / max(round(seconds / _motion(agent.genes, 0).seconds), 1)


def animate_agent(agent: Agent, land: HeightMap, seconds: float, times: Floats) -> WorldPose:
    """Return poses in the stage's space at some times of a clip that lasts `seconds`. The root is on the ground."""
    motion, footprint = _motion(agent.genes, agent.speed), footprint_of(agent.genes)
    metrics, roots = motion.curves.metrics, agent.places - footprint.middle * np.exp(1j * agent.yaws)
    if agent.speed:
        moments = moments_of(seconds)
        fine = np.linspace(moments[0], moments[-1], _SAMPLES * len(moments))
        track = agent.places if metrics.follows_path else roots
        places, yaws = (CubicSpline(moments, each)(fine) for each in (track, agent.yaws))
        # The legs keep step with the distance and not the clock, so a change of pace never slides a foot.
        steps = np.hypot(np.abs(np.diff(places)), np.diff(yaws) * metrics.torso / 2) + 1e-9
        runs = np.append(0, np.cumsum(steps)) + agent.phase * motion.seconds * motion.speed
        distances = np.interp(times, fine, runs)
        if metrics.follows_path:  # It is its middle that keeps to the track, and the rest of it bends along that.
            path = _AgentPath(runs=runs + footprint.middle, places=places, yaws=yaws)
            values = motion.at(distances / motion.speed, path)
        else:
            values = motion.at(distances / motion.speed, _AgentPath(runs=runs, places=places, yaws=yaws))
            bends = gaussian_filter1d(np.gradient(yaws) / np.maximum(np.gradient(runs), 1e-6), 3 * _SAMPLES)
            most = _TIGHTEST_BEND / footprint.length
            terrain_adaptation.lean_into_curve(
                metrics, values, np.interp(times, fine, bends).clip(-most, most), motion.speed
            )
    else:
        cycles = times / period_of(agent, seconds) + agent.phase
        values = motion.at(cycles * motion.seconds, _AgentPath(runs=np.zeros(1), places=roots, yaws=agent.yaws))
    return _landed(metrics, values, land, motion.aloft)


def _landed(metrics: BodyMetrics, values: Floats, land: HeightMap, afloat: bool) -> WorldPose:
    rig = metrics.rig
    places, yaws = places_of(values[:, rig.index["root"]]), values[:, rig.index["root_turn"], 1]
    levels = land.at(places)
    if afloat:
        ends = places[:, None] + np.exp(1j * yaws)[:, None] * np.linspace(-0.5, 0.8, 5) * metrics.size
        values[:, rig.index["body"], 1] += land.at(ends).max(axis=1) - levels
    else:
        terrain_adaptation.stand_on(metrics, values, _LocalGround(land, levels, 0.03 * metrics.stature), places, yaws)
    world_pose = rig.world_pose(values)
    if (legs := metrics.legs) and not afloat:  # on a slope, the body comes down until the lowest foot reaches
        goals: Floats = legs.ankles + values[:, legs.goals]
        goals = points_of(places[:, None] + places_of(goals) * np.exp(1j * yaws)[:, None], goals[..., 1])
        spans = world_pose.positions[:, legs.sockets] - goals
        level = np.minimum(length(spans * (1, 0, 1)), 0.9 * legs.lengths)
        drops = (spans[..., 1] - np.sqrt(legs.lengths**2 - level**2)).max(axis=1) - _SLACK * metrics.size
        if drops.max() > 0:
            values[:, rig.index["body"], 1] -= drops.clip(0, 0.6 * metrics.belly)
            world_pose = rig.world_pose(values)
    world_pose.positions[..., 1] += levels[:, None]
    return world_pose
