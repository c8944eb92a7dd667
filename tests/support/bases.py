"""Puts any mesh on a floor or a plinth, and scatters props round it. Meshes are given with +Y up."""

from contextlib import suppress
from typing import NamedTuple

import manifold3d
import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial.transform import Rotation

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Submesh
from beastwright.core.skin.mesh import component_labels

FLOORS = ("sheet", "ground", "slab")
PLINTHS = ("box", "round", "stepped", "bevelled", "pedestal", "rock")
BASES = FLOORS + PLINTHS
JOINTS = ("separate", "sunk", "fused")
_SUNK = 0.012  # of the animal's size
_Solid = manifold3d.Manifold


class Staged(NamedTuple):
    positions: np.ndarray
    faces: np.ndarray
    scenery: np.ndarray
    """Each face has True if it is not the animal's."""

    @property
    def asset(self):
        return asset_of(self.positions, self.faces)


def asset_of(positions, faces):
    return MeshAsset("staged", np.asarray(positions, float), np.asarray(faces, int), (Submesh(0, len(faces), None),))


def alone(positions, faces):
    return Staged(np.asarray(positions, float), np.asarray(faces, int), np.zeros(len(faces), bool))


def on_base(positions, faces, kind, joint="separate", scale=1.0, seed=0):
    """At a `scale` of 1 a plinth is a little larger than the animal's stance, and a floor is twice the animal's size.

    Only closed shells can be fused. Any others are left sunk in the base, and ValueError is raised if none is closed.
    """
    animal, rng = alone(positions, faces), np.random.default_rng(seed)
    used = animal.positions[np.unique(animal.faces)]
    size, lowest = np.ptp(used, axis=0).max(), used[:, 1].min()
    feet = used[used[:, 1] < lowest + 0.1 * size]
    middle = (feet.min(axis=0) + feet.max(axis=0)) / 2
    spans = np.full(2, 2 * size) if kind in FLOORS else np.ptp(feet, axis=0)[::2] + 0.25 * size
    points, triangles = mesh_of(_base(kind, spans * scale / size, rng))
    points = points[:, [0, 2, 1]] * (size, size, -size) + middle * (1, 0, 1)
    points[:, 1] += _drop(used, points, kind) + (0 if joint == "separate" else _SUNK * size)
    base = Staged(points, triangles, np.ones(len(triangles), bool))
    staged = _fused(animal, base) if joint == "fused" else joined(animal, base)
    if kind in ("sheet", "ground"):  # These are made as solids, to be fused, and then lose all but the top.
        beneath = (staged.positions[staged.faces, 1] < points[:, 1].min() + 0.05 * size).any(axis=1)
        kept = ~(beneath & staged.scenery)
        vertices, numbers = np.unique(staged.faces[kept], return_inverse=True)
        staged = Staged(staged.positions[vertices], numbers.reshape(-1, 3), staged.scenery[kept])
    return staged


def with_props(staged):
    """A ball, a stone and a scale bar lie beside the animal, level with its feet, and debris floats round it."""
    rng = np.random.default_rng(0)
    animal = staged.positions[np.unique(staged.faces[~staged.scenery])]
    low, high = animal.min(axis=0), animal.max(axis=0)
    size, middle = (high - low).max(), (low + high) / 2
    props = [
        (_Solid.sphere(0.08, 24), (high[0] + 0.16 * size, low[1] + 0.08 * size, middle[2])),
        (_lumpy(_Solid.sphere(0.09, 16), 0.02, rng), (middle[0], low[1] + 0.06 * size, high[2] + 0.2 * size)),
        (_Solid.cube((0.04, 0.01, 0.5), True), (low[0] - 0.12 * size, low[1] + 0.005 * size, middle[2])),
    ]
    for turn in rng.uniform(0, 2 * np.pi, 12):
        place = middle + size * np.array([0.85 * np.cos(turn), rng.uniform(0.1, 0.4), 0.85 * np.sin(turn)])
        props.append((_Solid.tetrahedron().scale(tuple(rng.uniform(0.002, 0.008, 3))), place))
    for solid, place in props:
        points, faces = mesh_of(solid)
        staged = joined(staged, Staged(points * size + place, faces, np.ones(len(faces), bool)))
    return staged


def turned(staged, seed=0):
    """Returns it at a random rotation, and that rotation's matrix, whose middle column is the new up."""
    matrix = Rotation.from_quat(np.random.default_rng(seed).normal(size=4)).as_matrix()
    return staged._replace(positions=staged.positions @ matrix.T), matrix


def joined(*pieces):
    starts = np.cumsum([0, *(len(piece.positions) for piece in pieces)])
    positions, faces, scenery = zip(*pieces, strict=True)
    faces = [own + start for own, start in zip(faces, starts, strict=False)]
    return Staged(np.vstack(positions), np.vstack(faces), np.concatenate(scenery))


def mesh_of(solid):
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties[:, :3], float), np.array(mesh.tri_verts, int)


def _base(kind, spans, rng):
    """Returns a solid with +Z up and its top at 0, for an animal of size 1."""
    radius = np.hypot(*spans) / 2

    def box(grown, top, height):
        return _Solid.cube((*spans + grown, height), True).translate((0, 0, top - height / 2))

    if kind == "ground":
        return _uneven(spans, rng)
    if kind == "rock":
        ball = _Solid.sphere(1, 64).warp_batch(lambda points: np.sign(points) * np.abs(points) ** 0.6)
        return _lumpy(ball.scale((*0.62 * spans, 0.14)), 0.012, rng).trim_by_plane((0, 0, 1), -0.04)
    return {
        "sheet": box(0, 0, 0.3),
        "slab": box(0, 0, 0.03),
        "box": box(0, 0, 0.12),
        "pedestal": box(0, 0, 0.9),
        "round": _Solid.cylinder(0.07, 1.05 * radius, radius, 48).translate((0, 0, -0.07)),
        "stepped": box(0, 0, 0.06) + box(0.12, -0.05, 0.06) + box(0.24, -0.1, 0.06),
        "bevelled": _Solid.batch_hull([box(0, 0, 0.12), box(0.06, -0.03, 0.09)]),
    }[kind]


def _waves(points, rng):
    """Returns smooth noise of about unit height, with waves from a sixth of the animal's size to all of it."""
    ways = rng.normal(size=(12, points.shape[1]))
    rates = np.geomspace(6, 36, 12)
    phases = points @ (ways / np.linalg.norm(ways, axis=1, keepdims=True) * rates[:, None]).T + rng.uniform(0, 7, 12)
    return np.sin(phases) @ (4 / rates)


def _lumpy(solid, height, rng):
    return solid.warp_batch(lambda p: p + height * _waves(p, rng)[:, None] * p / np.linalg.norm(p, axis=1)[:, None])


def _uneven(spans, rng, cells=70):
    """Returns a patch of noisy ground with a ragged edge, on a block."""
    block = _Solid.cube((*spans, 0.3), True).translate((0, 0, -0.15)).refine(cells)

    def rough(points):
        points, top = points.copy(), points[:, 2] > -1e-9
        points[~top, 2] = -0.3 + 0.1 * (points[~top, 2] + 0.3)
        points[top, 2] = 0.008 * _waves(points[top, :2], rng) + rng.normal(0, 0.001, top.sum())
        turns = np.arctan2(points[:, 1], points[:, 0])
        points[:, :2] *= (1 + 0.06 * np.sin(5 * turns) + 0.04 * np.sin(11 * turns))[:, None]
        return points

    return block.warp_batch(rough)


def _drop(animal, base, kind):
    """Returns the height at which the base first touches the animal from below."""
    if kind not in ("ground", "rock"):
        return animal[:, 1].min()
    top = base[base[:, 1] > (0 if kind == "rock" else base[:, 1].min() / 2)]
    return np.nanmin(animal[:, 1] - LinearNDInterpolator(top[:, ::2], top[:, 1])(animal[:, ::2]))


def _solid(positions, faces):
    vertices, numbers = np.unique(faces, return_inverse=True)
    return _Solid(manifold3d.Mesh64(positions[vertices], numbers.reshape(-1, 3).astype("u8")))


def _fused(animal, base):
    firsts, _, faces = animal.asset.welded()
    positions, solid = animal.positions[firsts], _solid(base.positions, base.faces).as_original()
    shells, base_id, closed = component_labels(faces, len(positions))[faces[:, 0]], solid.original_id(), []
    for shell in np.unique(shells[positions[faces, 1].min(axis=1) < base.positions[:, 1].max()]):
        with suppress(manifold3d.ManifoldError):
            solid, closed = solid + _solid(positions, faces[shells == shell]), [*closed, shell]
    if not closed:
        raise ValueError("The mesh has no closed shell that reaches the base.")
    mesh = solid.to_mesh64()
    of_base = np.repeat(np.array(mesh.run_original_id) == base_id, np.diff(mesh.run_index).astype(int) // 3)
    return joined(alone(positions, faces[~np.isin(shells, closed)]), Staged(*mesh_of(solid), of_base))
