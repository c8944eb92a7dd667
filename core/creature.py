"""A creature, and the `.creature` file that holds one."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from beastwright.core.errors import BeastwrightError, FileError, quoted
from beastwright.core.files import dump_json, read_json, versioned, write_atomically
from beastwright.core.genetics.genome import Genome

VERSION = 1
MAX_NAME = 200


@dataclass(frozen=True)
class Creature:
    """A genome with a name, and the names of the creatures that it was bred from."""

    name: str
    genome: Genome
    parents: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", clean_name(self.name))
        object.__setattr__(self, "parents", tuple(map(clean_name, self.parents)))

    def to_document(self) -> dict[str, Any]:
        return {
            "format": "beastwright.creature",
            "version": VERSION,
            "name": self.name,
            "parents": list(self.parents),
            "genome": self.genome.genes(),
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
            return cls(fields.get("name", Path(source).stem), Genome.from_genes(genes), tuple(parents))
        except BeastwrightError as error:
            raise FileError(f"{source}: {error}") from error


def clean_name(name: object) -> str:
    """A name as one line of text. Any script and any punctuation is welcome."""
    if not isinstance(name, str):
        raise BeastwrightError(f"A name must be text, not {quoted(name)}. Put it in quotes.")
    line = re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+", " ", name).strip()
    if not line:
        raise BeastwrightError("A name cannot be empty. Type at least one character.")
    if len(line) > MAX_NAME:
        raise BeastwrightError(f"The name {quoted(line)} is over the limit of {MAX_NAME} characters. Shorten it.")
    return line


def load_creature(path: str | PathLike[str]) -> Creature:
    """Read a `.creature` file."""
    return Creature.from_document(read_json(Path(path)), str(path))


def save_creature(creature: Creature, path: str | PathLike[str]) -> None:
    """Write a `.creature` file."""
    write_atomically(Path(path), dump_json(creature.to_document()))
