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


class PoseDriver:
    """An artist with the first of a few creatures open in the Pose view."""

    def __init__(self, artist, *names):
        self.artist, self.qtbot, mode = artist, artist.qtbot, artist.central_view.modes["pose"]
        self.view, self.panel, self.timeline, self.pose_controller = (
            mode.viewport,
            mode.panel,
            mode.timeline,
            mode.controller,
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
def poser(artist):
    return PoseDriver(artist, "wolf", "horse", "ape")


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


def test_a_drag_beside_the_handles_turns_the_view(poser):
    before = poser.view.camera.axes
    poser.artist.drag(poser.view, QPoint(4, 4), (60, 0))
    assert not np.allclose(poser.view.camera.axes, before) and not poser.stored


def test_dragging_a_foot_moves_the_skin_and_the_panel_live_and_is_one_undo(poser):
    window = poser.artist.window

    def hovered():  # The handle moves until the new view has been laid out.
        for pixel in (QPoint(4, 4), point(poser.mark("leg2_L").at)):
            poser.qtbot.mouseMove(window.windowHandle(), poser.view.mapTo(window, pixel))
        return poser.view.overlay.hint == "Left front leg: foot"

    poser.artist.until(hovered)
    start, before = poser.mark("leg2_L").at, poser.picture()
    poser.qtbot.mousePress(poser.view, LEFT, pos=point(start))
    for step in (1, 2):
        poser.qtbot.mouseMove(poser.view, point(start) + QPoint(-15, -30) * step)
    assert not poser.stored and poser.value("leg2_L")[0] == pytest.approx(0, abs=1e-9)
    assert np.allclose(poser.mark("leg2_L").at, start + np.array([-30, -60]), atol=4)
    assert poser.block("leg2_L").rows[1].fields[0].value() == pytest.approx(poser.value("leg2_L")[1], abs=1e-3)
    poser.qtbot.mouseRelease(poser.view, LEFT, pos=point(start) + QPoint(-30, -60))
    poser.artist.until(lambda: not poser.view.draft_quality)
    assert poser.stored.pose.keys() == {"jaw", "leg2_L"}
    assert (np.abs(poser.picture() - before).max(axis=2) > 40).mean() > 0.003
    poser.drag("leg2_L", (0, 200))
    assert poser.value("leg2_L")[1] == 0  # the floor stops it
    poser.artist.press("Ctrl+Z", "Ctrl+Z")
    assert not poser.stored and np.allclose(poser.mark("leg2_L").at, start)


def test_each_arrow_and_ring_changes_its_own_number_and_follows_the_mouse(poser):
    poser.select("body")
    for grip in (GizmoAxis(False, 1), GizmoAxis(False, 2), GizmoAxis(True, 0), GizmoAxis(True, 1), GizmoAxis(True, 2)):
        gizmo = poser.view.overlay.gizmo
        line = gizmo.lines[grip]
        path = [line[1] * 0.8 + line[0] * 0.2, line[1] * 1.2 - line[0] * 0.2]
        if grip.turns:
            first = next(i for i in range(len(line) // 2 - 6, len(line)) if gizmo.axis_at(line[i].round()) == grip)
            path = line[[first, first + 3]]
        nose = poser.joints()[poser.pose_session.rig.skeleton.chains["head"][0]] - poser.joints()[1]
        poser.artist.drag(poser.view, point(path[0]), (point(path[1]) - point(path[0])).toTuple())
        value = poser.value("body_turn" if grip.turns else "body")
        assert np.flatnonzero(np.abs(value) > 1e-6).tolist() == [grip.axis]
        if grip.turns:  # rings are drawn the way that a positive angle turns, seen in a picture with y down
            assert value[grip.axis] == pytest.approx(-np.pi / 8, abs=0.12)
            assert not np.allclose(
                nose, poser.joints()[poser.pose_session.rig.skeleton.chains["head"][0]] - poser.joints()[1]
            )
        else:
            assert np.allclose(poser.view.overlay.gizmo.centre - gizmo.centre, path[1] - path[0], atol=3)
        poser.artist.press("Backspace")
        assert not poser.value("body").any() and not poser.value("body_turn").any()


def test_the_panel_drives_the_viewport_with_mirroring_and_limits(poser):
    poser.select("leg1_L")
    poser.artist.press("X")
    start = poser.mark("leg1_R").at
    poser.artist.enter(poser.block("leg1_L").rows[0].fields[0], "0.2")
    assert np.allclose(poser.value("leg1_R"), (-0.2, 0, 0), atol=1e-6)
    assert not np.allclose(poser.mark("leg1_R").at, start)
    slider = poser.block("leg1_roll_L").rows[0].slider
    poser.artist.drag(slider, slider.point_of(0).toPoint(), (500, 0))
    assert poser.value("leg1_roll_R")[0] == pytest.approx(1.3, abs=0.01)
    poser.qtbot.mouseClick(poser.block("leg1_L").reset, LEFT)
    assert poser.stored.pose.keys() == {"jaw", "leg1_roll_L", "leg1_roll_R"}
    poser.artist.press("Shift+Backspace")
    assert poser.stored.pose.keys() == {"jaw"}
    poser.choose(poser.panel.poses, "Bind pose")
    assert poser.stored.pose == {}


def test_a_hand_has_a_page_of_its_own_and_escape_cancels_a_drag(poser):
    poser.artist.press("Left")
    poser.refined()
    poser.select("arm1_L")
    next(chip for chip in poser.panel.page.chips if chip.text() == "Hand R").click()
    assert poser.block("arm1_curl_R") and poser.block("arm1_finger1_curl_R") and not poser.block("arm1_R")
    start = point(poser.mark("arm1_L").at)
    poser.qtbot.mousePress(poser.view, LEFT, pos=start)
    poser.qtbot.mouseMove(poser.view, start + QPoint(0, -50))
    assert poser.value("arm1_L").any()
    poser.artist.press("Esc")
    poser.qtbot.mouseRelease(poser.view, LEFT, pos=start + QPoint(0, -50))
    assert not poser.value("arm1_L").any() and not poser.stored


def test_a_limb_switches_to_fk_and_back_without_moving(poser):
    poser.drag("leg2_L", (-30, -60))
    posed = poser.joints()
    poser.qtbot.mouseClick(poser.block("leg2_fk_L").snaps[1], LEFT)
    assert np.allclose(poser.joints(), posed, atol=1e-5) and not poser.mark("leg2_L")
    start = poser.mark("leg2_fore_fk_L").at
    poser.drag("leg2_fore_fk_L", (5, 15))
    assert (poser.mark("leg2_fore_fk_L").at - start) @ (5, 15) > 100
    posed = poser.joints()
    poser.artist.press("I")
    assert np.allclose(poser.joints(), posed, atol=1e-5) and poser.mark("leg2_L")


def test_main_shows_and_hides_handles_geometry_and_weights(poser):
    display, coat = poser.panel.display, poser.picture()
    display.groups["Legs"].click()
    assert not poser.mark("leg1_L") and not poser.mark("spine_point3of7")
    display.every.click()
    assert poser.mark("spine_point3of7")
    display.surface.setCurrentIndex(1)
    assert np.ptp(poser.picture(), axis=2).mean() > 1.3 * np.ptp(coat, axis=2).mean()
    display.every.click()
    skeleton = poser.pose_session.rig.skeleton
    shin = point(poser.view.project(poser.joints()[skeleton.names.index("leg1_shin_L") :][:2]).mean(axis=0))
    poser.qtbot.mouseClick(poser.view, LEFT, pos=shin)
    blue, _, red = poser.picture()[shin.y(), shin.x()]
    assert display.bone.currentText() == "leg1_shin_L" and red > blue + 60
    display.geometry_box.click()
    empty = poser.picture()
    display.bones.click()
    assert np.ptp(empty, axis=2).max() < 30 and np.ptp(poser.picture(), axis=2).max() > 100


def test_a_click_on_the_skin_selects_that_limb_and_shows_its_finer_handles(poser):
    skeleton = poser.pose_session.rig.skeleton
    thigh = poser.view.project(poser.joints()[skeleton.names.index("leg1_shin_L") :][:2]).mean(axis=0)
    poser.qtbot.mouseClick(poser.view, LEFT, pos=point(thigh))
    assert poser.mark("leg1_twist_L") and poser.mark("leg1_upper_L") and not poser.mark("leg2_twist_L")
    assert poser.block("leg1_L").isVisible()
    poser.qtbot.mouseClick(poser.view, LEFT, pos=QPoint(8, 8))
    assert not poser.mark("leg1_twist_L")


def test_named_poses_and_the_clipboard_reach_another_creature(poser):
    artist = poser.artist
    poser.drag("leg2_L", (-30, -60))
    poser.drag("tail", (0, -80))
    pose = poser.stored.pose
    artist.answering(lambda dialog: dialog.setTextValue("Paw & <tail>"), lambda: artist.press("Ctrl+S"))
    artist.press("Ctrl+C", "Shift+X")
    assert "leg2_R" in poser.stored.pose and "leg2_L" not in poser.stored.pose
    poser.choose(poser.panel.poses, "Paw && <tail>")
    assert poser.stored.pose == pose
    artist.press("Right")
    poser.refined()
    poser.select("leg2_L")
    artist.press("Ctrl+Shift+V")
    assert poser.stored.pose.keys() == {"jaw", "leg2_L"}
    artist.press("Ctrl+V")
    assert poser.stored.pose == pose
    artist.window.commands["take_poses"].trigger()
    dialog = next(each for each in artist.window.findChildren(QDialog) if each.isVisible())
    dialog.pool.search.setText("wolf")
    dialog.pool.list.setCurrentIndex(dialog.pool.list.model().index(0, 0))
    dialog.take.click()
    assert poser.stored.poses == {"Wolf": pose, "Paw & <tail>": pose}
    poser.choose(poser.panel.poses, "Delete", "Wolf")
    assert list(poser.stored.poses) == ["Paw & <tail>"]
    artist.focus()
    QApplication.clipboard().setText("no pose")
    artist.press("Ctrl+V")
    assert "holds no pose" in artist.window.status_bar.hint.text()


def test_a_lifted_foreleg_stays_a_foreleg_when_legs_are_added_and_when_it_is_pasted_on_six(artist):
    poser = PoseDriver(artist, "wolf", "beetle")
    poser.drag("leg2_L", (0, -30))
    lifted = poser.stored.pose["leg2_L"]
    artist.press("Ctrl+C", "D")
    artist.press("Shift+A", "L", "E", "G", "Return")
    artist.press("A")
    poser.refined()
    assert poser.value("leg3_L")[1] > 0 and not poser.value("leg2_L").any()
    artist.press("Right")
    poser.refined()
    artist.press("Ctrl+V")
    assert poser.pose_session.genome == stylised("beetle").genome
    assert poser.stored.pose["leg3_L"] == pytest.approx(lifted) and "leg2_L" not in poser.stored.pose


def test_a_clip_is_keyed_retimed_played_and_undone(poser):
    artist, time_slider = poser.artist, poser.timeline.time_slider
    artist.press("K")
    poser.go_to(20)
    poser.drag("body", (0, 40))
    low = poser.value("body")[1]
    poser.go_to(10)
    assert poser.value("body")[1] == pytest.approx(low / 2, rel=1e-4)
    assert poser.stored.clips["Clip"].keys.keys() == {0, 20}
    artist.drag(
        time_slider,
        time_slider.key_point(20).toPoint(),
        (round(time_slider.key_point(6).x() - time_slider.key_point(20).x()), 0),
    )
    artist.enter(poser.timeline.length, "12")
    poser.timeline.loop.click()
    clip = poser.stored.clips["Clip"]
    assert (clip.keys.keys(), clip.frames, clip.loop) == ({0, 6}, 12, True)

    seen = []
    poser.pose_controller.shown.connect(lambda: seen.append(poser.pose_session.frame))
    artist.press("Space")
    artist.until(lambda: (np.diff(seen) < 0).any())
    artist.press("Space", ",", ",", ".", "Del")
    assert not poser.pose_controller.playing and poser.stored.clips["Clip"].keys.keys() == {0}
    assert len(artist.document.generations) == 2 and artist.document.members[0].name == "Wolf"
    poser.go_to(11)
    artist.press("Ctrl+Z")
    assert poser.pose_session.frame == 6 and poser.stored.clips["Clip"] == clip
    artist.press(*["Ctrl+Z"] * 5)
    assert not poser.stored and poser.timeline.clips.count() == 1


def test_a_clip_survives_a_design_edit_and_a_restart_and_is_exported(poser, tmp_path):
    artist, creature = poser.artist, poser.pose_controller.creature
    artist.press("K")
    poser.go_to(15)
    poser.drag("leg2_L", (-30, -60))
    animation, pool = poser.stored, artist.document.pool.path
    design = DesignSession(artist.document, creature)
    artist.window.context.run_edit(design.commit, "Change", stylised("giraffe").genome.root)
    poser.refined()
    assert poser.view.model.metres > 4 and poser.stored == animation
    assert (
        to_pose(poser.pose_session.rig, poser.pose_session.values)["leg2_L"]
        == animation.clips["Clip"].keys[15]["leg2_L"]
    )
    artist.quit()
    artist.start(pool)
    artist.press("Right")
    artist.answering(lambda dialog: dialog.folder.setText(str(tmp_path)), lambda: artist.press("Ctrl+E"))
    assert list(Glb(tmp_path / "Wolf.glb").clips) == [*UNIVERSAL_CLIPS, "Clip"]
