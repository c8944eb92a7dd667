"""Rebuilds the library of ICU's data, which Qt comes with on Linux, with only the items that are used."""

import struct
import subprocess
import tempfile
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path

_ALIGNMENT = 16


def trim_icu_data(library: Path, is_wanted: Callable[[str], bool]) -> None:
    """`is_wanted` is given the name of each item, such as `coll/de.res`."""
    symbol = f"icudt{library.suffix[1:]}_dat"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["objcopy", "-O", "binary", "--only-section", ".rodata", library, folder / "all"], check=True)
        (folder / "kept").write_bytes(_trimmed_package((folder / "all").read_bytes(), is_wanted))
        source = f'.section .rodata\n.balign {_ALIGNMENT}\n.globl {symbol}\n{symbol}: .incbin "kept"\n'
        subprocess.run(["as", "--noexecstack", "-o", "data.o"], input=source.encode(), cwd=folder, check=True)
        subprocess.run(["ld", "-shared", "-soname", library.name, "-o", library, folder / "data.o"], check=True)


def _trimmed_package(package: bytes, is_wanted: Callable[[str], bool]) -> bytes:
    """A package is a header, a count, the offsets of each item's name and data, the names, and then the data."""
    header_size = int.from_bytes(package[:2], "little")
    header, body = package[:header_size], package[header_size:]
    if header[12:16] != b"CmnD":
        raise ValueError("The library does not start with an ICU data package.")
    entries = struct.iter_unpack("<II", body[4 : 4 + 8 * int.from_bytes(body[:4], "little")])
    names, items = [], []
    for (name_at, start), (_, end) in pairwise([*entries, (0, len(body))]):
        name = body[name_at : body.index(0, name_at)]
        if is_wanted(name.decode().partition("/")[2]):
            names.append(name + b"\0")
            items.append(body[start:end])
    name_offsets = list(accumulate(map(len, names), initial=4 + 8 * len(names)))
    padding = bytes(-(header_size + name_offsets[-1]) % _ALIGNMENT)
    item_offsets = list(accumulate(map(len, items), initial=name_offsets[-1] + len(padding)))
    contents = [struct.pack("<II", *pair) for pair in zip(name_offsets[:-1], item_offsets[:-1], strict=True)]
    return b"".join([header, struct.pack("<I", len(names)), *contents, *names, padding, *items])
