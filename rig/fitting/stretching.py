"""Changes a body's proportions directly, chain by chain, without genes and without building it again."""

from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.vectors import Floats, Ints, cross, perpendicular_to, unit
from beastwright.rig.fitting.kinematics import Kinematics
from beastwright.rig.fitting.proxy_body import Changes, ProxyBody

_FOLLOWERS = (ChainType.FINGER, ChainType.TRAILING, ChainType.JAW)
_USUAL_SPREADS = 0.27, 0.27, 0.27
_SPREADS = {
    ChainType.SPINE: (0.3, 0.3, 0.3),
    ChainType.TAIL: (0.27, 0.55, 0.27),
    ChainType.NECK: (0.25, 0.35, 0.25),
    ChainType.WING: (0.3, 0.45, 0.4),
    ChainType.EAR: (0.35, 0.4, 0.35),
}
"""A part's width, length and depth usually differ from the archetype's by ratios with these logarithms."""
_ROUNDNESS = 1.0  # This holds a part's width to its depth.
BOUNDS = -0.9, 1.1


class Stretches(NamedTuple):
    parts: list[str]
    """Each part has three changes."""
    changes: Changes
    stiffness: Floats


def owner(body: Body, chain: Chain) -> Chain:
    """Return the limb that a finger, a rib or a jaw belongs to. Any other chain is its own."""
    return body.parent_of(chain) if chain.role in _FOLLOWERS else chain


def stretches(proxy: ProxyBody, kinematics: Kinematics) -> Stretches:
    """Return the changes that widen, lengthen and deepen each part together with its twin."""
    body, skeleton = proxy.body, proxy.skeleton
    axes, members = skeleton.bind[:, :3, :3].swapaxes(1, 2).copy(), dict[str, list[int]]()
    spreads = {}
    for chain in body.chains:
        part, joints = owner(body, chain), skeleton.chains[chain.name]
        name = part.name.removesuffix(part.side)
        members.setdefault(name, []).extend(joints)
        spreads[name] = _SPREADS.get(part.role, _USUAL_SPREADS)
        if part.role is ChainType.WING:
            span = unit(part.joints[-1] - part.joints[0])
            normal = perpendicular_to(part.profile.side_axis, span)
            axes[joints] = normal, span, cross(normal, span)
        elif part.role is ChainType.HEAD:
            axes[joints] = axes[skeleton.chains[part.name][0]]
    groups = np.zeros((len(skeleton.names), len(members)), np.float32)
    for column, rows in enumerate(members.values()):
        groups[rows, column] = 1

    def stretched(vectors: Floats, bones: Ints) -> Floats:
        """Return the changes (n, m, 3, k) to vectors (n, m, 3) that these bones carry."""
        along = (vectors @ axes[bones].swapaxes(1, 2))[:, :, None] * axes[bones].swapaxes(1, 2)[:, None]
        each = along[..., None, :].astype(np.float32) * groups[bones][:, None, None, :, None]
        return each.reshape(*vectors.shape, -1)

    steps = stretched(skeleton.offsets[:, None], np.maximum(skeleton.parents, 0))[:, 0]
    moves = np.tensordot(kinematics.ancestors, steps, 1)
    local = proxy.ellipsoids.copy()
    local[:, 0] -= skeleton.positions[proxy.bones]
    ellipsoids = stretched(local, proxy.bones)
    ellipsoids[:, 0] += moves[proxy.bones]
    each = np.eye(3) + _ROUNDNESS * np.outer((1, 0, -1), (1, 0, -1))
    firmness = 1 / np.ravel(list(spreads.values()))
    stiffness = np.kron(np.eye(len(members)), each) * np.outer(firmness, firmness)
    return Stretches(list(members), Changes(ellipsoids, moves), stiffness)
