"""Gives a cage its morph targets, and binds its eyeballs and tongues to their joints."""

from dataclasses import replace

import numpy as np

from beastwright.core.anatomy.facial_features import faces_of
from beastwright.core.skin.cage.builder import CENTRE
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.morphs.eyes import eye_offsets, seated_eyes
from beastwright.core.skin.morphs.muzzle import MuzzleMorphs, tongue_vertices
from beastwright.core.skin.morphs.ornaments import ornament_offsets
from beastwright.core.skin.morphs.torso import torso_offsets
from beastwright.core.vectors import smoothstep
from beastwright.rig.face_joints import face_chains
from beastwright.rig.face_skin import FaceSkin, sparse_morph

_TONGUE_ROOT = 0.3  # A tongue's first joint is this far along it.


def build_face_skin(cage: Cage) -> FaceSkin:
    body, quads, faces, morphs = cage.body, cage.quads, faces_of(cage.body), []
    seated = seated_eyes(quads)
    for face in faces:
        offsets = eye_offsets(quads, face, seated) | ornament_offsets(body, quads, face)
        offsets |= MuzzleMorphs(body, quads, face).offsets() if face.head else {}
        offsets |= {} if face.prefix else torso_offsets(body, quads)
        morphs += [sparse_morph(face.prefix + name, offsets[name]) for name in face.morphs]
    bones, chains, first = np.full(len(quads.table), -1.0), [], 0
    for chain, _, _, eye in face_chains(body, faces):
        if eye:
            tube, vertices, _ = seated[eye.owner, eye.rank]
            joints, bones[vertices] = np.array([tube.globe, tube.points[-1]]), first
        else:
            vertices = tongue_vertices(body, quads, chain.parent or "")
            centres = quads.table[vertices, CENTRE]
            along = (centres - chain.joints[0]) @ (chain.joints[-1] - chain.joints[0])
            root, tip, along = centres[along.argmin()], centres[along.argmax()], (along - along.min()) / np.ptp(along)
            joints = np.linspace(root + _TONGUE_ROOT * (tip - root), tip, len(chain.joints))
            bones[vertices] = first + (len(chain.bones) - 1) * smoothstep(0.4, 0.9, along)
        chains.append(replace(chain, joints=joints))
        first += len(chain.bones)
    return FaceSkin(tuple(morphs), tuple(chains), bones)
