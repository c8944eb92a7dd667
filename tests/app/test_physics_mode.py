from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from beastwright.rig.physics import simulate
from tests.support.creatures import stylised
from tests.support.widgets import choose, pixels

WOLF = stylised("wolf")


@pytest.fixture
def mode(artist):
    artist.window.context.run_edit(artist.document.adding.add, [WOLF])
    artist.settle()
    artist.press("Right", "J")
    mode = artist.central_view.modes["physics"]
    artist.until(lambda: mode.controller.can_bake and mode.viewport.posed and mode.viewport.model.bones)
    return mode


def clips(artist):
    return artist.document.pool.creature(artist.document.members[0].id).animation.clips


def test_a_run_is_watched_pulled_about_and_baked(artist, mode, qtbot):
    physics_controller, view = mode.controller, mode.viewport

    def with_overlays():
        view.finish()
        return view.grab().toImage()

    artist.press("0")
    for box in mode.page.panel.aids.values():
        before = with_overlays()
        box.click()
        assert with_overlays() != before
        box.click()
    artist.press("K")
    assert clips(artist) == simulate(WOLF, "ragdoll").animation.clips
    assert artist.central_view.playback_page.controller.name == "ragdoll"

    artist.press("J")
    choose(mode.page.panel.behaviours, "stand")
    artist.until(lambda: view.snapshot and view.snapshot.state == "standing" and view.posed)
    start, before = view.snapshot.centre, pixels(view)
    grip = QPoint(*view.project(start[None])[0].astype(int).tolist())
    qtbot.mousePress(view, Qt.MouseButton.LeftButton, pos=grip)
    qtbot.mouseMove(view, grip + QPoint(250, -150))
    artist.until(lambda: np.linalg.norm(view.snapshot.centre - start) > 0.3)
    qtbot.mouseRelease(view, Qt.MouseButton.LeftButton, pos=grip + QPoint(250, -150))
    assert physics_controller.touched and (pixels(view) != before).any()
    artist.press("K")
    assert max(np.abs(key.get("body", 0)).max() for key in clips(artist)["stand"].keys.values()) > 0.1
    artist.press("Ctrl+Z")
    assert list(clips(artist)) == ["ragdoll"]


def test_a_behaviour_that_fails_or_crashes_stops_with_a_message_and_can_be_mended(artist, mode):
    file, physics_controller = Path("mine.py").resolve(), mode.controller
    head = "from beastwright.rig.physics import Behaviour\nclass Mine(Behaviour):\n def step(self, puppet):\n  "
    file.write_text(head + "raise ValueError('<b>no</b>')")
    artist.answering(lambda dialog: dialog.selectFile(str(file)), lambda: choose(mode.page.panel.behaviours, None))
    artist.until(lambda: "line 4: ValueError: <b>no</b>" in mode.page.panel.problem.text())
    assert not artist.window.commands["bake"].isEnabled()
    file.write_text(head + "import os; os._exit(1)")
    artist.press("Space")
    artist.until(lambda: "process ended" in mode.page.panel.problem.text())
    file.write_text(head + "puppet.tone *= 0.9")
    artist.press("Space")
    artist.until(lambda: physics_controller.can_bake and mode.viewport.snapshot.frame > 3)
    artist.press("K")
    first = clips(artist)["mine"]
    artist.press("J")
    artist.until(lambda: physics_controller.can_bake)
    artist.press("K")
    assert len(clips(artist)) == 2 and clips(artist)["mine"] == first
