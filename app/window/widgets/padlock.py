"""A small toggle with a padlock and the name of a part."""

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QWidget

from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.resources import asset_path

_ICON = 13
_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)
_ATTENTION = (QEvent.Type.Enter, QEvent.Type.Leave, QEvent.Type.FocusIn, QEvent.Type.FocusOut)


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
        self._icons = [QIcon(str(asset_path("icons", f"{name}.svg"))) for name in ("unlocked", "locked")]

    @property
    def has_attention(self) -> bool:
        return self.underMouse() or self.hasFocus()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _KEYS and event.type() != QEvent.Type.KeyRelease:
            if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
                self.click()
            event.accept()  # Otherwise Space would breed.
            return True
        if event.type() in _ATTENTION:
            self.noticed.emit()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        locked, box = self.isChecked(), self.rect()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(COLOURS["accent" if locked else "hover" if self.underMouse() else "raised"]))
            painter.setPen(QPen(QColor(COLOURS["text"])) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
            painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            self._icons[locked].paint(painter, QRect(3, (box.height() - _ICON) // 2, _ICON, _ICON))
            painter.setPen(QColor(COLOURS["window" if locked else "text"]))
            box.setLeft(_ICON + 6)
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
