"""Exports as other programs meet them: USD, textures, budgets, static meshes and presets."""

import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom, UsdShade, UsdSkel
from scipy.spatial import KDTree

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, Creature, Genome, save_creature
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.coats import coat_at, sampled
from tests.support.creatures import stylised
from tests.support.readers import HERE, Glb, broken_rules, khronos_problems, run_blender, usd_problems

_TIGER = {"coat.pattern": "stripes", "coat.gloss": 0.15, "coat.main.lightness": 0.68, "coat.main.chroma": 0.14}
DRAGON, PANTHER = (
    stylised("dragon"),
    Creature("Panther", Genome.from_genes(stylised("panther").genome.genes() | _TIGER)),
)


def our_vertices(creature, options, clip, frame):
    skinned_mesh = build_skinned_mesh(creature.genome)
    world_poses = {
        each.name: each.world_pose for each in ExportClips(creature, options, skinned_mesh.body).sample_all()
    }
    pose = WorldPose(*(values[frame] for values in world_poses[clip]))
    return skinned_mesh.mesh.positions, skinned_mesh.posed(pose).positions


@pytest.mark.slow
def test_blender_plays_our_glb_vertex_for_vertex(tmp_path):
    options = ExportOptions(texture=False, clips=["run"], root_motion=True)
    run_blender(HERE / "blender_play.py", export_creature(DRAGON, tmp_path, options).path, 9, tmp_path / "out.npz")
    theirs, (rest, posed) = np.load("out.npz"), our_vertices(DRAGON, options, "run_loop", 9)
    same = KDTree(rest).query(theirs["rest"])[1]
    assert np.abs(posed - rest).max() > 1 and len(set(same)) == len(rest)
    assert np.linalg.norm(theirs["posed"] - posed[same], axis=1).max() < 1e-4 * np.ptp(rest, axis=0).max()


@pytest.mark.slow
def test_usd_core_plays_each_clip_vertex_for_vertex(tmp_path):
    creature, options = (
        Creature("1 dragon @.竜", DRAGON.genome),
        ExportOptions(format="usd", texture=False, clips=["run", "attack"]),
    )
    path = export_creature(creature, tmp_path, options).path
    assert read_creature(path) == creature
    for file, clip in ((path, "run_loop"), (path.with_suffix(".attack.usd"), "attack")):
        stage = Usd.Stage.Open(str(file))
        assert usd_problems(stage) == []
        assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (1, "Y")
        assert stage.GetTimeCodesPerSecond() == 30 and stage.GetEndTimeCode() > 9
        root, cache = UsdSkel.Root(stage.GetDefaultPrim()), UsdSkel.Cache()
        cache.Populate(root, Usd.PrimDefaultPredicate)
        [binding] = cache.ComputeSkelBindings(root, Usd.PrimDefaultPredicate)
        [skinning] = binding.GetSkinningTargets()
        theirs = (mesh := UsdGeom.Mesh(skinning.GetPrim())).GetPointsAttr().Get()
        query, shapes = cache.GetSkelQuery(binding.GetSkeleton()), UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(mesh))
        weights = shapes.ComputeSubShapeWeights(query.GetAnimQuery().ComputeBlendShapeWeights(9))
        shapes.ComputeDeformedPoints(
            *weights, shapes.ComputeBlendShapePointIndices(), shapes.ComputeSubShapePointOffsets(), theirs
        )
        skinning.ComputeSkinnedPoints(query.ComputeSkinningTransforms(9), theirs)
        subsets = UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets()
        assert len(subsets) == 4 and set(mesh.GetFaceVertexCountsAttr().Get()) == {4}
        assert all(UsdShade.MaterialBindingAPI(s).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0] for s in subsets)
        rest, posed = our_vertices(creature, options, clip, 9)
        assert np.linalg.norm(np.array(theirs) - posed, axis=1).max() < 1e-4 * np.ptp(rest, axis=0).max()


def test_without_the_extra_usd_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr", None)
    with pytest.raises(BeastwrightError, match="pip install usd-core"):
        export_creature(DRAGON, tmp_path / "out", ExportOptions(format="usd"))


@pytest.mark.slow
def test_textures_hold_the_coat_and_show_no_seam(tmp_path):
    glb = Glb(export_creature(PANTHER, tmp_path, ExportOptions(clips=[])).path)
    material, points, uvs = glb.json["materials"][0], glb.attribute("POSITION"), glb.attribute("TEXCOORD_0")
    assert [each["name"] for each in glb.json["materials"]] == [
        f"Panther_{n}" for n in ("skin", "eyes", "mouth", "horn")
    ]
    assert len(glb.json["images"]) == 2 and "COLOR_0" not in glb.primitive["attributes"]
    assert all(each["attributes"] == glb.primitive["attributes"] for each in glb.primitives)
    colours = sampled(glb, material["pbrMetallicRoughness"]["baseColorTexture"], uvs)
    assert np.percentile(np.abs(colours - coat_at(PANTHER, points)), 90) < 0.03
    assert material["occlusionTexture"].get("strength", 1) == 1
    one, other = KDTree(points).query_pairs(1e-7, output_type="ndarray").T
    assert len(one) > 1000 and np.percentile(np.abs(colours[one] - colours[other]), 90) < 0.03
    occlusion = sampled(glb, material["occlusionTexture"], uvs)[:, 0]
    roughness = sampled(glb, material["pbrMetallicRoughness"]["metallicRoughnessTexture"], uvs)[:, 1]
    upward = glb.attribute("NORMAL")[:, 1]
    assert occlusion[upward > 0.9].mean() > 0.5 > occlusion.min()
    assert roughness.min() < 0.3 < 0.6 < np.median(roughness)  # the eyes shine


@pytest.mark.slow
def test_each_level_of_subdivision_has_four_times_the_faces_and_the_same_uvs():
    save_creature(PANTHER, "a.creature")
    line, glbs = ["export", "a.creature", "--clips", "none", "--no-texture", "--out", "."], []
    for level in range(3):
        assert main([*line, "--subdivide", str(level)]) == 0
        assert broken_rules("Panther.glb") == []
        glbs.append(Glb("Panther.glb"))
    assert [len(glb.faces) / len(glbs[0].faces) for glb in glbs] == [1, 4, 16]
    assert KDTree(glbs[2].attribute("TEXCOORD_0")).query(glbs[0].attribute("TEXCOORD_0"))[0].max() < 1e-5
    assert "images" not in glbs[0].json and "COLOR_0" in glbs[0].primitive["attributes"]
    with pytest.raises(BeastwrightError, match="subdivision level"):
        ExportOptions(subdivide=4)


@pytest.mark.slow
def test_a_solid_is_one_piece_with_vertex_colours_and_no_uvs(capsys):
    save_creature(PANTHER, "a.creature")
    assert main(["export", "a.creature", "--geometry", "solid", "--texture", "--clips", "none", "--out", "."]) == 0
    assert "no textures" in capsys.readouterr().err
    glb, loaded = Glb("Panther.glb"), trimesh.load_mesh("Panther.glb", process=False)
    assert loaded.is_volume and loaded.body_count == 1 and "images" not in glb.json
    assert set(glb.primitive["attributes"]) == {"POSITION", "NORMAL", "COLOR_0", "JOINTS_0", "WEIGHTS_0"}


@pytest.mark.slow
def test_a_static_mesh_is_posed_and_has_no_rig(tmp_path):
    controls = {"leg2_L": (0, 0.3, 0.1)}
    rigged = export_creature(PANTHER, tmp_path, ExportOptions(geometry="proxy", texture=False)).path
    posed = our_vertices(PANTHER, ExportOptions(controls=controls, clips=[]), "pose", 0)[1]
    for form in ("glb", "obj"):
        done = export_creature(
            PANTHER, tmp_path, ExportOptions(format=form, texture=False, static=True, controls=controls)
        )
        assert (done.path.name, done.joints, done.clips) == (f"Panther_posed.{form}", 0, ())
        assert KDTree(posed).query(trimesh.load_mesh(done.path, process=False).vertices)[0].max() < 1e-5
    assert b'"skins"' not in Path("Panther_posed.glb").read_bytes() and b'"skins"' in rigged.read_bytes()
    assert khronos_problems(["Panther_posed.glb"]) == {}


@pytest.mark.slow
def test_a_preset_sets_options_and_flags_change_them():
    save_creature(PANTHER, "a.creature")
    common = ["export", "a.creature", "--max-triangles", "1500", "--clips", "walk", "--out", "."]
    assert main([*common, "--preset", "maya"]) == 0
    stage = Usd.Stage.Open("Panther.usd")
    files = [a.Get().resolvedPath for prim in stage.Traverse() if (a := prim.GetAttribute("inputs:file"))]
    assert len(files) == 3 * len(stage.GetPrimAtPath("/Panther/Materials").GetChildren())
    assert sorted(Image.open(file).width for file in set(files)) == [1024, 2048]
    assert usd_problems(stage) == []
    assert main([*common, "--preset", "unreal", "--no-texture"]) == 0
    glb = Glb("Panther.glb")
    assert "images" not in glb.json and glb.animated("walk_loop")[1][-1, 0, 2, 3] > 0.3
    assert main([*common, "--preset", "unity", "--no-texture"]) == 0
    assert not Glb("Panther.glb").animated("walk_loop")[1][:, 0, :3, 3].any()  # glTFast would slide it and snap back
