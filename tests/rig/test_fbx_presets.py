"""What the FBX presets change for each program, as ufbx reads it."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from beastwright.core.mesh_asset.materials import PBR, Materials, TextureImage, in_order, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.rig.export_options import PRESETS
from beastwright.rig.exporters.export_data import ExportData
from beastwright.rig.exporters.fbx.document import fbx_files
from beastwright.rig.importers.export_record import ExportRecord
from beastwright.rig.importers.read_mesh import read_mesh
from tests.support.readers import ufbx_facts
from tests.support.sculpts import png

TILTED = (128, 200, 230)


def written(preset):
    """A quad with a normal map and a map of roughness, and the same again as scenery."""
    pictures = TextureImage("normal", png(TILTED)), TextureImage("roughness", png((255, 102, 0)))
    material = matt("hide", roughness=1) | {"normalTexture": {"index": 0}, "alphaMode": "BLEND"}
    material[PBR] |= {"metallicRoughnessTexture": {"index": 1}, "baseColorFactor": [1, 1, 1, 0.75]}
    points = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
    quad = MeshAsset(
        "Floor",
        points,
        np.array([(0, 1, 2), (0, 2, 3)]),
        (Submesh(0, 2, 0),),
        normals=np.tile((0.0, 0, 1), (4, 1)),
        uvs=(points[:, :2],),
        materials=Materials((material,), in_order(pictures), (), pictures),
        polygons=Polygons(np.array([4]), np.arange(4)),
    )
    data = ExportData("Quad", quad, None, None, ExportRecord(frozenset()), PRESETS[preset].options, scenery=(quad,))
    Path("a.fbx").write_bytes(fbx_files(data, "a").by_name["a.fbx"])
    return Path("a.fbx")


def pixel(data):
    return Image.open(io.BytesIO(data)).convert("RGB").getpixel((0, 0))


@pytest.mark.parametrize(
    ("preset", "sides", "green", "shininess_map"),
    [("maya-fbx", 4, 200, False), ("unity-fbx", 4, 200, True), ("unreal-fbx", 3, 55, False)],
)
def test_each_program_gets_its_own_polygons_and_maps(preset, sides, green, shininess_map):
    facts = ufbx_facts(path := written(preset))
    [material] = facts["materials"]
    assert [(each["name"], each["most_sides"], each["smoothing"], each["skinned"]) for each in facts["meshes"]] == [
        (name, sides, True, False) for name in ("Quad_mesh", "Quad_Floor")
    ]
    assert pixel(facts["pictures"][material["maps"]["NormalMap"]]) == (128, green, 230)
    assert ("ShininessExponent" in material["maps"]) == shininess_map
    assert pixel(facts["pictures"]["a_roughness"])[0] == 102
    assert (material["roughness"], material["transparency"]) == pytest.approx((0.4, 0.25))
    materials = read_mesh(path).materials
    assert pixel(materials.pictures[materials.textures_of(0)["normal"].picture].data) == TILTED
    assert materials.plain(0).colour[3] == 0.75
