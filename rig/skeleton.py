"""The skeleton: named joints as arrays, and forward kinematics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, opposite
from beastwright.core.vectors import Floats, Ints, cross, perpendicular_to, unit
from beastwright.rig.quaternions import from_matrices, inverse, matrices, multiply, rotate


class WorldPose(NamedTuple):
    """A pose in world space: rotations (..., j, 4) from the bind pose, and positions (..., j, 3)."""

    rotations: Floats
    positions: Floats
    morphs: Floats | None = None
    """These are the weights (..., m) of the face's morph targets. Without them the face is neutral."""
    face_turns: Floats | None = None
    """Each bone of the eyes and tongues turns against its parent by a rotation vector (..., b, 3) in the bind pose."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joints with parents first. Joint 0 is the root: unrotated, on the floor under the pelvis.

    Each joint's +Y points at the next joint of its chain and its X is the axis that it bends about.
    Every chain ends in a tip joint, which moves no skin.
    """

    names: tuple[str, ...]
    parents: Ints
    """The root's parent is -1."""
    bind: Floats
    """These are the world matrices (j, 4, 4) in the bind pose."""
    chains: Mapping[str, range]
    """This gives each chain's joints, tip included, by the chain's name."""

    @cached_property
    def inverse_bind(self) -> Floats:
        return np.linalg.inv(self.bind)

    @cached_property
    def translations(self) -> Floats:
        """Return the translations (j, 3) in the parents' spaces."""
        return self._local[:, :3, 3]

    @cached_property
    def rotations(self) -> Floats:
        """Return the bind pose as quaternions (j, 4) in the parents' spaces."""
        return from_matrices(self._local[:, :3, :3])

    @cached_property
    def positions(self) -> Floats:
        """Return the world positions (j, 3) in the bind pose."""
        return self.bind[:, :3, 3].copy()

    @cached_property
    def offsets(self) -> Floats:
        """Return the offsets (j, 3) from the parents, in the world's axes."""
        return self.positions - self.positions[np.maximum(self.parents, 0)]

    @cached_property
    def twins(self) -> Ints:
        """Return the joint on the other side from each joint, or itself if it has none."""
        numbers = {name: number for number, name in enumerate(self.names)}
        return np.array([numbers[opposite(name)] for name in self.names])

    def skin_matrices(self, world_pose: WorldPose) -> Floats:
        """Return the matrices (..., j, 3, 4) that take skin from the bind pose to this pose."""
        turns = matrices(world_pose.rotations)
        return np.concatenate([turns, world_pose.positions[..., None] - turns @ self.positions[:, :, None]], axis=-1)

    def local(self, world_pose: WorldPose) -> tuple[Floats, Floats]:
        """Return a pose as quaternions (..., j, 4) and translations (..., j, 3) in the parents' spaces."""
        rotations, translations = multiply(world_pose.rotations, self._bind_rotations), world_pose.positions.copy()
        back = inverse(rotations[..., self.parents[1:], :])
        rotations[..., 1:, :] = multiply(back, rotations[..., 1:, :])
        translations[..., 1:, :] = rotate(back, translations[..., 1:, :] - translations[..., self.parents[1:], :])
        return rotations, translations

    def forward_kinematics(self, local_rotations: Floats) -> WorldPose:
        """Pose the joints by quaternions (..., j, 4) in their parents' spaces. The root does not move."""
        rotations = local_rotations.copy()
        for joints, above in self._ancestors:
            rotations[..., joints, :] = multiply(rotations.take(above, axis=-2), rotations.take(joints, axis=-2))
        positions = rotate(rotations.take(self.parents, axis=-2), self.translations)
        positions[..., 0, :] = self.translations[0]
        for joints, above in self._ancestors:
            positions[..., joints, :] += positions.take(above, axis=-2)
        return WorldPose(multiply(rotations, inverse(self._bind_rotations)), positions)

    @cached_property
    def _bind_rotations(self) -> Floats:
        return from_matrices(self.bind[:, :3, :3])

    @cached_property
    def _local(self) -> Floats:
        return np.concatenate([self.bind[:1], self.inverse_bind[self.parents[1:]] @ self.bind[1:]])

    @cached_property
    def _ancestors(self) -> Sequence[tuple[Ints, Ints]]:
        """Return the joints that have an ancestor 1, 2, 4 and so on steps up, each with that ancestor.

        Each round of forward kinematics then doubles the length of chain that a joint has taken in.
        """
        rounds, above = [], self.parents
        while len(joints := np.flatnonzero(above >= 0)):
            rounds.append((joints, above[joints]))
            above = np.where(above >= 0, above[above], -1)
        return rounds


def build_skeleton(body: Body) -> Skeleton:
    names, parents = ["root"], [-1]
    chains: dict[str, range] = {}
    for chain in body.chains:
        joints = chains[chain.name] = range(len(names), len(names) + len(chain.joints))
        names += chain.joint_names
        parents += [chains[chain.parent][chain.parent_segment] if chain.parent else 0, *joints[:-1]]
    points, counts = np.concatenate([chain.joints for chain in body.chains]), [len(each) for each in chains.values()]
    bones = np.arange(len(points))
    bones[np.cumsum(counts) - 1] -= 1  # A tip points as the bone before it does.
    y = unit(points[bones + 1] - points[bones])
    x = perpendicular_to(np.array([chain.profile.side_axis for chain in body.chains]).repeat(counts, axis=0), y)
    bind = np.tile(np.eye(4), (len(names), 1, 1))
    bind[1:, :3] = np.array([x, y, cross(x, y), points]).transpose(1, 2, 0)
    return Skeleton(tuple(names), np.array(parents), bind, chains)
