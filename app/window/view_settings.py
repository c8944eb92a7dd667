"""The View menu's choices, which apply to every viewport and are kept from one run to the next."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSettings

from beastwright.app.window.context import AppContext
from beastwright.viewer.widgets.viewport import Viewport

SAVED_OPTIONS = ("wireframe", "skeleton", "floor", "shadow")


class ViewSettings:
    def __init__(self, context: AppContext, settings: QSettings, viewports: Collection[Viewport]) -> None:
        self._context, self._settings, self._viewports = context, settings, viewports
        context.geometry = "proxy" if settings.value("view/geometry") == "proxy" else "mesh"
        self._apply(**{name: bool(settings.value(f"view/{name}", self.shows(name), bool)) for name in SAVED_OPTIONS})

    def shows(self, option: str) -> bool:
        return bool(getattr(next(iter(self._viewports)).render_options, option))

    def toggle(self, option: str) -> None:
        self._apply(**{option: not self.shows(option)})

    def save(self) -> None:
        self._settings.setValue("view/geometry", self._context.geometry)
        for name in SAVED_OPTIONS:
            self._settings.setValue(f"view/{name}", self.shows(name))
        self._settings.sync()

    def _apply(self, **changes: Any) -> None:
        for viewport in self._viewports:
            viewport.set_render_options(replace(viewport.render_options, **changes))
