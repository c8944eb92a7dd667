"""The design mode and its commands."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import ModeHost
from beastwright.app.window.modes.playback.mode import PlaybackPageMode
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.widgets import prompts
from beastwright.rig.motion.clip_catalogue import WALK
from beastwright.viewer.scene.model import RenderModel

if TYPE_CHECKING:
    from beastwright.app.window.modes.design.palette import PartPalette
    from beastwright.core.genetics.part_cursor import PartCursor
    from beastwright.viewer.widgets.design_viewport import DesignViewport


class DesignMode(PlaybackPageMode):
    name = "design"
    reshapes = has_selection = True
    viewport: "DesignViewport"

    def __init__(self, host: ModeHost) -> None:
        from beastwright.app.window.modes.design.controller import DesignController
        from beastwright.app.window.modes.design.panel import DesignPanel

        super().__init__(host)
        self._preview = self._context.preview
        self._preview.built.connect(self._show_preview)
        self.controller = DesignController(self._context, self.viewport, self._preview)
        self.panel = DesignPanel(self.controller, host.commands)
        self.panel.outliner.left.connect(self.viewport.setFocus)
        self.page.add_panel(self.panel)
        self.controller.changed.connect(self._follow_selection)

    @staticmethod
    def commands() -> Sequence[Command["DesignMode"]]:
        return (
            DesignMode.toggle_command("&Design", "Design Creature", "D",
                                      "Shape the selected creature with sliders and handles"),
            Command("outer_part", "&Design", "Select Outer Part", ("U",), "Select the part that carries this one",
                    lambda m: m.controller.select_outer(), lambda m: m.part, icon="up", starts_group=True),
            Command("find_part", "&Design", "Find Part", ("/",), "Select a part by typing its name",
                    lambda m: m.panel.outliner.search.setFocus(), lambda m: m.controller.design),
            Command("add_part", "&Design", "Add Part", ("Shift+A",),
                    "Type the name of a part in the palette, and press Enter to attach it to the selected part",
                    lambda m: m.palette.take_keyboard(), lambda m: m.controller.design),
            Command("duplicate_part", "&Design", "Duplicate Part", ("Shift+D",), "Add a copy of the selected part",
                    lambda m: m.controller.do(lambda design: design.duplicate()),
                    lambda m: m.part and m.part.removable,
                    short_title="Duplicate"),
            Command("split_part", "&Design", "Split Off One", ("Shift+O",),
                    "Make one copy of the selected ring or fan a part of its own",
                    lambda m: m.controller.do(lambda design: design.split_off()), lambda m: m.can_split_part,
                    short_title="Split off one"),
            Command("reroll_part", "&Design", "Re-roll Part", ("Shift+R",), "Roll a new one of the selected part",
                    lambda m: m.controller.do(lambda design: design.reroll()), lambda m: m.part,
                    short_title="Re-roll"),
            Command("take_part", "&Design", "Take Part From…", ("T",), "Take the selected part from another creature",
                    lambda m: m.take_part(), lambda m: m.part, short_title="Take…"),
            Command("remove_part", "&Design", "Remove Part", ("Backspace",), "Remove the selected part",
                    lambda m: m.delete_selected(), lambda m: m.part and m.part.removable, short_title="Remove"),
            Command("revert", "&Design", "Revert to Original", ("Ctrl+R",),
                    "Take back every edit that this creature has had", lambda m: m.revert(), lambda m: m.edited,
                    short_title="Revert", starts_group=True),
            Command("copy", "&Design", "Keep as Copy", ("Ctrl+D",),
                    "Make the edits a new creature, and give this one its original shape back",
                    lambda m: m.controller.keep_as_copy(), lambda m: m.edited, short_title="Keep as copy"),
        )  # fmt: skip

    @cached_property
    def palette(self) -> "PartPalette":
        """It is built apart from the rest, so that neither holds up the window for long."""
        from beastwright.app.window.modes.design.palette import PartPalette

        palette = PartPalette(self.controller, self.viewport)
        self.page.add_bar(palette)
        return palette

    @property
    def part(self) -> "PartCursor | None":
        return self.controller.part

    @property
    def can_split_part(self) -> bool:
        from beastwright.core.genetics.attaching import can_split

        return self.part is not None and can_split(self.part)

    @property
    def edited(self) -> bool:
        design = self.controller.design
        return bool(design and design.original)

    def enter(self, creature_ids: Sequence[int], clip: str | None) -> None:
        super().enter(creature_ids, clip)
        [creature_id], context = creature_ids, self._context
        self._preview.stop()
        self.viewport.show_model(self._best_model() or self.viewport.model)
        self.controller.open(creature_id)
        if context.models.get(self._model_key(creature_id, draft=False)):
            self._preview.start_from(context.document.pool.creature(creature_id).genome, context.grown_geometry)
        self.panel.show()
        self.palette.show()

    def leave(self) -> None:
        super().leave()
        self.controller.close()
        self._preview.stop()
        self._preview.rigged = False
        self.panel.hide()
        self.palette.hide()

    def stays_open(self, new_generation: bool) -> bool:
        """Keep as Copy starts a generation of the original and the copy, and the design goes on with the copy."""
        design, document = self.controller.design, self._context.document
        if design is None or design.document is not document or not document.pool.entry(design.creature):
            return False
        members = [member.id for member in document.members]
        return not new_generation or (design.creature in members and len(members) == 2)

    def refresh(self) -> None:
        if design := self.controller.design:
            self.creature = self._context.document.pool.entry(design.creature)
        super().refresh()
        self.controller.refresh()

    def hint(self) -> str:
        if not self.part:
            return "Drag a part from the palette onto the body, or click a part to shape it. Ctrl+Z takes an edit back."
        if self.playback.creature is not None:
            return "These genes shape every generated clip, and are bred like any others."
        if self.part.movable:
            return "Drag the part to move it, Alt-drag to copy it, or press Delete. Its handles reshape it."
        return "Shape the part here or in the panel. A click beside the creature goes back to its traits."

    def cancel_drag(self) -> bool:
        return self.controller.cancel_drag()

    def model_keys(self) -> list[ModelKey]:
        return []  # The preview builder makes this mode's models.

    def _model_key(self, creature_id: int, draft: bool) -> ModelKey:
        return ModelKey(creature_id, self._context.grown_geometry, draft)

    def delete_selected(self) -> None:
        self.controller.do(lambda design: design.remove())

    @property
    def space_plays(self) -> bool:
        return self.can_pause

    def toggle_clip(self, name: str) -> None:
        if self.playback.creature is None:
            self.controller.select("motion")
            self.playback.choose(name)
        else:
            super().toggle_clip(name)

    def take_part(self) -> None:
        from beastwright.app.window.modes.design.copy_part_dialog import CopyPartDialog

        if self.part:
            CopyPartDialog(self.page.window(), self._context, self.controller, self.part).open()

    def revert(self) -> None:
        question = (
            "Take back every edit that this creature has had? Undo can bring them back only until you quit. "
            "Keep as copy keeps both shapes."
        )
        if prompts.confirm_loss(self.page.window(), "Revert", question):
            self.controller.do(lambda design: design.revert())

    def _follow_selection(self) -> None:
        """The creature moves only while its motion genes are selected."""
        design = self.controller.design
        moving = self._preview.rigged = bool(design and design.selected == "motion")
        if moving and self.playback.creature is None:
            self.playback.choose(self.clip or WALK)
        self.page.animate(design.creature if design and moving else None)
        self.changed.emit()

    def _show_preview(self, model: RenderModel) -> None:
        if self.controller.design:
            self.viewport.reshape(model)
            self.playback.refresh()
            if self._preview.settled:
                self.changed.emit()
