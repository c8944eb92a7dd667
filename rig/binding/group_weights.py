"""Turns the vertex groups that a sculpt brings back from Blender into weights on the creature's joints."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.anatomy.body import Body
from beastwright.core.anatomy.facial_features import faces_of
from beastwright.core.mesh_asset.vertex_groups import VertexGroups
from beastwright.rig.face_joints import face_chains
from beastwright.rig.helper_joints import HelperJoints
from beastwright.rig.skeleton import Skeleton
from beastwright.rig.skin_weights import Weights

_SAME = 1e-3  # This is the sum of a vertex's differences in weight.


class GroupWeights(NamedTuple):
    given: NDArray[np.bool_]
    """These vertices have weights."""
    weights: Weights
    """The others belong to the root."""

    def over(self, others: Weights) -> Weights:
        given, own = self.given[:, None], self.weights
        return Weights(np.where(given, own.joints, others.joints), np.where(given, own.values, others.values))


def on_rig(groups: VertexGroups, body: Body, skeleton: Skeleton) -> GroupWeights:
    """A helper or face joint stands for its nearest ancestor in the rig. A group that names no joint is ignored."""
    whole = HelperJoints(body, skeleton, [each.chain for each in face_chains(body, faces_of(body))]).skeleton
    numbers = {name: number for number, name in enumerate(skeleton.names)}
    for name, parent in zip(whole.names, whole.parents.tolist(), strict=True):
        if name not in numbers:
            numbers[name] = numbers[whole.names[parent]]
    return _numbered(groups, numbers)


def on_exported(groups: VertexGroups, body: Body, rig: Skeleton, weights: Weights, exported: Skeleton) -> GroupWeights:
    """Leave out a vertex whose `weights` on the `rig` have been painted since, or that names a joint left out."""
    own = _numbered(groups, {name: number for number, name in enumerate(exported.names)})
    whole = (np.isin(groups.names, exported.names)[groups.groups] | (groups.weights == 0)).all(axis=1)
    return own._replace(given=own.given & whole & alike(on_rig(groups, body, rig).weights, weights, _SAME))


def alike(first: Weights, second: Weights, tolerance: float) -> NDArray[np.bool_]:
    """Return the vertices whose differences in weight sum to less than the tolerance."""
    count = int(max(first.joints.max(), second.joints.max())) + 1
    return np.asarray(abs(first.table(count) - second.table(count)).sum(axis=1) < tolerance)


def _numbered(groups: VertexGroups, numbers: Mapping[str, int]) -> GroupWeights:
    joints = np.array([numbers.get(name, -1) for name in groups.names])[groups.groups]
    values = np.where(joints < 0, 0, groups.weights.astype(float))
    given = np.asarray(values.any(axis=1))
    joints[~given], values[~given, 0] = 0, 1
    return GroupWeights(given, Weights(joints.clip(0), values).renumbered(np.arange(max(numbers.values()) + 1)))
