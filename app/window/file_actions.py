"""The File menu's actions, the list of recent pools, and files that are dropped on the window."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu, QWidget

from beastwright.app.window.central_view import CentralView
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.grid.reference_board import ReferenceBoard
from beastwright.app.window.saved_settings import export_folder, recent_pools
from beastwright.app.window.widgets import prompts
from beastwright.app.window.widgets.basic import literal
from beastwright.core.creature import Creature
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.references.pictures import is_picture
from beastwright.rig.importers.mesh_formats import MESH_SUFFIXES

_MOST_RECENT = 8
_CREATURE_FILES = "Creatures (*.creature *.glb *.gltf *.fbx *.usd *.usdz *.weights.json);;All files (*)"


class FileActions:
    def __init__(
        self,
        window: QWidget,
        context: AppContext,
        settings: QSettings,
        use_ranges: Callable[[Path], None],
        references: ReferenceBoard,
        central_view: CentralView,
        show_stage: Callable[[Path], None],
    ) -> None:
        self._references, self._central_view, self._show_stage = references, central_view, show_stage
        self._window, self._context, self._settings, self._use_ranges = window, context, settings, use_ranges
        self.recent_menu = QMenu("Recent Pools", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)

    def opened(self) -> None:
        """Remember the pool that has just been opened, name the window after it, and fill it if it is empty."""
        path = self._context.document.pool.path
        recent = [path, *(other for other in recent_pools(self._settings) if other != path)][:_MOST_RECENT]
        self._settings.setValue("pools/recent", [str(other) for other in recent])
        self._settings.sync()
        self._window.setWindowTitle(f"{path.stem.replace('[*]', '[*][*]')} – Beastwright")
        self._context.begin()

    def open_pool(self, path: Path, create: bool = False) -> None:
        if self._context.run_edit(self._context.open_pool, path, create):
            self.opened()

    def new_pool(self) -> None:
        if path := prompts.new_pool(self._window, self._folder()):
            self.open_pool(path, create=True)

    def choose_pool(self) -> None:
        for path in prompts.files_to_open(self._window, "Open Pool", self._folder(), prompts.POOL_FILES):
            self.open_pool(path)

    def choose_creatures(self) -> None:
        folder = export_folder(self._settings)
        self.take(prompts.files_to_open(self._window, "Add Creatures", folder, _CREATURE_FILES, many=True))

    def merge_pool(self) -> None:
        from beastwright.app.window import pool_jobs

        for path in prompts.files_to_open(
            self._window, "Merge a Pool into This One", self._folder(), prompts.POOL_FILES
        ):
            pool_jobs.merge_pool(self._context, path)

    def back_up(self) -> None:
        from beastwright.app.window import pool_jobs

        suggestion = self._folder() / f"{self._context.document.pool.path.stem} {date.today()}.pool"
        if path := prompts.file_to_save(self._window, "Back Up Pool", suggestion, "Pools"):
            pool_jobs.back_up_pool(self._context, path)

    def add_to_menu(self) -> None:
        from beastwright.app.system import desktop_entry

        if self._context.run_edit(desktop_entry.add_to_menu):
            self._context.announced.emit("Beastwright is now in the applications menu, under Graphics.")

    def fit_mesh(self) -> None:
        for path in prompts.mesh_to_open(self._window, "Fit a Creature to a Mesh", self._settings):
            self._fit(path)

    def drop(self, paths: Sequence[Path]) -> None:
        """A mesh goes to the current mode if that takes meshes. Otherwise a creature is fitted to it."""
        from beastwright.rig.importers.embedded_creature import holds_creature

        mesh = len(paths) == 1 and paths[0].suffix.lower() in MESH_SUFFIXES
        if mesh and self._central_view.mode.take_mesh(paths[0], ImportOptions()):
            return
        if mesh and not holds_creature(paths[0]):
            self._fit(paths[0])
        else:
            self.take(paths)

    def take(self, paths: Sequence[Path]) -> None:
        """Open a pool or a stage, use ranges, and add pictures and creatures, as each file asks."""
        from beastwright.app.window import pool_jobs

        creatures, pictures = list[Path](), list[Path]()
        for path in paths:
            if path.suffix.lower() == ".pool":
                self.open_pool(path)
            elif path.suffix.lower() == ".stage":
                self._show_stage(path)
            elif path.suffix.lower() == ".ranges":
                self._use_ranges(path)
            elif not path.is_dir():
                (pictures if is_picture(path) else creatures).append(path)
            elif any(path.glob("*.creature")) or not any(map(is_picture, path.glob("*"))):
                creatures += sorted(path.glob("*.creature")) or [path]
            else:
                pictures += sorted(filter(is_picture, path.glob("*")))
        if pictures:
            self._central_view.show_grid()
            self._references.add(pictures)
        if creatures:
            pool_jobs.add_creature_files(self._context, creatures)

    def _fit(self, path: Path) -> None:
        from beastwright.app.window.modes.bind.fit_dialog import FitDialog

        def keep(creature: Creature, options: ImportOptions | None) -> None:
            document = self._context.document
            if self._context.run_edit(document.adding.add, [creature]):
                self._central_view.open("bind" if options else "view", document.members[0].id)
                if options:
                    self._central_view.mode.take_mesh(path, options)

        dialog = FitDialog(self._window, self._context, path)
        dialog.kept.connect(keep)
        dialog.open()

    def _folder(self) -> Path:
        return self._context.document.pool.path.parent

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in recent_pools(self._settings):
            action = self.recent_menu.addAction(literal(str(path)), partial(self.open_pool, path))
            action.setEnabled(path != self._context.document.pool.path)
