import re
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from beastwright.core import BeastwrightError, Creature, Genome, Ranges, load_archetype, load_ranges, preset_names
from beastwright.core.anatomy.census import census
from beastwright.core.genetics.ranges import RANGED
from beastwright.core.genetics.schema import GENES, LEG_STYLES, LIMBS, gene_of
from tests.support.creatures import bred, edited, rolled

SIX = ("wolf", "dragon", "ape", "spider", "serpent", "raptor")
NARROW = Ranges(
    {"leg.count": (3, 4), "arm.count": (1, 1), "leg.place": (0.2, 0.6), "coat.main.hue": (1, 2)}, {"biped": 1}
)


def outside(creature, ranges):
    def holds(key, value):
        gene = gene_of(key)
        if gene.choices:
            return gene.key != "leg.style" or ranges.leg_styles[value] > 0
        low, high = ranges.of(RANGED[gene.key])
        if key in ranges.bounds and key.removesuffix(".count") in LIMBS:  # wherever they grow
            value = census(creature.genome.root)[key.removesuffix(".count")] / 2
        if gene.name == "count" and re.sub(r"\.\d+", "", key) != gene.key:  # such as horns on a back
            return high > 0 or not value
        return low <= value <= high

    return {key: value for key, value in creature.genome.genes().items() if not holds(key, value)}


def values(creatures, key):
    return [creature.genome.genes()[key] for creature in creatures]


@pytest.mark.slow
@pytest.mark.parametrize("ranges", [*map(load_ranges, preset_names()), NARROW])
@pytest.mark.parametrize("wildness", [0, 0.3, 1])
def test_rolled_and_mutated_values_stay_inside_the_ranges(ranges, wildness):
    creatures = rolled(16, ranges=ranges, wildness=wildness)
    for generation in range(3):
        assert [outside(creature, ranges) for creature in creatures] == [{}] * 16
        creatures = bred(creatures, 16, generation, mutation=100, ranges=ranges)


def test_a_closed_range_fixes_its_gene_whatever_the_parents_have():
    ranges = Ranges({"leg.count": (3, 3), "neck.length": (2.3456, 2.3456)}, {"arachnid": 5})
    for creatures in (rolled(10, ranges=ranges), bred([load_archetype("wolf")], 10, mutation=1, ranges=ranges)):
        assert set(values(creatures, "neck.length")) == {2.3456}
        assert set(values(creatures, "leg.count")) == {3}
        assert set(values(creatures, "leg.0.style")) == {"arachnid"}


@pytest.mark.slow
def test_classic_at_full_wildness_covers_exactly_its_counts():
    seen = {}
    for creature in rolled(150, ranges=load_ranges("classic"), wildness=1):
        for key, value in creature.genome.genes().items():
            seen.setdefault(gene_of(key).key, set()).add(value)
    expected = {
        "leg": (1, 2),
        "arm": (0, 3),
        "arm.segment": (2, 4),
        "arm.finger": (0, 7),
        "arm.finger.segment": (1, 6),
        "neck.segment": (1, 5),
        "tail.segment": (3, 15),
        "wing": (0, 1),
        "wing.segment": (3, 12),
        "wing.segment.trailing.segment": (3, 9),
    }
    for part, (low, high) in expected.items():
        assert seen[f"{part}.count"] == set(range(low, high + 1)), part


@pytest.mark.slow
@pytest.mark.parametrize("wildness", [0.3, 1])
def test_leg_styles_come_up_by_their_chances(wildness):
    """At wildness 1 every style is drawn again, except that a body of several torsos keeps its own."""
    creatures = rolled(300, ranges=load_ranges("classic"), wildness=wildness)
    drawn = [creature for creature in creatures if wildness < 1 or not creature.genome.root.many("body")]
    styles = Counter(values(drawn, "leg.0.style"))
    assert [styles[style] / len(drawn) for style in LEG_STYLES] == pytest.approx([0.5, 0.25, 0.25], abs=0.07)


@pytest.mark.slow
def test_wildness_runs_from_the_archetype_to_uniform():
    girth = load_archetype("wolf").genome.genes()["torso.girth"]
    assert values(rolled(30, archetype="wolf", wildness=0), "torso.girth") == pytest.approx([girth] * 30, rel=0.1)
    wild = values(rolled(300, archetype="wolf", wildness=1), "torso.girth")
    assert np.histogram(wild, 3, GENES["torso.girth"].usual)[0] == pytest.approx([100] * 3, abs=25)


def test_a_seed_gives_the_same_creatures_and_another_seed_others():
    assert rolled(5, 7) == rolled(9, 7)[:5] != rolled(5, 8)
    assert bred(rolled(3), 5, 7) == bred(rolled(3), 5, 7)


def test_counts_are_lowered_to_fit_the_joint_limit_or_refused():
    greedy = {"arm.count": (1, 6), "arm.finger.count": (1, 12), "arm.finger.segment.count": (10, 64)}
    creatures = rolled(10, ranges=Ranges(greedy), wildness=1)
    assert all(
        census(creature.genome.root)["joint"] <= 1024 and not outside(creature, Ranges(greedy))
        for creature in creatures
    )
    with pytest.raises(BeastwrightError, match="1,024 joints"):
        rolled(1, ranges=Ranges(greedy | {"arm.count": (6, 6), "arm.finger.count": (12, 12)}))


def test_one_parent_at_zero_gives_copies_even_outside_the_usual_ranges():
    parent = edited("wolf", {"size": 50})
    children = bred([parent], 5, mutation=0)
    assert {(child.genome == parent.genome, child.parents) for child in children} == {(True, ("Edited",))}


@pytest.mark.parametrize("rate", [10, 50])
def test_the_mutation_rate_is_the_percent_of_genes_that_change(rate):
    parent = load_archetype("wolf").genome.genes()
    keys = [key for key in parent if key.startswith(("torso", "head.muzzle", "coat")) and not gene_of(key).whole]
    keys = [key for key in keys if not key.endswith(("lightness", "chroma", "hue"))]  # The palette changes as one gene.
    children = [child.genome.genes() for child in bred([load_archetype("wolf")], 100, mutation=rate)]
    changed = np.mean([child[key] != parent[key] for child in children for key in keys])
    assert changed == pytest.approx(rate / 100, abs=0.03)
    recoloured = np.mean([child["coat.main.hue"] != parent["coat.main.hue"] for child in children])
    assert recoloured == pytest.approx(rate / 100, rel=0.2, abs=0.07)


def test_structural_mutations_add_and_drop_limbs_and_segments():
    children = bred([load_archetype("wolf")], 80, mutation=40)
    assert set(values(children, "leg.count")) == {1, 2, 3}
    assert set(values(children, "wing.count")) == {0, 1}
    assert set(values(children, "neck.segment.count")) == {2, 3, 4}


def test_each_child_takes_about_half_its_genes_from_each_parent():
    base = load_archetype("dragon").genome.genes()
    low, high = ({key: gene_of(key).usual[end] for key in base if not gene_of(key).whole} for end in (0, 1))
    for marked in (low, high):
        marked.update({"leg.0.place": 0, "leg.1.place": 1})
    children = bred([Creature("Low", Genome.from_genes(base | low)), edited("dragon", high)], 60, mutation=0)
    keys = [key for key in low if low[key] != high[key]]
    shares = []
    for genes in (child.genome.genes() for child in children):
        assert all(genes[key] in (low[key], high[key]) for key in keys)
        shares.append(np.mean([genes[key] == low[key] for key in keys]))
    assert np.mean(shares) == pytest.approx(0.5, abs=0.03)
    assert 0.3 < min(shares) < max(shares) < 0.7


def test_what_only_one_parent_has_can_be_inherited():
    children = bred([load_archetype("serpent"), load_archetype("dragon")], 80, mutation=0)
    assert set(values(children, "leg.count")) == {0, 1, 2}
    assert set(values(children, "wing.count")) == {0, 1}
    assert set(values(children, "tail.segment.count")) == {12, 13, 14, 15, 16}


@pytest.mark.parametrize("pair", list(combinations(SIX, 2)), ids="+".join)
def test_any_two_body_plans_cross_into_valid_genomes(pair):
    for child in bred(list(map(load_archetype, pair)), 6):
        assert Genome.from_genes(child.genome.genes()) == child.genome
        assert {name.lower() for name in child.parents} == set(pair)


def test_every_pair_of_many_parents_gets_a_turn():
    parents = rolled(4)
    pairs = {frozenset(child.parents) for child in bred(parents, 60)}
    assert pairs == {frozenset((a.name, b.name)) for a, b in combinations(parents, 2)}


@pytest.mark.slow
def test_names_are_pronounceable_and_unique():
    taken = [creature.name for creature in rolled(20, archetype="serpent")]
    names = [creature.name for creature in rolled(1500, archetype="serpent", taken=taken)]
    assert len({*names, *taken}) == 1520
    assert all(re.fullmatch("[A-Z][a-z]{3,11}", name) and not re.search("[^aeiouy]{3}", name[1:]) for name in names)
