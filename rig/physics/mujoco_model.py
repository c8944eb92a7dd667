"""The creature and its world as a MuJoCo model. MuJoCo's quaternions are wxyz, and no other module meets them.

The model stands in the pose that its shapes were made in, with every link unturned. The first seven positions are
the pelvis's shift and turn, and the hinges follow.
"""

from typing import Any

import mujoco
import numpy as np

from beastwright.core.errors import BeastwrightError
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.physics.articulation import Articulation, LinkPose
from beastwright.rig.physics.colliders import Colliders
from beastwright.rig.quaternions import inverse, multiply, rotate
from beastwright.rig.skeleton import WorldPose

_WORLD, _FLESH, _PUPPETED = 1, 2, 4  # kinds of geometry, as bits
_HARD = (0.9995, 0.9999, 0.001, 0.5, 2)  # MuJoCo's usual contacts let a heavy body push a light foot into the floor
_FIRM = (0.99, 0.999, 0.01, 0.5, 2)
_FRICTION = 0.9
_LEEWAY = 0.02  # radians around an animation's own angles
_NEAR = 0.01  # of the size: parts that come this close in the animation never collide
_POSES_TRIED = 16
_TO_WXYZ, _TO_XYZW = [3, 0, 1, 2], [1, 2, 3, 0]

mujoco.set_mju_user_warning(lambda _: None)  # `step` reports them; MuJoCo would print them and write a log file


class SimulationDivergedError(BeastwrightError):
    """The solver has failed, and what it gives is not motion."""


class MujocoModel:
    def __init__(
        self,
        articulation: Articulation,
        world_pose: WorldPose,
        shapes: Colliders,
        boxes: Floats,
        poses: LinkPose,
        seconds: float,
    ) -> None:
        """`poses` are the poses that the model will be driven to. One step lasts `seconds`."""
        low, high = poses.angles.min(axis=0) - _LEEWAY, poses.angles.max(axis=0) + _LEEWAY
        self.limits = np.array([np.minimum(articulation.limits[0], low), np.maximum(articulation.limits[1], high)])
        self.order: Ints = (3 * np.arange(len(articulation.orders))[:, None] + articulation.orders).ravel()
        """This gives the index in a link pose's angles of each of MuJoCo's hinges."""
        self._pivot, self._size = articulation.rig.pivot, shapes.size
        self.origins = articulation.pivots(world_pose)
        self.axes = rotate(world_pose.rotations[articulation.bones[articulation.parents[1:]], None], articulation.axes)
        spec = _world(boxes, seconds)
        self._add_links(spec, articulation, shapes)
        self._compile(spec)
        for pair in self._touching(poses):
            spec.add_exclude(bodyname1=self.model.body(pair[0]).name, bodyname2=self.model.body(pair[1]).name)
        self._compile(spec)
        self._fleshy = self.model.geom_contype == _FLESH

    def _compile(self, spec: Any) -> None:
        self.model = model = spec.compile()
        self.data = mujoco.MjData(model)
        self.bodies: Ints = np.array([model.body(f"link{link}").id for link in range(len(self.origins))])
        """MuJoCo numbers links depth first, and its hinges likewise."""
        hinges = [model.joint(f"hinge{number}").id for number in range(len(self.order))]
        self.hinges, self.places, self.dofs = np.array(hinges), model.jnt_qposadr[hinges], model.jnt_dofadr[hinges]

    def _add_links(self, spec: Any, articulation: Articulation, shapes: Colliders) -> None:
        bodies = [spec.worldbody.add_body(name="link0", pos=self._pivot, gravcomp=1)]
        for axis in np.eye(3):
            bodies[0].add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
        bodies[0].add_joint(type=mujoco.mjtJoint.mjJNT_BALL)
        for link, parent in enumerate(articulation.parents[1:].tolist(), 1):
            offset = self.origins[link] - self.origins[parent]
            bodies.append(bodies[parent].add_body(name=f"link{link}", pos=offset, gravcomp=1))
            for axis in articulation.orders[link - 1].tolist():
                hinge = bodies[link].add_joint(name=f"hinge{3 * (link - 1) + axis}", axis=self.axes[link - 1, axis])
                hinge.range, hinge.solimp_limit = self.limits[:, link - 1, axis], _FIRM
                hinge.solref_limit = (1.5 * spec.option.timestep, 1)
        for link, start, end, radius, mass in shapes.capsules:
            geom = bodies[link].add_geom(size=(radius, 0, 0), mass=mass, pos=start - self.origins[link])
            if length(end - start) > 0.01 * radius:
                geom.type, geom.pos = mujoco.mjtGeom.mjGEOM_CAPSULE, np.zeros(3)
                geom.fromto = np.concatenate([start - self.origins[link], end - self.origins[link]])
            geom.contype, geom.conaffinity = (_FLESH, _WORLD | _FLESH | _PUPPETED) if mass else (0, _WORLD)
            geom.condim, geom.solref = 1, (3 * spec.option.timestep, 1)

    def _touching(self, poses: LinkPose) -> set[tuple[int, int]]:
        self.model.geom_margin[:] = _NEAR * self._size
        pairs: set[tuple[int, int]] = set()
        for row in np.unique(np.linspace(0, len(poses.angles) - 1, _POSES_TRIED).astype(int)):
            self.place(LinkPose(*(each[row] for each in poses)))
            pairs.update(map(tuple, self.model.geom_bodyid[self.data.contact.geom].tolist()))
        return {pair for pair in pairs if min(pair)}

    def place(self, link_pose: LinkPose, rates: LinkPose | None = None) -> None:
        data = self.data
        data.qpos[:3], data.qpos[3:7] = link_pose.position - self._pivot, link_pose.rotation[_TO_WXYZ]
        data.qpos[self.places] = link_pose.angles.ravel()
        if rates:
            data.qvel[:3] = rates.position
            data.qvel[3:6] = 2 * multiply(inverse(link_pose.rotation), rates.rotation)[:3]
            data.qvel[self.dofs] = rates.angles.ravel()
        mujoco.mj_forward(self.model, data)

    def link_pose(self) -> LinkPose:
        qpos = self.data.qpos
        return LinkPose(qpos[:3] + self._pivot, qpos[3:7][_TO_XYZW], qpos[self.places].reshape(-1, 3))

    def turns(self) -> Floats:
        turns: Floats = self.data.xquat[self.bodies][:, _TO_XYZW]
        return turns

    def tether(self, position: Floats, rotation: Floats, stiffness: Floats, damping: Floats) -> None:
        """Set the springs on the pelvis. The gains (4,) are for its X, Y and Z, and for its rotation."""
        model = self.model
        model.qpos_spring[:3], model.qpos_spring[3:7] = position - self._pivot, rotation[_TO_WXYZ]
        model.jnt_stiffness[:4] = stiffness
        model.dof_damping[:3], model.dof_damping[3:6] = damping[:3], damping[3]

    def set_puppeted(self, links: Any) -> None:
        """Links that only play an animation push other links aside, and pass through the world and each other."""
        puppeted = np.isin(self.model.geom_bodyid, self.bodies[links])
        own = self.model.geom_bodyid > 0
        self.model.geom_contype[own] = (np.where(puppeted, _PUPPETED, _FLESH) * self._fleshy)[own]
        self.model.geom_conaffinity[own] = (~puppeted * (_WORLD + self._fleshy * (_FLESH | _PUPPETED)))[own]
        self.model.body_contype[1:] = _FLESH | _PUPPETED

    def generalised(self, link: int, point: Floats, force: Floats) -> Floats:
        """Return what a force at a point of a link does to every degree of freedom."""
        result = np.zeros(self.model.nv)
        mujoco.mj_applyFT(self.model, self.data, force, np.zeros(3), point, int(self.bodies[link]), result)
        return result

    def step(self) -> None:
        try:
            mujoco.mj_step(self.model, self.data)
            failed = self.data.warning.number.any()
        except mujoco.FatalError:
            failed = True
        if failed or not np.abs(self.data.qvel).max() * self.model.opt.timestep < max(12, self._size):
            raise SimulationDivergedError(
                "The simulation blew up, so nothing was baked. Use gentler forces, or more damping."
            )


def _world(boxes: Floats, seconds: float) -> Any:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.option.timestep, spec.option.gravity = seconds, (0, -GRAVITY, 0)
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE  # stable with springs of any stiffness
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SPECULATIVE  # or a falling toe is first seen underground
    spec.option.tolerance, spec.option.iterations = 1e-7, 30
    floor = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (0, 0, 1), "quat": (1, -1, 0, 0)}
    for shape in (floor, *({"type": mujoco.mjtGeom.mjGEOM_BOX, "pos": b[:3], "size": b[3:] / 2} for b in boxes)):
        geom = spec.worldbody.add_geom(**shape, contype=_WORLD, conaffinity=0, priority=1)
        geom.friction[0], geom.solref, geom.solimp = _FRICTION, (1.5 * seconds, 1), _HARD
    return spec
