"""Turns a genome into a `Model`. This is the slow step, so it runs in workers."""

import numpy as np

from beastwright.core.genetics.genome import Genome
from beastwright.core.skin.mesh import GLOSS, LIGHT, gather
from beastwright.core.vectors import Floats, cross, length, unit
from beastwright.rig.controls.rig import Rig
from beastwright.rig.figure import build_figure
from beastwright.rig.formats.options import Geometry
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.stance import resting_pose
from beastwright.viewer.extent import contact_of, outline_of
from beastwright.viewer.landmarks import find_landmarks
from beastwright.viewer.model import LAYOUT, Model, Triangles

_CLUSTERS = 17  # across the creature
_BONE_COLOURS = {"_L": (0.1, 0.4, 1.0), "_R": (1.0, 0.16, 0.1), "": (1.0, 0.72, 0.12)}
_BONE_CORNERS = np.array([[0, 0, 0], [1, 0.18, 0], [0, 0.18, 1], [-1, 0.18, 0], [0, 0.18, -1], [0, 1, 0]])
_BONE_FACES = np.array([[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1], [5, 2, 1], [5, 3, 2], [5, 4, 3], [5, 1, 4]])


def prepare(genome: Genome, geometry: Geometry = "skin", draft: bool = True, posable: bool = False) -> Model:
    figure = build_figure(genome, geometry, draft=draft, inking=not posable)
    pose = figure.skeleton.rotations if posable else resting_pose(figure.body, figure.skeleton)
    mesh = figure.mesh if posable else figure.posed(pose)
    low, high = mesh.positions.min(axis=0), mesh.positions.max(axis=0)
    metres, middle = float((high - low).max()), (low + high) / 2 * (1, 0, 1)
    markings, world = figure.markings, figure.skeleton.world(pose)
    marks = markings.table if markings else np.zeros((len(mesh.parts), 5))
    columns = (mesh.positions - middle) / metres, mesh.normals, mesh.colours, marks, mesh.finish[:, [GLOSS, LIGHT]]
    vertices = np.column_stack([*columns, mesh.parts]).astype(np.float32)
    points = vertices[:, :3]
    landmarks = find_landmarks(figure, world, middle, metres)
    world[:, :3, 3] = (world[:, :3, 3] - middle) / metres
    skin = np.hstack([figure.weights.joints, figure.weights.amounts]).astype(np.float32) if posable else None
    surface = Triangles(vertices, mesh.faces.astype(np.uint32, order="C"), skin)
    return Model(
        surface,
        _clustered(surface) if draft and not posable else None,
        None if draft else _bones(figure.skeleton, world, posable),
        outline_of(points),
        contact_of(points),
        metres,
        len(figure.skeleton.names),
        middle,
        tuple(figure.body.parts),
        landmarks,
        markings.pattern if markings else None,
        markings.ink if markings else np.zeros(3),
        Rig(figure.body, figure.skeleton) if posable else None,
    )


def _clustered(surface: Triangles) -> Triangles:
    """Merge vertices that are near and face the same way. Keeping the sides apart keeps thin limbs from vanishing."""
    points, normals = surface.vertices[:, :3], surface.vertices[:, 3:6]
    axis = np.abs(normals).argmax(axis=1)
    facing = 2 * axis + (normals[np.arange(len(axis)), axis] > 0)
    cells = np.floor(points * _CLUSTERS).astype(int) + _CLUSTERS
    _, cluster, sizes = np.unique(cells @ (4 * _CLUSTERS) ** np.arange(3) * 6 + facing, False, True, True)
    faces = cluster[surface.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    vertices = gather(cluster, surface.vertices, len(sizes)) / sizes[:, None]
    return Triangles(vertices.astype(np.float32), faces[np.argsort(faces.min(axis=1))].astype(np.uint32))


def _bones(skeleton: Skeleton, world: Floats, posable: bool) -> Triangles:
    """An octahedron for each bone, coloured by its side."""
    bones = np.array([joint for joints in skeleton.chains.values() for joint in joints[:-1]])
    spans = length(world[bones + 1, :3, 3] - world[bones, :3, 3])
    widths = np.minimum(0.16 * spans, 0.012)
    corners = _BONE_CORNERS[_BONE_FACES.ravel()] * np.column_stack([widths, spans, widths])[:, None]
    points = (corners @ world[bones, :3, :3].swapaxes(1, 2) + world[bones, None, :3, 3]).reshape(-1, 3, 3)
    normals = unit(cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]))
    colours = [_BONE_COLOURS.get(skeleton.names[bone][-2:], _BONE_COLOURS[""]) for bone in bones]
    columns = [
        points.reshape(-1, 3),
        np.repeat(normals, 3, axis=0),
        np.repeat(colours, _BONE_FACES.size, axis=0),
        np.zeros((points.size // 3, sum(LAYOUT[3:]))),
    ]
    skin = np.zeros((points.size // 3, 8), np.float32)
    skin[:, 0], skin[:, 4] = np.repeat(bones, _BONE_FACES.size), 1
    faces = np.arange(len(skin), dtype=np.uint32).reshape(-1, 3)
    return Triangles(np.hstack(columns).astype(np.float32), faces, skin if posable else None)
