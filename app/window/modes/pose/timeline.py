"""The bar under the Pose view: the clips, the transport and the keys."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.modes.pose.clip_preview import ClipPreview
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.modes.pose.library_menu import add_clip_menus, library_button
from beastwright.app.window.modes.pose.time_slider import TimeSlider
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import ComboBox, button, check_box, menu_button, row, stack, style_as_panel
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.core.animation import FRAME_RATE, MAX_FRAMES


class Timeline(QWidget):
    def __init__(self, controller: PoseController, preview: ClipPreview, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._controller, self._actions = controller, actions
        style_as_panel(self)
        self.clips, self.time_slider = ComboBox("Clip"), TimeSlider()
        self.clips.setMinimumWidth(self.fontMetrics().horizontalAdvance("Walk") + 32)
        self.clips.setToolTip("With a clip open, every change is a key at the playhead.")
        self.more = menu_button("Clip", "Add, rename or delete clips.", self._list_commands)
        self.length = NumberField(1, MAX_FRAMES, 1, 0, " f")
        self.length.setFixedWidth(self.fontMetrics().horizontalAdvance("0000 f") + 14)
        self.length.setAccessibleName("Length in frames")
        self.length.setToolTip(f"The clip's length, at {FRAME_RATE} frames a second.")
        self.loop = check_box("Loop", "Run from the last key back into the first.")
        self.every_key = check_box(
            "All keys", "Make each change to every key at once, as to raise the head of a whole walk."
        )
        self.every_key.clicked.connect(self._set_every_key)
        self.library = library_button(controller, preview)
        transport = (button(actions[key], "flat", True) for key in ("previous_key", "play_pause", "next_key"))
        keys = button(actions["key"]), button(actions["delete_key"], icon_only=True)
        self._settings = row(self.length, self.loop, self.every_key, spacing=3)
        bar = row(self.clips, self.more, self.library, row(*transport, spacing=0), *keys, self._settings, spacing=3)
        stack(self, bar, self.time_slider, spacing=4).setContentsMargins(8, 7, 8, 7)
        self.clips.activated.connect(self._open)
        self.length.edited.connect(self._set_length)
        self.loop.clicked.connect(self._set_loop)
        self.time_slider.scrubbed.connect(controller.scrub)
        self.time_slider.released.connect(controller.keep)
        self.time_slider.key_dragged.connect(self._move_key)
        self.time_slider.menu_wanted.connect(self._key_menu)
        for signal in (controller.opened, controller.changed):
            signal.connect(self._refresh)
        controller.shown.connect(self._show_frame)

    def _refresh(self) -> None:
        pose_session = self._controller.pose_session
        names = list(pose_session.animation.clips) if pose_session else []
        clip = pose_session.clip if pose_session else None
        self.setEnabled(pose_session is not None)
        self.time_slider.placeholder = ("Choose a clip above, or press" if names else "Press") + " Key to start a clip."
        self.time_slider.update()
        self.clips.set_items({None: "No clip"} | {name: name for name in names})
        self.clips.select(pose_session.clip_name if pose_session else None)
        self._settings.setEnabled(clip is not None)
        self.length.show_value(clip.frames if clip else self.time_slider.frames)
        self.every_key.setChecked(bool(pose_session and pose_session.every_key))
        self.loop.setChecked(bool(clip and clip.loop))
        self._show_frame()

    def _show_frame(self) -> None:
        pose_session = self._controller.pose_session
        self.time_slider.show_clip(*((pose_session.clip, pose_session.frame) if pose_session else (None, 0)))

    def _open(self) -> None:
        self._controller.navigate(PoseSession.open_clip, self.clips.currentData())

    def _set_length(self, frames: float) -> None:
        self._controller.do(PoseSession.set_length, round(frames))
        if round(frames) < self.time_slider.frames:
            self._controller.announce("A clip cannot end before its last key. Move or delete that key first.")

    def _set_loop(self, loop: bool) -> None:
        self._controller.do(PoseSession.set_loop, loop)

    def _set_every_key(self, every: bool) -> None:
        if self._controller.pose_session:
            self._controller.pose_session.every_key = every

    def _move_key(self, start: int, end: int, copying: bool) -> None:
        replacing = self.time_slider.clip and end in self.time_slider.clip.keys
        self._controller.do(PoseSession.move_key, start, end, copying)
        if replacing:
            self._controller.announce(f"Replaced the key at frame {end}. Ctrl+Z brings it back.")

    def _rename(self) -> None:
        self._controller.do(lambda pose_session: prompts.rename(self, pose_session.clip_name, pose_session.rename_clip))

    def _list_commands(self, menu: QMenu) -> None:
        do, has_clip = self._controller.do, bool(self.time_slider.clip)
        menu.addAction("New Clip", lambda: do(PoseSession.new_clip))
        generated, model = menu.addMenu("From Generated Clip"), self._controller.model
        if model and model.clip_generator:
            add_clip_menus(generated, model.clip_generator.clips, self._controller.bake)
        menu.addAction("Duplicate", lambda: do(PoseSession.duplicate_clip)).setEnabled(has_clip)
        menu.addAction("Rename…", self._rename).setEnabled(has_clip)
        menu.addAction("Delete Clip", lambda: do(PoseSession.delete_clip)).setEnabled(has_clip)
        menu.addSeparator()
        menu.addAction(self._actions["take_poses"])

    def _key_menu(self, where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self._actions[key] for key in ("key", "delete_key", "copy_pose", "paste_pose", "flip")])
        menu.popup(where)
