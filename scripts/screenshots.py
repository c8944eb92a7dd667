"""Takes the manual's pictures of the window, by following the tutorial. It needs a display of 1440x860 or more."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import ImageQt
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.app.window.application import create_application
from beastwright.app.window.main_window import MainWindow
from beastwright.app.window.modes.design.mode import DesignMode
from beastwright.app.window.modes.grid.mode import GridMode
from beastwright.app.window.modes.pose.mode import PoseMode
from beastwright.app.window.startup import open_window
from beastwright.core.stage.stage_file import EXAMPLE

DOCS = Path(__file__).resolve().parents[1] / "docs"
SIZE, SEED, PICKS, FAVOURITE = (1440, 810), 1, (2, 11, 19), 13
SETTLING_MS = 9000


def pause(milliseconds: int) -> None:
    """`QTest.qWait` keeps Python's lock, which stalls the window's threads."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_for(done: Callable[[], object]) -> None:
    while not done():
        pause(100)


def take(window: QWidget, name: str) -> None:
    pause(SETTLING_MS)
    (DOCS / name).parent.mkdir(exist_ok=True)
    ImageQt.fromqpixmap(window.grab()).convert("RGB").save(DOCS / f"{name}.webp", quality=82)


def follow_tutorial(window: MainWindow) -> None:
    commands, (grid, design, pose) = window.commands, map(window.central_view.modes.get, ("grid", "design", "pose"))
    assert isinstance(grid, GridMode) and isinstance(design, DesignMode) and isinstance(pose, PoseMode)
    wait_for(lambda: grid.viewport.cells)
    for cell in PICKS:
        grid.viewport.picked.emit(cell)
    take(window, "window")
    commands["breed"].trigger()
    take(window, "tutorial/children")
    grid.viewport.set_current(FAVOURITE)
    commands["design"].trigger()
    design.controller.select("head")
    take(window, "tutorial/design")
    commands["pose"].trigger()
    wait_for(lambda: pose.controller.pose_session)
    commands["key"].trigger()
    time_slider = pose.timeline.time_slider
    QTest.mouseClick(time_slider, Qt.MouseButton.LeftButton, pos=QPoint(time_slider.width() // 3, 5))
    commands["key"].trigger()
    take(window, "posing")
    window.show_stage(EXAMPLE)
    wait_for(
        lambda: (
            (own := window.tool_windows.stage)
            and own.stage_session.stage.herds
            and not own.stage_controller.scene_builder.busy
        )
    )
    stage = window.tool_windows.stage
    assert stage
    stage.resize(*SIZE)
    stage.commands["herds"].trigger()
    stage.stage_controller.do(type(stage.stage_session).select, "herd", 0)
    take(stage, "stage")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["BEASTWRIGHT_HOME"] = home
        application = create_application()
        window = open_window(None, start_workers(usual_workers()), usual_workers(), SEED)
        assert window
        window.showNormal()
        window.resize(*SIZE)
        follow_tutorial(window)
        window.close()
        application.shutdown()


if __name__ == "__main__":
    main()
