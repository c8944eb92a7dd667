"""The tabs beside the stage. Each has a tool, and controls for what that tool works on."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor
from PySide6.QtWidgets import QColorDialog, QPushButton, QTabBar, QWidget

from beastwright.app.state.stage_session import StageSession
from beastwright.app.window.docks.pool import PoolPanel
from beastwright.app.window.stage.controller import StageController
from beastwright.app.window.widgets.basic import (
    ElidedLabel,
    button,
    label,
    mark_current,
    push_button,
    row,
    spread,
    stack,
    style_as_panel,
)
from beastwright.app.window.widgets.number_field import NumberField
from beastwright.app.window.widgets.slider_row import SliderRow, row_title
from beastwright.core.stage.stage import ACTIONS, CLIMATES, ERAS, KINDS, LIMITS

TABS = ("Land", "Roads", "Paint", "Herds")
_DEGREE = math.pi / 180
_SURFACES = {"#a58a64": "Dirt", "#c9b98f": "Sand", "#8b8780": "Stone", "#45464b": "Tarmac"}


class _SliderSpec(NamedTuple):
    title: str
    tip: str
    step: float
    suffix: str = ""
    unit: float = 1.0
    """This is the value of one of the slider's units."""
    curve: float = 1.0
    limits: tuple[float, float] | None = None


_SLIDERS = {
    "terrain.size": _SliderSpec("Size", "Along each side.", 5, " m", curve=0.4),
    "terrain.height": _SliderSpec("Height", "Of the hills.", 0.5, " m", curve=0.4),
    "light.turn": _SliderSpec("Sun direction", "Turns the shadows.", 1, "°", _DEGREE, limits=(-math.pi, math.pi)),
    "light.height": _SliderSpec("Sun height", "A low sun is warm.", 1, "°", _DEGREE),
    "light.haze": _SliderSpec("Haze", "Fades what is far away.", 1, " %", 0.01),
    "view.lens": _SliderSpec("Lens", "A short one makes a giant loom.", 1, " mm", curve=0.6),
    "road.width": _SliderSpec("Width", "From kerb to kerb.", 0.1, " m", curve=0.5),
    "road.depth": _SliderSpec("Depth", "Below 0 it is a causeway.", 0.1, " m"),
    "brush.size": _SliderSpec("Size", "Of each one.", 0.1, " m", curve=0.45, limits=LIMITS["prop.size"]),
    "brush.radius": _SliderSpec(
        "Brush radius", "A tiny brush puts down just one.", 0.5, " m", curve=0.45, limits=(0.5, 200)
    ),
    "brush.density": _SliderSpec("Density", "At 100% they are as close as they fit.", 1, " %", 0.01, limits=(0.01, 1)),
    "brush.turn": _SliderSpec("Turn", "From facing the nearest road.", 5, "°", _DEGREE, limits=(-math.pi, math.pi)),
    "herd.count": _SliderSpec("Count", "With the leader.", 1, curve=0.45),
    "herd.size": _SliderSpec("Size", "Of the leader.", 0.1, " m", curve=0.45),
    "herd.variety": _SliderSpec("Variety", "How much the others differ in shape, coat and size.", 1, " %", 0.01),
    "herd.pace": _SliderSpec("Pace", "1 is the leader's walk. At about 2 they run.", 0.1),
}


class StagePanel(QWidget):
    def __init__(self, stage_controller: StageController, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._controller, self._session = stage_controller, stage_controller.stage_session
        style_as_panel(self)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("n" * 41))
        self.tabs = QTabBar(expanding=True, drawBase=False)
        self.tabs.setAccessibleName("Tools")
        for number, title in enumerate(TABS):
            self.tabs.setTabToolTip(self.tabs.addTab(title), actions[TABS[number].lower()].toolTip())
        self.chips: dict[tuple[str, object], QPushButton] = {}
        self.sliders = {key: self._slider(key) for key in _SLIDERS}
        self.seed = NumberField(0, 99_999, 1, 0)
        self.seed.setAccessibleName("Seed")
        self.seed.edited.connect(
            lambda seed: stage_controller.do(StageSession.adjust, "Seed", "terrain", seed=int(seed))
        )
        self.pool = PoolPanel(stage_controller.context, tile_width=90)
        self.note, self._heading = label(name="problem", wrap=True), ElidedLabel("title")
        self.pool.list.setSelectionMode(self.pool.list.SelectionMode.SingleSelection)
        self.pool.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pool.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self.pool.list.selection_changed.connect(self._choose_creature)
        self.pool.list.clicked.connect(self._choose_creature)
        self.pool.refresh()
        self._pages = self._build_pages(actions)
        self._filler = QWidget()
        stack(self, self.tabs, self._heading, *self._pages, self.pool, self._filler, spacing=8, growing=self.pool)
        self.layout().setStretchFactor(self._filler, 1)  # type: ignore[union-attr]
        self.tabs.currentChanged.connect(lambda: stage_controller.do(StageSession.deselect))
        stage_controller.changed.connect(self.refresh)

    def set_brush_radius(self, radius: float) -> None:
        self.sliders["brush.radius"].fields[0].setValue(radius)

    @property
    def tab(self) -> str:
        return TABS[self.tabs.currentIndex()]

    def _build_pages(self, actions: Mapping[str, QAction]) -> list[QWidget]:
        def sliders(*names: str) -> list[QWidget]:
            return [slider for key, slider in self.sliders.items() if key.partition(".")[0] in names]

        def buttons(*keys: str) -> QWidget:
            return spread(*(button(actions[key]) for key in keys))

        def titled(*values: Any) -> dict[object, str]:
            return {value: str(value).title() for value in values}

        self._era = row(row_title("Town's era"), self._chips("stage.era", titled(*ERAS)))
        self._era.setToolTip("Rebuilds every building. In an earlier era, some plots are still empty.")
        other_colour = push_button("Other colour…", "Choose any colour for the road.", self._choose_colour)
        pages = (
            (
                *sliders("terrain"),
                row(row_title("Seed"), spread(button(actions["reseed"])), self.seed),
                self._chips("terrain.climate", titled(*CLIMATES)),
                label("Light and lens", "title"),
                *sliders("light", "view"),
            ),
            (
                *sliders("road"),
                self._chips("road.colour", _SURFACES),
                other_colour,
                buttons("finish", "delete_whole"),
                buttons("layout"),
            ),
            (
                self._chips("brush.kind", {kind: f"{kind.title()}s" for kind in KINDS}),
                self._era,
                *sliders("brush"),
                buttons("erase", "scatter", "reset"),
            ),
            (
                self._chips("herd.action", titled(*ACTIONS)),
                *sliders("herd"),
                buttons("reseed", "delete_whole"),
                self.note,
            ),
        )
        widgets = [QWidget() for _ in pages]
        for widget, items in zip(widgets, pages, strict=True):
            stack(widget, *items, spacing=6).setContentsMargins(0, 0, 0, 0)
        return widgets

    def _slider(self, key: str) -> SliderRow:
        spec, (name, field) = _SLIDERS[key], key.split(".")
        low, high = spec.limits or LIMITS[key]
        steps = math.ceil(low / spec.unit / spec.step - 1e-9), math.floor(high / spec.unit / spec.step + 1e-9)
        slider = SliderRow(
            spec.title, spec.tip, (steps[0] * spec.step, steps[1] * spec.step), spec.step, 1, spec.suffix
        )
        slider.slider.curve = spec.curve
        slider.fields[0].setFixedWidth(self.fontMetrics().horizontalAdvance("200.0 m") + 12)

        def adjust(how: Callable[..., None], *_: object) -> None:
            value = round(slider.slider.values[0] * spec.unit, 4)
            how(StageSession.adjust, spec.title.title(), name, **{field: int(value) if field == "count" else value})

        slider.slider.moved.connect(partial(adjust, self._controller.drag))
        slider.edited.connect(partial(adjust, self._controller.do))
        slider.unchanged.connect(self._controller.do)
        return slider

    def _chips(self, key: str, titles: Mapping[Any, str]) -> QWidget:
        name, field = key.split(".")

        def choose(value: object, *_: object) -> None:
            if key == "brush.kind":
                self._controller.do(StageSession.set_brush_kind, value)
            else:
                self._controller.do(StageSession.adjust, field.title(), name, **{field: value})

        for value, title in titles.items():
            self.chips[key, value] = push_button(title, "", partial(choose, value))
            self.chips[key, value].setObjectName("chip")
        return spread(*(self.chips[key, value] for value in titles))

    def refresh(self) -> None:
        stage_session, tab = self._session, self.tab
        kind, herd = stage_session.brush.kind, stage_session.record("herd")
        for title, page in sorted(zip(TABS, self._pages, strict=True), key=lambda pair: pair[0] == tab):
            page.setVisible(title == tab)
        choosing_creature = tab == "Herds" or (tab == "Paint" and kind == "creature")
        self.pool.setVisible(choosing_creature)
        self._filler.setVisible(not choosing_creature)
        for widget in (self._era, self.sliders["brush.turn"]):
            widget.setVisible(kind == "building")
        self.sliders["herd.pace"].setEnabled(herd.action != "idle")
        for key, slider in self.sliders.items():
            if not slider.slider.held:
                slider.show_values([self._value(key) / _SLIDERS[key].unit])
        for (key, value), chip in self.chips.items():
            mark_current(chip, self._value(key) == value)
        self.seed.show_value(stage_session.stage.terrain.seed)
        self.show_note()
        if any(entry.name != herd.creature.name for entry in self.pool.list.selected()):
            self.pool.list.clearSelection()
        chosen = "This" if stage_session.selected else "The next"
        headings = "Terrain", f"{chosen} road", herd.creature.name if choosing_creature else "Brush"
        self._heading.setText((*headings, f"{chosen} herd: {herd.creature.name}")[self.tabs.currentIndex()])

    def show_note(self) -> None:
        self.note.setText(
            self._controller.scene_builder.trajectories.notes.get(self._session.selected.get("herd", -1), "")
        )
        self.note.setVisible(bool(self.note.text()))

    def _value(self, key: str) -> Any:
        name, field = key.split(".")
        return getattr(self._session.record(name), field)

    def _choose_creature(self) -> None:
        for entry in self.pool.list.selected():
            self._controller.do(StageSession.set_creature, self._controller.context.document.pool.creature(entry.id))

    def _choose_colour(self) -> None:
        if (colour := QColorDialog.getColor(QColor(self._value("road.colour")), self, "Road Colour")).isValid():
            self._controller.do(StageSession.adjust, "Colour", "road", colour=colour.name())
