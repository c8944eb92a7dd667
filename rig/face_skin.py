"""The morph targets of a mesh, and the vertices that follow its eye and tongue joints."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from beastwright.core.anatomy.body import Chain
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.vectors import Floats, Ints, unit
from beastwright.rig.quaternions import from_rotvec, matrices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAST_TILT = 0.06  # A normal that turns by fewer radians than this is left as it is.
_FAINTEST = 0.03  # A morph target leaves out the vertices that move by less than this fraction of its largest offset.


def sparse_morph(name: str, offsets: Floats) -> Morph:
    squares = np.square(offsets) @ np.ones(3)
    vertices = np.flatnonzero(squares > _FAINTEST**2 * squares.max(initial=0))
    return Morph(name, vertices, offsets.take(vertices, axis=0))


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
        columns = origins.tocsc()
        morphs = tuple(sparse_morph(each.name, columns[:, each.vertices] @ each.offsets) for each in self.morphs)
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
        size, moved = np.abs(positions).max(), np.zeros(len(positions), bool)
        for morph in self.morphs:
            moved[morph.vertices] = True
        points, corners = (positions.T / size).astype(np.float32, order="C"), _touching(faces.T, moved)
        changes = (_normal_changes(points, corners, each.vertices, each.offsets / size) for each in self.morphs)
        morphs = (morph._replace(normal_offsets=change) for morph, change in zip(self.morphs, changes, strict=True))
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


def _touching(corners: Ints, chosen: NDArray[np.bool_]) -> Ints:
    """Return the triangles (3, f) that have a chosen vertex."""
    first, second, third = (chosen.take(corner) for corner in corners)
    return corners.take(np.flatnonzero(first | second | third), axis=1)


def _normal_changes(points: Floats, corners: Ints, vertices: Ints, offsets: Floats) -> Floats:
    """Return how the normals of some vertices change as they move. `points` are (3, v) and `corners` (3, f)."""
    count = len(vertices)
    rows, shifts = np.full(points.shape[1], count), np.zeros((3, count + 1), np.float32)
    rows[vertices], shifts[:, :count] = np.arange(count), offsets.T
    corners = _touching(corners, rows < count)
    rows, before, normals = rows.take(corners), points.take(corners, axis=1), []
    for places in (before, before + shifts.take(rows, axis=1)):
        (x, y, z), (u, v, w) = places[:, 1] - places[:, 0], places[:, 2] - places[:, 0]
        areas = np.array([[y * w - z * v], [z * u - x * w], [x * v - y * u]], float).repeat(3, axis=1)
        sums = np.array([np.bincount(rows.ravel(), axis.ravel(), count + 1)[:count] for axis in areas])
        normals.append(sums / (np.sqrt((sums * sums).sum(axis=0)) + 1e-20))
    changes = normals[1] - normals[0]
    return np.ascontiguousarray(np.where((changes * changes).sum(axis=0) < _LEAST_TILT**2, 0, changes).T)
