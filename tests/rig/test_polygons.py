"""Quads and larger polygons come through import, storage and export."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pxr import Usd, UsdGeom

from beastwright.app.cli import main
from beastwright.core import load_archetype, save_creature
from beastwright.core.errors import PoolError
from beastwright.core.mesh_asset.materials import Materials, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.mesh_asset.serialisation import pack_mesh, unpack, unpack_mesh
from beastwright.rig import ExportOptions
from beastwright.rig.exporters.export_data import ExportData
from beastwright.rig.exporters.obj import obj_files
from beastwright.rig.exporters.usd import usd_files
from beastwright.rig.importers.export_record import ExportRecord
from beastwright.rig.importers.read_mesh import read_mesh
from tests.support.readers import HERE, khronos_problems, run_blender
from tests.support.sculpts import png, polygons_of

POINTS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [1, 0, -1], [1, 1, -1], [0.5, 2, 0]], float)
COPIES = np.array([1, 2, 3, 2])  # The first two are at a hard edge, and the others at a UV seam.
FOLD = MeshAsset(
    "fold",
    np.vstack([POINTS, POINTS[COPIES]]),
    np.array([[0, 1, 2], [0, 2, 3], [9, 10, 6], [7, 4, 5], [7, 5, 8]]),
    (Submesh(0, 3, 0), Submesh(3, 5, 1)),
    COPIES,
    normals=np.eye(3)[[2, 2, 2, 2, 0, 0, 2, 0, 0, 2, 2]],
    uvs=(np.array([[0, 0], [1, 0], [1, 1], [0, 1], [2, 0], [2, 1], [3, 3], [1, 0], [1, 1], [2, 2], [4, 2]]) / 4,),
    materials=Materials((matt("front", (1, 0, 0)), matt("side", (0, 0, 1)))),
    polygons=Polygons(np.array([4, 3, 4]), np.array([0, 1, 2, 3, 9, 10, 6, 7, 4, 5, 8])),
)
OUTLINES = [[0, 1, 2, 3], [3, 2, 6], [1, 4, 5, 2]]


def written(writer, asset):
    files = writer(ExportData("fold", asset, None, None, ExportRecord(frozenset()), ExportOptions()), "fold")
    for name, content in files.by_name.items():
        Path(name).write_bytes(content)


def obj_faces(path, column=0):
    lines = [line.split()[1:] for line in Path(path).read_text().splitlines() if line.startswith("f ")]
    return [[int(word.split("/")[column]) - 1 for word in words] for words in lines]


def test_obj_has_the_polygons_and_islands_that_are_connected_by_index():
    written(obj_files, FOLD)
    assert obj_faces("fold.obj") == OUTLINES
    front, top, side = obj_faces("fold.obj", 1)
    assert (front[1], front[2]) == (side[0], side[3]) and not set(top) & set(front)
    text = Path("fold.obj").read_text()
    assert text.count("\nvt ") == 9 and text.partition("usemtl side")[2].count("\nf ") == 1


def test_usd_has_the_polygons_with_their_uvs_normals_colours_and_materials():
    written(usd_files, replace(FOLD, colours=np.ones((11, 3))))
    stage = Usd.Stage.Open("fold.usd")
    mesh, corners = UsdGeom.Mesh.Get(stage, "/fold/Mesh"), FOLD.polygons.corners
    assert list(mesh.GetFaceVertexCountsAttr().Get()) == [4, 3, 4]
    assert list(mesh.GetFaceVertexIndicesAttr().Get()) == np.concatenate(OUTLINES).tolist()
    assert mesh.GetSubdivisionSchemeAttr().Get() == "none"
    assert np.allclose(mesh.GetNormalsAttr().Get(), FOLD.normals[corners])
    uvs = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st")
    assert len(uvs.Get()) == 9 and np.allclose(uvs.ComputeFlattened(), FOLD.uvs[0][corners] * (1, -1) + (0, 1))
    assert np.allclose(mesh.GetDisplayColorAttr().Get(), [(1, 0, 0)] * 7 + [(0, 0, 1)] * 4)
    assert [list(each.GetIndicesAttr().Get()) for each in UsdGeom.Subset.GetAllGeomSubsets(mesh)] == [[0, 1], [2]]


def test_a_subdivision_surface_is_marked_in_usd_and_has_no_normals():
    written(usd_files, replace(FOLD, subdivision_surface=True))
    stage = Usd.Stage.Open("fold.usd")
    mesh = UsdGeom.Mesh.Get(stage, "/fold/Mesh")
    assert mesh.GetSubdivisionSchemeAttr().Get() == "catmullClark"
    assert mesh.GetFaceVaryingLinearInterpolationAttr().Get() == "all"
    assert not mesh.GetNormalsAttr().HasAuthoredValue()


def assert_polygons_own_their_triangles(asset):
    sizes, corners = asset.polygons
    triangles = np.split(asset.faces, np.cumsum(sizes - 2)[:-1])
    assert [set(each.ravel()) for each in triangles] == [set(each) for each in np.split(corners, np.cumsum(sizes)[:-1])]


def obj_of(*lines):
    Path("in.obj").write_text("\n".join([*("v {} {} {}".format(*point) for point in POINTS), *lines, ""]))
    return read_mesh("in.obj")


def test_obj_polygons_are_grouped_by_material_with_their_triangles():
    asset = obj_of("usemtl a", "f 1 2 3 7 4", "f 1 2", "usemtl b", "f 2 5 6 3", "usemtl a", "f 3 6 7")
    assert polygons_of(asset) == [[0, 1, 2, 6, 3], [2, 5, 6], [1, 4, 5, 2]]
    assert asset.submeshes == ((0, 4, 0), (4, 6, 1)) and np.array_equal(asset.positions, POINTS)
    assert_polygons_own_their_triangles(asset)


def test_a_polygon_across_two_udim_tiles_stays_whole():
    for tile in (1001, 1002):
        Path(f"skin.{tile}.png").write_bytes(png("red"))
    Path("in.mtl").write_text("newmtl skin\nmap_Kd skin.<UDIM>.png\n")
    uvs = ["vt 0.3 0", "vt 1.5 0", "vt 1.5 1", "vt 0.3 1", "vt 1.9 0", "vt 1.9 1"]
    asset = obj_of("mtllib in.mtl", "usemtl skin", *uvs, "f 2/2 5/5 6/6 3/3", "f 1/1 2/2 3/3 4/4")
    assert polygons_of(asset) == [[0, 1, 2, 3], [1, 4, 5, 2]] and asset.submeshes == ((0, 2, 0), (2, 4, 1))


def test_ply_keeps_polygons_across_seams():
    header = ["ply", "format ascii 1.0", "element vertex 7", *(f"property float {axis}" for axis in "xyz")]
    header += ["element face 4", "property list uchar int vertex_indices"]
    header += [*(f"property uchar {name}" for name in ("red", "green", "blue")), "end_header"]
    faces = ["4 0 1 2 3 255 0 0", "2 0 1 0 0 0", "3 3 2 6 0 255 0", "4 1 4 5 2 0 0 255", ""]
    Path("in.ply").write_text("\n".join([*header, *("{} {} {}".format(*point) for point in POINTS), *faces]))
    asset = read_mesh("in.ply")
    assert polygons_of(asset) == OUTLINES and len(asset.copies) and np.array_equal(asset.positions[:7], POINTS)
    assert_polygons_own_their_triangles(asset)


def test_polygons_are_stored_and_a_mesh_of_triangles_is_stored_as_before():
    stored = unpack_mesh(pack_mesh(replace(FOLD, subdivision_surface=True)))
    assert polygons_of(stored) == OUTLINES and stored.subdivision_surface
    facts, arrays = unpack(pack_mesh(obj_of("f 1 2 3")))
    assert set(arrays) == {"positions", "faces", "copies", "normals"} and len(facts) == 8
    with pytest.raises(PoolError, match="damaged"):
        unpack_mesh(pack_mesh(replace(FOLD, faces=FOLD.faces[:4])))


@pytest.mark.slow
def test_a_bound_mesh_comes_out_of_a_pool_with_its_polygons_and_blender_agrees():
    written(obj_files, FOLD)
    save_creature(load_archetype("wolf"), "wolf.creature")
    assert main(["bind", "wolf.creature", "fold.obj", "--pool", "a.pool", "--clips", "none", "--out", "a.glb"]) == 0
    for kind in ("obj", "stl"):
        assert main(["export", "Wolf", "--pool", "a.pool", "--format", kind, "--out", "."]) == 0
    assert main(["export", "Wolf.weights.json", "--format", "obj", "--out", "again"]) == 0
    assert obj_faces("again/Wolf.obj") == OUTLINES and khronos_problems(["a.glb"]) == {}
    run_blender(HERE / "blender_meshes.py", "Wolf.obj", "Wolf_posed.stl", "seen.json")
    seen = json.loads(Path("seen.json").read_text())
    assert seen["Wolf.obj"]["polygons"] == OUTLINES and len(seen["Wolf_posed.stl"]["polygons"]) == 5
    assert np.allclose(seen["Wolf.obj"]["points"], read_mesh("a.glb").positions[:7], atol=1e-5)
