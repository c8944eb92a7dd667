"""The morph targets of a mesh, and the vertices that follow its eye and tongue joints."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Chain
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats, Ints, unit
from beastwright.rig.quaternions import from_rotvec, matrices

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

_LEAST_TILT = 0.06  # A normal that turns by fewer radians than this is left as it is.
_FAINTEST = 0.03  # A morph target leaves out the vertices that move by less than this fraction of its largest offset.


def sparse_morph(name: str, offsets: Floats) -> Morph:
    vertices = _visible(np.square(offsets) @ np.ones(3))
    return Morph(name, vertices, offsets.take(vertices, axis=0))


def _visible(squares: Floats) -> Ints:
    return np.flatnonzero(squares > _FAINTEST**2 * squares.max(initial=0))


@dataclass(frozen=True, eq=False)
class FaceSkin:
    morphs: tuple[Morph, ...]
    """They are in the order of a `WorldPose`'s weights."""
    chains: tuple[Chain, ...]
    """These are the eyes and tongues. Their bones are in the order of its `face_turns`."""
    bones: Floats
    """Each vertex (v,) follows the bone with this number, or -1 for none. At 2.25 a quarter of it follows bone 3."""

    def mixed(self, origins: "csr_array") -> Self:
        """Return it for new vertices, each a mix of the present ones as given by a row of `origins`."""
        moved = np.zeros(origins.shape[1])
        for morph in self.morphs:
            moved[morph.vertices] = 1
        rows = np.flatnonzero(origins @ moved > 0)
        columns = origins[rows].tocsc()
        morphs = tuple(_mixed(morph, columns, rows) for morph in self.morphs)
        return replace(self, morphs=morphs, bones=(origins @ self.bones).round(6))

    def on_cards(self, roots: "csr_array", corners: int) -> Self:
        """Return it for cards with so many vertices each, which move as their roots do."""
        rows = np.arange(roots.shape[0]).repeat(corners)
        return replace(self.mixed(roots).taking(rows), bones=np.full(len(rows), -1.0))

    def taking(self, vertices: Ints) -> Self:
        morphs = tuple(morph.taking(vertices, len(self.bones)) for morph in self.morphs)
        return replace(self, morphs=morphs, bones=self.bones[vertices])

    def inserted(self, other: "FaceSkin", at: int) -> Self:
        """Return it for a mesh that has gained the other's vertices, from this index on."""
        morphs = tuple(
            ours.inserted(theirs, at, len(other.bones)) for ours, theirs in zip(self.morphs, other.morphs, strict=True)
        )
        return replace(self, morphs=morphs, bones=np.insert(self.bones, at, other.bones))

    def with_normals(self, positions: Floats, faces: Ints) -> Self:
        """Give each morph target the change that it makes to the normals of this mesh."""
        size, movers = np.abs(positions).max(), np.zeros(len(positions), np.uint32)
        bits = [np.uint32(1 << number % 32) for number in range(len(self.morphs))]  # A shared bit only adds work.
        for morph, bit in zip(self.morphs, bits, strict=True):
            movers[morph.vertices] |= bit
        movers = np.bitwise_or.reduce(movers.take(faces.T))
        near = np.flatnonzero(movers > 0)
        points, corners = (positions.T / size).astype(np.float32, order="C"), faces.take(near, axis=0).T.copy()
        before, movers, morphs = _summed_areas(points, corners), movers.take(near), []
        for morph, bit in zip(self.morphs, bits, strict=True):
            shifted, own = points.copy(), corners.take(np.flatnonzero(movers & bit > 0), axis=1)
            for axis, offsets in zip(shifted, (morph.offsets.T / size).astype(np.float32), strict=True):
                axis[morph.vertices] += offsets
            after = _summed_areas(shifted, own)
            changes = soa.unit(after.take(morph.vertices, axis=1)) - soa.unit(before.take(morph.vertices, axis=1))
            changes = np.where(soa.dot(changes, changes) < _LEAST_TILT**2, 0, changes)
            morphs.append(morph._replace(normal_offsets=changes.T.astype(float, order="C")))
        return replace(self, morphs=tuple(morphs))

    def deformed(
        self, positions: Floats, normals: Floats, weights: Floats | None, turns: Floats | None
    ) -> tuple[Floats, Floats]:
        """Return the positions and normals in the bind pose, for the `morphs` and `face_turns` of one `WorldPose`."""
        positions, normals = positions.copy(), normals.copy()
        for morph, weight in zip(self.morphs, () if weights is None else weights.tolist(), strict=False):
            if weight:
                positions[morph.vertices] += weight * morph.offsets
                if morph.normal_offsets is not None:
                    normals[morph.vertices] += weight * morph.normal_offsets
        if turns is not None and turns.any():
            vertices, moves = np.flatnonzero(self.bones >= 0), self._matrices(turns)
            first, onward = np.divmod(self.bones[vertices], 1)
            own, next_ = moves[first.astype(int)], moves[np.ceil(self.bones[vertices]).astype(int)]
            blended = own + onward[:, None, None] * (next_ - own)
            positions[vertices] = np.einsum("vij,vj->vi", blended[..., :3], positions[vertices]) + blended[..., 3]
            normals[vertices] = unit(np.einsum("vij,vj->vi", blended[..., :3], normals[vertices]))
        return positions, normals

    def _matrices(self, turns: Floats) -> Floats:
        """Return the matrix (b, 3, 4) by which each bone moves its vertices within the bind pose."""
        pivots = np.concatenate([chain.joints[:-1] for chain in self.chains])
        moves = np.tile(np.eye(4), (len(turns), 1, 1))
        moves[:, :3, :3] = matrices(from_rotvec(turns))
        moves[:, :3, 3] = pivots - (moves[:, :3, :3] @ pivots[..., None])[..., 0]
        for bone in np.flatnonzero([segment for chain in self.chains for segment in range(len(chain.bones))]).tolist():
            moves[bone] = moves[bone - 1] @ moves[bone]
        return moves[:, :3]


def _mixed(morph: Morph, origins: "csc_array", vertices: Ints) -> Morph:
    """The rows of `origins` are for these new vertices. Slicing its columns with scipy would take twice as long."""
    starts = origins.indptr.take(morph.vertices)
    counts = origins.indptr.take(morph.vertices + 1) - starts
    entries = np.arange(counts.sum()) + (starts + counts - counts.cumsum()).repeat(counts)
    rows, shares = origins.indices.take(entries).astype(int), origins.data.take(entries)
    offsets = np.array([np.bincount(rows, shares * axis.repeat(counts)) for axis in morph.offsets.T], float)
    kept = _visible(soa.dot(offsets, offsets))
    return Morph(morph.name, vertices.take(kept), np.ascontiguousarray(offsets.take(kept, axis=1).T))


def _summed_areas(points: Floats, corners: Ints) -> Floats:
    """Return the sum (3, v) of the area vectors of these triangles (3, f) round each of the points (3, v)."""
    a, b, c = (points.take(corner, axis=1) for corner in corners)
    sums = np.zeros_like(points)
    for total, axis in zip(sums, soa.cross(b - a, c - a), strict=True):
        for corner in corners:
            np.add.at(total, corner, axis)
    return sums
