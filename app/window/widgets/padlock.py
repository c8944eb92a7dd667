"""A small toggle with a padlock and the name of a part."""

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QEnterEvent, QFocusEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from beastwright.app.window.widgets.theme import COLOURS, icon

_ICON = 13


class Padlock(QAbstractButton):
    """A click leaves the keyboard where it was. Once Tab has reached it, Space and Enter toggle it."""

    noticed = Signal()
    """The mouse or the keyboard has come to it, or has left."""

    def __init__(self, text: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setText(text)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def has_attention(self) -> bool:
        return self.underMouse() or self.hasFocus()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._notice()

    def leaveEvent(self, event: QEvent) -> None:
        self._notice()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._notice()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._notice()

    def _notice(self) -> None:
        self.update()
        self.noticed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        locked, box = self.isChecked(), self.rect()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(COLOURS["accent" if locked else "hover" if self.underMouse() else "raised"]))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            icon("locked" if locked else "unlocked").paint(painter, QRect(3, (box.height() - _ICON) // 2, _ICON, _ICON))
            painter.setPen(QColor(COLOURS["window" if locked else "text"]))
            box.setLeft(_ICON + 6)
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
