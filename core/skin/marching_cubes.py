"""Meshes the left half of the field, and mirrors it, which halves the work and makes symmetry exact."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from skimage.measure import marching_cubes

from beastwright.core.skin.decimate import simplify
from beastwright.core.skin.distance_field import DistanceField
from beastwright.core.skin.mesh import Mesh, edge_uses, neighbour_mean, vertex_normals
from beastwright.core.vectors import MIRROR, Floats, Ints, dot, length, smoothstep, unit

_WARP_PERIOD, _WARP_HEIGHT = 10.0, 0.04
_SOLE_GRAIN = 0.01  # This is a fraction of the cell size.
_CREASE_SHADE = 0.5
_TETRAHEDRON = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
_DECIMATION_ATTEMPTS, _MOST_PINCHES = 5, 100


def grid_axes(low: Floats, high: Floats, cell: float, fine_low: Floats, fine_high: Floats) -> list[Floats]:
    """Return sample positions on each axis. They are `cell` apart, and half that inside the fine box.

    The first two x samples straddle the middle plane and the first two y samples the floor.
    """
    axes = []
    for i in range(3):
        start = float(low[i]) - 2 * cell if i == 2 else cell / 4
        end = float(high[i]) + 2 * cell
        knots = np.array([start, *np.clip([fine_low[i], fine_high[i]], start, end), end])
        cells = np.concatenate([[0], np.cumsum(np.diff(knots) * (1, 2, 1) / cell)])
        axis = np.interp(np.linspace(0, cells[-1], int(cells[-1]) + 2), cells, knots)
        axes.append(axis if i == 2 else np.concatenate([[-start], axis]))
    return axes


def half_surface(field: DistanceField, axes: Sequence[Floats], triangles: int, closed: bool) -> tuple[Floats, Ints]:
    """Return positions and faces that are open along x = 0. With `closed`, mirroring them gives a manifold."""
    distances = field.on_grid(axes)
    clearance = 0.01 * float(axes[0][1])  # A sample on the surface would put several vertices on one point.
    distances[(distances < clearance) & (distances > -clearance)] = clearance
    cells, faces, _, _ = marching_cubes(distances, 0.0)
    # Decimating in grid cells and not in metres keeps more triangles where the grid is fine.
    period = _WARP_PERIOD * math.sqrt(max(len(faces) / triangles, 1))
    cells, faces = _decimated(_warped(cells, period, 1), faces, triangles, closed)
    cells = _warped(cells, period, -1)
    positions = np.column_stack([np.interp(cells[:, i], np.arange(len(axis)), axis) for i, axis in enumerate(axes)])
    edges, uses = edge_uses(faces)
    positions[:, 0] = np.maximum(positions[:, 0], 0.2 * axes[0][1])
    positions[edges[uses == 1], 0] = 0
    return positions, faces


def relaxed(field: DistanceField, positions: Floats, faces: Ints, cell: float, rounds: int) -> Floats:
    """Even out the triangles and move them onto the field. Soles stay flat on the floor."""
    least_x = np.where(positions[:, 0] == 0, 0, 0.02 * cell)
    free = _free_axes(positions)
    sole = positions[:, 1] < 0.15 * cell
    for _ in range(rounds):
        normals = unit(vertex_normals(positions, faces) * free)
        slide = (neighbour_mean(positions, faces) - positions) * free
        positions = positions + 0.4 * (slide - normals * dot(slide, normals)[:, None])
        positions -= normals * np.clip(field.distance(positions), -0.6 * cell, 0.6 * cell)[:, None]
        positions[:, 0] = np.maximum(positions[:, 0], least_x)
    # The union would merge a sole that was quite flat into long triangles, which cut across a serpent's coils.
    sole |= positions[:, 1] < 0
    positions[sole, 1] = _SOLE_GRAIN * cell * np.sin(positions[sole] @ (37.0, 0, 53.0) / cell) ** 2
    return positions


def smooth_normals(field: DistanceField, positions: Floats, faces: Ints, step: float | None) -> Floats:
    """Compute normals from the triangles or, given a `step`, from the field's gradient, which has no streaks."""
    free = _free_axes(positions)
    rough = vertex_normals(positions, faces) * free
    normals = unit((rough + 0.7 * neighbour_mean(rough, faces)) * free)
    if step is None:
        return normals
    slopes = unit(sum(field.distance(positions + corner * step)[:, None] * corner for corner in _TETRAHEDRON) * free)
    return unit(normals + (slopes - normals) * smoothstep(0.6, 0.9, dot(slopes, normals))[:, None])


def creases(positions: Floats, faces: Ints, normals: Floats) -> Floats:
    """Return an occlusion factor for each vertex, which is lower where the surface is concave."""
    around = np.hstack([positions, normals])
    for _ in range(2):
        around = neighbour_mean(around, faces)
    around[positions[:, 0] == 0, 0::3] = 0
    hollow = np.sign(dot(around[:, :3] - positions, normals)) * (1 - length(around[:, 3:]))
    light: Floats = 1 - _CREASE_SHADE * smoothstep(-0.01, 0.11, neighbour_mean(hollow[:, None], faces)[:, 0])
    return light


def _free_axes(positions: Floats) -> Floats:
    """Return 1 for each vertex and axis, or 0 where the vertex is constrained to x = 0."""
    return np.where(positions[:, :1] == 0, (0.0, 1.0, 1.0), 1.0)


def mirrored(half: Mesh, twins: Ints) -> Mesh:
    """Mirror the left half and weld it along x = 0. `twins` has the index of each chain's opposite."""
    off_seam = half.positions[:, 0] > 0
    count = len(off_seam)
    twin = np.where(off_seam, count + np.cumsum(off_seam) - 1, np.arange(count))
    whole = half.taking(np.r_[:count, np.flatnonzero(off_seam)], np.vstack([half.faces, twin[half.faces[:, ::-1]]]))
    signs = np.ones_like(whole.positions)
    signs[count:] = MIRROR
    owners = np.append(half.owners, twins[half.owners[off_seam]])
    return replace(whole, positions=whole.positions * signs, normals=whole.normals * signs, owners=owners)


def _warped(points: Floats, period: float, direction: int) -> Floats:
    """Warp space a little, or undo the warp if `direction` is -1.

    Decimation would span a straight limb or a flat belly with a few long triangles, which cannot bend.
    """
    bent = points.astype(float)
    for moved, by in ((1, 2), (2, 1), (1, 0))[::direction]:
        bent[:, moved] += direction * _WARP_HEIGHT * period * np.sin(bent[:, by] * (2 * np.pi / period))
    return bent


def _decimated(points: Floats, faces: Ints, triangles: int, closed: bool) -> tuple[Floats, Ints]:
    """Decimation can pinch a thin limb or a narrow gap shut. Where that matters, spare those places and retry."""
    if triangles >= len(faces):
        return points, faces
    spared = np.zeros(len(faces), dtype=bool)
    for attempt in range(1, _DECIMATION_ATTEMPTS + 1):
        fewer, kept = simplify(points, faces[~spared], min(triangles, int((~spared).sum())), preserve_border=closed)
        if not closed:
            return fewer, kept
        # The border of what was spared has not moved, so equal positions stitch it back in.
        corners = np.concatenate([fewer[kept], points[faces[spared]]]).reshape(-1, 3)
        fewer, kept = _welded(corners) if spared.any() else (fewer, kept)
        _, which, copies = np.unique(np.sort(kept, axis=1), axis=0, return_inverse=True, return_counts=True)
        used, kept = np.unique(kept[copies[which] == 1], return_inverse=True)  # Opposed faces enclose nothing.
        fewer = fewer[used]
        edges, uses = edge_uses(kept)
        pinches = fewer[edges[(uses > 2) | ((uses == 1) & (np.abs(fewer[edges, 0]).max(axis=1) > 1e-6))]]
        if not len(pinches):
            return fewer, kept
        for ends in pinches[:_MOST_PINCHES]:
            reach = length(ends[1] - ends[0]) / 2 + 3 * attempt
            spared |= (length(points - ends.mean(axis=0)) < reach)[faces].any(axis=1)
        if spared.all():
            break
    return points, faces


def _welded(corners: Floats) -> tuple[Floats, Ints]:
    points, faces = np.unique(corners, axis=0, return_inverse=True)
    return points, faces.reshape(-1, 3)
