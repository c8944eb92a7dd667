from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QPoint, QSettings, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from beastwright.app.state.breeding_settings import SETTING, BreedingSettings
from beastwright.app.system import user_paths
from beastwright.app.window import dock_layout, last_view
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.modes.grid.controller import GridController
from beastwright.app.window.services.breed_prefetch import BreedPrefetcher
from beastwright.app.window.services.stepped_work import SteppedWork
from beastwright.app.window.startup import open_window
from beastwright.core import Pool
from beastwright.viewer.render import renderer
from beastwright.viewer.render.gl_objects import Framebuffer
from beastwright.viewer.stage import viewport as stage_viewport
from tests.support.creatures import stored
from tests.support.workers import SharedWorkers

PATIENCE = 60_000
SMALL_WINDOW = QSize(1280, 680)


class Artist:
    """Uses the real window through mouse and key events."""

    def __init__(self, qtbot, workers):
        self.qtbot, self.workers, self.window = qtbot, workers, None

    def start(self, pool=None, as_left=False):
        """It starts on the grid, unless it is to be `as_left`."""
        if not as_left:
            QSettings(str(user_paths.settings_file()), QSettings.Format.IniFormat).remove(last_view.SETTING)
        self.window = open_window(pool, self.workers, 2, seed=1)
        self.document, self.central_view, self.grid = (
            self.window.document,
            self.window.central_view,
            self.window.central_view.modes["grid"].viewport,
        )
        self.qtbot.waitExposed(self.window)
        self.focus()
        self.settle()

    def focus(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def quit(self):
        self.window.close()
        self.window.deleteLater()
        self.window = self.document = self.central_view = self.grid = None
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Wait until no job runs and the grid shows every creature of its page."""

        def shown():
            return [cell.label.name for cell in self.grid.cells if cell.model]

        self.until(
            lambda: (
                not self.window.context.jobs.running
                and shown() == [entry.name for entry in self.central_view.modes["grid"].entries]
            )
        )

    def press(self, *shortcuts):
        for keys in shortcuts:
            self.qtbot.keySequence(self.window.windowHandle(), keys)
            self.settle()

    def middle(self, cell):
        return self.grid.cell_rect(cell).center().toPoint()

    def click(self, *cells):
        for cell in cells:
            self.qtbot.mouseClick(self.grid, Qt.MouseButton.LeftButton, pos=self.middle(cell))

    def double_click(self, cell):
        place = self.grid.mapTo(self.window, self.middle(cell))
        self.qtbot.mouseDClick(self.window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)

    def drag(self, widget, start, by, button=Qt.MouseButton.LeftButton):
        self.qtbot.mousePress(widget, button, pos=start)
        for share in (0.5, 1):
            self.qtbot.mouseMove(widget, start + QPoint(*by) * share)
        self.qtbot.mouseRelease(widget, button, pos=start + QPoint(*by))

    def enter(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def answering(self, answer, action):
        """Do something that opens a dialog, and have `answer` fill it in."""

        def reply():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                QTimer.singleShot(10, reply)
                return
            try:
                answer(dialog)
                dialog.accept()
            finally:
                dialog.close()

        QTimer.singleShot(0, reply)
        action()
        self.focus()
        self.settle()

    def complaint(self):
        """The text of the message on show, which is then dismissed."""
        self.until(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
        box = QApplication.activeModalWidget()
        text = box.text()
        assert box.textFormat() == Qt.TextFormat.PlainText
        box.close()
        self.focus()
        return text


@pytest.fixture(scope="session")
def workers(qapp):
    workers = SharedWorkers()
    yield workers
    workers.real.shutdown()


@pytest.fixture
def full_size():
    """Keeps the window's usual size under `cheap_drawing`, for a test that drags by so many pixels."""


@pytest.fixture
def full_quality():
    """Opts out of `cheap_drawing`, as the `full_grid` mark does too."""


@pytest.fixture(autouse=True)
def cheap_drawing(request, monkeypatch):
    """A software driver's time goes by the sample, so a window is small, with coarse shadows and one sample a pixel."""
    usual = "full_quality" in request.fixturenames or request.node.get_closest_marker("full_grid")
    if "workers" in request.fixturenames and not usual:
        if "full_size" not in request.fixturenames:
            monkeypatch.setattr(dock_layout, "_FIRST_SIZE", SMALL_WINDOW)
        monkeypatch.setattr(renderer, "_SHADOW_MAP_SIDE", 320)
        monkeypatch.setattr(renderer, "Framebuffer", lambda samples=0: Framebuffer())
        monkeypatch.setattr(stage_viewport, "SLOW_STILL", replace(stage_viewport.SLOW_STILL, shadow_side=384))


@pytest.fixture
def idle_work():
    """Opts out of `no_idle_work`, as `full_quality` does too."""


@pytest.fixture(autouse=True)
def no_idle_work(request, monkeypatch):
    """A window does not refine its grid, breed ahead or look for genes to grey out, unless its test is about that."""
    if "workers" in request.fixturenames and not {"idle_work", "full_quality"} & set(request.fixturenames):
        monkeypatch.setattr(GridController, "_want_detail", lambda _: None)
        monkeypatch.setattr(SteppedWork, "run_when_idle", lambda *_: None)
        monkeypatch.setattr(BreedPrefetcher, "schedule", lambda _: None)
        monkeypatch.setattr(DesignController, "_probe", lambda _: None)


@pytest.fixture
def own_creatures():
    """A test file overrides this to have the window open on `a.pool`, with these creatures as its one generation."""


@pytest.fixture
def artist(qtbot, workers, request, own_creatures):
    """The pool has four stored creatures and breeds four at a time, unless the test is marked `full_grid`."""
    if own_creatures:
        with Pool("a.pool", create=True) as pool:
            pool.add_generation(own_creatures)
    elif not request.node.get_closest_marker("full_grid"):
        with Pool(user_paths.default_pool(), create=True) as pool:
            pool.add_generation(stored("usual"), "rolled")
            pool.store.set_setting(SETTING, BreedingSettings(count=4).to_document())
    artist = Artist(qtbot, workers)
    artist.start(Path("a.pool") if own_creatures else None)
    yield artist
    if artist.window:
        artist.quit()
