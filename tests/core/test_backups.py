"""Backups, upgrades, crashes and other programs: nothing that a pool holds is lost to them."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from beastwright.app.cli import main
from beastwright.core import BeastwrightError, Pool, load_archetype, save_creature
from beastwright.core.marks import Mark
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.core.pool.backup import back_up
from beastwright.core.pool.trash import purge
from beastwright.core.rating.campaign import Campaign
from tests.support.creatures import bred, rolled
from tests.support.pools import everything, files_in

SAMPLES = Path(__file__).parents[1] / "samples"
A, B = Path("a.pool"), Path("b.pool")
KILLED_WHILE_SAVING = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
database.execute("PRAGMA cache_size = 1")  # so that it writes to the file before it commits
database.execute("BEGIN")
database.execute("UPDATE creatures SET document = randomblob(50000)")
os._exit(0)
"""


@pytest.fixture(autouse=True)
def first_pool(private_home):
    with Pool(A, create=True) as pool:
        pool.add_generation(rolled(4))


def seen(path):
    with Pool(path, read_only=True) as pool:
        return everything(pool)


def add_to(path, seed):
    with Pool(path, create=True) as pool:
        pool.add_generation(rolled(9, seed))


def test_a_backup_replaces_its_own_earlier_one_even_after_that_has_been_read():
    back_up(A, B)
    add_to(A, 1)
    assert main(["pool", "list", "b.pool", "--search", "four legs"]) == 0
    back_up(A, B)
    assert seen(B) == seen(A)


def unrelated():
    add_to(B, 1)


def foreign():
    with closing(sqlite3.connect(B)) as database:
        database.execute("CREATE TABLE songs (title)")


def plain_copy():
    shutil.copy(A, B)


def worked_in():
    back_up(A, B)
    with Pool(B) as pool:
        pool.marks.set({1: Mark(5)})


def of_a_namesake():
    add_to("elsewhere/a.pool", 1)
    back_up(Path("elsewhere/a.pool"), B)


def of_a_later_state():
    shutil.copy(A, "earlier")
    add_to(A, 1)
    back_up(A, B)
    shutil.copy("earlier", A)


def open_in_a_window():
    back_up(A, B)
    Path("b.pool.lock").touch()


def read_only():
    back_up(A, B)
    B.chmod(0o444)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (unrelated, "not an earlier backup"),
        (foreign, "not a Beastwright pool"),
        (plain_copy, "not an earlier backup"),
        (worked_in, "has been worked in"),
        (of_a_namesake, "not an earlier backup"),
        (of_a_later_state, "not an earlier backup"),
        (open_in_a_window, "is open"),
        (read_only, "read-only"),
    ],
)
def test_a_backup_replaces_nothing_else(make, words):
    make()
    before = files_in(".")
    with pytest.raises(BeastwrightError, match=words):
        back_up(A, B)
    assert files_in(".") == before


def test_swapped_arguments_are_harmless_also_for_a_pool_that_was_restored():
    back_up(A, Path("safe/a.pool"))
    for restoring in (False, True):
        if restoring:
            shutil.copy("safe/a.pool", A)
        add_to(A, 1)
        before = A.read_bytes()
        assert main(["pool", "backup", "safe/a.pool", "--out", "a.pool"]) == 1
        assert A.read_bytes() == before


def test_a_damaged_pool_does_not_replace_its_good_backup():
    back_up(A, B)
    before, raw = B.read_bytes(), A.read_bytes()
    A.write_bytes(raw[:4096] + b"\xff" * 8192 + raw[12288:])
    with pytest.raises(BeastwrightError, match="damaged"):
        back_up(A, B)
    assert B.read_bytes() == before


@pytest.mark.parametrize("restore", ["not at all", "a backup by hand", "a plain copy by hand", "by command"])
def test_the_journal_of_a_killed_pool_is_played_into_that_pool_alone(restore):
    back_up(A, B)
    shutil.copy(A, "plain")
    add_to(A, 1)
    expected = seen(A if restore == "not at all" else B)
    subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, A], check=True)
    assert Path("a.pool-journal").stat().st_size
    if restore == "by command":
        A.unlink()
        back_up(B, A)
    elif restore != "not at all":
        shutil.copy(B if "backup" in restore else "plain", A)
    assert seen(A) == expected
    assert Path("a.pool-journal.old").exists() == (restore != "not at all")


def test_a_backup_keeps_this_processs_lock_on_the_pool():
    probe = "import sqlite3; sqlite3.connect('a.pool', timeout=0).execute('BEGIN IMMEDIATE')"
    with Pool(A) as pool, pool.transaction():
        pool.rename(1, "Unsaved")
        back_up(A, B)
        Pool(A).close()
        assert b"locked" in subprocess.run([sys.executable, "-c", probe], capture_output=True).stderr


def test_commits_are_synced_as_sqlite_advises_against_power_loss():
    with Pool(A) as pool:
        settings = [pool.store.run(f"PRAGMA {name}")[0][0] for name in ("synchronous", "fullfsync", "journal_mode")]
    assert settings == [3, 1, "delete"]


def test_no_backup_holds_a_rating_token():
    shutil.copy(SAMPLES / "v4" / "sample.pool", "old.pool")
    with Pool("old.pool") as pool:
        [campaign] = Campaign.all_in(pool)
        brief, ratings = campaign.brief(), campaign.ratings()
        campaign.set_link(f"http://studio:8750/{brief.token}")
    back_up(Path("old.pool"), B)
    for copy in (B, Path("old (format 4).pool")):
        assert brief.token.encode() not in copy.read_bytes() and brief.secret.encode() not in copy.read_bytes()
        with Pool(copy, read_only=True) as pool:
            [campaign] = Campaign.all_in(pool)
            assert campaign.ratings() == ratings and len(campaign.brief().token) == 32


@pytest.mark.parametrize("version", [1, 4])
def test_reading_leaves_an_older_pool_alone_and_writing_copies_it_first(version):
    Path("old").mkdir()
    old = shutil.copy(SAMPLES / f"v{version}" / "sample.pool", "old")
    before, contents = files_in("old"), seen(old)
    for line in (
        "pool list {} --json",
        "pool extract {} --out all",
        "pool backup {} --out b.pool",
        "pool merge a.pool {}",
    ):
        assert main(line.format(old).split()) == 0
    assert main(["pool", "ranking", old]) == main(["pool", "ratings", old, "--out", "r.csv"]) == (version == 1)
    assert files_in("old") == before
    assert main(["generate", "--count", "1", "--pool", old]) == 0
    with closing(sqlite3.connect(copy := f"old/sample (format {version}).pool")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (version,)
    assert seen(copy) == contents


def test_another_program_can_read_and_write_while_a_large_generation_is_made():
    def slowly():
        for number, creature in enumerate(rolled(3, 1)):
            with closing(sqlite3.connect(A, timeout=0)) as other, other:
                other.execute("INSERT OR REPLACE INTO marks VALUES (1, 0, 0, ?)", [f"note {number}"])
            yield creature

    with Pool(A) as pool:
        pool.add_generation(slowly())
        assert pool.marks.of(1).note == "note 2"
        with pool.transaction(), closing(sqlite3.connect(A, timeout=0)) as other:
            pool.documents.set_mesh(1, PackedBinding(bytes(2**23), b"larger than the cache"))
            assert other.execute("SELECT count(*) FROM creatures").fetchone() == (7,)


def test_purging_erases_the_trash_and_spares_the_rest(capsys):
    with Pool(A) as pool:
        child = pool.generation(
            pool.add_generation(bred([pool.creature(1), pool.creature(2)], 2), "bred", [1, 2])
        ).members[0]
        pool.rename(6, "Codename")
        pool.rename(1, "Sire")
        pool.marks.set({6: Mark(5, ("embargoed",), "unannounced")})
        pool.documents.set_mesh(6, PackedBinding(b"a client's sculpt", b"weights"))
        pool.delete([1, 6])
        parents = pool.creature(child.id).parents
    assert main(["pool", "purge", "a.pool"]) == 0 and "Erased 2" in capsys.readouterr().err
    assert not [word for word in (b"Codename", b"embargoed", b"unannounced", b"client") if word in A.read_bytes()]
    with Pool(A) as pool:
        assert (pool.catalog.trash(), [entry.id for entry in pool.entries()]) == ([], [2, 3, 4, 5])
        assert (pool.creature(child.id).parents, pool.parentage.ids(child.id)) == (parents, [2])
        assert pool.generation(pool.add_generation(rolled(1, 7))).members[0].id == 7
        assert purge(pool) == (0, 0) and pool.store.run("PRAGMA foreign_key_check") == []


@pytest.mark.slow
def test_a_creature_whose_clips_are_too_long_to_indent_is_extracted_and_read_back(monkeypatch):
    limit = 2**20
    for name, module in list(sys.modules.items()):
        if name.startswith("beastwright.") and "MAX_JSON_BYTES" in vars(module):
            monkeypatch.setattr(module, "MAX_JSON_BYTES", limit)
    pose = {f"control{number}": [0, 0, 0] for number in range(250)}
    clips = {"Long": {"keys": dict.fromkeys(range(94), pose)}}
    document = load_archetype("wolf").to_document() | {"version": 2, "clips": clips}
    Path("long.creature").write_text(json.dumps(document, separators=(",", ":")))
    assert len(json.dumps(document, indent=1)) > limit
    for line in ("pool add b.pool long.creature", "pool extract b.pool --out all", "pool add c.pool all"):
        assert main(line.split()) == 0
    with Pool("c.pool") as pool:
        creature = pool.creature(1)
    assert len(creature.animation.clips["Long"].keys) == 94
    too_many = replace(creature.animation, clips=dict.fromkeys("ab", creature.animation.clips["Long"]))
    with pytest.raises(BeastwrightError, match="over the limit"):
        save_creature(replace(creature, animation=too_many), "never.creature")
