"""The Bind view's test pose, which holds one frame of a clip or plays it on the spot."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal

from beastwright.app.window.services.background_job import JobRunner
from beastwright.app.window.services.latest_job import LatestJob
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats
from beastwright.rig.animation.clip_library import ClipLibrary
from beastwright.viewer.scene.clip_playback import pose_model
from beastwright.viewer.widgets.joint_viewport import JointViewport

_TICK_MS, _LONGEST_STEP_MS = 16, 200


class _Sampler(NamedTuple):
    clip_library: ClipLibrary
    values_at: Callable[[Floats], Floats]
    frames: int


class TrialPose(QObject):
    changed = Signal()
    advanced = Signal()

    def __init__(self, view: JointViewport, jobs: JobRunner) -> None:
        super().__init__(view)
        self._view = view
        self.clip_library: ClipLibrary | None = None
        self.clip: str | None = None
        self.fraction = 0.0
        """The pose is this fraction of the way through the clip. With no clip it is the bind pose."""
        self._generating = LatestJob(jobs, "Generating the clip")
        self._wanted: tuple[ClipLibrary | None, str | None] = None, None
        self._sampler: _Sampler | None = None
        """It stays until the next has been generated."""
        self._clock, self._ticker = QElapsedTimer(), QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._advance)

    @property
    def playing(self) -> bool:
        return self._ticker.isActive()

    def choose(self, clip: str | None, playing: bool) -> None:
        self.clip = clip
        if playing and clip:
            self._clock.start()
            self._ticker.start()
        else:
            self._ticker.stop()
        self.show()
        self._view.keep_in_view()
        self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self.choose(self.clip, False)

    def scrub(self, fraction: float, live: bool) -> None:
        self.fraction = fraction
        if live and not self.playing:
            self.show(live=True)
        else:
            self.choose(self.clip, False)

    def values(self, clip_library: ClipLibrary) -> Floats:
        rig, sampler = clip_library.clip_generator.rig, self._sampler
        if sampler is None or sampler.clip_library.clip_generator.rig.index != rig.index:
            return rig.bind_values()
        return np.asarray(sampler.values_at(np.array([self.fraction * sampler.frames]))[0])

    def show(self, live: bool = False) -> None:
        self._generate()
        if (model := self._view.model) and model.rig and self.clip_library and not self._view.handles:
            posed = pose_model(model, model.rig.world_pose(self.values(self.clip_library)))
            self._view.show_frame(posed, live or self.playing)

    def _generate(self) -> None:
        before, self._wanted = self._wanted, (self.clip_library, self.clip)
        library, clip = self._wanted
        if not (library and clip and clip in library.names):
            self._generating.cancel()
            self._sampler = None
        elif before != self._wanted:
            self._generating.run(partial(library.sampler, clip), partial(self._take, library))

    def _take(self, library: ClipLibrary, sampler: tuple[Callable[[Floats], Floats], int]) -> None:
        self._sampler = _Sampler(library, *sampler)
        self.show()
        self._view.keep_in_view()

    def _advance(self) -> None:
        seconds = min(self._clock.restart(), _LONGEST_STEP_MS) / 1000
        if self._sampler:
            self.fraction = (self.fraction + seconds * FRAME_RATE / max(self._sampler.frames, 1)) % 1
            self.show()
            self.advanced.emit()
