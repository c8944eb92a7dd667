"""Describes an exported skeleton as JSON, from which the Blender add-on builds a control rig.

Points and directions are in the bind pose and in glTF's axes. A field that does not apply to a chain is left out.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.facial_features import MORPH_LABELS, FaceFeatures, faces_of
from beastwright.core.vectors import Floats, length
from beastwright.rig.controls.head import gaze_of
from beastwright.rig.controls.hinges import jaw_limits
from beastwright.rig.controls.legs import curl_of, sole_of
from beastwright.rig.controls.spline_ik import fold_of
from beastwright.rig.controls.torso import pivot_of
from beastwright.rig.face_joints import face_chains
from beastwright.rig.helper_joints import TWIST, helper_chains
from beastwright.rig.quaternions import IDENTITY, accumulate, from_rotvec, inverse, multiply
from beastwright.rig.rest_pose import folded_wings
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skeleton import Skeleton

VERSION = 1
_LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)
_DECIMALS = 6

_Fields = Iterator[tuple[str, dict[str, Any]]]
"""These are further fields, each with the name of its chain."""


def describe_rig(rigged: RiggedBody, skeleton: Skeleton) -> dict[str, Any]:
    """`rigged` is the whole body. `skeleton` may have gained helper and face joints, or lost joints to a cap."""
    body, whole, faces = rigged.body, rigged.skeleton, faces_of(rigged.body)
    of_faces = face_chains(body, faces)
    typed = [
        *((chain, chain.role.value) for chain in body.chains),
        *((chain, chain.style) for chain in helper_chains(body)),
        *((each.chain, "eye" if each.eye else "tongue") for each in of_faces),
    ]
    chains = {chain.name: _chain(chain, kind, skeleton) for chain, kind in typed if chain.name in skeleton.chains}
    further = _soles(body), _curls(body), _gazes(body, whole), _jaws(body), _folds(body, whole, skeleton)
    for name, fields in (each for group in further for each in group):
        chains.get(name, {}).update(fields)
    eyes = {each.chain.name: each.eye for each in of_faces if each.chain.name in chains}
    return {
        "version": VERSION,
        "root": skeleton.names[0],
        "pivot": _listed(pivot_of(body)),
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


def _soles(body: Body) -> _Fields:
    """A foot rolls about `roll_axis`, over its `toe` and its `heel`."""
    for leg in body.having(ChainType.LEG):
        ankle, (axis, toe, heel) = leg.joints[-2], sole_of(leg)
        yield leg.name, {"roll_axis": _listed(axis), "toe": _listed(ankle + toe), "heel": _listed(ankle + heel)}


def _curls(body: Body) -> _Fields:
    """As a foot lifts, each of these joints of its leg bends by so many radians about its X axis."""
    for leg in body.having(ChainType.LEG):
        angles = zip(leg.joint_names[:-2], _listed(curl_of(leg)[:-1]), strict=True)
        yield leg.name, {"curl": {joint: angle for joint, angle in angles if angle}}


def _gazes(body: Body, whole: Skeleton) -> _Fields:
    for head in body.having(ChainType.HEAD):
        yield head.name, {"look": _listed(head.joints[0] + gaze_of(body, whole, head))}


def _jaws(body: Body) -> _Fields:
    """A jaw turns about its X axis between these radians, from shut to its widest."""
    for jaw in body.having(ChainType.JAW):
        yield jaw.name, {"limits": _listed(np.array(jaw_limits(jaw)))}


def _folds(body: Body, whole: Skeleton, skeleton: Skeleton) -> _Fields:
    """A wing folds by a quaternion for each bone, in the bone's own axes."""
    folded = np.tile(IDENTITY, (len(whole.names), 1))
    for chain in body.chains:
        if chain.folded is None:
            continue
        own, turns = whole.chains[chain.name][:-1], from_rotvec(fold_of(body, whole, chain))
        folded[own] = multiply(folded[whole.parents[own[0]]], accumulate(turns))
        if joints := skeleton.chains.get(chain.name):
            bones = joints[:-1]
            kept = [whole.names.index(skeleton.names[joint]) for joint in (skeleton.parents[bones[0]], *bones)]
            turns = multiply(inverse(folded[kept[:-1]]), folded[kept[1:]])
            turns[:, :3] = (turns[:, None, :3] @ skeleton.bind[bones, :3, :3])[:, 0]
            yield chain.name, {"fold": _listed(turns)}
    for name in folded_wings(body):
        yield name, {"rests_folded": True}


def _face(face: FaceFeatures, eyes: list[str]) -> dict[str, Any]:
    return {
        "head": face.head.name if face.head else "",
        "eyes": eyes,
        "morphs": {face.prefix + word: MORPH_LABELS[word] for word in face.morphs},
    }


def _listed(values: Floats) -> Any:
    return (np.round(values, _DECIMALS) + 0.0).tolist()
