"""The polygons of a glTF mesh, which travel in its extras because glTF has only triangles. See `docs/blender.md`."""

import base64
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from beastwright.core.creature import Creature
from beastwright.core.errors import FileError
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons
from beastwright.core.triangles import quads_of
from beastwright.core.vectors import Ints
from beastwright.rig.importers.gltf_format import SCULPT_KEY
from beastwright.rig.importers.triangulate import polygons_of


def polygon_fields(asset: MeshAsset) -> dict[str, Any]:
    """Return what the triangles leave out. It is empty for a mesh of triangles that has no seams."""
    fields: dict[str, Any] = {}
    if asset.polygons:
        sizes, corners = asset.polygons
        fields |= {"sizes": _packed(sizes), "corners": _packed(_places(asset, sizes, corners))}
    if len(asset.copies):
        fields["copies"] = _packed(np.diff(asset.copies, prepend=0))
    if asset.subdivision_surface:
        fields["cage"] = True
    return fields and fields | {"triangles": _checksum(asset.faces)}


def _places(asset: MeshAsset, sizes: Ints, corners: Ints) -> Ints:
    """Return where each corner is among the indices of its polygon's triangles."""
    if (sizes == 4).all() and np.array_equal(quads_of(asset.faces).ravel(), corners):
        return np.tile([0, 1, 2, 5], len(sizes))
    numbers = np.arange(len(sizes), dtype=np.int64) * len(asset.positions)
    keys = numbers.repeat(3 * (sizes - 2)) + asset.faces.ravel()
    order = np.argsort(keys, kind="stable")
    found = order[keys[order].searchsorted(numbers.repeat(sizes) + corners).clip(max=len(keys) - 1)]
    return np.asarray(found - _first_indices(sizes))


def with_polygons(asset: MeshAsset, document: Any) -> MeshAsset:
    """`asset` is all that the glTF document draws. It stays as triangles if another program has changed them."""
    with suppress(LookupError, TypeError, FileError):
        creature = Creature.from_document(document["extras"][SCULPT_KEY], asset.name)
        asset = replace(asset, sculpted_over=creature.genome_digest)
    with suppress(LookupError, TypeError, ValueError, AttributeError, zlib.error):
        meshes = list(_recorded(asset, document))
        sizes, corners = map(np.concatenate, zip(*(_polygons(*each) for each in meshes), strict=True))
        if (sizes - 2).sum() == len(asset.faces):
            fields = meshes[0][0]
            copies = _copies(fields, asset) if "copies" in fields and len(meshes) == 1 else asset.copies
            cage = bool(fields.get("cage"))
            return replace(asset, polygons=polygons_of(sizes, corners), copies=copies, subdivision_surface=cage)
    return asset


def _recorded(asset: MeshAsset, document: Any) -> Iterator[tuple[dict[str, Any], Ints]]:
    """Yield each mesh's record with its triangles. Beastwright's files draw their meshes once each, in order."""
    accessors, faces, first_vertex = document["accessors"], asset.faces, 0
    for mesh in document["meshes"]:
        if not len(faces):  # The rest are a clip's obstacles.
            return
        own, faces = np.split(faces, [sum(accessors[each["indices"]]["count"] for each in mesh["primitives"]) // 3])
        fields = mesh.get("extras", {}).get("beastwright", {})
        if fields and fields["triangles"] != _checksum(own - first_vertex):
            raise ValueError
        yield fields, own
        blocks = {each["attributes"]["POSITION"] for each in mesh["primitives"]}
        first_vertex += sum(accessors[block]["count"] for block in blocks)


def _polygons(fields: Any, faces: Ints) -> Polygons:
    if "sizes" not in fields:
        return Polygons(np.full(len(faces), 3), faces.ravel())
    sizes, places = _unpacked(fields["sizes"], len(faces)), _unpacked(fields["corners"], faces.size)
    if sizes.min() < 3 or (sizes - 2).sum() != len(faces):
        raise ValueError
    return Polygons(sizes, faces.ravel()[places + _first_indices(sizes)])


def _copies(fields: Any, asset: MeshAsset) -> Ints:
    copies = np.cumsum(_unpacked(fields["copies"], len(asset.positions)))
    own, added = np.split(asset.positions, [len(asset.positions) - len(copies)])
    if copies.min() < 0 or not np.allclose(own[copies], added, atol=1e-6 * asset.size):
        raise ValueError
    return copies


def _first_indices(sizes: Ints) -> Ints:
    """Return, for each corner, where its polygon's triangles start among the mesh's indices."""
    counts = 3 * (sizes - 2)
    return np.repeat(np.cumsum(counts) - counts, sizes)


def _checksum(faces: Ints) -> int:
    return zlib.crc32(faces.astype("<u4").tobytes())


def _packed(numbers: Ints) -> str:
    return base64.b64encode(zlib.compress(numbers.astype("<i4").tobytes(), level=3)).decode()


def _unpacked(text: str, most: int) -> Ints:
    return np.frombuffer(zlib.decompressobj().decompress(base64.b64decode(text), 4 * most), "<i4").astype(int)
