"""The joints of a skeleton as points to drag over a mesh, in the pose that it was sculpted in."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import LEFT, MIRROR, Floats, Ints, dot, length
from beastwright.rig.quaternions import IDENTITY, from_rotvec, inverse, matrices, rotate, slerp, swing
from beastwright.rig.skeleton import Skeleton, WorldPose

_TOGETHER = 1e-3  # Joints within this fraction of the skeleton's size are one handle.


class JointMove(NamedTuple):
    joint: int
    goal: Floats
    """It is in metres, on the mesh as it was sculpted."""
    mirror: bool


@dataclass(frozen=True, eq=False)
class JointHandles:
    skeleton: Skeleton
    pose: WorldPose

    @classmethod
    def of(cls, skeleton: Skeleton, pose: WorldPose | None) -> "JointHandles":
        return cls(skeleton, pose or WorldPose(np.tile(IDENTITY, (len(skeleton.names), 1)), skeleton.positions))

    @cached_property
    def leaders(self) -> Ints:
        """Return the first joint at each joint's place. The tip of a neck, for one, is also the root of its head."""
        places = self.skeleton.positions[1:]
        together = length(places[:, None] - places) < self._tolerance
        return np.append(0, 1 + together.argmax(axis=1))

    @cached_property
    def joints(self) -> Ints:
        """Return one joint for each handle. The root has none."""
        return np.unique(self.leaders[1:])

    def twin(self, joint: int) -> int:
        return int(self.leaders[self.skeleton.twins[joint]])

    def name(self, joint: int) -> str:
        return min((self.skeleton.names[each] for each in np.flatnonzero(self.leaders == joint)), key=_is_tip)

    def on_midline(self, joint: int) -> bool:
        return self.twin(joint) == joint and bool(abs(self.skeleton.positions[joint, 0]) < self._tolerance)

    def frame(self, joint: int) -> Floats:
        """Return the rotation (4,) of the flesh round a joint, from the bind pose. At a neck's tip it is the head's."""
        parent, rotations, chains = (
            int(self.skeleton.parents[joint]),
            self.pose.rotations,
            self.skeleton.chains.values(),
        )
        if lone := [
            each.start for each in chains if len(each) == 2 and self.leaders[each.start] == joint != each.start
        ]:
            return np.asarray(rotations[lone[0]])
        first = any(joint == joints.start for joints in chains)
        return slerp(rotations[parent or joint], rotations[joint], np.array(0.0 if first else 0.5))

    def sideways(self, joint: int) -> Floats:
        """Return the normal of the plane that a joint on the midline is mirrored in."""
        return rotate(self.frame(joint), LEFT)

    def dragged(self, joint: int, goal: Floats, mirror: bool) -> Floats:
        """Return the positions (j, 3) with a handle at `goal`. Its twin makes the mirrored move, in its own frame."""
        positions, twin = self.pose.positions.copy(), self.twin(joint)
        shift = goal - positions[joint]
        positions[self.leaders == joint] += shift
        if mirror and twin != joint:
            own = rotate(inverse(self.frame(joint)), shift)
            positions[self.leaders == twin] += rotate(self.frame(twin), own * MIRROR)
        return positions

    def bone_matrices(self, positions: Floats) -> Floats:
        """Return the matrices (j, 3, 4) that turn and stretch each bone to run between these positions of the joints.

        The root's is the identity.
        """
        bones = np.array([joint for joints in self.skeleton.chains.values() for joint in joints[:-1]])
        steps, wanted = self.skeleton.offsets[bones + 1], positions[bones + 1] - positions[bones]
        turns = matrices(self.pose.rotations[bones])
        turns = matrices(from_rotvec(swing(rotate(self.pose.rotations[bones], steps), wanted))) @ turns
        stretches = (length(wanted) / length(steps) - 1) / dot(steps, steps)
        frames = turns @ (np.eye(3) + stretches[:, None, None] * steps[:, :, None] * steps[:, None])
        moves = np.tile(np.eye(3, 4), (len(positions), 1, 1))
        moves[bones] = np.dstack([frames, positions[bones] - np.vecdot(frames, self.skeleton.positions[bones, None])])
        return moves

    @cached_property
    def _tolerance(self) -> float:
        return _TOGETHER * float(np.ptp(self.skeleton.positions, axis=0).max())


def _is_tip(name: str) -> bool:
    return "_tip" in name
