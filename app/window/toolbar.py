"""The main window's toolbar, which shows what the current mode gives it."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QLayout, QSizePolicy, QToolBar, QToolButton

from beastwright.app.window.central_view import CentralView
from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import button, row

_NARROWEST = 860  # pixels, without the text that it can drop
_MARGINS, _TITLE = 24, 70  # pixels


class MainToolBar(QToolBar):
    def __init__(self, context: AppContext, central_view: CentralView, actions: Mapping[str, QAction]) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._context, self._central_view = context, central_view
        modes = central_view.modes.values()
        self._sections = [mode.toolbar for mode in modes]
        for section in self._sections:
            section.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        names = dict.fromkeys(name for mode in modes for name in mode.mode_buttons)
        self._mode_buttons = {name: button(actions[name]) for name in names}
        self._mode_row, self._mesh = row(*self._mode_buttons.values(), spacing=2), button(actions["mesh"])
        self._geometries = row(button(actions["skin"]), button(actions["proxy"]), self._mesh, spacing=2)
        export = button(actions["export"])
        self._line = row(*self._sections, self._geometries, self._mode_row, export, spacing=8)
        self._line.setMinimumWidth(_NARROWEST)
        self.addWidget(self._line)
        self._labelled = [*self._mode_buttons.values(), export]
        self._labelled_longer = [
            widget
            for section in self._sections
            for widget in section.findChildren(QToolButton)
            if widget.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextBesideIcon and not widget.objectName()
        ]
        self._fitted: object = None
        central_view.changed.connect(self._refresh)

    def _refresh(self) -> None:
        mode = self._central_view.mode
        for section in self._sections:
            if section is not mode.toolbar:
                section.hide()
        for name, widget in self._mode_buttons.items():
            widget.setVisible(name in mode.mode_buttons)
        self._mode_row.setVisible(bool(mode.mode_buttons))
        self._mesh.setVisible(bool(self._context.document.meshed))
        mode.toolbar.show()  # This comes last, or the window would widen to hold two sections.
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        """As the window narrows, the modes lose their text, then the geometries go, then other icons lose theirs."""
        if self._fitted == (self.width(), self._wanted_width()):
            return
        style = Qt.ToolButtonStyle
        for savings in range(4):
            for widgets, labelled in ((self._labelled, savings < 1), (self._labelled_longer, savings < 3)):
                for widget in widgets:
                    widget.setToolButtonStyle(style.ToolButtonTextBesideIcon if labelled else style.ToolButtonIconOnly)
            self._geometries.setVisible(savings < 2)
            if self._wanted_width() + _MARGINS + (_TITLE if self._central_view.close_up else 0) <= self.width():
                break
        self._fitted = self.width(), self._wanted_width()

    def _wanted_width(self) -> int:
        for layout in self._line.findChildren(QLayout):  # Qt would only notice the changes in its next event.
            layout.invalidate()
            if holder := layout.parentWidget():
                holder.updateGeometry()
        return self._line.sizeHint().width()
