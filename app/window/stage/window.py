"""The Stage window, which puts the stage's viewport, panel and commands together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from beastwright.app.state.stage_session import StageSession
from beastwright.app.window.actions import Command, build_actions, build_menus, finish_typing, update_actions
from beastwright.app.window.context import AppContext
from beastwright.app.window.services.background_job import one_step
from beastwright.app.window.stage.controller import StageController
from beastwright.app.window.stage.file_actions import StageFileActions
from beastwright.app.window.stage.mouse_tools import HerdTool, LandTool, PaintTool, RoadTool
from beastwright.app.window.stage.panel import TABS, StagePanel
from beastwright.app.window.widgets.basic import button, lay_out_page, row
from beastwright.app.window.widgets.file_drop import accept_files, dropped_files
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.app.window.widgets.sliders import Slider
from beastwright.app.window.widgets.status_bar import StatusBar
from beastwright.app.window.widgets.theme import icon
from beastwright.core.creature import Creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.stage.prop_brush import scattered
from beastwright.core.stage.stage import LIMITS, place_of
from beastwright.viewer.stage.viewport import StageViewport

_FIRST_SIZE = QSize(1500, 800)
_HINTS = {
    "Land": "Drag to orbit, right-drag to pan and scroll to zoom. Then draw roads, paint, and place a herd.",
    "Roads": "Click the land to start a road. Click a road to select it, or drag one of its points.",
    "road": "Click to add points, or the first point to close a ring. Del deletes a point, and Enter finishes.",
    "Paint": "Drag to paint, and Ctrl-drag to erase. [ and ] size the brush. Middle-drag, or drag the sky, to orbit.",
    "Herds": "Choose a creature, and click the land to place a herd of it. Click a herd to change it.",
    "herd": "Drag its dot to move it and its arrow to turn it. F closes in, and Space plays.",
}


class StageWindow(QMainWindow):
    def __init__(
        self, parent: QWidget, context: AppContext, settings: QSettings, commands: Sequence[Command["StageWindow"]]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self._context, self._settings, self._records = context, settings, commands
        self.stage_controller = stage_controller = StageController(self, context)
        self.view = view = StageViewport()
        self.stage_session, self.do = stage_controller.stage_session, stage_controller.do
        self.commands = build_actions(self._records, self, self._refresh)
        self.panel = StagePanel(stage_controller, self.commands)
        self.files = StageFileActions(self, stage_controller, settings)
        self.status_bar = StatusBar(context)
        self.time, self.length = Slider(0, 1, 0.001, 1), NumberField(*LIMITS["stage.seconds"], 1, 0, " s")
        tools = LandTool, RoadTool, PaintTool, HerdTool
        self._tools = {tab: tool(stage_controller, view) for tab, tool in zip(TABS, tools, strict=True)}
        self._lay_out()
        build_menus(self._records, self, self.commands)
        self.time.moved.connect(self._scrub)
        self.length.edited.connect(lambda seconds: self.do(StageSession.adjust, "Length", "stage", seconds=seconds))
        view.looked.connect(self.stage_session.set_view)
        view.looked.connect(self.files.schedule_autosave)
        view.advanced.connect(self._show_time)
        stage_controller.changed.connect(self._refresh)
        stage_controller.refused.connect(self.status_bar.announce)
        stage_controller.scene_builder.changed.connect(self._show_scene)
        stage_controller.scene_builder.failed.connect(self._report)
        self.files.resume()
        view.setFocus()

    @property
    def selection(self) -> str | None:
        """The selection is "road" or "herd". There is none during a drag."""
        return None if self.stage_controller.dragging else next(iter(self.stage_session.selected), None)

    @property
    def can_reset(self) -> bool:
        session = self.stage_session
        return self.panel.tab == "Paint" and any(map(session.brush.paints, session.stage.props))

    def present(self, path: Path | None, creature: Creature | None) -> None:
        """Show the window, with `creature` as the one that the next herd will be of."""
        self.show()
        self.activateWindow()
        if creature:
            self.do(StageSession.set_creature, creature)
        else:
            self.do(StageSession.settle)
        if path:
            self.files.open(path)

    def delete(self, whole: bool) -> None:
        if whole:
            self.do(StageSession.delete, self.selection)
        else:
            self.do(StageSession.delete_point)

    def undo(self) -> None:
        if self.stage_session.history.done:
            self.do(StageSession.undo)
        else:
            self.status_bar.announce("There is nothing to undo. Undo goes back only to when this stage was opened.")

    def redo(self) -> None:
        if self.stage_session.history.undone:
            self.do(StageSession.redo)
        else:
            self.status_bar.announce("There is nothing to redo. Redo works after Undo, until your next change.")

    def toggle(self, name: str) -> None:
        setattr(self.view, name, not getattr(self.view, name))
        self.view.update()

    def toggle_erasing(self) -> None:
        self.stage_controller.erasing = not self.stage_controller.erasing

    def scale_brush(self, factor: float) -> None:
        radius = self.stage_session.brush.radius
        self.panel.set_brush_radius(round(2 * radius * factor + np.sign(factor - 1) / 2) / 2)

    def scatter(self) -> None:
        stage, context = self.stage_session.stage, self._context
        steps = one_step(scattered, stage, self.stage_session.brush, context.rng.spawn(1)[0])
        context.jobs.run("Scattering", steps, 0, lambda after: self.do(StageSession.take_scattered, stage, after[0]))

    def go_back(self) -> None:
        shot, self.stage_session.shot = self.stage_session.shot, None
        self.do(StageSession.set_view, shot)

    def frame(self) -> None:
        self.stage_session.shot = self.stage_session.shot or self.view.view
        if self.selection != "herd":
            self.view.overlook()
            return
        herd, members = self.stage_session.record("herd"), self.stage_controller.members_at(self.view.seconds)
        places = np.array(members or [place_of(herd)])
        self.view.close_in(complex(places.mean()), float(np.abs(places - places.mean()).max()) / 1.2 + 0.8 * herd.size)

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        self._settings.setValue("stage/geometry", self.saveGeometry())
        self.files.flush()
        self.view.play(False)
        self.stage_controller.scene_builder.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        for path in dropped_files(event)[:1]:
            if path.suffix.lower() == ".stage":
                self.files.open(path)
            else:
                self.files.lay_out(path)

    def _lay_out(self) -> None:
        self.length.setAccessibleName("Length")
        self.length.setToolTip("How long the clip lasts.")
        self.time.setAccessibleName("Time")
        centre, commands = QWidget(self), self.commands
        views, outputs = (
            row(*(button(commands[key], "snug") for key in keys), spacing=2)
            for keys in (("frame", "back", "dummies", "roads_only"), ("png", "webp", "glb"))
        )
        line = row(button(commands["play"], icon_only=True), self.time, self.length, views, outputs, spacing=8)
        lay_out_page(centre, self.panel, self.view, line)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status_bar)
        self.setAcceptDrops(True)
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() * 0.92))
        if isinstance(saved := self._settings.value("stage/geometry"), QByteArray):
            self.restoreGeometry(saved)

    def _refresh(self) -> None:
        stage_session, view = self.stage_session, self.view
        update_actions(self._records, self, self.commands)
        for key, steps in (("undo", stage_session.history.done), ("redo", stage_session.history.undone)):
            self.commands[key].setText(f"{key.title()} {steps[-1].label if steps else ''}".strip())
        self.commands["play"].setIcon(icon("pause" if view.playing else "play"))
        name = (stage_session.path or Path("Untitled")).stem.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – Stage")
        self.setWindowModified(stage_session.modified)
        if (view.view, view.length) != (wanted := (stage_session.stage.view, stage_session.stage.seconds)):
            view.view, view.length = wanted
            view.seconds = min(view.seconds, view.length)
            view.moved()
        view.tool = self._tools[self.panel.tab]
        view.overlay.update()
        self.length.show_value(view.length)
        self.status_bar.advise(_HINTS[next(iter(stage_session.selected), self.panel.tab)])
        self._show_time()

    def _show_scene(self) -> None:
        scene_builder, stage = self.stage_controller.scene_builder, self.stage_session.stage
        if scene_builder.scene != self.view.scene or not scene_builder.busy:
            self.view.show_scene(scene_builder.scene, self.stage_controller.dragging or scene_builder.moving)
        props = sum(len(batch.skin_matrices) for batch in scene_builder.scene.batches) if scene_builder.scene else 0
        facts = f"{stage.terrain.size:g} m · {props:,} props · {len(scene_builder.trajectories.agents)} creatures"
        if scene_builder.busy:
            facts += " · building…" if scene_builder.moving else " · refining…"
        self.status_bar.facts.setText(facts)
        self.panel.show_note()

    def _scrub(self) -> None:
        self.view.scrub(self.time.values[0] * self.view.length)
        self._refresh()

    def _show_time(self) -> None:
        if not self.time.held:
            self.time.values = [self.view.seconds / self.view.length]
        self.time.update()

    def _report(self, error: Exception) -> None:
        if not isinstance(error, BeastwrightError):
            raise error
        self._context.failed.emit(str(error))
