"""What is painted over a creature in the grid: its frame, name and marks."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPalette, QPen

from beastwright.viewer.scene.lighting import Lighting

LabelPieces = list[tuple[QPointF, QImage]]
"""The pieces leave out the cell's empty middle, because blending costs by the pixel."""

CAPTION = 20
_RADIUS = 7
_INK, MARK_ON_DARK = QColor(24, 26, 32), QColor(255, 140, 150)
# These are for a name, a note, a mark and the current cell's frame, on a light backdrop and on a dark one.
_ON_LIGHT = _INK, QColor(62, 68, 83), QColor(140, 20, 40), QColor(70, 76, 92)
_ON_DARK = QColor(228, 230, 235), QColor(170, 175, 186), MARK_ON_DARK, QColor(255, 255, 255)
_PLATE_TOWARD_RIM, _PLATE_OPACITY = 0.6, 0.85
_HOVER_OPACITY = 22


@dataclass(frozen=True)
class CellLabel:
    name: str
    pick: int = 0
    """This is the creature's number among the parents, or 0."""
    note: str = ""
    hovered: bool = False
    current: bool = False


def paint_label(
    label: CellLabel, size: QSize, ratio: float, palette: QPalette, font: QFont, lighting: Lighting
) -> LabelPieces:
    """`size` is in device pixels."""
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    whole, accent = QRectF(0, 0, size.width() / ratio, size.height() / ratio), palette.accent().color()
    name_ink, note_ink, mark_ink, frame_ink = _ON_DARK if lighting.dark else _ON_LIGHT
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        corners = QPainterPath()
        corners.addRect(whole)
        corners.addRoundedRect(whole, _RADIUS, _RADIUS)
        painter.fillPath(corners, palette.window())
        if label.hovered:
            inside = QPainterPath()
            inside.addRoundedRect(whole, _RADIUS, _RADIUS)
            painter.fillPath(inside, QColor(frame_ink.red(), frame_ink.green(), frame_ink.blue(), _HOVER_OPACITY))
        if label.pick:
            _outline(painter, whole, accent, 4)
        if label.current:
            _outline(painter, whole.adjusted(*((4, 4, -4, -4) if label.pick else (0, 0, 0, 0))), frame_ink, 2)

        line = QRectF(10, whole.height() - CAPTION - 4, whole.width() - 20, CAPTION)
        font = QFont(font)
        painter.setFont(font)
        room = int(line.width()) - painter.fontMetrics().horizontalAdvance(label.note + " ")
        name = painter.fontMetrics().elidedText(label.name, Qt.TextElideMode.ElideMiddle, room)
        name_width, note_width = (painter.fontMetrics().horizontalAdvance(text) for text in (name, label.note))
        plates = QPainterPath()  # They have the backdrop's colour, so they show only where text crosses a creature.
        plates.setFillRule(Qt.FillRule.WindingFill)
        for left, width in ((line.left(), name_width), (line.right() - note_width, note_width)):
            if width:
                plates.addRoundedRect(QRectF(left - 4, line.y() + 2, width + 8, CAPTION - 3), 4, 4)
        painter.fillPath(plates, QColor.fromRgbF(*lighting.backdrop_at(_PLATE_TOWARD_RIM), _PLATE_OPACITY))
        painter.setPen(mark_ink if label.note.endswith(("♥", "★")) else note_ink)
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, label.note)
        painter.setPen(name_ink)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
        if label.pick:
            badge = QRectF(whole.width() - 31, 9, 22, 22)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(accent)
            painter.drawEllipse(badge)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(_INK)
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(label.pick))
    if label.pick or label.hovered or label.current:
        return [(QPointF(), image)]
    top, bottom = math.ceil(_RADIUS * ratio), size.height() - math.ceil((CAPTION + 4) * ratio)
    return [
        (QPointF(), image.copy(0, 0, size.width(), top)),
        (QPointF(0, bottom / ratio), image.copy(0, bottom, size.width(), size.height() - bottom)),
    ]


def _outline(painter: QPainter, box: QRectF, colour: QColor, width: float) -> None:
    painter.setPen(QPen(colour, width))
    painter.drawRoundedRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2), _RADIUS - 1, _RADIUS - 1)
