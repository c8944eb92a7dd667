"""Children keep what the picks share and vary what they differ in, within the ranges, the push and the brief."""

import math
from functools import partial
from itertools import islice

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from beastwright.core import Genome, Ranges, load_archetype
from beastwright.core.anatomy.census import census
from beastwright.core.genetics.analysis.feature_vector import COLUMNS, WEIGHTS, feature_vector
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.breeding.locks import COVERING_KEYS, all_but, overruled
from beastwright.core.genetics.breeding.padlocks import holder, own_padlocks, toggled
from beastwright.core.genetics.breeding.reproduction import Breeder
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.preference.guided_breeding import guided
from beastwright.core.preference.model import Evidence, learn
from tests.support.creatures import bred, edited, rng

WOLF, DRAGON = (load_archetype(name).genome.root for name in ("wolf", "dragon"))
GREEN = Ranges({"coat.main.hue": (2.1, 2.7)})
NONE = np.zeros(0)


def wolf(genes):
    return edited("wolf", genes).genome.root


def plain(parents, count=25, chance=0.1, **options):
    return [child.root for child in islice(Breeder(parents, chance, **options).children(rng()), count)]


def with_guidance(parents, **options):
    taste = partial(learn, Evidence([], NONE, NONE, NONE))
    return [child.root for child, _ in guided(taste, Breeder(parents, 0.1, **options), 25, rng())]


def values(roots, key):
    return np.array([Genome(root).genes()[key] for root in roots])


def test_children_vary_in_what_the_picks_differ_in_and_keep_what_they_share():
    children = plain([wolf({"neck.length": length}) for length in (0.7, 2.2)], 40)
    assert len(set(values(children, "neck.length"))) > 35
    assert (values(children, "torso.girth") == WOLF.one("torso")["girth"]).mean() > 0.7


def test_steps_shrink_as_the_picks_agree_and_follow_the_settings():
    def spread(longer, **options):
        children = plain([wolf({"neck.length": 1}), wolf({"neck.length": longer, "wing.count": 1})], 30, **options)
        return np.median(pdist(np.log(values(children, "neck.length"))[:, None]))

    assert spread(1.1) < spread(2.2) / 3
    assert spread(2.2, steps="subtle") < spread(2.2, chance=0.4, steps="wild")


@pytest.mark.parametrize("breeding", [plain, with_guidance])
@pytest.mark.parametrize("parents", [[WOLF], [WOLF, wolf({"tail.length": 1.01})]], ids=["one", "alike"])
def test_picks_that_agree_still_give_a_visibly_varied_grid(parents, breeding):
    assert np.median(pdist(np.array([feature_vector(root) for root in breeding(parents)]) * WEIGHTS)) > 1


@pytest.mark.slow
def test_picking_toward_a_hidden_creature_arrives_there():
    wanted, grid = {"neck.length": 1.9, "head.size": 1.3, "tail.length": 0.6}, [WOLF, DRAGON]

    def distance(root):
        genes = Genome(root).genes()
        return sum(abs(math.log(genes.get(key, 9) / value)) for key, value in wanted.items())

    for generation in range(5):
        breeder = Breeder(sorted(grid, key=distance)[:3], 0.1)
        grid = [child.root for child in islice(breeder.children(rng(generation)), 25)]
    assert min(map(distance, grid)) < min(distance(WOLF), distance(DRAGON)) / 3


@pytest.mark.parametrize("chance", [0, 0.1])
def test_a_range_binds_what_is_inherited_and_an_untouched_one_does_not(chance):
    ranges = Ranges({"neck.length": (2, 2.4), "wing.count": (0, 0), "leg.count": (3, 4)}, {"arachnid": 1})
    children = plain([wolf({"size": 50}), DRAGON], 12, chance, ranges=ranges)
    necks = values(children, "neck.length")
    assert 2 <= necks.min() < necks.max() <= 2.4 and values(children, "size").max() > 12
    assert {(census(root)["wing"], census(root)["leg"] in (6, 8)) for root in children} == {(0, True)}
    assert set(values(children, "leg.0.style")) == {"arachnid"}


@pytest.mark.parametrize("name", ["hydra", "octopus", "centaur", "centipede", "floater"])
def test_no_oddities_makes_a_strange_parent_s_children_ordinary(name):
    children = bred([load_archetype(name)], 2, ranges=Ranges({"structure.oddities": (0, 0)}))
    assert [oddities(Genome.from_genes(child.genome.genes()).root) for child in children] == [set(), set()]


def test_a_green_hue_range_gives_green_children_even_of_a_grey_parent():
    children = with_guidance([wolf({"coat.main.chroma": 0, "coat.main.hue": 2.4}), DRAGON], ranges=GREEN)
    hues = values(children, "coat.main.hue")
    assert 2.1 <= hues.min() < hues.max() <= 2.7 and values(children, "coat.main.chroma").min() >= 0.07


def test_a_lock_outranks_a_range_and_is_reported():
    locks = {"coat": DRAGON, "wing": DRAGON, "leg": WOLF}
    ranges = Ranges({**GREEN.bounds, "wing.count": (0, 0), "leg.count": (2, 3), "neck.length": (2, 2.4)})
    assert {root.one("coat") == DRAGON.one("coat") for root in plain([WOLF], 3, ranges=ranges, locks=locks)} == {True}
    assert overruled(locks, ranges) == ["coat.main.hue", "wing.count"]


def test_opposite_hues_are_never_averaged():
    parents = [wolf({"coat.main.chroma": 0.14, "coat.main.hue": hue}) for hue in (0.6, 3.7)]
    hues = values(plain(parents, 30), "coat.main.hue")
    assert (np.minimum(abs(hues - 0.6), abs(hues - 3.7)) < 0.6).mean() > 0.85


def test_varying_only_the_coat_gives_many_palettes_on_the_same_covering():
    parent = wolf({"coat.realism": 0.9, "coat.covering": "fur", "coat.shag": 0.7, "menace": 0.8})
    children, before = plain([parent, DRAGON], locks=dict.fromkeys(all_but(["coat"]), parent)), Genome(parent).genes()
    changed = {key for root in children for key, _ in Genome(root).genes().items() ^ before.items()}
    assert all(key.startswith("coat.") and key not in COVERING_KEYS for key in changed)
    assert len(set((values(children, "coat.main.hue") // 1).tolist())) >= 5


def test_dials_fall_between_the_parents_and_taste_sees_their_effect():
    menace = [root["menace"] for root in plain([wolf({"menace": 0.6}), wolf({"menace": 0.9})], 12)]
    assert 0.6 <= min(menace) < max(menace) <= 0.9 and len(set(menace)) > 6
    young, adult = feature_vector(wolf({"age": 0})), feature_vector(WOLF)
    assert young[COLUMNS["size"]] < adult[COLUMNS["size"]] and young[COLUMNS["head.size"]] > adult[COLUMNS["head.size"]]


@pytest.mark.parametrize("free", [None, "leg"])
def test_the_push_and_the_brief_hold_for_every_guided_child(free):
    locks = dict.fromkeys(all_but([free]), WOLF) if free else {}
    children = with_guidance([WOLF, DRAGON], push={"menace": 0.2}, brief=Brief.parse("six legs"), locks=locks)
    assert {(root["menace"], census(root)["leg"]) for root in children} == {(0.7, 6)}


def test_a_padlock_opens_alone_and_the_last_one_leaves_no_lock():
    shown = own_padlocks(DRAGON)
    locks = toggled(toggled({}, "head", 1, shown), "head.horn", 1, shown)
    assert [holder(locks, key) for key in ("head", "head.eye", "head.horn", "leg")] == [1, 1, None, None]
    donors = dict.fromkeys(locks, DRAGON)
    assert {root.one("head").values == DRAGON.one("head").values for root in plain([WOLF], 3, locks=donors)} == {True}
    assert toggled(locks, "head", 2, shown) == {"head": 2}
    locks = dict.fromkeys(all_but(["tail"]), 1)
    for key in shown:
        locks = toggled(locks, key, 1, shown) if holder(locks, key) else locks
    assert locks == {}
