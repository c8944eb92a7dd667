"""Lists the floor, plinth, props and other separate pieces of a mesh, with a choice for each."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QLabel, QToolButton, QWidget

from beastwright.app.window.widgets.basic import ComboBox, ElidedLabel, label, stack
from beastwright.core.mesh_asset.scenery_choices import SceneryChoices, Treatment
from beastwright.core.scenery.piece import PieceSummary

_TREATMENTS: dict[Treatment, str] = {"unbound": "Leave unbound", "bound": "Part of the creature", "removed": "Remove"}
_TIP = (
    "An unbound piece stays still, and is exported as an object of its own. "
    "A removed one is neither shown nor exported, and can be brought back here."
)
_ONLY_ONE = "This is the only piece that is bound."


class _PieceRow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.picture, self.title, self.choice = QLabel(), ElidedLabel(), ComboBox("Piece", _TREATMENTS)
        beside, layout = QWidget(), QHBoxLayout(self)
        stack(beside, self.title, self.choice, spacing=2).setContentsMargins(0, 0, 0, 0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.picture)
        layout.addWidget(beside, 1, Qt.AlignmentFlag.AlignVCenter)

    def show_piece(self, piece: PieceSummary, treatment: Treatment, fixed: bool) -> None:
        height, width = piece.picture.shape[:2]
        image = QImage(piece.picture.tobytes(), width, height, QImage.Format.Format_RGBA8888)
        self.picture.setPixmap(QPixmap.fromImage(image))
        self.title.setText(piece.label)
        self.choice.setAccessibleName(piece.label)
        self.choice.select(treatment)
        self.choice.setEnabled(not fixed)
        self.choice.setToolTip(_ONLY_ONE if fixed else _TIP)


class SceneryList(QWidget):
    """The pieces that were taken for the animal are folded away, unless the artist has split them off."""

    chosen = Signal(SceneryChoices)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.rows: list[_PieceRow] = []
        self._pieces: Sequence[PieceSummary] = ()
        self._choices = SceneryChoices()
        self.more = QToolButton(autoRaise=True)
        self.more.setCheckable(True)
        self.more.setAccessibleName("The animal's own pieces")
        self.more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more.setToolTip("These were taken for part of the animal. Any of them can be left unbound too.")
        self.more.toggled.connect(self._refresh)
        self._column = stack(self, label("Scenery", "heading"), self.more, spacing=3)
        self._column.setContentsMargins(0, 0, 0, 0)
        self.hide()

    def show_pieces(self, pieces: Sequence[PieceSummary], choices: SceneryChoices) -> None:
        self._pieces, self._choices = pieces, choices
        while len(self.rows) < len(pieces):
            self._add_row(len(self.rows))
        self._refresh()

    def _add_row(self, index: int) -> None:
        self.rows.append(row := _PieceRow(self))
        row.choice.activated.connect(lambda: self._choose(self._pieces[index], row.choice.currentData()))
        self._column.insertWidget(self._column.indexOf(self.more), row)

    def _choose(self, piece: PieceSummary, treatment: Treatment) -> None:
        if treatment != self._choices.of(piece.number, piece.recognised):
            self._choices = self._choices.choosing(piece.number, treatment)
            self._refresh()
            self.chosen.emit(self._choices)

    def _refresh(self) -> None:
        treatments = [self._choices.of(piece.number, piece.recognised) for piece in self._pieces]
        folded = 0
        for row, piece, treatment in zip(self.rows, self._pieces, treatments, strict=False):
            animal = not piece.recognised and treatment == "bound"
            folded += animal
            row.show_piece(piece, treatment, fixed=treatment == "bound" and treatments.count("bound") == 1)
            row.setVisible(self.more.isChecked() or not animal)
        for row in self.rows[len(self._pieces) :]:
            row.hide()
        verb = "Hide" if self.more.isChecked() else "Show"
        self.more.setText(f"{verb} the creature's {folded} pieces" if folded > 1 else f"{verb} the creature's piece")
        self.more.setVisible(bool(folded))
        self.setVisible(bool(self._pieces))
