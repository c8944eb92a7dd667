"""A search finds any part or covering by its name."""

import unicodedata
from dataclasses import replace

import pytest

from beastwright.core import Creature, Genome, Pool, load_archetype
from beastwright.core.anatomy.appearance import Covering
from beastwright.core.genetics.attaching import Symmetry
from beastwright.core.genetics.editing import validated
from beastwright.core.genetics.part_cursor import cursor_at
from beastwright.core.genetics.part_presets import part_presets
from beastwright.core.genetics.preset_edits import clicked
from beastwright.core.marks import Mark
from beastwright.core.pool.search import Query, search


def found(pool, text):
    return {entry.name for entry in search(pool, Query(text))}


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    with Pool(tmp_path_factory.mktemp("names") / "a.pool", create=True) as pool:
        pool.add_generation(map(load_archetype, ("bird", "deer", "dragon", "horse", "scorpion", "wolf")))
        pool.marks.set({pool.find("Horse").id: Mark(note="needs a beak")})
        yield pool


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("beaked", {"Bird"}),
        ("Beak", {"Bird", "Horse"}),
        ("antlers", {"Deer"}),
        ("four hooves, no antlers", {"Horse"}),
        ("bat wings", {"Dragon"}),
        ("feathered wings", {"Bird"}),
        ("two pincers, sting", {"Scorpion"}),
        ("one pincer", set()),
        ("furry with fangs", {"Wolf"}),
        ("chitin", {"Scorpion"}),
        ("scaly beakless", {"Dragon"}),
    ],
)
def test_parts_and_coverings_are_found_by_name(pool, text, names):
    assert found(pool, text) == names


def test_every_covering_is_found_on_the_creature_that_has_it():
    with Pool("a.pool", create=True) as pool:
        for number, covering in enumerate(Covering):
            genes = {"coat.realism": 1, "coat.covering": covering.value, "coat.legs": covering.value}
            pool.add_generation([Creature(f"N{number}", Genome.from_genes(genes))])
        for number, covering in enumerate(Covering):
            assert found(pool, covering.value) == {f"N{number}"}


def test_every_entry_of_the_palette_is_found_by_its_title():
    bare = Genome.from_genes({"leg.count": 0, "tail.count": 0, "head.count": 0}).root
    with Pool("a.pool", create=True) as pool:
        for number, preset in enumerate(part_presets()):
            added = clicked(preset, cursor_at(bare, "torso"), Symmetry())
            pool.add_generation([Creature(f"N{number}", validated(added.root))])
        for number, preset in enumerate(part_presets()):
            assert f"N{number}" in (names := found(pool, preset.title)) and len(names) < 5, preset.title


@pytest.mark.parametrize("stored", ["NFC", "NFD"])
def test_a_name_is_found_however_its_accents_are_encoded(tmp_path, stored):
    name = unicodedata.normalize(stored, "Zoë Löwe")
    with Pool(tmp_path / "a.pool", create=True) as pool:
        pool.add_generation([replace(load_archetype("wolf"), name=name), load_archetype("deer")])
        for text in (name, "löwe", unicodedata.normalize("NFD", "LÖWE ZOË")):
            assert found(pool, text) == {name}
