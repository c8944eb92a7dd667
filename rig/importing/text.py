"""The lines of an OBJ or MTL file, however it was saved."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import BinaryIO


def _western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error("beastwright.western", _western)


def statements(file: BinaryIO) -> Iterator[tuple[int, str, str]]:
    """Each line's number, first word and the rest. A comment stays in the rest, because names may hold `#`."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    pending = ""
    with io.TextIOWrapper(file, encoding, errors="beastwright.western") as lines:
        for number, line in enumerate(lines, 1):
            line = pending + line.strip("\ufeff\x1a\0 \t\n")
            if line.endswith("\\") and "#" not in line:
                pending = line[:-1] + " "
                continue
            words, pending = line.split(None, 1), ""
            if words:
                yield number, words[0], words[1] if len(words) > 1 else ""
    if pending.strip():
        yield number, pending.split()[0], ""
