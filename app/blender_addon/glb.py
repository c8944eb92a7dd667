"""Reads and writes the container of a glTF file, and converts between its axes and Blender's."""

import base64
import json
import struct
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import DamagedFileError

Array = NDArray[Any]

TO_BLENDER = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
"""This takes glTF's +Y up to Blender's +Z up."""
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_FLOAT, _INDEX = 5126, 5125
_HEADER = struct.Struct("<4sII")
_CHUNK = struct.Struct("<I4s")


def to_blender(vectors: Array) -> Array:
    return np.asarray(vectors[:, [0, 2, 1]] * np.array([1, -1, 1], np.float32))


def from_blender(vectors: Array) -> Array:
    return np.asarray(vectors[:, [0, 2, 1]] * np.array([1, 1, -1], np.float32))


def flipped(uvs: Array) -> Array:
    """glTF's UVs start at the top of a picture, and Blender's at the bottom."""
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])


class Glb:
    """A glTF document with its one buffer."""

    def __init__(self, document: dict[str, Any], blob: bytes = b"") -> None:
        self.document, self._blob = document, bytearray(blob)

    @classmethod
    def read(cls, path: Path | str) -> "Glb":
        """The file is a GLB, or a text glTF that embeds its buffer."""
        raw = Path(path).read_bytes()
        if not raw.startswith(b"glTF"):
            document = json.loads(raw)
            return cls(document, base64.b64decode(document["buffers"][0]["uri"].partition(";base64,")[2]))
        start = _HEADER.size + _CHUNK.size
        stop = start + _CHUNK.unpack_from(raw, _HEADER.size)[0]
        return cls(json.loads(raw[start:stop]), raw[stop + _CHUNK.size :])

    def view(self, index: int) -> bytes:
        view = self.document["bufferViews"][index]
        start = view.get("byteOffset", 0)
        if start + view["byteLength"] > len(self._blob):
            raise DamagedFileError
        return bytes(self._blob[start : start + view["byteLength"]])

    def accessor(self, index: int) -> Array:
        """Return its rows (count, width). Normalised integers become fractions."""
        fields = self.document["accessors"][index]
        kind, shape = _COMPONENTS[fields["componentType"]], (fields["count"], _WIDTHS[fields["type"]])
        rows = self._rows(fields, kind, *shape) if "bufferView" in fields else np.zeros(shape, kind)
        if sparse := fields.get("sparse"):
            indices = self._rows(sparse["indices"], _COMPONENTS[sparse["indices"]["componentType"]], sparse["count"], 1)
            rows[indices[:, 0]] = self._rows(sparse["values"], kind, sparse["count"], shape[1])
        return rows / np.iinfo(kind).max if fields.get("normalized") else rows

    def add(self, kind: str, item: dict[str, Any]) -> int:
        self.document.setdefault(kind, []).append(item)
        return len(self.document[kind]) - 1

    def add_view(self, data: bytes) -> int:
        view = {"buffer": 0, "byteOffset": len(self._blob), "byteLength": len(data)}
        self._blob += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def add_accessor(self, rows: Array) -> int:
        """Integers (n,) are stored as indices, and anything else (n, width) as floats."""
        component = _INDEX if rows.ndim == 1 else _FLOAT
        rows = rows.reshape(len(rows), -1).astype(_COMPONENTS[component])
        fields = _described(rows, component) | {"bufferView": self.add_view(rows.tobytes())}
        return self.add("accessors", fields)

    def add_sparse_accessor(self, count: int, indices: Array, rows: Array) -> int:
        """The other rows are zero."""
        dense = np.zeros((count, rows.shape[1]), "<f4")
        dense[indices] = rows
        fields = _described(dense, _FLOAT)
        if len(indices):
            fields["sparse"] = {
                "count": len(indices),
                "indices": {"bufferView": self.add_view(indices.astype("<u4").tobytes()), "componentType": _INDEX},
                "values": {"bufferView": self.add_view(dense[indices].tobytes())},
            }
        return self.add("accessors", fields)

    def copy_materials(self, source: "Glb") -> None:
        """They keep their numbers, so this file must have none yet."""
        for key in ("materials", "textures", "samplers", "extensionsUsed"):
            if key in source.document:
                self.document[key] = deepcopy(source.document[key])
        for image in source.document.get("images", ()):
            fields = {key: image[key] for key in ("name", "mimeType") if key in image}
            self.add("images", fields | {"bufferView": self.add_view(source.view(image["bufferView"]))})

    def add_object(self, mesh: dict[str, Any]) -> None:
        """The mesh becomes the file's one scene."""
        node = self.add("nodes", {"name": mesh["name"], "mesh": self.add("meshes", mesh)})
        self.document["scene"] = self.add("scenes", {"nodes": [node]})

    def to_bytes(self) -> bytes:
        text = json.dumps(
            self.document | {"buffers": [{"byteLength": len(self._blob)}]}, separators=(",", ":")
        ).encode()
        text += b" " * (-len(text) % 4)
        chunks = _CHUNK.pack(len(text), b"JSON"), text, _CHUNK.pack(len(self._blob), b"BIN\0"), self._blob
        return b"".join([_HEADER.pack(b"glTF", 2, _HEADER.size + sum(map(len, chunks))), *chunks])

    def _rows(self, user: dict[str, Any], kind: str, count: int, width: int) -> Array:
        data = self.view(user["bufferView"])
        return np.frombuffer(data, kind, count * width, user.get("byteOffset", 0)).reshape(count, width).copy()


def _described(rows: Array, component: int) -> dict[str, Any]:
    kind = next(name for name, width in _WIDTHS.items() if width == rows.shape[1])
    bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
    return {"componentType": component, "count": len(rows), "type": kind} | bounds
