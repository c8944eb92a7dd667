"""Cuts a figure from its base along the base's top, which may be flat or uneven. Faces are never divided."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from beastwright.core.scenery.base_rules import Verdict
from beastwright.core.scenery.clusters import shells_of
from beastwright.core.scenery.fringes import without_fringes
from beastwright.core.scenery.plan_view import plan_axes
from beastwright.core.scenery.surface import Mask, UnitSurface
from beastwright.core.skin.mesh import barycentric_matrix
from beastwright.core.vectors import Floats, Ints

_POINTS, _FEWEST_POINTS = 12_000, 30
_NODES, _ROUNDS = 28, 8
_STIFFNESS, _LIMP = 3.0, 0.1  # at the first round and at the last
_UPWARD, _GENTLE = 0.6, 0.87  # cosines between a normal and the vertical
_MARGIN, _LEAST_NOISE, _OVER_LEVEL, _BUMP = 0.15, 0.001, 0.015, 0.08  # of the figure's size
_SIGMAS = 3.0
_GROUNDED = 0.5  # A slope is ground if its area on the plate is this fraction of that over it.
_LARGE, _WHOLE = 0.1, 0.7  # of the area under the cut


def faces_under(surface: UnitSurface, shells: Ints, up: Floats, level: float, verdict: Verdict) -> Mask:
    """Return the base's faces, among those that have a shell. Most of them are under `level`."""
    heights, live, size = surface.positions @ up, shells >= 0, verdict.figure.size
    if verdict.flat:
        rises = (heights - level)[surface.faces.T].max(axis=0)
        over = rises > 0
    else:
        rises, over = _over_uneven(surface, live, up, level, verdict)
    under, over = live & ~over, live & over
    if not (under.any() and over.any()):
        return np.asarray(under)
    lower, upper = shells_of(surface, under), shells_of(surface, over)
    tall = np.zeros(upper.max() + 2, bool)
    tall[upper[over & (rises > _BUMP * size)]] = True
    tall[np.bincount(upper[verdict.figure.faces] + 1)[1:].argmax()] = True
    # A sunken foot or a hanging tail is under the cut too, but is no large piece there.
    areas = np.bincount(lower[under], surface.areas[under])
    large = areas > _LARGE * areas.sum()
    base = under & large[lower]
    if areas[large].sum() < _WHOLE * areas.sum():  # It is made of tiles or stones.
        base |= under & ~np.isin(shells, np.unique(shells[tall[upper]]))
    in_base = np.zeros(len(heights), bool)
    in_base[surface.faces[base]] = True
    attached = np.zeros_like(tall)
    attached[upper[over & in_base[surface.faces.T].any(axis=0)]] = True
    base |= (attached & ~tall)[upper]
    if verdict.flat:
        return np.asarray(base)
    return live & ~without_fringes(
        surface, live & (rises < _BUMP * size), ~base, rises, verdict.figure.outward * up, size
    )


def _over_uneven(surface: UnitSurface, live: Mask, up: Floats, level: float, verdict: Verdict) -> tuple[Floats, Mask]:
    """Return each face's height over the ground, and whether it stands out of the ground."""
    figure, axes = verdict.figure, plan_axes(up)
    size, plan = figure.size, figure.points @ axes.T
    low, high = plan.min(axis=0) - _MARGIN * size, plan.max(axis=0) + _MARGIN * size
    places, heights = (surface.positions @ axes.T - low) / (high - low), surface.positions @ up
    cosines, corners = figure.outward * (surface.crosses @ up) / (2 * surface.areas), surface.faces.T
    inside = (np.abs(places - 0.5) < 0.5).all(axis=1)
    near, centres = inside[corners].any(axis=0), heights[corners].mean(axis=0)
    upward = live & near & (cosines > _GENTLE) & (centres <= level + _OVER_LEVEL * size)
    if upward.sum() < _FEWEST_POINTS:
        return centres - level, centres > level
    samples = surface.samples(np.flatnonzero(upward), _POINTS).evenly(_POINTS // 2)
    ground, noise = _fitted((samples.points @ axes.T - low) / (high - low), samples.points @ up, _LEAST_NOISE * size)
    heights[inside] -= ground(places[inside])
    heights[~inside] -= level
    rises = heights[corners].mean(axis=0)
    over = (rises > _SIGMAS * noise) | ((rises > 0) & (cosines < _UPWARD))
    # A mound that the plate has missed slopes gently up from the ground, whereas a paw has steep sides.
    gentle = live & (cosines > _GENTLE) & (rises < _BUMP * size)
    slopes = shells_of(surface, gentle)
    grounded = np.bincount(slopes[gentle], (surface.areas * np.where(over, -_GROUNDED, 1))[gentle]) > 0
    return rises, over & ~np.append(grounded, False)[slopes]


def _fitted(places: Floats, heights: Floats, least_noise: float) -> tuple[Callable[[Floats], Floats], float]:
    """Fit a thin plate over the unit square, and return it with the points' scatter about it.

    Each round discounts the points far over it, which are on the feet, and lets it bend more.
    """
    bend, slope = (np.diff(np.eye(_NODES), order, axis=0) for order in (2, 1))
    same, basis = sparse.eye_array(_NODES), _bilinear(places)
    bending = sparse.vstack([sparse.kron(bend, same), sparse.kron(same, bend), sparse.kron(slope, slope) * 2**0.5])
    energy = bending.T @ bending * (len(places) / _NODES**2) + sparse.eye_array(_NODES**2) * 1e-9
    middle, weights = np.median(heights), np.ones(len(heights))
    for stiffness in np.geomspace(_STIFFNESS, _LIMP, _ROUNDS):
        weighted = basis.T * weights
        nodes = middle + spsolve((weighted @ basis + stiffness * energy).tocsc(), weighted @ (heights - middle))
        misses = heights - basis @ nodes
        noise = max(1.5 * float(np.median(np.abs(misses))), least_noise)
        weights = 1 / (1 + (misses.clip(0) / noise) ** 4) / (1 + np.abs(misses) / (_SIGMAS * noise))
    return lambda at: np.asarray(_bilinear(at) @ nodes), noise


def _bilinear(places: Floats) -> sparse.csr_array:
    cells, parts = np.divmod(places.clip(0, 1 - 1e-9) * (_NODES - 1), 1)
    (u, v), first = parts.T, cells.astype(int) @ (_NODES, 1)
    fractions = np.column_stack([(1 - u) * (1 - v), (1 - u) * v, u * (1 - v), u * v])
    return barycentric_matrix(first[:, None] + (0, 1, _NODES, _NODES + 1), fractions, _NODES**2)
