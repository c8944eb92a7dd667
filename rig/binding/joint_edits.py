"""Moves a bound creature's joints within its mesh, which stays where it was sculpted.

The genome takes the move as joint offsets. In a posed mesh the bones must have the same lengths in both poses, and the
feet must stay on the floor in the bind pose, so the pose takes what the offsets cannot.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.dials.expression import true_size
from beastwright.core.animation import Pose
from beastwright.core.genes.joint_offsets import joint_offsets
from beastwright.core.genetics.genome import Genome
from beastwright.core.vectors import MIRROR, Floats, length
from beastwright.rig.animation.poses import to_pose
from beastwright.rig.binding.binding import Binding, bind_as_placed
from beastwright.rig.binding.joint_handles import JointHandles, JointMove
from beastwright.rig.fitting.pose_values import values_of
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate, swing
from beastwright.rig.rigged_body import RiggedBody, build_rigged_body
from beastwright.rig.skeleton import Skeleton, WorldPose
from beastwright.rig.skinned_mesh import build_skinned_mesh

_CARRIERS = (ChainType.SPINE, ChainType.HEAD)  # The pose cannot bend these sideways without moving what they carry.
_HOLD = 0.1  # A joint's place in the bind pose counts this much against a bone's length.
_FOOT_HEIGHTS = (0.5, 1.5)  # In a posed mesh, an ankle or a toe keeps within these fractions of its usual height.


class JointEdit(NamedTuple):
    genome: Genome
    binding: Binding
    pose: Pose | None
    """This pose of the new rig gives the sculpt's shape. A mesh in the bind pose needs none."""


def with_joints_moved(binding: Binding, genome: Genome, moves: Iterable[JointMove | None]) -> JointEdit:
    """The mesh is bound once, after all the moves. One that is None puts every joint back where the genes put it."""
    rigged, pose = RiggedBody(binding.body), binding.pose
    unmoved = build_rigged_body(Genome(genome.root))
    for move in moves:
        if move is None:
            genome, rigged, pose = Genome(genome.root), unmoved, pose and pose.reset(unmoved.skeleton)
            continue
        handles, usual = JointHandles.of(rigged.skeleton, pose and pose.world_pose), unmoved.skeleton.positions
        joint = int(handles.leaders[move.joint])
        positions = handles.dragged(joint, move.goal, move.mirror)
        places = _bind_places(rigged.body, handles, usual, joint, positions, move.mirror) if pose else positions
        offsets = dict(zip(rigged.skeleton.names, ((places - usual) / true_size(genome.root)).tolist(), strict=True))
        genome = Genome(genome.root, joint_offsets(offsets))
        rigged = build_rigged_body(genome)
        pose = pose and pose._replace(world_pose=_aimed(rigged.body, rigged.skeleton, pose.world_pose, positions))
    guide, rig = build_skinned_mesh(genome), rigged.control_rig
    bound = bind_as_placed(
        guide, binding.scenery, binding.import_options, binding.placement, binding.gap, pose, binding.paint
    )
    return JointEdit(genome, bound.wrapped(genome), pose and to_pose(rig, values_of(rig, pose.world_pose)))


def _bind_places(
    body: Body, handles: JointHandles, usual: Floats, joint: int, positions: Floats, mirror: bool
) -> Floats:
    """Return the bind positions (j, 3) that go with a handle's new position in the pose."""
    skeleton, places, moved = handles.skeleton, handles.skeleton.positions.copy(), handles.leaders == joint
    places[moved] += rotate(inverse(handles.frame(joint)), positions[joint] - handles.pose.positions[joint])
    for chain in body.chains:
        joints = np.array(skeleton.chains[chain.name])
        if not moved[joints].any():
            continue
        free = joints[1:-1] if any(other.parent == chain.name for other in body.chains) else joints[1:]
        if chain.role is ChainType.LEG:
            free, foot = joints[1:-2], joints[-2:]
            places[foot, 1] = np.clip(places[foot, 1], *np.outer(_FOOT_HEIGHTS, usual[foot, 1]))
        places[free] = _with_lengths(places[joints], np.isin(joints, free), length(np.diff(positions[joints], axis=0)))
    shifts = places - skeleton.positions
    if mirror or not any(moved[skeleton.chains[each.name]].any() for each in body.chains if each.role in _CARRIERS):
        shifts[[handles.on_midline(int(leader)) for leader in handles.leaders], 0] = 0
    if mirror:
        changed = np.flatnonzero(shifts.any(axis=1) & (skeleton.twins != np.arange(len(shifts))))
        shifts[skeleton.twins[changed]] = shifts[changed] * MIRROR
    return skeleton.positions + shifts


def _with_lengths(places: Floats, free: NDArray[np.bool_], lengths: Floats) -> Floats:
    """Return the free joints of a chain, moved as little as will give its bones these lengths."""

    def misses(shifts: Floats) -> Floats:
        trial = places.copy()
        trial[free] += shifts.reshape(-1, 3) * lengths.sum()
        return np.append((length(np.diff(trial, axis=0)) - lengths) / lengths.sum(), _HOLD * shifts)

    shifts = least_squares(misses, np.zeros(3 * free.sum())).x if free.any() else np.zeros(0)
    return np.asarray(places[free] + shifts.reshape(-1, 3) * lengths.sum())


def _aimed(body: Body, skeleton: Skeleton, pose: WorldPose, positions: Floats) -> WorldPose:
    """Return the pose with these positions, and with each bone turned the least way toward its next joint."""
    rotations = pose.rotations.copy()
    for chain in body.chains:
        joints = skeleton.chains[chain.name]
        if chain.role is ChainType.JAW:
            rotations[joints] = rotations[skeleton.parents[joints[0]]]
        else:
            bones = joints[:-1]
            turns = swing(rotate(rotations[bones], skeleton.offsets[joints[1:]]), np.diff(positions[joints], axis=0))
            rotations[bones] = multiply(from_rotvec(turns), rotations[bones])
            rotations[joints[-1]] = rotations[bones[-1]]
    return WorldPose(rotations, positions)
