"""Writes Wavefront OBJ, with its material and a JSON file for the rig that OBJ cannot hold."""

import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import to_srgb
from beastwright.core.creature import Creature
from beastwright.rig.figure import Figure
from beastwright.rig.formats.destination import plain_word
from beastwright.rig.formats.texture import Texture


def obj_files(creature: Creature, figure: Figure, texture: Texture | None, stem: str) -> dict[str, bytes]:
    """Each file's content by its suffix."""
    mesh, word = figure.mesh, plain_word(creature.name)
    lines = [f"mtllib {stem}.mtl\no {word}\n"]
    lines.append(_rows("v" + " %.7g" * 3 + " %.4f" * 3, np.hstack([mesh.positions, to_srgb(mesh.colours)])))
    lines.append(_rows("vn" + " %.4f" * 3, mesh.normals))
    if texture:
        lines.append(_rows("vt %.6f %.6f", texture.uvs * (1, -1) + (0, 1)))
    corners = np.stack([mesh.faces, texture.faces, mesh.faces] if texture else [mesh.faces, mesh.faces], axis=-1) + 1
    lines.append(f"usemtl {word}_coat\ns 1\n")
    lines.append(_rows("f" + (" %d/%d/%d" if texture else " %d//%d") * 3, corners.reshape(len(corners), -1)))

    red, green, blue = (1, 1, 1) if texture else to_srgb(mesh.colours[mesh.owners == 0].mean(axis=0))
    shine = 1000 * (1 - figure.body.coat.roughness) ** 2  # the inverse of how Blender reads it
    material = f"newmtl {word}_coat\nKd {red:.4f} {green:.4f} {blue:.4f}\nKs 0.04 0.04 0.04\nNs {shine:.0f}\nillum 2\n"
    files = {
        ".weights.json": json.dumps(_rig(creature, figure), separators=(",", ":")).encode(),
        ".mtl": (material + (f"map_Kd {stem}.png\n" if texture else "")).encode(),
    }
    if texture:
        files[".png"] = texture.png
    return {**files, ".obj": "".join(lines).encode()}


def _rows(form: str, values: NDArray[Any]) -> str:
    text = io.StringIO()
    np.savetxt(text, values, fmt=form)
    return text.getvalue()


def _rig(creature: Creature, figure: Figure) -> dict[str, Any]:
    skeleton = figure.skeleton
    amounts = figure.weights.amounts.round(6)
    amounts[:, 0] = (1 - amounts[:, 1:].sum(axis=1)).round(6)
    return {
        "format": "beastwright.weights",
        "version": 1,
        "creature": creature.to_document(),
        "joints": [
            {
                "name": name,
                "parent": int(parent),
                "position": bind[:3, 3].tolist(),
                "axes": bind[:3, :3].T.tolist(),
            }
            for name, parent, bind in zip(skeleton.names, skeleton.parents, skeleton.bind.round(7), strict=True)
        ],
        "vertex_joints": figure.weights.joints.tolist(),
        "vertex_weights": amounts.tolist(),
    }
