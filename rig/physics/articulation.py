"""A rig as rigid links. Each turns on three hinges that are one FK control's angles, so a bake needs no solving.

Link 0 is the pelvis, which is free. Fingers and the ribs of wings ride on what carries them.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.chain_roles import ROLES
from beastwright.rig.controls.control import ControlType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.physics.options import PARTS
from beastwright.rig.quaternions import inverse, multiply, rotate, to_euler
from beastwright.rig.skeleton import WorldPose

_PART_OF = {role: names.part for role, names in ROLES.items() if names.part}
_MOST_LINKS = 8  # in one arm
_SHORT_OF_GIMBAL_LOCK = 1.35
_SUPPLENESS = {
    ChainType.SPINE: (0.45, 0.5, 0.5),
    ChainType.TORSO: (0.45, 0.5, 0.5),
    ChainType.NECK: (0.7, 0.6, 0.7),
    ChainType.WING: (0.5, 0.4, 0.5),
}
_SOCKET, _KNEE = (0.7, 0.4, 0.7), (1.0, 0.15, 0.3)
"""These are fractions of the rig's limits, because an animator may go further than a limp body does."""


class LinkPose(NamedTuple):
    """A pose of the links. Each array may have leading axes."""

    position: Floats
    """This is the position of the body's pivot."""
    rotation: Floats
    angles: Floats
    """The angles (links - 1, 3) are in the order of the controls' X, Y and Z."""


class Articulation:
    def __init__(self, rig: ControlRig) -> None:
        skeleton, rows = rig.skeleton, [row for name in rig.members for row in _links_of(rig, name)]
        self.rig, self.chains = rig, ["spine", *(name for name, *_ in rows)]
        self.parts = np.array([_PART_OF[rig.members[name].role] for name in self.chains])
        self.controls: Ints = np.array([control for _, control, _ in rows])
        declared = [rig.controls[control] for control in self.controls]
        self.joints: Ints = np.array([1, *(control.joint for control in declared)])
        self.bones: Ints = np.array([1, *(bone for *_, bone in rows)])
        """For each link, a bone that turns exactly as it does."""
        self.owners: Ints = np.zeros(len(skeleton.names), int)
        """The link that each joint of the skeleton is in."""
        starts = {joint: link for link, joint in enumerate(self.joints.tolist())}
        for joint in range(1, len(self.owners)):
            self.owners[joint] = starts.get(joint, self.owners[skeleton.parents[joint]])
        self.parents: Ints = self.owners[skeleton.parents[self.joints]]
        self.axes, self.orders = np.array([c.axes for c in declared]), np.array([c.order for c in declared])
        self.limits = np.array([self._limits(link) for link in range(1, len(self.joints))]).swapaxes(0, 1)
        self._ignored = np.array([self._part_of(control) for control in range(len(rig.controls))])
        self._switches = np.array([limb.blend for name, limb in rig.limbs.items() if name in self.chains], int)

    def plain(self, values: Floats, parts: set[str] | None = None) -> Floats:
        """Switch these parts, or all, to FK and clear all but folds and grips, so that they can take hinge angles."""
        chosen = np.isin(self._ignored, list(PARTS if parts is None else parts))
        result = np.where(chosen[:, None], 0.0, values)
        result[..., self._switches[chosen[self._switches]], 0] = 1
        return result

    def link_pose(self, values: Floats) -> LinkPose:
        """Return the link pose that is nearest to the rig's values (n, controls, 3)."""
        world_pose, folds = self.rig.world_pose(values), self.rig.world_pose(self.plain(values))
        angles = self._angles(multiply(self._turns(world_pose), inverse(self._turns(folds))))
        pelvis, arm = world_pose.rotations[:, 1], self.rig.pivot - self.rig.skeleton.positions[1]
        return LinkPose(world_pose.positions[:, 1] + rotate(pelvis, arm), pelvis, np.unwrap(angles, axis=0))

    def angles(self, values: Floats) -> Floats:
        """Return a link pose's angles in half the time. They are wrong for a folded wing."""
        return self._angles(self._turns(self.rig.world_pose(values)))

    def pivots(self, world_pose: WorldPose) -> Floats:
        """Return what each link turns about. Where joints share a turn, that is their middle."""
        points = [self.rig.pivot]
        for link, parent in enumerate(self.parents[1:].tolist(), 1):
            shared = self.chains[link] == self.chains[parent] and self.chains[link] not in self.rig.limbs
            first = self.bones[parent] + 1 if shared else self.joints[link]
            points.append(world_pose.positions[first : self.bones[link] + 1].mean(axis=0))
        return np.array(points)

    def _turns(self, world_pose: WorldPose) -> Floats:
        rotations = world_pose.rotations
        return multiply(inverse(rotations[:, self.bones[self.parents[1:]]]), rotations[:, self.bones[1:]])

    def _angles(self, turns: Floats) -> Floats:
        rows, angles = np.arange(len(self.orders))[:, None], np.zeros((len(turns), *self.orders.shape))
        angles[:, rows, self.orders] = to_euler(turns, self.axes[rows, self.orders])
        return angles

    def _limits(self, link: int) -> Floats:
        control, role = self.rig.controls[self.controls[link - 1]], self.rig.members[self.chains[link]].role
        fractions = _SUPPLENESS.get(role, (1.0, 1.0, 1.0))
        if role in (ChainType.LEG, ChainType.ARM):
            fractions = _KNEE if self.chains[self.parents[link]] == self.chains[link] else _SOCKET
        limits: Floats = control.limits * fractions
        limits[:, control.order[1]] = limits[:, control.order[1]].clip(-_SHORT_OF_GIMBAL_LOCK, _SHORT_OF_GIMBAL_LOCK)
        return limits

    def _part_of(self, number: int) -> str:
        control = self.rig.controls[number]
        if not control.chain:
            return "body" if control.name.startswith("body") else ""
        role = self.rig.members[control.chain].role
        return (
            ""
            if control.kind is ControlType.AMOUNT and role in (ChainType.WING, ChainType.ARM)
            else _PART_OF.get(role, "")
        )


def _links_of(rig: ControlRig, chain: str) -> Iterator[tuple[str, int, int]]:
    """Yield each link's chain, control and bone. Where joints share a control, the bone is the last of them."""
    role, joints = rig.members[chain].role, rig.skeleton.chains[chain]
    if role not in _PART_OF:
        return
    neck = [head.neck for head in rig.heads if head.chain == chain]  # A head's turn is among its neck's controls.
    turning = (
        (rig.controls[number].joint, number)
        for number in rig.of_chains([chain, *neck])
        if rig.controls[number].kind in (ControlType.ROTATE, ControlType.ANGLE) and rig.controls[number].mode != "ik"
    )
    turns = sorted((joint, number) for joint, number in turning if joint in joints[role is ChainType.SPINE :])
    if chain in rig.limbs:
        yield from ((chain, number, joint) for joint, number in turns[:: math.ceil(len(turns) / _MOST_LINKS)])
        return
    for (joint, number), (following, _) in zip(turns, [*turns[1:], (2 * joints[-1], 0)], strict=True):
        yield chain, number, joint if joint == joints[0] else min((joint + following) // 2, joints[-2])
