"""Works the real window at random: every command, key, button, slider, list, view and dialog that it can see."""

import time
from collections import Counter
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel

from beastwright.app.window.actions import finish_typing
from beastwright.app.window.modes.registry import MODES
from beastwright.viewer.widgets.gl_widget import GLWidget
from tests.support.random_input import CONTROLS, KEYS, RandomInput, name_of, usable
from tests.support.undo_check import UndoCheck

SATELLITES = "stage", "tree", "insight", "crowd"
VIEWS = *(mode.name for mode in MODES), *SATELLITES
NEVER = "quit", "desktop", "to_blender", "locate_blender"
"""These end the run, or reach outside its folder."""
DROPPED = ".creature", ".glb", ".png", ".obj", ".ranges", ".stage"
ACTIONS_IN_A_VIEW, LONGEST_RUN = 25, 80
RESTS, QUICK_RESTS, ENTERING_REST = (0.01, 0.03, 0.06, 0.25), (0.001, 0.01, 0.02, 0.06), 0.6
MOST_WAITS = 100


class Monkey(QObject):
    def __init__(self, window, seed, folder, quick=False, note=lambda doing: None):
        """It reads and writes only in `folder`, starts no other program or server, and downloads nothing.

        `note` is told each thing that it is about to do. A `quick` one rests too little to measure stalls.
        """
        super().__init__(window)
        self.window, self._seed, self._quick, self._note = window, seed, quick, note
        self.input = RandomInput(np.random.default_rng(seed), Path(folder), self._tick, lambda text: note(f"  {text}"))
        self.done, self.visited, self.undone, self.stalls, self.faults = Counter(), Counter(), Counter(), [], []
        self._doing, self._check = "start", None
        self._loop, self._ticked, self._longest = QEventLoop(self), time.perf_counter(), 0.0
        self._timers = [
            QTimer(self, interval=ms, timerType=Qt.TimerType.PreciseTimer) for ms in (4, 40 if quick else 150)
        ]
        for timer, slot in zip(self._timers, (self._tick, self.input.answer), strict=True):
            timer.timeout.connect(slot)
        for action in (*(window.commands[key] for key in NEVER), window.references.ranking):
            action.triggered.disconnect()
        window.central_view.settings.setValue("export/folder", str(folder))

    def play(self, count):
        """`stalls` gets each action, with the longest that the window was held up until the next.

        After runs of random length it undoes and redoes them, and `faults` gets whatever that did not bring back.
        """
        for timer in self._timers:
            timer.start()
        left = 0
        for step in range(count):
            rng = self.input.rng = np.random.default_rng([self._seed, step])  # A replay's choices then do not drift.
            if not left or self._check.document is not self.window.document:
                self._end_run()
                left = rng.integers(1, LONGEST_RUN)
            self._ticked, self._longest, left = time.perf_counter(), 0.0, left - 1
            if step % ACTIONS_IN_A_VIEW == 0:
                self._enter(VIEWS[(self._seed + step // ACTIONS_IN_A_VIEW) % len(VIEWS)])
            else:
                self._act()
                self.rest(self.input.any(QUICK_RESTS if self._quick else RESTS))
            self.done[self._doing] += 1
            self.stalls.append((self._longest, self._doing))
        self._end_run()
        for timer in self._timers:
            timer.stop()

    def close_window(self):
        """Returns a description of any dialog or menu that outlasts it."""
        self.window.close()
        QTimer.singleShot(500, self._loop, self._loop.quit)
        self._loop.exec()
        left = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        texts = [each.text() for each in (*left.actions(), *left.findChildren(QLabel))] if left else []
        return [f"{left} of {left.parent()} is open after the window has closed: {texts}"] if left else []

    def rest(self, seconds):
        QTimer.singleShot(int(1000 * seconds), self._loop, self._loop.quit)
        self._loop.exec()
        while QApplication.activeModalWidget() or QApplication.activePopupWidget():
            QTimer.singleShot(50, self._loop, self._loop.quit)
            self._loop.exec()

    def _tick(self):
        before, self._ticked = self._ticked, time.perf_counter()
        self._longest = max(self._longest, self._ticked - before)

    def _begin(self, doing):
        self._note(doing)
        self._doing, self._ticked = doing, time.perf_counter()

    def _tool_windows(self):
        windows = QApplication.topLevelWidgets()
        return [
            each for each in windows if each.isVisible() and type(each).__name__.endswith("Window") and each.parent()
        ]

    def _wait_until(self, condition):
        for _ in range(MOST_WAITS):
            if condition():
                return
            self.rest(0.05)

    def _cancel_jobs(self):
        while self.window.context.jobs.running:
            self.window.status_bar.cancel.click()
            self.rest(0.05)

    def _end_run(self):
        """Another pool begins a new run, because Undo goes back only to when a pool was opened."""
        window, commands = self.window, self.window.commands
        self._note("undo the run, and redo it")
        finish_typing()
        self._wait_until(lambda: not window.context.generations.running)
        while window.context.jobs.running or not window.context.edits_stored.is_set():
            self._cancel_jobs()
            self.rest(0.05)
        if self._check is None or self._check.document is not window.document:
            self._check = UndoCheck(window.document, commands["undo"].trigger, commands["redo"].trigger, self.undone)
            return
        mode, creature = window.mode.name, window.mode.creature
        self.faults += self._check.end_run(self.input.any([1, 1, 1, 2, 4]))
        if creature and window.mode.name != mode and window.document.pool.entry(creature.id):
            window.central_view.open(mode, creature.id)
        self.rest(0.05)

    def _enter(self, view):
        window, self._view = self.window, view
        self._begin(f"enter {view}")
        self._cancel_jobs()
        for other in self._tool_windows():
            other.close()
        window.central_view.show_grid()
        self._open(view)
        self.rest(0.1 if self._quick else ENTERING_REST)
        self._wait_until(lambda: not window.context.jobs.running and getattr(window.mode.viewport, "model", True))

    def _open(self, view):
        window = self.window
        members, meshed = [each.id for each in window.document.members], sorted(window.document.meshed)
        if members:
            window.central_view.select(self.input.any(members))
        if view == "blend" and len(members) > 1:
            window.context.run_edit(window.document.picking.set_picks, members[:2])
        if view == "bind" and meshed and window.document.pool.entry(bound := self.input.any(meshed)):
            window.central_view.open(view, bound)
        else:
            window.commands[view if members else "roll"].trigger()

    def _act(self):
        window, choose, chance = self.window, self.input.any, self.input.rng.random()
        for other in self._tool_windows() if self._view not in SATELLITES and self.input.rng.random() < 0.4 else ():
            other.close()
        top = (self._tool_windows() or [window])[-1]
        self.visited[window.mode.name if top is window else type(top).__name__] += 1
        if not top.isActiveWindow():  # A virtual screen has no window manager to give the keyboard back.
            top.activateWindow()
        if crowd := window.tool_windows.crowd:
            crowd.sharing.setEnabled(False)
            crowd.sharing.begin = crowd.sharing.resume = lambda campaign: None
        commands = getattr(top, "commands", window.commands)
        if self._view not in (*SATELLITES, window.mode.name) and top is window and self.input.rng.random() < 0.3:
            self._begin(f"return to {self._view}")
            self._open(self._view)
        elif chance < 0.3:
            keys = [key for key, action in commands.items() if action.isEnabled() and key not in NEVER]
            self._begin(key := choose(["undo", "undo", "redo"] if chance < 0.12 else keys))
            commands[key].trigger()
        elif chance > 0.99 and top.acceptDrops():
            path = choose(sorted(path for path in self.input.folder.iterdir() if path.suffix in DROPPED))
            self._begin(f"drop {path.suffix}")
            self.input.drop(top, path)
        elif chance > 0.91:
            self._begin(f"press {(key := choose(KEYS)).name}")
            self.input.press(top, key)
        else:
            widgets = usable(top, GLWidget if chance < 0.5 else choose(CONTROLS)) or usable(top, CONTROLS)
            self._begin(name_of(widget := choose(widgets or [top])))
            self.input.work(widget)
