import numpy as np
import pytest

from beastwright.core import Brief, Genome, Ranges, archetype_names, breed, generate, load_archetype
from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.genetics.analysis.similarity import silhouette_vector
from beastwright.core.genetics.brief.themes import body_of, with_theme
from beastwright.core.genetics.brief.vocabulary import ANIMAL, animal, lexicon, section
from tests.support.briefs import BRIEFS, misses


def rng():
    return np.random.default_rng(1)


def meanings(text):
    return [reading.meaning for reading in Brief.parse(text).readings if not reading.overruled]


def roots(creatures):
    return [creature.genome.root for creature in creatures]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SIX-LEGGED Armored wolves", ["6 legs", "armour", "animal: wolf"]),
        ("a pair of horns and two pairs of bat wings", ["2 horns", "4 bat wings"]),
        ("twenty-four legs, 4-6 eyes, a horn", ["24 legs", "4 to 6 eyes", "1 horn"]),
        ("eyeless, without wings or a tail", ["no eyes", "no wings", "no tail"]),
        ("no wings, horns or tail", ["no wings", "no horns", "no tail"]),
        ("no wings, horns", ["no wings", "horns"]),
        ("huge red eyes", ["big red eyes"]),
        ("huge horned beast", ["size: huge", "horns"]),
        ("black winged horse", ["black", "wings", "animal: horse"]),
        ("black-winged horse", ["black wings", "animal: horse"]),
        ("six wicked claws", ["temperament: sinister", "claws"]),
        ("wolf-headed, with the tail of a lion", ["wolf head", "lion tail"]),
        ("very dark gray with red stripes", ["very dark gray", "red stripes"]),
        ("red and gold", ["red", "marking: gold"]),
        ("#3b5a2c #111 #eec #853", ["#3b5a2c", "marking: #111", "belly: #eec", "accent: #853"]),
        ("slightly meaner", ["temperament: slightly menacing"]),
        ("carries heavy loads", ["role: beast of burden"]),
        ("it should be a creature", []),
    ],
)
def test_words_are_read_as_an_artist_means_them(text, expected):
    assert meanings(text) == expected


def test_the_later_word_wins_and_the_loser_says_so():
    brief = Brief.parse("red dragon, four legs, blue, six legs")
    assert [(each.words, each.note) for each in brief.readings if each.overruled] == [
        ("red", "Overruled by “blue”."),
        ("four legs", "Overruled by “6 legs”."),
    ]
    assert Brief.parse("tiny boss").dials["size"] < 0.5 < Brief.parse("boss").dials["size"]


def test_unknown_words_and_impossible_counts_are_explained():
    brief = Brief.parse(f"a dragn of zzyzx with {'9' * 400} heads and 2.5 wings")
    assert brief.unknown_words == ("dragn", "zzyzx")
    assert [each.note for each in brief.readings] == [
        "Did you mean “dragon”?",
        "",
        "A creature can have at most 9 heads.",
        "The number of wings must be whole.",
    ]


def test_removing_a_reading_leaves_the_others_as_they_were():
    text = "a huge, long-necked wolf with a pair of horns and red eyes, without wings or tail, bipedal, dragn"
    brief = Brief.parse(text)
    for reading in brief.readings:
        assert meanings(brief.text_without(reading)) == [each.meaning for each in brief.readings if each != reading]


@pytest.mark.slow
def test_every_entry_of_the_vocabulary_can_be_followed():
    assert all(meanings(name) for name in archetype_names())
    ogre = load_archetype("ogre").genome.root
    for theme in {senses.theme for senses in lexicon().values() if senses.theme}:
        for phrase in (theme.has, *theme.extras, *theme.coats):
            assert all(each.meaning and not each.note for each in Brief.parse(phrase).readings), phrase
        assert all(animal(name).archetype in archetype_names() for name in theme.bodies), theme.name
        root = body_of(theme, rng()) if theme.group == ANIMAL else with_theme(ogre, theme, rng())
        assert Genome.from_genes(Genome(root).genes()).root == root, theme.name
    for noun in section("noun"):
        for adjective in section("adjective"):
            assert not Brief.parse(f"{adjective.split(', ')[0]} {noun.split(', ')[0]}").is_empty


@pytest.mark.slow
def test_built_bodies_obey_and_are_not_changed_again():
    for text, expected in list(BRIEFS.items())[:10]:
        (creature,) = generate(rng(), 1, brief=text)
        assert misses(creature.genome, expected) == [], text
        assert Brief.parse(text).conformed(creature.genome.root, rng()) is creature.genome.root, text


@pytest.mark.parametrize("name", ["wolf", "serpent", "octopus", "crab", "centipede", "hydra"])
def test_any_body_plan_can_be_made_to_obey(name):
    root = Brief.parse("five legs, one head, three eyes, no tail").conformed(load_archetype(name).genome.root, rng())
    assert misses(Genome.from_genes(Genome(root).genes()), {"leg": 5, "head": 1, "eye": 3, "tail": 0}) == []


def test_a_grid_for_soft_words_leans_toward_them_and_is_varied():
    grid = roots(generate(rng(), 8, brief="cute pet"))
    assert all(root["cuteness"] > 0.65 and root["size"] < 2 for root in grid)
    looks = np.array([silhouette_vector(root) for root in grid])
    assert np.linalg.norm(looks[:, None] - looks, axis=2)[np.triu_indices(8, 1)].min() > 0.5


def test_a_brief_that_says_nothing_changes_no_roll():
    assert list(generate(rng(), 2, brief="the zzyzx")) == list(generate(rng(), 2))


def test_a_brief_outranks_the_ranges_and_the_archetype_and_locks_outrank_it():
    rolled = generate(rng(), 2, ranges=Ranges({"leg.count": (1, 1)}), archetype="fish", brief="six-legged elephant")
    assert [(census(root)["leg"], census(root)["trunk"]) for root in roots(rolled)] == [(6, 1)] * 2
    wolf = load_archetype("wolf")
    children = breed([wolf], rng(), 2, locks={"legs": wolf}, brief="six legs, wings")
    assert [(census(root)["leg"], census(root)["wing"]) for root in roots(children)] == [(4, 2)] * 2


def test_children_move_toward_soft_words_and_then_stay():
    source, line, menace = rng(), [load_archetype("deer")], []
    for _ in range(12):
        line = list(breed(line, source, 1, mutation=0, brief="menacing"))
        menace.append(line[0].genome.root["menace"])
    assert 0.6 < menace[0] < menace[-1] <= Brief.parse("menacing").dials["menace"]


def test_a_stated_colour_does_not_cost_children_their_menace():
    for child in breed([load_archetype("wolf")], np.random.default_rng(1), 4, brief="very menacing, white, blue eyes"):
        assert child.genome.root["menace"] > 0.65
        assert expressed(child.genome.root).one("coat").one("main")["lightness"] > 0.8


def test_a_stated_part_is_the_creatures_own_even_if_a_dial_would_add_one():
    assert all(root.many("crest") for root in roots(generate(rng(), 4, brief="undead hound with spines")))


def test_a_range_of_hue_outranks_an_animals_own_coats_but_not_a_stated_colour():
    def hues(brief):
        cells = generate(rng(), 6, ranges=Ranges({"coat.main.hue": (2.2, 2.7)}), brief=brief)
        return np.array([root.one("coat").one("main")["hue"] for root in roots(cells)])

    assert np.abs(hues("swamp octopus") - 2.45).max() <= 0.25 and hues("blue octopus").min() > 3.5


def test_two_swapped_letters_get_a_suggestion():
    assert Brief.parse("wigns").readings[0].suggestion == "wings"
