"""The bar under the large viewport: the clips, the speed and the ground. It also shows the footfall chart."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from beastwright.app.window.modes.playback.controller import PlaybackController
from beastwright.app.window.services.module_loading import once_loaded
from beastwright.app.window.widgets.basic import (
    ComboBox,
    ElidedLabel,
    button,
    check_box,
    label,
    row,
    stack,
    style_as_panel,
)
from beastwright.app.window.widgets.sliders import Slider
from beastwright.rig.motion.clip_generator import FROUDE_RANGE

if TYPE_CHECKING:
    from beastwright.app.window.modes.playback.footfall_chart import FootfallChart


class PlaybackBar(QWidget):
    def __init__(self, controller: PlaybackController, actions: Mapping[str, QAction], viewport: QWidget) -> None:
        super().__init__()
        self._controller, self._viewport = controller, viewport
        style_as_panel(self)
        self.clips = ComboBox("Clip", tip="Its generated clips, and then those that you have keyed.")
        self.gaits = ComboBox("Gait", tip="The speed chooses a gait, unless you choose one.")
        self.speed = Slider(math.sqrt(FROUDE_RANGE[0]), math.sqrt(FROUDE_RANGE[1]), 0.01, 1)
        self.speed.setToolTip("One speed sets the gait, the stride and the cadence.")
        self.speed.setAccessibleName("Speed")
        self.pace = label(name="quiet")
        self.pace.setFixedWidth(self.fontMetrics().horizontalAdvance("00.0 m/s") + 4)
        self.rough = check_box("Rough floor", "Go over uneven ground.")
        self.circling = check_box("Circle", "Go along a curved path.")
        self.following = check_box("Follow pointer", "It follows the pointer with its head and eyes.")
        self.chart: FootfallChart | None = None
        self._charted: object = None
        for choices in (self.clips, self.gaits):
            choices.setFixedWidth(self.fontMetrics().horizontalAdvance("Look around") + 44)
        self._course = row(self.rough, self.circling, spacing=8)
        choosing = row(
            self.clips,
            *(button(actions[key], icon_only=key == "pause") for key in ("pause", "edit_clip", "physics")),
            ElidedLabel(),
            self._course,
        )
        column = stack(
            self,
            choosing,
            row(label("Speed", "quiet"), self.speed, self.pace, self.gaits, self.following, spacing=8),
            spacing=6,
        )
        column.setContentsMargins(8, 7, 8, 7)
        self.clips.activated.connect(self._choose)
        self.gaits.activated.connect(self._adjust)
        self.speed.moved.connect(self._set_speed)
        for box in (self.rough, self.circling):
            box.clicked.connect(self._adjust)
        self.following.toggled.connect(controller.follower.set_enabled)
        controller.changed.connect(self._refresh)
        controller.advanced.connect(self._show_playhead)

    def _refresh(self) -> None:
        controller, settings = self._controller, self._controller.settings
        clip_library, playback = controller.clip_library, controller.playback
        self.setEnabled(clip_library is not None)
        if clip_library is None:
            self.pace.clear()
            self.gaits.clear()
            if self.chart:
                self.chart.hide()
            return
        clip_generator, motion = clip_library.clip_generator, playback.motion if playback else None
        self.clips.set_items({None: "At rest"} | clip_library.titles())
        self.clips.select(controller.name)
        chosen = f"Auto: {motion.title}" if motion and settings.travels and not settings.gait else "Auto"
        self.gaits.set_items({None: chosen} | {name: name.title() for name in clip_generator.gaits})
        self.gaits.select(settings.gait)
        self.gaits.setEnabled(settings.travels and bool(clip_generator.gaits))
        self._course.setEnabled(motion is not None)
        self.circling.setEnabled(bool(motion and motion.speed))
        self.pace.setText(f"{motion.speed:.{1 + (motion.speed < 1)}f} m/s" if motion and motion.speed else "")
        if not self.speed.held:
            self.speed.values = [
                math.sqrt(clip_generator.metrics.froude(motion.speed)) if motion and settings.travels else 0
            ]
        self.speed.update()
        if self.chart:
            self._show_chart()
        elif playback and playback.legs:
            once_loaded(controller.context.jobs, f"{__package__}.footfall_chart", self._add_chart)

    def _add_chart(self) -> None:
        from beastwright.app.window.modes.playback.footfall_chart import FootfallChart

        if self.chart is None:
            self.chart = FootfallChart(self._viewport)
            self.chart.scrubbed.connect(self._controller.scrub)
        self._show_chart()

    def _show_chart(self) -> None:
        playback = self._controller.playback
        assert self.chart
        if playback and playback.legs and self._charted is not playback:
            self._charted = playback
            self.chart.show_legs(playback.legs, playback)
        self.chart.setVisible(bool(playback and playback.legs))
        self._show_playhead()

    def _show_playhead(self) -> None:
        if self.chart and self._controller.playback:
            self.chart.show_playhead(self._controller.playback.fraction)

    def _choose(self) -> None:
        self._controller.choose(self.clips.currentData())

    def _adjust(self) -> None:
        self._controller.adjust(
            gait=self.gaits.currentData(), rough=self.rough.isChecked(), circling=self.circling.isChecked()
        )

    def _set_speed(self) -> None:
        self._controller.set_speed(self.speed.values[0] ** 2)
