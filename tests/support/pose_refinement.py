"""Runs the fit's Gauss-Newton steps on the pose alone, so that a test can check them against a known pose."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.fitting.correspondences import nearest_pulls
from beastwright.rig.fitting.gauss_newton import Prior, step
from beastwright.rig.fitting.kinematics import Kinematics
from beastwright.rig.fitting.point_model import State
from beastwright.rig.fitting.pose_values import PELVIS, local_turns, values_of
from beastwright.rig.fitting.proxy_body import ProxyBody
from beastwright.rig.fitting.surface import outside_of
from beastwright.rig.skeleton import Skeleton, WorldPose

_POINTS, _SAMPLES = 900, 1200
_FIRST_ROUND, _LAST_ROUND = (4e-5, 0.03), (6e-6, 0.008)  # Each has a firmness of the prior, and a knee.


class PoseFit(NamedTuple):
    world_pose: WorldPose
    scale: float
    """The posed creature lies on the mesh's positions times this."""
    cost: float
    """This is the mean gap between the two, against the square root of the mesh's area."""


def refine_pose(
    body: Body, skeleton: Skeleton, start: WorldPose, positions: Floats, faces: Ints, rounds: int = 12
) -> PoseFit:
    """The mesh is in the creature's space. Bones keep their lengths, and leave `start` only for the mesh."""
    rig, proxy, (surface, _) = ControlRig(body, skeleton), ProxyBody(body, skeleton), outside_of(positions, faces)
    kinematics = Kinematics(rig, local_turns(rig, start))
    model = proxy.model(kinematics, proxy.unchanging(), *proxy.surface(_POINTS)).taking(slice(_POINTS))
    zeros = np.zeros(len(kinematics.slots))
    bounds = kinematics.limits - kinematics.angles_of(values_of(rig, start))
    prior = Prior(zeros, kinematics.stiffness(0.0), bounds)
    state = State(zeros, np.zeros(0), 1 / surface.unit, start.positions[PELVIS] / surface.unit)
    for firmness, knee in np.geomspace(_FIRST_ROUND, _LAST_ROUND, rounds).tolist():
        posed = model.posed(state)
        state = step(model, state, posed, nearest_pulls(posed, surface, _POINTS, _SAMPLES, knee), prior, firmness)
    posed = model.posed(state)
    pulls = nearest_pulls(posed, surface, _POINTS, _SAMPLES, _LAST_ROUND[1])
    rotations, joints, *_ = kinematics.world_pose(state.angles, state.origin / state.scale)
    world_pose = start._replace(rotations=rotations, positions=joints)
    return PoseFit(
        world_pose, 1 / (state.scale * surface.unit), float(length(pulls.goals - posed.points[pulls.points]).mean())
    )
