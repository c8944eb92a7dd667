"""Keeps whatever is not a foot off the floor in a gait. Each lift lasts for the whole loop, so it cannot be seen."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, cross, length, unit
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.quaternions import inverse, rotate
from beastwright.rig.skeleton import WorldPose

_RAISED = (ChainType.NECK, ChainType.TAIL, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, ChainType.APPENDAGE)
_FURTHEST_SWING = 0.6  # radians in one pass
_LOW_NECK = 0.04  # of the body's size
_NEAR_ROOT = 0.2  # of a chain's length; turning it does little for skin that is closer than this


def body_depths(curves: ControlCurves, world_pose: WorldPose, gap: float) -> tuple[Floats, Floats]:
    """Return how far (samples, n) probes of the torso are short of `gap` over the floor, or those of the legs under it.

    Also returns their z.
    """
    metrics, spheres = curves.metrics, curves.metrics.spheres
    neckless = [head.controls.chain for head in metrics.heads if head.neck.length < metrics.girth]
    jaws = [name for name, chain in curves.rig.members.items() if chain.role is ChainType.JAW]
    carriers = [*metrics.torsos, *metrics.braced, *neckless]
    bulk = spheres.of([*carriers, *(jaw for jaw in jaws if curves.rig.members[jaw].parent in carriers)])
    at_rest, heights = spheres.points[:, 1] - spheres.radii, spheres.posed(world_pose)[..., 1] - spheres.radii
    legs = spheres.of(metrics.legs.names if metrics.legs else [], without_last=True)
    legs = legs[at_rest[legs] > 0.12 * metrics.stature]  # ankles go with the feet
    allowed = np.concatenate([np.minimum(gap, at_rest[bulk] + gap), np.zeros(len(legs))])
    chosen = np.concatenate([bulk, legs])
    depths, places = allowed - heights[:, chosen], spheres.points[chosen, 2]
    lobes = [name for name, chain in curves.rig.members.items() if chain.role is ChainType.LOBE]
    necks = [head.neck.name for head in metrics.heads if head.controls.chain in neckless]
    hanging = [name for name in lobes if curves.rig.members[name].parent in carriers]
    hanging += [name for name in necks if spheres.lowest([name]) < _LOW_NECK * metrics.size]
    if hanging:
        rows = metrics.hull.of(hanging)  # Spheres are too rough for a sac or a mane.
        lacking = np.minimum(gap, metrics.hull.rest_heights[rows] + gap) - metrics.hull.heights(world_pose, rows)
        return np.hstack([depths, lacking]), np.append(places, metrics.hull.centres(world_pose, rows)[0, :, 2])
    return depths, places


def lift_loose_parts(curves: ControlCurves, world_pose: WorldPose, gap: float) -> bool:
    """Swing the neck, tail and the like up, and draw the hands up. Returns whether anything had to move much."""
    metrics, spheres, rig, moved = curves.metrics, curves.metrics.spheres, curves.rig, 0.0
    centres = spheres.posed(world_pose)
    depths = gap - (centres[..., 1] - spheres.radii)
    for name in metrics.arms:
        lift = float(depths[:, spheres.of(_family(curves, name))].max(initial=0))
        space = world_pose.rotations[:, rig.skeleton.parents[rig.limbs[name].bones.start]]
        curves[name][:] += rotate(inverse(space), curves.vectors(y=1.15 * lift))
        moved = max(moved, lift)
    for name, bend_chain in metrics.having(*_RAISED).items():
        if bend_chain.role is ChainType.WING:  # The spheres miss the tips of folded feathers.
            rows = metrics.hull.carried_by(name)
            places, needs = metrics.hull.centres(world_pose, rows), gap - metrics.hull.heights(world_pose, rows)
        else:
            rows = spheres.of(_family(curves, name))
            places, needs = centres[:, rows], depths[:, rows]
        if needs.max() <= 0:
            continue
        arms = places - world_pose.positions[:, bend_chain.joints[:1]]
        radii = length(arms) + 1e-12
        angles = np.arcsin(np.clip((arms[..., 1] + needs) / radii, -1, 1)) - np.arcsin(arms[..., 1] / radii)
        angles = np.where(radii > _NEAR_ROOT * bend_chain.length, angles, 0)
        worst = np.unravel_index(angles.argmax(), angles.shape)
        outward = arms[worst] * (abs(bend_chain.side), 0, 1) + 0.05 * bend_chain.spans.sum(axis=0) * (1, 0, 1)
        axes = rotate(
            inverse(world_pose.rotations[:, rig.skeleton.parents[bend_chain.joints[0]]]), unit(cross(outward, UP))
        )
        swing = float(np.clip(angles.max(), 0, _FURTHEST_SWING))
        curves.swing(bend_chain, axes * swing)
        for head in rig.heads:
            if head.neck == name:
                curves[head.look][:, 1] += 1.5 * curves[head.hold][:, 0] * swing * float(radii[worst])
        moved = max(moved, swing * float(radii[worst]))
    return moved > 0.01 * metrics.size


def _family(curves: ControlCurves, name: str) -> list[str]:
    family = [name]
    for other, member in curves.rig.members.items():
        if member.parent in family:
            family.append(other)
    return family
