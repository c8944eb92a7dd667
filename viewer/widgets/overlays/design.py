"""Paints the design handles, and the mark of a dragged part, over the viewport."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from beastwright.core.vectors import Floats
from beastwright.viewer.tools.design_handles import DragKind, Handle
from beastwright.viewer.widgets.overlays.base import HALO, INK, Overlay, polyline

RADIUS = 10
_UNDER = (0, 72)  # The hint of a dragged part goes under the pointer, because most parts grow upward.
_Stroke = tuple[tuple[float, float], ...]
# Each points along x, in pixels.
_GLYPHS: dict[DragKind, tuple[_Stroke, ...]] = {
    DragKind.LENGTH: (((-5, 0), (5, 0)), ((1.5, -3.5), (5, 0), (1.5, 3.5))),
    DragKind.THICKNESS: (
        ((0, -4.5), (0, 4.5)),
        ((3.5, -2.5), (6, 0), (3.5, 2.5)),
        ((-3.5, -2.5), (-6, 0), (-3.5, 2.5)),
    ),
    DragKind.BEND: (((-5, 3), (-4, -1), (-1.5, -3.2), (1.5, -3.2), (4, -1), (5, 3)), ((1.6, 1.2), (5, 3), (6.6, -0.4))),
    DragKind.SWING: (
        ((-5.5, 1), (-2.5, -1.5), (2.5, -1.5), (5.5, 1)),
        ((2.2, 1.6), (5.5, 1), (5.3, -2.6)),
        ((-2.2, 1.6), (-5.5, 1), (-5.3, -2.6)),
    ),
    DragKind.SLIDE: (((-6, 0), (6, 0)), ((3.5, -2.5), (6, 0), (3.5, 2.5)), ((-3.5, -2.5), (-6, 0), (-3.5, 2.5))),
}


class DesignOverlay(Overlay):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._handles: Sequence[Handle] = ()
        self._active: Handle | None = None
        self._hint, self._guide, self._bone = "", QPolygonF(), QPolygonF()
        self._drop: Floats | None = None
        self._fits = False

    def show_drop(self, pixel: Floats | None, hint: str, fits: bool) -> None:
        """Ring the pixel that a dragged part is at, in the accent colour if it fits there."""
        self.show_handles((), None, hint, None, None)
        self._drop, self._fits = pixel, fits
        if pixel is not None:
            self.repaint_around([QRectF(QPointF(*pixel), QPointF(*pixel)), self.hint_box(hint, pixel + _UNDER)])

    def show_handles(
        self, handles: Sequence[Handle], active: Handle | None, hint: str, guide: Floats | None, bone: Floats | None
    ) -> None:
        """`guide` is the active handle's path and `bone` marks one segment. Both are pixels, (n, 2)."""
        self._handles, self._active, self._hint, self._drop = handles, active, hint, None
        self._guide, self._bone = polyline(None if guide is None else guide[::10]), polyline(bone)
        boxes = [QRectF(QPointF(*handle.root), QPointF(*handle.at)).normalized() for handle in handles]
        boxes += [self.hint_box(hint, active.at)] if active else []
        boxes += [line.boundingRect() for line in (self._guide, self._bone) if not line.isEmpty()]
        self.repaint_around(boxes)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for line, pen in (
                (self._bone, QPen(INK, 7, c=Qt.PenCapStyle.RoundCap)),
                (self._bone, QPen(QColor("white"), 4, c=Qt.PenCapStyle.RoundCap)),
                (self._guide, QPen(HALO, 3.5, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)),
                (self._guide, QPen(INK, 1.5, Qt.PenStyle.DashLine)),
            ):
                painter.setPen(pen)
                painter.drawPolyline(line)
            for handle in self._handles:
                self._paint_handle(painter, handle)
            if self._active:
                self.paint_hint(painter, self._hint, self._active.at)
            if self._drop is not None:
                for pen in (QPen(INK, 4.5), QPen(self.palette().accent() if self._fits else QColor("white"), 2)):
                    painter.setPen(pen)
                    painter.drawEllipse(QPointF(*self._drop), RADIUS, RADIUS)
                self.paint_hint(painter, self._hint, self._drop + _UNDER)

    def _paint_handle(self, painter: QPainter, handle: Handle) -> None:
        at, active = QPointF(*handle.at), handle is self._active
        painter.setPen(QPen(INK, 1.3))
        painter.drawLine(QPointF(*handle.root), at)
        painter.setBrush(self.palette().accent() if active else QColor("white"))
        painter.drawEllipse(at, RADIUS + active, RADIUS + active)
        painter.save()
        painter.translate(at)
        if handle.drag_kind is not DragKind.BEND:
            painter.rotate(math.degrees(math.atan2(handle.way[1], handle.way[0])))
        painter.setPen(QPen(INK, 1.5, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        for stroke in _GLYPHS[handle.drag_kind]:
            painter.drawPolyline([QPointF(*point) for point in stroke])
        painter.restore()
