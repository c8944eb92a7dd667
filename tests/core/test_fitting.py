import itertools
import time
from pathlib import Path

import numpy as np
import pytest
import trimesh

from beastwright.app.cli import main
from beastwright.app.tasks.process_pool import start_workers
from beastwright.core import breed, load_creature
from beastwright.core.fitting import search
from beastwright.core.fitting.search import fit, target_of
from beastwright.core.mesh_asset.import_options import Axes, ImportOptions
from beastwright.rig.importers.read_mesh import read_solid
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import edited, rng
from tests.support.readers import Glb
from tests.support.sculpts import silhouette_overlap, stretched, write_obj
from tests.support.strides import skinned_frames


@pytest.mark.slow
def test_fit_and_then_bind_rigs_an_animal_from_elsewhere(capsys, monkeypatch):
    monkeypatch.setattr(search, "_ROUNDS", ((5, 1), (3, 1), (1, 2), (1, 1)))  # as many steps, on fewer starts
    changes = {"neck.length": 2.4, "torso.girth": 0.27, "leg.0.length": 0.6, "leg.1.length": 0.65, "tail.pitch": 0.5}
    stranger = build_skinned_mesh(edited("wolf", changes).genome).mesh
    write_obj(Path("it.obj"), 100 * stranger.positions @ Axes("+z", "+x").matrix + 55, stranger.faces)
    assert main(["fit", "it.obj", "--out", "Stranger.creature"]) == 0
    said = capsys.readouterr().err.splitlines()
    assert int(said[-2].partition("%")[0]) > int(said[0].partition("%")[0]) + 10 and "+z up, facing +x" in said[-1]
    creature = load_creature("Stranger.creature")
    assert silhouette_overlap(stranger, build_skinned_mesh(creature.genome).mesh) > 0.8
    assert abs(creature.genome.genes()["size"] - 1.7) < 0.1 and len(list(breed([creature], rng(), 3))) == 3
    assert main(["bind", "Stranger.creature", "it.obj", "--clips", "walk", "--out", "it.glb"]) == 0
    glb = Glb("it.glb")
    frames = skinned_frames(glb, "walk_loop", every=3)[1]
    assert stretched(glb.attribute("POSITION"), frames, stranger.faces) < 0.02
    assert np.ptp(frames[:, stranger.positions[:, 1] < 0.02, 2], axis=0).min() > 0.1  # every foot steps


@pytest.mark.slow
def test_the_result_depends_on_neither_the_clock_nor_how_the_work_is_shared(monkeypatch):
    monkeypatch.setattr(search, "_ROUNDS", ((3, 1), (2, 1), (1, 6)))  # as many steps, with one slow one
    monkeypatch.setattr(search, "_FINE_ROUNDS", 1)
    trimesh.creation.box((1, 1, 6)).export("log.stl")
    import_options = ImportOptions(up="+y", facing="+z")
    target = target_of(read_solid("log.stl"), import_options)
    with start_workers(2) as workers:
        shared = [match.genome for match in fit(target, import_options, workers.map, "serpent")]
    monkeypatch.setattr(time, "monotonic", itertools.count(time.monotonic(), 60).__next__)
    assert [match.genome for match in fit(target, import_options, archetype="serpent")] == shared and len(
        shared
    ) == search.STEPS


@pytest.mark.slow
def test_even_a_flat_square_gets_a_first_match(monkeypatch):
    monkeypatch.setattr(search, "ARCHETYPES", ["bat", "fish", "ogre", "serpent", "wolf"])
    trimesh.Trimesh([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], [(0, 1, 2), (0, 2, 3)]).export("flat.stl")
    match = next(fit(target_of(read_solid("flat.stl"), ImportOptions()), ImportOptions()))
    assert 0 <= match.overlap < 0.5
