"""The main window's toolbar, which shows what the current mode gives it."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar

from beastwright.app.window.central_view import CentralView
from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets.basic import button, row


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
        geometries = row(button(actions["skin"]), button(actions["proxy"]), self._mesh, spacing=2)
        self.addWidget(row(*self._sections, geometries, self._mode_row, button(actions["export"]), spacing=8))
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
