"""Legs. Their goals stay with the root, and their feet roll on the floor and curl in the air."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.vectors import UP, Floats, cross, dot, length, smoothstep, unit
from beastwright.rig.controls.control import (
    FREE,
    ControlRegistry,
    ControlType,
    between,
    both_ways,
    chain_length,
    padded,
)
from beastwright.rig.controls.ik_fk import IkChains, IkFkLimbs
from beastwright.rig.controls.solve_state import SolveState
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, slerp, to_rotvec
from beastwright.rig.solvers.ik import JointLimits

_LIMITS, _LOWER_LIMITS = JointLimits(cone=2.2, sharpest=2.75), JointLimits(cone=2.2, sharpest=1.0)
_HIGHEST_HEEL, _HIGHEST_TOE = 1.3, 0.7  # radians of roll
_TIPTOE = 1.1  # radians of roll up to which no claw or pad goes into the floor
_TIPTOE_MARGIN = 0.35  # radians short of the roll that would bring the ankle nearest to the hip


class _LegStyle(NamedTuple):
    """Angles are in radians, for each joint from the knee down."""

    sharpest: tuple[float, ...]
    curl: tuple[float, ...]
    """These angles apply when the foot is lifted. The last is the foot's own."""
    lock: float = 0.0
    """The last joint bends this much less under load."""


_STYLES = {  # by the first bone and the number of bones
    ("thigh", 3): _LegStyle((2.75,), (0.0, 0.35)),
    ("thigh", 5): _LegStyle((2.7, 2.6, 1.0), (0.1, -0.35, 0.75, 0.6)),
    ("shoulder", 5): _LegStyle((2.3, 2.65, 2.4), (-0.1, -0.65, 1.5, 0.7), lock=2.25),
    ("coxa", 5): _LegStyle((1.1, 2.75, 1.7), (0.0, 0.0, 0.2, 0.7)),
}


class Sole(NamedTuple):
    """Vectors (..., 3) of a foot at rest."""

    axis: Floats
    """The foot rolls forward about this axis."""
    toe: Floats
    heel: Floats
    """These run from the ankle to the points on the floor that the foot rolls over."""


class LegRig:
    def __init__(self, registry: ControlRegistry, chains: Sequence[Chain]) -> None:
        styles = [_style_of(chain) for chain in chains]
        self._sharpest = padded([np.array(style.sharpest) for style in styles])
        self._locks = padded([np.eye(len(style.sharpest))[-1] * style.lock for style in styles])
        shoulders = np.array(
            [length(np.diff(chain.joints[:3], axis=0)).sum() / chain_length(chain) for chain in chains]
        )
        self._locks *= smoothstep(0.27, 0.37, shoulders)[:, None]  # a short shoulder cannot do all of the folding
        self.limbs = IkFkLimbs(registry, chains, "Foot", _LIMITS)
        self._feet = self.limbs.batch.last + 1
        self._ankles = registry.skeleton.positions[self._feet]
        self.soles = Sole(*np.array([sole_of(chain) for chain in chains]).swapaxes(0, 1))
        declared = [_foot_controls(registry, chain) for chain in chains]
        self.turns, self.rolls, self.curls, self.fk_feet = np.array(declared).T
        self._long = [index for index, chain in enumerate(chains) if len(chain.bones) == 5]
        long = [chains[index] for index in self._long]
        self._sections = [
            IkChains(
                registry,
                long,
                [registry.joints(chain)[start : start + 2] for chain in long],
                word,
                word.title(),
                limits,
            )
            for start, word, limits in ((0, "upper", _LIMITS), (2, "lower", _LOWER_LIMITS))
            if long
        ]
        self._section_controls = [n for section in self._sections for n in (*section.goals, *section.poles)]
        curls = [curl_of(chain) for chain in chains]
        self._flexes = self.limbs.hinges * padded([curl[:-1, None] for curl in curls])
        self._foot_flexes = from_rotvec(self.soles.axis * np.array([curl[-1:] for curl in curls]))
        self._lengths = length(self.limbs.batch.steps).sum(axis=1)
        heights = np.array([chain.joints[0, 1] for chain in chains])
        self._clearances = np.maximum(1.9 * length(self.soles.toe * (1, 0, 1)), 0.2 * heights)

    def lifted(self, heights: Floats) -> Floats:
        """Return how far feet (..., legs) at these heights curl by themselves, keeping their toes above the floor."""
        return smoothstep(0, 1, heights / self._clearances)

    def flex(self, state: SolveState) -> Floats:
        return self._flex(self._curled(state))

    def _flex(self, curled: Floats) -> Floats:
        return from_rotvec(self._flexes * curled[..., None, None])

    def solve(self, state: SolveState) -> None:
        limbs, root, origin = self.limbs, state.rotations[:, :1], state.positions[:, :1]
        carried, hips = state.from_parents(limbs.batch.first)
        curled = self._curled(state)
        shape = limbs.preferred(state, carried, self._flex(curled))
        goals = origin + rotate(root, self._ankles + state.values[:, limbs.whole.goals])
        state.place(limbs.whole.goals, goals)
        turned = multiply(root, state.turns[:, self.turns])
        rolls, shifts = self._rolled(state, rotate(inverse(turned), hips - goals), curled)
        goals, sharpest = goals + rotate(turned, shifts), self._sharpest - self._locks * (1 - curled[..., None])
        solved = limbs.whole.solve(state, hips, shape, goals, limits=_LIMITS._replace(sharpest=sharpest))
        if self._long and (state.with_handles or state.values[:, self._section_controls].any()):
            solved[:, self._long] = self._in_sections(state, hips[:, self._long], solved[:, self._long])
        shins = solved[:, np.arange(len(self._feet)), limbs.batch.last - limbs.batch.first]
        limbs.write(state, carried, hips, solved)

        if curled.any():
            hanging = multiply(multiply(inverse(root), shins), self._foot_flexes)
            rolls = multiply(from_rotvec(to_rotvec(hanging) * curled[..., None]), rolls)
        ankles = multiply(inverse(shins), multiply(turned, rolls))
        if (blends := state.values[:, limbs.blends, 0]).any():
            ankles = slerp(ankles, state.turns[:, self.fk_feet], blends.clip(0, 1))
        state.hinge(self._feet, ankles)

    def _curled(self, state: SolveState) -> Floats:
        heights = state.values[:, self.limbs.whole.goals, 1]
        return np.clip(self.lifted(heights) + state.values[:, self.curls, 0], 0, 1)

    def _rolled(self, state: SolveState, hips: Floats, curled: Floats) -> tuple[Floats, Floats]:
        """Return the feet's rolls, and how these shift the ankles.

        A heel also rises as far as it must to keep the toe down.
        `hips` are measured from the ankles, in the feet's axes.
        """
        axis, toe, heel = self.soles
        to_hip = hips - toe
        ahead, above = dot(to_hip, -toe), dot(to_hip, cross(axis, -toe))
        swing = np.hypot(ahead, above) + 1e-20
        needed = (dot(to_hip, to_hip) + dot(toe, toe) - self._lengths**2) / (2 * swing)
        short = np.maximum(np.arccos(np.clip(needed, -1, 1)), _TIPTOE_MARGIN)
        rise = np.clip(np.arctan2(above, ahead) - short, 0, _HIGHEST_HEEL)
        rise *= (1 - curled) * smoothstep(0, 0.3, above / (length(toe) * self._lengths))
        asked = state.values[:, self.rolls, 0]
        angles = asked + np.maximum(rise - np.maximum(asked, 0), 0) * smoothstep(-0.2, 0, asked)
        rolls, pivots = from_rotvec(axis * angles[..., None]), np.where(angles[..., None] > 0, toe, heel)
        return rolls, pivots - rotate(rolls, pivots)

    def _in_sections(self, state: SolveState, hips: Floats, solved: Floats) -> Floats:
        """The upper and lower goals start from where the whole leg has put them, and each drags the other."""
        upper, lower = self._sections
        root, thighs, cannons = state.rotations[:, :1], solved[..., :2, :], solved[..., 2:, :]
        hocks = hips + rotate(thighs, upper.batch.steps).sum(axis=-2)
        offsets = rotate(root, state.values[:, lower.goals])
        ankles = hocks + rotate(cannons, lower.batch.steps).sum(axis=-2) + offsets
        if offsets.any():
            hocks = ankles - rotate(lower.solve(state, hocks, cannons, ankles), lower.batch.steps).sum(axis=-2)
        hocks = hocks + rotate(root, state.values[:, upper.goals])
        state.place(upper.goals, hocks)
        state.place(lower.goals, ankles)
        thighs = upper.solve(state, hips, thighs, hocks)
        hocks = hips + rotate(thighs, upper.batch.steps).sum(axis=-2)
        return np.concatenate([thighs, lower.solve(state, hocks, cannons, ankles)], axis=-2)


def _foot_controls(registry: ControlRegistry, chain: Chain) -> tuple[int, int, int, int]:
    foot = registry.joints(chain)[-2]
    return (
        registry.add(
            chain,
            "turn",
            ControlType.ROTATE,
            "Foot",
            foot,
            both_ways(1.5, 1.5, 0.9),
            space=0,
            handle="Foot",
            mode="ik",
            stops=FREE,
        ),
        registry.add(
            chain, "roll", ControlType.ANGLE, "Heel roll", foot, between(-_HIGHEST_TOE, _HIGHEST_HEEL), mode="ik"
        ),
        registry.add(chain, "curl", ControlType.AMOUNT, "Curl", foot, between(-1, 1), mode="ik"),
        registry.turn(chain, "foot_fk", "Ankle", foot, both_ways(1.6, 0.9, 0.9), mode="fk", stops=FREE),
    )


def on_point(leg: Chain) -> bool:
    """An arachnid's leg stands on its tip, unless its foot is laid flat to balance a lone pair."""
    return leg.style == "arachnid" and bool(leg.joints[-2, 1] > leg.profile.radii[-3].max())


def _style_of(leg: Chain) -> _LegStyle:
    return _STYLES[leg.bones[0].partition("_")[2], len(leg.bones)]


def curl_of(leg: Chain) -> Floats:
    """Return the radians by which each bone of a lifted leg bends about its X axis. The last is the foot."""
    return np.array([0, *_style_of(leg).curl])


def sole_of(chain: Chain) -> Sole:
    ankle, tip = chain.joints[-2:]
    forward = unit((tip - ankle) * (1, 0, 1))
    if on_point(chain):
        return Sole(cross(UP, forward), tip - ankle, tip - ankle)
    low = chain.balls[chain.balls[:, 1] <= max(ankle[1], chain.balls[:, 1].min())]
    reaches, heights, radii = (low[:, :3] - ankle) @ forward, low[:, 1], low[:, 3]
    toe = (reaches + np.minimum((radii - heights * math.cos(_TIPTOE)) / math.sin(_TIPTOE), radii)).max()
    heel = min((reaches - 0.8 * radii).min(), 0)
    return Sole(cross(UP, forward), forward * toe - UP * ankle[1], forward * heel - UP * ankle[1])
