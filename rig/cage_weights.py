"""Weights a cage. Every vertex of a ring starts from the same bone, so the weights follow the loops."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType, opposite
from beastwright.core.skin.cage.builder import CENTRE, FITTED, OTHER, OWNER, POSITION, RELAXED, SHARE
from beastwright.core.skin.cage.cage import Cage
from beastwright.core.skin.mesh import barycentric_matrix, component_labels
from beastwright.core.vectors import Floats, Ints, length, smoothstep
from beastwright.rig.ring_weights import nearest_bones, other_bones, ring_weights
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_diffusion import SkinDiffusion
from beastwright.rig.skin_mirrors import first_of_pairs, with_mirror_images
from beastwright.rig.skin_weights import INFLUENCES, Weights, strongest

_HEAT = 3.0  # how firmly the skin keeps to its nearest bone, relative to the smoothing
_JUNCTION_HEAT = 0.12  # of that, so that an armpit or a groin shares the stretch among its loops
_FACE_HEAT = 3000.0  # of that, so that the lips shut exactly as the template has them
_MEMBRANE_HEAT = 0.02  # against the membrane's own faces, so that a panel closes evenly between its ribs
_RIGID = (ChainType.HEAD, ChainType.JAW, ChainType.TRAILING)  # Shells on these follow the chain, and not the skin.
_UNBOUNDED = (ChainType.JAW, ChainType.TRAILING, ChainType.FINGER, ChainType.TENTACLE)
_NEAREST_SKIN = 3
_FAINTEST = 0.04
_RIGID_MIDDLE = 0.06  # Skin within this fraction of a whole bone's weight follows that bone alone.
# A chain swings at its root by about this many radians.
_SWINGS = {
    ChainType.LEG: 1.4, ChainType.ARM: 1.4, ChainType.WING: 1.3, ChainType.TENTACLE: 1.4, ChainType.HEAD: 1.0,
    ChainType.TAIL: 1.0, ChainType.NECK: 0.9, ChainType.APPENDAGE: 0.9, ChainType.FIN: 0.9,
}  # fmt: skip
_STRETCH = 1.8  # An edge may lengthen by this many times its length, before it is stiffened.


def heat_weights(skeleton: Skeleton, cage: Cage, mirrors: Ints) -> Weights:
    """Diffuse over the skin, as in bone heat (Baran and Popović), each chain's share and the place along that chain.

    A chain then gives a vertex at most two bones, so four influences are enough where limbs meet.
    """
    body, mirrors = cage.body, mirrors[: cage.quads.skin_vertices]
    halved = mirrors[0] >= 0  # The left half's vertices and faces come first.
    count = int(first_of_pairs(mirrors).sum())
    table, points, owners = cage.quads.table[:count], cage.mesh.positions[:count], cage.mesh.owners[:count]
    firsts = np.array([skeleton.chains[chain.name].start for chain in body.chains])
    bones = nearest_bones(body, skeleton, owners, table[:, CENTRE])[0]
    chains = np.column_stack([owners, table[:, OTHER].astype(int)])
    places = np.column_stack([bones, other_bones(body, skeleton, table, bones)]) - firsts[chains]
    shares = np.column_stack([1 - table[:, SHARE], table[:, SHARE]])
    twins = np.array([body.index[opposite(chain.name) if halved else chain.name] for chain in body.chains])
    faces = cage.mesh.faces[: cage.quads.skin_faces * (1 if halved else 2)]
    skin = SkinDiffusion(points, faces, np.flatnonzero(mirrors == np.arange(len(mirrors))), twins)
    size = soa.extent(cage.quads.table[: len(mirrors), POSITION])
    heat, seeds = _heat(body, table, skin, size), np.zeros((2, len(firsts), count))
    for column in range(2):
        seeds[:, chains[:, column], np.arange(count)] += heat * shares[:, column] * [np.ones(count), places[:, column]]
    loosened = 1 - (1 - _JUNCTION_HEAT) * table[:, RELAXED]
    totals, moments = skin.diffused(skin.links, heat, seeds)
    (spread,) = skin.diffused(_stiffened(skin, _trimmed(totals), points, body), heat * loosened, seeds[:1] * loosened)
    kept = _trimmed(spread * _reach(body, table))
    chains, vertices = np.divmod(entries := np.flatnonzero(kept > 0), count)
    places = moments.take(entries) / (totals.take(entries) + 1e-200)
    places = _soles_on_feet(
        body, places, chains, points[vertices, 1] * (owners[vertices] == chains) + 1e6 * (owners[vertices] != chains)
    )
    before = np.floor(places.clip(0)).astype(int)
    onward = np.clip((places - before - _RIGID_MIDDLE) / (1 - 2 * _RIGID_MIDDLE), 0, 1)
    values, joints = kept.take(entries) * [1 - onward, onward], firsts[chains] + before + np.array([[0], [1]])
    weights = strongest(np.tile(vertices, 2), joints.ravel(), values.ravel())
    return _with_shells(with_mirror_images(weights, mirrors, skeleton), skeleton, cage)


def _heat(body: Body, table: Floats, skin: SkinDiffusion, size: float) -> Floats:
    radii = np.maximum(length(table[:, POSITION] - table[:, CENTRE]), 2e-3 * size)
    heat: Floats = _HEAT * (skin.areas + 1e-12 * size**2) / radii**2
    roles = np.array([chain.role for chain in body.chains])[table[:, OWNER].astype(int)]
    on_head, on_membrane = roles == ChainType.HEAD, roles == ChainType.TRAILING
    heat[on_head] *= _FACE_HEAT ** ((1 - table[:, FITTED]) ** 4 * (table[:, RELAXED] < 1))[on_head]
    heat[on_membrane] = _MEMBRANE_HEAT * skin.at_vertices(skin.links)[on_membrane]
    return heat


def _reach(body: Body, table: Floats) -> Floats:
    """Return factors (chains, v) that keep a thin chain, such as an ear, from dragging its host, or a tail a leg."""
    descends = np.eye(len(body.chains), dtype=bool)
    for index, chain in enumerate(body.chains[1:], 1):
        descends[index] |= descends[body.index[chain.parent or ""]]
    within = descends.copy()
    within[:, [bool(chain.blend) or chain.role in _UNBOUNDED for chain in body.chains]] = True
    legs, tails = ([chain.role is role for chain in body.chains] for role in (ChainType.LEG, ChainType.TAIL))
    within[np.ix_(legs, tails)] = descends[np.ix_(legs, tails)]
    factors: Floats = np.maximum(within.T.take(table[:, OWNER].astype(int), axis=1), 0.4 * (table[:, RELAXED] > 0))
    return factors


def _trimmed(shares: Floats) -> Floats:
    """Let each chain's share (chains, v) fade to nothing, where diffusion leaves a trace of it everywhere."""
    kept = np.maximum(shares - _FAINTEST, 0)
    trimmed: Floats = kept / kept.sum(axis=0)
    return trimmed


def _stiffened(skin: SkinDiffusion, shares: Floats, points: Floats, body: Body) -> Floats:
    """Tie the ends of an edge more firmly if a limb's swing would pull them apart by many times its length."""
    pulls, roots = shares.take(skin.starts, axis=1), np.array([chain.joints[0] for chain in body.chains]).T
    pulls -= shares.take(skin.ends, axis=1)
    chains, edges = np.divmod(entries := np.flatnonzero(pulls != 0), len(skin.links))
    swings = np.array([_SWINGS.get(chain.role, 0) for chain in body.chains])[chains]
    starts, ends = points.T.take(skin.starts, axis=1), points.T.take(skin.ends, axis=1)
    levers = soa.length(starts.take(edges, axis=1) - roots.take(chains, axis=1))
    parting = np.bincount(edges, np.abs(pulls.take(entries)) * swings * levers, len(skin.links))
    excess = np.clip(parting / (soa.length(starts - ends) + 1e-12) / _STRETCH, 1, 3) ** 2
    return np.asarray(skin.links * excess + 0.3 * skin.sides * (excess - 1))


def _soles_on_feet(body: Body, places: Floats, chains: Ints, heights: Floats) -> Floats:
    """Give a leg's lowest skin to its foot. Heat alone would let a shin rock the sole into the floor."""
    for index, leg in enumerate(body.chains):
        if leg.role is ChainType.LEG:
            mine, radii = np.flatnonzero(chains == index), leg.profile.radii
            ankle = max(min(leg.joints[-2, 1], 3 * radii[-2:].max()), 1.5 * radii[-1].min())
            sole = smoothstep(1.5 * ankle, 0.25 * ankle, heights[mine]) * smoothstep(
                2.6, 1.6, len(leg.bones) - 1 - places[mine]
            )
            places[mine] += sole * (len(leg.bones) - 1 - places[mine])
    return places


def _with_shells(skin: Weights, skeleton: Skeleton, cage: Cage) -> Weights:
    count, owners = len(skin.joints), cage.mesh.owners
    if count == len(owners):
        return skin
    nearest_rings = ring_weights(skeleton, Cage(cage.body, cage.quads._replace(table=cage.quads.table[count:])))
    rings = Weights(np.vstack([skin.joints, nearest_rings.joints]), np.vstack([skin.values, nearest_rings.values]))
    carried = []
    for owner in np.unique(owners[count:]).tolist():
        own, shells = np.flatnonzero(owners[:count] == owner), count + np.flatnonzero(owners[count:] == owner)
        if cage.body.chains[owner].role not in _RIGID and len(own) >= _NEAREST_SKIN:
            tree = KDTree(cage.mesh.positions[own], balanced_tree=False, compact_nodes=False)
            gaps, nearest = tree.query(cage.quads.table[shells, CENTRE], _NEAREST_SKIN)
            carried.append((shells, own[nearest], 1 / (np.asarray(gaps) + 1e-9)))
    if carried:
        shells, corners, fractions = map(np.concatenate, zip(*carried, strict=True))
        found = skin.mixed(barycentric_matrix(corners, fractions, count))
        rings.joints[shells], rings.values[shells] = found.joints, found.values
    faces = cage.mesh.faces[2 * cage.quads.skin_faces :]
    pieces = component_labels(cage.quads.quads[cage.quads.skin_faces :] - count, len(owners) - count)
    for leg in cage.body.having(ChainType.LEG):  # A hoof or a claw that stands on the floor follows the foot alone.
        low = (owners[count:] == cage.body.index[leg.name]) & (cage.mesh.positions[count:, 1] < 0.1 * leg.joints[-2, 1])
        standing = count + np.flatnonzero(np.bincount(pieces, low).take(pieces))
        rings.joints[standing], rings.values[standing] = (skeleton.chains[leg.name][-2], 0, 0, 0), (1, 0, 0, 0)
    if len(torn := faces[_spans_a_coil(skeleton, rings.joints[faces, 0], owners[faces[:, 0]], cage.body), 0]):
        rigid = count + np.flatnonzero(np.isin(pieces, pieces[torn - count]))
        roots = count + np.unique(pieces, return_index=True)[1][pieces[rigid - count]]
        rings.joints[rigid], rings.values[rigid] = rings.joints[roots], rings.values[roots]
    return rings


def _spans_a_coil(skeleton: Skeleton, bones: Ints, owners: Ints, body: Body) -> NDArray[np.bool_]:
    """Return which faces (f, 3) join distant bones of their own chain, as a spike between two turns of a tail does."""
    ranges = np.array(
        [(joints.start, joints.stop) for chain in body.chains for joints in [skeleton.chains[chain.name]]]
    )
    low, high = bones.min(axis=1), bones.max(axis=1)
    return np.asarray((high - low > 3) & (low >= ranges[owners, 0]) & (high < ranges[owners, 1]))


def rigid_weights(skeleton: Skeleton, cage: Cage) -> Weights:
    """Each of a proxy's primitives follows one bone. A wing's membrane stretches between its ribs."""
    body, mesh = cage.body, cage.mesh
    bones = nearest_bones(body, skeleton, mesh.owners, mesh.positions)[0]
    pieces = component_labels(mesh.faces, len(mesh.positions))
    votes = sparse.csr_array((np.ones(len(bones)), (pieces, bones))).toarray()
    several_chains = np.zeros(len(votes), bool)
    several_chains[pieces[mesh.owners != mesh.owners[np.unique(pieces, return_index=True)[1]][pieces]]] = True
    joints = np.zeros((len(bones), INFLUENCES), int)
    joints[:, 0] = np.where(several_chains[pieces], bones, votes.argmax(axis=1)[pieces])
    return Weights(joints, np.tile([1.0, 0, 0, 0], (len(bones), 1)))
