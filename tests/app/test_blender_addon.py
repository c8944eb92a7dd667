"""The add-on in a clean profile of Blender: what it imports, and what it sends back."""

import ast
import json
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

from beastwright.app.blender_addon import bl_info, inbox
from beastwright.app.cli import main
from beastwright.app.system import user_paths
from beastwright.app.tasks.addon_zip import addon_zip
from beastwright.core.creature import save_creature
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.rig.baking.export_mesh import build_export_meshes
from beastwright.rig.binding.binding import bind, open_bound
from beastwright.rig.binding.recover_from_export import recover_bound
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.export import write_export
from beastwright.rig.exporters.gltf_writer import GltfWriter
from beastwright.rig.importers.read_mesh import read_mesh
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.viewer.scene.build_model import build_bound_model
from tests.support import build_cache
from tests.support.creatures import edited
from tests.support.readers import HERE, Glb, khronos_problems, run_blender
from tests.support.sculpts import polygons_of

AS_SENT = ImportOptions(up="+y", facing="+z")
OPTIONS = ExportOptions(subdivide=0, lods=2, clips=["roar"])
HOUSE = """v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 1 1 0 0 0 1\nv .5 .2 0 1 1 0\nv 0 1 0 0 1 1\nv 0 0 1 1 0 1\nv 1 0 1 1 1 1
vt 0 0\nvt 1 0\nvt 1 1\nvt .5 .2\nvt 0 1
f 5/5 4/4 3/3 2/2 1/1\nf 1/3 2/5 7/1 6/2\nf 2/1 3/2 7/3
"""
"""It has a concave pentagon, a quad and a triangle, with colours and UV seams."""


@pytest.fixture(scope="module")
def wolf():
    return replace(edited("wolf", {"coat.realism": 1.0}), name="Wolf", id="the wolf")


@pytest.fixture(scope="module")
def folder(wolf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("addon")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(build_cache.SMALL_TEXTURES, "1")
        write_export(wolf, folder / "skin.glb", OPTIONS)
        (folder / "house.obj").write_text(HOUSE)
        binding = bind(wolf.genome, read_mesh(folder / "house.obj"), ImportOptions(up="+y", facing="+z"))
        options = ExportOptions(geometry="mesh", clips=[], source=False)
        write_export(replace(wolf, name="House", bound=binding.packed()), folder / "bound.glb", options, binding)
        trimesh.creation.box().export(folder / "foreign.glb")
        (folder / "cut.glb").write_bytes(_without_last_keys(folder / "skin.glb"))
        assert main(["addon", "--out", str(folder / "addon.zip")]) == 0
        for name in ("BLENDER_USER_SCRIPTS", "BLENDER_USER_CONFIG", "BLENDER_USER_RESOURCES", "BEASTWRIGHT_HOME"):
            (folder / name).mkdir()
            patch.setenv(name, str(folder / name))
        run_blender(HERE / "blender_addon.py", folder)
    return folder


def _without_last_keys(path):
    """The import fails at its last step, when it has made nearly everything."""
    return path.read_bytes()[:-4]


@pytest.fixture(scope="module")
def seen(folder):
    return json.loads((folder / "seen.json").read_text())


def weighted_joints(glb):
    return {glb.joint_names[joint] for joint in np.unique(glb.attribute("JOINTS_0")[glb.attribute("WEIGHTS_0") > 0.05])}


def played_by_numpy(path, clip, frame):
    glb = Glb(path)
    rest = glb.attribute("POSITION")
    amounts, morphed = next(keys for at, keys in glb.tracks(clip).items() if at[1] == "weights")[1], rest.copy()
    for amount, morph in zip(amounts[frame], read_mesh(path, materials=False).morphs, strict=True):
        own = morph.within(0, len(rest))
        morphed[own.vertices] += amount * own.offsets
    inverse_bind = glb.accessor(glb.skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    matrices = (glb.animated(clip)[1][frame] @ inverse_bind)[glb.attribute("JOINTS_0"), :3]
    points = np.column_stack([morphed, np.ones(len(rest))])
    assert amounts[frame].max() > 0.1
    return rest, np.einsum("vk,vkij,vj->vi", glb.attribute("WEIGHTS_0"), matrices, points)


@pytest.mark.slow
class TestInBlender:
    def test_the_skin_comes_back_as_our_quads_under_a_subdivision(self, wolf, seen):
        _, asset = build_export_meshes(
            wolf.name, build_rigged_body(wolf.genome), replace(OPTIONS, lods=1, texture=False)
        )[0]
        skin = seen["objects"]["Wolf_LOD0"]
        assert skin["polygons"] == polygons_of(asset) and {len(each) for each in skin["polygons"]} == {4}
        np.testing.assert_allclose(skin["points"], asset.positions[: asset.own_count], atol=1e-6)
        np.testing.assert_allclose(skin["uvs"], asset.uvs[0][asset.polygons.corners] * (1, -1) + (0, 1), atol=1e-6)
        assert skin["keys"] == [morph.name for morph in asset.morphs]
        assert skin["smooth"] and skin["modifiers"] == ["ARMATURE", "SUBSURF"] and skin["levels"] == [[1, 2]]

    def test_fur_is_not_subdivided_and_lower_levels_are_hidden(self, seen):
        shown = {name: each["visible"] for name, each in seen["objects"].items()}
        assert {name for name in shown if shown[name]} == {"Wolf_LOD0", "Wolf_LOD0_fur"} and "Wolf_LOD1" in shown
        assert seen["objects"]["Wolf_LOD0_fur"]["modifiers"] == ["ARMATURE"]
        assert not [name for name in seen["census"]["objects"] if name.startswith(("Icosphere", "swatches"))]

    def test_materials_have_maps_subsurface_wet_eyes_and_cut_out_fur(self, seen):
        materials = seen["objects"]["Wolf_LOD0"]["materials"] | seen["objects"]["Wolf_LOD0_fur"]["materials"]
        skin, eyes = materials["Wolf_skin"], materials["Wolf_eyes"]
        assert skin["Base Color"] == skin["Roughness"] == skin["Normal"] == materials["Wolf_fur"]["Alpha"] == "linked"
        assert 0 < skin.get("Subsurface", skin.get("Subsurface Weight")) < 0.5
        assert eyes.get("Clearcoat", eyes.get("Coat Weight")) == 1

    def test_a_clip_plays_joints_and_face_at_either_frame_rate(self, folder, seen):
        rest, played = played_by_numpy(folder / "skin.glb", "roar", frame=12)
        _, rows = KDTree(rest).query(seen["objects"]["Wolf_LOD0"]["points"])
        size = np.ptp(rest, axis=0).max()
        assert (seen["first"]["fps"], seen["second"]["fps"]) == (30, 24) and abs(played - rest).max() > 0.02 * size
        for each in ("first", "second"):
            assert abs(np.array(seen[each]["points"]) - played[rows]).max() < 1e-3 * size

    def test_a_bound_mesh_keeps_its_own_polygons_both_ways(self, folder, seen):
        house, again = read_mesh(folder / "house.obj"), read_mesh(folder / "bound again.glb")
        assert seen["bound"]["polygons"] == polygons_of(house) == polygons_of(again)
        assert seen["bound"]["modifiers"] == ["ARMATURE"] and not again.subdivision_surface
        assert [each["Base Color"] for each in seen["bound"]["materials"].values()] == ["linked"]
        for name, rows in (("uvs", lambda asset: asset.uvs[0]), ("colours", lambda asset: asset.colours)):
            own, back = (rows(each)[each.polygons.corners] for each in (house, again))
            np.testing.assert_allclose(back, own, atol=1e-6, err_msg=name)

    def test_what_cannot_be_done_is_refused_and_leaves_nothing(self, seen):
        expected = {
            "foreign.glb": "Use File > Import > glTF 2.0",
            "cut.glb": "is damaged",
            "fault": "TypeError: 'NoneType' object is not callable",
            "missing.glb": "Cannot read",
            "empty": "This scene has no creature",
            "no source": "exported without its source",
            "several": "Select a part of the one creature",
        }
        assert not {name: text for name, text in seen["refused"].items() if expected[name] not in (text or "")}
        assert seen["untouched"] and seen["disabled"]

    def test_a_sculpt_is_sent_in_the_bind_pose_with_its_quads_keys_and_textures(self, wolf, folder, seen):
        sent, skin = read_mesh(folder / "sent.glb"), seen["objects"]["Wolf_LOD0"]
        count = len(skin["points"])
        np.testing.assert_allclose(sent.positions[:count], np.array(skin["points"]) * (1.2, 1, 1), atol=1e-5)
        assert [each for each in polygons_of(sent) if each[0] < count] == skin["polygons"] and sent.subdivision_surface
        horn = trimesh.Trimesh(sent.positions, sent.origins[sent.faces][sent.origins[sent.faces][:, 0] >= count])
        assert sent.own_count == count + 8 and horn.is_watertight and horn.volume > 0
        assert [morph.name for morph in sent.morphs] == skin["keys"] and sent.sculpted_over == wolf.genome_digest
        colour = sent.materials.pictures[sent.materials.plain(sent.submeshes[-1].material).colour_map]
        assert colour.data == Glb(folder / "skin.glb").picture(0)
        assert seen["restored"] == [[], "EDIT", True, "POSE"]
        assert khronos_problems([folder / f"{name}.glb" for name in ("skin", "bound", "sent", "remeshed")]) == {}

    def test_modifiers_are_sent_as_they_are_seen(self, folder, seen):
        multires, remeshed = (read_mesh(folder / f"{name}.glb") for name in ("multires", "remeshed"))
        assert len(multires.polygons.sizes) == 4 * len(seen["objects"]["Wolf_LOD0"]["polygons"])
        assert multires.materials.pictures and not remeshed.subdivision_surface
        assert set(remeshed.polygons.sizes) == {4} and abs(remeshed.size / multires.size - 1) < 0.1

    def test_a_subdivided_sculpt_plays_as_the_creature_did(self, wolf, folder):
        binding = bind(wolf.genome, read_mesh(folder / "multires.glb", materials=False), AS_SENT)
        options = ExportOptions(geometry="mesh", clips=["roar"])
        write_export(replace(wolf, bound=binding.packed()), Path("back.glb"), options)
        back, skin = Glb("back.glb"), Glb(folder / "skin.glb")
        assert back.joint_names == skin.joint_names
        (rest, played), (own_rest, own_played) = (
            played_by_numpy(each, "roar", 12) for each in ("back.glb", folder / "skin.glb")
        )
        rows = KDTree(own_rest).query(rest)[1]
        misses = np.linalg.norm(played - rest - (own_played - own_rest)[rows], axis=1)
        assert np.percentile(misses, 95) < 0.01 * np.ptp(rest, axis=0).max()
        assert weighted_joints(back) == weighted_joints(skin) >= {"eye_L", "tongue_1", "leg1_toes_L"}
        for key, own in zip(binding.asset.morphs, read_mesh(folder / "skin.glb", materials=False).morphs, strict=True):
            assert abs(key.offsets).max() == pytest.approx(abs(own.offsets).max(), rel=0.3)
        assert build_bound_model(binding).surface.face.morphs[0].offsets.any()
        write_export(replace(wolf, bound=recover_bound(Path("back.glb"), wolf.genome)), Path("again.glb"), options)
        assert weighted_joints(Glb("again.glb")) == weighted_joints(skin)

    def test_weights_from_blender_are_kept_and_missing_ones_are_filled_in(self, wolf, folder):
        sent = read_mesh(folder / "sent.glb", materials=False)
        binding = bind(wolf.genome, sent, AS_SENT)
        weights, head = binding.weights(), binding.skeleton.names.index("head")
        for vertex in (0, sent.own_count - 1):  # One was painted, and the other is on a horn that a bone carries.
            assert (weights.joints[vertex, 0], weights.values[vertex, 0]) == (head, 1)
        assert not sent.groups.weights[1].any() and weights.joints[1, 0] > 0

    def test_an_export_for_an_engine_has_the_bones_face_pictures_and_clip(self, folder, seen):
        glb, skin, fbx = Glb(folder / "engine.glb"), Glb(folder / "skin.glb"), read_mesh(folder / "engine.fbx")
        assert sorted(glb.joint_names) == sorted(skin.joint_names) and list(glb.clips) == ["roar"]
        assert "weights" in {channel["target"]["path"] for channel in glb.clips["roar"]["channels"]}
        own = read_mesh(folder / "skin.glb")
        assert len(fbx.faces) == len(own.faces) and {m.name for m in fbx.morphs} == {m.name for m in own.morphs}
        colours = {
            each["name"]: fbx.materials.pictures[fbx.textures(index)["colour"].picture].name
            for index, each in enumerate(fbx.materials.each)
        }
        assert (colours["Wolf_skin"], colours["Wolf_fur"]) == ("Wolf_colour", "Wolf_fur")
        assert seen["after engine"] == ["Wolf_roar", 0, True]

    def test_the_artists_scene_and_view_are_respected(self, seen):
        assert seen["engine"] == "BLENDER_WORKBENCH" and seen["bones shown"] == [False, True]
        assert seen["status in another file"] == ""

    def test_the_add_on_says_that_a_sculpt_waits_until_it_is_answered(self, seen):
        assert "waits in the inbox" in seen["status"] and seen["answered"] == [None, "An answer."]

    def test_the_window_binds_the_sculpt_as_one_edit(self, wolf, folder, artist):
        context, document = artist.window.context, artist.document
        context.run_edit(document.adding.add, [wolf])
        owner = document.members[0]
        context.run_edit(document.editing.rename, owner.id, "Renamed")
        sculpt = inbox.post("Wolf", (folder / "sent.glb").read_bytes())
        artist.until(lambda: not sculpt.exists())
        assert inbox.take_answer(sculpt) == "The sculpt is bound to Renamed, in Creatures.pool."
        binding = open_bound(document.mesh_of(owner.id), wolf.genome)
        np.testing.assert_array_equal(binding.placement.matrix, np.eye(4)[:3])
        assert document.meshed == {owner.id} and artist.window.mode.creature.id == owner.id
        artist.press("Ctrl+Z")
        assert not document.meshed and document.history.undo_label == "Rename"

    def test_bind_takes_a_sculpt_and_writes_its_quads(self, wolf, folder):
        save_creature(wolf, "Wolf.creature")
        assert main(["bind", "Wolf.creature", str(folder / "remeshed.glb"), "--out", "out.obj"]) == 0
        sent, written = read_mesh(folder / "remeshed.glb"), read_mesh("out.obj", materials=False)
        np.testing.assert_allclose(written.bounds, sent.bounds, atol=1e-5)
        assert set(written.polygons.sizes) == {4}


def test_the_zip_is_the_same_each_time_and_replaces_only_itself(capsys):
    assert main(["addon", "--out", "a.zip"]) == main(["addon", "--out", "a.zip"]) == 0
    with zipfile.ZipFile("a.zip") as archive:
        assert {each.date_time for each in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
        manifest = archive.read("beastwright_blender/blender_manifest.toml").decode()
        for name in archive.namelist():
            if name.endswith(".py"):
                ast.parse(archive.read(name), feature_version=(3, 10))
    assert Path("a.zip").read_bytes() == addon_zip() and f'"{".".join(map(str, bl_info["version"]))}"' in manifest
    with zipfile.ZipFile("mine.zip", "w") as archive:
        archive.writestr("sculpt.blend", "work")
    shutil.copy("mine.zip", "copy.zip")
    assert main(["addon", "--out", "mine.zip"]) != 0 and main(["addon", "--out", "addon.py"]) != 0
    assert Path("mine.zip").read_bytes() == Path("copy.zip").read_bytes() and "left as it is" in capsys.readouterr().err


@pytest.mark.parametrize("moved", [None, "BEASTWRIGHT_HOME", "XDG_DATA_HOME"])
def test_the_add_on_and_the_window_agree_on_the_inbox(moved, monkeypatch):
    for name in ("BEASTWRIGHT_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    if moved:
        monkeypatch.setenv(moved, os.path.realpath("moved"))
    assert inbox.inbox_folder() == user_paths.sculpt_inbox()


def test_polygons_are_dropped_if_another_program_has_changed_the_triangles(tmp_path):
    (tmp_path / "house.obj").write_text(HOUSE)
    house, file = read_mesh("house.obj"), GltfWriter()
    file.roots.append(file.add("nodes", {"mesh": file.add_mesh("house", house)}))
    Path("same.glb").write_bytes(content := file.glb())
    indices = house.faces.astype("<u2")
    Path("changed.glb").write_bytes(content.replace(indices.tobytes(), indices[::-1].tobytes()))
    assert polygons_of(read_mesh("same.glb")) == polygons_of(house)
    file.roots.append(file.add("nodes", {"mesh": file.add_mesh("another", house)}))
    Path("two.glb").write_bytes(file.glb())
    two = read_mesh("two.glb")
    np.testing.assert_array_equal(two.polygons.corners[-12:], house.polygons.corners + len(house.positions))
    assert read_mesh("changed.glb").polygons is None and not len(read_mesh("changed.glb").copies)
