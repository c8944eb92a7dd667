"""Plays a clip in the large viewport."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from beastwright.app.state.playback import Playback, PlaybackSettings
from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.playback.pointer_follower import PointerFollower
from beastwright.app.window.services.latest_job import LatestJob
from beastwright.core.vectors import Floats
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.rig.motion.clip_catalogue import RUN, WALK
from beastwright.viewer.scene.bounds import outline_of
from beastwright.viewer.scene.clip_playback import pose_travelling
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.viewport import Viewport

_TICK_MS = 16
_LONGEST_STEP = 0.2  # A longer gap between frames counts as this many seconds.
_OUTLINES, _MOST_OUTLINES = 7, 24  # Framing samples this many outlines a second, and this many at most.


class PlaybackController(QObject):
    changed = Signal()
    advanced = Signal()

    def __init__(self, context: AppContext, viewport: Viewport) -> None:
        super().__init__(viewport)
        self.context, self._viewport = context, viewport
        self.creature: int | None = None
        self.settings, self.paused = PlaybackSettings(), False
        self.clip_library: ClipLibrary | None = None
        self.playback: Playback | None = None
        """It goes on playing until the one that replaces it has been generated."""
        self._generating = LatestJob(context.jobs, "Generating the clip")
        self._made_of: object = None
        self._awaiting: Callable[[], None] | None = None
        self._last = 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._advance)
        self.follower = PointerFollower(viewport)
        self.follower.moved.connect(self._follow)

    @property
    def name(self) -> str | None:
        """This is the chosen clip, or None if the creature is known to lack it."""
        return None if self.clip_library and self.settings.clip not in self.clip_library.names else self.settings.clip

    def show_creature(self, creature_id: int | None) -> None:
        changed, self.creature = creature_id != self.creature, creature_id
        if changed:
            self._generating.cancel()
            self.playback = self._awaiting = None
        self.refresh(anyway=changed)

    def choose(self, clip: str | None) -> None:
        self.paused = False
        self.adjust(clip=clip, froude=None, gait=None)

    def adjust(self, **changes: Any) -> None:
        self.settings, self._awaiting = replace(self.settings, **changes), None
        self.refresh(anyway=True)

    def set_speed(self, froude: float) -> None:
        self.settings = self.settings.at_speed(froude)
        self.refresh()

    def toggle_play(self) -> None:
        self.paused = not self.paused
        self._show()
        self.changed.emit()

    def scrub(self, fraction: float) -> None:
        if playback := self.playback:
            fraction = min(max(fraction, 0), 0.9999)
            playback.advance((fraction - playback.fraction) * playback.seconds)
            self.paused = True
            self._show()
            self.changed.emit()

    def when_generated(self, action: Callable[[], None]) -> None:
        """Act on the chosen clip, and not on the one that still plays in its place."""
        self._awaiting = action if self._generating.busy else None
        if not self._awaiting:
            action()

    def bake(self) -> str | None:
        """Bake the clip to keys unless it is keyed already, and return the keyed clip's name."""
        if self.playback is None or self.creature is None:
            return None
        pose_session = PoseSession(self.context.document, self.creature, self.playback.rig)
        if self.playback.motion is None:
            wanted = self.playback.keyed
            return next((name for name, clip in pose_session.animation.clips.items() if clip == wanted), "")
        baked = self.context.run_edit(pose_session.bake, self.playback.clip, self.playback.motion)
        return pose_session.clip_name if baked else None

    def refresh(self, anyway: bool = False) -> None:
        """Follow the viewport's model, which can move once it has a rig."""
        model = self._viewport.model
        clip_generator = model.clip_generator if model and self.creature is not None else None
        animation = (
            self.context.document.pool.creature(self.creature).animation if self.creature and clip_generator else None
        )
        if self._made_of == (clip_generator, animation, self.settings) and not anyway:
            return
        self._made_of = clip_generator, animation, self.settings
        self.clip_library = ClipLibrary(clip_generator, animation) if clip_generator and animation is not None else None
        if model and self.clip_library and self.name:
            self._generating.run(partial(_generate, model, self.clip_library, self.settings, self.name), self._play)
            self._show()
            self.changed.emit()
        else:
            self._generating.cancel()
            self._play((None, None))

    def _play(self, generated: tuple[Playback | None, Floats | None]) -> None:
        before, (self.playback, sweep) = self.playback, generated
        if (
            before
            and self.playback
            and (before.clip == self.playback.clip or {before.clip, self.playback.clip} == {WALK, RUN})
        ):
            self.playback.fraction, self.playback.distance = before.fraction, before.distance
        self._show()
        self._viewport.set_clip_outline(sweep)
        self.changed.emit()
        if self._awaiting:
            self.when_generated(self._awaiting)

    def _advance(self) -> None:
        if self.playback and not self.paused:
            before, self._last = self._last, time.perf_counter()
            self.playback.advance(min(self._last - before, _LONGEST_STEP))
        self._show()

    def _follow(self) -> None:
        if not self._ticker.isActive():
            self._show()

    def _show(self) -> None:
        model, playback = self._viewport.model, self.playback
        posed, running = None, bool(playback) and not self.paused
        if model and playback and model.rig and model.rig.index == playback.rig.index:
            posed = pose_travelling(model, self.follower.applied(playback.values()), playback.ground)
        elif model and model.rig and self.follower.enabled and self.creature is not None:
            posed = pose_travelling(model, self.follower.applied(model.rig.rest_values))
        if not (running and self._ticker.isActive()):
            self._last = time.perf_counter()
        playing = running or bool(posed and self.follower.turning)
        if playing and not self._ticker.isActive():
            self._ticker.start()
        elif not playing:
            self._ticker.stop()
        self._viewport.show_frame(posed, playing)
        self.advanced.emit()


def _generate(
    model: RenderModel, library: ClipLibrary, settings: PlaybackSettings, clip: str
) -> tuple[Playback, Floats]:
    """Return the playback, and the outline of the space that it sweeps."""
    playback = Playback(library, settings, clip)
    moments = playback.whole(min(_OUTLINES * math.ceil(playback.seconds), _MOST_OUTLINES))
    return playback, outline_of(np.vstack([pose_travelling(model, values).outline for values in moments]))
