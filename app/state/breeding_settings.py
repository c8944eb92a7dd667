"""The artist's choices that are kept with a pool, and the breeding run that they describe."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from numpy.random import Generator

from beastwright.core.genetics.breeding.defaults import DEFAULT_COUNT, DEFAULT_MUTATION, DEFAULT_WILDNESS
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.pool import history
from beastwright.core.pool.pool import Pool
from beastwright.core.preference.model import PreferenceModel, learn

if TYPE_CHECKING:
    from beastwright.core.genetics.breeding.population import BreedingRun

SETTING = "desk"
"""The key of the pool's setting that holds them."""
_STORED = {
    "generation": "generation", "picks": "picks", "ranges": "ranges", "wildness": "wildness", "mutation": "mutation",
    "count": "count", "steps": "steps", "locks": "locks", "favourites": "favourites", "keeping": "keep_favourites",
    "guided": "guided", "archetype": "archetype", "brief": "brief", "push": "push",
    "references": "references",
}  # fmt: skip
"""The field that each stored key belongs to."""


@dataclass(frozen=True)
class BreedingSettings:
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
    """A favourite counts only while it is a parent."""
    keep_favourites: bool = True
    guided: bool = True
    archetype: str | None = None
    """Rolls vary this one. Without it, they blend any."""
    brief: str = ""
    references: tuple[str, ...] = ()
    """These are small copies of the reference pictures."""
    push: dict[str, float] = field(default_factory=dict)
    """The dials of the next children are turned by these amounts."""

    def to_document(self) -> dict[str, Any]:
        return {key: getattr(self, name) for key, name in _STORED.items()} | {"ranges": self.ranges.to_document()}

    @classmethod
    def from_document(cls, document: dict[str, Any], source: str) -> Self:
        values: dict[str, Any] = document | {
            key: tuple(document.get(key, ())) for key in ("picks", "favourites", "references")
        }
        values["ranges"] = Ranges.from_document(document["ranges"], source)
        return cls(**{name: values[key] for key, name in _STORED.items() if key in values})

    def staying(self, parents: Sequence[int]) -> list[int]:
        """Lists the favourites that stay in the next grid. They never fill all of it."""
        return [parent for parent in parents if self.keep_favourites and parent in self.favourites][: self.count - 1]

    def breeding_run(self, pool: Pool, parents: Sequence[int], rng: Generator, taken: Iterable[str]) -> "BreedingRun":
        from beastwright.core.genetics.breeding.population import BreedingRun
        from beastwright.core.genetics.brief.brief import Brief
        from beastwright.core.preference.guided_breeding import guided

        return BreedingRun(
            [pool.creature(parent) for parent in parents],
            rng,
            self.count - len(self.staying(parents)),
            self.mutation,
            self.ranges,
            taken,
            self.steps,
            {part: pool.creature(donor) for part, donor in self.locks.items()},
            [place for place, parent in enumerate(parents) if parent in self.favourites],
            partial(guided, preference_learner(pool, parents)) if self.guided else None,
            Brief.parse(self.brief),
            self.push,
        )


def chosen_in(values: Mapping[str, Any]) -> set[int]:
    """Returns the ids of the creatures that some fields of the settings refer to."""
    return {*values.get("picks", ()), *values.get("favourites", ()), *values.get("locks", {}).values()}


def without_creatures(values: Mapping[str, Any], gone: Set[int]) -> dict[str, Any]:
    """Returns some fields of the settings, with these creatures unpicked and their parts unlocked."""
    left = dict(values)
    for name in left.keys() & {"picks", "favourites"}:
        left[name] = tuple(each for each in left[name] if each not in gone)
    if "locks" in left:
        left["locks"] = {part: donor for part, donor in left["locks"].items() if donor not in gone}
    return left


def preference_learner(pool: Pool, picks: Sequence[int]) -> Callable[[], PreferenceModel]:
    return lambda: learn(history.evidence(pool, picks))
