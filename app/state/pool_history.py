"""The undo history of a pool, which other programs may be changing too."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

from beastwright.app.state.pool_state import PoolState
from beastwright.app.state.undo import StaleCommandError, UndoStack
from beastwright.core.pool.change_digest import change_digest
from beastwright.core.pool.change_log import ChangeLog

Change = Callable[[], object]


def _nothing() -> None:
    pass


@dataclass(eq=False)
class PoolCommand:
    """A change to the pool and to some of the breeding settings."""

    state: PoolState
    label: str
    before: dict[str, Any]
    after: dict[str, Any]
    forward: Change
    backward: Change
    creatures: Collection[int]
    footprint: Change
    """It reads what undoing or redoing the command would overwrite or hide."""
    merges: Hashable = None
    expected: object = None
    """It is the footprint as the command last left it."""

    def undo(self) -> None:
        self.apply(self.backward, self.before, "undo")

    def redo(self) -> None:
        self.apply(self.forward, self.after, "redo")

    def apply(self, change: Change, settings: dict[str, Any], verb: str | None = None) -> None:
        """With the `verb` undo or redo, it first checks that what the command affects is as the command left it."""
        footprints = []

        def checked() -> dict[str, Any]:
            if verb and (self.state.pool.catalog.any_purged(self.creatures) or self.footprint() != self.expected):
                self.state.notice_other_programs()
                raise StaleCommandError(
                    f"Cannot {verb} {self.label}: what it affects has since been changed by another program, or purged "
                    "from the trash. Nothing was changed, and that step has been dropped from the history."
                )
            change()
            footprints.append(self.footprint())
            return settings

        self.state.commit(checked)
        [self.expected] = footprints


class PoolHistory(UndoStack[PoolCommand]):
    def __init__(self, state: PoolState) -> None:
        super().__init__()
        self._state = state

    def set(self, label: str, merges: Hashable = None, **after: Any) -> None:
        """Changes some breeding settings. Changes in a row that share `merges` are undone as one."""
        if (before := self._settings(after)) != after:
            command = PoolCommand(self._state, label, before, after, _nothing, _nothing, (), _nothing, merges)
            command.apply(_nothing, after)
            if merges is not None and self.done and self.done[-1].merges == merges:
                command.before = self.done.pop().before
            self.push(command)
            if command.before == after:
                self.done.pop()

    def perform(
        self,
        label: str,
        forward: Change,
        backward: Change,
        creatures: Collection[int] = (),
        footprint: Change = _nothing,
        **after: Any,
    ) -> None:
        command = PoolCommand(self._state, label, self._settings(after), after, forward, backward, creatures, footprint)
        command.apply(forward, after)
        self.push(command)

    def perform_logged(self, label: str, log: ChangeLog, begin: Callable[[], dict[str, Any]]) -> None:
        """`begin` makes the change, fills `log`, and returns new settings. Undo and redo then replay the log."""

        def refreshing(change: Change) -> None:
            change()
            self._state.note_reshaped(log.creatures.difference(log.added))

        def first() -> None:
            command.after.update(begin())
            command.before, command.creatures = self._settings(command.after), log.creatures

        forward, backward = partial(refreshing, log.redo), partial(refreshing, log.undo)
        footprint = partial(change_digest, self._state.pool, log)
        command = PoolCommand(self._state, label, {}, {}, forward, backward, (), footprint)
        command.apply(partial(refreshing, first), command.after)
        self.push(command)

    def drop_purged(self) -> None:
        """Drops the steps that affect creatures which have been purged."""
        for commands in (self.done, self.undone):
            for command in [each for each in commands if self._state.pool.catalog.any_purged(each.creatures)]:
                commands.remove(command)
        self._state.notice_other_programs()

    def _settings(self, names: Collection[str]) -> dict[str, Any]:
        return {name: getattr(self._state.settings, name) for name in names}
