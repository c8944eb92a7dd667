"""A posture, in the form that the renderer needs. The GPU moves the skin, and only a sample of it is moved here."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats
from beastwright.rig.skeleton import Posture
from beastwright.viewer.extent import contact_of, outline_of
from beastwright.viewer.model import Model, Triangles

_SAMPLE = 2500  # vertices


@dataclass(frozen=True, eq=False)
class Posed:
    """In the model's space."""

    moves: NDArray[np.float32]
    """(j, 3, 4)"""
    outline: Floats
    contact: NDArray[np.uint8]
    under: Floats
    """The point of the floor that the contact shadow is centred on."""


def pose_model(model: Model, posture: Posture) -> Posed:
    assert model.rig
    moves = model.rig.skeleton.moves(posture)
    moves[..., 3] = (moves[..., 3] + moves[..., :3] @ model.middle - model.middle) / model.metres
    points = skinned(model.surface, moves, max(len(model.surface.vertices) // _SAMPLE, 1))
    outline = outline_of(points[::2])
    under = (outline.min(axis=0) + outline.max(axis=0)) / 2 * (1, 0, 1)
    return Posed(moves.astype(np.float32), outline, contact_of(points - under), under)


def skinned(surface: Triangles, moves: Floats, every: int = 1) -> Floats:
    """The posed positions of every so many vertices."""
    assert surface.skin is not None
    skin, points = surface.skin[::every], surface.vertices[::every, :3]
    blends = (skin[:, None, 4:] @ moves.astype(np.float32).reshape(-1, 12)[skin[:, :4].astype(int)]).reshape(-1, 3, 4)
    positions: Floats = np.einsum("vij,vj->vi", blends[:, :, :3], points) + blends[:, :, 3]
    return positions
