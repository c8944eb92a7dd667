"""Writes glTF 2.0, as one binary or one text file."""

import base64
import json
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.animation import FRAME_RATE
from beastwright.core.creature import Creature
from beastwright.core.vectors import Floats, dot
from beastwright.rig.figure import Figure
from beastwright.rig.formats.texture import Texture
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.takes import Take

_COMPONENTS = {"u1": 5121, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963


def glb_bytes(creature: Creature, figure: Figure, texture: Texture | None, takes: Iterable[Take]) -> bytes:
    document, blob = _document(creature, figure, texture, takes)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def gltf_bytes(creature: Creature, figure: Figure, texture: Texture | None, takes: Iterable[Take]) -> bytes:
    """The buffer is embedded, so the file stands alone."""
    document, blob = _document(creature, figure, texture, takes)
    document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(blob).decode()
    return json.dumps(document, indent=1).encode()


class _Buffer:
    def __init__(self) -> None:
        self.blob = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def view(self, data: bytes, target: int | None = None) -> int:
        self.views.append({"buffer": 0, "byteOffset": len(self.blob), "byteLength": len(data)})
        if target:
            self.views[-1]["target"] = target
        self.blob += data + bytes(-len(data) % 4)
        return len(self.views) - 1

    def add(self, values: NDArray[Any], component: str, target: int | None = _VERTICES, bounded: bool = False) -> int:
        rows = values.reshape(len(values), -1).astype("<" + component)
        accessor = {
            "bufferView": self.view(rows.tobytes(), target),
            "componentType": _COMPONENTS[component],
            "count": len(rows),
            "type": _TYPES[rows.shape[1]],
        }
        if bounded:
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        self.accessors.append(accessor)
        return len(self.accessors) - 1


def _document(
    creature: Creature, figure: Figure, texture: Texture | None, takes: Iterable[Take]
) -> tuple[dict[str, Any], bytes]:
    mesh, skeleton, buffer = figure.mesh, figure.skeleton, _Buffer()
    joints = len(skeleton.names)
    rows, faces = (texture.sources, texture.faces) if texture else (np.arange(len(mesh.positions)), mesh.faces)
    attributes = {
        "POSITION": buffer.add(mesh.positions[rows], "f4", bounded=True),
        "NORMAL": buffer.add(mesh.normals[rows], "f4"),
        "JOINTS_0": buffer.add(figure.weights.joints[rows], "u1" if joints <= 256 else "u2"),
        "WEIGHTS_0": buffer.add(_summing_to_one(figure.weights.amounts[rows]), "f4"),
    }
    surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": figure.body.coat.roughness}
    pictures = {}
    if texture:  # glTF multiplies vertex colours into the texture, so it is one or the other
        attributes["TEXCOORD_0"] = buffer.add(texture.uvs, "f4")
        surface["baseColorTexture"] = {"index": 0}
        image = {"name": creature.name, "mimeType": "image/png", "bufferView": buffer.view(texture.png)}
        pictures = {"images": [image], "textures": [{"source": 0}]}
    else:
        attributes["COLOR_0"] = buffer.add(mesh.colours[rows], "f4")
    indices = buffer.add(faces.ravel(), "u2" if len(rows) < 2**16 - 1 else "u4", _INDICES)
    inverse_bind = skeleton.inverse_bind.copy()
    inverse_bind[:, 3] = (0, 0, 0, 1)
    matrices = buffer.add(inverse_bind.swapaxes(1, 2), "f4", None)
    animations = [_animation(take, skeleton, buffer) for take in takes]
    document = {
        "asset": {"version": "2.0", "generator": "Beastwright"},
        "scene": 0,
        "scenes": [{"nodes": [0, joints]}],
        # No joint's name ends in _mesh, so this name is unique whatever the creature is called.
        "nodes": [*_joint_nodes(skeleton), {"name": f"{creature.name}_mesh", "mesh": 0, "skin": 0}],
        "skins": [
            {
                "name": creature.name,
                "joints": list(range(joints)),
                "skeleton": 0,
                "inverseBindMatrices": matrices,
            }
        ],
        "meshes": [
            {
                "name": creature.name,
                "primitives": [{"attributes": attributes, "indices": indices, "material": 0}],
            }
        ],
        "materials": [{"name": f"{creature.name}_coat", "pbrMetallicRoughness": surface}],
        **pictures,
        **({"animations": animations} if animations else {}),
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.blob)}],
        "extras": {"beastwright": creature.to_document()},
    }
    return document, bytes(buffer.blob)


def _animation(take: Take, skeleton: Skeleton, buffer: _Buffer) -> dict[str, Any]:
    """Every bone is keyed, so that no clip inherits the pose of the one before. Only the root and the pelvis travel."""
    rotations, translations = skeleton.local(take.posture)
    steps = dot(rotations, np.concatenate([skeleton.rotations[None], rotations[:-1]]))
    rotations *= np.cumprod(np.where(steps < 0, -1, 1), axis=0)[..., None]
    times = np.arange(len(rotations)) / FRAME_RATE
    every, ends = (buffer.add(keys, "f4", None, bounded=True) for keys in (times, times[[0, -1]]))
    bones = [0, *(joint for joints in skeleton.chains.values() for joint in joints[:-1])]
    tracks = [*((joint, "translation", translations) for joint in (0, 1)), *((j, "rotation", rotations) for j in bones)]
    samplers: list[dict[str, int]] = []
    channels = []
    for joint, path, values in tracks:
        still = np.ptp(values[:, joint], axis=0).max() < 1e-7
        output = buffer.add(values[[0, 0], joint] if still else values[:, joint], "f4", None)
        channels.append({"sampler": len(samplers), "target": {"node": joint, "path": path}})
        samplers.append({"input": ends if still else every, "output": output})
    return {"name": take.name, "samplers": samplers, "channels": channels}


def _joint_nodes(skeleton: Skeleton) -> list[dict[str, Any]]:
    nodes: list[dict[str, Any]] = [{"name": name} for name in skeleton.names]
    for joint in range(1, len(nodes)):
        nodes[joint]["translation"] = skeleton.translations[joint].round(9).tolist()
        nodes[joint]["rotation"] = skeleton.rotations[joint].round(9).tolist()
        nodes[skeleton.parents[joint]].setdefault("children", []).append(joint)
    return nodes


def _summing_to_one(amounts: Floats) -> Floats:
    """Rounded to single precision first, with the strongest taking up the difference."""
    rounded = amounts.astype(np.float32)
    rounded[:, 0] = 1 - rounded[:, 1:].sum(axis=1, dtype=float)
    return rounded
