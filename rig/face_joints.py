"""The joints of the eyes and tongues. They move only their own shells, so the control rig's skeleton lacks them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, noun_of, numbered
from beastwright.core.anatomy.facial_features import EYES_TURN, TONGUE_TURN, Eye, FaceFeatures, eye_axes
from beastwright.core.vectors import MIRROR, Floats, length

_TONGUE_BONES = 2


class FaceChain(NamedTuple):
    chain: Chain
    """Its joints are approximate until a skin has seated the eye or the tongue."""
    control: str
    axes: Floats
    """Each of its bones turns by the control's angles about these rows (3, 3)."""
    eye: Eye | None = None


def face_chains(body: Body, faces: Sequence[FaceFeatures]) -> list[FaceChain]:
    return [each for face in faces for each in (*_eyes(body, face), *_tongue(face))]


def _eyes(body: Body, face: FaceFeatures) -> Iterator[FaceChain]:
    """An eye that is set in a torso or a limb follows several bones, and has no joint."""
    for owner in dict.fromkeys(eye.owner for eye in face.eyes):
        host, eyes = body.chains[owner], [eye for eye in face.eyes if eye.owner == owner]
        if host is not face.head and noun_of(host.name) != "stalk":
            continue
        stem = "eye" if host.name == "head" else f"{host.name.removesuffix(host.side)}_eye"
        twins = list(range(len(eyes))) if host.side else _twins(face, eyes)
        firsts = list(dict.fromkeys(min(pair) for pair in enumerate(twins)))
        for index, (eye, twin) in enumerate(zip(eyes, twins, strict=True)):
            number = firsts.index(min(index, twin)) + 1
            bone = stem + (str(number) if number > 1 else "")
            side = host.side if twin == index else "_L" if eye.side > 0 else "_R"
            joints, segment = np.array([eye.tube.globe, eye.tube.points[-1]]), len(host.bones) - 1
            chain = Chain(bone + side, ChainType.LOBE, host.name, segment, (bone,), joints, eye.tube)
            yield FaceChain(chain, face.prefix + EYES_TURN, eye_axes(eye.tube), eye)


def _twins(face: FaceFeatures, eyes: Sequence[Eye]) -> list[int]:
    """Return the index of each eye's mirror image, or its own."""
    centres = face.frame.inverse().point(np.array([eye.tube.globe for eye in eyes]))
    nearest = length(centres[:, None] * MIRROR - centres).argmin(axis=1).tolist()
    return [
        other if nearest[other] == index and eyes[index].side * eyes[other].side < 0 else index
        for index, other in enumerate(nearest)
    ]


def _tongue(face: FaceFeatures) -> Iterator[FaceChain]:
    if jaw := face.jaw:
        name = jaw.name.replace("jaw", "tongue")
        bones = numbered(f"{name.removesuffix(jaw.side)}_", _TONGUE_BONES)
        joints = np.linspace(jaw.joints[0], jaw.joints[1], _TONGUE_BONES + 1)
        chain = Chain(name, ChainType.APPENDAGE, jaw.name, 0, bones, joints, jaw.profile)
        yield FaceChain(chain, face.prefix + TONGUE_TURN, face.frame.axes / _TONGUE_BONES)
