"""Reads a glTF or GLB file's JSON document, and the accessors and images that it refers to."""

import base64
import json
import struct
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import FileError, quoted
from beastwright.core.files import parse_json
from beastwright.rig.importers.gltf_compression import DRACO, MESHOPT, decode_draco, decode_meshopt
from beastwright.rig.importers.gltf_format import ACCESSOR_WIDTHS, COMPONENT_TYPES, read_glb_json
from beastwright.rig.importers.limits import MAX_BYTES, check_size
from beastwright.rig.importers.project_files import OutsideProjectError, Project


class GltfDocument:
    def __init__(self, project: Project) -> None:
        self.project, self.path = project, project.mesh
        self._buffers: dict[int, memoryview] = {}
        with self.path.open("rb") as file:
            if file.peek(4).startswith(b"glTF"):
                _, version, total = struct.unpack_from("<4sII", file.peek(12).ljust(12, b"\xff"))
                if self.path.stat().st_size < total:
                    raise FileError(f"{self.path} is cut short. Copy or export it again.")
                if version != 2:
                    raise FileError(f"{self.path} is glTF {version}. Export it as glTF 2.")
                document = read_glb_json(file, self.path, min(self.path.stat().st_size, MAX_BYTES))
            else:
                document = parse_json(file.read(), str(self.path), MAX_BYTES)
            self._chunk = memoryview(file.read())[8:]
        self.document: dict[str, Any] = _with_integers(document)
        json.dumps(self.document.get("materials"), allow_nan=False)
        self._meshopt_views: dict[int, memoryview] = {}
        self._draco_views: dict[int, dict[int | None, NDArray[Any]]] = {}
        self._draco_sources: dict[int, tuple[int, int | None]] = {}
        for mesh in self.document.get("meshes", ()):
            for primitive in mesh["primitives"]:
                self._find_draco_accessors(primitive)

    def item(self, kind: str, index: int) -> Any:
        if index < 0:
            raise IndexError(index)
        return self.document[kind][index]

    def numbers(self, index: int) -> NDArray[Any]:
        accessor = self.item("accessors", index)
        check_size(self.path, vertices=accessor["count"])
        shape = accessor["count"], ACCESSOR_WIDTHS[accessor["type"]]
        if index in self._draco_sources:
            rows = self._draco_rows(*self._draco_sources[index]).reshape(-1, shape[1]).copy()
        else:
            rows = self._rows(accessor, accessor["componentType"], shape)
        if sparse := accessor.get("sparse"):
            at = self._rows(sparse["indices"], sparse["indices"]["componentType"], (sparse["count"], 1))
            rows[at[:, 0]] = self._rows(sparse["values"], accessor["componentType"], (sparse["count"], shape[1]))
        if accessor.get("normalized") and rows.dtype.kind != "f":
            return np.asarray(np.maximum(rows / np.iinfo(COMPONENT_TYPES[accessor["componentType"]]).max, -1))
        return rows

    def image(self, index: int) -> bytes | None:
        image = self.item("images", index)
        if "bufferView" in image:
            try:
                return bytes(self._view(image["bufferView"]))
            except OutsideProjectError:
                return None
        uri = image["uri"]
        return _embedded(uri) if uri.startswith("data:") else self.project.read(uri_name(uri))

    def _find_draco_accessors(self, primitive: Any) -> None:
        """Gives a compressed primitive accessors of its own, since it may share their descriptions with another."""
        draco, accessors = primitive.get("extensions", {}).get(DRACO), self.document.get("accessors", [])
        if draco is None:
            return

        def added(accessor: Any, attribute: int | None) -> int:
            self._draco_sources[len(accessors)] = draco["bufferView"], attribute
            accessors.append(accessor)
            return len(accessors) - 1

        attributes = primitive["attributes"]
        for name in attributes.keys() & draco["attributes"].keys():
            attributes[name] = added(self.item("accessors", attributes[name]), draco["attributes"][name])
        count = self.item("accessors", primitive.get("indices", attributes["POSITION"]))["count"]
        primitive["indices"] = added({"type": "SCALAR", "count": count}, None)
        primitive.pop("mode", None)  # Draco decodes a strip to separate triangles

    def _draco_rows(self, view: int, attribute: int | None) -> NDArray[Any]:
        if view not in self._draco_views:
            self._draco_views[view] = decode_draco(self.path, self._view(view))
        return self._draco_views[view][attribute]

    def _rows(self, user: Any, component: int, shape: tuple[int, int]) -> NDArray[Any]:
        number = np.dtype("<" + COMPONENT_TYPES[component])
        if "bufferView" not in user:
            return np.zeros(shape, number)
        stride = self.item("bufferViews", user["bufferView"]).get("byteStride") or number.itemsize * shape[1]
        data = self._view(user["bufferView"])[user.get("byteOffset", 0) :]
        if stride < 0 or len(data) < stride * (shape[0] - 1) + number.itemsize * shape[1]:
            raise FileError(f"{self.path} is cut short or damaged: it has less data than it lists. Export it again.")
        return np.ndarray(shape, number, data, 0, (stride, number.itemsize)).copy()

    def _view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        layout = next((layout for name, layout in view.get("extensions", {}).items() if name in MESHOPT), None)
        if layout is None:
            return self._slice(view)
        if index not in self._meshopt_views:
            self._meshopt_views[index] = decode_meshopt(self.path, self._slice(layout), layout)
        return self._meshopt_views[index]

    def _slice(self, view: Any) -> memoryview:
        if view["buffer"] not in self._buffers:
            self._buffers[view["buffer"]] = self._buffer(self.item("buffers", view["buffer"]))
        return self._buffers[view["buffer"]][view.get("byteOffset", 0) :][: view["byteLength"]]

    def _buffer(self, buffer: Any) -> memoryview:
        if (uri := buffer.get("uri")) is None:
            return self._chunk
        if uri.startswith("data:"):
            return memoryview(_embedded(uri))
        name = uri_name(uri)
        path = self.project.find(name)
        if path is None and (outside := self.project.refused(name)):
            raise OutsideProjectError(
                f"{self.path} needs {outside}, which is outside its project. Copy that into the mesh's folder."
            )
        if path is None:
            raise FileError(f"{self.path} needs {quoted(name)}, which is missing. Put it in the same folder.")
        with path.open("rb") as file:
            return memoryview(file.read(min(buffer["byteLength"], path.stat().st_size, MAX_BYTES)))


def uri_name(uri: str) -> str:
    """A `file:` URI is left encoded, because `Project` decodes that itself."""
    return uri if uri.lower().startswith("file:") else unquote(uri)


def _embedded(uri: str) -> bytes:
    return base64.b64decode(uri.partition(",")[2])


def _with_integers(value: Any) -> Any:
    """glTF allows a whole number to be written as `5126.0` or `1e3`."""
    if isinstance(value, dict):
        return {key: _with_integers(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_integers(each) for each in value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value
