"""Presets by the rules of the programs that they are for, and what clips bring into an export."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import trimesh
from pxr import Gf, Usd, UsdGeom, UsdSkel
from scipy.spatial.transform import Rotation

from beastwright.core import BeastwrightError, Pool, load_archetype, save_creature
from beastwright.core.anatomy.build import build_body
from beastwright.core.animation import Animation, Clip
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.animation.bake_motion import keyed
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.binding.binding import open_bound
from beastwright.rig.binding.recover_from_export import recover_bound
from beastwright.rig.export_options import PRESETS
from beastwright.rig.motion.clip_catalogue import UNIVERSAL_CLIPS
from beastwright.rig.physics import PhysicsOptions, simulate
from beastwright.rig.rigged_body import RiggedBody
from tests.support.creatures import stylised
from tests.support.pools import bound_to
from tests.support.readers import Glb, khronos_problems

WOLF = stylised("wolf")
BOX = (-1.5, 0.25, 0.5, 0.4, 0.5, 0.6)
CORNERS = np.array([(-1.7, 0, 0.2), (-1.3, 0.5, 0.8)])


def quick(preset, **changes):
    return replace(PRESETS[preset].options, geometry="proxy", texture=False, max_triangles=None, **changes)


def maya_curves(path):
    """Times, and Euler angles (times, joints, 3) in degrees, by the calls that maya-usd's importer makes."""
    stage = Usd.Stage.Open(str(path))
    query = UsdSkel.Cache().GetSkelQuery(UsdSkel.Skeleton(stage.GetDefaultPrim().GetChild("Skeleton")))
    times, axes = query.GetAnimQuery().GetJointTransformTimeSamples(), (Gf.Vec3d(*row) for row in np.eye(3)[::-1])
    z, y, x = axes
    decomposed = cache(lambda matrix: tuple(matrix.ExtractRotation().Decompose(z, y, x)))
    angles = [[*map(decomposed, query.ComputeJointLocalTransforms(t))] for t in times]
    return np.array(times), np.array(angles)[..., ::-1]


def largest_played_step(times, angles):
    """The most degrees that a joint turns in a tenth of a frame, when straight lines join its Euler angles."""
    between = np.arange(0, times[-1], 0.1)
    between = between[np.diff(times)[np.searchsorted(times, between, "right") - 1] > 1 / 256]  # A wrap is that short.
    played = np.array([np.interp(between, times, curve) for curve in angles.reshape(len(times), -1).T]).T
    before, after = (
        Rotation.from_euler("xyz", each.reshape(-1, 3), degrees=True) for each in (played[:-1], played[1:])
    )
    return np.degrees((before.inv() * after).magnitude()).max()


def skinned_metres(path, frame):
    stage, cache = Usd.Stage.Open(str(path)), UsdSkel.Cache()
    root = UsdSkel.Root(stage.GetDefaultPrim())
    cache.Populate(root, Usd.PrimDefaultPredicate)
    [binding] = cache.ComputeSkelBindings(root, Usd.PrimDefaultPredicate)
    [skinning] = binding.GetSkinningTargets()
    points = UsdGeom.Mesh(skinning.GetPrim()).GetPointsAttr().Get()
    skinning.ComputeSkinnedPoints(cache.GetSkelQuery(binding.GetSkeleton()).ComputeSkinningTransforms(frame), points)
    return np.array(points) * UsdGeom.GetStageMetersPerUnit(stage)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dragon", "ape", "spider", "serpent"])
def test_no_euler_curve_jumps_in_maya(name, tmp_path):
    done = export_creature(load_archetype(name), tmp_path, quick("maya"))
    assert len(done.clips) >= len(UNIVERSAL_CLIPS)
    for clip in done.clips:
        times, angles = maya_curves(done.path.with_suffix(f".{clip}.usd"))
        if clip == "death":  # A body that rolls over has to wrap its angles.
            assert largest_played_step(times, angles) < 20
        else:
            assert np.abs(np.diff(angles, axis=0)).max() < 90, clip


def test_maya_gets_centimetres_and_the_skin_moves_as_it_does_in_houdini(tmp_path):
    maya, houdini = (
        export_creature(WOLF, tmp_path / preset, quick(preset, clips=["run"], root_motion=True)).path
        for preset in ("maya", "houdini")
    )
    assert [UsdGeom.GetStageMetersPerUnit(Usd.Stage.Open(str(path))) for path in (maya, houdini)] == [0.01, 1]
    assert np.abs(skinned_metres(maya, 7) - skinned_metres(houdini, 7)).max() < 1e-5
    assert read_creature(maya) == WOLF


def test_a_spin_does_not_swing_back_between_frames_in_maya(tmp_path):
    spin = Clip({0: {}, 20: {"root_turn": (0, 6.2, 0)}}, 20)
    creature = replace(WOLF, animation=Animation(clips={"spin": spin}))
    times, angles = maya_curves(export_creature(creature, tmp_path, quick("maya", clips=["spin"])).path)
    assert largest_played_step(times, angles) < 6


def in_godot(name):
    """A clip's name there, and whether it loops."""
    name = re.sub(r'[.:@/"%,\[]', "_", name)
    loops = name.lower().startswith(("loop", "cycle")) or name.lower().endswith(("loop", "cycle"))
    for word in ("loop_mode", "loop", "cycle"):
        name, count = re.subn(rf"(?i)\${word}|[-_]{word}(?=[\d\s_]*$)", "", name)
        loops = loops or count > 0
    return name, loops


def test_in_godot_no_clips_share_a_name_and_only_loops_loop(tmp_path):
    once, loop = Clip({0: {}}, 2), Clip({0: {}}, 2, loop=True)
    clips = dict.fromkeys(
        ["walk", "walk_clip", "bicycle", "Loopy", "hop-Loop 2", "a$loop b", "RESET", "a.b", "a:b"], once
    )
    clips |= dict.fromkeys(["jump", "run_cycle", "nod"], loop)
    creature = replace(WOLF, name="Big$noimp_col", animation=Animation(None, {"nod": {}}, clips))
    done = export_creature(creature, tmp_path, quick("godot"))
    glb = Glb(done.path)
    there = dict(map(in_godot, glb.clips))
    assert tuple(glb.clips) == done.clips
    assert len(there) == len(UNIVERSAL_CLIPS) + len(clips) + 1
    assert "RESET" not in there
    generated = {name.removesuffix("_loop") for name in UNIVERSAL_CLIPS if name.endswith("_loop")}
    assert {name for name in there if there[name]} == {*generated, "jump_clip", "run_cycle_clip", "nod"}
    names = [item["name"] for kind in ("nodes", "meshes", "materials") for item in glb.json[kind]]
    assert not any("$" in name or name.endswith("_col") for name in names)
    assert read_creature(done.path) == creature


def test_a_usd_prim_is_spelled_from_a_name_in_any_script(tmp_path):
    creature = replace(WOLF, name="Волк 🐉", animation=Animation(poses={"竜": {}}))
    stage = Usd.Stage.Open(str(export_creature(creature, tmp_path, quick("houdini", clips=["竜"])).path))
    assert stage.GetDefaultPrim().GetMetadata("displayName") == "Волк 🐉"
    assert stage.GetPrimAtPath("/Volk_dragon/Skeleton/Long").GetMetadata("displayName") == "竜"


@pytest.mark.parametrize(("name", "clip"), [("dragon", "fly_loop"), ("crocodile", "swim_loop")])
def test_only_root_motion_lifts_a_flier_or_a_swimmer(name, clip):
    creature = load_archetype(name)
    body = build_body(creature.genome)
    skeleton = RiggedBody(body).skeleton
    clip_generator = RiggedBody(body).clip_generator
    baked = simulate(creature, "follow_through", PhysicsOptions(clip=clip, seconds=0.5)).animation.clips
    clip_library = ClipLibrary(clip_generator, Animation(clips={"edited": keyed(clip_generator.clip(clip)), **baked}))
    for each in (clip, "edited_loop", "follow_through"):
        still, going = (clip_library.sample(each, moving).world_pose.positions[..., 1] for moving in (False, True))
        altitude = going[0, 0]
        assert altitude > 0.25 and np.allclose(going, still + altitude, atol=1e-5)
        assert abs(still[:, 1].mean() - skeleton.positions[1, 1]) < 0.2 * altitude


def test_a_bake_keeps_its_obstacles_for_a_later_export(tmp_path):
    with Pool(tmp_path / "a.pool", create=True) as pool:
        pool.add_generation([simulate(WOLF, "ragdoll", PhysicsOptions(seconds=0.2, obstacles=[BOX]))])
        save_creature(pool.creature(1), "a.creature")
    creature = read_creature("a.creature")
    path = export_creature(
        creature, tmp_path, ExportOptions(texture=False, geometry="proxy", clips=["ragdoll", "walk"])
    ).path
    assert khronos_problems([path]) == {} and read_creature(path) == creature
    assert trimesh.load_scene(path).geometry["ragdoll_obstacles"].bounds == pytest.approx(CORNERS, abs=1e-5)
    glb = Glb(path)
    assert all(kind != "scale" for clip in ("ragdoll", "walk_loop") for _, kind in glb.tracks(clip))
    assert "ragdoll_obstacles" not in trimesh.load_scene(path).graph.nodes_geometry
    assert b'{"name":"ragdoll_obstacles","nodes":[%d]}' % (len(glb.nodes) - 1) in path.read_bytes()
    alone = export_creature(
        creature, tmp_path / "alone", ExportOptions(texture=False, geometry="proxy", clips=["ragdoll"])
    ).path
    assert "ragdoll_obstacles" in trimesh.load_scene(alone).graph.nodes_geometry

    for clips in (["ragdoll", "walk"], ["walk", "ragdoll"]):
        path = export_creature(creature, tmp_path / clips[0], quick("maya", clips=clips)).path
        falling, walking = (Usd.Stage.Open(str(path.with_suffix(f".{n}.usd"))) for n in ("ragdoll", "walk_loop"))
        extent = UsdGeom.Mesh(falling.GetPrimAtPath("/Wolf/Obstacles")).GetExtentAttr().Get()
        assert np.array(extent) == pytest.approx(100 * CORNERS, abs=1e-3)
        assert "Obstacles" not in [prim.GetName() for prim in walking.Traverse()]


def test_obstacles_pass_by_a_creature_that_walks_on_the_spot(tmp_path):
    creature = simulate(WOLF, "track", PhysicsOptions(seconds=0.5, obstacles=[BOX]))
    options = ExportOptions(geometry="proxy", texture=False, clips=["track"])
    still, going = (
        Glb(export_creature(creature, tmp_path / str(moving), replace(options, root_motion=moving)).path)
        for moving in (False, True)
    )
    key = len(still.nodes) - 1, "translation"
    gained = going.tracks("track")[0, "translation"][1][-1] - still.tracks("track")[0, "translation"][1][-1]
    assert gained[2] > 0.2 and key not in going.tracks("track")
    assert still.tracks("track")[key][1][-1] == pytest.approx(-gained, abs=1e-5)


@pytest.mark.parametrize("obstacles", ["stairs", [[1, 2, 3]], [[0, 0, 0, 1, -1, 1]]])
def test_mangled_obstacles_are_named(obstacles):
    with pytest.raises(BeastwrightError, match=r'"obstacles" in the clip .* must be a list'):
        Animation.from_fields({"clips": {"a": {"keys": {"0": {}}, "obstacles": obstacles}}})


def test_obstacles_are_not_taken_for_part_of_a_bound_mesh(tmp_path):
    _, bound = bound_to(WOLF, tmp_path / "sculpt.obj")
    creature = replace(simulate(WOLF, "ragdoll", PhysicsOptions(seconds=0.2, obstacles=[BOX])), bound=bound)
    done = export_creature(creature, tmp_path, ExportOptions(geometry="mesh", clips=["ragdoll"]))
    assert len(open_bound(recover_bound(done.path, WOLF.genome), WOLF.genome).placed.faces) == done.triangles
