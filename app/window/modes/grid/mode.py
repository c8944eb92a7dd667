"""The grid mode and its commands. The window starts in this mode, and every other mode goes back to it."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from beastwright.app.window.actions import Command, finish_typing
from beastwright.app.window.context import PAGE
from beastwright.app.window.modes.base import Mode, ModeHost
from beastwright.app.window.modes.grid.brief_bar import BriefBar
from beastwright.app.window.modes.grid.controller import GridController
from beastwright.app.window.modes.grid.first_steps import FirstSteps
from beastwright.app.window.modes.grid.toolbar import GridToolBar
from beastwright.app.window.widgets.basic import stack
from beastwright.core.pool.catalog import Entry
from beastwright.rig.motion.clip_catalogue import IDLE, RUN, WALK
from beastwright.viewer.widgets.grid import Grid

_CLIP_SETTING = "view/parade"


class GridMode(Mode):
    filled = Signal()
    cell_changed = Signal()
    menu_wanted = Signal(QPoint)

    name = "grid"
    mode_buttons = ("design", "pose", "play")
    allows_breeding = can_choose_clip = True
    clip: str | None = None
    paused = False
    viewport: Grid
    toolbar: GridToolBar

    def __init__(self, host: ModeHost) -> None:
        super().__init__(host)
        self.viewport = grid = Grid()
        self.page, self.brief_bar = QWidget(), BriefBar()
        self.first_steps = FirstSteps(self._context, host.settings, host.commands)
        column = stack(self.page, self.first_steps, self.brief_bar, grid, spacing=4, growing=grid)
        column.setContentsMargins(0, 0, 0, 0)
        self.page.setFocusProxy(grid)
        self.brief_bar.edited.connect(self._store_brief)
        self.brief_bar.entered.connect(self._follow_brief)
        self.brief_bar.left.connect(grid.setFocus)
        self.toolbar = GridToolBar(host.commands)
        self.toolbar.archetypes.activated.connect(self._roll_from)
        self.page_index = 0
        clip = host.settings.value(_CLIP_SETTING, "" if self._context.paced else WALK)  # A slow driver walks roughly.
        self.clip = str(clip) if clip in (IDLE, WALK, RUN) else None
        self._controller = GridController(self._context, grid)
        self._controller.filled.connect(self.filled)
        grid.picked.connect(self._pick)
        grid.opened.connect(self._open)
        grid.current_changed.connect(self.cell_changed)
        grid.current_changed.connect(self.changed)
        grid.menu_wanted.connect(self.menu_wanted)

    @staticmethod
    def commands() -> Sequence[Command["GridMode"]]:
        return (
            Command("brief", "&Breed", "Write a Brief", ("Ctrl+L",), "Say in words what to roll or breed",
                    lambda m: m.write_brief(), before="roll"),
            Command("previous_page", "&View", "Previous Page", ("PgUp",), "Show the 25 before",
                    lambda m: m.turn_page(-1), lambda m: m.page_index > 0, icon="left", before="skin"),
            Command("next_page", "&View", "Next Page", ("PgDown",), "Show the next 25",
                    lambda m: m.turn_page(1), lambda m: m.page_index + 1 < m.page_count, icon="right", before="skin"),
            Command("first_steps", "&Help", "Show First Steps", (), "Hints that lead to a first export",
                    lambda m: m.show_first_steps(), before="desktop"),
        )  # fmt: skip

    @property
    def page_count(self) -> int:
        return max(math.ceil(len(self._context.document.members) / PAGE), 1)

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self._context.document.members[self.page_index * PAGE : (self.page_index + 1) * PAGE]

    @property
    def subject(self) -> Entry | None:
        cell = self.viewport.current
        return self.entries[cell] if cell is not None and cell < len(self.entries) else None

    def turn_page(self, steps: int) -> None:
        self.page_index += steps
        self.viewport.current = None
        self._host.open(self.name)

    def write_brief(self) -> None:
        self._host.open(self.name)
        self.brief_bar.start_typing()

    def show_first_steps(self) -> None:
        self._host.open(self.name)
        self.first_steps.start()

    def select_member(self, index: int) -> None:
        self.page_index, self.viewport.current = divmod(index, PAGE)

    def deselect(self) -> None:
        self.viewport.current = None
        self.viewport.update()

    def request_models(self, new_generation: bool, current: Mode) -> None:
        """The grid follows the document in every mode, so that it is ready when the artist comes back."""
        if new_generation:
            self.page_index, picks = 0, self._context.document.settings.picks
            self.viewport.current = next((cell for cell, each in enumerate(self.entries) if each.id in picks), None)
        self.page_index = min(max(self.page_index, 0), self.page_count - 1)
        self._controller.order(self.entries, self.clip, current.builds_grid, current is self, self.paused)
        self.toolbar.show_position(self._context.document, self.page_index, self.page_count)
        self.first_steps.refresh()
        self.brief_bar.show_stored(self._context.document.pool, self._context.document.settings.brief)

    def fill(self, new_generation: bool) -> None:
        self._controller.show(new_generation)

    def stop(self) -> None:
        self.viewport.play(False)
        self._host.settings.setValue(_CLIP_SETTING, self.clip or "")

    def hint(self) -> str:
        document = self._context.document
        picks = len(document.picks)
        if picks == 1:
            return "Press Space for variations of this one, or click more parents to mix them."
        if picks:
            blend = {2: ", or M to blend them", 4: ", or M for a grid between them"}.get(picks, "")
            return f"Press Space to breed these {picks} parents{blend}."
        if not document.members:
            return "Press R to roll some creatures."
        if document.parents:
            return "Click the best children and press Space. Double-click for a closer look; Ctrl+E exports."
        return "Click the creatures that you like, then press Space to breed them. W makes them walk; R rolls new ones."

    def frame(self) -> None:
        self.viewport.reset_view()

    @property
    def can_pause(self) -> bool:
        return bool(self.clip)

    def toggle_clip(self, name: str) -> None:
        self._play(None if name == self.clip else name, paused=False)

    def toggle_pause(self) -> None:
        self._play(self.clip, not self.paused)

    def _play(self, clip: str | None, paused: bool) -> None:
        self.clip, self.paused = clip, paused
        self.request_models(False, self)
        self.fill(False)
        self.changed.emit()

    def _roll_from(self) -> None:
        """Later rolls keep to the chosen archetype too."""
        context, archetype = self._context, self.toolbar.archetypes.currentData()
        finish_typing()
        if context.run_edit(context.document.history.set, "Choose Archetype", archetype=archetype):
            context.generations.roll()

    def _store_brief(self) -> bool:
        """Return whether the pool now has the field's text."""
        document, text = self._context.document, self.brief_bar.text
        return text == document.settings.brief or self._context.run_edit(document.history.set, "Edit Brief", brief=text)

    def _follow_brief(self) -> None:
        if self._store_brief():
            generations = self._context.generations
            (generations.breed if self._context.document.picks else generations.roll)()

    def _pick(self, cell: int) -> None:
        document, shifted = self._context.document, QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        toggle = document.picking.toggle_favourite if shifted else document.picking.toggle_pick
        self._context.run_edit(toggle, self._controller.shown[cell])

    def _open(self, cell: int) -> None:
        self._host.open("view", self._controller.shown[cell])
