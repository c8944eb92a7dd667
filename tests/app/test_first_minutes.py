"""The hints of a first start, the command palette, and opening as the window was left."""

from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from beastwright.app.window import pool_jobs
from beastwright.app.window.command_palette import CommandPalette
from beastwright.app.window.commands import COMMANDS
from beastwright.core.pool.search import Query
from beastwright.rig import ExportOptions


def test_the_palette_finds_every_command_and_runs_the_one_chosen(artist):
    palette, keys = CommandPalette(artist.window), artist.qtbot
    assert palette.list.topLevelItemCount() > len(COMMANDS)  # The panels' toggles are there too.
    for text, wanted in {"roll": "roll", "dusk LIGHT": "light_dusk", "rigged programs": "export"}.items():
        palette.field.setText(text)
        assert palette.chosen is artist.window.commands[wanted]
    for text, wanted in {"psd": "save_view", "Unity FBX": "export", "gif": "export", "turnaround": "concept"}.items():
        palette.field.setText(text)
        assert palette.chosen is artist.window.commands[wanted]
    for text, wanted in {"juvenile": "Make a Set…", "roar": "Roaring"}.items():
        palette.field.setText(text)
        assert palette.list.topLevelItem(0).text(0) == wanted
    for text in ("wireframe", "zzz"):  # The first needs a close-up.
        palette.field.setText(text)
        assert palette.chosen is None

    def choose(dialog):
        keys.keyClicks(dialog.field, "lighting")
        keys.keyClick(dialog.field, Qt.Key.Key_Down)
        keys.keyClick(dialog.field, Qt.Key.Key_Return)

    artist.answering(choose, lambda: artist.press("Ctrl+K"))
    assert artist.window.view_settings.lighting == "daylight"


def test_the_window_opens_as_it_was_left_unless_that_creature_has_gone(artist):
    artist.drag(artist.grid, artist.middle(1), (40, 0))
    artist.click(0, 3)
    artist.grid.set_current(2)
    artist.press("Ctrl+L")
    artist.qtbot.keyClicks(artist.central_view.brief_bar.field, "six legs")
    artist.grid.setFocus()
    artist.press("D")
    view, creature, turned = artist.window.mode.viewport, artist.document.members[2], artist.grid.camera
    artist.until(lambda: view.model)
    artist.window.mode.controller.select("head")
    picks = artist.document.picks
    view.set_camera(camera := replace(view.camera.zoomed(2).panned(0.1, 0), yaw=2.0), framed=False)
    artist.quit()
    artist.start(as_left=True)
    mode = artist.window.mode
    artist.until(lambda: mode.viewport.model)
    assert (mode.name, mode.creature, artist.grid.current, artist.grid.camera) == ("design", creature, 2, turned)
    assert (artist.document.picks, artist.central_view.brief_bar.text, mode.part.key) == (picks, "six legs", "head")
    assert len(picks) == 2
    assert mode.viewport.camera.yaw == 2 and mode.viewport.camera.distance == pytest.approx(camera.distance, rel=0.05)
    artist.document.pool.delete([creature.id])
    artist.quit()
    artist.start(as_left=True)
    assert artist.window.mode.name == "grid"


def test_hints_lead_from_a_first_start_to_an_export_and_can_be_dismissed(artist):
    steps = artist.central_view.modes["grid"].first_steps
    assert not steps.isVisible()  # This pool has creatures already.
    artist.window.commands["first_steps"].trigger()
    assert steps.isVisible() and steps.text.text().startswith("Click")
    artist.click(0, 1)
    artist.qtbot.mouseClick(next(each for each in steps.buttons if each.isVisible()), Qt.MouseButton.LeftButton)
    artist.settle()
    artist.click(0)
    assert len(artist.document.generations) == 2 and "export" in steps.text.text()
    options = ExportOptions(geometry="proxy", texture=False, clips=[])
    pool_jobs.export_creatures(artist.window.context, [artist.document.members[0].id], Path("out"), options, {})
    artist.until(lambda: not steps.isVisible())
    assert list(Path("out").glob("*.glb"))
    artist.window.commands["first_steps"].trigger()
    steps.dismiss.click()
    assert not steps.isVisible()


def test_the_pool_panel_opens_as_it_was_left_and_undo_says_why_it_has_nothing(artist):
    panel, chosen = artist.window.pool, artist.document.members[1:3]
    artist.click(0)
    artist.press("V")
    panel.list.setFocus()
    panel.order.setCurrentText("Oldest")
    panel.list.select({entry.id for entry in chosen})
    artist.quit()
    artist.start(as_left=True)
    assert artist.window.subjects() == list(chosen) and artist.window.pool.order.currentText() == "Oldest"
    assert artist.window.mode.name == "view"
    artist.press("Ctrl+Z")
    assert "nothing to undo. Undo goes back only to when this pool" in artist.window.status_bar.hint.text()


def test_a_restored_search_lists_its_selection_and_has_a_clear_button(artist, qtbot):
    panel, chosen = artist.window.pool, artist.document.members[1]
    panel.resume(Query(chosen.name, "oldest"), [chosen.id])
    assert panel.list.entries == panel.list.selected() == [chosen]
    qtbot.waitUntil(lambda: panel.search.findChild(QToolButton).isVisibleTo(panel.search))
