"""Does all of the window's drawing on one thread, with one context, so that no picture holds up the window."""

import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QCoreApplication, QObject, Qt, QThread, Signal, qAddPostRoutine
from PySide6.QtGui import QImage

from beastwright.viewer.render.options import is_software
from beastwright.viewer.render.qt_context import OffscreenContext
from beastwright.viewer.scene.model import RenderModel

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

T = TypeVar("T")
_RESIDENT_MODELS = 64  # A grid and the one that replaces it both fit.
_NICENESS = 6  # Workers have a lower priority still.
_OPAQUE = np.array([0, 0, 0, 255], np.uint8).view(np.uint32)
_AS_READ, _AS_PAINTED = QImage.Format.Format_RGBX8888, QImage.Format.Format_RGB32
_client_numbers = itertools.count()


@dataclass(eq=False)
class _RenderJob:
    client: int
    draw: Callable[["Renderer"], Any]
    keep: tuple[RenderModel, ...] = ()
    interruptible: bool = False
    cancelled: bool = False
    result: Any = None
    error: Exception | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class RenderThread(QThread):
    """It runs jobs in the order in which they come. It lasts as long as the application."""

    job_ended = Signal()

    def __init__(self, application: QCoreApplication) -> None:
        offscreen = OffscreenContext()
        super().__init__(application)
        self.software = is_software(offscreen.driver())
        self.jobs: SimpleQueue[_RenderJob | None] = SimpleQueue()
        self._offscreen, self._stopping, self._has_context = offscreen, False, threading.Event()
        self._kept: dict[int, tuple[RenderModel, ...]] = {}
        self._renderer: Renderer | None = None
        self.jobs.put(_RenderJob(next(_client_numbers), lambda _: None))  # This makes the renderer at once.
        offscreen.move_to(self)
        qAddPostRoutine(self._stop)
        self.start()
        self._has_context.wait()

    def run(self) -> None:
        self._offscreen.end_with_thread()
        self._has_context.set()
        if self.software:
            _yield_to_the_window()
        with self._offscreen.current():
            while job := self.jobs.get():
                if not (job.cancelled or self._stopping):
                    try:
                        self._draw(job)
                    except Exception as error:  # The client raises it on the UI thread.
                        job.error = error
                    job.ended.set()
                    self.job_ended.emit()
                del job  # It may be all that holds a model or a picture.

    def _draw(self, job: _RenderJob) -> None:
        renderer = self._renderer = self._renderer or _new_renderer()
        self._kept = {client: models for client, models in (self._kept | {job.client: job.keep}).items() if models}
        renderer.interrupted = (lambda: job.cancelled or self._stopping) if job.interruptible else None
        try:
            job.result = job.draw(renderer)
        finally:
            renderer.interrupted = None
            renderer.resources.keep_only({model for models in self._kept.values() for model in models})

    def _stop(self) -> None:
        self._stopping = True
        self.jobs.put(None)
        self.wait()
        self._offscreen.destroy_surface()


def _yield_to_the_window() -> None:
    """Lowers the priority of this thread and of Mesa's, which would otherwise slow the UI thread on a few cores."""
    if sys.platform == "linux":
        niceness = os.nice(0) + _NICENESS
        for thread in Path("/proc/self/task").iterdir():
            with suppress(OSError):  # It may have ended.
                own = int(thread.name) == threading.get_native_id()
                if own or (thread / "comm").read_bytes().startswith(b"llvmpipe"):
                    os.setpriority(os.PRIO_PROCESS, int(thread.name), niceness)


def _new_renderer() -> "Renderer":
    """The imports are here because they load PyOpenGL, which must wait until Qt has chosen a driver."""
    from beastwright.viewer.render.renderer import Renderer
    from beastwright.viewer.render.warm_up import warm_up

    renderer = Renderer(_RESIDENT_MODELS)
    warm_up(renderer)
    return renderer


def render_thread() -> RenderThread:
    """Returns the application's thread, and starts it if need be. Without OpenGL 3.3 it raises `BeastwrightError`."""
    application = QCoreApplication.instance()
    assert application
    return application.findChild(RenderThread, options=Qt.FindChildOption.FindDirectChildrenOnly) or RenderThread(
        application
    )


class RenderClient(QObject):
    """It has one job at a time on the render thread, and hands its result to a callback on the UI thread."""

    def __init__(self, parent: QObject, release: Callable[[], None] = lambda: None) -> None:
        """`release` frees what the jobs have put on the GPU besides models. It runs on the render thread."""
        super().__init__(parent)
        thread, self._number = render_thread(), next(_client_numbers)
        self.software, self._jobs = thread.software, thread.jobs
        self._job: _RenderJob | None = None
        self._done: Callable[[Any], None] | None = None
        self._release = release_all = partial(_release, self._jobs, self._number, release)
        self.destroyed.connect(lambda: release_all())  # With a parameter, PySide would wrap the dying object again.
        thread.job_ended.connect(self._collect)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(
        self,
        draw: Callable[["Renderer"], T],
        done: Callable[[T], None],
        keep: Iterable[RenderModel | None] = (),
        interruptible: bool = False,
    ) -> None:
        """Replaces the current job. `draw` must not touch a widget. The models to `keep` stay on the GPU afterwards.

        An `interruptible` job is a little slower, and stops part of the way through if it is cancelled.
        """
        self.cancel()
        self._job, self._done = _RenderJob(self._number, draw, tuple(filter(None, keep)), interruptible), done
        self._jobs.put(self._job)

    def cancel(self) -> None:
        if self._job:
            self._job.cancelled = True
        self._job = self._done = None

    def wait(self, seconds: float | None = None) -> None:
        """Waits for the current job, and hands over its result if it ends in time."""
        if self._job and self._job.ended.wait(seconds):
            self._collect()

    def release(self) -> None:
        """Cancels the current job, and frees what was kept on the GPU."""
        self.cancel()
        self._release()

    def _collect(self) -> None:
        job, done = self._job, self._done
        if job and done and job.ended.is_set():
            self._job = self._done = None
            if job.error:
                raise job.error
            done(job.result)


def _release(jobs: SimpleQueue[_RenderJob | None], client: int, release_own: Callable[[], None]) -> None:
    def release(renderer: "Renderer") -> None:
        release_own()
        renderer.release_framebuffers()

    jobs.put(_RenderJob(client, release))


def image_of(pixels: NDArray[np.uint8]) -> QImage:
    """Converts RGBA pixels (height, width, 4) to an opaque image, in the format that Qt paints fastest."""
    height, width, _ = pixels.shape
    image = QImage(width, height, _AS_READ)
    np.bitwise_or(pixels.view(np.uint32), _OPAQUE, out=np.frombuffer(image.bits(), np.uint32).reshape(height, width, 1))
    image.convertTo(_AS_PAINTED)
    return image
