"""Reads an exported GLB and draws unlit views of it, with no code from Beastwright."""

import io
import json
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

PIXELS = 256
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_RGB_TO_CONES = np.array([[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]])
_CONES_TO_LAB = np.array([[0.21045, 0.79362, -0.00407], [1.97800, -2.42859, 0.45059], [0.02590, 0.78277, -0.80867]])


class Primitive(NamedTuple):
    positions: np.ndarray
    faces: np.ndarray
    colours: np.ndarray
    """Linear RGB at each vertex, times the material's factor."""
    uvs: np.ndarray | None
    texture: np.ndarray | None
    """8-bit sRGB."""


class Export:
    """A GLB whose meshes are skinned, so that their vertices are in the world's space."""

    def __init__(self, path):
        raw = Path(path).read_bytes()
        (length,) = struct.unpack_from("<I", raw, 12)
        self.json, self._blob = json.loads(raw[20 : 20 + length]), raw[28 + length :]
        nodes = self.json["nodes"]
        self._skin = self.json["skins"][0]
        self._parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}
        meshes = [self.json["meshes"][node["mesh"]] for node in nodes if "mesh" in node]
        self._primitives = [primitive for mesh in meshes for primitive in mesh["primitives"]]
        self.joint_names = [nodes[joint]["name"] for joint in self._skin["joints"]]
        self._pictures = {}
        self.primitives = [self._read(primitive) for primitive in self._primitives]

    @property
    def positions(self):
        return np.concatenate([primitive.positions for primitive in self.primitives])

    def joints(self, clip=None, seconds=0.0):
        """Each joint's position by name, at rest or at one moment of a clip."""
        return dict(zip(self.joint_names, self._matrices(clip, seconds)[:, :3, 3], strict=True))

    def weights(self):
        """(vertices, joints)"""
        joints, amounts = (
            np.concatenate([self._accessor(primitive["attributes"][name]) for primitive in self._primitives])
            for name in ("JOINTS_0", "WEIGHTS_0")
        )
        table = np.zeros((len(joints), len(self.joint_names)))
        np.add.at(table, (np.arange(len(joints))[:, None], joints), amounts)
        return table

    def skinned(self, clip, seconds):
        inverse_bind = self._accessor(self._skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        moves = np.einsum("vj,jab->vab", self.weights(), self._matrices(clip, seconds) @ inverse_bind)
        return np.einsum("vab,vb->va", moves[:, :3, :3], self.positions) + moves[:, :3, 3]

    def _matrices(self, clip, seconds):
        nodes = [dict(node) for node in self.json["nodes"]]
        if clip is not None:
            (animation,) = [each for each in self.json["animations"] if each["name"] == clip]
            for channel in animation["channels"]:
                sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
                if target["path"] != "weights":
                    times, values = self._accessor(sampler["input"])[:, 0], self._accessor(sampler["output"])
                    nodes[target["node"]][target["path"]] = [np.interp(seconds, times, row) for row in values.T]
        local = np.tile(np.eye(4), (len(nodes), 1, 1))
        local[:, :3, :3] = Rotation.from_quat([node.get("rotation", (0, 0, 0, 1)) for node in nodes]).as_matrix()
        local[:, :3, :3] *= np.array([node.get("scale", (1, 1, 1)) for node in nodes])[:, None]
        local[:, :3, 3] = [node.get("translation", (0, 0, 0)) for node in nodes]

        def world(index):
            return world(self._parents[index]) @ local[index] if index in self._parents else local[index]

        return np.array([world(joint) for joint in self._skin["joints"]])

    def _read(self, primitive):
        attributes = primitive["attributes"]
        positions = self._accessor(attributes["POSITION"]).astype(float)
        material = self.json["materials"][primitive["material"]].get("pbrMetallicRoughness", {})
        colours = np.tile(material.get("baseColorFactor", (1.0, 1.0, 1.0))[:3], (len(positions), 1))
        if "COLOR_0" in attributes:
            colours = colours * self._accessor(attributes["COLOR_0"])[:, :3]
        uvs = texture = None
        if used := material.get("baseColorTexture"):
            uvs = self._accessor(attributes[f"TEXCOORD_{used.get('texCoord', 0)}"])
            texture = self._picture(self.json["textures"][used["index"]]["source"])
        faces = self._accessor(primitive["indices"]).astype(int).reshape(-1, 3)
        return Primitive(positions, faces, colours, uvs, texture)

    def _picture(self, index):
        if index not in self._pictures:
            view = self.json["bufferViews"][self.json["images"][index]["bufferView"]]
            data = self._blob[view.get("byteOffset", 0) :][: view["byteLength"]]
            self._pictures[index] = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
        return self._pictures[index]

    def _accessor(self, index):
        accessor = self.json["accessors"][index]
        view, kind = self.json["bufferViews"][accessor["bufferView"]], np.dtype(_COMPONENTS[accessor["componentType"]])
        width, start = _WIDTHS[accessor["type"]], view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", width * kind.itemsize), kind.itemsize
        values = np.ndarray((accessor["count"], width), kind, self._blob, start, strides)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values


class View(NamedTuple):
    """A picture with no perspective and no lighting. Row 0 is the lowest."""

    depth: np.ndarray
    """In pixels toward the eye, and minus infinity beside the creature."""
    colours: np.ndarray
    """OKLab."""

    @property
    def silhouette(self):
        return np.isfinite(self.depth)


def draw(primitives, bounds, axes):
    """The picture is a square a fifth wider than the longest side of `bounds`, which are two corners in metres."""
    low, high = np.array(bounds)
    scale = PIXELS / (1.2 * (high - low).max())
    depth, rgb = np.full(PIXELS**2, -np.inf), np.zeros((PIXELS**2, 3))
    for primitive in primitives:
        points = ((primitive.positions - (low + high) / 2) * scale + PIXELS / 2 - 0.37)[:, axes]
        pixels, corners, shares = _fragments(points, primitive.faces)
        depths = (points[corners, 2] * shares).sum(axis=1)
        np.maximum.at(depth, pixels, depths)
        seen = depths == depth[pixels]
        rgb[pixels[seen]] = _colours_at(primitive, corners[seen], shares[seen])
    colours = np.cbrt(rgb @ _RGB_TO_CONES.T) @ _CONES_TO_LAB.T
    return View(depth.reshape(PIXELS, PIXELS), colours.reshape(PIXELS, PIXELS, 3))


def _fragments(points, faces):
    """For each pixel centre in each triangle: the pixel's number, the triangle's vertices, and their shares of it."""
    flat = points[:, :2][faces.T]
    first = np.ceil(flat.min(axis=0)).clip(0, PIXELS).astype(int)
    sides = np.ceil(flat.max(axis=0)).clip(0, PIXELS).astype(int) - first
    counts = sides[:, 0] * sides[:, 1]
    face = np.repeat(np.arange(len(faces)), counts)
    rows, columns = np.divmod(np.arange(len(face)) - (np.cumsum(counts) - counts)[face], sides[face, 0])
    x, y = first[face, 0] + columns, first[face, 1] + rows
    across, up = flat[:, face, 0] - x, flat[:, face, 1] - y
    areas = across[[1, 2, 0]] * up[[2, 0, 1]] - across[[2, 0, 1]] * up[[1, 2, 0]]
    total = areas.sum(axis=0)
    inside = (areas * total >= 0).all(axis=0) & (total != 0)
    return (y * PIXELS + x)[inside], faces[face[inside]], (areas[:, inside] / total[inside]).T


def _colours_at(primitive, corners, shares):
    colours = np.einsum("pc,pck->pk", shares, primitive.colours[corners])
    if primitive.texture is None:
        return colours
    height, width, _ = primitive.texture.shape
    u, v = np.einsum("pc,pck->kp", shares, primitive.uvs[corners])
    srgb = primitive.texture[(v * height).astype(int) % height, (u * width).astype(int) % width] / 255
    return colours * np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
