"""The Ranges panel, built from the gene declarations."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QTabWidget, QWidget

from beastwright.app.system import user_paths
from beastwright.app.window.context import AppContext
from beastwright.app.window.widgets import basic, prompts
from beastwright.app.window.widgets.gene_controls import COLOUR_GENES, colour_run, gene_row, panel_scale
from beastwright.app.window.widgets.slider_row import SliderRow
from beastwright.core.errors import FileError
from beastwright.core.genes.gene import ATTACHMENT, Gene
from beastwright.core.genetics.breeding.locks import overruled
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.ranges import COPIES, ODDITIES, RANGED, Ranges, load_ranges, preset_names, save_ranges
from beastwright.core.genetics.schema import CREATURE, GENES, LEG_STYLES

_TABS = ("Counts", "Body sizes", "Limb sizes", "Coat", "Motion")
_TAB_OF_GROUP = {"Legs": "Limb sizes", "Arms": "Limb sizes", "Wings": "Limb sizes", "Coat": "Coat", "Motion": "Motion"}
_PLAN = (ODDITIES.key, "head.count", "tail.count", "body.count", "body.somites", COPIES.key)
_MOST_NAMED, _ROWS_AT_ONCE = 3, 6
_STYLE_TIPS = {
    "biped": "Two segments and a long foot.",
    "digitigrade": "Four segments, standing on the toes.",
    "arachnid": "Rising to a knee, and then descending.",
}
_Section = tuple[str, Iterable[SliderRow]]


def _lines_of(sections: Iterable[_Section]) -> Iterator[QWidget]:
    for heading, rows in sections:
        yield basic.label(heading, "heading")
        yield from rows


def _has_row(gene: Gene) -> bool:
    """Structural mutations choose where a part sits and its own colour, so the panel leaves those genes out."""
    return not (gene.optional and gene.name in ATTACHMENT) and ".colour." not in gene.key


def _name_of(key: str) -> str:
    gene, owner = (GENES | RANGED)[key], key.rpartition(".")[0]
    part = next((kind.label for kind in CREATURE.walk() if kind.key == owner and owner and gene.name != "count"), "")
    return f"{gene.label} ({part})".lower() if part else gene.label.lower()


class RangesPanel(QWidget):
    """A tab's rows are built when it is first seen, a few at a time: all at once would hold up the window."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.rows: dict[str, SliderRow] = {}
        self.chances: dict[str, SliderRow] = {}
        self._known: dict[str, Ranges] = {}
        self.presets = basic.ComboBox("Preset")
        self.presets.setPlaceholderText("Custom")
        self.presets.setToolTip("Ready-made ranges, and those that you have saved.")
        self.presets.activated.connect(self._choose_preset)
        self.wildness = SliderRow(
            "Wildness",
            "How far a roll strays: from close to real animals, to aliens.",
            (0, 100),
            1,
            1,
            " %",
        )
        self.wildness.edited.connect(self._set_wildness)
        self.tabs = QTabWidget(documentMode=True, usesScrollButtons=False)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.tabBar().setAccessibleName("Groups of genes")
        self.tabs.tabBar().setObjectName("inner")
        self._pages: list[tuple[QBoxLayout, Iterator[QWidget]]] = []
        for title in _TABS:
            area, page = QScrollArea(widgetResizable=True), QWidget()
            layout = basic.stack(page, spacing=3)
            layout.setContentsMargins(0, 0, 4, 0)
            layout.addStretch()
            area.setWidget(page)
            self.tabs.addTab(area, title)
            sections = self._count_sections() if title == "Counts" else self._size_sections(title)
            self._pages.append((layout, _lines_of(sections)))
        self._filling = QTimer(self, singleShot=True, interval=1)
        self._filling.timeout.connect(self._add_rows)
        self.tabs.currentChanged.connect(self._add_rows)

        top = basic.row(
            self.presets,
            basic.push_button("Open…", "Use the ranges in a file.", self._open_file),
            basic.push_button("Save…", "Keep these ranges as a preset of your own.", self._save_file),
        )
        self.notice = basic.label(name="problem", wrap=True)
        basic.stack(self, top, self.wildness, self.notice, self.tabs, spacing=6, growing=self.tabs)
        self._list_presets()
        self._refresh()
        context.changed.connect(self._refresh)

    def use_file(self, path: Path) -> None:
        self._context.run_edit(lambda: self._context.document.history.set("Change Ranges", ranges=load_ranges(path)))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Behind another panel's tab it is shown, but not painted."""
        self._filling.start()

    def _add_rows(self) -> None:
        layout, lines = self._pages[self.tabs.currentIndex()]
        if widgets := list(islice(lines, _ROWS_AT_ONCE)):
            for widget in widgets:
                layout.insertWidget(layout.count() - 1, widget)
            self._refresh()
            self._filling.start()

    def _count_sections(self) -> Iterator[_Section]:
        yield "Body plan", (self._row(RANGED[key]) for key in _PLAN)
        counts = [gene for gene in RANGED.values() if gene.whole and gene.key not in _PLAN and _has_row(gene)]
        for group in ("Legs", "Arms", "Wings"):
            yield group, map(self._row, [gene for gene in counts if gene.group == group])
            if group == "Legs":
                yield "Chance of each leg style", map(self._chance_row, LEG_STYLES)
        yield "Body", (self._row(gene) for gene in counts if gene.group not in _TAB_OF_GROUP)

    def _size_sections(self, tab: str) -> Iterator[_Section]:
        for kind in CREATURE.walk():
            genes = [RANGED[gene.key] for gene in kind.genes if not gene.whole and _has_row(gene)]
            genes = [gene for gene in genes if _TAB_OF_GROUP.get(gene.group, "Body sizes") == tab]
            if genes:
                yield kind.label, map(self._row, genes)

    def _row(self, gene: Gene) -> SliderRow:
        row = gene_row(gene, f"{gene.help}\nBring the two handles together to fix it.", 2)
        if gene.group == "Coat" and gene.name in COLOUR_GENES:
            orange = {"lightness": 0.7, "chroma": 0.03 if gene.name == "lightness" else 0.14, "hue": 0.9}
            row.slider.colours = colour_run(gene, orange)
        row.edited.connect(partial(self._set_bound, gene))
        self.rows[gene.key] = row
        return row

    def _chance_row(self, style: str) -> SliderRow:
        row = self.chances[style] = SliderRow(style.title(), _STYLE_TIPS.get(style, ""), (0, 100), 1, suffix=" %")
        row.edited.connect(partial(self._set_chance, style))
        return row

    def _refresh(self) -> None:
        settings = self._context.document.settings
        for key, row in self.rows.items():
            row.show_values([end * panel_scale(RANGED[key]) for end in settings.ranges.of(RANGED[key])])
        chances = settings.ranges.chances()
        for style, row in self.chances.items():
            row.show_values([100 * chances[LEG_STYLES.index(style)]])
        self.wildness.show_values([100 * settings.wildness])
        matches = [index for index, ranges in enumerate(self._known.values()) if ranges == settings.ranges]
        if self.presets.currentIndex() not in matches:
            self.presets.setCurrentIndex(matches[0] if matches else -1)
        self.notice.setText(" ".join(self._overrulings()))
        self.notice.setVisible(bool(self.notice.text()))

    def _overrulings(self) -> Iterator[str]:
        """Say what else decides, so that a range never seems to be ignored."""
        settings, pool = self._context.document.settings, self._context.document.pool
        if not Brief.parse(settings.brief).is_empty:
            yield "The brief outranks these ranges where they disagree."
        if not settings.locks:
            return
        donors = set(settings.locks.values()) if settings.ranges != Ranges() else ()
        roots = {donor: pool.creature(donor).genome.root for donor in donors}
        locks = {key: roots[donor] for key, donor in settings.locks.items() if donor in roots}
        if names := [_name_of(key) for key in overruled(locks, settings.ranges)]:
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            listed = ", ".join(names[:_MOST_NAMED]) + more
            yield f"Locks outrank ranges, so children keep the locked {listed}. Unlock in the Steer panel."

    def _set_bound(self, gene: Gene, values: list[float]) -> None:
        document, (low, high) = self._context.document, gene.limits
        bound = [min(max(round(value / panel_scale(gene), 4), low), high) for value in values]
        ranges = replace(document.settings.ranges, bounds={**document.settings.ranges.bounds, gene.key: bound})
        self._context.run_edit(document.history.set, "Change Ranges", gene.key, ranges=ranges)

    def _set_chance(self, style: str, values: list[float]) -> None:
        """The other styles share what is left, as they did before."""
        document = self._context.document
        others = {name: weight for name, weight in document.settings.ranges.leg_styles.items() if name != style}
        total = sum(others.values())
        fractions = {name: weight / total if total else 1 / len(others) for name, weight in others.items()}
        weights = {name: round((100 - values[0]) * fraction, 2) for name, fraction in fractions.items()}
        ranges = replace(document.settings.ranges, leg_styles={**weights, style: values[0]})
        self._context.run_edit(document.history.set, "Change Ranges", style, ranges=ranges)

    def _set_wildness(self, values: list[float]) -> None:
        self._context.run_edit(
            self._context.document.history.set, "Change Wildness", "wildness", wildness=values[0] / 100
        )

    def _list_presets(self) -> None:
        names = sorted(preset_names(), key=lambda name: name != "default")
        self._known = {name.title(): load_ranges(name) for name in names}
        for path in sorted(user_paths.presets_folder().glob("*.ranges")):
            with suppress(FileError):  # Open… says what is wrong with it
                self._known[f"{path.stem} (yours)"] = load_ranges(path)
        self.presets.clear()
        self.presets.addItems(list(self._known))

    def _choose_preset(self) -> None:
        ranges = self._known[self.presets.currentText()]
        self._context.run_edit(self._context.document.history.set, "Change Ranges", ranges=ranges)

    def _open_file(self) -> None:
        for path in prompts.files_to_open(self, "Open Ranges", user_paths.presets_folder(), "Ranges (*.ranges)"):
            self.use_file(path)

    def _save_file(self) -> None:
        with suppress(OSError):  # saving reports it
            user_paths.presets_folder().mkdir(parents=True, exist_ok=True)
        if path := prompts.file_to_save(self, "Save Ranges", user_paths.presets_folder() / "Mine.ranges", "Ranges"):
            self._context.run_edit(save_ranges, self._context.document.settings.ranges, path)
            self._list_presets()
            self._refresh()
