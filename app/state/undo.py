"""The undo history of a pool, which other programs may be changing too."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Any

from beastwright.core.errors import BeastwrightError


def nothing() -> None:
    pass


@dataclass(frozen=True)
class UndoAction:
    """One direction of an edit: a change to the pool, and new values for some of the desk."""

    settings: dict[str, Any]
    change: Callable[[], object] = nothing


@dataclass
class UndoCommand:
    label: str
    redo: UndoAction
    undo: UndoAction
    merges: Hashable = None
    """Edits in a row that share this are undone as one."""
    creatures: Collection[int] = ()
    """The ids of those that it changes."""
    footprint: Callable[[], object] = nothing
    """Reads what undoing or redoing the edit would overwrite or hide."""
    expected: object = None
    """The footprint as the edit left it."""


class ChangedSinceError(BeastwrightError):
    """An edit cannot be undone or redone, because that would discard work that was done outside the history."""

    def __init__(self, verb: str, label: str) -> None:
        super().__init__(
            f"Cannot {verb} {label}: what it affects has since been changed by another program, or purged from the "
            "trash. Nothing was changed, and that step has been dropped from the history."
        )
