"""The base of the widgets that show one picture, such as the large viewport."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QHideEvent, QImage, QPainter

from beastwright.viewer.render.render_thread import image_of
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.gl_widget import GLWidget
from beastwright.viewer.widgets.overlays.base import Overlay

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer

_IN_STEP_SECONDS = 0.04  # Handles wait this long for the picture that they belong on.


class FrameRequest(Protocol):
    """It is an immutable value, and equal requests give the same picture."""

    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def model(self) -> RenderModel | None: ...

    def draw(self, renderer: "Renderer") -> NDArray[np.uint8]: ...


Request = TypeVar("Request", bound=FrameRequest)


class FrameWidget(GLWidget, Generic[Request]):
    """It shows its last picture until the next is ready. On a software driver, a rough one cancels a slow one."""

    def __init__(self, release: Callable[[], None] = lambda: None) -> None:
        super().__init__(release)
        self.shown: Request | None = None
        """The picture on show is of this."""
        self._image = QImage()
        self._requested: Request | None = None
        self._refining = False

    def frame_request(self, rough: bool) -> Request | None:
        """Describe the picture that the widget should show now."""
        raise NotImplementedError

    def background(self) -> QColor:
        """This colour shows while there is no picture."""
        return self.palette().window().color()

    def is_blank(self, request: Request) -> bool:
        """Such a picture is replaced by a rough one first, because anything is better."""
        return False

    def request_pictures(self) -> None:
        self._request()
        in_step = self.draft_quality or not self.software
        if in_step and self.shown is not None and any(overlay.marked for overlay in self.findChildren(Overlay)):
            self._client.wait(_IN_STEP_SECONDS)

    def _request(self) -> None:
        shown = self.shown
        unfit = shown is None or shown.size != self.pixels.toTuple() or self.is_blank(shown)
        rough = self.draft_quality or (self.software and unfit)
        if not self._client.busy or (rough and self._refining):
            self._start(rough)

    def _start(self, rough: bool) -> None:
        request = self.frame_request(rough)
        if request is not None and request != self._requested:
            self._requested, self._refining = request, self.software and not rough
            self._client.start(partial(_image, request), partial(self._show, request), [request.model], self._refining)

    def finish(self) -> None:
        self._start(rough=False)
        self._client.wait()

    def _show(self, request: Request, image: QImage) -> None:
        self.shown, self._image, self._unpainted = request, image, True
        self.update()
        if self.draft_quality:
            self._request()  # The next picture is drawn while this one is painted.

    def paint(self, painter: QPainter, area: QRect) -> None:
        """While the widget is resized, the last picture is scaled to cover it."""
        fits = self._image.size() == self.pixels
        if not (fits and self.devicePixelRatioF().is_integer()):
            painter.fillRect(area, self.background())
        if fits:
            painter.drawImage(QRectF(QPointF(), self.pixels.toSizeF() / self.devicePixelRatioF()), self._image)
        elif not self._image.isNull():
            size = self._image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatioByExpanding)
            target = QRectF(QPointF(), size)
            target.moveCenter(QRectF(self.rect()).center())
            painter.drawImage(target, self._image)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.shown, self._requested, self._image, self._unpainted = None, None, QImage(), False


def _image(request: FrameRequest, renderer: "Renderer") -> QImage:
    return image_of(request.draw(renderer))
