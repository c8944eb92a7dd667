"""The blend mode and its command."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import ModeHost
from beastwright.app.window.modes.playback.mode import PlaybackPageMode
from beastwright.core.pool.catalog import Entry
from beastwright.viewer.scene.model import RenderModel

if TYPE_CHECKING:
    from beastwright.app.state.design_session import BlendSession


class BlendMode(PlaybackPageMode):
    name = "blend"
    mode_buttons = ()
    in_creature_menu = False
    allows_breeding = reshapes = True

    def __init__(self, host: ModeHost) -> None:
        from beastwright.app.window.modes.blend.panel import BlendBar

        super().__init__(host)
        self._preview = self._context.preview
        self._preview.built.connect(self._show_preview)
        self._blend: BlendSession | None = None
        self.bar = BlendBar(self._context)
        self.page.add_bar(self.bar)

    @staticmethod
    def commands() -> Sequence[Command["BlendMode"]]:
        return (
            Command("blend", "&Design", "Blend Parents", ("M",),
                    "Morph between two parents with a slider, or fill a grid between four",
                    lambda m: m.blend_parents(), short_title="Blend", icon="blend", before="outer_part"),
        )  # fmt: skip

    def blend_parents(self) -> None:
        ids = [parent.id for parent in self._context.document.parents]
        if len(ids) == 2:
            self._host.open(self.name, *ids)
        elif len(ids) == 4:
            self._context.generations.blend_grid()
        else:
            self._context.announced.emit("Pick two creatures to morph between, or four for the corners of a grid.")

    def enter(self, creature_ids: Sequence[int], clip: str | None) -> None:
        from beastwright.app.state.design_session import BlendSession

        first, second = creature_ids
        self._preview.stop()
        self._blend = self.bar.blend = BlendSession(self._context.document, (first, second))
        self.bar.show()

    def leave(self) -> None:
        super().leave()
        self._blend = self.bar.blend = None
        self._preview.stop()
        self.bar.hide()

    def stays_open(self, new_generation: bool) -> bool:
        """Keep starts a generation of both ends and the blend, and the mode stays open on it."""
        blend, document = self._blend, self._context.document
        if blend is None or blend.document is not document or not all(map(document.pool.entry, blend.ends)):
            return False
        members = {member.id for member in document.members}
        return not new_generation or (set(blend.ends) <= members and len(members) == 3)

    def refresh(self) -> None:
        self.bar.refresh()
        super().refresh()

    def title(self) -> str:
        return "Between " + " and ".join(creature.name for creature in self._blend.creatures) if self._blend else ""

    def hint(self) -> str:
        return "Drag the slider from one creature to the other, and press Keep where you like it."

    @property
    def export_subject(self) -> Entry | None:
        return self._blend.kept if self._blend else None

    def _show_preview(self, model: RenderModel) -> None:
        if self._blend:
            self.viewport.show_model(model)
            if self._preview.settled:
                self.changed.emit()
