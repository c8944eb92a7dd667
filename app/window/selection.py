"""Which creatures a command acts on."""

from collections.abc import Sequence

import msgspec
from PySide6.QtCore import QObject, Signal

from beastwright.app.state.document import Document
from beastwright.app.window.central_view import CentralView
from beastwright.app.window.docks.pool import PoolPanel
from beastwright.app.window.widgets.creature_list import CreatureList
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.search import Query


class ListState(msgspec.Struct):
    """The Pool panel's search, and the selection in one of the lists."""

    query: Query
    selected: list[int]
    in_parents: bool


class Selection(QObject):
    """Commands act on the selection in the list last used, or else on the current mode's creature."""

    changed = Signal()

    def __init__(self, central_view: CentralView, parents: CreatureList, pool: PoolPanel) -> None:
        super().__init__(central_view)
        self._central_view, self._parents, self._pool = central_view, parents, pool
        self._lists = parents, pool.list
        self._active_list: CreatureList | None = None
        for view in self._lists:
            view.selection_changed.connect(self._follow_list)
        central_view.changed.connect(self._follow_mode)
        central_view.cell_changed.connect(self._leave_lists)

    @property
    def listed(self) -> list[Entry]:
        return self._active_list.selected() if self._active_list else []

    @property
    def in_parents(self) -> bool:
        return self._active_list is self._parents

    def list_state(self) -> ListState:
        return ListState(self._pool.query, [entry.id for entry in self.listed], self.in_parents)

    def resume(self, state: ListState) -> None:
        if state.selected:  # A close-up that has the keyboard would take the selection away.
            (self._parents if state.in_parents else self._pool.list).setFocus()
        self._pool.resume(state.query, () if state.in_parents else state.selected)
        if state.in_parents:
            self._parents.resume_at(set(state.selected))

    def trashed(self) -> list[Entry]:
        return self._pool.list.selected() if self._pool.in_trash else []

    def subjects(self) -> list[Entry]:
        """Creatures in the trash are left out, because they can only be restored."""
        if self.trashed():
            return []
        subject = self._central_view.mode.subject
        return self.listed or ([subject] if subject else [])

    def export_scopes(self, document: Document) -> dict[str, list[int]]:
        """Return the groups that an export might be of, likeliest first."""
        mode = self._central_view.mode
        subjects = self.subjects() or ([mode.export_subject] if mode.export_subject else [])
        listed: list[tuple[str, Sequence[Entry]]] = [
            (subjects[0].name if len(subjects) == 1 else "The selection", subjects),
            (f"The parent, {document.picks[0].name}" if len(document.picks) == 1 else "The parents", document.picks),
            ("This generation", document.members),
        ]
        groups = [(title, [entry.id for entry in group]) for title, group in listed]
        groups.append(("The whole pool", document.pool.catalog.ids()))
        picked = bool(subjects) and all(entry.id in document.settings.picks for entry in subjects)
        if picked and not self._active_list and not mode.creature:
            groups.insert(0, groups.pop(1))  # The current cell is only the last of the picks.
        return {f"{title} ({len(ids):,})" if len(ids) > 1 else title: ids for title, ids in groups if ids}

    def _follow_list(self) -> None:
        view = self.sender()
        if isinstance(view, CreatureList) and view.selectionModel().hasSelection():
            self._active_list = view
            for other in self._lists:
                if other is not view:
                    other.clearSelection()
            self._central_view.deselect_cell()
        self.changed.emit()

    def _follow_mode(self) -> None:
        if self._central_view.close_up_has_focus:
            self._leave_lists()
        self.changed.emit()

    def _leave_lists(self) -> None:
        self._active_list = None
        for view in self._lists:
            view.clearSelection()
