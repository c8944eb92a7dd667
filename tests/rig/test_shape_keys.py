"""A glTF's shape keys come through import, binding, storage and export."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import trimesh
from pxr import Gf, Usd, UsdGeom, UsdSkel
from scipy.spatial.transform import Rotation

from beastwright.core import Pool, load_creature, save_creature
from beastwright.core.errors import FileError, PoolError
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.serialisation import pack_mesh, unpack_mesh
from beastwright.rig import ExportOptions
from beastwright.rig.binding.binding import bind
from beastwright.rig.binding.recover_from_export import recover_bound
from beastwright.rig.exporters.export import write_export
from beastwright.rig.importers.read_mesh import read_mesh
from tests.support.creatures import stylised
from tests.support.gltf_documents import read, stored_arrays
from tests.support.readers import HERE, khronos_problems, run_blender

WOLF = stylised("wolf")
BALL = trimesh.creation.icosphere(1, 20)
POINTS, NORMALS, FACES = np.array(BALL.vertices), np.array(BALL.vertices) / 20, np.array(BALL.faces)
SWELL = POINTS * (0.2, 0, 0.1)
DENT = np.where(np.arange(len(POINTS))[:, None] % 9 == 4, (1, 2, 3), 0)
TARGETS = [{"POSITION": SWELL, "NORMAL": SWELL / 50}, {"POSITION": DENT}, {"POSITION": 0 * DENT}]
NAMES, WEIGHTS = ["Swell", "Бровь L/R", "Unused"], [0.25, 0, 1]


def ball(targets=TARGETS, nodes=({"mesh": 0},), **mesh):
    """A glTF of a ball with two UV sets."""
    arrays = []

    def accessor(rows, kind="<f4"):
        arrays.append(np.array(rows, kind))
        return len(arrays) - 1

    columns = {"POSITION": POINTS, "NORMAL": NORMALS, "TEXCOORD_0": NORMALS[:, :2], "TEXCOORD_1": NORMALS[:, 1:]}
    primitive = {
        "attributes": {name: accessor(rows) for name, rows in columns.items()},
        "indices": accessor(FACES.reshape(-1, 1), "<u4"),
        "targets": [{name: accessor(rows) for name, rows in target.items()} for target in targets],
    }
    return {
        "asset": {"version": "2.0"},
        "nodes": list(nodes),
        "meshes": [{"primitives": [primitive], "weights": WEIGHTS, "extras": {"targetNames": NAMES}} | mesh],
        **stored_arrays(arrays),
    }


def shaped(asset, number):
    """The mesh with one shape key fully applied."""
    morph, positions, normals = asset.morphs[number], asset.positions.copy(), asset.normals.copy()
    positions[morph.vertices] += morph.offsets
    normals[morph.vertices] += 0 if morph.normal_offsets is None else morph.normal_offsets
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return replace(asset, positions=positions, normals=normals, morphs=())


def assert_same_keys(found, expected):
    assert [(each.name, each.weight) for each in found.morphs] == [(each.name, each.weight) for each in expected.morphs]
    for number in range(len(expected.morphs)):
        assert np.allclose(shaped(found, number).positions, shaped(expected, number).positions, atol=1e-5)
        assert np.allclose(shaped(found, number).normals, shaped(expected, number).normals, atol=1e-5)


@cache
def bound_ball():
    return bind(WOLF.genome, read(ball()), ImportOptions(up="+z", facing="+x", unit="cm"))


def bound_as_ball(asset):
    return replace(bound_ball(), scenery=replace(bound_ball().scenery, asset=asset))


def exported(name, binding=None, **options):
    options = ExportOptions(**{"format": name.partition(".")[2], "geometry": "mesh", "clips": []} | options)
    binding = binding or bound_ball()
    return write_export(replace(WOLF, bound=binding.packed()), Path(name), options, binding, named=True)


def test_targets_are_read_with_their_names_and_weights_and_no_note():
    asset = read(ball())
    assert [(morph.name, morph.weight) for morph in asset.morphs] == list(zip(NAMES, WEIGHTS, strict=True))
    assert asset.notes == () and np.allclose(asset.positions, POINTS)
    assert np.allclose(shaped(asset, 0).positions, POINTS + SWELL, atol=1e-5)
    assert asset.morphs[1].vertices.tolist() == [4, 13, 22, 31, 40] and asset.morphs[1].normal_offsets is None


def test_a_mirrored_and_stretched_node_transforms_the_targets_as_it_does_the_mesh():
    node = {"mesh": 0, "scale": [-1, 2, 3], "rotation": [0.6, 0, 0, 0.8], "translation": [5, 6, 7]}
    asset = read(ball(nodes=[node]))
    linear = Rotation.from_quat(node["rotation"]).as_matrix() * node["scale"]
    normals = (NORMALS + SWELL / 50) @ np.linalg.inv(linear)
    assert np.allclose(shaped(asset, 0).positions, (POINTS + SWELL) @ linear.T + (5, 6, 7), atol=1e-4)
    assert np.allclose(shaped(asset, 0).normals, normals / np.linalg.norm(normals, axis=1)[:, None], atol=1e-5)


def test_objects_share_a_key_if_its_name_and_weight_agree():
    asset = read(ball(nodes=[{"mesh": 0}, {"mesh": 0, "weights": [0.25, 0.5, 1]}]))
    assert [morph.name for morph in asset.morphs] == [*NAMES, f"{NAMES[1]} 2"]
    assert np.allclose(shaped(asset, 0).positions, np.tile(POINTS + SWELL, (2, 1)), atol=1e-5)
    assert (asset.morphs[3].vertices - len(POINTS)).tolist() == asset.morphs[1].vertices.tolist()


@pytest.mark.parametrize(
    ("extras", "names"),
    [
        ("text", ["Key 1", "Key 2", "Key 3"]),
        ({"targetNames": [7, "Key 1"]}, ["Key 2", "Key 1", "Key 3"]),
        ({"targetNames": ["a", "a", "a 2", "spare"]}, ["a", "a 3", "a 2"]),
        ({"targetNames": ["\ud800", "\0", ""]}, ["\ufffd", "Key 1", "Key 2"]),
    ],
)
def test_missing_and_repeated_names_are_numbered(extras, names):
    asset = read(ball(extras=extras, weights=["heavy"]))
    assert [(morph.name, morph.weight) for morph in asset.morphs] == [(name, 0) for name in names]


def test_bad_targets_do_not_stop_the_mesh_from_opening(monkeypatch):
    asset = read(ball([{"POSITION": SWELL[:5]}, {"POSITION": np.where(DENT, np.nan, 1), "TANGENT": DENT}]))
    assert asset.notes == (
        "Left out: the attribute 'TANGENT' of shape keys, shape keys that do not match the vertices.",
    )
    assert [morph.name for morph in asset.morphs] == [NAMES[1]] and np.isfinite(asset.morphs[0].offsets).all()
    monkeypatch.setattr("beastwright.rig.importers.limits.MAX_OFFSETS", 10)
    with pytest.raises(FileError, match="limit of 10 vertex offsets in shape keys"):
        read(ball())


@pytest.mark.parametrize("shape", [(3, 4), (len(POINTS), 3, 4)])
def test_moving_a_mesh_moves_its_keys(shape):
    asset, matrices = read(ball()), 3 * np.eye(3, 4) + np.random.default_rng(0).normal(0, 0.5, shape)
    for number in range(3):
        found, expected = shaped(asset.moved(matrices), number), shaped(asset, number).moved(matrices)
        assert np.allclose(found.positions, expected.positions) and np.allclose(found.normals, expected.normals)


def test_a_pool_and_a_creature_file_keep_the_keys():
    save_creature(replace(WOLF, bound=bound_ball().packed()), "wolf.creature")
    with Pool("a.pool", create=True) as pool:
        with pool.transaction():
            [number] = pool.additions.adopt([load_creature("wolf.creature")])
        assert_same_keys(unpack_mesh(pool.with_mesh(number).bound.asset), bound_ball().asset)


def test_a_stored_key_that_does_not_fit_its_mesh_is_reported():
    asset = read(ball())
    with pytest.raises(PoolError, match="damaged"):
        unpack_mesh(pack_mesh(replace(asset, morphs=(asset.morphs[1]._replace(vertices=np.arange(40, 45)),))))


def test_gltf_exports_are_valid_and_bring_the_keys_back():
    twins = read(ball(nodes=[{"mesh": 0}, {"mesh": 0, "weights": [0, 0.5, 1]}]))
    two_primitives = bind(WOLF.genome, twins, bound_ball().import_options)
    done = [exported("a.glb", clips=["idle"]), exported("b.gltf", two_primitives), exported("c.glb", static=True)]
    assert khronos_problems([each.path for each in done]) == {} and not any(each.notes for each in done)
    assert_same_keys(unpack_mesh(recover_bound(Path("a.glb"), WOLF.genome).asset), bound_ball().placed)
    assert_same_keys(read_mesh("b.gltf"), two_primitives.placed)
    assert np.allclose(trimesh.load_mesh("a.glb", process=False).vertices, bound_ball().placed.positions, atol=1e-6)


def test_a_static_pose_turns_the_keys_with_the_skin():
    options = {"static": True, "controls": {"root_turn": (0.3, 1, 0)}}
    exported("keys.glb", **options)
    exported("swollen.glb", bound_as_ball(shaped(bound_ball().asset, 0)), **options)
    assert np.allclose(shaped(read_mesh("keys.glb"), 0).positions, read_mesh("swollen.glb").positions, atol=1e-5)


def usd_points(path):
    """The points as usd-core deforms them at the first frame, and the names that the blend shapes show."""
    stage = Usd.Stage.Open(path)
    assert UsdSkel.BakeSkinning(stage.Traverse(), Gf.Interval(0, 0))
    mesh = UsdGeom.Mesh.Get(stage, "/Wolf/Mesh")
    shapes = [prim for prim in mesh.GetPrim().GetChildren() if prim.IsA(UsdSkel.BlendShape)]
    assert len(UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st1").ComputeFlattened()) == FACES.size
    return np.array(mesh.GetPointsAttr().Get(0)), [prim.GetMetadata("displayName") for prim in shapes]


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({}, "usd"),
        ({"static": True}, "usd"),
        ({"for_maya": True}, "usd"),
        ({"clips": ["idle"]}, "usd"),
        ({"clips": ["idle", "roar"]}, "roar.usd"),
    ],
)
def test_usd_applies_the_blend_shapes_at_their_default_weights(options, name):
    asset = bound_ball().asset
    weighted = replace(asset, morphs=(asset.morphs[0], asset.morphs[1]._replace(weight=0.5), asset.morphs[2]))
    applied = replace(asset, positions=POINTS + 0.25 * SWELL + 0.5 * DENT, morphs=())
    assert exported("keys.usd", bound_as_ball(weighted), **options).notes == ()
    exported("applied.usd", bound_as_ball(applied), **options)
    (found, names), (expected, _) = usd_points(f"keys.{name}"), usd_points(f"applied.{name}")
    assert names == NAMES and np.allclose(found, expected, atol=1e-5 * np.ptp(expected))


def test_names_that_usd_spells_alike_stay_apart():
    exported("a.usd", bound_as_ball(read(ball(extras={"targetNames": ["1 a", "1.a", "1_a_2"]}))))
    assert usd_points("a.usd")[1] == ["1 a", "1.a", "1_a_2"]


def test_obj_and_stl_say_that_they_leave_the_keys_out():
    assert "Left out of the OBJ: shape keys. GLB, glTF and USD keep them." in exported("a.obj").notes
    assert exported("a.stl").notes == ("Left out of the STL: UVs, shape keys. GLB, glTF and USD keep them.",)


@pytest.mark.slow
def test_blender_has_the_keys_the_uv_sets_and_the_vertex_order():
    run_blender(HERE / "blender_meshes.py", exported("a.glb").path, "seen.json")
    seen, placed = json.loads(Path("seen.json").read_text())["a.glb"], bound_ball().placed
    assert np.allclose(seen["points"], placed.positions, atol=1e-5) and seen["uv_sets"] == 2
    assert list(seen["keys"]) == NAMES and [key["weight"] for key in seen["keys"].values()] == WEIGHTS
    for number, key in enumerate(seen["keys"].values()):
        assert np.allclose(key["points"], shaped(placed, number).positions, atol=1e-5)
