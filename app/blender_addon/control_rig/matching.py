"""Finds the local transforms of controls that give a pose of the skeleton. It reads nothing that Blender has solved."""

import math
from collections.abc import Mapping

from bpy.types import Object
from mathutils import Matrix, Vector

from .description import BODY, ROOT, ChainDescription, description_of, fk_control, ik_control
from .feet import CURL_HEIGHT

Transforms = dict[str, Matrix]
Motions = Mapping[str, Matrix]
"""Each bone's motion takes a point from the rest pose to the pose, in the armature's space."""
_Y = Vector((0, 1, 0))


class PoseMatcher:
    def __init__(self, armature: Object) -> None:
        self.description, bones = description_of(armature), armature.data.bones
        self._rest = {bone.name: bone.matrix_local.copy() for bone in bones}
        self._inverse = {name: rest.inverted() for name, rest in self._rest.items()}
        self._lengths = {bone.name: bone.length for bone in bones}
        self.parents = {bone.name: bone.parent and bone.parent.name for bone in bones}
        chains = self.description.chains.values()
        self.joints = [self.description.root, *(joint for chain in chains for joint in chain.joints)]

    def evaluated(self, armature: Object) -> Motions:
        return {bone.name: bone.matrix @ self._inverse[bone.name] for bone in armature.pose.bones}

    def composed(self, local: Transforms) -> Motions:
        """Return the motions of the joints that have these local transforms. Any other is at rest on its parent."""
        motions: Transforms = {}
        for joint in self.joints:
            carried = motions[parent] if (parent := self.parents[joint]) else Matrix()
            own = local.get(joint)
            motions[joint] = carried if own is None else carried @ self._rest[joint] @ own @ self._inverse[joint]
        return motions

    def local(self, bone: str, carried: Matrix, motion: Matrix) -> Matrix:
        """Return the local transform that gives a bone this motion, when its parent's is `carried`."""
        return self._inverse[bone] @ carried.inverted() @ motion @ self._rest[bone]

    def solved(self, bone: str, motions: Motions) -> Matrix:
        """Return a bone's local transform among these motions."""
        parent = self.parents[bone]
        return self.local(bone, motions[parent] if parent else Matrix(), motions[bone])

    def whole(self, motions: Motions) -> Transforms:
        """Legs and arms hold the pose with IK and the rest with FK, provided that every other control is at rest."""
        spine, root = self.description.spine, motions[self.description.root]
        pelvis = self._rest[spine.bones[0]].translation
        body = motions[spine.bones[len(spine.bones) // 2]].copy()
        body.translation += motions[spine.bones[0]] @ pelvis - body @ pelvis
        transforms = {ROOT: self.local(ROOT, Matrix(), root), BODY: self.local(BODY, root, body)}
        for chain in self.description.chains.values():
            if chain.has_ik and chain.type != "finger":
                transforms |= self.ik(chain, motions, root if chain.type == "leg" else motions[chain.parent])
            elif not chain.twist:
                transforms |= self.fk(chain, motions, body if chain is spine else motions[chain.parent])
        return transforms

    def fk(self, chain: ChainDescription, motions: Motions, carried: Matrix) -> Transforms:
        transforms = {}
        for bone in chain.bones:
            transforms[fk_control(bone)] = self.local(fk_control(bone), carried, motions[bone])
            carried = motions[bone]
        return transforms

    def ik(self, limb: ChainDescription, motions: Motions, space: Matrix, curl: float = 1.0) -> Transforms:
        """`space` is the motion of the goal's parent, and `curl` is a leg's setting. The foot's roll has to be 0."""
        goal, pole, swing = limb.control(), limb.control("pole"), limb.mechanism("swing")
        end = limb.joints[limb.ik_bones]
        place = motions[end] @ self._rest[end].translation
        if limb.has_end:
            transforms = {goal: self.local(goal, space, motions[end])}
        else:
            transforms = {goal: Matrix.Translation((space @ self._rest[goal]).inverted() @ place)}
        frame = motions[limb.parent] @ self._rest[swing]
        frame @= _Y.rotation_difference(frame.inverted() @ place).to_matrix().to_4x4()
        hinge = (frame.inverted() @ motions[limb.bones[0]] @ self._rest[swing]).col[0]
        carried = frame @ Matrix.Rotation(math.atan2(-hinge.z, hinge.x), 4, "Y") @ self._inverse[swing]
        transforms[pole] = Matrix.Translation(self.local(pole, frame @ self._inverse[swing], carried).translation)
        lift = transforms[goal].translation.z / (CURL_HEIGHT * self._lengths[swing])
        for bone in limb.bones[: limb.ik_bones]:
            uncurl = Matrix.Rotation(-limb.curl.get(bone, 0) * curl * min(max(lift, 0), 1), 4, "X")
            transforms[ik_control(bone)] = uncurl @ self.local(ik_control(bone), carried, motions[bone])
            carried = motions[bone]
        return transforms
