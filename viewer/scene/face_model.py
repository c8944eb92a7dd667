"""Scales a face's morph targets and joints to a model's space."""

from dataclasses import replace

import numpy as np

from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats
from beastwright.rig.face_skin import FaceSkin


def face_in_model_space(face: FaceSkin, middle: Floats, metres: float) -> FaceSkin:
    def scaled(morph: Morph) -> Morph:
        normals = None if morph.normal_offsets is None else morph.normal_offsets.astype(np.float32)
        return morph._replace(offsets=(morph.offsets / metres).astype(np.float32), normal_offsets=normals)

    chains = tuple(replace(chain, joints=(chain.joints - middle) / metres) for chain in face.chains)
    return FaceSkin(tuple(map(scaled, face.morphs)), chains, face.bones)
