"""The physics mode and its commands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import ModeHost
from beastwright.app.window.modes.controlled import ControlledMode
from beastwright.core.extras import need_extra

if TYPE_CHECKING:
    from beastwright.app.window.modes.physics.controller import PhysicsController


class PhysicsMode(ControlledMode):
    name = "physics"
    reopens_as = "view"
    can_pause = True
    controller: "PhysicsController"

    def __init__(self, host: ModeHost) -> None:
        from beastwright.app.window.modes.physics.controller import PhysicsController
        from beastwright.app.window.modes.physics.page import PhysicsPage
        from beastwright.viewer.widgets.physics_viewport import PhysicsViewport

        super().__init__(host)
        self.viewport = viewport = PhysicsViewport()
        self.controller = PhysicsController(self._context, viewport)
        self.page = PhysicsPage(self.controller, viewport, host.commands)
        self.controller.changed.connect(self.changed)
        self.controller.baked.connect(self._play_baked)

    @staticmethod
    def commands() -> Sequence[Command["PhysicsMode"]]:
        return (
            PhysicsMode.toggle_command("&Motion", "Physics View", "J",
                                       "Let the selected creature fall, balance or swing its tail"),
            Command("restart", "&Motion", "Restart Physics", ("Space",), "Run it again from the start",
                    lambda m: m.controller.restart(), lambda m: m.creature, short_title="Restart"),
            Command("bake", "&Motion", "Bake Physics", ("K",), "Keep this run as a clip",
                    lambda m: m.controller.bake(), lambda m: m.controller.can_bake, short_title="Bake"),
        )  # fmt: skip

    def toggle(self) -> None:
        if self._context.run_edit(need_extra, "physics"):
            super().toggle()

    def show_models(self) -> None:
        self.controller.show_model(self._best_model())

    def hint(self) -> str:
        return "Drag the creature to pull it, or click to poke it. Space restarts, K bakes, and J leaves."

    @property
    def paused(self) -> bool:
        return self.controller.paused

    def toggle_pause(self) -> None:
        self.controller.toggle_pause()

    def _play_baked(self, clip: str) -> None:
        if self.creature:
            self._host.open("view", self.creature.id, clip=clip)
            what = f"{clip}, without its obstacles" if self.controller.options.obstacles else clip
            self._context.announced.emit(f"Baked the clip {what}. E edits its keys, and J goes back to physics.")
