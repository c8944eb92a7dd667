"""A polygon mesh as arrays, and the record of its polygons that a glTF mesh carries in its extras."""

import base64
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .glb import Array


@dataclass(frozen=True)
class ShapeKey:
    name: str
    vertices: Array
    offsets: Array
    """Only the vertices (n,) that it moves have an offset (n, 3)."""
    weight: float = 0.0


@dataclass(frozen=True)
class MeshArrays:
    """It is in glTF's axes."""

    positions: Array
    sizes: Array
    """Each polygon has this many corners."""
    corners: Array
    """The corners of each polygon in turn index the positions."""
    materials: Array
    """Each polygon has the number of its material."""
    attributes: dict[str, Array]
    """These have glTF's names, and a row for each corner."""
    shape_keys: tuple[ShapeKey, ...] = ()
    skin: tuple[Array, Array] | None = None
    """These are each vertex's joints and weights."""
    cage: bool = False
    """It is the cage of a subdivision surface."""

    def keeping(self, polygons: Array) -> "MeshArrays":
        """Return the polygons of a mask, with only the vertices that they use."""
        kept = polygons.repeat(self.sizes)
        used = np.bincount(self.corners[kept], minlength=len(self.positions)) > 0
        numbers = np.cumsum(used) - 1
        keys = tuple(
            replace(key, vertices=numbers[key.vertices[moved]], offsets=key.offsets[moved])
            for key in self.shape_keys
            for moved in [used[key.vertices]]
        )
        return replace(
            self,
            positions=self.positions[used],
            sizes=self.sizes[polygons],
            corners=numbers[self.corners[kept]],
            materials=self.materials[polygons],
            attributes={name: rows[kept] for name, rows in self.attributes.items()},
            shape_keys=keys,
            skin=self.skin and (self.skin[0][used], self.skin[1][used]),
        )


def field_array(items: Any, field: str, width: int = 1, kind: Any = None) -> Array:
    """Unless `kind` says otherwise, single numbers are integers and vectors are floats."""
    values = np.zeros(len(items) * width, kind or (np.int32 if width == 1 else np.float32))
    items.foreach_get(field, values)
    return values if width == 1 else values.reshape(-1, width)


def starts_of(counts: Array) -> Array:
    return np.asarray(np.cumsum(counts) - counts)


def polygon_fields(indices: Array, sizes: Array, places: Array, copies: Array, cage: bool) -> dict[str, Any]:
    """Each corner has a place among the triangles' `indices`. The last vertices are `copies` of earlier ones."""
    fields: dict[str, Any] = {"triangles": _checksum(indices)}
    if sizes.max() > 3:
        fields |= {"sizes": _packed(sizes), "corners": _packed(places - starts_of(3 * (sizes - 2)).repeat(sizes))}
    if len(copies):
        fields["copies"] = _packed(np.diff(copies, prepend=0))
    return fields | {"cage": True} if cage else fields


def describes(fields: dict[str, Any], indices: Array) -> bool:
    """It does not if another program has changed the triangles."""
    return bool(fields.get("triangles") == _checksum(indices))


def polygons_in(fields: dict[str, Any], indices: Array) -> tuple[Array, Array]:
    """Return the polygons' sizes, and each corner's place among the `indices`."""
    if "sizes" not in fields:
        return np.full(len(indices) // 3, 3), np.arange(len(indices))
    sizes = _unpacked(fields["sizes"], len(indices))
    return sizes, _unpacked(fields["corners"], len(indices)) + starts_of(3 * (sizes - 2)).repeat(sizes)


def origins_in(fields: dict[str, Any], count: int) -> Array:
    """Return, for each of the file's vertices, the vertex that it is a copy of, or else itself."""
    copies = np.cumsum(_unpacked(fields["copies"], count)) if "copies" in fields else np.zeros(0, int)
    return np.concatenate([np.arange(count - len(copies)), copies])


def _checksum(indices: Array) -> int:
    return zlib.crc32(indices.astype("<u4").tobytes())


def _packed(numbers: Array) -> str:
    return base64.b64encode(zlib.compress(numbers.astype("<i4").tobytes())).decode()


def _unpacked(text: str, most: int) -> Array:
    return np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), 4 * most), "<i4").astype(int)
