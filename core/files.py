"""Reading and writing files safely: versioned JSON, atomic writes and portable names."""

import errno
import json
import os
import re
import secrets
import stat
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from beastwright.core.errors import FileError, quoted

MAX_JSON_BYTES = 16 * 2**20
_MAX_JSON_WITH_MESH_BYTES = 1536 * 2**20
_MAX_STEM_BYTES = 120
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
_ADVICE = {
    errno.ENOENT: "there is no such file or folder. Check the path",
    errno.ENOSPC: "the disk is full. Free some space and try again",
    errno.EDQUOT: "the disk quota is used up. Free some space and try again",
    errno.EFBIG: "the disk will not take a file this large. Free some space or choose another disk",
    errno.EACCES: "permission is denied. Change the permissions or choose another place",
    errno.EROFS: "the disk is read-only. Choose another folder",
    errno.EISDIR: "it is a folder. Name a file",
    errno.ENOTDIR: "part of the path is a file, not a folder. Check the path",
    errno.EEXIST: "a file stands where a folder is needed. Choose another folder",
}


@contextmanager
def explained(path: Path, verb: str) -> Iterator[None]:
    """Turn an operating-system error into a `FileError` that names the file, the cause and the fix."""
    try:
        yield
    except OSError as error:
        advice = _ADVICE.get(error.errno or 0, error.strerror or str(error))
        raise FileError(f"Cannot {verb} {path}: {advice}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file, which replaces `path` once it is complete. Missing folders are created.

    A link is followed, a file that is replaced keeps its permissions, and a read-only one is refused.
    """
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".{secrets.token_hex(6)}.part"
    with explained(path, "write"):
        if is_read_only(target):
            raise FileError(f"{path} is read-only, and has been left as it is. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
            if target.is_file():
                scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            scratch.replace(target)
        finally:
            with suppress(OSError):
                scratch.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    """Write a whole file or leave the old one as it was."""
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def is_read_only(path: Path) -> bool:
    """The mode counts too, because root may write to anything."""
    return path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def free_path(path: Path) -> Path:
    """Return `path` or, if that is taken, the first free one of `NAME-2`, `NAME-3` and so on."""
    paths = chain([path], (path.with_stem(f"{path.stem}-{number}") for number in count(2)))
    return next(each for each in paths if not os.path.lexists(each))


def read_json(path: Path, large_if: tuple[bytes, ...] = ()) -> Any:
    """A file that has one of `large_if` within the usual limit holds a mesh, and has a higher limit."""
    with explained(path, "read"), path.open("rb") as file:
        raw, limit = file.read(MAX_JSON_BYTES + 1), MAX_JSON_BYTES
        if len(raw) > limit and any(sign in raw for sign in large_if):
            limit = _MAX_JSON_WITH_MESH_BYTES
            raw += file.read(min(path.stat().st_size, limit))
        return parse_json(raw, str(path), limit)


def parse_json(raw: bytes, source: str, limit: int = MAX_JSON_BYTES) -> Any:
    if len(raw) > limit:
        raise FileError(f"{source} is over the limit of {limit >> 20} MB of JSON. Check that it is the right file.")
    try:
        return json.loads(raw)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(
            f"{source} is not {error.encoding.upper()} text: line {line} has the byte "
            f"0x{error.object[error.start]:02X}. Open it in a text editor and save it as UTF-8."
        ) from error
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise FileError(f"{source} is empty. Restore it from a copy.") from error
        fault = f"{source} is not valid JSON at line {error.lineno}, column {error.colno}"
        if not (character := error.doc[error.pos : error.pos + 1]).isprintable() and character not in "\r\n":
            raise FileError(
                f"{fault}, which has the invisible character U+{ord(character):04X}. "
                "Delete it in a text editor and save the file as UTF-8."
            ) from error
        raise FileError(f"{fault} ({error.msg}). Fix or replace it.") from error
    except (RecursionError, ValueError) as error:
        raise FileError(f"{source} holds JSON too deep or too large to read. Replace it.") from error


def dump_json(document: Any) -> bytes:
    """The JSON is indented, unless that would take it over the limit for reading."""
    indented = (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()
    if len(indented) <= MAX_JSON_BYTES:
        return indented
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode()


def versioned(document: Any, kind: str, newest: int, source: str) -> dict[str, Any]:
    """Check that `document` is a Beastwright file of this kind that this release can read, and return it."""
    if not isinstance(document, dict) or document.get("format") != f"beastwright.{kind}":
        raise FileError(f"{source} is not a Beastwright {kind} file. Choose a .{kind} file.")
    version = document.get("version")
    if isinstance(version, bool) or not isinstance(version, int | float) or not version >= 1:
        raise FileError(f'{source} has the version {quoted(version)}. Set "version" to a number from 1.')
    if version > newest:
        raise FileError(f"{source} was saved by a newer Beastwright (format {version}). Update to open it.")
    return document


def safe_stem(name: str) -> str:
    """Turn a creature's name into a file name, without extension, that is safe on every system."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f\x7f]', "_", unicodedata.normalize("NFC", name))
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip(". ").lstrip("-") or "creature"
    return f"_{stem}" if _WINDOWS_DEVICES.match(stem) else stem


class Stems:
    """Hands out file stems that differ even on a disk that ignores case."""

    def __init__(self) -> None:
        self._used: set[str] = set()
        self._next: Counter[str] = Counter()

    def claim(self, name: str, usable: Callable[[str], bool] = bool) -> str:
        """Return the safe form of `name`, with a number if it was handed out before or is not `usable`."""
        stem = safe_stem(name)
        while True:
            self._next[stem.casefold()] += 1
            number = self._next[stem.casefold()]
            candidate = stem if number == 1 else f"{stem}-{number}"
            if candidate.casefold() not in self._used and usable(candidate):
                self._used.add(candidate.casefold())
                return candidate
