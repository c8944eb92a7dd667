"""Other people's readers, and measures of an export that share no code with the exporter."""

import json
import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

HERE = Path(__file__).parent
TYPES = {5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
ARKIT_TYPES = "Scope Xform Mesh GeomSubset Material Shader SkelRoot Skeleton SkelAnimation BlendShape"
ARKIT_SHADERS = "UsdPreviewSurface|UsdUVTexture|UsdTransform2d|UsdPrimvarReader_"


def khronos_problems(paths):
    """Errors and warnings by file, for the files that have any."""
    command = ["node", str(HERE / "validate.js"), *map(str, paths)]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert len(report) == len(paths)
    return {name: messages for name, messages in report.items() if messages}


def three_plays(paths, clip, seconds):
    """For each GLB or FBX, its first skinned mesh's vertices at rest and at a time in a clip, as three.js has them."""
    subprocess.run(["node", str(HERE / "three_play.mjs"), clip, str(seconds), *map(str, paths)], check=True)
    return [np.fromfile(f"{path}.points", "<f4").reshape(-1, 2, 3).swapaxes(0, 1) for path in paths]


def babylon_plays(paths, clip, seconds):
    """For each GLB, its skinned vertices at rest and at a time in a clip, as Babylon.js has them."""
    subprocess.run(["node", str(HERE / "babylon_play.cjs"), clip, str(seconds), *map(str, paths)], check=True)
    return [np.fromfile(f"{path}.babylon", "<f4").reshape(-1, 2, 3).swapaxes(0, 1) for path in paths]


def ufbx_facts(path):
    """What ufbx finds in an FBX. Its binding crashes once an object is freed, so it has a process of its own."""
    done = subprocess.run([sys.executable, "-P", HERE / "ufbx_facts.py", path], capture_output=True, check=True)
    return msgspec.msgpack.decode(done.stdout)


def blender(script, *arguments):
    command = ["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python", str(script)]
    # Debian's Blender takes its libraries from the first Python on the PATH, which has to be the system's.
    path = os.pathsep.join([str(Path(shutil.which("blender")).parent), os.environ["PATH"]])
    line = [*command, "--", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, errors="replace", env=os.environ | {"PATH": path})


def run_blender(script, *arguments):
    done = blender(script, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr


class Glb:
    def __init__(self, path, mesh=0):
        """`mesh` chooses among the levels of detail."""
        raw = Path(path).read_bytes()
        (size,) = struct.unpack_from("<I", raw, 12)
        self.json, self._blob = json.loads(raw[20 : 20 + size]), raw[28 + size :]
        self.nodes, self.skin = self.json["nodes"], self.json["skins"][0]
        self.primitives = self.json["meshes"][mesh]["primitives"]
        self.primitive = self.primitives[0]
        self.joint_names = [self.nodes[joint]["name"] for joint in self.skin["joints"]]
        self.clips = {clip["name"]: clip for clip in self.json.get("animations", [])}
        self.parents = {child: i for i, node in enumerate(self.nodes) for child in node.get("children", [])}

    def _view(self, user):
        view = self.json["bufferViews"][user["bufferView"]]
        return self._blob[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]

    def picture(self, index):
        return self._view(self.json["images"][index])

    def accessor(self, index):
        data = self._view(accessor := self.json["accessors"][index])
        rows = np.frombuffer(data, TYPES[accessor["componentType"]]).reshape(accessor["count"], -1)
        return rows / np.iinfo(rows.dtype).max if accessor.get("normalized") else rows

    def attribute(self, name):
        """The values of the whole mesh. Primitives that share an accessor have its rows once."""
        return np.concatenate([self.accessor(index) for index in self._blocks(name)])

    def _blocks(self, name):
        return list(dict.fromkeys(primitive["attributes"][name] for primitive in self.primitives))

    @property
    def faces(self):
        """The triangles of all of the primitives, as rows of `attribute`."""
        return self.faces_of(self.primitives)

    def material_of(self, primitive):
        return self.json["materials"][primitive["material"]] if "material" in primitive else {}

    def faces_of(self, primitives):
        blocks = self._blocks("POSITION")
        firsts = np.cumsum([0, *(self.json["accessors"][index]["count"] for index in blocks)])
        return np.concatenate(
            [
                self.accessor(each["indices"]).reshape(-1, 3) + firsts[blocks.index(each["attributes"]["POSITION"])]
                for each in primitives
            ]
        )

    def world(self, changes=None, frames=()):
        """The joints' matrices, with `changes` by (joint, path) in place of the nodes' own values.

        `frames` is the shape of the leading axes of the changes and of the result.
        """
        matrices, nodes = {}, [dict(node) for node in self.nodes]
        for (joint, path), value in (changes or {}).items():
            nodes[joint][path] = value
        for joint in self.skin["joints"]:
            node = nodes[joint]
            local = np.tile(np.eye(4), (*frames, 1, 1))
            local[..., :3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
            local[..., :3, 3] = node.get("translation", 0)
            matrices[joint] = matrices[self.parents[joint]] @ local if joint in self.parents else local
        return np.stack(list(matrices.values()), axis=-3)

    def tracks(self, clip):
        channels, samplers = self.clips[clip]["channels"], self.clips[clip]["samplers"]
        tracks = {}
        for channel in channels:
            times, values = (self.accessor(samplers[channel["sampler"]][side]) for side in ("input", "output"))
            rows = values.reshape(len(times), -1)  # Morph weights are listed one by one.
            tracks[channel["target"]["node"], channel["target"]["path"]] = [times.astype(float), rows.astype(float)]
        return tracks

    def rotation_keys(self, clip):
        return [values for (_, path), (_, values) in self.tracks(clip).items() if path == "rotation"]

    def animated(self, clip):
        """A clip's key times, and the joints' matrices at each."""
        tracks = self.tracks(clip)
        times = np.unique(np.concatenate([keys for keys, _ in tracks.values()]))
        changes = {
            at: np.column_stack([np.interp(times, keys[:, 0], row) for row in values.T])
            for at, (keys, values) in tracks.items()
        }
        return times, self.world(changes, times.shape)


def welded(points, faces):
    """A trimesh in which vertices at the same place are one, as an importer that closes UV seams leaves them."""
    order, numbers = np.lexsort(points.T[::-1]), np.empty(len(points), int)
    first = np.append(True, np.diff(points[order], axis=0).any(axis=1))
    numbers[order] = first.cumsum() - 1
    return trimesh.Trimesh(points[order[first]], numbers[faces], process=False)


def obj_surface(path):
    """The `v` lines in their order, which trimesh does not keep across materials, and the faces as triangles."""
    lines = [line.split() for line in Path(path).read_text().splitlines()]
    polygons = [[int(word.partition("/")[0]) - 1 for word in line[1:]] for line in lines if line[0] == "f"]
    faces = [(each[0], *pair) for each in polygons for pair in pairwise(each[1:])]
    return np.array([line[1:4] for line in lines if line[0] == "v"], float), np.array(faces)


def piece_volumes(surface):
    labels = trimesh.graph.connected_component_labels(surface.edges, len(surface.vertices))
    corners = surface.triangles - surface.vertices[np.unique(labels, return_index=True)[1]][labels[surface.faces]]
    return np.bincount(labels[surface.faces[:, 0]], np.linalg.det(corners)) / 6


def usd_problems(stage):
    """usd-core has no shader definitions to check ours against."""
    from pxr import UsdValidation

    names = [each.name for each in UsdValidation.ValidationRegistry().GetAllValidatorMetadata()]
    validators = UsdValidation.ValidationRegistry().GetOrLoadValidatorsByName([n for n in names if "Sdr" not in n])
    return [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)]


def arkit_problems(path):
    """What a USDZ has that Apple's viewer does not read. usd-core no longer has these rules among its checks."""
    from pxr import Usd, UsdShade

    stage = Usd.Stage.Open(str(path))
    prims = list(stage.Traverse())
    shaders = [UsdShade.Shader(prim) for prim in prims if prim.IsA(UsdShade.Shader)]
    with zipfile.ZipFile(path) as archive:
        layer, *pictures = archive.namelist()
    links = [each.GetAttr().GetConnections() for shader in shaders for each in shader.GetInputs()]
    bound = [each for prim in prims for each in prim.GetRelationships() if each.GetName() == "material:binding"]
    return [
        *(name for name in [layer] if not name.endswith(".usdc")),
        *(name for name in pictures if not name.endswith((".png", ".jpg"))),
        *(prim.GetPath() for prim in prims if prim.GetTypeName() not in ARKIT_TYPES.split()),
        *(each.GetPath() for each in shaders if not re.match(ARKIT_SHADERS, each.GetShaderId())),
        *(each for each in links if each and (len(each) > 1 or not stage.GetAttributeAtPath(each[0]))),
        *(each.GetPath() for each in bound if not stage.GetPrimAtPath(each.GetTargets()[0]).IsA(UsdShade.Material)),
        *(["up axis"] if stage.GetMetadata("upAxis") != "Y" else []),
    ]


def overhang(path):
    """How far the centre of mass is beyond all that touches the floor, as a share of the size. 0 if it is over it."""
    mesh = welded((glb := Glb(path)).attribute("POSITION"), glb.faces)
    size, weight = mesh.extents.max(), mesh.center_mass[2]
    touching = mesh.vertices[mesh.vertices[:, 1] < 1e-3 * size, 2]
    return max(touching.min() - weight, weight - touching.max(), 0) / size


def broken_rules(path, one_piece=False, mesh=0):
    """The names of the export rules that a GLB breaks. Only a solid has to be `one_piece`."""
    glb = Glb(path, mesh)
    nodes, joints, world = glb.nodes, glb.skin["joints"], glb.world()
    names = glb.joint_names
    weights, influences, points = glb.attribute("WEIGHTS_0"), glb.attribute("JOINTS_0"), glb.attribute("POSITION")
    size = np.ptp(points, axis=0).max()
    inverse_bind = glb.accessor(glb.skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    places = dict(zip(names, world[:, :3, 3], strict=True))
    aims = [nodes[nodes[j]["children"][0]]["translation"] for j in joints if "children" in nodes[j]]
    tips = [j for j in joints if "children" not in nodes[j]]
    mesh_node = next(i for i, node in enumerate(nodes) if node.get("mesh") == mesh)

    closed = [each for each in glb.primitives if not glb.material_of(each).get("name", "").endswith("_fur")]
    used, faces = np.unique(glb.faces_of(closed), return_inverse=True)
    surface = welded(points[used], faces)
    volumes = piece_volumes(surface)
    rules = {
        "one root, unrotated, on the floor": [j for j in joints if j not in glb.parents] == [0]
        and np.array_equal(world[0], np.eye(4)),
        "no scale": not any("scale" in node or "matrix" in node for node in nodes),
        "+Y points at the child": all(y > 0 and np.hypot(x, z) < 1e-5 * size for x, y, z in aims),
        "chains end in tips that move no skin": all("_tip" in nodes[j]["name"] for j in tips)
        and not np.isin(influences[weights > 0], tips).any(),
        "portable names": all(re.fullmatch(r"[a-z][a-z0-9_]*(_[LR])?", name) for name in names),
        "unique names": len({node["name"] for node in nodes}) == len(nodes),
        "left mirrors right": all(
            np.allclose(places[name] * (-1, 1, 1), places[name[:-1] + "R"], atol=1e-5 * size)
            for name in names
            if name.endswith("_L")
        ),
        "rest pose is bind pose": np.allclose(world @ inverse_bind, np.eye(4), atol=1e-4 * max(size, 1)),
        "weights sum to 1": np.allclose(weights.sum(axis=1), 1, atol=1e-6) and weights.min() >= 0,
        "unused slots are 0": not influences[weights == 0].any(),
        "wide enough joint indices": influences.itemsize == (1 if len(joints) <= 256 else 2),
        "skinned node at the root": mesh_node in glb.json["scenes"][0]["nodes"]
        and set(nodes[mesh_node]) == {"name", "mesh", "skin"},
        "watertight": surface.is_watertight and surface.is_winding_consistent,
        "every piece faces outward": volumes.min() > 0,
        "one piece": not one_piece or len(volumes) == 1,
        "on the floor": abs(points[:, 1].min()) < 1e-4 * size,
    }
    return [rule for rule, holds in rules.items() if not holds]
