"""A creature's picture, with a padlock beside it for each part and a line to that part."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from beastwright.app.window.context import AppContext
from beastwright.app.window.services.thumbnail_cache import SIZE, thumbnail_camera
from beastwright.app.window.widgets.basic import plain_tip
from beastwright.app.window.widgets.padlock import Padlock
from beastwright.app.window.widgets.theme import COLOURS
from beastwright.core.genetics.breeding.padlocks import TITLES
from beastwright.core.genetics.schema import CREATURE
from beastwright.core.vectors import length
from beastwright.viewer.scene.model import RenderModel

_GAP, _MARGIN, _BESIDE_TEXT = 1, 4, 24
_FEWEST_ROWS = 6
_COLUMN = 0.26  # of the card's width
_BELOW = ("coat", "size", "motion")  # These belong to no one place, so they go under the picture.
_FINENESS = 2  # The picture is this many times as large as a thumbnail.
_TYPE_SIZE = 0.88  # against the panel's


class LockCard(QWidget):
    toggled = Signal(str)

    def __init__(self, context: AppContext, creature: int) -> None:
        super().__init__()
        self._context, self._creature, self._name = context, creature, ""
        self.padlocks: dict[str, Padlock] = {}
        self.anchors: dict[str, QPointF] = {}
        """Each part's place in the picture is in fractions of its width and height."""
        self._measured: RenderModel | None = None
        font = self.font()
        font.setPointSizeF(_TYPE_SIZE * font.pointSizeF())
        self.setFont(font)
        context.thumbnails.drawn.connect(self._find_parts)

    def show_locks(self, name: str, locked: Mapping[str, bool], own: Sequence[str]) -> None:
        """`locked` has every padlock to show. One that is not `own` keeps children without that part."""
        self._name = name
        self.setAccessibleName(f"Locks of {name}")
        for key in self.padlocks.keys() - locked.keys():
            gone = self.padlocks.pop(key)
            gone.hide()
            gone.deleteLater()
        for key, is_locked in locked.items():
            title = TITLES[key] if key in own else f"No {TITLES[key].lower()}"
            if not (padlock := self.padlocks.get(key)):
                padlock = self.padlocks[key] = Padlock(title, self)
                padlock.clicked.connect(partial(self._toggle, key))
                padlock.noticed.connect(self.update)
                padlock.show()
            padlock.setText(title)
            padlock.setChecked(is_locked)
            padlock.setAccessibleName(f"Lock {title} to {name}")
            gets = f"exactly {name}'s {title.lower()}" if key in own else f"{title.lower()}, like {name}"
            padlock.setToolTip(plain_tip(f"While this is locked, every child has {gets}."))
        self.setFixedHeight(self._rows * self._row_height - _GAP)
        self._find_parts()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        box, outline = self._picture_box, QPainterPath()
        outline.addRoundedRect(box, 5, 5)
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillPath(outline, QColor(COLOURS["raised"]))
            if picture := self._context.thumbnails.get(self._context.key(self._creature), self._ratio):
                painter.setClipPath(outline)
                painter.drawPixmap(box, picture, QRectF(picture.rect()))
                painter.setClipping(False)
                for key in self.padlocks.keys() & self.anchors.keys():
                    self._draw_leader(painter, self.padlocks[key], self.anchors[key])
            painter.setPen(QColor(COLOURS["text"]))
            caption = box.adjusted(_MARGIN, 0, -_MARGIN, -1)
            name = self.fontMetrics().elidedText(self._name, Qt.TextElideMode.ElideRight, int(caption.width()))
            painter.drawText(caption, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, name)

    def _draw_leader(self, painter: QPainter, padlock: Padlock, anchor: QPointF) -> None:
        box, chip = self._picture_box, QRectF(padlock.geometry())
        start = QPointF(chip.right() if chip.left() < box.left() else chip.left(), chip.center().y())
        end = box.topLeft() + QPointF(anchor.x() * box.width(), anchor.y() * box.height())
        marked = padlock.isChecked() or padlock.has_attention
        colour = QColor(COLOURS["accent" if padlock.isChecked() else "text"])
        colour.setAlpha(255 if marked else 60)
        painter.setPen(QPen(colour, 1))
        painter.drawLine(start, end)
        colour.setAlpha(255 if marked else 170)
        painter.setBrush(colour)
        painter.drawEllipse(end, 1.5 + marked, 1.5 + marked)

    def _toggle(self, key: str) -> None:
        self.toggled.emit(key)

    @property
    def _ratio(self) -> float:
        return _FINENESS * self.devicePixelRatioF()

    @property
    def _rows(self) -> int:
        return max(-(-len(self.padlocks.keys() - _BELOW) // 2) + 1, _FEWEST_ROWS)

    @property
    def _row_height(self) -> int:
        return self.fontMetrics().height() + 3 + _GAP

    @property
    def _column_width(self) -> int:
        least, most = (
            self.fontMetrics().horizontalAdvance(text) + _BESIDE_TEXT for text in ("Mandible", "No throat sac")
        )
        return min(max(int(_COLUMN * self.width()), least), most)

    @property
    def _picture_box(self) -> QRectF:
        aspect, room = SIZE.width() / SIZE.height(), self.height() - self._row_height - _GAP
        width = min(self.width() - 2 * (self._column_width + _MARGIN), room * aspect)
        return QRectF((self.width() - width) / 2, (room - width / aspect) / 2, width, width / aspect)

    def _find_parts(self) -> None:
        model = self._context.models.get(self._context.key(self._creature))
        if model and model is not self._measured:
            self._measured, self.anchors = model, _anchors(model)
        self._arrange()
        self.update()

    def _arrange(self) -> None:
        """Each padlock goes on the side nearer to its part, and in the same order from top to bottom."""
        pointing = sorted(
            (key for key in self.padlocks if key in self.anchors and key not in _BELOW),
            key=lambda key: self.anchors[key].x(),
        )
        others = [key for key in self.padlocks if key not in self.anchors and key not in _BELOW]
        rows, count = self._rows - 1, sum(self.anchors[key].x() < 0.5 for key in pointing)
        count = min(max(count, len(pointing) - rows), rows)
        left, right = (
            sorted(keys, key=lambda key: self.anchors[key].y()) for keys in (pointing[:count], pointing[count:])
        )
        spare = max(-(-len(pointing + others) // 2) - len(left), 0)
        left, right = left + others[:spare], right + others[spare:]
        for keys, x in ((left, 0), (right, self.width() - self._column_width)):
            for row, key in enumerate(keys):
                self.padlocks[key].setGeometry(x, row * self._row_height, self._column_width, self._row_height - _GAP)
        below = [key for key in _BELOW if key in self.padlocks]
        widths = [self.fontMetrics().horizontalAdvance(self.padlocks[key].text()) + _BESIDE_TEXT for key in below]
        x = (self.width() - sum(widths)) // 2
        for key, width in zip(below, widths, strict=True):
            self.padlocks[key].setGeometry(x, rows * self._row_height, width - _GAP, self._row_height - _GAP)
            x += width


def _anchors(model: RenderModel) -> dict[str, QPointF]:
    """Find a point near the middle of each part, on the side that the thumbnail shows."""
    size = SIZE.width(), SIZE.height()
    camera = thumbnail_camera(model)
    pixels, nearness, parts = camera.pixels(model.points, size), model.points @ camera.axes[2], model.surface.parts
    indices, anchors = defaultdict[str, list[int]](list), {}
    for index, key in enumerate(model.parts):
        indices[_padlock_of(key)].append(index)
    for padlock, own in indices.items():
        if (on_part := np.isin(parts, own)).any():
            seen = pixels[on_part & (nearness >= np.median(nearness[on_part]))]
            anchors[padlock] = QPointF(*(seen[length(seen - seen.mean(axis=0)).argmin()] / size).tolist())
    return anchors


def _padlock_of(part_key: str) -> str:
    """Return the innermost padlock that covers a part with a key such as `leg.0.foot`."""
    kind, padlock = CREATURE, ""
    for name in part_key.split("."):
        kind = kind.child_types.get(name, kind)
        padlock = kind.key if kind.key in TITLES else padlock
    return padlock
