"""Reads a creature from any file that holds one, going by its content and not its extension."""

import struct
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from beastwright.core.creature import Creature
from beastwright.core.errors import FileError
from beastwright.core.files import MAX_JSON_BYTES, explained, parse_json


class NoCreatureError(FileError):
    """A sound glTF file, but not one of ours."""


def read_creature(path: str | PathLike[str]) -> Creature:
    """The creature in a `.creature` file, or in a GLB, glTF or `.weights.json` that Beastwright exported."""
    source = str(path)
    with explained(Path(path), "read"), Path(path).open("rb") as file:
        start = file.peek(6)[:6]
        if start == b"SQLite":
            raise FileError(f"{source} is a pool or another database, not a creature. Open it as a pool.")
        if start.startswith(b"glTF"):
            document = _glb_document(file, source)
        else:
            document = parse_json(file.read(MAX_JSON_BYTES + 1), source)
    if isinstance(document, dict) and "asset" in document:
        extras = document.get("extras")
        document = extras.get("beastwright") if isinstance(extras, dict) else None
        if document is None:
            raise NoCreatureError(f"{source} holds no genome. Use a file as Beastwright exported it.")
    elif isinstance(document, dict) and document.get("format") == "beastwright.weights":
        document = document.get("creature")
    return Creature.from_document(document, source)


def _glb_document(file: BinaryIO, source: str) -> Any:
    """The JSON chunk of a GLB, read from its start."""
    header = file.read(20)
    size = struct.unpack_from("<I", header, 12)[0] if len(header) == 20 else 1
    text = file.read(min(size, MAX_JSON_BYTES + 1))
    if len(text) < min(size, MAX_JSON_BYTES):
        raise FileError(f"{source} is cut short. Copy or export it again.")
    return parse_json(text, source)
