"""Works the real window at random: every command, button, slider, list and view that it can see."""

import time
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMessageBox,
    QTabBar,
    QWidget,
)

from beastwright.app.window.history.family_tree_canvas import TreeCanvas
from beastwright.app.window.modes.pose.time_slider import TimeSlider
from beastwright.app.window.rating.window import RatingWindow
from beastwright.app.window.widgets.sliders import Slider
from beastwright.core import load_archetype
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.sculpts import write_obj

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
MODIFIERS = [
    *[Qt.KeyboardModifier.NoModifier] * 6,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.ControlModifier,
]
SURFACES = QOpenGLWidget, QAbstractItemView, QGraphicsView, TreeCanvas, TimeSlider, Slider, QTabBar
SATELLITES = "stage", "tree", "insight", "crowd"
MODES = "view", "design", "pose", "bind", "physics", *SATELLITES, "grid", "blend"
NEVER = {"quit", "palette", "desktop", "to_blender", "addon", "locate_blender"}
WORDS = "", "0", "3", "-7", "12.5", "winged", "#a", "<b>竜'"
ACTIONS_IN_A_VIEW = 25


class Monkey(QObject):
    def __init__(self, window, rng, folder):
        """It reads and writes only in `folder`, and never starts the rating server."""
        super().__init__(window)
        self.window, self.rng, self.folder, self._doing = window, rng, Path(folder), "start"
        self.done, self.visited, self.messages, self.stalls = Counter(), Counter(), Counter(), []
        mesh = build_skinned_mesh(load_archetype("wolf").genome, draft=True).mesh
        self._mesh = write_obj(self.folder / "sculpt.obj", mesh.positions, mesh.faces)
        self._loop, self._ticked, self._longest = QEventLoop(self), time.perf_counter(), 0.0
        self._timers = [QTimer(self, interval=ms, timerType=Qt.TimerType.PreciseTimer) for ms in (4, 150)]
        for timer, slot in zip(self._timers, (self._tick, self._answer), strict=True):
            timer.timeout.connect(slot)

    def play(self, count):
        """`stalls` gets each action, with the longest that the window was held up until the next."""
        for timer in self._timers:
            timer.start()
        for step in range(count):
            self._ticked, self._longest = time.perf_counter(), 0.0
            if step % ACTIONS_IN_A_VIEW == 0:
                self._enter(MODES[step // ACTIONS_IN_A_VIEW % len(MODES)])
            else:
                self._act()
            self.rest(0.6 if step % ACTIONS_IN_A_VIEW == 0 else self.any([0.01, 0.03, 0.06, 0.25]))
            self.done[self._doing] += 1
            self.stalls.append((self._longest, self._doing))
        self._cancel_jobs()
        for timer in self._timers:
            timer.stop()

    def any(self, items):
        return items[self.rng.integers(len(items))]

    def rest(self, seconds):
        QTimer.singleShot(int(1000 * seconds), self._loop, self._loop.quit)
        self._loop.exec()
        while QApplication.activeModalWidget() or QApplication.activePopupWidget():
            self.rest(0.05)

    def _tick(self):
        before, self._ticked = self._ticked, time.perf_counter()
        self._longest = max(self._longest, self._ticked - before)

    def _tool_windows(self):
        return [
            w
            for w in QApplication.topLevelWidgets()
            if w.isVisible() and type(w).__name__.endswith("Window") and w.parent()
        ]

    def _cancel_jobs(self):
        while self.window.context.jobs.running:
            self.window.status_bar.cancel.click()
            self.rest(0.05)

    def _enter(self, mode):
        self._doing, self._mode = f"enter {mode}", mode
        self._cancel_jobs()
        for other in self._tool_windows():
            other.close()
        self.window.central_view.show_grid()
        if cells := self.window.central_view.modes["grid"].viewport.cells:
            self.window.central_view.modes["grid"].viewport.set_current(int(self.rng.integers(len(cells))))
        self.window.commands[mode if cells else "roll"].trigger()

    def _act(self):
        for other in self._tool_windows() if self._mode not in SATELLITES and self.rng.random() < 0.4 else ():
            other.close()
        tool_windows = self._tool_windows()
        top = tool_windows[-1] if tool_windows else self.window
        self.visited[self.window.central_view.mode.name if top is self.window else type(top).__name__] += 1
        commands, chance = getattr(top, "commands", self.window.commands), self.rng.random()
        widgets = [w for w in top.findChildren(QWidget) if w.window() is top and w.isVisible() and w.isEnabled()]
        if chance < 0.3 or isinstance(top, RatingWindow):
            keys = [key for key, action in commands.items() if action.isEnabled() and key not in NEVER]
            key = self.any(["undo", "undo", "redo"] if chance < 0.12 else keys)
            self._begin(key)
            commands[key].trigger()
            return
        kinds = (
            (QOpenGLWidget,) if chance < 0.5 else self.any([SURFACES, Slider, QAbstractButton, QComboBox, QLineEdit])
        )
        widget = self.any([w for w in widgets if isinstance(w, kinds)] or widgets)
        name = widget.text() if isinstance(widget, QAbstractButton) else widget.accessibleName()
        self._begin(f"{type(widget).__name__} {name}")
        self._work(widget)

    def _begin(self, doing):
        self._doing, self._ticked = doing.strip(), time.perf_counter()

    def _work(self, widget):
        if isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox) and widget.count():
            widget.setCurrentIndex(int(self.rng.integers(widget.count())))
            widget.activated.emit(widget.currentIndex())
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            widget.insert(self.any(WORDS))
            QTest.keyClick(widget, Qt.Key.Key_Return)
        else:
            self._point_at(widget.viewport() if hasattr(widget, "setViewport") else widget)

    def _point_at(self, widget):
        start, end = (QPoint(*(self.rng.beta(3, 3, 2) * widget.size().toTuple()).astype(int).tolist()) for _ in "ab")
        way, keys, button = self.rng.random(), self.any(MODIFIERS), self.any([LEFT] * 6 + [RIGHT])
        if way < 0.1:
            turn, phase = QPoint(0, self.any([-240, 240])), Qt.ScrollPhase.NoScrollPhase
            at = QPointF(start), QPointF(widget.mapToGlobal(start))
            QApplication.sendEvent(
                widget, QWheelEvent(*at, QPoint(), turn, Qt.MouseButton.NoButton, keys, phase, False)
            )
        elif way < 0.55:
            (QTest.mouseDClick if way < 0.15 else QTest.mouseClick)(widget, button, keys, start)
        else:
            QTest.mousePress(widget, button, keys, start)
            for share in (0.5, 1):
                QTest.mouseMove(widget, start + (end - start) * share)
                self._tick()
            QTest.mouseRelease(widget, button, keys, end)

    def _answer(self):
        if popup := QApplication.activePopupWidget():
            actions = [action for action in popup.actions() if action.isEnabled()]
            popup.close()
            if actions:
                QTimer.singleShot(0, self.any(actions), self.any(actions).trigger)
        elif isinstance(dialog := QApplication.activeModalWidget(), QMessageBox):
            self.messages[dialog.text()] += 1
            self.any(dialog.buttons()).click()
        elif isinstance(dialog, QFileDialog):
            self._choose_file(dialog)
        elif isinstance(dialog, QDialog):
            crowd = isinstance(dialog.parent().window(), RatingWindow)
            QTimer.singleShot(0, dialog, dialog.reject if crowd or self.rng.random() < 0.4 else dialog.accept)

    def _choose_file(self, dialog):
        ending = dialog.nameFilters()[0].partition("*")[2].split(")")[0].split(" ")[0]
        saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        paths = (
            [self.folder / f"{self.rng.integers(10**9)}{ending}"] if saving else sorted(self.folder.glob(f"*{ending}"))
        )
        if ending and (paths := paths or [self._mesh] * (ending != ".py")) and self.rng.random() < 0.7:
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.any(paths)))
            QTimer.singleShot(0, dialog, dialog.accept)
        else:
            dialog.reject()
