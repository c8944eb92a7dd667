"""A simulation that is shown live, and that the user can pull with the mouse."""

import math
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from beastwright.core.animation import FRAME_RATE, MAX_FRAMES, Clip
from beastwright.core.creature import Creature
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.physics.bake_to_keys import baked, frames_wanted
from beastwright.rig.physics.behaviour_loader import load_behaviour
from beastwright.rig.physics.options import PhysicsOptions, Pull
from beastwright.rig.physics.simulation import Simulation, SimulationFrame
from beastwright.rig.quaternions import from_rotvec, rotate

_PULL_PITCH, _HARDEST_PULL = 1.6, 1.8  # against a pendulum of its height, and against its weight
_LEVERAGE = 6  # no link takes more of a pull than this many times its share of the mass
_LEAD_IN, _LONGEST_PAUSE = 12, 8  # frames
_STATES = {
    "_play_clip": "as animated",
    "_go_limp": "limp",
    "falling": "limp",
    "balance": "standing",
    "step_recovery": "stepping",
}
_FAN = 7  # points
_STILL = 0.002  # radians, or shares of the height, in a frame


class SceneLayout(NamedTuple):
    joints: Ints
    capsules: Floats
    """The capsules' ends (n, 2, 3) are in the bind pose, and each follows its joint."""
    radii: Floats
    boxes: Floats
    clips: list[str]
    parts: set[str]
    loops: bool


class Snapshot(NamedTuple):
    frame: int
    skin_matrices: Floats
    root: Floats
    centre: Floats
    pivots: Floats
    efforts: Floats
    fans: Floats
    """(links - 1, 2, n, 3): where each link may point, about its X and about its Z."""
    state: str


class InteractiveSimulation:
    def __init__(self, creature: Creature, behaviour: str, options: PhysicsOptions) -> None:
        self._run = Simulation(creature, load_behaviour(behaviour), options)
        self._given = creature, behaviour, options
        self._pulled: list[int] = []
        self._frame = 0

    def layout(self) -> SceneLayout:
        puppet = self._run.puppet
        capsules = puppet.shapes.capsules
        joints = puppet.articulation.bones[[capsule.link for capsule in capsules]]
        ends, skin_matrices = np.array([(c.start, c.end) for c in capsules]), puppet.skin_matrices[joints]
        unmoved = (ends - skin_matrices[:, None, :, 3]) @ skin_matrices[:, :, :3]
        radii = np.array([c.radius for c in capsules])
        return SceneLayout(
            joints, unmoved, radii, puppet.boxes, self._run.clips, set(puppet.articulation.parts), puppet.reference.loop
        )

    def advance(self, frames: int, pull: Pull | None) -> Snapshot:
        for _ in range(frames):
            self._run.advance(lambda: self._pull(pull) if pull else None)
            self._frame += 1
            if pull:
                self._pulled = [(self._pulled or [self._frame])[0], self._frame]
        del self._run.frames[: -2 * MAX_FRAMES]
        return self._snapshot()

    def bake(self, seconds: float, loop: bool) -> tuple[str, Clip]:
        """Without pulls, this gives what `simulate` does. With them, it runs on after the last and cuts pauses."""
        if not self._pulled:
            creature, behaviour, options = self._given
            run = Simulation(creature, load_behaviour(behaviour), replace(options, seconds=seconds, loop=loop))
            for _ in range(frames_wanted(run)):
                run.advance()
            return run.name, baked(run, run.frames, loop)
        run, (first, last) = self._run, self._pulled
        end = last + round(seconds * FRAME_RATE)
        self.advance(max(end - self._frame, 0), None)
        dropped = self._frame + 1 - len(run.frames)
        frames = run.frames[: max(end + 1 - dropped, 2)]
        if all(frame.guided for frame in frames):
            frames = frames[min(max(first - _LEAD_IN - dropped, 0), len(frames) - 2) :]
        else:
            frames = self._without_pauses(frames)
        return run.name, baked(run, frames[-MAX_FRAMES - 1 :], loop=False)

    def _without_pauses(self, frames: list[SimulationFrame]) -> list[SimulationFrame]:
        sizes = np.where(self._run.rig.offsets, self._run.puppet.height, 1)[:, None]
        steps = np.abs(np.diff([frame.values / sizes for frame in frames], axis=0))
        quiet = np.percentile(steps.max(axis=2), 97, axis=1) < _STILL  # an ear may tremble
        still = [False, *(quiet & (steps[:, self._run.rig.index["body"]].max(axis=1) < _STILL / 4))]
        runs = ((idle, list(some)) for idle, some in groupby(range(len(frames)), lambda number: still[number]))
        return [frames[number] for idle, some in runs for number in some[: _LONGEST_PAUSE if idle else None]]

    def _pull(self, pull: Pull) -> None:
        """A light link cannot bear the whole force, so the rest is passed down toward the pelvis."""
        puppet, engine = self._run.puppet, self._run.puppet.engine
        link, pitch = int(puppet.articulation.owners[pull.joint]), _PULL_PITCH * math.sqrt(GRAVITY / puppet.height)
        offset = puppet.skin_matrices[pull.joint] @ np.append(pull.point, 1) - engine.origins[link]
        point = engine.data.xpos[engine.bodies[link]] + rotate(engine.turns()[link], offset)
        drift = puppet.velocity - puppet.following * puppet.reference.at(puppet.time).rates.position
        force = puppet.mass * (pitch**2 * (pull.goal - point) - 0.7 * pitch * drift)
        force *= min(_HARDEST_PULL * puppet.mass * GRAVITY / (float(length(force)) + 1e-12), 1)
        left = 1.0
        while link and left:
            fraction = min(_LEVERAGE * puppet.shapes.capsules[link].mass / puppet.mass, left)
            puppet.push_at(link, point, fraction * force)
            link, left = int(puppet.articulation.parents[link]), left - fraction
            point = engine.data.xipos[engine.bodies[link]]
        puppet.push(left * force)

    def _snapshot(self) -> Snapshot:
        run, puppet, engine = self._run, self._run.puppet, self._run.puppet.engine
        world_pose, articulation = run.rig.world_pose(run.frames[-1].values), puppet.articulation
        pivots, bones = world_pose.positions[articulation.joints[1:]], articulation.joints[1:]
        spans = world_pose.positions[bones + 1] - pivots
        spans *= np.minimum(0.6, 0.06 * puppet.shapes.size / length(spans))[:, None]
        low, high = puppet.limits - puppet.angles
        turns = np.linspace(low, high, _FAN, axis=-1).reshape(-1, 3, _FAN, 1)[:, ::2]
        swings = from_rotvec(turns * engine.data.xaxis[engine.hinges].reshape(-1, 3, 1, 3)[:, ::2])
        fans = pivots[:, None, None] + rotate(swings, spans[:, None, None])
        acting = run.behaviour
        while inner := getattr(acting, "current", None):
            acting = inner
        state = _STATES.get(acting.name, acting.name.replace("_", " "))
        skin_matrices = run.rig.skeleton.skin_matrices(world_pose)
        return Snapshot(
            self._frame, skin_matrices, world_pose.positions[0], puppet.centre, pivots, puppet.efforts(), fans, state
        )
