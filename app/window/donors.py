"""The dialog for taking a part from another creature, which is tried on as the artist browses."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from beastwright.app.window.designer import Designer
from beastwright.app.window.panels.pool import PoolPanel
from beastwright.app.window.studio import Studio
from beastwright.app.window.widgets import Line, stack
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.editing import Site

_Button = QDialogButtonBox.StandardButton
_TILE_WIDTH = 160


class DonorDialog(QDialog):
    def __init__(self, parent: QWidget, studio: Studio, designer: Designer, part: Site) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Take {part.title} From")
        self._designer, self._label = designer, f"Take {part.title}"
        shown = part.kind.key.partition(".segment")[0]  # the skin does not tell segments apart
        self.pool, self.note = PoolPanel(studio, [], _TILE_WIDTH, shown), Line("quiet")
        self.note.setText("Click a creature to try its part on.")
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        self.take = buttons.button(_Button.Ok)
        self.take.setText("Take")
        self.take.setEnabled(False)
        stack(self, self.pool, self.note, buttons, spacing=6, growing=self.pool)
        self.pool.list.setSelectionMode(self.pool.list.SelectionMode.SingleSelection)
        self.pool.list.selection_changed.connect(self._try_on)
        self.pool.list.opened.connect(self.take.click)
        self.pool.refresh()
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._finish)
        self.resize(370, min(800, parent.height() - 100))
        self.move(parent.geometry().right() - self.width(), parent.geometry().top() + 70)  # clear of the creature

    def _try_on(self) -> None:
        design = self._designer.design
        if design is None:
            return
        for donor in self.pool.list.selected():
            try:
                self._designer.try_out(design.with_part_of(donor.id), settled=True)
            except BeastwrightError as error:
                self._designer.refresh()
                self.note.setText(str(error))
                self.take.setEnabled(False)
            else:
                self.note.setText(f"From {donor.name}")
                self.take.setEnabled(True)

    def _finish(self, accepted: int) -> None:
        donors = self.pool.list.selected()
        if accepted and donors:
            self._designer.do(lambda design: design.commit(self._label, design.with_part_of(donors[0].id)))
        else:
            self._designer.refresh()
        self.deleteLater()
