"""Pairs the vertices of a generated skin with their mirror images."""

import numpy as np
from numpy.typing import NDArray

from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.mesh import Mesh
from beastwright.core.triangles import quads_of
from beastwright.core.vectors import Ints
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights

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


def first_of_pairs(mirrors: Ints) -> NDArray[np.bool_]:
    """Mark every vertex but those that are the mirror image of an earlier one."""
    return np.asarray((mirrors < 0) | (mirrors >= np.arange(len(mirrors))))


def with_mirror_images(weights: Weights, mirrors: Ints, skeleton: Skeleton) -> Weights:
    """Return every vertex's weights, given those of the `first_of_pairs`."""
    firsts = first_of_pairs(mirrors)
    rows, images = firsts.cumsum() - 1, np.flatnonzero(~firsts)
    rows[images] = rows.take(mirrors.take(images))
    values = weights.values.take(rows, axis=0)
    rows[images] += len(weights.joints)
    return Weights(np.concatenate([weights.joints, skeleton.twins.take(weights.joints)]).take(rows, axis=0), values)
