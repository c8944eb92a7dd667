"""The base of the modes that show one creature in a large viewport."""

from collections.abc import Sequence

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import Mode, ModeHost
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.view_settings import SAVED_OPTIONS
from beastwright.app.window.widgets.basic import ElidedLabel, button, row
from beastwright.core.pool.catalog import Entry
from beastwright.viewer.render.options import floor_spacing
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel
from beastwright.viewer.widgets.viewport import Viewport


class CloseUpMode(Mode):
    in_creature_menu = True
    viewport: Viewport

    def __init__(self, host: ModeHost) -> None:
        super().__init__(host)
        actions = host.commands
        self._title, self._pick = ElidedLabel("title"), button(actions["pick"])
        options = row(*(button(actions[key]) for key in SAVED_OPTIONS), spacing=2)
        self.toolbar = row(
            button(actions["grid"]), self._title, self._pick, button(actions["frame"]), options, spacing=14
        )

    @classmethod
    def toggle_command(cls, menu: str, title: str, shortcut: str, tip: str) -> Command["CloseUpMode"]:
        """Return the command that opens the mode on the selected creature, or leaves it for playback."""
        return Command(
            cls.name,
            menu,
            title,
            (shortcut,),
            tip,
            lambda mode: mode.toggle(),
            lambda mode: mode.subjects(),
            lambda mode: mode.is_open_on_subject(),
            cls.name.title(),
            icon=cls.name,
        )

    def subjects(self) -> list[Entry]:
        return self._host.subjects()

    def is_open_on_subject(self) -> bool:
        return self.creature is not None and all(entry.id == self.creature.id for entry in self.subjects()[:1])

    def toggle(self) -> None:
        self._host.open("view" if self.is_open_on_subject() else self.name, self.subjects()[0].id)

    def enter(self, creature_ids: Sequence[int], clip: str | None) -> None:
        self.creature = self._context.document.pool.entry(creature_ids[0])

    def leave(self) -> None:
        self.creature = None

    def stays_open(self, new_generation: bool) -> bool:
        return not new_generation and bool(self.creature and self._context.document.pool.entry(self.creature.id))

    def refresh(self) -> None:
        if self.creature:
            self.creature = self._context.document.pool.entry(self.creature.id)
        self._pick.setVisible(self.creature is not None)
        self._title.setText(self.title())

    def title(self) -> str:
        if self.creature is None:
            return ""
        parents = self._context.document.pool.parentage.names(self.creature.id)
        return f"{self.creature.name},  from {' and '.join(parents)}" if parents else self.creature.name

    def facts(self) -> str:
        if (model := self.viewport.model) is None:
            return ""
        facts = f"{model.metres:.2g} m at rest · floor lines {floor_spacing(model):g} m"
        return (
            f"{facts} · {model.exported_joints} joints · {self._count(model)}"
            if model.bones
            else f"{facts} · refining…"
        )

    def _count(self, model: RenderModel) -> str:
        cards = len(model.surface.cards.faces) if model.surface.cards else 0
        return f"{len(model.surface.faces) + cards:,} triangles"

    def model_keys(self) -> list[ModelKey]:
        return [self._model_key(self.creature.id, draft) for draft in (True, False)] if self.creature else []

    def _model_key(self, creature_id: int, draft: bool) -> ModelKey:
        return self._context.key(creature_id, draft)

    def _best_model(self) -> RenderModel | None:
        """Return the creature's finished model, or its draft until that is built."""
        if self.creature is None:
            return None
        draft, finished = (self._context.models.get(self._model_key(self.creature.id, each)) for each in (True, False))
        return finished or draft

    def start_view(self, camera: Camera) -> None:
        self.viewport.frame(camera)

    def frame(self) -> None:
        self.viewport.frame()
