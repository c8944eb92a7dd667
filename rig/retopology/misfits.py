"""Finds the skin that does not fit the sculpt: creases that the sculpt lacks, and parts that it lacks."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.vectors import Floats, dot
from beastwright.rig.retopology.quad_graph import QuadGraph, turned
from beastwright.rig.retopology.rays import Mask
from beastwright.rig.retopology.registration import Registration
from beastwright.rig.retopology.sculpt import Samples

ON_IT = 0.004
"""A point within this fraction of the sculpt's size lies on it."""
FAR = 0.05
"""A point that is further from it than this fraction has nothing to do with it."""
_IN_THE_OPEN, _SQUASHED = 0.45, 0.8  # These are fractions of the sky, and of the skin's own thickness.
_CREASED, _THICK = 0.6, 0.04  # On a part this thick, a normal with a lower cosine to the sculpt's is in a crease.
_CROWDED, _SURROUNDINGS = 0.55, 16  # A crowded quad has grown this much less than those so many rounds about it.
_LARGEST_FLATTENED = 0.03  # Skin that stands off is flattened, up to this fraction of the whole in one place.


class Misfits(NamedTuple):
    creases: Mask
    crowded: Mask
    """Their quads are squeezed, against those round them."""
    small: Mask
    """These stand off the sculpt, as an ear that it lacks does."""
    large: Mask
    """These do too, but there are too many of them together to flatten, as in a wing."""


def misfits(registration: Registration, points: Floats, free: Mask, samples: Samples) -> Misfits:
    """Only the `free` vertices can be misfits."""
    graph, size, surface = registration.graph, registration.size, registration.surface(points)
    gaps, nearest = KDTree(samples.points, balanced_tree=False).query(surface, eps=0.1)
    heights = dot(surface - samples.points[nearest], samples.normals[nearest])
    askew = dot(graph.normals(points), samples.normals[nearest]) < _CREASED
    creased = free & askew & (samples.widths[nearest] > _THICK * size) & (heights < ON_IT * size)
    thick = (samples.widths[nearest] > _THICK * size / 2)[graph.quads].all(axis=1)
    creased[graph.quads[graph.folded(points) & thick]] = True
    astray = free & (gaps > ON_IT * size + np.sqrt(samples.area))
    around = free & graph.grown(astray)
    regions, areas = graph.regions(around), graph.areas(points)
    large = (np.bincount(regions, areas * astray) > _LARGEST_FLATTENED * areas[free].sum())[regions]
    growth = np.log((areas + 1e-30) / (graph.areas(registration.rest) + 1e-30))
    crowded = growth - graph.smoothed(growth, _SURROUNDINGS) < np.log(_CROWDED)
    return Misfits(free & graph.grown(creased) & ~large, free & crowded, around & ~large, astray & large)


def left_out(graph: QuadGraph, rest: Floats, skin: Mask, samples: Samples, size: float) -> Mask:
    """Return the skin that a sculpt of only part of the creature, such as its head, does not come near."""
    gaps = np.asarray(KDTree(rest).query(samples.points[::20], eps=0.2)[0])
    if np.percentile(gaps, 98) > FAR * size:  # What is far from the skin may be a limb that is held another way.
        return np.zeros(graph.count, bool)
    gaps = np.asarray(KDTree(samples.points[::5]).query(rest, eps=0.5)[0])
    away = skin & (gaps > 0.4 * FAR * size)
    regions = graph.regions(away)
    return np.asarray(away & (np.bincount(regions, away & (gaps > 3 * FAR * size)) > 0)[regions])


def pressed(graph: QuadGraph, bind: Floats, blended: Floats, skin: Mask) -> Mask:
    """Return the skin that only a pose hides or squashes, as a sitting thigh does the belly.

    `blended` has each vertex's matrix (v, 3, 4) in that pose.
    """
    hidden = ~graph.exposed(turned(blended[..., :3], bind) + blended[..., 3], skin)
    squashed = np.linalg.svd(blended[..., :3], compute_uv=False)[:, -1] < _SQUASHED
    return skin & ((hidden & graph.exposed(bind, skin, _IN_THE_OPEN)) | squashed)
