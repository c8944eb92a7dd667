"""Reads a creature from any file that holds one, going by its content and not its extension."""

import struct
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from beastwright.core.creature import Creature
from beastwright.core.errors import FileError
from beastwright.core.extras import need_extra
from beastwright.core.files import MAX_JSON_BYTES, explained, parse_json

_OURS, _START = b'"Beastwright"', 100  # the generator, and the bytes that it is within
_MOST_EMBEDDED = 2**30  # a glTF of ours has its mesh and pictures inside its JSON


class NoCreatureError(FileError):
    """A sound glTF file, but not one of ours."""


def read_creature(path: str | PathLike[str]) -> Creature:
    """The creature in a `.creature` file, or in a GLB, glTF, USD or `.weights.json` that Beastwright exported."""
    source = str(path)
    with explained(Path(path), "read"), Path(path).open("rb") as file:
        start = file.peek(6)[:6]
        limit = _MOST_EMBEDDED if _OURS in file.peek()[:_START] else MAX_JSON_BYTES
        if start == b"SQLite":
            raise FileError(f"{source} is a pool or another database, not a creature. Open it as a pool.")
        if start == b"PXR-US":
            document = _usd_document(Path(path))
        elif start.startswith(b"glTF"):
            document = _glb_document(file, source)
        else:
            document = parse_json(file.read(min(Path(path).stat().st_size or limit, limit) + 1), source, limit)
    if isinstance(document, dict) and "asset" in document:
        extras = document.get("extras")
        document = extras.get("beastwright") if isinstance(extras, dict) else None
        if document is None:
            raise NoCreatureError(f"{source} holds no genome. Use a file as Beastwright exported it.")
    elif isinstance(document, dict) and document.get("format") == "beastwright.weights":
        document = document.get("creature")
    return Creature.from_document(document, source)


def holds_creature(path: Path) -> bool:
    """Whether it starts as a glTF or GLB of ours does."""
    with suppress(OSError), path.open("rb") as file:
        return _OURS in file.read(_START)
    return False


def _usd_document(path: Path) -> Any:
    need_extra("usd")
    from beastwright.rig.formats.usd import creature_document

    if (document := creature_document(path)) is None:
        raise FileError(f"{path} holds no genome. Use a file as Beastwright exported it.")
    return document


def _glb_document(file: BinaryIO, source: str) -> Any:
    """The JSON chunk of a GLB, read from its start."""
    header = file.read(20)
    size = struct.unpack_from("<I", header, 12)[0] if len(header) == 20 else 1
    text = file.read(min(size, MAX_JSON_BYTES + 1))
    if len(text) < min(size, MAX_JSON_BYTES):
        raise FileError(f"{source} is cut short. Copy or export it again.")
    return parse_json(text, source)
