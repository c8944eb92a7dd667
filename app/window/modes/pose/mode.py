"""The pose mode and its commands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from beastwright.app.window.actions import Command
from beastwright.app.window.modes.base import ModeHost
from beastwright.app.window.modes.controlled import ControlledMode
from beastwright.app.window.services.model_cache import ModelKey
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.theme import icon
from beastwright.core.animation import Pose
from beastwright.rig.motion.clip_catalogue import STOCK_POSES
from beastwright.viewer.scene.model import RenderModel

if TYPE_CHECKING:
    from beastwright.app.state.pose_session import PoseSession
    from beastwright.app.window.modes.pose.controller import PoseController
    from beastwright.viewer.widgets.pose_viewport import PoseViewport


def _stock_pose_command(name: str) -> Command["PoseMode"]:
    return Command(
        f"stock_{name}",
        "&Pose",
        name.capitalize(),
        (),
        "Take on this stock pose, in the Pose view",
        lambda m: m.apply_stock_pose(name),
        lambda m: m.session,
        submenu="Stock Poses",
    )


class PoseMode(ControlledMode):
    name = "pose"
    has_selection = True
    viewport: "PoseViewport"
    controller: "PoseController"

    def __init__(self, host: ModeHost) -> None:
        from beastwright.app.window.modes.pose.clip_preview import ClipPreview
        from beastwright.app.window.modes.pose.controller import PoseController
        from beastwright.app.window.modes.pose.panel import PosePanel
        from beastwright.app.window.modes.pose.preview_bar import PreviewBar
        from beastwright.app.window.modes.pose.timeline import Timeline
        from beastwright.viewer.widgets.pose_viewport import PoseViewport

        super().__init__(host)
        self.page, self.viewport = QWidget(), PoseViewport()
        self.controller = PoseController(self._context, self.viewport)
        self.panel, self.preview = PosePanel(self.controller, host.commands), ClipPreview(self.controller)
        self.timeline = Timeline(self.controller, self.preview, host.commands)
        self.preview_bar = PreviewBar(self.controller, self.preview, host.commands)
        self._bars = QStackedWidget()
        for bar in (self.timeline, self.preview_bar):
            self._bars.addWidget(bar)
        layout = QGridLayout(self.page)
        layout.setSpacing(5)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.panel, 0, 0)
        layout.addWidget(self.viewport, 0, 1)
        layout.addWidget(self._bars, 1, 0, 1, 2)
        layout.setRowStretch(0, 1)
        for signal in (self.controller.changed, self.preview.changed):
            signal.connect(self._show_bar)

    @staticmethod
    def commands() -> Sequence[Command["PoseMode"]]:
        return (
            PoseMode.toggle_command("&Pose", "Pose Creature", "A", "Pose and animate the selected creature"),
            *map(_stock_pose_command, STOCK_POSES),
            Command("mirror", "&Pose", "Mirror Edits", ("X",), "Do to the other side whatever is done to one",
                    lambda m: m.controller.toggle_mirror(), lambda m: m.session, lambda m: m.controller.mirror,
                    "Mirror", starts_group=True),
            Command("flip", "&Pose", "Flip Pose", ("Shift+X",), "Swap left and right",
                    lambda m: m.controller.flip(), lambda m: m.session, short_title="Flip"),
            Command("snap", "&Pose", "Switch IK and FK", ("I",), "Switch the selected limb without moving it",
                    lambda m: m.controller.snap(m.controller.chain or ""), lambda m: m.limb_selected),
            Command("reset", "&Pose", "Reset Handle", ("Backspace",), "Put the selected handle back",
                    lambda m: m.controller.reset_selected(), lambda m: m.handle_selected),
            Command("reset_all", "&Pose", "Reset All", ("Shift+Backspace",), "Put every control back",
                    lambda m: m.controller.reset_all(), lambda m: m.session, short_title="Reset all"),
            Command("copy_pose", "&Pose", "Copy Pose", ("Ctrl+C",), "Copy the pose, for another frame or creature",
                    lambda m: m.controller.copy(), lambda m: m.session, short_title="Copy", starts_group=True),
            Command("paste_pose", "&Pose", "Paste Pose", ("Ctrl+V",), "Take on the pose that was copied",
                    lambda m: m.controller.paste(), lambda m: m.session, short_title="Paste"),
            Command("paste_limb", "&Pose", "Paste on Selected Limb", ("Ctrl+Shift+V",),
                    "Take on only that part of the pose", lambda m: m.controller.paste(only_selected=True),
                    lambda m: m.handle_selected),
            Command("save_pose", "&Pose", "Save Pose…", ("Ctrl+S",), "Keep this pose under a name",
                    lambda m: m.save_pose(), lambda m: m.session, short_title="Save pose…"),
            Command("take_poses", "&Pose", "Take Poses and Clips From…", (), "Use another creature's poses and clips",
                    lambda m: m.take_poses(), lambda m: m.session),
            Command("take_frame", "&Pose", "Use Previewed Frame", (), "Take this frame as the pose",
                    lambda m: m.preview.take_frame(), lambda m: m.preview.motion, short_title="Use as pose"),
            Command("key", "&Pose", "Add Key", ("K",), "Key this pose at the playhead, starting a clip if none is open",
                    lambda m: m.controller.do(lambda session: session.key()), lambda m: m.session,
                    short_title="Key", icon="key", starts_group=True),
            Command("delete_key", "&Pose", "Delete Key", ("Shift+K",), "Delete the key at the playhead",
                    lambda m: m.delete_selected(), lambda m: m.can_delete_key, icon="close"),
            Command("previous_key", "&Pose", "Previous Key", (",",), "Go to the key before",
                    lambda m: m.step_to_key(-1), lambda m: m.clip_open,
                    icon="previous_key"),
            Command("next_key", "&Pose", "Next Key", (".",), "Go to the key after",
                    lambda m: m.step_to_key(1), lambda m: m.clip_open,
                    icon="next_key"),
        )  # fmt: skip

    @property
    def session(self) -> "PoseSession | None":
        """The commands that edit have none while a preview hides the artist's own pose."""
        return None if self.preview.motion else self.controller.pose_session

    @property
    def clip_open(self) -> bool:
        return bool(self.session and self.session.clip)

    @property
    def handle_selected(self) -> bool:
        return bool(self.session and self.viewport.selected)

    @property
    def limb_selected(self) -> bool:
        return self.session is not None and self.controller.chain in self.session.rig.limbs

    @property
    def can_delete_key(self) -> bool:
        session = self.session
        return bool(session and session.clip and session.frame in session.clip.keys and len(session.clip.keys) > 1)

    def enter(self, creature_ids: Sequence[int], clip: str | None) -> None:
        if clip is not None:
            self.controller.open_at(creature_ids[0], clip)
        super().enter(creature_ids, clip)

    def show_models(self) -> None:
        self.controller.show_model(self._best_model())

    def hint(self) -> str:
        if self.preview.motion:
            return "This is a preview: your pose and keys are unchanged. Space pauses, and Esc closes it."
        if self.clip_open:
            return "Choose a frame and pose: each change is a key. Drag keys to retime them. Space plays."
        if self.handle_selected:
            return "Drag the handle, an arrow or a ring. Backspace resets it, X mirrors edits, and K starts a clip."
        return "Drag a handle, or click a limb for its finer ones. Poses are kept; Ctrl+Z takes a change back."

    def _count(self, model: RenderModel) -> str:
        return f"{len(model.rig.controls):,} controls" if model.rig else super()._count(model)

    def _model_key(self, creature_id: int, draft: bool) -> ModelKey:
        return self._context.key(creature_id, draft, rigged=draft)

    def cancel_drag(self) -> bool:
        return self.preview.close() or self.controller.cancel()

    def delete_selected(self) -> None:
        if self.session:
            self.controller.do(lambda session: session.delete_key())

    def step_to_key(self, step: int) -> None:
        from beastwright.app.state.pose_session import PoseSession

        self.controller.navigate(PoseSession.step_to_key, step)

    def poses(self) -> dict[int, Pose]:
        from beastwright.rig.animation.poses import to_pose

        session = self.controller.pose_session
        return {session.creature: to_pose(session.rig, session.values)} if session else {}

    @property
    def space_plays(self) -> bool:
        return self.clip_open or self.preview.motion is not None

    def toggle_pause(self) -> None:
        (self.preview if self.preview.motion else self.controller).toggle_play()

    def _show_bar(self) -> None:
        self._bars.setCurrentWidget(self.preview_bar if self.preview.motion else self.timeline)
        playing = self.controller.playing or self.preview.playing
        self._host.commands["play_pause"].setIcon(icon("pause" if playing else "play"))
        self.changed.emit()

    def apply_stock_pose(self, name: str) -> None:
        from beastwright.app.window.modes.pose.library_menu import apply_stock_pose

        apply_stock_pose(self.controller, name)

    def save_pose(self) -> None:
        from beastwright.app.state.pose_session import free_name

        def ask(session: "PoseSession") -> None:
            name = free_name("Pose", session.animation.poses)
            prompts.rename(self.page.window(), name, session.save_pose, "Save Pose")

        self.controller.do(ask)

    def take_poses(self) -> None:
        from beastwright.app.window.modes.pose.copy_animation_dialog import CopyAnimationDialog

        CopyAnimationDialog(self.page.window(), self._context, self.controller).open()
