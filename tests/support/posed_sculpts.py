"""Sculpts of our own creatures that are not in the bind pose."""

from dataclasses import replace

import numpy as np

from beastwright.core.animation import Animation
from beastwright.core.skin.decimate import decimate
from beastwright.core.skin.union import fuse
from beastwright.rig.animation.poses import from_pose, to_pose
from beastwright.rig.motion.stock_poses import stock_pose
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.build_cache import cached


def posed_sculpt(creature, stock, triangles=6000):
    """The creature with a Sculpt pose, and the positions and faces of one swollen solid in that pose."""

    def build():
        skin = build_skinned_mesh(creature.genome, level=0)
        rigged = RiggedBody(skin.body)
        values = stock_pose(rigged.clip_generator, stock)
        mesh = skin.posed(rigged.control_rig.world_pose(values))
        solid = fuse(replace(mesh, positions=mesh.positions + 0.004 * np.ptp(mesh.positions) * mesh.normals))
        return to_pose(rigged.control_rig, values), *decimate(solid.positions, solid.faces, triangles)

    pose, positions, faces = cached(("posed sculpt", creature.genome_digest, stock, triangles), build)
    return replace(creature, animation=Animation(poses={"Sculpt": pose})), positions, faces


def world_pose_of(body, pose):
    rig = RiggedBody(body).control_rig
    return rig.world_pose(from_pose(rig, pose))
