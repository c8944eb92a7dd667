"""Carries a mesh from the pose that it was sculpted in to the bind pose.

Dual quaternions (Kavan et al.) undo the pose and keep the volume at joints. A Poisson solve then gives each edge its
sculpted length back, as nearly as it can, which smooths away the spikes and folds that uneven weights leave.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.triangles import gather
from beastwright.core.vectors import Floats, Ints, dot
from beastwright.rig.binding.limb_contacts import spreading
from beastwright.rig.binding.patches import Patches, patch, stacked
from beastwright.rig.binding.webs import find_webs, patched, patched_order, patched_sources
from beastwright.rig.binding.weight_transfer import SolvedCopy, weights_in_pose
from beastwright.rig.heat_diffusion import heat_solver, laplacian
from beastwright.rig.planting import sole_drops
from beastwright.rig.quaternions import from_rotvec, inverse, matrices, multiply, rotate, swing
from beastwright.rig.skeleton import WorldPose
from beastwright.rig.skin_weights import Weights
from beastwright.rig.skinned_mesh import SkinnedMesh

_RELAXING = 0.03  # The solve smooths over this fraction of the creature's size.
_STORED = {
    "unposed": "<f4", "webs": "<u4", "patch_rim": "<u4", "patch_inner": "<f4", "patch_faces": "<u4",
    "patch_sources": "<u4",
}  # fmt: skip


class Unposed(NamedTuple):
    """This is what changes when a mesh is carried to the bind pose."""

    positions: Floats
    webs: Ints
    """These triangles joined limbs that have parted, and the patches replace them."""
    patches: Patches

    def applied(self, sculpted: MeshAsset, pose: WorldPose, weights: Weights) -> MeshAsset:
        """Normals, tangents and shape keys turn with the surface."""
        carried = patched(replace(sculpted, positions=self.positions), self.webs, self.patches)
        if sculpted.normals is None and sculpted.tangents is None and not sculpted.morphs:
            return carried
        turns, before = _blended(weights, inverse(pose.rotations)), sculpted.smooth_normals()
        tilts = swing(rotate(turns, before[patched_sources(sculpted, self.patches)]), carried.smooth_normals())
        frames = matrices(multiply(from_rotvec(tilts), turns))
        return replace(carried.moved(np.pad(frames, ((0, 0), (0, 0), (0, 1)))), positions=carried.positions)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = zip(_STORED, (self.positions, self.webs, *self.patches), strict=True)
        return {key: array.astype(_STORED[key]) for key, array in arrays}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Unposed":
        positions, webs, *patches = (arrays[key].astype(float if "f" in kind else int) for key, kind in _STORED.items())
        return cls(positions, webs, Patches(*patches))


def unpose(guide: SkinnedMesh, pose: WorldPose, sculpted: MeshAsset) -> tuple[Weights, Unposed]:
    """`sculpted` lies where `guide` does in this pose. The weights are those of the patched mesh."""
    weights, copy = weights_in_pose(guide, pose, sculpted, sculpted.welded())
    frames = (copy.to_mesh @ _frames(guide, pose, copy).reshape(-1, 12)).reshape(-1, 3, 4)
    positions = np.einsum("vij,vj->vi", frames[..., :3], sculpted.positions) + frames[..., 3]
    table = weights.table(len(guide.skeleton.names))
    spread = positions + spreading(guide, positions, table) if len(copy.contacts) else positions
    webs, loops = find_webs(sculpted, spread, copy.contacts)
    positions, patches, inner = patch(guide, loops, positions, spread, np.delete(sculpted.faces, webs, axis=0), weights)
    weights = stacked(weights, weights.taking(patches.rim), inner)
    as_stored = Unposed.from_arrays(Unposed(positions, webs, patches).to_arrays())
    return weights.taking(patched_order(sculpted, patches)), as_stored


def _blended(weights: Weights, quaternions: Floats) -> Floats:
    """Blend the joints' rotations (j, 4) or dual quaternions (j, 8) into one of unit length for each vertex."""
    real = quaternions[:, :4]
    signs = np.where(real @ real.T < 0, -1, 1)[weights.joints[:, :1], weights.joints]
    blend: Floats = Weights(weights.joints, weights.values * signs).table(len(real)) @ quaternions
    return blend / np.sqrt(dot(blend[:, :4], blend[:, :4]))[:, None]


def _frames(guide: SkinnedMesh, pose: WorldPose, copy: SolvedCopy) -> Floats:
    """Return the rigid transform (n, 3, 4) that takes the surface round each point of the copy to the bind pose."""
    skeleton, real, points = guide.skeleton, inverse(pose.rotations), copy.points * copy.size
    dual = multiply(np.pad(skeleton.positions - rotate(real, pose.positions), ((0, 0), (0, 1))), real) / 2
    turns, duals = np.hsplit(_blended(copy.weights, np.hstack([real, dual])), 2)
    turned = rotate(turns, points)
    carried = turned + 2 * multiply(duals, inverse(turns))[:, :3]
    carried += _relaxation(copy, turns, carried)
    used = np.unique(copy.faces)
    drops = sole_drops(guide, carried[used, 1], copy.weights.joints[used, 0])
    carried[:, 1] -= copy.weights.table(len(real)) @ drops
    return np.dstack([matrices(turns), carried - turned])


def _relaxation(copy: SolvedCopy, turns: Floats, carried: Floats) -> Floats:
    """Return how far each point of the copy moves from where it has been `carried`, in metres."""
    points, (stiffness, areas) = copy.points * copy.size, laplacian(copy.points, copy.faces)
    links = sparse.coo_array(sparse.triu(stiffness, 1))
    starts, ends = links.coords
    halfway = turns[starts] + turns[ends] * np.sign(dot(turns[starts], turns[ends]))[:, None]
    halfway /= np.sqrt(dot(halfway, halfway))[:, None]
    misses = rotate(halfway, points[starts] - points[ends]) - (carried[starts] - carried[ends])
    pulls = -links.data[:, None] * misses
    forces = gather(starts, pulls, len(points)) - gather(ends, pulls, len(points))
    return heat_solver(stiffness, (areas + 1e-9) / _RELAXING**2)(forces)
