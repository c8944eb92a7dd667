"""What legs, arms and fingers share: a goal and a pole for IK, a turn for each bone for FK, and a blend of the two."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.vectors import Floats, cross, dot, length, perpendicular_to, unit
from beastwright.rig.controls.control import FREE, ControlRegistry, ControlType, between, both_ways, padded, table
from beastwright.rig.controls.solve_state import ChainBatch, SolveState
from beastwright.rig.quaternions import accumulate, from_rotvec, inverse, multiply, rotate, slerp, swing
from beastwright.rig.solvers.ik import JointLimits, pole_twist, solve_ik

_FURTHEST_TWIST = 2.5
_POLE_DISTANCE = 0.3  # beyond the knee, relative to the limb's length
_CLEAR_BEND = 0.25  # radians; a joint that is bent by more is a hinge that never bends the other way
_SOCKET = both_ways(2.4, 1.4, 1.5)
_STRAIGHTEST_HINGE, _OVERSTRETCH = 0.06, 0.15


class IkChains:
    def __init__(
        self,
        registry: ControlRegistry,
        chains: Sequence[Chain],
        bones: Sequence[range],
        word: str,
        title: str,
        limits: JointLimits,
    ) -> None:
        self.batch, self._limits = ChainBatch(registry.skeleton, bones), limits
        self._axes = unit(self.batch.steps.sum(axis=1))
        goals, poles, pole_offsets = [], [], []
        for chain, row, axis in zip(chains, bones, self._axes, strict=True):
            points = registry.skeleton.positions[row.start : row.stop + 1]
            size = float(length(np.diff(points, axis=0)).sum())
            aside = points - points[0] - np.outer((points - points[0]) @ axis, axis)
            knee = aside[length(aside).argmax()]
            pole_offsets.append(
                knee + _POLE_DISTANCE * size * perpendicular_to(knee + 1e-4 * size * registry.axes(row[0])[2], axis)
            )
            shown = {"mode": "ik", "fine": bool(word) or chain.role is ChainType.FINGER}
            space = {"space": 0} if chain.role is ChainType.LEG else {}
            height = float(chain.joints[0, 1]) if chain.role is ChainType.LEG and not word else size
            reaches = both_ways(size, height, size)
            goals.append(
                registry.add(chain, word, ControlType.TARGET, title, row.stop, reaches, handle=title, **shown, **space)
            )
            twist, reaches = f"{word} twist".strip(), both_ways(2 * float(length(pole_offsets[-1])))
            name, label = twist.replace(" ", "_"), twist.capitalize()
            joint = row.start + int(length(aside).argmax())
            poles.append(
                registry.add(chain, name, ControlType.POLE, label, joint, reaches, handle=label, mode="ik", fine=True)
            )
        self.goals, self.poles, self._pole_offsets = np.array(goals), np.array(poles), np.array(pole_offsets)

    def solve(
        self,
        state: SolveState,
        root: Floats,
        shape: Floats,
        goal: Floats,
        bias: Floats | None = None,
        limits: JointLimits | None = None,
    ) -> Floats:
        """Return the rotations (p, chains, bones, 4) that take the chains from their preferred `shape` to `goal`.

        A pole is carried by the line from the root to the goal, so moving a goal can never line it up with its pole.
        """
        steps, offsets = rotate(shape, self.batch.steps), state.values[:, self.poles]
        twist = pole_twist(offsets, self._pole_offsets, self._axes, _FURTHEST_TWIST) if offsets.any() else None
        turns, aim = solve_ik(steps, goal - root, limits or self._limits, twist, bias)
        if state.with_handles:
            first = shape[..., 0, :]
            frame = multiply(aim, multiply(from_rotvec(swing(rotate(first, self._axes), steps.sum(axis=-2))), first))
            middle = root + rotate(turns, steps).sum(axis=-2) / 2
            state.place(self.poles, middle + rotate(frame, self._pole_offsets + offsets), frame)
        return multiply(turns, shape)


class LimbControls(NamedTuple):
    """The controls of one chain, for snapping between IK and FK."""

    bones: range
    goal: int
    blend: int
    fk: list[int]
    shapes: list[int]
    """The bends that IK prefers. Snapping writes here whatever of an FK pose a goal cannot express."""


class IkFkLimbs:
    def __init__(self, registry: ControlRegistry, chains: Sequence[Chain], title: str, limits: JointLimits) -> None:
        """IK moves every bone of a finger, and all but the foot or hand of another limb."""
        bones = [registry.joints(chain)[: -1 if chain.role is ChainType.FINGER else -2] for chain in chains]
        blends = [
            registry.add(c, "fk", ControlType.BLEND, "IK to FK", registry.joints(c)[0], between(0, 1)) for c in chains
        ]
        self.whole = IkChains(registry, chains, bones, "", title, limits)
        self.batch, self.blends = self.whole.batch, np.array(blends)
        self.each = {
            chain.name: LimbControls(row, goal, blend, *_bone_controls(registry, chain, row, float(limits.sharpest)))
            for chain, row, goal, blend in zip(chains, bones, self.whole.goals.tolist(), blends, strict=True)
        }
        self._fk = table([limb.fk for limb in self.each.values()])
        self._shapes = table([limb.shapes for limb in self.each.values()])
        self.hinges = padded([np.array([registry.axes(bone)[0] for bone in row]) for row in bones])

    def preferred(self, state: SolveState, carried: Floats, flex: Floats | None = None) -> Floats:
        """Return the shape that IK starts from. `flex` (p, chains, bones, 4) bends each joint further."""
        if flex is None or self.shaped(state):
            turns = state.turns.take(self._shapes, axis=1)
            flex = turns if flex is None else multiply(flex, turns)
        return multiply(carried[..., None, :], accumulate(flex))

    def shaped(self, state: SolveState) -> bool:
        return bool(state.values.take(self._shapes, axis=1).any())

    def write(
        self, state: SolveState, carried: Floats, root: Floats, solved: Floats, flex: Floats | None = None
    ) -> None:
        """Blend the rotations that IK has found with those of FK, joint by joint."""
        if (blends := state.values[:, self.blends, :1]).any():
            blends = blends.clip(0, 1)
            parents = np.concatenate([carried[..., None, :], solved[..., :-1, :]], axis=-2)
            turns = state.turns[:, self._fk]
            mixed = slerp(multiply(inverse(parents), solved), turns if flex is None else multiply(flex, turns), blends)
            solved = multiply(carried[..., None, :], accumulate(mixed))
        self.batch.write(state, root, solved)


def _bone_controls(
    registry: ControlRegistry, chain: Chain, bones: range, sharpest: float
) -> tuple[list[int], list[int]]:
    fk, shapes = [], []
    for index, bone in enumerate(bones):
        ankle = chain.role is ChainType.LEG and index == 3
        axes, limits = _hinge(registry, bone, len(bones), sharpest, ankle) if index else (registry.axes(bone), _SOCKET)
        if chain.role is ChainType.LEG:
            label = chain.bones[index].partition("_")[2]
            words, label = (f"{label}_fk", f"{label}_ik"), label.capitalize()
        else:
            words = (f"fk{index + 1}of{len(bones)}", f"ik{index + 1}of{len(bones)}")
            plain = chain.role is ChainType.ARM and len(bones) == 2
            label = ("Shoulder", "Elbow")[index] if plain else f"Joint {index + 1}"
        fine, stops = chain.role is ChainType.FINGER or index > 3, FREE.copy()
        if index and len(bones) == 2 and not fine:  # a relative's pose must not bend a knee or elbow backward
            straight = int(dot(swing(registry.axes(bone - 1)[1], axes[1]), axes[0]) < 0)
            stops[straight, 0] = limits[straight, 0] + (2 * straight - 1) * _OVERSTRETCH
        fk.append(
            registry.turn(chain, words[0], label, bone, limits, bone_axes=axes, mode="fk", fine=fine, stops=stops)
        )
        shapes.append(
            registry.turn(
                chain, words[1], label, bone, limits, bone_axes=axes, kind=ControlType.SHAPE, handle="", stops=FREE
            )
        )
    return fk, shapes


def _hinge(registry: ControlRegistry, bone: int, count: int, sharpest: float, ankle: bool) -> tuple[Floats, Floats]:
    """The axes and limits of a joint within a limb. A knee's X is square to both bones; an `ankle` goes both ways."""
    x, y, _ = axes = registry.axes(bone)
    bend = swing(registry.axes(bone - 1)[1], y)
    angle, sign = float(length(bend)), 1.0 if dot(bend, x) >= 0 else -1.0
    if angle < (_STRAIGHTEST_HINGE if count == 2 else _CLEAR_BEND) or ankle:
        most = min(2.0, 8 / count)
        return axes, both_ways(most, min(most, 0.8), min(most, 0.6))
    limits = both_ways(0, 1.2, 0.45)
    limits[:, 0] = sorted((sign * (_STRAIGHTEST_HINGE - angle), sign * max(sharpest - angle, 0)))
    return np.array([sign * unit(bend), y, cross(sign * unit(bend), y)]), limits
