"""Quads and larger polygons come through import, storage and export."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom

from beastwright.core.mesh_asset.materials import Materials, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.rig import ExportOptions
from beastwright.rig.exporters.export_data import ExportData
from beastwright.rig.exporters.obj import obj_files
from beastwright.rig.exporters.usd import usd_files
from beastwright.rig.importers.export_record import ExportRecord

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
