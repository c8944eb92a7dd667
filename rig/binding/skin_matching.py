"""Finds the place on the creature's own skin that each vertex of an imported mesh stands for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.skin.mesh import component_labels, face_areas, sampling_matrix
from beastwright.core.triangles import gather, vertex_normals
from beastwright.core.vectors import Floats, Ints, cross, dot, length, unit
from beastwright.rig.binding.sculpt_pose import jointed
from beastwright.rig.quaternions import from_rotvec, multiply
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skinned_mesh import SkinnedMesh

# Lengths are against the creature's size.
FACING = 0.025  # skin that faces the other way counts as twice this further off
ON_IT = 2e-5
REACH = 0.07  # a part of the creature that is further than this from the mesh is not in it
SCATTERED = 20_000
_LONGEST_MOUTH = 2.5  # A mouth's lining is within this many lengths of its jaw from the hinge.
_LINING_REACHES = (2 * FACING, FACING, FACING, 0.6 * FACING)  # Each round of opening a jaw needs a closer match.
_PLAINLY_WIDER = 0.05  # radians
_SPHERES = 2500
_STIFFNESSES = (30, 10, 3, 1, 0.3, 0.1)


class SkinMatches(NamedTuple):
    """Each vertex of the mesh has a row. Lengths are against the creature's size."""

    weights: sparse.csr_array
    """These (v, j) are the skin's weights at the match."""
    gaps: Floats
    exact: NDArray[np.bool_]
    """These vertices lie on vertices of the skin."""
    nearest: Ints
    """Each has this nearest vertex of the skin."""
    posed: Floats
    bound: Floats
    """The match is here (v, 3) in the bind pose."""

    def taking(self, vertices: Ints) -> "SkinMatches":
        columns: list[Any] = list(self)
        return SkinMatches(*(each[vertices] for each in columns))


class _Cloud(NamedTuple):
    points: Floats
    normals: Floats

    @property
    def keys(self) -> Floats:
        return np.hstack([self.points, self.normals * FACING])

    def mixed(self, origins: sparse.csr_array) -> "_Cloud":
        return _Cloud(origins @ self.points, unit(origins @ self.normals))


def match_skin(guide: SkinnedMesh, pose: WorldPose | None, size: float, points: Floats, faces: Ints) -> SkinMatches:
    """Each vertex gets the nearest skin that faces the same way. `points` are in units of `size`, and in `pose`."""
    count, bound = len(guide.skeleton.names), guide.mesh.positions / size
    moves = guide.skeleton.skin_matrices(pose) if pose else np.tile(np.eye(3, 4), (count, 1, 1))
    posed = guide.weights.deform(guide.mesh.positions, moves) / size if pose else bound
    skin, seeds = _Cloud(posed, vertex_normals(posed, guide.mesh.faces)), guide.weights.table(count)
    gaps, nearest = map(np.asarray, KDTree(skin.points).query(points, eps=0.1))
    if (exact := gaps < ON_IT).all():
        return SkinMatches(seeds[nearest], gaps, exact, nearest, posed[nearest], bound[nearest])

    pieces, normals = component_labels(faces, len(points)), vertex_normals(points, faces)
    areas = gather(faces.ravel(), np.repeat(face_areas(points, faces), 3)[:, None], len(points))[:, 0]
    normals *= np.where(np.bincount(pieces, areas * dot(normals, skin.normals[nearest])) < 0, -1, 1)[pieces, None]
    surface = _Cloud(points, normals)
    scattered = surface.mixed(sampling_matrix(points, faces, SCATTERED))
    seeds = _with_jaws_as_modelled(guide, moves, size, seeds, skin, scattered)
    everywhere = after_themselves(sampling_matrix(skin.points, guide.mesh.faces, SCATTERED))
    skin, seeds = skin.mixed(everywhere), everywhere @ seeds
    shifts = seeds @ _drawn_toward(scattered, skin, seeds, guide.skeleton.parents)
    gaps, found = map(np.asarray, KDTree(skin._replace(points=skin.points + shifts).keys).query(surface.keys, eps=0.1))
    gaps, found = np.where(exact, ON_IT, gaps + 0.25 * length(shifts[found])), np.where(exact, nearest, found)
    return SkinMatches(seeds[found], gaps, exact, nearest, skin.points[found], (everywhere @ bound)[found])


def after_themselves(mixes: sparse.csr_array) -> sparse.csr_array:
    """Return a matrix that gives the points that it is applied to, followed by these mixes of them."""
    return sparse.csr_array(sparse.vstack([sparse.eye_array(mixes.shape[1]), mixes]))


def _with_jaws_as_modelled(
    guide: SkinnedMesh, moves: Floats, size: float, seeds: sparse.csr_array, skin: _Cloud, mesh: _Cloud
) -> sparse.csr_array:
    """A jaw is bound open. Where the mesh's mouth is less open, the jaw's carrier gets the weight to spare the chin."""
    tree, heirs = KDTree(mesh.keys), np.eye(seeds.shape[1])
    for jaw in guide.body.having(ChainType.JAW):
        joint = guide.skeleton.chains[jaw.name][0]
        gape = jaw.gape + _widening(guide, jaw, moves, size, seeds, skin, tree, FACING)
        fraction = float(np.clip(1.05 * gape / jaw.gape, 0, 1))
        heirs[joint, [joint, guide.skeleton.parents[joint]]] = fraction, 1 - fraction
    return sparse.csr_array(seeds @ sparse.csr_array(heirs))


def with_jaws_widened(guide: SkinnedMesh, pose: WorldPose, positions: Floats, faces: Ints) -> WorldPose:
    """Open each jaw of the pose further if the mesh's mouth is plainly wider, so that clips can shut it."""
    size, skeleton = float(np.ptp(guide.mesh.positions, axis=0).max()), guide.skeleton
    mesh = _Cloud(positions / size, vertex_normals(positions, faces))
    tree = KDTree(mesh.mixed(sampling_matrix(positions, faces, SCATTERED)).keys)
    seeds = guide.weights.table(len(skeleton.names))

    def opened(joint: int, angle: float) -> WorldPose:
        rotations = pose.rotations.copy()
        rotations[joint : joint + 2] = multiply(rotations[joint], from_rotvec(skeleton.bind[joint, :3, 0] * angle))
        return jointed(skeleton, rotations, pose.positions[1])

    for jaw in guide.body.having(ChainType.JAW):
        joint, angle = skeleton.chains[jaw.name][0], 0.0
        for reach in _LINING_REACHES:
            moves = skeleton.skin_matrices(opened(joint, angle))
            points = guide.weights.deform(guide.mesh.positions, moves) / size
            skin = _Cloud(points, vertex_normals(points, guide.mesh.faces))
            angle += _widening(guide, jaw, moves, size, seeds, skin, tree, reach)
            if angle < _PLAINLY_WIDER:
                break
        else:
            pose = opened(joint, angle)
    return pose


def _widening(
    guide: SkinnedMesh,
    jaw: Chain,
    moves: Floats,
    size: float,
    seeds: sparse.csr_array,
    skin: _Cloud,
    mesh: KDTree,
    reach: float,
) -> float:
    """Return by what angle the mesh's mouth is wider than the skin's, or -inf if it has no lining within `reach`."""
    joint, wider = guide.skeleton.chains[jaw.name][0], 0.0
    turn = moves[joint, :, :3]
    hinge, chin = (jaw.joints @ turn.T + moves[joint, :, 3]) / size
    along, span, offsets = unit(chin - hinge), length(chin - hinge), skin.points - hinge
    side_view = along + 1j * cross(along, turn @ guide.skeleton.bind[joint, :3, 0])  # The jaw shuts toward +i.
    out_front = (offsets @ along > 0.5 * span) & (length(offsets) < _LONGEST_MOUTH * span)
    for bone, way in ((joint, 1), (int(guide.skeleton.parents[joint]), -1)):
        lining = out_front & (seeds[:, [bone]].toarray()[:, 0] > 0.8) & (way * skin.normals @ side_view.imag > 0.5)
        gaps, found = map(np.asarray, mesh.query(skin.keys[lining]))
        closer = np.angle(((mesh.data[found, :3] - hinge) @ side_view) / (offsets[lining] @ side_view))
        wider -= way * float(np.median(closer)) if lining.any() and np.median(gaps) < reach else np.inf
    return wider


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
        trust = np.r_[0.5 * np.exp(-((gaps / REACH) ** 2)), np.ones(_SPHERES)]
        trusted = sparse.csr_array(seeds[rows].T * trust)
        pulls = trusted @ (mesh.points[np.r_[ahead, spheres]] - skin.points[rows])
        shifts = np.linalg.solve((trusted @ seeds[rows]).toarray() + 10 * stiffness * bending, pulls)
    return shifts
