"""Writes Wavefront OBJ, with its materials and a JSON file for the rig that OBJ cannot hold."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from beastwright.core.colour import to_srgb
from beastwright.core.files import Stems
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, split_at_seams
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.exporters.export_data import ExportData, ExportFiles, NamedMesh
from beastwright.rig.exporters.flatten_materials import (
    baked_uvs,
    corner_colours,
    main_mapping,
    used_materials,
    vertex_rgba,
)
from beastwright.rig.exporters.material_losses import obj_losses
from beastwright.rig.exporters.mtl import mtl_files
from beastwright.rig.exporters.output_paths import plain_word
from beastwright.rig.importers.export_record import sealed
from beastwright.rig.importers.triangulate import alike

_BATCH = 50_000  # faces formatted at once


def obj_files(export_data: ExportData, stem: str) -> ExportFiles:
    """Each level of detail is an object in the one file, and after them so is each piece of scenery."""
    levels, scenery, names = export_data.meshes(export_data.name), export_data.scenery_meshes(), Stems()
    meshes = [*levels, *scenery]
    users = {index: mesh.asset for mesh in reversed(meshes) for index in used_materials(mesh.asset)}
    order = dict.fromkeys(index for mesh in meshes for index in used_materials(mesh.asset))
    used = {index: names.claim(plain_word(export_data.asset.materials.plain(index).name)) for index in order}
    written = Counter[str]()
    texts, vertices = zip(*(_object(mesh, used, written) for mesh in meshes), strict=True)
    files = mtl_files([(name, users[index], index) for index, name in used.items()], stem)
    files[f"{stem}.obj"] = "".join([f"mtllib {stem}.mtl\n", *texts]).encode()
    record = export_data.record.with_companions(files, stem)
    document = {"format": "beastwright.weights", "version": 1, **record.to_fields()}
    document |= ({"creature": export_data.source} if export_data.source else {}) | _rig(meshes, vertices)
    if len(meshes) > 1:
        document["objects"] = [
            {"name": plain_word(mesh.name), "vertices": len(rows), "scenery": index >= len(levels)}
            for index, (mesh, rows) in enumerate(zip(meshes, vertices, strict=True))
        ]
    files[f"{stem}.weights.json"] = sealed(json.dumps(document, separators=(",", ":")).encode())
    return ExportFiles(files, export_data.losses(obj_losses))


def _object(mesh: NamedMesh, materials: dict[int | None, str], written: Counter[str]) -> tuple[str, Ints]:
    """Returns the text, and the vertex of each `v` line. `written` counts the file's lines of each kind so far."""
    asset, (sizes, corners) = mesh.asset, mesh.asset.as_polygons
    lines, indices = [f"o {plain_word(mesh.name)}\n"], []

    def add(kind: str, form: str, rows: Floats, of_corners: Ints) -> None:
        lines.append((f"{kind}{form}\n" * len(rows)) % tuple(rows.ravel().tolist()))
        indices.append(of_corners + written[kind] + 1)
        written[kind] += len(rows)

    vertices: Ints
    if asset.colours is None:
        vertices = np.arange(asset.own_count)
        add("v", " %.7g" * 3, asset.positions[vertices], asset.origins[corners])
    else:
        vertices, points, colours = _split_by_colour(asset)
        add("v", " %.7g" * 3 + " %.4f" * 3, np.hstack([asset.positions[vertices], colours]), points)
    corner = " %d"
    if asset.uvs:
        mappings = {index: main_mapping(asset, index) for index in used_materials(asset)}
        add("vt", " %.6f %.6f", *baked_uvs(asset, mappings, tiled=True))
        corner += "/%d"
    if asset.normals is not None:
        add("vn", " %.4f" * 3, asset.normals, corners)
        corner += "/%d" if asset.uvs else "//%d"
    numbers = np.column_stack(indices)
    for (start, stop, material), span in zip(asset.polygon_ranges(), asset.corner_ranges(), strict=True):
        lines.append(f"usemtl {materials[material]}\ns {int(asset.normals is not None)}\n")
        lines += _faces(corner, sizes[start:stop], numbers[span.start : span.stop])
    return "".join(lines), vertices


def _split_by_colour(asset: MeshAsset) -> tuple[Ints, Ints, Floats]:
    """Returns the vertex of each `v` line, the line of each corner, and the lines' colours, in sRGB unlike Kd.

    A `v` line has one colour, so a vertex whose corners differ gets further lines after the mesh's own.
    """
    own, corners = asset.own_count, to_srgb(corner_colours(asset)[:, :3])
    numbers, copies, _ = split_at_seams(own, asset.origins[asset.as_polygons.corners], alike(corners.round(4)))
    vertices = np.concatenate([np.arange(own), copies])
    colours = to_srgb(vertex_rgba(asset, vertices)[:, :3])
    colours[numbers] = corners
    return vertices, numbers, colours


def _faces(corner: str, sizes: Ints, numbers: Ints) -> Iterator[str]:
    """Yields the `f` lines of polygons. `numbers` has a row for each corner, which is written in the form `corner`."""
    done = 0
    for first in range(0, len(sizes), _BATCH):
        batch = sizes[first : first + _BATCH].tolist()
        rows = numbers[done : (done := done + sum(batch))]
        yield "".join(f"f{corner * size}\n" for size in batch) % tuple(rows.ravel().tolist())


def _rig(meshes: Sequence[NamedMesh], vertices: Sequence[Ints]) -> dict[str, Any]:
    if meshes[0].skin_data is None:
        return {}
    skeleton = meshes[0].skin_data.skeleton
    weights = [
        mesh.skin_data.weights.taking(rows) for mesh, rows in zip(meshes, vertices, strict=True) if mesh.skin_data
    ]
    amounts = np.concatenate([each.values for each in weights]).round(6)
    amounts[:, 0] = (1 - amounts[:, 1:].sum(axis=1)).round(6)
    return {
        "joints": [
            {"name": name, "parent": int(parent), "position": bind[:3, 3].tolist(), "axes": bind[:3, :3].T.tolist()}
            for name, parent, bind in zip(skeleton.names, skeleton.parents, skeleton.bind.round(7), strict=True)
        ],
        "vertex_joints": np.concatenate([each.joints for each in weights]).tolist(),
        "vertex_weights": amounts.tolist(),
    }
