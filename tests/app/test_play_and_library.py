import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolBar, QToolButton

from beastwright.app.cli import main
from beastwright.app.window.dialogs.export import ExportDialog
from beastwright.core import Creature, load_archetype, save_creature
from beastwright.core.anatomy.build import build_body
from beastwright.core.animation import Animation, Clip
from beastwright.core.errors import BeastwrightError
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.motion.clip_catalogue import CLIP_SETS, GENERATED, UNIVERSAL_CLIPS
from beastwright.rig.motion.stock_poses import stock_pose
from tests.support.creatures import stylised
from tests.support.widgets import choose


def trigger(tool_button, *titles):
    menu = tool_button.menu()
    menu.aboutToShow.emit()
    for title in titles:
        [action] = (action for action in menu.actions() if action.text() == title)
        menu = action.menu()
    action.trigger()


def test_keys_and_the_mouse_steer_a_creature(artist, qtbot):
    artist.press("Right", "N")
    mode, keyboard = artist.central_view.modes["play"], artist.window.windowHandle()
    artist.until(lambda: mode.controller.character)
    character, view = mode.controller.character, mode.viewport
    for key in (Qt.Key.Key_W, Qt.Key.Key_A):  # Elsewhere these keys walk, and open the Pose view.
        qtbot.keyPress(keyboard, key)
    artist.until(lambda: character.speed > 0 and character.course.yaw > 0.1)
    assert artist.window.mode is mode and view.posed.hills is not None and view.posed.travel[3] > 0
    artist.window.pool.search.setFocus()
    assert not view.held
    for key in (Qt.Key.Key_W, Qt.Key.Key_A):
        qtbot.keyRelease(keyboard, key)

    pixel = QPoint(view.width() // 4, view.height() // 2)
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=pixel)
    assert view.pixels_of(np.array([character.destination]))[0] == pytest.approx(pixel.toTuple(), abs=3)
    view.setFocus()
    qtbot.keyClick(keyboard, Qt.Key.Key_Space)
    artist.until(lambda: character.action == "jump")
    artist.press("N")
    assert artist.window.mode.name == "view" and mode.controller.character is None


def test_the_pose_view_has_stock_poses_and_previews_that_change_nothing(artist, qtbot):
    artist.press("Right", "A")
    mode = artist.central_view.modes["pose"]
    artist.until(lambda: mode.session)
    session, history, clips = mode.session, artist.document.history, mode.viewport.model.clip_generator
    untouched = history.undo_label
    artist.window.commands["stock_rearing"].trigger()
    artist.settle()
    view = mode.viewport
    pixels = view.camera.pixels(view.posed.outline, view.view_size)
    assert history.undo_label == "Apply Stock Pose" and (pixels > 0).all() and (pixels < view.view_size).all()
    artist.press("Ctrl+Z")
    trigger(mode.timeline.library, "Roaring")
    artist.settle()
    assert session.values == pytest.approx(np.clip(stock_pose(clips, "roaring"), *session.rig.stops), abs=1e-5)
    own, shown = session.animation, mode.viewport.posed.skin_matrices

    trigger(mode.timeline.library, "Preview Travel Clips", "Jump")
    artist.until(lambda: mode.preview.frame > 3)
    assert mode.preview_bar.isVisible() and not np.allclose(mode.viewport.posed.skin_matrices, shown)
    artist.press("K", "Esc")
    assert artist.window.mode is mode and mode.timeline.isVisible() and session.animation == own
    assert np.allclose(mode.viewport.posed.skin_matrices, shown)
    artist.press("Ctrl+Z")
    assert session.animation.pose is None and history.undo_label == untouched

    artist.press("K")
    mode.controller.scrub(10)
    trigger(mode.timeline.library, "Preview Travel Clips", "Jump")
    artist.settle()
    slider = mode.preview_bar.time_slider
    qtbot.mouseClick(slider, Qt.MouseButton.LeftButton, pos=slider.key_point(15).toPoint())
    previewed = mode.viewport.posed.skin_matrices
    artist.window.commands["take_frame"].trigger()
    assert list(session.clip.keys) == [0, 10] and mode.timeline.isVisible()
    assert np.allclose(mode.viewport.posed.skin_matrices, previewed, atol=1e-4)


def test_the_toolbar_and_the_export_dialog_fit_a_small_screen(artist, qtbot):
    window = artist.window
    assert window.minimumSizeHint().width() <= 1000
    window.resize(1000, 600)
    artist.until(lambda: window.width() == 1000)
    for name in ("grid", "view"):
        artist.central_view.open(name, artist.document.members[0].id)
        qtbot.wait(20)
        buttons = [each for each in window.findChild(QToolBar).findChildren(QToolButton) if each.isVisible()]
        assert {"Play View", "Export…"} <= {each.defaultAction().text() for each in buttons}
        assert all(each.width() >= each.sizeHint().width() for each in buttons)

    dialog = ExportDialog(window, {"One": [1]}, set(), "skin", [*GENERATED, "wave"], None, window.central_view.settings)
    dialog.layout().activate()
    assert dialog.width() <= 1240 and dialog.height() <= 660
    chooser = dialog.clip_chooser
    assert dialog.choices()[2].clips is None
    for name in ("combat", "life", "yours", "combat"):
        chooser.sets[name].click()
    assert set(dialog.choices()[2].clips) == {*CLIP_SETS["life"], "wave"}
    for name in ("shake", "run_loop"):
        chooser.clips[name].click()
    assert set(dialog.choices()[2].clips) == {*CLIP_SETS["life"], "wave", "run_loop"} - {"shake"}
    assert not chooser.sets["life"].isChecked() and chooser.sets["yours"].isChecked()
    choose(dialog.format, "png")
    choose(dialog.picture.pose, "rearing")
    assert dialog.choices()[2].pose == "rearing"


def test_an_export_takes_sets_of_clips():
    wolf = load_archetype("wolf")
    body = build_body(wolf.genome)

    def names(creature, *asked):
        return ExportClips(creature, ExportOptions(clips=asked), body).names

    assert names(wolf, "travel", "death") == (*(n for n in CLIP_SETS["travel"] if n in UNIVERSAL_CLIPS), "death")
    keyed = Creature("Keyed", wolf.genome, animation=Animation(clips={"combat": Clip({0: {}})}))
    assert names(keyed, "combat") == names(keyed, "yours") == ("combat",) and names(wolf, "yours") == ()
    with pytest.raises(BeastwrightError, match="The sets are basic, travel"):
        names(wolf, "fighting")


@pytest.mark.slow
def test_a_sheet_shows_a_stock_pose(tmp_path, capsys):
    save_creature(stylised("wolf"), path := tmp_path / "Wolf.creature")

    def sheet(*flags):
        return main(
            ["sheet", str(path), "--geometry", "proxy", "--jobs", "1", "--out", str(tmp_path / "a.png"), *flags]
        )

    pictures = []
    for flags in ((), ("--pose", "rearing")):
        assert not sheet(*flags)
        pictures.append(np.asarray(Image.open(tmp_path / "a.png"), int))
    assert (np.abs(pictures[0] - pictures[1]) > 30).mean() > 0.03
    assert sheet("--pose", "dancing") and "stalking" in capsys.readouterr().err


@pytest.mark.slow
def test_a_creature_opened_from_a_paused_grid_is_paused(artist):
    artist.press("Right", "W", "0", "V")
    mode = artist.window.mode
    assert (mode.name, mode.clip, mode.paused) == ("view", "walk_loop", True)
    artist.press("Esc", "0", "V")
    assert (mode.clip, mode.paused) == ("walk_loop", False)
