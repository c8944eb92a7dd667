"""A bound mesh's scenery in exports, in storage and in the picture."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import trimesh

from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.materials import PBR, Materials, TextureImage, in_order, matt
from beastwright.core.mesh_asset.mesh_asset import Submesh
from beastwright.core.mesh_asset.scenery_choices import SceneryChoices
from beastwright.rig.binding.binding import bind, open_bound
from beastwright.rig.binding.recover_from_export import recover_bound
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.export import write_export
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.bases import alone, on_base
from tests.support.creatures import stylised
from tests.support.readers import Glb, khronos_problems, obj_surface, usd_problems
from tests.support.sculpts import png

pytestmark = pytest.mark.slow
WOLF = stylised("wolf")
UPRIGHT = ImportOptions(up="+y", facing="+z")


@cache
def sculpt():
    mesh = build_skinned_mesh(WOLF.genome, draft=True, level=0).mesh
    return mesh.positions, mesh.faces


@cache
def on_plinth():
    """The wolf has a green picture, and the plinth a blue one."""
    asset, count = on_base(*sculpt(), "box").asset, len(sculpt()[1])
    pictures = TextureImage("stone", png((0, 0, 200))), TextureImage("fur", png((0, 200, 0)))
    each = [matt(picture.name) for picture in pictures]
    for index, material in enumerate(each):
        material[PBR]["baseColorTexture"] = {"index": index}
    asset = replace(
        asset,
        submeshes=(Submesh(0, count, 1), Submesh(count, len(asset.faces), 0)),
        uvs=(asset.positions[:, ::2] % 1,),
        materials=Materials(tuple(each), in_order(pictures), (), pictures),
    )
    return bind(WOLF.genome, asset, UPRIGHT)


def exported(ending, binding=None):
    path, options = Path(f"a.{ending}"), ExportOptions(format=ending, geometry="mesh", clips=())
    write_export(WOLF, path, options, binding or on_plinth())
    return path


def test_the_body_is_bound_as_if_it_stood_on_nothing():
    staged, bare = on_plinth(), bind(WOLF.genome, alone(*sculpt()).asset, UPRIGHT)
    assert np.allclose(staged.placed.positions, bare.placed.positions)
    assert np.array_equal(staged.automatic.joints, bare.automatic.joints)
    assert np.allclose(staged.automatic.values, bare.automatic.values)
    assert staged.placed_scenery[0].bounds[1, 1] == pytest.approx(staged.placed.bounds[0, 1])


def test_a_glb_has_the_plinth_as_a_static_object_with_its_picture():
    glb = Glb(path := exported("glb"))
    [(index, node)] = [(index, node) for index, node in enumerate(glb.nodes) if node["name"].endswith("_Plinth")]
    assert "skin" not in node
    assert index in glb.json["scenes"][0]["nodes"]
    [primitive] = glb.json["meshes"][node["mesh"]]["primitives"]
    assert "JOINTS_0" not in primitive["attributes"]
    texture = glb.json["textures"][glb.material_of(primitive)[PBR]["baseColorTexture"]["index"]]
    assert glb.picture(texture["source"]) == png((0, 0, 200))
    assert not khronos_problems([path])


def test_a_removed_plinth_leaves_no_material_or_picture():
    binding = replace(on_plinth(), scenery=on_plinth().scenery.choosing(SceneryChoices("removed")))
    glb = Glb(exported("glb", binding))
    assert [len(glb.json[kind]) for kind in ("meshes", "materials", "images")] == [1, 1, 1]
    assert glb.picture(0) == png((0, 200, 0))


def test_usd_skins_only_the_body():
    pxr = pytest.importorskip("pxr.Usd")
    from pxr import UsdGeom, UsdShade, UsdSkel

    stage = pxr.Stage.Open(str(exported("usd")))
    root, cache = UsdSkel.Root(stage.GetDefaultPrim()), UsdSkel.Cache()
    cache.Populate(root, pxr.PrimDefaultPredicate)
    [binding] = cache.ComputeSkelBindings(root, pxr.PrimDefaultPredicate)
    assert [target.GetPrim().GetName() for target in binding.GetSkinningTargets()] == ["Mesh"]
    [plinth] = [prim for prim in stage.Traverse() if prim.GetName().endswith("_Plinth")]
    assert np.allclose(UsdGeom.Mesh(plinth).GetPointsAttr().Get(), on_plinth().placed_scenery[0].positions, atol=1e-6)
    assert UsdShade.MaterialBindingAPI(plinth).ComputeBoundMaterial()[0].GetPrim().GetName() == "stone"
    assert not usd_problems(stage)


def test_obj_and_stl_hold_the_plinth():
    path, count = exported("obj"), len(on_plinth().asset.faces)
    assert len(obj_surface(path)[1]) == len(trimesh.load(exported("stl"), process=False).faces) == count
    assert path.read_text().count("\no ") == 2
    assert len(json.loads(Path("a.weights.json").read_text())["vertex_joints"]) == len(sculpt()[0])


@pytest.mark.parametrize(("ending", "file"), [("glb", "a.glb"), ("obj", "a.weights.json")])
def test_an_export_opens_again_with_its_plinth_unbound(ending, file):
    exported(ending)
    again = open_bound(recover_bound(Path(file), WOLF.genome), WOLF.genome)
    assert [(mesh.name, len(mesh.faces)) for mesh in again.placed_scenery] == [("Plinth", 12)]
    assert len(again.placed.faces) == len(sculpt()[1])
