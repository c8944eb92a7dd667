"""Times the control rig and the Pose view: a full solve, opening the panel, and dragging a handle."""

import statistics
import time

import numpy as np

from beastwright.app.state.control_groups import tabs_of
from beastwright.core import load_archetype
from benchmarks.hand import Hand
from benchmarks.screen import measured, opened_window
from tests.support.creatures import many_jointed, rng
from tests.support.rigs import rig_of

CREATURES = ("wolf", "panther", "dragon", "spider")


def median_ms(action, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def solving():
    """With every control away from rest, so that no step is skipped."""
    rig = rig_of(many_jointed())
    values, skeleton = 0.3 * rng().uniform(*rig.limits), rig.skeleton
    poses = np.tile(values, (60, 1, 1))
    solve = median_ms(lambda: rig.solve(values), 200)
    plain = median_ms(lambda: skeleton.forward_kinematics(skeleton.rotations), 200)
    print(f"{len(skeleton.names)} joints, {len(rig.controls)} controls")
    print(f"full solve: {solve:.1f} ms ({solve / plain:.1f} times forward kinematics alone, {plain:.2f} ms)")
    print(f"60 poses at once: {median_ms(lambda: rig.world_pose(poses), 10) / 60:.2f} ms each")


def opening(window, mode):
    """Milliseconds to build and paint the panel on each tab, and to build every row at once."""
    from PySide6.QtWidgets import QWidget

    from beastwright.app.window.modes.pose.control_widgets import ControlRow

    def reopen():
        mode.controller.opened.emit()
        mode.panel.layout().activate()
        mode.panel.grab()

    def every_row():
        holder, rig = QWidget(window), mode.controller.pose_session.rig
        for group in tabs_of(rig):
            for control in group.every_control():
                ControlRow(mode.controller, rig, control, holder)
        holder.deleteLater()

    times = {}
    for tab in range(mode.panel.tabs.count()):
        mode.panel.tabs.setCurrentIndex(tab)
        times[mode.panel.tabs.tabText(tab)] = median_ms(reopen, 5)
    return times, median_ms(every_row, 1)


def measure(width, height):
    from PySide6.QtCore import QPointF

    application, window = opened_window(width, height)
    mode = window.central_view.modes["pose"]
    hand, view = Hand(window, mode.viewport), mode.viewport
    hand.until(lambda: not window.context.jobs.running)
    window.context.run_edit(window.document.adding.add, [*map(load_archetype, CREATURES), many_jointed()])
    hand.rest(6)  # for the thumbnails
    for entry in window.document.members:
        window.central_view.open("pose", entry.id)
        hand.rest(1)
        hand.refined()
        body = next(mark for mark in view.overlay.marks if mark.rig_handle.label == "Body")
        rate = hand.drag(view, QPointF(*body.at), QPointF(15, 25))[0]
        frames = []
        view.set_live(True)
        view.frameSwapped.connect(counter := lambda seen=frames: seen.append(0))
        end = time.perf_counter() + 2
        hand.until(lambda end=end: time.perf_counter() > end, lambda: (view.orbit(QPointF(0.01, 0)), view.redraw()))
        view.frameSwapped.disconnect(counter)
        view.set_live(False)
        print(
            f"{entry.name}, {view.model.joints} joints and {len(view.model.surface.faces):,} triangles: dragging "
            f"{rate:.0f} frames a second ({2 * rate / len(frames):.2f} of redrawing alone)"
        )
    times, whole = opening(window, mode)
    print("panel opens in " + ", ".join(f"{ms:.0f} ms on {tab}" for tab, ms in times.items()))
    print(f"the slowest is {max(times.values()) / whole:.3f} of building every row at once, {whole:.0f} ms")
    window.close()
    application.shutdown()


if __name__ == "__main__":
    solving()
    measured(measure, __doc__)
