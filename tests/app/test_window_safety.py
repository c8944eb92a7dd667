"""The window's side of keeping work safe: locks, reports, the trash, and what an export gives away."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QLockFile, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton

from beastwright.app.cli import main
from beastwright.app.system.file_lock import PoolLock
from beastwright.app.window import pool_jobs
from beastwright.core import BeastwrightError, Pool, load_archetype, load_creature, save_creature
from beastwright.core.marks import Mark
from beastwright.core.pool.backup import LOCK_SECONDS, back_up
from beastwright.rig import read_creature
from tests.support.pools import bound_to, everything


def aged(path):
    os.utime(path, (then := time.time() - 2 * LOCK_SECONDS, then))


def test_another_computers_lock_is_named_and_clears_once_it_is_old(qapp, tmp_path):
    (lock := tmp_path / "a.pool.lock").write_text("4242\nbeastwright\nrender-07\nanother-machine\nanother-boot\n")
    with pytest.raises(BeastwrightError, match=r"computer render-07, through a\.pool\.lock"):
        PoolLock(tmp_path / "a.pool")
    aged(lock)
    held = PoolLock(tmp_path / "a.pool")
    aged(lock)
    with pytest.raises(BeastwrightError, match="another window"):
        PoolLock(tmp_path / "a.pool")
    held.release()
    assert QLockFile(str(lock)).tryLock(0)


def test_a_merge_is_reported_and_undone_and_the_trash_is_emptied(artist):
    pool, (first, second, *_) = artist.document.pool, artist.document.members
    back_up(pool.path, Path("b.pool"))
    with Pool("b.pool") as other:
        other.marks.set({first.id: Mark(5, note="Hero")})
    artist.window.context.run_edit(artist.document.editing.delete, [first.id, second.id])
    before = everything(pool)
    pool_jobs.merge_pool(artist.window.context, Path("b.pool"))
    assert f"{first.name}: Taken out of the trash" in artist.complaint()
    artist.press("Ctrl+Z")
    assert everything(pool) == before

    for answer, left in ((QMessageBox.StandardButton.No, 2), (QMessageBox.StandardButton.Yes, 0)):
        artist.answering(lambda box, answer=answer: box.button(answer).click(), artist.window.commands["purge"].trigger)
        assert len(pool.catalog.trash()) == left
    assert not artist.window.commands["purge"].isEnabled() and len(artist.document.members) == 2


def test_a_bound_export_is_added_with_its_mesh_and_leaves_with_only_what_is_ticked(artist):
    save_creature(wolf := replace(load_archetype("wolf"), mark=Mark(3, note="Private")), "wolf.creature")
    mesh = bound_to(wolf, Path("sculpt.obj"))[0]
    assert main(["bind", "wolf.creature", str(mesh), "--clips", "none", "--out", "out/Wolf.glb"]) == 0
    artist.window.files.drop([Path("out/Wolf.glb"), Path("wolf.creature")])
    artist.settle()
    [entry] = artist.document.members
    assert artist.document.meshed == {entry.id} and artist.document.pool.marks.of(entry.id) == wolf.mark

    def export(kind, **ticks):
        def fill(dialog):
            dialog.format.setCurrentIndex(dialog.format.findData(kind))
            dialog.model.motion.setCurrentIndex(2)
            dialog.folder.setText("out")
            for name, ticked in ticks.items():
                box = getattr(dialog.model if name == "source" else dialog, name)
                assert box.isVisible()
                box.setChecked(ticked)

        artist.answering(fill, artist.window.commands["export"].trigger)

    export("creature")
    assert (load_creature("out/Wolf.creature").mark, load_creature("out/Wolf.creature").bound) == (Mark(), None)
    export("creature", whole=True)
    assert load_creature("out/Wolf.creature").mark == wolf.mark and load_creature("out/Wolf.creature").bound
    export("glb", source=False)
    assert "and the embedded creature that would be lost, so this one is Wolf-2.glb" in artist.complaint()
    with pytest.raises(BeastwrightError, match="holds no genome"):
        read_creature("out/Wolf-2.glb")


def test_a_slow_upgrade_shows_a_dialog_and_cancelling_it_leaves_the_pool_as_it_was(artist):
    shutil.copy(Path(__file__).parents[1] / "samples" / "v1" / "sample.pool", "old.pool")
    with closing(sqlite3.connect("old.pool")) as database, database:
        rows = [(f"N{number}", number % 6 + 1) for number in range(20_000)]
        database.executemany(
            "INSERT INTO creatures SELECT NULL, ?1, ?1, document, 0, 'kept' FROM creatures WHERE id = ?2", rows
        )
    before, first = Path("old.pool").read_bytes(), artist.document.pool.path

    def cancel():
        QApplication.activeModalWidget().findChild(QPushButton).click()

    QTimer.singleShot(0, cancel)
    artist.window.files.open_pool(Path("old.pool"))
    assert "cancelled" in artist.complaint() and artist.window.document.pool.path == first
    assert Path("old.pool").read_bytes() == before and not Path("old.pool.lock").exists()


def test_a_note_that_a_command_added_survives_typing_and_keeps_its_lines(artist):
    artist.click(0)
    creature, field = artist.document.members[0].id, artist.window.marks.note
    with Pool(artist.document.pool.path) as other:
        other.marks.set({creature: Mark(note="Theirs")})
    artist.enter(field, "Mine")
    artist.qtbot.keyClick(field, Qt.Key.Key_End)
    artist.qtbot.keyClicks(field, "!\r")
    assert artist.document.pool.marks.of(creature).note == "Theirs\nMine!"


def test_a_backup_that_is_restored_under_the_window_leaves_no_old_pictures(artist):
    back_up(artist.document.pool.path, Path("b.pool"))
    artist.window.context.run_edit(artist.document.adding.add, [load_archetype("spider")])
    artist.settle()
    [spider], before = artist.document.members, artist.grid.cells[0].model
    shutil.copy("b.pool", artist.document.pool.path)
    artist.window.context.run_edit(artist.document.adding.add, [load_archetype("wolf")])
    artist.settle()
    assert artist.document.members[0].id == spider.id
    artist.until(lambda: artist.grid.cells[0].model not in (None, before))


def test_nothing_that_was_put_off_runs_once_the_window_has_closed(artist, idle_work):
    window, fired = artist.window, []
    artist.click(0, 1)
    window.commands["insight"].trigger()
    artist.central_view.open("view", artist.document.members[0].id)
    window.close()
    for timer in window.findChildren(QTimer):
        timer.timeout.connect(lambda timer=timer: fired.append(type(timer.parent()).__name__))
    artist.qtbot.wait(400)
    assert not fired and not QApplication.activeModalWidget()
