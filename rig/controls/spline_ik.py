"""Chains that follow splines: the neck, the tail, tentacles and wings, and most of the work for the spine.

A chain is shaped in three layers. Turns, the bend and a wing's fold pose it as FK would. The end control then draws
it into an arc. Last, the points move the curve that it is laid along.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, cross, fractions_along, length, perpendicular_to, smoothstep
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
    to_rotvec,
)
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.solvers.ik import JointLimits, solve_ik
from beastwright.rig.solvers.spline import follow, influences

_MOST_SPANS = 8  # a longer chain has a point for every few segments
_PULL = JointLimits(cone=2.3, sharpest=2.6, tightening=1.8, loosening=0.35)
_WIDEST_ARC = 1.7  # radians of the swing toward the end control that are made by arching


class _ChainParams(NamedTuple):
    """The parameters of one kind of chain. Angles are limits, in radians."""

    end: str
    joint: float
    bend: float
    arching: float
    """0 swings toward the end control stiffly from the root, and 1 in an even arc."""
    spiral: float
    """The tip takes this much more of a bend than the root."""


_CHAIN_PARAMS = {
    ChainType.SPINE: _ChainParams("Chest", 0.6, 1.7, 0.9, 0.0),
    ChainType.TORSO: _ChainParams("End", 0.8, 3.1, 0.8, 0.0),
    ChainType.NECK: _ChainParams("Head", 0.9, 3.1, 0.4, 0.0),
    ChainType.TAIL: _ChainParams("Tip", 1.2, 7.8, 0.85, 1.6),
    ChainType.TENTACLE: _ChainParams("Tip", 1.3, 7.8, 0.85, 2.0),
    ChainType.APPENDAGE: _ChainParams("Tip", 1.2, 5.0, 0.85, 1.0),
    ChainType.WING: _ChainParams("Wing", 1.5, 2.1, 0.25, 0.0),
    ChainType.TRAILING: _ChainParams("Tip", 1.2, 1.6, 0.4, 0.0),
}
CURVED = tuple(role for role in _CHAIN_PARAMS if role is not ChainType.SPINE)


class _Controls(NamedTuple):
    end: int
    bend: int
    fold: int
    turns: list[int]
    points: list[int]
    point_joints: list[int]


class SplineChains:
    def __init__(self, registry: ControlRegistry, chains: Sequence[Chain]) -> None:
        self.batch = ChainBatch(registry.skeleton, [registry.joints(chain)[:-1] for chain in chains])
        declared = [_declare(registry, chain) for chain in chains]
        self._ends, self._bends, self._folds = np.array([row[:3] for row in declared]).T
        self._turns, self._points = table([row.turns for row in declared]), table([row.points for row in declared])
        self._turn_weights = 1 / (self._turns[:, :, None] == self._turns[:, None]).sum(axis=-1)[..., None]
        self._turn_weights[self._turns == NONE] = 1
        self._point_joints = np.arange(len(chains))[:, None], table([row.point_joints for row in declared])
        fractions = [fractions_along(chain.joints) for chain in chains]
        chain_params = [_CHAIN_PARAMS[chain.role] for chain in chains]
        self._limits = np.array([[params.joint] for params in chain_params])
        self._arching = padded([h.arching * (s[1:] + s[:-1] - 1) for h, s in zip(chain_params, fractions, strict=True)])
        self._bend_axes = padded([_bend_axes(registry, chain) for chain in chains])
        self._folded = padded([fold_of(registry.body, registry.skeleton, chain) for chain in chains])
        bases = [
            influences(along, along[row.point_joints], chain.parent is not None)
            for chain, along, row in zip(chains, fractions, declared, strict=True)
        ]
        self._bases, self._slopes = padded(bases), padded([np.diff(basis, axis=0) for basis in bases])

    def solve(self, state: SolveState) -> None:
        carried, root = state.from_parents(self.batch.first)
        self.lay(state, carried, root, self.shaped(state))

    def shaped(self, state: SolveState) -> Floats:
        """Solve the first layer, giving rotations (p, chains, bones, 4) relative to the chains' parents."""
        bends, folds = state.values[:, self._bends, None, None], state.values[:, self._folds, None, :1]
        turns = state.turns.take(self._turns, axis=1)
        if (self._turn_weights < 1).any():
            turns = from_rotvec(to_rotvec(turns) * self._turn_weights)
        if bends.any() or folds.any():
            turns = multiply(turns, from_rotvec((bends @ self._bend_axes)[..., 0, :] + folds * self._folded))
        return accumulate(turns)

    def lay(self, state: SolveState, carried: Floats, root: Floats, shape: Floats, held: Floats | None = None) -> None:
        """Solve the other layers. The end control starts from `held`, or else from where the shape ends."""
        offsets, points = state.values.take(self._ends, axis=1), state.values.take(self._points, axis=1)
        curved = state.with_handles or points.any()
        if not (curved or held is not None or offsets.any()):
            self.batch.write(state, root, multiply(carried[..., None, :], shape))
            return
        steps = rotate(shape, self.batch.steps)
        end = steps.sum(axis=-2)
        goal = offsets + (end if held is None else held)
        if held is not None or offsets.any():
            clarity = smoothstep(0, 0.5, length(goal) / (length(end) + 1e-12))
            toward = swing(end, goal, _WIDEST_ARC) * clarity[..., None]
            arcs = toward[..., None, :] * (1 + self._arching)[..., None]
            state.end_swings[:, self.batch.bones], arc = arcs, from_rotvec(arcs)
            shape = multiply(multiply(solve_ik(rotate(arc, steps), goal, _PULL).turns, arc), shape)
        if curved:
            steps = rotate(shape, self.batch.steps)
            curve = np.concatenate([np.zeros_like(steps[..., :1, :]), np.cumsum(steps, axis=-2)], axis=-2)
            curve = root[..., None, :] + rotate(carried[..., None, :], curve + self._bases @ points)
            state.place(self._ends, root + rotate(carried, goal))
            state.place(self._points, curve[:, *self._point_joints])
            if points.any():
                shape = multiply(follow(steps, steps + self._slopes @ points, self._limits), shape)
                root = curve[..., 0, :]
        self.batch.write(state, root, multiply(carried[..., None, :], shape))


def _declare(registry: ControlRegistry, chain: Chain) -> _Controls:
    params, joints, reaches = _CHAIN_PARAMS[chain.role], registry.joints(chain), both_ways(chain_length(chain))
    if chain.role is ChainType.SPINE and not registry.body.having(ChainType.LEG):
        params = params._replace(joint=0.95, bend=4.7)  # it coils
    spine, rib = chain.role is ChainType.SPINE, chain.role is ChainType.TRAILING
    own = {"name": "chest" if spine else chain.name.replace("neck", "head")}
    lift = {"stand_off": back_of(registry, chain, -1)} if spine else {}
    end = registry.add(
        chain, "", ControlType.TRANSLATE, params.end, joints[-1], reaches, handle=params.end, fine=rib, **own, **lift
    )
    most = min(params.bend, params.joint / float(_bend_weights(chain).max()))
    bend = registry.add(
        chain,
        "bend",
        ControlType.BEND,
        "Bend",
        joints[-1],
        both_ways(most, min(most, 1.6), most),
        handle="" if chain.role is ChainType.NECK else params.end,
        space=joints[-2],
        bone_axes=registry.axes(joints[-2]),
    )
    turns, turning = [NONE] * len(chain.bones), both_ways(params.joint, 0.6 * params.joint, params.joint)
    fold = NONE
    if chain.role is ChainType.WING:
        fold = registry.add(chain, "fold", ControlType.AMOUNT, "Fold", joints[0], between(0, 1))
        turning = both_ways(1.5, 1.5, 2.0)
    elif rib:
        fold = next(
            i for i, c in enumerate(registry.controls) if c.chain == chain.parent and c.kind is ControlType.AMOUNT
        )
    if not spine:
        turns[0] = registry.turn(chain, "turn", "Base", joints[0], turning, fine=chain.role is not ChainType.WING)
    stops = np.linspace(0, len(chain.bones), min(len(chain.bones), _MOST_SPANS) + 1).round().astype(int).tolist()
    stops, points = stops if spine else stops[1:-1], []
    wider = min(max(len(chain.bones) / _MOST_SPANS, 1), 1.8)
    for number, stop in enumerate(stops, 1):
        title, place = f"Point {number}", f"{number}of{len(stops)}"
        points.append(
            registry.add(
                chain, f"point{place}", ControlType.TRANSLATE, title, joints[stop], reaches / 2, handle=title, fine=True
            )
        )
        if stop < len(chain.bones):
            turns[stop] = registry.turn(chain, f"turn{place}", title, joints[stop], wider * turning, fine=True)
    for bone in range(1, len(turns)) if stops else ():  # in a long chain, the joints around a turn share it
        turns[bone] = turns[min((stop for stop in stops if stop < len(turns)), key=lambda stop: abs(stop - bone))]
    return _Controls(end, bend, fold, turns, points, stops)


def back_of(registry: ControlRegistry, spine: Chain, joint: int) -> Floats:
    """Return the offset from a joint of the spine to just outside the skin of the back."""
    nearest = length(spine.profile.points - spine.joints[joint]).argmin()
    depth = (spine.profile.radii[nearest, 1] + spine.profile.radii[:, 1].max()) / 2
    outward: Floats = -1.15 * depth * registry.axes(registry.joints(spine)[joint])[2]
    return outward


def _bend_weights(chain: Chain) -> Floats:
    """Return how much of a bend each joint takes. The pelvis takes none, so that the hips hold still."""
    count = len(chain.bones)
    fractions: Floats = 1 + _CHAIN_PARAMS[chain.role].spiral * np.arange(count) / count
    fractions[0] *= chain.role is not ChainType.SPINE
    return fractions / float(fractions.sum())


def _bend_axes(registry: ControlRegistry, chain: Chain) -> Floats:
    axes: Floats = np.array([registry.axes(joint) for joint in registry.joints(chain)[:-1]])
    return axes * _bend_weights(chain)[:, None, None]


def fold_of(body: Body, skeleton: Skeleton, chain: Chain) -> Floats:
    """Return rotation vectors (bones, 3) that fold each joint."""
    if chain.folded is None:
        return np.zeros((len(chain.bones), 3))
    turned = _turned_to_fold(skeleton, chain)
    if chain.role is ChainType.WING:
        return np.vstack([to_rotvec(turned[:1]), to_rotvec(multiply(inverse(turned[:-1]), turned[1:]))])
    wing = _turned_to_fold(skeleton, body.parent_of(chain))
    return to_rotvec(multiply(inverse(np.vstack([wing[chain.parent_segment], turned[:-1]])), turned))


def _turned_to_fold(skeleton: Skeleton, chain: Chain) -> Floats:
    assert chain.folded is not None
    y, hinges = chain.folded.swapaxes(0, 1)
    x, bones = perpendicular_to(hinges, y), skeleton.chains[chain.name][:-1]
    return from_matrices(np.stack([x, y, cross(x, y)], axis=-1) @ skeleton.bind[bones, :3, :3].swapaxes(1, 2))
