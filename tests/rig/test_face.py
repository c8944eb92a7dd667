"""Faces: their morph targets, joints and expressions, how clips move them, and how they are exported."""

import json
from functools import cache

import numpy as np
import pytest
import trimesh
from pxr import Usd, UsdSkel
from scipy.spatial import KDTree

from beastwright.app.cli import main
from beastwright.core import Genome, load_archetype, save_creature
from beastwright.core.anatomy.facial_features import eye_axes
from beastwright.core.anatomy.geometry.primitives import Material
from beastwright.core.animation import FRAME_RATE, Animation
from beastwright.core.skin.cage.builder import MATERIAL, Surface
from beastwright.core.skin.morphs.eyes import seated_eyes
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.animation.retargeting import transferred
from beastwright.rig.controls import editing
from beastwright.rig.controls.expressions import with_expression
from beastwright.rig.motion.clip_catalogue import GENERATED
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.facial_motion import animate_face
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import edited
from tests.support.odd_bodies import creature_named
from tests.support.readers import HERE, Glb, khronos_problems, run_blender, usd_problems
from tests.support.rigs import rig_of, valued

TWELVE = {
    "blink_L", "blink_R", "eyes_wide", "squint", "brow_up", "brow_down", "snarl", "smile", "frown", "nostrils_flare",
    "cheeks_puff", "breathe",
}  # fmt: skip
WOLF = load_archetype("wolf")
GRIMACE = {"blink_L": [1], "snarl": [0.8], "eyes_turn": [0.2, -0.4, 0], "tongue_out": [1], "tongue_turn": [0.6, 0.4, 0]}


@cache
def built(name):
    creature = creature_named(name)
    return rig_of(creature), build_skinned_mesh(creature.genome)


def first_seen(mesh, origins, way):
    """The triangle that each of some parallel rays meets first, or -1."""
    flat = np.linalg.svd(way[None])[2][1:].T
    corners, points = (mesh.positions @ flat @ (1, 1j))[mesh.faces.T], origins @ flat @ (1, 1j)
    gaps = np.abs(corners[0] - points.mean()) - np.abs(corners - corners[0]).max(axis=0)
    near = np.flatnonzero(gaps < np.abs(points - points.mean()).max())
    a, b, c = corners[:, None, near] - points[:, None]
    areas = np.stack([(b.conj() * c).imag, (c.conj() * a).imag, (a.conj() * b).imag], axis=-1)
    depths = (areas * (mesh.positions @ way)[mesh.faces[near]]).sum(axis=-1) / (areas.sum(axis=-1) + 1e-30)
    depths[~((areas > 0).all(axis=-1) | (areas < 0).all(axis=-1))] = np.inf
    return np.where(np.isfinite(depths.min(axis=1)), near[depths.argmin(axis=1)], -1)


def disc(centre, radius, across, up):
    spiral = np.sqrt(np.linspace(0, 1, 150)) * np.exp(2.4j * np.arange(150))
    return centre + radius * (np.outer(spiral.real, across) + np.outer(spiral.imag, up))


def eyeball_showing(skin, pose):
    """How much of each eye shows, from a little above on one side and below on the other."""
    mesh, surfaces = skin.with_face_of(pose).mesh, skin.cage.surfaces(skin.level).repeat(2)
    showing = {}
    for key, eye in seated_eyes(skin.cage.quads).items():
        (left, up, gaze), seen = eye_axes(eye.tube), []
        for aside in (left + up, -left - up):
            way = -(gaze + 0.3 * aside) / np.linalg.norm(gaze + 0.3 * aside)
            hits = first_seen(mesh, disc(eye.tube.globe, eye.tube.radii.max(), left, up), way)
            own = (
                np.linalg.norm(mesh.positions[mesh.faces[hits, 0]] - eye.tube.globe, axis=1)
                < 1.1 * eye.tube.radii.max()
            )
            seen.append(np.mean((hits >= 0) & own & (surfaces[hits] == Surface.EYES)))
        showing[key] = np.mean(seen)
    return np.array(list(showing.values()))


def test_a_frill_on_the_head_flares_and_folds():
    genome = edited("raptor", {"head.plume.count": 1, "head.plume.style": "frill"}).genome
    assert {"frill_flare", "frill_fold"} <= set(build_rigged_body(genome).control_rig.index)


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("wolf", TWELVE, {"beak_lift", "mandibles_open"}),
        ("bird", {"beak_lift", "blink_L"}, {"snarl", "nostrils_flare"}),
        ("spider", {"mandibles_open", "mandibles_close"}, {"blink_L", "brow_up"}),
        ("hydra", TWELVE | {"head_b_L_blink_R", "head_c_R_snarl"}, {"head_b_L_breathe"}),
        ("no head", {"breathe"}, TWELVE - {"breathe"}),
    ],
)
def test_info_lists_the_morph_targets_that_a_face_has_features_for(name, has, lacks, capsys):
    save_creature(creature_named(name), "a.creature")
    assert main(["info", "a.creature", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert has <= set(facts["morphs"]) <= {control["name"] for control in facts["controls"]} - lacks


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wolf", "crab"])
def test_lids_shut_wholly_and_one_at_a_time(name):
    rig, skin = built(name)
    open_, wide, squint, wink, shut = (
        eyeball_showing(skin, rig.world_pose(valued(rig, **dict.fromkeys(names, 1))))
        for names in ([], ["eyes_wide"], ["squint"], ["blink_R"], ["blink_L", "blink_R"])
    )
    assert (wide > open_).all() and (open_ > 1.5 * squint).all() and squint.min() > 0
    assert not shut.any() and wink.tolist() == [open_[0], 0]


@pytest.mark.slow
def test_a_snarl_bares_the_teeth_and_a_breath_swells_the_ribs():
    rig, skin = built("wolf")
    teeth = skin.subdivision.linear @ (skin.cage.quads.table[:, MATERIAL] == Material.TOOTH) > 0.5
    values = rig.rest_values + valued(rig, snarl=1, breathe=1)
    rest, posed = (skin.posed(rig.world_pose(each)) for each in (rig.rest_values, values))
    rays = disc(rest.positions[teeth].mean(axis=0), np.ptp(rest.positions[teeth, 2]) / 2, (0, 0, 1), (0, 0.5, 0))
    hidden, bared = (
        teeth[mesh.faces[first_seen(mesh, rays, np.array([-1.0, 0, 0])), 0]].sum() for mesh in (rest, posed)
    )
    assert bared > 4 * hidden + 10
    before, after = (np.abs(mesh.positions[mesh.owners == 0, 0]).mean() for mesh in (rest, posed))
    assert 1.02 < after / before < 1.1 and posed.positions[:, 1].min() > -1e-6


def test_a_further_heads_face_mirrors_and_stays_with_its_head():
    hydra = load_archetype("hydra")
    rig = rig_of(hydra)
    assert np.array_equal(editing.flipped(rig, valued(rig, head_b_L_blink_R=1)), valued(rig, head_b_R_blink_L=1))
    angry = with_expression(rig, rig.rest_values, "angry", "head_b_L")
    moved = {rig.controls[control].name for control in np.flatnonzero((angry != rig.rest_values).any(axis=1))}
    assert {"head_b_L_snarl", "jaw_b_L"} <= moved and not moved & {"snarl", "jaw", "head_b_R_snarl"}
    pose = {"snarl": (1.0,), "head_b_L_blink_R": (1.0,)}
    assert transferred(Animation(pose), hydra.genome, hydra.genome).pose == pose
    assert transferred(Animation(pose), hydra.genome, WOLF.genome).pose == {"snarl": (1.0,)}


@pytest.mark.parametrize(("frames", "samples"), [(11, 20), (47, 20), (120, 20), (37, 64)])
def test_every_clip_blinks_shut_glances_and_breathes_on_its_frames(frames, samples):
    metrics = build_rigged_body(WOLF.genome).clip_generator.metrics
    index, played = metrics.rig.index, {}
    for name in GENERATED:
        curves = ControlCurves(metrics, frames / FRAME_RATE, samples, name.endswith("_loop"))
        animate_face(curves, name)
        values = played[name] = ProceduralClip(curves, name).at(np.arange(frames + 1) / FRAME_RATE)
        blink, breath, eyes = (values[:, index[control]] for control in ("blink_R", "breathe", "eyes_turn"))
        short = name.endswith("_loop") and name != "sleep_loop" and frames < 27
        assert 0.3 < blink.max() < 0.9 if short else blink.max() > 0.97, name
        assert (blink[:, 0].min() < 0.4) == (name != "sleep_loop"), name
        assert np.ptp(breath[:, 0]) > 0.3 and np.ptp(eyes, axis=0).max() > 0.02, name
    assert played["roar"][:, index["snarl"], 0].max() > 0.95 and not played["idle_loop"][:, index["snarl"]].any()
    assert played["death"][-1, [index["blink_L"], index["breathe"]], 0] == pytest.approx([1, 0])
    assert played["lie_down"][-1] == pytest.approx(played["sleep_loop"][0])


def exported(folder, **options):
    settings = {"texture": False, "clips": [], "controls": GRIMACE} | options
    return export_creature(WOLF, folder, ExportOptions(**settings)).path


@pytest.mark.slow
def test_blender_and_a_static_export_have_the_face_that_we_do(tmp_path):
    rig, skin = built("wolf")
    ours, size = skin.posed(rig.world_pose(valued(rig, **GRIMACE))).positions, np.ptp(skin.mesh.positions, axis=0).max()
    run_blender(HERE / "blender_play.py", exported(tmp_path), 0, tmp_path / "out.npz")
    theirs = np.load(tmp_path / "out.npz")
    assert {"eye_L", "eye_R", "tongue_1", "tongue_2"} <= set(theirs["names"])
    assert np.abs(ours - skin.mesh.positions).max() > 0.01 * size
    assert np.abs(theirs["posed"] - ours[KDTree(skin.mesh.positions).query(theirs["rest"])[1]]).max() < 1e-4 * size
    still = trimesh.load(exported(tmp_path, static=True), force="mesh").vertices
    assert KDTree(still).query(ours)[0].max() < 1e-4 * size


@pytest.mark.slow
def test_every_level_of_detail_has_the_morph_targets_and_their_keys(tmp_path):
    options = {"clips": ["roar"], "controls": {}, "lods": 2, "subdivide": 0, "max_joints": 30}
    glb, names = Glb(path := exported(tmp_path, **options)), rig_of(WOLF).face.morphs
    assert khronos_problems([path]) == {}
    assert [mesh["extras"]["targetNames"] for mesh in glb.json["meshes"]] == [names] * 2
    weights, again = (keys for (_, kind), (_, keys) in glb.tracks("roar").items() if kind == "weights")
    assert weights[:, names.index("snarl")].max() > 0.95 and np.array_equal(weights, again)
    stage = Usd.Stage.Open(str(exported(tmp_path, format="usd", **options)))
    stage.GetDefaultPrim().GetVariantSet("LOD").SetVariantSelection("LOD1")
    mesh, animation = (stage.GetDefaultPrim().GetPrimAtPath(path) for path in ("Wolf_LOD1", "Skeleton/roar"))
    shapes = [stage.GetPrimAtPath(path) for path in UsdSkel.BindingAPI(mesh).GetBlendShapeTargetsRel().GetTargets()]
    assert usd_problems(stage) == [] and [shape.GetName() for shape in shapes] == names
    keys = UsdSkel.Animation(animation).GetBlendShapeWeightsAttr()
    assert np.allclose([keys.Get(frame) for frame in range(len(weights))], weights)


def test_a_belly_and_a_frill_lag_behind_a_running_body():
    def run(genes):
        generator = build_rigged_body(Genome.from_genes(WOLF.genome.genes() | genes)).clip_generator
        return generator.clip("run_loop").curves

    curves = run({"neck.frill.count": 1})
    height, belly, frill = curves["body"][:, 1], curves["belly_lift"][:, 0], curves["frill_fold"][:, 0]
    assert np.ptp(belly) > 0.25 and np.ptp(frill) > 0.2
    assert np.corrcoef(belly, np.roll(height, -1) - np.roll(height, 1))[0, 1] < -0.3  # It is high while the body drops.
    assert not run({"coat.covering": "stone"})["belly_lift"].any()

    rig, skin = built("wolf")
    moves = (
        skin.posed(rig.world_pose(valued(rig, belly_lift=1))).positions
        - skin.posed(rig.world_pose(valued(rig))).positions
    )
    torso = skin.mesh.positions[skin.mesh.owners == 0, 1]
    assert moves[:, 1].min() > -1e-6 and skin.mesh.positions[moves[:, 1].argmax(), 1] < np.percentile(torso, 25)
