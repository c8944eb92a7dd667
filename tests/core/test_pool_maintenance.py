"""A pool over the years: marks, searching, the trash, merging and backing up."""

import json
import shutil
from pathlib import Path

import pytest

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, Pool, archetype_names, load_archetype, load_creature
from beastwright.core.marks import Mark, tags_in
from beastwright.core.pool import history
from beastwright.core.pool.backup import back_up
from beastwright.core.pool.search import Query, search
from tests.support.creatures import bred, rolled, stylised
from tests.support.pools import merged

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def pool():
    with Pool("a.pool", create=True) as pool:
        pool.add_generation(map(stylised, archetype_names()))
        wolf, bat = pool.find("Wolf").id, pool.find("Bat").id
        pool.marks.set({wolf: Mark(5, tags_in("#Boss, act  two, boss"), "Émile's 100% pick"), bat: Mark(2, ("cave",))})
        yield pool


def names(pool, text="", **more):
    return [entry.name for entry in search(pool, Query(text, **{"order": "name"} | more))]


def contents(pool):
    rows = [(pool.creature(entry.id), pool.marks.of(entry.id)) for entry in pool.entries()]
    return rows, [entry.name for entry in pool.catalog.trash()], len(pool.generation_ids())


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("winged, six legs", ["Wasp"]),
        ("Eight-legged", ["Crab", "Scorpion", "Spider"]),
        ("legless", ["Fish", "Floater", "Octopus", "Serpent", "Shark", "Skyray", "Starfish"]),
        ("three heads", ["Cerberus"]),
        ("3 legs", ["Tripod"]),
        ("headless, tentacles", ["Floater", "Octopus", "Skyray", "Starfish"]),
        ("no legs finned", ["Fish", "Shark", "Skyray"]),
        ("quadruped with wings", ["Dragon", "Griffin"]),
        ("#boss", ["Wolf"]),
        ("#act two, 4 stars", ["Wolf"]),
        ("#boss 4 legs", ["Wolf"]),
        ("#act two #bo", ["Wolf"]),
        ("starred wings", ["Bat"]),
        ("ÉMILE 100%", ["Wolf"]),
        ("bea", ["Bear"]),
        ("%_'\" nothing", []),
    ],
)
def test_a_search_reads_anatomy_tags_stars_and_notes(pool, text, found):
    assert names(pool, text) == found


def test_sorting_likeness_and_the_trash(pool):
    assert pool.marks.of(pool.find("Wolf").id).tags == ("act two", "Boss")
    assert names(pool, order="stars")[:2] == ["Wolf", "Bat"] and names(pool, order="largest")[0] == "Sauropod"
    assert names(pool, like=pool.find("Frog").id)[:2] == ["Frog", "Toad"]
    pool.documents.set_genome(pool.find("Wolf").id, load_archetype("wasp").genome)
    pool.delete([pool.find("Wasp").id])
    assert (names(pool, "winged 6 legs"), names(pool, "winged", trash=True)) == (["Wolf"], ["Wasp"])


def test_an_older_pool_can_be_searched_by_anatomy():
    with Pool(shutil.copy(SAMPLES / "v1" / "sample.pool", ".")) as old:
        assert "Spider" in names(old, "eight legs") and "Wolf" not in names(old, "eight legs")


def test_a_merge_brings_everything_once_and_leaves_the_other_pool_alone(pool):
    back_up(pool.path, Path("b.pool"))
    with Pool("b.pool") as other:
        assert contents(other) == contents(pool)
        wolf, bear = other.find("Wolf").id, other.find("Bear").id
        children = bred([other.creature(wolf), other.creature(bear)], 3)
        first, second, _ = other.generation(other.add_generation(children, "bred", [wolf, bear])).members
        other.marks.set({first.id: Mark(3, ("new",)), wolf: Mark(1, ("theirs",), "Too grey")})
        other.delete([second.id])
    pool.add_generation(rolled(2))
    untouched = Path("b.pool").read_bytes()
    assert len(merged(pool, "b.pool").generations) == 1
    child = pool.find(first.name).id
    assert (pool.creature(child), pool.marks.of(child).stars, pool.parentage.ids(child)) == (
        children[0],
        3,
        [wolf, bear],
    )
    assert pool.marks.of(wolf) == Mark(5, ("act two", "Boss", "theirs"), "Émile's 100% pick\nToo grey")
    assert ([entry.name for entry in pool.catalog.trash()], len(pool.entries())) == (
        [second.name],
        len(archetype_names()) + 4,
    )
    once = contents(pool)
    assert not merged(pool, "b.pool") and contents(pool) == once
    assert Path("b.pool").read_bytes() == untouched


def test_a_merge_of_older_pools_keeps_meshes_and_parents(pool):
    for name in ("v1/sample.pool", "v2/meshes.pool"):
        merged(pool, SAMPLES / name)
    assert pool.creature(pool.find("First Born").id).parents and len(pool.meshes.ids()) == 1
    assert pool.with_mesh(pool.find("Wolf").id).bound and pool.marks.of(pool.find("Wolf").id).stars == 5


def test_a_backup_replaces_nothing_but_a_pool(pool):
    Path("notes.pool").write_text("mine")
    for path, words in (("notes.pool", "not a Beastwright pool"), ("a.pool", "the pool itself")):
        with pytest.raises(BeastwrightError, match=words):
            back_up(pool.path, Path(path))
    assert Path("notes.pool").read_text() == "mine"


def test_the_command_line_breeds_guided_and_locked_and_keeps_the_pool(pool, capsys):
    flags = ["--pool", "a.pool", "--seed", "1", "--guided", "--lock", "coat,head=2,legs=Spider", "--out", "litter"]
    assert main(["breed", "Giraffe", "Sauropod", *flags, "--favourite", "Giraffe", "--keep-favourites"]) == 0
    assert "longer necks" in capsys.readouterr().err
    latest = pool.generation(pool.generation_ids()[-1])
    assert (len(latest.members), latest.members[0].name, len(latest.surprises)) == (25, "Giraffe", 3)
    child = load_creature(f"litter/{latest.members[-1].name}.creature").genome.root
    for part, donor in (("coat", "giraffe"), ("head", "sauropod"), ("leg", "spider")):
        assert child.many(part) == stylised(donor).genome.root.many(part)
    assert pool.parentage.names(latest.members[-1].id)[2:] == ["Spider"]
    [only] = history.evidence(pool).rounds
    assert (only.picked.sum(), len(only.picked)) == (2, len(archetype_names()))
    assert main(["pool", "backup", "a.pool", "--out", "safe/b.pool"]) == 0
    assert main(["pool", "merge", "c.pool", "safe/b.pool"]) == 0
    capsys.readouterr()
    assert main(["pool", "list", "c.pool", "--json", "--search", "5 stars"]) == 0
    assert [(row["name"], row["tags"]) for row in json.loads(capsys.readouterr().out)] == [
        ("Wolf", ["act two", "Boss"])
    ]
    assert main(["breed", "litter/Giraffe.creature", "--guided"]) == 1
