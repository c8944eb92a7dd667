"""Chance without droughts or gluts."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def shuffle_bag(cards: Sequence[T], rng: Generator) -> Iterator[T]:
    """The cards for ever, reshuffled each time that they run out."""
    while True:
        yield from (cards[index] for index in rng.permutation(len(cards)))
