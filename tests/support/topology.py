"""Measures a quad mesh as a character modeller would."""

import numpy as np
from scipy.sparse import csr_array

from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.cage.builder import INFLATED
from beastwright.core.skin.mesh import component_labels
from beastwright.core.triangles import quads_of
from beastwright.rig.rigged_body import RiggedBody

SHARP = (ChainType.EAR, ChainType.TRAILING)
"""The rims of ears and membranes are meant to fold, as are lips, lids and nostrils."""
DIGITED = (ChainType.LEG, ChainType.ARM, ChainType.FINGER)


def skin_quads(skinned_mesh):
    """The faces of the skin, without its shells."""
    cage = skinned_mesh.cage.quads
    return quads_of(skinned_mesh.mesh.faces)[np.repeat(cage.quads[:, 0] < cage.skin_vertices, 4**skinned_mesh.level)]


def edges_of(quads):
    return np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1).reshape(-1, 2)


def measure(skinned_mesh):
    """`pieces` is 1 unless a limb found no room on its host. `folded` has the chains with edges of over 120 degrees."""
    quads, mesh, body = skin_quads(skinned_mesh), skinned_mesh.mesh, skinned_mesh.body
    directed, vertices = edges_of(quads), np.unique(quads)
    keys, which, uses = np.unique(np.sort(directed) @ (2**32, 1), return_inverse=True, return_counts=True)
    pieces = len(np.unique(component_labels(mesh.faces, len(mesh.positions))[vertices]))
    a, b, c, d = mesh.positions[quads.T]
    normals = np.cross(c - a, d - b)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30
    sums = np.stack([np.bincount(which, np.repeat(axis, 4)) for axis in normals.T], axis=1)
    ends = keys[np.linalg.norm(sums, axis=1) < 1] >> 32
    pinned = (skinned_mesh.subdivision or skinned_mesh.cage.subdivided(0)).origins[ends] @ (
        skinned_mesh.cage.quads.table[:, INFLATED] == 0
    ) > 0.5
    chains = [body.chains[owner] for owner in mesh.owners[ends]]
    return {
        "manifold": bool((uses == 2).all() and np.diff(np.sort(directed @ (2**32, 1))).all()),
        "pieces": pieces,
        "handles": (2 * pieces - len(vertices) + len(keys) - len(quads)) // 2,
        "poles": float((np.bincount(quads.ravel())[vertices] != 4).mean()),
        "folded": sorted(
            {c.name for c, lip in zip(chains, pinned, strict=True) if c.role in DIGITED or not (lip or c.role in SHARP)}
        ),
    }


def worst_stretch(skinned_mesh, every=1, poses=None):
    """The most that an edge lengthens in any frame of any clip, or of these `poses`.

    Edges under a thousandth of the creature's diagonal do not count, nor do those that a jaw pulls apart.
    """
    points, weights, skeleton = skinned_mesh.mesh.positions, skinned_mesh.weights, skinned_mesh.skeleton
    edges = edges_of(quads_of(skinned_mesh.mesh.faces))
    edges = edges[(edges[:, 0] < edges[:, 1]) & (weights.values[edges, 0].min(axis=1) < 1)]
    lengths = np.linalg.norm(np.subtract(*points[edges.T]), axis=1)
    jaws = [skeleton.chains[jaw.name][0] for jaw in skinned_mesh.body.having(ChainType.JAW)]
    on_jaw = (np.isin(weights.joints, jaws) * weights.values).sum(axis=1)
    kept = (lengths > 1e-3 * np.linalg.norm(np.ptp(points, axis=0))) & (np.ptp(on_jaw[edges], axis=1) < 0.03)
    values = weights.values[..., None] * np.column_stack([points, np.ones(len(points))])[:, None]
    columns = 4 * weights.joints[..., None] + np.arange(4)
    skin = csr_array(
        (values.ravel(), columns.ravel(), np.arange(0, values.size + 1, 16)), (len(points), 4 * len(skeleton.names))
    )
    spans = csr_array((skin[edges[kept, 0]] - skin[edges[kept, 1]]) / lengths[kept, None]).astype(np.float32)
    worst = 0.0
    for pose in _clip_poses(skinned_mesh.body, every) if poses is None else poses:
        matrices = skeleton.skin_matrices(pose).astype(np.float32)
        posed = (spans @ matrices.transpose(1, 3, 2, 0).reshape(spans.shape[1], -1)).reshape(kept.sum(), 3, -1)
        worst = max(worst, float(np.einsum("eif,eif->ef", posed, posed).max()) ** 0.5)
    return worst


def _clip_poses(body, every):
    generator = RiggedBody(body).clip_generator
    for clip in map(generator.clip, generator.clips):
        yield generator.rig.world_pose(clip.in_place(np.linspace(0, clip.seconds, clip.frames // every + 1)))
