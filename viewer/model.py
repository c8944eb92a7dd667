"""A creature as plain arrays, ready to draw. Workers make these; only the renderer touches OpenGL."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import Floats, Ints
from beastwright.rig.controls.rig import Rig

FLOOR_REACH = 0.66
"""Half the side of the square of floor that the contact shadow covers."""
LAYOUT = (3, 3, 3, 4, 4)
"""Position; normal; linear colour; place in the pattern and its cut; solid marking, gloss, daylight and part."""


@dataclass(frozen=True, eq=False)
class Triangles:
    vertices: NDArray[np.float32]
    """(v, 17), in the groups that `LAYOUT` gives."""
    faces: NDArray[np.uint32]
    skin: NDArray[np.float32] | None = None
    """(v, 8) four joints and their weights, on a model that can be posed."""

    @property
    def parts(self) -> Ints:
        """Each vertex's index into `Model.parts`."""
        return self.vertices[:, -1].astype(int)


@dataclass(frozen=True, eq=False)
class Landmark:
    """Where a part of the genome is on the posed model."""

    part: str
    side: str
    points: Floats
    """(n, 3) its centre line, from its root."""
    radius: float


@dataclass(frozen=True, eq=False)
class Model:
    """Centred over the origin, and scaled so that its longest side is 1.

    With a rig it is in its bind pose, for the GPU to pose. Without one it is already in its resting pose.
    """

    surface: Triangles
    rough: Triangles | None
    """A draft's stand-in, with a quarter of the triangles, for slow drivers while the view moves."""
    bones: Triangles | None
    outline: Floats
    """(n, 3) its outermost points, for framing."""
    contact: NDArray[np.uint8]
    """How dark the floor is under it, with rows along z."""
    metres: float
    """The real length of one unit."""
    joints: int
    middle: Floats
    """Where the model's origin is, in metres."""
    parts: tuple[str, ...]
    """The keys of the genome's parts that show, sorted."""
    landmarks: tuple[Landmark, ...]
    pattern: str | None
    """The pattern that the shader must draw, if the surface's colours do not hold it."""
    ink: Floats
    rig: Rig | None = None

    @property
    def nbytes(self) -> int:
        return sum(part.vertices.nbytes + part.faces.nbytes for part in (self.surface, self.rough, self.bones) if part)
