import json
import shutil
from dataclasses import replace
from itertools import chain, cycle

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from beastwright.core import BeastwrightError, Creature, load_archetype, load_creature
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.helper_joints import HelperJoints
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.coats import coat_at
from tests.support.creatures import TESTS, made_of, rng, stored, stylised
from tests.support.readers import HERE, Glb, broken_rules, khronos_problems, obj_surface, run_blender

PROXY = ExportOptions(geometry="proxy", texture=False)
PLAIN = ExportOptions(texture=False)
WOLF = stylised("wolf")
PANTHER = stylised("panther")  # every test of a texture takes it, so that it is baked once


@pytest.mark.slow
def test_a_sample_passes_the_khronos_validator_and_every_rule(tmp_path):
    creatures = [*stored("assorted"), load_creature(TESTS / "samples/0.1.0/bred/wild-1.creature")]
    creatures.append(made_of({"wing.count": 2, "wing.0.segment.count": 30, "size": 0.02}))
    coarse = [replace(PLAIN, subdivide=0, clips=clips) for clips in (["walk", "attack"], ["run", "death"])]
    options = chain([PLAIN], cycle([*coarse, replace(PLAIN, clips=["idle"])]))
    exports = [export_creature(each, tmp_path, next(options)) for each in creatures]
    assert max(export.joints for export in exports) > 256
    assert khronos_problems([export.path for export in exports]) == {}
    assert {export.path.name: rules for export in exports if (rules := broken_rules(export.path))} == {}


@pytest.mark.slow
def test_the_checks_notice_a_spoiled_file(tmp_path):
    path = export_creature(WOLF, tmp_path, replace(PLAIN, clips=[])).path
    raw = path.read_bytes()
    weights = Glb(path).attribute("WEIGHTS_0")
    path.write_bytes(raw.replace(weights.tobytes(), (weights / 2).tobytes()))
    assert "ACCESSOR_WEIGHTS_NON_NORMALIZED" in khronos_problems([path])[str(path)][0]
    assert broken_rules(path) == ["weights sum to 1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        PROXY,
        replace(PLAIN, format="gltf"),
        ExportOptions(),
        replace(PLAIN, max_joints=16),
        replace(PLAIN, geometry="solid"),
    ],
    ids=["proxy", "gltf", "texture", "capped", "solid"],
)
def test_every_option_is_valid_and_brings_the_creature_back(tmp_path, options):
    child = PANTHER if options.texture else stored("hybrids")[0]
    path = export_creature(child, tmp_path, options).path
    assert khronos_problems([path]) == {}
    assert read_creature(path) == child
    assert options.format == "gltf" or broken_rules(path, one_piece=options.geometry == "solid") == []


@pytest.mark.slow
def test_blender_poses_the_skin_as_we_do(tmp_path):
    child = stored("hybrids")[1]
    plain = build_skinned_mesh(child.genome)
    helpers = HelperJoints(plain.body, plain.skeleton)
    skinned_mesh = replace(
        plain, skeleton=helpers.skeleton, weights=helpers.weights(plain.mesh.positions, plain.weights)
    )
    skeleton, size = skinned_mesh.skeleton, np.ptp(skinned_mesh.mesh.positions, axis=0).max()
    turns = Rotation.from_rotvec(rng().normal(0, 0.25, (len(skeleton.names), 3)))
    np.savez("turns.npz", names=skeleton.names, quaternions=turns.as_quat())
    path = export_creature(child, tmp_path, replace(PLAIN, clips=[])).path  # Blender would take a clip's pose
    run_blender(HERE / "blender_pose.py", path, "turns.npz", tmp_path / "out.npz")
    theirs = np.load(tmp_path / "out.npz")
    ours = skinned_mesh.posed(
        skinned_mesh.skeleton.forward_kinematics((Rotation.from_quat(skeleton.rotations) * turns).as_quat())
    ).positions
    gaps, same = KDTree(skinned_mesh.mesh.positions).query(theirs["rest"])
    assert gaps.max() < 1e-5 * size
    assert np.abs(theirs["posed"] - theirs["rest"]).max() > 0.1 * size
    assert np.abs(theirs["posed"] - ours[same]).max() < 1e-4 * size
    assert np.allclose(theirs["directions"], skeleton.bind[:, :3, 1], atol=1e-3)
    assert theirs["colour_layers"] == 1


@pytest.mark.slow
def test_a_joint_cap_keeps_the_big_bones_and_the_mesh(tmp_path):
    full = export_creature(load_archetype("ogre"), tmp_path / "full", replace(PLAIN, clips=[]))
    capped = export_creature(load_archetype("ogre"), tmp_path, replace(PLAIN, clips=[], max_joints=40))
    names = {node["name"] for node in Glb(capped.path).nodes}
    assert 36 < capped.joints <= 40 < full.joints
    assert {"pelvis", "head", "jaw", "leg1_shin_L", "arm1_fore_R"} <= names
    assert np.array_equal(Glb(full.path).attribute("POSITION"), Glb(capped.path).attribute("POSITION"))


@pytest.mark.slow
def test_an_obj_has_quads_and_its_baked_texture_and_no_warning(tmp_path):
    done = export_creature(PANTHER, tmp_path, ExportOptions(format="obj"))
    assert done.notes == ()
    assert {len(line.split()) for line in done.path.read_text().splitlines() if line.startswith("f ")} == {5}
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["Panther.1.roughness.png", "Panther.png"]
    pieces = trimesh.load_scene(done.path, process=False).geometry.values()
    points = np.concatenate([piece.vertices for piece in pieces])
    colours = np.concatenate([piece.visual.to_color().vertex_colors[:, :3] / 255 for piece in pieces])
    assert len(pieces) == 4 and np.percentile(np.abs(colours - coat_at(PANTHER, points)), 85) < 0.04


@pytest.mark.slow
def test_obj_has_its_material_and_a_rig_that_matches_the_glb(tmp_path):
    creature = Creature("Big #1 wolf", WOLF.genome)
    path = export_creature(creature, tmp_path, replace(PLAIN, format="obj")).path
    glb = Glb(export_creature(creature, tmp_path, replace(PLAIN, clips=[])).path)
    points, faces = obj_surface(path)
    rig, own = json.loads(path.with_suffix(".weights.json").read_text()), slice(len(points))
    assert trimesh.Trimesh(points, faces, process=False).is_watertight
    assert np.allclose(points, glb.attribute("POSITION")[own], atol=1e-5)  # The GLB goes on with copies at the seams.
    assert path.read_text().startswith("mtllib Big__1_wolf.mtl\n")
    assert "newmtl Big__1_wolf_skin\nKd" in path.with_suffix(".mtl").read_text()
    assert np.array_equal(rig["vertex_joints"], glb.attribute("JOINTS_0")[own])
    assert np.allclose(rig["vertex_weights"], glb.attribute("WEIGHTS_0")[own], atol=1e-5)
    assert np.allclose([joint["position"] for joint in rig["joints"]], glb.world()[:, :3, 3], atol=1e-5)
    assert np.allclose([joint["axes"][1] for joint in rig["joints"]], glb.world()[:, :3, 1], atol=1e-5)


@pytest.mark.slow
def test_awkward_names_stay_in_the_folder_and_stay_text(tmp_path):
    names = ["../x", "CON", "<b>", "root", 'a"b', "竜", "a/b", "a\\b"]
    options = replace(PROXY, clips=["walk"])
    paths = [export_creature(Creature(name, WOLF.genome), tmp_path / "out", options).path for name in names]
    assert set(paths) == set((tmp_path / "out").iterdir())
    assert [read_creature(path).name for path in paths] == names
    assert khronos_problems(paths) == {}
    assert broken_rules(paths[3]) == []


@pytest.mark.slow
@pytest.mark.parametrize("form", ["glb", "obj", "usd"])
def test_an_export_replaces_only_the_same_creature(tmp_path, form):
    options = replace(PROXY, format=form, clips=None if form == "obj" else ["walk"])
    (tmp_path / f"Wolf.{form}").write_text("the artist's own sculpt")
    namesake = Creature("Wolf", load_archetype("ape").genome)
    stems = [export_creature(creature, tmp_path, options).path.stem for creature in (WOLF, namesake, WOLF)]
    assert stems == ["Wolf-2", "Wolf-3", "Wolf-2"]
    assert (tmp_path / f"Wolf.{form}").read_text() == "the artist's own sculpt"


def test_files_are_known_by_content_and_others_are_explained(tmp_path):
    path = export_creature(WOLF, tmp_path, replace(PROXY, clips=[])).path
    assert read_creature(shutil.copy(path, tmp_path / "WOLF.BAK")) == WOLF
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(BeastwrightError, match="cut short"):
        read_creature(path)
    trimesh.creation.box().export(tmp_path / "box.glb")
    with pytest.raises(BeastwrightError, match="holds no genome"):
        read_creature(tmp_path / "box.glb")


def test_an_obj_that_the_artist_has_saved_over_is_not_replaced(tmp_path):
    options = ExportOptions(format="obj", geometry="proxy", texture=False)
    path = export_creature(WOLF, tmp_path, options).path
    path.write_text(asset := path.read_text().replace("v 0", "v 1"))
    assert (export_creature(WOLF, tmp_path, options).path.name, path.read_text()) == ("Wolf-2.obj", asset)
