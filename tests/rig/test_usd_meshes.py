"""Reading an artist's mesh from USD."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pxr import Sdf

from beastwright.app.cli import main
from beastwright.core import BeastwrightError
from beastwright.core.mesh_asset.texture_mapping import CLAMP, MIRROR
from beastwright.rig.importers import limits
from beastwright.rig.importers.project_files import Consent, OutsideProjectError
from beastwright.rig.importers.read_mesh import read_mesh
from tests.rig.test_fbx_meshes import RESAVED, facing
from tests.rig.test_mesh_importers import saved
from tests.support.sculpts import png

POINTS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0)]
RED, BLUE = png("red"), png("blue")
MOVED = 'double3 xformOp:translate = {}\nuniform token[] xformOpOrder = ["xformOp:translate"]\n'.format


def prim(kind, name, *lines, about=""):
    return f'def {kind} "{name}" ({about})\n{{\n' + "\n".join(lines) + "\n}\n"


def mesh(*lines, name="Body", about=""):
    """A quad and a triangle, facing +Z."""
    faces = "int[] faceVertexCounts = [4, 3]\nint[] faceVertexIndices = [0, 1, 2, 3, 1, 4, 2]"
    return prim("Mesh", name, f"point3f[] points = {POINTS}", faces, *lines, about=about)


def layer(*prims, name="a.usda", about=""):
    return saved(name, f'#usda 1.0\n(\ndefaultPrim = "Body"\n{about}\n)\n' + "".join(prims))


def textured(picture, *lines):
    """A mesh whose material has this picture for its colour."""
    material = prim(
        "Material",
        "Hide",
        "token outputs:surface.connect = </Body/Hide/Surface.outputs:surface>",
        prim("Shader", "Surface", 'uniform token info:id = "UsdPreviewSurface"', "token outputs:surface",
             "color3f inputs:diffuseColor.connect = </Body/Hide/Map.outputs:rgb>", "float inputs:metallic = 0.25"),
        prim("Shader", "Map", 'uniform token info:id = "UsdUVTexture"', "float3 outputs:rgb",
             f"asset inputs:file = @{picture}@", *lines),
        prim("Shader", "Turn", 'uniform token info:id = "UsdTransform2d"', "float2 outputs:result",
             "float inputs:rotation = 90", "float2 inputs:scale = (2, 3)", "float2 inputs:translation = (0.5, 0)"),
    )  # fmt: skip
    uvs = f'texCoord2f[] primvars:st = {[point[:2] for point in POINTS]} (interpolation = "vertex")'
    return mesh(uvs, "rel material:binding = </Body/Hide>", material)


def tips(asset):
    return sorted(map(tuple, asset.positions[4 : asset.own_count : 5].round(6).tolist()))


@pytest.mark.parametrize("suffix", [".usda", ".usdc", ".usd"])
def test_polygons_primvars_units_and_the_up_axis_are_read(suffix):
    body = mesh(
        'texCoord2f[] primvars:other = [(0.25, 0.25)] (interpolation = "constant")',
        'texCoord2f[] primvars:st = [(0, 0), (0.5, 0.25)] (interpolation = "faceVarying")',
        "int[] primvars:st:indices = [0, 0, 0, 0, 1, 0, 0]",
        f'normal3f[] normals = {[(0, 3, 4)] * 5} (interpolation = "vertex")',
        f'color3f[] primvars:displayColor = {[(0.5, n / 4, 0) for n in range(5)]} (interpolation = "vertex")',
    )
    Sdf.Layer.OpenAsAnonymous(str(layer(body, about='metersPerUnit = 0.1\nupAxis = "Z"'))).Export(f"b{suffix}")
    asset = read_mesh(f"b{suffix}")
    assert np.allclose(asset.positions[:5], [(x / 10, 0, -y / 10) for x, y, _ in POINTS])
    assert asset.copies.tolist() == [1]
    assert asset.polygons.sizes.tolist() == [4, 3] and asset.uvs[0][asset.polygons.corners[4]].tolist() == [0.5, 0.75]
    assert np.allclose(asset.uvs[1], (0.25, 0.75)) and np.allclose(asset.normals, (0, 0.8, -0.6))
    assert asset.colours[2].tolist() == [0.5, 0.5, 0] and asset.notes == ()


def test_instances_face_outward_and_what_is_not_rendered_is_left_out():
    mirror = 'float3 xformOp:scale = (-1, 1, 1)\nuniform token[] xformOpOrder = ["xformOp:scale"]'
    levels = "".join(f'"LOD{level}" {{\n{mesh(MOVED((0, 0, 7 + level)))}}}\n' for level in range(2))
    path = layer(
        f'class Xform "Kit" {{\n{mesh()}}}\n',
        prim("Xform", "Mirrored", mirror, about="instanceable = true\nreferences = </Kit>"),
        prim("Xform", "Unseen", 'token visibility = "invisible"', mesh()),
        mesh('uniform token purpose = "guide"', name="Guide"),
        mesh('uniform token purpose = "proxy"', name="Proxy"),
        prim("Xform", "Levels", f'variantSet "LOD" = {{\n{levels}}}',
             about='variantSets = "LOD"\nvariants = {string LOD = "LOD1"}'),
        prim("PointInstancer", "Spikes", MOVED((0, 5, 0)), "rel prototypes = </Spikes/Kit/Body>",
             "int[] protoIndices = [0, 0, 0]",
             "point3f[] positions = [(0, 0, 1), (0, 0, 2), (0, 0, 3)]", "int64[] invisibleIds = [1]",
             prim("Xform", "Kit", MOVED((9, 9, 9)), mesh(MOVED((1, 0, 0))))),
        prim("Sphere", "Ball"),
    )  # fmt: skip
    asset = read_mesh(path)
    assert tips(asset) == [(-2, 0, 0), (2, 0, 7), (3, 5, 1), (3, 5, 3)] and (facing(asset)[:, 2] > 0).all()
    assert asset.notes == (
        "Left out: its lower levels of detail, shapes that are not meshes, hidden objects, proxies.",
    )


def test_holes_handedness_and_a_mesh_that_is_only_a_proxy():
    lines = "int[] holeIndices = [0]", 'uniform token orientation = "leftHanded"', 'uniform token purpose = "proxy"'
    assert facing(read_mesh(layer(mesh(*lines)))).tolist() == [[0, 0, -1]]


def test_a_skinned_mesh_has_its_bind_pose_and_its_blend_shapes():
    def at(x, y, z):
        return f"((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), ({x}, {y}, {z}, 1))"

    rig = prim("Skeleton", "Rig", 'uniform token[] joints = ["a", "a/b"]', "rel skel:animationSource = </Root/Clip>",
               f"uniform matrix4d[] bindTransforms = [{at(0, 1, 0)}, {at(0, 2, 0)}]",
               f"uniform matrix4d[] restTransforms = [{at(0, 1, 0)}, {at(5, 5, 5)}]")  # fmt: skip
    clip = prim("SkelAnimation", "Clip", 'uniform token[] blendShapes = ["smile"]', "float[] blendShapeWeights = [0.5]")
    body = mesh(
        MOVED((50, 0, 0)),
        "rel skel:skeleton = </Root/Rig>",
        "int[] primvars:skel:jointIndices = [1]\nfloat[] primvars:skel:jointWeights = [1]",
        f"matrix4d primvars:skel:geomBindTransform = {at(0, 3, 0)}",
        'uniform token[] skel:blendShapes = ["smile", "bad"]',
        "rel skel:blendShapeTargets = [</Root/Body/Smile>, </Root/Body/Bad>]",
        prim(
            "BlendShape",
            "Smile",
            "uniform vector3f[] offsets = [(0, 0, 1), (0, 2, 0)]\nuniform int[] pointIndices = [4, 1]",
        ),
        prim("BlendShape", "Bad", "uniform vector3f[] offsets = [(0, 0, 1)]"),
    )
    asset = read_mesh(layer(prim("SkelRoot", "Root", MOVED((0, 0, 4)), rig, clip, body)))
    [smile] = asset.morphs
    assert tips(asset) == [(2, 3, 4)] and "shape keys that do not match" in asset.notes[0]
    assert (smile.name, smile.weight, smile.vertices.tolist()) == ("smile", 0.5, [1, 4]) and smile.offsets[0, 1] == 2


def test_a_preview_surface_keeps_its_picture_its_placement_and_its_numbers():
    saved("maps/hide.png", RED)
    lines = ['token inputs:wrapS = "mirror"', 'token inputs:wrapT = "clamp"', "float4 inputs:scale = (1, 0.5, 1, 1)"]
    asset = read_mesh(
        layer(textured("./maps/hide.png", *lines, "float2 inputs:st.connect = </Body/Hide/Turn.outputs:result>"))
    )
    material, texture = asset.materials.plain(0), asset.textures(0)["colour"]
    assert (material.name, material.colour, material.metal, texture.wrap) == (
        "Hide",
        (1, 0.5, 1, 1),
        0.25,
        (MIRROR, CLAMP),
    )
    assert asset.materials.pictures[0].data == RED
    assert np.allclose(texture.mapping.applied(asset.uvs[0][2]), (0.5 - 3, 1 - 2))


@pytest.mark.parametrize("editor", RESAVED)
def test_text_layers_read_the_same_after_an_editor_has_saved_them(editor):
    for path in (layer(mesh("# a comment"), name="body.usda"), root := layer(about="subLayers = [@body.usda@]")):
        path.write_bytes(RESAVED[editor](path.read_bytes()).replace(b"comment", b"caf\xe9"))
    asset = read_mesh(root)
    assert np.allclose(asset.positions, POINTS) and asset.polygons.sizes.tolist() == [4, 3] and not asset.notes


def test_a_udim_set_in_a_package_is_found_from_the_layer_that_names_it():
    root = layer(prim("", "Body", about="references = @parts/body.usda@")).read_bytes()
    members = {"a.usda": root, "parts/body.usda": layer(textured("maps/hide.<UDIM>.png")).read_bytes()}
    with zipfile.ZipFile("a.usdz", "w") as package:
        for name, content in (members | {"parts/maps/hide.1001.png": RED, "parts/maps/hide.1002.png": BLUE}).items():
            package.writestr(name, content)
    assert [each.data for each in read_mesh("a.usdz").materials.pictures] == [RED, BLUE]


ARCS = {
    "sublayer": lambda name: {"about": f"subLayers = [@{name}@]"},
    "reference": lambda name: {"prims": prim("", "Other", about=f"prepend references = @{name}@")},
    "payload": lambda name: {"prims": prim("", "Other", about=f"payload = @{name}@")},
    "variant": lambda name: {
        "prims": prim("", "Other", f'variantSet "v" = {{\n"a" (references = @{name}@) {{}}\n}}',
                      about='variantSets = "v"\nvariants = {string v = "a"}')
    },
}  # fmt: skip


@pytest.mark.parametrize("arc", ARCS)
def test_a_layer_outside_the_project_is_read_only_with_consent(arc):
    outside = layer(textured("hide.png"), name="private/secret.usda").resolve()
    saved("private/hide.png", RED)
    named = ARCS[arc]("../../private/secret.usda")
    layer(prim("", "Body", named.get("prims", "")), name="job/parts/inner.usda", about=named.get("about", ""))
    alone = layer(name="job/alone.usda", about="subLayers = [@parts/inner.usda@]")
    with pytest.raises(OutsideProjectError, match=r"secret\.usda, which is outside its project"):
        read_mesh(alone)
    both = layer(mesh(name="Own"), name="job/both.usda", about="subLayers = [@parts/inner.usda@]")
    asset = read_mesh(both, consent := Consent())
    assert len(asset.faces) == 3 and consent.withheld == [outside]
    assert asset.notes[0] == "The layer 'secret.usda' is outside the mesh's project, and was left out."
    allowed = read_mesh(both, Consent([outside.parent]))
    assert len(allowed.faces) == 6 and [each.data for each in allowed.materials.pictures] == [RED]


def test_value_clips_and_outside_pictures_bring_nothing_in():
    layer(prim("Mesh", "Body", f"point3f[] points.timeSamples = {{0: {POINTS}}}"), name="private/clip.usda")
    saved("private/hide.png", RED)
    clips = "clips = {dictionary default = {asset[] assetPaths = [@../private/clip.usda@]\n"
    clips += 'string primPath = "/Body"\ndouble2[] active = [(0, 0)]}}'
    empty = mesh(about=clips).replace(f" = {POINTS}", "")
    with pytest.raises(BeastwrightError, match="a vertex that is not there"):
        read_mesh(layer(empty, name="job/a.usda"))
    asset = read_mesh(layer(textured("../private/hide.png"), name="job/b.usda"), consent := Consent())
    assert not asset.materials.pictures and consent.withheld == [Path("private/hide.png").resolve()]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.usdc", b"PXR-USDC" + bytes(99), "is damaged or is not a USD"),
        ("b.usdz", b"PK\3\4 no archive", "is damaged or is not a USD"),
        ("b.usda", "#usda 1.0\n" + mesh()[:-9], "is damaged or is not a USD"),
        ("b.usda", "#usda 1.0\n" + mesh().replace("[4, 3]", "[4, 4]"), "is damaged or is not a USD"),
        ("b.usda", "#usda 1.0\n(subLayers = [@gone.usda@])", "needs 'gone.usda', which is missing"),
        ("b.usda", "#usda 1.0\n" + prim("Cube", "Box"), "holds no faces"),
    ],
)
def test_a_damaged_file_gets_one_clear_error_and_prints_nothing(name, content, message, capfd):
    with pytest.raises(BeastwrightError, match=f"^{name} {message}"):
        read_mesh(saved(name, content))
    assert capfd.readouterr().err == ""


def test_instances_count_toward_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRIANGLES", 10)
    lines = "rel prototypes = </Many/Body>", f"int[] protoIndices = {[0] * 5}", f"point3f[] positions = {POINTS}"
    with pytest.raises(BeastwrightError, match="over the limit of 10 triangles"):
        read_mesh(layer(prim("PointInstancer", "Many", *lines, mesh())))


def test_info_describes_a_usd_that_is_not_ours(capsys):
    main(["info", str(layer(mesh())), "--json"])
    assert json.loads(capsys.readouterr().out)["triangles"] == 3
