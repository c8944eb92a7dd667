"""The selected part's genes: its symmetry, its shape, its own colour and its attachment."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QWidget

from beastwright.app.state.design_session import DesignSession
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.widgets.basic import check_box, chip_button, label, mark_current, push_button, spread, stack
from beastwright.app.window.widgets.colour_control import ColourControl
from beastwright.app.window.widgets.gene_controls import COLOUR_GENES, GeneControl, colour_of
from beastwright.core.anatomy.dials.expression import size_factor, true_size
from beastwright.core.anatomy.parts.colour import COLOUR
from beastwright.core.anatomy.symmetry import symmetry_of
from beastwright.core.genes.builders import ASYMMETRY, SYMMETRY
from beastwright.core.genes.gene import ATTACHMENT, Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics import editing
from beastwright.core.genetics.attaching import Symmetry, with_symmetry
from beastwright.core.genetics.dials import DIALS
from beastwright.core.genetics.part_cursor import PartCursor, cursor_at
from beastwright.core.genetics.schema import GENES

Edit = Callable[[DesignSession, float], Part]
Read = Callable[[PartCursor], float | None]
"""It reads a control's value from a version of the selected part."""
_SWATCH = QSize(16, 16)
_SIZE = GENES["size"]


def bound_control(
    gene: Gene,
    edit: Edit,
    read: Read,
    controller: DesignController,
    parent: QWidget,
    control_type: type[GeneControl] = GeneControl,
) -> GeneControl:
    """A drag shows what `edit` makes of each value, and letting go keeps it."""

    def earlier() -> list[float]:
        cursors = controller.design.earlier_cursors() if controller.design else []
        return [value for value in map(read, cursors) if value is not None]

    def try_out(value: float) -> None:
        if controller.design:
            controller.try_out(edit(controller.design, value))

    def keep(value: float) -> None:
        controller.do(lambda design: design.commit(f"Change {gene.label}", edit(design, value)))

    control = control_type(gene, controller.paced, earlier, parent)
    control.tried.connect(try_out)
    control.chosen.connect(keep)
    control.dropped.connect(controller.refresh)
    return control


def _bound_colour(key: str, title: str, controller: DesignController, parent: QWidget) -> ColourControl:
    def recoloured(design: DesignSession, genes: Mapping[str, float]) -> Part:
        return editing.with_genes(cursor_at(design.stored, key), genes)

    def try_out(genes: Mapping[str, float]) -> None:
        if controller.design:
            controller.try_out(recoloured(controller.design, genes), settled=True)

    def keep(genes: Mapping[str, float]) -> None:
        controller.do(lambda design: design.commit(f"Change {title}", recoloured(design, genes)))

    control = ColourControl(title, parent)
    control.tried.connect(try_out)
    control.chosen.connect(keep)
    control.dropped.connect(controller.refresh)
    return control


def layout_of(cursor: PartCursor) -> Hashable:
    """The panel is built again only when this value changes."""
    return cursor.key, tuple((other.key, other.title) for other in _neighbours(cursor)), tuple(_additions(cursor))


class PartPanel(QWidget):
    def __init__(self, cursor: PartCursor, controller: DesignController, parent: QWidget) -> None:
        super().__init__(parent)
        self.controls: dict[str, GeneControl] = {}
        self.buttons: dict[str, QPushButton] = {}
        self.singly: QCheckBox | None = None
        self.colour: ColourControl | None = None
        self.own_colour: QCheckBox | None = None
        self._controller, self._counts = controller, dict[str, GeneControl]()
        neighbours = _neighbours(cursor)
        segments = [other for other in neighbours if other.kind.name == "segment"]
        layout = stack(self, spacing=3)
        layout.setContentsMargins(0, 0, 0, 0)
        if neighbours and not segments:
            layout.addWidget(self._buttons(neighbours, cursor, 3))
        if additions := _additions(cursor):
            for kind in additions:
                add = partial(controller.do, partial(DesignSession.add, parent_key=cursor.key, kind=kind))
                self.buttons[f"add {kind.name}"] = push_button(f"Add {kind.label.lower()}", "", add)
            layout.addWidget(spread(*(self.buttons[f"add {kind.name}"] for kind in additions)))
        if segments and not cursor.kind.parts:
            layout.addWidget(self._buttons(segments, cursor, 8))
        for gene in _own_genes(cursor):
            self.controls[gene.name] = bound_control(
                gene, partial(_with_gene, gene), partial(_gene_of, gene), controller, self
            )
        counting = [gene for gene in cursor.kind.attachment if gene.name in ("symmetry", "repeat")]
        shaping = [gene for gene in _own_genes(cursor) if gene not in cursor.kind.attachment]
        for gene in (*counting, *sorted(shaping, key=lambda gene: gene.name == ASYMMETRY.name)):
            layout.addWidget(self.controls[gene.name])
        if cursor.pair and cursor.pair is not cursor:
            self.controls[ASYMMETRY.name] = bound_control(ASYMMETRY, _with_asymmetry, _asymmetry_of, controller, self)
            layout.addWidget(self.controls[ASYMMETRY.name])
        if _is_colour(cursor):
            self.colour = _bound_colour(cursor.key, cursor.title, controller, self)
            layout.addWidget(self.colour)
        for kind in cursor.kind.parts:
            if kind.name == "segment" and isinstance(kind.count, Gene):
                count = replace(kind.count, label="Segments")
                self._counts[kind.name] = bound_control(
                    count, partial(_with_count, kind), lambda _: None, controller, self
                )
                self.controls["segment.count"] = self._counts[kind.name]
                layout.addWidget(self._counts[kind.name])
        if segments and cursor.kind.parts:
            self.singly = check_box("Single segments", "Shape one segment of the chain, counted from its root.")
            numbers = self._buttons(segments, cursor, 8)
            layout.addWidget(self.singly)
            layout.addWidget(numbers)
            numbers.hide()
            self.singly.toggled.connect(numbers.setVisible)
        if COLOUR.name in cursor.kind.child_types:
            self.own_colour = check_box(COLOUR.label, "Colour this part, and what it carries, apart from the coat.")
            self.own_colour.clicked.connect(self._set_own_colour)
            self.colour = _bound_colour(f"{cursor.key}.{COLOUR.name}", COLOUR.label, controller, self)
            layout.addWidget(self.own_colour)
            layout.addWidget(self.colour)
        if placing := [gene for gene in cursor.kind.attachment if gene not in counting]:
            layout.addWidget(label("Attachment", "heading"))
            for gene in sorted(placing, key=lambda gene: ATTACHMENT.index(gene.name)):
                layout.addWidget(self.controls[gene.name])

    def show_cursor(self, cursor: PartCursor) -> None:
        for gene in _own_genes(cursor):
            self.controls[gene.name].show_value(_shown_value(gene, cursor), cursor.part.values)
            self.controls[gene.name].show_inactive(gene.name in self._controller.inactive)
        if cursor.pair and cursor.pair is not cursor:
            self.controls[ASYMMETRY.name].show_value(cursor.pair.part[ASYMMETRY.name])
        if cursor.kind.attachment:
            self.controls["repeat"].setVisible(Symmetry(symmetry_of(cursor.part)).repeats)
        colours = cursor.part.many(COLOUR.name) if self.own_colour else (cursor.part,)
        if self.own_colour:
            self.own_colour.setChecked(bool(colours))
        if self.colour:
            self.colour.setVisible(bool(colours))
            for colour in colours:
                self.colour.show_genes(colour.values)
        for name, control in self._counts.items():
            control.show_value(len(cursor.part.many(name)))
        for other in _neighbours(cursor):
            if other.key in self.buttons and _is_colour(other):
                self.buttons[other.key].setIcon(_swatch(other.part))

    def _set_own_colour(self, wanted: bool) -> None:
        self._controller.do(lambda design: design.set_own_colour(wanted))

    def _buttons(self, cursors: Sequence[PartCursor], selected: PartCursor, columns: int) -> QWidget:
        group = QWidget(self)
        grid = QGridLayout(group)
        grid.setSpacing(3)
        grid.setContentsMargins(0, 2, 0, 4)
        for column in range(columns):
            grid.setColumnStretch(column, 1)
        for index, cursor in enumerate(cursors):
            text = str(cursor.index + 1) if cursor.kind.name == "segment" else cursor.title.removesuffix(" colour")
            select = partial(self._controller.select, cursor.key)
            chip = self.buttons[cursor.key] = chip_button(text, cursor.title, select)
            chip.setAccessibleName(cursor.title)
            mark_current(chip, cursor.key == selected.key)
            grid.addWidget(chip, *divmod(index, columns))
        return group


def _neighbours(cursor: PartCursor) -> list[PartCursor]:
    """List what the page has buttons for: a chain's segments, or the coat's colours. Either also lists its siblings."""
    listed = cursor.ranked_children() if cursor.kind.parts or not cursor.parent else cursor.parent.ranked_children()
    if cursor.kind.key.partition(".")[0] == "coat":
        return listed
    has_segments = cursor.kind.parts or cursor.kind.name == "segment"
    return [other for other in listed if other.kind.name == "segment" and has_segments]


def _additions(cursor: PartCursor) -> list[PartType]:
    """List the types that only grow on this part, and so are not in the palette, if it has room for another."""
    kinds = (kind for kind in cursor.kind.parts if not (kind.attachment or kind.fleshy) and kind.visible)
    return [kind for kind in kinds if cursor.has_room_for(kind)]


def _own_genes(cursor: PartCursor) -> list[Gene]:
    """The whole creature's dials have controls of their own, above this page."""
    return [gene for gene in cursor.kind.genes if gene.key not in DIALS]


def _shown_value(gene: Gene, cursor: PartCursor) -> float:
    """The creature's size is shown as the dials make it."""
    return true_size(cursor.part) if gene is _SIZE else cursor.part[gene.name]


def _gene_of(gene: Gene, cursor: PartCursor) -> float | None:
    return _shown_value(gene, cursor) if gene.name in cursor.part.values else None


def _asymmetry_of(cursor: PartCursor) -> float | None:
    return cursor.pair.part[ASYMMETRY.name] if cursor.pair else None


def _with_gene(gene: Gene, design: DesignSession, value: float) -> Part:
    cursor = design.cursor
    if gene not in cursor.kind.genes:
        return design.stored
    if gene.name == SYMMETRY.name:
        return with_symmetry(cursor, gene.choices[int(value)])
    if gene is _SIZE:
        value /= size_factor(cursor.part)
    for earlier in design.earlier_cursors():
        if math.isclose(exact := earlier.part.values.get(gene.name, math.nan), value):
            return cursor.replaced(cursor.part.with_values(**{gene.name: exact}))  # The value keeps all its decimals.
    return editing.with_genes(cursor, {gene.name: value})


def _with_asymmetry(design: DesignSession, value: float) -> Part:
    pair = design.cursor.pair
    return editing.with_genes(pair, {ASYMMETRY.name: value}) if pair else design.stored


def _with_count(kind: PartType, design: DesignSession, value: float) -> Part:
    cursor = design.cursor
    return editing.with_count(cursor, kind, value) if kind in cursor.kind.parts else design.stored


def _is_colour(cursor: PartCursor) -> bool:
    return set(COLOUR_GENES) <= cursor.part.values.keys()


def _swatch(colour: Part) -> QIcon:
    picture = QPixmap(_SWATCH * 2)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour_of(colour.values))
        painter.drawRoundedRect(picture.rect(), 8, 8)
    return QIcon(picture)
