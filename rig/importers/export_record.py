"""The record that each export embeds, from which a later export can tell whether replacing it would lose anything."""

import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from beastwright.core.digests import digest, joined_digest

BLANK = "0" * 16  # the placeholder for a file's checksum while that is computed


class ExportRecord(NamedTuple):
    work: frozenset[str]  # Each item is the kind and digest of something that the artist made, as in `clip:3fa2…`.
    bound: bool = False  # The export's mesh is the artist's own.
    checksum: str = BLANK  # It covers the file that holds the record.
    checksums: Mapping[str, int] = {}
    """This holds the CRC-32 of each of the export's other files, by what follows the export's name in its path."""

    def with_companions(self, files: Mapping[str, bytes], stem: str) -> Self:
        return self._replace(checksums={name.removeprefix(stem): zlib.crc32(data) for name, data in files.items()})

    def to_fields(self) -> dict[str, Any]:
        fields = {"checksum": self.checksum, "bound": self.bound, "work": sorted(self.work)}
        return fields | {"checksums": dict(self.checksums)} if self.checksums else fields

    @classmethod
    def from_fields(cls, fields: Any) -> Self | None:
        """Returns None for an export of release 0.1.0, which has no record, and for a damaged record."""
        try:
            checksums = dict(fields.get("checksums", {}))
            return cls(frozenset(fields["work"]), bool(fields["bound"]), str(fields["checksum"]), checksums)
        except (AttributeError, KeyError, TypeError, ValueError):
            return None

    def seals(self, content: bytes) -> bool:
        return digest(content.replace(self.checksum.encode(), BLANK.encode(), 1)) == self.checksum


def sealed(head: bytes, *rest: bytes) -> bytes:
    """Joins the pieces of a file, and fills in the checksum of the record that is in the first."""
    return b"".join([head.replace(BLANK.encode(), joined_digest([head, *rest]).encode(), 1), *rest])
