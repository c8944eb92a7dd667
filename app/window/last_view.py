"""Keeps the view, its creature, its camera and the lists' selection from one run to the next."""

import msgspec
from PySide6.QtCore import QSettings

from beastwright.app.window.central_view import CentralView
from beastwright.app.window.modes.design.mode import DesignMode
from beastwright.app.window.selection import ListState, Selection
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.widgets.viewport import Viewport

SETTING = "view/last"


class LastView(msgspec.Struct):
    pool: str
    mode: str
    creature: int | None
    """It is the one that the mode is open on, or else the grid's current one."""
    camera: Camera
    framed: bool
    grid_camera: Camera
    page: int = 0
    part: str | None = None
    """It is the part that is selected in the design mode."""
    lists: ListState | None = None


def save_view(view: CentralView, settings: QSettings) -> None:
    mode, subject = view.mode, view.mode.subject
    framed = not isinstance(mode.viewport, Viewport) or mode.viewport.framed
    name = mode.reopens_as or mode.name
    last = LastView(
        str(view.context.document.pool.path),
        name,
        subject.id if subject else None,
        mode.camera,
        framed,
        view.grid.camera,
        view.grid_page,
        design.selected if isinstance(mode, DesignMode) and (design := mode.controller.design) else None,
        selection.list_state() if (selection := view.findChild(Selection)) else None,
    )
    settings.setValue(SETTING, msgspec.json.encode(last, enc_hook=float).decode())


def restore_view(view: CentralView, settings: QSettings) -> None:
    """It is forgotten at once, so that a view which crashes the program is not opened again."""
    stored, document = str(settings.value(SETTING)), view.context.document
    settings.remove(SETTING)
    settings.sync()
    try:
        last = msgspec.json.decode(stored, type=LastView)
    except msgspec.DecodeError:
        return
    if last.pool != str(document.pool.path):
        return
    view.grid.camera = last.grid_camera
    if last.page:
        view.grid_page = last.page
    if last.creature is not None and last.mode in view.modes and document.pool.entry(last.creature):
        _reopen(view, last, last.creature)
    if last.lists and (selection := view.findChild(Selection)):
        selection.resume(last.lists)


def _reopen(view: CentralView, last: LastView, creature_id: int) -> None:
    view.select(creature_id)
    view.open(last.mode, creature_id)
    if isinstance(view.mode, DesignMode) and last.part:
        view.mode.controller.select(last.part)
    if isinstance(viewport := view.mode.viewport, Viewport):
        viewport.set_camera(last.camera, last.framed)
