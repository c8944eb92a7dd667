"""Transfers skin weights from the creature's own skin to an imported mesh.

Each vertex is seeded from its match on the skin, more strongly the nearer that is, and heat diffusion fills in the
rest. A mesh that lies on the skin gets its weights exactly, and a loose likeness smooth ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import ChainType
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Welded
from beastwright.core.skin.decimate import decimate
from beastwright.core.skin.mesh import barycentric_matrix, component_labels, face_areas, sampling_matrix
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep
from beastwright.rig.binding.group_weights import on_rig
from beastwright.rig.binding.limb_contacts import APART, without_contacts
from beastwright.rig.binding.own_pieces import shared_pieces
from beastwright.rig.binding.patches import stacked
from beastwright.rig.binding.skin_matching import FACING, ON_IT, REACH, SCATTERED, after_themselves, match_skin
from beastwright.rig.heat_diffusion import diffused, laplacian
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import SkinnedMesh

_HEAT = 1.0
_MOST_SOLVED = 160_000  # triangles; a finer mesh is solved through a coarser copy
_PROBES, _OFF_SKIN = 2000, 0.006  # A subdivided copy of the skin is within this fraction of its size from it.
_MIXED = 5  # A point takes its weights from this many of the nearest known ones.
_OPEN_JAW = 0.85
_LOOSE = 0.04  # of the area; a smaller piece, such as an eye or a buckle, follows what it lies on


class SolvedCopy(NamedTuple):
    """The weights are solved on a copy of the mesh, which has its seams shut and may be coarser."""

    size: float
    points: Floats
    """The points are in units of `size`, which is the creature's."""
    faces: Ints
    """The faces that join limbs which only touch are left out."""
    contacts: Floats
    """These points (n, 3) are on those faces, in metres."""
    weights: Weights
    to_mesh: sparse.csr_array
    """Each vertex of the mesh is a mix of the points."""


def transfer_weights(guide: SkinnedMesh, asset: MeshAsset) -> Weights:
    """`asset` already stands where `guide` does, in the bind pose. A vertex that has groups keeps their weights."""
    own = asset.groups and on_rig(asset.groups, guide.body, guide.skeleton)
    if own and own.given.all():
        return own.weights
    welded = asset.welded()
    weights = _with_own_pieces(guide, asset, welded, weights_in_pose(guide, None, asset, welded)[0])
    return own.over(weights) if own else weights


def _with_own_pieces(guide: SkinnedMesh, asset: MeshAsset, welded: Welded, solved: Weights) -> Weights:
    """A piece that is one of the skin's takes its weights from that piece alone, wherever it still lies on it."""
    size = float(np.ptp(guide.mesh.positions, axis=0).max())
    skin, points = guide.mesh.positions / size, asset.positions[welded.firsts] / size
    theirs, ours, on_shell = shared_pieces(skin, guide.mesh.faces, points, welded.faces)
    if not (on_shell & (ours >= 0)).any():  # It has been fused or remeshed, so its pieces no longer overlap.
        return solved
    probes = np.flatnonzero(ours >= 0)[:: len(points) // _PROBES + 1]
    gaps = np.asarray(KDTree(skin).query(points[probes])[0])
    if (gaps < ON_IT).all() or np.median(gaps) > _OFF_SKIN:
        return solved
    known = np.column_stack([_keys(skin, guide.mesh.faces), theirs])
    rows = np.flatnonzero(ours >= 0)
    mixes = _between(known, np.column_stack([_keys(points, welded.faces), ours])[rows])
    misses = points[rows] - mixes @ skin
    heights = np.maximum(np.abs(dot(misses, mixes @ guide.mesh.normals)), length(misses) / 3)
    shares, places = np.zeros(len(points)), np.zeros(len(points), int)
    shares[rows] = np.where(on_shell[rows], 1, smoothstep(_OFF_SKIN, _OFF_SKIN / 3, heights))
    for jaw in (guide.skeleton.chains[chain.name][0] for chain in guide.body.having(ChainType.JAW)):
        if solved.values.max(where=solved.joints == jaw, initial=0) < _OPEN_JAW:  # The mouth has been sculpted shut.
            shares[rows] *= smoothstep(
                0.1, 0, mixes @ (guide.weights.values * (guide.weights.joints == jaw)).sum(axis=1)
            )
    places[rows] = np.arange(len(rows))
    shares, own = shares[welded.points], mixes[places[welded.points]]
    blend = sparse.hstack([sparse.diags_array(shares) @ own, sparse.diags_array(1 - shares)])
    return stacked(guide.weights, solved).mixed(sparse.csr_array(blend))


def weights_in_pose(
    guide: SkinnedMesh, pose: WorldPose | None, asset: MeshAsset, welded: Welded
) -> tuple[Weights, SolvedCopy]:
    """`asset` lies where `guide` does in this pose. Vertices at one position get the same weights."""
    size = float(np.ptp(guide.mesh.positions, axis=0).max())
    fine = asset.positions[welded.firsts] / size
    large = len(welded.faces) > _MOST_SOLVED
    points, whole = decimate(fine, welded.faces, _MOST_SOLVED // 2) if large else (fine, welded.faces)
    matches, faces = match_skin(guide, pose, size, points, whole), whole
    if matches.exact.all():
        weights = guide.weights.taking(matches.nearest)
        mixes = sparse.csr_array(sparse.eye_array(len(points)))
    else:
        if pose:
            matches, faces = without_contacts(guide, matches, points, whole)
        stiffness, areas = laplacian(points, faces)
        weights = diffused(stiffness, _HEAT * (areas + 1e-9) / (matches.gaps + ON_IT) ** 2, matches.weights)
        pieces = component_labels(whole, len(points))
        mixes = _carriers(points, whole, (np.bincount(pieces, areas) < _LOOSE * areas.sum())[pieces] & ~matches.exact)
    if large:
        known, wanted = (_keys(*each) for each in ((points, whole), (fine, welded.faces)))
        mixes = _between(known, wanted, matches.bound - matches.posed if pose else None) @ mixes
    unmixed = mixes.nnz == len(points) == len(fine)
    spread = weights if unmixed else weights.mixed(mixes)
    uses, joined = (np.bincount(each.ravel(), minlength=len(points)) for each in (whole, faces))
    copy = SolvedCopy(size, points, faces, points[joined < uses] * size, weights, mixes[welded.points])
    return spread.taking(welded.points), copy


def _keys(points: Floats, faces: Ints) -> Floats:
    return np.hstack([points, vertex_normals(points, faces) * (FACING / 8)])


def _carriers(points: Floats, faces: Ints, loose: Ints) -> sparse.csr_array:
    """Return each vertex as itself, or as the large piece that a loose one lies on, so that the two never part."""
    large = faces[~loose[faces].any(axis=1)]
    if not loose.any() or face_areas(points, large).sum() < 0.5 * face_areas(points, faces).sum():
        return sparse.csr_array(sparse.eye_array(len(points)))
    places = sampling_matrix(points, large, SCATTERED)
    near = np.flatnonzero(loose)
    mixes = _between(places @ points, points[near]) @ places
    lying = length(mixes @ points - points[near]) < REACH / 2
    rows = np.arange(len(points))
    rows[near[lying]] = len(points) + np.flatnonzero(lying)
    return after_themselves(mixes)[rows]


def _between(known: Floats, wanted: Floats, travels: Floats | None = None) -> sparse.csr_array:
    """Return each wanted point as a mix of the nearest known ones, which changes smoothly from one to the next.

    Points whose `travels` to the bind pose take them apart are not mixed.
    """
    gaps, nearest = map(np.asarray, KDTree(known, balanced_tree=False).query(wanted, _MIXED + 1, eps=0.1, workers=-1))
    shares, nearest = (1.001 - gaps[:, :-1] / (gaps[:, -1:] + 1e-12)) ** 2, nearest[:, :-1]
    if travels is not None:
        for column in range(1, _MIXED):
            shares[length(travels[nearest[:, column]] - travels[nearest[:, 0]]) > APART, column] = 0
    return barycentric_matrix(nearest, shares, len(known))
