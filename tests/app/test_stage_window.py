from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox

from beastwright.app.state.stage_session import StageSession
from beastwright.app.system import user_paths
from beastwright.app.window.stage.autosave import AutosavedStage, WorkingCopy, read_snapshot
from beastwright.core.stage.stage import Stage
from beastwright.core.stage.stage_file import load_stage, save_stage
from tests.support.readers import khronos_problems
from tests.support.widgets import pixels

LEFT = Qt.MouseButton.LeftButton


class Stagehand:
    def __init__(self, artist):
        self.artist, self.qtbot = artist, artist.qtbot
        artist.press("Shift+S")
        self.window = window = artist.window.tool_windows.stage
        self.view, self.panel, self.stage_session = window.view, window.panel, window.stage_session
        window.resize(960, 560)
        artist.until(window.isActiveWindow)
        self.settle()

    @property
    def stage(self):
        return self.stage_session.stage

    def settle(self):
        self.artist.until(
            lambda: not self.window.stage_controller.scene_builder.busy and not self.artist.window.context.jobs.running
        )
        self.artist.until(lambda: not self.view.draft_quality)

    def press(self, *shortcuts):
        for keys in shortcuts:
            self.qtbot.keySequence(self.window.windowHandle(), keys)
        self.settle()

    def pixel(self, x, z):
        return QPoint(*self.view.project(np.array([complex(z, x)]))[0].round().astype(int).tolist())

    def click(self, *spots):
        for spot in spots:
            self.qtbot.mouseClick(self.view, LEFT, pos=self.pixel(*spot))
            self.settle()

    def drag(self, start, end):
        self.artist.drag(self.view, self.pixel(*start), (self.pixel(*end) - self.pixel(*start)).toTuple())
        self.settle()

    def set(self, key, text):
        self.artist.enter(self.panel.sliders[key].fields[0], text)
        self.settle()

    def naming(self, name, action):
        self.artist.answering(lambda dialog: dialog.findChild(QLineEdit, "fileNameEdit").setText(str(name)), action)
        self.window.activateWindow()
        self.artist.until(self.window.isActiveWindow)
        self.settle()


def test_a_stage_is_laid_out_by_hand_undone_saved_exported_and_resumed(artist, tmp_path):
    hand = Stagehand(artist)
    bare = pixels(hand.view)
    hand.set("terrain.height", "5")
    hand.press("2")
    hand.click((-30, 0), (0, 5), (25, -10), (-15, 3))
    hand.drag((25, -10), (25, 10))
    assert np.array(hand.stage.roads[0].points) == pytest.approx(
        np.array([(-30, 0), (-15, 3), (0, 5), (25, 10)]), abs=1
    )
    hand.press("Del")
    hand.set("road.width", "7")
    assert (len(hand.stage.roads[0].points), hand.stage.roads[0].width) == (3, 7)

    hand.press("3")
    hand.drag((-20, -25), (20, -25))
    planted = len(hand.stage.props)
    hand.press("E")
    hand.click((0, -25))
    assert 0 < len(hand.stage.props) < planted

    hand.press("4")
    hand.set("herd.count", "2")
    hand.set("herd.size", "9")
    hand.panel.chips["herd.action", "idle"].click()
    hand.click((0, 25))
    hand.drag((0, 25), (10, 25))
    [herd] = hand.stage.herds
    assert herd.action == "idle"
    assert (herd.creature.name, round(herd.x), len(hand.view.scene.actors)) == (artist.document.members[0].name, 10, 2)
    views = [pixels(hand.view)]
    for key in "DO":
        hand.press(key)
        views.append(pixels(hand.view))
    assert all((first != second).any() for first, second in zip([bare, *views], views, strict=False))

    hand.press("F")
    assert hand.view.view != Stage().view
    hand.press("B")

    finished, steps = hand.stage, len(hand.stage_session.history.done)
    hand.press(*["Ctrl+Z"] * steps)
    assert (steps, hand.stage, hand.view.scene.actors) == (12, Stage(), [])
    hand.press(*["Ctrl+Y"] * steps)
    hand.naming(tmp_path / "a", hand.window.commands["save"].trigger)
    hand.naming(tmp_path / "a", hand.window.commands["glb"].trigger)
    assert b"genome" not in (tmp_path / "a.glb").read_bytes() and b"origin" not in (tmp_path / "a.stage").read_bytes()
    assert load_stage(tmp_path / "a.stage") == finished and khronos_problems([tmp_path / "a.glb"]) == {}

    hand.press("1", "R")
    unsaved = hand.stage
    artist.quit()
    artist.start()
    hand = Stagehand(artist)
    assert hand.stage == unsaved != finished
    assert hand.window.isWindowModified()
    assert hand.stage_session.path.name == "a.stage"


def test_a_layout_is_loaded_and_scattered_and_a_damaged_working_copy_is_kept(artist, tmp_path):
    user_paths.working_stage().write_text("{")
    artist.window.show_stage()
    assert "has been kept" in artist.complaint()
    assert [path.read_text() for path in user_paths.home().glob("Unreadable*")] == ["{"]
    artist.window.tool_windows.stage.close()
    artist.focus()
    hand, picture = Stagehand(artist), Image.new("L", (300, 300), 255)
    ImageDraw.Draw(picture).line([(0, 100), (300, 200)], 0, 12)
    picture.save("plan.png")
    hand.naming(Path("plan.png").resolve(), hand.window.commands["layout"].trigger)
    hand.press("3")
    hand.panel.chips["brush.kind", "building"].click()
    hand.window.commands["scatter"].trigger()
    hand.settle()
    assert len(hand.stage.roads) == 1 and {prop.kind for prop in hand.stage.props} == {"building"}
    hand.window.commands["reset"].trigger()
    assert hand.stage.props == ()
    hand.press("1")
    hand.set("terrain.height", "200")
    x, y, z = hand.view.camera.eye
    assert y > hand.view.scene.scenery.land.at(np.array(complex(z, x))) > 30


def replying(label, action):
    """Does something that asks a question, presses a button in it, and gives the question."""
    asked = []

    def reply():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            asked.append(box.text())
            timer.stop()
            next(button for button in box.buttons() if label in button.text().replace("&", "")).click()

    timer = QTimer(QApplication.instance(), interval=10)
    timer.timeout.connect(reply)
    timer.start()
    action()
    timer.stop()
    timer.deleteLater()
    return "".join(asked)


def test_no_file_is_replaced_unasked_and_unsaved_work_outlasts_the_pool(artist, tmp_path, monkeypatch):
    save_stage(Stage(seconds=3), path := tmp_path / "a.stage")
    hand = Stagehand(artist)
    files, stage_controller = hand.window.files, hand.window.stage_controller
    files.open(path)
    hand.settle()
    stage_controller.do(StageSession.adjust, "Lens", "view", lens=50.0)
    assert "Save the changes" in replying("Cancel", files.new) and hand.stage.view.lens == 50
    artist.window.context.open_pool(tmp_path / "other.pool", True)
    artist.until(lambda: user_paths.working_stage().exists() and load_stage(user_paths.working_stage()).view.lens == 50)

    save_stage(Stage(seconds=5), path)
    assert "has changed on disk" in replying("Cancel", files.save) and load_stage(path).seconds == 5
    replying("Replace", files.save)
    assert load_stage(path) == hand.stage and replying("Cancel", files.save) == ""

    (picture := tmp_path / "shot.v2.png").write_text("painted over")
    monkeypatch.setattr("beastwright.app.window.widgets.prompts.file_to_save", lambda *_: tmp_path / "shot.v2")
    assert "shot.v2.png exists" in replying("No", lambda: files.write("png", 0))
    hand.settle()
    assert picture.read_text() == "painted over"

    stage_controller.do(StageSession.adjust, "Length", "stage", seconds=7.0)
    files.flush()
    user_paths.working_stage().unlink()
    user_paths.working_stage().mkdir()
    assert "will be lost unless" in replying("Save", hand.window.close)
    assert load_stage(tmp_path / "shot.v2.stage").seconds == 7


def test_each_window_has_its_own_working_copy_and_unsaved_ones_come_back():
    copies = [WorkingCopy() for _ in range(3)]
    for seconds, copy in enumerate(copies, 2):
        copy.write(AutosavedStage(Stage(seconds=seconds), modified=seconds > 2))
        copy.release()
    first, second, third = WorkingCopy(), WorkingCopy(), WorkingCopy()
    assert [copy.read().stage.seconds for copy in (first, second, third)] == [3, 4, 2]
    assert (first.others, second.others) == ([second.path], [])


def test_a_working_copy_follows_its_saved_file_and_outlasts_it():
    save_stage(Stage(seconds=3), path := Path("a.stage"))
    copy, saved = WorkingCopy(), read_snapshot(path)
    looked = copy.write(saved._replace(stage=Stage(seconds=3, view=Stage().view._replace(yaw=2.0))))
    assert copy.read() == looked
    save_stage(Stage(seconds=5), path)
    assert copy.read() == read_snapshot(path)
    path.write_text("{")
    assert copy.read() == looked._replace(modified=True)
    path.unlink()
    assert copy.read() == looked._replace(modified=True)
