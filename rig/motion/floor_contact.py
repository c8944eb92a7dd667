"""Rests a body on the floor in any orientation, with no part of its skin below it."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import UP, Floats, Ints, cross, dot, length, smoothstep, unit
from beastwright.rig.motion import tentacles
from beastwright.rig.motion.bend_chains import BendChain
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves, Signal
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.limb_parting import part_limbs
from beastwright.rig.motion.limb_uncrossing import FreeFeet
from beastwright.rig.motion.smoothing import covering, neighbours, smoothed, widened
from beastwright.rig.motion.torso_pose import torso_pose
from beastwright.rig.quaternions import from_rotvec, inverse, multiply, rotate
from beastwright.rig.skeleton import WorldPose

_LAID = (ChainType.TAIL, ChainType.TENTACLE, ChainType.APPENDAGE)
_SWUNG = (ChainType.NECK, ChainType.WING, ChainType.FIN, ChainType.EAR, ChainType.LOBE)
_PASSES, _LIFTING_PASSES, _PARTING_PASSES = 6, 3, 2  # After the parts have been lifted, only the body is.
_OVERSHOOT = 0.08  # of the change in a part's step from sample to sample
_SHARPEST = 2.0  # A sharp turn goes up to this many times further still.
_THIGH = 0.25  # Raising a foot does little for this much of its leg.
_SHIN = 0.35  # Raising the body does little for this much of a leg.
_NEAR = 0.025  # of the body's size. A part that is higher at two samples stays out of the floor between them.
_FLATTENED = 0.006  # of the body's size. A tail that is bound flat on the floor may have its hull this far under.
_MARGIN = 0.004  # of the body's size. Fillets and skinning take the skin about this far beyond the hull.
_MEMBRANE_MARGIN = 0.018  # A folded wing that hangs by the floor as a legless body travels needs this much.
_TOUCHING, _SLIGHT, _DEEP = 0.0025, 0.007, 0.04  # These are depths, relative to the body's size.
_SHORTEST_LEVER = 0.04  # of the body's size. Turning a chain does little for skin that is closer to its root.
_FURTHEST_SWING = 0.9  # radians in one pass
_FAR = 0.018  # of the body's size. A limb that leaves so deep an overlap may have entered something else.
_SAFE_HEIGHT = 6.0  # A limb that is this many times its overlap above the floor cannot be moved into that.
_GAZE_LIFT = 2.0  # What a head looks at rises this much more than the head has to.
_KNEE_GAIN = 1.4  # The body rises this much more than a knee has to, because the foot stays down.


def lower_to_floor(curves: ControlCurves, weight: Signal = 1.0) -> None:
    """Move the body this fraction of the way to where its torsos touch the floor, and never through it."""
    metrics, hull = curves.metrics, curves.metrics.hull
    rows = hull.of([*metrics.torsos, *metrics.braced])
    heights = (hull.heights(torso_pose(curves), rows) - _least_heights(metrics)[rows]).min(axis=1)
    curves["body"][:, 1] -= np.minimum(weight * heights, heights)


def depths_in_floor(metrics: BodyMetrics, world_pose: WorldPose) -> Floats:
    """Return how far (samples, ellipsoids) the hull is lower than it may be."""
    return _least_heights(metrics) - metrics.hull.heights(world_pose)


def _least_heights(metrics: BodyMetrics) -> Floats:
    """What a body stands or lies on may be as low as it is in the bind pose."""
    at_rest, margin = metrics.hull.rest_heights, _MARGIN * metrics.size
    least = np.full(len(at_rest), margin) if metrics.afloat else np.minimum(at_rest, margin)
    tails = metrics.hull.of(metrics.having(ChainType.TAIL))
    least[tails] = np.maximum(least[tails], -_FLATTENED * metrics.size)
    if metrics.crawls or metrics.slithers:
        ribs = metrics.hull.of(name for name, chain in metrics.rig.members.items() if chain.role is ChainType.TRAILING)
        least[ribs] = np.minimum(at_rest[ribs], _MEMBRANE_MARGIN * metrics.size)
    return least


def clear_floor(
    curves: ControlCurves, limp: Floats | None = None, lifeless: Floats | None = None, parting: bool = True
) -> None:
    """Lift each part out of the floor by its own joints, and the body by what is left. `parting` parts the limbs too.

    Tails and tentacles fall to the floor as far as they are `limp` (samples,). As far as the legs are `lifeless`
    (samples,), they do not hold the body up.
    """
    metrics = curves.metrics
    soft = lifeless is not None or metrics.crawls or metrics.drifts
    drooping = (ChainType.TAIL, ChainType.TENTACLE) if soft else (ChainType.TAIL,)
    limps = {} if limp is None else dict.fromkeys(metrics.having(*drooping), limp)
    free_feet, depths = FreeFeet(0.0 if lifeless is None else lifeless[:, None]), None
    for number in range(_PASSES):
        world_pose, depths = _solve_depths(curves, depths)
        _off_the_soles(curves, depths, lifeless)
        parted = parting and number < _PARTING_PASSES and _part_limbs(curves, world_pose, depths, not number, free_feet)
        unsure, deepest = parted or limps or (not number and _may_dip(curves, depths)), depths.max() / metrics.size
        if deepest < _TOUCHING and not unsure:
            return
        if (slight := deepest < _SLIGHT and not unsure) or number >= _LIFTING_PASSES:
            if metrics.legs:
                _lift_shins(curves, metrics.legs, depths)
            _lift_body(curves, world_pose, depths, np.arange(depths.shape[1]))
            if slight:
                return
            continue
        if lifeless is not None and (legs := metrics.legs):
            _lift_lifeless_legs(curves, legs, depths, lifeless)
        _lift_parts(curves, world_pose, depths, limps, laying=not number)
        limps = {}


def lift_heads(curves: ControlCurves) -> None:
    """Swing each neck up until what it carries is out of the floor. Nothing else moves."""
    metrics, depths = curves.metrics, None
    for _ in range(_PASSES):
        world_pose, depths = _solve_depths(curves, depths)
        rows = {name: metrics.hull.carried_by(name) for name in metrics.having(ChainType.NECK)}
        if not (sunk := [name for name, own in rows.items() if depths[:, own].max() > _TOUCHING * metrics.size]):
            return
        for name in sunk:
            _swing_up(curves, metrics.bend_chains[name], world_pose, rows[name], depths)
        for head in (head for head in curves.rig.heads if head.neck in sunk):  # A held gaze would tip it down again.
            curves[head.look][:, 1] += _GAZE_LIFT * covering(curves, depths[:, rows[head.neck]].max(axis=1))


def _solve_depths(curves: ControlCurves, earlier: Floats | None) -> tuple[WorldPose, Floats]:
    """Return the pose and the depths at each sample. They allow for how much deeper a part goes between samples.

    That is estimated, and also measured where the `earlier` depths show a part that moves near the floor.
    """
    metrics, count = curves.metrics, len(curves.fractions)
    following = neighbours(count, curves.loop)[2:]
    gaps: Ints = following[:0]
    if earlier is not None:
        near = np.maximum(earlier, earlier[following]) > -_NEAR * metrics.size
        near &= widened(np.abs(earlier - earlier[following]), curves.loop) > _SLIGHT * metrics.size
        gaps = np.flatnonzero(np.delete(near, np.concatenate([gaps, *metrics.hull.feet]), axis=1).any(axis=1))
    world_pose = curves.solve(curves.fractions[gaps] + curves.fractions[1] / 2 if len(gaps) else None)
    depths, halfway = np.split(depths_in_floor(metrics, world_pose), [count])
    overshoots = _overshoots(curves, depths)
    deeper = np.where(halfway > np.maximum(depths[gaps], depths[following[gaps]]), halfway, -np.inf)
    for rows in metrics.hull.feet:
        deeper[:, rows] = -np.inf
    for ends in (gaps, following[gaps]):
        overshoots[ends] = np.maximum(overshoots[ends], deeper - depths[ends])
    return WorldPose(world_pose.rotations[:count], world_pose.positions[:count]), depths + overshoots


def _may_dip(curves: ControlCurves, depths: Floats) -> bool:
    """Return whether a part turns back so sharply near the floor that its lowest point has to be measured."""
    dips = depths + _SHARPEST * _overshoots(curves, depths)
    return bool(dips.max() > _SLIGHT * curves.metrics.size)


def _overshoots(curves: ControlCurves, depths: Floats) -> Floats:
    """Between samples, a part that stops suddenly goes a little further. The feet's goals are kept from doing so."""
    padded = depths[neighbours(len(depths), curves.loop)]
    overshoots: Floats = _OVERSHOOT * np.maximum(2 * depths - padded[:-2] - padded[2:], 0)
    for rows in curves.metrics.hull.feet:
        overshoots[:, rows] = 0
    return overshoots


def _part_limbs(curves: ControlCurves, world_pose: WorldPose, depths: Floats, first: bool, free_feet: FreeFeet) -> bool:
    """Returns whether the result needs checking, because a limb moved far or is near the floor."""
    metrics = curves.metrics
    return any(
        overlaps.max() > _FAR * metrics.size
        or (_SAFE_HEIGHT * overlaps + depths[:, metrics.hull.carried_by(name)].max(axis=1))[overlaps > 0].max() > 0
        for name, overlaps in part_limbs(curves, world_pose, first, free_feet).items()
    )


def _off_the_soles(curves: ControlCurves, depths: Floats, lifeless: Floats | None) -> None:
    """A lifted foot, or a foot or a serpent's belly that has turned over, needs the margin of any other part."""
    metrics, hull = curves.metrics, curves.metrics.hull
    lacking = _MARGIN * metrics.size - _least_heights(metrics)
    turned = np.zeros(len(depths)) if lifeless is None else np.minimum(4 * lifeless, 1)
    if metrics.slithers:
        depths += np.outer(turned, lacking)
    for rows, goal in zip(hull.feet, metrics.legs.goals.tolist() if metrics.legs else (), strict=True):
        lifted = smoothstep(_SLIGHT * metrics.size, 2 * _SLIGHT * metrics.size, curves[goal][:, 1])
        depths[:, rows] += np.outer(np.maximum(turned, lifted), lacking[rows])


def _lift_shins(curves: ControlCurves, legs: LegTable, depths: Floats) -> None:
    """Raising the body does nothing for the end of a leg that lies in the floor, so its foot is raised too."""
    metrics = curves.metrics
    for number, name in enumerate(legs.names):
        rows = np.setdiff1d(metrics.hull.of([name]), metrics.hull.feet[number], assume_unique=True)
        rows = rows[metrics.hull.distances(rows, legs.ankles[number]) < _SHIN * legs.lengths[number]]
        if (needs := depths[:, rows].max(axis=1, initial=0) - _MARGIN * metrics.size).max() > 0:
            curves[int(legs.goals[number])][:, 1] += covering(curves, needs)


def _lift_lifeless_legs(curves: ControlCurves, legs: LegTable, depths: Floats, lifeless: Floats) -> None:
    """Raise each foot until its leg is clear, and take those parts out of `depths`."""
    hull, weights = curves.metrics.hull, lifeless[:, None] ** 4
    for number, name in enumerate(legs.names):
        rows = hull.of([name])
        shares = hull.distances(rows, legs.hips[number]) / length(legs.ankles[number] - legs.hips[number])
        rows, shares = rows[shares > _THIGH], np.minimum(shares[shares > _THIGH], 1)
        needs = (weights * depths[:, rows] / np.maximum(shares, 0.45)).max(axis=1, initial=0)
        curves[int(legs.goals[number])][:, 1] += covering(curves, needs)
        depths[:, rows] -= weights * np.maximum(depths[:, rows], 0)


def _lift_parts(
    curves: ControlCurves, world_pose: WorldPose, depths: Floats, limps: dict[str, Floats], laying: bool
) -> None:
    """Unless they are `laying`, tails and tentacles that are not deep swing as a whole, which is surer."""
    metrics, hull, rig = curves.metrics, curves.metrics.hull, curves.rig
    chains = metrics.having(*_LAID, *_SWUNG).values()
    rows = {name: hull.carried_by(name) for name in (*(chain.name for chain in chains), *metrics.arms)}
    fixed = np.ones(depths.shape[1], bool)
    for name, own in rows.items():
        root = rig.skeleton.chains[name].start
        fixed[own] &= hull.distances(own, rig.skeleton.positions[root]) < _SHORTEST_LEVER * metrics.size
    rises = _lift_body(curves, world_pose, depths, np.flatnonzero(fixed))
    world_pose = world_pose._replace(positions=world_pose.positions + rises[:, None, None] * UP)
    depths = depths - rises[:, None]
    for name in metrics.arms:
        if (needs := depths[:, rows[name]].max(axis=1)).max() > 0:
            space = world_pose.rotations[:, rig.skeleton.parents[rig.limbs[name].bones.start]]
            curves[name][:] += rotate(inverse(space), curves.vectors(y=1.15 * covering(curves, needs)))
    for chain in chains:
        own = rows[chain.name]
        sunk = depths[:, own].max() > 0.5 * _TOUCHING * metrics.size
        deep = depths[:, own].max() > _DEEP * metrics.size
        if chain.role in _LAID and (deep or (laying and (sunk or chain.name in limps))):
            thickness = _thickness(chain, world_pose, hull.joints[own], depths[:, own])
            tentacles.lay(curves, chain, world_pose, thickness, limps.get(chain.name, 0.0))
            for _ in range(2 * (chain.name in limps and not curves.loop)):  # A span can fall to either side.
                curves.values[1:-1, chain.turns] = smoothed(curves.values[:, chain.turns], False)[1:-1]
        elif sunk:
            _swing_up(curves, chain, world_pose, own, depths)
        else:
            continue
        depths[:, own] = -np.inf  # What it carries is looked at again in the next pass.


def _lift_body(curves: ControlCurves, world_pose: WorldPose, depths: Floats, rows: Ints) -> Floats:
    """Raise the body until these ellipsoids are clear, and each foot by itself. Returns the body's rise (samples,)."""
    metrics, hull, depths = curves.metrics, curves.metrics.hull, depths.copy()
    if legs := metrics.legs:
        stuck = np.maximum(-_foot_misses(curves, world_pose), 0)
        depths[:, hull.of(legs.names)] *= _KNEE_GAIN
        for number, own in enumerate(hull.feet):
            sunk = depths[:, own].max(axis=1, initial=0) / _KNEE_GAIN
            sunk *= sunk > _TOUCHING * metrics.size  # A planted foot stays planted.
            pushed = np.minimum(stuck[:, number], sunk)  # A leg that can fold no further pushes its foot down.
            depths[:, own] = _KNEE_GAIN * pushed[:, None]
            if (sunk > pushed).any():
                curves[int(legs.goals[number])][:, 1] += covering(curves, sunk - pushed)
    rises = covering(curves, depths[:, rows].max(axis=1))
    curves["body"][:, 1] += rises
    return rises


def _foot_misses(curves: ControlCurves, world_pose: WorldPose) -> Floats:
    """Return how far (samples, legs) the ankles are above their goals."""
    legs = curves.metrics.legs
    assert legs
    misses: Floats = world_pose.positions[:, legs.feet, 1] - legs.ankles[:, 1] - curves.values[:, legs.goals, 1]
    return misses


def _thickness(chain: BendChain, world_pose: WorldPose, joints: Ints, depths: Floats) -> Floats:
    """Return how high (samples, spans) the end of each span has to be, for the skin on both sides of it to be clear."""
    heights = world_pose.positions[:, chain.joints, 1]
    spans = np.searchsorted(chain.joints[1:-1], joints, "right")
    deepest = np.where(spans == np.arange(len(chain.spans))[:, None, None], depths, -np.inf).max(axis=2).T
    under = np.minimum(heights[:, :-1], heights[:, 1:]) + deepest
    thickness: Floats = np.maximum(np.maximum(under, np.hstack([under[:, 1:], under[:, -1:]])), 0)
    return thickness


def _swing_up(curves: ControlCurves, chain: BendChain, world_pose: WorldPose, rows: Ints, depths: Floats) -> None:
    metrics, rows = curves.metrics, rows[depths[:, rows].max(axis=0) > 0]
    arms = metrics.hull.centres(world_pose, rows) - world_pose.positions[:, chain.joints[:1]]
    carried, depths = world_pose.rotations[:, curves.rig.skeleton.parents[chain.joints[0]]], depths[:, rows]
    weights = np.maximum(depths - depths.max(axis=1, keepdims=True) + 0.02 * metrics.size, 0)[..., None]
    low = (weights * arms).sum(axis=1) / weights.sum(axis=1) + 0.1 * rotate(carried, chain.spans.sum(axis=0))
    outward = unit(low * (1, 0, 1))
    levers, heights = dot(arms, outward[:, None]), arms[..., 1]
    radii = np.hypot(levers, heights) + 1e-12
    angles = np.arcsin(np.clip((heights + depths) / radii, -1, 1)) - np.arctan2(heights, levers)
    angles = np.where((depths > 0) & (heights + depths < radii) & (levers > -0.3 * radii), angles, 0).max(axis=1)
    axes = smoothed(cross(outward, UP) * (angles[:, None] + 1e-6), curves.loop)
    swings = unit(axes) * np.minimum(covering(curves, angles), _FURTHEST_SWING)[:, None]
    shares = np.ones(len(chain.spans))
    if chain.role is ChainType.NECK and len(shares) > 1:  # One joint would soon be at its limit.
        shares = np.where(np.arange(len(shares)) == 0, 0.7, 1.15)
    turns = from_rotvec(rotate(inverse(carried), swings)[:, None] * shares[:, None])
    curves.set_shape(chain, multiply(turns, curves.shape(chain)))
