"""Random choice in which every item appears equally often."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def shuffle_bag(items: Sequence[T], rng: Generator) -> Iterator[T]:
    """Yield the items endlessly, reshuffling them each time that they run out."""
    while True:
        yield from (items[index] for index in rng.permutation(len(items)))
