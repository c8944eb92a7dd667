"""The dialog that copies poses and clips from another creature."""

from PySide6.QtWidgets import QWidget

from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.context import AppContext
from beastwright.app.window.dialogs.creature_chooser import CreatureChooser
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.core.errors import BeastwrightError
from beastwright.core.pool.catalog import Entry


class CopyAnimationDialog(CreatureChooser):
    def __init__(self, parent: QWidget, context: AppContext, controller: PoseController) -> None:
        super().__init__(parent, context, "Take Poses and Clips From", "Click a creature that has been posed.")
        self._controller, self._pool = controller, context.document.pool

    def offer(self, donor: Entry) -> str:
        animation = self._pool.creature(donor.id).animation
        if not animation or donor.id == self._controller.creature:
            raise BeastwrightError(f"{donor.name} has no poses or clips to give.")
        return ", ".join([*animation.clips, *animation.poses] or ["The pose that it is in"])

    def settle(self, donor: Entry | None) -> None:
        if donor:
            self._controller.do(PoseSession.take_from, donor.id)
