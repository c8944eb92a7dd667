"""Draws small pictures of creatures for the lists when they are first asked for, and keeps the recent ones."""

from typing import NamedTuple

from cachetools import LRUCache
from PySide6.QtCore import QObject, QSize, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap

from beastwright.app.window.services.model_cache import ModelCache, ModelKey
from beastwright.app.window.services.task_scheduler import Priority
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.render.qt_context import OffscreenContext
from beastwright.viewer.render.renderer import Renderer
from beastwright.viewer.scene.camera import NEAREST, Camera
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.scene.picking import points_of

SIZE = QSize(96, 72)
_CACHE_SIZE = 300
_LONGEST_QUEUE = 90  # The lists show fewer than this, so older requests have scrolled out of sight.


def thumbnail_camera(model: RenderModel, kind: str = "") -> Camera:
    return Camera().framing(points_of(model, kind), SIZE.width() / SIZE.height(), fill=0.92, at_least=NEAREST)


class _ThumbnailKey(NamedTuple):
    key: ModelKey
    ratio: float
    kind: str


class ThumbnailCache(QObject):
    drawn = Signal()

    def __init__(self, models: ModelCache) -> None:
        super().__init__(models)
        self._models, self._offscreen = models, OffscreenContext(self)
        with self._offscreen.current():
            self._renderer = Renderer(resident_models=1)
        self.software = self._renderer.software
        self._pictures = LRUCache[_ThumbnailKey, QPixmap](_CACHE_SIZE)
        self._outdated: set[_ThumbnailKey] = set()
        self._asked: list[_ThumbnailKey] = []
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._draw_one)
        models.ready.connect(self._resume)

    def get(self, key: ModelKey, ratio: float, kind: str = "") -> QPixmap | None:
        """The picture is `ratio` times `SIZE`. It frames the parts of one `kind`, such as `leg.foot`, if any exist."""
        subject = _ThumbnailKey(key, ratio, kind)
        picture = self._pictures.get(subject)
        if (not picture or subject in self._outdated) and subject not in self._asked and key not in self._models.failed:
            self._asked = [*self._asked, subject][-_LONGEST_QUEUE:]
            self._resume()
        return picture

    def outdate(self, creature: int) -> None:
        """The old pictures are shown until new ones are drawn, so that the lists do not blink."""
        self._outdated |= {subject for subject in self._pictures if subject.key.creature == creature}

    def forget(self) -> None:
        self._pictures.clear()
        self._outdated.clear()
        self._asked.clear()

    def _resume(self) -> None:
        self._timer.start()

    def _draw_one(self) -> None:
        """Pictures are drawn one at a time, between other events, and only once the grid is full."""
        self._models.want(Priority.THUMBNAIL, list(dict.fromkeys(subject.key for subject in self._asked)))
        if self._models.waiting(Priority.GRID):
            return
        for subject in self._asked:
            key, ratio, kind = subject
            if model := self._models.get(key):
                width, height = round(SIZE.width() * ratio), round(SIZE.height() * ratio)
                camera = thumbnail_camera(model, kind)
                with self._offscreen.current():
                    pixels = self._renderer.picture(width, height, model, camera, RenderOptions())
                picture = QPixmap.fromImage(QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888))
                picture.setDevicePixelRatio(ratio)
                self._pictures[subject] = picture
                self._outdated.discard(subject)
                self._asked.remove(subject)
                self.drawn.emit()
                self._resume()
                return
