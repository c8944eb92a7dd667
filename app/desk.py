"""The artist's choices that are kept with a pool, and the litter that they ask for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from numpy.random import Generator

from beastwright.core.genetics.generation import DEFAULT_COUNT, DEFAULT_MUTATION, DEFAULT_WILDNESS, Litter
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.pool import history
from beastwright.core.pool.pool import Pool
from beastwright.core.taste.guidance import guided
from beastwright.core.taste.taste import Taste, learn


@dataclass(frozen=True)
class Desk:
    generation: int | None = None
    picks: tuple[int, ...] = ()
    ranges: Ranges = field(default_factory=Ranges)
    wildness: float = DEFAULT_WILDNESS
    mutation: float = DEFAULT_MUTATION
    count: int = DEFAULT_COUNT
    steps: str = "bold"
    locks: dict[str, int] = field(default_factory=dict)
    """The id of the creature to take each part from."""
    favourites: tuple[int, ...] = ()
    """Only those that are parents count."""
    keeping: bool = True
    """Favourites stay in the next grid."""
    guided: bool = True

    def to_document(self) -> dict[str, Any]:
        return {**vars(self), "ranges": self.ranges.to_document()}

    @classmethod
    def from_document(cls, document: dict[str, Any], source: str) -> Self:
        lists = {name: tuple(document.get(name, ())) for name in ("picks", "favourites")}
        return cls(**{**document, **lists, "ranges": Ranges.from_document(document["ranges"], source)})

    def staying(self, parents: Sequence[int]) -> list[int]:
        """They take cells of the next grid, but never all of them."""
        return [parent for parent in parents if self.keeping and parent in self.favourites][: self.count - 1]

    def litter(self, pool: Pool, parents: Sequence[int], rng: Generator, taken: Iterable[str]) -> Litter:
        return Litter(
            [pool.creature(parent) for parent in parents],
            rng,
            self.count - len(self.staying(parents)),
            self.mutation,
            self.ranges,
            taken,
            self.steps,
            {part: pool.creature(donor) for part, donor in self.locks.items()},
            [place for place, parent in enumerate(parents) if parent in self.favourites],
            partial(guided, learner(pool, parents)) if self.guided else None,
        )


def learner(pool: Pool, picks: Sequence[int]) -> Callable[[], Taste]:
    return lambda: learn(history.evidence(pool, picks))
