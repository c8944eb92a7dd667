"""Runs a character in the Play view, by the keys and the mouse."""

import time
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.play.keys import ACTION_KEYS, steering_of
from beastwright.app.window.services.latest_job import LatestJob
from beastwright.rig.play.character import Character
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.play_viewport import PlayViewport

_TICK_MS = 16
_LONGEST_STEP = 0.2  # A longer gap between frames counts as this many seconds.


class PlayController(QObject):
    changed = Signal()

    def __init__(self, context: AppContext, viewport: PlayViewport) -> None:
        super().__init__(viewport)
        self._context, self._viewport = context, viewport
        self._creature: int | None = None
        self._genome: object = None
        self._generating = LatestJob(context.jobs, "Generating its clips")
        self.paused, self._last = False, 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._advance)
        viewport.key_pressed.connect(self._act)

    @property
    def character(self) -> Character | None:
        """There is none until the creature's model and clips have been made."""
        return self._viewport.character

    def open(self, creature_id: int | None) -> None:
        if creature_id != self._creature:
            self._creature = creature_id
            self._forget()

    def refresh(self) -> None:
        if self._creature is not None:
            before, self._genome = self._genome, self._context.document.pool.creature(self._creature).genome
            if before != self._genome:
                self._forget()

    def show_model(self, model: RenderModel | None) -> None:
        """A finished model takes its draft's place, and the character carries on."""
        if model and model.clip_generator and model is not self._viewport.model:
            self._viewport.show_model(model)
            self._viewport.follow(0)
            if not self.character:
                self._generating.run(partial(Character, model.clip_generator), self._start)
            self.changed.emit()

    def toggle_pause(self) -> None:
        """A paused creature is drawn in full quality."""
        self.paused, self._last = not self.paused, time.perf_counter()
        self._viewport.show_frame(self._viewport.posed, playing=not self.paused)
        self.changed.emit()

    def _start(self, character: Character) -> None:
        self._generating.cancel()
        self._viewport.show_character(character)
        self._last = time.perf_counter()
        self._ticker.start()
        self.changed.emit()

    def _act(self, key: int) -> None:
        if self.paused:
            self.toggle_pause()
        if self.character and key in ACTION_KEYS:
            self.character.act(ACTION_KEYS[key])

    def _advance(self) -> None:
        viewport, before, self._last = self._viewport, self._last, time.perf_counter()
        if (character := self.character) and not self.paused:
            seconds = min(self._last - before, _LONGEST_STEP)
            viewport.lead_to_pointer()
            character.advance(seconds, steering_of(viewport.held))
            viewport.follow(seconds)

    def _forget(self) -> None:
        self._generating.cancel()
        self._ticker.stop()
        self.paused = False
        self._viewport.release_all()
        self._viewport.show_character(None)
        self._viewport.show_model(None)
        self.changed.emit()
