"""FBX and USDZ exports, as other people's readers play them."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pxr import Gf, Usd, UsdGeom, UsdSkel
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from beastwright.core import BeastwrightError, load_archetype
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.exporters import export
from beastwright.rig.exporters.fbx.euler_curves import with_subframes
from beastwright.rig.importers.embedded_creature import holds_creature, read_creature
from beastwright.rig.importers.read_mesh import read_mesh
from tests.support.creatures import stylised
from tests.support.readers import (
    HERE,
    arkit_problems,
    babylon_plays,
    run_blender,
    three_plays,
    ufbx_facts,
    usd_problems,
)

FRAME, CLIP = 17, "roar"
PLAIN = {"texture": False, "subdivide": 0}


@pytest.fixture
def exported(monkeypatch):
    """Export a creature. Return the path, and its vertices at rest and at `FRAME`, from the data that was written."""
    kept, original = [], export.ExportData

    def keep(*values):
        data = original(*values)
        kept.append(data._replace(skin_data=data.skin_data._replace(sampled_clips=list(data.skin_data.sampled_clips))))
        return kept[-1]

    def run(creature, **options):
        path = export_creature(creature, ".", ExportOptions(**options)).path
        asset, (skeleton, weights, clips) = kept[-1].asset, kept[-1].skin_data
        pose, points = clips[0].world_pose, asset.positions.copy()
        for morph, weight in zip(asset.morphs, pose.morphs[FRAME], strict=True):
            points[morph.vertices] += weight * morph.offsets
        assert np.abs(points - asset.positions).max() > 2e-3 * asset.size, "The morph targets must count."
        moves = weights.blend(skeleton.skin_matrices(pose)[FRAME])
        return path, asset.positions, np.einsum("vij,vj->vi", moves[..., :3], points) + moves[..., 3]

    monkeypatch.setattr(export, "ExportData", keep)
    return run


def error(rest, posed, their_rest, their_posed):
    """The furthest that a vertex of either is from where the other's at the same place goes, against the size."""
    ours, theirs = np.hstack([rest, posed]), np.hstack([their_rest, their_posed])
    return max(KDTree(a).query(b)[0].max() for a, b in [(ours, theirs), (theirs, ours)]) / np.ptp(rest, axis=0).max()


def usd_plays(path):
    stage = Usd.Stage.Open(Usd.Stage.Open(str(path)).Flatten())
    points = UsdGeom.Mesh(stage.GetDefaultPrim().GetChild("Mesh")).GetPointsAttr()
    rest = np.array(points.Get())
    assert UsdSkel.BakeSkinning(UsdSkel.Root(stage.GetDefaultPrim()), Gf.Interval(FRAME, FRAME))
    return rest, np.array(points.Get(FRAME))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wolf", "hydra", "centipede"])
def test_three_babylon_blender_and_usd_play_joints_and_morphs_as_we_do(exported, name):
    creature = stylised(name)
    (fbx, *ours), (glb, *_), (usd, *_) = (
        exported(creature, format=each, clips=[CLIP], **PLAIN) for each in ("fbx", "glb", "usd")
    )
    assert error(*ours, *usd_plays(usd)) < 1e-3
    in_centimetres, in_metres = three_plays([fbx, glb], CLIP, FRAME / 30)
    assert error(*ours, *in_centimetres / 100) < 1e-3 and error(*ours, *in_metres) < 1e-3
    assert error(*ours, *babylon_plays([glb], CLIP, FRAME / 30)[0]) < 1e-3
    run_blender(HERE / "blender_play.py", fbx, FRAME, "out.npz")
    theirs = np.load("out.npz")
    assert error(*ours, theirs["rest"], theirs["posed"]) < 1e-3
    assert set(theirs["sides"]) == {4} and theirs["names"][0] == "root"


@pytest.mark.slow
def test_blender_finds_embedded_textures_and_plays_a_turn_on_a_level_of_detail(exported):
    creature = replace(load_archetype("wolf"), name="Волк :: 1")
    options = {"clips": ["run_stop", "turn_left"], "root_motion": True, "lods": 2, "texture_size": 1024}
    path, *ours = exported(creature, format="fbx", subdivide=0, **options)
    run_blender(HERE / "blender_play.py", path, FRAME, "out.npz")
    theirs = np.load("out.npz")
    assert error(*ours, theirs["rest"], theirs["posed"]) < 1e-3
    assert theirs["pictures"].tolist().count([1024, 1024]) >= 3 and theirs["pictures"].all()

    facts = ufbx_facts(path)
    assert facts["file"] == {
        "version": 7400,
        "text": False,
        "metres": 0.01,
        "axes": [0, 2, 4],
        "rate": 30,
        "warnings": 0,
    }
    assert facts["takes"] == ["run_stop", "turn_left"] and facts["roots"] == ["root"] and facts["joints_in_bind_pose"]
    [(first, second)] = facts["lod_groups"]
    assert first.endswith("_LOD0") and second.endswith("_LOD1")
    assert facts["largest_step"] < 90, "An Euler curve jumps."
    for mesh in facts["meshes"][::-1]:
        frames = np.stack(
            [np.frombuffer(mesh[each]).reshape(-1, 3) for each in ("tangents", "bitangents", "normals")], 1
        )
        assert mesh["smoothing"] and mesh["morphs"] == facts["meshes"][0]["morphs"] and "blink_L" in mesh["morphs"]
        assert np.allclose(np.abs(np.linalg.det(frames)), 1, atol=1e-3)
    points, uvs = (np.frombuffer(mesh[each]).reshape(len(frames) // 4, 4, -1) for each in ("points", "uvs"))
    towards = np.linalg.pinv(uvs[:, 2:] - uvs[:, :2]) @ (points[:, 2:] - points[:, :2])  # The rows are for u and v.
    assert ((frames[::4, :2] * towards).sum(axis=2) > 0).mean() > 0.98, "The first level's tangents follow its UVs."


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.03, 1, 0.02), (1, 1, 1)])
def test_the_angles_of_a_spin_play_as_it_does_between_the_keys_too(axis):
    def spun(frames):
        return Rotation.from_rotvec(np.outer(np.radians(15) * frames, axis / np.linalg.norm(axis)))

    times, angles = with_subframes(spun(np.arange(49.0)).as_quat())
    between = np.linspace(0, 48, 997)
    played = Rotation.from_euler("xyz", np.column_stack([np.interp(between, times, each) for each in angles.T]))
    assert np.degrees((played * spun(between).inv()).magnitude().max()) < 3
    assert np.abs(np.diff(angles, axis=0)).max() < np.pi / 2


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["fbx", "usdz"])
def test_the_creature_comes_back_and_a_changed_file_is_never_replaced(kind):
    creature, options = stylised("serpent"), ExportOptions(format=kind, clips=[], **PLAIN)
    path = export_creature(creature, ".", options).path
    first = path.read_bytes()
    assert read_creature(path).genome == creature.genome
    assert export_creature(creature, ".", options).path == path and path.read_bytes() == first
    path.write_bytes(first[:-900] + bytes([first[-900] ^ 1]) + first[-899:])
    assert export_creature(creature, ".", options).path.name == f"Serpent-2.{kind}"
    bare = (done := export_creature(creature, "bare", replace(options, source=False))).path
    with pytest.raises(BeastwrightError, match="holds no genome"):
        read_creature(bare)
    assert holds_creature(path.with_stem("Serpent-2")) and not holds_creature(bare)
    assert len(read_mesh(bare).faces) == done.triangles
    Path(f"cut.{kind}").write_bytes(first[:1500])
    with pytest.raises(BeastwrightError, match=rf"cut\.{kind}"):
        read_creature(f"cut.{kind}")


@pytest.mark.slow
@pytest.mark.usefixtures("small_textures")
def test_a_usdz_has_one_clip_and_its_textures_and_passes_every_check(exported):
    path, rest, posed = exported(load_archetype("wolf"), format="usdz", clips=[CLIP, "walk"], subdivide=0)
    stage = Usd.Stage.Open(str(path))
    assert usd_problems(stage) == [] and arkit_problems(path) == []
    with zipfile.ZipFile(path) as archive:
        assert [Path(name).suffix for name in archive.namelist()][:3] == [".usdc", ".png", ".png"]
    assert [prim.GetName() for prim in stage.Traverse() if prim.IsA(UsdSkel.Animation)] == [CLIP]
    assert error(rest, posed, *usd_plays(path)) < 1e-3
