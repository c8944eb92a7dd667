"""Writes glTF 2.0, as one binary or one text file."""

import base64
import json
import struct
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.animation import FRAME_RATE
from beastwright.core.sculpt.materials import CLAY, matt
from beastwright.core.sculpt.sculpt import Sculpt
from beastwright.rig.formats.cargo import Cargo, Rigging
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.takes import Take

_COMPONENTS = {"u1": 5121, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963


def glb_files(cargo: Cargo, stem: str) -> dict[str, bytes]:
    document, blob = _document(cargo)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob
    return {f"{stem}.glb": struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks}


def gltf_files(cargo: Cargo, stem: str) -> dict[str, bytes]:
    """The buffer is embedded, so the file stands alone."""
    document, blob = _document(cargo)
    document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(blob).decode()
    return {f"{stem}.gltf": json.dumps(document, indent=1).encode()}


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


def _document(cargo: Cargo) -> tuple[dict[str, Any], bytes]:
    (creature, sculpt, rigging), buffer = cargo, _Buffer()
    materials = sculpt.materials
    each = [*materials.each, *[matt("clay", CLAY if sculpt.colours is None else (1,) * 3)] * _has_bare(sculpt)]
    # No joint's name ends in _mesh, so this name is unique whatever the creature is called.
    node = {"name": f"{creature.name}_mesh", "mesh": 0}
    joints = _joint_nodes(rigging.skeleton) if rigging else []
    lists = {
        "extensionsUsed": sorted({name for item in (*each, *materials.samplers) for name in _extensions(item)}),
        "scenes": [{"nodes": sorted({0, len(joints)})}],
        "nodes": [*joints, node | {"skin": 0} if rigging else node],
        "meshes": [{"name": creature.name, "primitives": _primitives(sculpt, rigging, buffer)}],
        "skins": [_skin(creature.name, rigging.skeleton, buffer)] if rigging else [],
        "materials": each,
        "textures": materials.textures,
        "samplers": materials.samplers,
        "images": [
            {"name": picture.name, "mimeType": f"image/{picture.kind}", "bufferView": buffer.view(picture.data)}
            for picture in materials.pictures
        ],
        "animations": [_animation(take, rigging, buffer) for take in rigging.takes] if rigging else [],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
    }
    document = {
        "asset": {"version": "2.0", "generator": "Beastwright"},
        "scene": 0,
        **{key: items for key, items in lists.items() if items},
        "buffers": [{"byteLength": len(buffer.blob)}],
        "extras": {"beastwright": creature.to_document()},
    }
    return document, bytes(buffer.blob)


def _has_bare(sculpt: Sculpt) -> bool:
    """With no material, glTF would draw those faces as metal."""
    return any(patch.material is None for patch in sculpt.patches)


def _extensions(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        if isinstance(value, dict) and key != "extras":
            yield from value if key == "extensions" else ()
            yield from _extensions(value)


def _primitives(sculpt: Sculpt, rigging: Rigging | None, buffer: _Buffer) -> list[dict[str, Any]]:
    """Each takes its own run of the vertices if they fall into runs, and otherwise they share them all."""
    floats = {"POSITION": sculpt.positions, "NORMAL": sculpt.normals, "TANGENT": sculpt.tangents}
    floats |= {"COLOR_0": sculpt.colours} | {f"TEXCOORD_{i}": uvs for i, uvs in enumerate(sculpt.uvs)}
    columns: dict[str, tuple[NDArray[Any], str]] = {k: (rows, "f4") for k, rows in floats.items() if rows is not None}
    if rigging:
        columns["JOINTS_0"] = rigging.weights.joints, "u1" if len(rigging.skeleton.names) <= 256 else "u2"
        columns["WEIGHTS_0"] = rigging.amounts, "f4"

    @cache
    def attributes(start: int, stop: int) -> dict[str, int]:
        return {
            name: buffer.add(rows[start:stop], component, bounded=name == "POSITION")
            for name, (rows, component) in columns.items()
        }

    faces, count = [sculpt.faces[patch.start : patch.stop] for patch in sculpt.patches], len(sculpt.positions)
    in_runs = all(before.max() < after.min() for before, after in pairwise(faces))
    cuts = [0, *(int(each.min()) for each in faces[1:]), count]
    runs = list(pairwise(cuts)) if in_runs else [(0, count)] * len(faces)
    return [
        {
            "attributes": attributes(start, stop),
            "indices": buffer.add(each.ravel() - start, "u2" if stop - start < 2**16 - 1 else "u4", _INDICES),
            "material": len(sculpt.materials.each) if patch.material is None else patch.material,
        }
        for patch, each, (start, stop) in zip(sculpt.patches, faces, runs, strict=True)
    ]


def _skin(name: str, skeleton: Skeleton, buffer: _Buffer) -> dict[str, Any]:
    inverse_bind = skeleton.inverse_bind.copy()
    inverse_bind[:, 3] = (0, 0, 0, 1)
    matrices = buffer.add(inverse_bind.swapaxes(1, 2), "f4", None)
    return {"name": name, "joints": list(range(len(skeleton.names))), "skeleton": 0, "inverseBindMatrices": matrices}


def _animation(take: Take, rigging: Rigging, buffer: _Buffer) -> dict[str, Any]:
    """Every bone is keyed, so that no clip inherits the pose of the one before. Only the root and the pelvis travel."""
    rotations, translations = rigging.keys(take)
    times = np.arange(len(rotations)) / FRAME_RATE
    every, ends = (buffer.add(keys, "f4", None, bounded=True) for keys in (times, times[[0, -1]]))
    bones = [0, *(joint for joints in rigging.skeleton.chains.values() for joint in joints[:-1])]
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
