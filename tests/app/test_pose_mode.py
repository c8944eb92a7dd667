"""The Pose view, through the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication, QDialog

from beastwright.app.state.control_groups import tabs_of
from beastwright.app.state.design_session import DesignSession
from beastwright.core import load_archetype
from beastwright.rig.animation.poses import to_pose
from beastwright.rig.controls.control import ControlType
from beastwright.rig.motion.clip_catalogue import UNIVERSAL_CLIPS
from beastwright.viewer.tools.gizmo import GizmoAxis
from tests.support.creatures import many_jointed, stylised
from tests.support.odd_bodies import ODD_BODIES, creature_named
from tests.support.readers import Glb
from tests.support.rigs import rig_of

LEFT = Qt.MouseButton.LeftButton


def point(pixel):
    return QPointF(*pixel).toPoint()


class Stage:
    """An artist with the first of a few creatures open in the Pose view."""

    def __init__(self, artist, *names):
        self.artist, self.qtbot, room = artist, artist.qtbot, artist.central_view.modes["pose"]
        self.view, self.panel, self.timeline, self.pose_controller = (
            room.viewport,
            room.panel,
            room.timeline,
            room.controller,
        )
        artist.window.context.run_edit(artist.document.adding.add, [stylised(name) for name in names])
        artist.settle()
        artist.press("Right", "A")
        self.refined()

    def refined(self):
        self.artist.until(lambda: self.pose_controller.pose_session and self.view.model.bones)

    @property
    def pose_session(self):
        return self.pose_controller.pose_session

    @property
    def stored(self):
        return self.artist.document.pool.creature(self.pose_controller.creature).animation

    def value(self, name):
        return self.pose_session.values[self.pose_session.rig.index[name]]

    def joints(self):
        return self.pose_session.rig.world_pose(self.pose_session.values).positions

    def mark(self, name):
        control = self.pose_session.rig.index[name]
        return next((mark for mark in self.view.overlay.marks if control in mark.rig_handle.controls), None)

    def drag(self, name, by):
        self.artist.drag(self.view, point(self.mark(name).at), by)

    def select(self, name):
        self.qtbot.mouseClick(self.view, LEFT, pos=point(self.mark(name).at))

    def block(self, name):
        return self.panel.page.row_of(self.pose_session.rig.index[name])

    def go_to(self, frame):
        self.qtbot.mouseClick(self.timeline.time_slider, LEFT, pos=self.timeline.time_slider.key_point(frame).toPoint())

    def picture(self):
        image = self.view.grabFramebuffer()
        return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)

    def choose(self, button, *titles):
        menu = button.menu()
        menu.aboutToShow.emit()
        for title in titles:
            action = next(action for action in menu.actions() if action.text() == title)
            menu = action.menu()
        action.trigger()


@pytest.fixture
def stage(artist):
    return Stage(artist, "wolf", "horse", "ape")


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("serpent", ["Main", "Spine"]),
        ("fish", ["Main", "Fins", "Spine"]),
        ("ape", ["Main", "Arms", "Legs", "Spine"]),
        (None, ["Main", "Arms", "Legs", "Wings", "Spine"]),
    ],
)
def test_the_panel_has_each_control_once_and_no_empty_tab(name, titles):
    rig = rig_of(load_archetype(name) if name else many_jointed())
    tabs = tabs_of(rig)
    assert [tab.title for tab in tabs] == [*titles, "Face"]
    listed = sorted(control for tab in tabs for control in tab.every_control())
    assert listed == [number for number, control in enumerate(rig.controls) if control.kind is not ControlType.SHAPE]


@pytest.mark.parametrize("name", [*ODD_BODIES, "hydra", "centaur", "octopus", "floater", "crab"])
def test_the_panel_of_an_odd_body_has_each_control_once(name):
    rig = rig_of(creature_named(name))
    listed = sorted(control for tab in tabs_of(rig) for control in tab.every_control())
    assert listed == [number for number, control in enumerate(rig.controls) if control.kind is not ControlType.SHAPE]


def test_a_drag_beside_the_handles_turns_the_view(stage):
    before = stage.view.camera.axes
    stage.artist.drag(stage.view, QPoint(4, 4), (60, 0))
    assert not np.allclose(stage.view.camera.axes, before) and not stage.stored


def test_dragging_a_foot_moves_the_skin_and_the_panel_live_and_is_one_undo(stage):
    window = stage.artist.window

    def hovered():  # The handle moves until the new view has been laid out.
        for pixel in (QPoint(4, 4), point(stage.mark("leg2_L").at)):
            stage.qtbot.mouseMove(window.windowHandle(), stage.view.mapTo(window, pixel))
        return stage.view.overlay.hint == "Left front leg: foot"

    stage.artist.until(hovered)
    start, before = stage.mark("leg2_L").at, stage.picture()
    stage.qtbot.mousePress(stage.view, LEFT, pos=point(start))
    for step in (1, 2):
        stage.qtbot.mouseMove(stage.view, point(start) + QPoint(-15, -30) * step)
    assert not stage.stored and stage.value("leg2_L")[0] == pytest.approx(0, abs=1e-9)
    assert np.allclose(stage.mark("leg2_L").at, start + np.array([-30, -60]), atol=4)
    assert stage.block("leg2_L").rows[1].fields[0].value() == pytest.approx(stage.value("leg2_L")[1], abs=1e-3)
    stage.qtbot.mouseRelease(stage.view, LEFT, pos=point(start) + QPoint(-30, -60))
    stage.artist.until(lambda: not stage.view.draft_quality)
    assert stage.stored.pose.keys() == {"jaw", "leg2_L"}
    assert (np.abs(stage.picture() - before).max(axis=2) > 40).mean() > 0.003
    stage.drag("leg2_L", (0, 200))
    assert stage.value("leg2_L")[1] == 0  # the floor stops it
    stage.artist.press("Ctrl+Z", "Ctrl+Z")
    assert not stage.stored and np.allclose(stage.mark("leg2_L").at, start)


def test_each_arrow_and_ring_changes_its_own_number_and_follows_the_mouse(stage):
    stage.select("body")
    for grip in (GizmoAxis(False, 1), GizmoAxis(False, 2), GizmoAxis(True, 0), GizmoAxis(True, 1), GizmoAxis(True, 2)):
        gizmo = stage.view.overlay.gizmo
        line = gizmo.lines[grip]
        path = [line[1] * 0.8 + line[0] * 0.2, line[1] * 1.2 - line[0] * 0.2]
        if grip.turns:
            first = next(i for i in range(len(line) // 2 - 6, len(line)) if gizmo.axis_at(line[i].round()) == grip)
            path = line[[first, first + 3]]
        nose = stage.joints()[stage.pose_session.rig.skeleton.chains["head"][0]] - stage.joints()[1]
        stage.artist.drag(stage.view, point(path[0]), (point(path[1]) - point(path[0])).toTuple())
        value = stage.value("body_turn" if grip.turns else "body")
        assert np.flatnonzero(np.abs(value) > 1e-6).tolist() == [grip.axis]
        if grip.turns:  # rings are drawn the way that a positive angle turns, seen in a picture with y down
            assert value[grip.axis] == pytest.approx(-np.pi / 8, abs=0.12)
            assert not np.allclose(
                nose, stage.joints()[stage.pose_session.rig.skeleton.chains["head"][0]] - stage.joints()[1]
            )
        else:
            assert np.allclose(stage.view.overlay.gizmo.centre - gizmo.centre, path[1] - path[0], atol=3)
        stage.artist.press("Backspace")
        assert not stage.value("body").any() and not stage.value("body_turn").any()


def test_the_panel_drives_the_viewport_with_mirroring_and_limits(stage):
    stage.select("leg1_L")
    stage.artist.press("X")
    start = stage.mark("leg1_R").at
    stage.artist.enter(stage.block("leg1_L").rows[0].fields[0], "0.2")
    assert np.allclose(stage.value("leg1_R"), (-0.2, 0, 0), atol=1e-6)
    assert not np.allclose(stage.mark("leg1_R").at, start)
    slider = stage.block("leg1_roll_L").rows[0].slider
    stage.artist.drag(slider, slider.point_of(0).toPoint(), (500, 0))
    assert stage.value("leg1_roll_R")[0] == pytest.approx(1.3, abs=0.01)
    stage.qtbot.mouseClick(stage.block("leg1_L").reset, LEFT)
    assert stage.stored.pose.keys() == {"jaw", "leg1_roll_L", "leg1_roll_R"}
    stage.artist.press("Shift+Backspace")
    assert stage.stored.pose.keys() == {"jaw"}
    stage.choose(stage.panel.poses, "Bind pose")
    assert stage.stored.pose == {}


def test_a_hand_has_a_page_of_its_own_and_escape_cancels_a_drag(stage):
    stage.artist.press("Left")
    stage.refined()
    stage.select("arm1_L")
    next(chip for chip in stage.panel.page.chips if chip.text() == "Hand R").click()
    assert stage.block("arm1_curl_R") and stage.block("arm1_finger1_curl_R") and not stage.block("arm1_R")
    start = point(stage.mark("arm1_L").at)
    stage.qtbot.mousePress(stage.view, LEFT, pos=start)
    stage.qtbot.mouseMove(stage.view, start + QPoint(0, -50))
    assert stage.value("arm1_L").any()
    stage.artist.press("Esc")
    stage.qtbot.mouseRelease(stage.view, LEFT, pos=start + QPoint(0, -50))
    assert not stage.value("arm1_L").any() and not stage.stored


def test_a_limb_switches_to_fk_and_back_without_moving(stage):
    stage.drag("leg2_L", (-30, -60))
    posed = stage.joints()
    stage.qtbot.mouseClick(stage.block("leg2_fk_L").snaps[1], LEFT)
    assert np.allclose(stage.joints(), posed, atol=1e-5) and not stage.mark("leg2_L")
    start = stage.mark("leg2_fore_fk_L").at
    stage.drag("leg2_fore_fk_L", (5, 15))
    assert (stage.mark("leg2_fore_fk_L").at - start) @ (5, 15) > 100
    posed = stage.joints()
    stage.artist.press("I")
    assert np.allclose(stage.joints(), posed, atol=1e-5) and stage.mark("leg2_L")


def test_main_shows_and_hides_handles_geometry_and_weights(stage):
    display, coat = stage.panel.display, stage.picture()
    display.groups["Legs"].click()
    assert not stage.mark("leg1_L") and not stage.mark("spine_point3of7")
    display.every.click()
    assert stage.mark("spine_point3of7")
    display.surface.setCurrentIndex(1)
    assert np.ptp(stage.picture(), axis=2).mean() > 1.3 * np.ptp(coat, axis=2).mean()
    display.every.click()
    skeleton = stage.pose_session.rig.skeleton
    shin = point(stage.view.project(stage.joints()[skeleton.names.index("leg1_shin_L") :][:2]).mean(axis=0))
    stage.qtbot.mouseClick(stage.view, LEFT, pos=shin)
    blue, _, red = stage.picture()[shin.y(), shin.x()]
    assert display.bone.currentText() == "leg1_shin_L" and red > blue + 60
    display.geometry_box.click()
    empty = stage.picture()
    display.bones.click()
    assert np.ptp(empty, axis=2).max() < 30 and np.ptp(stage.picture(), axis=2).max() > 100


def test_a_click_on_the_skin_selects_that_limb_and_shows_its_finer_handles(stage):
    skeleton = stage.pose_session.rig.skeleton
    thigh = stage.view.project(stage.joints()[skeleton.names.index("leg1_shin_L") :][:2]).mean(axis=0)
    stage.qtbot.mouseClick(stage.view, LEFT, pos=point(thigh))
    assert stage.mark("leg1_twist_L") and stage.mark("leg1_upper_L") and not stage.mark("leg2_twist_L")
    assert stage.block("leg1_L").isVisible()
    stage.qtbot.mouseClick(stage.view, LEFT, pos=QPoint(8, 8))
    assert not stage.mark("leg1_twist_L")


def test_named_poses_and_the_clipboard_reach_another_creature(stage):
    artist = stage.artist
    stage.drag("leg2_L", (-30, -60))
    stage.drag("tail", (0, -80))
    pose = stage.stored.pose
    artist.answering(lambda dialog: dialog.setTextValue("Paw & <tail>"), lambda: artist.press("Ctrl+S"))
    artist.press("Ctrl+C", "Shift+X")
    assert "leg2_R" in stage.stored.pose and "leg2_L" not in stage.stored.pose
    stage.choose(stage.panel.poses, "Paw && <tail>")
    assert stage.stored.pose == pose
    artist.press("Right")
    stage.refined()
    stage.select("leg2_L")
    artist.press("Ctrl+Shift+V")
    assert stage.stored.pose.keys() == {"jaw", "leg2_L"}
    artist.press("Ctrl+V")
    assert stage.stored.pose == pose
    artist.window.commands["take_poses"].trigger()
    dialog = next(each for each in artist.window.findChildren(QDialog) if each.isVisible())
    dialog.pool.search.setText("wolf")
    dialog.pool.list.setCurrentIndex(dialog.pool.list.model().index(0, 0))
    dialog.take.click()
    assert stage.stored.poses == {"Wolf": pose, "Paw & <tail>": pose}
    stage.choose(stage.panel.poses, "Delete", "Wolf")
    assert list(stage.stored.poses) == ["Paw & <tail>"]
    artist.focus()
    QApplication.clipboard().setText("no pose")
    artist.press("Ctrl+V")
    assert "holds no pose" in artist.window.status_bar.hint.text()


def test_a_lifted_foreleg_stays_a_foreleg_when_legs_are_added_and_when_it_is_pasted_on_six(artist):
    stage = Stage(artist, "wolf", "beetle")
    stage.drag("leg2_L", (0, -30))
    lifted = stage.stored.pose["leg2_L"]
    artist.press("Ctrl+C", "D")
    artist.press("Shift+A", "L", "E", "G", "Return")
    artist.press("A")
    stage.refined()
    assert stage.value("leg3_L")[1] > 0 and not stage.value("leg2_L").any()
    artist.press("Right")
    stage.refined()
    artist.press("Ctrl+V")
    assert stage.pose_session.genome == stylised("beetle").genome
    assert stage.stored.pose["leg3_L"] == pytest.approx(lifted) and "leg2_L" not in stage.stored.pose


def test_a_clip_is_keyed_retimed_played_and_undone(stage):
    artist, time_slider = stage.artist, stage.timeline.time_slider
    artist.press("K")
    stage.go_to(20)
    stage.drag("body", (0, 40))
    low = stage.value("body")[1]
    stage.go_to(10)
    assert stage.value("body")[1] == pytest.approx(low / 2, rel=1e-4)
    assert stage.stored.clips["Clip"].keys.keys() == {0, 20}
    artist.drag(
        time_slider,
        time_slider.key_point(20).toPoint(),
        (round(time_slider.key_point(6).x() - time_slider.key_point(20).x()), 0),
    )
    artist.enter(stage.timeline.length, "12")
    stage.timeline.loop.click()
    clip = stage.stored.clips["Clip"]
    assert (clip.keys.keys(), clip.frames, clip.loop) == ({0, 6}, 12, True)

    seen = []
    stage.pose_controller.shown.connect(lambda: seen.append(stage.pose_session.frame))
    artist.press("Space")
    artist.until(lambda: (np.diff(seen) < 0).any())
    artist.press("Space", ",", ",", ".", "Del")
    assert not stage.pose_controller.playing and stage.stored.clips["Clip"].keys.keys() == {0}
    assert len(artist.document.generations) == 2 and artist.document.members[0].name == "Wolf"
    stage.go_to(11)
    artist.press("Ctrl+Z")
    assert stage.pose_session.frame == 6 and stage.stored.clips["Clip"] == clip
    artist.press(*["Ctrl+Z"] * 5)
    assert not stage.stored and stage.timeline.clips.count() == 1


def test_a_clip_survives_a_design_edit_and_a_restart_and_is_exported(stage, tmp_path):
    artist, creature = stage.artist, stage.pose_controller.creature
    artist.press("K")
    stage.go_to(15)
    stage.drag("leg2_L", (-30, -60))
    animation, pool = stage.stored, artist.document.pool.path
    design = DesignSession(artist.document, creature)
    artist.window.context.run_edit(design.commit, "Change", stylised("giraffe").genome.root)
    stage.refined()
    assert stage.view.model.metres > 4 and stage.stored == animation
    assert (
        to_pose(stage.pose_session.rig, stage.pose_session.values)["leg2_L"]
        == animation.clips["Clip"].keys[15]["leg2_L"]
    )
    artist.quit()
    artist.start(pool)
    artist.press("Right")
    artist.answering(lambda dialog: dialog.folder.setText(str(tmp_path)), lambda: artist.press("Ctrl+E"))
    assert list(Glb(tmp_path / "Wolf.glb").clips) == [*UNIVERSAL_CLIPS, "Clip"]
