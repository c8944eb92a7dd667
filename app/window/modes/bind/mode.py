"""The bind mode and its commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QHBoxLayout, QWidget

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import ModeHost
from beastwright.app.window.modes.controlled import ControlledMode
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.widgets import prompts
from beastwright.core.animation import Pose
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.viewer.scene.camera import VIEWS

if TYPE_CHECKING:
    from beastwright.app.window.modes.bind.controller import BindController
    from beastwright.viewer.widgets.joint_viewport import JointViewport


def _view_command(view: str, number: int) -> Command["BindMode"]:
    return Command(
        f"from_{view.lower()}",
        "Me&sh",
        f"Look from the {view}",
        (f"Alt+{number}",),
        f"Look from the {view.lower()}" + ("" if view == "Top" else ", or a second time from the opposite way"),
        lambda mode: mode.viewport.look_from(view),
        lambda mode: mode.creature,
        short_title=view,
        starts_group=number == 1,
    )


class BindMode(ControlledMode):
    name = "bind"
    builds_grid = False
    viewport: "JointViewport"
    controller: "BindController"

    def __init__(self, host: ModeHost) -> None:
        from beastwright.app.window.modes.bind.controller import BindController
        from beastwright.app.window.modes.bind.panel import BindPanel
        from beastwright.viewer.widgets.joint_viewport import JointViewport

        super().__init__(host)
        self.page, self.viewport = QWidget(), JointViewport()
        self.controller = BindController(self._context, self.viewport)
        self.panel = BindPanel(self.controller, host.commands)
        layout = QHBoxLayout(self.page)
        layout.setSpacing(5)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.panel)
        layout.addWidget(self.viewport, 1)
        self.controller.changed.connect(self.changed)

    @staticmethod
    def commands() -> Sequence[Command["BindMode"]]:
        return (
            BindMode.toggle_command("Me&sh", "Bind View", "G", "Put your own mesh on the selected creature's rig"),
            Command("bind_file", "Me&sh", "Bind a Mesh…", ("Ctrl+B",), "Choose a mesh for the selected creature",
                    lambda m: m.choose_mesh(), lambda m: m.subjects(), short_title="Choose a mesh…"),
            Command("unbind", "Me&sh", "Remove Mesh", (), "Take the mesh off this creature",
                    lambda m: m.controller.remove(), lambda m: m.controller.can_remove, short_title="Remove"),
            *map(_view_command, VIEWS, range(1, len(VIEWS) + 1)),
        )  # fmt: skip

    def show_models(self) -> None:
        self.controller.show_generated(self._best_model())

    def hint(self) -> str:
        if self.viewport.handles and not self.controller.can_move_joints:
            return "One moment."
        if self.viewport.handles:
            return "Drag a joint into place, from the side and then from the front. Esc cancels a drag."
        if self.viewport.radius:
            return "Drag on the mesh to paint, and beside it to orbit. Shift smooths; Ctrl+click picks a bone."
        if self.controller.result:
            return "Check the fit with Skeleton, or against Skin. Then move Joints, or touch up the Weights."
        return "One moment." if self.controller.busy else "Choose a mesh, or drop one here."

    def _model_key(self, creature_id: int, draft: bool) -> ModelKey:
        return ModelKey(creature_id, self._context.grown_geometry, draft, rigged=draft)

    def poses(self) -> dict[int, Pose]:
        return self.controller.poses()

    @property
    def pending_edit(self) -> str | None:
        from beastwright.app.window.modes.bind.joint_queue import label_of

        moves = self.controller.waiting_moves
        return label_of(moves[-1:]) if moves else None

    def take_back(self) -> None:
        if self.creature:
            self.controller.joint_queue.take_back(self.creature.id)

    @property
    def clip(self) -> str | None:
        return None if self.viewport.handles else self.controller.preview.clip

    @property
    def can_choose_clip(self) -> bool:
        return self.controller.preview.clip_library is not None

    @property
    def can_pause(self) -> bool:
        return self.clip is not None

    @property
    def paused(self) -> bool:
        return self.can_pause and not self.controller.preview.playing

    def toggle_clip(self, name: str) -> None:
        self.controller.play(None if name == self.clip and not self.paused else name)

    def toggle_pause(self) -> None:
        self.controller.preview.choose(self.clip, self.paused)

    def take_mesh(self, path: Path, options: ImportOptions) -> bool:
        self.controller.bind(path, options)
        return True

    def choose_mesh(self) -> None:
        creature_id = self.subjects()[0].id
        for path in prompts.mesh_to_open(self.page.window(), "Bind Mesh", self._host.settings):
            self._host.open(self.name, creature_id)
            self.take_mesh(path, ImportOptions())
