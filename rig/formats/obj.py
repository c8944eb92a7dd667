"""Writes Wavefront OBJ, with its materials and a JSON file for the rig that OBJ cannot hold."""

import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import to_srgb
from beastwright.core.files import Stems
from beastwright.core.sculpt.sculpt import Sculpt
from beastwright.rig.formats.cargo import Cargo
from beastwright.rig.formats.destination import plain_word
from beastwright.rig.formats.record import sealed
from beastwright.rig.importing.pictures import as_png, opened


def obj_files(cargo: Cargo, stem: str) -> dict[str, bytes]:
    sculpt, own = cargo.sculpt, cargo.sculpt.own_count
    lines = [f"mtllib {stem}.mtl\no {plain_word(cargo.name)}\n"]
    if sculpt.colours is None:
        lines.append(_rows("v" + " %.7g" * 3, sculpt.positions[:own]))
    else:
        table = np.hstack([sculpt.positions, to_srgb(sculpt.colours[:, :3])])[:own]
        lines.append(_rows("v" + " %.7g" * 3 + " %.4f" * 3, table))
    if sculpt.normals is not None:
        lines.append(_rows("vn" + " %.4f" * 3, sculpt.normals))
    if sculpt.uvs:
        lines.append(_rows("vt %.6f %.6f", sculpt.uvs[0] * (1, -1) + (0, 1)))
    corner = (" %d/" + "%d" * bool(sculpt.uvs) + "/%d" * (sculpt.normals is not None)).rstrip("/")
    corners = np.stack([sculpt.origins[sculpt.faces], *[sculpt.faces] * (corner.count("%") - 1)], axis=-1) + 1
    names = Stems()
    used = {
        material: names.claim(plain_word(sculpt.materials.plain(material).name))
        for material in dict.fromkeys(patch.material for patch in sculpt.patches)
    }
    for start, stop, material in sculpt.patches:
        lines.append(f"usemtl {used[material]}\ns {int(sculpt.normals is not None)}\n")
        lines.append(_rows("f" + corner * 3, corners[start:stop].reshape(stop - start, -1)))
    files = _material_files(sculpt, used, stem) | {f"{stem}.obj": "".join(lines).encode()}
    header = {"format": "beastwright.weights", "version": 1, **cargo.record.with_companions(files, stem).to_fields()}
    return files | {f"{stem}.weights.json": sealed(json.dumps(header | _rig(cargo), separators=(",", ":")).encode())}


def _rows(form: str, values: NDArray[Any]) -> str:
    text = io.StringIO()
    np.savetxt(text, values, fmt=form)
    return text.getvalue()


def _material_files(sculpt: Sculpt, used: dict[int | None, str], stem: str) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    lines = []
    for index, name in used.items():
        material = sculpt.materials.plain(index)
        colour = np.array(material.colour[:3])
        if sculpt.colours is not None and material.colour_map is None:  # for programs that ignore vertex colours
            colour = to_srgb(np.median(sculpt.colours[:, :3], axis=0))
        shine = 1000 * (1 - material.roughness) ** 2  # the inverse of how Blender reads it
        lines += [f"newmtl {name}", "Kd {:.4f} {:.4f} {:.4f}".format(*colour), "Ks 0.5 0.5 0.5", f"Ns {shine:.0f}"]
        lines += [f"d {material.colour[3]:.4f}", "illum 2"]
        lines += [f"Pm {material.metal:.4f}"] * bool(material.metal and material.roughness_map is None)
        maps = {"map_Kd": material.colour_map, "map_Pr": material.roughness_map, "map_Bump": material.normal_map}
        for key, number in maps.items():
            if number is not None:
                picture = sculpt.materials.pictures[number]
                if key == "map_Pr" and (image := opened(picture.data)):
                    picture = as_png("", image.convert("RGB").getchannel("G"))
                file = stem + f".{number}" * bool(number) + ".roughness" * (key == "map_Pr") + picture.suffix
                files[file] = picture.data
                lines.append(f"{key} {file}")
    return files | {f"{stem}.mtl": "".join(f"{line}\n" for line in lines).encode()}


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
