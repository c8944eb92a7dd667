"""The main window, which puts the central view, the panels, the toolbar and the menus together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from beastwright.app.state.document import Document
from beastwright.app.window.actions import Command, build_actions, build_menus, finish_typing, update_actions
from beastwright.app.window.blender.actions import BlenderActions
from beastwright.app.window.blender.sculpt_receiver import SculptReceiver
from beastwright.app.window.central_view import CentralView
from beastwright.app.window.context import AppContext
from beastwright.app.window.creature_actions import CreatureActions
from beastwright.app.window.dock_layout import DockLayout
from beastwright.app.window.docks.marks import MarksBox
from beastwright.app.window.docks.parents import ParentsPanel
from beastwright.app.window.docks.pool import PoolPanel
from beastwright.app.window.file_actions import FileActions
from beastwright.app.window.last_view import save_view
from beastwright.app.window.modes.base import Mode
from beastwright.app.window.modes.grid.reference_board import ReferenceBoard
from beastwright.app.window.modes.registry import MODES
from beastwright.app.window.selection import Selection
from beastwright.app.window.services.stepped_work import SteppedWork
from beastwright.app.window.services.task_scheduler import Priority
from beastwright.app.window.tool_windows import ToolWindows
from beastwright.app.window.toolbar import MainToolBar
from beastwright.app.window.view_settings import ViewSettings
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import button, spread
from beastwright.app.window.widgets.creature_list import CreatureList
from beastwright.app.window.widgets.deferred_panel import DeferredPanel
from beastwright.app.window.widgets.file_drop import accept_files, dropped_files
from beastwright.app.window.widgets.status_bar import StatusBar
from beastwright.app.window.widgets.theme import icon
from beastwright.core.pool.catalog import Entry
from beastwright.rig.export_options import Geometry

if TYPE_CHECKING:
    from beastwright.app.window.docks.ranges import RangesPanel
    from beastwright.app.window.docks.steering import SteeringPanel

_AFTER_MODES_IN_MENU = (
    "stage",
    "pick",
    "favourite",
    "like",
    "tree",
    "make_set",
    "duplicate",
    "rename",
    "export",
    "to_blender",
    "lineup",
    "delete",
)


class MainWindow(QMainWindow):
    def __init__(self, context: AppContext, settings: QSettings, commands: Sequence[Command["MainWindow"]]) -> None:
        """The context must already have a pool open."""
        super().__init__()
        self.context, self._settings, self._records = context, settings, commands
        for owned in (context, settings):
            owned.setParent(self)
        self.commands = build_actions(self._records, self, self._update_commands)
        self.central_view = CentralView(context, settings, self.commands, self.subjects)
        self.view_settings = ViewSettings(context, settings, self.central_view.viewports, self.central_view.grid)
        self.central_view.mode_built.connect(self.view_settings.update_viewports)
        self.idle = SteppedWork(self)
        self.parents = ParentsPanel(context, self.commands["clear"], self.commands["locks"])
        self.marks = MarksBox(context)
        self._buttons = {
            key: button(self.commands[key]) for key in ("view", "like", "pick", "rename", "delete", "restore", "purge")
        }
        for key in ("restore", "purge"):  # Otherwise the panel is laid out wide enough for every button at once.
            self._buttons[key].hide()
        self.pool = PoolPanel(context, self.marks, spread(*self._buttons.values()))
        self.tool_windows = ToolWindows(self, context, settings)
        self._steering, self._ranges = DeferredPanel(self._new_steering), DeferredPanel(self._new_ranges)
        self.status_bar = StatusBar(context)
        self.references = ReferenceBoard(context, settings, self.central_view.brief_bar)
        self.files = FileActions(
            self, context, settings, self._use_ranges, self.references, self.central_view, self.show_stage
        )
        self.selection = Selection(self.central_view, self.parents.list, self.pool)
        self.creatures = CreatureActions(self, context, settings, self.selection)
        self.blender, self._sculpts = BlenderActions(self, context, settings), SculptReceiver(self.central_view)

        self.setCentralWidget(self.central_view)
        self.addToolBar(MainToolBar(context, self.central_view, self.commands))
        self.setStatusBar(self.status_bar)
        self.setAcceptDrops(True)
        panels = {"Parents": self.parents, "Pool": self.pool, "Steer": self._steering, "Ranges": self._ranges}
        self.dock_layout = DockLayout(self, panels, settings)
        self._build_menus()
        for view in (self.parents.list, self.pool.list):
            view.opened.connect(self._open)
            view.customContextMenuRequested.connect(partial(self._list_menu, view))
        self.tool_windows.opened.connect(self._open)
        self.tool_windows.grid_wanted.connect(self.central_view.show_grid)
        self.central_view.changed.connect(self._show_status)
        self.central_view.changed.connect(self._make_room)
        self.central_view.menu_wanted.connect(self._creature_menu)
        self.selection.changed.connect(self._update_commands)
        self.pool.order.currentIndexChanged.connect(self._update_commands)
        context.failed.connect(partial(prompts.show_error, self))
        context.reported.connect(partial(prompts.show_report, self))
        context.changed.emit()
        self.mode.viewport.setFocus()

    @property
    def steering(self) -> "SteeringPanel":
        return self._steering.content()

    @property
    def ranges(self) -> "RangesPanel":
        return self._ranges.content()

    @property
    def document(self) -> Document:
        return self.context.document

    @property
    def mode(self) -> Mode:
        return self.central_view.mode

    @property
    def geometry_shown(self) -> Geometry:
        return self.context.grown_geometry if self.mode.reshapes else self.context.shown_geometry

    @property
    def undo_label(self) -> str | None:
        return self.mode.pending_edit or self.document.history.undo_label

    def undo(self) -> None:
        if label := self.mode.pending_edit:
            self.mode.take_back()
            self.context.announced.emit(f"Undone: {label}")
        else:
            self.context.undo()

    def mode_named(self, name: str) -> Mode:
        return self.central_view.modes[name]

    def subjects(self) -> list[Entry]:
        return self.selection.subjects()

    def show_like(self) -> None:
        entry = self.subjects()[0]
        self.dock_layout.reveal("Pool")
        self.pool.show_like(entry)

    def show_locks(self) -> None:
        self.dock_layout.reveal("Steer")

    def _open(self, creature_id: int) -> None:
        if self.document.pool.entry(creature_id):
            self.central_view.open("view", creature_id)

    def search(self) -> None:
        self.dock_layout.reveal("Pool")
        self.pool.search.setFocus()
        self.pool.search.selectAll()

    def show_stage(self, path: Path | None = None) -> None:
        self.tool_windows.show_stage(
            path, next((entry.id for entry in (*self.subjects(), *self.document.members)), None)
        )

    def _new_steering(self) -> "SteeringPanel":
        from beastwright.app.window.docks.steering import SteeringPanel

        return SteeringPanel(self.context)

    def _new_ranges(self) -> "RangesPanel":
        from beastwright.app.window.docks.ranges import RangesPanel

        return RangesPanel(self.context)

    def _use_ranges(self, path: Path) -> None:
        self.ranges.use_file(path)

    def _build_menus(self) -> None:
        menus = build_menus(self._records, self, self.commands)
        menus["&File"].insertMenu(self.commands["merge"], self.files.recent_menu)
        menus["&View"].addSeparator()
        menus["&View"].addActions([dock.toggleViewAction() for dock in self.dock_layout.docks.values()])
        menus["&View"].addAction("Reset Layout", self.dock_layout.reset)

    def _update_commands(self) -> None:
        subjects = self.subjects()
        unbuilt = self.central_view.modes.unbuilt_commands(bool(subjects))
        update_actions([command for command in self._records if command.key not in unbuilt], self, self.commands)
        for key, enabled in unbuilt.items():
            self.commands[key].setEnabled(enabled)
        self.marks.show_creatures([entry.id for entry in subjects])
        for key, widget in self._buttons.items():
            widget.setVisible((key in ("restore", "purge")) == self.pool.in_trash)
        keys = ["Del"] if self.mode.has_selection else ["Del", "Backspace"]  # A Mac laptop has only Backspace.
        self.commands["delete"].setShortcuts(list(map(QKeySequence, keys)))
        self.commands["pause"].setIcon(icon("play" if self.commands["pause"].isChecked() else "pause"))
        self.commands["undo"].setText(f"Undo {self.undo_label or ''}".strip())
        self.commands["redo"].setText(f"Redo {self.document.history.redo_label or ''}".strip())
        self.commands["breed"].setIconText(
            "Breed again" if self.document.parents and not self.document.picks else "Breed"
        )

    def is_busy(self) -> bool:
        """Returns whether the artist is dragging, or waiting for creatures."""
        context = self.context
        filling = any(map(context.models.waiting, (Priority.GRID, Priority.VIEWPORT)))
        return filling or context.generations.running or bool(QApplication.mouseButtons())

    def _make_room(self) -> None:
        self.dock_layout.make_room(self.mode.name)

    def _show_status(self) -> None:
        self.status_bar.advise(self.mode.hint())
        self.status_bar.facts.setText(self.mode.facts())

    def _list_menu(self, view: CreatureList, at: QPoint) -> None:
        if self.selection.listed:
            self._creature_menu(view.viewport().mapToGlobal(at))

    def _creature_menu(self, where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        modes = [kind.name for kind in MODES if kind.in_creature_menu]
        keys = ["restore"] if self.selection.trashed() else [*modes, *_AFTER_MODES_IN_MENU]
        menu.addActions([self.commands[key] for key in keys])
        menu.popup(where)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.idle.stop()
        self.dock_layout.save()
        finish_typing()
        self.context.finish_edits()
        self.tool_windows.close()
        if self.context.open:
            save_view(self.central_view, self._settings)
        self.central_view.stop()
        self.view_settings.save()
        self._sculpts.release()
        self.context.close()
        for timer in self.findChildren(QTimer):  # What they have put off would find the pool closed.
            timer.stop()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.isVisible():
            self.context.notice_other_programs()
            self._sculpts.window_activated()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        keys = {Qt.MouseButton.BackButton: "back", Qt.MouseButton.ForwardButton: "forward"}
        if event.button() in keys:
            self.commands[keys[event.button()]].trigger()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.drop(dropped_files(event))
