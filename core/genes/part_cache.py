"""Caches what is computed from a part, which cannot be hashed by its contents."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

from beastwright.core.genes.part import Part

_Result = TypeVar("_Result")


class _SamePart:
    """It is equal only to a key for the very same part."""

    __slots__ = ("part",)

    def __init__(self, part: Part) -> None:
        self.part = part

    def __hash__(self) -> int:
        return id(self.part)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SamePart) and other.part is self.part


def cached_by_part(most: int) -> Callable[[Callable[[Part], _Result]], Callable[[Part], _Result]]:
    """Keep a function's results for the `most` parts that it was last given. Callers must not change them."""

    def decorate(function: Callable[[Part], _Result]) -> Callable[[Part], _Result]:
        cached = lru_cache(most)(lambda key: function(key.part))
        return wraps(function)(lambda part: cached(_SamePart(part)))

    return decorate
