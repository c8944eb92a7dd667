"""Small pictures of creatures for the lists, drawn when first asked for."""

from collections import OrderedDict

from PySide6.QtCore import QObject, QSize, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap

from beastwright.app.window.models import Key, Models, Urgency
from beastwright.viewer.camera import Camera
from beastwright.viewer.qt import Offscreen
from beastwright.viewer.renderer import Look, Renderer

SIZE = QSize(96, 72)
_REMEMBERED = 300
_LONGEST_QUEUE = 90  # more than the lists can show; older requests have scrolled out of sight


class Thumbnails(QObject):
    drawn = Signal()

    def __init__(self, models: Models) -> None:
        super().__init__(models)
        self._models, self._offscreen = models, Offscreen(self)
        with self._offscreen.current():
            self._renderer = Renderer(resident_models=1)
        self.software = self._renderer.software
        self._pictures: OrderedDict[tuple[Key, float], QPixmap] = OrderedDict()
        self._outdated: set[tuple[Key, float]] = set()
        self._asked: dict[Key, float] = {}
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._draw_one)
        models.ready.connect(self._resume)

    def get(self, key: Key, ratio: float) -> QPixmap | None:
        picture = self._pictures.get((key, ratio))
        if picture:
            self._pictures.move_to_end((key, ratio))
        if (
            (not picture or (key, ratio) in self._outdated)
            and key not in self._asked
            and key not in self._models.failed
        ):
            self._asked = dict([*self._asked.items(), (key, ratio)][-_LONGEST_QUEUE:])
            self._resume()
        return picture

    def outdate(self, creature: int) -> None:
        """Its pictures serve until new ones are drawn, so that the lists do not blink."""
        self._outdated |= {(key, ratio) for key, ratio in self._pictures if key.creature == creature}

    def forget(self) -> None:
        self._pictures.clear()
        self._outdated.clear()
        self._asked.clear()

    def _resume(self) -> None:
        self._timer.start()

    def _draw_one(self) -> None:
        """One at a time, between other events, and only once the grid is full."""
        self._models.want(Urgency.THUMBNAIL, list(self._asked))
        if self._models.waiting(Urgency.GRID):
            return
        for key, ratio in self._asked.items():
            if model := self._models.get(key):
                width, height = round(SIZE.width() * ratio), round(SIZE.height() * ratio)
                camera = Camera().framing(model.outline, width / height, fill=0.92)
                with self._offscreen.current():
                    pixels = self._renderer.picture(width, height, model, camera, Look())
                picture = QPixmap.fromImage(QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888))
                picture.setDevicePixelRatio(ratio)
                self._pictures[key, ratio] = picture
                self._outdated.discard((key, ratio))
                if len(self._pictures) > _REMEMBERED:
                    self._pictures.popitem(last=False)
                del self._asked[key]
                self.drawn.emit()
                self._resume()
                return
