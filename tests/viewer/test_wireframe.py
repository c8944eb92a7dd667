from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from beastwright.core import load_archetype
from beastwright.rig.importers.read_mesh import read_mesh
from beastwright.viewer.scene.build_model import build_model
from beastwright.viewer.scene.imported_mesh import with_materials
from beastwright.viewer.scene.model import LAYOUT, VertexData
from beastwright.viewer.scene.wireframe import wireframe_edges


@pytest.mark.slow
def test_a_subdivided_skin_shows_each_edge_of_its_cage_in_two_halves():
    model = build_model(load_archetype("wolf").genome, draft=False)
    cage, isolines, corners = (
        wireframe_edges(model.low_lod),
        wireframe_edges(model.surface),
        len(model.low_lod.vertices),
    )
    assert len(cage) == len(model.low_lod.faces)  # A closed mesh of quads has two edges, and two triangles, for each.
    assert (isolines[:, 0] < corners).all() and (isolines[:, 1] >= corners).all()
    joined = np.sort(isolines[np.argsort(isolines[:, 1], kind="stable"), 0].reshape(-1, 2), axis=1)
    assert np.array_equal(np.unique(joined, axis=0), cage)


def test_a_bound_mesh_shows_its_own_polygons():
    points = (0, 0), (1, 0), (1, 1), (0, 1), (2, 0), (3, 0.5), (2, 1)
    Path("a.obj").write_text("".join(f"v {x} {y} 0\n" for x, y in points) + "f 1 2 3 4\nf 2 5 6 7 3\n")
    asset = read_mesh("a.obj")
    surface = with_materials(VertexData(np.zeros((7, sum(LAYOUT)), np.float32), asset.faces.astype(np.uint32)), asset)
    assert wireframe_edges(surface).tolist() == [[0, 1], [0, 3], [1, 2], [1, 4], [2, 3], [2, 6], [4, 5], [5, 6]]
    assert len(wireframe_edges(replace(surface, polygons=None))) == 11
