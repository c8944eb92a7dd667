"""A creature as plain arrays, ready to draw. Workers make these; only the renderer touches OpenGL."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats

FLOOR_REACH = 0.66
"""Half the side of the square of floor that the contact shadow covers."""


@dataclass(frozen=True, eq=False)
class Triangles:
    vertices: NDArray[np.float32]
    """(v, 9): position, normal, linear colour."""
    faces: NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Model:
    """Posed, centred over the origin, and scaled so that its longest side is 1."""

    surface: Triangles
    rough: Triangles | None
    """A draft's stand-in, with a third of the triangles, for slow drivers while the view moves."""
    bones: Triangles | None
    outline: Floats
    """(n, 3) its outermost points, for framing."""
    contact: NDArray[np.uint8]
    """How dark the floor is under it, with rows along z."""
    metres: float
    """The real length of one unit."""
    joints: int

    @property
    def nbytes(self) -> int:
        return sum(part.vertices.nbytes + part.faces.nbytes for part in (self.surface, self.rough, self.bones) if part)
