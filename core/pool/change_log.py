"""A record of what an edit, an import or a merge has done to a pool, by which it is undone and reported."""

from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import NamedTuple

Step = Callable[[], object]


class _Change(NamedTuple):
    redo: Step
    undo: Step
    creature: int | None


@dataclass
class ChangeLog:
    creatures: set[int] = field(default_factory=set)
    """The ids of those that were added or changed."""
    added: list[int] = field(default_factory=list)
    generations: list[int] = field(default_factory=list)
    briefs: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What conflicted, and what was done that the artist would not expect."""
    _changes: list[_Change] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self._changes)

    @property
    def needed(self) -> set[int]:
        """It cannot be undone or redone without these creatures."""
        return {change.creature for change in self._changes if change.creature is not None}

    def record(self, redo: Step, undo: Step, creature_id: int | None = None) -> None:
        """Records a change that has already been made, with the creature that it needs."""
        self._changes.append(_Change(redo, undo, creature_id))

    def apply(self, creature_id: int, change: Step, undo: Step) -> None:
        """Makes a change to a creature, and records it."""
        change()
        self.creatures.add(creature_id)
        self.record(change, undo, creature_id)

    def extend(self, other: "ChangeLog") -> None:
        """Takes on the changes of a transaction that has been committed."""
        self.creatures |= other.creatures
        self.added += other.added
        self.generations += other.generations
        self.briefs += other.briefs
        self.notes += other.notes
        self._changes += other._changes

    def forget(self, purged: Set[int]) -> None:
        """Leaves out the changes to creatures that are gone, so that the others can still be undone."""
        self.creatures -= purged
        self.added = [each for each in self.added if each not in purged]
        self._changes = [change for change in self._changes if change.creature not in purged]

    def undo(self) -> None:
        for change in reversed(self._changes):
            change.undo()

    def redo(self) -> None:
        for change in self._changes:
            change.redo()
