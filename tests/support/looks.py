"""Measures what an exported GLB looks like, with no code from Beastwright, and compares that with a pinned look.

Nothing here depends on how a surface is divided into meshes or triangles, on whether its colour is in its vertices or
in a texture, or on where each spot of a pattern falls.
"""

import io
import json
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.ndimage import binary_erosion, label
from scipy.spatial.transform import Rotation

PIXELS = 256
SIDE, TOP = (2, 1, 0), (2, 0, 1)  # the axes that run across a view, up it, and toward the eye

JOINT_TOLERANCE = 0.02  # shares of the creature's size
POSED_TOLERANCE = 0.03
EXTENT_TOLERANCE = 0.03
LEAST_OVERLAP = 0.9
TINT_TOLERANCE = 0.015  # OKLab's a and b over its lightness, which shade does not change
DARKEST, LIGHTEST = 0.92, 1.25  # against the pinned lightness, which has occlusion baked into it
EDGE_RATIO, EDGE_SLACK = 1.7, 0.04

_PERCENTILES = np.arange(5, 100, 10)
_HUES = np.exp(1j * np.radians([0, 45, 90, 135]))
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


def colour_spread(views):
    """Percentiles of the visible lightness, and of the tint along each of four hues."""
    lightness, a, b = np.concatenate([view.colours[view.silhouette] for view in views]).T
    tints = (a + 1j * b) / np.maximum(lightness, 0.05)
    return np.percentile([lightness, *(tints * _HUES.conj()[:, None]).real], _PERCENTILES, axis=1).T


def edge_density(views, genes):
    """The share of the visible surface where colour jumps by about as much as the markings differ from the coat."""
    main, marking = (
        (genes[f"coat.{name}.lightness"], genes[f"coat.{name}.chroma"] * np.exp(1j * genes[f"coat.{name}.hue"]))
        for name in ("main", "marking")
    )
    least = max(0.35 * np.linalg.norm(np.subtract(main, marking)), 0.06)
    jumps = []
    for view in views:
        for depth, colours in ((view.depth, view.colours), (view.depth.T, view.colours.swapaxes(0, 1))):
            both = np.isfinite(depth[2:]) & np.isfinite(depth[:-2])
            joined = np.abs(depth[2:][both] - depth[:-2][both]) < 3
            jumps.append(np.linalg.norm(colours[2:][both] - colours[:-2][both], axis=1)[joined] > least)
    return float(np.concatenate(jumps).mean())


def pattern_shape(views):
    """Four numbers, on about one scale, that tell kinds of pattern apart on a white coat with black markings.

    They are the share that is inked, the length of the outlines, how much those run across the body and not along it,
    and the number of separate marks.
    """
    area = inked = across = along = marks = 0
    for view in views:
        flank = binary_erosion(view.silhouette, iterations=4)
        ink = flank & (view.colours[..., 0] < 0.5)
        area, inked = area + flank.sum(), inked + ink.sum()
        across += ((ink[:, 1:] != ink[:, :-1]) & flank[:, 1:] & flank[:, :-1]).sum()
        along += ((ink[1:] != ink[:-1]) & flank[1:] & flank[:-1]).sum()
        marks += (np.bincount(label(ink)[0].ravel())[1:] > 4).sum()
    outline = across + along
    return [
        float(4 * inked / area),
        float(2 * np.log(outline / area + 0.02)),
        float(3 * (across - along) / (outline + 0.02 * area)),
        float(np.log(marks + 5)),
    ]


def measure(export, genes, moments=(), bounds=None):
    """A look. `moments` are clips' names with times in seconds, and `bounds` are those of the look to compare with."""
    own = np.array([export.positions.min(axis=0), export.positions.max(axis=0)])
    digits = 4 - int(np.log10(np.ptp(own, axis=0).max()) + 1)
    own = own.round(digits)
    views = [draw(export.primitives, own if bounds is None else bounds, axes) for axes in (SIDE, TOP)]

    def joints(*moment):
        return {name: (place.round(digits) + 0.0).tolist() for name, place in export.joints(*moment).items()}

    return {
        "bounds": own.tolist(),
        "joints": joints(),
        "moments": [{"clip": clip, "seconds": seconds, "joints": joints(clip, seconds)} for clip, seconds in moments],
        "silhouettes": np.array([view.silhouette for view in views]),
        "colours": colour_spread(views).round(4).tolist(),
        "edges": round(edge_density(views, genes), 4),
        "pattern": np.round(pattern_shape(views), 3).tolist(),
    }


def save_look(look, stem):
    """As `stem.json`, and the silhouettes as `stem.png`."""
    numbers = {key: value for key, value in look.items() if key != "silhouettes"}
    Path(f"{stem}.json").write_text(json.dumps(numbers, separators=(",", ":")) + "\n")
    Image.fromarray(np.concatenate(look["silhouettes"])[::-1]).save(f"{stem}.png", optimize=True)


def load_look(stem):
    silhouettes = np.asarray(Image.open(f"{stem}.png"))[::-1].reshape(2, PIXELS, PIXELS)
    return json.loads(Path(f"{stem}.json").read_text()) | {"silhouettes": silhouettes}


def differences(pinned, look):
    """What has changed by too much, by subject. It is empty for the same creature."""
    found, extents = {}, np.ptp(pinned["bounds"], axis=0)
    size = extents.max()

    def astray(old, new, tolerance):
        return [
            name for name in old if name in new and np.linalg.norm(np.subtract(old[name], new[name])) > tolerance * size
        ]

    if missing := [name for name in pinned["joints"] if name not in look["joints"]]:
        found["joint names"] = missing
    if moved := astray(pinned["joints"], look["joints"], JOINT_TOLERANCE):
        found["rest positions"] = moved
    for old, new in zip(pinned["moments"], look["moments"], strict=True):
        if moved := astray(old["joints"], new["joints"], POSED_TOLERANCE):
            found[f"{old['clip']} at {old['seconds']} s"] = moved
    if np.abs(np.ptp(look["bounds"], axis=0) - extents).max() > EXTENT_TOLERANCE * size:
        found["size"] = pinned["bounds"], look["bounds"]
    for name, old, new in zip(("side", "top"), pinned["silhouettes"], look["silhouettes"], strict=True):
        if (overlap := (old & new).sum() / (old | new).sum()) < LEAST_OVERLAP:
            found[f"{name} silhouette"] = overlap

    # Each percentile may lie anywhere between its pinned neighbours, so a colour may cover a tenth more or less.
    old, new = np.array(pinned["colours"]), np.array(look["colours"])[:, 1:-1]
    least, most = old[:, :-2], old[:, 2:]
    if (new[0] < DARKEST * least[0]).any() or (new[0] > LIGHTEST * most[0]).any():
        found["lightness"] = pinned["colours"][0], look["colours"][0]
    if (excess := np.maximum(least - new, new - most)[1:].max()) > TINT_TOLERANCE:
        found["hue"] = excess
    fewer, more = sorted([pinned["edges"], look["edges"]])
    if more > EDGE_RATIO * fewer + EDGE_SLACK:
        found["markings"] = pinned["edges"], look["edges"]
    return found
