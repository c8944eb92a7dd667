"""The expression picker and the pointer that a creature follows, through the real window."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QApplication

from beastwright.core import load_archetype
from tests.support.widgets import pixels


def opened(artist, key):
    artist.window.context.run_edit(artist.document.adding.add, [load_archetype("toad")])
    artist.settle()
    artist.press("Right", key)


def test_an_expression_is_drawn_stored_and_undone(artist):
    opened(artist, "A")
    mode = artist.central_view.modes["pose"]
    artist.until(lambda: mode.controller.pose_session and mode.viewport.model.bones)
    session, panel = mode.controller.pose_session, mode.panel
    far, tab = mode.viewport.camera.distance, panel.tabs.tabRect(panel.tabs.count() - 1)
    artist.qtbot.mouseClick(panel.tabs, Qt.MouseButton.LeftButton, pos=tab.center())
    assert mode.viewport.camera.distance < 0.9 * far
    awake, buttons = pixels(mode.viewport), panel.expressions.buttons
    artist.qtbot.mouseClick(buttons["asleep"], Qt.MouseButton.LeftButton)
    assert session.animation.pose["blink_L"] == (1,) and buttons["asleep"].property("current")
    assert panel.page.row_of(session.rig.index["blink_R"]).rows[0].slider.values == [1]
    assert (np.abs(pixels(mode.viewport) - awake).max(axis=2) > 40).sum() > 50  # A toad has no ears to move.
    artist.press("Ctrl+Z")
    assert session.animation.pose is None and buttons["neutral"].property("current")


def test_a_creature_follows_the_pointer_with_its_head_and_eyes(artist):
    opened(artist, "V")
    page = artist.central_view.playback_page
    view, follower = page.viewport, page.controller.follower
    artist.until(page.bar.isEnabled)
    page.bar.following.click()

    def facing():
        artist.until(lambda: not follower.turning)
        return view.posed.skin_matrices[view.model.rig.heads[0].joint, :, 2], view.posed.face_turns[0]

    artist.qtbot.mouseMove(view, QPoint(view.width() // 3, 10))
    artist.until(lambda: follower.turning)
    up, eyes_up = facing()
    QApplication.sendEvent(view, QEvent(QEvent.Type.Leave))
    ahead, eyes_ahead = facing()
    assert up[1] > ahead[1] + 0.1 and np.linalg.norm(eyes_up) > 0.05 > np.linalg.norm(eyes_ahead)
    page.bar.following.click()
    assert view.posed is None
