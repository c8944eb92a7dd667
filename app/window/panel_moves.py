"""Moves, floats, tabs and resizes the panel that has the keyboard, as a mouse would by dragging."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QPoint, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QWidget

_STEP = 40  # pixels
_SHOWN_MS = 100
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class PanelMoves(QObject):
    def __init__(self, window: QMainWindow, docks: Sequence[QDockWidget]) -> None:
        super().__init__(window)
        self._window, self._docks = window, docks
        self._dock_used: QDockWidget | None = None
        """This panel last had the keyboard, which a menu or the command palette may have taken since."""
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def apply(self, move: Callable[["PanelMoves", QDockWidget], None]) -> bool:
        """Returns False if no panel that is on show has had the keyboard. The panel keeps the keyboard."""
        dock = self._dock_used
        if not (dock and dock.isVisible()):
            return False
        focused, holder = dock.focusWidget() or dock, dock.window()
        move(self, dock)
        dock.show()
        dock.raise_()
        focused.setFocus()
        if dock.window() is not holder:  # A window can take the keyboard only once it is on screen.
            QTimer.singleShot(_SHOWN_MS, dock, dock.activateWindow)
        return True

    def move(self, dock: QDockWidget, right: int, down: int) -> None:
        """A floating panel moves by a step. Another goes to that side of the window, or to that end of its side."""
        window, area = self._window, self._window.dockWidgetArea(dock)
        if dock.window() is not window:
            holder = dock.window()
            moved = holder.pos() + QPoint(right, down) * _STEP
            if QApplication.screenAt(moved + QPoint(_STEP, 0)):
                holder.move(moved)
        elif right:
            sides = Qt.DockWidgetArea
            self._dock(dock, sides.RightDockWidgetArea if right > 0 else sides.LeftDockWidgetArea)
        elif down > 0:
            self._dock(dock, area)
        else:
            groups = self._groups_beside(dock)
            self._dock(dock, area)
            for front, *behind in groups:
                self._dock(front, area)
                for other in behind:
                    window.tabifyDockWidget(front, other)
                front.raise_()

    def toggle_floating(self, dock: QDockWidget) -> None:
        if dock.window() is self._window:
            dock.setFloating(True)
        else:
            dock.setFloating(False)
            if dock.window() is not self._window:  # It is one of a floating group of tabs.
                self._dock(dock, Qt.DockWidgetArea.RightDockWidgetArea)

    def join_next(self, dock: QDockWidget) -> None:
        """It becomes a tab of the next docked panel that it does not share tabs with."""
        index, tabs = self._docks.index(dock), self._window.tabifiedDockWidgets(dock)
        for other in (*self._docks[index + 1 :], *self._docks[:index]):
            if other not in tabs and other.isVisible() and other.window() is self._window:
                dock.setFloating(False)
                self._window.tabifyDockWidget(other, dock)
                return

    def resize(self, dock: QDockWidget, wider: int, taller: int) -> None:
        if (holder := dock.window()) is not self._window:
            holder.resize((holder.size() + QSize(wider, taller) * _STEP).boundedTo(holder.screen().availableSize()))
        elif wider:
            self._window.resizeDocks([dock], [dock.width() + wider * _STEP], _ACROSS)
        else:
            self._window.resizeDocks([dock], [dock.height() + taller * _STEP], _DOWN)

    def _dock(self, dock: QDockWidget, area: Qt.DockWidgetArea) -> None:
        width = dock.width()
        self._window.addDockWidget(area, dock, _DOWN)
        self._window.resizeDocks([dock], [width], _ACROSS)

    def _groups_beside(self, dock: QDockWidget) -> list[list[QDockWidget]]:
        """Lists the other panels on its side by their sets of tabs. Each set begins with its front tab."""
        window = self._window
        area, groups = window.dockWidgetArea(dock), list[list[QDockWidget]]()
        others = (each for each in self._docks if each.window() is window and window.dockWidgetArea(each) == area)
        for other in sorted(others, key=lambda each: (each.visibleRegion().isEmpty(), each.y())):
            if other.isVisible() and not any(other in group for group in groups):
                groups.append([other, *window.tabifiedDockWidgets(other)])
        return [rest for group in groups if (rest := [each for each in group if each is not dock])]

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        self._dock_used = next(
            (dock for dock in self._docks if focused and dock.isAncestorOf(focused)), self._dock_used
        )
