"""Models the skin that a sculpt hid where its limbs touched, after the creature's own skin there.

Each hole is closed by a patch that is drawn to that skin. A stretch of limb that was hidden on every side, such as the
shin of a sitting cat, cannot be made so, and gets a closed piece of the skin itself, whose ends lie inside the mesh.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.mesh import component_labels, sampling_matrix
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep
from beastwright.rig.binding.hole_filling import filled, refined, rims
from beastwright.rig.binding.skin_matching import FACING, REACH, SCATTERED
from beastwright.rig.binding.skin_samples import SkinSamples
from beastwright.rig.heat_diffusion import heat_solver
from beastwright.rig.skin_weights import Weights, strongest
from beastwright.rig.skinned_mesh import SkinnedMesh

# Lengths are against the creature's size.
_EDGE = 0.008  # A patch's edges are this long, or as long as those of its rim.
_FILLET = 0.022  # The crease between two limbs curls their skin up this far from it.
_AROUND = 800  # So many vertices near the rims measure how far the mesh is from the skin there.
_PULLS = (0.03, 0.1, 0.2, 0.3, 0.3)  # These draw a patch to the skin, against the pull of a neighbouring point.
_FADING = 0.03  # The rim's distance from the skin fades across a patch at this rate.
_BARE = 0.014  # Skin that is this far from the patched mesh is missing from it.
_LIMBS = (ChainType.LEG, ChainType.ARM, ChainType.TAIL, ChainType.NECK, ChainType.TENTACLE)
_OVERLAP, _SINKING = 0.05, 0.012  # A piece of skin runs this far on past what is missing, and sinks by this much.


class Patches(NamedTuple):
    """The vertices on the rims come first, and then the `inner` ones."""

    rim: Ints
    """These vertices of the mesh are round the holes."""
    inner: Floats
    faces: Ints
    sources: Ints
    """Each inner vertex takes its colour and shape keys from this vertex of the mesh."""


def patch(
    guide: SkinnedMesh, loops: Sequence[list[int]], positions: Floats, spread: Floats, kept: Ints, weights: Weights
) -> tuple[Floats, Patches, Weights]:
    """Close these loops in the `kept` faces of a mesh in the bind pose. `spread` has its limbs further apart.

    Return the positions with the skin round the holes laid flat, the patches, and their inner vertices' weights.
    """
    rim = np.array([vertex for loop in loops for vertex in loop], int)
    if not loops:
        return positions, Patches(rim, positions[:0], kept[:0], rim), weights.taking(rim)
    skin, count, own = SkinSamples(guide), len(rim), weights.taking(rim[:0])
    positions = _flattened(skin, positions, rim)
    points = positions[rim] / skin.size
    faces = filled(spread[rim], [range(*ends) for ends in pairwise(accumulate(map(len, loops), initial=0))])
    points, faces = refined(points, faces, max(_EDGE, float(np.median(length(np.diff(points, axis=0))))))
    if len(points) > count:
        points, own = _drawn_to_skin(skin, points, faces, weights.taking(rim))
    taken, pieces, piece_faces = _missing_skin(guide, skin, (positions / skin.size, kept), (points, faces))
    inner, faces = np.vstack([points[count:], pieces]), np.vstack([faces, len(points) + piece_faces])
    sources = rim[KDTree(points[:count]).query(inner)[1]]
    return positions, Patches(rim, inner * skin.size, faces, sources), stacked(own, guide.weights.taking(taken))


def stacked(*weights: Weights) -> Weights:
    return Weights(np.vstack([each.joints for each in weights]), np.vstack([each.values for each in weights]))


def _flattened(skin: SkinSamples, positions: Floats, rim: Ints) -> Floats:
    """Bring the vertices near the rims as close to the skin as those a little further off are."""
    points = positions / skin.size
    gaps = np.asarray(KDTree(points[rim]).query(points, distance_upper_bound=2 * _FILLET)[0])
    near, around = np.flatnonzero(gaps < _FILLET), np.flatnonzero(np.isfinite(gaps))
    around = around[:: len(around) // _AROUND + 1]
    distances, nearest = map(
        np.asarray, KDTree(points[around]).query(points[near], list(range(1, min(len(around), 24) + 1)))
    )
    shares = (1.001 - distances / (distances[:, -1:] + 1e-12)) * (0.02 + gaps[around] / _FILLET)[nearest] ** 2
    wanted = (shares * skin.heights(points[around])[0][nearest]).sum(axis=1) / shares.sum(axis=1)
    heights, normals = skin.heights(points[near])
    steps = np.clip(wanted - heights, -_FILLET, _FILLET) * smoothstep(_FILLET, 0.2 * _FILLET, gaps[near])
    positions = positions.copy()
    positions[near] += normals * steps[:, None] * skin.size
    return positions


def _drawn_to_skin(skin: SkinSamples, points: Floats, faces: Ints, rim: Weights) -> tuple[Floats, Weights]:
    """Return the points, about as far from the skin as the rim is, and the weights of the inner ones."""
    count, points = len(rim.joints), points.copy()
    half = sparse.csr_array((np.ones(faces.size), (faces.ravel(), faces[:, [1, 2, 0]].ravel())), (len(points),) * 2)
    links = sparse.csr_array((half + half.T) / 2)
    stiffness, from_rim = (
        sparse.csr_array(sparse.diags_array(links.sum(axis=1)) - links)[count:, count:],
        links[count:, :count],
    )
    heights = heat_solver(stiffness, np.full(len(points) - count, _FADING))(
        np.asarray(from_rim @ skin.heights(points[:count])[0])
    )
    for pull in _PULLS:
        keys = np.hstack([points, vertex_normals(points, faces) * FACING])[count:]
        gaps, found = map(np.asarray, skin.facing.query(keys, eps=0.2))
        heat = pull * np.exp(-((gaps / REACH) ** 2))[:, None]
        solve, goals = heat_solver(stiffness, heat[:, 0]), skin.points[found] + skin.normals[found] * heights[:, None]
        points[count:] = solve(from_rim @ points[:count] + heat * goals)
    table = solve((from_rim @ rim.table(skin.weights.shape[1])).toarray() + heat * skin.weights[found].toarray())
    vertices, joints = np.nonzero(table > 0)
    return points, strongest(vertices, joints, table[vertices, joints])


def _missing_skin(
    guide: SkinnedMesh, skin: SkinSamples, surface: tuple[Floats, Ints], patches: tuple[Floats, Ints]
) -> tuple[Ints, Floats, Ints]:
    """Return the guide's vertices that make the closed pieces, their positions, and the faces.

    Skin is missing if it is well outside the mesh's `surface` and its `patches`, and nearest to those. Its bone has to
    be outside them too, because a limb that is only thinner than the creature's lacks nothing.
    """
    mesh = guide.mesh
    own, pieces = mesh.positions / skin.size, component_labels(mesh.faces, len(mesh.positions))
    both = np.stack([own, _on_bones(guide) / skin.size])
    (to_mesh, over_mesh), (to_patches, over_patches) = _distances(both, *surface), _distances(both, *patches)
    outside = np.where(to_mesh < to_patches, over_mesh, over_patches).all(axis=0)
    to_mesh, to_patches = to_mesh[0], to_patches[0]
    limbs = np.array([chain.role in _LIMBS for chain in guide.body.chains])[mesh.owners] & (pieces == pieces[0])
    missing = limbs & outside & (np.minimum(to_mesh, to_patches) > _BARE) & (to_patches < to_mesh + _BARE / 2)
    gaps = np.asarray(KDTree(own[missing]).query(own)[0])
    near = (gaps < _OVERLAP) & (pieces == pieces[0]) & np.isin(mesh.owners, mesh.owners[missing])
    taken, piece_faces = np.unique(mesh.faces[near[mesh.faces].all(axis=1)], return_inverse=True)
    depths = _SINKING * smoothstep(0.4 * _OVERLAP, _OVERLAP, gaps[taken])
    sunk = own[taken] - mesh.normals[taken] * depths[:, None]
    return taken, sunk, np.vstack([piece_faces, filled(sunk, rims(sunk, piece_faces[:, ::-1]))])


def _on_bones(guide: SkinnedMesh) -> Floats:
    """Return the point of its heaviest bone that each vertex is nearest to."""
    joints, bones = guide.skeleton.positions, guide.weights.joints[:, 0]
    starts, spans = joints[bones], joints.take(bones + 1, axis=0, mode="clip") - joints[bones]
    along = dot(guide.mesh.positions - starts, spans) / (dot(spans, spans) + 1e-12)
    return np.asarray(starts + along.clip(0, 1)[:, None] * spans)


def _distances(wanted: Floats, points: Floats, faces: Ints) -> tuple[Floats, NDArray[np.bool_]]:
    """Return how far some points are from a surface, and whether they are on its outer side."""
    faces = faces[:: len(faces) // (5 * SCATTERED) + 1]
    samples = sampling_matrix(points, faces, SCATTERED)
    places, normals = samples @ points, samples @ vertex_normals(points, faces)
    gaps, nearest = map(np.asarray, KDTree(places).query(wanted, eps=0.1))
    return gaps, dot(wanted - places[nearest], normals[nearest]) > 0
