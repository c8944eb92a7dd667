"""A creature's controls, and the solve that turns their values into a pose."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats
from beastwright.rig.controls.arms import ArmRig, FingerRig
from beastwright.rig.controls.control import FREE, Control, ControlRegistry, ControlType
from beastwright.rig.controls.face import FaceRig
from beastwright.rig.controls.head import HeadControls, HeadRig
from beastwright.rig.controls.hinges import HINGED, HingeRig
from beastwright.rig.controls.legs import LegRig
from beastwright.rig.controls.solve_state import SolveState
from beastwright.rig.controls.spline_ik import CURVED, SplineChains
from beastwright.rig.controls.torso import TorsoRig
from beastwright.rig.quaternions import IDENTITY, euler_terms, from_euler_terms, rotate
from beastwright.rig.rest_pose import folded_wings
from beastwright.rig.skeleton import Skeleton, WorldPose


class _RigComponent(Protocol):
    def solve(self, state: SolveState) -> None: ...


class ChainInfo(NamedTuple):
    role: ChainType
    parent: str | None
    part: str
    """This is the key of the genome's part that made the chain."""
    style: str


class Solution(NamedTuple):
    world_pose: WorldPose
    places: Floats
    """These are the handles' positions (controls, 3)."""
    frames: Floats
    """These are the rotations (controls, 4) of the controls' axes from the bind pose."""


class ControlRig:
    """The rig holds no pose. Values are arrays (..., controls, 3), and all zeros give the bind pose."""

    def __init__(self, body: Body, skeleton: Skeleton) -> None:
        registry = ControlRegistry(body, skeleton)
        torso = TorsoRig(registry)
        self.pivot = torso.pivot
        """The body turns about this point of the bind pose."""
        self.heads: list[HeadControls] = []
        levels = _levels(body)
        steps: list[list[_RigComponent]] = [[torso], *([] for _ in levels)]
        for chains, step in zip(levels, steps[1:], strict=True):
            if curved := [chain for chain in chains if chain.role in CURVED]:
                step.append(SplineChains(registry, curved))
            if heads := [chain for chain in chains if chain.role is ChainType.HEAD]:
                step.append(head_rig := HeadRig(registry, heads))
                self.heads += head_rig.heads
            if hinged := [chain for chain in chains if chain.role in HINGED]:
                step.append(HingeRig(registry, hinged))
        self.legs = LegRig(registry, legs) if (legs := body.having(ChainType.LEG)) else None
        arms = ArmRig(registry, chains) if (chains := body.having(ChainType.ARM)) else None
        fingers = FingerRig(registry, chains) if (chains := body.having(ChainType.FINGER)) else None
        self._limbed = [part for part in (self.legs, arms, fingers) if part]
        carriers = {chain.parent for chain in body.chains}
        for part in self._limbed:  # All limbs of a type are solved together: last, and wherever one carries a part.
            used = [[chain.name for chain in chains if chain.name in part.limbs.each] for chains in levels]
            last = max(level for level, names in enumerate(used) if names)
            for level, names in enumerate(used):
                if level == last or carriers.intersection(names):
                    steps[level + 1].append(part)
        self._parts = [part for step in steps for part in step]

        self.face = FaceRig(registry)
        self.skeleton, self.controls = skeleton, tuple(registry.controls)
        self.index = {control.name: number for number, control in enumerate(self.controls)}
        self.members = {
            chain.name: ChainInfo(chain.role, chain.parent, _part_of(chain), chain.style) for chain in body.chains
        }
        self.limbs = {name: limb for part in self._limbed for name, limb in part.limbs.each.items()}
        self.limits = np.array([control.limits for control in self.controls]).swapaxes(0, 1)
        self.offsets = np.array([control.kind.unit == "m" for control in self.controls])
        """This mask marks the controls that are translations."""
        self.stops = np.array([_stops(control) for control in self.controls]).swapaxes(0, 1).copy()
        self._turning = np.array(
            [i for i, c in enumerate(self.controls) if c.kind in (ControlType.ROTATE, ControlType.SHAPE)]
        )
        turning = [self.controls[i] for i in self._turning.tolist()]
        orders, axes = np.array([each.order for each in turning]), np.array([each.axes for each in turning])
        self._angle_columns = (3 * self._turning[:, None] + orders).T
        self._euler_terms = euler_terms(np.take_along_axis(axes, orders[..., None], 1))
        self._joints, self._spaces = np.array([(control.joint, control.space) for control in self.controls]).T
        self._stand_offs = np.array([control.stand_off for control in self.controls])
        self.rest_values = self.bind_values()
        """These values shut the mouths and fold the wings that rest folded."""
        self.jaws = [self.index[jaw.name] for jaw in body.having(ChainType.JAW)]
        self.rest_values[self.jaws] = self.limits[0, self.jaws]
        folds = [i for i in self.of_chains(folded_wings(body)) if self.controls[i].kind is ControlType.AMOUNT]
        self.rest_values[folds, 0] = 1

    def bind_values(self) -> Floats:
        return np.zeros((len(self.controls), 3))

    def of_chains(self, names: Iterable[str]) -> list[int]:
        wanted, face = set(names), self.face.controls.start
        return [number for number, control in enumerate(self.controls) if control.chain in wanted and number < face]

    def world_pose(self, values: Floats) -> WorldPose:
        """Many poses are solved for little more than the cost of one."""
        state, joints = self._solved(values), len(self.skeleton.names)
        shape = *values.shape[:-2], joints, -1
        rotations, positions = state.rotations[:, :joints].reshape(shape), state.positions[:, :joints].reshape(shape)
        return WorldPose(rotations, positions, *self.face.pose(values))

    def solve(self, values: Floats) -> Solution:
        state, joints = self._solved(values, with_handles=True), len(self.skeleton.names)
        rotations, positions = state.rotations[0], state.positions[0]
        places = np.where(np.isnan(state.places[:-1]), positions[self._joints], state.places[:-1])
        frames = np.where(np.isnan(state.frames[:-1]), rotations[self._spaces], state.frames[:-1])
        places += rotate(rotations[self._joints], self._stand_offs)
        return Solution(WorldPose(rotations[:joints], positions[:joints], *self.face.pose(values)), places, frames)

    def flex(self, values: Floats, chain: str) -> Floats:
        """Return how the curl of a foot or hand bends each joint (bones, 4) of a limb."""
        part = next(part for part in self._limbed if chain in part.limbs.each)
        count, flexes = len(self.limbs[chain].bones), part.flex(self._start(values))
        return (
            np.tile(IDENTITY, (count, 1)) if flexes is None else flexes[0, list(part.limbs.each).index(chain), :count]
        )

    def _start(self, values: Floats, with_handles: bool = False) -> SolveState:
        poses = values.reshape(-1, len(self.controls), 3)
        poses = np.concatenate([poses, np.zeros((len(poses), 1, 3))], axis=1)
        turns, columns = np.zeros((*poses.shape[:2], 4)), poses.reshape(len(poses), 3 * poses.shape[1]).T
        turns[..., 3] = 1
        used = np.flatnonzero(np.asarray(columns.any(axis=1))[self._angle_columns].any(axis=0))
        angles = columns[self._angle_columns[:, used]]
        turns[:, self._turning[used]] = from_euler_terms(angles, self._euler_terms[used]).swapaxes(0, 1)
        return SolveState(self.skeleton, poses, turns, with_handles)

    def _solved(self, values: Floats, with_handles: bool = False) -> SolveState:
        state = self._start(values, with_handles)
        for part in self._parts:
            part.solve(state)
        return state


def _part_of(chain: Chain) -> str:
    part = chain.profile.part
    return part if isinstance(part, str) else part[0]


def _levels(body: Body) -> list[list[Chain]]:
    """Group the chains but the spine so that each group follows those that move it. A head's look moves its neck."""
    depths, necks = {"spine": 0}, {chain.name for chain in body.having(ChainType.NECK)}
    for chain in body.chains[1:]:
        depths[chain.name] = (
            depths[chain.parent or ""] + 1 + (chain.parent in necks and chain.role is not ChainType.HEAD)
        )
    return [
        [chain for chain in body.chains if depths[chain.name] == depth] for depth in range(1, max(depths.values()) + 1)
    ]


def _stops(control: Control) -> Floats:
    if control.stops is not None:
        return control.stops
    return FREE if control.kind.unit == "m" else control.limits
