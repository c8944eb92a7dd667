"""The readers of other programs' meshes."""

import base64
import json
import struct
from pathlib import Path

import numpy as np
import pytest
import trimesh
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from beastwright.core import BeastwrightError
from beastwright.core.colour import from_srgb
from beastwright.core.mesh_asset.serialisation import pack_mesh, unpack_mesh
from beastwright.rig.importers.read_mesh import read_mesh, read_solid
from tests.support.sculpts import png

ELL = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n"  # concave, with an area of 3
DRESSED = """mtllib my coat.mtl
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
v 0 0 1
vt 0 0
vt 1 0
vt 1 1
vt 0.25 0.5
vn 0 0 2
usemtl Material #25
f 1/1/1 2/2/1 3/3/1 4/1/1
usemtl fur
f 1/4 5/2 2/2
"""
MTL = "newmtl fur\nKd 0 0 0\nmap_Kd -s 1 1 1 C:\\Users\\me\\Fur Map.TGA\nnewmtl Material #25\nKd 0.5 0.25 1\nd 0.5\n"
PLY_HEADER = """ply
format {} 1.0
element vertex 5
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 2
property list uchar int vertex_indices
end_header
"""
PLY_VERTICES = [(0, 0, 0, 255, 0, 0), (1, 0, 0, 0, 0, 0), (1, 1, 0, 0, 0, 0), (0, 1, 0, 0, 0, 0), (0, 0, 2, 0, 0, 0)]
PLY_FACES = [(4, 0, 1, 2, 3), (3, 0, 4, 1)]


def saved(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(name)


def solid(asset):
    return trimesh.Trimesh(asset.positions, asset.faces, process=False)


def ply(form):
    header = PLY_HEADER.format(form).encode()
    if form == "ascii":
        return header + "".join(" ".join(map(str, row)) + "\n" for row in (*PLY_VERTICES, *PLY_FACES)).encode()
    order = ">" if "big" in form else "<"
    vertices = b"".join(struct.pack(f"{order}3f3B", *row) for row in PLY_VERTICES)
    return header + vertices + b"".join(struct.pack(f"{order}B{row[0]}i", *row) for row in PLY_FACES)


def gltf_document():
    """One triangle, drawn twice: moved, and mirrored under a parent. Its positions are interleaved with its UVs."""
    rows = np.array([[0, 0, 0, 0, 0], [1, 0, 0, 1, 0], [0, 1, 0, 0, 1]], "<f4").tobytes()
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "translation": [0, 0, 5]}, {"children": [2], "scale": [-2, 2, 2]}, {"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 1}}, "normalTexture": {"index": 0}}],
        "textures": [{"source": 0}, {"source": 1}],
        "images": [{"uri": "gone.png"}, {"uri": "my%20fur.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 60, "byteStride": 20}],
        "buffers": [{"byteLength": 60, "uri": "data:;base64," + base64.b64encode(rows).decode()}],
    }


@pytest.mark.parametrize(
    "raw",
    [
        ELL.encode(),
        ELL.encode("utf-8-sig"),
        ("v nan 1.#INF -1.#IND00\nvn -1.#IND00 1.#QNAN0 nanq\n" + ELL.replace("1 2 3 4 5 6", "2 3 4 5 6 7")).encode(),
        ELL.replace("f 1", "f 1 2\nf 1").encode(),
        ELL.rstrip().encode(),
        ELL.replace(" ", "\t").replace("\n", "\r\n").encode(),
        ELL.replace("\n", "\r").encode(),
        ("# café C:\\\n" + ELL.replace("6\n", "6 # the end")).encode("latin-1"),
        ELL.replace("3 4", "3 \\\n4").encode(),
        ("mtllib gone.mtl\nusemtl red\n" + ELL + "l 1 2\n").encode(),
        ("o a\nv 9 9 9\no b\n" + ELL.replace("1 2 3 4 5 6", "-1/1 -2//2 -3/1/1 -4 -5 -6")).encode(),
        ELL.replace("f 1 2 3 4 5 6", "f -6 -5 -2 -1\nf 2 3 4 5\no later\nv 9 9 9").encode(),
        (ELL.replace("f 1 2 3 4 5 6", "vn -nan(ind) nan 0\nf 1//1 2//1 3//1 4//1 5//1 6//1")).encode(),
    ],
)
def test_obj_opens_as_people_save_it(raw):
    asset = read_mesh(saved("my 竜 files/ell one.OBJ", raw))
    assert (len(asset.faces), solid(asset).area) == (4, pytest.approx(3))
    assert np.allclose(np.linalg.norm(asset.normals, axis=1), 1)


@pytest.mark.parametrize("turn", range(4))
def test_a_concave_quad_is_cut_along_its_inside(turn):
    corners = " ".join(map(str, np.roll([1, 2, 3, 4], turn)))
    assert solid(read_mesh(saved("a.obj", f"v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf {corners}\n"))).area == 4


@pytest.mark.parametrize(
    "text",
    [
        "v 0 0 0 1 0.2 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n",
        "v 0 0 0 255 51 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3\n",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\n#MRGB ffff3300ff000000\n#MRGB ff000000\nf 1 2 3\n",
    ],
)
def test_obj_vertex_colours(text):
    assert np.allclose(read_mesh(saved("a.obj", text)).colours[0], from_srgb(np.array([1, 0.2, 0])))


def test_obj_keeps_its_vertex_order_uvs_and_materials():
    saved("my coat.mtl", MTL)
    Path("textures").mkdir()
    Image.new("RGB", (2, 2), "red").save("textures/fur map.tga")
    asset = unpack_mesh(pack_mesh(read_mesh(saved("a.obj", DRESSED))))
    assert asset.positions[:5].tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]]
    assert asset.origins[asset.faces].tolist() == [[0, 1, 2], [0, 2, 3], [0, 4, 1]]
    assert asset.uvs[0][asset.faces[[0, 2], 0]].tolist() == [[0, 1], [0.25, 0.5]]
    assert asset.normals[asset.faces[0]].tolist() == [[0, 0, 1]] * 3
    glass, fur = (asset.materials.plain(submesh.material) for submesh in asset.submeshes)
    assert (glass.name, glass.colour, glass.see_through) == ("Material #25", (0.5, 0.25, 1, 0.5), True)
    assert (fur.colour, asset.materials.pictures[fur.colour_map].kind, asset.notes) == ((1, 1, 1, 1), "png", ())
    Path("textures/fur map.tga").unlink()
    assert "Fur Map.TGA' is missing" in read_mesh("a.obj").notes[0]


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_mixes_quads_and_triangles(form):
    asset = read_mesh(saved("a.PLY", ply(form)))
    assert asset.positions.tolist() == [list(row[:3]) for row in PLY_VERTICES]
    assert (asset.faces.tolist(), asset.colours[0].tolist()) == ([[0, 1, 2], [0, 2, 3], [0, 4, 1]], [1, 0, 0])


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "ply", "glb", "obj"])
def test_what_trimesh_writes_is_read_whole(kind):
    ball = trimesh.creation.icosphere(2)
    read = solid(read_mesh(saved(f"a.{kind[:3]}", ball.export(file_type=kind))))
    assert read.is_watertight and np.allclose(read.triangles, ball.triangles, atol=1e-6)


def test_a_gltf_scene_becomes_one_mesh_with_its_pictures_untouched():
    saved("my fur.png", picture := png("red"))
    asset = read_mesh(saved("a.gltf", json.dumps(gltf_document()).encode("utf-8-sig")))
    assert asset.positions.tolist() == [[0, 0, 5], [1, 0, 5], [0, 1, 5], [0, 0, 0], [-2, 0, 0], [0, 2, 0]]
    assert solid(asset).face_normals.tolist() == [[0, 0, 1]] * 2
    assert asset.uvs[0].tolist() == [[0, 0], [1, 0], [0, 1]] * 2
    material = asset.materials.plain(0)
    assert asset.materials.pictures[material.colour_map].data == picture
    assert "normal" not in asset.materials.textures_of(0)
    assert asset.notes == ("The texture 'gone.png' is missing or cannot be read.",)


BOX = trimesh.creation.box()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.obj", "", "is empty"),
        ("a.obj", "v 0 0 0\n", "no faces"),
        ("a.obj", ELL.replace("v 0 0 0", "v nan 0 0"), "line 5.*NaN"),
        ("a.obj", ELL.replace("v 0 0 0", "v 0 0 -1.#IND00"), "line 5.*NaN"),
        ("a.obj", ELL.encode("utf-16"), "save it as UTF-8"),
        ("a.ply", ply("ascii").decode().encode("utf-16"), "save it as UTF-8"),
        ("a.stl", BOX.export(file_type="stl_ascii").encode("utf-16"), "save it as UTF-8"),
        ("a.stl", BOX.export(file_type="stl_ascii").replace("vertex -0.5", "vertex", 1), "line 3: a facet needs"),
        ("a.ply", ply("ascii").replace(b"1 1 0 0", b"1 one 0 0"), "vertex 3 is '1 one"),
        ("a.ply", ply("ascii").replace(b"1 1 0 0", b"1 1\n0 0"), "vertex 3 has fewer numbers"),
        ("a.obj", ELL + "v 1 2", "line 8.*cut short"),
        ("a.obj", ELL + "f 1 2", "line 8.*cut short"),
        ("a.obj", DRESSED + "f 1/1 2/2 3", "line 16.*cut short"),
        ("a.obj", ELL + "f 1 2 7", "line 8: a face uses a vertex that is not there"),
        ("a.obj", ELL + "f 1 2 -7", "line 8: a face uses a vertex that is not there"),
        ("a.obj", ELL + "f 0 1 2", "line 8"),
        ("a.obj", DRESSED + "f 1/9 2/1 3/1\n", "line 16: a face uses a texture coordinate"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no area"),
        ("a.3ds", "MM", "not an OBJ, glTF"),
        ("a.ply", "nonsense", "damaged"),
        ("a.ply", ply("ascii")[:-4], "cut short"),
        ("a.ply", ply("binary_little_endian")[:-4], "cut short"),
        ("a.ply", ply("ascii").replace(b"face 2", b"face 6000000"), "5,000,000 triangles"),
        ("a.ply", ply("ascii").replace(b"0 0 2 ", b"0 0 nan "), "NaN"),
        ("a.stl", BOX.export(file_type="stl")[:-4], "cut short"),
        ("a.stl", BOX.export(file_type="stl_ascii")[:-40], "cut short"),
        ("a.glb", BOX.export(file_type="glb")[:-4], "cut short"),
        ("a.gltf", json.dumps(gltf_document() | {"buffers": [{"uri": "a.bin"}]}), "'a.bin', which is missing"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_mesh_is_explained(name, content, words):
    with pytest.raises(BeastwrightError, match=words):
        read_solid(saved(name, content))


def test_an_oversized_obj_is_refused_before_it_is_parsed():
    with pytest.raises(BeastwrightError, match="5,000,000 triangles"):
        read_mesh(saved("a.obj", b"v not numbers\n" + b"f\t1 2 3\r\n" * 5_000_001))


def opens_or_is_explained(path):
    try:
        asset = read_solid(path)
    except BeastwrightError as error:
        assert str(path) in str(error)
        return
    rows = [asset.positions, *asset.uvs, *(each for each in (asset.normals, asset.colours) if each is not None)]
    assert all(len(each) == len(asset.positions) and np.isfinite(each).all() for each in rows)
    assert 0 <= asset.faces.min() <= asset.faces.max() < len(asset.positions)
    assert asset.submeshes[-1].stop == len(asset.faces)
    assert all(len(asset.materials.plain(submesh.material).colour) == 4 for submesh in asset.submeshes)


FUZZING = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
WORDS = [b"-1", b"0", b"9" * 30, b"1e308", b"nan", b"/", b"//", b"\\\n", b"\n", b" ", b"#", b"f ", b"v ", b"\xff\xfe"]


@pytest.mark.slow
@FUZZING
@pytest.mark.parametrize(
    ("name", "raw"),
    [("a.obj", DRESSED + ELL), ("my coat.mtl", MTL), ("a.ply", ply("ascii")), ("a.ply", ply("binary_big_endian"))],
    ids=["obj", "mtl", "text ply", "binary ply"],
)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 6), st.sampled_from(WORDS) | st.binary(max_size=4))))
def test_a_mangled_file_opens_or_is_explained(name, raw, edits):
    raw = raw.encode() if isinstance(raw, str) else raw
    for at, dropped, put in edits[:4]:
        raw = raw[: at % len(raw)] + put + raw[at % len(raw) + dropped :]
    saved("a.obj", DRESSED)
    saved(name, raw)
    opens_or_is_explained(Path("a.obj" if name.endswith("mtl") else name))


@pytest.mark.slow
@FUZZING
@given(st.data())
def test_a_mangled_gltf_opens_or_is_explained(data):
    saved("my fur.png", png("red"))
    holder = document = gltf_document()
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not isinstance(holder[key], dict | list) or data.draw(st.integers(0, 4)) == 4:
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, -1, 1, 2, 10**12, 0.5, "x", [], {}, [0], True, float("nan")]))
    opens_or_is_explained(saved("a.gltf", json.dumps(document)))
