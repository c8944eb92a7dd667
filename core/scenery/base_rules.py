"""Decides whether a part of a mesh is a base that the rest stands on.

Taking part of an animal for a base is worse than missing a base. So a base needs a convex outline, one figure over it,
and a sign that no animal has: it is machined, or it is a sheet of ground, or the figure stands on it by its feet.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree

from beastwright.core.scenery.clusters import clusters_of
from beastwright.core.scenery.piece import Kind
from beastwright.core.scenery.plan_view import Outline, plan_axes
from beastwright.core.scenery.surface import AreaSamples
from beastwright.core.vectors import Floats, Ints

LEVEL = 0.995
"""A face is level if its normal has this cosine with the vertical."""
_EXACTLY_LEVEL = 0.9999
_SURER = 1.5  # A score is so much higher if the top is exact.
_FEWEST_POINTS, _BASE_POINTS, _HULL_POINTS, _FIGURE_POINTS = 40, 2000, 500, 6000
# These are fractions of the base's length, width or area.
_CONVEX, _CONVEX_TOP, _FILLED, _NARROWEST, _EXPOSED = 0.85, 0.75, 0.85, 0.12, 0.2
_DEEPEST_HOLLOW, _DEEPEST_STABLE_HOLLOW = 0.08, 0.16
_TOP_THICKNESS, _UNDERSIDE_THICKNESS = 0.003, 0.02
_LEAST_TOP, _LEAST_UNDERSIDE, _OPEN = 0.08, 0.5, 0.3
_SLAB, _THIN, _GROUND, _SQUAT = 0.06, 0.12, 0.3, 0.7
# These are fractions of the figure's size, area or shadow.
_SHORTEST, _SHORTEST_ROUGH, _WIDE, _VAST = 0.25, 0.4, 1.2, 2.0
_SMALLEST, _SMALLEST_ROUGH = 0.035, 0.08
_LOWEST, _UPRIGHT = 0.05, 0.3
_OVER, _LEAPING, _HOVERING, _SOLE = 0.1, 0.35, 0.5, 0.04
_ONE_FIGURE, _LEAD, _GAP = 0.55, 1.4, 0.06
_MOST_SUNK, _MOST_HANGING, _MOST_OVERTOPPED, _SADDLE, _BLOCKY = 0.3, 0.06, 0.6, 0.1, 0.7
_ON_FEET, _OVERHANGING = 0.35, 0.8
_CELLS = 40  # across the figure


class BaseShape(NamedTuple):
    outline: Outline
    height: float
    top: Outline | None
    """A machined base has a flat top."""
    exact: bool
    """That top was modelled, and has no noise."""
    exposed: float
    """This much of its outline faces up."""
    filled: float
    sheet: bool
    """It has no underside."""
    flat_underside: bool

    @property
    def stable(self) -> bool:
        return self.sheet or self.flat_underside

    @property
    def squat(self) -> bool:
        return self.height < _SQUAT * self.outline.width

    @property
    def planar(self) -> bool:
        return self.height < _TOP_THICKNESS * self.outline.length

    @property
    def plausible(self) -> bool:
        return (
            self.outline.convexity > _CONVEX
            and self.outline.width > _NARROWEST * self.outline.length
            and self.filled > _FILLED
            and self.exposed > _EXPOSED
            and (self.squat or self.top is not None)
        )


class Stance(NamedTuple):
    size: float
    height: float
    middle: Floats
    share: float
    """The figure has this much of all the surface that is not the base."""
    largest: bool
    """It is clearly larger than anything else there."""
    clearance: float
    sunk: float
    """This much of its surface is well under the base's top."""
    hanging: float
    """This much of its surface is lower than all of the base."""
    overtopped: float
    """The base rises beside this much of its height."""
    contacts: int
    contact: float
    """It touches the base with this much of the area of its shadow."""
    blocky: bool
    """It is made of boxes, so its own parts look machined."""

    @property
    def on_feet(self) -> bool:
        return self.contacts > 1 and self.contact < _ON_FEET


class Verdict(NamedTuple):
    kind: Kind
    score: float
    """Of several bases, the one with the highest is taken."""
    figure: AreaSamples
    flat: bool
    """The top is exactly one plane."""
    certain: bool
    """It would be a base even if its underside showed nothing."""
    on_feet: bool


def judge(base: AreaSamples, rest: AreaSamples, up: Floats, shells: Ints | None) -> Verdict | None:
    """`shells` labels each face with its piece, if the base is one of those pieces and needs no cut."""
    if min(len(base.points), len(rest.points)) < _FEWEST_POINTS:
        return None
    even, separate = base.evenly(_BASE_POINTS), shells is not None
    section = 0.0 if separate else abs(float(rest.areas @ (rest.normals @ up)))
    shape = _shape_of(even, up, section, None if separate else rest.outward)
    if not shape.plausible:
        return None
    plain = _hollow(even) < (_DEEPEST_STABLE_HOLLOW if shape.stable else _DEEPEST_HOLLOW) * shape.outline.width
    # The level patch at the top of a rock is no machined top, so the base is also tried as if it had none.
    shapes = [shape] if shape.top else []
    if plain and shape.squat:
        shapes.append(shape._replace(top=None, exact=False))
    if not shapes:
        return None
    figure, rival = _figure_in(rest, shells)
    if len(figure.points) < _FEWEST_POINTS:
        return None
    stance = _stance_of(figure, rest.area, rival, base, up, not separate)
    for each in shapes:
        if _stands_over(stance, each, separate) and _is_no_animal(stance, each, separate):
            score = (each.top or each.outline).area * figure.area * (_SURER if each.exact else 1)
            certain = stance.on_feet or (each.top is not None and not each.planar)
            return Verdict(_kind_of(each, stance), score, figure, each.exact, certain, stance.on_feet)
    return None


def _kind_of(shape: BaseShape, stance: Stance) -> Kind:
    outline = shape.outline
    thin = shape.height < (_GROUND if shape.sheet and not shape.top else _SLAB) * outline.width
    floor = shape.planar or (thin and outline.width > _WIDE * stance.size)
    return "floor" if floor else "plinth"


def _stands_over(stance: Stance, shape: BaseShape, separate: bool) -> bool:
    top, size, machined = shape.top or shape.outline, stance.size, shape.top is not None and shape.stable
    plain = machined and shape.squat and not stance.blocky
    like_saddle = stance.contacts == 1 and top.length < size / _VAST and stance.overtopped > _SADDLE
    like_torso = stance.blocky and shape.height > _GROUND * shape.outline.width and not stance.on_feet
    among_props = shape.stable and (
        (machined and stance.largest and top.length > size) or (not separate and top.width > _VAST * size)
    )
    squashed_sole = shape.planar and not (separate or shape.sheet) and top.width < size
    mounted = shape.exact and not stance.blocky and stance.overtopped < _SADDLE and stance.clearance < _SOLE * size
    return (
        not (like_saddle or like_torso or squashed_sole)
        and top.length > (_SHORTEST if plain else _SHORTEST_ROUGH) * size
        and top.area > (_SMALLEST if machined else _SMALLEST_ROUGH) * size**2
        and top.beyond(stance.middle) < (_LEAPING if mounted else _OVER) * size * machined
        and stance.height > _LOWEST * size
        and stance.clearance < _HOVERING * size
        and stance.sunk < _MOST_SUNK
        and stance.overtopped < _MOST_OVERTOPPED
        and stance.hanging < _MOST_HANGING
        and (stance.share > _ONE_FIGURE or among_props)
    )


def _is_no_animal(stance: Stance, shape: BaseShape, separate: bool) -> bool:
    width, size = shape.outline.width, stance.size
    thin, low = (shape.height < limit * width for limit in (_THIN, _GROUND))
    small_contact, upright = stance.contact < _ON_FEET, stance.height > _UPRIGHT * size
    distinct = stance.contact < _OVERHANGING or upright
    large = size > shape.outline.length / _VAST  # A head is smaller than this, beside the body that lies under it.
    if shape.top and shape.stable:
        return distinct or separate or shape.exact or width > size
    if not shape.stable:
        return small_contact and stance.contacts > 2 and large and (low or separate)
    return (
        (shape.sheet and low and distinct and width > size)
        or (thin and (small_contact or upright))
        or (small_contact and (stance.contacts > 1 or large))
        or (separate and shape.flat_underside and large)
    )


def _shape_of(base: AreaSamples, up: Floats, section: float, outward: float | None) -> BaseShape:
    """The points must stand for equal areas. `section` is the area of the cut through the figure.

    `outward` is the sign that makes the normals point out. A separate piece may be wound either way.
    """
    plan, heights, cosines = base.points @ plan_axes(up).T, base.points @ up, base.normals @ up
    outline = Outline.of(plan)
    shares = cosines * base.areas / max(outline.area, 1e-12)
    shares *= outward or np.sign(shares.sum()) or 1
    upper, lower = float(shares.clip(0).sum()), float(-shares.clip(None, 0).sum())
    low, high = np.quantile(heights, (0.005, 0.995))
    on_top = (np.abs(cosines) > LEVEL) & (heights > high - _TOP_THICKNESS * outline.length)
    flat = on_top.sum() >= _FEWEST_POINTS and np.abs(shares[on_top]).sum() > _LEAST_TOP
    top = Outline.of(plan[on_top]) if flat else None
    top = top if top and top.convexity > _CONVEX_TOP else None
    under = np.abs(shares[heights < low + _UNDERSIDE_THICKNESS * outline.length]).sum()
    return BaseShape(
        outline,
        float(high - low),
        top,
        bool(top and np.quantile(np.abs(cosines[on_top]), 0.2) > _EXACTLY_LEVEL),
        upper,
        upper + section / max(outline.area, 1e-12) if lower < _OPEN else lower,
        lower < _OPEN,
        bool(under > _LEAST_UNDERSIDE),
    )


def _hollow(base: AreaSamples) -> float:
    """Return how far inside its convex hull the surface lies, leaving out the deepest sixth of it."""
    points = base.points[:: len(base.points) // _HULL_POINTS]
    planes = ConvexHull(points, qhull_options="QJ").equations
    return float(np.quantile(-(points @ planes[:, :3].T + planes[:, 3]).max(axis=1), 5 / 6))


def _figure_in(rest: AreaSamples, shells: Ints | None) -> tuple[AreaSamples, float]:
    """Return the largest cluster, which leaves out the props and the peaks of the ground, and the next one's area."""
    step = len(rest.points) // _FIGURE_POINTS + 1
    rest = rest.taking(slice(None, None, step))._replace(areas=rest.areas[::step] * step)
    gap = np.sqrt(rest.area) * max(_GAP, 3 / np.sqrt(len(rest.points)))
    labels = clusters_of(rest.points, gap, None if shells is None else shells[rest.faces])
    chosen = labels == np.bincount(labels).argmax()
    return rest.taking(chosen), float(np.bincount(labels, rest.areas * ~chosen).max())


def _stance_of(figure: AreaSamples, all_area: float, rival: float, base: AreaSamples, up: Floats, cut: bool) -> Stance:
    axes, size, heights = plan_axes(up), figure.size, figure.points @ up
    plan, base = figure.points @ axes.T, base.taking(slice(None, None, len(base.points) // _FIGURE_POINTS + 1))
    gaps, nearest = KDTree(base.points @ axes.T).query(plan, 6)
    clearances = heights - (base.points @ up)[nearest].max(axis=1)
    over = np.asarray(gaps)[:, 0] < max(_OVER * size, 2 * np.sqrt(np.median(base.areas)))
    lowest = max(float(clearances[over].min(initial=size)), 0)
    cells = ((plan - plan.min(axis=0)) * (_CELLS / size)).astype(int) + 1
    shadow, soles = np.zeros((2, *cells.max(axis=0) + 2), bool)
    shadow[tuple(cells.T)], soles[tuple(cells[over & (clearances < lowest + _SOLE * size)].T)] = True, True
    shadow, soles = (ndimage.binary_fill_holes(each | ndimage.binary_closing(each)) for each in (shadow, soles))
    cosines, cell = figure.normals @ up, (size / _CELLS) ** 2
    section = abs(float(figure.areas @ cosines)) / (cell * shadow.sum()) if cut else 0.0
    shadow, soles, cosines = ndimage.binary_dilation(shadow), ndimage.binary_dilation(soles), np.abs(cosines)
    return Stance(
        size,
        float(np.ptp(heights)),
        axes @ figure.centre,
        figure.area / all_area,
        figure.area > _LEAD * rival,
        lowest,
        float(figure.areas[over & (clearances < -_SOLE * size)].sum()) / figure.area,
        float(figure.areas[heights < (base.points @ up).min() - _SOLE * size].sum()) / figure.area,
        float(((base.points @ up).max() - heights.min()) / max(np.ptp(heights), 1e-12)),
        ndimage.label(soles, np.ones((3, 3)))[1],
        max(float(ndimage.binary_fill_holes(soles).sum() / shadow.sum()), section),
        bool(figure.areas[(cosines > LEVEL) | (cosines < 1 - LEVEL)].sum() > _BLOCKY * figure.area),
    )
