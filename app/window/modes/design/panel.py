"""The Design panel: the outliner, and the selected part's genes or, with none selected, the dials and traits."""

from collections.abc import Hashable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from beastwright.app.state.design_session import DesignSession
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.modes.design.dial_control import DialControl
from beastwright.app.window.modes.design.outliner import Outliner
from beastwright.app.window.modes.design.part_panel import PartPanel, bound_control, layout_of
from beastwright.app.window.widgets.basic import button, label, spread, stack, style_as_panel
from beastwright.core.genes.part import Part
from beastwright.core.genetics.attaching import can_split
from beastwright.core.genetics.dials import DIAL_GENE_OF, dial_of, with_dial
from beastwright.core.genetics.part_cursor import PartCursor, nearest_cursor
from beastwright.core.genetics.traits import TRAITS, Trait


class DesignPanel(QWidget):
    def __init__(self, controller: DesignController, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._controller = controller
        style_as_panel(self)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 44))
        self.page: PartPanel | None = None
        self._layout_shown: Hashable = None
        self._content = QWidget()
        self.dials = {
            name: bound_control(
                gene, partial(_with_dial, name), partial(_dial_of, name), controller, self._content, DialControl
            )
            for name, gene in DIAL_GENE_OF.items()
        }
        self._traits_heading = label("Traits", "heading")
        self.traits = {
            trait: bound_control(
                trait.gene, partial(_with_trait, trait), partial(_trait_of, trait), controller, self._content
            )
            for trait in TRAITS
        }
        self.outliner = Outliner(button(actions["outer_part"], icon_only=True))
        self.outliner.chosen.connect(controller.select)
        self.split = button(actions["split_part"])
        self._column = stack(
            self._content, self.split, *self.dials.values(), self._traits_heading, *self.traits.values(), spacing=3
        )
        self._column.setContentsMargins(0, 0, 4, 0)
        self._column.addSpacing(4)
        self._column.addStretch()
        self._area = QScrollArea(widgetResizable=True)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setWidget(self._content)
        lower, halves = QWidget(), QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        commands = (button(actions[f"{verb}_part"]) for verb in ("duplicate", "reroll", "take", "remove"))
        stack(lower, spread(*commands), self._area, spacing=6, growing=self._area).setContentsMargins(0, 0, 0, 0)
        halves.addWidget(self.outliner)
        halves.addWidget(lower)
        halves.setSizes([360, 640])
        stack(self, halves, spread(button(actions["revert"]), button(actions["copy"])), spacing=6, growing=halves)
        controller.changed.connect(self._refresh)
        controller.tried.connect(self._show_values)
        controller.probed.connect(self._show_values)

    def _refresh(self) -> None:
        design = self._controller.design
        if design is None:
            return
        cursor = design.cursor
        self.outliner.show_cursor(cursor, design.creature)
        self.split.setVisible(can_split(cursor))
        if self._layout_shown != layout_of(cursor):
            if self.page:
                self.page.hide()
                self.page.deleteLater()
            self.page, self._layout_shown = PartPanel(cursor, self._controller, self._content), layout_of(cursor)
            self._column.insertWidget(self._column.count() - 1, self.page)
            self._area.verticalScrollBar().setValue(0)
        self._show_values()

    def _show_values(self) -> None:
        design = self._controller.design
        if design is None or self.page is None:
            return
        self._traits_heading.setVisible(not design.selected)
        for name, control in self.dials.items():
            control.setVisible(not design.selected)
            control.show_value(dial_of(design.root, name))
        for trait, control in self.traits.items():
            value = None if design.selected else trait.of(design.root)
            control.setVisible(value is not None)
            if value is not None:
                control.show_value(value)
        if (cursor := nearest_cursor(design.root, design.selected)).key == design.selected:
            self.page.show_cursor(cursor)


def _dial_of(name: str, cursor: PartCursor) -> float:
    return dial_of(cursor.root, name)


def _with_dial(name: str, design: DesignSession, value: float) -> Part:
    return with_dial(design.stored, name, value)


def _trait_of(trait: Trait, cursor: PartCursor) -> float | None:
    return trait.of(cursor.root)


def _with_trait(trait: Trait, design: DesignSession, value: float) -> Part:
    return trait.applied(design.stored, value)
