"""Rolling and breeding that changes the body plan. Parts are counted on the built body."""

from collections import Counter
from functools import partial
from itertools import islice

import numpy as np
import pytest

from beastwright.core import Genome, Pool, Ranges, load_archetype, load_ranges
from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.analysis.feature_vector import coat_colours, feature_vector
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.breeding import restructuring
from beastwright.core.genetics.breeding.interpolation import interpolate
from beastwright.core.genetics.breeding.population import BreedingRun, generate
from beastwright.core.pool.search import Query, search
from beastwright.core.preference.guided_breeding import guided
from beastwright.core.preference.model import ChoiceRound, Evidence, learn
from tests.support.creatures import bred, rng, rolled
from tests.support.odd_bodies import creature_named

WOLF, HYDRA, CERBERUS, CENTAUR, OCTOPUS = map(load_archetype, ("wolf", "hydra", "cerberus", "centaur", "octopus"))


def chains(genome):
    return Counter(chain.role for chain in build_body(genome).chains)


def heads(creature):
    return chains(creature.genome)[ChainType.HEAD]


def outcomes(mutation, creature, most=30):
    return [Genome(root) for root in islice(mutation(creature.genome.root, rng()), most)]


def is_strange(creature):
    return bool(oddities(creature.genome.root))


def test_duplication_adds_a_head_or_a_tail_and_deletion_takes_one_away():
    gained = [chains(each) - chains(WOLF.genome) for each in outcomes(restructuring.duplicate, WOLF)]
    assert {(each[ChainType.HEAD], each[ChainType.TAIL]) for each in gained} == {(1, 0), (0, 1)}
    assert [chains(each)[ChainType.HEAD] for each in outcomes(restructuring.delete, CERBERUS)] == [2]
    assert outcomes(restructuring.delete, WOLF) == []


def test_a_moved_part_keeps_its_carrier_and_a_reparented_one_does_not():
    def carriers(genome):
        body = build_body(genome)
        return Counter((chain.role, body.chains[body.index[chain.parent]].role) for chain in body.chains[1:])

    raptor = load_archetype("raptor")
    moved, reparented = outcomes(restructuring.move, raptor), outcomes(restructuring.reparent, raptor)
    assert moved and all(each != raptor.genome and carriers(each) >= carriers(raptor.genome) for each in moved)
    assert (ChainType.ARM, ChainType.TAIL) in set().union(*map(carriers, reparented))


def test_a_change_of_symmetry_gives_a_horse_three_legs():
    changed = outcomes(restructuring.change_symmetry, load_archetype("horse"))
    assert 3 in {chains(each)[ChainType.LEG] for each in changed}


def test_forelegs_become_arms_or_wings_and_hind_legs_stay():
    counts = [chains(each) for each in outcomes(restructuring.convert, WOLF)]
    assert {(each[ChainType.LEG], each[ChainType.ARM], each[ChainType.WING]) for each in counts} == {
        (2, 2, 0),
        (2, 0, 2),
    }


def test_a_few_children_of_an_ordinary_animal_are_strange_unless_the_ranges_forbid_it():
    assert 4 <= sum(map(is_strange, bred([WOLF], 200))) <= 30
    assert not any(map(is_strange, bred([WOLF], 60, mutation=100, ranges=Ranges({"structure.oddities": (0, 0)}))))


def test_a_wolf_and_a_hydra_give_wolves_with_two_and_three_heads():
    wolfish = [c for c in bred([WOLF, HYDRA], 60, mutation=0) if c.genome.genes()["leg.0.style"] == "digitigrade"]
    assert {1, 2, 3} <= set(map(heads, wolfish))


def test_crossover_passes_on_a_part_with_all_that_it_carries():
    handed = creature_named("arm on a tail")
    hand = {key: value for key, value in handed.genome.genes().items() if key.startswith("tail.arm.")}
    children = [child.genome.genes() for child in bred([handed, load_archetype("bear")], 30, mutation=0)]
    inherited = [{key: value for key, value in each.items() if key.startswith("tail.arm.")} for each in children]
    assert hand in inherited and {} in inherited and all(each in (hand, {}) for each in inherited)


@pytest.mark.slow
def test_ranges_bound_the_number_of_heads_and_of_copies():
    ranges = Ranges({"head.count": (2, 3), "structure.copies": (3, 4)})
    first = rolled(20, ranges=ranges, wildness=0.9)
    for creature in [*first, *bred(first[:4], 20, mutation=60, ranges=ranges)]:
        genes = creature.genome.genes()
        rings = [key.removesuffix("symmetry") for key, value in genes.items() if value in ("radial", "fan")]
        assert 2 <= heads(creature) <= 3 and all(genes.get(f"{ring}repeat", 3) <= 4 for ring in rings)


def test_a_default_grid_has_a_few_strange_creatures_and_an_alien_has_one_to_three_ideas():
    assert 5 <= sum(map(is_strange, rolled(100))) <= 22
    ideas = Counter(len(oddities(each.genome.root)) for each in rolled(50, ranges=load_ranges("alien")))
    assert ideas.keys() <= {1, 2, 3} and ideas[1] + ideas[2] >= 40


def test_a_locked_head_keeps_its_number_and_a_locked_torso_its_arms():
    assert {heads(child) for child in bred([WOLF, HYDRA], 8, mutation=40, locks={"head": HYDRA})} == {5}
    for child in bred([WOLF, CENTAUR], 8, mutation=0, locks={"body": CENTAUR}):
        assert (chains(child.genome)[ChainType.TORSO], chains(child.genome)[ChainType.ARM]) == (1, 2)


@pytest.mark.parametrize("other", [HYDRA, CENTAUR, OCTOPUS], ids=lambda each: each.name)
def test_a_blend_of_two_plans_ends_at_each_and_builds_in_between(other):
    steps = [interpolate(WOLF, other, fraction, rng()) for fraction in np.linspace(0, 1, 7)]
    counts = list(map(heads, steps))
    assert steps[0].genome.genes() == pytest.approx(WOLF.genome.genes())
    assert steps[-1].genome.genes() == pytest.approx(other.genome.genes())
    assert counts == sorted(counts, reverse=other is OCTOPUS)


@pytest.mark.slow
def test_a_taste_for_more_heads_is_learned_and_bred_toward():
    grid = [
        *rolled(22, ranges=Ranges({"structure.oddities": (0, 0)})),
        HYDRA,
        CERBERUS,
        creature_named("different heads"),
    ]
    features = np.array([feature_vector(each.genome.root) for each in grid])
    taste = learn(Evidence([ChoiceRound(features, np.arange(25) >= 22)], np.zeros(0), np.zeros(0), features))
    assert "more heads" in taste.words()
    plain, steered = (
        sum(map(heads, BreedingRun([WOLF], rng(), 25, 10, Ranges(), guide=guide)))
        for guide in (None, partial(guided, lambda: taste))
    )
    assert steered > 1.15 * plain


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("three heads", {"Cerberus"}),
        ("headless tentacles", {"Octopus", "Floater"}),
        ("3 legs radial", {"Tripod"}),
        ("eye stalks with a gas bladder", {"Floater"}),
        ("two torsos with arms", {"Centaur"}),
        ("segmented", {"Centipede"}),
        ("ordinary", {"Wolf"}),
        ("eyeless", {"Made"}),
    ],
)
def test_search_finds_body_plans(words, names):
    kinds = ("wolf", "cerberus", "octopus", "floater", "tripod", "centaur", "centipede")
    with Pool("plans.pool", create=True) as pool:
        pool.additions.adopt([*map(load_archetype, kinds), creature_named("no eyes")])
        assert {entry.name for entry in search(pool, Query(words))} == names


def test_creatures_rolled_from_an_archetype_are_found_by_its_name_and_differ_in_coat():
    hydras, wolves = (list(generate(rng(seed), 20, archetype=name)) for seed, name in enumerate(("hydra", "wolf")))
    with Pool("rolled.pool", create=True) as pool:
        pool.additions.adopt([*hydras, *wolves])
        assert len(search(pool, Query("hydra"))) == len(search(pool, Query("hydra five heads"))) == len(hydras)
    colours = coat_colours(np.array([feature_vector(each.genome.root) for each in (WOLF, *wolves)]))
    assert (np.linalg.norm(colours[1:] - colours[0], axis=1) < 0.05).mean() < 0.4
