"""Writes Wavefront OBJ, with its materials and a JSON file for the rig that OBJ cannot hold."""

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import to_srgb
from beastwright.core.files import Stems
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, split_at_seams
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.exporters.export_data import ExportData, ExportFiles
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
    asset, (sizes, corners) = export_data.asset, export_data.asset.as_polygons
    lines = [f"mtllib {stem}.mtl\no {plain_word(export_data.name)}\n"]
    vertices: Ints
    if asset.colours is None:
        vertices, points = np.arange(asset.own_count), asset.origins[corners]
        lines.append(_rows("v" + " %.7g" * 3, asset.positions[vertices]))
    else:
        vertices, points, colours = _split_by_colour(asset)
        table = np.hstack([asset.positions[vertices], colours])
        lines.append(_rows("v" + " %.7g" * 3 + " %.4f" * 3, table))
    names = Stems()
    used = {index: names.claim(plain_word(asset.materials.plain(index).name)) for index in used_materials(asset)}
    corner, indices = " %d", [points]
    if asset.uvs:
        uvs, uv_corners = baked_uvs(asset, {index: main_mapping(asset, index) for index in used}, tiled=True)
        lines.append(_rows("vt %.6f %.6f", uvs))
        corner += "/%d"
        indices.append(uv_corners)
    if asset.normals is not None:
        lines.append(_rows("vn" + " %.4f" * 3, asset.normals))
        corner += "/%d" if asset.uvs else "//%d"
        indices.append(corners)
    numbers = np.column_stack(indices) + 1
    for (start, stop, material), span in zip(asset.polygon_ranges(), asset.corner_ranges(), strict=True):
        lines.append(f"usemtl {used[material]}\ns {int(asset.normals is not None)}\n")
        lines += _faces(corner, sizes[start:stop], numbers[span.start : span.stop])
    files = mtl_files(asset, used, stem) | {f"{stem}.obj": "".join(lines).encode()}
    record = export_data.record.with_companions(files, stem)
    document = {"format": "beastwright.weights", "version": 1, **record.to_fields(), **_rig(export_data, vertices)}
    files[f"{stem}.weights.json"] = sealed(json.dumps(document, separators=(",", ":")).encode())
    return ExportFiles(files, obj_losses(asset))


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


def _rows(form: str, values: NDArray[Any]) -> str:
    text = io.StringIO()
    np.savetxt(text, values, fmt=form)
    return text.getvalue()


def _rig(export_data: ExportData, vertices: Ints) -> dict[str, Any]:
    document = {"creature": export_data.source} if export_data.source else {}
    if export_data.skin_data is None:
        return document
    skeleton, weights, _ = export_data.skin_data
    amounts = weights.values[vertices].round(6)
    amounts[:, 0] = (1 - amounts[:, 1:].sum(axis=1)).round(6)
    return document | {
        "joints": [
            {"name": name, "parent": int(parent), "position": bind[:3, 3].tolist(), "axes": bind[:3, :3].T.tolist()}
            for name, parent, bind in zip(skeleton.names, skeleton.parents, skeleton.bind.round(7), strict=True)
        ],
        "vertex_joints": weights.joints[vertices].tolist(),
        "vertex_weights": amounts.tolist(),
    }
