"""The command `edit`, which writes a changed copy of a creature."""

from typing import Any


def add_commands(group: Any) -> None:
    pass
