"""Moves limbs, wings, fins, tails and tentacles out of the rest of the body."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, cross, length, unit
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.limb_overlaps import Contacts
from beastwright.rig.motion.limb_swivel import swivel_limbs
from beastwright.rig.motion.limb_uncrossing import SHALLOW, FreeFeet, swivel_nodes, uncross_limbs
from beastwright.rig.motion.smoothing import covering, smoothed
from beastwright.rig.quaternions import inverse, rotate
from beastwright.rig.skeleton import WorldPose

_GRAZING, _LEG_GRAZING = 0.005, 0.002  # of the body's size. A smaller overlap is left.
_PARTING, _WIDEST_PARTING = 1.6, 0.45  # A limb moves this much more than its overlap, and by at most these radians.
_BIAS = 1.1  # A limb leaves the body outward, and a wing, fin or tail upward, even from the far side of an axis.


def part_limbs(curves: ControlCurves, world_pose: WorldPose, first: bool, free_feet: FreeFeet) -> dict[str, Floats]:
    """Move each limb out of the flesh that it has entered. In a gait it keeps as far out for the whole clip.

    A leg that only grazes turns its knee aside in the `first` pass, and its foot stays where it is. Returns the
    overlaps (samples,) of the other limbs that were pushed. A limb that may have gone into the floor has `inf`.
    """
    metrics, overlaps = curves.metrics, curves.metrics.limb_overlaps
    nodes, index = overlaps.nodes(world_pose), overlaps.index
    contacts = overlaps.contacts(nodes)
    deepest = np.zeros(len(index))
    np.maximum.at(deepest, contacts.chains, contacts.depths / metrics.size)
    held = metrics.bearing.union(metrics.knuckles if free_feet.gait else ())
    free = [
        name for name in (*metrics.arms, *metrics.bend_chains) if deepest[index[name]] > _GRAZING and name not in held
    ]
    legs = [name for name in (metrics.legs.names if metrics.legs else ()) if deepest[index[name]] > _LEG_GRAZING]
    crossing = contacts.where(contacts.crossings > SHALLOW * metrics.size)
    if first and (jointed := {name: index[name] for name in (*legs, *free) if name in curves.rig.limbs}):
        angles = swivel_limbs(curves, world_pose, contacts, jointed)
        if len(samples := np.unique(crossing.samples)):
            for name, own in zip(jointed, angles.T, strict=True):
                swivel_nodes(curves, world_pose, nodes, name, own)
            crossing = overlaps.contacts(nodes.at(samples))
            crossing = crossing._replace(samples=samples[crossing.samples])
    moved = uncross_limbs(curves, world_pose, nodes, crossing, free_feet)
    stale = np.isin(np.arange(len(index)), [index[name] for name in moved])
    inside = (contacts.depths > 0) & (
        overlaps.trunk[contacts.others] | ~(stale[contacts.chains] | stale[contacts.others])
    )
    pushed = {
        name: _push_out(
            curves, world_pose, name, contacts.where(inside & (contacts.chains == index[name])), free_feet.gait
        )
        for name in free
        if (inside & (contacts.chains == index[name])).any()
    }
    return pushed | dict.fromkeys(filter(moved.get, moved), np.full(len(curves.fractions), np.inf))


def _push_out(curves: ControlCurves, world_pose: WorldPose, name: str, contacts: Contacts, steady: bool) -> Floats:
    metrics, rig, count = curves.metrics, curves.rig, len(curves.fractions)
    root, order = rig.skeleton.chains[name].start, np.argsort(-contacts.depths)
    samples, firsts = np.unique(contacts.samples[order], return_index=True)
    worst, depths, ways = order[firsts], np.zeros(count), np.zeros((count, 3))
    back = inverse(world_pose.rotations[samples, rig.skeleton.parents[root]])
    side = (metrics.arms.get(name) or metrics.bend_chains[name]).side
    bias = np.array([side, rig.members[name].role in (ChainType.WING, ChainType.FIN, ChainType.TAIL), 0])
    depths[samples] = contacts.depths[worst]
    ways[samples] = (rotate(back, contacts.normals[worst]) + _BIAS * bias) * depths[samples, None]

    def spread(sizes: Floats) -> Floats:
        if steady:
            return np.tile(unit(ways.sum(axis=0)) * sizes.max(), (count, 1))
        return unit(smoothed(smoothed(ways, curves.loop), curves.loop)) * covering(curves, sizes)[:, None]

    if name in metrics.arms:
        curves[name][:] += spread(_PARTING * depths)
        return depths
    levers, angles = rotate(back, contacts.points[worst] - world_pose.positions[samples, root]), np.zeros(count)
    ways[samples] = cross(levers, ways[samples])
    angles[samples] = np.minimum(_PARTING * depths[samples] / (length(levers) + 1e-9), _WIDEST_PARTING)
    curves.swing(metrics.bend_chains[name], spread(angles))
    return depths
