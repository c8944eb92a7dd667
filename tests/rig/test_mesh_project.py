"""Which files a mesh may bring with it, and what is kept of their paths."""

import base64
import json
from pathlib import Path
from urllib.parse import quote

import pytest
import trimesh

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, Pool, load_archetype, save_creature
from beastwright.core.mesh_asset.serialisation import pack_mesh, unpack, unpack_mesh
from beastwright.rig.importers.project_files import Consent
from beastwright.rig.importers.read_mesh import read_mesh
from tests.rig.test_mesh_importers import gltf_document, saved
from tests.support.sculpts import png

RED, BLUE = png("red"), png("blue")
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl fur\nf 1/1 2/1 3/1\n"
PLY = (
    "ply\nformat ascii 1.0\ncomment TextureFile {}\nelement vertex 3\n"
    + "".join(f"property float {name}\n" for name in "xyzst")
    + "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"
)
KINDS = pytest.mark.parametrize("kind", ["obj", "ply", "gltf"])


def naming(kind, name):
    """A mesh in job/source whose one picture has this name."""
    if kind == "obj":
        saved("job/source/in.mtl", f"newmtl fur\nmap_Kd {name}\n")
        return saved("job/source/in.obj", "mtllib in.mtl\n" + TRIANGLE)
    if kind == "ply":
        return saved("job/source/in.ply", PLY.format(name))
    uri = name if name.startswith("file:") else quote(name, safe="")
    return saved("job/source/in.gltf", json.dumps(gltf_document() | {"images": [{"uri": uri}]}))


def pictures(asset):
    return [picture.data for picture in asset.materials.pictures]


def stored_text(asset):
    return json.dumps(unpack(pack_mesh(asset))[0])


@KINDS
@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("maps/deep/skin.png", "source/maps/deep"),
        ("../textures/skin.png", "textures"),
        ("..\\TEXTURES\\body\\skin.png", "TEXTURES/body"),
        ("C:\\Users\\ann\\Skin.PNG", "Textures"),
        ("skin.png", "source/Textures"),
        ("{here}/job/source/maps/deep/skin.png", "source/maps/deep"),
    ],
)
def test_a_picture_in_the_project_loads(kind, name, place):
    saved(f"job/{place}/skin.png", RED)
    consent = Consent()
    asset = read_mesh(naming(kind, name.format(here=Path.cwd())), consent)
    assert (pictures(asset), asset.notes, consent.withheld) == ([RED], (), [])
    assert [picture.name.lower() for picture in asset.materials.pictures] == ["skin"]


@KINDS
@pytest.mark.parametrize(
    "name",
    [
        "../ann private/skin.png",
        "..\\ann private\\skin.png",
        "../textures/../ann private/skin.png",
        "{here}/job/ann private/skin.png",
        "file://{here}/job/ann%20private/skin.png",
        "link.png",
        "linked/skin.png",
        "../Textures/skin.png",
    ],
)
def test_a_picture_outside_the_project_needs_consent(kind, name):
    private = saved("job/ann private/skin.png", RED).resolve()
    mesh = naming(kind, name.format(here=Path.cwd()))
    if name.startswith("../textures"):
        Path("job/textures").mkdir()
    else:
        Path("job/Textures").symlink_to(private.parent)
    Path("job/source/link.png").symlink_to(private)
    Path("job/source/linked").symlink_to(private.parent)
    consent = Consent([Path("job/ann")])
    asset = read_mesh(mesh, consent)
    assert (pictures(asset), pictures(read_mesh(mesh)), consent.withheld) == ([], [], [private])
    assert "outside the mesh's project" in asset.notes[0] and "private" not in stored_text(asset)
    allowed = read_mesh(mesh, Consent([Path("job/ann private")]))
    assert pictures(allowed) == [RED] and "private" not in stored_text(allowed)
    shape = read_mesh(mesh, consent := Consent(), materials=False)
    assert (pictures(shape), shape.notes, consent.withheld) == ([], (), [])


@pytest.mark.parametrize(("own", "asked"), [(RED, 0), (BLUE, 1)], ids=["same", "different"])
def test_a_copied_project_uses_its_own_picture_and_reports_an_original_that_differs(own, asked):
    original, consent = saved("old/skin.png", RED).resolve(), Consent()
    saved("job/source/skin.png", own)
    assert pictures(read_mesh(naming("obj", original), consent)) == [own]
    assert consent.withheld == [original] * asked


def test_a_material_file_outside_needs_consent_and_does_not_bring_its_pictures_in():
    library, picture = saved("lib/all.mtl", "newmtl fur\nKd 1 0 0\nmap_Ke glow.png\n"), saved("lib/glow.png", RED)
    mesh = saved("job/in.obj", "mtllib ../lib/all.mtl\n" + TRIANGLE)
    assert read_mesh(mesh).materials.plain(0).colour == (0.4, 0.4, 0.4, 1)
    asset = read_mesh(mesh, consent := Consent([library]))
    assert (asset.materials.plain(0).colour, pictures(asset)) == ((1, 0, 0, 1), [])
    assert consent.withheld == [picture.resolve()]


def test_a_buffer_outside_needs_consent():
    document = gltf_document()
    saved("lib/shape.bin", base64.b64decode(document["buffers"][0]["uri"].partition(",")[2]))
    saved("lib/photo.png", RED)
    document["buffers"].append({"uri": "../lib/photo.png", "byteLength": len(RED)})
    document["bufferViews"].append({"buffer": 1, "byteLength": len(RED)})
    document["images"] = [{"bufferView": 1}]
    assert pictures(read_mesh(saved("job/a.gltf", json.dumps(document)))) == []
    document["buffers"][0]["uri"] = "%2E%2E/lib/shape.bin"
    with pytest.raises(BeastwrightError, match=r"shape\.bin, which is outside its project"):
        read_mesh(saved("job/a.gltf", json.dumps(document)))
    assert pictures(read_mesh("job/a.gltf", Consent([Path("lib")]))) == [RED]


def test_no_folder_is_kept_in_names_extras_or_notes():
    saved("fur.png", RED)
    document = gltf_document()
    document["images"] = [{"uri": "C:%5CUsers%5Cann%5Cgone.png"}, {"uri": "fur.png", "name": "/home/ann/fur.png"}]
    extras = {"wet": True, "from": "C:\\Users\\ann", "layers": ["ann/a.psd", "top"], "/home/ann": 1}
    document["materials"] = [document["materials"][0] | {"name": "D:/ann/fur", "extras": extras}, {"name": "Eye/Left"}]
    document["samplers"] = [{"extras": {"note": "baked from /home/ann/a.blend"}}]
    asset = read_mesh(saved("a.gltf", json.dumps(document)))
    assert "ann" not in stored_text(asset).replace("cannot", "")
    assert [material["name"] for material in asset.materials.each] == ["fur", "Eye/Left"]
    assert asset.materials.each[0]["extras"] == {"wet": True, "layers": ["top"]}
    text = "mtllib /home/bob/gone.mtl\n" + TRIANGLE.replace("fur", "C:\\Users\\bob\\fur.png")
    assert "bob" not in stored_text(read_mesh(saved("b.obj", text)))


@pytest.mark.slow
def test_bind_names_what_it_left_out_and_the_flag_that_allows_it(capsys):
    private = saved("my photos/skin.png", RED).resolve()
    mesh = naming("obj", private)
    mesh.write_text("mtllib in.mtl\nusemtl fur\n" + trimesh.creation.box().export(file_type="obj"))
    save_creature(load_archetype("wolf"), "Wolf.creature")
    command = ["bind", "Wolf.creature", str(mesh), "--clips", "none"]
    assert main([*command, "--out", "a.glb", "--pool", "a.pool"]) == 0
    said = capsys.readouterr().err
    assert str(private) in said and f"--allow-folder '{private.parent}'" in said
    with Pool("a.pool") as pool:
        assert pictures(unpack_mesh(pool.with_mesh(1).bound.asset)) == []
    assert RED not in Path("a.glb").read_bytes()
    assert main([*command, "--out", "b.glb", "--allow-folder", "my photos"]) == 0
    assert RED in Path("b.glb").read_bytes() and b"my photos" not in Path("b.glb").read_bytes()
    assert main(["info", str(mesh)]) == 0 and "outside" not in capsys.readouterr().err
