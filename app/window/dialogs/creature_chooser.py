"""The base of the dialogs that copy something from another creature of the pool."""

from PySide6.QtWidgets import QDialog, QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.docks.pool import PoolPanel
from beastwright.app.window.widgets.basic import ElidedLabel, dialog_buttons, stack, style_as_panel
from beastwright.core.errors import BeastwrightError
from beastwright.core.pool.catalog import Entry

_TILE_WIDTH = 160


class CreatureChooser(QDialog):
    def __init__(self, parent: QWidget, context: AppContext, title: str, note: str, kind: str = "") -> None:
        super().__init__(parent)
        style_as_panel(self)
        self.setWindowTitle(title)
        self.pool, self.note = PoolPanel(context, tile_width=_TILE_WIDTH, kind=kind), ElidedLabel("quiet")
        self.note.setText(note)
        buttons, self.take = dialog_buttons(self, "Take")
        self.take.setEnabled(False)
        stack(self, self.pool, self.note, buttons, spacing=6, growing=self.pool)
        self.pool.list.setSelectionMode(self.pool.list.SelectionMode.SingleSelection)
        self.pool.list.selection_changed.connect(self._follow_selection)
        self.pool.list.opened.connect(self.take.click)
        self.pool.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self.pool.refresh()
        self.finished.connect(self._finish)
        self.resize(370, min(800, parent.height() - 100))
        self.move(parent.geometry().right() - self.width(), parent.geometry().top() + 70)  # This clears the creature.

    def offer(self, donor: Entry) -> str:
        """Describe what the creature has to give, or raise if it has nothing."""
        raise NotImplementedError

    def settle(self, donor: Entry | None) -> None:
        """Copy from `donor`. None means that the dialog was cancelled."""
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
