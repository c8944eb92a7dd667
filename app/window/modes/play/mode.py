"""The play mode, and its page."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import ModeHost
from beastwright.app.window.modes.controlled import ControlledMode
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.widgets.basic import ElidedLabel, button, label, row, stack, style_as_panel
from beastwright.core.animation import Pose

if TYPE_CHECKING:
    from beastwright.app.window.modes.play.controller import PlayController
    from beastwright.viewer.widgets.play_viewport import PlayViewport


class PlayMode(ControlledMode):
    name = "play"
    viewport: "PlayViewport"
    controller: "PlayController"

    def __init__(self, host: ModeHost) -> None:
        from beastwright.app.window.modes.play.controller import PlayController
        from beastwright.app.window.modes.play.keys import LEGEND, PLAY_KEYS
        from beastwright.viewer.widgets.play_viewport import PlayViewport

        super().__init__(host)
        self.page, self.viewport, bar = QWidget(), PlayViewport(PLAY_KEYS), QWidget()
        self.controller = PlayController(self._context, self.viewport)
        legend = (
            row(*(label(key, "key") for key in keys.split()), label(does, "quiet"), spacing=3) for keys, does in LEGEND
        )
        style_as_panel(bar)
        line = row(button(host.commands["pause"], icon_only=True), *legend, ElidedLabel(), spacing=10)
        stack(bar, line, spacing=0).setContentsMargins(8, 7, 0, 7)
        stack(self.page, self.viewport, bar, spacing=5, growing=self.viewport).setContentsMargins(0, 0, 0, 0)
        self.controller.changed.connect(self.changed)

    @staticmethod
    def commands() -> Sequence[Command["PlayMode"]]:
        toggle = PlayMode.toggle_command("&Motion", "Play View", "N", "Steer the selected creature over rough ground")
        return (replace(toggle, icon="gamepad"),)

    def show_models(self) -> None:
        self.controller.show_model(self._best_model())

    def _model_key(self, creature_id: int, draft: bool) -> ModelKey:
        return self._context.key(creature_id, draft, rigged=draft)

    def hint(self) -> str:
        if self.controller.character is None:
            return "Generating its clips…"
        return "Steer with the keys or arrows, or click the ground. Right-drag orbits, and N leaves."

    def poses(self) -> dict[int, Pose]:
        from beastwright.rig.animation.poses import to_pose

        if not (self.creature and (character := self.controller.character)):
            return {}
        return {self.creature.id: to_pose(character.rig, character.on_level_floor())}

    @property
    def can_pause(self) -> bool:
        return self.controller.character is not None

    @property
    def paused(self) -> bool:
        return self.controller.paused

    def toggle_pause(self) -> None:
        self.controller.toggle_pause()
