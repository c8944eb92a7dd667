"""The padlocks of the Steer panel, and what the Ranges panel says of locks and briefs, in the real window."""

import pytest
from PySide6.QtCore import Qt

from beastwright.core import Ranges


def test_padlocks_point_at_parts_and_work_by_mouse_and_keyboard(artist):
    document, panel, qtbot = artist.document, artist.window.steering, artist.qtbot
    artist.click(0, 1)
    artist.press("S")
    (first, one), (second, other) = panel.cards.items()
    artist.until(lambda: one.anchors and other.anchors)
    assert one.anchors["head"].x() < one.anchors["torso"].x()
    assert one.padlocks["head"].accessibleName() == f"Lock Head to {document.parents[0].name}"
    for card in (one, other):
        boxes = [padlock.geometry() for padlock in card.padlocks.values()]
        assert all(card.rect().contains(box) and sum(map(box.intersects, boxes)) == 1 for box in boxes)

    qtbot.mouseClick(one.padlocks["head"], Qt.MouseButton.LeftButton)
    assert document.settings.locks == {"head": first} and one.padlocks["head.eye"].isChecked()
    listed = artist.window.parents.locked
    assert listed.isVisible() and listed.text() == f"{document.parents[0].name}'s head"
    artist.press("Tab")  # Until then, Space breeds.
    other.padlocks["head"].setFocus()
    artist.press("Space")
    assert (document.settings.locks, document.position) == ({"head": second}, 1)
    assert not one.padlocks["head"].isChecked()
    artist.press("Space")
    assert document.settings.locks == {}
    artist.press("Ctrl+Z")
    assert other.padlocks["head"].isChecked()

    qtbot.mouseClick(artist.window.parents.unlock, Qt.MouseButton.LeftButton)
    assert document.settings.locks == {} and not listed.isVisible()
    artist.press("Ctrl+Z")

    notice, change = artist.window.ranges.notice, artist.window.context.run_edit
    assert notice.isHidden()
    change(document.history.set, "Change Ranges", None, ranges=Ranges({"head.size": (0.41, 0.41)}))
    assert "Locks outrank ranges" in notice.text() and "size (head)" in notice.text() and not notice.isHidden()
    change(document.history.set, "Brief", None, brief="huge", locks={})
    assert notice.text().startswith("The brief outranks") and "Locks" not in notice.text()


def test_undo_waits_until_a_drag_is_over(artist):
    window = artist.window.windowHandle()
    artist.click(0)
    place = artist.window.status_bar.geometry().center()
    artist.qtbot.mousePress(window, Qt.MouseButton.LeftButton, pos=place)
    artist.press("Ctrl+Z")
    assert artist.document.picks
    artist.qtbot.mouseRelease(window, Qt.MouseButton.LeftButton, pos=place)
    artist.press("Ctrl+Z")
    assert not artist.document.picks


@pytest.mark.slow
def test_a_covered_steer_panel_catches_up_when_its_tab_is_chosen(artist):
    panel, layout = artist.window.steering, artist.window.dock_layout
    layout.reveal("Steer")
    artist.until(lambda: not panel.visibleRegion().isEmpty())
    layout.reveal("Pool")
    artist.until(lambda: panel.visibleRegion().isEmpty())
    artist.click(0)
    assert not panel.cards
    layout.reveal("Steer")
    artist.until(lambda: list(panel.cards) == list(artist.document.settings.picks))
