"""Tab, Ctrl+Tab, Enter and Space in every window, and the ring that shows which control has the keyboard."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen, QWindow
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QScrollArea,
    QToolBar,
    QToolButton,
    QWidget,
)

from beastwright.app.window.widgets.sliders import Slider
from beastwright.app.window.widgets.tab_order import tab_stops
from beastwright.app.window.widgets.theme import COLOURS

_ENTER, _TABS = (Qt.Key.Key_Return, Qt.Key.Key_Enter), (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
_CHORDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier


class FocusRing(QWidget):
    """It covers a control until that loses the keyboard."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(control.size())
        control.installEventFilter(self)
        self.show()

    def dismiss(self) -> None:
        self.hide()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(COLOURS["focus"]), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 4, 4)


class KeyboardNavigation(QObject):
    """It sees the active window's keys before the widgets and the shortcuts do."""

    _ring_outdated = Signal()

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._tabbing = False
        """Tab has been pressed since the last click."""
        self._last: QWidget | None = None
        """A field gives up the keyboard on Enter, and Tab then goes on from there."""
        application.focusWindowChanged.connect(self._watch)
        application.focusChanged.connect(self._follow_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.MouseButtonPress:
            self._tabbing = False
            self._ring_outdated.emit()
        if kind not in (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride) or not isinstance(event, QKeyEvent):
            return False
        if QApplication.activePopupWidget() or not (window := QApplication.activeWindow()):
            return False
        focused, pressed = QApplication.focusWidget(), kind == QEvent.Type.KeyPress
        if event.key() in _TABS and not event.modifiers() & Qt.KeyboardModifier.AltModifier and pressed:
            self._tab(window, event)
        elif focused and self._presses(event, focused):
            if pressed and not event.isAutoRepeat():
                _press(focused)
        else:
            return False
        event.accept()
        return True

    def _watch(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def _follow_focus(self) -> None:
        self._ring_outdated.emit()
        if focused := QApplication.focusWidget():
            self._last = focused
            if self._tabbing:
                self._ring_outdated.connect(FocusRing(focused).dismiss, Qt.ConnectionType.SingleShotConnection)

    def _presses(self, event: QKeyEvent, focused: QWidget) -> bool:
        """Space stays a shortcut until Tab is used. In a dialog, Enter on a box accepts the dialog."""
        if event.modifiers() & _CHORDS or not isinstance(focused, QAbstractButton | QComboBox):
            return False
        if isinstance(focused.window(), QDialog):
            return event.key() in _ENTER and not isinstance(focused, QCheckBox | QComboBox)
        return event.key() in _ENTER or (event.key() == Qt.Key.Key_Space and self._tabbing)

    def _tab(self, window: QWidget, event: QKeyEvent) -> None:
        self._tabbing, current = True, QApplication.focusWidget() or self._last
        forward = event.key() == Qt.Key.Key_Tab and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        by_panel = bool(event.modifiers() & _CHORDS)
        stays = not by_panel and isinstance(current, Slider) and current.hasFocus() and current.next_handle(forward)
        if not stays and (stops := tab_stops(window)):
            if by_panel:
                stops, current = _first_of_each_panel(stops, current)
            index = stops.index(current) + (1 if forward else -1) if current in stops else forward - 1
            _give_keyboard(stops[index % len(stops)], forward)
        self._follow_focus()


def _press(control: QWidget) -> None:
    if isinstance(control, QComboBox):
        control.showPopup()
    elif isinstance(control, QToolButton) and control.menu():
        control.showMenu()
    elif isinstance(control, QAbstractButton):
        control.click()


def _give_keyboard(control: QWidget, forward: bool) -> None:
    if control.window() is not QApplication.activeWindow():
        control.activateWindow()
    control.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
    for holder in _holders(control):
        if isinstance(holder, QScrollArea):
            middle = control.mapTo(holder.widget() or holder, control.rect().center())
            holder.ensureVisible(middle.x(), middle.y(), control.width() // 2 + 2, control.height() // 2 + 24)


def _first_of_each_panel(stops: Sequence[QWidget], current: QWidget | None) -> tuple[list[QWidget], QWidget | None]:
    """Also return the one for the panel that `current` is in. A control outside any panel counts as a panel."""
    panels = {
        stop: next((w for w in _holders(stop) if w.objectName() == "panel" or isinstance(w, QToolBar)), stop)
        for stop in stops
    }
    firsts: dict[QWidget, QWidget] = {}
    for stop, panel in panels.items():
        firsts.setdefault(panel, stop)
    return list(firsts.values()), firsts[panels[current]] if current and current in panels else None


def _holders(widget: QWidget) -> Iterator[QWidget]:
    while not widget.isWindow() and (parent := widget.parentWidget()):
        yield (widget := parent)
