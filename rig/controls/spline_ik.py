"""Chains that follow splines: the neck, the tail, tentacles and wings, and most of the work for the spine.

A chain is shaped in three layers. Turns, the bend and a wing's fold pose it as FK would. The end control then draws
it into an arc. Last, the points move the curve that it is laid along.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.vectors import Floats, cross, length, shares_along, smoothstep, square_to
from beastwright.rig.controls.control import (
    NONE,
    ControlRegistry,
    ControlType,
    between,
    both_ways,
    chain_length,
    padded,
    table,
)
from beastwright.rig.controls.solve_state import ChainBatch, SolveState
from beastwright.rig.quaternions import (
    accumulate,
    from_matrices,
    from_rotvec,
    inverse,
    multiply,
    rotate,
    swing,
    to_vectors,
)
from beastwright.rig.solvers.ik import JointLimits, solve_ik
from beastwright.rig.solvers.spline import follow, influences

_MOST_SPANS = 8  # a longer chain has a point for every few segments
_PULL = JointLimits(cone=2.3, sharpest=2.6, tightening=1.8, loosening=0.35)
_WIDEST_ARC = 1.7  # radians of the swing toward the end control that are made by arching


class _ChainParams(NamedTuple):
    """How one kind of chain moves. Angles are limits, in radians."""

    end: str
    joint: float
    bend: float
    arching: float
    """0 swings toward the end control stiffly from the root, and 1 in an even arc."""
    spiral: float
    """How much more the tip takes of a bend than the root."""


_HABITS = {
    ChainType.SPINE: _ChainParams("Chest", 0.6, 1.7, 0.9, 0.0),
    ChainType.NECK: _ChainParams("Head", 0.9, 3.1, 0.4, 0.0),
    ChainType.TAIL: _ChainParams("Tip", 1.2, 7.8, 0.85, 1.6),
    ChainType.TENTACLE: _ChainParams("Tip", 1.3, 7.8, 0.85, 2.0),
    ChainType.WING: _ChainParams("Wing", 1.5, 2.1, 0.25, 0.0),
    ChainType.TRAILING: _ChainParams("Tip", 1.2, 1.6, 0.4, 0.0),
}
_END_NAMES = {ChainType.SPINE: "chest", ChainType.NECK: "head"}


class _Controls(NamedTuple):
    end: int
    bend: int
    fold: int
    turns: list[int]
    points: list[int]
    point_joints: list[int]


class SplineChains:
    def __init__(self, board: ControlRegistry, chains: Sequence[Chain]) -> None:
        self.run = ChainBatch(board.skeleton, [board.joints(chain)[:-1] for chain in chains])
        declared = [_declare(board, chain) for chain in chains]
        self._ends, self._bends, self._folds = np.array([row[:3] for row in declared]).T
        self._turns, self._points = table([row.turns for row in declared]), table([row.points for row in declared])
        self._turn_shares = 1 / (self._turns[:, :, None] == self._turns[:, None]).sum(axis=-1)[..., None]
        self._turn_shares[self._turns == NONE] = 1
        self._point_joints = np.arange(len(chains))[:, None], table([row.point_joints for row in declared])
        shares = [shares_along(chain.joints) for chain in chains]
        habits = [_HABITS[chain.role] for chain in chains]
        self._limits = np.array([[habit.joint] for habit in habits])
        self._arching = padded([h.arching * (s[1:] + s[:-1] - 1) for h, s in zip(habits, shares, strict=True)])
        self._bend_axes = padded([_bend_axes(board, chain) for chain in chains])
        self._folded = padded([_folded(board, chain) for chain in chains])
        bases = [
            influences(along, along[row.point_joints], chain.parent is not None)
            for chain, along, row in zip(chains, shares, declared, strict=True)
        ]
        self._bases, self._slopes = padded(bases), padded([np.diff(basis, axis=0) for basis in bases])

    def solve(self, state: SolveState) -> None:
        carried, root = state.seat(self.run.first)
        self.lay(state, carried, root, self.shaped(state))

    def shaped(self, state: SolveState) -> Floats:
        """The first layer: rotations (p, chains, bones, 4) against the chains' parents."""
        bends = (state.values[:, self._bends, None, None] @ self._bend_axes)[..., 0, :]
        folds = state.values[:, self._folds, None, :1] * self._folded
        turns = state.turns[:, self._turns]
        if (self._turn_shares < 1).any():
            turns = from_rotvec(to_vectors(turns) * self._turn_shares)
        return accumulate(multiply(turns, from_rotvec(bends + folds)))

    def lay(self, state: SolveState, carried: Floats, root: Floats, shape: Floats, held: Floats | None = None) -> None:
        """The other layers. The end control starts from `held`, or else from where the shape ends."""
        steps = rotate(shape, self.run.steps)
        offsets, end = state.values[:, self._ends], steps.sum(axis=-2)
        goal = offsets + (end if held is None else held)
        if held is not None or offsets.any():
            clarity = smoothstep(0, 0.5, length(goal) / (length(end) + 1e-12))
            toward = swing(end, goal, _WIDEST_ARC) * clarity[..., None]
            arcs = toward[..., None, :] * (1 + self._arching)[..., None]
            state.drawn[:, self.run.bones], arc = arcs, from_rotvec(arcs)
            shape = multiply(multiply(solve_ik(rotate(arc, steps), goal, _PULL).turns, arc), shape)
            steps = rotate(shape, self.run.steps)
        points = state.values[:, self._points]
        curve = np.concatenate([np.zeros_like(steps[..., :1, :]), np.cumsum(steps, axis=-2)], axis=-2)
        start = root
        if points.any():
            curve += self._bases @ points
            shape = multiply(follow(steps, steps + self._slopes @ points, self._limits), shape)
            start = root + rotate(carried, curve[..., 0, :])
        self.run.write(state, start, multiply(carried[..., None, :], shape))
        state.place(self._ends, root + rotate(carried, goal))
        state.place(self._points, root[..., None, :] + rotate(carried[..., None, :], curve[:, *self._point_joints]))


def _declare(board: ControlRegistry, chain: Chain) -> _Controls:
    habit, joints, reaches = _HABITS[chain.role], board.joints(chain), both_ways(chain_length(chain))
    if chain.role is ChainType.SPINE and not board.body.having(ChainType.LEG):
        habit = habit._replace(joint=0.95, bend=4.7)  # it coils
    spine, rib = chain.role is ChainType.SPINE, chain.role is ChainType.TRAILING
    own = {"name": _END_NAMES[chain.role]} if chain.role in _END_NAMES else {}
    lift = {"stand_off": back_of(board, chain, -1)} if spine else {}
    end = board.add(
        chain, "", ControlType.MOVE, habit.end, joints[-1], reaches, handle=habit.end, fine=rib, **own, **lift
    )
    most = min(habit.bend, habit.joint / float(_bend_shares(chain).max()))
    bend = board.add(
        chain,
        "bend",
        ControlType.BEND,
        "Bend",
        joints[-1],
        both_ways(most, min(most, 1.6), most),
        handle="" if chain.role is ChainType.NECK else habit.end,
        carrier=joints[-2],
        bone_axes=board.axes(joints[-2]),
    )
    turns, turning = [NONE] * len(chain.bones), both_ways(habit.joint, 0.6 * habit.joint, habit.joint)
    fold = NONE
    if chain.role is ChainType.WING:
        fold = board.add(chain, "fold", ControlType.AMOUNT, "Fold", joints[0], between(0, 1))
        turning = both_ways(1.5, 1.5, 2.0)
    elif rib:
        fold = next(i for i, c in enumerate(board.controls) if c.chain == chain.parent and c.kind is ControlType.AMOUNT)
    if not spine:
        turns[0] = board.turn(chain, "turn", "Base", joints[0], turning, fine=chain.role is not ChainType.WING)
    stops = np.linspace(0, len(chain.bones), min(len(chain.bones), _MOST_SPANS) + 1).round().astype(int).tolist()
    stops, points = stops if spine else stops[1:-1], []
    wider = min(max(len(chain.bones) / _MOST_SPANS, 1), 1.8)
    for number, stop in enumerate(stops, 1):
        title, place = f"Point {number}", f"{number}of{len(stops)}"
        points.append(
            board.add(
                chain, f"point{place}", ControlType.MOVE, title, joints[stop], reaches / 2, handle=title, fine=True
            )
        )
        if stop < len(chain.bones):
            turns[stop] = board.turn(chain, f"turn{place}", title, joints[stop], wider * turning, fine=True)
    for bone in range(1, len(turns)) if stops else ():  # in a long chain, the joints around a turn share it
        turns[bone] = turns[min((stop for stop in stops if stop < len(turns)), key=lambda stop: abs(stop - bone))]
    return _Controls(end, bend, fold, turns, points, stops)


def back_of(board: ControlRegistry, spine: Chain, joint: int) -> Floats:
    """From a joint of the spine out through the skin of the back."""
    nearest = length(spine.flesh.points - spine.joints[joint]).argmin()
    depth = (spine.flesh.radii[nearest, 1] + spine.flesh.radii[:, 1].max()) / 2
    outward: Floats = -1.15 * depth * board.axes(board.joints(spine)[joint])[2]
    return outward


def _bend_shares(chain: Chain) -> Floats:
    """How much of a bend each joint takes. The pelvis takes none, so that the hips hold still."""
    count = len(chain.bones)
    shares: Floats = 1 + _HABITS[chain.role].spiral * np.arange(count) / count
    shares[0] *= chain.role is not ChainType.SPINE
    return shares / float(shares.sum())


def _bend_axes(board: ControlRegistry, chain: Chain) -> Floats:
    axes: Floats = np.array([board.axes(joint) for joint in board.joints(chain)[:-1]])
    return axes * _bend_shares(chain)[:, None, None]


def _folded(board: ControlRegistry, chain: Chain) -> Floats:
    """Rotation vectors (bones, 3) that fold each joint."""
    if chain.folded is None:
        return np.zeros((len(chain.bones), 3))
    turned = _turned_to_fold(board, chain)
    if chain.role is ChainType.WING:
        return np.vstack([to_vectors(turned[:1]), to_vectors(multiply(inverse(turned[:-1]), turned[1:]))])
    wing = _turned_to_fold(board, board.body.chains[board.body.index[chain.parent or ""]])
    return to_vectors(multiply(inverse(np.vstack([wing[chain.parent_segment], turned[:-1]])), turned))


def _turned_to_fold(board: ControlRegistry, chain: Chain) -> Floats:
    assert chain.folded is not None
    y, hinges = chain.folded.swapaxes(0, 1)
    x, bones = square_to(hinges, y), board.joints(chain)[:-1]
    return from_matrices(np.stack([x, y, cross(x, y)], axis=-1) @ np.array([board.axes(bone) for bone in bones]))
