import itertools
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from beastwright.app.cli import main
from beastwright.app.tasks.process_pool import start_workers
from beastwright.core import breed, load_archetype, load_creature
from beastwright.core.anatomy.census import census
from beastwright.core.mesh_asset.import_options import Axes
from beastwright.rig.animation.poses import from_pose, to_pose
from beastwright.rig.fitting.carriage import with_carriage
from beastwright.rig.fitting.extremities import extremities_of
from beastwright.rig.fitting.gene_slopes import open_genes
from beastwright.rig.fitting.match import SCULPT_POSE, STEPS
from beastwright.rig.fitting.pose_values import values_of
from beastwright.rig.fitting.search import fit
from beastwright.rig.fitting.starts import Start, candidate_of
from beastwright.rig.fitting.surface import outside_of
from beastwright.rig.fitting.target import upright_target
from beastwright.rig.motion.stock_poses import stock_pose
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import edited, rng
from tests.support.fits import quick_fits
from tests.support.pose_refinement import refine_pose
from tests.support.readers import Glb
from tests.support.sculpts import silhouette_overlap, stretched, write_obj
from tests.support.strides import skinned_frames


def in_pose(genome, name):
    rigged = build_rigged_body(genome)
    pose = rigged.control_rig.world_pose(stock_pose(rigged.clip_generator, name))
    return rigged, pose, build_skinned_mesh(genome, draft=True).posed(pose)


def bottom_of(mesh):
    low, high = mesh.positions.min(axis=0), mesh.positions.max(axis=0)
    return (low + high) / 2 * (1, 0, 1) + low * (0, 1, 0)


@pytest.mark.slow
def test_a_sitting_cat_is_fitted_in_its_pose_and_then_stands_and_walks(capsys, monkeypatch):
    quick_fits(monkeypatch, "cat", "ape", "raptor")
    rigged, pose, sitting = in_pose(edited("panther", {"size": 1.7, "neck.length": 1.3}).genome, "sitting")
    write_obj(Path("it.obj"), 100 * sitting.positions @ Axes("+z", "+x").matrix + 55, sitting.faces)
    assert main(["fit", "it.obj", "--out", "Stranger.creature", "--jobs", "1"]) == 0
    said = capsys.readouterr().err.splitlines()
    assert said[-3].endswith("from the cat, 4 legs") and "+z up, facing +x" in said[-2]
    creature = load_creature("Stranger.creature")
    rig = build_rigged_body(creature.genome).control_rig
    found = rig.world_pose(from_pose(rig, creature.animation.poses[SCULPT_POSE]))
    fitted = build_skinned_mesh(creature.genome, draft=True).posed(found)
    assert silhouette_overlap(sitting, fitted) > 0.85
    toes = [rig.skeleton.chains[f"leg{pair}_L"][-1] for pair in (1, 2)]
    assert found.positions[toes, 2].mean() == pytest.approx(rig.skeleton.positions[toes, 2].mean(), abs=0.02)
    truth = pose.positions + bottom_of(fitted) * (1, 0, 1) - bottom_of(sitting)
    for joint in ("head", "leg1_shin_L", "leg1_foot_R", "leg2_fore_L", "leg2_foot_R", "tail_tip"):
        gap = found.positions[rig.skeleton.names.index(joint)] - truth[rigged.skeleton.names.index(joint)]
        assert np.linalg.norm(gap) < 0.1, joint
    hips, shoulders = rig.skeleton.positions[rig.skeleton.chains["spine"]][[0, -1], 1]
    assert 0.8 < hips / shoulders < 1.25 and creature.animation.pose is None
    assert len(list(breed([creature], rng(), 3))) == 3
    assert main(["bind", "Stranger.creature", "it.obj", "--clips", "walk", "--no-texture", "--out", "it.glb"]) == 0
    glb = Glb("it.glb")
    rest, frames = glb.attribute("POSITION"), skinned_frames(glb, "walk_loop", every=3)[1]
    assert stretched(rest, frames, glb.faces) < 0.02
    assert np.ptp(frames[:, rest[:, 1] < 0.02, 2], axis=0).min() > 0.1  # every foot steps


@pytest.mark.slow
@pytest.mark.parametrize(
    ("archetype", "changes", "tried", "wanted"),
    [
        ("fox", {"head.symmetry": "mirror"}, ["cat", "ape"], {"head": 2, "leg": 4, "wing": 0}),
        ("dragon", {"wing.0.lift": 0.1, "wing.0.length": 1.9}, ["wyvern", "dragon"], {"head": 1, "leg": 4, "wing": 2}),
        ("beetle", {}, ["spider"], {"leg": 6}),
    ],
)
def test_the_part_tree_is_that_of_the_mesh(monkeypatch, archetype, changes, tried, wanted):
    quick_fits(monkeypatch, *tried)
    mesh = build_skinned_mesh(edited(archetype, changes).genome, draft=True).mesh
    _, match = itertools.islice(fit(upright_target(mesh.positions, mesh.faces)), 2)
    assert {part: census(match.genome.root)[part] for part in wanted} == wanted


@pytest.mark.slow
def test_the_result_depends_on_neither_the_clock_nor_how_the_work_is_shared(monkeypatch):
    monkeypatch.setattr("beastwright.rig.fitting.search._DECORATED", (0, 0))
    log = trimesh.creation.box((1, 1, 6))
    target = upright_target(log.vertices, log.faces)
    with start_workers(2) as workers:
        shared = [match[:4] for match in fit(target, workers.map, "serpent")]
    monkeypatch.setattr(time, "monotonic", itertools.count(time.monotonic(), 60).__next__)
    assert [match[:4] for match in fit(target, archetype="serpent")] == shared and len(shared) == STEPS


def test_a_head_that_is_level_on_a_bowing_trunk_is_not_carried_raised():
    cat = candidate_of(Start("cat"))
    bowing = with_carriage(replace(cat, angles={("body_turn", 0): 0.6, ("head_turn", 0): -0.6}))
    assert bowing.genes == cat.genes
    assert not {"head.pitch", "neck.pitch", "tail.pitch", "torso.arch"} & set(open_genes(bowing, fine=True))
    level = with_carriage(replace(cat, angles={("head_turn", 0): -0.3}))
    assert level.genes["head.pitch"] == pytest.approx(cat.genes["head.pitch"] + 0.3, abs=0.02)


def test_even_a_flat_square_gets_a_first_match(monkeypatch):
    quick_fits(monkeypatch, "bat", "serpent")
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], float)
    assert 0 <= next(fit(upright_target(corners, np.array([(0, 1, 2), (0, 2, 3)])))).overlap < 0.5


def test_an_open_inside_out_mesh_of_several_shells_has_one_outside_and_its_limbs():
    ball, rod = trimesh.creation.icosphere(2), trimesh.creation.box((0.3, 0.3, 6))
    ball.update_faces(ball.triangles_center[:, 1] > -0.95)
    both = ball + rod
    surface, solid = outside_of(both.vertices, both.faces[:, ::-1])
    points = surface.points * surface.unit
    assert np.linalg.norm(points, axis=1).min() > 0.8
    assert ((points * surface.normals).sum(axis=1) > 0).mean() > 0.99
    tips = [each.tip[2] * surface.unit for each in extremities_of(solid) if each.prominence > 0.2]
    assert sorted(tips) == pytest.approx([-3, 3], abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("archetype", ["bird", "sauropod"])
def test_a_rough_pose_is_drawn_onto_the_mesh_and_can_be_stored(archetype):
    genome = load_archetype(archetype).genome
    rigged, wanted, mesh = in_pose(genome, "stalking")
    rig, size = rigged.control_rig, genome.root["size"]
    rough = rig.world_pose(0.6 * stock_pose(rigged.clip_generator, "stalking") + 0.4 * rig.rest_values)
    found = refine_pose(rigged.body, rigged.skeleton, rough, 1.05 * mesh.positions, mesh.faces)
    stored = rig.world_pose(from_pose(rig, to_pose(rig, values_of(rig, found.world_pose))))
    before, after = (
        np.linalg.norm(pose.positions - wanted.positions, axis=1).mean() / size for pose in (rough, stored)
    )
    assert before > 0.03 and after < 0.012 and found.scale == pytest.approx(1 / 1.05, abs=0.02)
