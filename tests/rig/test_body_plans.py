"""Motion, physics, herds, binding and exports on bodies that no ordinary animal has."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from pxr import Usd, UsdSkel
from scipy.spatial import KDTree

from beastwright.core import load_archetype
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.stage.height_map import height_map_of
from beastwright.core.stage.stage import Herd, Stage
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.animation.bake_motion import keyed
from beastwright.rig.animation.poses import ClipSampler
from beastwright.rig.binding.binding import bind
from beastwright.rig.physics import PhysicsOptions, simulate
from beastwright.rig.quaternions import rotate
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skinned_mesh import build_skinned_mesh
from beastwright.rig.stage.animate_agents import animate_agent
from beastwright.rig.stage.trajectories import plan_trajectories
from tests.support.odd_bodies import ODD_BODIES, creature_named
from tests.support.readers import Glb, broken_rules, khronos_problems
from tests.support.sculpts import Z_UP, resculpted
from tests.support.strides import faults, measure, skinned_frames

norm = np.linalg.norm
STRANGE = ("hydra", "cerberus", "centaur", "griffin", "octopus", "starfish", "tripod", "centipede", "floater", "crab")
LIKE_ANOTHER = {
    *("cerberus", "nine heads", "different heads", "no eyes", "fanned tails"),
    *("long centipede", "four radial legs", "two legs in line", "one hind leg"),
}
"""Each of these moves as another of the strange or odd bodies does."""


@cache
def generator_of(name):
    return build_rigged_body(creature_named(name).genome).clip_generator


def paths_of(rig, values):
    """By name, where each joint is at each time."""
    return dict(zip(rig.skeleton.names, rig.world_pose(values).positions.swapaxes(0, 1), strict=True))


def played(name, clip, samples=40):
    motion = generator_of(name).clip(clip)
    return paths_of(generator_of(name).rig, motion.at(np.linspace(0, motion.seconds, samples)))


def simulated(name, behaviour, **options):
    [clip] = simulate(creature_named(name), behaviour, PhysicsOptions(**options)).animation.clips.values()
    rig = generator_of(name).rig
    return paths_of(rig, ClipSampler(rig, clip).at(np.arange(clip.frames + 1.0)))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in (*STRANGE, *ODD_BODIES) if name not in LIKE_ANOTHER])
def test_every_clip_moves_and_keeps_every_joint_above_the_floor(name):
    size = generator_of(name).metrics.size
    for clip in generator_of(name).clips:
        joints = np.array([path for joint, path in played(name, clip, 12).items() if joint != "root"])
        assert norm(joints - joints[:, :1], axis=2).max() > 0.005 * size, clip
        assert joints[..., 1].min() > -0.03 * size, clip


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["tripod", "five radial legs", "one leg", "one hind leg", "crab", "centipede", "centaur"]
)
def test_any_arrangement_of_legs_meets_the_gait_limits(name, tmp_path):
    path = export_creature(
        creature_named(name), tmp_path, ExportOptions(texture=False, clips=["walk", "run"], root_motion=True)
    ).path
    assert faults(measure(path, "walk_loop"), measure(path, "run_loop")) == {}


@pytest.mark.parametrize(
    ("name", "gait"),
    [("tripod", "walk"), ("one leg", "hop"), ("octopus", "crawl"), ("starfish", "crawl"), ("floater", "drift")],
)
def test_each_plan_goes_forward_in_its_own_way(name, gait):
    travel = np.diff(played(name, "walk_loop", 2)["pelvis"], axis=0)[0]
    assert generator_of(name).clip("walk_loop").title == gait and travel[2] > 100 * norm(travel[:2])


def test_a_ring_of_legs_lifts_one_foot_at_a_time():
    feet = np.array([path[:, 1] for joint, path in played("tripod", "walk_loop").items() if "_foot" in joint])
    lifted = feet - feet.min(axis=1, keepdims=True) > 0.5 * np.ptp(feet, axis=1, keepdims=True)
    assert len(feet) == 3 and lifted.sum(axis=0).max() == 1


def test_a_floater_stays_clear_of_the_floor():
    lowest = min(path[:, 1].min() for joint, path in played("floater", "walk_loop").items() if joint != "root")
    assert lowest > 0.02 * generator_of("floater").metrics.size


def test_a_crab_faces_forward_and_goes_to_its_left_as_a_generated_clip_and_as_keys():
    generator = generator_of("crab")
    motion = generator.clip("walk_loop")
    clip = keyed(motion)
    for values in (
        motion.at(np.array([0, motion.seconds])),
        ClipSampler(generator.rig, clip).travelling(np.array([0.0, clip.frames])),
    ):
        paths = paths_of(generator.rig, values)
        travel, facing = paths["pelvis"][1] - paths["pelvis"][0], paths["chest"][1] - paths["pelvis"][1]
        assert travel[0] == pytest.approx(motion.speed * motion.seconds, rel=0.01) and abs(travel[2]) < 1e-3
        assert facing[2] > 4 * abs(facing[0])


@pytest.mark.parametrize("clip", ["idle_loop", "look_around", "attack"])
def test_heads_do_not_move_as_one(clip):
    moves = [
        path - path[0] for joint, path in played("hydra", clip).items() if joint.startswith("head") and "tip" in joint
    ]
    assert len(moves) == 5
    for first, second in combinations(moves, 2):
        assert min(norm(first - second), norm(first - second * (-1, 1, 1))) > 0.2 * max(norm(first), norm(second))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hydra", "cerberus"])
def test_no_head_enters_another_in_any_clip(name, tmp_path):
    glb = Glb(export_creature(load_archetype(name), tmp_path, ExportOptions(texture=False, subdivide=0)).path)
    names = [glb.nodes[node]["name"] for node in glb.skin["joints"]]
    owners = np.where(glb.attribute("WEIGHTS_0")[:, 0] > 0.95, glb.attribute("JOINTS_0")[:, 0], 0)
    skulls = [
        np.flatnonzero(owners == i)[::3]
        for i, each in enumerate(names)
        if each.startswith("head") and "tip" not in each and "eye" not in each
    ]
    width = np.ptp(glb.attribute("POSITION")[skulls[0]], axis=0).min()
    for clip in glb.clips:
        for frame in skinned_frames(glb, clip, every=6)[1]:
            trees = [KDTree(frame[skull]) for skull in skulls]
            assert not any(one.count_neighbors(other, 0.03 * width) for one, other in combinations(trees, 2)), clip


@pytest.mark.slow
def test_every_strange_archetype_exports_as_a_valid_file_that_brings_it_back(tmp_path):
    creatures = [load_archetype(name) for name in STRANGE]
    paths = [
        export_creature(each, tmp_path, ExportOptions(texture=False, subdivide=0, clips=["walk", "attack"])).path
        for each in creatures
    ]
    assert khronos_problems(paths) == {}
    assert {path.name: rules for path in paths if (rules := broken_rules(path))} == {"Floater.glb": ["on the floor"]}
    assert [read_creature(path).genome for path in paths] == [each.genome for each in creatures]


@pytest.mark.slow
def test_usd_has_every_head_and_a_joint_cap_says_what_it_cannot_move(tmp_path):
    hydra = load_archetype("hydra")
    stage = Usd.Stage.Open(
        str(export_creature(hydra, tmp_path, ExportOptions(texture=False, format="usd", clips=["walk"])).path)
    )
    [skeleton] = [UsdSkel.Skeleton(prim) for prim in stage.Traverse() if prim.IsA(UsdSkel.Skeleton)]
    assert (
        sum(
            joint.rpartition("/")[2].startswith("jaw") and "tip" not in joint
            for joint in skeleton.GetJointsAttr().Get()
        )
        == 5
    )
    capped = export_creature(
        load_archetype("centipede"), tmp_path, ExportOptions(texture=False, max_joints=16, clips=[])
    )
    assert capped.joints <= 16 and any("leg" in note for note in capped.notes)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hydra", "centaur", "tripod", "crab", "centipede", "octopus", "floater"])
def test_it_stands_or_hovers_and_a_ragdoll_comes_to_rest_on_the_floor(name):
    size = generator_of(name).metrics.size
    pelvis = simulated(name, "stand", seconds=2)["pelvis"]
    assert norm(pelvis - pelvis[0], axis=1).max() < 0.05 * size
    limp = np.array([path for joint, path in simulated(name, "ragdoll", seconds=3).items() if joint != "root"])
    assert limp[:, -1, 1].mean() < limp[:, 0, 1].mean() and -0.02 * size < limp[:, -1, 1].min() < 0.05 * size


@pytest.mark.parametrize(
    ("name", "axis"), [("tripod", 2), ("octopus", 2), ("floater", 2), ("centipede", 2), ("crab", 0)]
)
def test_a_herd_travels_the_way_that_its_bodies_do(name, axis):
    stage = Stage(herds=(Herd(creature_named(name), 0, 0, 1.5, count=2, variety=0),))
    agent = plan_trajectories(stage).agents[0]
    world_pose = animate_agent(agent, height_map_of(stage.terrain, stage.roads), stage.seconds, np.array([1.0, 1.2]))

    travel = np.diff(world_pose.positions[:, 0], axis=0)[0] * (1, 0, 1)
    assert rotate(world_pose.rotations[0, 0], np.eye(3)[axis]) @ travel > 0.9 * norm(travel) > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cerberus", "tripod", "octopus"])
def test_a_sculpt_on_its_back_is_placed_and_weighted_like_the_skin(name):
    creature = load_archetype(name)
    positions, faces = resculpted(creature)
    sculpt = MeshAsset("mine", 100 * positions @ Z_UP.T, faces, (Submesh(0, len(faces), None),))
    ours, theirs = (
        build_skinned_mesh(creature.genome),
        bind(creature.genome, sculpt, ImportOptions()).skinned_mesh(),
    )
    assert np.abs(theirs.mesh.positions - positions).max() < 0.02 * np.ptp(positions, axis=0).max()
    nearest = KDTree(ours.mesh.positions).query(positions)[1]
    assert (theirs.weights.joints[:, 0] == ours.weights.joints[nearest, 0]).mean() > 0.85
