"""Which creatures a command acts on."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from beastwright.app.state.document import Document
from beastwright.app.window.central_view import CentralView
from beastwright.app.window.widgets.creature_list import CreatureList
from beastwright.core.pool.pool import Entry


class Selection(QObject):
    """The selection in the list last used, or else the creature on show."""

    changed = Signal()

    def __init__(self, central_view: CentralView, lists: Sequence[CreatureList]) -> None:
        super().__init__(central_view)
        self._central_view, self._lists = central_view, lists
        self.active_list: CreatureList | None = None
        for view in lists:
            view.selection_changed.connect(self._follow_list)
        central_view.changed.connect(self._follow_showcase)
        central_view.grid.current_changed.connect(self._leave_lists)

    @property
    def listed(self) -> list[Entry]:
        return self.active_list.selected() if self.active_list else []

    @property
    def entries(self) -> list[Entry]:
        return self.listed or [entry for entry in [self._central_view.subject] if entry]

    def scopes(self, document: Document, subjects: Sequence[Entry]) -> dict[str, list[int]]:
        """The groups that an export might be of, likeliest first."""
        blend = self._central_view.blend_bar.blend
        subjects = subjects or ([blend.kept] if blend and blend.kept else [])
        groups: list[tuple[str, Sequence[Entry]]] = [
            (subjects[0].name if len(subjects) == 1 else "The selection", subjects),
            (f"The parent, {document.picks[0].name}" if len(document.picks) == 1 else "The parents", document.picks),
            ("This generation", document.members),
            ("The whole pool", document.pool.entries()),
        ]
        picked = bool(subjects) and all(entry.id in document.settings.picks for entry in subjects)
        if picked and not self.active_list and not self._central_view.viewed:
            groups.insert(0, groups.pop(1))  # the current cell is only the last of the picks
        return {
            f"{title} ({len(group):,})" if len(group) > 1 else title: [entry.id for entry in group]
            for title, group in groups
            if group
        }

    def _follow_list(self) -> None:
        view = self.sender()
        if isinstance(view, CreatureList) and view.selectionModel().hasSelection():
            self.active_list = view
            for other in self._lists:
                if other is not view:
                    other.clearSelection()
            self._central_view.grid.current = None
            self._central_view.grid.update()
        self.changed.emit()

    def _follow_showcase(self) -> None:
        if self._central_view.close_up and self._central_view.shown_viewport.hasFocus():
            self._leave_lists()
        self.changed.emit()

    def _leave_lists(self) -> None:
        self.active_list = None
        for view in self._lists:
            view.clearSelection()
