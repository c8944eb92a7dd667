"""Finds the faces that would stretch between limbs once those part, and puts patches in their place."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.skin.mesh import component_labels
from beastwright.core.vectors import Floats, Ints, length
from beastwright.rig.binding.hole_filling import rims
from beastwright.rig.binding.patches import Patches

_NEAR_CONTACT = 0.04  # of the size
_LEAST_GROWTH, _LEAST_STRETCH = 0.02, 3.0  # A web's edge grows by this fraction of the size, and to this many times.


def find_webs(sculpted: MeshAsset, positions: Floats, contacts: Floats) -> tuple[Ints, list[list[int]]]:
    """Return the triangles of the polygons near `contacts` that these positions overstretch, and the loops of vertices
    round them."""
    faces, stretched = sculpted.faces, np.zeros(len(sculpted.faces), bool)
    for starts, ends in zip(faces.T, np.roll(faces.T, 1, axis=0), strict=True):
        before, after = (length(each[starts] - each[ends]) for each in (sculpted.positions, positions))
        stretched |= after > np.maximum(_LEAST_STRETCH * before, before + _LEAST_GROWTH * sculpted.size)
    gaps = np.asarray(KDTree(contacts).query(sculpted.positions[faces[stretched]])[0])
    stretched[stretched] = gaps.min(axis=1) < _NEAR_CONTACT * sculpted.size
    sizes = sculpted.as_polygons.sizes
    owners = np.repeat(np.arange(len(sizes)), sizes - 2)
    webs = np.flatnonzero(np.isin(owners, owners[stretched]))
    if not 0 < len(webs) < len(faces) / 2:
        return webs[:0], []
    return webs, list(rims(sculpted.positions, faces[webs]))


def patched_order(asset: MeshAsset, patches: Patches) -> Ints:
    """Return the patched mesh's vertices, as indices among the mesh's own followed by the patches'.

    The patches' inner vertices come after those of the file, and their rims are the last of the copies.
    """
    count, rim, inner = len(asset.positions), len(patches.rim), len(patches.inner)
    return np.asarray(np.r_[: asset.own_count, count + rim : count + rim + inner, asset.own_count : count + rim])


def patched_sources(asset: MeshAsset, patches: Patches) -> Ints:
    """Return the vertex of the mesh that each vertex of the patched mesh takes after."""
    return np.concatenate([np.arange(len(asset.positions)), patches.rim, patches.sources])[
        patched_order(asset, patches)
    ]


def patched(asset: MeshAsset, webs: Ints, patches: Patches) -> MeshAsset:
    """A patch has the material and the texel of one vertex of its rim, which may run through several UV islands."""
    if not len(webs):
        return asset
    count, order = len(asset.positions), patched_order(asset, patches)
    numbers, own = order.argsort(), np.r_[patches.rim, patches.sources]
    whole = asset.with_vertices(patched_sources(asset, patches), np.r_[asset.copies, asset.origins[patches.rim]])
    whole.positions[asset.own_count : whole.own_count] = patches.inner
    pieces = component_labels(patches.faces, len(own))
    models = own[np.unique(pieces, return_index=True)[1]][pieces]
    for uvs, sculpted in zip(whole.uvs, asset.uvs, strict=True):
        uvs[numbers[count:]] = sculpted[models]
    submeshes = np.searchsorted([each.stop for each in asset.submeshes], np.arange(len(asset.faces)), "right")
    of_vertices = np.zeros(count, int)
    of_vertices[asset.faces[webs]], submeshes[webs] = submeshes[webs, None], -1
    submeshes = np.r_[submeshes, of_vertices[models[patches.faces[:, 0]]]]
    faces, polygons = numbers[np.vstack([asset.faces, count + patches.faces])], asset.polygons
    if polygons:
        sizes = np.r_[polygons.sizes, np.full(len(patches.faces), 3)]
        corners, groups = np.r_[polygons.corners, count + patches.faces.ravel()], submeshes[np.cumsum(sizes - 2) - 1]
        polygons = Polygons(sizes[_grouped(groups)], numbers[corners[_grouped(groups.repeat(sizes))]])
    stops = np.cumsum(np.bincount(submeshes + 1, minlength=len(asset.submeshes) + 1)[1:]).tolist()
    ranges = zip([0, *stops], stops, asset.submeshes, strict=False)
    spans = tuple(Submesh(start, stop, each.material) for start, stop, each in ranges if stop > start)
    return replace(whole, faces=faces[_grouped(submeshes)], submeshes=spans, polygons=polygons)


def _grouped(submeshes: Ints) -> Ints:
    """Return the order that groups items by their submeshes, and leaves out those that have -1."""
    return submeshes.argsort(kind="stable")[np.count_nonzero(submeshes < 0) :]
