"""The ranked list of candidates, each with a bar of its verdicts."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelectionModel, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from beastwright.app.window.widgets.creature_list import Index
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.rating.results import CandidateResult

VERDICT_COLOURS = ("#eb7a70", "#8d94a1", "#6fcf97")
_HEIGHT, _STILL, _BAR = 66, (80, 60), 16


class _RankingDelegate(QStyledItemDelegate):
    def __init__(self, ranking: "RankingList") -> None:
        super().__init__(ranking)
        self._ranking = ranking

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        result, box = self._ranking.results[index.row()], QRectF(option.rect).adjusted(0, 1, -4, -1)
        left, right = Qt.AlignmentFlag.AlignVCenter, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillPath(_rounded(box), QColor(COLOURS["hover"]))
        painter.setPen(QColor(COLOURS["quiet"]))
        painter.drawText(QRectF(box.x(), box.y(), 26, box.height()), right, str(index.row() + 1))
        frame = QRectF(box.x() + 34, box.y() + 2, *_STILL)
        painter.fillPath(_rounded(frame), QColor(COLOURS["raised"]))
        if still := self._ranking.stills.get(result.candidate):
            painter.drawPixmap(frame, still, QRectF(still.rect()))
        line = QRectF(frame.right() + 12, box.y() + 8, box.right() - frame.right() - 22, 22)
        facts = "1 rating" if result.count == 1 else f"{result.count:,} ratings"
        if self._ranking.mixed:
            facts = f"generation {result.number} · {facts}"
        painter.drawText(line.adjusted(0, 0, -44, 0), right, facts)
        name_width = int(line.width()) - 120 - option.fontMetrics.horizontalAdvance(facts)
        name = option.fontMetrics.elidedText(result.name, Qt.TextElideMode.ElideRight, name_width)
        if result.candidate in self._ranking.winners:
            painter.setPen(QColor(COLOURS["accent"]))
            painter.drawText(line.adjusted(option.fontMetrics.horizontalAdvance(name) + 10, 0, 0, 0), left, "winner")
        painter.setPen(QColor(COLOURS["text"]))
        painter.drawText(line, left, name)
        self._bar(painter, result, QRectF(line.x(), line.bottom() + 6, line.width(), _BAR))
        bold = painter.font()
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(QColor(COLOURS["text"]))
        painter.drawText(line, right, "–" if result.mean is None else f"{result.mean:.1f}")
        painter.restore()

    def _bar(self, painter: QPainter, result: CandidateResult, box: QRectF) -> None:
        painter.fillRect(box, QColor(COLOURS["field"]))
        painter.setPen(QColor(COLOURS["window"]))
        start = box.x()
        for fraction, colour in zip(result.verdict_fractions, VERDICT_COLOURS, strict=True):
            piece = QRectF(start, box.y(), fraction * box.width(), box.height())
            painter.fillRect(piece, QColor(colour))
            if piece.width() > 38:
                painter.drawText(piece, Qt.AlignmentFlag.AlignCenter, f"{fraction:.0%}")
            start = piece.right()


def _rounded(box: QRectF) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(box, 5, 5)
    return path


class RankingList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.results: Sequence[CandidateResult] = ()
        self.winners: set[int] = set()
        self.stills: dict[int, QPixmap] = {}
        self.mixed = False
        """It is true when the candidates are of several generations."""
        self.setItemDelegate(_RankingDelegate(self))
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Ranking")

    def selected(self) -> list[CandidateResult]:
        return [self.results[row] for row in sorted(index.row() for index in self.selectedIndexes())]

    def show_results(self, results: Sequence[CandidateResult]) -> None:
        """The selection stays on the same creatures when their order changes."""
        selected, rows = {result.candidate for result in self.selected()}, self.selectionModel()
        self.blockSignals(True)
        while self.count() > len(results):
            self.takeItem(self.count() - 1)
        self.results = results
        for row, result in enumerate(results):
            if row == self.count():
                self.addItem(QListWidgetItem())
            score = "not rated" if result.mean is None else f"{result.mean:.1f} from {result.count:,} ratings"
            self.item(row).setText(result.name)
            self.item(row).setData(Qt.ItemDataRole.AccessibleTextRole, f"{result.name}, {score}")
            flag = QItemSelectionModel.SelectionFlag
            rows.select(self.model().index(row, 0), flag.Select if result.candidate in selected else flag.Deselect)
        self.blockSignals(False)
        self.viewport().update()
