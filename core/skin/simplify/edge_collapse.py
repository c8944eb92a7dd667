"""Simplifies a mesh by collapsing vertices into their neighbours, by Garland and Heckbert's quadric error.

A vertex that survives keeps its number and its UVs. Each pass makes many collapses that do not touch each other.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.skin.simplify.polygon_mesh import (
    HalfEdges,
    Mask,
    PolygonMesh,
    find_shells,
    mirror_vertices,
    weight_change,
)
from beastwright.core.triangles import gather
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit

_SHARE = 0.22  # Each pass considers this fraction of the vertices, from the cheapest.
_STEEPEST = 0.25  # A face is folded if the cosine between its old and new normals is less than this.
# These faults are errors of so many times the collapsed edge's length.
_ANY, _BENDING, _TORN_SEAM, _LOPSIDED, _FOLDED = 0.02, 0.15, 0.7, 3.0, 5.0
_STIFFNESS = 0.05  # This holds a survivor near its old place, against the planes of the faces that it stands for.


def collapse_edges(mesh: PolygonMesh, budget: int) -> PolygonMesh:
    """Return `budget` triangles or fewer. Both sides are treated alike, and small shells are dropped."""
    mirrors = mirror_vertices(mesh.positions)
    shells, shell_errors = find_shells(mesh, mirrors)
    mesh = mesh.as_triangles(mirrors)
    quadrics, banned = _quadrics(mesh), np.zeros(len(mirrors), bool)
    shell_costs = np.bincount(shells, _masses(quadrics) / mesh.importance**2) * shell_errors**2
    while (excess := mesh.triangle_count - budget) > 0:
        edges, shell_of_face = HalfEdges(mesh.faces), shells[mesh.faces[:, 0]]
        images = edges.find(mirrors[edges.starts], mirrors[edges.ends])
        costs = np.where(banned[edges.starts], np.inf, _costs(mesh, edges, quadrics, images))
        costs = np.maximum(costs, np.where(images < 0, 0, costs[images]))
        chosen = _independent(edges, costs, images, (excess + 1) // 2)
        sizes = np.bincount(shell_of_face, minlength=len(shell_costs))
        per_collapse = np.where(sizes > 0, 2 * shell_costs / sizes.clip(1), np.inf)
        order = np.argsort(per_collapse, kind="stable")
        order = order[per_collapse[order] < (costs[chosen].max() if len(chosen) else np.inf)]
        dropped = order[: sizes[order].cumsum().searchsorted(excess) + 1]
        if not len(dropped) and not len(chosen):
            break
        if not len(dropped) or sizes[dropped].sum() + 2 * len(chosen) <= excess:
            mesh, made = _collapsed(mesh, edges, chosen)
            np.add.at(quadrics, edges.ends[chosen[made]], quadrics[edges.starts[chosen[made]]])
            banned &= not made.any()
            banned[edges.starts[chosen[~made]]] = True
        mesh = mesh.keeping(~np.isin(shells[mesh.faces[:, 0]], dropped))
    return replace(mesh, positions=_refitted(mesh.positions, quadrics))


def _quadrics(mesh: PolygonMesh) -> Floats:
    """Return each vertex's matrix (v, 4, 4). A face counts by its width and not its area, which spares thin limbs."""
    a, b, c = mesh.positions[mesh.faces.T]
    normals = cross(b - a, c - a)
    sizes = length(normals)
    normals = normals / (sizes[:, None] + 1e-300)
    planes = np.column_stack([normals, -dot(normals, a)])
    products = (np.sqrt(sizes)[:, None, None] * planes[:, :, None] * planes[:, None]).reshape(-1, 16)
    sums = gather(mesh.faces.ravel(), products.repeat(3, axis=0), len(mesh.positions))
    return np.asarray(sums * mesh.importance[:, None] ** 2).reshape(-1, 4, 4)


def _masses(quadrics: Floats) -> Floats:
    return np.asarray(np.einsum("vii->v", quadrics[:, :3, :3]))


def _costs(mesh: PolygonMesh, edges: HalfEdges, quadrics: Floats, images: Ints) -> Floats:
    """Return the cost of collapsing the start of each half-edge into its end. It is infinite if that pinches."""
    starts, ends, count = edges.starts, edges.ends, len(mesh.positions)
    targets = np.column_stack([mesh.positions[ends], np.ones(len(ends))])
    distances = dot(np.einsum("hij,hj->hi", quadrics[starts], targets), targets)

    moving, corners = _corners_around(edges)
    seconds, thirds = ends[corners], ends[edges.next[corners]]
    stays = (seconds != ends[moving]) & (thirds != ends[moving])
    (a, b, c), one = mesh.positions[mesh.faces.T], mesh.positions[seconds[stays]]
    old = unit(cross(b - a, c - a))[corners[stays] // 3]
    new = cross(one - mesh.positions[ends[moving[stays]]], mesh.positions[thirds[stays]] - one)
    folded = np.bincount(moving[stays], dot(old, new) <= _STEEPEST * length(new), len(starts)) > 0
    torn = np.bincount(moving, _carried_uvs(mesh, edges, moving, corners) < 0) > 0
    lopsided = (images >= 0) & (starts[images] == starts) & (ends[images] != ends)
    bending = weight_change(mesh.weights[starts] - mesh.weights[ends])
    faults = _ANY + _BENDING * bending + _TORN_SEAM * torn + _LOPSIDED * lopsided + _FOLDED * folded
    spans = length(mesh.positions[starts] - mesh.positions[ends])

    links = csr_array((np.ones(len(starts), np.int32), (starts, ends)), shape=(count, count))
    valences = np.diff(links.indptr)
    pinches = ((links @ links)[starts, ends] != 2) | (valences[starts] + valences[ends] <= 6)
    return np.where(pinches, np.inf, distances + _masses(quadrics)[starts] * (faults * spans) ** 2)


def _corners_around(edges: HalfEdges, among: Ints | None = None) -> tuple[Ints, Ints]:
    """Pair each half-edge with every corner at its start."""
    among = np.arange(len(edges.starts)) if among is None else among
    valences, order = np.bincount(edges.starts), np.argsort(edges.starts, kind="stable")
    counts, lasts = valences[edges.starts[among]], valences.cumsum()[edges.starts[among]]
    return among.repeat(counts), order[(lasts - counts.cumsum()).repeat(counts) + np.arange(counts.sum())]


def _carried_uvs(mesh: PolygonMesh, edges: HalfEdges, moving: Ints, corners: Ints) -> Ints:
    """Return the corner at the end of `moving` that is on the same side of any seam as each of `corners`, or -1."""
    keys, twins = (mesh.uvs.reshape(-1, 2) * 2**20).round() @ (1, 2**21), edges.twins()[moving]
    across = np.where(keys[corners] == keys[edges.next[twins]], twins, -1)
    return np.where(keys[corners] == keys[moving], edges.next[moving], across)


def _independent(edges: HalfEdges, costs: Floats, images: Ints, most: int) -> Ints:
    """Choose cheap half-edges with their mirror images, so that no two of the vertices that go are neighbours."""
    order = np.lexsort((costs, edges.starts))
    rings, firsts = edges.ends[order].tolist(), np.append(0, np.bincount(edges.starts).cumsum()).tolist()
    best = order[np.unique(firsts[:-1])]
    share, best = int(_SHARE * len(best)) + 1, best[np.isfinite(costs[best])]
    best = best[np.argsort(costs[best], kind="stable")][:share]
    chosen, locked, starts = list[int](), set[int](), edges.starts.tolist()
    for pair in np.column_stack([best, images[best]]).tolist():
        if len(chosen) < most and locked.isdisjoint(starts[edge] for edge in pair if edge >= 0):
            for edge in pair:
                if edge >= 0 and (start := starts[edge]) not in locked:
                    chosen.append(edge)
                    locked.update(rings[firsts[start] : firsts[start + 1]], [start])
    return np.array(chosen, int)


def _collapsed(mesh: PolygonMesh, edges: HalfEdges, chosen: Ints) -> tuple[PolygonMesh, Mask]:
    """Return the new mesh, and which collapses were made. Those that together would pinch the mesh are not."""
    made = np.ones(len(chosen), bool)
    while True:
        moving, corners = _corners_around(edges, chosen[made])
        faces = mesh.faces.copy()
        faces.ravel()[corners] = edges.ends[moving]
        kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        faulty = HalfEdges(faces[kept]).not_manifold() // 3
        pinched = np.bincount(faces[kept].ravel(), minlength=len(mesh.positions)) == 2
        faulty = np.append(faulty, np.flatnonzero(pinched[faces[kept]].any(axis=1)))
        if not len(faulty):
            break
        guilty = made & np.isin(edges.ends[chosen], faces[kept][faulty])
        made &= ~guilty if guilty.any() else False
    uvs, carried = mesh.uvs.reshape(-1, 2).copy(), _carried_uvs(mesh, edges, moving, corners)
    uvs[corners[carried >= 0]] = uvs[carried[carried >= 0]]  # Any other corner keeps its UV, and so its island.
    return replace(mesh, faces=faces, uvs=uvs.reshape(-1, 3, 2)).keeping(kept), made


def _refitted(positions: Floats, quadrics: Floats) -> Floats:
    """Move each survivor to where its error is least, which restores the volume that the collapses took."""
    stiffness = (_STIFFNESS * _masses(quadrics) + 1e-300)[:, None]
    matrices = quadrics[:, :3, :3] + stiffness[..., None] * np.eye(3)
    moved: Floats = np.linalg.solve(matrices, (stiffness * positions - quadrics[:, :3, 3])[..., None])[..., 0]
    lowest = positions[:, 1].min()
    moved[:, 1] = np.where(positions[:, 1] == lowest, lowest, np.maximum(moved[:, 1], lowest))  # Soles stay flat.
    return moved
