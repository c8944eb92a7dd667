"""The morph targets of a mesh, and the vertices that follow its eye and tongue joints."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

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
        rows = np.flatnonzero(origins @ self._moved(origins.shape[1]))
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
        size, moved = np.abs(positions).max(), self._moved(len(positions))
        points, corners = (positions.T / size).astype(np.float32, order="C"), _touching(faces.T, moved)
        before, ranks, morphs = _normals_at(points, corners, np.flatnonzero(moved)), moved.cumsum() - 1, []
        for morph in self.morphs:
            shifted, own = points.copy(), np.zeros(len(positions), bool)
            own[morph.vertices] = True
            for axis, offsets in zip(shifted, (morph.offsets.T / size).astype(np.float32), strict=True):
                axis[morph.vertices] += offsets
            changes = _normals_at(shifted, _touching(corners, own), morph.vertices)
            changes -= before.take(ranks.take(morph.vertices), axis=1)
            changes = np.where(soa.dot(changes, changes) < _LEAST_TILT**2, 0, changes)
            morphs.append(morph._replace(normal_offsets=np.ascontiguousarray(changes.T)))
        return replace(self, morphs=tuple(morphs))

    def _moved(self, count: int) -> NDArray[np.bool_]:
        moved = np.zeros(count, bool)
        for morph in self.morphs:
            moved[morph.vertices] = True
        return moved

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


def _touching(corners: Ints, chosen: NDArray[np.bool_]) -> Ints:
    """Return the triangles (3, f) that have a chosen vertex."""
    first, second, third = (chosen.take(corner) for corner in corners)
    return corners.take(np.flatnonzero(first | second | third), axis=1)


def _normals_at(points: Floats, corners: Ints, vertices: Ints) -> Floats:
    """Return the normals (3, n) of some vertices, given all of the points (3, v) and their triangles (3, f)."""
    count, (a, b, c) = len(vertices), (points.take(corner, axis=1) for corner in corners)
    rows, areas = np.full(points.shape[1], count), np.empty((3, *corners.shape))
    rows[vertices], areas[:] = np.arange(count), soa.cross(b - a, c - a)[:, None]
    rows = rows.take(corners.ravel())
    return soa.unit(np.array([np.bincount(rows, axis.ravel(), count + 1)[:count] for axis in areas], float))
