"""Applies edits to the stage, and tells the Stage window's parts about them."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from beastwright.app.state.stage_session import StageSession
from beastwright.app.window.context import AppContext
from beastwright.app.window.stage.scene_builder import SceneBuilder
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.sampling.archetypes import load_archetype


class StageController(QObject):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, parent: QObject, context: AppContext) -> None:
        super().__init__(parent)
        self.context, self.stage_session = context, StageSession(context.rng, load_archetype("wolf"))
        self.scene_builder = SceneBuilder(self, context.scheduler)
        self.erasing = self.dragging = False

    def drag(self, action: Callable[..., object], /, *arguments: Any, **options: Any) -> None:
        """Calls a method of `StageSession`, as part of a step that `do` will finish."""
        self.dragging = True
        self._attempt(action, *arguments, **options)

    def do(self, action: Callable[..., object] = StageSession.settle, /, *arguments: Any, **options: Any) -> None:
        self.dragging = False
        self._attempt(action, *arguments, **options)
        self.stage_session.settle()

    def members_at(self, seconds: float) -> list[complex]:
        """Returns the places of the selected herd's members, leader first."""
        number = self.stage_session.selected.get("herd", -1)
        return [agent.place_at(seconds) for agent in self.scene_builder.trajectories.agents if agent.herd == number]

    def _attempt(self, action: Callable[..., object], /, *arguments: Any, **options: Any) -> None:
        try:
            action(self.stage_session, *arguments, **options)
        except BeastwrightError as error:
            self.refused.emit(str(error))
        self.scene_builder.show(self.stage_session.stage)
        self.changed.emit()
