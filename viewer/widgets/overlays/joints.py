"""Paints the handles of joints over the viewport."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from beastwright.core.vectors import Floats
from beastwright.viewer.widgets.overlays.base import INK, Overlay

_RADIUS, _ACTIVE_RADIUS = 4.5, 7.0


class JointOverlay(Overlay):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.show_joints(np.zeros((0, 2)), (), (), "")

    def show_joints(self, pixels: Floats, colours: Sequence[str], active: Sequence[int], hint: str) -> None:
        """They are painted in order. The first `active` one has the hint."""
        self._pixels, self._colours, self._active, self._hint = pixels, colours, active, hint
        boxes = [QRectF(QPointF(*pixels.min(axis=0)), QPointF(*pixels.max(axis=0) + 1))] if len(pixels) else []
        self.repaint_around(boxes + [self.hint_box(hint, pixels[row]) for row in active[:1]])

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(INK, 1.3))
            for pixel, colour in zip(self._pixels.tolist(), self._colours, strict=True):
                painter.setBrush(QColor(colour))
                painter.drawEllipse(QPointF(*pixel), _RADIUS, _RADIUS)
            painter.setBrush(QColor("white"))
            for row in self._active:
                painter.drawEllipse(QPointF(*self._pixels[row]), _ACTIVE_RADIUS, _ACTIVE_RADIUS)
            for row in self._active[:1]:
                self.paint_hint(painter, self._hint, self._pixels[row])
