"""The layout of the Physics view, and the bar under its viewport."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from beastwright.app.window.modes.physics.controller import PhysicsController
from beastwright.app.window.modes.physics.panel import PhysicsPanel
from beastwright.app.window.widgets.basic import ElidedLabel, button, check_box, label, lay_out_page, row
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.core.animation import FRAME_RATE
from beastwright.rig.physics.options import LIMITS
from beastwright.viewer.widgets.physics_viewport import PhysicsViewport

_CLOCK_FRAMES = 6  # The clock skips frames, because each update has a software driver redraw the whole window.


class PhysicsPage(QWidget):
    def __init__(
        self, controller: PhysicsController, viewport: PhysicsViewport, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._controller, self._viewport = controller, viewport
        self.panel, self.state = PhysicsPanel(controller), ElidedLabel("quiet")
        self.seconds = NumberField(*LIMITS["seconds"], 0.5, 1, " s")
        self.seconds.setAccessibleName("Length")
        self.seconds.setToolTip("Of the bake. If you pull the creature about, it runs this long after your last pull.")
        self.loop = check_box("Loop", "Bake one seamless cycle of the clip.")
        self._length = row(label("Length", "quiet"), self.seconds, spacing=6)
        transport = button(actions["pause"], icon_only=True), button(actions["restart"])
        line = row(*transport, self.state, self.loop, self._length, button(actions["bake"], "primary"), spacing=4)
        lay_out_page(self, self.panel, viewport, line)
        self.seconds.edited.connect(lambda seconds: controller.set_bake_options(seconds=seconds))
        self.loop.clicked.connect(lambda loop: controller.set_bake_options(loop=loop))
        controller.changed.connect(self._refresh)
        controller.advanced.connect(self._show_time)

    def _refresh(self) -> None:
        controller = self._controller
        self.loop.setVisible(controller.can_loop)
        self.loop.setChecked(controller.options.loop)
        self._length.setEnabled(not (controller.can_loop and controller.options.loop))
        self.seconds.show_value(controller.options.seconds)
        self._show_time()

    def _show_time(self) -> None:
        controller, snapshot = self._controller, self._viewport.snapshot
        if controller.problem or not (snapshot and controller.layout):
            self.state.setText("Stopped" if controller.problem else "Starting…")
        elif controller.stuck:
            self.state.setText("The simulation is not answering. Restart stops it.")
        else:
            self.state.setText(
                f"{snapshot.frame // _CLOCK_FRAMES * _CLOCK_FRAMES / FRAME_RATE:.1f} s · {snapshot.state}"
            )
