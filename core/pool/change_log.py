"""A record of what an import or a merge has done to a pool, by which it is undone and reported."""

from collections.abc import Callable
from dataclasses import dataclass, field

Step = Callable[[], object]


@dataclass
class ChangeLog:
    creatures: set[int] = field(default_factory=set)
    """The ids of those that were added or changed."""
    added: list[int] = field(default_factory=list)
    generations: list[int] = field(default_factory=list)
    briefs: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What conflicted, and what was done that the artist would not expect."""
    _steps: list[tuple[Step, Step]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self._steps)

    def record(self, redo: Step, undo: Step) -> None:
        """Records a change that has already been made."""
        self._steps.append((redo, undo))

    def apply(self, creature_id: int, change: Step, undo: Step) -> None:
        """Makes a change to a creature, and records it."""
        change()
        self.creatures.add(creature_id)
        self.record(change, undo)

    def extend(self, other: "ChangeLog") -> None:
        """Takes on the changes of a transaction that has been committed."""
        self.creatures |= other.creatures
        self.added += other.added
        self.generations += other.generations
        self.briefs += other.briefs
        self.notes += other.notes
        self._steps += other._steps

    def undo(self) -> None:
        for _, undo in reversed(self._steps):
            undo()

    def redo(self) -> None:
        for redo, _ in self._steps:
            redo()
