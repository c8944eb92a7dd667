"""The Joints page of the Bind view, in the real window."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from beastwright.app.window.modes.bind.pages import BindPage
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.viewer.scene.camera import Camera
from tests.support.creatures import stylised
from tests.support.posed_sculpts import posed_sculpt, world_pose_of
from tests.support.sculpts import write_obj

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def own_creatures():
    creature, positions, faces = posed_sculpt(stylised("wolf"), "resting")
    write_obj(Path("sculpt.obj"), positions, faces)
    return [creature]


def test_joints_are_dragged_cancelled_queued_undone_and_kept_on_quitting(artist):
    artist.click(0)
    artist.press("G")
    mode, ended = artist.central_view.modes["bind"], []
    controller, view, qtbot = mode.controller, mode.viewport, artist.qtbot
    controller.bind(Path("sculpt.obj"), ImportOptions(up="+y", facing="+z"), ended.append)
    artist.until(lambda: ended)
    assert ended == [True] and mode.panel.pose.currentText() == "Guess: Sculpt"
    controller.set_brush(True, joint=5)
    view.dabbed.emit(0, False)
    view.lifted.emit()
    first, paint = artist.document.pool.creature(1), controller.bound.paint

    qtbot.mouseClick(mode.panel.tabs[BindPage.JOINTS], LEFT)
    view.frame(Camera(yaw=1.3, pitch=0.5))
    skeleton, before, picture = view.handles.skeleton, view.joint_positions, view.grabFramebuffer()
    elbow, twin = (skeleton.names.index(f"leg2_fore_{side}") for side in "LR")
    start = QPoint(*view.joint_pixels()[elbow].round().astype(int).tolist())
    qtbot.mousePress(view, LEFT, pos=start)
    qtbot.mouseMove(view, start + QPoint(0, -20))
    assert np.flatnonzero((view.joint_positions != before).any(axis=1)).tolist() == sorted([elbow, twin])
    assert view.grabFramebuffer() != picture
    view.setFocus()
    artist.press("Esc")
    qtbot.mouseRelease(view, LEFT, pos=start + QPoint(0, -20))
    assert artist.central_view.mode is mode and np.array_equal(view.joint_positions, before) and not controller.busy

    artist.drag(view, start, (0, -6))
    dropped, camera, tail = view.joint_positions[elbow], view.camera, skeleton.chains["tail"][-1]
    artist.drag(view, QPoint(*view.joint_pixels()[tail].round().astype(int).tolist()), (0, -20))
    assert view.camera == camera and len(controller.waiting_moves) == 2
    assert np.array_equal(view.joint_positions[elbow], dropped) and (view.joint_positions[tail] != before[tail]).any()
    assert artist.window.commands["undo"].text() == "Undo Move Joint"
    artist.window.commands["undo"].trigger()
    assert np.array_equal(view.joint_positions[[elbow, tail]], [dropped, before[tail]])
    artist.until(lambda: artist.document.history.undo_label == "Move Joint")
    stored = artist.document.pool.creature(1)
    posed = world_pose_of(build_rigged_body(stored.genome).body, stored.animation.poses["Sculpt"]).positions
    assert (
        np.linalg.norm(posed[elbow] - dropped)
        < 0.005 * stored.genome.root["size"]
        < np.linalg.norm(dropped - before[elbow])
    )
    assert paint and controller.bound.paint == paint and mode.panel.reset.isEnabled()
    artist.press("Ctrl+Z")
    artist.until(lambda: controller.result and np.allclose(view.joint_positions, before))
    assert artist.document.pool.creature(1) == first and not mode.panel.reset.isEnabled()

    for command, toward in (("side", (1, 0, 0)), ("side", (-1, 0, 0)), ("front", (0, 0, 1)), ("top", (0, 1, 0))):
        artist.window.commands[f"from_{command}"].trigger()
        assert np.allclose(view.camera.axes[2], toward)

    artist.window.commands["walk"].trigger()
    held = view.posed.skin_matrices
    artist.until(lambda: not np.allclose(view.posed.skin_matrices, held))
    artist.window.commands["pause"].trigger()
    assert controller.showing_mesh and mode.panel.clip.currentText() == "Walk" and not controller.preview.playing

    controller.set_page(BindPage.JOINTS)
    goals = before[[elbow, tail]] + np.array([0, 0.03, 0])
    for joint, goal in zip((elbow, tail), goals, strict=True):
        view.joint_dropped.emit(joint, goal)
    qtbot.keySequence(artist.window.windowHandle(), "Esc")
    assert artist.central_view.mode is not mode and not artist.window.context.edits_stored.is_set()
    artist.quit()
    artist.start(Path("a.pool"))
    stored = artist.document.pool.creature(1)
    posed = world_pose_of(build_rigged_body(stored.genome).body, stored.animation.poses["Sculpt"]).positions
    assert np.allclose(posed[[elbow, tail]], goals, atol=0.01)
