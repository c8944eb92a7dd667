from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from beastwright.core import BeastwrightError, load_archetype
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.colourways import all_colourways, colourways_for, shown_colours
from beastwright.core.genetics.sets import SetOptions, make_set
from tests.support.creatures import edited, made_of, stored

COLOUR_GENES = ("lightness", "chroma", "hue")


def extent(creature):
    bounds = np.concatenate([chain.bounds() for chain in build_body(creature.genome).chains])
    return np.ptp(bounds, axis=0).max()


@pytest.mark.parametrize("dials", [{}, {"menace": 0.9}, {"cuteness": 1}])
@pytest.mark.parametrize("name", ["wolf", "dragon", "octopus"])
def test_colourways_change_only_colours_and_are_far_apart(name, dials):
    original = edited(name, dials)
    members = list(make_set(original, SetOptions(colourways=4)).values())
    assert members[0].genome == original.genome
    for member in members[1:]:
        changed = {key for key, _ in member.genome.genes().items() ^ original.genome.genes().items()}
        assert changed and all(key.endswith(COLOUR_GENES) for key in changed)
    mains = [shown_colours(member.genome.root)["main"] for member in members]
    assert min(np.linalg.norm(one - other) for one, other in combinations(mains, 2)) > 0.06


def test_colourways_suit_the_creature():
    def moods(**dials):
        return {each.mood for each in colourways_for(edited("wolf", dials).genome.root, 2)}

    assert (moods(cuteness=0.9), moods(menace=0.9)) == ({"soft"}, {"deep"})
    assert len({each.name for each in all_colourways()}) == len(all_colourways())


def test_a_part_with_its_own_colour_follows_the_colourway():
    root = made_of({"tail.colour.count": 1}).genome.root
    coloured = colourways_for(root, 1)[0].on(root)
    own, coat = coloured.one("tail").one("colour"), coloured.one("coat")
    assert own != root.one("tail").one("colour")
    assert own["hue"] in [colour["hue"] for (colour,) in coat.parts.values()]


@pytest.mark.parametrize("name", ["wolf", "ogre", "serpent", "starfish"])
def test_the_young_are_smaller_and_roles_rise_in_size(name):
    members = make_set(edited(name, {"age": 0.1}), SetOptions(ages=3, roles=True))
    baby, juvenile, adult, runt, elite, boss = map(extent, members.values())
    assert list(members) == ["Baby", "Juvenile", "Adult", "Runt", "Elite", "Boss"]
    assert baby < 0.8 * juvenile < 0.64 * adult and runt < 0.8 * adult and adult < 0.9 * elite < 0.8 * boss


def test_a_boss_gains_ornaments_and_keeps_its_limbs():
    runt, common, _, boss = (
        each.genome.root for each in make_set(load_archetype("wolf"), SetOptions(roles=True)).values()
    )
    assert boss.many("crest") and boss.one("head").many("horn") and not runt.many("crest")
    assert boss.many("leg") == common.many("leg")


def test_every_combination_is_a_named_child_even_at_the_limits():
    for original in (*stored("wild")[:2], replace(made_of({"size": 60, "menace": 1}), name="竜" * 200)):
        members = make_set(original, SetOptions(ages=2, colourways=2, roles=True)).values()
        assert len({each.name for each in members}) == len({each.genome_digest for each in members}) == 10
        assert {(*each.parents, *each.parent_genomes) for each in members} == {(original.name, original.genome_digest)}


def test_a_set_that_cannot_be_made_is_refused():
    with pytest.raises(BeastwrightError, match="too small to have smaller young"):
        make_set(made_of({"size": 0.02}), SetOptions(ages=2))
    with pytest.raises(BeastwrightError, match="Use 1 to 8"):
        SetOptions(colourways=9)


def test_a_cute_pet_grows_out_of_some_of_its_cuteness():
    members = make_set(edited("cat", {"cuteness": 0.95}), SetOptions(ages=3))
    baby, juvenile, adult = (each.genome.root["cuteness"] for each in members.values())
    assert baby == 0.95 > juvenile > adult > 0.6


def test_ages_can_be_named():
    assert list(make_set(load_archetype("wolf"), SetOptions(ages=["adult", "Juvenile"]))) == ["Juvenile", "Adult"]
    with pytest.raises(BeastwrightError, match=r"no age 'teen'.*adolescent"):
        SetOptions(ages=["teen"])
