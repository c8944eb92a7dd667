"""The undo stack, for a pool and for a stage."""

from collections import deque
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from beastwright.core.errors import BeastwrightError


class UndoCommand(Protocol):
    label: str

    def undo(self) -> None: ...
    def redo(self) -> None: ...


class StaleCommandError(BeastwrightError):
    """A command raises this when it can no longer be undone or redone. The stack then drops it."""


C = TypeVar("C", bound=UndoCommand)


class UndoStack(Generic[C]):
    """A command that fails stays where it is, which `QUndoStack` does not allow."""

    def __init__(self, limit: int | None = None) -> None:
        self.done, self.undone = deque[C](maxlen=limit), deque[C]()

    @property
    def done_last(self) -> C | None:
        return self.done[-1] if self.done else None

    @property
    def undo_label(self) -> str | None:
        return self.done[-1].label if self.done else None

    @property
    def redo_label(self) -> str | None:
        return self.undone[-1].label if self.undone else None

    def push(self, command: C) -> None:
        """Adds a command that has already been carried out."""
        self.done.append(command)
        self.undone.clear()

    def undo(self) -> None:
        _step(self.done, self.undone, lambda command: command.undo())

    def redo(self) -> None:
        _step(self.undone, self.done, lambda command: command.redo())


def _step(source: deque[C], target: deque[C], run: Callable[[C], None]) -> None:
    if source:
        try:
            run(source[-1])
        except StaleCommandError:
            source.pop()
            raise
        target.append(source.pop())
