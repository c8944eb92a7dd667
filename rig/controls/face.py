"""The controls of the faces: a weight for each morph target, and turns for the eyes and the tongue."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.facial_features import EYES_TURN, MORPH_LABELS, TONGUE_TURN, faces_of
from beastwright.core.vectors import Floats
from beastwright.rig.controls.control import ControlRegistry, ControlType, between, both_ways
from beastwright.rig.face_joints import face_chains

_TURNS = {EYES_TURN: ("Eyes", both_ways(0.45, 0.6, 0.3)), TONGUE_TURN: ("Tongue", both_ways(1.0, 0.8, 0.6))}


class FaceControls(NamedTuple):
    head: str
    """It is empty for the face of a body with no head."""
    controls: dict[str, int]
    """The keys are the names that the first face has for them."""
    jaws: list[str]
    ears: list[str]
    axes: Floats
    """The rows (3, 3) point to its left, up and forward in the bind pose."""


class FaceRig:
    """Its controls belong to no chain, so a head that a clip must hold still keeps its face."""

    def __init__(self, registry: ControlRegistry) -> None:
        body, first = registry.body, len(registry.controls)
        features = faces_of(body)
        chains = face_chains(body, features)
        self.faces: list[FaceControls] = []
        for face in features:
            joint, controls = registry.joints(face.head or body.chains[0])[0], {}
            for word in face.morphs:
                controls[word] = registry.add(
                    None, face.prefix + word, ControlType.AMOUNT, MORPH_LABELS[word], joint, between(0, 1), space=joint
                )
            for word, (label, limits) in _TURNS.items():
                if any(each.control == face.prefix + word for each in chains):
                    name = face.prefix + word
                    controls[word] = registry.add(None, name, ControlType.ROTATE, label, joint, limits, space=joint)
            jaws, ears = (
                [chain.name for chain in (body.on(face.head, role) if face.head else body.having(role))]
                for role in (ChainType.JAW, ChainType.EAR)
            )
            self.faces.append(FaceControls(face.head.name if face.head else "", controls, jaws, ears, face.frame.axes))
        self.controls = range(first, len(registry.controls))
        numbers = {registry.controls[number].name: number for number in self.controls}
        self.morphs = [face.prefix + word for face in features for word in face.morphs]
        """These are the names of the morph targets, and of their controls."""
        self._weights = np.array([numbers[name] for name in self.morphs], int)
        bones = [each for each in chains for _ in each.chain.bones]
        self._turns = np.array([numbers[each.control] for each in bones], int)
        self._axes = np.reshape([each.axes for each in bones], (-1, 3, 3))

    def pose(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the `morphs` and the `face_turns` of a `WorldPose`."""
        return values[..., self._weights, 0], (values[..., self._turns, None, :] @ self._axes)[..., 0, :]
