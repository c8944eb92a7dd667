"""Weights a cage. Every vertex of a ring starts from the same bone, so the weights follow the loops."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.skin.cage.builder import CENTRE, FITTED, OTHER, OWNER, RELAXED, SHARE
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.mesh import Mesh, barycentric_matrix, component_labels
from beastwright.core.vectors import Floats, Ints, dot, length, smoothstep
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import INFLUENCES, Weights, diffused, laplacian, normalise

_HEAT = 3.0  # how hard a bone holds the skin nearest to it, against the skin's wish to be smooth
_JUNCTION_HEAT = 0.12  # of that, so that an armpit or a groin shares the stretch among its loops
_FACE_HEAT = 3000.0  # of that, so that the lips shut exactly as the template has them
_MEMBRANE_HEAT = 0.15  # against the membrane's own faces, so that a panel closes evenly between its ribs
_RIGID = (ChainType.HEAD, ChainType.JAW, ChainType.TRAILING)  # Shells on these follow the chain, and not the skin.
_NEAREST_SKIN = 3


def ring_weights(skeleton: Skeleton, cage: Cage) -> Weights:
    """Weight each ring to its nearest bone, eased into the neighbouring bones. This is enough to pose a thumbnail."""
    body, table = cage.body, cage.quads.table
    bones, fractions = _nearest_bones(body, skeleton, table[:, OWNER].astype(int), table[:, CENTRE])
    parents, tips = skeleton.parents[bones], np.zeros(len(skeleton.names), bool)
    tips[[joints[-1] for joints in skeleton.chains.values()]] = True
    eased = np.array([chain.role not in _RIGID for chain in body.chains])[cage.mesh.owners]
    before = 0.5 * smoothstep(0.4, 0, fractions) * (parents > 0) * eased
    after = 0.5 * smoothstep(0.6, 1, fractions) * ~tips[bones + 1] * eased
    values = np.column_stack([1 - before - after, before, after]) * (1 - table[:, SHARE, None])
    joints = np.column_stack([bones, parents, bones + 1, _other_bones(skeleton, cage, bones)])
    return normalise(joints, np.column_stack([values, table[:, SHARE]])).renumbered(np.arange(len(tips)))


def heat_weights(skeleton: Skeleton, cage: Cage) -> Weights:
    """Solve bone heat (Baran and Popović) on the skin. Each shell then takes the weights of the skin that it is in."""
    body, count = cage.body, cage.quads.skin_vertices
    table, mesh = cage.quads.table, cage.mesh
    bones = _nearest_bones(body, skeleton, mesh.owners, table[:, CENTRE])[0]
    holds = _limb_holds(body, skeleton, mesh, count, bones)
    entries = np.column_stack([bones, _other_bones(skeleton, cage, bones)])[:count]
    shares = np.column_stack([1 - table[:count, SHARE], table[:count, SHARE]])
    seeds = barycentric_matrix(entries, shares, len(skeleton.names))
    points = mesh.positions[:count]
    stiffness, areas = laplacian(points, mesh.faces[mesh.faces[:, 0] < count])
    size = float(np.ptp(points, axis=0).max())
    radii = np.maximum(length(points - table[:count, CENTRE]), 2e-3 * size)
    heat = _HEAT * (areas + 1e-12 * size**2) / radii**2 * (1 - (1 - _JUNCTION_HEAT) * table[:count, RELAXED])
    roles = np.array([chain.role for chain in body.chains])[mesh.owners[:count]]
    on_head = roles == ChainType.HEAD
    heat[on_head] *= _FACE_HEAT ** ((1 - table[:count, FITTED]) * (table[:count, RELAXED] < 1))[on_head]
    heat[roles == ChainType.TRAILING] = _MEMBRANE_HEAT * stiffness.diagonal()[roles == ChainType.TRAILING]
    return _with_shells(diffused(stiffness, heat, seeds, holds), skeleton, cage)


def _with_shells(skin: Weights, skeleton: Skeleton, cage: Cage) -> Weights:
    count, owners, rings = len(skin.joints), cage.mesh.owners, ring_weights(skeleton, cage)
    rings.joints[:count], rings.values[:count] = skin.joints, skin.values
    for owner in np.unique(owners[count:]).tolist():
        own, shells = np.flatnonzero(owners[:count] == owner), count + np.flatnonzero(owners[count:] == owner)
        if cage.body.chains[owner].role not in _RIGID and len(own) >= _NEAREST_SKIN:
            gaps, nearest = KDTree(cage.mesh.positions[own]).query(cage.quads.table[shells, CENTRE], _NEAREST_SKIN)
            found = skin.mixed(barycentric_matrix(own[nearest], 1 / (gaps + 1e-9), count))
            rings.joints[shells], rings.values[shells] = found.joints, found.values
    return rings


def _limb_holds(body: Body, skeleton: Skeleton, mesh: Mesh, count: int, seeds: Ints) -> dict[int, Floats]:
    """Return how firmly the bones of legs and arms may hold every vertex. Soles are seeded from their feet.

    Heat alone would let a thigh drag its twin, and a shin rock the sole into the floor.
    """
    holds: dict[int, Floats] = {}
    points, owners = mesh.positions[:count], mesh.owners[:count]
    for owner, chain in enumerate(body.chains):
        if chain.role in (ChainType.LEG, ChainType.ARM):
            own_side = smoothstep(-0.6, 0.45, points[:, 0] / chain.joints[0, 0]) if chain.side else 1.0
            hold = np.maximum(owners == owner, own_side)
            holds |= dict.fromkeys(skeleton.chains[chain.name], hold)
        if chain.role is ChainType.LEG:
            *upper, foot, _ = skeleton.chains[chain.name]
            radii = chain.profile.radii
            ankle = max(min(chain.joints[-2, 1], 3 * radii[-2:].max()), 1.5 * radii[-1].min())
            freedom = smoothstep(0.3 * ankle, 1.3 * ankle, points[:, 1])
            seeds[:count][(owners == owner) & (freedom < 0.15)] = foot
            holds |= dict.fromkeys(upper, hold * np.where(owners == owner, freedom, 1))
    return holds


def rigid_weights(skeleton: Skeleton, cage: Cage) -> Weights:
    """Each of a proxy's primitives follows one bone. A wing's membrane stretches between its ribs."""
    body, mesh = cage.body, cage.mesh
    bones = _nearest_bones(body, skeleton, mesh.owners, mesh.positions)[0]
    pieces = component_labels(mesh.faces, len(mesh.positions))
    votes = sparse.csr_array((np.ones(len(bones)), (pieces, bones))).toarray()
    several_chains = np.zeros(len(votes), bool)
    several_chains[pieces[mesh.owners != mesh.owners[np.unique(pieces, return_index=True)[1]][pieces]]] = True
    joints = np.zeros((len(bones), INFLUENCES), int)
    joints[:, 0] = np.where(several_chains[pieces], bones, votes.argmax(axis=1)[pieces])
    return Weights(joints, np.tile([1.0, 0, 0, 0], (len(bones), 1)))


def _other_bones(skeleton: Skeleton, cage: Cage, bones: Ints) -> Ints:
    """Return the bone of each vertex's second chain: a head's jaw, or the rib before a membrane."""
    table, others = cage.quads.table, bones.copy()
    shared = np.flatnonzero(table[:, OTHER] != table[:, OWNER])
    others[shared] = _nearest_bones(cage.body, skeleton, table[shared, OTHER].astype(int), table[shared, CENTRE])[0]
    return others


def _nearest_bones(body: Body, skeleton: Skeleton, owners: Ints, points: Floats) -> tuple[Ints, Floats]:
    """Return for each point the nearest bone of its own chain, and the fraction along it."""
    ranges = np.array(
        [(joints.start, len(joints) - 1) for chain in body.chains for joints in [skeleton.chains[chain.name]]]
    )
    bones, fractions = ranges[owners, 0], np.zeros(len(points))
    sizes, steps = ranges[owners, 1], np.diff(skeleton.positions, axis=0)
    for size in np.unique(sizes).tolist():
        mine = np.flatnonzero(sizes == size)
        choices = bones[mine, None] + np.arange(size)
        offsets, spans = points[mine, None] - skeleton.positions[choices], steps[choices]
        along = np.clip(dot(offsets, spans) / dot(spans, spans), 0, 1)
        nearest = np.arange(len(mine)), length(offsets - along[..., None] * spans).argmin(axis=1)
        bones[mine], fractions[mine] = choices[nearest], along[nearest]
    return bones, fractions
