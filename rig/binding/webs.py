"""Removes the faces that would stretch between limbs once those part, and closes the holes."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.vectors import Floats, Ints, length

_LEAST_GROWTH, _LEAST_STRETCH = 0.03, 3.0  # A web's edge grows by this fraction of the size, and to this many times.


def find_webs(sculpted: MeshAsset, positions: Floats) -> tuple[Ints, Ints]:
    """Return the triangles of the polygons that these positions overstretch, and triangles (t, 3) to replace them."""
    faces, stretched = sculpted.faces, np.zeros(len(sculpted.faces), bool)
    for starts, ends in zip(faces.T, np.roll(faces.T, 1, axis=0), strict=True):
        before, after = (length(each[starts] - each[ends]) for each in (sculpted.positions, positions))
        stretched |= after > np.maximum(_LEAST_STRETCH * before, before + _LEAST_GROWTH * sculpted.size)
    owners = _owners(sculpted)
    webs = np.flatnonzero(np.isin(owners, owners[stretched]))
    if not 0 < len(webs) < len(faces) / 2:
        return np.zeros(0, int), np.zeros((0, 3), int)
    caps = [triangle for loop in _rims(sculpted.positions, faces[webs]) for triangle in _filled(loop, positions)]
    return webs, np.array(caps, int).reshape(-1, 3)


def with_caps(asset: MeshAsset, webs: Ints, caps: Ints) -> MeshAsset:
    """The vertices stay as they are. Each cap takes the material of a web that it shares a corner with."""
    if not len(webs):
        return asset
    submeshes = np.searchsorted([each.stop for each in asset.submeshes], np.arange(len(asset.faces)), "right")
    of_vertices, kept = np.zeros(len(asset.positions), int), np.ones(len(asset.faces), bool)
    of_vertices[asset.faces[webs]], kept[webs] = submeshes[webs, None], False
    groups = np.r_[submeshes[kept], of_vertices[caps[:, 0]]]
    stops = np.cumsum(np.bincount(groups, minlength=len(asset.submeshes))).tolist()
    ranges = zip([0, *stops], stops, asset.submeshes, strict=False)
    polygons = asset.polygons
    if polygons:
        firsts = np.cumsum(polygons.sizes - 2) - (polygons.sizes - 2)
        whole = kept[firsts]
        sizes = np.r_[polygons.sizes[whole], np.full(len(caps), 3)]
        corners = np.r_[polygons.corners[np.repeat(whole, polygons.sizes)], caps.ravel()]
        own = np.r_[submeshes[firsts[whole]], of_vertices[caps[:, 0]]]
        polygons = Polygons(sizes[own.argsort(kind="stable")], corners[np.repeat(own, sizes).argsort(kind="stable")])
    return replace(
        asset,
        faces=np.vstack([asset.faces[kept], caps])[groups.argsort(kind="stable")],
        submeshes=tuple(Submesh(start, stop, each.material) for start, stop, each in ranges if stop > start),
        polygons=polygons,
    )


def _owners(asset: MeshAsset) -> Ints:
    """Return the polygon of each triangle."""
    sizes = asset.as_polygons.sizes
    return np.repeat(np.arange(len(sizes)), sizes - 2)


def _rims(positions: Floats, faces: Ints) -> Iterator[list[int]]:
    """Yield the loops of vertices round a set of faces, in the faces' own direction. Seams count as shut."""
    _, firsts, points = np.unique(positions[faces.ravel()], True, True, axis=0)
    corners = faces.ravel()[firsts][points].reshape(-1, 3)
    onward = defaultdict[int, list[int]](list)
    for start, end in zip(corners.ravel().tolist(), corners[:, [1, 2, 0]].ravel().tolist(), strict=True):
        if start in onward[end]:
            onward[end].remove(start)
        elif start != end:
            onward[start].append(end)
    for first in list(onward):
        path, places = [first], {first: 0}
        while onward[path[-1]]:
            if (vertex := onward[path[-1]].pop()) in places:
                yield path[places[vertex] :]
                while path[-1] != vertex:
                    del places[path.pop()]
            else:
                places[vertex] = len(path)
                path.append(vertex)


def _filled(loop: list[int], positions: Floats) -> Iterator[tuple[int, int, int]]:
    """Cut off the corner with the shortest diagonal, again and again. A rim that lies on two limbs closes over each."""
    count, points = len(loop), positions[loop].tolist()
    before, after = ([(corner + step) % count for corner in range(count)] for step in (-1, 1))

    def entry(corner: int) -> tuple[float, int, int, int]:
        return math.dist(points[before[corner]], points[after[corner]]), before[corner], corner, after[corner]

    heap = sorted(map(entry, range(count)))
    while count > 2:
        _, last, corner, following = heapq.heappop(heap)
        if (before[corner], after[corner]) == (last, following):
            yield loop[last], loop[corner], loop[following]
            after[last], before[following], before[corner], count = following, last, -1, count - 1
            heapq.heappush(heap, entry(last))
            heapq.heappush(heap, entry(following))
