"""The gaits, and the Froude laws that choose among them and set the stride.

With hip height h and speed v, creatures of any size move alike at the same Froude number, v² / gh.
"""

from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import UP, Floats, cross, places_of
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.leg_table import LegTable

_HOPPING, _PACING = 0.75, 0.75  # of the bounce and swagger genes
RUNNING, _CANTERING, _GALLOPING = 0.42, 1.5, 2.6  # Froude numbers
_LOPING = 1.1  # the Froude number at which an ape stops trotting
_SIDESTEP = 0.4  # of its stature
_DEEPEST_DROP = 0.1  # of its stature, to lengthen a step
_MOST_ALTERNATING = 8  # With more rows of legs, waves run along the body at any speed.
_NEAREST = 0.45  # A splayed foot comes no nearer to its hip than this fraction of where it stands.
REACH = 0.975
"""The fraction of its length that a planted leg is stretched to."""


class Gait(NamedTuple):
    name: str
    duty: tuple[float, float]
    """The least and most of a stride for which a foot is down."""
    across: tuple[float, float]
    """The right foot lands this fraction of a stride after the left, in the last pair and in the others."""
    ahead: float
    """This fraction of a stride separates each left foot from the one behind it."""
    springs: bool = True
    """The body is lowest over a planted foot. In a walk it vaults, and is highest there."""
    flex: float = 0.0
    """The spine bends and stretches by this many radians."""
    fling: float = 0.0
    """A swinging leg is stretched out behind or ahead by this fraction of its length."""


_TWO_LEGGED = (
    Gait("walk", (0.58, 0.7), (0.5, 0.5), 0, springs=False),
    Gait("run", (0.26, 0.42), (0.5, 0.5), 0, fling=0.2),
    Gait("hop", (0.3, 0.45), (0, 0), 0, flex=0.12),
)
_FOUR_LEGGED = (
    Gait("walk", (0.6, 0.74), (0.5, 0.5), 0.22, springs=False),
    Gait("trot", (0.34, 0.5), (0.5, 0.5), 0.5),
    Gait("pace", (0.36, 0.48), (0.5, 0.5), 0.0),
    Gait("canter", (0.33, 0.42), (0.27, 0.25), 0.3, flex=0.2, fling=0.12),
    Gait("gallop", (0.2, 0.27), (0.1, 0.11), 0.48, flex=0.6, fling=0.3),
    Gait("bound", (0.24, 0.32), (0.02, 0.06), 0.5, flex=0.55, fling=0.3),
)
_ON_KNUCKLES = (
    Gait("walk", (0.6, 0.72), (0.5, 0.5), 0.35, springs=False),
    Gait("trot", (0.38, 0.5), (0.5, 0.5), 0.5),
    Gait("lope", (0.26, 0.32), (0.1, 0.13), 0.42, flex=0.25),
)
_ONE_LEGGED = (Gait("hop", (0.3, 0.6), (0, 0), 0, flex=0.12),)
_ODD_LEGGED = (
    Gait("walk", (0.7, 0.8), (0, 0), 0, springs=False),
    Gait("lope", (0.34, 0.5), (0, 0), 0),
)
_MANY_LEGGED = (
    Gait("wave", (0.68, 0.8), (0.5, 0.5), 0.3, springs=False),
    Gait("tripod", (0.36, 0.54), (0.5, 0.5), 0.5),
)


_LONG_BODIED = (
    Gait("wave", (0.6, 0.7), (0.5, 0.5), 1 / 6, springs=False),
    Gait("ripple", (0.36, 0.5), (0.5, 0.5), 1 / 8, springs=False),
)


class Stride(NamedTuple):
    gait: Gait
    length: float
    duty: float
    phases: Floats
    """Each foot lands at this fraction of the stride."""


def gaits_of(metrics: BodyMetrics) -> dict[str, Gait]:
    if not (legs := metrics.legs):
        return {}
    gaits: tuple[Gait, ...] = _ONE_LEGGED if len(legs.names) == 1 else _ODD_LEGGED
    if metrics.pairs > _MOST_ALTERNATING and not metrics.upright:
        gaits = _LONG_BODIED
    elif metrics.knuckles:
        gaits = _ON_KNUCKLES
    elif _in_rows(metrics, legs):
        gaits = (_TWO_LEGGED, _FOUR_LEGGED, _MANY_LEGGED)[min(metrics.pairs, 3) - 1]
        if metrics.heading:  # The others throw the body forward from the hind legs.
            gaits = gaits[:2]
    return {gait.name: gait for gait in gaits}


def chosen_gait(metrics: BodyMetrics, froude: float) -> Gait:
    gaits, motion_style = gaits_of(metrics), metrics.motion_style
    slow, quick, *_ = *gaits.values(), *gaits.values()
    hops = motion_style.bounce > _HOPPING or metrics.squat > 0.5
    if froude < RUNNING:
        return slow
    if metrics.knuckles:
        return quick if froude < _LOPING else gaits["lope"]
    if "gallop" not in gaits:
        return gaits.get("hop", quick) if hops else quick
    if hops and (froude > _CANTERING or metrics.squat > 0.5):
        return gaits["bound"]
    if froude < _CANTERING or metrics.sprawl > 0.5:
        return gaits["pace"] if motion_style.swagger > _PACING and metrics.sprawl < 0.5 else quick
    return gaits["canter" if froude < _GALLOPING else "gallop"]


def plan_stride(metrics: BodyMetrics, legs: LegTable, gait: Gait, froude: float) -> Stride:
    """A foot stays down for much the same distance at any speed, so speed adds time in the air."""
    stride_scale = metrics.motion_style.stride_scale
    wanted = 2.3 * metrics.stature * froude**0.3 * stride_scale
    contact = min(0.8 * metrics.stature * stride_scale**0.7, float(np.ptp(reaches(metrics, legs), axis=0).min()))
    if metrics.sidesteps and metrics.heading != metrics.usual_heading:
        contact = min(contact, _SIDESTEP * metrics.stature * stride_scale**0.7)
    elif metrics.sidesteps and legs.twins:  # a foot must not tread on its twin
        contact = min(contact, 1.5 * float(np.abs(legs.ankles[legs.sides != 0, 0]).min()))
    elif metrics.pairs > _MOST_ALTERNATING and not metrics.upright:  # neighbours are nearly in step
        contact = min(contact, 0.3 * _spacing(legs) / gait.ahead)
    elif metrics.pairs > 1:  # a foot must not tread on its neighbour
        contact = min(contact, (1.0 if metrics.pairs == 2 else 0.7 + 0.2 * float(legs.spindly.mean())) * _spacing(legs))
    contact = max(contact, 0.08 * metrics.stature)
    duty = min(max(contact / wanted, gait.duty[0]), gait.duty[1])
    phases = _row_phases(metrics, legs, gait) if _in_rows(metrics, legs) else _ring_phases(legs, gait)
    return Stride(gait, min(wanted, contact / duty), duty, (-phases if metrics.way[2] < 0 else phases) % 1)


def hand_stride(stride: Stride) -> Stride:
    """Return the stride of a knuckle walker's left and right hands."""
    return stride._replace(phases=(stride.gait.ahead + np.array([0, stride.gait.across[1]])) % 1)


def _in_rows(metrics: BodyMetrics, legs: LegTable) -> bool:
    """Among many pairs, a leg with no twin just takes its turn."""
    if metrics.upright:
        return legs.paired and legs.twins == 1
    return legs.paired or legs.twins > 3 or metrics.pairs > _MOST_ALTERNATING


def _row_phases(metrics: BodyMetrics, legs: LegTable, gait: Gait) -> Floats:
    ahead = 0.42 if gait.name == "wave" and metrics.pairs == 4 else gait.ahead  # a spider's legs nearly alternate
    if gait.name == "bound":  # a frog leaps from its hind legs, and lands on its hands just before them
        ahead += 0.24 * metrics.squat
    phases: Floats = legs.pairs * ahead + (legs.sides < 0) * np.where(legs.hind_row, *gait.across)
    return phases


def _ring_phases(legs: LegTable, gait: Gait) -> Floats:
    """The feet step in a star pattern round their middle, so that neighbours are seldom up together."""
    count, places = len(legs.names), places_of(legs.ankles - legs.ankles.mean(axis=0))
    order = np.argsort(np.argsort(np.angle(-places) % (2 * np.pi)))
    skip = count // 2 if gait.springs else max((count - 1) // 2, 1)
    phases: Floats = order * skip / count
    return phases


def _spacing(legs: LegTable) -> float:
    """Return the least distance between a foot and one in another row."""
    places = places_of(legs.ankles)
    if legs.paired:
        left = legs.sides > 0
        return float(np.abs(np.diff(places[left][np.argsort(legs.pairs[left])])).min())
    return float(np.abs(np.subtract.outer(places, places))[legs.pairs[:, None] != legs.pairs].min())


def reaches(metrics: BodyMetrics, legs: LegTable) -> Floats:
    """Return the rearmost and foremost places (2, legs) along its way at which each ankle can stand.

    The body is taken to be lowered a little.
    """
    offsets, hips = legs.ankles - legs.hips, legs.hips @ metrics.way
    out, down, ahead = offsets @ cross(UP, metrics.way), offsets[:, 1], offsets @ metrics.way
    drop = min(_DEEPEST_DROP * metrics.stature, 0.4 * metrics.belly)
    slack = np.sqrt(np.maximum((REACH * legs.lengths) ** 2 - out**2 - (down + drop) ** 2, ahead**2))
    rearmost, foremost = -1.1 * slack, slack
    if metrics.splayed:
        pointing = np.abs(ahead) > np.maximum(np.abs(out), 0.3 * legs.lengths)
        rearmost = np.where(pointing & (ahead > 0), _NEAREST * ahead, -slack)
        foremost = np.where(pointing & (ahead < 0), _NEAREST * ahead, slack)
    return np.array([hips + rearmost, hips + foremost])
