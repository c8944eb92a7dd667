"""Builds legs in three styles. Each is fitted between its socket and a foot position on the floor."""

import math
from dataclasses import dataclass

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import lengths, lerp, polyline, section
from beastwright.core.anatomy.geometry.ornament_shapes import spike
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, Material, SweptTube
from beastwright.core.anatomy.geometry.torso_frame import CrossSection, TorsoFrame
from beastwright.core.anatomy.geometry.transform import translation
from beastwright.core.anatomy.parts.foot import shape_foot
from beastwright.core.anatomy.parts.leg import LegSlot, hip_height, squat_of, style_of
from beastwright.core.genes.part import Part
from beastwright.core.records import replace
from beastwright.core.vectors import (
    FORWARD,
    LEFT,
    UP,
    Floats,
    average,
    cross,
    even_fractions,
    fractions_along,
    length,
    sample,
    smoothstep,
    unit,
)


@dataclass(frozen=True)
class _LegProportions:
    """These describe an upright leg from the socket down to the foot."""

    bones: tuple[str, ...]
    lengths: tuple[float, ...]
    leans: tuple[float, ...]
    """These are radians forward of straight down, at a medium crouch."""
    splays: tuple[float, ...]
    """These are radians outward, at full sprawl."""
    radii: tuple[tuple[float, float], ...]
    """Width and depth are fractions of the girth, given at each joint and midway between joints."""
    socket: tuple[float, float]
    """The socket is outward and upward by these fractions of the torso's radii."""
    foot_length: float
    heel: int
    """This joint has a bony point behind it."""


_HIND = _LegProportions(
    ("thigh", "shin", "cannon", "pastern"),
    (0.37, 0.37, 0.22, 0.05),
    (0.42, -0.72, 0.04, 0.4),
    (1.25, 0.25, 0, 0),
    ((0.42, 0.7), (0.45, 0.8), (0.3, 0.42), (0.24, 0.35), (0.18, 0.22), (0.135, 0.155), (0.19, 0.2), (0.17, 0.18),
     (0.18, 0.18)),
    (0.6, 0.05),
    1.0,
    2,
)  # fmt: skip
_FORE = _LegProportions(
    ("shoulder", "upper", "fore", "cannon"),
    (0.21, 0.25, 0.38, 0.17),
    (0.5, -0.62, 0.02, 0.22),
    (0.3, 1.3, 0.15, 0),
    ((0.26, 0.46), (0.34, 0.58), (0.38, 0.52), (0.36, 0.54), (0.27, 0.37), (0.2, 0.25), (0.175, 0.185), (0.145, 0.155),
     (0.19, 0.19)),
    (0.62, 0.4),
    1.0,
    2,
)  # fmt: skip
_BIPED = _LegProportions(
    ("thigh", "shin"),
    (0.52, 0.48),
    (0.34, -0.3),
    (1.0, -0.1),
    ((0.52, 0.6), (0.48, 0.56), (0.32, 0.35), (0.27, 0.31), (0.2, 0.22)),
    (0.55, 0.0),
    2.0,
    2,
)
_LONE_FOOT_LENGTH = 1.6  # A single pair of legs needs longer feet to balance on.
_STRADDLE = 0.045  # Even an upright leg leans out by this many radians.
_ARACHNID_BONES = ("coxa", "femur", "tibia", "tarsus", "foot")
_ARACHNID_RADII = np.array([0.28, 0.3, 0.2, 0.36, 0.19, 0.29, 0.14, 0.19, 0.11, 0.125, 0.05])
_PLATED_RADII = np.array([0.3, 0.31, 0.24, 0.31, 0.23, 0.21, 0.17, 0.125, 0.11, 0.085, 0.03])
_ARACHNID_BANDS = np.array([0, 0, 0.3, 0, 0.95, 0.2, 0.95, 0.3, 0.8, 0.9, 1])
_SPURS = np.array([3.85, 4.7, 5.2, 5.6, 5.9, 7.2, 7.6])  # These count the points of the leg's tube.
_LONGEST_SPUR = 0.45  # This fraction of its root's height keeps a spur off the floor when the leg leans.


def leg_bones(leg: Part, number: int, pairs: int) -> tuple[str, ...]:
    """The rear pair is number 1."""
    return _ARACHNID_BONES if style_of(leg) == "arachnid" else (*_proportions_of(leg, number, pairs).bones, "foot")


def _proportions_of(leg: Part, number: int, pairs: int) -> _LegProportions:
    if style_of(leg) == "biped":
        return _BIPED
    return _FORE if 2 * number > pairs + 1 else _HIND


def natural_foothold(leg: Part, slot: LegSlot, trunk: TorsoFrame) -> float:
    """Return the z at which the foot would stand if balance were ignored."""
    station = trunk.station(slot.place)
    z = float(station.centre[2])
    if style_of(leg) == "arachnid":
        return z + _arachnid_reach(leg, station) * math.sin(slot.fan)
    return z + float(station.centre[1]) * slot.rank * (0.08 + 0.2 * leg["sprawl"] + 0.04 * (slot.pairs - 2))


def grow_leg(leg: Part, stem: str, slot: LegSlot, trunk: TorsoFrame, foothold: float) -> Chain:
    """Build the left leg, with the middle of its sole at z = `foothold`."""
    station, style = trunk.station(slot.place), style_of(leg)
    grow = _arachnid if style == "arachnid" else _upright
    bones, joints, profile, masses, toes = grow(leg, slot, trunk, station, foothold)
    names = tuple(f"{stem}_{bone}" for bone in bones)
    fillet = average(profile.radii[1]) * lerp(0.55, 0.2, trunk.muscle)
    chain = Chain(stem, ChainType.LEG, None, station.segment, names, joints, profile, fillet, masses, toes)
    return replace(chain, style=style)


_Shape = tuple[tuple[str, ...], Floats, SweptTube, tuple[Ellipsoid, ...], tuple[SweptTube, ...]]


def _upright(leg: Part, slot: LegSlot, trunk: TorsoFrame, station: CrossSection, foothold: float) -> _Shape:
    plan = _proportions_of(leg, slot.number, slot.pairs)
    count, segments = len(plan.bones), leg.many("segment")
    socket = slot.socket(station, *plan.socket)
    squat = squat_of(leg) * (slot.number == 1)
    height = float(socket[1])
    stature = max(height, hip_height(leg) * squat)

    own = np.array([section(segment) for segment in segments]).reshape(count, -1, 2).mean(axis=1)
    down = even_fractions(2 * count + 1)[:, None]
    thickness = section(leg) ** (1 - 0.6 * down) * math.sqrt(section(leg).prod()) ** (0.6 * down)
    radii = np.array(plan.radii) * trunk.girth * thickness * _at_nodes(own)
    radii *= lerp(1.95, 0.62, leg["taper"]) ** smoothstep(0.15, 0.85, down)
    radii = np.minimum(radii, np.minimum(stature * (0.36 - 0.2 * down), 0.55 * height))
    radii[:, 1] = np.minimum(radii[:, 1], max(0.42 * slot.clearance, 0.03))

    foot_length = max(plan.foot_length, _LONE_FOOT_LENGTH) if slot.pairs == 1 else plan.foot_length
    longest = min(0.45 * slot.clearance, 0.4 * stature)
    foot = shape_foot(leg.one("foot"), radii[-1], foot_length, longest, trunk.realism)
    bend = 2 * leg["crouch"] * min(max(hip_height(leg) / height, 0.6), 1.2) * min(slot.clearance / (0.55 * height), 1)
    leans = np.clip(np.array(plan.leans) * (0.15 + 0.85 * bend), -1.25, 1.25)
    if plan is _BIPED and slot.rank > 0:
        leans = -leans  # A front limb bends backward, as an elbow does.
    splays = np.array(plan.splays) * leg["sprawl"] + _STRADDLE * (2 if slot.pairs == 1 else 1)
    spans = np.array(plan.lengths) * lengths(segments).reshape(count, -1).mean(axis=1)
    if plan is _HIND:  # A leg that is long for its body gains its length below the knee.
        thigh = min(max((1.45 if slot.pairs == 1 else 1.9) * trunk.girth / (plan.lengths[0] * stature), 0.5), 1)
        spans *= (thigh, 1, 1 / thigh, 1)
    steps = np.column_stack([np.sin(splays), -np.cos(splays) * np.cos(leans), np.cos(splays) * np.sin(leans)])
    steps *= spans[:, None]
    joints = polyline(socket, steps * (height - foot.ankle_height) / -steps[:, 1].sum())
    ankle = np.array([max(float(joints[-1, 0]), foot.least_offset), foot.ankle_height, foothold - foot.middle])
    joints += fractions_along(joints)[:, None] * (ankle - joints[-1])
    if squat:  # The knee comes forward beside the belly, and the heel goes back under the hip.
        fold = min(0.62 * stature, 0.55 * slot.clearance)
        knee = np.array([1.05 * station.width + 0.45 * fold, 1.15 * height, socket[2] + fold])
        joints[1] += squat * (knee - joints[1])
        joints[2:, 0] += squat * np.maximum(0.9 * station.width + 0.3 * fold - joints[2:, 0], 0)
        joints[2:, 2] += squat * 0.15 * fold * (slot.pairs > 1)
    joints[1:, 0] = np.maximum(joints[1:, 0], 1.25 * radii[2::2, 0])  # This keeps the knees apart.
    ankle = joints[-1]

    sole = ankle * (1, 0, 1)
    points = np.vstack([_with_midpoints(joints), sole + foot.points])
    profile = SweptTube(
        points,
        np.vstack([radii, foot.radii]),
        LEFT,
        underside=-0.6 * LEFT,
        extremity=np.clip(1 - points[:, 1] / (0.9 * height), 0, 1) * (1 - squat * (np.arange(len(points)) < 2 * count)),
        part=(leg.key,) * len(radii) + (leg.one("foot").key,) * len(foot.radii),
    )
    masses = _leg_masses(plan, joints, radii, trunk.muscle) + tuple(m.moved(translation(sole)) for m in foot.masses)
    toes = tuple(toe.moved(translation(sole)) for toe in foot.toes)
    return (*plan.bones, "foot"), np.vstack([joints, sole + foot.tip]), profile, masses, toes


def _leg_masses(plan: _LegProportions, joints: Floats, radii: Floats, muscle: float) -> tuple[Ellipsoid, ...]:
    """Build the main muscle of the two upper segments, and the point of the heel or elbow."""
    masses = []
    for segment, behind in ((0, -0.15), (1, 0.3)):
        step = joints[segment + 1] - joints[segment]
        axis, (width, depth) = unit(step), radii[2 * segment + 1] * lerp(0.6, 1.08, muscle)
        centre = joints[segment] + 0.38 * step + cross(LEFT, axis) * behind * depth + LEFT * 0.3 * width
        size = np.array([max(0.42 * float(length(step)), depth), width, depth])
        masses.append(Ellipsoid(centre, axis, size, 0.4 * width))
    if plan is _FORE:  # The forearm swells under the elbow, and the wrist is enlarged.
        step, (width, depth) = joints[3] - joints[2], radii[4] * lerp(0.8, 1.0, muscle)
        centre = joints[2] + 0.26 * step + (0.12 * width, 0, 0.14 * depth)
        size = np.array([max(0.3 * float(length(step)), depth), width, depth])
        masses.append(Ellipsoid(centre, unit(step), size, 0.3 * width))
        wrist = average(radii[6])
        wrist_radii = wrist * np.array([1.5, 1.08, 1.1])
        masses.append(Ellipsoid(joints[3] + FORWARD * 0.12 * wrist, UP, wrist_radii, 0.4 * wrist))
    width, depth = radii[2 * plan.heel]
    point = joints[plan.heel] - FORWARD * 0.75 * depth + UP * (-0.4 if plan is _BIPED else 0.4) * depth
    masses.append(Ellipsoid(point, UP, np.array([0.95, 0.62, 0.66]) * min(width, depth), 0.6 * width))
    return tuple(masses)


def _arachnid_reach(leg: Part, station: CrossSection) -> float:
    return max(2.25 * hip_height(leg) * lerp(0.62, 1.15, leg["sprawl"]), 0.8 * float(station.centre[1]))


def _arachnid(leg: Part, slot: LegSlot, trunk: TorsoFrame, station: CrossSection, foothold: float) -> _Shape:
    segments, foot = leg.many("segment"), leg.one("foot")
    socket, reach = slot.socket(station, 0.64, -0.36), _arachnid_reach(leg, station)
    height = float(socket[1])
    ahead = foothold - float(socket[2])
    out = math.sqrt(max(reach**2 - ahead**2, (0.5 * reach) ** 2)) + 0.3 * station.width
    stride = np.array([out, 0, ahead])

    own = np.array([section(part) for part in (*segments, foot)])
    down = even_fractions(len(_ARACHNID_RADII))[:, None]
    radii = lerp(_ARACHNID_RADII, _PLATED_RADII, trunk.realism)[:, None] * trunk.girth * section(leg) * _at_nodes(own)
    radii *= lerp(1.6, 0.6, leg["taper"]) ** down
    radii = np.minimum(radii, min(0.11 * reach, 0.4 * height, max(0.55 * slot.clearance, 0.03)))

    runs = np.array([0.12, 0.34, 0.3, 0.09, 0.15]) * lengths((*segments, foot))
    knee = height + reach * lerp(0.16, 0.5, leg["crouch"])
    levels = np.array([height, height + 0.03 * reach, knee, 0.55 * knee, 0.16 * knee, 0.1 * radii[-1].min()])
    joints = socket * (1, 0, 1) + stride * np.r_[0, np.cumsum(runs) / runs.sum()][:, None] + UP * levels[:, None]
    if slot.pairs == 1:  # A single pair cannot balance on its tips, so its feet lie flat.
        joints[-2] = joints[-1] - FORWARD * 0.12 * reach + UP * 0.5 * radii[-3].min()
        joints[-1] += FORWARD * 0.1 * reach
    across = unit(cross(UP, stride))
    parts = (leg.key,) * (len(radii) - 2) + (foot.key,) * 2
    points = _with_midpoints(joints)
    profile = SweptTube(points, radii, across, underside=-0.45 * UP, extremity=_ARACHNID_BANDS, part=parts)
    return _ARACHNID_BONES, joints, profile, (), (_spurs(profile, trunk.realism),) if trunk.realism else ()


def _spurs(leg: SweptTube, size: float) -> SweptTube:
    """Build the spines that stand along the outside of an arachnid leg, and lean toward its foot."""
    nodes = np.arange(len(leg.points), dtype=float)
    centres, radii = sample(_SPURS, nodes, leg.points), sample(_SPURS, nodes, leg.radii)[:, 1:]
    along = unit(np.diff(leg.points, axis=0))[_SPURS.astype(int)]
    outward = cross(along, leg.side_axis) + 0.7 * leg.side_axis * np.resize([0, 1, -1], (len(_SPURS), 1))
    roots, toward = centres + 0.6 * radii * unit(outward), unit(unit(outward) + 0.9 * along)
    sizes, sections = size * (1.4 * radii[:, 0] + radii.max()), 0.36 * radii * np.ones(2)
    sizes = np.minimum(sizes, _LONGEST_SPUR * roots[:, 1])
    return spike(roots, toward, along, sizes, sections, 0.3, Material.DARK_HORN, 2)


def _with_midpoints(joints: Floats) -> Floats:
    doubled = np.repeat(joints, 2, axis=0)
    return (doubled[1:] + doubled[:-1]) / 2


def _at_nodes(per_segment: Floats) -> Floats:
    """Resample values per segment (n, k) at the joints and midpoints (2n + 1, k)."""
    return np.vstack([per_segment[:1], _with_midpoints(per_segment), per_segment[-1:]])
