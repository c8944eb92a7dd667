"""Describes an exported skeleton as JSON, from which the Blender add-on builds a control rig.

Points and directions are in the bind pose and in glTF's axes. A field that does not apply to a chain is left out.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.facial_features import MORPH_LABELS, FaceFeatures, faces_of
from beastwright.core.vectors import Floats, dot, length
from beastwright.rig.controls.control import ControlType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.face_joints import face_chains
from beastwright.rig.helper_joints import TWIST, helper_chains
from beastwright.rig.quaternions import inverse, multiply, to_vectors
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
    body, rig, faces = rigged.body, rigged.control_rig, faces_of(rigged.body)
    of_faces = face_chains(body, faces)
    typed = [
        *((chain, chain.role.value) for chain in body.chains),
        *((chain, chain.style) for chain in helper_chains(body)),
        *((each.chain, "eye" if each.eye else "tongue") for each in of_faces),
    ]
    chains = {chain.name: _chain(chain, kind, skeleton) for chain, kind in typed if chain.name in skeleton.chains}
    further = _soles(body, rig), _curls(body, rig), _gazes(rig), _jaws(body, rig), _folds(body, rig, skeleton)
    for name, fields in (each for group in further for each in group):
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


def _soles(body: Body, rig: ControlRig) -> _Fields:
    """A foot rolls about `roll_axis`, over its `toe` and its `heel`."""
    for leg, axis, toe, heel in zip(body.having(ChainType.LEG), *rig.legs.soles, strict=True) if rig.legs else ():
        ankle = leg.joints[-2]
        yield leg.name, {"roll_axis": _listed(axis), "toe": _listed(ankle + toe), "heel": _listed(ankle + heel)}


def _curls(body: Body, rig: ControlRig) -> _Fields:
    """As a foot lifts, each of these joints of its leg bends by so many radians about its X axis."""
    values, whole = rig.bind_values(), rig.skeleton
    values[rig.legs.curls if rig.legs else [], 0] = 1
    for leg in body.having(ChainType.LEG):
        bones = rig.limbs[leg.name].bones
        angles = dot(to_vectors(rig.flex(values, leg.name)), whole.bind[bones, :3, 0])
        yield leg.name, {"curl": {whole.names[b]: each for b, each in zip(bones, _listed(angles), strict=True) if each}}


def _gazes(rig: ControlRig) -> _Fields:
    for head in rig.heads:
        yield head.chain, {"look": _listed(rig.skeleton.positions[head.joint] + head.gaze)}


def _jaws(body: Body, rig: ControlRig) -> _Fields:
    """A jaw turns about its X axis between these radians, from shut to its widest."""
    for jaw, control in zip(body.having(ChainType.JAW), rig.jaws, strict=True):
        yield jaw.name, {"limits": _listed(rig.limits[:, control, 0])}


def _folds(body: Body, rig: ControlRig, skeleton: Skeleton) -> _Fields:
    """A wing folds by a quaternion for each bone, in the bone's own axes."""
    if not body.having(ChainType.WING):
        return
    values, whole = rig.bind_values(), rig.skeleton
    of_wings = rig.of_chains(wing.name for wing in body.having(ChainType.WING))
    values[[each for each in of_wings if rig.controls[each].kind is ControlType.AMOUNT], 0] = 1
    folded = rig.world_pose(values)
    for chain in body.chains:
        if chain.folded is not None and (joints := skeleton.chains.get(chain.name)):
            bones = joints[:-1]
            kept = [whole.names.index(skeleton.names[joint]) for joint in (skeleton.parents[bones[0]], *bones)]
            turns = multiply(inverse(folded.rotations[kept[:-1]]), folded.rotations[kept[1:]])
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
