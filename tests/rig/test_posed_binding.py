"""Meshes that were not sculpted in the bind pose, and joints that are dragged within a mesh."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from beastwright.app.cli import main
from beastwright.core import load_creature, save_creature
from beastwright.core.errors import FileError, GeneError
from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.skin.mesh import component_labels, sample_surface
from beastwright.core.vectors import dot, length
from beastwright.rig.binding import weight_transfer
from beastwright.rig.binding.binding import bind, open_bound
from beastwright.rig.binding.hole_filling import rims
from beastwright.rig.binding.joint_edits import with_joints_moved
from beastwright.rig.binding.joint_handles import JointMove
from beastwright.rig.binding.painted_weights import pack_paint, painted
from beastwright.rig.binding.patches import patch
from beastwright.rig.binding.skin_matching import with_jaws_widened
from beastwright.rig.importers.read_mesh import read_mesh
from beastwright.rig.quaternions import to_rotvec
from beastwright.rig.rigged_body import RiggedBody, build_rigged_body
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import stylised
from tests.support.posed_sculpts import posed_sculpt, world_pose_of
from tests.support.readers import Glb, khronos_problems
from tests.support.sculpts import resculpted, stretched, write_obj
from tests.support.strides import skinned_frames

WOLF = stylised("wolf")
SIZE = WOLF.genome.root["size"]
UPRIGHT = ImportOptions(up="+y", facing="+z")


def asset_of(positions, faces, **more):
    return MeshAsset("mine", positions, faces, (Submesh(0, len(faces), None),), **more)


@pytest.fixture(scope="module")
def lying():
    """It lies with its head turned, and its legs are one solid with its belly. It has two materials and UVs."""
    creature, positions, faces = posed_sculpt(WOLF, "resting")
    asset = asset_of(
        positions, faces, uvs=(positions[:, 1:],), polygons=Polygons(np.full(len(faces), 3), faces.ravel())
    )
    asset = replace(asset, submeshes=(Submesh(0, 2000, None), Submesh(2000, len(faces), None)))
    return creature, bind(creature.genome, asset, UPRIGHT, animation=creature.animation)


@pytest.fixture(scope="module")
def standing(lying):
    return bind(WOLF.genome, asset_of(*resculpted(WOLF)), UPRIGHT, animation=lying[0].animation)


def test_a_lying_sculpt_stands_up_whole_and_lies_down_again_in_its_pose(lying, standing):
    creature, binding = lying
    placed, skin = binding.placed, standing.placed
    ours, theirs = (sample_surface(each.positions, each.faces, 8000) for each in (skin, placed))
    behind_head = ours[ours[:, 2] < binding.skeleton.positions[binding.skeleton.names.index("head"), 2]]
    assert binding.pose.title == "Sculpt" and len(binding.unposed.webs)
    assert KDTree(ours).query(theirs)[0].max() < 0.05 * SIZE
    assert np.percentile(KDTree(theirs).query(behind_head)[0], 98) < 0.025 * SIZE
    assert placed.bounds[0, 1] == pytest.approx(0, abs=0.004 * SIZE)
    corners = placed.origins[placed.faces]
    edges = np.stack([corners, np.roll(corners, -1, axis=1)]).reshape(2, -1).T.tolist()
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)  # It has no hole.
    assert np.array_equal(placed.polygons.corners, placed.faces.ravel())
    assert placed.submeshes[-1].stop == len(placed.faces) and len(placed.uvs[0]) == len(placed.positions)
    moves = binding.skeleton.skin_matrices(world_pose_of(binding.body, creature.animation.poses["Sculpt"]))
    sculpted = binding.sculpted.positions
    misses = length(binding.automatic.deform(placed.positions, moves)[: len(sculpted)] - sculpted)
    assert np.median(misses) < 0.005 * SIZE and np.percentile(misses, 95) < 0.02 * SIZE


@pytest.mark.slow
def test_it_opens_the_same_and_keeps_its_pose_through_a_redesign(lying):
    binding = lying[1]
    packed = binding.packed()
    again = open_bound(packed, WOLF.genome)
    assert np.array_equal(again.placed.positions, binding.placed.positions)
    assert np.array_equal(again.placed.faces, binding.placed.faces)
    larger = open_bound(packed, Genome.from_genes(WOLF.genome.genes() | {"size": 2 * SIZE}))
    assert larger.placed.bounds == pytest.approx(2 * binding.placed.bounds, abs=0.04 * SIZE)


@pytest.mark.slow
def test_the_command_finds_the_pose_and_the_mesh_walks(lying, capsys):
    creature, binding = lying
    save_creature(creature, "a.creature")
    write_obj(Path("a.obj"), 100 * binding.asset.positions, binding.asset.faces)
    command = ["bind", "a.creature", "a.obj", "--up", "y", "--facing", "z", "--clips", "walk", "--out", "a.glb"]
    assert main([*command, "--sculpted-in", "Asleep"]) == 1
    assert "has no pose" in capsys.readouterr().err
    assert main(command) == 0
    assert "carried from the pose" in capsys.readouterr().err
    glb = Glb("a.glb")
    assert khronos_problems(["a.glb"]) == {}
    assert stretched(glb.attribute("POSITION"), skinned_frames(glb, "walk_loop")[1][::6], glb.faces) < 0.01


@pytest.mark.slow
def test_a_large_mesh_stands_up_alike_through_a_coarse_copy(lying, monkeypatch):
    creature, binding = lying
    monkeypatch.setattr(weight_transfer, "_MOST_SOLVED", 4 * len(binding.asset.faces) - 100)
    finer = asset_of(*trimesh.remesh.subdivide(binding.asset.positions, binding.asset.faces))
    unposed = bind(WOLF.genome, finer, UPRIGHT, animation=creature.animation).unposed
    carried = unposed.positions[: binding.asset.own_count]
    assert np.percentile(length(carried - binding.unposed.positions), 95) < 0.015 * SIZE


def test_a_mesh_in_the_bind_pose_is_not_changed_by_the_creatures_sculpt_pose(standing):
    assert standing.pose is None and np.allclose(standing.placed.positions, standing.asset.positions)


def test_a_static_export_goes_back_to_the_bind_pose_with_its_normals_tangents_and_shape_keys():
    skin = build_skinned_mesh(WOLF.genome)
    mesh, count = skin.mesh, len(skin.mesh.positions)
    key = Morph("Swell", np.arange(count), 0.01 * mesh.normals)
    rest = asset_of(mesh.positions, mesh.faces, normals=mesh.normals, morphs=(key,))
    rest = replace(rest, tangents=np.column_stack([np.cross(mesh.normals, (0.6, 0, 0.8)), np.ones(count)]))
    static = rest.moved(skin.weights.blend(skin.skeleton.skin_matrices(RiggedBody(skin.body).display_pose)))
    placed = bind(WOLF.genome, static, UPRIGHT).placed
    off_jaw = ~np.isin(skin.weights.joints, skin.skeleton.chains["jaw"]).any(axis=1)
    assert length(static.positions - mesh.positions).max() > 0.05 * SIZE
    assert np.array_equal(placed.faces, mesh.faces)
    assert np.percentile(length(placed.positions - mesh.positions)[off_jaw], 99) < 0.006 * SIZE
    assert np.percentile(dot(placed.normals, mesh.normals)[off_jaw], 5) > 0.99
    assert np.percentile(abs(dot(placed.tangents[:, :3], mesh.normals))[off_jaw], 95) < 0.1
    assert np.percentile(length(placed.morphs[0].offsets - key.offsets)[off_jaw], 95) < 0.0015


@pytest.mark.slow
def test_a_dragged_joint_moves_alone_and_stays_moved_in_files_and_edits(standing):
    before, names = standing.skeleton.positions, standing.skeleton.names
    knee, twin = names.index("leg1_shin_L"), names.index("leg1_shin_R")
    shift = np.array([0.01, 0.04, -0.02]) * SIZE
    genome, binding, pose = with_joints_moved(standing, WOLF.genome, [JointMove(knee, before[knee] + shift, True)])
    wanted = before.copy()
    wanted[[knee, twin]] += shift * [[1, 1, 1], [-1, 1, 1]]
    assert pose is None and binding.body.symmetric and binding.skeleton.positions == pytest.approx(wanted, abs=1e-4)
    assert np.array_equal(binding.placed.positions, standing.placed.positions)
    thigh = (each.automatic.table(len(names))[:, [knee - 1]].sum() for each in (binding, standing))
    assert next(thigh) < 0.95 * next(thigh)  # The thigh is shorter, so it holds less of the mesh.

    save_creature(replace(WOLF, genome=genome, bound=binding.packed()), "a.creature")
    assert main(["export", "a.creature", "--clips", "none", "--out", "."]) == 0
    assert Glb("Wolf.glb").attribute("POSITION") == pytest.approx(standing.placed.positions, abs=1e-5)
    assert main(["edit", "a.creature", "--gene", f"size={2 * SIZE}", "--out", "b.creature"]) == 0
    assert build_rigged_body(load_creature("b.creature").genome).skeleton.positions == pytest.approx(
        2 * wanted, abs=1e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["leg2_fore_L", "head", "spine2"])
def test_in_a_posed_mesh_the_new_sculpt_pose_has_the_joint_where_it_was_dropped(lying, name):
    binding = lying[1]
    joint, before = binding.skeleton.names.index(name), binding.pose.world_pose.positions
    goal = before[joint] + np.array([0.01, 0.025, 0.01]) * SIZE
    genome, moved, pose = with_joints_moved(binding, WOLF.genome, [JointMove(joint, goal, name.endswith("_L"))])
    after = world_pose_of(moved.body, pose).positions
    others = (length(before - before[joint]) > 1e-3) & ~np.char.startswith(binding.skeleton.names, "root")
    others[binding.skeleton.twins[joint]] = False
    assert length(after[joint] - goal) < 0.005 * SIZE and length(after - before)[others].max() < 0.005 * SIZE
    assert moved.body.symmetric == name.endswith("_L")
    assert np.array_equal(moved.sculpted.positions, binding.sculpted.positions)
    assert moved.placed.bounds[0, 1] == pytest.approx(0, abs=0.004 * SIZE)
    if name == "head":
        genome, reset, _ = with_joints_moved(moved, genome, [None])
        assert genome == WOLF.genome and reset.pose.world_pose.positions == pytest.approx(before)


@pytest.mark.parametrize(("sculpted", "found"), [(0.25, 0.25), (0, 0), (-0.38, 0)])
def test_a_mouth_that_is_wider_than_the_bind_poses_is_measured(sculpted, found):
    skin = build_skinned_mesh(WOLF.genome, level=0)
    rig, jaw = RiggedBody(skin.body).control_rig, skin.skeleton.chains["jaw"][0]
    bound, wanted = rig.bind_values(), rig.bind_values()
    wanted[rig.jaws[0], 0] = sculpted
    mesh = skin.posed(rig.world_pose(wanted))
    pose = with_jaws_widened(skin, rig.world_pose(bound), mesh.positions, mesh.faces)
    assert to_rotvec(pose.rotations[jaw]) == pytest.approx((found, 0, 0), abs=0.04)


def test_a_hole_in_a_limb_that_is_thinner_than_the_creatures_gets_no_lump_of_its_skin():
    skin = build_skinned_mesh(stylised("bear").genome, level=0)
    mesh, joints = skin.mesh, skin.skeleton.chains["leg1_L"]
    knee = skin.skeleton.positions[joints[1]]
    nearness = np.exp(-((length(mesh.positions - knee) / (0.2 * np.ptp(mesh.positions))) ** 4))[:, None]
    thinner = mesh.positions + 0.5 * nearness * (knee - mesh.positions) * (1, 0, 1)
    hole = (mesh.faces == length(mesh.positions - knee).argmin()).any(axis=1)
    loops = list(rims(thinner, mesh.faces[hole]))
    patches = patch(skin, loops, thinner, thinner, mesh.faces[~hole], skin.weights)[1]
    assert not component_labels(patches.faces, len(patches.rim) + len(patches.inner)).any()


def test_a_joint_offset_is_checked_and_cannot_collapse_a_bone():
    with pytest.raises(GeneError, match=r"joint\.head\.y is 7"):
        Genome.from_genes({"joint.head.y": 7})
    skeleton = build_rigged_body(WOLF.genome).skeleton
    back = -skeleton.offsets[skeleton.names.index("tail3")] / SIZE
    genes = {f"joint.tail3.{axis}": value for axis, value in zip("xyz", back.tolist(), strict=True)}
    moved = build_rigged_body(Genome.from_genes(WOLF.genome.genes() | genes | {"joint.absent.x": 0.1})).skeleton
    assert np.isfinite(moved.inverse_bind).all()


def test_paint_waits_for_a_piece_that_is_unbound_for_a_while():
    def on_joint(joint, count):
        return Weights(np.tile((joint, 0, 0, 0), (count, 1)), np.tile((1.0, 0, 0, 0), (count, 1)))

    names, weights = ["root", "a", "b"], on_joint(1, 4)
    weights.joints[[0, 3], 0] = 2
    paint, part = pack_paint(on_joint(1, 4), weights, names), np.array([2, 3, 3])
    assert painted(on_joint(1, 3), paint, names, part).joints[:, 0].tolist() == [1, 2, 2]
    paint = pack_paint(on_joint(1, 3), on_joint(1, 3), names, paint, part)
    assert painted(on_joint(1, 4), paint, names).joints[:, 0].tolist() == [2, 1, 1, 1]


@pytest.mark.parametrize("corner", ["{0}", "{0}/{0}", "{0}//{0}", "{0}/{0}/{0}"])
def test_long_runs_of_plain_obj_lines_read_as_single_lines_do(corner):
    ball = trimesh.creation.icosphere(1)
    lines = [f"{kind} {x:.6f} {y:.6f} {z:.6f}" for kind in ("v", "vt", "vn") for x, y, z in ball.vertices.tolist()]
    lines += ["f " + " ".join(map(corner.format, face)) for face in (ball.faces + 1).tolist()]
    Path("runs.obj").write_text("\n".join(lines) + "\n")
    Path("single.obj").write_text(" #\n".join(lines) + "\nf 1 2\n")
    runs, single = read_mesh("runs.obj"), read_mesh("single.obj")
    assert np.allclose(runs.positions, ball.vertices, atol=1e-6) and np.array_equal(runs.faces, ball.faces)
    assert np.array_equal(runs.normals, single.normals) and np.array_equal(runs.uvs, single.uvs)
    lines[150] = "f 1 0 3"
    Path("runs.obj").write_text("\n".join(lines) + "\n")
    with pytest.raises(FileError, match="line 151"):
        read_mesh("runs.obj")
