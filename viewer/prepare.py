"""Turns a genome into a `Model`. This is the slow step, so it runs in workers."""

import numpy as np
from numpy.typing import NDArray

from beastwright.core.genetics.genome import Genome
from beastwright.core.skin.mesh import GLOSS, LIGHT, gather
from beastwright.core.vectors import Floats, cross, length, unit
from beastwright.rig.figure import build_figure
from beastwright.rig.formats.options import Geometry
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.stance import resting_pose
from beastwright.viewer.landmarks import find_landmarks
from beastwright.viewer.model import FLOOR_REACH, LAYOUT, Model, Triangles

_CONTACT_PIXELS = 56
_CLUSTERS = 17  # across the creature
_DIRECTIONS = unit(np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T.astype(np.float32))
_BONE_COLOURS = {"_L": (0.1, 0.4, 1.0), "_R": (1.0, 0.16, 0.1), "": (1.0, 0.72, 0.12)}
_BONE_CORNERS = np.array([[0, 0, 0], [1, 0.18, 0], [0, 0.18, 1], [-1, 0.18, 0], [0, 0.18, -1], [0, 1, 0]])
_BONE_FACES = np.array([[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1], [5, 2, 1], [5, 3, 2], [5, 4, 3], [5, 1, 4]])


def prepare(genome: Genome, geometry: Geometry = "skin", draft: bool = True) -> Model:
    figure = build_figure(genome, geometry, draft=draft)
    pose = resting_pose(figure.body, figure.skeleton)
    mesh = figure.posed(pose)
    low, high = mesh.positions.min(axis=0), mesh.positions.max(axis=0)
    metres, middle = float((high - low).max()), (low + high) / 2 * (1, 0, 1)
    markings, world = figure.markings, figure.skeleton.world(pose)
    marks = markings.table if markings else np.zeros((len(mesh.parts), 5))
    columns = (mesh.positions - middle) / metres, mesh.normals, mesh.colours, marks, mesh.finish[:, [GLOSS, LIGHT]]
    vertices = np.column_stack([*columns, mesh.parts]).astype(np.float32)
    points = vertices[:, :3]
    landmarks = find_landmarks(figure, world, middle, metres)
    world[:, :3, 3] = (world[:, :3, 3] - middle) / metres
    surface = Triangles(vertices, mesh.faces.astype(np.uint32, order="C"))
    return Model(
        surface,
        _clustered(surface) if draft else None,
        None if draft else _bones(figure.skeleton, world),
        points[np.unique((_DIRECTIONS @ points.T).argmax(axis=1))].astype(float),
        _contact(points),
        metres,
        len(figure.skeleton.names),
        middle,
        tuple(figure.body.parts),
        landmarks,
        markings.pattern if markings else None,
        markings.ink if markings else np.zeros(3),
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


def _contact(points: Floats) -> NDArray[np.uint8]:
    """A soft pool under the body, and a tight dark one wherever it touches the floor."""
    cells = ((points[:, [2, 0]] / FLOOR_REACH + 1) * _CONTACT_PIXELS / 2).astype(int)
    pixels = np.arange(_CONTACT_PIXELS)
    shade = np.zeros((_CONTACT_PIXELS, _CONTACT_PIXELS))
    for below, blur, strength in ((1.0, 3.2, 0.42), (0.3, 1.8, 0.25), (0.02, 0.8, 0.6)):
        covered = np.zeros_like(shade)
        covered[tuple(cells[points[:, 1] < below].T)] = 1
        kernel = np.exp(-0.5 * ((pixels[:, None] - pixels) / blur) ** 2) / (blur * np.sqrt(2 * np.pi))
        shade += strength * (kernel @ covered @ kernel)
    return (255 * np.minimum(shade, 1)).astype(np.uint8)


def _bones(skeleton: Skeleton, world: Floats) -> Triangles:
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
    return Triangles(np.hstack(columns).astype(np.float32), np.arange(points.size // 3, dtype=np.uint32).reshape(-1, 3))
