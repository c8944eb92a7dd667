"""Locks, steps, favourites and taste."""

from collections import Counter
from functools import cache, partial
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from beastwright.core import BeastwrightError, Ranges, archetype_names, load_archetype
from beastwright.core.anatomy.census import excess
from beastwright.core.genetics.analysis.feature_vector import COLUMNS, WEIGHTS, feature_vector
from beastwright.core.genetics.analysis.inheritance import contributions
from beastwright.core.genetics.breeding.gene_mask import PARTS
from beastwright.core.genetics.breeding.locks import all_but
from beastwright.core.genetics.breeding.population import BreedingRun, generate
from beastwright.core.genetics.breeding.reproduction import Breeder
from beastwright.core.preference.guided_breeding import guided
from beastwright.core.preference.model import ChoiceRound, Evidence, learn
from tests.support.creatures import bred, edited, made_of, many_jointed, rng, rolled, stored

WOLF, SPIDER, DRAGON = map(load_archetype, ("wolf", "spider", "dragon"))
NONE = np.zeros(0)
NECK = COLUMNS["neck.length"]


def features(creatures):
    return np.array([feature_vector(creature.genome.root) for creature in creatures])


def genes_of(creature, part):
    return {key: value for key, value in creature.genome.genes().items() if f"{key}.".startswith(f"{part}.")}


@cache
def taste_for(column, rounds=3):
    grids = [features(rolled(25, seed)) for seed in range(rounds)]
    chosen = [ChoiceRound(grid, grid[:, column] >= np.sort(grid[:, column])[-3]) for grid in grids]
    return learn(Evidence(chosen, NONE, NONE, np.vstack(grids)))


CREATURES = st.sampled_from([*map(load_archetype, archetype_names()), many_jointed(), *stored("wild")[:4]])
DONORS = st.dictionaries(st.sampled_from(sorted(PARTS)), st.integers(0, 1), min_size=1, max_size=4)


@pytest.mark.slow
@given(CREATURES, CREATURES, DONORS, st.booleans())
@settings(max_examples=20)
def test_locked_genes_are_identical_in_every_child(first, second, donors, guiding):
    parts = [part for part in donors if part.partition(".")[0] not in donors.keys() - {part}]
    locks = {part: (first, second)[donors[part]] for part in parts}
    closed = Ranges({"leg.count": (1, 1), "head.size": (1, 1)})
    guide = partial(guided, lambda: taste_for(NECK)) if guiding else None
    for child in BreedingRun([first, second], rng(), 6, 60, closed, steps="wild", locks=locks, guide=guide):
        for part, donor in locks.items():
            carrier = part.rpartition(".")[0]
            if not carrier or (child.genome.root.many(carrier) and donor.genome.root.many(carrier)):
                assert genes_of(child, part) == genes_of(donor, part), part
            else:
                assert not genes_of(donor, part).get(f"{part}.count"), part
        assert not excess(child.genome.root)


def test_unlocked_limbs_make_room_for_locked_ones_and_two_locks_may_not_fit():
    winged = made_of({"wing.count": 2, "wing.0.segment.count": 45, "wing.1.segment.count": 45})
    feeler = made_of({"tentacle.count": 6} | {f"tentacle.{i}.segment.count": 60 for i in range(6)})
    (child,) = bred([feeler], 1, mutation=0, locks={"wings": winged})
    assert genes_of(child, "wing") == genes_of(winged, "wing") and child.genome.genes()["tentacle.count"] == 0
    with pytest.raises(BeastwrightError, match="Unlock one"):
        bred([feeler], 1, locks={"wings": winged, "tentacles": feeler})
    with pytest.raises(BeastwrightError, match="There is no part 'toe'"):
        bred([feeler], 1, locks={"toe": winged})


@pytest.mark.parametrize("part", ["head.horn", "motion", "leg"])
def test_varying_one_part_changes_it_and_nothing_else(part):
    children = list(BreedingRun([DRAGON], rng(), 12, 10, Ranges(), locks=dict.fromkeys(all_but([part]), DRAGON)))
    for child in children:
        changed = {key for key, _ in child.genome.genes().items() ^ DRAGON.genome.genes().items()}
        assert all(key.startswith(f"{part}.") for key in changed)
    assert len({tuple(genes_of(child, part).items()) for child in children}) >= 11


def test_steps_go_from_subtle_to_wild():
    strays = [
        np.linalg.norm((features(bred([WOLF], 40, steps=steps)) - features([WOLF])) * WEIGHTS, axis=1).mean()
        for steps in ("subtle", "bold", "wild")
    ]
    assert 2 * strays[0] < strays[1] < strays[2] / 1.5


def test_a_favourite_has_more_children():
    roots = [creature.genome.root for creature in rolled(4)]
    counts = Counter(
        p for child in islice(Breeder(roots, 0, favourites=[2]).children(rng()), 120) for p in child.parents
    )
    assert counts[2] > 1.6 * max(counts[0], counts[1], counts[3])


def test_taste_says_what_was_picked_from_the_first_round_or_from_stars_alone():
    assert taste_for(NECK).words()[0] == "longer necks" and "more legs" in taste_for(COLUMNS["leg.count"], 1).words()
    grid = features(rolled(30))
    winged = grid[:, COLUMNS["wing.count"]] > 0
    assert learn(Evidence([], grid, np.where(winged, 5.0, 1), grid)).words()[0] == "wings"
    assert learn(Evidence([], NONE, NONE, grid)).words() == []


def test_guidance_follows_the_taste_with_variety_and_a_few_surprises():
    parents = [WOLF, edited("wolf", {"tail.length": 1.4})]
    breeding_run = BreedingRun(parents, rng(), 25, 10, Ranges(), guide=partial(guided, lambda: taste_for(NECK)))
    children = list(breeding_run)
    ours, plain = features(children), features(bred(parents, 25))
    surprising = np.array([child.name in breeding_run.surprises for child in children])
    assert (len(children), surprising.sum()) == (25, 3)
    assert ours[~surprising, NECK].mean() > plain[:, NECK].mean() + 0.08
    assert pdist(ours * WEIGHTS).min() > 0.5
    strays = np.linalg.norm((ours - ours.mean(axis=0)) * WEIGHTS, axis=1)
    assert strays[surprising].mean() > strays[~surprising].mean()


@pytest.mark.parametrize("seed", range(3))
def test_picks_from_grids_of_two_archetypes_are_no_liking_for_either(seed):
    grids = [features(generate(rng(seed), 25, archetype=name)) for name in ("hydra", "wolf")]
    rounds = [ChoiceRound(grid, np.arange(25) == 3) for grid in grids]
    words = learn(Evidence(rounds, NONE, NONE, np.vstack(grids))).words(most=len(COLUMNS))
    assert not {"fewer heads", "more heads", "ordinary bodies", "strange bodies"} & set(words)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "key", "least"),
    [
        (("hydra", "wolf"), "head.count", 2.5),
        (("hydra",), "head.count", 3.3),
        (("dragon", "wolf"), "wing.count", 1),
        (("centaur", "horse"), "body.count", 1),
        (("spider", "wolf"), "leg.count", 4),
        (("giraffe", "boar"), "neck.length", 0.66),  # 60% of the way from the boar's neck to the giraffe's
    ],
)
def test_a_taste_against_a_parent_leaves_it_a_fair_share_of_the_litter(names, key, least):
    parents, column = [load_archetype(name) for name in names], COLUMNS[key]
    grid = features([*rolled(22), *[parents[0]] * 3])
    taste = learn(Evidence([ChoiceRound(grid, grid[:, column] == grid[:, column].min())] * 8, NONE, NONE, grid))
    children = features(BreedingRun(parents, rng(), 50, 10, Ranges(), guide=partial(guided, lambda: taste)))
    nearest = np.linalg.norm((children[:, None] - features(parents)) * WEIGHTS, axis=2).argmin(axis=1)
    assert (children[:, column] >= least).sum() >= 14
    assert np.bincount(nearest, minlength=len(parents)).min() >= 14


def test_descent_finds_whose_head_and_legs_a_child_has():
    (child,) = bred([WOLF, SPIDER], 1, locks={"head": SPIDER, "legs": DRAGON})
    shares = dict(contributions(child.genome.root, [each.genome.root for each in (WOLF, SPIDER, DRAGON)]))
    assert child.parents[2:] == ("Dragon",)
    assert (shares["Head"], shares["Legs"]) == ((0, 1, 0), (0, 0, 1)) and 0.5 < sum(shares["Torso"]) <= 1
