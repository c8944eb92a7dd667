"""The records of a binary FBX file, and their encoding."""

import struct
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.rig.importers.fbx_format import HEADER, VERSION

# Autodesk's reader checks these three against each other, so they are fixed.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_FOOTER_END = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_END_OF_LIST = bytes(13)
_ALWAYS_LISTS = ("AnimationStack", "AnimationLayer")
_ARRAY_CODES = {"f4": b"f", "f8": b"d", "i4": b"i", "i8": b"l"}
_LEAST_COMPRESSED = 128  # bytes


class Long(int):
    """It is stored in 64 bits, as ids and times are."""


Value = bool | int | float | str | bytes | NDArray[Any]


class Record(NamedTuple):
    name: str
    values: Sequence[Value] = ()
    children: Sequence["Record"] = ()


def fields(**values: Value) -> list[Record]:
    """Return a record of one value for each name."""
    return [Record(name, (value,)) for name, value in values.items()]


def properties(*rows: Sequence[Value]) -> Record:
    """Each row has a name, a type, a label, flags and then values."""
    return Record("Properties70", (), [Record("P", row) for row in rows])


def doubles(values: Any) -> NDArray[np.float64]:
    """They are rounded to single precision, which compresses to half of the size."""
    return np.ravel(values).astype("f4").astype("<f8")


def integers(values: Any) -> NDArray[np.int32]:
    return np.ravel(values).astype("<i4")


def encoded(records: Iterable[Record]) -> bytes:
    out = bytearray(HEADER)
    for record in records:
        _write(record, out)
    out += _END_OF_LIST + _FOOTER_ID + bytes(4)
    out += bytes(16 - len(out) % 16)
    return bytes(out + struct.pack("<I", VERSION) + bytes(120) + _FOOTER_END)


def _write(record: Record, out: bytearray) -> None:
    """A record starts with the offset of its own end."""
    start, values = len(out), b"".join(map(_value, record.values))
    out += struct.pack("<IIIB", 0, len(record.values), len(values), len(record.name)) + record.name.encode() + values
    for child in record.children:
        _write(child, out)
    if record.children or not record.values or record.name in _ALWAYS_LISTS:
        out += _END_OF_LIST
    struct.pack_into("<I", out, start, len(out))


def _value(value: Value) -> bytes:
    if isinstance(value, str):
        return b"S" + struct.pack("<I", len(text := value.encode(errors="replace"))) + text
    if isinstance(value, bytes):
        return b"R" + struct.pack("<I", len(value)) + value
    if isinstance(value, np.ndarray):
        compressed = value.nbytes >= _LEAST_COMPRESSED
        data = zlib.compress(value.tobytes(), 1) if compressed else value.tobytes()
        return _ARRAY_CODES[value.dtype.str[1:]] + struct.pack("<III", value.size, compressed, len(data)) + data
    for kind, code, form in ((bool, b"C", "<?"), (Long, b"L", "<q"), (int, b"I", "<i")):
        if isinstance(value, kind):
            return code + struct.pack(form, value)
    return b"D" + struct.pack("<d", value)
