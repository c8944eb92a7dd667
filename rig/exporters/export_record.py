"""What an export says of itself, so that a later export can tell whether replacing it would lose anything."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from beastwright.core.creature import Creature
from beastwright.core.digests import digest

BLANK = "0" * 16
"""Stands in for a file's checksum while that is worked out."""
_KINDS = {
    "creature": "a creature or shape",
    "mesh": "a bound mesh or its painted weights",
    "clip": "clips",
    "pose": "poses",
    "mark": "stars, tags or notes",
    "parent": "parents",
    "source": "the embedded creature",
}


class ExportRecord(NamedTuple):
    work: frozenset[str]
    """The kind and the digest of each thing in the export that the artist made, as in `clip:3fa2…`."""
    bound: bool = False
    """Whether its mesh is the artist's own."""
    checksum: str = BLANK
    """Of the file that holds the record."""
    checksums: Mapping[str, int] = {}
    """The CRC-32 of each of the export's other files, by what follows the export's name in its path."""

    def with_companions(self, files: Mapping[str, bytes], stem: str) -> Self:
        return self._replace(checksums={name.removeprefix(stem): zlib.crc32(data) for name, data in files.items()})

    def to_fields(self) -> dict[str, Any]:
        fields = {"checksum": self.checksum, "bound": self.bound, "work": sorted(self.work)}
        return fields | {"checksums": dict(self.checksums)} if self.checksums else fields

    @classmethod
    def from_fields(cls, fields: Any) -> Self | None:
        """None for an export of release 0.1.0, which has no record, and for a record that has been mangled."""
        try:
            checksums = dict(fields.get("checksums", {}))
            return cls(frozenset(fields["work"]), bool(fields["bound"]), str(fields["checksum"]), checksums)
        except (AttributeError, KeyError, TypeError, ValueError):
            return None

    def seals(self, content: bytes) -> bool:
        """Whether this is still the content that it was written with."""
        return digest(content.replace(self.checksum.encode(), BLANK.encode(), 1)) == self.checksum


def sealed(content: bytes) -> bytes:
    """The file with its own checksum in place of the first `BLANK`."""
    return content.replace(BLANK.encode(), digest(content).encode(), 1)


def work_in(creature: Creature) -> frozenset[str]:
    """One file can replace another with nothing lost if its work includes all of the other's."""
    fields, mark = creature.animation.to_fields(), creature.mark
    poses = {**fields["poses"], None: fields["pose"]}
    kinds: dict[str, Iterable[Any]] = {
        "creature": [(creature.name, creature.genome_digest)],
        "parent": range(len(creature.parents)),
        "pose": (item for item in poses.items() if item[1] is not None),
        "clip": fields["clips"].items(),
        "mark": [*mark.tags, *mark.note.splitlines(), *filter(None, [mark.stars])],
        "mesh": filter(None, creature.bound or ()),
    }
    return frozenset(f"{kind}:{digest(item)}" for kind, items in kinds.items() for item in items)


def described(work: Iterable[str]) -> str:
    """What kinds of thing it has, in words."""
    kinds = {item.partition(":")[0] for item in work}
    return " and ".join(words for kind, words in _KINDS.items() if kind in kinds) or "work"
