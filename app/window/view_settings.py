"""The View menu's choices, which apply to every viewport and are kept from one run to the next."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSettings

from beastwright.app.window.context import AppContext
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS, SILHOUETTE
from beastwright.viewer.widgets.grid import Grid
from beastwright.viewer.widgets.viewport import Viewport

SAVED_OPTIONS = ("wireframe", "skeleton", "floor", "shadow")
_ON_AT_FIRST = ("floor", "shadow")


class ViewSettings:
    def __init__(self, context: AppContext, settings: QSettings, viewports: Collection[Viewport], grid: Grid) -> None:
        self._context, self._settings, self._viewports, self._grid = context, settings, viewports, grid
        context.geometry = "proxy" if settings.value("view/geometry") == "proxy" else "mesh"
        self._options: dict[str, Any] = {
            name: bool(settings.value(f"view/{name}", name in _ON_AT_FIRST, bool)) for name in SAVED_OPTIONS
        }
        self._before_silhouettes = DEFAULT_LIGHTING
        for lighting in (str(settings.value(f"view/{name}")) for name in ("before_silhouettes", "lighting")):
            self.set_lighting(lighting if lighting in LIGHTINGS else DEFAULT_LIGHTING)

    @property
    def silhouettes(self) -> bool:
        return self.lighting == SILHOUETTE

    def toggle_silhouettes(self) -> None:
        self.set_lighting(self._before_silhouettes if self.silhouettes else SILHOUETTE)

    def set_lighting(self, lighting: str) -> None:
        self.lighting = lighting
        if not self.silhouettes:
            self._before_silhouettes = lighting
        self._grid.set_lighting(lighting)
        self._apply(lighting=lighting)

    def shows(self, option: str) -> bool:
        return bool(self._options[option])

    def toggle(self, option: str) -> None:
        self._apply(**{option: not self.shows(option)})

    def save(self) -> None:
        self._settings.setValue("view/geometry", self._context.geometry)
        self._settings.setValue("view/lighting", self.lighting)
        self._settings.setValue("view/before_silhouettes", self._before_silhouettes)
        for name in SAVED_OPTIONS:
            self._settings.setValue(f"view/{name}", self.shows(name))
        self._settings.sync()

    def update_viewports(self) -> None:
        """Call it when there is a new one."""
        for viewport in self._viewports:
            if (options := replace(viewport.render_options, **self._options)) != viewport.render_options:
                viewport.set_render_options(options)

    def _apply(self, **changes: Any) -> None:
        self._options |= changes
        self.update_viewports()
