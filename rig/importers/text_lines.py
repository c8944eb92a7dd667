"""Reads the text in mesh files. Numbers and keywords are ASCII, and names are kept as bytes of any encoding."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

NOT_A_NUMBER = r"(?i)1[.,]#(?:ind|inf|[qs]nan|io|qo|[jr])\d*(?:e[-+]\d+)?(?!\S)|nan(?:\(\w*\)|[qs])"
"""It matches the spellings that C libraries print and `float` does not read."""
_BLANK = "\ufeff\x1a\0 \t\n"
_BLOCK = 2**21


def statements(path: Path, runs: re.Pattern[str] | None = None) -> Iterator[tuple[int, str, str]]:
    """Yields each line's number, first word and rest. A comment stays in the rest, because names may hold `#`.

    `runs` matches many whole lines that start with its first group and a space. They come as one statement, whose rest
    has a line for each.
    """
    pending, number = "", 0
    for text, word in _stretches(path, runs):
        if word and not pending:
            yield number + 1, word, text[len(word) + 1 : -1].replace(f"\n{word} ", "\n")
            number += text.count("\n")
            continue
        for line in io.StringIO(text):
            line, number = pending + line.strip(_BLANK), number + 1
            if line.endswith("\\") and "#" not in line:
                pending = line[:-1] + " "
                continue
            words, pending = line.split(None, 1), ""
            if words:
                yield number, words[0], words[1] if len(words) > 1 else ""
    if words := pending.split(None, 1):
        yield number, words[0], "".join(words[1:]).strip()


def _stretches(path: Path, runs: re.Pattern[str] | None) -> Iterator[tuple[str, str]]:
    """Yields the text in whole lines. A run comes with its first word, and the rest with none."""
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        while block := file.read(_BLOCK) + file.readline():
            done = 0
            for run in runs.finditer(block) if runs else ():
                yield from ((block[done : run.start()], ""), (run[0], run[1]))
                done = run.end()
            yield block[done:], ""


def plain_lines(text: bytes) -> bytes:
    """Returns the text with line feeds, and without a byte-order mark or padding, for a library that needs it so."""
    return re.sub(rb"\r\n?", b"\n", text.removeprefix(codecs.BOM_UTF8).strip(b"\x1a\0 \t\r\n")) + b"\n"


def plain_numbers(text: bytes) -> bytes:
    if re.search(rb"#|[nN][aA][nN]", text):
        text = re.sub(NOT_A_NUMBER.encode(), b"nan", text)
    return text.replace(b",", b".")


def encoding_advice(path: Path) -> str:
    """Returns text to add to the message about a file in which nothing was understood."""
    with path.open("rb") as file:
        if b"\0" in file.read(4):
            return " It starts with zero bytes, as UTF-16 text does. If it is text, save it as UTF-8."
    return ""


def readable(name: str) -> str:
    """Replaces each byte that is not UTF-8 with U+FFFD, so that the name can be shown and stored."""
    return re.sub("[\ud800-\udfff]", "\ufffd", name)


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def same_names(name: str, others: Iterable[str]) -> list[str]:
    """Returns those of `others` that equal `name`, ignoring case.

    The letters that bytes other than UTF-8 stand for are unknown, so such a name is also the only one that fits it.
    """
    others = list(others)
    if same := [other for other in others if folded(other) == folded(name)]:
        return same
    if readable(name) == name:
        fitting = [other for other in others if readable(other) != other and _fits(other, name)]
    else:
        fitting = [other for other in others if _fits(name, other)]
    return fitting if len(fitting) == 1 else []


def _fits(odd: str, name: str) -> bool:
    """A letter takes one byte or two, and the second of two may look like ASCII."""
    if len(name) > len(odd) * 3 or name.isascii():
        return False
    ascii_parts = re.split(r"[^\0-\x7f]+", folded(odd))
    # The places in `name` that the parts so far can reach.
    name = unicodedata.normalize("NFC", name).lower()
    places = {len(ascii_parts[0])} if name.startswith(ascii_parts[0]) else set()
    for part in ascii_parts[1:]:
        endings = [part, part[1:]] if part[:1] >= "@" else [part]
        after_letters = set()
        for place in places:
            while place < len(name) and not name[place].isascii():
                place += 1
                after_letters.add(place)
        places = {place + len(end) for place in after_letters for end in endings if name.startswith(end, place)}
    return len(name) in places
