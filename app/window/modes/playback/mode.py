"""The playback mode, and the base of the other modes on its page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import ModeHost
from beastwright.app.window.modes.close_up import CloseUpMode
from beastwright.core.animation import Pose
from beastwright.viewer.scene.camera import Camera

if TYPE_CHECKING:
    from beastwright.app.window.modes.playback.page import PlaybackPage


class PlaybackPageMode(CloseUpMode):
    page: "PlaybackPage"

    def __init__(self, host: ModeHost) -> None:
        super().__init__(host)
        self.page = page = host.playback_page
        self.viewport, self.playback = page.viewport, page.controller
        self.playback.changed.connect(self.changed)

    def start_view(self, camera: Camera) -> None:
        self.viewport.show_model(None)
        super().start_view(camera)

    def leave(self) -> None:
        super().leave()
        self.page.animate(None)

    def poses(self) -> dict[int, Pose]:
        from beastwright.rig.animation.poses import to_pose

        if self.playback.creature is None or not (playback := self.playback.playback):
            return {}
        values = playback.values().copy()
        values[playback.rig.index["root"], ::2] = 0
        return {self.playback.creature: to_pose(playback.rig, values)}

    @property
    def clip(self) -> str | None:
        return self.playback.name

    @property
    def can_choose_clip(self) -> bool:
        return self.creature is not None

    @property
    def can_pause(self) -> bool:
        return self.playback.creature is not None and bool(self.clip)

    @property
    def paused(self) -> bool:
        return self.playback.paused

    def toggle_clip(self, name: str) -> None:
        self.playback.choose(None if name == self.clip else name)

    def toggle_pause(self) -> None:
        self.playback.toggle_play()


class PlaybackMode(PlaybackPageMode):
    name = "view"
    allows_breeding = True

    @staticmethod
    def commands() -> Sequence[Command["PlaybackMode"]]:
        return (
            Command("edit_clip", "&Motion", "Edit on the Timeline", ("E",), "Bake this clip to keys in the Pose view",
                    lambda m: m.edit_clip(), lambda m: m.can_pause, short_title="Edit keys", starts_group=True),
            Command("view", "&View", "View Creature", ("V",), "Open the selected creature in the large viewport",
                    lambda m: m.toggle(), lambda m: m.subjects(), short_title="View", before="grid"),
        )  # fmt: skip

    def enter(self, creature_ids: Sequence[int], clip: str | None) -> None:
        was_open = self.creature is not None
        super().enter(creature_ids, clip)
        self.viewport.show_model(self._best_model() or self.viewport.model)
        if not was_open:
            self.playback.choose(clip or self._host.grid_clip)
            if not clip and self._host.grid_paused:
                self.playback.toggle_play()

    def refresh(self) -> None:
        super().refresh()
        self.page.animate(self.creature.id if self.creature else None)

    def show_models(self) -> None:
        if (model := self._best_model()) and model is not self.viewport.model:
            self.viewport.show_model(model)
            self.playback.refresh()
            self.changed.emit()

    def hint(self) -> str:
        return "Drag to orbit, Shift-drag to pan, scroll to zoom. Left and Right show the others; Esc goes back."

    def edit_clip(self) -> None:
        self.playback.when_generated(self._bake_and_edit)

    def _bake_and_edit(self) -> None:
        if (creature_id := self.playback.creature) is not None and (name := self.playback.bake()) is not None:
            self._host.open("pose", creature_id, clip=name)
