"""The angles that a fit may change, how stiff each is, and the pose that they give."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import MIRROR, Floats, cross
from beastwright.rig.controls.control import NONE, Control
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.controls.editing import twin
from beastwright.rig.fitting.pose_values import PELVIS, turn_controls
from beastwright.rig.quaternions import from_matrices, matrices
from beastwright.rig.skeleton import WorldPose

_Spread = tuple[float, float, float]
_FIXED, _BODY, _FOOT = (0.0, 0.0, 0.0), (0.4, 0.2, 0.1), (0.5, 0.3, 0.15)
_SPREADS: dict[ChainType, tuple[_Spread, _Spread]] = {
    ChainType.SPINE: (_BODY, (0.13, 0.06, 0.12)),
    ChainType.TORSO: ((0.3, 0.1, 0.2), (0.15, 0.0, 0.12)),
    ChainType.NECK: ((0.4, 0.15, 0.3), (0.3, 0.15, 0.3)),
    ChainType.HEAD: ((0.4, 0.5, 0.25), _FIXED),
    ChainType.EAR: ((0.5, 0.4, 0.5), _FIXED),
    ChainType.TAIL: ((0.9, 0.0, 0.4), (0.45, 0.0, 0.35)),
    ChainType.LEG: ((0.45, 0.25, 0.22), (0.45, 0.0, 0.13)),
    ChainType.ARM: ((0.9, 0.7, 0.9), (0.7, 0.3, 0.2)),
    ChainType.WING: ((0.7, 0.6, 0.7), (0.6, 0.2, 0.3)),
    ChainType.TRAILING: ((0.4, 0.0, 0.12), _FIXED),
    ChainType.FIN: ((0.4, 0.4, 0.5), _FIXED),
    ChainType.TENTACLE: ((0.6, 0.0, 0.6), (0.6, 0.0, 0.6)),
    ChainType.APPENDAGE: ((0.5, 0.0, 0.3), (0.5, 0.0, 0.3)),
}
"""A chain's first joint and its others usually turn by these radians about their controls' X, Y and Z."""
_SMOOTH = (ChainType.SPINE, ChainType.NECK, ChainType.TAIL, ChainType.TENTACLE, ChainType.APPENDAGE)
_SMOOTHNESS = 2.0
_WITHIN_LIMITS = 0.97
_HIP = np.array([1.5, 0.9, 1.2])  # A thigh that turned further could put its knee behind it.
_BACKWARD = 0.1  # A knee may pass straight by this many radians.


class Frames(NamedTuple):
    """These are in the world's axes, and measured from the bind pose."""

    rotations: Floats  # (j, 3, 3)
    carried: Floats
    """These are the rotations of the joints' parents."""
    hinges: Floats
    """Each joint turns about these axes (j, 3, 3)."""


class Kinematics:
    """Its angles (a,) are those of the rig's FK controls. They act on top of the joints' `fixed` turns (j, 4)."""

    def __init__(self, rig: ControlRig, fixed: Floats) -> None:
        self.rig, self._fixed = rig, matrices(fixed)
        self._parents = np.maximum(rig.skeleton.parents, 0)
        count, controls = len(self._parents), turn_controls(rig)
        self.ancestors = np.eye(count)
        """A row (j, j) marks a joint and all that carry it."""
        for joint in range(1, count):
            self.ancestors[joint] += self.ancestors[self._parents[joint]]
        spreads, self._axes = rig.bind_values(), np.zeros((count, 3, 3))
        slots, neighbours = np.zeros((count, 3), int), []
        for name, joints in rig.skeleton.chains.items():
            role = rig.members[name].role
            for joint in (joint for joint in joints if controls[joint] != NONE):
                number, control = int(controls[joint]), rig.controls[controls[joint]]
                foot = role is ChainType.LEG and joint == joints[-2]
                spreads[number] = _FOOT if foot else _SPREADS.get(role, (_FIXED, _FIXED))[joint != joints[0]]
                self._axes[joint], slots[joint] = control.axes[list(control.order)], np.add(3 * number, control.order)
                if role in _SMOOTH and joint > joints[1] and controls[joint - 1] != number:
                    neighbours.append((controls[joint - 1], number))
        self.slots = np.flatnonzero(spreads)
        """These are the angles' places in the rig's flattened values."""
        self.spreads = spreads.ravel()[self.slots]
        limits = np.array([_limits(control) for control in rig.controls])
        hips = [limb.fk[0] for name, limb in rig.limbs.items() if rig.members[name].role is ChainType.LEG]
        limits[hips] = limits[hips].clip(-_HIP, _HIP)
        self.limits = limits.swapaxes(0, 1).reshape(2, -1)[:, self.slots]
        shares = (slots.reshape(-1, 1) == self.slots).astype(float)
        self.hinges = np.flatnonzero(shares.any(axis=1))
        """These are the places, among the three axes of each joint, that an angle turns."""
        self.shares = shares[self.hinges] / shares.sum(axis=0)
        """Each of those hinges takes this much (h, a) of each angle."""
        self._crossing = cross(self._axes[:, :, None], np.eye(3)).swapaxes(2, 3)
        self._squared = self._crossing @ self._crossing
        self._neighbours = np.array(neighbours, int).reshape(-1, 2)

    def angles_of(self, values: Floats) -> Floats:
        return np.asarray(np.clip(values.ravel()[self.slots], *self.limits))

    def named(self, angles: Floats) -> dict[tuple[str, int], float]:
        """Key the angles by control and axis, so that another body can take them."""
        return {
            (self.rig.controls[slot // 3].name, slot % 3): angle
            for slot, angle in zip(self.slots.tolist(), angles.tolist(), strict=True)
        }

    def from_named(self, named: dict[tuple[str, int], float]) -> Floats:
        angles = [named.get((self.rig.controls[slot // 3].name, slot % 3), 0.0) for slot in self.slots.tolist()]
        return np.asarray(np.clip(angles, *self.limits))

    def frames(self, angles: Floats) -> Frames:
        each: Floats = np.zeros(3 * len(self._parents))
        each[self.hinges] = self.shares @ angles
        each = each.reshape(-1, 3, 1, 1)
        turns = np.eye(3) + np.sin(each) * self._crossing + (1 - np.cos(each)) * self._squared
        outer = np.stack(
            [np.broadcast_to(np.eye(3), self._fixed.shape), turns[:, 0], turns[:, 0] @ turns[:, 1]], axis=1
        )
        rotations, above = outer[:, 2] @ turns[:, 2] @ self._fixed, self._parents
        rotations[0] = np.eye(3)
        while above.any():
            rotations, above = rotations[above] @ rotations, above[above]
        carried = rotations[self._parents]
        return Frames(rotations, carried, (outer @ self._axes[..., None])[..., 0] @ carried.swapaxes(1, 2))

    def joints(self, frames: Frames, bind: Floats) -> Floats:
        """Pose the joints' positions (j, 3, k), or changes to them. The pelvis goes to the origin."""
        steps = frames.carried @ (bind - bind[self._parents])
        steps[: PELVIS + 1] = 0
        return (self.ancestors @ steps.reshape(len(steps), -1)).reshape(steps.shape)

    def world_pose(self, angles: Floats, pelvis: Floats) -> WorldPose:
        frames = self.frames(angles)
        joints = self.joints(frames, self.rig.skeleton.positions[..., None])[..., 0] + pelvis
        joints[0] = 0
        return WorldPose(from_matrices(frames.rotations), joints)

    def stiffness(self, symmetry: float) -> Floats:
        """Return the matrix (a, a) of a quadratic cost on the angles, which holds the two sides alike by `symmetry`."""
        rows: Floats = np.zeros((3 * len(self.rig.controls), len(self.slots)))
        rows[self.slots] = np.diag(1 / self.spreads)
        rows = rows.reshape(-1, 3, len(self.slots))
        used = np.unique(self.slots // 3)
        kinks = (rows[self._neighbours[:, 0]] - rows[self._neighbours[:, 1]]).reshape(-1, len(self.slots))
        twins = [twin(self.rig, number) for number in used]
        unlike = (rows[used] + MIRROR[:, None] * rows[twins]).reshape(-1, len(self.slots))
        return np.asarray(np.diag(self.spreads**-2) + _SMOOTHNESS * kinks.T @ kinks + symmetry / 2 * unlike.T @ unlike)


def _limits(control: Control) -> Floats:
    """A hinge's limits are wider on the side that it bends to."""
    limits = _WITHIN_LIMITS * control.limits
    if control.mode == "fk" and limits[0, 0] != -limits[1, 0] and control.stops is not None:
        limits[:, 0] = np.clip(limits[:, 0] + (-_BACKWARD, _BACKWARD), *control.stops[:, 0])
    return limits
