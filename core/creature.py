"""A creature, and the `.creature` file that holds one."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

from beastwright.core.animation import Animation
from beastwright.core.errors import BeastwrightError, FileError
from beastwright.core.files import dump_json, read_json, versioned, write_atomically
from beastwright.core.genetics.genome import Genome
from beastwright.core.naming import clean_name
from beastwright.core.sculpt.bound import Bound

VERSION = 2
_UNANIMATED_VERSION = 1  # a creature with no poses or clips still opens in the releases that had none


@dataclass(frozen=True)
class Creature:
    """A genome with a name, the names of the creatures that it was bred from, and its poses and clips."""

    name: str
    genome: Genome
    parents: tuple[str, ...] = ()
    animation: Animation = field(default_factory=Animation, hash=False)
    bound: Bound | None = field(default=None, compare=False, repr=False)
    """The artist's own mesh. Only a pool keeps one, and only `Pool.with_mesh` fetches it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", clean_name(self.name))
        object.__setattr__(self, "parents", tuple(map(clean_name, self.parents)))

    def to_document(self) -> dict[str, Any]:
        return {
            "format": "beastwright.creature",
            "version": VERSION if self.animation else _UNANIMATED_VERSION,
            "name": self.name,
            "parents": list(self.parents),
            "genome": self.genome.genes(),
            **(self.animation.to_fields() if self.animation else {}),
        }

    @classmethod
    def from_document(cls, document: Any, source: str) -> Self:
        fields = versioned(document, "creature", VERSION, source)
        genes, parents = fields.get("genome"), fields.get("parents") or []
        if not isinstance(genes, dict):
            raise FileError(f'{source} has no "genome" object. Restore it from a copy.')
        if not isinstance(parents, list):
            raise FileError(f'{source}: "parents" must be a list of names.')
        try:
            name = fields.get("name", Path(source).stem)
            return cls(name, Genome.from_genes(genes), tuple(parents), Animation.from_fields(fields))
        except BeastwrightError as error:
            raise FileError(f"{source}: {error}") from error


def load_creature(path: str | PathLike[str]) -> Creature:
    """Read a `.creature` file."""
    return Creature.from_document(read_json(Path(path)), str(path))


def save_creature(creature: Creature, path: str | PathLike[str]) -> None:
    """Write a `.creature` file."""
    write_atomically(Path(path), dump_json(creature.to_document()))
