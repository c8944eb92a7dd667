"""Draws small pictures of creatures for the lists when they are first asked for, and keeps the recent ones."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from cachetools import LRUCache
from PySide6.QtCore import QObject, QSize, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap

from beastwright.app.window.services.model_cache import ModelCache, ModelKey
from beastwright.app.window.services.task_scheduler import Priority
from beastwright.viewer.render.options import DrawItem, RenderOptions, ViewRect
from beastwright.viewer.render.render_thread import RenderClient, image_of
from beastwright.viewer.scene.camera import NEAREST, Camera
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.scene.picking import points_of

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

SIZE = QSize(96, 72)
_CACHE_BYTES = 16_000_000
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
        self._models, self._client = models, RenderClient(self)
        self.software = self._client.software
        self._pictures = LRUCache[_ThumbnailKey, QPixmap](_CACHE_BYTES, lambda each: 4 * each.width() * each.height())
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
        self._client.cancel()  # It may be drawing the old model.
        self._resume()

    def forget(self) -> None:
        self._client.cancel()
        self._pictures.clear()
        self._outdated.clear()
        self._asked.clear()

    def _resume(self) -> None:
        self._timer.start()

    def _draw_one(self) -> None:
        """Pictures are drawn one at a time, and only once the grid is full."""
        self._models.want(Priority.THUMBNAIL, list(dict.fromkeys(subject.key for subject in self._asked)))
        if self._client.busy or self._models.waiting(Priority.GRID):
            return
        for subject in self._asked:
            if model := self._models.get(subject.key):
                self._client.start(partial(_draw, subject, model), partial(self._store, subject))
                return

    def _store(self, subject: _ThumbnailKey, image: QImage) -> None:
        image.setDevicePixelRatio(subject.ratio)
        self._pictures[subject] = QPixmap.fromImage(image)
        self._outdated.discard(subject)
        self._asked = [other for other in self._asked if other != subject]
        self.drawn.emit()
        self._resume()


def _draw(subject: _ThumbnailKey, model: RenderModel, renderer: "Renderer") -> QImage:
    size = round(SIZE.width() * subject.ratio), round(SIZE.height() * subject.ratio)
    item = DrawItem(ViewRect(0, 0, *size), model, thumbnail_camera(model, subject.kind))
    return image_of(renderer.draw(size, [item], RenderOptions()))
