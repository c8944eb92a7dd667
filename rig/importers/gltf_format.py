"""The constants of glTF 2.0 and the GLB container, which its readers and its writer share."""

import struct
from pathlib import Path
from typing import Any, BinaryIO

from beastwright.core.errors import FileError
from beastwright.core.files import parse_json

COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}  # all little-endian
ACCESSOR_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TRIANGLES, STRIP, FAN = 4, 5, 6
SCULPT_KEY = "beastwright_sculpt"
"""A sculpt from the Blender add-on has its creature under this key of the file's extras."""


def read_glb_json(file: BinaryIO, path: Path, max_bytes: int) -> Any:
    """Parses the JSON chunk of a GLB that is open at its start, and leaves the file at the next chunk."""
    header = file.read(20)
    size = struct.unpack_from("<I", header, 12)[0] if len(header) == 20 else 1
    text = file.read(min(size, max_bytes + 1))
    if len(text) < min(size, max_bytes):
        raise FileError(f"{path} is cut short. Copy or export it again.")
    # Some exporters pad the chunk with zeros, where the specification has spaces.
    return parse_json(text.rstrip(b"\0").ljust(len(text)), str(path), max_bytes)
