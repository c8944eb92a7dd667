"""The main window's toolbar, which shows what the current mode gives it."""

from collections.abc import Mapping
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLayout, QSizePolicy, QToolBar, QToolButton, QWidget

from beastwright.app.window.central_view import CentralView
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.base import Mode
from beastwright.app.window.modes.registry import MODES
from beastwright.app.window.widgets.basic import button, row

_NARROWEST = 860  # pixels, without the text that it can drop
_MARGINS, _TITLE = 24, 70  # pixels


class MainToolBar(QToolBar):
    def __init__(self, context: AppContext, central_view: CentralView, actions: Mapping[str, QAction]) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._context, self._central_view = context, central_view
        self._sections: list[QWidget] = []
        self._labelled_longer: list[QToolButton] = []
        names = dict.fromkeys(name for kind in MODES for name in kind.mode_buttons)
        self._mode_buttons = {name: button(actions[name]) for name in names}
        self._mode_row, self._mesh = row(*self._mode_buttons.values(), spacing=2), button(actions["mesh"])
        self._geometries = row(button(actions["skin"]), button(actions["proxy"]), self._mesh, spacing=2)
        export = button(actions["export"])
        self._line = row(self._geometries, self._mode_row, export, spacing=8)
        self._line.setMinimumWidth(_NARROWEST)
        self.addWidget(self._line)
        self._labelled = [*self._mode_buttons.values(), export]
        self._fitted: object = None
        for mode in central_view.modes.built:
            self._add_section(mode)
        central_view.mode_built.connect(self._add_section)
        central_view.changed.connect(self._refresh)

    def _add_section(self, mode: Mode) -> None:
        section = mode.toolbar
        section.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        section.hide()
        cast(QBoxLayout, self._line.layout()).insertWidget(0, section)
        self._sections.append(section)
        self._labelled_longer += [
            widget
            for widget in section.findChildren(QToolButton)
            if widget.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextBesideIcon and not widget.objectName()
        ]
        self._fitted = None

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
