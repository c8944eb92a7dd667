"""Describes an exported skeleton as JSON, from which the Blender add-on builds a control rig.

Points and directions are in the bind pose and in glTF's axes. A field that does not apply to a chain is left out.
"""

from typing import Any

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.facial_features import MORPH_LABELS, FaceFeatures, faces_of
from beastwright.core.vectors import Floats, length
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.face_joints import face_chains
from beastwright.rig.helper_joints import TWIST, helper_chains
from beastwright.rig.quaternions import inverse, multiply
from beastwright.rig.rest_pose import rest_rotations
from beastwright.rig.skeleton import Skeleton, build_skeleton

VERSION = 1
_LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)
_DECIMALS = 6


def describe_rig(body: Body, skeleton: Skeleton) -> dict[str, Any]:
    """`body` is the whole body. `skeleton` may have gained helper and face joints, or lost joints to a cap."""
    rig, faces = ControlRig(body, build_skeleton(body)), faces_of(body)
    of_faces = face_chains(body, faces)
    typed = [
        *((chain, chain.role.value) for chain in body.chains),
        *((chain, chain.style) for chain in helper_chains(body)),
        *((each.chain, "eye" if each.eye else "tongue") for each in of_faces),
    ]
    chains = {chain.name: _chain(chain, kind, skeleton) for chain, kind in typed if chain.name in skeleton.chains}
    for name, fields in (*_soles(body, rig).items(), *_gazes(rig).items(), *_folds(body, rig.skeleton, skeleton)):
        chains.get(name, {}).update(fields)
    eyes = {each.chain.name: each.eye for each in of_faces if each.chain.name in chains}
    return {
        "version": VERSION,
        "root": skeleton.names[0],
        "pivot": _listed(rig.pivot),
        "chains": [chains[name] for name in skeleton.chains],
        "faces": [
            _face(face, [name for name, eye in eyes.items() if any(eye is own for own in face.eyes)]) for face in faces
        ],
    }


def _chain(chain: Chain, kind: str, skeleton: Skeleton) -> dict[str, Any]:
    joints, profile = skeleton.chains[chain.name], chain.profile
    points = skeleton.positions[joints]
    nearest = length(((points[:-1] + points[1:]) / 2)[:, None] - profile.points).argmin(axis=1)
    fields = {
        "name": chain.name,
        "side": chain.side,
        "type": kind,
        "parent": skeleton.names[skeleton.parents[joints.start]],
        "joints": [skeleton.names[joint] for joint in joints],
        "radii": _listed(profile.radii[nearest].max(axis=1)),
    }
    if chain.role in _LIMBS:
        bones = len(joints) - 1
        has_end = chain.role is not ChainType.FINGER and skeleton.names[joints[-2]] == chain.bones[-1] + chain.side
        fields["ik_bones"] = bones - 1 if has_end and bones > 2 else bones
    if kind == "fore_twist":
        fields["twist"] = TWIST
    return fields


def _soles(body: Body, rig: ControlRig) -> dict[str, dict[str, Any]]:
    """A foot rolls about `roll_axis`, over its `toe` and its `heel`."""
    soles = zip(body.having(ChainType.LEG), *rig.legs.soles, strict=True) if rig.legs else ()
    return {
        leg.name: {"roll_axis": _listed(axis), "toe": _listed(ankle + toe), "heel": _listed(ankle + heel)}
        for leg, axis, toe, heel in soles
        for ankle in [leg.joints[-2]]
    }


def _gazes(rig: ControlRig) -> dict[str, dict[str, Any]]:
    return {head.chain: {"look": _listed(rig.skeleton.positions[head.joint] + head.gaze)} for head in rig.heads}


def _folds(body: Body, whole: Skeleton, skeleton: Skeleton) -> list[tuple[str, dict[str, Any]]]:
    """A wing folds by a quaternion for each bone, in the bone's own axes."""
    folded = whole.forward_kinematics(rest_rotations(body, whole, fold=True))
    folds = []
    for chain in body.chains:
        if chain.folded is not None and (joints := skeleton.chains.get(chain.name)):
            kept = [
                whole.names.index(skeleton.names[joint]) for joint in (skeleton.parents[joints.start], *joints[:-1])
            ]
            turns = multiply(inverse(folded.rotations[kept[:-1]]), folded.rotations[kept[1:]])
            turns[:, :3] = (turns[:, None, :3] @ skeleton.bind[joints[:-1], :3, :3])[:, 0]
            folds.append((chain.name, {"fold": _listed(turns)}))
    return folds


def _face(face: FaceFeatures, eyes: list[str]) -> dict[str, Any]:
    return {
        "head": face.head.name if face.head else "",
        "eyes": eyes,
        "morphs": {face.prefix + word: MORPH_LABELS[word] for word in face.morphs},
    }


def _listed(values: Floats) -> Any:
    return (np.round(values, _DECIMALS) + 0.0).tolist()
