"""Inverse kinematics for chains of any length: open or close the bends that a chain has, then aim it."""

from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats, cross, dot, length, smoothstep, unit
from beastwright.rig.quaternions import from_rotvec, limited, multiply, rotate, swing

STRAIGHTEST = 0.9994
"""The fraction of its length that a chain opens to. The bend that is left keeps a knee from snapping."""
CLOSEST = 0.12
"""A goal nearer to the root than this fraction of the length has no clear direction, and is not followed."""
_FURTHEST_LEAN = 2.6  # radians between a bone and the line from root to end
_ITERATIONS, _CLOSE_ENOUGH = 7, 1e-6
_SECOND = np.array([[0.0], [1.0]])
_GENTLEST = 0.05  # of the usual slope; a flatter one would let a small move of the goal bend the chain a lot
_EAGERNESS = 1.25  # so that the chief joints all reach their limits, and not just their average


class JointLimits(NamedTuple):
    """Angles are in radians."""

    cone: float
    """How far the line from root to end may swing."""
    sharpest: float | Floats
    """The most that a joint may bend, or that each (..., n - 1) may."""
    tightening: float = 1e3
    loosening: float = 0.0
    """The most and the least that the bends may be multiplied by."""


class IkResult(NamedTuple):
    turns: Floats
    """These rotations (..., n, 4) are to be applied to the bones."""
    aim: Floats
    """This rotation (..., 4) swung the line from root to end, without twisting it."""


def solve_ik(
    steps: Floats, goal: Floats, limits: JointLimits, twist: Floats | None = None, bias: Floats | None = None
) -> IkResult:
    """Bring the end of a chain to `goal` (..., 3), measured from its root, or as near as the limits allow.

    `steps` (..., n, 3) are its bones in their preferred shape. `twist` (...) turns it about the line to its end, and
    `bias` (..., 3) moves the middle of the cone away from that line.
    """
    lengths, end = length(steps), steps.sum(axis=-2)
    axis, span = unit(end), length(end)
    closest = np.minimum(CLOSEST * lengths.sum(axis=-1), span) + 1e-12
    aim = _aim(axis, goal, smoothstep(0, 1, length(goal) / closest), limits.cone, bias)
    wanted = np.maximum(dot(goal, rotate(aim, axis)), closest)
    if steps.shape[-2] == 2:
        bends, bent_end = _bend_knee(steps, lengths, wanted, limits)
    else:
        bends, bent_end = _bend(steps, lengths, axis, wanted, limits)
    whole = from_rotvec(swing(bent_end, axis))
    if twist is not None:
        whole = multiply(from_rotvec(axis * twist[..., None]), whole)
    return IkResult(multiply(multiply(aim, whole)[..., None, :], bends), aim)


def pole_twist(offset: Floats, arm: Floats, axis: Floats, limit: float) -> Floats:
    """Return radians about `axis` that follow a pole, which stands at `arm` from it and has been moved by `offset`."""
    pole, size = arm + offset, dot(arm, arm)
    ahead, aside = dot(pole, arm) / size, dot(pole, cross(axis, arm)) / size
    angle = limited(np.abs(np.arctan2(aside, ahead)), limit) * smoothstep(0, 0.25, np.hypot(ahead, aside))
    twist: Floats = np.copysign(angle, aside)
    return twist


def _aim(axis: Floats, goal: Floats, clarity: Floats, cone: float, bias: Floats | None) -> Floats:
    if bias is None:
        return from_rotvec(swing(axis, goal, cone) * clarity[..., None])
    middle = unit(axis + bias)
    before, after = swing(middle, axis), swing(middle, goal, cone)
    return multiply(from_rotvec(before + (after - before) * clarity[..., None]), from_rotvec(-before))


def _bend_knee(steps: Floats, lengths: Floats, wanted: Floats, limits: JointLimits) -> tuple[Floats, Floats]:
    """Do what `_bend` does for two bones, by the law of cosines."""
    upper, lower, first, second = steps[..., 0, :], steps[..., 1, :], lengths[..., 0], lengths[..., 1]
    corner = swing(upper, lower)
    bend, squares, product = length(corner), first**2 + second**2, 2 * first * second + 1e-20
    spans = np.array([wanted, STRAIGHTEST * (first + second)])
    needed, straightest = np.arccos(np.minimum(np.maximum((spans**2 - squares) / product, -1), 1))
    least = np.minimum(np.maximum(straightest, limits.loosening * bend), bend)
    most = np.maximum(np.minimum(np.max(limits.sharpest), limits.tightening * bend), bend)
    turn = corner * ((np.minimum(np.maximum(needed, least), most) - bend) / (bend + 1e-12))[..., None]
    turns = from_rotvec(turn[..., None, :] * _SECOND)
    return turns, upper + rotate(turns[..., 1, :], lower)


def _bend(steps: Floats, lengths: Floats, axis: Floats, wanted: Floats, limits: JointLimits) -> tuple[Floats, Floats]:
    """Multiply the chain's bends by one factor, so that its ends are `wanted` apart. Returns the turns and the end.

    The span is nearly linear in the square of that factor, so Newton's method needs few steps.
    """
    leans = swing(axis[..., None, :], steps)
    angles = length(leans)
    opening = leans * np.minimum((np.pi - angles) / (np.pi - _FURTHEST_LEAN), 1)[..., None]
    crooked = dot(lengths, dot(opening, opening)) / 2 + 1e-18
    least = np.clip((1 - STRAIGHTEST) * lengths.sum(axis=-1) / crooked, limits.loosening**2, 1)
    closing, most = _closing(steps, lengths, angles, limits)
    closes = wanted < dot(steps.sum(axis=-2), axis)
    rates = np.where(closes[..., None, None], closing, opening)
    least, most = np.where(closes, 1, least), np.where(closes, most**2, 1)

    speeds = length(rates)
    gentlest = _GENTLEST * np.where(closes, lengths.sum(axis=-1) / most, crooked)
    ways, squared = np.concatenate([steps, cross(unit(rates), steps)], axis=-2), np.ones_like(wanted)
    for _ in range(_ITERATIONS):
        factor = np.sqrt(squared)
        turned = (factor - 1)[..., None] * speeds
        cosines, sines = np.cos(turned), np.sin(turned)
        fractions = np.concatenate([cosines, sines, -sines * speeds, cosines * speeds], axis=-1)
        both = fractions.reshape(*wanted.shape, 2, -1) @ ways
        end = both[..., 0, :]
        span = length(end) + 1e-20
        slope = np.minimum(dot(end, both[..., 1, :]) / (2 * factor * span), -gentlest)
        before, squared = squared, np.minimum(np.maximum(squared + (wanted - span) / slope, least), most)
        if np.abs((squared - before) * slope / span).max() < _CLOSE_ENOUGH:
            break
    return from_rotvec(rates * (factor - 1)[..., None, None]), end


def _closing(steps: Floats, lengths: Floats, leans: Floats, limits: JointLimits) -> tuple[Floats, Floats]:
    """Return how each bone turns as the factor rises from 1, and how far it may rise. No joint passes its limit by
    then."""
    corners = swing(steps[..., :-1, :], steps[..., 1:, :])
    bends, before = length(corners) + 1e-9, np.cumsum(lengths, axis=-1)
    levers = np.minimum(before, before[..., -1:] - before)[..., :-1]
    room = np.maximum(limits.sharpest - bends, 0)
    rise = np.minimum(_EAGERNESS * dot(levers, room) / (dot(levers, bends) + 1e-20), limits.tightening - 1) + 1e-9
    fractions = np.minimum(room / (bends * rise[..., None]), 1)
    turns = np.cumsum(
        np.concatenate([np.zeros_like(steps[..., :1, :]), corners * fractions[..., None]], axis=-2), axis=-2
    )
    turns -= lengths[..., None, :] @ turns / before[..., -1:, None]
    turns -= steps * (dot(turns, steps) / (lengths**2 + 1e-20))[..., None]
    curling = np.maximum(_FURTHEST_LEAN - leans, 0) / (length(turns) * (lengths > 0) + 1e-9)
    return turns, 1 + np.minimum(rise, curling.min(axis=-1))
