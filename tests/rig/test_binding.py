import inspect
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from pxr import Usd, UsdGeom

from beastwright.app.cli import main
from beastwright.core import Pool, load_archetype, save_creature
from beastwright.core.mesh_asset.import_options import Axes, ImportOptions, Orientation
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.binding import weight_transfer
from beastwright.rig.binding.binding import bind, open_bound
from beastwright.rig.binding.brush_settings import BrushTool, WeightBrush
from beastwright.rig.binding.painted_weights import pack_paint, painted
from beastwright.rig.binding.weight_painter import WeightPainter
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.importers.read_mesh import read_mesh
from beastwright.rig.motion.clip_catalogue import UNIVERSAL_CLIPS
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import made_of, stylised
from tests.support.readers import Glb, khronos_problems
from tests.support.sculpts import Z_UP, png, resculpted, stretched, write_obj
from tests.support.strides import skinned_frames

WOLF = stylised("wolf")


def sculpt_of(positions, faces):
    return MeshAsset("mine", positions, faces, (Submesh(0, len(faces), None),))


@pytest.fixture(scope="module")
def lumpy():
    return resculpted(WOLF)


@pytest.fixture(scope="module")
def bound(lumpy):
    return bind(WOLF.genome, sculpt_of(*lumpy), ImportOptions())


def table(weights, binding):
    return weights.table(len(binding.skeleton.names)).toarray()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["panther", "dragon"])
def test_our_own_obj_in_centimetres_and_z_up_deforms_like_the_original(tmp_path, name, capsys):
    creature = load_archetype(name)
    original = export_creature(creature, tmp_path, ExportOptions(texture=False, clips=["idle", "run"])).path
    guide = read_mesh(export_creature(creature, tmp_path, ExportOptions(texture=False, format="obj")).path)
    write_obj(Path("sculpt.obj"), 100 * guide.positions @ Z_UP.T, guide.faces)
    assert main(["bind", str(original), "sculpt.obj", "--clips", "idle,run", "--out", "new/mine.glb"]) == 0
    assert "+z up, facing -y, in cm" in capsys.readouterr().err
    ours, theirs = Glb(original), Glb("new/mine.glb")
    assert list(theirs.clips) == list(ours.clips) and khronos_problems(["new/mine.glb"]) == {}
    misses = np.linalg.norm(skinned_frames(theirs, "run_loop")[1] - skinned_frames(ours, "run_loop")[1], axis=2)
    assert misses.max() < 1e-3 * guide.size


@pytest.mark.slow
@pytest.mark.parametrize("axes", [Axes("+y", "-x"), Axes("+z", "+y"), Axes("-x", "+z")])
def test_a_mesh_of_any_size_anywhere_is_found_and_weighted_alike(lumpy, bound, axes):
    positions, faces = lumpy
    found = bind(WOLF.genome, sculpt_of(37 * positions @ axes.matrix + (900, -40, 7), faces), ImportOptions())
    assert (bound.placement, found.placement.axes) == ((Orientation(), 1, (0, 0, 0)), axes)
    assert np.abs(found.placed.positions - positions).max() < 0.012 * found.placed.size
    assert np.abs(table(found.automatic, found) - table(bound.automatic, bound)).sum(axis=1).mean() < 0.2


@pytest.mark.slow
def test_a_sculpt_stays_in_place_on_a_plinth_or_in_part(lumpy):
    positions, faces = lumpy
    plinth = trimesh.creation.box((2, 0.1, 2)).apply_translation((0, -0.05, 0))
    both = np.vstack([positions, plinth.vertices]), np.vstack([faces, plinth.faces + len(positions)])
    for mesh in (both, (positions, faces[positions[faces[:, 0], 2] > 0.6])):
        assert bind(WOLF.genome, sculpt_of(*mesh), ImportOptions()).placement == (Orientation(), 1, (0, 0, 0))


@pytest.mark.slow
def test_hints_overrule_the_guess(lumpy):
    import_options = ImportOptions(facing="-z", unit="dm", size=1.5, shift=(0, 0.1, 0))
    found = bind(WOLF.genome, sculpt_of(10 * lumpy[0], lumpy[1]), import_options)
    assert (found.placement.axes, found.placement.scale) == (Axes("+y", "-z"), pytest.approx(0.15))
    assert found.loose and found.placed.bounds[0, 1] == pytest.approx(0.17, abs=0.02)


@pytest.mark.slow
def test_a_broken_mesh_binds_whole_and_stays_together(lumpy):
    """Holed, inside out, split at every edge, with a fin on an edge, a loose stud, a sliver and a stray vertex."""
    positions, faces = lumpy
    faces = faces[positions[faces].mean(axis=1)[:, 1] < 0.97 * positions[:, 1].max()][:, ::-1]
    knee = np.linalg.norm(positions - (0.15, 0.35, 0.05), axis=1).argmin()
    stud = trimesh.creation.icosphere(1, 0.008).triangles + positions[knee]
    fin, sliver = positions[faces[0]] * [[1], [1], [1.02]], positions[[5, 5, 5]]
    corners = np.concatenate([positions[faces], stud, [fin, sliver]]).reshape(-1, 3)
    soup = np.arange(len(corners)).reshape(-1, 3)
    write_obj(Path("a.obj"), np.vstack([corners, (50, 50, 50)]), soup)
    save_creature(WOLF, "a.creature")
    assert main(["bind", "a.creature", "a.obj", "--clips", "walk", "--out", "a.glb"]) == 0
    glb = Glb("a.glb")
    assert khronos_problems(["a.glb"]) == {} and np.allclose(glb.attribute("POSITION")[:-1], corners, atol=1e-5)
    assert np.allclose(glb.attribute("WEIGHTS_0").sum(axis=1), 1) and glb.attribute("JOINTS_0")[:, 0].all()
    frames, (_, firsts, same) = skinned_frames(glb, "walk_loop")[1][::4, :-1], np.unique(corners, True, True, axis=0)
    assert np.abs(frames - frames[:, firsts[same]]).max() < 1e-6
    assert stretched(corners, frames, soup) < 0.01
    on_knee = frames[:, 3 * len(faces)] - frames[:, np.linalg.norm(corners - positions[knee], axis=1).argmin()]
    assert np.ptp(frames[:, 3 * len(faces)], axis=0).max() > 0.05 and np.linalg.norm(on_knee, axis=1).max() < 0.012


def test_a_large_mesh_gets_much_the_same_weights_through_a_coarse_copy(lumpy, bound, monkeypatch):
    monkeypatch.setattr(weight_transfer, "_MOST_SOLVED", len(lumpy[1]) - 100)
    weights = inspect.unwrap(weight_transfer.transfer_weights)(build_skinned_mesh(WOLF.genome), bound.placed)
    assert 0 < np.abs(table(weights, bound) - table(bound.automatic, bound)).sum(axis=1).mean() < 0.15


@pytest.mark.slow
def test_the_jaw_only_takes_a_mouth_that_is_open(bound):
    skinned_mesh, jaw = build_skinned_mesh(WOLF.genome), bound.skeleton.names.index("jaw")
    rig = ExportClips(WOLF, ExportOptions(controls={"jaw": (-1,)}), skinned_mesh.body)
    shut = sculpt_of(skinned_mesh.mesh.positions, skinned_mesh.mesh.faces).moved(
        skinned_mesh.weights.blend(skinned_mesh.skeleton.skin_matrices(rig.current()))
    )
    assert table(bound.automatic, bound)[:, jaw].max() > 0.85
    assert table(bind(WOLF.genome, shut, ImportOptions()).automatic, bound)[:, jaw].max() < 0.25


@pytest.mark.slow
@pytest.mark.usefixtures("small_textures")
def test_uvs_materials_and_pictures_come_through_in_every_format(lumpy):
    positions, faces = lumpy
    Path("fur.png").write_bytes(picture := png("red"))
    Path("a.mtl").write_text("newmtl fur\nmap_Kd fur.png\nnewmtl paws\nKd 0 0 1\n")
    uvs, low = positions[:, 1:] / 4 + 0.5, positions[faces][:, :, 1].max(axis=1) < 0.1
    with Path("a.obj").open("w") as file:
        file.write("mtllib a.mtl\n")
        np.savetxt(file, positions, "v %f %f %f")
        np.savetxt(file, uvs, "vt %f %f")
        for name, chosen in (("fur", ~low), ("paws", low)):
            np.savetxt(
                file, np.repeat(faces[chosen] + 1, 2, axis=1), "f" + " %d/%d" * 3, header=f"usemtl {name}", comments=""
            )
    save_creature(WOLF, "a.creature")
    assert main(["bind", "a.creature", "a.obj", "--pool", "a.pool", "--out", "first.GLB"]) == 0
    for name in ("a.obj", "a.mtl", "fur.png"):
        Path(name).unlink()
    for form in ("glb", "obj", "usd"):
        assert main(["export", "Wolf", "--pool", "a.pool", "--format", form, "--max-joints", "30", "--out", "."]) == 0
    glb = Glb("Wolf.glb")
    assert khronos_problems(["first.GLB", "Wolf.glb"]) == {}
    assert tuple(glb.clips) == UNIVERSAL_CLIPS
    assert glb.picture(0) == picture
    assert np.allclose(glb.attribute("POSITION"), positions, atol=1e-5)
    assert np.allclose(glb.attribute("TEXCOORD_0"), uvs * (1, -1) + (0, 1), atol=1e-5)
    assert [material["name"] for material in glb.json["materials"]] == ["fur", "paws"]
    again = read_mesh("Wolf.obj")
    assert np.allclose(again.positions, positions, atol=1e-5) and again.materials.pictures[0].data == picture
    assert len(json.loads(Path("Wolf.weights.json").read_text())["vertex_joints"]) == len(positions)
    stage = Usd.Stage.Open("Wolf.usd")
    subsets = UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Mesh(stage.GetPrimAtPath("/Wolf/Mesh")))
    assert [len(subset.GetIndicesAttr().Get()) for subset in subsets] == [(~low).sum(), low.sum()]
    assert Path("Wolf.textures/fur.png").read_bytes() == picture
    assert main(["export", "Wolf", "--pool", "a.pool", "--geometry", "skin", "--clips", "none", "--out", "."]) == 0
    assert [image["name"] for image in Glb("Wolf-2.glb").json["images"]] == ["Wolf_colour", "Wolf_occlusion_roughness"]
    with Pool("a.pool") as pool:
        assert pool.meshes.ids() == {1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--out", "a.dae"], "does not end in .glb"),
        (["--out", "a.obj"], "is the mesh itself"),
        (["--out", "hero.obj"], "would replace hero.mtl"),
        (["--up", "z", "--facing", "-z", "--out", "b.glb"], "two different axes"),
    ],
)
def test_a_wrong_bind_command_is_explained(flags, words, capsys):
    save_creature(WOLF, "a.creature")
    Path("hero.mtl").write_text("newmtl mine")
    write_obj(Path("a.obj"), np.eye(3), np.array([[0, 1, 2]]))
    assert main(["bind", "a.creature", "a.obj", *flags]) == 1
    assert words in capsys.readouterr().err


def test_the_brush_adds_subtracts_smooths_and_mirrors(bound):
    names, points = bound.skeleton.names, bound.placed.positions
    painter, weights = WeightPainter(bound.placed, bound.skeleton), painted(bound.automatic, b"", names)
    shin, twin = names.index("leg1_shin_L"), names.index("leg1_shin_R")
    wrist = int(np.linalg.norm(points - bound.skeleton.positions[names.index("leg2_cannon_L")], axis=1).argmin())
    across = np.linalg.norm(points - points[wrist] * (-1, 1, 1), axis=1).argmin()
    reached = painter.dab(weights, wrist, WeightBrush(BrushTool.ADD, shin, radius=0.13, strength=0.5, mirrored=False))
    assert np.linalg.norm(points[across] - points[wrist]) < 0.13 * painter.size and (points[reached, 0] > 0).all()
    assert table(weights, bound)[wrist, shin] == pytest.approx(0.5, abs=0.02)
    painter.dab(weights, wrist, WeightBrush(BrushTool.ADD, shin, radius=0.02, strength=1))
    assert table(weights, bound)[[wrist, across], [shin, twin]] == pytest.approx(1)

    def roughness():
        edges = bound.placed.faces[np.isin(bound.placed.faces[:, 0], reached), :2]
        return np.square(np.diff(table(weights, bound)[edges, shin])).sum()

    before = roughness()
    painter.dab(weights, wrist, WeightBrush(BrushTool.SMOOTH, radius=0.2, strength=1))
    assert roughness() < 0.7 * before
    painter.dab(weights, wrist, WeightBrush(BrushTool.SUBTRACT, shin, strength=1))
    assert table(weights, bound)[[wrist, across], [shin, twin]] == pytest.approx(0)
    assert np.allclose(weights.values.sum(axis=1), 1) and weights.values.min() >= 0


@pytest.mark.slow
def test_touch_ups_outlast_a_new_mesh_and_a_redesign_unless_their_bone_is_gone(bound):
    names, weights = bound.skeleton.names, painted(bound.automatic, b"", bound.skeleton.names)
    weights.joints[:2, 0], weights.joints[:2, 1:] = (names.index("head"), names.index("tail8")), 0
    weights.values[:2] = 1, 0, 0, 0
    packed = replace(bound, paint=pack_paint(bound.automatic, weights, names)).packed()
    assert np.allclose(
        table(open_bound(packed, WOLF.genome).skinned_mesh().weights, bound), table(weights, bound), atol=1e-6
    )
    reordered = sculpt_of(bound.asset.positions[::-1], len(weights.joints) - 1 - bound.asset.faces)
    newer = bind(WOLF.genome, reordered, ImportOptions()).with_paint_of(packed, WOLF.genome)
    assert newer.skinned_mesh().weights.joints[[-1, -2], 0].tolist() == weights.joints[:2, 0].tolist()
    genes = {key: value for key, value in WOLF.genome.genes().items() if not key.startswith("tail.segment")}
    again = open_bound(packed, made_of(genes | {"tail.segment.count": 4, "size": 5}).genome)
    skinned_mesh = again.skinned_mesh()
    assert again.placed.size == pytest.approx(5, rel=0.05)
    assert skinned_mesh.skeleton.names[skinned_mesh.weights.joints[0, 0]] == "head"
    assert np.array_equal(skinned_mesh.weights.joints[1], again.automatic.joints[1])
