"""Reads the meshes of a binary or text FBX scene as one."""

import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from beastwright.core.colour import from_srgb
from beastwright.core.errors import FileError
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats, Ints
from beastwright.rig.importers import fbx_scene as plain
from beastwright.rig.importers.fbx_format import OBSTACLES, ROLE_KEY
from beastwright.rig.importers.fbx_materials import FbxSurfaces
from beastwright.rig.importers.limits import MAX_TRIANGLES, check_size
from beastwright.rig.importers.project_files import Project
from beastwright.rig.importers.scene_join import SceneJoin
from beastwright.rig.importers.scene_mesh import MOST_UV_SETS, SceneMesh, sparse_morph
from beastwright.rig.importers.scene_rules import HIDDEN, LOWER_LODS, OWN_CLIPS, OWN_RIG, lower_lods
from beastwright.rig.importers.shape_keys import IN_BETWEENS, MISMATCHED_KEYS
from beastwright.rig.importers.text_lines import encoding_advice

_TITLES = {
    "skin_clusters": OWN_RIG, "anim_curves": OWN_CLIPS, "cameras": "cameras", "lights": "lights",
    "line_curves": "curves", "nurbs_curves": "curves", "nurbs_surfaces": "NURBS surfaces",
    "nurbs_trim_surfaces": "NURBS surfaces", "cache_deformers": "point caches",
}  # fmt: skip
_DIRECTIONS = np.repeat(np.eye(3), 2, axis=0) * np.tile([[1], [-1]], (3, 1))
_SAME_MATRIX = 1e-3  # of the largest number in it
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def read_fbx(project: Project) -> MeshAsset | None:
    scene, join = _loaded(project), SceneJoin(project)
    check_size(project.mesh, scene.triangle_count)
    join.dropped += [_TITLES[name] for name in scene.holds]
    if scene.truncated:
        join.dropped.append("normals, UVs or colours that the file has too few of")
    surfaces, to_metres = FbxSurfaces(project, scene, join.dropped), _to_metres(scene)
    places, skinned = _places(scene), set[int]()
    for number in _drawn(scene.nodes, join.dropped):
        node = scene.nodes[number]
        if node.geometry is None or node.geometry in skinned:
            continue
        geometry = scene.geometries[node.geometry]
        if geometry.clusters:  # Its joints put every instance in the same place.
            skinned.add(node.geometry)
        join.add(_mesh(geometry, node, surfaces, join.dropped), (to_metres @ places[number])[None])
    return join.asset()


def _loaded(project: Project) -> plain.UfbxScene:
    path = project.mesh
    if find_spec("ufbx") is None:
        raise FileError(
            f"{path} needs the ufbx package, which is not installed. On Windows it is built for Python 3.13 and older. "
            "Use one of those, or export the mesh as GLB or OBJ."
        )
    options = {"pictures": project.materials, "most_triangles": MAX_TRIANGLES, "role_key": ROLE_KEY}
    command = [sys.executable, "-P", "-m", f"{__package__}.fbx_extract", msgspec.json.encode(options).decode()]
    with path.open("rb") as file:
        done = subprocess.run(command, stdin=file, capture_output=True, check=False, creationflags=_NO_CONSOLE)
    if done.returncode:
        damaged = FileError(f"{path} is damaged or is not an FBX file. Export it again.{encoding_advice(path)}")
        raise damaged from RuntimeError(done.stderr.decode(errors="replace"))
    return msgspec.msgpack.decode(done.stdout, type=plain.UfbxScene)


def _to_metres(scene: plain.UfbxScene) -> Floats:
    """Returns the matrix that applies the declared unit and axes. Axes that make no sense are left as they are."""
    axes = _DIRECTIONS[list(scene.axes)] if max(scene.axes) < len(_DIRECTIONS) else np.eye(3)
    matrix = np.eye(4)
    matrix[:3, :3] = (axes if np.linalg.det(axes) else np.eye(3)) * (scene.metres if 0 < scene.metres < np.inf else 1)
    return matrix


def _matrix(columns: plain.Matrix) -> Floats:
    return np.vstack([np.transpose(columns), (0, 0, 0, 1)])


def _drawn(nodes: Sequence[plain.UfbxNode], dropped: list[str]) -> list[int]:
    """Returns the nodes whose meshes are read. Hidden ones are read if there are no others."""
    hidden, lower = [node.hidden for node in nodes], lower_lods([node.name for node in nodes])
    for number, node in enumerate(nodes):
        lower[number] |= node.lower_lod
        if node.parent is not None:
            hidden[number] |= hidden[node.parent]
            lower[number] |= lower[node.parent]
    meshes = [number for number, node in enumerate(nodes) if node.geometry is not None and node.role != OBSTACLES]
    detailed = [number for number in meshes if not lower[number]]
    shown = [number for number in detailed if not hidden[number]] or detailed
    if len(detailed) < len(meshes):
        dropped.append(LOWER_LODS)
    if len(shown) < len(detailed):
        dropped.append(HIDDEN)
    return shown


def _places(scene: plain.UfbxScene) -> list[Floats]:
    """Returns the matrix of each node's geometry in the bind pose, to which a rigid part of a joint returns too."""
    worlds = np.array([_matrix(node.to_world) for node in scene.nodes])
    binds = {each.joint: _matrix(each.joint_to_world) for mesh in scene.geometries for each in mesh.clusters}
    move = _moved_since_binding(worlds[list(binds)], np.array(list(binds.values())))
    unposing: list[Floats] = []
    places: list[Floats] = []
    for number, node in enumerate(scene.nodes):
        if number in binds and abs(np.linalg.det(worlds[number])) > 0:
            unposing.append(move @ binds[number] @ np.linalg.inv(worlds[number]))
        else:
            unposing.append(np.eye(4) if node.parent is None else unposing[node.parent])
        if node.geometry is not None and (clusters := scene.geometries[node.geometry].clusters):
            main = max(clusters, key=lambda cluster: cluster.weight_count)
            places.append(move @ _matrix(main.joint_to_world) @ _matrix(main.geometry_to_joint))
        else:
            places.append(unposing[number] @ _matrix(node.geometry_to_world))
    return places


def _moved_since_binding(joints: Floats, binds: Floats) -> Floats:
    """Returns the transform (4, 4) that a rig has had as a whole, given its joints' world matrices now and when bound.

    A rig that has been posed is read where it was bound, so that gives the identity.
    """
    if not len(joints) or not (np.abs(np.linalg.det(binds)) > 0).all():
        return np.eye(4)
    move = joints[0] @ np.linalg.inv(binds[0])
    misses = np.abs(move @ binds - joints)
    scale, reach = np.abs(joints[:, :3, :3]).max(), np.abs(joints[:, :3]).max()
    rigid = misses[:, :3, :3].max() <= _SAME_MATRIX * scale and misses[:, :3, 3].max() <= _SAME_MATRIX * reach
    return move if rigid else np.eye(4)


def _doubles(data: bytes, width: int) -> Floats:
    return np.frombuffer(data).reshape(-1, width)


def _integers(data: bytes) -> Ints:
    return np.frombuffer(data, np.uint32).astype(int)


def _at_corners(layer: plain.UfbxLayer, corners: Ints | slice, *default: float) -> NDArray[Any]:
    """A corner may have no value, as on a face that was never unwrapped."""
    values = np.vstack([_doubles(layer.values, len(default)), default])
    return values.take(_integers(layer.indices)[corners], 0, mode="clip")


def _mesh(geometry: plain.UfbxGeometry, node: plain.UfbxNode, surfaces: FbxSurfaces, dropped: list[str]) -> SceneMesh:
    positions, uvs = _doubles(geometry.positions.values, 3), geometry.uvs[:MOST_UV_SETS]
    sizes, slots = _integers(geometry.faces)[1::2], _integers(geometry.slots)
    corners = slice(sizes.sum())
    colours = _at_corners(geometry.colours[0], corners, 1, 1, 1, 1) if geometry.colours else None
    if colours is not None:
        colours[:, :3] = from_srgb(colours[:, :3].clip(0, 1))
    if len(geometry.colours) > 1:
        dropped.append("further sets of vertex colours")
    if len(geometry.uvs) > len(uvs):
        dropped.append("further UV sets")
    used = [surfaces.surface(material, [name for name, _ in uvs]) for material in node.materials]
    return SceneMesh(
        positions,
        sizes,
        _integers(geometry.positions.indices)[corners],
        [*used, None],
        slots.clip(0, len(used)) if len(slots) == len(sizes) else np.zeros(len(sizes), int),
        normals=_at_corners(geometry.normals, corners, 0, 0, 0) if geometry.normals else None,
        uvs=tuple(_at_corners(layer, corners, 0, 0) for _, layer in uvs),
        colours=colours,
        morphs=tuple(filter(None, (_morph(shape, len(positions), dropped) for shape in geometry.shapes))),
    )


def _morph(shape: plain.UfbxShape, count: int, dropped: list[str]) -> Morph | None:
    offsets = _doubles(shape.offsets, 3), _doubles(shape.normal_offsets, 3)
    morph = sparse_morph(shape.name, shape.weight, _integers(shape.vertices), *offsets, count)
    if morph is None:
        dropped.append(MISMATCHED_KEYS)
    if shape.in_betweens:
        dropped.append(IN_BETWEENS)
    return morph
