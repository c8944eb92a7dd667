"""The arrays that the parts of a rig fill in, parents first, during one solve."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.vectors import Floats, Ints
from beastwright.rig.controls.control import NONE, padded, table
from beastwright.rig.quaternions import multiply, rotate
from beastwright.rig.skeleton import Skeleton

_FRAMES = 3  # after the joints: the torso's, the world's and the padding


class SolveState:
    """Every array has a first axis for the poses that are solved together.

    A rotation here is how far something has turned from the bind pose, in the world's axes, so at rest all are the
    identity and left mirrors right.
    """

    def __init__(self, skeleton: Skeleton, values: Floats, turns: Floats, with_handles: bool) -> None:
        self.skeleton, self.with_handles = skeleton, with_handles
        """Handle positions are only computed if `with_handles` is set."""
        self.values, self.turns = values, turns
        """`values` is (p, controls + 1, 3), and `turns` holds the Euler angles among them as quaternions."""
        self.rotations = np.zeros((len(values), len(skeleton.names) + _FRAMES, 4))
        self.rotations[..., 3] = 1
        self.positions = np.zeros((len(values), len(skeleton.names) + _FRAMES, 3))
        self.end_swings = np.zeros_like(self.positions)
        """For the last bone of a spline: the rotation vector by which its end control has swung it."""
        self.places, self.frames = np.full((values.shape[1], 3), np.nan), np.full((values.shape[1], 4), np.nan)
        """These hold the positions and axes that `place` has recorded for the first pose's controls."""

    def place(self, controls: Ints, positions: Floats, frames: Floats | None = None) -> None:
        """Record the positions of controls that are not on their joints, and their axes if no joint carries them."""
        if not self.with_handles:
            return
        self.places[controls] = positions[0]
        if frames is not None:
            self.frames[controls] = frames[0]

    def from_parents(self, joints: Ints) -> tuple[Floats, Floats]:
        """Return the rotations of the joints' parents, and the positions that these give the joints."""
        parents = self.skeleton.parents[joints]
        carried = self.rotations.take(parents, axis=1)
        return carried, self.positions.take(parents, axis=1) + rotate(carried, self.skeleton.offsets[joints])

    def hinge(self, joints: Ints, turns: Floats) -> None:
        """Rotate bones that end their chains, relative to their parents."""
        carried, self.positions[:, joints] = self.from_parents(joints)
        self.rotations[:, joints] = self.rotations[:, joints + 1] = multiply(carried, turns)
        self.positions[:, joints + 1] = self.from_parents(joints + 1)[1]


class ChainBatch:
    """The bones of several chains as one table, with a row for each. Short rows end in bones of no length."""

    def __init__(self, skeleton: Skeleton, rows: Sequence[range]) -> None:
        self.bones = table(rows)
        self.ends = np.where(self.bones == NONE, NONE, self.bones + 1)
        self.first, self.last = self.bones[:, 0], self.bones.max(axis=1)
        self.steps = padded([skeleton.offsets[row.start + 1 : row.stop + 1] for row in rows])

    def write(self, state: SolveState, root: Floats, rotations: Floats) -> None:
        """The joint after each row is left as the last bone carries it."""
        state.rotations[:, self.bones], state.positions[:, self.first] = rotations, root
        state.rotations[:, self.last + 1] = state.rotations[:, self.last]
        state.positions[:, self.ends] = root[..., None, :] + np.cumsum(rotate(rotations, self.steps), axis=-2)
