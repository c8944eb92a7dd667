"""Builds a glTF document and its buffer from meshes, skins and animations."""

import base64
import json
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core import soa
from beastwright.core.animation import FRAME_RATE
from beastwright.core.mesh_asset.materials import CLAY, matt
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.animation.clip_library import Obstacles
from beastwright.rig.exporters.export_data import NamedMesh, SkinData
from beastwright.rig.exporters.obstacle_mesh import obstacle_mesh
from beastwright.rig.importers.embedded_creature import GENERATOR
from beastwright.rig.importers.gltf_format import ACCESSOR_WIDTHS, COMPONENT_TYPES
from beastwright.rig.importers.gltf_polygons import polygon_fields
from beastwright.rig.motion.clip_events import ClipEvent
from beastwright.rig.skeleton import Skeleton

_COMPONENTS = {dtype: code for code, dtype in COMPONENT_TYPES.items()}
_TYPES = {width: name for name, width in ACCESSOR_WIDTHS.items()}
_VERTICES, _INDICES = 34962, 34963
_SHORT = 32767
_MOST_SPARSE = 0.75  # With indices for more than this fraction of the vertices, a sparse accessor may be the larger.


class GltfWriter:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.roots: list[int] = []
        self._other_scenes: list[dict[str, Any]] = []
        self.asset: dict[str, Any] = {"version": "2.0", "generator": GENERATOR}
        self.extras: dict[str, Any] = {}
        self.short_rotations = False
        """Keys of rotations are 16-bit integers, which are exact to 0.004 degrees."""
        self._blob: list[bytes] = []
        self.size = 0
        """The buffer has so many bytes."""
        self._keys: dict[tuple[bytes, int, bool], int] = {}

    def add(self, kind: str, item: Mapping[str, Any]) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def glb(self) -> bytes:
        return b"".join(self.glb_pieces())

    def glb_pieces(self) -> list[bytes]:
        """The first holds the headers and the JSON."""
        text = json.dumps(self._document(), separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        json_header = struct.pack("<I4s", len(text), b"JSON")
        bin_header = struct.pack("<I4s", self.size, b"BIN\0")
        chunks = json_header + text + bin_header
        return [struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + self.size) + chunks, *self._blob]

    def gltf(self) -> bytes:
        """The buffer is embedded, so the file stands alone."""
        document, blob = self._document(), b"".join(self._blob)
        document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(blob).decode()
        return json.dumps(document, indent=1).encode()

    def add_mesh(self, name: str, asset: MeshAsset, skin_data: SkinData | None = None) -> int:
        return self.add_meshes([NamedMesh(name, asset, skin_data)])[0]

    def add_meshes(self, meshes: Sequence[NamedMesh]) -> list[int]:
        """They share the first one's materials. Only a file's first may have textures, which are known by number."""
        asset = meshes[0].asset
        materials, first = asset.materials, len(self.lists["materials"])
        clay = matt("clay", CLAY if asset.colours is None else (1,) * 3)  # with no material, glTF draws metal
        self.lists["materials"] += materials.each
        if any(submesh.material is None for mesh in meshes for submesh in mesh.asset.submeshes):
            self.add("materials", clay)
        self.lists["textures"] += materials.textures
        self.lists["samplers"] += materials.samplers
        numbers = [self._mesh(*mesh, first) for mesh in meshes]
        for picture in materials.pictures:
            view = self._view(picture.data)
            self.add("images", {"name": picture.name, "mimeType": f"image/{picture.kind}", "bufferView": view})
        return numbers

    def add_skin(self, name: str, skeleton: Skeleton, prefix: str = "") -> int:
        """The joints become the next nodes, in the bind pose."""
        first = len(self.lists["nodes"])
        nodes: list[dict[str, Any]] = [{"name": prefix + joint} for joint in skeleton.names]
        translations, rotations = skeleton.translations.round(9).tolist(), skeleton.rotations.round(9).tolist()
        for joint in range(1, len(nodes)):
            nodes[joint] |= {"translation": translations[joint], "rotation": rotations[joint]}
            nodes[skeleton.parents[joint]].setdefault("children", []).append(first + joint)
        self.lists["nodes"] += nodes
        inverse_bind = skeleton.inverse_bind.copy()
        inverse_bind[:, 3] = (0, 0, 0, 1)
        matrices, joints = self._accessor(inverse_bind.swapaxes(1, 2), "f4"), list(range(first, first + len(nodes)))
        return self.add("skins", {"name": name, "joints": joints, "skeleton": first, "inverseBindMatrices": matrices})

    def add_animation(
        self, name: str, keyed: Sequence[tuple[int, Skeleton, Floats, Floats]], events: Sequence[ClipEvent] = ()
    ) -> None:
        """Each item of `keyed` holds a skeleton's first node, the skeleton, and the result of `SkinData.keys`.

        Every bone is keyed, so that no clip inherits the pose of the one before. Only the root and the pelvis travel.
        """
        times = np.arange(len(keyed[0][2])) / FRAME_RATE
        every, ends = (self._key_accessor(keys, bounded=True) for keys in (times, times[[0, -1]]))
        animation: dict[str, Any] = {"name": name, "samplers": [], "channels": []}
        for first, skeleton, rotations, translations in keyed:
            bones = [0, *(joint for joints in skeleton.chains.values() for joint in joints[:-1])]
            tracks = [*((j, "translation", translations) for j in (0, 1)), *((j, "rotation", rotations) for j in bones)]
            for joint, path, values in tracks:
                short = self.short_rotations and path == "rotation"
                constant = np.ptp(values[:, joint], axis=0).max() < (1 / _SHORT if short else 1e-7)
                keys = values[[0, 0], joint].round(7) + 0.0 if constant else values[:, joint]
                self._add_channel(animation, first + joint, path, ends if constant else every, keys)
        if events:
            listed = [{"time": event.seconds, "name": event.name, "joint": event.joint} for event in events]
            animation["extras"] = {"events": listed}
        self.add("animations", animation)

    def add_morph_weights(self, nodes: Sequence[int], weights: Floats) -> None:
        """Key the weights (frames, targets) of these nodes' meshes in the last animation."""
        frames = np.arange(len(weights)) if np.ptp(weights, axis=0).any() else np.array([0, len(weights) - 1])
        times = self._key_accessor(frames / FRAME_RATE, bounded=True)
        for node in nodes:
            self._add_channel(self.lists["animations"][-1], node, "weights", times, weights[frames].ravel())

    def add_obstacles(self, obstacles: Mapping[int, Obstacles]) -> None:
        """`obstacles` is keyed by animation. Call this after the last animation has been added.

        glTF cannot hide a node, so unless all the clips share them, each clip's are in a scene of their own.
        """
        animations, first = self.lists["animations"], next(iter(obstacles.values()))
        alike = all(np.array_equal(each.boxes, first.boxes) for each in obstacles.values())
        shared = alike and len(obstacles) == len(animations)
        for group in [list(obstacles)] if shared else [[index] for index in obstacles]:
            name = f"{animations[group[0]]['name']}_obstacles"
            mesh = self.add_mesh(name, obstacle_mesh(obstacles[group[0]].boxes))
            node = self.add("nodes", {"name": name, "mesh": mesh, "extras": {"beastwright": "obstacles"}})
            if shared:
                self.roots.append(node)
            else:
                self._other_scenes.append({"name": name, "nodes": [node]})
            if any(obstacles[index].shifts.any() for index in group):
                for index in group:
                    times = self._accessor(np.arange(len(obstacles[index].shifts)) / FRAME_RATE, "f4", bounded=True)
                    self._add_channel(animations[index], node, "translation", times, obstacles[index].shifts)

    def _mesh(self, name: str, asset: MeshAsset, skin_data: SkinData | None, first_material: int) -> int:
        fields: dict[str, Any] = {"name": name, "primitives": self._primitives(asset, skin_data, first_material)}
        if asset.morphs:
            fields["weights"] = [morph.weight for morph in asset.morphs]
            fields["extras"] = {"targetNames": [morph.name for morph in asset.morphs]}
        if polygons := polygon_fields(asset):
            fields.setdefault("extras", {})["beastwright"] = polygons
        return self.add("meshes", fields)

    def _add_channel(self, animation: dict[str, Any], node: int, path: str, times: int, values: Floats) -> None:
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": path}})
        output = self._key_accessor(values, short=self.short_rotations and path == "rotation")
        animation["samplers"].append({"input": times, "output": output})

    def _key_accessor(self, keys: Floats, bounded: bool = False, short: bool = False) -> int:
        """Tracks that have the same keys share one accessor, as a joint that rests through several clips does."""
        component, keys = ("i2", (keys * _SHORT).round()) if short else ("f4", keys)
        known = keys.astype(component).tobytes(), len(keys), bounded
        if known not in self._keys:
            self._keys[known] = self._accessor(keys, component, bounded=bounded)
            self.lists["accessors"][-1] |= {"normalized": True} if short else {}
        return self._keys[known]

    def _document(self) -> dict[str, Any]:
        used = {name for kind in ("materials", "samplers") for item in self.lists[kind] for name in _extensions(item)}
        scenes = [{"nodes": self.roots}, *self._other_scenes]
        parts = {"extensionsUsed": sorted(used), "scenes": scenes, **self.lists, "extras": self.extras}
        return {
            "asset": self.asset,
            "scene": 0,
            **{key: items for key, items in parts.items() if items},
            "buffers": [{"byteLength": self.size}],
        }

    def _view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.size, "byteLength": len(data)}
        self._blob += data, bytes(padding := -len(data) % 4)
        self.size += len(data) + padding
        return self.add("bufferViews", view | {"target": target} if target else view)

    def _accessor(self, values: NDArray[Any], component: str, target: int | None = None, bounded: bool = False) -> int:
        rows = values.reshape(len(values), -1).astype("<" + component)
        accessor = {
            "bufferView": self._view(rows.tobytes(), target),
            "componentType": _COMPONENTS[component],
            "count": len(rows),
            "type": _TYPES[rows.shape[1]],
        }
        if bounded:
            low, high = soa.bounds(rows)
            accessor |= {"min": low.tolist(), "max": high.tolist()}
        return self.add("accessors", accessor)

    def _offsets(self, count: int, vertices: Ints, offsets: Floats) -> int:
        """Adds an accessor for `count` vertices, which is sparse unless most of them have an offset."""
        moved, index = np.flatnonzero(np.abs(offsets) @ np.ones(3) > 0), "u2" if count <= 2**16 else "u4"
        if len(moved) < len(vertices):
            vertices, offsets = vertices.take(moved), offsets.take(moved, axis=0)
        if len(vertices) >= _MOST_SPARSE * count:
            dense = np.zeros((count, 3))
            dense[vertices] = offsets
            return self._accessor(dense, "f4", _VERTICES, bounded=True)
        if not len(vertices):  # A sparse accessor cannot be empty.
            vertices, offsets = np.zeros(1, int), np.zeros((1, 3))
        rows = offsets.astype("<f4")
        sparse = {
            "count": len(rows),
            "indices": {
                "bufferView": self._view(vertices.astype(f"<{index}").tobytes()),
                "componentType": _COMPONENTS[index],
            },
            "values": {"bufferView": self._view(rows.tobytes())},
        }
        low, high = soa.bounds(rows)
        bounds = {"min": np.minimum(low, 0).tolist(), "max": np.maximum(high, 0).tolist()}
        accessor = {"componentType": _COMPONENTS["f4"], "count": count, "type": "VEC3", "sparse": sparse}
        return self.add("accessors", accessor | bounds)

    def _target(self, morph: Morph, count: int, with_normals: bool) -> dict[str, int]:
        target = {"POSITION": self._offsets(count, morph.vertices, morph.offsets)}
        if with_normals and morph.normal_offsets is not None:
            target["NORMAL"] = self._offsets(count, morph.vertices, morph.normal_offsets)
        return target

    def _primitives(self, asset: MeshAsset, skin_data: SkinData | None, first_material: int) -> list[dict[str, Any]]:
        """Each primitive takes its own range of the vertices if no ranges overlap. Otherwise they share them all."""
        floats = {"POSITION": asset.positions, "NORMAL": asset.normals, "TANGENT": asset.tangents}
        floats |= {"COLOR_0": asset.colours} | {f"TEXCOORD_{i}": uvs for i, uvs in enumerate(asset.uvs)}
        columns: dict[str, tuple[NDArray[Any], str]] = {
            k: (rows, "f4") for k, rows in floats.items() if rows is not None
        }
        if skin_data:
            columns["JOINTS_0"] = skin_data.weights.joints, "u1" if len(skin_data.skeleton.names) <= 256 else "u2"
            columns["WEIGHTS_0"] = skin_data.amounts, "f4"

        @cache
        def vertices(start: int, stop: int) -> dict[str, Any]:
            attributes = {
                name: self._accessor(rows[start:stop], component, _VERTICES, bounded=name == "POSITION")
                for name, (rows, component) in columns.items()
            }
            morphs = (morph.within(start, stop) for morph in asset.morphs)
            targets = [self._target(morph, stop - start, "NORMAL" in columns) for morph in morphs]
            return {"attributes": attributes} | ({"targets": targets} if targets else {})

        faces, count = [asset.faces[submesh.start : submesh.stop] for submesh in asset.submeshes], len(asset.positions)
        in_runs = all(before.max() < after.min() for before, after in pairwise(faces))
        cuts = [0, *(int(each.min()) for each in faces[1:]), count]
        runs = list(pairwise(cuts)) if in_runs else [(0, count)] * len(faces)
        return [
            {
                **vertices(start, stop),
                "indices": self._accessor(each.ravel() - start, "u2" if stop - start < 2**16 - 1 else "u4", _INDICES),
                "material": first_material
                + (len(asset.materials.each) if submesh.material is None else submesh.material),
            }
            for submesh, each, (start, stop) in zip(asset.submeshes, faces, runs, strict=True)
        ]


def _extensions(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        if isinstance(value, dict) and key != "extras":
            yield from value if key == "extensions" else ()
            yield from _extensions(value)
