"""Parses the lines of an OBJ that hold numbers: its vertices, texture coordinates, normals and faces."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import FileError, quoted
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers.text_lines import NOT_A_NUMBER

AGAIN = "The file may be cut short or damaged. Export it again."
_BATCH = 50_000  # lines parsed at once
_NO_DIGITS = str.maketrans("", "", "-0123456789")


class LineTable:
    """Collects the lines of one kind, and parses them into rows of numbers a batch at a time."""

    def __init__(self, path: Path, kind: str, needs: str, parse: Callable[[list[str]], NDArray[Any]]) -> None:
        self._path, self._kind, self._needs, self._parse = path, kind, needs, parse
        self._texts: list[str] = []
        self._numbers: list[int] = []
        self._batches: list[NDArray[Any]] = []
        self._lines: list[Ints] = []

    def add(self, number: int, text: str) -> None:
        """The text may be that of several lines in a row."""
        if "#" in text or "n" in text or "N" in text:
            text = re.sub(NOT_A_NUMBER, "nan", text).partition("#")[0]
        lines = text.split("\n")
        self._numbers += range(number, number + len(lines))
        self._texts += lines
        if len(self._texts) >= _BATCH:
            self._flush()

    def finish(self) -> tuple[NDArray[Any], Ints]:
        self._flush()
        return np.concatenate(self._batches), np.concatenate(self._lines)

    def _flush(self) -> None:
        try:
            self._batches.append(self._parse(self._texts))
        except (ValueError, OverflowError):
            self._raise_for_bad_line()
        self._lines.append(np.array(self._numbers, int))
        self._texts, self._numbers = [], []

    def _raise_for_bad_line(self) -> NoReturn:
        low, high = 0, len(self._texts)
        while high - low > 1:
            middle = (low + high) // 2
            try:
                self._parse(self._texts[low:middle])
                low = middle
            except (ValueError, OverflowError):
                high = middle
        line = quoted(f"{self._kind} {self._texts[low]}".strip())
        raise FileError(f"{self._path}, line {self._numbers[low]}: {line} needs {self._needs}. {AGAIN}")


def numbers_in(texts: list[str], least: int, most: int) -> Floats:
    """Returns a table (n, most), with NaN where a line has fewer numbers."""
    if (even := _even_table(texts, float)) is not None and even.shape[1] >= least:
        return np.hstack([even, np.full((len(even), most), np.nan)])[:, :most]
    rows = [text.replace(",", ".").split()[:most] for text in texts]
    widths = set(map(len, rows))
    if min(widths, default=least) < least:
        raise ValueError
    if len(widths) > 1:
        rows = [row + ["nan"] * (most - len(row)) for row in rows]
    table = np.full((len(rows), most), np.nan)
    if rows:
        table[:, : len(rows[0])] = np.array(rows, float)
    return table


def _even_table(texts: list[str], kind: type) -> NDArray[Any] | None:
    """Returns a row for each line if all have as many plain numbers, which is several times quicker to parse."""
    if texts and texts[0].strip():
        with suppress(ValueError):
            table: NDArray[Any] = np.loadtxt(texts, kind, None, ndmin=2)
            return table if len(table) == len(texts) else None
    return None


def _even_corners(texts: list[str]) -> Ints | None:
    """Returns indices (faces, corners, 1 to 3) if every corner is written in one form, and every face has as many."""
    joined = "\n".join(texts).replace("//", "/0/")
    forms = set(joined.translate(_NO_DIGITS).split("\n"))
    words = forms.pop().split() if len(forms) == 1 else None
    if words is None or len(set(words)) > 1:
        return None
    width = 1 + len(words[0]) if words else 1
    table = _even_table(joined.replace("/", " ").split("\n"), np.int64)
    if table is None or width > 3 or table.shape[1] != width * len(texts[0].split()):
        return None
    return table.reshape(len(texts), -1, width)


def directions_in(texts: list[str], least: int, most: int) -> Floats:
    """Exporters write NaN for the normal of a face with no area."""
    return np.nan_to_num(numbers_in(texts, least, most), posinf=0, neginf=0)


def corners_in(texts: list[str]) -> Ints:
    """Returns (c, 4): vertex, texture coordinate and normal, with 0 for none, and at a face's first corner its size."""
    if (even := _even_corners(texts)) is not None and even[..., 0].all():
        table = np.zeros((*even.shape[:2], 4), int)
        table[..., : even.shape[2]], table[:, 0, 3] = even, even.shape[1]
        return table.reshape(-1, 4)
    faces = [text.split() for text in texts]
    sizes = np.array([len(face) for face in faces], int)
    table = np.zeros((sizes.sum(), 4), int)
    if not len(sizes):
        return table
    if sizes.min() < 1:
        raise ValueError
    words = [word.replace("//", "/0/") for face in faces for word in face]
    try:
        indices = np.loadtxt(words, np.int64, None, "/", ndmin=2)[:, :3]
    except ValueError:  # not all in one form
        indices = np.array([[int(part or 0) for part in [*word.split("/"), "", ""][:3]] for word in words], np.int64)
    table[:, : indices.shape[1]], table[np.cumsum(sizes) - sizes, 3] = indices, sizes
    if not table[:, 0].all():
        raise ValueError
    return table
