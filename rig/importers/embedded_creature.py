"""Reads a creature from any file that holds one, going by its content and not its extension."""

import json
import zipfile
from contextlib import suppress
from io import BufferedReader
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from beastwright.core.creature import MESH_KEY, Creature
from beastwright.core.errors import BeastwrightError, FileError
from beastwright.core.extras import need_extra
from beastwright.core.files import MAX_JSON_BYTES, explained, read_json
from beastwright.rig.importers.export_record import ExportRecord
from beastwright.rig.importers.fbx_format import MAGIC, SOURCE_KEY, scene_data
from beastwright.rig.importers.gltf_format import read_glb_json
from beastwright.rig.importers.mesh_formats import USD_SUFFIXES
from beastwright.rig.importers.stl_format import SIGNATURE, TEXT_BYTES, record_in

GENERATOR, GENERATOR_WITHOUT_SOURCE = "Beastwright", "Beastwright, without source"
_START = 100  # a glTF of ours names its generator within so many bytes
_FBX_START = 2**20  # an FBX of ours names its creature within so many
_SCENES = (".fbx", *USD_SUFFIXES)
_LARGE_IF = (MESH_KEY, b'"Beastwright', b'"beastwright.weights"')
_MOST_GLB_JSON = 2 * MAX_JSON_BYTES  # a creature at its limit, and the animations that are baked from it


class NoCreatureError(FileError):
    """The file may be a mesh, but holds no creature."""


class SourceFile(NamedTuple):
    path: Path
    document: Any  # It is None if an export has no embedded creature.
    record: ExportRecord | None = None
    bound: bool = False  # The export's mesh is the artist's own.

    def creature(self) -> Creature:
        if self.document is None:
            raise NoCreatureError(
                f"{self.path} holds no genome. Use a file as Beastwright exported it, with its source."
            )
        return Creature.from_document(self.document, str(self.path))


def read_creature(path: str | PathLike[str]) -> Creature:
    """Reads a `.creature` file, or a GLB, glTF, FBX, USD, USDZ or `.weights.json` that Beastwright exported."""
    return read_source(Path(path)).creature()


def read_source(path: Path) -> SourceFile:
    with explained(path, "read"), path.open("rb") as file:
        start = file.peek(6)[:6]
        if start == b"SQLite":
            raise FileError(f"{path} is a pool or another database, not a creature. Open it as a pool.")
        if start.startswith((b"PXR-US", b"#usda")):
            return _from_usd(path)
        if start == MAGIC[:6]:
            return _from_fields(path, *scene_data(file, path))
        if start.startswith(b"PK") and path.suffix.lower() == ".usdz":
            return _from_usdz(path)
        if file.peek(TEXT_BYTES).startswith(SIGNATURE):
            record = record_in(file.read(TEXT_BYTES))
            return SourceFile(path, None, record, bool(record and record.bound))
        if path.suffix.lower() in _SCENES and not start.startswith((b"{", b"glTF")):
            return _from_fields(path, None, None)
        document = read_document(file, path)
    if isinstance(document, dict) and "asset" in document:
        record = ExportRecord.from_fields(_field(document, "asset", "extras"))
        source = _field(document, "extras", "beastwright")
        return SourceFile(path, source, record, record.bound if record else _has_foreign_material(document, source))
    if isinstance(document, dict) and document.get("format") == "beastwright.weights":
        record = ExportRecord.from_fields(document)
        return SourceFile(path, document.get("creature"), record, bool(record and record.bound))
    return SourceFile(path, {} if document is None else document)


def read_document(file: BufferedReader, path: Path) -> Any:
    """Returns the JSON of a GLB, or of a text file, which is open at its start."""
    is_glb = file.peek(4).startswith(b"glTF")
    return read_glb_json(file, path, _MOST_GLB_JSON) if is_glb else read_json(path, _LARGE_IF)


def holds_creature(path: Path) -> bool:
    """Checks only the start of a glTF or an FBX, and the metadata of a USD."""
    with suppress(OSError, BeastwrightError), path.open("rb") as file:
        if path.suffix.lower() in USD_SUFFIXES:
            return read_source(path).document is not None
        if file.peek(len(MAGIC)).startswith(MAGIC):
            return SOURCE_KEY.encode() in file.read(_FBX_START)
        return f'"{GENERATOR}"'.encode() in file.read(_START)
    return False


def _field(document: Any, *keys: str) -> Any:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _has_foreign_material(gltf: dict[str, Any], source: Any) -> bool:
    """An export of release 0.1.0 has no record. A generated skin has just the one material, named for its creature."""
    materials = gltf.get("materials")
    if not isinstance(materials, list) or len(materials) != 1:
        return True
    return bool(_field(materials[0], "name") != f"{_field(source, 'name')}_coat" or "doubleSided" in materials[0])


def _from_usd(path: Path) -> SourceFile:
    need_extra("usd")
    from beastwright.rig.importers.usd_metadata import layer_data

    return _from_fields(path, *layer_data(path))


def _from_usdz(path: Path) -> SourceFile:
    """The record that covers the whole package is the archive's comment."""
    source = _from_usd(path)
    with suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(path) as archive:
        return source._replace(record=ExportRecord.from_fields(json.loads(archive.comment)))
    return source


def _from_fields(path: Path, document: Any, fields: Any) -> SourceFile:
    record = ExportRecord.from_fields(fields)
    if document is None and record is None:
        raise NoCreatureError(f"{path} holds no genome. Use a file as Beastwright exported it.")
    return SourceFile(path, document, record, bool(record and record.bound))
