"""Plays a generated clip in the Pose view, and leaves the artist's pose and keys as they are."""

import time

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats
from beastwright.rig.motion.clip_catalogue import clip_title
from beastwright.rig.motion.procedural_clip import ProceduralClip

_TICK_MS = 16
_REST_FRAMES = 18  # at the end of a clip that is no loop, before it starts again


class ClipPreview(QObject):
    changed = Signal()
    """A preview has been opened, closed, paused or resumed."""
    advanced = Signal()

    def __init__(self, controller: PoseController) -> None:
        super().__init__(controller)
        self._controller = controller
        self.name, self.frame = "", 0.0
        self.motion: ProceduralClip | None = None
        self._started = 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._advance)
        for signal in (controller.opened, controller.shown):  # The view shows the artist's own work again.
            signal.connect(self._drop)
        controller.selected_changed.connect(self.close)
        controller.changed.connect(self._show)

    @property
    def playing(self) -> bool:
        return self._ticker.isActive()

    def open(self, name: str) -> None:
        def play(motion: ProceduralClip) -> None:
            self._controller.pause()
            self.name, self.motion, self.frame = name, motion, 0.0
            self._play(True)

        self._controller.generate(lambda clips: clips.clip(name), play)

    def close(self) -> bool:
        """Return whether a preview was open."""
        if was_open := self.motion is not None:
            self._controller.navigate(lambda session: None)
        return was_open

    def toggle_play(self) -> None:
        self._play(not self.playing)

    def scrub(self, frame: int) -> None:
        self.frame = frame
        self._play(False)

    def take_frame(self) -> None:
        if self.motion:
            take_pose(self._controller, f"Take Pose from {clip_title(self.name)}", self._values(self.motion))

    def _values(self, motion: ProceduralClip) -> Floats:
        values: Floats = motion.in_place(np.array([self.frame / FRAME_RATE]))[0]
        return values

    def _play(self, playing: bool) -> None:
        self._started = time.perf_counter() - self.frame / FRAME_RATE
        if playing:
            self._ticker.start()
        else:
            self._ticker.stop()
        self._controller.view.set_live(playing)
        self._show()
        self.changed.emit()

    def _advance(self) -> None:
        if motion := self.motion:
            period = motion.frames + (0 if motion.curves.loop else _REST_FRAMES)
            self.frame = min((time.perf_counter() - self._started) * FRAME_RATE % period, motion.frames)
            self._show()

    def _show(self) -> None:
        if self.motion and (session := self._controller.pose_session):
            self._controller.view.show_values(_placed(session, self._values(self.motion)), bare=True)
            self.advanced.emit()

    def _drop(self) -> None:
        if self.motion:
            self._ticker.stop()
            self.name, self.motion = "", None
            self._controller.view.set_live(False)
            self.changed.emit()


def take_pose(controller: PoseController, label: str, values: Floats) -> None:
    """Store generated values as the pose, or as a key if a clip is open, in one step of undo."""
    if session := controller.pose_session:
        controller.do(PoseSession.commit, label, _placed(session, values))


def _placed(session: PoseSession, values: Floats) -> Floats:
    """Return the values with the root where the artist has put it."""
    index, placed = session.rig.index, values.copy()
    placed[index["root"], ::2] = session.stored[index["root"], ::2]
    placed[index["root_turn"], 1] += session.stored[index["root_turn"], 1]
    return placed
