import gc
from pathlib import Path

import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QMimeData, QObject, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QApplication, QDockWidget

from beastwright.app.cli import main
from beastwright.app.tasks.process_pool import start_workers
from beastwright.app.window import pool_jobs
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.startup import open_window
from beastwright.core import Pool, load_archetype, load_ranges, save_creature
from beastwright.rig import ExportOptions, export_creature, read_creature
from tests.support.readers import broken_rules, khronos_problems
from tests.support.widgets import pixels

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def changed(before, after):
    return (np.abs(before - after).max(axis=2) > 25).mean()


def names(entries):
    return [entry.name for entry in entries]


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    entering = QDragEnterEvent(QPointF(200, 200), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    QApplication.sendEvent(window, entering)
    assert entering.isAccepted()
    QApplication.sendEvent(window, QDropEvent(QPointF(200, 200), Qt.DropAction.CopyAction, data, LEFT, PLAIN))


@pytest.mark.full_grid
def test_roll_pick_breed_rename_restart_and_export(artist, tmp_path):
    first = names(artist.document.members)
    assert len(first) == 25 and "Click the creatures" in artist.window.status_bar.hint.text()
    assert artist.central_view.modes["grid"].first_steps.isVisible()
    assert artist.document.history.undo_label is None  # the first grid cannot be undone
    artist.press("R")
    rolled = names(artist.document.members)
    assert not set(rolled) & set(first)

    artist.click(2, 7, 13, 20, 20)
    parents = [rolled[2], rolled[7], rolled[13]]
    assert names(artist.window.parents.list.entries) == parents
    artist.press("Space")
    children = [artist.document.pool.creature(member.id) for member in artist.document.members]
    assert len(children) == 25 and {name for child in children for name in child.parents} == set(parents)

    artist.click(4)
    artist.answering(lambda dialog: dialog.setTextValue("<b>Gnasher</b> 竜"), lambda: artist.press("F2"))
    artist.window.findChild(QDockWidget, "Parents").close()
    artist.quit()

    artist.start()
    assert (artist.document.position, artist.grid.cells[4].label.name) == (3, "<b>Gnasher</b> 竜")
    assert artist.grid.cells[4].label.pick == 1 and artist.window.commands["design"].isEnabled()
    assert len(artist.window.pool.list.entries) == 75
    assert not artist.window.findChild(QDockWidget, "Parents").isVisible()
    artist.press("Alt+Left", "Alt+Left")
    assert names(artist.document.members) == first
    artist.press("]", "]")

    artist.answering(lambda dialog: dialog.folder.setText(str(tmp_path / "rigs")), lambda: artist.press("Ctrl+E"))
    (path,) = (tmp_path / "rigs").iterdir()
    exported = read_creature(path)
    assert (exported.name, exported.genome) == ("<b>Gnasher</b> 竜", children[4].genome)
    assert (khronos_problems([path]), broken_rules(path)) == ({}, [])
    assert "joints" in artist.window.status_bar.hint.text()


@pytest.mark.full_grid
def test_every_cell_shows_a_creature_and_dragging_turns_them_all(artist):
    def cells():
        return [pixels(artist.grid, artist.grid.cell_rect(cell).adjusted(8, 8, -8, -28)) for cell in range(25)]

    before = cells()
    assert min(changed(cell, np.median(before, axis=0)) for cell in before) > 0.02
    artist.drag(artist.grid, artist.middle(12), (150, 0))
    assert min(map(changed, before, cells())) > 0.02
    assert artist.document.picks == []
    skins = cells()
    artist.press("2")  # it shows the proxies
    artist.until(lambda: min(map(changed, skins, cells())) > 0.01)


@pytest.mark.usefixtures("full_quality")
def test_the_viewport_opens_without_picking_and_its_controls_work(artist):
    artist.double_click(2)
    viewport = artist.central_view.playback_page.viewport
    assert (artist.central_view.mode.creature, artist.document.picks) == (artist.document.members[2], [])
    artist.until(lambda: viewport.model and viewport.model.bones)
    for key in "3456":
        before = pixels(viewport)
        artist.press(key)
        assert (pixels(viewport) != before).any(axis=2).mean() > 0.01, key

    framed, middle = viewport.camera, viewport.rect().center()
    artist.drag(viewport, middle, (80, 30), Qt.MouseButton.RightButton)
    assert viewport.camera.target != framed.target
    wheel = QWheelEvent(middle, middle, QPoint(), QPoint(0, 240), LEFT, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(viewport, wheel)
    assert viewport.camera.distance < 0.8 * framed.distance
    artist.press("F")
    assert viewport.camera == framed
    artist.drag(viewport, middle, (80, 0))
    assert viewport.camera.yaw < framed.yaw
    artist.press("Right", "P", "Esc")
    assert artist.grid.isVisible() and artist.document.picks == [artist.document.members[3]]


@pytest.mark.full_grid
def test_other_counts_page_and_one_parent_at_zero_gives_copies(artist):
    artist.enter(artist.window.parents.count.fields[0], "30")
    artist.enter(artist.window.parents.mutation.fields[0], "0")
    artist.click(0)
    artist.press("Space", "PgDown")
    pool = artist.document.pool
    assert [pool.creature(entry.id).genome for entry in artist.central_view.modes["grid"].entries] == [
        pool.creature(1).genome
    ] * 5
    artist.press("Ctrl+Z")
    assert (artist.document.position, len(artist.grid.cells), artist.grid.cells[0].label.pick) == (1, 25, 1)
    artist.press("Ctrl+Shift+Z")
    assert len(artist.document.members) == 30


def test_the_ranges_panel_steers_the_next_roll_and_saves_presets(artist):
    panel = artist.window.ranges
    artist.window.findChild(QDockWidget, "Ranges").raise_()
    artist.until(lambda: {"leg.count", "wing.count"} <= set(panel.rows))
    slider = panel.rows["leg.count"].slider
    low, target = slider.point_of(0).toPoint(), slider.point_of(7).toPoint()
    artist.drag(slider, low, (target.x() - low.x(), 0))  # the low handle stops at the high one
    artist.enter(panel.rows["wing.count"].fields[0], "2")  # and a typed minimum pushes the maximum
    artist.enter(panel.chances["arachnid"].fields[0], "100")
    panel.tabs.setCurrentIndex(1)
    artist.until(lambda: "torso.posture" in panel.rows and panel.rows["torso.posture"].isVisible())
    artist.enter(panel.rows["torso.posture"].fields[1], "0")
    artist.press("R")
    genes = [artist.document.pool.creature(member.id).genome.genes() for member in artist.document.members]
    fixed = {tuple(g[key] for key in ("leg.count", "wing.count", "leg.3.style", "torso.posture")) for g in genes}
    assert fixed == {(4, 2, "arachnid", 0)}

    assert panel.presets.currentIndex() == -1
    artist.answering(lambda dialog: dialog.selectFile("Swarm"), panel._save_file)
    assert panel.presets.currentText() == "Swarm (yours)"
    artist.qtbot.keyClicks(panel.presets, "cl")
    assert artist.document.settings.ranges == load_ranges("classic")
    assert [field.value() for field in panel.rows["leg.count"].fields] == [1, 2]
    artist.press("Ctrl+Z")
    assert [field.value() for field in panel.rows["leg.count"].fields] == [4, 4]


def test_a_number_counts_without_enter_and_keys_still_work_from_its_field(artist):
    field = artist.window.parents.count.fields[0]
    for typed, count in (("4", 4), ("0", 1)):
        field.setFocus()
        field.selectAll()
        artist.qtbot.keyClicks(field, typed)
        artist.press("R")
        assert len(artist.document.members) == count


@pytest.mark.smoke
def test_delete_in_the_parents_panel_only_unpicks(artist):
    artist.click(0, 1)
    artist.qtbot.mouseClick(artist.window.parents.list.viewport(), LEFT, pos=QPoint(20, 30))
    artist.press("Del")
    assert (artist.document.picks, len(artist.document.members)) == ([artist.document.members[1]], 4)


def test_backspace_deletes_but_not_while_typing_or_designing(artist):
    artist.click(0)
    artist.window.marks.note.setFocus()
    artist.press("Backspace")
    artist.grid.setFocus()
    artist.window.commands["design"].trigger()
    artist.press("Backspace")
    assert not artist.document.pool.catalog.trash()
    artist.central_view.show_grid()
    artist.press("Backspace")
    assert len(artist.document.pool.catalog.trash()) == 1


def test_the_pool_panel_searches_picks_deletes_and_views(artist):
    panel, wanted = artist.window.pool, artist.document.members[2]
    artist.press("R", "Ctrl+F")
    artist.enter(panel.search, wanted.name.upper())
    assert panel.list.selected() == [wanted]
    artist.until(lambda: artist.window.context.thumbnails.get(ModelKey(wanted.id, "skin"), 1.0))
    artist.press("P")
    assert artist.document.picks == [wanted]
    artist.press("Del")
    assert (panel.list.entries, artist.document.picks) == ([], [])
    artist.press("Ctrl+Z")
    artist.qtbot.mouseClick(panel.list.viewport(), LEFT, pos=QPoint(30, 30))
    artist.press("V")
    assert artist.central_view.mode.creature == wanted


def test_dropped_files_come_back_and_bad_ones_are_named(artist, tmp_path):
    glb = export_creature(
        load_archetype("wolf"), tmp_path, ExportOptions(geometry="proxy", texture=False, clips=[])
    ).path
    save_creature(load_archetype("ape"), tmp_path / "ape.creature")
    (tmp_path / "<i>notes.txt").write_text("hello")
    drop(artist.window, glb, tmp_path / "<i>notes.txt", tmp_path / "ape.creature")
    assert "<i>notes.txt is not valid JSON" in artist.complaint()
    artist.settle()
    assert [artist.document.pool.creature(m.id) for m in artist.document.members] == [
        *map(load_archetype, ("wolf", "ape"))
    ]


def test_pools_switch_and_a_bad_one_leaves_the_open_one_alone(artist, tmp_path):
    first = artist.document.pool.path
    (tmp_path / "fake.pool").write_text("not a pool")
    drop(artist.window, tmp_path / "fake.pool")
    assert "not a Beastwright pool" in artist.complaint()
    artist.answering(lambda dialog: dialog.selectFile("second"), lambda: artist.press("Ctrl+N"))
    assert artist.window.windowTitle().startswith("second")
    assert len(artist.window.document.members) == 25
    menu = artist.window.files.recent_menu
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    assert artist.window.document.pool.path == first


def test_a_second_window_on_the_same_pool_is_told_so(artist):
    said = []

    def decline():
        said.append(QApplication.activeModalWidget().text())
        QApplication.activeModalWidget().close()

    QTimer.singleShot(0, decline)
    assert open_window(None, start_workers(1), 1) is None
    assert "already open in another window" in said[0]
    assert Path(f"{artist.document.pool.path}.lock").exists()


def test_what_the_command_line_adds_appears(artist):
    assert main(["generate", "--count", "2", "--pool", str(artist.document.pool.path)]) == 0
    artist.window.context.notice_other_programs()
    artist.settle()
    assert (artist.document.position, len(artist.grid.cells)) == (2, 2)


@pytest.mark.usefixtures("idle_work")
def test_a_full_disk_is_reported_and_the_window_carries_on(artist):
    artist.click(1)
    artist.document.pool.store.run("PRAGMA max_page_count = 1")
    artist.press("Space")
    assert "the disk is full" in artist.complaint()
    artist.document.pool.store.run("PRAGMA max_page_count = 100000")
    artist.press("Space")
    with Pool(artist.document.pool.path) as pool:
        assert (len(pool.entries()), pool.generation_ids()) == (8, [1, 2])


@pytest.mark.full_grid
def test_an_export_shows_progress_and_can_be_cancelled(artist, tmp_path):
    pool_jobs.export_creatures(artist.window.context, range(1, 26), tmp_path / "rigs", ExportOptions(texture=False), {})
    artist.until(artist.window.status_bar.cancel.isVisible)
    artist.qtbot.mouseClick(artist.window.status_bar.cancel, LEFT)
    artist.settle()
    assert "cancelled" in artist.window.status_bar.hint.text()
    assert len(list((tmp_path / "rigs").glob("*.glb"))) < 25


@pytest.mark.usefixtures("idle_work")
def test_no_qt_object_is_left_for_the_garbage_collector(artist):
    """It may run on a job's thread, and destroying one there crashes the process."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        artist.click(0)
        artist.press("Space", "V", "Esc")
        artist.quit()
        gc.collect()
        qt_objects = (thing for thing in gc.garbage if isinstance(thing, QObject | QPixmap))
        assert [thing for thing in qt_objects if shiboken6.isValid(thing)] == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


@pytest.mark.parametrize("viewing", [False, True])
def test_it_fits_a_small_screen(artist, viewing):
    if viewing:
        artist.double_click(0)
    smallest = artist.window.minimumSizeHint()
    assert smallest.width() <= 1280 and smallest.height() <= 680


@pytest.mark.usefixtures("idle_work")
def test_the_grid_refines_its_drafts_and_keeps_the_lighting_that_was_chosen(artist):
    def lightness():
        image = artist.grid.grabFramebuffer()
        return np.median(np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 1])

    artist.until(lambda: all(cell.model.surface.subdivisions for cell in artist.grid.cells))
    dark = lightness()
    artist.press("F6")
    assert lightness() > dark + 60
    artist.quit()
    artist.start()
    assert artist.window.commands["light_daylight"].isChecked() and lightness() > dark + 60
    artist.central_view.open("view", artist.document.members[0].id)
    assert {each.render_options.lighting for each in artist.central_view.viewports} == {"daylight"}
