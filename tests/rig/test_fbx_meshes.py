"""Reading an artist's mesh from FBX."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

from beastwright.app.cli import main
from beastwright.core import BeastwrightError
from beastwright.core.colour import from_srgb
from beastwright.rig.importers import fbx, limits
from beastwright.rig.importers.project_files import Consent
from beastwright.rig.importers.read_mesh import read_mesh
from tests.rig.test_mesh_importers import gltf_document, saved
from tests.support.readers import HERE, run_blender
from tests.support.sculpts import png

POINTS = np.array([(0, 0, 0), (100, 0, 0), (100, 100, 0), (0, 100, 0), (200, 0, 0)])
RED = png("red")


def array(name, values):
    return f"{name}: *{np.size(values)} {{\na: {','.join(map(str, np.ravel(values)))}\n}}\n"


def layer(kind, mapping, body, number=0, name=""):
    reference = "IndexToDirect" if "Index" in body or kind == "Material" else "Direct"
    about = f'Name: "{name}"\nMappingInformationType: "{mapping}"\nReferenceInformationType: "{reference}"\n'
    return f"LayerElement{kind}: {number} {{\n{about}{body}}}\n"


def thing(kind, number, name, subtype="", body="", **properties):
    """An underscore in the name of a property stands for a space."""
    rows = "".join(
        f'P: "{key.replace("_", " ")}", "", "", "", {json.dumps(value).strip("[]")}\n'
        for key, value in properties.items()
    )
    return f'{kind}: {number}, "{kind}::{name}", "{subtype}" {{\nProperties70: {{\n{rows}}}\n{body}}}\n'


def geometry(layers="", corners=(0, 1, 2, ~3, 1, 4, ~2), number=1):
    """A quad and a triangle, facing +Z."""
    return thing(
        "Geometry", number, "", "Mesh", array("Vertices", POINTS) + array("PolygonVertexIndex", corners) + layers
    )


def scene(objects, links, name="a.fbx", **settings):
    """Each link is a child, its parent, and perhaps the parent's property."""
    settings = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "UnitScaleFactor": 1.0} | settings
    rows = "".join(f'P: "{key}", "double", "", "", {value}\n' for key, value in settings.items())
    lines = "".join(f'C: "{"OO" if len(link) == 2 else "OP"}", {json.dumps(link)[1:-1]}\n' for link in links)
    text = "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
    text += f"GlobalSettings: {{\nProperties70: {{\n{rows}}}\n}}\n"
    text += f"Objects: {{\n{''.join(objects)}}}\nConnections: {{\n{lines}}}\n"
    return saved(name, text)


def one_mesh(layers="", more=(), links=(), name="a.fbx", **settings):
    return scene(
        [geometry(layers), thing("Model", 2, "Body", "Mesh"), *more], [(1, 2), (2, 0), *links], name, **settings
    )


def facing(asset):
    first, second, third = asset.positions[asset.faces].swapaxes(0, 1)
    return np.cross(second - first, third - first)


def test_polygons_vertex_order_uv_sets_normals_colours_and_shape_keys_are_kept():
    uvs = array("UV", [0, 0, 1, 0, 1, 1, 0, 1, 0.5, 0.25])
    layers = layer("UV", "ByPolygonVertex", uvs + array("UVIndex", [0, 1, 2, 3, 4, 1, 2]), 0, "map1")
    layers += layer("UV", "ByVertice", uvs, 1, "other") + layer("Normal", "ByVertice", array("Normals", [0, 3, 4] * 5))
    layers += layer("Color", "ByVertice", array("Colors", [(0.5, n / 4, 0, 1) for n in range(5)]))
    keys = [
        thing("Deformer", 3, "face", "BlendShape"),
        thing("Deformer", 4, "face.Smile", "BlendShapeChannel", array("FullWeights", [100]), DeformPercent=25),
        thing("Geometry", 5, "Smile", "Shape", array("Indexes", [1]) + array("Vertices", [0, 0, 50])),
    ]
    asset = read_mesh(one_mesh(layers, keys, [(3, 1), (4, 3), (5, 4)]))
    assert np.allclose(asset.positions[:5], POINTS / 100) and asset.copies.tolist() == [1]
    assert asset.polygons.sizes.tolist() == [4, 3]
    assert asset.origins[asset.polygons.corners].tolist() == [0, 1, 2, 3, 1, 4, 2]
    assert asset.uvs[0][asset.polygons.corners[4]].tolist() == asset.uvs[1][4].tolist() == [0.5, 0.75]
    assert np.allclose(asset.normals, (0, 0.6, 0.8))
    assert np.allclose(asset.colours[2], from_srgb(np.array([0.5, 0.5, 0])))
    [smile] = asset.morphs
    assert (smile.name, smile.weight, smile.vertices.tolist()) == ("Smile", 0.25, [1, 5])
    assert np.allclose(smile.offsets, (0, 0, 0.5)) and asset.notes == ()


RESAVED = {
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\x1a",
}


@pytest.mark.parametrize("editor", RESAVED)
def test_text_reads_the_same_after_an_editor_has_saved_it(editor):
    asset = read_mesh(saved("b.fbx", RESAVED[editor](one_mesh().read_bytes())))
    assert np.allclose(asset.positions, POINTS / 100) and asset.polygons.sizes.tolist() == [4, 3]


def test_inches_with_z_up_arrive_as_metres_with_y_up():
    asset = read_mesh(one_mesh(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=2.54))
    assert np.allclose(asset.positions, 0.0254 * POINTS[:, [0, 2, 1]] * (1, 1, -1)) and (facing(asset)[:, 1] > 0).all()


def test_instances_are_placed_and_hidden_objects_and_lower_levels_are_left_out():
    models = [
        thing("Model", 2, "Moved", "Mesh", GeometricTranslation=[0, 0, 100], Lcl_Translation=[0, 300, 0]),
        thing("Model", 3, "Mirrored", "Mesh", Lcl_Scaling=[-1, 1, 1]),
        thing("Model", 4, "Hidden", "Null", Visibility=0),
        thing("Model", 5, "Below", "Mesh"),
        thing("Model", 6, "Group", "LodGroup", Lcl_Translation=[0, 0, 500]),
        thing("NodeAttribute", 7, "", "LodGroup"),
        *(thing("Model", number, name, "Mesh") for number, name in enumerate(["near", "far", "a_LOD0", "a_LOD1"], 8)),
    ]
    parents = [(2, 0), (3, 2), (4, 0), (5, 4), (6, 0), (7, 6), (8, 6), (9, 6), (10, 0), (11, 0)]
    asset = read_mesh(scene([geometry(), *models], [*parents, *((1, number) for number in (2, 3, 5, 8, 9, 10, 11))]))
    tips = {tuple(each) for each in asset.positions[4::5].round(6).tolist()}
    assert len(asset.faces) == 12 and tips == {(2, 3, 1), (-2, 3, 0), (2, 0, 5), (2, 0, 0)}
    assert (facing(asset)[:, 2] > 0).all() and np.allclose(asset.normals, (0, 0, 1))
    assert asset.notes == ("Left out: its lower levels of detail, hidden objects.",)


def test_pictures_are_embedded_or_in_the_project_and_others_need_consent():
    def texture(number, name):
        return thing("Texture", number, "file", body=f'FileName: "D:/ann/{name}"\nRelativeFilename: "{name}"\n')

    saved("job/textures/normal.png", png((128, 128, 255)))
    outside = saved("job/private/glow.png", png("green")).resolve()
    more = [
        thing("Material", 3, "Hide", body='ShadingModel: "phong"\n', EmissiveFactor=1),
        thing("Material", 4, "Horn", body='ShadingModel: "lambert"\n', DiffuseColor=[1, 0.5, 0], DiffuseFactor=0.5),
        *map(texture, (5, 6, 7), ("gone.png", "normal.png", "../private/glow.png")),
        thing(
            "Video",
            8,
            "file",
            "Clip",
            f'RelativeFilename: "gone.png"\nContent: ,\n "{base64.b64encode(RED).decode()}"\n',
        ),
    ]
    links = [(3, 2), (4, 2), (5, 3, "DiffuseColor"), (6, 3, "NormalMap"), (7, 3, "EmissiveColor"), (8, 5)]
    path = one_mesh(layer("Material", "ByPolygon", array("Materials", [0, 1])), more, links, "job/source/a.fbx")
    asset = read_mesh(path, consent := Consent())
    assert asset.materials.pictures[0].data == RED and list(asset.textures(0)) == ["colour", "normal"]
    assert asset.materials.plain(1).colour == (0.5, 0.25, 0, 1) and [each.stop for each in asset.submeshes] == [2, 3]
    assert consent.withheld == [outside] and "'glow.png' is outside the mesh's project" in asset.notes[0]
    assert "emission" in read_mesh(path, Consent([outside.parent])).textures(0)
    assert not read_mesh(path, consent := Consent(), materials=False).materials.pictures and not consent.withheld


def test_info_describes_an_fbx_that_is_not_ours(capsys):
    main(["info", str(one_mesh()), "--json"])
    facts = json.loads(capsys.readouterr().out)
    assert facts["triangles"] == 3 and facts["area"] == pytest.approx(1.5)


def test_a_damaged_or_oversized_file_gets_one_clear_error(monkeypatch):
    whole = one_mesh().read_bytes()
    for content, message in [
        (b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0" + bytes(range(1, 99)), "is damaged or is not an FBX"),
        (whole[:-12], "is damaged or is not an FBX"),
        (whole.replace(b"1,4,-3", b"1,9,-3"), "is damaged"),
    ]:
        with pytest.raises(BeastwrightError, match=rf"^b\.fbx .*{message}"):
            read_mesh(saved("b.fbx", content))
    for module in (fbx, limits):
        monkeypatch.setattr(module, "MAX_TRIANGLES", 2)
    with pytest.raises(BeastwrightError, match="over the limit of 2 triangles"):
        read_mesh("a.fbx")


@pytest.mark.slow
def test_a_posed_rig_from_blender_arrives_in_its_bind_pose_with_the_parts_on_its_joints():
    run_blender(HERE / "blender_scene.py", Path("posed").resolve())
    Path("posed.png").unlink()
    asset, rest = read_mesh("posed.fbx"), np.load("posed.npy")
    assert asset.own_count == len(rest) and KDTree(rest).query(asset.positions)[0].max() < 1e-4
    assert asset.textures(0)["colour"].mapping.scale == pytest.approx((2, 4))
    assert [each.name for each in asset.morphs] == ["Big Smile"]
    assert np.allclose(asset.morphs[0].offsets, (0, 0.5, 0), atol=1e-5)
    assert asset.notes == ("Left out: its own rig.",)


@pytest.mark.parametrize("nothing", [0, np.nan])
def test_an_unweighted_vertex_of_a_gltf_moves_with_its_neighbour_and_lower_levels_are_left_out(nothing):
    document = gltf_document()
    rows = np.array([(1, 0, 0, 0), (1, 0, 0, 0), [nothing] * 4], "<f4").tobytes() + bytes([1, 0, 0, 0] * 2 + [0] * 4)
    document["buffers"].append({"byteLength": 60, "uri": "data:;base64," + base64.b64encode(rows).decode()})
    document["bufferViews"].append({"buffer": 1, "byteLength": 60})
    document["accessors"] += [
        {"bufferView": 1, "byteOffset": start, "componentType": kind, "count": 3, "type": "VEC4"}
        for start, kind in [(0, 5126), (48, 5121)]
    ]
    document["meshes"][0]["primitives"][0]["attributes"] |= {"WEIGHTS_0": 2, "JOINTS_0": 3}
    nodes = [{"name": f"a_LOD{level}", "mesh": 0, "skin": 0} for level in range(2)] + [{}, {"translation": [0, 0, 9]}]
    document |= {"nodes": nodes, "skins": [{"joints": [2, 3]}], "scenes": [{"nodes": [0, 1, 2, 3]}]}
    asset = read_mesh(saved("a.gltf", json.dumps(document)), materials=False)
    assert np.allclose(asset.positions, [(0, 0, 9), (1, 0, 9), (0, 1, 9)])
    assert "lower levels of detail" in asset.notes[0]
