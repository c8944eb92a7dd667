"""Transfers skin weights from the creature's own skin to an imported mesh.

Each vertex is seeded from the nearest skin that faces the same way, more strongly the nearer it is, and heat diffusion
fills in the rest. A mesh that lies on the skin gets its weights exactly, and a loose likeness smooth ones.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import ChainType
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.skin.decimate import decimate
from beastwright.core.skin.mesh import barycentric_matrix, component_labels, face_areas, sampling_matrix
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit
from beastwright.rig.skin_weights import Weights, diffused, laplacian
from beastwright.rig.skinned_mesh import SkinnedMesh

# Lengths are against the creature's size.
_FACING = 0.025  # skin that faces the other way counts as twice this further off
_ON_IT = 2e-5
_REACH = 0.07  # a part of the creature that is further than this from the mesh is not in it
_HEAT = 1.0
_LONGEST_MOUTH = 2.5  # A mouth's lining is within this many lengths of its jaw from the hinge.
_MOST_SOLVED = 160_000  # triangles; a finer mesh is solved through a coarser copy
_LOOSE = 0.04  # of the area; a smaller piece, such as an eye or a buckle, follows what it lies on
_SCATTERED, _SPHERES = 20_000, 2500
_STIFFNESSES = (30, 10, 3, 1, 0.3, 0.1)


class _Cloud(NamedTuple):
    points: Floats
    normals: Floats

    @property
    def keys(self) -> Floats:
        return np.hstack([self.points, self.normals * _FACING])

    def mixed(self, origins: sparse.csr_array) -> "_Cloud":
        return _Cloud(origins @ self.points, unit(origins @ self.normals))


def transfer_weights(guide: SkinnedMesh, asset: MeshAsset) -> Weights:
    """`asset` already stands where `guide` does. It is solved with its seams shut, so they never open."""
    size, welded = float(np.ptp(guide.mesh.positions, axis=0).max()), asset.welded()
    points = asset.positions[welded.firsts] / size
    if len(welded.faces) <= _MOST_SOLVED:
        return _solved(guide, size, points, welded.faces).taking(welded.points)
    coarse, faces = decimate(points, welded.faces, _MOST_SOLVED // 2)
    known, wanted = (_Cloud(p, vertex_normals(p, f) / 8).keys for p, f in ((coarse, faces), (points, welded.faces)))
    return _solved(guide, size, coarse, faces).mixed(_between(known, wanted)).taking(welded.points)


def _solved(guide: SkinnedMesh, size: float, points: Floats, faces: Ints) -> Weights:
    skin = _Cloud(guide.mesh.positions / size, vertex_normals(guide.mesh.positions, guide.mesh.faces))
    pieces, (stiffness, areas) = component_labels(faces, len(points)), laplacian(points, faces)
    gaps, nearest = map(np.asarray, KDTree(skin.points).query(points, eps=0.1))
    normals = vertex_normals(points, faces)
    normals *= np.where(np.bincount(pieces, areas * dot(normals, skin.normals[nearest])) < 0, -1, 1)[pieces, None]
    seeds, exact = guide.weights.table(len(guide.skeleton.names)), gaps < _ON_IT
    if exact.all():
        return guide.weights.taking(nearest)

    surface = _Cloud(points, normals)
    scattered = surface.mixed(sampling_matrix(points, faces, _SCATTERED))
    seeds = _with_jaws_as_modelled(guide, size, seeds, skin, scattered)
    everywhere = _after_themselves(sampling_matrix(skin.points, guide.mesh.faces, _SCATTERED))
    skin, seeds = skin.mixed(everywhere), everywhere @ seeds
    shifts = seeds @ _drawn_toward(scattered, skin, seeds, guide.skeleton.parents)
    gaps, found = map(np.asarray, KDTree(skin._replace(points=skin.points + shifts).keys).query(surface.keys, eps=0.1))
    gaps, found = np.where(exact, _ON_IT, gaps + 0.25 * length(shifts[found])), np.where(exact, nearest, found)
    weights = diffused(stiffness, _HEAT * (areas + 1e-9) / (gaps + _ON_IT) ** 2, seeds[found])
    loose = (np.bincount(pieces, areas) < _LOOSE * areas.sum())[pieces] & ~exact
    return _carried(weights, points, faces, loose)


def _with_jaws_as_modelled(
    guide: SkinnedMesh, size: float, seeds: sparse.csr_array, skin: _Cloud, mesh: _Cloud
) -> sparse.csr_array:
    """A jaw is bound open. Where the mesh's mouth is less open, the jaw's carrier gets the weight to spare the chin."""
    tree, heirs = KDTree(mesh.keys), np.eye(seeds.shape[1])
    for jaw in guide.body.having(ChainType.JAW):
        joint = guide.skeleton.chains[jaw.name][0]
        carrier, (hinge, chin), gape = int(guide.skeleton.parents[joint]), jaw.joints / size, jaw.gape
        along, reach, offsets = unit(chin - hinge), length(chin - hinge), skin.points - hinge
        side_view = along + 1j * cross(along, guide.skeleton.bind[joint, :3, 0])  # The jaw shuts toward +i.
        out_front = (offsets @ along > 0.5 * reach) & (length(offsets) < _LONGEST_MOUTH * reach)
        for bone, way in ((joint, 1), (carrier, -1)):
            lining = out_front & (seeds[:, [bone]].toarray()[:, 0] > 0.8) & (way * skin.normals @ side_view.imag > 0.5)
            gaps, found = map(np.asarray, tree.query(skin.keys[lining]))
            closer = np.angle(((mesh.points[found] - hinge) @ side_view) / (offsets[lining] @ side_view))
            gape -= way * float(np.median(closer)) if lining.any() and np.median(gaps) < _FACING else np.inf
        fraction = float(np.clip(1.05 * gape / jaw.gape, 0, 1))
        heirs[joint, [joint, carrier]] = fraction, 1 - fraction
    return sparse.csr_array(seeds @ sparse.csr_array(heirs))


def _drawn_toward(mesh: _Cloud, skin: _Cloud, seeds: sparse.csr_array, parents: Ints) -> Floats:
    """Return a shift (j, 3) of each bone that lays the skin on the mesh, where the mesh holds a limb another way."""
    count = len(parents)
    links = np.eye(count)[1:] - np.eye(count)[parents[1:]]
    bending = links.T @ links + 1e-4 * np.eye(count)
    every = len(skin.points) // (3 * _SPHERES) + 1
    skin, seeds = _Cloud(skin.points[::-every], skin.normals[::-every]), seeds[np.arange(seeds.shape[0])[::-every]]
    tree, spheres = KDTree(mesh.keys), np.linspace(0, len(mesh.points) - 1, _SPHERES).astype(int)
    shifts = np.zeros((count, 3))
    for stiffness in _STIFFNESSES:
        moved = skin._replace(points=skin.points + seeds @ shifts).keys
        gaps, ahead = tree.query(moved[::3], eps=0.5)
        rows = np.r_[np.arange(len(moved))[::3], KDTree(moved).query(mesh.keys[spheres], eps=0.5)[1]]
        trust = np.r_[0.5 * np.exp(-((gaps / _REACH) ** 2)), np.ones(_SPHERES)]
        trusted = sparse.csr_array(seeds[rows].T * trust)
        pulls = trusted @ (mesh.points[np.r_[ahead, spheres]] - skin.points[rows])
        shifts = np.linalg.solve((trusted @ seeds[rows]).toarray() + 10 * stiffness * bending, pulls)
    return shifts


def _carried(weights: Weights, points: Floats, faces: Ints, loose: Ints) -> Weights:
    """Loose vertices that lie on a large piece take its weights, so that the two never part."""
    large = faces[~loose[faces].any(axis=1)]
    if not loose.any() or face_areas(points, large).sum() < 0.5 * face_areas(points, faces).sum():
        return weights
    places = sampling_matrix(points, large, _SCATTERED)
    near = np.flatnonzero(loose)
    mixes = _between(places @ points, points[near]) @ places
    lying = length(mixes @ points - points[near]) < _REACH / 2
    rows = np.arange(len(points))
    rows[near[lying]] = len(points) + np.flatnonzero(lying)
    return weights.mixed(_after_themselves(mixes)[rows])


def _after_themselves(mixes: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(sparse.vstack([sparse.eye_array(mixes.shape[1]), mixes]))


def _between(known: Floats, wanted: Floats, count: int = 5) -> sparse.csr_array:
    """Return each wanted point as a mix of the nearest known ones, which changes smoothly from one to the next."""
    gaps, nearest = map(np.asarray, KDTree(known).query(wanted, count + 1, eps=0.1))
    return barycentric_matrix(nearest[:, :-1], (1.001 - gaps[:, :-1] / (gaps[:, -1:] + 1e-12)) ** 2, len(known))
