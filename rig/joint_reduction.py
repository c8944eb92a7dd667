"""A smaller rig, for engines that cap the number of joints."""

from collections import Counter
from dataclasses import replace

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, noun_of, opposite
from beastwright.core.skin.mesh import face_areas
from beastwright.rig.quaternions import from_rotvec, multiply, rotate, swing
from beastwright.rig.skeleton import Skeleton, WorldPose, build_skeleton
from beastwright.rig.skinned_mesh import SkinnedMesh

_MAIN_PARTS = (ChainType.HEAD, ChainType.LEG, ChainType.ARM, ChainType.WING, ChainType.TENTACLE)


def with_fewer_joints(skinned_mesh: SkinnedMesh, limit: int, guide: SkinnedMesh) -> SkinnedMesh:
    """Merge the bones that move the least skin into their parents, on both sides alike, until the rig fits.

    Meshes that have the same `guide`, on which the skin is measured, get the same skeleton.
    """
    if len(skinned_mesh.skeleton.names) <= limit:
        return skinned_mesh
    kept = _kept_segments(guide, limit)
    old = skinned_mesh.skeleton
    heirs = np.arange(len(old.names))  # the joint that takes over each joint's skin and children
    survivors = [0, *(old.chains[name][segment] for name, segments in kept.items() for segment in segments)]
    for joint in np.setdiff1d(heirs, survivors):
        heirs[joint] = heirs[old.parents[joint]]

    chains = tuple(_shortened(chain, kept) for chain in skinned_mesh.body.chains if kept[chain.name])
    body = replace(skinned_mesh.body, chains=chains)
    skeleton = build_skeleton(body)
    renumbered = np.array([skeleton.names.index(old.names[heir]) for heir in heirs])
    starts = [joints.start for joints in skeleton.chains.values()]
    owners = np.searchsorted(starts, renumbered[[joints.start for joints in old.chains.values()]], side="right") - 1
    mesh = replace(skinned_mesh.mesh, owners=owners[skinned_mesh.mesh.owners])
    return SkinnedMesh(body, mesh, skeleton, skinned_mesh.weights.renumbered(renumbered))


def lost_limbs(whole: Body, reduced: Body) -> tuple[str, ...]:
    """Return a note for the artist if any head or limb has no joint left."""
    lost = Counter(noun_of(c.name) for c in whole.chains if c.role in _MAIN_PARTS and c.name not in reduced.index)
    listed = ", ".join(f"{count} {noun}s" if count > 1 else f"1 {noun}" for noun, count in lost.items())
    return (f"The joint limit leaves no joint for {listed}. Allow more joints to animate every limb.",) if lost else ()


def fit_pose(world_pose: WorldPose, whole: Skeleton, reduced: Skeleton) -> WorldPose:
    """Fit a pose of the whole rig to the reduced one. A merged bone points from its joint to the next that is left."""
    if reduced is whole:
        return world_pose
    kept = [whole.names.index(name) for name in reduced.names]
    rotations, positions = world_pose.rotations[..., kept, :], world_pose.positions[..., kept, :]
    bones = np.array([joint for joints in reduced.chains.values() for joint in joints[:-1]])
    carried = rotate(rotations[..., bones, :], reduced.offsets[bones + 1])
    aims = from_rotvec(swing(carried, positions[..., bones + 1, :] - positions[..., bones, :]))
    rotations[..., bones, :] = multiply(aims, rotations[..., bones, :])
    return WorldPose(rotations, positions)


def _kept_segments(skinned_mesh: SkinnedMesh, limit: int) -> dict[str, list[int]]:
    """Return the segments that stay, by chain. A whole chain goes only once it is one bone that carries nothing."""
    body, skeleton, weights = skinned_mesh.body, skinned_mesh.skeleton, skinned_mesh.weights
    areas = np.bincount(
        skinned_mesh.mesh.faces.ravel(), np.repeat(face_areas(skinned_mesh.mesh.positions, skinned_mesh.mesh.faces), 3)
    )
    skin = np.bincount(weights.joints.ravel(), (weights.values * areas[:, None]).ravel(), len(skeleton.names))
    jaws = [skeleton.chains[jaw.name][0] for jaw in body.having(ChainType.JAW)]
    skin[jaws] = skin[skeleton.parents[jaws]]  # Without its jaw, a mouth would stay as open as it is bound.
    kept = {chain.name: list(range(len(chain.bones))) for chain in body.chains}
    half = [chain for chain in body.chains if chain.side != "_R"]
    while 1 + sum(len(segments) + 1 for segments in kept.values() if segments) > limit:
        carrying = {chain.parent for chain in half if kept[chain.name]}
        _, name, segment = min(
            (skin[skeleton.chains[chain.name][segment]], chain.name, segment)
            for chain in half
            if len(kept[chain.name]) > 1 or chain.name not in carrying
            for segment in kept[chain.name][1:] or kept[chain.name]
        )
        joints, earlier = skeleton.chains[name], [other for other in kept[name] if other < segment]
        skin[joints[earlier[-1]] if earlier else skeleton.parents[joints[0]]] += skin[joints[segment]]
        for side in {name, opposite(name)}:
            kept[side].remove(segment)
    return kept


def _shortened(chain: Chain, kept: dict[str, list[int]]) -> Chain:
    segments = kept[chain.name]
    return replace(
        chain,
        bones=tuple(chain.bones[segment] for segment in segments),
        joints=chain.joints[[*segments, -1]],
        rest_axes=None,
        folded=None,
        parent_segment=sum(s <= chain.parent_segment for s in kept[chain.parent]) - 1 if chain.parent else 0,
    )
