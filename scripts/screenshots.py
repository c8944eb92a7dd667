"""Takes the manual's pictures of the window. It needs a display of 1440x860 or more."""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageQt
from playwright.sync_api import sync_playwright
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDockWidget, QWidget
from scipy.spatial import ConvexHull

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.app.window.application import create_application
from beastwright.app.window.main_window import MainWindow
from beastwright.app.window.modes.bind.mode import BindMode
from beastwright.app.window.modes.bind.pages import BindPage
from beastwright.app.window.modes.design.mode import DesignMode
from beastwright.app.window.modes.grid.mode import GridMode
from beastwright.app.window.modes.pose.mode import PoseMode
from beastwright.app.window.startup import open_window
from beastwright.core.creature import Creature
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.skin.union import fuse
from beastwright.core.stage.stage_file import EXAMPLE
from beastwright.core.vectors import cross, dot
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skinned_mesh import build_skinned_mesh
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.widgets.gl_widget import finish_drawing

DOCS = Path(__file__).resolve().parents[1] / "docs"
SIZE, SEED, PICKS, FAVOURITE = (1440, 810), 1, (2, 11, 19), 13
BRIEF = "A friendly, heavy swamp grazer"
SETTLING_MS = 9000
SCULPTED, PLINTH_RADIUS, PLINTH_HEIGHT = "dragon", 0.3, 0.04  # These are fractions of the sculpt's size.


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
    finish_drawing(window)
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


def write_sculpt(creature: Creature, path: Path) -> None:
    """Write the creature at rest as one solid, on a round plinth."""
    skin = build_skinned_mesh(creature.genome)
    solid = fuse(skin.posed(RiggedBody(skin.body).display_pose))
    size, floor = np.ptp(solid.positions, axis=0).max(), solid.positions[:, 1].min()
    feet = solid.positions[solid.positions[:, 1] < floor + 0.01 * size]
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    rim = PLINTH_RADIUS * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    hull = ConvexHull(size * np.vstack([rim, rim - (0, PLINTH_HEIGHT, 0)]))
    a, b, c = hull.points[hull.simplices.T]
    outward = dot(cross(b - a, c - a), hull.equations[:, :3]) > 0
    faces = np.where(outward[:, None], hull.simplices, hull.simplices[:, ::-1])
    plinth = hull.points + np.array([0, floor, (feet[:, 2].min() + feet[:, 2].max()) / 2])
    with path.open("w") as file:
        np.savetxt(file, np.vstack([solid.positions, plinth]), "v %.6f %.6f %.6f")
        np.savetxt(file, np.vstack([solid.faces, faces + len(solid.positions)]) + 1, "f %d %d %d")


def bind_sculpt(window: MainWindow) -> None:
    bind, context = window.mode_named("bind"), window.context
    assert isinstance(bind, BindMode)
    creature = Creature(SCULPTED.capitalize(), load_archetype(SCULPTED).genome)
    write_sculpt(creature, path := context.document.pool.path.with_name(f"{SCULPTED}_on_plinth.obj"))
    wait_for(lambda: context.document.generations)
    context.run_edit(context.document.adding.add, [creature])
    window.central_view.open(bind.name, context.document.members[0].id)
    bind.take_mesh(path, ImportOptions())
    wait_for(lambda: bind.controller.showing_mesh)
    for dock in window.findChildren(QDockWidget):
        dock.hide()
    bind.panel.tabs[BindPage.JOINTS].click()
    bind.viewport.frame(Camera(yaw=1.15, pitch=0.2))
    take(window, "binding")


def rate_in_a_browser(window: MainWindow) -> None:
    """Show the rating page on a desktop and on a phone, side by side."""
    pool, shots = window.context.document.pool.path.with_name("team.pool"), []
    serve = [sys.executable, "-m", "beastwright.app", "serve", str(pool), "--brief", BRIEF, "--count", "4"]
    with subprocess.Popen([*serve, "--seed", str(SEED)], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        link = server.stdout.readline().strip()
        try:
            with sync_playwright() as tool, tool.chromium.launch(executable_path=shutil.which("chromium")) as browser:
                for width in (1280, 400):
                    page = browser.new_page(viewport={"width": width, "height": 720})
                    page.goto(link)
                    page.wait_for_timeout(SETTLING_MS)
                    page.keyboard.press("4")
                    shots.append(Image.open(io.BytesIO(page.screenshot())))
        finally:
            server.terminate()
    both = Image.new("RGB", (sum(shot.width for shot in shots) + 16, 720), "#444")
    both.paste(shots[0])
    both.paste(shots[1], (shots[0].width + 16, 0))
    both.save(DOCS / "crowd.webp", quality=82)


def main() -> None:
    sets = {"tutorial": follow_tutorial, "binding": bind_sculpt, "crowd": rate_in_a_browser}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=sets, help="take only these pictures")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as home:
        os.environ["BEASTWRIGHT_HOME"] = home
        application = create_application()
        window = open_window(None, start_workers(usual_workers()), usual_workers(), SEED)
        assert window
        window.showNormal()
        window.resize(*SIZE)
        for name, take_set in sets.items():
            if only in (None, name):
                take_set(window)
        window.close()
        application.shutdown()


if __name__ == "__main__":
    main()
