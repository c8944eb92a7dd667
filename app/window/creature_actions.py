"""What the commands do to the selected creatures: pick, rate, rename, copy, delete and export them, and make sets."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from beastwright.app.state.creature_edits import Copy
from beastwright.app.window.context import AppContext
from beastwright.app.window.modes.base import Mode
from beastwright.app.window.selection import Selection
from beastwright.app.window.services.latest_job import LatestJob
from beastwright.app.window.widgets import prompts
from beastwright.core.animation import Pose
from beastwright.core.creature import Creature
from beastwright.core.pool.additions import PackedCreature
from beastwright.core.pool.pool import Pool

if TYPE_CHECKING:
    from beastwright.core.genetics.sets import SetOptions

_MOST_DELETED_UNASKED = 5


class CreatureActions:
    def __init__(self, window: QWidget, context: AppContext, settings: QSettings, selection: Selection) -> None:
        self._window, self._context, self._settings, self._selection = window, context, settings, selection
        self._opening = LatestJob(context.jobs, "Opening")

    def are_parents(self) -> bool:
        ids = self._ids()
        return bool(ids) and set(ids) <= set(self._context.document.settings.picks)

    def toggle_parents(self) -> None:
        document, ids = self._context.document, self._ids()
        picks = document.settings.picks
        wanted = [pick for pick in picks if pick not in ids] if self.are_parents() else [*picks, *ids]
        self._context.run_edit(document.picking.set_picks, wanted)

    def rate(self, stars: int) -> None:
        self._context.run_edit(
            self._context.document.editing.mark, self._ids(), "Rate", lambda mark: replace(mark, stars=stars)
        )

    def rename(self) -> None:
        document, entry = self._context.document, self._selection.subjects()[0]
        self._context.run_edit(prompts.rename, self._window, entry.name, partial(document.editing.rename, entry.id))

    def duplicate(self) -> None:
        context, editing, ids = self._context, self._context.document.editing, self._ids()

        def add(copies: list[Copy]) -> None:
            added = editing.duplicate(copies)
            made = added[0].name if len(added) == 1 else f"{len(added):,} copies"
            context.announced.emit(f"Made {made}. Previous Generation returns to the others.")

        def finish(copies: list[Copy]) -> None:
            context.run_edit(add, copies)

        context.jobs.run("Copying", editing.copies(ids), len(ids), finish)

    def make_set(self) -> None:
        from beastwright.app.window import pool_jobs
        from beastwright.app.window.dialogs.sets import SetDialog
        from beastwright.core.genetics.sets import make_set
        from beastwright.viewer.images.options import LineupOptions

        context, entry = self._context, self._selection.subjects()[0]
        original = context.document.pool.creature(entry.id)
        dialog = SetDialog(self._window, original, self._settings)

        def make(options: "SetOptions") -> Iterator[tuple[str, Creature, PackedCreature]]:
            for caption, member in make_set(original, options).items():
                yield caption, member, PackedCreature.of(member)

        def add(made: list[tuple[str, Creature, PackedCreature]]) -> None:
            captions, members, packed = zip(*made, strict=True)
            if context.run_edit(context.document.editing.add_set, entry.id, packed):
                context.announced.emit(f"Made a set of {len(members)} from {original.name}.")
                if saves:
                    picture = LineupOptions(original.name, captions, group=len(options.forms), lighting=light)
                    pool_jobs.save_lineup(context, members, folder, picture)

        if dialog.exec():
            options, saves, light, folder = dialog.options, dialog.saves.isChecked(), dialog.light, dialog.folder.path
            context.jobs.run("Making the set", make(options), options.count, add)
        dialog.deleteLater()

    def save_lineup(self) -> None:
        from beastwright.app.window import pool_jobs
        from beastwright.app.window.dialogs.sets import LineupDialog
        from beastwright.viewer.images.options import MOST_IN_LINEUP, LineupOptions

        context, document = self._context, self._context.document
        scopes = {
            text: ids for text, ids in self._selection.export_scopes(document).items() if len(ids) <= MOST_IN_LINEUP
        }
        if not scopes:
            context.announced.emit(f"Select or pick from 1 to {MOST_IN_LINEUP} creatures for a lineup.")
            return
        dialog = LineupDialog(self._window, scopes, document.pool.path.stem, self._settings)
        geometry = context.shown_geometry
        if dialog.exec():
            ids = dialog.creature_ids
            names = tuple(map(document.pool.catalog.name, ids))
            title = dialog.title.text().strip() or document.pool.path.stem
            picture = LineupOptions(title, names, geometry=geometry, lighting=dialog.light)
            creatures = (context.creature(each, geometry == "mesh") for each in ids)
            pool_jobs.save_lineup(context, creatures, dialog.folder.path, picture)
        dialog.deleteLater()

    def delete(self, mode: Mode) -> None:
        """In a mode with a selection of its own this deletes that, and in the list of parents it only unpicks."""
        entries = self._selection.subjects()
        if mode.has_selection and not self._selection.listed:
            mode.delete_selected()
        elif self._selection.in_parents and self.are_parents():
            self.toggle_parents()
        elif len(entries) > _MOST_DELETED_UNASKED and not prompts.confirm_deleting(self._window, len(entries)):
            return
        elif self._context.run_edit(self._context.document.editing.delete, [entry.id for entry in entries]):
            what = entries[0].name if len(entries) == 1 else f"{len(entries)} creatures"
            self._context.announced.emit(f"Moved {what} to the trash, which is last among the Pool panel's orders.")

    def restore(self) -> None:
        self._context.run_edit(
            self._context.document.editing.restore, [entry.id for entry in self._selection.trashed()]
        )

    def empty_trash(self) -> None:
        from beastwright.app.window import pool_jobs

        ids = [entry.id for entry in self._context.document.pool.catalog.trash()]
        if prompts.confirm_emptying_trash(self._window, len(ids)):
            pool_jobs.empty_trash(self._context, ids)

    def export(self, mode: Mode, kind: str | None = None) -> None:
        """The dialog opens on the format `kind`, or else on the last one used."""
        context = self._context
        context.finish_edits()
        if not (scopes := self._selection.export_scopes(context.document)):
            context.announced.emit("There is nothing to export. Press R to roll some creatures.")
            return
        self._opening.cancel()
        ask = partial(self._ask_to_export, scopes, mode.poses(), mode.clip, kind)
        self._opening.run(partial(_read_for_export, context.document.pool, next(iter(scopes.values()))[0]), ask)

    def _ask_to_export(
        self,
        scopes: dict[str, list[int]],
        poses: dict[int, Pose],
        playing: str | None,
        kind: str | None,
        found: tuple[list[str], dict[int, bool]],
    ) -> None:
        from beastwright.app.window import pool_jobs
        from beastwright.app.window.dialogs.export import ExportDialog

        context, (clips, meshed) = self._context, found
        geometry, scenery_of = context.shown_geometry, context.document.pool.meshes.unbound_scenery
        dialog = ExportDialog(self._window, scopes, meshed, geometry, clips, playing, self._settings, scenery_of)
        if kind:
            dialog.format.setCurrentIndex(dialog.format.findData(kind))
        if dialog.exec():
            pool_jobs.export_creatures(context, *dialog.choices(), poses, dialog.replace.isChecked())
        dialog.deleteLater()

    def _ids(self) -> list[int]:
        return [entry.id for entry in self._selection.subjects()]


def _read_for_export(pool: Pool, creature_id: int) -> tuple[list[str], dict[int, bool]]:
    """Return a creature's clips, which takes building its rig, and whether each bound mesh is retopologised."""
    from beastwright.rig.animation.clip_library import clip_names

    meshed = {each: pool.meshes.is_retopologised(each) for each in pool.meshes.ids()}
    return clip_names(pool.creature(creature_id)), meshed
