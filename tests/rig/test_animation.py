"""Poses and clips: between their keys, in files, and in exports."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, Pool, load_archetype, load_creature, save_creature
from beastwright.core.anatomy.build import build_body
from beastwright.core.animation import Animation, Clip
from beastwright.rig import ExportOptions, export_creature, read_creature
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.animation.poses import ClipSampler, from_pose
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.motion.clip_catalogue import GENERATED, UNIVERSAL_CLIPS
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.physics import PhysicsOptions, simulate
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import stylised
from tests.support.readers import HERE, Glb, broken_rules, khronos_problems, run_blender
from tests.support.rigs import rig_of, valued

BOW = {"body": (0, -0.2, 0), "body_turn": (0.3, 0, 0), "tail_bend": (3, 0, 0), "jaw": (0.4,)}
SPIN = {"root": (0.5, 0, 1), "root_turn": (0, 6, 0), "leg2_L": (0, 0.3, 0.1)}
ANIMATION = Animation(
    BOW,
    {"<b>Bow & 竜": BOW, "pose": SPIN},
    {
        "Spin": Clip({0: {}, 20: SPIN}, 24),
        "Nod": Clip({3: {}, 9: BOW}, 15, loop=True),
        "odd_loop": Clip({0: {}, 4: BOW}, 4),
    },
)
WOLF = replace(stylised("wolf"), animation=ANIMATION)
RIG = rig_of(WOLF)
EXPORTED = ["pose", "Spin", "Nod_loop", "odd_loop_once", "<b>Bow & 竜", "pose 2"]


def test_a_clip_passes_through_its_keys_on_monotone_cubics():
    frames, heights = [0, 4, 10, 13, 30], [0, 0.1, 0.5, 0.5, 0.2]
    track = ClipSampler(
        RIG, Clip({frame: {"jaw": (height,)} for frame, height in zip(frames, heights, strict=True)}, 40)
    )
    times = np.linspace(0, 40, 161)
    expected = PchipInterpolator([-1, *frames, 41], [0, *heights, 0.2])(times)
    assert np.allclose(track.at(times)[:, RIG.index["jaw"], 0], expected)


def test_a_loop_runs_smoothly_through_its_seam():
    track = ClipSampler(RIG, Clip({5: {"jaw": (0.1,)}, 15: {"jaw": (0.3,)}, 25: {"jaw": (-0.3,)}}, 30, loop=True))
    start, after, before, end = track.at(np.array([0, 0.001, 29.999, 30]))[:, RIG.index["jaw"], 0]
    assert np.isclose(start, end) and after > start and np.isclose(after - start, end - before, rtol=1e-2)


def test_poses_and_clips_come_back_from_files_and_pools():
    save_creature(WOLF, "wolf.creature")
    assert load_creature("wolf.creature") == WOLF
    with Pool("p.pool", create=True) as pool:
        pool.add_generation([replace(WOLF, animation=Animation(poses={"Other": {}}))])
        pool.add_generation([WOLF, stylised("wolf"), WOLF])
        pool.documents.set_genome(2, load_archetype("horse").genome)
        pool.documents.set_animation(2, replace(ANIMATION, pose=None))
    with Pool("p.pool") as pool:
        assert [entry.name for entry in pool.entries()] == ["Wolf", "Wolf 2"]
        assert (pool.creature(2).animation.clips, pool.documents.original(2)) == (ANIMATION.clips, WOLF.genome)
    assert stylised("wolf").to_document()["version"] == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"pose": [1]}, '"pose" must be an object'),
        ({"poses": {"A": {"body": [0, float("nan"), 0]}}}, "'body' in the pose 'A' must be one or three numbers"),
        ({"poses": {"A": {}, "A ": {}}}, "differ only in spacing"),
        ({"clips": {"A": {"keys": {}}}}, "has no keys"),
        ({"clips": {"A": {"keys": {"x": {}}}}}, "must be a whole number"),
        ({"clips": {"A": {"keys": {"0": {}}, "frames": 1e9}}}, "limit of 1,800"),
        ({"poses": {str(number): {} for number in range(201)}}, "limit of 200"),
    ],
)
def test_a_spoiled_animation_is_refused_by_name(fields, cause):
    Path("bad.creature").write_text(json.dumps(WOLF.to_document() | fields))
    with pytest.raises(BeastwrightError, match=f"bad.creature: .*{cause}"):
        load_creature("bad.creature")


@pytest.mark.slow
def test_an_export_holds_every_pose_and_clip(tmp_path):
    path = export_creature(WOLF, tmp_path, ExportOptions(texture=False)).path
    glb = Glb(path)
    assert (khronos_problems([path]), broken_rules(path), read_creature(path)) == ({}, [], WOLF)
    assert list(glb.clips) == [*UNIVERSAL_CLIPS, *EXPORTED]
    for name, clip in zip(EXPORTED[1:3], ANIMATION.clips.values(), strict=False):
        times, world = glb.animated(name)
        assert np.allclose(times * 30, np.arange(clip.frames + 1), atol=1e-4)
        ours = RIG.world_pose(ClipSampler(RIG, clip).at(np.arange(clip.frames + 1.0))).positions
        assert np.allclose(world[..., :3, 3][:, list(map(glb.joint_names.index, RIG.skeleton.names))], ours, atol=1e-4)
        assert all(((turns[1:] * turns[:-1]).sum(axis=1) > 0).all() for turns in glb.rotation_keys(name))
    assert np.allclose(*glb.animated("Nod_loop")[1][[0, -1]], atol=1e-5)
    chosen = export_creature(WOLF, tmp_path, ExportOptions(texture=False, clips=["Nod"], max_joints=40)).path
    assert (list(Glb(chosen).clips), khronos_problems([chosen])) == (["Nod_loop"], {})
    head = [node["name"] for node in Glb(chosen).nodes].index("head")
    ours = RIG.world_pose(from_pose(RIG, BOW)).positions[RIG.skeleton.names.index("head")]
    assert np.allclose(Glb(chosen).animated("Nod_loop")[1][9, head, :3, 3], ours, atol=0.02)


def test_a_keyed_clip_or_pose_leaves_the_generated_clip_of_its_name_in_place(tmp_path, capsys):
    nod = Clip({0: {}, 4: BOW}, 8, loop=True)
    animation = Animation(None, {"roar": BOW}, {"walk": nod, "walk_keyed": replace(nod, frames=9), "fly": nod})
    own = ["walk_keyed 2_loop", "walk_keyed_loop", "fly_keyed_loop", "roar_keyed"]
    bird = load_archetype("bird")
    save_creature(replace(bird, animation=animation), "bird.creature")
    assert main(["info", "bird.creature", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["clips"] == [*(name for name in GENERATED if name != "swim_loop"), *own]
    options = ExportOptions(geometry="proxy", texture=False, clips=["walk", "roar", "fly"])
    plain = Glb(export_creature(bird, tmp_path / "plain", options).path)
    options = replace(options, clips=[*options.clips, *own])
    both = Glb(export_creature(load_creature("bird.creature"), tmp_path, options).path)
    for name in plain.clips:
        assert all(map(np.array_equal, both.rotation_keys(name), plain.rotation_keys(name)))
    assert [len(both.animated(name)[0]) for name in own] == [9, 10, 9, 2]


def test_a_keyed_clip_keeps_a_name_that_its_creature_has_no_generated_clip_for_and_is_listed_as_the_artists():
    animation = Animation(None, {"Walk": BOW}, {"fly": Clip({0: BOW}, 8, loop=True)})
    titles = ClipLibrary(ClipGenerator(build_body(WOLF.genome), RIG), animation).titles()
    assert [titles[name] for name in ("walk_loop", "Walk", "fly_loop")] == ["Walk", "Walk (yours)", "fly"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ANIMATION),
        ({"clips": []}, Animation()),
        ({"clips": ["walk", "Nod", "pose 2"]}, Animation(None, {"pose": SPIN}, {"Nod": ANIMATION.clips["Nod"]})),
        ({"clips": ["pose"]}, Animation(BOW)),
        ({"clips": ["pose"], "controls": {"jaw": [0.1]}}, Animation()),
        ({"controls": {"jaw": [0.1]}}, replace(ANIMATION, pose=None)),
    ],
)
def test_an_export_knows_which_poses_and_clips_it_was_asked_for(options, expected):
    assert ExportClips(WOLF, ExportOptions(**options), build_body(WOLF.genome)).animation == expected


def test_a_bake_replaces_no_clip_and_takes_no_poses_name():
    keyed = replace(WOLF, animation=Animation(None, {"ragdoll 2": BOW}, {"ragdoll": ANIMATION.clips["Spin"]}))
    baked = simulate(keyed, "ragdoll", PhysicsOptions(seconds=0.2))
    assert list(baked.animation.clips) == ["ragdoll", "ragdoll 3"]
    assert baked.animation.clips["ragdoll"] == ANIMATION.clips["Spin"]
    assert simulate(baked, "ragdoll", PhysicsOptions(seconds=0.2)) == baked


@pytest.mark.slow
def test_blender_plays_a_clip_as_we_do(tmp_path):
    clip = ANIMATION.clips["Spin"]
    path = export_creature(WOLF, tmp_path, ExportOptions(texture=False, clips=["Spin"])).path
    run_blender(HERE / "blender_play.py", path, 13, tmp_path / "out.npz")
    theirs = np.load(tmp_path / "out.npz")
    ours = RIG.world_pose(ClipSampler(RIG, clip).at(13.0)).positions
    assert np.allclose(theirs["heads"][list(map(theirs["names"].tolist().index, RIG.skeleton.names))], ours, atol=1e-3)


def test_the_command_line_lists_controls_and_poses_them(capsys):
    save_creature(WOLF, "wolf.creature")
    assert main(["info", "wolf.creature", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    targets = {control["name"]: control["joint"] for control in facts["controls"] if control["kind"] == "target"}
    assert facts["clips"] == [*UNIVERSAL_CLIPS, *EXPORTED] and targets["leg1_L"] == "leg1_foot_L"
    settings = ["--set", "leg1_L=0.02,0.1,-0.05", "--set", "body=0,-0.05,0", "--set", "jaw=90deg"]
    assert main(["export", "wolf.creature", *settings, "--clips", "none", "--geometry", "proxy", "--out", "."]) == 0
    glb = Glb("Wolf.glb")
    assert "jaw stops at its limit, 0.6" in capsys.readouterr().err
    assert set(glb.joint_names) <= set(facts["joints"])  # A proxy has no helper joints.
    moves = dict(zip(glb.joint_names, (glb.animated("pose")[1][0] - glb.world())[:, :3, 3], strict=True))
    assert list(glb.clips) == ["pose"]
    assert np.allclose(
        [moves[name] for name in ("leg1_foot_L", "leg1_foot_R", "pelvis")],
        [(0.02, 0.1, -0.05), (0, 0, 0), (0, -0.05, 0)],
        atol=1e-4,
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--set leg1_l=0,1,0", "no control 'leg1_l'. Did you mean leg1_"),
        ("--set body=1", "takes three numbers"),
        ("--set jaw=0,1,0", "takes one number"),
        ("--set body=nan,0,0", "needs one or three numbers"),
        ("--set body=0,0,0 --format obj", "OBJ cannot hold a pose"),
        ("--clips Trot", "no clip 'Trot'. Use one of idle_loop, walk_loop"),
    ],
)
def test_a_wrong_setting_is_one_line_and_writes_nothing(capsys, flags, cause):
    save_creature(WOLF, "wolf.creature")
    assert main(["export", "wolf.creature", *flags.split(), "--out", "out"]) == 1
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1 and not Path("out").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "moving"),
    [
        ("ogre", {"arm1_fk_L": 1, "arm1_fk2of2_L": (-1, 0, 0)}, "arm1"),
        ("horse", {"leg2_L": (0, 0.5, 0.3)}, "leg2"),
        ("wolf", {"jaw": 0.5}, "jaw"),
        ("panther", {"tail_bend": (5, 0, 0)}, "tail"),
        ("dragon", {"wing1_fold_L": 1}, "wing1"),
    ],
)
def test_a_strong_pose_neither_tears_the_skin_nor_drags_what_is_far_from_it(name, settings, moving):
    creature = load_archetype(name)
    skinned_mesh, rig = build_skinned_mesh(creature.genome), rig_of(creature)
    rest, posed = (
        skinned_mesh.mesh.positions,
        skinned_mesh.posed(rig.world_pose(valued(rig, **settings))).positions,
    )
    size, travel = np.ptp(rest, axis=0).max(), np.linalg.norm(posed - rest, axis=1)
    before, after = (
        np.linalg.norm(np.diff(points[skinned_mesh.mesh.faces[:, :2]], axis=1), axis=2) for points in (rest, posed)
    )
    assert travel.max() > 0.04 * size and (after > 2 * before + 2e-3 * size).mean() < 0.005
    chains = [c for c in skinned_mesh.body.chains if c.name.startswith(moving) and c.side != "_R"]
    near = [
        skinned_mesh.body.index[n] for chain in chains for n in (chain.name, chain.parent, "neck")
    ]  # the throat and the breast
    assert travel[~np.isin(skinned_mesh.mesh.owners, near)].max() < 0.01 * size
