"""Parses a PLY file into columns of numbers."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import FileError, quoted
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.limits import check_size
from beastwright.rig.importers.text_lines import encoding_advice, plain_numbers

_C_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_LONGEST_HEADER = 2**16
_NEEDED = {"vertex", "face", "tristrips"}
_BLANKS = bytes.maketrans(b"\r\t\x1a\0\v\f", b"\n     ")


class _Property(NamedTuple):
    name: str
    number: np.dtype[Any]
    counter: np.dtype[Any] | None  # Only a list has one. It is the type of the list's length.


class _Element(NamedTuple):
    rows: int
    properties: list[_Property]


class PlyColumn(NamedTuple):
    values: NDArray[Any]
    sizes: Ints  # Each row has this many values.
    integer: bool  # The header gives the column an integer type.


class Ply(NamedTuple):
    elements: dict[str, dict[str, PlyColumn]]  # The names are in lower case.
    textures: list[str]
    unread: list[str]  # These phrases describe what else the file holds.


class _CutShortError(Exception):
    pass


def parse_ply(path: Path) -> Ply:
    """Raises one of Python's own errors if the header makes no sense."""
    with path.open("rb") as file:
        start = file.read(_LONGEST_HEADER)
        end = re.search(rb"(?<=[\r\n])[ \t]*end_header[ \t]*(\r\n|\n|\r)", start, re.IGNORECASE)
        if not end:
            raise FileError(f"{path} is damaged or is not a PLY file. Export it again.{encoding_advice(path)}")
        header = [line.decode(errors="surrogateescape").strip() for line in start[: end.start()].splitlines()]
        form, elements = _declared(header)
        check_size(path, elements.get("face", (0,))[0], elements["vertex"].rows)
        # A binary body may start with the byte of a line feed, straight after a header whose lines end with CR.
        ends_with_cr = end[1] == b"\r\n" and b"\n" not in start[: end.start()]
        file.seek(end.end() - 1 if ends_with_cr else end.end())
        body = file.read()
    unread = [f"its {quoted(name)} elements" for name, each in elements.items() if name not in _NEEDED and each.rows]
    while list(elements)[-1] not in _NEEDED:
        elements.popitem()
    try:
        found = _text(path, body, elements, unread) if form == "ascii" else _binary(body, elements)
    except _CutShortError:
        raise FileError(f"{path} is cut short. Copy or export it again.") from None
    named = (re.fullmatch(r"comment\s+TextureFile\s+(.+)", line, re.IGNORECASE) for line in header)
    return Ply(found, [match[1].replace("<this>", path.stem) for match in named if match], unread)


def _declared(header: list[str]) -> tuple[str, dict[str, _Element]]:
    lines = [line.lower().split() for line in header]
    form = {words[0]: words[1] for words in lines if len(words) > 1}["format"]
    if form not in ("ascii", "binary_little_endian", "binary_big_endian"):
        raise ValueError

    def number(word: str) -> np.dtype[Any]:
        if not re.fullmatch(r"u?(char|short|int(8|16|32|64)?)|float(16|32|64)?|double", word):
            raise TypeError
        return np.dtype(_C_TYPES.get(word, word)).newbyteorder(">" if form == "binary_big_endian" else "<")

    elements: dict[str, _Element] = {}
    properties: list[_Property] = []
    for words in lines:
        if words[:1] == ["element"]:
            elements[words[1]] = _Element(max(int(words[2]), 0), properties := [])
        elif words[:1] == ["property"]:
            properties.append(_Property(words[-1], number(words[-2]), number(words[2]) if words[1] == "list" else None))
    return form, elements


def _text(path: Path, body: bytes, elements: dict[str, _Element], unread: list[str]) -> dict[str, dict[str, PlyColumn]]:
    """Each row is one line, so numbers beyond those that the header names do not shift the next row."""
    lines = [line for line in plain_numbers(body).translate(_BLANKS).split(b"\n") if line and not line.isspace()]
    found, at = {}, 0
    for name, (count, properties) in elements.items():
        rows, at = lines[at : at + count], at + count
        if len(rows) < count:
            raise _CutShortError
        if name in _NEEDED and rows:
            found[name], lacking, spare = _text_columns(_numbers(path, name, rows), rows, properties)
            if lacking.any():
                raise FileError(
                    f"{path}: {name} {lacking.argmax() + 1:,} has fewer numbers than the header names, so the file may "
                    f"be cut short. Export it again, with each {name} on one line."
                )
            if spare:
                unread.append(f"the numbers in {name} rows that the header does not name")
    return found


def _numbers(path: Path, element: str, rows: list[bytes]) -> Floats:
    try:
        return np.fromstring(b" ".join(rows), sep=" ")
    except ValueError:
        for number, row in enumerate(rows, 1):
            try:
                np.fromstring(row, sep=" ")
            except ValueError:
                found = quoted(row.decode(errors="replace"))
                raise FileError(
                    f"{path}: {element} {number:,} is {found}, and needs numbers. Export it again."
                ) from None
        raise


def _text_columns(
    numbers: Floats, rows: list[bytes], properties: list[_Property]
) -> tuple[dict[str, PlyColumn], NDArray[np.bool_], bool]:
    """Returns the columns, which rows are too short for them, and whether any is longer than they need."""
    widths = np.fromiter((len(row.split()) for row in rows), int, len(rows))
    ends = np.cumsum(widths)
    at, columns = ends - widths, {}
    for name, number, counter in properties:
        sizes, firsts = np.ones(len(rows), int), numbers.take(at, mode="clip")
        if name == "red" and (firsts == 9).all() and (ends - at == 10).all():
            # Some files declare one colour for a triangle, and hold a list of a colour for each corner.
            columns["color"] = PlyColumn(numbers[(at[:, None] + np.arange(1, 10)).ravel()], 9 * sizes, False)
            at = ends
            break
        if counter:
            sizes, at = np.nan_to_num(firsts).clip(0, len(numbers)).astype(int), at + 1
        if (lacking := at + sizes > ends).any():
            return {}, lacking, False
        places = np.repeat(at - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        columns[name], at = PlyColumn(numbers[places], sizes, number.kind != "f"), at + sizes
    return columns, at > ends, bool((at < ends).any())


def _binary(body: bytes, elements: dict[str, _Element]) -> dict[str, dict[str, PlyColumn]]:
    found, at = {}, 0
    for name, (count, properties) in elements.items():
        found[name], at = _binary_columns(body, at, count, properties)
    return found


def _binary_columns(body: bytes, at: int, count: int, properties: list[_Property]) -> tuple[dict[str, PlyColumn], int]:
    """Returns an element's values, and the offset of the next. Rows are read in runs whose lists are equally long."""
    runs: list[NDArray[Any]] = []
    stride = 16
    while count > 0 and properties:
        fields: list[Any] = []
        place = at
        for name, number, counter in properties:
            size = 1
            if counter:
                if place + counter.itemsize > len(body):
                    raise _CutShortError
                size = int(np.frombuffer(body, counter, 1, place)[0])
                fields.append((f"{name} size", counter))
                place += counter.itemsize
            fields.append((name, number, (size,)))
            place += number.itemsize * size
        if place > len(body):
            raise _CutShortError
        rows = np.frombuffer(body, fields, min(count, stride, (len(body) - at) // (place - at)), at)
        for name in (f"{each.name} size" for each in properties if each.counter):
            rows = rows[: int((rows[name] != rows[name][0]).argmax()) or len(rows)]
        runs.append(rows)
        count, at, stride = count - len(rows), at + rows.nbytes, 4 * len(rows) + 16
    lengths = [len(rows) for rows in runs]
    return {
        name: PlyColumn(
            np.concatenate([rows[name].ravel() for rows in runs]),
            np.repeat([rows[name].shape[1] for rows in runs], lengths),
            number.kind != "f",
        )
        for name, number, _ in (properties if runs else ())
    }, at
