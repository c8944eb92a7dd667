"""Makes the libraries of the frozen Linux app smaller."""

import subprocess
from collections import Counter
from collections.abc import Callable
from hashlib import sha256
from os.path import relpath
from pathlib import Path

from contents import LISTS, matches
from elf import SharedLibrary
from icu_data import trim_icu_data

_LEAST_SAVING = 100_000
"""A library that would lose fewer bytes keeps its usual layout."""


def shrink(folder: Path, libraries: list[str]) -> None:
    """`libraries` are paths in `folder`."""

    def named(key: str) -> list[Path]:
        return [folder / path for path in libraries if matches(path, LISTS[key])]

    paths = [folder / path for path in libraries]
    subprocess.run(["strip", "--strip-unneeded", *set(paths).difference(named("unstripped"))], check=True)
    for path in folder.glob("PySide6/Qt/lib/libicudata.so.*"):
        trim_icu_data(path, lambda item: matches(item, LISTS["icu_items"]))
    usd = named("usd_libraries")
    is_private = _privacy([SharedLibrary(path) for path in usd])
    for path in paths:
        library = SharedLibrary(path)
        if path in usd:
            library.hide(is_private)
        if len(compacted := library.compacted()) < path.stat().st_size - _LEAST_SAVING:
            path.write_bytes(compacted)
    _link_copies(named("vendored_libraries"))


def _privacy(usd: list[SharedLibrary]) -> Callable[[bytes, bool], bool]:
    """Each library can use its own copy of a C++ function. Variables and types that several define must stay one."""
    imported = {name for library in usd for name in library.imported_names()}
    mentions = Counter(name for library in usd for name in library.names())

    def is_private(name: bytes, is_function: bool) -> bool:
        if not name.startswith(b"_Z") or name in imported:
            return False
        return is_function or (b"pxrInternal" in name and mentions[name] == 1)

    return is_private


def _link_copies(paths: list[Path]) -> None:
    originals: dict[bytes, Path] = {}
    for path in sorted(paths):
        original = originals.setdefault(sha256(path.read_bytes()).digest(), path)
        if original != path:
            path.unlink()
            path.symlink_to(relpath(original, path.parent))
