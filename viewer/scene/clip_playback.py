"""Converts the rig's poses to what the renderer needs. Only a sample of the skin is moved here."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats, places_of
from beastwright.rig.motion.travel_path import HeightField
from beastwright.rig.skeleton import WorldPose
from beastwright.viewer.scene.bounds import contact_of, outline_of
from beastwright.viewer.scene.model import RenderModel, RenderPose

_SAMPLE = 2500  # vertices


@dataclass(frozen=True, eq=False)
class BakedClip:
    """A clip that has been solved ahead, so that many can play at once. It is in metres, and fits any of the models."""

    skin_matrices: NDArray[np.float32]
    """The shape is (frames, j, 3, 4). The last frame is left out, because it equals the first."""
    seconds: float

    @property
    def nbytes(self) -> int:
        return self.skin_matrices.nbytes


class ClipPlayer:
    def __init__(self, model: RenderModel, loop: BakedClip) -> None:
        self._matrices, self.seconds = in_model_space(loop.skin_matrices, model.middle, model.metres), loop.seconds
        every = len(model.low_lod.vertices) // 300 + 1
        frames = self._matrices[:: max(len(self._matrices) // 6, 1)]
        points = np.vstack([model.low_lod.skinned(skin_matrices, every) for skin_matrices in frames])
        self._still = RenderPose(self._matrices[0], outline_of(points), contact_of(points, touching=False))

    @property
    def outline(self) -> Floats:
        return self._still.outline

    def at(self, seconds: float) -> RenderPose:
        frame, part = divmod(seconds / self.seconds * len(self._matrices), 1)
        before, after = (self._matrices[(int(frame) + step) % len(self._matrices)] for step in (0, 1))
        return RenderPose(before + (after - before) * np.float32(part), self._still.outline, self._still.contact)


def in_model_space(skin_matrices: Floats, middle: Floats, metres: float) -> NDArray[np.float32]:
    shifts = (skin_matrices[..., 3] + skin_matrices[..., :3] @ middle - middle) / metres
    return np.concatenate([skin_matrices[..., :3], shifts[..., None]], axis=-1).astype(np.float32)


def pose_model(model: RenderModel, world_pose: WorldPose, level: bool = True) -> RenderPose:
    """Over a floor that is not `level`, the shadow has no dark spots where the feet would meet it."""
    assert model.rig
    posed = posed_by(model, model.rig.skeleton.skin_matrices(world_pose), level)
    return replace(posed, morphs=world_pose.morphs, face_turns=world_pose.face_turns)


def posed_by(model: RenderModel, matrices_in_metres: Floats, level: bool = True) -> RenderPose:
    skin_matrices = in_model_space(matrices_in_metres, model.middle, model.metres)
    points = model.low_lod.skinned(skin_matrices, max(len(model.low_lod.vertices) // _SAMPLE, 1))
    outline = outline_of(points[::2])
    x, _, z = ((outline.min(axis=0) + outline.max(axis=0)) / 2).tolist()
    return RenderPose(skin_matrices, outline, contact_of(points - (x, 0, z), level), (x, 0, z))


def pose_travelling(model: RenderModel, values: Floats, ground: HeightField | None = None) -> RenderPose:
    """The creature stays on the spot, and the floor moves as the root would have."""
    assert model.rig
    values, root, turn = values.copy(), model.rig.index["root"], model.rig.index["root_turn"]
    yaw = float(values[turn, 1])
    origin = complex(places_of(values[root]) + places_of(model.middle) * np.exp(1j * yaw)) / model.metres
    values[root, ::2], values[turn, 1] = 0, 0
    hills = ground.waves * (model.metres, model.metres, 1, 1 / model.metres) if ground else None
    posed = pose_model(model, model.rig.world_pose(values), level=ground is None)
    return replace(posed, travel=(origin.imag, origin.real, math.cos(yaw), math.sin(yaw)), hills=hills)
