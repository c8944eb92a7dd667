"""A glTF's materials and compressed geometry look the same in the viewport, and in OBJ, USD and GLB exports."""

import io
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import DracoPy
import meshopt
import numpy as np
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom, UsdShade

from beastwright.app.cli import main
from beastwright.core import save_creature
from beastwright.core.colour import from_srgb
from beastwright.core.errors import FileError, PoolError
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.materials import Materials, TextureImage
from beastwright.core.mesh_asset.serialisation import pack_mesh, unpack_mesh
from beastwright.core.mesh_asset.texture_mapping import CLAMP, MIRROR
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.baking.vertex_coloured import fused
from beastwright.rig.binding.binding import bind
from beastwright.rig.exporters.export import write_export
from beastwright.rig.importers.read_mesh import read_mesh
from beastwright.rig.skinned_mesh import build_skinned_mesh
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.build_model import build_bound_model
from beastwright.viewer.scene.camera import Camera
from tests.support.creatures import stylised
from tests.support.gltf_documents import read, stored_arrays, uri
from tests.support.readers import Glb, khronos_problems

WOLF = stylised("wolf")
PBR, SPECULAR_GLOSSINESS = "pbrMetallicRoughness", "KHR_materials_pbrSpecularGlossiness"
RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
POSITIONS = np.array([[-0.4, 0.1, 0], [0.4, 0.1, 0], [0.4, 0.9, 0], [-0.4, 0.9, 0]], "f4")
FACES = np.array([[0, 1, 2], [0, 2, 3]], "u4")
UVS = np.array([[0.1, 0.4], [0.4, 0.4], [0.4, 0.1], [0.1, 0.1]], "f4")  # within the red quarter


def quarters(*colours):
    """Top left, top right, bottom left and bottom right."""
    file = io.BytesIO()
    Image.fromarray(np.array(colours, "u1").reshape(2, 2, 4).repeat(16, 0).repeat(16, 1)).save(file, "PNG")
    return file.getvalue()


PICTURE = quarters(RED, GREEN, BLUE, WHITE)


def card(material, pictures=(PICTURE,), sampler=None, **attributes):
    """A square whose first UV set is on the red quarter, and whose second is on the blue."""
    columns = {"POSITION": POSITIONS, "TEXCOORD_0": UVS, "TEXCOORD_1": np.add(UVS, (0, 0.5)), **attributes}
    arrays = [*(np.array(rows, "f4") for rows in columns.values()), FACES.reshape(-1, 1)]
    primitive = {"attributes": {name: i for i, name in enumerate(columns)}, "indices": len(columns), "material": 0}
    return {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [material],
        "textures": [{"source": i, "sampler": 0} for i in range(len(pictures))],
        "samplers": [sampler or {}],
        "images": [{"uri": uri(picture)} for picture in pictures],
        **stored_arrays(arrays),
    }


def textured(use=None, factor=(1, 1, 1, 1), **fields):
    surface = {"baseColorTexture": {"index": 0, **(use or {})}, "baseColorFactor": factor, "metallicFactor": 0}
    return {PBR: surface, **fields}


def transformed(**transform):
    return {"extensions": {"KHR_texture_transform": transform}}


@cache
def bound_card():
    return bind(WOLF.genome, read(card({})), ImportOptions(up="+y", facing="+z", unit="m"))


def binding_of(document):
    return replace(bound_card(), scenery=replace(bound_card().scenery, asset=read(document)))


def exported(document, suffix):
    options = ExportOptions(format=suffix, geometry="mesh", clips=[])
    return write_export(WOLF, Path(f"out.{suffix}"), options, binding_of(document), named=True)


def texel(file, uv):
    """With `uv` from the bottom left."""
    image = Image.open(file).convert("RGBA")
    return image.getpixel((int(uv[0] % 1 * image.width), int((1 - uv[1]) % 1 * image.height)))


def mtl():
    return dict(line.split(" ", 1) for line in Path("out.mtl").read_text().splitlines())


class UsdCard:
    def __init__(self):
        self.stage = Usd.Stage.Open("out.usd")
        self.mesh = UsdGeom.Mesh(next(prim for prim in self.stage.Traverse() if prim.IsA(UsdGeom.Mesh)))
        material = UsdShade.MaterialBindingAPI(self.mesh).ComputeBoundMaterial()[0]
        self.surface = material.ComputeSurfaceSource()[0]

    def node(self, name):
        return self.surface.GetInput(name).GetConnectedSource()[0]

    def texel(self, name):
        reader = self.node(name).GetInput("st").GetConnectedSource()[0]
        uvs = UsdGeom.PrimvarsAPI(self.mesh).GetPrimvar(reader.GetInput("varname").Get()).ComputeFlattened()
        return texel(self.node(name).GetInput("file").Get().resolvedPath, np.mean(uvs, axis=0))


@pytest.fixture(scope="module")
def seen(qapp):
    """The RGBA that the viewport draws in the middle of a card, on transparency."""
    from beastwright.viewer.render.qt_context import OffscreenContext
    from beastwright.viewer.render.renderer import Renderer

    offscreen = OffscreenContext()
    with offscreen.current():
        renderer = Renderer(resident_models=1)

    def middle(document):
        model = build_bound_model(binding_of(document))
        camera = Camera(0, 0).framing(model.outline, 1)
        with offscreen.current():
            picture = renderer.picture(32, 32, model, camera, RenderOptions(backdrop=False, grounded=False))
        return picture[16, 14].astype(int)

    return middle


@pytest.mark.parametrize(
    ("material", "colour"),
    [
        (textured(), RED),
        (textured({"texCoord": 1}), BLUE),
        (textured({"texCoord": 5}), RED),
        (textured(transformed(texCoord=1)), BLUE),
        (textured(transformed(offset=[0.5, 0])), GREEN),
        (textured(transformed(scale=[1, 3])), BLUE),
        (textured(transformed(rotation=np.pi / 2)), BLUE),
        ({"extensions": {SPECULAR_GLOSSINESS: {"diffuseTexture": {"index": 0, "texCoord": 1}}}}, BLUE),
    ],
    ids=["plain", "second set", "missing set", "set in transform", "offset", "scale", "rotation", "diffuse"],
)
def test_the_same_part_of_a_picture_shows_everywhere(material, colour, seen):
    document = card(material)
    assert ((seen(document) > 100) == (np.array(colour) > 100)).all()
    uvs = trimesh.load_mesh(exported(document, "obj").path).visual.uv
    assert texel(mtl()["map_Kd"], uvs.mean(axis=0)) == colour
    exported(document, "usd")
    assert UsdCard().texel("diffuseColor") == colour


def test_materials_that_share_vertices_keep_their_own_uvs():
    document = card(textured())
    document["materials"].append(textured(transformed(offset=[0.5, 0], texCoord=1)))
    primitives = document["meshes"][0]["primitives"]
    primitives.append(primitives[0] | {"material": 1})
    lines = [line.split() for line in exported(document, "obj").path.read_text().splitlines()]
    uvs = np.array([line[1:] for line in lines if line[0] == "vt"], float)
    corners = [int(line[1].split("/")[1]) - 1 for line in lines if line[0] == "f"]
    assert [texel(mtl()["map_Kd"], uv) for uv in uvs[corners]] == [RED, RED, WHITE, WHITE]


def test_a_map_with_its_own_transform_has_its_own_uvs_in_usd_and_is_named_for_obj():
    document = card(textured(emissiveTexture={"index": 0, **transformed(offset=[0.5, 0])}, emissiveFactor=[1, 1, 1]))
    assert exported(document, "usd").notes == ()
    assert (UsdCard().texel("diffuseColor"), UsdCard().texel("emissiveColor")) == (RED, GREEN)
    assert "the emission map" in exported(document, "obj").notes[0] and "map_Ke" not in mtl()
    done = exported(document, "glb")
    assert Glb(done.path).json["extensionsUsed"] == ["KHR_texture_transform"] and done.notes == ()


@pytest.mark.parametrize(("mode", "word"), [(CLAMP, "clamp"), (MIRROR, "mirror")])
def test_wrap_modes_are_kept(mode, word, seen):
    document = card(textured(transformed(offset=[1, 0])), sampler={"wrapS": mode, "wrapT": mode})
    assert seen(document)[:3].argmax() == 1
    exported(document, "usd")
    assert UsdCard().node("diffuseColor").GetInput("wrapS").Get() == word
    path = exported(document, "obj").path
    if mode == CLAMP:
        assert mtl()["map_Kd"] == "-clamp on out.png"
    else:
        assert texel(mtl()["map_Kd"], trimesh.load_mesh(path).visual.uv.mean(axis=0)) == GREEN


def test_alpha_is_ignored_masked_or_blended(seen):
    def faint(**fields):
        return card(textured(factor=(1, 1, 1, 0.5), **fields), [quarters(*[(255, 0, 0, 204)] * 4)])

    assert seen(faint())[3] == seen(faint(alphaMode="MASK", alphaCutoff=0.3))[3] == 255
    assert seen(faint(alphaMode="MASK"))[3] == 0
    assert seen(faint(alphaMode="BLEND"))[3] == pytest.approx(102, abs=2)
    exported(faint(), "obj")
    assert mtl()["d"] == "1.0000" and "map_d" not in mtl()
    for mode, opacity in (("BLEND", 102), ("MASK", 0)):
        exported(faint(alphaMode=mode), "obj")
        assert texel(mtl()["map_d"], (0, 0)) == (opacity,) * 4
    exported(faint(alphaMode="MASK", alphaCutoff=0.25, doubleSided=True), "usd")
    usd = UsdCard()
    assert usd.mesh.GetDoubleSidedAttr().Get() and usd.surface.GetInput("opacityThreshold").Get() == 0.25
    assert usd.node("opacity").GetInput("scale").Get()[3] == 0.5


def test_the_base_colour_factor_multiplies_vertex_colours_and_pictures():
    grey = np.full((4, 3), 0.5)
    document = card({PBR: {"baseColorFactor": [1, 0.5, 0, 1]}}, COLOR_0=grey)
    exported(document, "usd")
    assert np.allclose(UsdCard().mesh.GetDisplayColorAttr().Get(), (0.5, 0.25, 0))
    assert np.allclose(read_mesh(exported(document, "obj").path).colours, (0.5, 0.25, 0), atol=1e-3)
    assert mtl()["Kd"] == "0.5000 0.2500 0.0000"
    document = card(textured(factor=(0.5, 1, 1, 1)), COLOR_0=grey)
    assert exported(document, "usd").notes == ()
    assert UsdCard().node("diffuseColor").GetInput("scale").Get() == (0.25, 0.5, 0.5, 1)
    exported(document, "obj")
    assert (mtl()["Kd"], texel(mtl()["map_Kd"], (0.2, 0.8))) == ("1.0000 1.0000 1.0000", (137, 0, 0, 255))


def test_specular_and_glossiness_become_metal_and_roughness():
    gold, black = (255, 204, 51), (0, 0, 0, 255)
    given = {"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}
    pictures = quarters(RED, black, RED, RED), quarters((56, 56, 56, 51), (*gold, 204), black, black)
    document = card({"extensions": {SPECULAR_GLOSSINESS: given}}, pictures)
    materials = read(document).materials
    plain = materials.plain(0)
    colour = io.BytesIO(materials.pictures[plain.colour_map].data)
    finish = io.BytesIO(materials.pictures[materials.textures_of(0)["roughness"].picture].data)
    assert (plain.metal, plain.roughness, len(materials.pictures)) == (1, 1, 2)
    assert (texel(colour, (0.2, 0.8)), texel(finish, (0.2, 0.8))[1:3]) == (RED, (204, 0))
    assert (texel(colour, (0.8, 0.8))[:3], texel(finish, (0.8, 0.8))[1:3]) == (gold, (51, 255))
    assert khronos_problems([exported(document, "glb").path]) == {}


def test_a_stored_specular_glossiness_material_is_converted_when_it_is_opened():
    given = {"diffuseTexture": {"index": 0}, "specularFactor": [0, 0, 0], "glossinessFactor": 0.25}
    older = Materials(
        ({"extensions": {SPECULAR_GLOSSINESS: given}},), ({"source": 0},), (), (TextureImage("a", PICTURE),)
    )
    materials = unpack_mesh(pack_mesh(replace(read(card({})), materials=older))).materials
    plain = materials.plain(0)
    assert (materials.pictures[plain.colour_map].data, plain.metal, plain.roughness) == (PICTURE, 0, 0.75)


def with_draco(damage=0):
    document = card(textured())
    data = DracoPy.encode(POSITIONS, FACES, 16, preserve_order=True, generic_attributes={7: UVS})
    ids = {"POSITION": DracoPy.decode(data).get_attribute_by_type(0)["unique_id"], "TEXCOORD_0": 7}
    document["buffers"] = [{"uri": uri(data), "byteLength": len(data)}]
    document["bufferViews"] = [{"buffer": 0, "byteLength": len(data) - damage}]
    for accessor in document["accessors"]:
        del accessor["bufferView"]
    primitive = document["meshes"][0]["primitives"][0]
    del primitive["attributes"]["TEXCOORD_1"]
    primitive["extensions"] = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": ids}}
    return document


def with_meshopt(damage=0, name="EXT_meshopt_compression"):
    document = card(textured())
    for index, rows, mode in ((0, POSITIONS, "ATTRIBUTES"), (1, UVS, "ATTRIBUTES"), (3, FACES.ravel(), "INDICES")):
        data = meshopt.encode_gltf_buffer(rows, mode)
        document["buffers"][index] = {"uri": uri(data), "byteLength": len(data)}
        layout = {"buffer": index, "byteLength": len(data) - damage, "count": len(rows), "byteStride": rows[0].nbytes}
        document["bufferViews"][index]["extensions"] = {name: layout | {"mode": mode}}
    return document


@pytest.mark.parametrize("document", [with_draco(), with_meshopt(), with_meshopt(name="KHR_meshopt_compression")])
def test_compressed_geometry_is_read(document):
    asset = read(document)
    assert np.allclose(asset.positions[asset.faces], POSITIONS[FACES], atol=1e-4)
    assert np.allclose(asset.uvs[0][asset.faces], UVS[FACES], atol=1e-4)


@pytest.mark.parametrize(("compressed", "package"), [(with_draco, "DracoPy"), (with_meshopt, "meshopt")])
def test_damaged_compression_and_a_missing_decoder_are_explained(compressed, package, monkeypatch):
    with pytest.raises(FileError, match="cannot be decoded"):
        read(compressed(damage=5))
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(FileError, match=f"pip install {package}"):
        read(compressed())


def test_instances_of_a_mesh_are_all_read():
    document = card({})
    document["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}
    assert np.allclose(read(document).positions.reshape(4, 4, 3), POSITIONS + POSITIONS[:, None])


def test_what_is_left_out_is_named(capsys):
    document = card(textured(extensions={"KHR_materials_sheen": {}}), COLOR_0=UVS[:, [0, 1, 1]], COLOR_1=POSITIONS)
    document |= {"animations": [{}], "extensionsUsed": ["KHR_lights_punctual", "KHR_materials_sheen"]}
    assert read(document).notes == ("Left out: its own clips, the vertex attribute 'COLOR_1', lights.",)
    save_creature(WOLF, "a.creature")
    assert main(["bind", "a.creature", "in.gltf", "--out", "out.usd", "--clips", "none"]) == 0
    said = capsys.readouterr().err
    assert all(words in said for words in ("lights", "vertex colours with a texture", "KHR_materials_sheen"))


@pytest.mark.slow
def test_the_coats_diffuse_colour_in_an_obj_is_linear():
    path = export_creature(WOLF, ".", ExportOptions(format="obj", geometry="solid", subdivide=0)).path
    (line,) = (line for line in path.with_suffix(".mtl").read_text().splitlines() if line.startswith("Kd"))
    written = np.array(line.split()[1:], float)
    assert np.allclose(
        written, np.median(fused(build_skinned_mesh(WOLF.genome, level=0)).mesh.colours, axis=0), atol=0.005
    )
    vertices = np.array([line.split()[4:] for line in path.read_text().splitlines() if line.startswith("v ")], float)
    colours = from_srgb(vertices)
    assert np.abs(colours - written).max(axis=1).min() < 0.001
    assert np.allclose(written, np.median(colours, axis=0), atol=0.01)


@pytest.mark.parametrize("unused", [{PBR: {"baseColorFactor": [1, 1, 1]}}, {"emissiveFactor": None}])
def test_a_stored_mesh_opens_whatever_its_unused_materials_hold(unused):
    document = card(textured())
    document["materials"].append(unused)
    asset = read(document)
    assert unpack_mesh(pack_mesh(asset)).materials.plain(0) == asset.materials.plain(0)
    with pytest.raises(PoolError, match="damaged"):
        unpack_mesh(pack_mesh(replace(asset, submeshes=(asset.submeshes[0]._replace(material=1),))))
