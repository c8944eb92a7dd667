from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import trimesh

from beastwright.core import Genome, archetype_names, load_archetype
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.geometry.transform import translation
from beastwright.core.genetics.breeding.crossover import morph
from beastwright.core.skin.build import build_cage
from beastwright.core.skin.mesh import Mesh, separate_vertices
from tests.support.creatures import edited, rng, stored, surveyed
from tests.support.soundness import body_faults, crossings, faults, mesh_faults


@pytest.fixture(scope="module")
def sample():
    """It is rolled and bred afresh, because the generator is what is under test."""
    return [creature for group in surveyed(24, seed=70).values() for creature in group]


@pytest.mark.slow
@pytest.mark.parametrize("number", range(24))
def test_a_sample_of_the_survey_is_sound(sample, number):
    assert faults(sample[number].genome) == {}


def test_no_archetype_has_a_limb_through_anything():
    assert {
        name: found for name in archetype_names() if (found := crossings(build_body(load_archetype(name).genome)))
    } == {}


@pytest.mark.slow
def test_blends_of_archetypes_are_sound():
    pairs, draws = list(combinations(archetype_names(), 2)), rng(3)
    for index in draws.permutation(len(pairs))[:12]:
        first, second = (load_archetype(name).genome.root for name in pairs[index])
        assert faults(Genome(morph(first, second, draws.uniform(0.3, 0.7)))) == {}, pairs[index]


def moved(name, chain_name, offset):
    body = build_body(load_archetype(name).genome)
    chains = tuple(c.moved(translation(np.array(offset))) if c.name == chain_name else c for c in body.chains)
    return replace(body, chains=chains)


def test_the_survey_sees_a_leg_in_its_twin():
    offset = 2 * build_body(load_archetype("wolf").genome).chains[-1].joints[-1, 0]
    assert "leg2_L in leg2_R" in crossings(moved("wolf", "leg2_L", (offset, 0, 0)))


def test_the_survey_sees_a_leg_through_a_wing():
    body = build_body(load_archetype("dragon").genome)
    panel = np.mean([body.chains[body.index[f"wing1_trailing{rib}_L"]].profile.points[5] for rib in (2, 3)], axis=0)
    offset = panel - body.chains[body.index["leg2_L"]].joints[2] + (0.02, 0.1, 0.03)
    assert "leg2_L in wing1_L" in crossings(moved("dragon", "leg2_L", offset))


@pytest.mark.slow
def test_the_survey_sees_a_floating_crest_and_a_lifted_foot():
    body = build_body(load_archetype("crocodile").genome)
    mesh = build_cage(body).subdivided(1).mesh
    lifted = mesh.positions + np.outer(mesh.parts == body.parts["crest"], (0, 1, 0))
    assert mesh_faults(body, replace(mesh, positions=lifted)) == {"floating piece": ["crest"]}
    assert "leg1_L" in body_faults(moved("wolf", "leg1_L", (0, 0.03, 0)))["off the floor"]


def test_two_solids_that_touch_along_an_edge_are_parted():
    cubes = trimesh.util.concatenate([trimesh.creation.box().apply_translation((x, x, 0)) for x in (0, 1)])
    mesh = Mesh(np.array(cubes.vertices), np.array(cubes.faces), *[None] * 5)
    welded = [
        trimesh.Trimesh(each.positions.astype(np.float32), each.faces) for each in (mesh, separate_vertices(mesh))
    ]
    assert [surface.is_watertight for surface in welded] == [False, True]


@pytest.mark.parametrize(
    ("archetype", "genes"),
    [
        ("scorpion", {"tail.symmetry": "mirror"}),
        ("wolf", {"head.tentacle.count": 1, "head.tentacle.0.symmetry": "radial", "head.tentacle.0.repeat": 7}),
        ("cerberus", {"neck.tentacle.count": 1, "neck.tentacle.0.symmetry": "radial", "neck.tentacle.0.repeat": 4}),
        ("bear", {"tentacle.count": 1, "tentacle.0.symmetry": "fan", "tentacle.0.repeat": 6, "tentacle.0.place": 0.9}),
    ],
    ids=["twin stings", "a ring on a face", "rings on three necks", "a fan over the shoulders"],
)
def test_crowded_copies_keep_out_of_each_other(archetype, genes):
    assert crossings(build_body(edited(archetype, genes).genome)) == []


@pytest.mark.parametrize("creature", stored("posed"), ids=lambda creature: creature.name)
def test_the_display_pose_moves_no_limb_into_a_near_neighbour(creature):
    assert crossings(build_body(creature.genome)) == []


def test_the_outer_heads_of_a_low_fan_stay_above_the_floor():
    genes = {"head.symmetry": "fan", "head.repeat": 5, "neck.pitch": 0.0}
    body = build_body(edited("crocodile", genes).genome)
    assert min(chain.bounds()[0][1] for chain in body.chains if chain.name.startswith(("head", "jaw"))) > 0
    assert crossings(body) == []
