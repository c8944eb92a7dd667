"""The main window: lays the parts out, and says which creatures a command acts on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QPoint, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QCursor, QDragEnterEvent, QDropEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QMenu, QMessageBox, QTabWidget, QWidget

from beastwright.app.document import Document
from beastwright.app.window import dialogs
from beastwright.app.window.bars import HintBar, TopBar
from beastwright.app.window.commands import COMMANDS, MOUSE, Command, build_action, shortcut_text
from beastwright.app.window.export_dialog import ExportDialog
from beastwright.app.window.files import Files
from beastwright.app.window.panels.creature_list import CreatureList
from beastwright.app.window.panels.parents import ParentsPanel
from beastwright.app.window.panels.pool import PoolPanel
from beastwright.app.window.panels.ranges import RangesPanel
from beastwright.app.window.showcase import Showcase
from beastwright.app.window.studio import Studio
from beastwright.app.window.widgets import NumberField, message_box
from beastwright.core.pool.pool import Entry

_FIRST_SIZE = QSize(1560, 940)
_RAISE_MS = 200
_PANEL_WIDTH = 340
_MOST_DELETED_UNASKED = 5
_LOOKS = ("wireframe", "skeleton", "floor", "shadow")


class MainWindow(QMainWindow):
    studio: Studio
    showcase: Showcase
    files: Files

    def __init__(self, studio: Studio, settings: QSettings) -> None:
        """The studio already has a pool open."""
        super().__init__()
        self.studio, self._settings = studio, settings
        self.commands = {command.key: build_action(command, self) for command in COMMANDS}
        self.showcase = Showcase(studio)
        self.parents = ParentsPanel(studio, self.commands["clear"])
        self.pool = PoolPanel(studio, [self.commands[key] for key in ("view", "pick", "rename", "delete")])
        self.ranges = RangesPanel(studio)
        self.hints = HintBar(studio, self.showcase)
        self.files = Files(self, studio, settings, self.ranges)
        self._active_list: CreatureList | None = None
        self._saving = QTimer(self, singleShot=True, interval=1000)
        self._saving.timeout.connect(self._remember)

        self.setCentralWidget(self.showcase)
        self.addToolBar(TopBar(studio, self.showcase, self.commands))
        self.setStatusBar(self.hints)
        self.setAcceptDrops(True)
        self.setDockOptions(self.dockOptions() | QMainWindow.DockOption.GroupedDragging)  # a tab can be dragged out
        self._docks = self._dock_panels()
        self._build_menus()
        for view in (self.parents.list, self.pool.list):
            view.opened.connect(self.showcase.view)
            view.selection_changed.connect(self._follow_selection)
            view.customContextMenuRequested.connect(self._list_menu)
        self.showcase.menu_wanted.connect(self._creature_menu)
        self.showcase.changed.connect(self._follow_showcase)
        self.showcase.grid.current_changed.connect(self._leave_lists)
        studio.failed.connect(self._complain)
        self._recall()
        studio.changed.emit()
        self.showcase.grid.setFocus()

    @property
    def document(self) -> Document:
        return self.studio.document

    def subjects(self) -> list[Entry]:
        """What a command acts on: the selection in the list last used, or else the creature on show."""
        selected = self._active_list.selected() if self._active_list else []
        return selected or [entry for entry in [self.showcase.subject] if entry]

    def subjects_are_parents(self) -> bool:
        subjects = self.subjects()
        return bool(subjects) and all(entry.id in self.document.desk.picks for entry in subjects)

    def perform(self, command: Command) -> None:
        _finish_typing()
        command.run(self)
        if self.isVisible():
            self._update_commands()

    def toggle_parents(self) -> None:
        ids, picks = [entry.id for entry in self.subjects()], self.document.desk.picks
        wanted = [pick for pick in picks if pick not in ids] if self.subjects_are_parents() else [*picks, *ids]
        self.studio.attempt(self.document.set_picks, wanted)

    def toggle_look(self, name: str) -> None:
        look = self.showcase.viewport.look
        self.showcase.viewport.set_look(replace(look, **{name: not getattr(look, name)}))

    def rename(self) -> None:
        entry = self.subjects()[0]
        self.studio.attempt(dialogs.rename, self, entry.name, partial(self.document.rename, entry.id))

    def delete(self) -> None:
        doomed = self.subjects()
        if self._active_list is self.parents.list and self.subjects_are_parents():
            self.toggle_parents()  # out of this list, not out of the pool
            return
        if len(doomed) > _MOST_DELETED_UNASKED and not dialogs.confirm_deleting(self, len(doomed)):
            return
        if self.studio.attempt(self.document.delete, [entry.id for entry in doomed]):
            what = doomed[0].name if len(doomed) == 1 else f"{len(doomed)} creatures"
            self.studio.announced.emit(f"Deleted {what}. Ctrl+Z takes that back.")

    def search(self) -> None:
        self._docks["Pool"].show()
        self._docks["Pool"].raise_()
        self.pool.search.setFocus()
        self.pool.search.selectAll()

    def export(self) -> None:
        subjects, document = self.subjects(), self.document
        groups: list[tuple[str, Sequence[Entry]]] = [
            (subjects[0].name if len(subjects) == 1 else "The selection", subjects),
            ("The picked parents", document.picks),
            ("This generation", document.members),
            ("The whole pool", document.pool.entries()),
        ]
        if not self._active_list and not self.showcase.viewed and self.subjects_are_parents():
            groups.insert(0, groups.pop(1))  # the current cell is only the last of the picks
        scopes = {
            f"{title} ({len(group):,})" if len(group) > 1 else title: [entry.id for entry in group]
            for title, group in groups
            if group
        }
        if not scopes:
            self.studio.announced.emit("There is nothing to export. Press R to roll some creatures.")
            return
        dialog = ExportDialog(self, scopes, self.studio.geometry, self._settings)
        if dialog.exec():
            self.studio.export(*dialog.choices())
        dialog.deleteLater()

    def show_help(self) -> None:
        dialogs.show_shortcuts(self, [*MOUSE, *((shortcut_text(c), c.title.rstrip("…")) for c in COMMANDS)])

    def _dock_panels(self) -> dict[str, QDockWidget]:
        docks = {}
        for title, panel in (("Parents", self.parents), ("Pool", self.pool), ("Ranges", self.ranges)):
            dock = docks[title] = QDockWidget(title, self)
            dock.setObjectName(title)
            panel.setObjectName("panel")
            panel.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
            dock.setWidget(panel)
            for signal in (dock.dockLocationChanged, dock.topLevelChanged, dock.visibilityChanged):
                signal.connect(self._docks_moved, Qt.ConnectionType.QueuedConnection)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._lay_out(docks)
        return docks

    def _lay_out(self, docks: dict[str, QDockWidget]) -> None:
        for dock in docks.values():
            dock.setFloating(False)
            self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
            dock.show()
        self.tabifyDockWidget(docks["Pool"], docks["Ranges"])
        docks["Pool"].raise_()
        self.resizeDocks([docks["Parents"]], [_PANEL_WIDTH], Qt.Orientation.Horizontal)
        self.resizeDocks([docks["Parents"], docks["Pool"]], [100, 900], Qt.Orientation.Vertical)

    def _docks_moved(self) -> None:
        """A panel that has a tab needs no title as well."""
        for dock in self._docks.values():
            tabbed, blank = bool(self.tabifiedDockWidgets(dock)) and not dock.isFloating(), dock.titleBarWidget()
            if tabbed and not blank:
                dock.setTitleBarWidget(QWidget(dock))
            elif blank and not tabbed:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                blank.deleteLater()
        self._remember_soon()

    def _build_menus(self) -> None:
        menus: dict[str, QMenu] = {}
        for command in COMMANDS:
            if command.menu not in menus:
                menus[command.menu] = self.menuBar().addMenu(command.menu)
            if command.starts_group:
                menus[command.menu].addSeparator()
            menus[command.menu].addAction(self.commands[command.key])
            if command.key == "open":
                menus[command.menu].addMenu(self.files.recent_menu)
        menus["&View"].addSeparator()
        menus["&View"].addActions([dock.toggleViewAction() for dock in self._docks.values()])
        menus["&View"].addAction("Reset Layout", lambda: self._lay_out(self._docks))

    def _update_commands(self) -> None:
        for command in COMMANDS:
            self.commands[command.key].setEnabled(bool(command.enabled(self)))
            if command.checked:
                self.commands[command.key].setChecked(command.checked(self))
        self.commands["undo"].setText(f"Undo {self.document.undo_label or ''}".strip())
        self.commands["redo"].setText(f"Redo {self.document.redo_label or ''}".strip())
        self.commands["breed"].setIconText(
            "Breed again" if self.document.parents and not self.document.picks else "Breed"
        )
        self._remember_soon()

    def _follow_selection(self) -> None:
        view = self.sender()
        if isinstance(view, CreatureList) and view.selected():
            self._active_list = view
            (self.parents.list if view is self.pool.list else self.pool.list).clearSelection()
            self.showcase.grid.current = None
            self.showcase.grid.update()
        self._update_commands()

    def _follow_showcase(self) -> None:
        if self.showcase.viewed and self.showcase.viewport.hasFocus():
            self._leave_lists()
        self._update_commands()

    def _leave_lists(self) -> None:
        self._active_list = None
        self.parents.list.clearSelection()
        self.pool.list.clearSelection()

    def _list_menu(self) -> None:
        if self._active_list and self._active_list.selected():
            self._creature_menu(QCursor.pos())

    def _creature_menu(self, where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.commands[key] for key in ("view", "pick", "rename", "export", "delete")])
        menu.popup(where)

    def _complain(self, text: str) -> None:
        if all(box.text() != text or not box.isVisible() for box in self.findChildren(QMessageBox)):
            box = message_box(self, text)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()

    def _recall(self) -> None:
        settings, viewport = self._settings, self.showcase.viewport
        room = self.screen().availableGeometry().size()
        self.resize(_FIRST_SIZE.boundedTo(room * 0.92))
        if self.size() != _FIRST_SIZE and not settings.contains("window/geometry"):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        for key, restore in (("window/geometry", self.restoreGeometry), ("window/layout", self.restoreState)):
            if isinstance(saved := settings.value(key), QByteArray):
                restore(saved)
        self.studio.geometry = "proxy" if settings.value("view/geometry") == "proxy" else "skin"
        for name in _LOOKS:
            if settings.value(f"view/{name}", getattr(viewport.look, name), bool) != getattr(viewport.look, name):
                self.toggle_look(name)

    def _remember_soon(self) -> None:
        if self.isVisible():
            self._saving.start()

    def _remember(self) -> None:
        self._settings.setValue("window/geometry", self.saveGeometry())
        self._settings.setValue("window/layout", self.saveState())
        self._settings.setValue("view/geometry", self.studio.geometry)
        for name in _LOOKS:
            self._settings.setValue(f"view/{name}", getattr(self.showcase.viewport.look, name))
        self._settings.sync()

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(_RAISE_MS, self, self._raise_floating_panels)

    def _raise_floating_panels(self) -> None:
        """They are restored before this window is on screen, and some window managers then leave them behind it."""
        for dock in self._docks.values():
            if dock.isVisible() and dock.window() is not self:
                dock.window().hide()
                dock.window().show()
        self.activateWindow()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._saving.stop()
        self._remember()
        _finish_typing()
        self.studio.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.isVisible():
            self.studio.notice_other_programs()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        keys = {Qt.MouseButton.BackButton: "back", Qt.MouseButton.ForwardButton: "forward"}
        if event.button() in keys:
            self.commands[keys[event.button()]].trigger()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files.take([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])


def _finish_typing() -> None:
    """A number that is still being typed counts from now."""
    if isinstance(field := QApplication.focusWidget(), NumberField):
        field.interpretText()
        field.clearFocus()
