"""The part of a dialog that scrolls when the screen is too small for it."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from beastwright.app.window.widgets.tab_order import tab_stops

_AROUND = QSize(40, 96)  # The dialog's margins, its buttons and its title bar take this much.


def room_on_screen(widget: QWidget) -> QSize:
    return widget.screen().availableSize()


class ScrollingBody(QScrollArea):
    """It asks for the size of its content, or as much of that as the screen has."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("body")
        self.setWidget(content)
        self._content = content

    def sizeHint(self) -> QSize:
        wanted, room = self._content.sizeHint(), room_on_screen(self) - _AROUND
        if wanted.height() > room.height():
            wanted += QSize(self.verticalScrollBar().sizeHint().width(), 0)
        return wanted.boundedTo(room)

    def showEvent(self, event: QShowEvent) -> None:
        """The dialog starts on the first control inside, where Qt would focus the scroll area itself."""
        super().showEvent(event)
        if self.window().focusWidget() in (None, self) and (stops := tab_stops(self._content)):
            stops[0].setFocus()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)
