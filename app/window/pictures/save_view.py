"""Captures what the window shows, asks how to save it, and starts the job that does."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from beastwright.app.window.main_window import MainWindow
from beastwright.app.window.saved_settings import export_folder
from beastwright.app.window.services.task_scheduler import Priority
from beastwright.app.window.widgets import prompts
from beastwright.core.files import free_path, safe_stem
from beastwright.viewer.widgets.grid import Grid
from beastwright.viewer.widgets.viewport import Viewport

if TYPE_CHECKING:
    from beastwright.viewer.images.captured_view import CapturedView, ViewFormat

_KINDS: "dict[ViewFormat, str]" = {"png": "PNG pictures", "psd": "Photoshop files"}


def save_view(window: MainWindow) -> None:
    """The view is captured first, because a clip goes on playing behind the dialogs."""
    from beastwright.app.tasks import view_export
    from beastwright.app.window.pictures.dialog import SaveViewDialog

    context, settings, viewport = window.context, window.central_view.settings, window.mode.viewport
    view = _captured_grid(window, viewport) if isinstance(viewport, Grid) else _captured_close_up(window, viewport)
    if view is None:
        context.announced.emit("There is nothing to save yet. Try again once the view shows its creatures.")
        return
    dialog = SaveViewDialog(window, settings, view.size, view.render_options.shadow)
    options = dialog.choices() if dialog.exec() else None
    dialog.deleteLater()
    if options is None:
        return
    document, folder = context.document, settings.value("picture/folder", export_folder(settings))
    name = f"{document.pool.path.stem} generation {document.position}" if view.columns else view.creatures[0].name
    suggestion = free_path(Path(str(folder)) / f"{safe_stem(name)}.{options.format}")
    if not (path := prompts.file_to_save(window, "Save View", suggestion, _KINDS[options.format])):
        return
    if typed := next((kind for kind in _KINDS if path.suffix.lower() == f".{kind}"), None):
        options = replace(options, format=typed)
    else:  # The file dialog has not asked about replacing this longer name.
        path = free_path(path.with_name(path.name + suggestion.suffix))
    settings.setValue("picture/folder", str(path.parent))
    news = f"Saved {path}, {options.size[0]} × {options.size[1]} pixels."
    steps = view_export.save_view(path, view, options, isolated=True)
    context.jobs.run("Saving the view", steps, view_export.STEPS, lambda _: context.announced.emit(news))


def _captured_grid(window: MainWindow, grid: Grid) -> "CapturedView | None":
    from beastwright.viewer.images.captured_view import CapturedCreature, CapturedView

    if window.context.models.waiting(Priority.GRID) or not any(cell.model for cell in grid.cells):
        return None
    creatures = tuple(
        CapturedCreature(cell.label.name, cell.model and replace(cell.model, clip_generator=None), grid.pose_of(index))
        for index, cell in enumerate(grid.cells)
    )
    return CapturedView(creatures, grid.camera, grid.render_options, _size_of(grid), grid.side)


def _captured_close_up(window: MainWindow, viewport: Viewport) -> "CapturedView | None":
    from beastwright.viewer.images.captured_view import CapturedCreature, CapturedView

    model, entry = viewport.model, window.mode.creature
    if model is None:
        return None
    genome = model.genome or (window.document.pool.creature(entry.id).genome if entry else None)
    model = replace(model, genome=genome, clip_generator=None)
    creature = CapturedCreature(entry.name if entry else "Blend", model, viewport.posed)
    return CapturedView(
        (creature,), viewport.camera, replace(viewport.render_options, selected=None), _size_of(viewport)
    )


def _size_of(view: Grid | Viewport) -> tuple[int, int]:
    return view.pixels.width(), view.pixels.height()
