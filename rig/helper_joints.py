"""Adds the joints that a rigger would want in an export, and that the control rig lacks.

They are clavicles, twist joints and toes, which have no control, and eyes and tongues.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lerp
from beastwright.core.anatomy.geometry.primitives import Meshing
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep, unit
from beastwright.rig.face_skin import FaceSkin
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate
from beastwright.rig.skeleton import Skeleton, WorldPose, build_skeleton
from beastwright.rig.skin_weights import INFLUENCES, Weights, normalise

TWIST = 0.6  # A twist joint turns by this fraction of its hand's roll.
_TORSOS = (ChainType.SPINE, ChainType.TORSO)


class _Helper(NamedTuple):
    chain: Chain
    limb: str
    share: Callable[[Floats], Floats]
    """At these points, it takes this fraction of its parent bone's weight."""


class HelperJoints:
    def __init__(self, body: Body, skeleton: Skeleton, face_chains: Sequence[Chain] = ()) -> None:
        self._helpers = [helper for chain in body.chains for helper in _helpers_of(body, chain)]
        chains: list[Chain] = []
        for chain in body.chains:
            own = [helper.chain for helper in self._helpers if helper.limb == chain.name]
            if own and own[0].parent != chain.name:  # A clavicle carries its arm.
                chains, chain = [*chains, own[0]], replace(chain, parent=own.pop(0).name, parent_segment=0)
            chains += [chain, *own]
        self.skeleton = build_skeleton(replace(body, chains=(*chains, *face_chains)))
        self._face_bones = np.array(
            [bone for chain in face_chains for bone in self.skeleton.chains[chain.name][:-1]], int
        )
        self._numbers = np.array([self.skeleton.names.index(name) for name in skeleton.names])

    def weights(self, points: Floats, weights: Weights, face: FaceSkin | None = None) -> Weights:
        whole = Weights(self._numbers.take(weights.joints), weights.values.copy())
        parents = self.skeleton.parents[[self.skeleton.chains[helper.chain.name].start for helper in self._helpers]]
        helped = np.isin(np.arange(len(self.skeleton.names)), [parents, parents - 1])
        rows = np.flatnonzero((helped.take(whole.joints) * whole.values) @ np.ones(INFLUENCES) > 0)
        own, points = whole.taking(rows), points.take(rows, axis=0)
        joints, values = own.joints, own.values
        for helper in self._helpers:
            joint = self.skeleton.chains[helper.chain.name].start
            parent = int(self.skeleton.parents[joint])
            _split(joints, values, parent, joint, helper.share, points)
            if helper.chain.style == "clavicle" and helper.chain.parent_segment:  # The shoulder lies between two bones.
                _split(joints, values, parent - 1, joint, helper.share, points)
        shared = own.renumbered(np.arange(len(self.skeleton.names)))
        whole.joints[rows], whole.values[rows] = shared.joints, shared.values
        if face and len(self._face_bones):
            rows = np.flatnonzero(face.bones >= 0)
            first, onward = np.divmod(face.bones[rows], 1)
            joints, values = np.zeros_like(whole.joints[rows]), np.zeros_like(whole.values[rows])
            joints[:, :2] = self._face_bones[first.astype(int), None] + (0, 1)
            values[:, :2] = np.column_stack([1 - onward, onward])
            own = normalise(joints, values)
            whole.joints[rows], whole.values[rows] = own.joints, own.values
        return whole

    def pose(self, world_pose: WorldPose) -> WorldPose:
        """Each helper follows its parent, and a twist joint also rolls with its hand."""
        skeleton, shape = self.skeleton, (*world_pose.positions.shape[:-2], len(self.skeleton.names))
        rotations, positions = np.zeros((*shape, 4)), np.zeros((*shape, 3))
        rotations[..., self._numbers, :], positions[..., self._numbers, :] = world_pose[:2]
        for helper in self._helpers:
            joint, tip = skeleton.chains[helper.chain.name]
            parent = skeleton.parents[joint]
            turn: Floats = rotations[..., parent, :]
            positions[..., joint, :] = positions[..., parent, :] + rotate(turn, skeleton.offsets[joint])
            if helper.chain.style == "fore_twist":
                axis, wrist = unit(skeleton.offsets[tip]), multiply(inverse(turn), rotations[..., parent + 1, :])
                wrist = wrist * np.where(wrist[..., 3:] < 0, -1, 1)
                turn = multiply(
                    turn, from_rotvec(2 * TWIST * np.arctan2(wrist[..., :3] @ axis, wrist[..., 3])[..., None] * axis)
                )
            rotations[..., joint, :] = rotations[..., tip, :] = turn
            positions[..., tip, :] = positions[..., joint, :] + rotate(turn, skeleton.offsets[tip])
        for number, joint in enumerate(self._face_bones.tolist()):
            parent = skeleton.parents[joint]
            turn = rotations[..., parent, :]
            positions[..., joint, :] = positions[..., parent, :] + rotate(turn, skeleton.offsets[joint])
            if world_pose.face_turns is not None:
                turn = multiply(turn, from_rotvec(world_pose.face_turns[..., number, :]))
            rotations[..., joint, :] = rotations[..., joint + 1, :] = turn
            positions[..., joint + 1, :] = positions[..., joint, :] + rotate(turn, skeleton.offsets[joint + 1])
        return WorldPose(rotations, positions)


def helper_chains(body: Body) -> list[Chain]:
    """The `style` of each is `clavicle`, `fore_twist` or `toes`."""
    return [helper.chain for chain in body.chains for helper in _helpers_of(body, chain)]


def _split(
    joints: Ints, values: Floats, source: int, helper: int, share: Callable[[Floats], Floats], points: Floats
) -> None:
    """Move a share of one joint's weight to a helper. A vertex with no influence to spare moves all of it or none."""
    vertices, slots = np.divmod(np.flatnonzero(joints == source), INFLUENCES)
    shares, spare = share(points[vertices]), values[vertices].argmin(axis=1)
    free = (values[vertices, spare] == 0) & (shares > 0)
    whole = ~free & (shares > 0.5)
    joints[vertices[whole], slots[whole]] = helper
    vertices, slots, shares, spare = vertices[free], slots[free], shares[free], spare[free]
    joints[vertices, spare], values[vertices, spare] = helper, values[vertices, slots] * shares
    values[vertices, slots] *= 1 - shares


def _helpers_of(body: Body, limb: Chain) -> Iterator[_Helper]:
    def chain(noun: str, start: Floats, end: Floats, parent: str | None, segment: int) -> Chain:
        stem = f"{limb.name.removesuffix(limb.side)}_{noun}"
        joints = np.array([start, end])
        return Chain(stem + limb.side, ChainType.LOBE, parent, segment, (stem,), joints, limb.profile, style=noun)

    def along(start: Floats, end: Floats, points: Floats) -> Floats:
        return dot(points - start, end - start) / dot(end - start, end - start)

    if limb.role is ChainType.ARM:
        host, shoulder, (elbow, wrist) = body.chains[body.index[limb.parent or ""]], limb.joints[0], limb.joints[-3:-1]
        spine = host.joints[limb.parent_segment : limb.parent_segment + 2]
        root = lerp(lerp(spine[0], spine[1], float(along(spine[0], spine[1], shoulder).clip(0, 1))), shoulder, 0.2)
        if (
            host.role in _TORSOS
            and limb.side
            and (span := float(length(shoulder - root))) > 0.2 * limb.profile.radii[0].min()
        ):
            reach = span + 2.8 * float(limb.profile.radii[0].max())

            def near_shoulder(points: Floats) -> Floats:
                return smoothstep(0, 0.7, along(root, shoulder, points)) * smoothstep(
                    reach, 0.5 * reach, length(points - shoulder)
                )

            yield _Helper(chain("clavicle", root, shoulder, limb.parent, limb.parent_segment), limb.name, near_shoulder)
        twist = chain("fore_twist", (elbow + wrist) / 2, wrist, limb.name, len(limb.bones) - 2)
        yield _Helper(twist, limb.name, lambda points: smoothstep(0.1, 0.85, along(elbow, wrist, points)))
    if toes := next((tube for tube in limb.tubes if tube.meshing is Meshing.BRANCH), None):
        ball, tips = toes.points[:, 0].mean(axis=0), toes.points[:, -1].mean(axis=0)
        bone = chain("toes", ball, tips, limb.name, len(limb.bones) - 1)
        yield _Helper(bone, limb.name, lambda points: smoothstep(-0.25, 0.35, along(ball, tips, points)))
