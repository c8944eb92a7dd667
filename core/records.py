"""Copies frozen dataclasses with changes, where that is done hundreds of times for each creature."""

from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace
else:

    def replace(record, /, **changes):
        """Do as `dataclasses.replace` does, but without calling `__init__`. The class may not have slots."""
        fields, state = record.__dataclass_fields__, record.__dict__
        if len(state) > len(fields):  # The rest are cached properties, which the changes may invalidate.
            state = {name: state[name] for name in fields}
        copy = object.__new__(type(record))
        object.__setattr__(copy, "__dict__", state | changes)
        return copy
