"""Rules for the names that users give to creatures, poses and clips."""

import re
from collections.abc import Iterator
from itertools import count

from beastwright.core.errors import BeastwrightError, quoted

MAX_NAME = 200


def clean_name(name: object) -> str:
    """Reduce a name to one line of text. Any script and any punctuation is allowed."""
    if not isinstance(name, str):
        raise BeastwrightError(f"A name must be text, not {quoted(name)}. Put it in quotes.")
    line = re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+", " ", name).strip()
    if not line:
        raise BeastwrightError("A name cannot be empty. Type at least one character.")
    if len(line) > MAX_NAME:
        raise BeastwrightError(f"The name {quoted(line)} is over the limit of {MAX_NAME} characters. Shorten it.")
    return line


def variants(name: str) -> Iterator[str]:
    """Yield the name, and then the same with 2, 3 and so on. A name that ends in a number counts on from there."""
    yield name
    numbered = re.fullmatch(r"(.+) ([1-9][0-9]{0,2})", name)
    stem, first = (numbered[1], int(numbered[2]) + 1) if numbered else (name, 2)
    yield from (f"{stem[: MAX_NAME - 8]} {number}" for number in count(first))
