"""Decides which pose a mesh was sculpted in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.animation import Pose
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset
from beastwright.core.skin.mesh import sample_surface, sampling_matrix
from beastwright.core.vectors import Floats, dot, length
from beastwright.rig.animation.poses import from_pose
from beastwright.rig.binding.align import Placement, place
from beastwright.rig.binding.pose_choice import NamedPose
from beastwright.rig.quaternions import rotate
from beastwright.rig.rest_pose import folded_wings, rest_rotations
from beastwright.rig.rigged_body import RiggedBody
from beastwright.rig.skeleton import Skeleton, WorldPose
from beastwright.rig.skinned_mesh import SkinnedMesh

_POINTS, _PROBES, _MOST_FACES = 6000, 1000, 100_000
_STANDING = 0.04  # A pose that moves hardly any skin further than this fraction of the size is the bind pose.
_BIND_MARGIN, _STOCK_MARGIN = 0.95, 1.25  # The misses of the bind pose and of our own stances count this many times.
_OWN_SHAPE = 0.07  # One of our stances is taken only for a mesh that it misses by less than this.


class SculptPose(NamedTuple):
    title: str
    world_pose: WorldPose
    """Once joints have been dragged, a bone may be a little longer or shorter here than in the skeleton."""
    unedited: WorldPose
    """This is the pose before any joint was dragged."""

    @property
    def edited(self) -> bool:
        return not np.allclose(self.world_pose.positions, self.unedited.positions)

    def to_arrays(self) -> dict[str, Floats]:
        return {"pose": np.array([np.hstack([p.rotations, p.positions]) for p in (self.world_pose, self.unedited)])}

    @classmethod
    def from_arrays(cls, title: str, arrays: Mapping[str, NDArray[Any]]) -> "SculptPose":
        return cls(title, *(WorldPose(table[:, :4], table[:, 4:]) for table in arrays["pose"]))

    def reset(self, skeleton: Skeleton) -> "SculptPose":
        pose = jointed(skeleton, self.unedited.rotations, self.unedited.positions[1])
        return SculptPose(self.title, pose, pose)

    def on(self, skeleton: Skeleton, names: Sequence[str], scale: float) -> "SculptPose":
        """Return it for a reshaped skeleton, which is `scale` times as large as the one whose joints had `names`."""
        rows, known = [0], {name: row for row, name in enumerate(names)}
        for name, parent in zip(skeleton.names[1:], skeleton.parents[1:].tolist(), strict=True):
            rows.append(known.get(name, rows[parent]))
        both = self.world_pose, self.unedited
        return SculptPose(self.title, *(jointed(skeleton, p.rotations[rows], scale * p.positions[1]) for p in both))


def jointed(skeleton: Skeleton, rotations: Floats, pelvis: Floats) -> WorldPose:
    """Return the pose with these world rotations in which every bone has its own length."""
    steps, positions = rotate(rotations[skeleton.parents], skeleton.offsets), np.zeros((len(rotations), 3))
    for joint, parent in enumerate(skeleton.parents.tolist()[1:], 1):
        positions[joint] = positions[parent] + steps[joint] if parent else pelvis
    return WorldPose(rotations, positions)


def with_jaws_as_bound(body: Body, skeleton: Skeleton, pose: WorldPose) -> WorldPose:
    """A shut mouth cannot be opened, so a jaw is not unposed from shut. Its weights say how far it is open."""
    rotations = pose.rotations.copy()
    for jaw in body.having(ChainType.JAW):
        joints = skeleton.chains[jaw.name]
        rotations[joints] = rotations[skeleton.parents[joints[0]]]
    return jointed(skeleton, rotations, pose.positions[1])


def place_in_pose(
    asset: MeshAsset, guide: SkinnedMesh, options: ImportOptions, base_up: Floats | None, known: SculptPose | None
) -> tuple[Placement, float]:
    """Return the placement against the skin in a pose, and the mean gap that remains."""
    return place(asset, replace(guide.mesh, positions=_posed_skin(guide, known)), options, base_up)


def find_pose(
    asset: MeshAsset, guide: SkinnedMesh, options: ImportOptions, base_up: Floats | None, pose: NamedPose | None
) -> tuple[SculptPose | None, Placement, float]:
    """Return the pose that fits best, or None for the bind pose, with the placement in it and the mean gap.

    The candidates are `pose`, the bind pose, and the stances that the creature is shown and exported in.
    """
    given = _given(guide, *pose, chosen=options.pose is not None) if pose else None
    placement, gap = place_in_pose(asset, guide, options, base_up, given)
    if options.pose is not None:
        return given, placement, gap
    faces = asset.faces[:: len(asset.faces) // _MOST_FACES + 1]
    shape = KDTree(_normalised(sample_surface(asset.positions, faces, _POINTS) @ placement.matrix[:, :3].T))
    samples = sampling_matrix(guide.mesh.positions, guide.mesh.faces, _POINTS)

    def miss(candidate: SculptPose | None) -> float:
        skin = KDTree(_normalised(samples @ _posed_skin(guide, candidate)))
        gaps = [one.query(other.data[:: _POINTS // _PROBES])[0] for one, other in ((shape, skin), (skin, shape))]
        return float(np.sqrt(np.mean(np.array(gaps) ** 2)))

    scores = [(_BIND_MARGIN * miss(None), None), *([(miss(given), given)] if given else [])]
    scores += [(_STOCK_MARGIN * missed, each) for each in _stances(guide) if (missed := miss(each)) < _OWN_SHAPE]
    best = min(scores, key=lambda score: score[0])[1]
    if best is given:
        return given, placement, gap
    return best, *place_in_pose(asset, guide, options.with_orientation(placement.orientation), base_up, best)


def _given(guide: SkinnedMesh, name: str, pose: Pose, chosen: bool) -> SculptPose | None:
    """A pose that the artist has not chosen is passed over if it is about the same as the bind pose."""
    rig = RiggedBody(guide.body).control_rig
    found = _candidate(guide, name, rig.world_pose(from_pose(rig, pose)))
    mesh = guide.mesh
    travels = sampling_matrix(mesh.positions, mesh.faces, _PROBES) @ (_posed_skin(guide, found) - mesh.positions)
    furthest = np.percentile(length(travels - travels.mean(axis=0)), 98)
    return found if chosen or furthest > _STANDING * np.ptp(mesh.positions, axis=0).max() else None


def _stances(guide: SkinnedMesh) -> Iterator[SculptPose]:
    body, skeleton = guide.body, guide.skeleton
    yield _candidate(guide, "As in the grid", RiggedBody(body).display_pose)
    if folded_wings(body):
        yield _candidate(guide, "Rest pose", skeleton.forward_kinematics(rest_rotations(body, skeleton)))


def _candidate(guide: SkinnedMesh, title: str, pose: WorldPose) -> SculptPose:
    pose = with_jaws_as_bound(guide.body, guide.skeleton, pose)
    return SculptPose(title, pose, pose)


def _posed_skin(guide: SkinnedMesh, known: SculptPose | None) -> Floats:
    positions = guide.mesh.positions
    return guide.weights.deform(positions, guide.skeleton.skin_matrices(known.world_pose)) if known else positions


def _normalised(points: Floats) -> Floats:
    """Centre the points, and scale them to a root mean square radius of 1."""
    centred: Floats = points - points.mean(axis=0)
    return centred / float(np.sqrt(dot(centred, centred).mean()))
