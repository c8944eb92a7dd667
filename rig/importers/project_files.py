"""Finds the files that a mesh names, and keeps out those that are not part of its project.

What a mesh names is stored in pools and embedded in exports, so a mesh must not be able to name any file on the disk.
The project is the mesh's folder with all below it, and a `textures` folder beside that folder.
"""

# A name may be any text, and pathlib raises on one that is too long for a file name.
# ruff: noqa: PTH113

import filecmp
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit
from urllib.request import url2pathname

from beastwright.core.errors import FileError, quoted
from beastwright.core.mesh_asset.strip_paths import file_name
from beastwright.rig.importers.text_lines import folded, readable, same_names

MOST_FILE_BYTES = 512 * 2**20
_TEXTURES = "textures"
_PICTURE_FOLDERS = (_TEXTURES, "texture", "tex", "maps", "images", "sourceimages", "materials")


class OutsideProjectError(FileError):
    """The mesh cannot be read without a file that is outside its project."""


class Consent:
    """Holds the places outside a project that the user has allowed, and records the others that were named."""

    def __init__(self, allowed: Iterable[Path] = ()) -> None:
        self._allowed = [place.resolve() for place in allowed]
        self.withheld: list[Path] = []

    def covers(self, file: Path) -> bool:
        return any(file.is_relative_to(place) for place in self._allowed)


class Project:
    def __init__(self, mesh: Path, consent: Consent, materials: bool) -> None:
        """Without `materials`, no material file or picture is looked for."""
        self.mesh, self.materials, self._consent = mesh, materials, consent
        self._root = mesh.parent.resolve()
        self._refused: dict[str, Path] = {}
        self._listings: dict[Path, list[str]] = {}
        self._matches: dict[tuple[Path, str], list[Path]] = {}

    def find(self, name: str, folder: Path | None = None) -> Path | None:
        """Returns the file that `name` stands for, as written in a file in `folder`, which is the mesh's by default.

        Where that is outside the project and not allowed, the project's own file of the same name is used.
        """
        found, outside = None, None
        for candidate in self._candidates(folder or self.mesh.parent, _written_path(name)):
            real = candidate.resolve()
            if self._holds(real) or self._consent.covers(real):
                found = candidate
                break
            outside = outside or real
        if outside and not (found and _same_bytes(found, outside)):
            self._refused[name] = outside
            if outside not in self._consent.withheld:
                self._consent.withheld.append(outside)
        return found

    def read(self, name: str, folder: Path | None = None) -> bytes | None:
        path = self.find(name, folder)
        return None if path is None else _contents(path)

    def refused(self, name: str) -> Path | None:
        """Returns the file outside the project that `find` would not give for this name."""
        return self._refused.get(name)

    def note(self, kind: str, name: str) -> str:
        """Explains why the mesh lacks this file. A note is stored with the mesh, so it names no folder."""
        file = file_name(name)
        subject = f"The {kind} {quoted(readable(file))}"
        if self.refused(name):
            return f"{subject} is outside the mesh's project, and was left out."
        if readable(file) != file:
            return f"{subject} was not found, and its name is not UTF-8. Save the file that names it as UTF-8."
        return f"{subject} is missing or cannot be read."

    def _holds(self, real: Path) -> bool:
        if real.is_relative_to(self._root):
            return True
        return any(above.parent == self._root.parent and folded(above.name) == _TEXTURES for above in real.parents)

    def _candidates(self, folder: Path, written: PurePosixPath) -> Iterator[Path]:
        """Paths are often those of another machine, so the bare name is tried too, in any case of letters."""
        if not str(written).startswith("//") and os.path.isfile(folder / written):  # never another machine's share
            yield folder / written
        # Folders beside the mesh's own come last. All but `textures` are outside the project, and need consent.
        for home in dict.fromkeys([folder, self._root, self._root.parent]):
            places = [home] if home != self._root.parent or home in (folder, self._root) else []
            for name in (written.parent.name, *_PICTURE_FOLDERS):
                for place in self._named(home, name):
                    places += [place, *self._named(place, written.parent.name)]
            for place in sorted(dict.fromkeys(places), key=lambda place: not self._holds(place.resolve())):
                yield from filter(os.path.isfile, self._named(place, written.name))

    def _named(self, folder: Path, name: str) -> list[Path]:
        if folder not in self._listings:
            self._listings[folder] = []
            with suppress(OSError, ValueError):
                self._listings[folder] = sorted(path.name for path in folder.iterdir())
        if (folder, name) not in self._matches:
            self._matches[folder, name] = [folder / each for each in same_names(name, self._listings[folder])]
        return self._matches[folder, name]


def _contents(path: Path) -> bytes | None:
    with suppress(OSError):
        if path.stat().st_size <= MOST_FILE_BYTES:
            return path.read_bytes()
    return None


def _written_path(name: str) -> PurePosixPath:
    name = name.strip().strip('"').replace("\\", "/")
    if name.lower().startswith("file:"):
        with suppress(ValueError, OSError):
            address = urlsplit(name, allow_fragments=False)
            host = "" if address.netloc in ("", "localhost") else f"//{address.netloc}"
            name = host + url2pathname(address.path).replace("\\", "/")
    return PurePosixPath(name)


def _same_bytes(first: Path, second: Path) -> bool:
    try:
        return filecmp.cmp(first, second, shallow=False)
    except OSError:
        return False
