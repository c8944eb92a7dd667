"""OBJ, MTL, PLY and STL as scanners and other programs write them."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from beastwright.core import BeastwrightError
from beastwright.core.colour import from_srgb
from beastwright.core.mesh_asset.materials import PBR
from beastwright.core.mesh_asset.serialisation import pack_mesh, unpack_mesh
from beastwright.rig.importers.project_files import Consent
from beastwright.rig.importers.read_mesh import read_mesh
from beastwright.rig.physics.behaviour_loader import load_behaviour
from tests.rig.test_mesh_importers import BOX, saved
from tests.support.sculpts import png

RED, BLUE = png("red"), png("blue")
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
HALVES = [(3, 0, 1, 2), (3, 0, 2, 3)]
TWO_TILES = (
    b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 2 0\nvt 2 1\n"
    b"mtllib a.mtl\nusemtl skin\nf 1/1 2/2 3/3\nf 1/2 3/4 4/5\n"
)
FORMS = pytest.mark.parametrize("form", ["ascii", "binary_big_endian"])


def stored(path, *consent):
    return unpack_mesh(pack_mesh(read_mesh(path, *consent)))


def ply(form, vertex=(), face=(), of_vertices=((),) * 4, of_faces=((), ()), comments=()):
    """A square of two triangles. `vertex` and `face` are further properties, whose values follow."""
    vertex, face = ["float x", "float y", "float z", *vertex], ["list uchar int vertex_indices", *face]
    lines = ["ply", f"format {form} 1.0", *(f"comment TextureFile {name}" for name in comments)]
    body = b""
    for name, properties, rows, more in (("vertex", vertex, SQUARE, of_vertices), ("face", face, HALVES, of_faces)):
        lines += [f"element {name} {len(rows)}", *(f"property {each}" for each in properties)]
        for row in ([*first, *rest] for first, rest in zip(rows, more, strict=True)):
            body += (" ".join(map(str, row)) + "\n").encode() if form == "ascii" else packed(properties, row)
    return saved("a.ply", "\n".join([*lines, "end_header\n"]).encode() + body)


def packed(properties, row):
    codes, letters = "", {"float": "f", "uchar": "B", "ushort": "H", "int": "i"}
    for words in map(str.split, properties):
        codes += "B" + letters[words[2]] * row[len(codes)] if words[0] == "list" else letters[words[0]]
    return struct.pack(f">{codes}", *row)


def dressed(lines):
    saved("a.mtl", b"newmtl skin\n" + (lines.encode() if isinstance(lines, str) else lines))
    return stored(saved("a.obj", TWO_TILES))


def colour_maps(asset):
    """The picture on each face, in the order of the file."""
    maps = [asset.materials.plain(material).colour_map for a, b, material in asset.submeshes for _ in range(a, b)]
    order = np.argsort(asset.origins[asset.faces].sum(axis=1))
    return [None if maps[face] is None else asset.materials.pictures[maps[face]].data for face in order]


def pixels(asset, index):
    return np.asarray(Image.open(io.BytesIO(asset.materials.pictures[index].data)))


@FORMS
@pytest.mark.parametrize(
    ("kind", "names", "colour"),
    [
        ("uchar", "r g b", (255, 51, 0)),
        ("uchar", "diffuse_red diffuse_green diffuse_blue", (255, 51, 0)),
        ("ushort", "Red Green Blue", (65535, 13107, 0)),
        ("ushort", "red green blue", (255, 51, 0)),
        ("float", "red green blue", (1, 0.2, 0)),
    ],
)
def test_ply_colours_under_every_name_and_depth(form, kind, names, colour):
    asset = stored(ply(form, [f"{kind} {name}" for name in names.split()], of_vertices=[colour] * 4))
    assert np.allclose(asset.colours, from_srgb(np.array([1, 0.2, 0])), atol=1e-4) and not asset.notes


@FORMS
def test_ply_face_colours_stay_on_their_faces_beside_unused_vertex_colours(form):
    rgb = ["uchar red", "uchar green", "uchar blue"]
    asset = stored(ply(form, rgb, rgb, [(255, 255, 255)] * 4, [(255, 0, 0), (0, 0, 255)]))
    assert np.allclose(asset.colours[asset.faces], [[(1, 0, 0)] * 3, [(0, 0, 1)] * 3])
    assert asset.origins[asset.faces].tolist() == [[0, 1, 2], [0, 2, 3]]


@FORMS
def test_ply_faces_take_the_texture_that_they_name(form):
    saved("one.png", RED), saved("two.png", BLUE)
    uvs, face = (6, 0, 0, 1, 0, 1, 1), ["list uchar float texcoord", "int texnumber"]
    path = ply(form, face=face, of_faces=[(*uvs, 1), (*uvs, 0)], comments=["one.png", "two.png"])
    assert colour_maps(stored(path)) == [BLUE, RED]
    Path("one.png").unlink()
    assert colour_maps(asset := stored(path)) == [BLUE, None] and "'one.png' is missing" in asset.notes[0]


def test_long_ply_rows_do_not_shift_the_next():
    asset = stored(ply("ascii", of_vertices=[(7,)] * 4, of_faces=[(3, 1, 1, 1), ()]))
    assert np.array_equal(asset.positions, SQUARE) and asset.faces.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert "numbers in face rows that the header does not name" in asset.notes[0]


@pytest.mark.parametrize("face", [["list uchar float color"], [f"uchar {name}" for name in ("red", "green", "blue")]])
def test_ply_corner_colours(face):
    asset = stored(ply("ascii", face=face, of_faces=[(9, 1, 0, 0, 0, 1, 0, 0, 0, 1)] * 2))
    assert np.allclose(asset.colours[asset.faces], np.eye(3))


def test_ply_triangle_strips():
    raw = ply("ascii").read_bytes().replace(b"face 2", b"tristrips 1").replace(b"3 0 1 2\n3 0 2 3", b"5 1 2 0 3 -1")
    assert stored(saved("a.ply", raw)).faces.tolist() == [[1, 2, 0], [0, 2, 3]]


def test_ply_with_cr_line_ends_odd_bytes_and_unsound_normals():
    path = ply("ascii", ["float nx", "float ny", "float nz"], of_vertices=[("-1.#IND", "-nan(ind)", 0)] * 4)
    asset = stored(saved(path, path.read_bytes().replace(b"ply\n", b"ply\ncomment caf\xe9\n").replace(b"\n", b"\r")))
    assert np.allclose(asset.normals, (0, 0, 1)) and len(asset.faces) == 2


@FORMS
def test_what_a_ply_holds_besides_is_named(form):
    path = ply(form, ["float quality", "uchar alpha"], of_vertices=[(number, 255) for number in range(4)])
    saved(path, path.read_bytes().replace(b"end_header", b"element edge 1\nproperty int vertex1\nend_header") + b"1   ")
    assert stored(path).notes == ("Left out: its 'edge' elements, the vertex property 'quality'.",)


BINARY, TEXT = BOX.export(file_type="stl"), BOX.export(file_type="stl_ascii").encode()


@pytest.mark.parametrize(
    "raw",
    [
        BINARY + b"\r\n",
        b"solid box".ljust(80) + BINARY[80:] + b"\0" * 7,
        BINARY[:80] + bytes(4) + BINARY[84:],
        TEXT.replace(b"\n", b"\r"),
        TEXT.replace(b"solid", b"solid vertex caf\xe9"),
        TEXT.replace(b"normal -1.0", b"normal -1.#IND00").replace(b".", b",").upper(),
    ],
    ids=range(6),
)
def test_stl_opens_as_programs_write_it(raw):
    asset = stored(saved("a.stl", raw))
    assert np.array_equal(asset.positions[asset.faces], BOX.triangles) and not asset.notes
    assert trimesh.Trimesh(asset.positions, asset.faces, process=False).is_watertight


def test_what_an_stl_holds_besides_is_named():
    notes = stored(saved("a.stl", BINARY[:-2] + b"\x1f\x80" + bytes(50))).notes
    assert notes == ("Left out: face colours or other attributes, the data after its 12 triangles.",)


@pytest.mark.parametrize(
    ("lines", "opacity"),
    [
        ("d 0,25", 0.25),
        ("d -halo 0.25", 0.25),
        ("Tr 0.75", 0.25),
        ("d 1\nTr 0.75", 0.25),
        ("Tf 0.25 0.25 0.25", 0.25),
        ("Tf 1 1 1", 1),
        ("d 1\nTf 0.5 0.5 0.5", 1),
        ("Tr 1", 1),
        ("map_d gone.png", 1),
    ],
)
def test_mtl_opacity(lines, opacity):
    material = dressed(lines).materials.plain(0)
    assert (material.colour[3], material.see_through) == (opacity, opacity < 1)


@pytest.mark.parametrize(
    ("line", "alphas", "mode"),
    [
        ("map_d grey.png", [0, 255], "MASK"),
        ("map_Tr grey.png", [0, 255], "MASK"),
        ("map_d grey.png -s 2 1", [0, 255, 0, 255], "MASK"),
        ("map_opacity clear.png", [128, 255], "BLEND"),
        ("map_d -imfchan g clear.png", [255, 0], "MASK"),
    ],
)
def test_a_map_of_opacity_becomes_the_alpha_of_the_colour_map(line, alphas, mode):
    Image.new("RGB", (1, 1), "red").save("red.png")
    Image.fromarray(np.uint8([[0, 255]])).save("grey.png")
    Image.fromarray(np.uint8([[(0, 255, 0, 128), (0, 0, 0, 255)]])).save("clear.png")
    asset = dressed(f"map_Kd red.png\n{line}")
    assert pixels(asset, asset.materials.plain(0).colour_map).tolist() == [[[255, 0, 0, alpha] for alpha in alphas]]
    assert asset.materials.each[0]["alphaMode"] == mode


def test_a_colour_map_with_no_alpha_that_is_also_the_map_of_opacity_is_solid():
    saved("red.png", RED)
    asset = dressed("map_Kd red.png\nmap_d red.png")
    assert colour_maps(asset) == [RED] * 2 and not asset.materials.plain(0).see_through


@pytest.mark.parametrize(
    "line", ["-o 0.25 0.5 -s 4 2 1 2 - b.png", "2 - b.png -s 4 2 -o .25 .5 0", "-s 4 2e0 1 2 - b.png -o 0.25 0.5 # x"]
)
def test_mtl_tiling_on_either_side_of_the_name(line):
    saved("2 - b.png", RED)
    asset = dressed(f"map_Kd -blendu on {line}")
    tiling = asset.materials.each[0][PBR]["baseColorTexture"]["extensions"]["KHR_texture_transform"]
    from_bottom = (asset.uvs[0][asset.faces[0]] * tiling["scale"] + tiling["offset"]) * (1, -1) + (0, 1)
    assert from_bottom.tolist() == [[0.25, 0.5], [4.25, 0.5], [4.25, 2.5]] and colour_maps(asset) == [RED] * 2


@pytest.mark.parametrize("name", ["rough.png", "rough.tif"])
def test_a_16_bit_map_keeps_its_levels(name):
    Image.fromarray(np.uint16([[0, 16384, 65535]])).save(name)
    asset = dressed(f"map_Pr {name}")
    assert pixels(asset, asset.materials.textures_of(0)["roughness"].picture)[0, :, 1].tolist() == [0, 64, 255]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        *((f"s.{token}", "s.1001", "s.1002") for token in ("<UDIM>", "<udim>", "%(UDIM)d", "####", "1001", "1002")),
        ("s", "s_1001", "s_1002"),
        ("s_1024_1001", "s_1024_1001", "s_1024_1002"),
        *((f"s_{token}", "s_u1_v1", "s_u2_v1") for token in ("<UVTILE>", "u<U>_v<V>", "u1_v1")),
        *((f"s_{token}", "s_u0_v0", "s_u1_v0") for token in ("u<u>_v<v>", "u0_v0")),
    ],
)
def test_each_udim_tile_has_its_own_picture(name, first, second):
    saved(f"textures/{first}.png", RED), saved(f"textures/{second}.png", BLUE)
    asset = dressed(f"map_Kd {name}.png")
    assert (colour_maps(asset), asset.notes) == ([RED, BLUE], ())


def test_a_number_in_a_name_does_not_make_a_udim_set():
    saved("s_1024.png", RED), saved("s_1002.png", BLUE)
    assert colour_maps(dressed("map_Kd s_1024.png")) == [RED, RED]


@pytest.mark.parametrize(("name", "folder"), [("skin.png", "Maps"), ("D:\\old\\baked\\skin.png", "baked")])
def test_a_picture_in_another_folder_beside_the_mesh_is_found_and_needs_consent(name, folder):
    picture, path = saved(f"{folder}/skin.png", RED).resolve(), saved("source/a.obj", TWO_TILES)
    saved("source/a.mtl", f"newmtl skin\nmap_Kd {name}")
    assert colour_maps(stored(path, consent := Consent())) == [None] * 2 and consent.withheld == [picture]
    assert colour_maps(stored(path, Consent([picture.parent]))) == [RED] * 2


@pytest.mark.parametrize(("name", "code_page"), [("Bête", "cp1252"), ("кожа", "cp1251"), ("テクスチャ", "cp932")])
@pytest.mark.parametrize("obj_encoding", ["utf-8", None])
def test_a_name_that_is_not_utf8_finds_its_material_and_picture(name, code_page, obj_encoding):
    saved(f"{name}.png", RED), saved("Bêtise.png", BLUE), saved("Bate.png", BLUE)
    saved("a.mtl", f"newmtl {name}\nmap_Kd {name}.png".encode(code_page))
    asset = stored(saved("a.obj", TWO_TILES.replace(b"skin", name.encode(obj_encoding or code_page))))
    assert (colour_maps(asset), asset.notes) == ([RED] * 2, ())


def test_a_name_that_is_not_utf8_and_fits_two_pictures_takes_neither():
    saved("кожа.png", RED), saved("глаз.png", BLUE)
    asset = dressed("map_Kd кожа.png".encode("cp1251"))
    assert colour_maps(asset) == [None] * 2 and "as UTF-8" in asset.notes[0]


def test_what_an_obj_holds_besides_is_named():
    saved("height.png", png("grey"))
    saved("a.mtl", "newmtl skin\nKs 0.5 0.5 0.5\nPc 1\nmap_Ks C:\\ann\\shine.png\nbump height.png")
    assert stored(saved("a.obj", TWO_TILES + b"l 1 2\nusemtl horn\nf 1 2 4\n")).notes == (
        "The material 'horn' is not in any material file.",
        "Left out: lines, map_ks 'shine.png', the bump map 'height.png', clear coat.",
    )
    saved("a.mtl", "newmtl skin\nKd 1 0 0".encode("utf-16"))
    assert "save it as UTF-8" in stored("a.obj").notes[0]


BEHAVIOUR = "from beastwright.rig.physics.behaviour import Behaviour\nclass Mine(Behaviour):\n    name = 'Bête'\n"


@pytest.mark.parametrize("raw", [BEHAVIOUR.encode("utf-8-sig"), f"# coding: cp1252\n{BEHAVIOUR}".encode("cp1252")])
def test_a_behaviour_is_read_as_python_reads_it(raw):
    assert load_behaviour(str(saved("mine.py", raw))).name == "Bête"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_a_behaviour_in_another_encoding_is_told_how_to_be_saved(encoding):
    with pytest.raises(BeastwrightError, match=r"mine\.py.*Save it as UTF-8"):
        load_behaviour(str(saved("mine.py", BEHAVIOUR.encode(encoding))))
