"""The morph targets of a mesh, and the vertices that follow its eye and tongue joints."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.triangles import vertex_normals
from beastwright.core.vectors import Floats, Ints, length, unit
from beastwright.rig.quaternions import from_rotvec, matrices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAST_TILT = 0.06  # A normal that turns by fewer radians than this is left as it is.
_FAINTEST = 0.03  # A morph target leaves out the vertices that move by less than this fraction of its largest offset.


def sparse_morph(name: str, offsets: Floats) -> Morph:
    sizes = length(offsets)
    vertices = np.flatnonzero(sizes > _FAINTEST * sizes.max(initial=0))
    return Morph(name, vertices, offsets[vertices])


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
        morphs, size, corners = [], np.abs(positions).max(), np.ascontiguousarray(faces.T)
        for morph in self.morphs:
            touched = np.zeros(len(positions), bool)
            touched[morph.vertices] = True
            used, near = np.unique(faces[touched[corners].any(axis=0)], return_inverse=True)
            before, rows = positions[used] / size, used.searchsorted(morph.vertices)
            after, near = before.copy(), near.reshape(-1, 3)
            after[rows] += morph.offsets / size
            change = vertex_normals(after, near) - vertex_normals(before, near) if len(used) else after
            change[length(change) < _LEAST_TILT] = 0
            morphs.append(morph._replace(normal_offsets=change[rows]))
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
