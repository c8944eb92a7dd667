"""Keeps whatever is not a foot off the floor."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, cross, length, unit
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.quaternions import inverse, rotate
from beastwright.rig.skeleton import WorldPose

_RAISED = (ChainType.NECK, ChainType.TAIL, ChainType.WING, ChainType.FIN, ChainType.TENTACLE)
_FURTHEST_SWING = 0.6  # radians in one pass
_NEAR_ROOT = 0.2  # of a chain's length; turning it does little for skin that is closer than this


def body_depths(score: ControlCurves, world_pose: WorldPose, gap: float) -> tuple[Floats, Floats]:
    """How far (samples, n) probes of the torso are short of `gap` over the floor, or those of the legs under it.

    Also returns their z.
    """
    metrics, probes = score.metrics, score.metrics.probes
    neckless = metrics.strands["neck"].length < metrics.girth
    bulk = probes.of(["spine", "head", "jaw"] if neckless else ["spine"])
    at_rest, heights = probes.points[:, 1] - probes.radii, probes.posed(world_pose)[..., 1] - probes.radii
    legs = probes.of(metrics.legs.names if metrics.legs else [], without_last=True)
    legs = legs[at_rest[legs] > 0.12 * metrics.stature]  # ankles go with the feet
    allowed = np.concatenate([np.minimum(gap, at_rest[bulk] + gap), np.zeros(len(legs))])
    chosen = np.concatenate([bulk, legs])
    return allowed - heights[:, chosen], probes.points[chosen, 2]


def _lift_body(score: ControlCurves, world_pose: WorldPose, gap: float) -> Floats:
    """Returns how far, for each sample."""
    depths = body_depths(score, world_pose, gap)[0]
    if legs := score.metrics.legs:  # one that can fold no further would push its foot through the floor
        stuck = legs.ankles[:, 1] + score.values[:, legs.goals, 1] - world_pose.positions[:, legs.feet, 1]
        depths = np.hstack([depths, 1.2 * stuck * (score.values[:, legs.goals, 1] < 0.02 * score.metrics.stature)])
    rises = _covering(score, depths.max(axis=1))
    score["body"][:, 1] += rises
    return rises


def lift_loose_parts(score: ControlCurves, world_pose: WorldPose, gap: float, rises: Floats | float = 0.0) -> bool:
    """Swing the neck, tail and the like up, and draw the hands up. Returns whether anything had to move much.

    `rises` is how far the body has been raised since `world_pose` was solved.
    """
    metrics, probes, rig, moved = score.metrics, score.metrics.probes, score.rig, 0.0
    centres = probes.posed(world_pose)
    depths = gap - (centres[..., 1] - probes.radii + np.reshape(rises, (-1, 1)))
    for name in metrics.arms:
        lifts = _covering(score, depths[:, probes.of(_family(score, name))].max(axis=1))
        carrier = world_pose.rotations[:, rig.skeleton.parents[rig.limbs[name].bones.start]]
        score[name][:] += rotate(inverse(carrier), score.vectors(y=1.15 * lifts))
        moved = max(moved, float(lifts.max()))
    for name, strand in metrics.having(*_RAISED).items():
        if metrics.legs is None and strand.role is ChainType.TAIL and gap <= 0:
            continue  # it lies on the floor
        chosen = probes.of(_family(score, name))
        if depths[:, chosen].max() <= 0:
            continue
        arms = centres[:, chosen] - world_pose.positions[:, strand.joints[:1]]
        radii = length(arms) + 1e-12
        angles = np.arcsin(np.clip((arms[..., 1] + depths[:, chosen]) / radii, -1, 1)) - np.arcsin(arms[..., 1] / radii)
        angles = np.where(radii > _NEAR_ROOT * strand.length, angles, 0)
        worst = np.unravel_index(angles.argmax(), angles.shape)
        outward = arms[worst] * (abs(strand.side), 0, 1) + 0.05 * strand.spans.sum(axis=0) * (1, 0, 1)
        axes = rotate(
            inverse(world_pose.rotations[:, rig.skeleton.parents[strand.joints[0]]]), unit(cross(outward, UP))
        )
        swings = np.minimum(_covering(score, angles.max(axis=1)), _FURTHEST_SWING)
        score.swing(strand, axes * swings[:, None])
        if strand.role is ChainType.NECK:
            score["look"][:, 1] += 1.5 * score["look_hold"][:, 0] * swings * float(radii[worst])
        moved = max(moved, float(swings.max() * radii[worst]))
    return moved > 0.01 * metrics.size


def settle(score: ControlCurves, gap: float = 0.0) -> None:
    """Raise the body and its loose parts, until little is left to do."""
    for _ in range(3):
        world_pose = score.solve()
        rises = _lift_body(score, world_pose, gap)
        if not lift_loose_parts(score, world_pose, gap, rises) and rises.max() < 0.01 * score.metrics.size:
            return


def _family(score: ControlCurves, name: str) -> list[str]:
    family = [name]
    for other, member in score.rig.members.items():
        if member.parent in family:
            family.append(other)
    return family


def _covering(score: ControlCurves, needs: Floats) -> Floats:
    """A smooth signal that is nowhere below `needs` or 0. In a loop it is constant, which no eye can catch."""
    needs = np.maximum(needs, 0)
    if score.loop:
        return np.full(len(needs), needs.max())
    windows = np.lib.stride_tricks.sliding_window_view
    widened = windows(np.pad(needs, 2, "edge"), 5).max(axis=1)
    smooth: Floats = windows(np.pad(widened, 2, "edge"), 5) @ np.array([1, 2, 3, 2, 1]) / 9
    return smooth
