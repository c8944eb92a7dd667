"""The simulated creature that a behaviour reads and drives."""

import math
from collections.abc import Mapping

import numpy as np

from beastwright.core.anatomy.body import Body, Locomotion
from beastwright.core.animation import FRAME_RATE
from beastwright.core.errors import BeastwrightError, quoted
from beastwright.core.vectors import UP, Floats, Ints, cross, unit
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.physics.articulation import Articulation
from beastwright.rig.physics.colliders import build_colliders
from beastwright.rig.physics.controllers import Controller
from beastwright.rig.physics.motor_gains import build_motor_gains
from beastwright.rig.physics.mujoco_model import MujocoModel
from beastwright.rig.physics.obstacles import build_boxes, footing
from beastwright.rig.physics.options import PARTS, PhysicsOptions
from beastwright.rig.physics.reference_motion import ReferenceMotion
from beastwright.rig.quaternions import IDENTITY

_STEPS_A_FRAME, _SMALL = 4, 0.2  # twice as many for a creature whose centre is lower than this, in metres
_RIGID = 400.0  # the frequency of a part that only plays its animation, against that of the steps, squared
_ARMATURE = 0.02  # of a link's load. It keeps a thin link from spinning about its length
_TETHER_PITCH, _TETHER_DAMPING = 3.0, 0.6
_HOVER_PITCH, _AIR_DRAG = 0.7, 0.8  # These rates are against that of a pendulum of its height.
_RUN_UP = 2.0  # seconds of a loop that pass before time 0, so that it starts in full swing


class Puppet:
    """Arrays over joints have one entry for each hinge, in radians. `docs/physics.md` lists what is public."""

    def __init__(self, body: Body, clip_library: ClipLibrary, options: PhysicsOptions) -> None:
        rig, self.options, self.metrics = clip_library.clip_generator.rig, options, clip_library.clip_generator.metrics
        self.articulation = articulation = Articulation(rig)
        self.reference = reference = ReferenceMotion(clip_library, articulation, options.clip)
        unmoved = articulation.plain(reference.values(0))
        unmoved[[rig.index["root"], rig.index["root_turn"]]] = 0
        world_pose = rig.world_pose(unmoved)
        self.skin_matrices = rig.skeleton.skin_matrices(world_pose)
        self.shapes = shapes = build_colliders(body, articulation, self.skin_matrices)
        self.mass = sum(capsule.mass for capsule in shapes.capsules)
        self.height = sum(c.mass * float(c.start[1] + c.end[1]) / 2 for c in shapes.capsules) / self.mass
        self.steps_a_frame = _STEPS_A_FRAME * (1 + (self.height < _SMALL))
        self.dt = 1 / (FRAME_RATE * self.steps_a_frame)
        self.boxes = build_boxes(options.obstacles, shapes, self.height)
        self.engine = engine = MujocoModel(articulation, world_pose, shapes, self.boxes, reference.link_poses, self.dt)
        self.motor_gains = build_motor_gains(articulation, shapes, engine.origins, self.metrics, self.height)
        self._gains = np.repeat(np.array(self.motor_gains)[:, 1:], 3, axis=1)
        engine.model.dof_armature[engine.dofs] = _ARMATURE * self._gains[0]
        self.names = [f"{rig.controls[control].name}.{axis}" for control in articulation.controls for axis in "xyz"]
        self.limits = engine.limits.reshape(2, -1)
        self.steps = -reference.loop * math.ceil(_RUN_UP / reference.seconds) * reference.frames * self.steps_a_frame
        reference.lift = footing(self.boxes, shapes)
        if reference.lift and reference.travel:
            raise BeastwrightError("A clip that travels would walk off the obstacle on thin air. Choose another one.")
        link_pose, rates = reference.at(self.time)
        self.rest = link_pose.angles.ravel()
        self.targets, self.tone, self.torques = self.rest.copy(), np.ones_like(self.rest), np.zeros_like(self.rest)
        self.blends = np.ones(len(articulation.joints))
        """Each link shows this fraction of the simulation."""
        self.following = False
        self.floats = body.locomotion is Locomotion.DRIFT
        """The air holds it up, in proportion to the tone of its body."""
        self._body_hinges, self._hover = self.joints("body"), link_pose
        self._puppeted = np.zeros(len(self.rest), bool)
        self._loads = np.array([self.mass] * 3 + [self.motor_gains.inertia[0]])
        self._masses = engine.model.body_mass[engine.bodies]
        self.let_go()
        engine.place(link_pose._replace(position=link_pose.position + options.drop * UP), rates)
        self.velocity: Floats = rates.position
        self._read()

    @property
    def time(self) -> float:
        return self.steps * self.dt

    @property
    def tilt(self) -> float:
        """Return radians by which the pelvis is off level."""
        return math.acos(min(max(self.engine.data.xmat[1, 4], -1), 1))

    def joints(self, part: str, axis: str = "xyz") -> Ints:
        """Return the hinges of a part such as `legs`, or of a chain such as `leg1_L`. A part that it lacks has none."""
        chosen = np.repeat(self._links(part)[1:], 3) & np.tile([each in axis for each in "xyz"], len(self.blends) - 1)
        return np.flatnonzero(chosen)

    def drive(self, targets: Floats, controller: Controller) -> None:
        """An effort of 1 is what a motor gives a radian from its target, so `PD(1, 0)` is the same as setting them."""
        self.targets = self.angles + controller(targets - self.angles, -self.rates, self.dt)

    def push(self, force: Floats, part: str = "body") -> None:
        """Apply a force in newtons for this step, distributed over the part by mass."""
        if (masses := self._masses * self._links(part)).any():
            self.engine.data.xfrc_applied[self.engine.bodies, :3] += np.outer(masses / masses.sum(), force)

    def twist(self, torque: Floats) -> None:
        """Apply a torque in newton metres to the pelvis for this step."""
        self.engine.data.xfrc_applied[1, 3:] += torque

    def push_at(self, link: int, point: Floats, force: Floats) -> None:
        body, data = self.engine.bodies[link], self.engine.data
        data.xfrc_applied[body] += np.concatenate([force, cross(point - data.xipos[body], force)])

    def hold_on(self, blends: Mapping[str, float], lightness: float) -> None:
        """Start to follow the reference motion. `lightness` is the fraction of its weight that every link loses."""
        self.following, self.blends = True, np.array([blends[part] for part in self.articulation.parts])
        self._puppeted = np.repeat(self.blends[1:] == 0, 3)
        self.engine.set_puppeted(self.blends == 0)
        self.engine.model.body_gravcomp[1:] = lightness

    def let_go(self) -> None:
        self.hold_on(dict.fromkeys(PARTS, 1.0), 0)
        self.following = False
        self.engine.tether(self.articulation.rig.pivot, IDENTITY, np.zeros(4), np.zeros(4))

    def follow(self) -> Floats:
        """Pull the pelvis along the reference motion for this step, and return the targets that keep up with it."""
        link_pose, rates = self.reference.at(self.time + self.dt)
        pitch = _TETHER_PITCH * math.sqrt(self.options.strength * GRAVITY / self.metrics.stature)
        lag = 2 * _TETHER_DAMPING * self.options.damping / pitch * bool(self.blends[0])
        stiffness = self._loads * (pitch**2 if self.blends[0] else _RIGID / self.dt**2)
        ahead = link_pose.position + lag * rates.position, unit(link_pose.rotation + lag * rates.rotation)
        self.engine.tether(*ahead, stiffness, lag * stiffness)
        return link_pose.angles.ravel() + rates.angles.ravel() * self.lags()

    def lags(self) -> Floats:
        """Return the seconds by which each hinge trails a moving target."""
        stiffness, damping = self._springs()
        return damping / stiffness

    def advance(self) -> None:
        """The springs are the engine's own, which it solves with the contacts. Torques made here would explode."""
        engine, (stiffness, damping) = self.engine, self._springs()
        engine.model.jnt_stiffness[engine.hinges], engine.model.dof_damping[engine.dofs] = stiffness, damping
        engine.model.qpos_spring[engine.places], engine.data.qfrc_applied[engine.dofs] = self.targets, self.torques
        if self.floats and not self.following:
            self._buoy()
        engine.step()
        self.steps += 1
        before = self.centre
        self._read()
        self.velocity = (self.centre - before) / self.dt
        self.torques, engine.data.xfrc_applied[:] = np.zeros_like(self.rest), 0

    def efforts(self) -> Floats:
        """Return the torque of each link but the pelvis, relative to that which holds its load out level."""
        data, dofs = self.engine.data, self.engine.dofs
        torques = (data.qfrc_spring[dofs] + data.qfrc_damper[dofs] + data.qfrc_applied[dofs]) * ~self._puppeted
        efforts: Floats = np.linalg.norm(torques.reshape(-1, 3), axis=1) / self.motor_gains.weight[1:]
        return efforts

    def _buoy(self) -> None:
        """Cancel its weight, slow it as air would, and draw it back upright and to its height."""
        alive, pace = min(max(float(self.tone[self._body_hinges].mean()), 0), 1), math.sqrt(GRAVITY / self.height)
        loads = alive * self._loads
        stiffness = loads * (0, 1, 0, 1) * (_HOVER_PITCH * pace) ** 2
        self.engine.tether(self._hover.position, self._hover.rotation, stiffness, loads * _AIR_DRAG * pace)
        self.engine.model.body_gravcomp[1:] = alive

    def _springs(self) -> tuple[Floats, Floats]:
        (inertia, stiffness, damping, limp_stiffness, limp_damping, _), options = self._gains, self.options
        tone = options.strength * np.maximum(self.tone, 0)
        return (
            np.where(
                self._puppeted, inertia * _RIGID / self.dt**2, tone * stiffness + options.strength * limp_stiffness
            ),
            ~self._puppeted * options.damping * np.maximum(np.sqrt(tone) * damping, limp_damping),
        )

    def _read(self) -> None:
        data = self.engine.data
        self.angles: Floats = data.qpos[self.engine.places]
        self.rates: Floats = data.qvel[self.engine.dofs]
        self.centre: Floats = data.subtree_com[1].copy()

    def _links(self, part: str) -> Floats:
        if part not in PARTS and part not in self.articulation.chains:
            known = ", ".join(dict.fromkeys([*PARTS, *self.articulation.chains]))
            raise BeastwrightError(f"There is no part {quoted(part)}. Use one of {known}.")
        chosen: Floats = (self.articulation.parts if part in PARTS else np.array(self.articulation.chains)) == part
        return chosen
