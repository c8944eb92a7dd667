"""Colours, material numbers and spellings that must come through with their values."""

import json
from pathlib import Path

import numpy as np
import pytest
import trimesh

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, save_creature
from beastwright.core.colour import from_srgb
from beastwright.rig.importers.read_mesh import read_mesh
from tests.rig.test_mesh_dialects import BLUE, RED, TWO_TILES, ply, stored
from tests.rig.test_mesh_importers import saved
from tests.rig.test_presets import WOLF


def with_material(lines, colour=""):
    saved("a.mtl", f"newmtl skin\n{lines}\n")
    points = "".join(f"v {point} {colour}\n" for point in ("0 0 0", "1 0 0", "0 1 0"))
    return stored(saved("a.obj", f"mtllib a.mtl\n{points}vt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n"))


def test_an_obj_export_keeps_face_colours_and_weighs_every_vertex():
    save_creature(WOLF, "w.creature")
    channels = ["uchar red", "uchar green", "uchar blue"]
    path = ply("ascii", face=channels, of_faces=[(255, 0, 0), (0, 0, 255)])
    assert main(["bind", "w.creature", str(path), "--out", "out.obj"]) == 0
    asset = read_mesh(Path("out.obj"))
    assert asset.colours[asset.faces] == pytest.approx(np.array([[(1, 0, 0)] * 3, [(0, 0, 1)] * 3]))
    weights = json.loads(Path("out.weights.json").read_text())["vertex_weights"]
    assert len(weights) == asset.own_count == 6 and weights[4:] == [weights[0], weights[2]]
    assert {"Kd 1.0000 0.0000 0.0000", "Kd 0.0000 0.0000 1.0000"} & {*Path("out.mtl").read_text().splitlines()}


@pytest.mark.parametrize("unpainted", ["1 1 1", "255 255 255", "0.75 0.75 0.75"])
def test_unpainted_vertex_colours_leave_the_material_its_colour(unpainted):
    asset = with_material("Kd 1 0 0", unpainted)
    assert asset.colours is None and asset.materials.plain(0).colour == (1, 0, 0, 1)


def test_bright_emission_keeps_its_hue():
    materials = with_material("Ke 5 2.5 0.5").materials
    assert materials.each[0]["emissiveFactor"] == [1, 0.5, 0.1] and materials.plain(0).emission == (5, 2.5, 0.5)


@pytest.mark.parametrize(("lines", "reflectance"), [("Ks 0 0 0", 0), ("Ks 1 1 1", 0.08), ("Ni 3", 0.25)])
def test_highlights_keep_their_strength(lines, reflectance):
    assert with_material(lines).materials.plain(0).reflectance == pytest.approx(reflectance)


def test_a_specular_map_is_named_and_usual_values_add_nothing():
    saved("red.png", RED)
    asset = with_material("Ks 0.5 0.5 0.5\nNi 1.45\nmap_Kd red.png\nmap_Ka red.png\nmap_Ks red.png")
    [note] = asset.notes
    assert "map_ks" in note and "map_ka" not in note and "extensions" not in asset.materials.each[0]


@pytest.mark.parametrize("bright", [2.5, 300])
def test_an_overbright_float_colour_does_not_darken_the_rest(bright):
    rows = [(bright, 0.5, 0.5), *[(0.5, 0.5, 0.5)] * 3]
    asset = read_mesh(ply("ascii", ["float red", "float green", "float blue"], of_vertices=rows))
    assert asset.colours == pytest.approx(from_srgb(np.clip(rows, 0, 1)))


def test_an_stl_with_whole_facets_needs_no_endsolid():
    text = trimesh.creation.box().export(file_type="stl_ascii").partition("endsolid")[0]
    asset = read_mesh(saved("a.stl", text))
    assert len(asset.faces) == 12 and "endsolid" in asset.notes[0]
    with pytest.raises(BeastwrightError, match="cut short"):
        read_mesh(saved("a.stl", text[:-30]))


@pytest.mark.parametrize("tiles", ["_u1_v1 _u2_v1", "_u0_v0 _u1_v0", "-1001 -1002", "1001 1002"])
def test_a_udim_set_is_found_from_its_name_without_a_number(tiles):
    for tile, picture in zip(tiles.split(), (RED, BLUE), strict=True):
        saved(f"skin{tile}.png", picture)
    saved("a.mtl", "newmtl skin\nmap_Kd skin.png\n")
    assert [picture.data for picture in stored(saved("a.obj", TWO_TILES)).materials.pictures] == [RED, BLUE]


def test_a_gltf_may_write_whole_numbers_as_floats():
    files = trimesh.creation.box().scene().export(file_type="gltf", embed_buffers=True)
    asset = read_mesh(saved("a.gltf", json.dumps(json.loads(files["model.gltf"], parse_int=float))))
    assert asset.faces.tolist() == trimesh.creation.box().faces.tolist()
