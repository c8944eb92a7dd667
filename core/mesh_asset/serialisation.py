"""Packs the pieces of a bound mesh for a pool. `docs/files.md` describes the form."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import PoolError
from beastwright.core.mesh_asset.materials import Materials, TextureImage
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.mesh_asset.specular_glossiness import as_metallic_roughness
from beastwright.core.mesh_asset.stored_values import finite, indices, reporting_damage, require, shaped, texts
from beastwright.core.mesh_asset.strip_paths import without_paths
from beastwright.core.mesh_asset.vertex_groups import VertexGroups

_OPTIONAL = {"normals": 3, "tangents": 4, "colours": None}  # Each has so many columns.
_BAD_ARCHIVE = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError, SyntaxError, TokenError
_MOST_UNPACKED = 4 * 2**30  # This is more than the largest mesh that can be imported.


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
    with reporting_damage(*_BAD_ARCHIVE), np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        if archive.zip and sum(entry.file_size for entry in archive.zip.infolist()) > _MOST_UNPACKED:
            raise PoolError("A mesh in the pool unpacks to over the limit of 4 GB. Remove it from its creature.")
        try:
            return json.loads(archive["facts.json"]), {name: archive[name] for name in archive if name != "facts.json"}
        except MemoryError as error:  # The mesh may be sound, so the artist must not be told to remove it.
            raise PoolError("A mesh in the pool needs more memory than is free. Close other programs.") from error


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
    with reporting_damage():
        positions = finite(arrays["positions"], None, 3)
        count, materials = len(positions), _materials(facts, arrays)
        faces = indices(arrays["faces"], count, None, 3)
        normals, tangents, colours = (
            shaped(arrays[name], count, width) if name in arrays else None for name, width in _OPTIONAL.items()
        )
        require(colours is None or colours.shape[1] in (3, 4))
        return MeshAsset(
            texts([facts["name"]])[0],
            positions,
            faces,
            _submeshes(facts["patches"], len(faces), materials),
            indices(arrays["copies"], count - len(arrays["copies"]), None),
            normals,
            tangents,
            tuple(shaped(arrays[f"uvs{i}"], count, 2) for i in range(facts["uvs"])),
            colours,
            materials,
            texts(facts["notes"]),
            _polygons(arrays) if "polygon_sizes" in arrays else None,
            bool(facts.get("subdivision_surface")),
            tuple(_morph(fields, arrays, f"morph{i}") for i, fields in enumerate(facts.get("morphs", ()))),
            sculpted_over=str(facts.get("sculpted_over", "")),
            groups=_groups(facts["groups"], arrays) if "groups" in facts else None,
        )


def _materials(facts: Any, arrays: Mapping[str, NDArray[Any]]) -> Materials:
    names = texts(facts["pictures"])
    pictures = tuple(TextureImage(name, arrays[f"picture{i}"].tobytes()) for i, name in enumerate(names))
    stored = Materials(tuple(facts["materials"]), tuple(facts["textures"]), tuple(facts["samplers"]), pictures)
    return as_metallic_roughness(without_paths(stored))  # Release 0.1.0 stored them unconverted.


def _submeshes(stored: Any, faces: int, materials: Materials) -> tuple[Submesh, ...]:
    """Only the materials in use are checked, as on import. The others are kept as their file had them."""
    submeshes = tuple(Submesh(*each) for each in stored)
    indices([each[:2] for each in submeshes], faces + 1, None, 2)
    require(faces)
    for index in (each.material for each in submeshes if each.material is not None):
        require(index >= 0)
        materials.plain(index)
        require(all(0 <= each.picture < len(materials.pictures) for each in materials.textures_of(index).values()))
    return submeshes


def _groups(names: Any, arrays: Mapping[str, NDArray[Any]]) -> VertexGroups:
    numbers, weights = indices(arrays["groups"], len(names), None, 4), finite(arrays["group_weights"], None, 4)
    return VertexGroups(texts(names), numbers, weights).checked(len(arrays["positions"]))


def _polygons(arrays: Mapping[str, NDArray[Any]]) -> Polygons:
    corners = indices(arrays["polygon_corners"], len(arrays["positions"]), None)
    sizes = indices(arrays["polygon_sizes"], len(corners) + 1, None)
    require(sizes.sum() == len(corners) and (sizes - 2).sum() == len(arrays["faces"]) and sizes.min() >= 3)
    return Polygons(sizes, corners)


def _morph(fields: Any, arrays: Mapping[str, NDArray[Any]], key: str) -> Morph:
    vertices = indices(arrays[f"{key}_vertices"], len(arrays["positions"]), None)
    offsets = shaped(arrays[f"{key}_offsets"], len(vertices), 3)
    normals = shaped(arrays[f"{key}_normals"], len(vertices), 3) if f"{key}_normals" in arrays else None
    require((np.diff(vertices) > 0).all())
    return Morph(str(fields["name"]), vertices, offsets, normals, float(fields["weight"]))
