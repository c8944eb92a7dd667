import numpy as np
import pytest

from beastwright.core import Creature, Genome, Ranges, archetype_names, load_archetype
from beastwright.core.anatomy.appearance import Covering
from beastwright.core.anatomy.body import ChainType, Locomotion
from beastwright.core.anatomy.build import build_body
from beastwright.core.anatomy.realism import hide_of
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.sampling.archetype_sampler import ArchetypeSampler
from beastwright.core.genetics.sampling.corrections import corrected
from beastwright.core.genetics.sampling.feature_presets import features, ideas, is_small
from beastwright.core.genetics.sampling.idea_sampler import IdeaSampler
from tests.support.creatures import edited, rng, rolled
from tests.support.soundness import faults


def root_of(name):
    return load_archetype(name).genome.root


def named(presets, name):
    return next(each for each in presets if each.name == name)


def test_there_are_fifty_archetypes_and_a_roll_can_start_from_each():
    sampler = ArchetypeSampler(Ranges(), rng())
    drawn = {id(sampler.next_archetype()) for _ in range(400)}
    ordinary = {name for name in archetype_names() if id(root_of(name)) in drawn}
    strange = {name for idea in ideas() for name in idea.archetypes}
    assert len(archetype_names()) >= 50
    assert ordinary | strange == set(archetype_names())
    assert all(oddities(root_of(name)) for name in strange)


def test_a_roll_from_a_mouse_keeps_its_size_and_its_whiskers():
    for creature in rolled(4, archetype="mouse"):
        assert creature.genome.root["size"] < 0.3 and creature.genome.root.one("head").many("whisker")


def test_a_small_animal_stays_small_and_large_headed_in_a_mix():
    sampler, cat = ArchetypeSampler(Ranges(), rng()), root_of("cat")
    for _ in range(12):
        root = corrected(sampler.hybrid(cat, 0.3), Ranges())
        assert is_small(root) and root.one("head")["size"] > 0.85 * cat.one("head")["size"]


@pytest.mark.parametrize(("feature", "suited", "unsuited"), [("tusks", "wolf", "cat"), ("gills", "turtle", "mouse")])
def test_a_feature_suits_a_size_and_a_covering(feature, suited, unsuited):
    assert [named(features(), feature).fits(root_of(name)) for name in (suited, unsuited)] == [True, False]


def test_an_invention_keeps_its_covering_and_proportions_whatever_it_replaces():
    golem, stilts, maw = (
        corrected(named(ideas(), name).on(root_of("cat"), rng()), Ranges()) for name in ("golem", "stiltwalker", "maw")
    )
    assert hide_of(golem).body is Covering.STONE
    assert stilts.many("leg")[0]["length"] == root_of("stiltwalker").many("leg")[0]["length"]
    assert maw.one("head")["size"] == root_of("maw").one("head")["size"]


def test_an_alien_is_never_an_elephant(monkeypatch):
    only = [named(ideas(), "elephant")]
    monkeypatch.setattr("beastwright.core.genetics.sampling.idea_sampler.ideas", lambda: only)
    made = (IdeaSampler(Ranges(), 1, rng()).with_ideas(root_of("wolf"), alien) for alien in (False, True))
    assert [bool(root.one("head").many("trunk")) for root in made] == [True, False]


def test_only_a_furred_face_is_rolled_with_whiskers():
    scaly = edited("cat", {"coat.covering": "scales"}).genome.root
    assert not corrected(scaly, Ranges()).one("head").many("whisker")
    assert corrected(root_of("cat"), Ranges()).one("head").many("whisker")


def test_a_skyray_floats_and_is_wider_than_its_torso_is_long():
    body = build_body(load_archetype("skyray").genome)
    tips = np.array([fin.joints[-1] for fin in body.having(ChainType.FIN)])
    assert body.locomotion is Locomotion.DRIFT and np.ptp(tips[:, 0]) > 3 * body.chains[0].profile_length


def test_a_scythe_is_held_up():
    def forearm_rise(scythe):
        body = build_body(edited("mantis", {"body.0.arm.0.hand.scythe": scythe}).genome)
        elbow, wrist = body.having(ChainType.ARM)[0].joints[1:3]
        return wrist[1] - elbow[1]

    assert forearm_rise(1) > 0 > forearm_rise(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "genes",
    [
        {"head.ear.shape": "gills", "head.plume.count": 1, "head.plume.style": "hair", "head.whisker.count": 1},
        {"head.ear.shape": "fan", "head.plume.count": 1, "head.plume.style": "disc"},
        {"fin.count": 1, "fin.0.style": "flipper", "fin.0.place": 0.5},
    ],
    ids=["gills, hair and whiskers", "fan ears and a disc", "flippers"],
)
def test_the_new_shapes_are_sound_on_another_animal(genes):
    genome = edited("wolf", genes).genome
    assert Genome.from_genes(genome.genes()) == genome and not faults(genome)


@pytest.mark.parametrize(("shape", "version"), [("floppy", 1), ("gills", 3)])
def test_a_choice_that_the_first_release_lacks_needs_the_newer_format(shape, version):
    assert Creature("A", Genome.from_genes({"head.ear.shape": shape})).to_document()["version"] == version
