"""The centre of the window, which holds every mode and shows the current one."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QPoint, QSettings, QSignalBlocker, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.base import Mode
from beastwright.app.window.modes.grid.mode import GridMode
from beastwright.app.window.modes.registry import Modes
from beastwright.app.window.services.task_scheduler import Priority
from beastwright.core.pool.catalog import Entry
from beastwright.viewer.widgets.viewport import Viewport

if TYPE_CHECKING:
    from beastwright.app.window.modes.playback.page import PlaybackPage


class CentralView(QStackedWidget):
    changed = Signal()
    """Another mode is current, or the current one has changed."""
    mode_built = Signal(object)
    cell_changed = Signal()
    menu_wanted = Signal(QPoint)

    def __init__(
        self,
        context: AppContext,
        settings: QSettings,
        commands: Mapping[str, QAction],
        subjects: Callable[[], list[Entry]],
    ) -> None:
        super().__init__()
        self.context, self.settings, self.commands, self.subjects = context, settings, commands, subjects
        self.viewports: set[Viewport] = set()
        """It has the large viewports of the modes that have been built."""
        self.modes = Modes(self._build)
        self._grid = cast(GridMode, self.modes[GridMode.name])
        self.mode: Mode = self._grid
        self.brief_bar, self.grid = self._grid.brief_bar, self._grid.viewport
        self._generation: object = None
        self._grid.filled.connect(self._show_models)
        self._grid.cell_changed.connect(self.cell_changed)
        self._grid.menu_wanted.connect(self.menu_wanted)
        context.changed.connect(self._refresh)

    @cached_property
    def playback_page(self) -> "PlaybackPage":
        from beastwright.app.window.modes.playback.page import PlaybackPage

        return PlaybackPage(self.context, self.commands)

    @property
    def grid_page(self) -> int:
        return self._grid.page_index

    @grid_page.setter
    def grid_page(self, index: int) -> None:
        self._grid.turn_page(index - self._grid.page_index)

    @property
    def grid_clip(self) -> str | None:
        return self._grid.clip

    @property
    def grid_paused(self) -> bool:
        return self._grid.paused

    @property
    def close_up(self) -> bool:
        return self.mode is not self._grid

    @property
    def close_up_has_focus(self) -> bool:
        return any(viewport.hasFocus() for viewport in self.viewports)

    def open(self, name: str, *creature_ids: int, clip: str | None = None) -> None:
        """Make the named mode current on these creatures, and start it on `clip` if it plays clips."""
        if not all(map(self.context.document.pool.entry, creature_ids)):
            self.context.announced.emit("That creature has been deleted, or taken back by Undo.")
            return
        self._switch(self.modes[name], creature_ids, clip)
        self._refresh()
        self.mode.viewport.setFocus()

    def show_grid(self) -> None:
        self.open(self._grid.name)

    def back_out(self) -> None:
        if not self.mode.cancel_drag():
            self.show_grid()

    def select(self, creature_id: int) -> None:
        """Make its cell the current one, if it is in this generation."""
        if creature_id in (ids := [member.id for member in self.context.document.members]):
            self._grid.select_member(ids.index(creature_id))

    def deselect_cell(self) -> None:
        self._grid.deselect()

    def stop(self) -> None:
        """Stop everything that plays, before the window closes."""
        self._switch(self._grid)
        self._grid.stop()

    def _build(self, kind: type[Mode]) -> Mode:
        mode = kind(self)
        mode.setParent(self)
        mode.changed.connect(self._follow_mode)
        if self.indexOf(mode.page) < 0:
            self.addWidget(mode.page)
        if isinstance(mode.viewport, Viewport) and mode.viewport not in self.viewports:
            self.viewports.add(mode.viewport)
            mode.viewport.stepped.connect(self._step)
        self.mode_built.emit(mode)
        return mode

    def _switch(self, mode: Mode, creature_ids: tuple[int, ...] = (), clip: str | None = None) -> None:
        previous = self.mode
        same_view = mode.viewport is previous.viewport and previous.creature and creature_ids == (previous.creature.id,)
        with QSignalBlocker(self):  # Listeners would find a mode that is half left or half entered.
            if mode is not previous:
                previous.leave()
            self.mode = mode
            if not same_view:
                mode.start_view(previous.camera)
            mode.enter(creature_ids, clip)

    def _refresh(self) -> None:
        document = self.context.document
        generation = document.pool, document.settings.generation
        new_generation, self._generation = generation != self._generation, generation
        if not self.mode.stays_open(new_generation):
            self._switch(self._grid)
        with QSignalBlocker(self):  # One signal follows, when everything is up to date.
            self.mode.refresh()
            self.context.models.want(Priority.VIEWPORT, self.mode.model_keys())
            self._grid.request_models(new_generation, self.mode)
        self.setCurrentWidget(self.mode.page)
        self._grid.fill(new_generation)
        self.changed.emit()

    def _follow_mode(self) -> None:
        if self.sender() is self.mode:
            self.changed.emit()

    def _show_models(self) -> None:
        self.mode.show_models()

    def _step(self, step: int) -> None:
        members, creature = self.context.document.members, self.mode.creature
        if members and creature:
            index = (members.index(creature) + step) % len(members) if creature in members else 0
            self._grid.select_member(index)
            self.open(self.mode.name, members[index].id)
