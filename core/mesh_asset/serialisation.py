"""Packs the pieces of a bound mesh for a pool. `docs/files.md` describes the form."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import PoolError
from beastwright.core.mesh_asset.materials import Materials, TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.mesh_asset.specular_glossiness import as_metallic_roughness
from beastwright.core.mesh_asset.strip_paths import without_paths
from beastwright.core.mesh_asset.vertex_groups import VertexGroups

_OPTIONAL = ("normals", "tangents", "colours")
_MOST_UNPACKED = 4 * 2**30  # This is more than the largest mesh that can be imported.
DAMAGED = "A mesh in the pool is damaged. Remove it from its creature, and bind it again."


def pack(facts: Any, arrays: Mapping[str, NDArray[Any]]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("facts.json", "w") as file:
            file.write(json.dumps(facts).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array, allow_pickle=False)
    return packed.getvalue()


def unpack(packed: bytes) -> tuple[Any, dict[str, NDArray[Any]]]:
    try:
        with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
            if archive.zip and sum(entry.file_size for entry in archive.zip.infolist()) > _MOST_UNPACKED:
                raise PoolError("A mesh in the pool unpacks to over the limit of 4 GB. Remove it from its creature.")
            return json.loads(archive["facts.json"]), {name: archive[name] for name in archive if name != "facts.json"}
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, OSError) as error:
        raise PoolError(DAMAGED) from error


def pack_mesh(asset: MeshAsset) -> bytes:
    materials = asset.materials
    facts: dict[str, Any] = {
        "name": asset.name,
        "notes": asset.notes,
        "patches": asset.submeshes,
        "uvs": len(asset.uvs),
        "materials": materials.each,
        "textures": materials.textures,
        "samplers": materials.samplers,
        "pictures": [picture.name for picture in materials.pictures],
    }
    floats = {name: getattr(asset, name) for name in _OPTIONAL} | {f"uvs{i}": uvs for i, uvs in enumerate(asset.uvs)}
    arrays = {
        "positions": asset.positions,
        "faces": asset.faces.astype("<u4"),
        "copies": asset.copies.astype("<u4"),
        **{name: values.astype("<f4") for name, values in floats.items() if values is not None},
        **{f"picture{i}": np.frombuffer(picture.data, np.uint8) for i, picture in enumerate(materials.pictures)},
    }
    if asset.polygons:
        arrays["polygon_sizes"], arrays["polygon_corners"] = (numbers.astype("<u4") for numbers in asset.polygons)
    if asset.subdivision_surface:
        facts["subdivision_surface"] = True
    if asset.sculpted_over:
        facts["sculpted_over"] = asset.sculpted_over
    if asset.groups:
        facts["groups"] = asset.groups.names
        arrays |= {"groups": asset.groups.groups.astype("<u2"), "group_weights": asset.groups.weights.astype("<f4")}
    for i, morph in enumerate(asset.morphs):
        facts.setdefault("morphs", []).append({"name": morph.name, "weight": morph.weight})
        arrays |= {f"morph{i}_vertices": morph.vertices.astype("<u4"), f"morph{i}_offsets": morph.offsets.astype("<f4")}
        if morph.normal_offsets is not None:
            arrays[f"morph{i}_normals"] = morph.normal_offsets.astype("<f4")
    return pack(facts, arrays)


def unpack_mesh(packed: bytes) -> MeshAsset:
    facts, arrays = unpack(packed)
    pictures = tuple(TextureImage(name, arrays[f"picture{i}"].tobytes()) for i, name in enumerate(facts["pictures"]))
    normals, tangents, colours = map(arrays.get, _OPTIONAL)
    materials = Materials(tuple(facts["materials"]), tuple(facts["textures"]), tuple(facts["samplers"]), pictures)
    try:
        polygons = _polygons(arrays) if "polygon_sizes" in arrays else None
        morphs = tuple(_morph(fields, arrays, f"morph{i}") for i, fields in enumerate(facts.get("morphs", ())))
        groups = _groups(facts["groups"], arrays) if "groups" in facts else None
    except (LookupError, TypeError, ValueError) as error:
        raise PoolError(DAMAGED) from error
    return MeshAsset(
        facts["name"],
        arrays["positions"],
        arrays["faces"].astype(int),
        tuple(Submesh(*submesh) for submesh in facts["patches"]),
        arrays["copies"].astype(int),
        normals,
        tangents,
        tuple(arrays[f"uvs{i}"] for i in range(facts["uvs"])),
        colours,
        as_metallic_roughness(without_paths(materials)),  # Release 0.1.0 stored them unconverted.
        tuple(facts["notes"]),
        polygons,
        bool(facts.get("subdivision_surface")),
        morphs,
        sculpted_over=facts.get("sculpted_over", ""),
        groups=groups,
    )


def _groups(names: Any, arrays: Mapping[str, NDArray[Any]]) -> VertexGroups:
    groups = VertexGroups(tuple(map(str, names)), arrays["groups"].astype(int), arrays["group_weights"])
    return groups.checked(len(arrays["positions"]))


def _polygons(arrays: Mapping[str, NDArray[Any]]) -> Polygons:
    sizes, corners = arrays["polygon_sizes"].astype(int), arrays["polygon_corners"].astype(int)
    counts_agree = sizes.sum() == len(corners) and (sizes - 2).sum() == len(arrays["faces"])
    if not counts_agree or sizes.min() < 3 or corners.max() >= len(arrays["positions"]):
        raise ValueError
    return Polygons(sizes, corners)


def _morph(fields: Any, arrays: Mapping[str, NDArray[Any]], key: str) -> Morph:
    vertices, offsets = arrays[f"{key}_vertices"].astype(int), arrays[f"{key}_offsets"]
    normals = arrays.get(f"{key}_normals")
    counts_agree = all(rows.shape == (len(vertices), 3) for rows in (offsets, normals) if rows is not None)
    if not counts_agree or (np.diff(vertices, prepend=-1, append=len(arrays["positions"])) <= 0).any():
        raise ValueError
    return Morph(str(fields["name"]), vertices, offsets, normals, float(fields["weight"]))
