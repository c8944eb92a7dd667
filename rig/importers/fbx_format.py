"""What marks an FBX file, and where an export of ours keeps its creature and its record."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

from beastwright.core.errors import FileError
from beastwright.core.files import MAX_JSON_BYTES, parse_json

MAGIC, VERSION = b"Kaydara FBX Binary  \x00\x1a\x00", 7400
HEADER = MAGIC + struct.pack("<I", VERSION)
CREATOR, CREATOR_FOR_UNREAL = "Beastwright", "Beastwright, for Unreal"
"""The normal maps of a file for Unreal have green down."""
RECORD_KEY, SOURCE_KEY = "Beastwright|Export", "Beastwright|Creature"
TEXT_PROPERTY = "KString", "", ""
"""A property of the scene's information has its key, these three strings, and then JSON."""
ROLE_KEY, OBSTACLES = "beastwright", "obstacles"
"""A model that is not the creature says what it is in this property."""
_START = MAX_JSON_BYTES + 2**20  # The scene's information is within so many bytes.


def scene_data(file: BinaryIO, path: Path) -> tuple[Any, Any]:
    """Return the creature's document and the fields of the export record. Each is None if the file lacks it."""
    start = file.read(_START)

    def found(key: str) -> Any:
        before = b"".join(b"S" + struct.pack("<I", len(each)) + each.encode() for each in (key, *TEXT_PROPERTY)) + b"S"
        if (at := start.find(before)) < 0:
            return None
        at += len(before) + 4
        if (end := at + int.from_bytes(start[at - 4 : at], "little")) > len(start):
            raise FileError(f"{path} is cut short. Export it again.")
        return parse_json(start[at:end], str(path))

    return found(SOURCE_KEY), found(RECORD_KEY)
