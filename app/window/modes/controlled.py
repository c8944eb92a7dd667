"""The base of the close-up modes whose work is done by a controller."""

from collections.abc import Sequence
from typing import Protocol

from beastwright.app.window.modes.close_up import CloseUpMode


class CreatureController(Protocol):
    def open(self, creature_id: int | None) -> None: ...

    def refresh(self) -> None: ...


class ControlledMode(CloseUpMode):
    """It opens, refreshes and closes its controller along with itself."""

    controller: CreatureController

    def enter(self, creature_ids: Sequence[int], clip: str | None) -> None:
        super().enter(creature_ids, clip)
        self.controller.open(creature_ids[0])

    def leave(self) -> None:
        super().leave()
        self.controller.open(None)

    def refresh(self) -> None:
        super().refresh()
        self.controller.refresh()
