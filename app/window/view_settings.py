"""The View menu's choices, which apply to every viewport and are kept from one run to the next."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSettings

from beastwright.app.window.context import AppContext
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS
from beastwright.viewer.widgets.grid import Grid
from beastwright.viewer.widgets.viewport import Viewport

SAVED_OPTIONS = ("wireframe", "skeleton", "floor", "shadow")


class ViewSettings:
    def __init__(self, context: AppContext, settings: QSettings, viewports: Collection[Viewport], grid: Grid) -> None:
        self._context, self._settings, self._viewports, self._grid = context, settings, viewports, grid
        context.geometry = "proxy" if settings.value("view/geometry") == "proxy" else "mesh"
        self._apply(**{name: bool(settings.value(f"view/{name}", self.shows(name), bool)) for name in SAVED_OPTIONS})
        lighting = str(settings.value("view/lighting"))
        self.set_lighting(lighting if lighting in LIGHTINGS else DEFAULT_LIGHTING)

    def set_lighting(self, lighting: str) -> None:
        self.lighting = lighting
        self._grid.set_lighting(lighting)
        self._apply(lighting=lighting)

    def shows(self, option: str) -> bool:
        return bool(getattr(next(iter(self._viewports)).render_options, option))

    def toggle(self, option: str) -> None:
        self._apply(**{option: not self.shows(option)})

    def save(self) -> None:
        self._settings.setValue("view/geometry", self._context.geometry)
        self._settings.setValue("view/lighting", self.lighting)
        for name in SAVED_OPTIONS:
            self._settings.setValue(f"view/{name}", self.shows(name))
        self._settings.sync()

    def _apply(self, **changes: Any) -> None:
        for viewport in self._viewports:
            viewport.set_render_options(replace(viewport.render_options, **changes))
