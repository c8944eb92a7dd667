"""The base of what is painted over a viewport. It is smooth, and changes without redrawing the creature."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF, QRegion
from PySide6.QtWidgets import QWidget

from beastwright.core.vectors import Floats

INK, HALO = QColor(24, 26, 32), QColor(255, 255, 255, 150)
_HINT_GAP, _MARGIN = 20, 15


class Overlay(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._painted = QRegion()

    @property
    def marked(self) -> bool:
        """It paints something that belongs on a place in the picture."""
        return not self._painted.isEmpty()

    def repaint_around(self, boxes: Iterable[QRectF]) -> None:
        """Repaint these areas and the ones that were painted last time."""
        before, self._painted = self._painted, QRegion()
        for box in boxes:
            self._painted += box.toAlignedRect().adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        self.update(before + self._painted)

    def hint_box(self, text: str, above: Floats) -> QRectF:
        width, height = self.fontMetrics().horizontalAdvance(text) + 14, self.fontMetrics().height() + 6
        left = min(max(above[0] - width / 2, 4), self.width() - width - 4)
        return QRectF(left, max(above[1] - _HINT_GAP - height, 4), width, height)

    def paint_hint(self, painter: QPainter, text: str, above: Floats) -> None:
        plate, box = QPainterPath(), self.hint_box(text, above)
        plate.addRoundedRect(box, 5, 5)
        painter.fillPath(plate, INK)
        painter.setPen(self.palette().text().color())
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def polyline(pixels: Floats | None) -> QPolygonF:
    return QPolygonF([] if pixels is None else [QPointF(*pixel) for pixel in pixels.tolist()])
