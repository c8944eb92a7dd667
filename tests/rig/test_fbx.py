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
from beastwright.rig.importers.embedded_creature import read_creature
from tests.support.creatures import stylised
from tests.support.readers import HERE, run_blender, three_plays, usd_problems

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
    """The furthest that one of their vertices is from where ours at the same place goes, against the size."""
    ours = KDTree(np.hstack([rest, posed]))
    return ours.query(np.hstack([their_rest, their_posed]))[0].max() / np.ptp(rest, axis=0).max()


def usd_plays(path):
    stage = Usd.Stage.Open(Usd.Stage.Open(str(path)).Flatten())
    points = UsdGeom.Mesh(stage.GetDefaultPrim().GetChild("Mesh")).GetPointsAttr()
    rest = np.array(points.Get())
    assert UsdSkel.BakeSkinning(UsdSkel.Root(stage.GetDefaultPrim()), Gf.Interval(FRAME, FRAME))
    return rest, np.array(points.Get(FRAME))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wolf", "hydra", "centipede"])
def test_three_blender_and_usd_play_joints_and_morphs_as_we_do(exported, name):
    creature = stylised(name)
    (fbx, *ours), (glb, *_), (usd, *_) = (
        exported(creature, format=each, clips=[CLIP], **PLAIN) for each in ("fbx", "glb", "usd")
    )
    assert error(*ours, *usd_plays(usd)) < 1e-3
    in_centimetres, in_metres = three_plays([fbx, glb], CLIP, FRAME / 30)
    assert error(*ours, *in_centimetres / 100) < 1e-3 and error(*ours, *in_metres) < 1e-3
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
    with pytest.raises(BeastwrightError, match="holds no genome"):
        read_creature(export_creature(creature, "bare", replace(options, source=False)).path)
    Path(f"cut.{kind}").write_bytes(first[:1500])
    with pytest.raises(BeastwrightError, match=rf"cut\.{kind}"):
        read_creature(f"cut.{kind}")


@pytest.mark.slow
@pytest.mark.usefixtures("small_textures")
def test_a_usdz_has_one_clip_and_its_textures_and_passes_every_check(exported):
    path, rest, posed = exported(load_archetype("wolf"), format="usdz", clips=[CLIP, "walk"], subdivide=0)
    stage = Usd.Stage.Open(str(path))
    assert usd_problems(stage) == []
    with zipfile.ZipFile(path) as archive:
        assert [Path(name).suffix for name in archive.namelist()][:3] == [".usdc", ".png", ".png"]
    assert [prim.GetName() for prim in stage.Traverse() if prim.IsA(UsdSkel.Animation)] == [CLIP]
    assert error(rest, posed, *usd_plays(path)) < 1e-3
