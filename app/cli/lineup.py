"""The command `lineup`, which writes a set of creatures and a picture of it."""

from typing import Any


def add_commands(group: Any) -> None:
    pass
