"""What the File menu's Blender commands do."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from beastwright.app.system import user_paths
from beastwright.app.window.context import AppContext
from beastwright.app.window.saved_settings import export_folder
from beastwright.app.window.widgets import prompts
from beastwright.core.pool.catalog import Entry
from beastwright.rig.export_options import ExportOptions

_PROGRAM = "blender/program"


class BlenderActions:
    def __init__(self, window: QWidget, context: AppContext, settings: QSettings) -> None:
        self._window, self._context, self._settings = window, context, settings

    def send(self, entry: Entry) -> None:
        """The creature goes as it is shown: with its bound mesh, its skin or its proxy."""
        from beastwright.app.system.blender_program import find_blender, start_blender
        from beastwright.app.tasks.blender_export import export_for_blender

        program = self._remembered() or find_blender() or self.locate("Blender Was Not Found: Choose Its Program")
        if program is None:
            return
        context, geometry = self._context, self._context.shown_geometry
        context.finish_edits()
        creature = context.creature(entry.id, geometry == "mesh")

        def start(arguments: list[str]) -> None:
            if context.run_edit(start_blender, program, arguments):
                context.announced.emit(f"Opening {entry.name} in Blender.")

        outbox = user_paths.blender_outbox().absolute()
        task = partial(export_for_blender, creature, ExportOptions(geometry=geometry), outbox)
        size = len(creature.bound.asset) if creature.bound else 0
        context.run_in_worker(f"Sending {entry.name} to Blender", size, task, start)

    def locate(self, title: str = "Locate Blender") -> Path | None:
        """Ask for the program, and remember it."""
        from beastwright.app.system.blender_program import find_blender, is_program, program_at

        known = self._remembered() or find_blender()
        for path in prompts.files_to_open(self._window, title, known.parent if known else Path.home(), "All files (*)"):
            if is_program(program := program_at(path)):
                self._settings.setValue(_PROGRAM, str(program))
                self._context.announced.emit(f"Send to Blender will start {program}")
                return program
            self._context.failed.emit(f"{path} is not a program. Choose Blender itself.")
        return None

    def save_addon(self) -> None:
        from beastwright.app.tasks.addon_zip import HOW_TO_INSTALL, MODULE, save_addon

        suggestion = export_folder(self._settings) / f"{MODULE}.zip"
        path = prompts.file_to_save(self._window, "Save Blender Add-on", suggestion, "Add-ons")
        if path and self._context.run_edit(save_addon, path):
            self._context.report(f"Saved {path}", [HOW_TO_INSTALL])

    def _remembered(self) -> Path | None:
        from beastwright.app.system.blender_program import is_program

        program = Path(str(self._settings.value(_PROGRAM, "")))
        return program if is_program(program) else None
