"""Chooses the modules and files of the self-contained app, by the lists in `contents.toml`."""

import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from importlib.metadata import distribution
from pathlib import Path, PurePath
from typing import Any

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from stand_ins import MODULES as STOOD_IN_FOR

Entry = tuple[str, str, str]
"""A file as PyInstaller lists it: its path in the app, its source and its kind."""

LISTS: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
EXCLUDED_MODULES = [*LISTS["excluded_modules"], *STOOD_IN_FOR]
_ADDON = "beastwright.app.blender_addon"
_LINKED_LIBRARIES = ("PySide6/Qt/lib/*", "PySide6/Qt6*.dll", "pillow.libs/*", "PIL/.dylibs/*")


def hidden_imports() -> list[str]:
    """Every module of Beastwright is named, because many are imported lazily. The add-on's run only in Blender."""
    sources = [path for path in distribution("beastwright").files or () if path.suffix == ".py"]
    ours = [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in sources]
    whole = [module for package in LISTS["packages"] for module in collect_submodules(package)]
    unwanted = tuple(f"{module}." for module in EXCLUDED_MODULES)
    ours = [module for module in ours if not module.startswith(f"{_ADDON}.")]
    return [*ours, *(module for module in whole if not f"{module}.".startswith(unwanted)), *LISTS["modules"]]


def data_files() -> list[tuple[str, str]]:
    return [
        *collect_data_files("beastwright.assets"),
        *collect_data_files(_ADDON, include_py_files=True, includes=["**/*.py"]),  # for the add-on's zip
        *collect_data_files("anyascii"),
        *collect_data_files("pxr", subdir="pluginfo"),
        *copy_metadata("beastwright"),
    ]


def trimmed(binaries: Sequence[Entry], data: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """Leaves out what the lists say, then the libraries that nothing else links to, and then the links to those."""
    wanted = [entry for entry in binaries if entry[2] != "SYMLINK" and _is_wanted(entry[0])]
    unreached = {PurePath(entry[0]).name.lower(): entry for entry in wanted if _is_only_linked_to(entry[0])}
    kept = [entry for entry in wanted if not _is_only_linked_to(entry[0])]
    for _, source, _ in kept:  # The list grows.
        kept += [unreached.pop(name) for name in sorted(_linked_names(source)) if name in unreached]
    left_out = {PurePath(entry[0]).name for entry in binaries if entry[2] != "SYMLINK"}
    left_out -= {PurePath(entry[0]).name for entry in kept}
    frameworks = [f"*/{name}.framework/*" for name in left_out]
    others = [*data, *(entry for entry in binaries if entry[2] == "SYMLINK")]
    return kept, [
        (path, source, kind)
        for path, source, kind in others
        if _is_wanted(path) and not matches(path, frameworks)
        if not (kind == "SYMLINK" and PurePath(source).name in left_out)
    ]


def matches(path: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(PurePath(path).as_posix(), pattern) for pattern in patterns)


def _linked_names(library: str) -> set[str]:
    """On Linux, PyInstaller would also name what the desktop's own libraries link to."""
    if sys.platform == "linux":
        section = subprocess.check_output(["readelf", "--dynamic", library], text=True)
        return {name.lower() for name in re.findall(r"\(NEEDED\).*\[(.*)]", section)}
    return {PurePath(name).name.lower() for name, _ in get_imports(library)}


def _is_wanted(path: str) -> bool:
    if matches(path, ["PySide6/*plugins/*"]):
        return matches(path, [f"*/plugins/{pattern}" for pattern in LISTS["qt_plugins"]])
    on_desktop = sys.platform == "linux" and matches(path, LISTS["desktop_libraries"])
    return not (on_desktop or matches(path, LISTS["excluded_files"]))


def _is_only_linked_to(path: str) -> bool:
    """Qt's libraries, Pillow's, and the system's, which are at the top of the app, are never loaded by name."""
    from_system = len(PurePath(path).parts) == 1 and matches(path, ["lib*", "*.dll"]) and "python" not in path
    return from_system or matches(path, _LINKED_LIBRARIES)
