"""Dialogs that take something from another creature of the pool: a part, or its poses and clips."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from beastwright.app.state.pose_session import PoseSession
from beastwright.app.window.context import AppContext
from beastwright.app.window.docks.pool import PoolPanel
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.modes.pose.controller import PoseController
from beastwright.app.window.widgets.basic import ElidedLabel, stack
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.editing import PartCursor
from beastwright.core.pool.pool import Entry

_Button = QDialogButtonBox.StandardButton
_TILE_WIDTH = 160


class _CreatureChooser(QDialog):
    def __init__(self, parent: QWidget, context: AppContext, title: str, note: str, kind: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.pool, self.note = PoolPanel(context, tile_width=_TILE_WIDTH, kind=kind), ElidedLabel("quiet")
        self.note.setText(note)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.take = buttons.button(_Button.Ok)
        self.take.setText("Take")
        self.take.setEnabled(False)
        stack(self, self.pool, self.note, buttons, spacing=6, growing=self.pool)
        self.pool.list.setSelectionMode(self.pool.list.SelectionMode.SingleSelection)
        self.pool.list.selection_changed.connect(self._follow_selection)
        self.pool.list.opened.connect(self.take.click)
        self.pool.refresh()
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._finish)
        self.resize(370, min(800, parent.height() - 100))
        self.move(parent.geometry().right() - self.width(), parent.geometry().top() + 70)  # clear of the creature

    def offer(self, donor: Entry) -> str:
        """What it has to give. Raises if that is nothing."""
        raise NotImplementedError

    def settle(self, donor: Entry | None) -> None:
        """Take from a creature or, with None, from nobody."""
        raise NotImplementedError

    def _follow_selection(self) -> None:
        for donor in self.pool.list.selected():
            try:
                self.note.setText(self.offer(donor))
                self.take.setEnabled(True)
            except BeastwrightError as error:
                self.settle(None)
                self.note.setText(str(error))
                self.take.setEnabled(False)

    def _finish(self, accepted: int) -> None:
        donors = self.pool.list.selected()
        self.settle(donors[0] if accepted and donors else None)
        self.deleteLater()


class CopyPartDialog(_CreatureChooser):
    """Tries each creature's part on in the viewport."""

    def __init__(
        self, parent: QWidget, context: AppContext, design_controller: DesignController, part: PartCursor
    ) -> None:
        shown = part.kind.key.partition(".segment")[0]  # the skin does not tell segments apart
        super().__init__(parent, context, f"Take {part.title} From", "Click a creature to try its part on.", shown)
        self._design_controller, self._label = design_controller, f"Take {part.title}"

    def offer(self, donor: Entry) -> str:
        if self._design_controller.design:
            self._design_controller.try_out(self._design_controller.design.with_part_of(donor.id), settled=True)
        return f"From {donor.name}"

    def settle(self, donor: Entry | None) -> None:
        if donor:
            self._design_controller.do(lambda design: design.commit(self._label, design.with_part_of(donor.id)))
        else:
            self._design_controller.refresh()


class CopyAnimationDialog(_CreatureChooser):
    def __init__(self, parent: QWidget, context: AppContext, pose_controller: PoseController) -> None:
        super().__init__(parent, context, "Take Poses and Clips From", "Click a creature that has been posed.")
        self._pose_controller, self._pool = pose_controller, context.document.pool

    def offer(self, donor: Entry) -> str:
        animation = self._pool.creature(donor.id).animation
        if not animation or donor.id == self._pose_controller.creature:
            raise BeastwrightError(f"{donor.name} has no poses or clips to give.")
        return ", ".join([*animation.clips, *animation.poses] or ["The pose that it is in"])

    def settle(self, donor: Entry | None) -> None:
        if donor:
            self._pose_controller.do(PoseSession.take_from, donor.id)
