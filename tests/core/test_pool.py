import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from beastwright.core import BeastwrightError, Creature, Pool, load_archetype
from beastwright.core.pool.change_log import ChangeLog
from beastwright.core.pool.schema import MIGRATIONS
from tests.support.creatures import bred, rng, rolled
from tests.support.kills import kill_once


@pytest.fixture
def pool(tmp_path):
    with Pool(tmp_path / "test.pool", create=True) as pool:
        pool.add_generation(rolled(6), "rolled")
        yield pool


def names(pool):
    return [entry.name for entry in pool.entries()]


def test_generations_and_parentage_survive_reopening_and_follow_renames(pool):
    children = bred([pool.creature(1), pool.creature(2)], 4)
    generation = pool.add_generation(children, "bred", [1, 2])
    pool.rename(1, "Mother")
    with Pool(pool.path) as again:
        assert [parent.id for parent in again.generation(generation).parents] == [1, 2]
        stored = [again.creature(member.id) for member in again.generation(generation).members]
    assert [child.genome for child in stored] == [child.genome for child in children]
    assert all(set(child.parents) == {"Mother", pool.creature(2).name} for child in stored)


@pytest.mark.parametrize("name", ["'; DROP TABLE creatures; --", "100%_", "<b>Ж</b>", '"竜"'])
def test_a_name_is_only_text(pool, name):
    pool.rename(2, name)
    assert [entry.id for entry in pool.entries(name.upper()[1:])] == [2]
    assert pool.creature(2).name == name


def test_names_stay_unique(pool):
    wolf, other = load_archetype("wolf"), Creature("WOLF", load_archetype("ape").genome)
    for _ in range(2):
        pool.add_generation([wolf, other, wolf])
    assert names(pool)[6:] == ["Wolf", "WOLF 2"]
    with pytest.raises(BeastwrightError, match="already has a creature called 'Wolf'"):
        pool.rename(1, "wolf")
    pool.delete([7])
    pool.rename(1, "Wolf")
    pool.restore([7])
    assert pool.creature(7) == Creature("Wolf 3", wolf.genome)


def test_undoing_a_generation_spares_creatures_that_another_has(pool):
    before, log = names(pool), ChangeLog()
    pool.add_generation([pool.creature(1), load_archetype("wolf")], log=log)
    log.undo()
    assert (names(pool), pool.generation_ids()) == (before, [1])
    log.redo()
    assert names(pool) == [*before, "Wolf"]


def test_an_action_that_fails_half_way_leaves_no_trace(pool):
    def interrupted():
        yield load_archetype("wolf")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pool.add_generation(interrupted())
    assert (len(names(pool)), pool.generation_ids()) == (6, [1])


def test_a_full_disk_is_reported_and_loses_nothing(pool):
    pool.store.run("PRAGMA max_page_count = 1")  # SQLite then fails as it does on a full disk
    with pytest.raises(BeastwrightError, match=r"test\.pool: the disk is full"):
        pool.add_generation(rolled(25, 1))
    assert len(names(pool)) == 6
    pool.store.run("PRAGMA max_page_count = 100000")
    pool.add_generation(rolled(25, 1))
    assert len(names(pool)) == 31


@pytest.mark.skipif(sys.platform == "win32", reason="the mode of a folder does not keep Windows from writing in it")
@pytest.mark.parametrize("version", [1, len(MIGRATIONS)])
def test_a_read_only_folder_can_be_read_and_says_why_it_cannot_be_saved_to(version):
    script = """
import os, sys
from beastwright.core import BeastwrightError, Pool
if os.geteuid() == 0:
    os.seteuid(65534)  # root may write anywhere
pool = Pool(sys.argv[1])
assert pool.meshes.ids() == set() and len(pool.documents.features([1])) == 1
try:
    pool.rename(1, "New")
except BeastwrightError as error:
    print(error, [entry.name for entry in pool.entries()])
"""
    with tempfile.TemporaryDirectory() as folder:
        with Pool(Path(folder) / "p.pool", create=True) as pool:
            pool.add_generation([load_archetype("wolf")])
        if version == 1:
            shutil.copy(Path(__file__).parents[1] / "samples" / "v1" / "sample.pool", pool.path)
        pool.path.chmod(0o666)
        Path(folder).chmod(0o555)
        said = subprocess.check_output([sys.executable, "-c", script, pool.path], text=True)
    assert "read-only" in said and "['Wolf'" in said


def _text(path):
    path.write_text("x")


def _foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE songs (title)")


def _newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


def _truncated(path):
    os.truncate(path, path.stat().st_size // 2)


def _scribbled(path):
    raw = path.read_bytes()
    path.write_bytes(raw[:4096] + b"\xff" * 8192 + raw[12288:])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (_text, "not a Beastwright pool"),
        (_foreign, "not a Beastwright pool"),
        (_newer, "newer Beastwright"),
        (_truncated, "damaged"),
        (_scribbled, "damaged"),
    ],
)
def test_other_files_are_refused_untouched(pool, spoil, words):
    pool.close()
    spoil(pool.path)
    before = pool.path.read_bytes()
    with pytest.raises(BeastwrightError, match=words):
        Pool(pool.path, create=True)
    assert pool.path.read_bytes() == before


def test_a_missing_pool_is_only_created_on_request(tmp_path):
    with pytest.raises(BeastwrightError, match="no such file"):
        Pool(tmp_path / "none.pool")
    assert not (tmp_path / "none.pool").exists()


@pytest.mark.slow
def test_killing_the_writer_loses_no_finished_action(tmp_path):
    chance = rng()
    for _ in range(5):
        kill_once(tmp_path / "k.pool", chance)


def test_a_reshaped_creature_remembers_its_first_genome_until_it_has_it_again(pool):
    first, wolf, ape = pool.creature(1), load_archetype("wolf").genome, load_archetype("ape").genome
    for genome in (wolf, ape):
        pool.documents.set_genome(1, genome)
    with Pool(pool.path) as again:
        assert (again.creature(1), again.documents.original(1)) == (Creature(first.name, ape), first.genome)
        again.documents.set_genome(1, first.genome)
    assert (pool.creature(1), pool.documents.original(1), pool.documents.original(2)) == (first, None, None)
