"""The Design panel: the selected part's genes or, with none selected, the whole creature's traits."""

from collections.abc import Hashable, Iterator, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QScrollArea, QWidget

from beastwright.app.state.design_session import DesignSession
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.modes.design.part_panel import PartPanel, bound_control, layout_of
from beastwright.app.window.widgets.basic import ComboBox, button, menu_button, row, spread, stack, style_as_panel
from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.editing import PartCursor, nearest_cursor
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
        self.traits = {
            trait: bound_control(
                trait.gene, partial(_with_trait, trait), partial(_trait_of, trait), controller, self._content
            )
            for trait in TRAITS
        }
        self.parts = ComboBox("Part")
        self.parts.setToolTip("Every part of the creature. A click on the creature selects one too.")
        self.parts.activated.connect(self._choose_part)
        self.add = menu_button("Add", "Add a pair of limbs, or an ornament.", self._list_additions)
        self._column = stack(self._content, *self.traits.values(), spacing=3)
        self._column.setContentsMargins(0, 0, 4, 0)
        self._column.addSpacing(4)
        self._column.addStretch()
        self._area = QScrollArea(widgetResizable=True)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setWidget(self._content)
        stack(
            self,
            row(button(actions["outer_part"], icon_only=True), self.parts, spacing=3),
            spread(self.add, *(button(actions[key]) for key in ("reroll_part", "take_part", "remove_part"))),
            self._area,
            spread(button(actions["revert"]), button(actions["copy"])),
            spacing=6,
            growing=self._area,
        )
        controller.changed.connect(self._refresh)
        controller.tried.connect(self._show_values)
        controller.probed.connect(self._show_values)

    def _refresh(self) -> None:
        design = self._controller.design
        if design is None:
            return
        cursor = design.cursor
        self.parts.clear()
        for listed in _listed(cursor.lineage()[0], cursor):
            self.parts.addItem("    " * max(len(listed.lineage()) - 2, 0) + listed.title, listed.key)
        self.parts.setCurrentIndex(self.parts.findData(cursor.key))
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
        for trait, control in self.traits.items():
            value = None if design.selected else trait.of(design.root)
            control.setVisible(value is not None)
            if value is not None:
                control.show_value(value)
        if (cursor := nearest_cursor(design.root, design.selected)).key == design.selected:
            self.page.show_cursor(cursor)

    def _choose_part(self) -> None:
        self._controller.select(self.parts.currentData())

    def _list_additions(self, menu: QMenu) -> None:
        design = self._controller.design
        for cursor in _listed(design.cursor.lineage()[0], design.cursor) if design else ():
            kinds = [kind for kind in cursor.kind.parts if isinstance(kind.count, Gene) and kind.name != "segment"]
            if kinds and cursor.parent:
                menu.addSeparator()
            for kind in kinds:
                title = f"{kind.label} on {cursor.title.lower()}" if len(cursor.siblings) > 1 else kind.label
                menu.addAction(title, partial(self._add, cursor.key, kind)).setEnabled(cursor.has_room_for(kind))

    def _add(self, parent_key: str, kind: PartType) -> None:
        self._controller.do(lambda design: design.add(parent_key, kind))


def _listed(cursor: PartCursor, selected: PartCursor) -> Iterator[PartCursor]:
    """Yield every part, leaving out the segments that neither are nor carry the selection."""
    yield cursor
    for child in cursor.ranked_children():
        if child.kind.name != "segment" or f"{selected.key}.".startswith(f"{child.key}."):
            yield from _listed(child, selected)


def _trait_of(trait: Trait, cursor: PartCursor) -> float | None:
    return trait.of(cursor.lineage()[0].part)


def _with_trait(trait: Trait, design: DesignSession, value: float) -> Part:
    return trait.applied(design.stored, value)
