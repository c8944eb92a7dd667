"""Skin weights: which joints move each vertex, and by how much."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.skin.mesh import Mesh, component_labels
from beastwright.core.vectors import Floats, Ints, cross, dot, length, smoothstep
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skinning import blend_matrices, skin_points

INFLUENCES = 4
_HEAT = 4.0  # how hard a bone holds the skin nearest to it, against the skin's wish to be smooth
_MOUTH, _MOUTH_HEAT = (ChainType.HEAD, ChainType.JAW), 10.0  # held harder, or the corners of the mouth would not shut
_MEMBRANE_HEAT = 1e-3  # so that a panel closes evenly between its ribs, and never folds over itself
_ARM_HOLD = 0.42  # how far into the membrane a wing's arm holds it, against the arm's length
_FAINTEST = 0.002
_BONES_PER_SOLVE = 16


@dataclass(frozen=True, eq=False)
class Weights:
    """Each vertex has four influences (v, 4), strongest first. They sum to 1, and an unused one is joint 0 at weight
    0."""

    joints: Ints
    values: Floats

    def blend(self, skin_matrices: Floats) -> Floats:
        return blend_matrices(skin_matrices, self.joints, self.values)

    def deform(self, points: Floats, skin_matrices: Floats) -> Floats:
        return skin_points(points, skin_matrices, self.joints, self.values)

    def taking(self, vertices: Ints) -> "Weights":
        return Weights(self.joints[vertices], self.values[vertices])

    def table(self, joints: int | None = None) -> sparse.csr_array:
        entries = self.values.ravel(), self.joints.ravel(), np.arange(0, self.joints.size + 1, INFLUENCES)
        return sparse.csr_array(entries, shape=(len(self.joints), joints or int(self.joints.max()) + 1), copy=True)

    def mixed(self, origins: sparse.csr_array) -> "Weights":
        """Return the weights of new vertices, each a mix of the present ones as given by a row of `origins`."""
        table = sparse.coo_array(origins @ self.table())
        return _strongest(table.coords[0], table.coords[1], table.data)

    def renumbered(self, joints: Ints) -> "Weights":
        """Replace each joint by its entry in `joints`. Influences that become the same joint add up."""
        merged = joints[self.joints]
        first = (merged[:, :, None] == merged[:, None]).argmax(axis=2)
        values = np.einsum("vi,vij->vj", self.values, first[:, :, None] == np.arange(INFLUENCES))
        return normalise(merged, values)


def heat_weights(body: Body, skeleton: Skeleton, mesh: Mesh) -> Weights:
    """Solve bone heat (Baran and Popović), seeded from the chain that owns each vertex and not from the nearest."""
    seeds, distances, _ = _nearest_bones(body, skeleton, mesh)
    slack, holds = _free_membranes(body, skeleton, mesh, seeds)
    holds |= _limb_holds(body, skeleton, mesh, seeds)
    stiffness, areas = laplacian(mesh.positions, mesh.faces)
    size = float(np.ptp(mesh.positions, axis=0).max())
    heat = _HEAT * (areas + 1e-12 * size**2) / np.maximum(distances, 1e-3 * size) ** 2
    heat[np.array([chain.role in _MOUTH for chain in body.chains])[mesh.owners]] *= _MOUTH_HEAT
    heat[slack] *= _MEMBRANE_HEAT
    return diffused(stiffness, heat, sparse.csr_array((np.ones(len(seeds)), (np.arange(len(seeds)), seeds))), holds)


def diffused(stiffness: sparse.csr_array, heat: Floats, seeds: sparse.csr_array, holds: dict[int, Floats]) -> Weights:
    """Diffuse `seeds` (v, j) over the mesh, keeping to them as firmly as `heat` (v,) says, and scale by `holds`."""
    system = sparse.csc_array(stiffness + sparse.diags_array(heat))
    solver = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    found = []
    bones, by_bone = np.unique(seeds.indices[seeds.data > 0]), sparse.csr_array(seeds.T)
    for start in range(0, len(bones), _BONES_PER_SOLVE):
        batch = bones[start : start + _BONES_PER_SOLVE]
        seeded = by_bone[batch].toarray()
        warmth: Floats = solver.solve((heat * seeded).T).T
        for row, bone in zip(warmth, batch.tolist(), strict=True):
            row *= holds.get(bone, 1)
        column, vertex = np.nonzero((warmth > _FAINTEST) | (seeded > 0))
        found.append((vertex, batch[column], warmth[column, vertex]))
    return _strongest(*(np.concatenate(parts) for parts in zip(*found, strict=True)))


def _free_membranes(body: Body, skeleton: Skeleton, mesh: Mesh, seeds: Ints) -> tuple[Ints, dict[int, Floats]]:
    """Return the vertices of wings' membranes, and how firmly each main bone of those wings may hold every vertex.

    The rest of such a wing is seeded from its own bones, and not from a rib.
    """
    found = [np.zeros(0, int)]
    holds: dict[int, Floats] = {}
    for owner, chain in enumerate(body.chains):
        if chain.role is ChainType.WING and chain.membranes:
            mine, bones = np.flatnonzero(mesh.owners == owner), np.array(skeleton.chains[chain.name][:-1])
            gaps = _gaps(skeleton, bones, mesh.positions[mine])[0]
            nearest = gaps.argmin(axis=1)
            fleshy = gaps.min(axis=1) < 1.25 * chain.profile.radii.max(axis=1)[nearest]
            seeds[mine[fleshy]] = bones[nearest[fleshy]]
            found.append(mine[~fleshy])
            for bone, gap in zip(bones[1:].tolist(), gaps.T[1:], strict=True):
                holds[bone] = np.ones(len(seeds))
                holds[bone][mine] = np.where(fleshy, 1, 0.01 + smoothstep(_ARM_HOLD * chain.profile_length, 0, gap))
    return np.concatenate(found), holds


def _limb_holds(body: Body, skeleton: Skeleton, mesh: Mesh, seeds: Ints) -> dict[int, Floats]:
    """Return how firmly the bones of legs and arms may hold every vertex. Soles are seeded from their feet.

    Heat alone would let a thigh drag its twin, and a shin rock the sole into the floor.
    """
    holds: dict[int, Floats] = {}
    for owner, chain in enumerate(body.chains):
        if chain.role in (ChainType.LEG, ChainType.ARM):
            own_side = smoothstep(-0.15, 0.45, mesh.positions[:, 0] / chain.joints[0, 0]) if chain.side else 1.0
            hold = np.maximum(mesh.owners == owner, own_side)
            holds |= dict.fromkeys(skeleton.chains[chain.name], hold)
        if chain.role is ChainType.LEG:
            *upper, foot, _ = skeleton.chains[chain.name]
            ankle = max(
                min(chain.joints[-2, 1], 3 * chain.profile.radii[-2:].max()), 1.5 * chain.profile.radii[-1].min()
            )
            freedom = smoothstep(0.3 * ankle, 1.3 * ankle, mesh.positions[:, 1])
            seeds[(mesh.owners == owner) & (freedom < 0.15)] = foot
            holds |= dict.fromkeys(upper, hold * np.where(mesh.owners == owner, freedom, 1))
    return holds


def _strongest(vertices: Ints, bones: Ints, values: Floats) -> Weights:
    """Keep each vertex's top four weights. Subtracting the fifth from the others lets each fade out smoothly."""
    order = np.argsort(vertices - 0.5 * np.clip(values, 0, 1))
    vertices, bones, values = vertices[order], bones[order], values[order]
    ranks = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
    top = ranks <= INFLUENCES
    joints, table = np.zeros((vertices[-1] + 1, INFLUENCES + 1), int), np.zeros((vertices[-1] + 1, INFLUENCES + 1))
    joints[vertices[top], ranks[top]], table[vertices[top], ranks[top]] = bones[top], values[top]
    table[:, 0] = np.maximum(table[:, 0], 2 * _FAINTEST)
    floor = np.clip(table[:, INFLUENCES:], _FAINTEST, 0.99 * table[:, :1])
    return normalise(joints[:, :INFLUENCES], np.maximum(table[:, :INFLUENCES] - floor, 0))


def quick_weights(body: Body, skeleton: Skeleton, mesh: Mesh) -> Weights:
    """Weight each vertex to its nearest bone, eased into the neighbouring bones. This is enough to pose a thumbnail."""
    bones, _, fractions = _nearest_bones(body, skeleton, mesh)
    parents = skeleton.parents[bones]
    tips = np.zeros(len(skeleton.names), bool)
    tips[[joints[-1] for joints in skeleton.chains.values()]] = True
    before = 0.5 * smoothstep(0.4, 0, fractions) * (parents > 0)
    after = 0.5 * smoothstep(0.6, 1, fractions) * ~tips[bones + 1]
    joints = np.column_stack([bones, parents, bones + 1, np.zeros_like(bones)])
    values = np.column_stack([1 - before - after, before, after, np.zeros(len(bones))])
    for owner, chain in enumerate(body.chains):
        if chain.role is ChainType.WING and chain.membranes:  # its skin is stretched between the ribs
            mine = np.flatnonzero(mesh.owners == owner)
            choices = np.append(_own_bones(body, skeleton, chain), skeleton.parents[skeleton.chains[chain.name][0]])
            gaps = _gaps(skeleton, choices, mesh.positions[mine])[0]
            nearest = np.argsort(gaps, axis=1)[:, :INFLUENCES]
            pulls = (np.take_along_axis(gaps, nearest, 1) / gaps.max() + 1e-4) ** -2.5
            joints[mine, : pulls.shape[1]], values[mine] = choices[nearest], 0
            values[mine, : pulls.shape[1]] = pulls
    return normalise(joints, values)


def rigid_weights(body: Body, skeleton: Skeleton, mesh: Mesh) -> Weights:
    """Each vertex follows one bone: a proxy's primitives move whole."""
    bones = _nearest_bones(body, skeleton, mesh)[0]
    pieces = component_labels(mesh.faces, len(mesh.positions))
    votes = sparse.csr_array((np.ones(len(bones)), (pieces, bones))).toarray()
    several_chains = np.zeros(len(votes), bool)  # a membrane, which has to stretch
    chain_of = np.searchsorted([joints.start for joints in skeleton.chains.values()], bones, side="right") - 1
    several_chains[pieces[chain_of != mesh.owners]] = True
    joints = np.zeros((len(bones), INFLUENCES), int)
    joints[:, 0] = np.where(several_chains[pieces], bones, votes.argmax(axis=1)[pieces])
    return Weights(joints, np.tile([1.0, 0, 0, 0], (len(bones), 1)))


def normalise(joints: Ints, values: Floats) -> Weights:
    order = np.argsort(-values, axis=1)
    joints, values = np.take_along_axis(joints, order, 1), np.take_along_axis(values, order, 1)
    values = np.where(values > 1e-4 * values[:, :1], values, 0)
    return Weights(np.where(values > 0, joints, 0), values / values.sum(axis=1, keepdims=True))


def _nearest_bones(body: Body, skeleton: Skeleton, mesh: Mesh) -> tuple[Ints, Floats, Floats]:
    """Return for each vertex the nearest bone of its own chain, the distance to it, and the fraction along it."""
    bones = np.zeros(len(mesh.owners), int)
    distances = np.zeros(len(mesh.owners))
    fractions = np.zeros(len(mesh.owners))
    for owner, chain in enumerate(body.chains):
        mine, choices = np.flatnonzero(mesh.owners == owner), _own_bones(body, skeleton, chain)
        gaps, along = _gaps(skeleton, choices, mesh.positions[mine])
        nearest = np.arange(len(mine)), gaps.argmin(axis=1)
        bones[mine], distances[mine], fractions[mine] = choices[nearest[1]], gaps[nearest], along[nearest]
    return bones, distances, fractions


def _own_bones(body: Body, skeleton: Skeleton, chain: Chain) -> Ints:
    """A wing's membrane may also choose among the trailing chains."""
    ribs = [other for other in body.chains if other.parent == chain.name] if chain.role is ChainType.WING else []
    return np.array(
        [joint for member in (chain, *(ribs if chain.membranes else [])) for joint in skeleton.chains[member.name][:-1]]
    )


def _gaps(skeleton: Skeleton, bones: Ints, points: Floats) -> tuple[Floats, Floats]:
    """Return the distances (points, bones), and the fraction along each bone of its nearest point."""
    starts = skeleton.bind[bones, :3, 3]
    steps = skeleton.bind[bones + 1, :3, 3] - starts
    offsets = points[:, None] - starts
    along = np.clip(dot(offsets, steps) / dot(steps, steps), 0, 1)
    return length(offsets - along[..., None] * steps), along


def laplacian(positions: Floats, faces: Ints) -> tuple[sparse.csr_array, Floats]:
    """Return the cotangent stiffness matrix, clamped so that slivers cannot make a weight negative, and vertex
    areas."""
    count, corners = len(positions), positions[faces]
    opposite = corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]
    doubled = length(cross(opposite[:, 0], opposite[:, 1]))
    cotangents = -dot(opposite[:, [1, 2, 0]], opposite[:, [2, 0, 1]]) / (doubled[:, None] + 1e-30)
    ends = faces[:, [1, 2, 0]].ravel(), faces[:, [2, 0, 1]].ravel()
    half = sparse.csr_array((cotangents.ravel() / 2, ends), shape=(count, count))
    links = half + half.T
    links.data = np.clip(links.data, 1e-3, 1e3)
    areas = np.bincount(faces.ravel(), np.repeat(doubled / 6, 3), count).astype(float)
    return sparse.csr_array(sparse.diags_array(links.sum(axis=1)) - links), areas
