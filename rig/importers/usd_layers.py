"""Opens a USD stage without letting USD itself look for any file.

Each layer is read on its own, and the files that it names are found by the project's rules. They are then named by
their copies in memory, so a stage is composed only of files that may be read.
"""

import posixpath
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pxr import Ar, Sdf, Tf, Usd

from beastwright.core.errors import FileError, quoted
from beastwright.core.mesh_asset.strip_paths import file_name
from beastwright.rig.importers.mesh_formats import USD_SUFFIXES
from beastwright.rig.importers.project_files import MOST_FILE_BYTES, OutsideProjectError, Project
from beastwright.rig.importers.text_lines import encoding_advice, plain_lines, same_names

_BAD_ARCHIVE = (OSError, EOFError, ValueError, NotImplementedError, RuntimeError, zipfile.BadZipFile)
_BINARY = b"PXR-USDC"


class Location(NamedTuple):
    """Says where a layer or a picture is. The names in a layer are relative to its location."""

    project: Project
    file: Path
    member: str | None = None
    """This is its path within the file, if that is a USDZ."""

    def find(self, name: str) -> "Location | None":
        if self.member is not None and (found := self._member(posixpath.dirname(self.member), name)):
            return found
        outer, inner = Ar.SplitPackageRelativePathOuter(name)
        if (file := self.project.find(outer, self.file.parent)) is None:
            return None
        return Location(self.project, file)._member("", inner) if inner else _location(self.project, file)

    def names(self, name: str) -> bool:
        return bool(self.find(name) or self.project.refused(name))

    def read(self, name: str) -> bytes | None:
        if (found := self.find(name)) is None:
            return None
        if found.member is None:
            return self.project.read(name, self.file.parent)
        with suppress(*_BAD_ARCHIVE), zipfile.ZipFile(found.file) as archive:
            if archive.getinfo(found.member).file_size <= MOST_FILE_BYTES:
                return archive.read(found.member)
        return None

    def _member(self, folder: str, name: str) -> "Location | None":
        members = _members(self.file)
        paths = (posixpath.normpath(posixpath.join(above, name.replace("\\", "/"))) for above in (folder, ""))
        found = [member for path in paths for member in ([path] if path in members else same_names(path, members))]
        return self._replace(member=found[0]) if found else None


def _members(package: Path) -> list[str]:
    with suppress(*_BAD_ARCHIVE), zipfile.ZipFile(package) as archive:
        return archive.namelist()
    return []


def _location(project: Project, file: Path) -> Location:
    """A USDZ stands for its first member."""
    return Location(project, file, next(iter(_members(file)), None) if file.suffix.lower() == ".usdz" else None)


def _open_layer(location: Location) -> Any:
    """Returns an anonymous copy of the layer, or None if it is damaged."""
    path = str(location.file.absolute())
    if location.member is not None:
        return Sdf.Layer.OpenAsAnonymous(Ar.JoinPackageRelativePath(path, location.member))
    with location.file.open("rb") as file:
        if file.peek(len(_BINARY)).startswith(_BINARY):
            return Sdf.Layer.OpenAsAnonymous(path)
        text = plain_lines(file.read()).decode(errors="replace")
    layer = Sdf.Layer.CreateAnonymous(".usda")
    return layer if layer.ImportFromString(text) else None


class Layers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._opened: dict[tuple[Path, str | None], Any] = {}
        self._waiting: list[Any] = []
        self.locations: dict[str, Location] = {}
        """The keys are the identifiers of the layers in memory."""
        self.lacking: list[str] = []
        """These are the names of the layers that could not be read."""
        self.has_value_clips = False
        if (root := self._layer(_location(project, project.mesh))) is None:
            raise damaged(project.mesh)
        while self._waiting:
            self._relink(self._waiting.pop(0))
        self.stage = Usd.Stage.Open(root, Usd.Stage.LoadAll)

    def explain_empty(self) -> None:
        """Raises an error if a layer that could not be read may be why the stage has no mesh."""
        path = self._project.mesh
        for outside in filter(None, map(self._project.refused, self.lacking)):
            raise OutsideProjectError(
                f"{path} needs {outside}, which is outside its project. Copy that into the mesh's folder."
            )
        for name in self.lacking:
            raise FileError(
                f"{path} needs {quoted(file_name(name))}, which is missing or damaged. Put it in the same folder."
            )

    def _layer(self, location: Location) -> Any:
        """Returns None if the file is not a layer."""
        if (key := (location.file.resolve(), location.member)) not in self._opened:
            self._opened[key] = None
            if Path(location.member or location.file).suffix.lower() in USD_SUFFIXES:
                with suppress(Tf.ErrorException, OSError):
                    self._opened[key] = _open_layer(location)
            if self._opened[key]:
                self.locations[self._opened[key].identifier] = location
                self._waiting.append(self._opened[key])
        return self._opened[key] or None

    def _relink(self, layer: Any) -> None:
        for name in filter(None, layer.GetCompositionAssetDependencies()):
            found = self.locations[layer.identifier].find(name)
            other = found and self._layer(found)
            if not other or other == layer:  # The project's file of the same name may be this one.
                self.lacking.append(name)
            layer.UpdateCompositionAssetDependency(name, other.identifier if other and other != layer else "")
        specs = list(layer.rootPrims)
        while specs:
            spec = specs.pop()
            specs += spec.nameChildren
            specs += [variant.primSpec for each in spec.variantSets.values() for variant in each.variants.values()]
            if spec.HasInfo("clips"):  # USD would open their files to read any attribute.
                spec.ClearInfo("clips")
                self.has_value_clips = True


def damaged(path: Path) -> FileError:
    return FileError(f"{path} is damaged or is not a USD file. Export it again.{encoding_advice(path)}")
