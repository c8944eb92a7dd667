"""Writes Wavefront OBJ, with its materials and a JSON file for the rig that OBJ cannot hold."""

import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import to_srgb
from beastwright.core.files import Stems
from beastwright.rig.formats.cargo import Cargo
from beastwright.rig.formats.destination import plain_word
from beastwright.rig.formats.mtl import mtl_files
from beastwright.rig.formats.record import sealed
from beastwright.rig.formats.surfaces import baked_uvs, corner_colours, main_mapping, used_materials, vertex_rgba


def obj_files(cargo: Cargo, stem: str) -> dict[str, bytes]:
    sculpt, own = cargo.sculpt, cargo.sculpt.own_count
    lines = [f"mtllib {stem}.mtl\no {plain_word(cargo.name)}\n"]
    if sculpt.colours is None:
        lines.append(_rows("v" + " %.7g" * 3, sculpt.positions[:own]))
    else:
        colours = vertex_rgba(sculpt)
        colours[sculpt.faces] = corner_colours(sculpt)
        table = np.hstack([sculpt.positions, to_srgb(colours[:, :3])])[:own]  # vertex colours are sRGB, unlike Kd
        lines.append(_rows("v" + " %.7g" * 3 + " %.4f" * 3, table))
    names = Stems()
    used = {index: names.claim(plain_word(sculpt.materials.plain(index).name)) for index in used_materials(sculpt)}
    corner, indices = " %d", [sculpt.origins[sculpt.faces]]
    if sculpt.uvs:
        uvs, uv_faces = baked_uvs(sculpt, {index: main_mapping(sculpt, index) for index in used}, tiled=True)
        lines.append(_rows("vt %.6f %.6f", uvs))
        corner += "/%d"
        indices.append(uv_faces)
    if sculpt.normals is not None:
        lines.append(_rows("vn" + " %.4f" * 3, sculpt.normals))
        corner += "/%d" if sculpt.uvs else "//%d"
        indices.append(sculpt.faces)
    corners = np.stack(indices, axis=-1) + 1
    for start, stop, material in sculpt.patches:
        lines.append(f"usemtl {used[material]}\ns {int(sculpt.normals is not None)}\n")
        lines.append(_rows("f" + corner * 3, corners[start:stop].reshape(stop - start, -1)))
    files = mtl_files(sculpt, used, stem) | {f"{stem}.obj": "".join(lines).encode()}
    header = {"format": "beastwright.weights", "version": 1, **cargo.record.with_companions(files, stem).to_fields()}
    return files | {f"{stem}.weights.json": sealed(json.dumps(header | _rig(cargo), separators=(",", ":")).encode())}


def _rows(form: str, values: NDArray[Any]) -> str:
    text = io.StringIO()
    np.savetxt(text, values, fmt=form)
    return text.getvalue()


def _rig(cargo: Cargo) -> dict[str, Any]:
    document = {"creature": cargo.source} if cargo.source else {}
    if cargo.rigging is None:
        return document
    (skeleton, weights, _), own = cargo.rigging, cargo.sculpt.own_count
    amounts = weights.amounts[:own].round(6)
    amounts[:, 0] = (1 - amounts[:, 1:].sum(axis=1)).round(6)
    return document | {
        "joints": [
            {
                "name": name,
                "parent": int(parent),
                "position": bind[:3, 3].tolist(),
                "axes": bind[:3, :3].T.tolist(),
            }
            for name, parent, bind in zip(skeleton.names, skeleton.parents, skeleton.bind.round(7), strict=True)
        ],
        "vertex_joints": weights.joints[:own].tolist(),
        "vertex_weights": amounts.tolist(),
    }
