"""The export dialog's list of clips, which can be ticked by set or one by one."""

import html
from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea, QSizePolicy, QWidget

from beastwright.app.window.widgets.basic import check_box, label, literal, stack, style_as_panel
from beastwright.rig.motion.clip_catalogue import CLIP_SETS, GENERATED, OWN_SET, clip_title

_COLUMNS, _SET_COLUMNS = 2, 3
_LONGEST_TITLE = 24


def listed_title(clip: str) -> str:
    title = clip_title(clip)[:_LONGEST_TITLE]
    return title if clip in GENERATED else f"{title} (yours)"


class ClipChooser(QWidget):
    def __init__(self, clips: Sequence[str], parent: QWidget | None = None) -> None:
        """`clips` are one creature's. The generated clips that it lacks are listed last, for the other creatures."""
        super().__init__(parent)
        style_as_panel(self)
        self._lacking = [name for name in GENERATED if name not in clips]
        self.clips = {name: QCheckBox(literal(listed_title(name))) for name in (*clips, *self._lacking)}
        self._members: dict[str, Collection[str]] = dict(CLIP_SETS)
        if own := [name for name in clips if name not in GENERATED]:
            self._members[OWN_SET] = own
        self.everything = check_box("All", "Every generated clip, and your own clips and poses.")
        self.sets = {name: QCheckBox(name.capitalize()) for name in self._members}
        for name, box in self.sets.items():
            box.setToolTip(f"<p>{html.escape(', '.join(map(clip_title, self._members[name])))}</p>")
            box.clicked.connect(partial(self._tick_set, name))
        self._tick_all(True)
        self.everything.clicked.connect(self._tick_all)
        for box in self.clips.values():
            box.toggled.connect(self._untick_broken_sets)
        area, boxes, sets = QScrollArea(self, widgetResizable=True), QWidget(), QWidget(self)
        area.setWidget(boxes)
        _lay_out_in_columns(boxes, self.clips.values(), _COLUMNS)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        area.setMinimumWidth(boxes.sizeHint().width() + area.verticalScrollBar().sizeHint().width())
        _lay_out_in_columns(sets, [self.everything, *self.sets.values()], _SET_COLUMNS)
        stack(self, label("Sets of clips", "control"), sets, label("Clips", "heading"), area, spacing=6, growing=area)

    @property
    def chosen(self) -> list[str] | None:
        """This is None if every clip is ticked, so that each creature exports all of its own."""
        ticked = [name for name, box in self.clips.items() if box.isChecked()]
        return None if len(ticked) == len(self.clips) else ticked

    def show_lacking(self, shown: bool) -> None:
        for name in self._lacking:
            self.clips[name].setVisible(shown)

    def _tick_all(self, ticked: bool) -> None:
        self._show(self.clips if ticked else (), ())

    def _tick_set(self, name: str, _ticked: bool = False) -> None:
        """The first set to be ticked takes the place of All. A clip stays while any ticked set has it."""
        sets = [each for each, box in self.sets.items() if box.isChecked()]
        singles = set() if self.everything.isChecked() else self._ticked().difference(self._members[name])
        self._show(singles.union(*(self._members[each] for each in sets)), sets)

    def _show(self, clips: Collection[str], sets: Collection[str]) -> None:
        for name, box in self.clips.items():
            box.setChecked(name in clips)
        for name, box in self.sets.items():
            box.setChecked(name in sets)
        self.everything.setChecked(self.chosen is None and not sets)

    def _untick_broken_sets(self) -> None:
        for name, box in self.sets.items():
            box.setChecked(box.isChecked() and self._ticked().issuperset(self._members[name]))
        self.everything.setChecked(self.chosen is None)

    def _ticked(self) -> set[str]:
        return {name for name, box in self.clips.items() if box.isChecked()}


def _lay_out_in_columns(widget: QWidget, boxes: Collection[QCheckBox], columns: int) -> None:
    grid = QGridLayout(widget)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(4)
    for index, box in enumerate(boxes):
        grid.addWidget(box, *divmod(index, columns))
    grid.setRowStretch(grid.rowCount(), 1)
