"""Converts a stage to plain arrays that are ready to draw. Workers build the parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.stage.ground_mesh import build_ground
from beastwright.core.stage.height_map import HeightMap, height_map_of
from beastwright.core.stage.low_poly_shapes import Shape, merged
from beastwright.core.stage.props import PropShapeKey, instances_of, shape_for
from beastwright.core.stage.stage import Light, Road, Stage, Terrain
from beastwright.core.vectors import UP, Floats
from beastwright.rig.quaternions import from_rotvec, matrices
from beastwright.rig.stage.animate_agents import animate_agent, period_of
from beastwright.rig.stage.herd_members import Genes, clip_generator_of, genome_of
from beastwright.rig.stage.trajectories import Agent
from beastwright.viewer.scene.model import VertexData
from beastwright.viewer.scene.primitives import solid

Matrices = NDArray[np.float32]  # (n, 3, 4)


class StageScenery(NamedTuple):
    land: HeightMap
    ground: VertexData
    low_lod: VertexData
    roads: VertexData | None


class CreatureMesh(NamedTuple):
    surface: VertexData
    dummy: VertexData
    ink: Floats


class BakedAnimation(NamedTuple):
    """It holds an agent's skinning matrices at evenly spaced times."""

    skin_matrices: Matrices  # (frames, j, 3, 4), from `start` to `end`
    start: float
    end: float
    size: float  # This is the creature's size.

    def at(self, seconds: float) -> Matrices:
        """The animation repeats after its end."""
        if len(self.skin_matrices) == 1:
            return np.asarray(self.skin_matrices[0])
        fraction = (seconds - self.start) / (self.end - self.start)
        frame, part = divmod((fraction if fraction <= 1 + 1e-9 else fraction % 1) * (len(self.skin_matrices) - 1), 1)
        before, after = (self.skin_matrices[min(int(frame) + step, len(self.skin_matrices) - 1)] for step in (0, 1))
        return np.asarray(before + (after - before) * np.float32(part))


class InstanceBatch(NamedTuple):
    whole: VertexData
    dummy: VertexData
    skin_matrices: Matrices
    sizes: Floats  # Each is the radius of a bounding sphere about an instance's base.


@dataclass(frozen=True, eq=False)
class Scene:
    scenery: StageScenery
    batches: Sequence[InstanceBatch]
    actors: Sequence[tuple[CreatureMesh, BakedAnimation]]
    light: Light
    grass: VertexData | None = None

    def encloses(self, points: Floats) -> bool:
        """Tests whether any of the points (n, 3) is in a prop, which is taken as an upright cylinder."""
        for batch in self.batches:
            offsets, radii = points[:, None] - batch.skin_matrices[..., 3], batch.skin_matrices[:, 1, 1] / 2
            if ((np.hypot(offsets[..., 0], offsets[..., 2]) < radii) & (offsets[..., 1] < batch.sizes)).any():
                return True
        return False


def triangles_of(shape: Shape) -> VertexData:
    return solid(*shape[1:])


def prepare_scenery(terrain: Terrain, roads: tuple[Road, ...]) -> StageScenery:
    ground = build_ground(land := height_map_of(terrain, roads))
    whole, low_lod = (triangles_of(merged(each)) for each in ([ground.terrain, ground.horizon], ground.rough))
    paved = triangles_of(merged(ground.roads)) if ground.roads else None
    return StageScenery(land, whole, low_lod, paved)


def build_creature_mesh(genes: Genes, draft: bool) -> CreatureMesh:
    from beastwright.viewer.scene.build_model import prepare_in_metres  # the window never needs the meshing libraries

    return CreatureMesh(*prepare_in_metres(genome_of(genes), draft))


def bake_animation(agent: Agent, land: HeightMap, seconds: float, times: Floats) -> BakedAnimation:
    clip_generator = clip_generator_of(agent.genes)
    world_poses = animate_agent(agent, land, seconds, times)
    skin_matrices = clip_generator.rig.skeleton.skin_matrices(world_poses).astype(np.float32)
    return BakedAnimation(skin_matrices, float(times[0]), float(times[-1]), clip_generator.metrics.size)


def bake_period(agent: Agent, land: HeightMap, seconds: float, rate: float) -> BakedAnimation:
    """Bakes one whole period. An idle is slow, and needs fewer frames."""
    period = period_of(agent, seconds)
    frames = round(period * (rate if agent.speed else 8)) + 2
    return bake_animation(agent, land, seconds, np.linspace(0, period, frames))


def _instance_matrices(points: Floats, yaws: Floats, sizes: Floats) -> Matrices:
    linear = matrices(from_rotvec(np.outer(yaws, UP))) * sizes[:, None, None]
    return np.concatenate([linear, points[..., None]], axis=-1, dtype=np.float32)


def batches_of(stage: Stage, land: HeightMap) -> list[InstanceBatch]:
    batches = []
    for pattern, copies in instances_of(stage, land).items():
        whole, dummy, reach = _prop_meshes(pattern)
        batches.append(InstanceBatch(whole, dummy, _instance_matrices(*copies), reach * copies.sizes))
    return batches


@lru_cache(maxsize=64)
def _prop_meshes(pattern: PropShapeKey) -> tuple[VertexData, VertexData, float]:
    whole, dummy = shape_for(pattern), shape_for(pattern, dummy=True)
    return triangles_of(whole), triangles_of(dummy), float(np.linalg.norm(whole.points, axis=1).max())
