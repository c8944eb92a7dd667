"""What is painted over a creature in the grid: its frame, name and marks."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPalette, QPen, QPixmap

Overlay = list[tuple[QPointF, QPixmap]]
"""The pieces leave out the cell's empty middle, because blending costs by the pixel."""

CAPTION = 20
_RADIUS = 7
_INK = QColor(24, 26, 32)
# These are for a name, a note, a mark and the plate behind the name, on a light backdrop and on a dark one.
_ON_LIGHT = _INK, QColor(62, 68, 83), QColor(140, 20, 40), QColor(176, 180, 186, 170)
_ON_DARK = QColor(228, 230, 235), QColor(170, 175, 186), QColor(255, 140, 150), QColor(52, 54, 60, 150)


@dataclass(frozen=True)
class CellLabel:
    name: str
    pick: int = 0
    """This is the creature's number among the parents, or 0."""
    note: str = ""
    hovered: bool = False
    current: bool = False


def paint_card(card: CellLabel, size: QSize, ratio: float, palette: QPalette, font: QFont, dark: bool) -> Overlay:
    """`size` is in device pixels. It is painted apart from OpenGL, whose lines and text Qt does not smooth."""
    pixmap = QPixmap(size)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    whole, accent = QRectF(0, 0, size.width() / ratio, size.height() / ratio), palette.accent().color()
    name_ink, note_ink, mark_ink, plate_ink = _ON_DARK if dark else _ON_LIGHT
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        corners = QPainterPath()
        corners.addRect(whole)
        corners.addRoundedRect(whole, _RADIUS, _RADIUS)
        painter.fillPath(corners, palette.window())
        if card.hovered:
            inside = QPainterPath()
            inside.addRoundedRect(whole, _RADIUS, _RADIUS)
            painter.fillPath(inside, QColor(255, 255, 255, 22))
        if card.pick:
            _outline(painter, whole, accent, 4)
        if card.current:
            _outline(painter, whole.adjusted(*((4, 4, -4, -4) if card.pick else (0, 0, 0, 0))), QColor("white"), 2)

        line = QRectF(10, whole.height() - CAPTION - 4, whole.width() - 20, CAPTION)
        font = QFont(font)
        painter.setFont(font)
        painter.setPen(mark_ink if card.note.endswith(("♥", "★")) else note_ink)
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, card.note)
        room = int(line.width()) - painter.fontMetrics().horizontalAdvance(card.note + " ")
        name = painter.fontMetrics().elidedText(card.name, Qt.TextElideMode.ElideRight, room)
        plate = QPainterPath()  # It has the backdrop's colour, so it shows only where the name crosses a creature.
        plate.addRoundedRect(
            QRectF(6, line.y() + 2, painter.fontMetrics().horizontalAdvance(name) + 8, CAPTION - 3), 4, 4
        )
        painter.fillPath(plate, plate_ink)
        painter.setPen(name_ink)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
        if card.pick:
            badge = QRectF(whole.width() - 31, 9, 22, 22)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(accent)
            painter.drawEllipse(badge)
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(_INK)
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(card.pick))
    if card.pick or card.hovered or card.current:
        return [(QPointF(), pixmap)]
    top, bottom = math.ceil(_RADIUS * ratio), size.height() - math.ceil((CAPTION + 4) * ratio)
    return [
        (QPointF(), pixmap.copy(0, 0, size.width(), top)),
        (QPointF(0, bottom / ratio), pixmap.copy(0, bottom, size.width(), size.height() - bottom)),
    ]


def _outline(painter: QPainter, box: QRectF, colour: QColor, width: float) -> None:
    painter.setPen(QPen(colour, width))
    painter.drawRoundedRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2), _RADIUS - 1, _RADIUS - 1)
