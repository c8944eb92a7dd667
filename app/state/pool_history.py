"""The undo history of a pool, which other programs may be changing too."""

from collections.abc import Callable, Collection, Hashable, Mapping, Set
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from beastwright.app.state.breeding_settings import chosen_in, without_creatures
from beastwright.app.state.pool_state import PoolState
from beastwright.app.state.undo import StaleCommandError, UndoStack
from beastwright.core.pool.change_digest import change_digests
from beastwright.core.pool.change_log import ChangeLog, Step

Footprint = Mapping[Any, object]
"""What undoing or redoing a command would overwrite or hide. What belongs to a creature is under its id."""
_CHANGED_ELSEWHERE = "what it affects has since been changed by another program, or purged from the trash"


@dataclass(eq=False)
class PoolCommand:
    """A change to the pool and to some of the breeding settings."""

    state: PoolState
    label: str
    before: dict[str, Any]
    after: dict[str, Any]
    log: ChangeLog = field(default_factory=ChangeLog)
    footprint: Callable[[], Footprint] = dict
    merges: Hashable = None
    reshapes: bool = False
    """The creatures that it changes may then have other shapes."""
    expected: Footprint = field(default_factory=dict)
    """It is the footprint as the command last left it."""
    conflict: str = _CHANGED_ELSEWHERE
    """The artist is told this if the footprint has changed."""

    def undo(self) -> None:
        self.apply(self.log.undo, self.before, "undo")

    def redo(self) -> None:
        self.apply(self.log.redo, self.after, "redo")

    def apply(self, change: Step, settings: dict[str, Any], verb: str | None = None) -> None:
        """With the `verb` undo or redo, it first checks that what the command affects is as the command left it."""
        footprints = []

        def checked() -> dict[str, Any]:
            if verb and (self.purged() or self.footprint() != self.expected):
                self.state.notice_other_programs()
                raise StaleCommandError(
                    f"Cannot {verb} {self.label}: {self.conflict}. "
                    "Nothing was changed, and that step has been dropped from the history."
                )
            change()
            if self.reshapes:
                self.state.note_reshaped(self.log.creatures.difference(self.log.added))
            footprints.append(self.footprint())
            return settings

        self.state.commit(checked)
        [self.expected] = footprints

    def purged(self) -> set[int]:
        return self.state.pool.catalog.purged(self.log.needed)

    def purged_choices(self) -> set[int]:
        """Returns the erased creatures that its settings would pick, or lock parts to."""
        return self.state.pool.catalog.purged(chosen_in(self.before) | chosen_in(self.after))

    def forget(self, purged: Set[int]) -> bool:
        """Goes on without these creatures. Returns whether anything is left of it."""
        self.log.forget(purged)
        self.expected = {key: value for key, value in self.expected.items() if key not in purged}
        self.before, self.after = without_creatures(self.before, purged), without_creatures(self.after, purged)
        changed = {name for name in self.after if self.before[name] != self.after[name]}
        standing = set(self.log.generations).intersection(self.state.pool.generation_ids())
        return bool(self.log.needed or self.log.briefs or standing or changed - {"generation"})


class PoolHistory(UndoStack[PoolCommand]):
    def __init__(self, state: PoolState) -> None:
        super().__init__()
        self._state = state

    def set(self, label: str, merges: Hashable = None, **after: Any) -> None:
        """Changes some breeding settings. Changes in a row that share `merges` are undone as one."""
        if (before := self._settings(after)) != after:
            self._state.check_present(chosen_in(after) - chosen_in(before))
            command = PoolCommand(self._state, label, before, after, merges=merges)
            command.apply(command.log.redo, after)
            if merges is not None and self.done and self.done[-1].merges == merges:
                command.before = self.done.pop().before
            self.push(command)
            if command.before == after:
                self.done.pop()

    def perform(
        self,
        label: str,
        log: ChangeLog,
        begin: Step,
        footprint: Callable[[], Footprint] = dict,
        conflict: str = _CHANGED_ELSEWHERE,
        **after: Any,
    ) -> None:
        """`begin` makes the change and fills `log`. Undo and redo then replay the log."""
        command = PoolCommand(self._state, label, self._settings(after), after, log, footprint, conflict=conflict)
        command.apply(begin, after)
        self.push(command)

    def edit(
        self,
        label: str,
        creature_ids: Collection[int],
        change: Callable[[int, ChangeLog], object],
        footprint: Callable[[int], object] = lambda _: None,
        **after: Any,
    ) -> None:
        """Makes a change to each of some creatures. `footprint` reads what that overwrites of one."""
        log = ChangeLog()

        def begin() -> None:
            self._state.check_present(creature_ids)
            for creature_id in creature_ids:
                change(creature_id, log)

        self.perform(label, log, begin, lambda: {each: footprint(each) for each in log.creatures}, **after)

    def add(self, label: str, log: ChangeLog, begin: Callable[[], dict[str, Any]]) -> None:
        """Adds creatures. `begin` does so, fills `log`, and returns new settings."""

        def first() -> None:
            command.after.update(begin())
            command.before = self._settings(command.after)

        footprint = partial(change_digests, self._state.pool, log)
        command = PoolCommand(self._state, label, {}, {}, log, footprint, reshapes=True)
        command.apply(first, command.after)
        self.push(command)

    def drop_purged(self) -> None:
        """A step can still be undone for the creatures that are left, but is not redone in part."""
        for command in list(self.done):
            if (purged := command.purged() | command.purged_choices()) and not command.forget(purged):
                self.done.remove(command)
        for command in list(self.undone):
            if command.purged() or ((purged := command.purged_choices()) and not command.forget(purged)):
                self.undone.remove(command)
        self._state.notice_other_programs()

    def drop_brief(self, brief_id: int) -> None:
        """Drops the steps of a rating brief that has been deleted for good."""
        for steps in (self.done, self.undone):
            for command in [each for each in steps if each.log.briefs == [brief_id]]:
                steps.remove(command)

    def _settings(self, names: Collection[str]) -> dict[str, Any]:
        return {name: getattr(self._state.settings, name) for name in names}
