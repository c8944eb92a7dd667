"""The bar that takes the timeline's place while a generated clip is previewed."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from beastwright.app.window.modes.pose.clip_preview import ClipPreview
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.modes.pose.library_menu import library_button
from beastwright.app.window.modes.pose.time_slider import TimeSlider
from beastwright.app.window.widgets.basic import ElidedLabel, button, push_button, row, stack, style_as_panel
from beastwright.core.animation import Clip
from beastwright.rig.motion.clip_catalogue import clip_title


class PreviewBar(QWidget):
    def __init__(self, controller: PoseController, preview: ClipPreview, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._preview, self._unkeyed = preview, Clip({})
        style_as_panel(self)
        self._title, self.time_slider = ElidedLabel("title"), TimeSlider()
        self.library = library_button(controller, preview)
        close = push_button("Close", "Go back to your own pose. (Esc)", preview.close)
        transport, take = button(actions["play_pause"], "flat", True), button(actions["take_frame"], "primary")
        bar = row(self._title, self.library, transport, take, close, spacing=3)
        stack(self, bar, self.time_slider, spacing=4).setContentsMargins(8, 7, 8, 7)
        self.time_slider.scrubbed.connect(preview.scrub)
        preview.changed.connect(self._refresh)
        preview.advanced.connect(self._show_frame)

    def _refresh(self) -> None:
        if motion := self._preview.motion:
            self._title.setText(clip_title(self._preview.name))
            self._unkeyed = Clip({}, motion.frames)
            self._show_frame()

    def _show_frame(self) -> None:
        self.time_slider.show_clip(self._unkeyed, int(self._preview.frame))
