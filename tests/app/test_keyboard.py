"""What the mouse does in the views, the keyboard does too."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from beastwright.app.window.widgets.keyboard_pointer import KeyboardPointer
from tests.support.creatures import stylised


@pytest.fixture
def own_creatures():
    return [stylised("wolf")]


def keys(artist, *sequences):
    for sequence in sequences:
        artist.qtbot.keySequence(QApplication.activeWindow().windowHandle(), sequence)


def test_buttons_docks_the_camera_the_pointer_and_the_timeline_take_keys(artist):
    window, document = artist.window, artist.document
    keys(artist, "Ctrl+P", "Return", "Esc", "Ctrl+Tab")
    assert document.picks == [*document.members] and window.parents.isAncestorOf(QApplication.focusWidget())
    for key, stars in (("Return", 3), ("Space", 2)):
        window.marks.stars[stars - 1].setFocus()
        keys(artist, key)
        assert document.pool.marks.of(document.members[0].id).stars == stars
    assert len(document.generations) == 1 and not window.context.generations.running

    window.parents.parentWidget().setFloating(True)
    window.marks.note.setFocus()
    artist.focus()
    keys(artist, "Ctrl+Tab")
    artist.until(window.parents.list.hasFocus)
    window.parents.parentWidget().setFloating(False)
    artist.focus()

    artist.grid.setFocus()
    keys(artist, "A")
    mode = window.mode
    artist.until(lambda: mode.session)
    view, before = mode.viewport, mode.viewport.camera
    keys(artist, "Ctrl+Left", "+", "Ctrl+Shift+Up")
    assert view.camera.yaw > before.yaw and view.camera.distance < before.distance and not view.framed

    keys(artist, "F", "Ctrl+P")
    pointer, rest = view.findChild(KeyboardPointer), mode.session.values.copy()
    mark = min(view.overlay.marks, key=lambda mark: abs(mark.at - pointer.point.toTuple()).sum())
    view.setUpdatesEnabled(False)
    for ways, gap in zip((("Left", "Right"), ("Up", "Down")), mark.at - pointer.point.toTuple(), strict=True):
        coarse, fine = divmod(round(abs(gap)), 12)
        keys(artist, *[ways[int(gap > 0)]] * coarse, *[f"Shift+{ways[int(gap > 0)]}"] * fine)
    keys(artist, "Space", "Up", "Up", "Space", "Esc")
    assert window.mode is mode and view.selected == mark.rig_handle and (mode.session.values != rest).any()

    keys(artist, "K")
    mode.timeline.time_slider.setFocus(Qt.FocusReason.TabFocusReason)
    keys(artist, "Shift+Right", "Shift+Right", "Ctrl+Shift+Right")
    assert sorted(mode.session.clip.keys) == [2, 3] and mode.timeline.time_slider.value() == 3


def test_panels_are_moved_floated_tabbed_and_resized_by_keys(artist):
    window = artist.window
    parents, pool, steer, ranges = window.dock_layout.docks.values()
    keys(artist, "Alt+Shift+Left")
    assert "Go to a panel first" in window.status_bar.hint.text()
    keys(artist, "Ctrl+F", "Alt+Shift+Left")
    artist.until(lambda: pool.x() < window.central_view.x() < parents.x())
    assert window.pool.search.hasFocus() and window.tabifiedDockWidgets(steer) == [ranges]
    width = pool.width()
    keys(artist, "Alt+Shift+End")
    artist.until(lambda: pool.width() > width)
    keys(artist, "Ctrl+Shift+T")
    assert pool in window.tabifiedDockWidgets(steer)

    keys(artist, "Ctrl+Shift+F")
    artist.until(pool.isActiveWindow)
    place = pool.pos()
    keys(artist, "Alt+Shift+Left")
    assert pool.isFloating() and pool.x() < place.x()
    keys(artist, "Ctrl+Shift+F")
    assert not pool.isFloating()
    artist.focus()
    keys(artist, "Alt+Shift+Up")
    artist.until(lambda: pool.y() < parents.y())
    assert window.tabifiedDockWidgets(steer) == [ranges]
