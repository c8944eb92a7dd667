"""Pairs the vertices of a generated skin with their mirror images."""

import numpy as np

from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.mesh import Mesh
from beastwright.core.triangles import quads_of
from beastwright.core.vectors import Ints

_SAME = 1e-7  # This is a fraction of the width.


def skin_mirrors(cage: Cage, mesh: Mesh) -> Ints:
    """Return each vertex's mirror image, which is itself on the midline. `mesh` is the cage at any level.

    Shells have -1, and so does all of a skin that is not symmetric, as one that is wrapped onto a sculpt may be.
    """
    if cage.body.symmetric and cage.quads.skin_faces % 2 == 0:
        mirrors, x = cage.quads.mirror_images(quads_of(mesh.faces)), np.ascontiguousarray(mesh.positions[:, 0])
        if np.abs(x + x.take(mirrors)).max(where=mirrors >= 0, initial=0) < _SAME * np.abs(x).max():
            return mirrors
    return np.full(len(mesh.positions), -1)
