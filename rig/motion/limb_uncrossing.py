"""Takes a limb out of flesh or a membrane that it passes right through, by trying many turns about its root."""

from itertools import product
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import FORWARD, LEFT, UP, Floats, Ints, cross, length, perpendicular_to, smoothstep, unit
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.leg_poses import outward
from beastwright.rig.motion.limb_overlaps import ChainNodes, Contacts
from beastwright.rig.motion.limb_swivel import turn_poles
from beastwright.rig.quaternions import from_rotvec, inverse, matrices, multiply, rotate
from beastwright.rig.skeleton import WorldPose

_ORDER = (
    ChainType.APPENDAGE, ChainType.TENTACLE, ChainType.FIN, ChainType.ARM, ChainType.WING, ChainType.TAIL, ChainType.LEG
)  # fmt: skip
"""Of two limbs that cross, the earlier gives way."""
_COMPASS = np.exp(2j * np.pi * np.arange(8) / 8)
_FREE_MOVES = np.array(
    [(twist, 0, 0) for twist in (0, -0.6, -0.3, 0.3, 0.6)]
    + [(0, swing.real, swing.imag) for swing in np.outer((0.16, 0.42), _COMPASS).ravel()]
)
"""A move has radians about the line from the root to the end, and about two axes across that. The first is none."""
_LEG_TWISTS = 0, -0.25, 0.25, -0.55, 0.55
_LEG_MOVES = np.array(
    [(twist, out, 0) for twist, out in product(_LEG_TWISTS, (0, 0.1, 0.24, -0.1))]
    + [(0, out, ahead) for out, ahead in product((0, 0.24), (-0.3, 0.3))]
    + [(0, 0.45, 0)]
)
"""The two swings take a foot outward and forward."""
_GAIT_MOVES = np.array(
    [(twist, *swings) for twist, swings in product(_LEG_TWISTS, ((0, 0), (0.06, 0), (0, 0.12), (0.06, 0.2)))]
    + [(0, 0.13, 0), (0, 0.13, 0.15), (0, 0, 0.28), (0, -0.06, 0), (0, 0, -0.12)]
)
"""The two swings widen a foot's track, and bow its path outward through the air."""
_STOUTNESS = 0.07, 0.095
_TWISTS, _GAIT_TWISTS = (1.0, 0.5), (0.7, 0.0)  # A stout limb does this much of a twist, or its skin would stretch.
_GAIT_SWINGS = (0.095, 0.13), (1.0, 0.4)  # A stouter leg swings out less, or its ankle would tilt into the floor.
_TOUCHING_SHARE = 0.4  # In a gait, a limb that shares its skin with another does this much of a move.
_LIFTED = 0.03, 0.2  # of a leg's length. A foot can move aside as it rises between these heights.
_FREEING = 0.2  # A foot takes at least this many seconds to move aside.
SHALLOW = 0.001  # of the body's size. A crossing that is no deeper is left.
_MOVES = 2  # A limb that still crosses something after one move gets another.
_TRIED = 4  # samples at which a limb crosses. As many more are tried all round a loop.
_BRIEF = 0.25  # A crossing that lasts less than this fraction of a stride is less worth changing a gait for.
_CROSSING = 0.01  # Any crossing is as bad as this much more depth, relative to the body's size.
_PIERCING, _MOVE_COST = 0.02, 0.012  # A piercing, and a radian of a move, are as bad as these depths.
_GRAZING_WEIGHT, _FLOOR_WEIGHT = 0.08, 6.0  # relative to the depth of a crossing
_SAFE_HEIGHT = 3.0  # A node that is this many times its drop above the floor stays out of that.
_HELD, _EASED = 0.04, 0.2  # A move is held for this fraction of a clip on each side of a crossing, and fades by this.


class FreeFeet(NamedTuple):
    """Which feet may move aside, besides those that are lifted."""

    loose: Floats | float = 0.0
    """These weights are (samples, legs), or broadcast to that. In a gait they mark the feet that are in the air."""
    gait: bool = False


class _Move(NamedTuple):
    clear: bool
    """The limb no longer crosses anything."""
    toward_floor: bool


def uncross_limbs(
    curves: ControlCurves, world_pose: WorldPose, nodes: ChainNodes, contacts: Contacts, free_feet: FreeFeet
) -> dict[str, bool]:
    """Move each limb that crosses something, and its `nodes` too. A move lasts all through a loop.

    Returns the limbs that moved, and whether each may have gone into the floor.
    """
    metrics, overlaps, moved = curves.metrics, curves.metrics.limb_overlaps, dict[str, bool]()
    roles = {name: member.role for name, member in curves.rig.members.items()}
    deep = contacts.where(contacts.crossings > SHALLOW * metrics.size)
    legs = np.array([roles[name] is ChainType.LEG for name in overlaps.index])
    deep = deep.where(legs[deep.chains] | ~overlaps.trunk[deep.others])  # A push takes other limbs out of the trunk.
    found = np.hstack([deep[:3], overlaps.piercings(nodes)])
    if not found.size:
        return {}
    held = metrics.bearing.union(metrics.knuckles if free_feet.gait else ())
    names = [name for name, number in overlaps.index.items() if number in found[1:] and name not in held]
    for name in (name for role in _ORDER for name in names if roles[name] is role):
        own = (found[1:] == overlaps.index[name]).any(axis=0)
        for _ in range(_MOVES if own.any() else 0):
            if not (move := _uncross(curves, world_pose, nodes, name, np.unique(found[0, own]), free_feet)):
                break
            moved[name] = moved.get(name, False) or move.toward_floor
            if move.clear:
                found = found[:, ~own]
                break
    return moved


def _uncross(
    curves: ControlCurves, world_pose: WorldPose, nodes: ChainNodes, name: str, samples: Ints, free_feet: FreeFeet
) -> _Move | None:
    overlaps, count = curves.metrics.limb_overlaps, len(curves.fractions)
    rows, levers, reaches, carried = _levers(curves, world_pose, nodes, name)
    moves, axes = _moves(curves, name, reaches, carried, free_feet)
    tried = np.unique(samples[np.linspace(0, len(samples) - 1, _TRIED).round().astype(int)])
    if curves.loop:
        tried = np.union1d(tried, (tried[0] + np.arange(_TRIED) * count // _TRIED) % count)
    trials = nodes.at(np.repeat(tried, len(moves)))
    shifts = _shifts(moves @ axes[tried], levers[tried, None]).reshape(len(trials.centres), -1, 3)
    room = np.maximum(nodes.centres[:, rows, 1] - overlaps.radii[rows].max(axis=1), 0)
    trials.centres[:, rows] += shifts
    costs, crossed = _costs(curves, trials, name, len(moves))
    costs += _FLOOR_WEIGHT * np.maximum(-shifts[..., 1] - np.repeat(room[tried], len(moves), axis=0), 0).max(axis=1)
    costs = costs.reshape(len(tried), -1).sum(axis=0) / min(len(samples), _TRIED)
    if free_feet.gait:
        costs *= min(len(samples) / (_BRIEF * count), 1)
    if not (best := int(np.argmin(costs + _MOVE_COST * curves.metrics.size * length(moves)))):
        return None
    turns = (_envelope(curves, samples)[:, None] * moves[best])[..., None] * axes
    nodes.centres[:, rows] += (shifts := _shifts(turns.sum(axis=1), levers))
    _apply(curves, name, turns, reaches, carried, free_feet.gait)
    low = (-_SAFE_HEIGHT * shifts[..., 1] - room).max() > _SAFE_HEIGHT * SHALLOW * curves.metrics.size
    return _Move(not crossed[best :: len(moves)].any(), low)


def swivel_nodes(curves: ControlCurves, world_pose: WorldPose, nodes: ChainNodes, name: str, angles: Floats) -> None:
    """Turn a limb's nodes by these radians (samples,) about the line from its root to its end."""
    rows, levers, reaches, _ = _levers(curves, world_pose, nodes, name)
    nodes.centres[:, rows] += _shifts(angles[:, None] * unit(reaches), levers)


def _levers(
    curves: ControlCurves, world_pose: WorldPose, nodes: ChainNodes, name: str
) -> tuple[Ints, Floats, Floats, Floats]:
    """Return a limb's nodes, the offsets of those and of its end from its root, and the rotation of its carrier."""
    rig, overlaps = curves.rig, curves.metrics.limb_overlaps
    rows, root = np.flatnonzero(overlaps.owners == overlaps.index[name]), rig.skeleton.chains[name].start
    end = rig.limbs[name].bones.stop if name in rig.limbs else rig.skeleton.chains[name][-1]
    origins = world_pose.positions[:, root]
    reaches, levers = world_pose.positions[:, end] - origins, nodes.centres[:, rows] - origins[:, None]
    if name in rig.limbs:  # A foot or a hand goes with its ankle or wrist, and hardly turns.
        levers[:, overlaps.joints[rows] >= end] = reaches[:, None]
    return rows, levers, reaches, world_pose.rotations[:, rig.skeleton.parents[root]]


def _moves(
    curves: ControlCurves, name: str, reaches: Floats, carried: Floats, free_feet: FreeFeet
) -> tuple[Floats, Floats]:
    """Return the moves (n, 3), and their axes (samples, 3, 3). An axis is short where the limb is not free."""
    metrics, legs, along = curves.metrics, curves.metrics.legs, unit(reaches)
    twist = np.interp(metrics.stoutness.get(name, 0), _STOUTNESS, _GAIT_TWISTS if free_feet.gait else _TWISTS)
    if not (legs and name in legs.names):
        across = perpendicular_to(rotate(carried, cross(UP, rotate(inverse(carried), along).sum(axis=0))), along)
        freedom = _TOUCHING_SHARE if free_feet.gait and name in metrics.touching_limbs else 1.0
        return freedom * _FREE_MOVES * (twist, 1, 1), np.stack([along, across, cross(along, across)], axis=1)
    number = legs.names.index(name)
    goals, loose = curves[int(legs.goals[number])], np.broadcast_to(free_feet.loose, (len(along), len(legs.names)))
    if free_feet.gait:
        beside = cross(UP, metrics.way)
        out = cross(along, beside * np.copysign(1, beside @ legs.ankles[number]))
        swing = np.interp(metrics.stoutness[name], *_GAIT_SWINGS)
        return _GAIT_MOVES * (twist, swing, swing), np.stack([along, out, out * loose[:, number, None]], axis=1)
    if curves.loop:  # A foot that stands in its usual place stays there, since other clips start from that.
        free = np.full(len(along), float(goals[:, ::2].any()))
    else:
        lifted = smoothstep(*_LIFTED, goals[1:-1, 1] / legs.lengths[number])
        free = np.maximum(np.pad(lifted, 1), loose[:, number])  # At the ends, it is where the joined loops have it.
        free = (free + np.abs(np.subtract.outer(curves.fractions, curves.fractions)) * curves.seconds / _FREEING).min(1)
    ways = rotate(carried[:, None], np.array([outward(legs)[number] if legs.sides[number] else LEFT, FORWARD]))
    return _LEG_MOVES * (twist, 1, 1), np.hstack([along[:, None], free[:, None, None] * cross(along[:, None], ways)])


def _shifts(turns: Floats, levers: Floats) -> Floats:
    """Return how far `levers` (..., nodes, 3) are moved by rotation vectors (..., 3)."""
    shifts: Floats = levers @ matrices(from_rotvec(turns)).swapaxes(-1, -2) - levers
    return shifts


def _costs(curves: ControlCurves, nodes: ChainNodes, name: str, moves: int) -> tuple[Floats, Ints]:
    """Return how badly a limb crosses or grazes anything after each move, as a depth, and how many times it crosses."""
    overlaps, size, count = curves.metrics.limb_overlaps, curves.metrics.size, len(nodes.centres)
    contacts = overlaps.contacts(nodes, overlaps.index[name])
    deep, grazing = (
        np.sqrt(np.bincount(contacts.samples, np.maximum(each, 0) ** 2, count))
        for each in (contacts.crossings, contacts.depths)
    )
    worse = np.maximum(grazing - np.repeat(grazing[::moves], moves), 0)
    pierced = np.bincount(overlaps.piercings(nodes, overlaps.index[name]).samples, minlength=count)
    costs = deep + _GRAZING_WEIGHT * grazing + worse + size * (_CROSSING * (deep > 0) + _PIERCING * np.sqrt(pierced))
    return costs, pierced + (deep > 0)


def _envelope(curves: ControlCurves, samples: Ints) -> Floats:
    """Return weights (samples,) that are 1 at these samples. They are 0 at an end of the clip that is not one."""
    if curves.loop:
        return np.ones(len(curves.fractions))
    fractions, crossing = curves.fractions[:, None], curves.fractions[samples]
    room = np.maximum(np.where(fractions < crossing, crossing, 1 - crossing), 1e-9)
    apart = np.abs(fractions - crossing) * np.maximum((_HELD + _EASED) / room, 1)
    weights: Floats = smoothstep(_HELD + _EASED, _HELD, apart).max(axis=1)
    return weights


def _apply(curves: ControlCurves, name: str, turns: Floats, reaches: Floats, carried: Floats, gait: bool) -> None:
    """`turns` (samples, 3, 3) are the rotation vectors of a move's twist and its two swings, in the world."""
    if name not in curves.rig.limbs:
        chain = curves.metrics.bend_chains[name]
        base, turn = chain._replace(turns=chain.turns[:1]), from_rotvec(rotate(inverse(carried), turns.sum(axis=1)))
        curves.set_shape(base, multiply(turn[:, None], curves.shape(base)))
        return
    turn_poles(curves, [name], np.vecdot(turns[:, 0], unit(reaches))[:, None])
    shifts, goals = _shifts(turns[:, 1:].sum(axis=1), reaches[:, None])[:, 0], curves[curves.rig.limbs[name].goal]
    if name in curves.metrics.arms:
        goals += rotate(inverse(carried), shifts)
        return
    if gait:
        shifts[:, 1] = 0
    elif curves.loop and not goals[:, 1].all():  # A planted foot stays in one place.
        shifts = np.tile(shifts.mean(axis=0) * (1, 0, 1), (len(shifts), 1))
    goals += shifts
    goals[:, 1] = np.maximum(goals[:, 1], np.minimum(goals[:, 1] - shifts[:, 1], 0))
