"""The selected part's genes, and buttons for the parts that it carries."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QSizePolicy, QWidget

from beastwright.app.state.design_session import DesignSession
from beastwright.app.window.modes.design.controller import DesignController
from beastwright.app.window.widgets.basic import check_box, push_button, stack
from beastwright.app.window.widgets.colour_control import ColourControl
from beastwright.app.window.widgets.gene_controls import COLOUR_GENES, GeneControl, colour_of
from beastwright.core.genetics import editing
from beastwright.core.genetics.editing import PartCursor
from beastwright.core.genetics.gene import Gene, PartType
from beastwright.core.genetics.genome import Part
from beastwright.core.genetics.schema.builders import ASYMMETRY

Edit = Callable[[DesignSession, float], Part]
Read = Callable[[PartCursor], float | None]
"""It reads a control's value from a version of the selected part."""
_SWATCH = QSize(16, 16)


def bound_control(gene: Gene, edit: Edit, read: Read, controller: DesignController, parent: QWidget) -> GeneControl:
    """A drag shows what `edit` makes of each value, and letting go keeps it."""

    def earlier() -> list[float]:
        sites = controller.design.earlier_sites() if controller.design else []
        return [value for value in map(read, sites) if value is not None]

    def try_out(value: float) -> None:
        if controller.design:
            controller.try_out(edit(controller.design, value))

    def keep(value: float) -> None:
        controller.do(lambda design: design.commit(f"Change {gene.label}", edit(design, value)))

    control = GeneControl(gene, controller.paced, earlier, parent)
    control.tried.connect(try_out)
    control.chosen.connect(keep)
    control.dropped.connect(controller.refresh)
    return control


def _bound_colour(site: PartCursor, controller: DesignController, parent: QWidget) -> ColourControl:
    def recoloured(design: DesignSession, genes: Mapping[str, float]) -> Part:
        return editing.with_genes(editing.cursor_at(design.stored, site.key), genes)

    def try_out(genes: Mapping[str, float]) -> None:
        if controller.design:
            controller.try_out(recoloured(controller.design, genes), settled=True)

    def keep(genes: Mapping[str, float]) -> None:
        controller.do(lambda design: design.commit(f"Change {site.title}", recoloured(design, genes)))

    control = ColourControl(site.title, parent)
    control.tried.connect(try_out)
    control.chosen.connect(keep)
    control.dropped.connect(controller.refresh)
    return control


def layout_of(site: PartCursor) -> Hashable:
    """The panel is built again only when this value changes."""
    return site.key, tuple((other.key, other.title) for other in _neighbours(site))


class PartPanel(QWidget):
    def __init__(self, site: PartCursor, controller: DesignController, parent: QWidget) -> None:
        super().__init__(parent)
        self.controls: dict[str, GeneControl] = {}
        self.buttons: dict[str, QPushButton] = {}
        self.singly: QCheckBox | None = None
        self.colour: ColourControl | None = None
        self._controller, self._counts = controller, dict[str, GeneControl]()
        neighbours = _neighbours(site)
        segments = [other for other in neighbours if other.kind.name == "segment"]
        layout = stack(self, spacing=3)
        layout.setContentsMargins(0, 0, 0, 0)
        if others := [other for other in neighbours if other not in segments]:
            layout.addWidget(self._buttons(others, site, 3))
        if segments and not site.kind.parts:
            layout.addWidget(self._buttons(segments, site, 8))
        for gene in sorted(site.kind.genes, key=lambda gene: gene.usual[0] == gene.usual[1]):
            self.controls[gene.name] = bound_control(
                gene, partial(_with_gene, gene), partial(_gene_of, gene), controller, self
            )
            layout.addWidget(self.controls[gene.name])
        if site.pair and site.pair is not site:
            self.controls[ASYMMETRY.name] = bound_control(ASYMMETRY, _with_asymmetry, _asymmetry_of, controller, self)
            layout.addWidget(self.controls[ASYMMETRY.name])
        if _is_colour(site):
            self.colour = _bound_colour(site, controller, self)
            layout.addWidget(self.colour)
        for kind in site.kind.parts:
            if kind.name == "segment" and isinstance(kind.count, Gene):
                count = replace(kind.count, label="Segments")
                self._counts[kind.name] = bound_control(
                    count, partial(_with_count, kind), lambda _: None, controller, self
                )
                self.controls["segment.count"] = self._counts[kind.name]
                layout.addWidget(self._counts[kind.name])
        if segments and site.kind.parts:
            self.singly = check_box("Single segments", "Shape one segment of the chain, counted from its root.")
            numbers = self._buttons(segments, site, 8)
            layout.addWidget(self.singly)
            layout.addWidget(numbers)
            numbers.hide()
            self.singly.toggled.connect(numbers.setVisible)

    def show_site(self, site: PartCursor) -> None:
        for gene in site.kind.genes:
            self.controls[gene.name].show_value(site.part[gene.name], site.part.values)
            self.controls[gene.name].show_idle(gene.name in self._controller.idle)
        if site.pair and site.pair is not site:
            self.controls[ASYMMETRY.name].show_value(site.pair.part[ASYMMETRY.name])
        if self.colour:
            self.colour.show_genes(site.part.values)
        for name, control in self._counts.items():
            control.show_value(len(site.part.many(name)))
        for other in _neighbours(site):
            if other.key in self.buttons and _is_colour(other):
                self.buttons[other.key].setIcon(_swatch(other.part))

    def _buttons(self, sites: Sequence[PartCursor], selected: PartCursor, columns: int) -> QWidget:
        group = QWidget(self)
        grid = QGridLayout(group)
        grid.setSpacing(3)
        grid.setContentsMargins(0, 2, 0, 4)
        for column in range(columns):
            grid.setColumnStretch(column, 1)
        for index, site in enumerate(sites):
            text = str(site.index + 1) if site.kind.name == "segment" else site.title.removesuffix(" colour")
            chip = self.buttons[site.key] = push_button(text, site.title, partial(self._controller.select, site.key))
            chip.setObjectName("chip")
            chip.setProperty("current", site.key == selected.key)
            chip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(chip, *divmod(index, columns))
        return group


def _neighbours(site: PartCursor) -> list[PartCursor]:
    """List the part's children, or its siblings if it can have no children."""
    if site.kind.parts or not site.parent:
        return site.ranked_children()
    segment = site.kind.name == "segment"
    return [other for other in site.parent.ranked_children() if (other.kind.name == "segment") == segment]


def _gene_of(gene: Gene, site: PartCursor) -> float | None:
    return site.part.values.get(gene.name)


def _asymmetry_of(site: PartCursor) -> float | None:
    return site.pair.part[ASYMMETRY.name] if site.pair else None


def _with_gene(gene: Gene, design: DesignSession, value: float) -> Part:
    site = design.site
    if gene not in site.kind.genes:
        return design.stored
    if any(_gene_of(gene, earlier) == value for earlier in design.earlier_sites()):
        return site.replaced(site.part.with_values(**{gene.name: value}))  # The value keeps all its decimals.
    return editing.with_genes(site, {gene.name: value})


def _with_asymmetry(design: DesignSession, value: float) -> Part:
    pair = design.site.pair
    return editing.with_genes(pair, {ASYMMETRY.name: value}) if pair else design.stored


def _with_count(kind: PartType, design: DesignSession, value: float) -> Part:
    site = design.site
    return editing.with_count(site, kind, value) if kind in site.kind.parts else design.stored


def _is_colour(site: PartCursor) -> bool:
    return set(COLOUR_GENES) <= site.part.values.keys()


def _swatch(colour: Part) -> QIcon:
    picture = QPixmap(_SWATCH * 2)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour_of(colour.values))
        painter.drawRoundedRect(picture.rect(), 8, 8)
    return QIcon(picture)
