"""Docks the panels, and keeps the window's layout from one run to the next."""

from collections.abc import Mapping

from PySide6.QtCore import QByteArray, QObject, QSettings, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

from beastwright.app.window.panel_moves import PanelMoves
from beastwright.app.window.widgets.basic import style_as_panel
from beastwright.app.window.widgets.scrolling_body import room_on_screen

_FIRST_SIZE = QSize(1560, 940)
_PANEL_WIDTH = 330
_SHORT, _NARROW = 560, 1100  # pixels of the screen's height, and of the window's width
_MODES_WITH_PANELS = "design", "pose", "bind", "physics"
_SHOWN_MS = 300


class DockLayout(QObject):
    def __init__(self, window: QMainWindow, panels: Mapping[str, QWidget], settings: QSettings) -> None:
        """The first panel stands above the others, which share tabs. On a short screen it has a tab too."""
        super().__init__(window)
        self._window, self._settings = window, settings
        self._stowed: QByteArray | None = None
        """This is the layout to go back to, while the docks are out of the way."""
        self._crowded = False
        self.docks = {title: self._docked(title, panel) for title, panel in panels.items()}
        self.moves = PanelMoves(window, list(self.docks.values()))
        self._saving = QTimer(self, singleShot=True, interval=1000)
        self._saving.timeout.connect(self.save)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        window.setDockOptions(window.dockOptions() | QMainWindow.DockOption.GroupedDragging)  # Tabs can be dragged out.
        self.reset()
        self._restore()
        QTimer.singleShot(_SHOWN_MS, self, self._raise_floating)

    def reset(self) -> None:
        self._stowed, (top, front, *behind) = None, self.docks.values()
        if room_on_screen(self._window).height() < _SHORT:
            behind.append(top)
        for dock in self.docks.values():
            dock.setFloating(False)
            self._window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
            dock.show()
        for dock in behind:
            self._window.tabifyDockWidget(front, dock)
        front.raise_()
        self._window.resizeDocks([top], [_PANEL_WIDTH], Qt.Orientation.Horizontal)
        self._window.resizeDocks([top, front], [100, 900], Qt.Orientation.Vertical)

    @property
    def stowed(self) -> bool:
        return self._stowed is not None

    def stow(self, stowed: bool) -> None:
        """Hide every dock that is not floating, or bring them back as they were."""
        if stowed and self._stowed is None:
            self._stowed = self._window.saveState()
            for dock in self.docks.values():
                if dock.window() is self._window:
                    dock.hide()
        elif self._stowed is not None and not stowed:
            layout, self._stowed = self._stowed, None
            self._window.restoreState(layout)

    def make_room(self, mode: str) -> None:
        """In a narrow window the docks give way to a mode that has a panel of its own."""
        if (crowded := mode in _MODES_WITH_PANELS and self._window.width() < _NARROW) != self._crowded:
            self._crowded = crowded
            self.stow(crowded)

    def reveal(self, title: str) -> None:
        self.stow(False)
        self.docks[title].show()
        self.docks[title].raise_()

    def save(self) -> None:
        if self._window.isVisible():
            self._settings.setValue("window/geometry", self._window.saveGeometry())
            self._settings.setValue("window/layout", self._stowed or self._window.saveState())
            self._settings.sync()

    def _docked(self, title: str, panel: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self._window)
        dock.setObjectName(title)
        style_as_panel(panel)
        dock.setWidget(panel)
        dock.toggleViewAction().triggered.connect(lambda shown: self.reveal(title) if shown else None)
        for signal in (dock.dockLocationChanged, dock.topLevelChanged, dock.visibilityChanged):
            signal.connect(self._moved, Qt.ConnectionType.QueuedConnection)
        return dock

    def _restore(self) -> None:
        window = self._window
        window.resize(_FIRST_SIZE.boundedTo(room_on_screen(window) * 0.92))
        if window.size() != _FIRST_SIZE and not self._settings.contains("window/geometry"):
            window.setWindowState(Qt.WindowState.WindowMaximized)
        for key, restore in (("window/geometry", window.restoreGeometry), ("window/layout", window.restoreState)):
            if isinstance(saved := self._settings.value(key), QByteArray):
                restore(saved)
        if (room := room_on_screen(window).height()) < _SHORT and window.minimumSizeHint().height() > room:
            self.reset()  # The layout was made on a taller screen.

    def _moved(self) -> None:
        """A panel that has a tab needs no title as well."""
        for dock in self.docks.values():
            tabbed = bool(self._window.tabifiedDockWidgets(dock)) and not dock.isFloating()
            blank = dock.titleBarWidget()
            if tabbed and not blank:
                dock.setTitleBarWidget(QWidget(dock))
            elif blank and not tabbed:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                blank.deleteLater()
        for tabs in self._window.findChildren(QTabBar):
            if tabs.inherits("QMainWindowTabBar"):
                tabs.setAccessibleName("Panels")
        self._saving.start()

    def _raise_floating(self) -> None:
        """Floating docks are restored before the window is shown, and some window managers leave them behind it."""
        for dock in self.docks.values():
            if dock.isVisible() and dock.window() is not self._window:
                dock.window().hide()
                dock.window().show()
                self._window.activateWindow()
