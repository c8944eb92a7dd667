"""A budget of triangles, and levels of detail, as other people's readers see them."""

import json
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import trimesh
from pxr import Usd, UsdGeom, UsdShade, UsdSkel
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, load_archetype, save_creature
from beastwright.core.skin.simplify.edge_collapse import collapse_edges
from beastwright.core.skin.simplify.loop_removal import remove_loops
from beastwright.core.skin.simplify.polygon_mesh import PolygonMesh
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.baking.export_mesh import build_export_meshes
from beastwright.rig.rigged_body import build_rigged_body
from tests.support.coats import coat_at, sampled
from tests.support.creatures import stylised
from tests.support.pools import bound_to
from tests.support.readers import (
    HERE,
    Glb,
    broken_rules,
    khronos_problems,
    obj_surface,
    run_blender,
    usd_problems,
    welded,
)
from tests.support.sculpts import silhouette_overlap
from tests.support.strides import faults, measure

PANTHER = stylised("panther")
LODS = ExportOptions(subdivide=0, lods=3, clips=["walk"])


def ring(weights=None):
    """A torus of 24 by 4 quads with one seam each way. Its loops round the tube are far cheaper than those along it."""
    u, v = np.meshgrid(np.arange(24), np.arange(4), indexing="ij")
    steps = np.stack([u, v], axis=-1).reshape(-1, 1, 2) + np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    along, around = u.ravel() * np.pi / 12, v.ravel() * np.pi / 2
    radii = 1 + 0.4 * np.cos(around)
    positions = np.column_stack([radii * np.sin(along), 0.4 * np.sin(around), radii * np.cos(along)])
    table = csr_array(np.ones((96, 1)) if weights is None else weights)
    return PolygonMesh(positions, (steps % (24, 4)) @ (4, 1), steps / (24, 4), np.zeros(96, int), table, np.ones(96))


def test_loops_go_whole_and_in_mirrored_pairs_and_seams_stay():
    mesh = remove_loops(ring(), 140, tolerance=0.05)
    rings = set((np.unique(mesh.faces) // 4).tolist())
    assert mesh.all_quads and 124 < mesh.triangle_count == 8 * len(rings) <= 140
    assert 0 in rings and rings == {-each % 24 for each in rings}
    assert np.array_equal((mesh.uvs * (24, 4)).round() % (24, 4) @ (4, 1), mesh.faces)


def test_a_loop_at_which_the_weights_change_is_kept():
    second = np.isin(np.arange(96) // 4, (5, 19))
    mesh = remove_loops(ring(np.column_stack([~second, second]).astype(float)), 140, tolerance=0.05)
    assert {5, 19} <= set((mesh.faces // 4).ravel().tolist())


def test_simplification_stops_before_a_surface_is_pinched():
    for mesh in (remove_loops(ring(), 0, tolerance=100), collapse_edges(ring(), 0)):
        surface = trimesh.Trimesh(mesh.positions, mesh.triangles)
        assert mesh.triangle_count < 60 and surface.is_watertight and surface.euler_number == 0


@cache
def panther(**options):
    [(skinned_mesh, asset)] = build_export_meshes(
        PANTHER.name, build_rigged_body(PANTHER.genome), ExportOptions(texture=False, **options)
    )
    return skinned_mesh, asset


@pytest.mark.slow
@pytest.mark.parametrize(("share", "level", "quads"), [(3, 1, True), (0.75, 0, True), (0.3, 0, False)])
def test_a_budget_is_nearly_used_and_keeps_symmetry_uvs_and_weights(share, level, quads):
    budget = int(share * len(panther(subdivide=0)[1].faces))
    (whole, before), (reduced, after) = panther(subdivide=level), panther(max_triangles=budget)
    assert 0.9 * budget < len(after.faces) <= budget and (after.polygons is not None) == quads
    assert welded(after.positions, after.faces).is_watertight
    gaps, same = KDTree(before.uvs[0]).query(after.uvs[0])
    moved = np.linalg.norm(before.positions[same] - after.positions, axis=1) / before.size
    assert gaps.max() < 1e-5 and np.percentile(moved, 99) < (1e-4 if quads else 0.01)
    assert np.isclose(whole.weights.values[same], reduced.weights.values).all(axis=1).mean() > 0.98
    mirror_gaps = KDTree(after.positions).query(after.positions * (-1, 1, 1))[0]
    assert (mirror_gaps < 1e-4 * after.size).mean() > 0.97


@pytest.mark.slow
def test_the_fewest_triangles_still_look_like_the_creature():
    path = export_creature(PANTHER, ".", ExportOptions(max_triangles=1000, clips=[])).path
    glb = Glb(path)
    assert 900 < len(glb.faces) <= 1000 and (khronos_problems([path]), broken_rules(path)) == ({}, [])
    points, uvs = (glb.attribute(name)[glb.faces].mean(axis=1) for name in ("POSITION", "TEXCOORD_0"))
    colours = sampled(glb, glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"], uvs)
    assert np.median(np.abs(colours - coat_at(PANTHER, points)).max(axis=1)) < 0.08
    coarse = replace(panther()[1], positions=glb.attribute("POSITION"), faces=glb.faces)
    assert silhouette_overlap(coarse, panther()[1]) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("geometry", ["skin", "solid"])
def test_a_budget_is_kept_and_the_creature_still_walks(geometry):
    options = ExportOptions(geometry=geometry, texture=False, max_triangles=5000, root_motion=True)
    done = export_creature(PANTHER, ".", replace(options, clips=["walk", "run"]))
    loaded, whole = trimesh.load_mesh(done.path), panther()[1]
    assert 4500 < len(loaded.faces) == done.triangles <= 5000
    assert loaded.volume == pytest.approx(trimesh.Trimesh(whole.positions, whole.faces).volume, rel=0.05)
    assert (khronos_problems([done.path]), broken_rules(done.path, one_piece=geometry == "solid")) == ({}, [])
    assert faults(measure(done.path, "walk_loop"), measure(done.path, "run_loop")) == {}


@pytest.mark.slow
def test_the_levels_in_a_glb_share_a_skeleton_and_maps_and_blender_skins_them_all(capsys):
    save_creature(PANTHER, "a.creature")
    assert main(["export", "a.creature", "--lods", "4", "--max-joints", "40", "--clips", "walk", "--out", "."]) == 0
    assert "4 levels of detail" in capsys.readouterr().err
    names, document = [f"Panther_skin_LOD{lod}" for lod in range(4)], Glb("Panther.glb").json
    counts = [len(Glb("Panther.glb", lod).faces) for lod in range(4)]
    assert all(0.4 < lower / higher <= 0.55 for higher, lower in pairwise(counts))
    assert [len(document[kind]) for kind in ("skins", "images", "materials")] == [1, 2, 4]
    assert khronos_problems(["Panther.glb"]) == {} and read_creature("Panther.glb") == PANTHER
    assert [broken_rules("Panther.glb", mesh=lod) for lod in range(4)] == [[]] * 4
    run_blender(HERE / "blender_lods.py", "Panther.glb", "seen.json")
    seen = json.loads(Path("seen.json").read_text())
    assert {name: each["triangles"] for name, each in seen.items()} == dict(zip(names, counts, strict=True))
    assert len({each["armature"] for each in seen.values()}) == 1
    assert np.ptp([each["posed_box"] for each in seen.values()], axis=0).max() < 0.02 * panther()[1].size


@pytest.mark.slow
def test_the_levels_in_a_usd_are_variants_that_play_the_clip():
    done = export_creature(PANTHER, ".", replace(LODS, format="usd", for_maya=True, clips=["walk", "run"]))
    assert read_creature(done.path) == PANTHER
    stage, boxes = Usd.Stage.Open("Panther.run_loop.usd"), []
    variants = stage.GetDefaultPrim().GetVariantSet("LOD")
    assert (variants.GetVariantNames(), variants.GetVariantSelection()) == (["LOD0", "LOD1", "LOD2"], "LOD0")
    for lod, triangles in enumerate((done.triangles, *done.lower_lods)):
        variants.SetVariantSelection(f"LOD{lod}")
        assert usd_problems(stage) == []
        root, cache = UsdSkel.Root(stage.GetDefaultPrim()), UsdSkel.Cache()
        cache.Populate(root, Usd.PrimDefaultPredicate)
        [binding] = cache.ComputeSkelBindings(root, Usd.PrimDefaultPredicate)
        [skinning] = binding.GetSkinningTargets()
        mesh = UsdGeom.Mesh(skinning.GetPrim())
        assert mesh.GetPath() == f"/Panther/Panther_LOD{lod}"
        assert (np.array(mesh.GetFaceVertexCountsAttr().Get()) - 2).sum() == triangles
        subset = UsdShade.MaterialBindingAPI(mesh).GetMaterialBindSubsets()[0]
        assert UsdShade.MaterialBindingAPI(subset).ComputeBoundMaterial()[0].GetPath().name == "Panther_skin"
        points, skeleton = mesh.GetPointsAttr().Get(), cache.GetSkelQuery(binding.GetSkeleton())
        assert skinning.ComputeSkinnedPoints(skeleton.ComputeSkinningTransforms(9), points)
        boxes.append(np.ptp(points, axis=0))
    assert np.ptp(boxes, axis=0).max() < 0.02 * np.max(boxes)


@pytest.mark.slow
def test_the_levels_in_an_obj_are_objects_with_weights_for_every_vertex():
    done = export_creature(PANTHER, ".", replace(LODS, format="obj", clips=None))
    run_blender(HERE / "blender_lods.py", done.path, "seen.json")
    seen = {name: each["triangles"] for name, each in json.loads(Path("seen.json").read_text()).items()}
    assert seen == {f"Panther_LOD{lod}": count for lod, count in enumerate((done.triangles, *done.lower_lods))}
    (points, faces), rig = obj_surface(done.path), json.loads(Path("Panther.weights.json").read_text())
    assert trimesh.Trimesh(points, faces, process=False).is_watertight and len(rig["vertex_weights"]) == len(points)
    left = np.array([rig["joints"][joints[0]]["name"].endswith("_L") for joints in rig["vertex_joints"]])
    assert (points[left, 0] > 0).mean() > 0.98
    assert read_creature("Panther.weights.json") == PANTHER


@pytest.mark.slow
def test_every_level_of_a_static_mesh_is_posed():
    options = replace(LODS, texture=False, static=True, clips=None, controls={"body": (0, 1, 0)})
    scene = trimesh.load_scene(export_creature(PANTHER, ".", options).path)
    assert len(scene.geometry) >= 3 and all(each.bounds[0, 1] > 0.3 for each in scene.geometry.values())


@pytest.mark.slow
def test_a_bound_mesh_has_one_level_and_says_so():
    creature = replace(PANTHER, bound=bound_to(PANTHER, Path("sculpt.obj"))[1])
    done = export_creature(creature, ".", replace(LODS, geometry="mesh"))
    assert done.lower_lods == () and "one level of detail" in done.notes[-1]


@pytest.mark.parametrize("options", [{"lods": 0}, {"lods": 7}, {"lods": 2, "format": "stl"}])
def test_impossible_levels_are_refused(options):
    with pytest.raises(BeastwrightError, match="levels of detail"):
        ExportOptions(**options)


@pytest.mark.slow
def test_levels_of_detail_stop_before_the_creature_is_lost():
    done = export_creature(PANTHER, ".", replace(LODS, max_triangles=1000, lods=6, clips=[], texture=False))
    assert len(done.lower_lods) == 2 and done.lower_lods[-1] > 200
    assert any("stop after 3" in note for note in done.notes)


@pytest.mark.slow
def test_the_tangents_of_fur_have_the_same_handedness_as_the_skins():
    done = export_creature(load_archetype("wolf"), ".", ExportOptions(clips=[], texture_size=1024))
    assert set(Glb(done.path).attribute("TANGENT")[:, 3]) == {1}
