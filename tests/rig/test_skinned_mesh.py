import json
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from beastwright.core import Genome, load_archetype
from beastwright.core.anatomy.census import census
from beastwright.core.skin.build import build_cage
from beastwright.core.skin.proxy import build_proxy
from beastwright.rig.display_pose import build_display_pose
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import HARD_LIMITS, edited, rolled, stylised


@cache
def figure_of(name, geometry="skin"):
    return build_skinned_mesh(load_archetype(name).genome, geometry)


def bent(skeleton, name, angle):
    turns = np.zeros((len(skeleton.names), 3))
    turns[skeleton.names.index(name), 0] = angle
    return (Rotation.from_quat(skeleton.rotations) * Rotation.from_rotvec(turns)).as_quat()


def edge_lengths(mesh):
    return np.linalg.norm(mesh.positions[mesh.faces[:, 0]] - mesh.positions[mesh.faces[:, 1]], axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_anything_within_the_hard_limits_grows_has_the_counted_joints_and_rests_in_its_bind_pose(seed):
    genome = rolled(1, seed, wildness=1, ranges=HARD_LIMITS)[0].genome
    assert Genome.from_genes(json.loads(json.dumps(genome.genes()))) == genome
    rigged = build_rigged_body(genome)
    for mesh in (build_cage(rigged.body, draft=True).mesh, build_proxy(rigged.body, draft=True).mesh):
        assert np.isfinite([mesh.positions, mesh.normals, mesh.colours]).all()
    skeleton = rigged.skeleton
    assert len(set(skeleton.names)) == len(skeleton.names) == census(genome.root)["joint"]
    assert (skeleton.parents < np.arange(len(skeleton.names))).all()
    assert np.allclose(skeleton.skin_matrices(skeleton.forward_kinematics(skeleton.rotations)), np.eye(3, 4), atol=1e-6)


def test_forward_kinematics_swings_descendants_about_the_joint_and_broadcasts():
    skeleton = figure_of("wolf").skeleton
    knee, foot = skeleton.names.index("leg1_shin_L"), skeleton.names.index("leg1_foot_L")
    rest, posed = skeleton.forward_kinematics(
        np.stack([skeleton.rotations, bent(skeleton, "leg1_shin_L", 0.8)])
    ).positions
    swing = Rotation.from_rotvec(0.8 * skeleton.bind[knee, :3, 0])
    assert posed[foot] == pytest.approx(rest[knee] + swing.apply(rest[foot] - rest[knee]))
    moved = [skeleton.names[joint] for joint in np.flatnonzero(np.abs(posed - rest).max(axis=1) > 1e-9)]
    assert moved == ["leg1_cannon_L", "leg1_pastern_L", "leg1_foot_L", "leg1_tip_L"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "joint", "moves", "stays"),
    [
        ("wolf", "leg1_shin_L", "leg1_L", "leg1_R"),
        ("wolf", "leg2_fore_L", "leg2_L", "leg2_R"),
        ("wolf", "jaw", "jaw", "ear_L"),
        ("ape", "arm1_fore_L", "arm1_finger2_L", "leg1_L"),
        ("ape", "arm1_finger2_2_L", "arm1_finger2_L", "arm1_finger4_L"),
        ("spider", "leg2_femur_L", "leg2_L", "leg4_L"),
        ("dragon", "wing1_main2_L", "wing1_trailing4_L", "leg2_L"),
    ],
)
def test_a_bent_joint_moves_its_own_skin_without_dragging_or_tearing(name, joint, moves, stays):
    skinned_mesh = figure_of(name)
    mesh, posed = (
        skinned_mesh.mesh,
        skinned_mesh.posed(skinned_mesh.skeleton.forward_kinematics(bent(skinned_mesh.skeleton, joint, 0.7))),
    )
    shifts = np.linalg.norm(posed.positions - mesh.positions, axis=1)
    moved, dragged = (shifts[mesh.owners == skinned_mesh.body.index[chain]].max() for chain in (moves, stays))
    assert moved > 0.005 * np.ptp(mesh.positions, axis=0).max()
    assert dragged < 0.02 * moved
    assert (edge_lengths(posed) > 2 * edge_lengths(mesh) + 1e-4).mean() < 0.01


def test_a_proxy_moves_as_rigid_pieces():
    skinned_mesh = figure_of("ape", "proxy")
    posed = skinned_mesh.posed(
        skinned_mesh.skeleton.forward_kinematics(bent(skinned_mesh.skeleton, "arm1_fore_L", 1.2))
    )
    assert np.abs(posed.positions - skinned_mesh.mesh.positions).max() > 0.1
    assert edge_lengths(posed) == pytest.approx(edge_lengths(skinned_mesh.mesh), abs=1e-9)


@pytest.mark.parametrize("name", ["wolf", "serpent"])
def test_the_resting_pose_shuts_the_mouth_and_keeps_to_the_floor(name):
    skinned_mesh = build_skinned_mesh(stylised(name).genome)
    skeleton, pose = skinned_mesh.skeleton, build_display_pose(skinned_mesh.body, skinned_mesh.skeleton)
    lips = [skeleton.names.index(joint) for joint in ("head_tip", "jaw_tip")]
    opened, shut = (np.linalg.norm(np.diff(joints[lips], axis=0)) for joints in (skeleton.positions, pose.positions))
    assert shut < 0.5 * opened
    assert skinned_mesh.posed(pose).positions[:, 1].min() == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("style", "lift", "share"), [("membrane", 0.7, 0.9), ("feathered", 0.3, 0.45), ("insect", 0.7, 0.9)]
)
def test_wings_rest_nearer_the_body_than_they_are_bound(style, lift, share):
    skinned_mesh = build_skinned_mesh(edited("dragon", {"wing.0.style": style, "wing.0.lift": lift}).genome, draft=True)
    wing = np.array([chain.name.startswith("wing") for chain in skinned_mesh.body.chains])[skinned_mesh.mesh.owners]
    resting = skinned_mesh.posed(build_display_pose(skinned_mesh.body, skinned_mesh.skeleton))
    assert np.ptp(resting.positions[wing, 0]) < share * np.ptp(skinned_mesh.mesh.positions[wing, 0])


def test_at_rest_the_feet_are_apart_and_level():
    skeleton = figure_of("wolf").skeleton
    pose = build_display_pose(figure_of("wolf").body, skeleton)
    feet = [skeleton.names.index(f"leg1_foot{side}") for side in ("_L", "_R")]
    assert np.ptp(pose.positions[feet, 2]) > 0.05
    assert pose.positions[feet, 1] == pytest.approx(skeleton.positions[feet, 1], abs=1e-6)
    assert Rotation.from_quat(pose.rotations[feet]).magnitude() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("name", "hunts"), [("raptor", True), ("horse", False)])
def test_only_a_realistic_hunter_is_shown_with_its_jaws_parted(name, hunts):
    def gap(creature):
        rigged = build_rigged_body(creature.genome)
        pose, names = build_display_pose(rigged.body, rigged.skeleton), rigged.skeleton.names
        return np.linalg.norm(pose.positions[names.index("head_tip")] - pose.positions[names.index("jaw_tip")])

    assert (gap(load_archetype(name)) > 1.3 * gap(stylised(name))) == hunts


def test_a_hoof_follows_its_foot_alone():
    horse = figure_of("horse")
    sole = horse.mesh.positions[:, 1] < 1e-4
    assert sole.sum() > 16 and horse.weights.values[sole].max(axis=1) == pytest.approx(1)
