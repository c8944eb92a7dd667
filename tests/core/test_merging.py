"""Creatures that pass between pools, by a merge or as files, arrive whole and once."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from beastwright.app.cli import main
from beastwright.core import Creature, Pool, load_archetype, load_creature, save_creature
from beastwright.core.animation import Animation
from beastwright.core.marks import Mark
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool import history
from beastwright.core.pool.backup import back_up
from beastwright.core.pool.trash import purge
from tests.support.creatures import bred, rolled
from tests.support.pools import everything, merged

SAMPLES = Path(__file__).parents[1] / "samples"
MESH, POSED = PackedBinding(b"sculpt", b"binding", b"paint"), Animation(poses={"Snarl": {"jaw": (0.3,)}})


@pytest.fixture
def copies():
    """Two copies of a pool that holds a wolf, a bear and a bat."""
    with Pool("a.pool", create=True) as ours:
        ours.add_generation(map(load_archetype, ("wolf", "bear", "bat")))
        back_up(ours.path, Path("b.pool"))
        with Pool("b.pool") as theirs:
            yield ours, theirs


def names(pool):
    return [entry.name for entry in pool.entries()]


def add(*words):
    assert main(["pool", "add", "p.pool", *map(str, words)]) == 0


def test_merging_back_and_forth_settles_at_once_and_says_what_conflicted(copies):
    ours, theirs = copies
    ours.marks.set({1: Mark(5, ("boss",), "Longer legs")})
    theirs.marks.set({1: Mark(2, ("cave",), "Too grey")})
    ours.documents.set_genome(2, load_archetype("ape").genome)
    theirs.documents.set_genome(2, load_archetype("boar").genome)
    ours.rename(3, "Flit")
    theirs.rename(3, "Swoop")
    assert merged(ours, "b.pool").notes == [
        "Wolf: Kept 5 stars, not 2.",
        "Wolf: The notes differed, so it now has both.",
        "Bear: The other pool has another version of its shape, poses or mesh. It is added as Bear 2.",
        "Flit: Kept its name. The other pool calls it 'Swoop'.",
    ]
    merged(theirs, "a.pool")
    settled = everything(ours), everything(theirs)
    for _ in range(3):
        assert not merged(ours, "b.pool") and not merged(theirs, "a.pool")
    assert (everything(ours), everything(theirs)) == settled
    assert ours.marks.of(1) == Mark(5, ("boss", "cave"), "Longer legs\nToo grey")
    assert theirs.marks.of(1) == Mark(2, ("boss", "cave"), "Too grey\nLonger legs")
    assert (names(ours), names(theirs)) == (["Wolf", "Bear", "Flit", "Bear 2"], ["Wolf", "Bear", "Swoop", "Bear 2"])


def test_notes_too_long_to_join_do_not_stop_a_merge(copies):
    ours, theirs = copies
    ours.marks.set({1: Mark(note="a" * 6000)})
    theirs.marks.set({1: Mark(3, note="b" * 6000)})
    [note] = merged(ours, "b.pool").notes
    assert "Kept its own note" in note and ours.marks.of(1) == Mark(3, note="a" * 6000)


def test_a_rename_travels_in_either_direction_and_an_old_name_never_comes_back(copies):
    ours, theirs = copies
    shutil.copy("a.pool", "old.pool")
    theirs.rename(1, "Fang")
    assert not merged(theirs, "a.pool")
    assert merged(ours, "b.pool").notes == ["Wolf: Renamed to Fang, as in the other pool."]
    ours.rename(1, "Greyback")
    merged(theirs, "a.pool")
    assert merged(ours, "old.pool").notes == [] and names(ours) == names(theirs) == ["Greyback", "Bear", "Bat"]


def test_a_rename_in_a_copy_of_an_older_pool_travels():
    for name in ("a.pool", "b.pool"):
        shutil.copy(SAMPLES / "v1" / "sample.pool", name)
    with Pool("a.pool") as ours, Pool("b.pool") as theirs:
        theirs.rename(4, "Heir")
        merged(ours, "b.pool")
        assert names(ours) == names(theirs) and "Heir" in names(ours)


def test_what_they_have_worked_on_leaves_our_trash_and_nothing_else_does(copies):
    ours, theirs = copies
    ours.delete([1, 2])
    theirs.marks.set({1: Mark(5)})
    assert "Taken out of the trash" in merged(ours, "b.pool").notes[0]
    assert (names(ours), ours.marks.of(1).stars) == (["Wolf", "Bat"], 5)
    ours.marks.set({1: Mark()})
    ours.delete([1])
    assert not merged(ours, "b.pool") and names(ours) == ["Bat"]


def test_undoing_a_merge_takes_back_all_of_it(copies):
    ours, theirs = copies
    ours.delete([3])
    theirs.marks.set({1: Mark(4, ("boss",), "Yes"), 3: Mark(1)})
    theirs.documents.set_mesh(1, MESH)
    theirs.documents.set_animation(2, POSED)
    theirs.rename(2, "Grizzly")
    theirs.add_generation(bred([theirs.creature(1)], 2), "bred", [1])
    merged(theirs, SAMPLES / "v4" / "sample.pool")
    before, log = everything(ours), merged(ours, "b.pool")
    after = everything(ours)
    assert (ours.with_mesh_and_mark(1).bound, ours.creature(2).animation, len(after[2])) == (MESH, POSED, 1)
    assert names(ours) == names(theirs)
    log.undo()
    assert everything(ours) == before
    log.redo()
    assert everything(ours) == after


def test_extracting_and_adding_keeps_parentage_marks_and_meshes(copies):
    pool, _ = copies
    children = pool.generation(
        pool.add_generation(bred([pool.creature(1), pool.creature(2)], 2), "bred", [1, 2])
    ).members
    pool.add_generation(bred([pool.creature(children[0].id)], 1, mutation=0), "bred", [children[0].id])
    pool.rename(1, "Zed")
    pool.documents.set_genome(2, load_archetype("boar").genome)
    pool.marks.set({1: Mark(5, ("act two", "竜"), "Line one\nLine two")})
    pool.documents.set_mesh(2, MESH)
    assert main(["pool", "extract", "a.pool", "--out", "all"]) == 0
    add("all")
    add("all")

    def by_name(each):
        wholes = {entry: each.with_mesh_and_mark(entry.id) for entry in each.entries()}
        return {e.name: (c, c.mark, c.bound, each.parentage.names(e.id)) for e, c in wholes.items()}

    with Pool("p.pool") as again:
        assert by_name(again) == by_name(pool)
        assert [len(row.members) for row in history.family(again).rows] == [3, 2, 1]


@pytest.mark.parametrize("order", ["together", "child first", "child last", "older files"])
def test_a_child_gets_its_own_parent_and_not_a_namesake(order):
    stranger, parent = (replace(creature, name="Rex") for creature in rolled(2))
    [child] = bred([parent], 1)
    for name, creature in (("1", stranger), ("2", parent), ("3", child)):
        document = creature.to_document()
        if order == "older files":
            document = {key: value for key, value in document.items() if key not in ("id", "parent_genomes")}
        Path(name).write_text(json.dumps(document))
    for words in {"child first": ["3", "1", "2"], "child last": ["1", "2", "3"]}.get(order, ["1 2 3"]):
        add(*words.split())
    with Pool("p.pool") as pool:
        born = pool.find(child.name).id
        assert [pool.creature(each).genome for each in pool.parentage.ids(born)] == [parent.genome]
        assert pool.creature(born).parents == ("Rex 2",)


def test_a_renamed_creature_is_not_stored_twice_but_a_clone_is(capsys):
    save_creature(wolf := load_archetype("wolf"), "wolf.creature")
    add("wolf.creature")
    with Pool("p.pool") as pool:
        pool.rename(1, "Fang")
        pool.add_generation([wolf])
        save_creature(replace(load_creature("wolf.creature"), name="Lupo"), "renamed.creature")
        save_creature(Creature("Twin", wolf.genome), "clone.creature")
        add("wolf.creature", "renamed.creature", "clone.creature")
        assert names(pool) == ["Fang", "Twin"] and "The pool had 2 already" in capsys.readouterr().err


def test_a_file_with_another_mesh_is_added_beside_the_pools(copies):
    pool, _ = copies
    for mesh in (MESH, MESH, MESH._replace(paint=b"other")):
        pool.add_generation([replace(load_archetype("wolf"), bound=mesh)])
    assert [pool.with_mesh(pool.find(name).id).bound.paint for name in ("Wolf", "Wolf 2")] == [b"paint", b"other"]
    assert len(pool.entries()) == 4


def test_a_brief_is_added_again_only_if_the_other_pool_has_newer_scores(copies):
    ours, theirs = copies
    merged(ours, SAMPLES / "v4" / "sample.pool")
    merged(theirs, "a.pool")
    ours.store.run("UPDATE ratings SET score = 0, time = time + 1 WHERE score = 5")
    assert not merged(ours, "b.pool")
    assert "Theirs is added as 'A friendly 竜 (2)'" in merged(theirs, "a.pool").notes[0]
    assert not merged(ours, "b.pool") and not merged(theirs, "a.pool")


def test_our_own_earlier_versions_do_not_come_back(copies):
    ours, theirs = copies
    for name in ("ape", "boar"):
        ours.documents.set_genome(1, load_archetype(name).genome)
        ours.documents.set_animation(2, POSED if name == "ape" else Animation())
        merged(theirs, "a.pool")
    before, log = names(ours), merged(ours, "b.pool")
    assert (names(ours), ours.creature(2).animation) == (before, Animation())
    assert "Bear: Kept as it is. The other pool has an earlier version of it." in log.notes


def test_a_purged_creature_comes_back_to_the_trash_and_is_named(copies):
    ours, _ = copies
    ours.delete([1])
    purge(ours)
    assert "Wolf: It had been erased here" in merged(ours, "b.pool").notes[0]
    assert [entry.name for entry in ours.catalog.trash()] == ["Wolf"]


def test_a_file_adds_its_new_poses_to_its_creature_and_another_version_is_reported(capsys):
    wolf, other = load_archetype("wolf"), Animation(poses={"Snarl": {"jaw": (0.1,)}})
    for name, animation in (("plain", Animation()), ("posed", POSED), ("other", other)):
        save_creature(replace(wolf, animation=animation), name)
    add("plain")
    with Pool("p.pool") as pool:
        pool.delete([1])
        add("posed")
        assert (names(pool), pool.creature(1).animation) == (["Wolf"], POSED)
        add("other")
    said = capsys.readouterr().err
    assert "Taken out of the trash" in said
    assert "another version of its shape, poses or mesh. It is added as Wolf 2" in said
