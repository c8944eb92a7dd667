"""The main window: puts the parts together, and says which creatures a command acts on."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt
from PySide6.QtGui import QCloseEvent, QCursor, QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMessageBox

from beastwright.app.state.design_session import DesignSession
from beastwright.app.state.document import Document
from beastwright.app.state.pose_session import PoseSession, free_name
from beastwright.app.window.actions import build_actions, build_menus, finish_typing, update_actions
from beastwright.app.window.central_view import CentralView, Mode
from beastwright.app.window.commands import COMMANDS
from beastwright.app.window.context import AppContext
from beastwright.app.window.dialogs import prompts
from beastwright.app.window.dialogs.copy_from import CopyAnimationDialog, CopyPartDialog
from beastwright.app.window.dialogs.export import ExportDialog
from beastwright.app.window.dock_layout import DockLayout
from beastwright.app.window.docks.marks import MarksBox
from beastwright.app.window.docks.parents import ParentsPanel
from beastwright.app.window.docks.pool import PoolPanel
from beastwright.app.window.docks.ranges import RangesPanel
from beastwright.app.window.docks.steering import SteeringPanel
from beastwright.app.window.file_actions import FileActions
from beastwright.app.window.selection import Selection
from beastwright.app.window.tool_windows import ToolWindows
from beastwright.app.window.toolbars import MainStatusBar, MainToolBar
from beastwright.app.window.widgets.basic import button, message_box, spread
from beastwright.app.window.widgets.file_drop import accept_files, dropped_files
from beastwright.app.window.widgets.theme import icon
from beastwright.core.extras import need_extra
from beastwright.core.pool.pool import Entry
from beastwright.rig.animation.clip_library import clip_names
from beastwright.rig.motion.clip_generator import IDLE, RUN, WALK

_MOST_DELETED_UNASKED = 5
_LOOKS = ("wireframe", "skeleton", "floor", "shadow")


class MainWindow(QMainWindow):
    context: AppContext
    central_view: CentralView
    files: FileActions
    tool_windows: ToolWindows

    def __init__(self, context: AppContext, settings: QSettings) -> None:
        """The studio already has a pool open."""
        super().__init__()
        self.context, self._settings = context, settings
        for owned in (context, settings):
            owned.setParent(self)
        self.commands = build_actions(COMMANDS, self, self._update_commands)
        self._transport = icon("pause"), icon("play")
        self.central_view = CentralView(context, self.commands)
        self.parents = ParentsPanel(context, self.commands["clear"], self.commands["locks"])
        self.marks, self.steering = MarksBox(context), SteeringPanel(context)
        self._buttons = {
            key: button(self.commands[key]) for key in ("view", "like", "pick", "rename", "delete", "restore", "purge")
        }
        self._buttons["purge"].hide()  # or the panel is laid out wide enough for every button at once
        self.pool = PoolPanel(context, self.marks, spread(*self._buttons.values()))
        self.tool_windows = ToolWindows(self, context, settings)
        self.ranges = RangesPanel(context)
        self.hints = MainStatusBar(context, self.central_view)
        self.files = FileActions(self, context, settings, self.ranges, self.central_view, self.show_stage)
        self.selection = Selection(self.central_view, (self.parents.list, self.pool.list))

        self.setCentralWidget(self.central_view)
        self.addToolBar(MainToolBar(context, self.central_view, self.commands))
        self.setStatusBar(self.hints)
        self.setAcceptDrops(True)
        panels = {"Parents": self.parents, "Pool": self.pool, "Steer": self.steering, "Ranges": self.ranges}
        self._layout = DockLayout(self, panels, settings)
        self._build_menus()
        for view in (self.parents.list, self.pool.list):
            view.opened.connect(self._open)
            view.customContextMenuRequested.connect(self._list_menu)
        self.tool_windows.opened.connect(self._open)
        self.tool_windows.grid_wanted.connect(self.central_view.show_grid)
        self.central_view.grid.menu_wanted.connect(self._creature_menu)
        self.selection.changed.connect(self._update_commands)
        self.pool.order.currentIndexChanged.connect(self._update_commands)
        context.failed.connect(self._complain)
        context.reported.connect(partial(prompts.show_report, self))
        self._recall_view()
        context.changed.emit()
        self.central_view.grid.setFocus()

    @property
    def document(self) -> Document:
        return self.context.document

    def subjects(self) -> list[Entry]:
        """What a command acts on. Those in the trash can only be restored."""
        return [] if self.trashed() else self.selection.entries

    def trashed(self) -> list[Entry]:
        return self.pool.list.selected() if self.pool.in_trash else []

    def subjects_are_parents(self) -> bool:
        subjects = self.subjects()
        return bool(subjects) and all(entry.id in self.document.settings.picks for entry in subjects)

    def toggle_parents(self) -> None:
        ids, picks = [entry.id for entry in self.subjects()], self.document.settings.picks
        wanted = [pick for pick in picks if pick not in ids] if self.subjects_are_parents() else [*picks, *ids]
        self.context.attempt(self.document.set_picks, wanted)

    def working_on_subject(self, mode: Mode) -> bool:
        viewed = self.central_view.viewed
        return self.central_view.mode == mode and all(viewed and entry.id == viewed.id for entry in self.subjects()[:1])

    def toggle_mode(self, mode: Mode) -> None:
        if mode != "physics" or self.context.attempt(need_extra, "physics"):
            self.central_view.view(self.subjects()[0].id, "view" if self.working_on_subject(mode) else mode)

    def save_pose(self) -> None:
        def ask(pose_session: PoseSession) -> None:
            prompts.rename(self, free_name("Pose", pose_session.animation.poses), pose_session.save_pose, "Save Pose")

        self.central_view.pose_controller.do(ask)

    def take_poses(self) -> None:
        CopyAnimationDialog(self, self.context, self.central_view.pose_controller).open()

    def blend(self) -> None:
        ids = [parent.id for parent in self.document.parents]
        if len(ids) == 2:
            self.central_view.blend(*ids)
        elif len(ids) == 4:
            self.context.blend_grid()
        else:
            self.context.announced.emit("Pick two creatures to morph between, or four for the corners of a grid.")

    def take_part(self) -> None:
        if part := self.central_view.design_controller.part:
            CopyPartDialog(self, self.context, self.central_view.design_controller, part).open()

    def revert(self) -> None:
        if prompts.confirm_loss(
            self,
            "Revert",
            "Take back every edit that this creature has had? Undo can bring them back only until you quit. "
            "Keep as copy keeps both shapes.",
        ):
            self.central_view.design_controller.do(DesignSession.revert)

    def toggle_look(self, name: str) -> None:
        self._change_look(**{name: not getattr(self.central_view.viewport.look, name)})

    def rename(self) -> None:
        entry = self.subjects()[0]
        self.context.attempt(prompts.rename, self, entry.name, partial(self.document.rename, entry.id))

    def delete(self) -> None:
        doomed = self.subjects()
        at_work = self.central_view.design_controller.design or self.central_view.pose_session
        if at_work and not self.selection.listed:
            self.central_view.design_controller.do(DesignSession.remove)  # the selected part or key, never the creature
            self.central_view.pose_controller.do(PoseSession.delete_key)
            return
        if self.selection.active_list is self.parents.list and self.subjects_are_parents():
            self.toggle_parents()  # out of this list, not out of the pool
            return
        if len(doomed) > _MOST_DELETED_UNASKED and not prompts.confirm_deleting(self, len(doomed)):
            return
        if self.context.attempt(self.document.delete, [entry.id for entry in doomed]):
            what = doomed[0].name if len(doomed) == 1 else f"{len(doomed)} creatures"
            self.context.announced.emit(f"Moved {what} to the trash, which is last among the Pool panel's orders.")

    def restore(self) -> None:
        self.context.attempt(self.document.restore, [entry.id for entry in self.trashed()])

    def empty_trash(self) -> None:
        doomed = [entry.id for entry in self.document.pool.trash()]
        question = (
            f"Erase the {len(doomed):,} in the trash with their notes, poses and meshes, and every creature that Undo "
            "has taken back? This cannot be undone."
        )
        if prompts.confirm_loss(self, "Empty Trash", question):
            self.context.purge(doomed)

    def rate(self, stars: int) -> None:
        ids = [entry.id for entry in self.subjects()]
        self.context.attempt(self.document.mark, ids, "Rate", lambda mark: replace(mark, stars=stars))

    def show_like(self) -> None:
        entry = self.subjects()[0]
        self._layout.reveal("Pool")
        self.pool.show_like(entry)

    def show_locks(self) -> None:
        self._layout.reveal("Steer")

    def _open(self, creature_id: int) -> None:
        if self.document.pool.entry(creature_id):
            self.central_view.view(creature_id)

    def search(self) -> None:
        self._layout.reveal("Pool")
        self.pool.search.setFocus()
        self.pool.search.selectAll()

    def export(self) -> None:
        document, scopes = self.document, self.selection.scopes(self.document, self.subjects())
        if not scopes:
            self.context.announced.emit("There is nothing to export. Press R to roll some creatures.")
            return
        clips = clip_names(document.pool.creature(next(iter(scopes.values()))[0]))
        geometry, playing, poses = (
            self.context.shown_geometry,
            self.central_view.clip,
            self.central_view.poses_on_show(),
        )
        dialog = ExportDialog(self, scopes, document.meshed, geometry, clips, playing, self._settings)
        if dialog.exec():
            self.context.export(*dialog.choices(), poses, dialog.replace.isChecked())
        dialog.deleteLater()

    def show_stage(self, path: Path | None = None) -> None:
        self.tool_windows.show_stage(
            path, next((entry.id for entry in (*self.subjects(), *self.document.members)), None)
        )

    def _build_menus(self) -> None:
        menus = build_menus(COMMANDS, self, self.commands)
        menus["&File"].insertMenu(self.commands["merge"], self.files.recent_menu)
        menus["&View"].addSeparator()
        menus["&View"].addActions([dock.toggleViewAction() for dock in self._layout.docks.values()])
        menus["&View"].addAction("Reset DockLayout", self._layout.reset)

    def _update_commands(self) -> None:
        update_actions(COMMANDS, self, self.commands)
        self.marks.show_creatures([entry.id for entry in self.subjects()])
        for key, widget in self._buttons.items():
            widget.setVisible((key in ("restore", "purge")) == self.pool.in_trash)
        # A Mac laptop has only Backspace, which the Design and Pose views use for their parts and handles.
        busy = self.central_view.mode in ("design", "pose")
        self.commands["delete"].setShortcuts(list(map(QKeySequence, ["Del"] if busy else ["Del", "Backspace"])))
        self.commands["pause"].setIcon(self._transport[self.commands["pause"].isChecked()])
        self.commands["undo"].setText(f"Undo {self.document.undo_label or ''}".strip())
        self.commands["redo"].setText(f"Redo {self.document.redo_label or ''}".strip())
        self.commands["breed"].setIconText(
            "Breed again" if self.document.parents and not self.document.picks else "Breed"
        )

    def _list_menu(self) -> None:
        if self.selection.listed:
            self._creature_menu(QCursor.pos())

    def _creature_menu(self, where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        keys = (
            "view",
            "design",
            "pose",
            "physics",
            "bind",
            "stage",
            "pick",
            "favourite",
            "like",
            "tree",
            "rename",
            "export",
            "delete",
        )
        menu.addActions([self.commands[key] for key in (["restore"] if self.trashed() else keys)])
        menu.popup(where)

    def _complain(self, text: str) -> None:
        if all(box.text() != text or not box.isVisible() for box in self.findChildren(QMessageBox)):
            active = QApplication.activeWindow()
            box = message_box(active if isinstance(active, QMainWindow) else self, text)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()

    def _change_look(self, **changes: Any) -> None:
        for viewport in self.central_view.viewports:
            viewport.set_look(replace(viewport.look, **changes))

    def _recall_view(self) -> None:
        look = self.central_view.viewport.look
        self.context.geometry = "proxy" if self._settings.value("view/geometry") == "proxy" else "mesh"
        saved = {name: bool(self._settings.value(f"view/{name}", getattr(look, name), bool)) for name in _LOOKS}
        self._change_look(**saved)
        parade = self._settings.value("view/parade", "" if self.context.paced else WALK)  # a slow driver walks roughly
        self.central_view.parade = str(parade) if parade in (IDLE, WALK, RUN) else None

    def _remember_view(self) -> None:
        self._settings.setValue("view/geometry", self.context.geometry)
        self._settings.setValue("view/parade", self.central_view.parade or "")
        for name in _LOOKS:
            self._settings.setValue(f"view/{name}", getattr(self.central_view.viewport.look, name))
        self._settings.sync()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._layout.save()
        self._remember_view()
        finish_typing()
        self.tool_windows.close()
        self.central_view.stop()
        self.context.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.isVisible():
            self.context.notice_other_programs()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        keys = {Qt.MouseButton.BackButton: "back", Qt.MouseButton.ForwardButton: "forward"}
        if event.button() in keys:
            self.commands[keys[event.button()]].trigger()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.drop(dropped_files(event))
