"""The motion of the body, spine and arms during travel on legs."""

import math
from collections.abc import Callable

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import LEFT, UP, Floats, cross, length, unit
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion import floor_clearance, secondary_motion, undulation
from beastwright.rig.motion.body_metrics import GRAVITY, BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.flight import open_wings
from beastwright.rig.motion.footfalls import Footfalls
from beastwright.rig.motion.gaits import REACH, Gait, Stride, plan_stride
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_path import TravelPath
from beastwright.rig.quaternions import from_rotvec, rotate
from beastwright.rig.skeleton import WorldPose

Timing = Callable[[Stride, float], float]
"""This maps a stride's ideal duration to its actual duration, in seconds."""
_SAMPLES = 20
_GAP = 0.012  # between the floor and whatever is not a foot, against the creature's size
_HIGHEST_BOUNCE, _STEEPEST_ROCK = 0.085, 0.15  # against its stature, and in radians
_PASSES = 4
_PITCHES = np.append(0, np.linspace(-0.15, 0.15, 24))  # radians
_RISING = 0.16  # against its stature
_SHORTENING, _CALMING = 0.75, 0.6  # of a stride, and of the body's movement, that its legs turn out to be unfit for


def walk(
    metrics: BodyMetrics, legs: LegTable, gait: Gait, speed: float, timing: Timing | None = None
) -> ProceduralClip:
    froude = metrics.froude(speed)
    stride = plan_stride(metrics, legs, gait, froude)
    for attempt in range(4):
        seconds = timing(stride, stride.length / speed) if timing else stride.length / speed
        curves = ControlCurves(metrics, seconds, _SAMPLES, True)
        footfalls = Footfalls(metrics, legs, stride, froude, seconds)
        if metrics.splayed or metrics.follows_path:
            _carry_level(curves, legs, stride, froude)
        else:
            _carry_body(curves, legs, stride, froude)
        _carry_torsos(curves, legs, stride, froude)
        _carry_ends(curves, legs, stride, froude)
        _swing_arms(curves, legs, stride, froude)
        curves.values += (_CALMING**attempt - 1) * (curves.values - metrics.ease)
        footfalls.write(curves.values, curves.fractions, TravelPath(heading=metrics.heading))
        if _fit(curves, legs, footfalls):
            break
        stride = stride._replace(length=_SHORTENING * stride.length)
    return ProceduralClip(curves, gait.name, footfalls.stride.length / seconds, footfalls)


def _fit(curves: ControlCurves, legs: LegTable, footfalls: Footfalls) -> bool:
    """Bring the body down until every planted foot can reach. Returns False if something would then drag."""
    metrics, gap = curves.metrics, _GAP * curves.metrics.size
    drops = footfalls.overreach(curves.fractions, curves.values, _level_hips(curves, legs), REACH)
    if footfalls.stride.gait.springs:  # a runner that stands crouched rises, until it pushes off with straight legs
        spare = _RISING * metrics.stature * (1 - metrics.motion_style.crouch) * (1 - metrics.sprawl)
        rise = min(max(-float(drops.max()), 0), spare)
        curves.add("body", y=rise)
        drops += rise
    _lower(curves, legs, drops)
    secondary_motion.steady_heads(curves, curves.solve(), 0.45 if footfalls.stride.gait.flex else 0.7)
    secondary_motion.weave_heads(curves)
    secondary_motion.follow_through(curves)
    secondary_motion.sway_tail(curves, 1, 0.4 if footfalls.stride.gait.flex else 0.8)
    for _ in range(_PASSES):
        world_pose = curves.solve()
        conflict, moved = _clear_floor(curves, legs, footfalls, world_pose)
        if not floor_clearance.lift_loose_parts(curves, world_pose, gap, min(moved, 0)) and abs(moved) < 0.1 * gap:
            break
    return conflict < 0.3 * gap


def _clear_floor(
    curves: ControlCurves, legs: LegTable, footfalls: Footfalls, world_pose: WorldPose
) -> tuple[float, float]:
    """Raise and pitch the body to clear the floor and give folded legs room to lift, while every leg still reaches.

    Returns by how much those cannot both be had, and the most that any part of the body has risen or sunk.
    """
    metrics, pivot = curves.metrics, curves.rig.pivot[2]
    gap = min(_GAP * metrics.size, 0.6 * _GAP * metrics.size + 0.3 * metrics.belly)
    depths, places = floor_clearance.body_depths(curves, world_pose, gap)
    cramped = footfalls.cramped(curves.values, world_pose)
    needs = np.concatenate([depths.max(axis=0), np.where(cramped > 0.03 * gap, 1.2 * cramped, -np.inf)])
    ahead = np.concatenate([places, legs.hips[:, 2]]) - pivot
    slacks = -footfalls.overreach(curves.fractions, curves.values, world_pose.positions[:, legs.sockets], 0.995)
    pitches = (_PITCHES if metrics.bridged else _PITCHES[:1])[:, None]
    least, most = (needs + pitches * ahead).max(axis=1), (slacks + pitches * (legs.hips[:, 2] - pivot)).min(axis=1)
    best = np.argmin(np.maximum(least - most, 0) + 0.02 * metrics.stature * np.abs(pitches[:, 0]))
    rise, pitch = min(max(float(least[best]), 0), float(most[best])), float(pitches[best, 0])
    curves.add("body", y=rise)
    curves.add("body_turn", pitch)
    return float(least[best] - most[best]), max((rise - pitch * ahead).tolist(), key=abs)


def _level_hips(curves: ControlCurves, legs: LegTable) -> Floats:
    """Move the body so that bending the spine lifts no hip and drops none. Returns the hips (samples, legs, 3)."""
    hips, ahead = curves.solve().positions[:, legs.sockets], legs.hips[:, 2] - curves.rig.pivot[2]
    if curves.metrics.bridged:
        ways = np.array([np.ones_like(ahead), -ahead])
        meant = legs.hips[:, 1] + np.column_stack([curves["body"][:, 1], curves["body_turn"][:, 0]]) @ ways
        rises, pitches = (changes := (meant - hips[..., 1]) @ np.linalg.pinv(ways)).T
        curves.add("body", y=rises)
        curves.add("body_turn", pitches)
        hips[..., 1] += changes @ ways
    return hips


def _lower(curves: ControlCurves, legs: LegTable, drops: Floats) -> None:
    """Lower the body by at least `drops` at each hip, pitching it if one end needs more than the other."""
    drops, ahead = np.maximum(drops, 0), legs.hips[:, 2] - curves.rig.pivot[2]
    pitch = 0.0
    if curves.metrics.bridged:
        pitch = min(max(0.7 * float(drops @ ahead / (ahead @ ahead + 1e-12)), -0.1), 0.1)
    curves.add("body_turn", pitch)
    curves.add("body", y=-max(float((drops - pitch * ahead).max()), 0))


def _carry_body(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    metrics, motion_style, spine = curves.metrics, curves.metrics.motion_style, curves.metrics.spine
    stature, haste, biped = metrics.stature, min(froude / 3, 1), metrics.pairs == 1
    rear, front = legs.pairs == 0, legs.pairs == metrics.pairs - 1
    forward = curves.wave(1, stride.phases + stride.duty / 2 - 0.5)  # (samples, legs): 1 as a foot is furthest ahead
    loaded = curves.wave(1, stride.phases + stride.duty / 2 - 0.25)

    whole, hind, fore = (_heave(curves, stride, chosen) for chosen in (rear | True, rear, front))
    wheelbase = float(np.ptp(legs.hips[:, 2])) + 0.2 * stature
    rocking = _capped(0.6 * (hind - fore) / wheelbase, _STEEPEST_ROCK)
    crouch = min(0.22 * motion_style.crouch * stature, 0.45 * metrics.belly)
    curves.add("body", y=whole - crouch + 0.12 * metrics.squat * stature * stride.gait.springs)
    upright = math.sin(max(metrics.pitch, 0)) * biped
    curves.add("body_turn", rocking + upright * (0.3 * math.sqrt(haste) + 0.2 * motion_style.crouch))

    # Each girdle swings its stepping leg forward and lets that side drop. A sprawler's body snakes.
    swagger, stiff = 0.35 + 1.7 * motion_style.swagger, 1 - 0.8 * legs.spindly.mean()
    yaw = -swagger * stiff * (0.05 + 0.04 * biped + 0.17 * metrics.sprawl) * (0.5 if metrics.pairs > 2 else 1)
    roll = swagger * stiff * 0.04 * (1 - 0.5 * haste)
    (hind_yaw, hind_roll), (fore_yaw, fore_roll) = (
        (yaw * (forward * legs.sides)[:, pair].mean(axis=1), roll * (loaded * legs.sides)[:, pair].mean(axis=1))
        for pair in (rear, front)
    )
    if biped:
        fore_yaw, fore_roll = -0.7 * hind_yaw, -0.3 * hind_roll
    gathered = (forward[:, rear].mean(axis=1) - (not biped) * forward[:, front].mean(axis=1)) / 2
    flex = (
        stride.gait.flex
        * (0.6 + motion_style.bounce)
        * gathered
        * min(2 * stature / metrics.torso, 1)
        * metrics.lankiness**0.5
    )
    behind = float(curves.rig.pivot[2] - curves.rig.skeleton.positions[1, 2])
    shift = 0.3 * swagger * float(np.abs(legs.ankles[:, 0]).min()) * (1 - haste) * (0.7 if biped else 0.3) * stiff
    curves.add("body", shift * (loaded * legs.sides).mean(axis=1) + 0.6 * behind * hind_yaw)
    curves.add("body_turn", -flex / 2 * biped, hind_yaw, hind_roll)
    curves.bend(spine, curves.vectors(flex, fore_yaw - hind_yaw, fore_roll - hind_roll))


def _carry_level(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """A body with no hips and shoulders to swing leans over its planted feet, and a long one winds a little."""
    metrics, motion_style, haste = curves.metrics, curves.metrics.motion_style, min(froude / 3, 1)
    crouch = min(0.22 * motion_style.crouch * metrics.stature, 0.45 * metrics.belly)
    curves.add("body", y=_heave(curves, stride, np.ones(len(legs.names))) - crouch)
    if metrics.follows_path:
        undulation.wind(curves, (0.02 + 0.08 * motion_style.swagger) * (1 + haste) * float(legs.lengths.min()))
        return
    loaded = curves.wave(1, stride.phases + stride.duty / 2 - 0.25)
    support = loaded @ ((legs.ankles - legs.ankles.mean(axis=0)) * (1, 0, 1)) / len(legs.names)
    sway = (0.1 + 0.3 * motion_style.swagger) * (1 - haste) * support
    curves["body"][:] += sway
    curves["body_turn"][:] += cross(UP, 0.6 * sway / metrics.stature + 0.2 * haste * metrics.way * metrics.upright)
    if metrics.upright:
        curves.bend(metrics.spine, curves.vectors(y=0.2 * motion_style.swagger * curves.wave()))


def _carry_torsos(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """A raised torso turns its shoulders against the forelegs, stays level as the body rocks, and leans into a run."""
    metrics, front = curves.metrics, legs.pairs == legs.pairs.max()
    stepping = (curves.wave(1, stride.phases + stride.duty / 2 - 0.5) * legs.sides)[:, front].mean(axis=1)
    rocking = curves["body_turn"][:, 0] + curves.values[:, metrics.spine.turns, 0].sum(axis=1)
    for torso in metrics.front_torsos:
        if torso.name not in metrics.bearing:
            rising = max(float(unit(torso.spans.sum(axis=0))[1]), 0)
            lean = 0.3 * min(froude / 3, 1) - 0.7 * (rocking - rocking.mean()) / len(metrics.front_torsos)
            twist = (0.16 + 0.3 * metrics.motion_style.swagger) * stepping
            curves.bend(torso, rising * curves.vectors(lean, twist))


def _carry_ends(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """Pose the heads, tails, wings and ears for the speed."""
    metrics, motion_style, haste = curves.metrics, curves.metrics.motion_style, min(froude / 3, 1)
    front, upright = legs.pairs == metrics.pairs - 1, math.sin(max(metrics.pitch, 0)) * (metrics.pairs == 1)
    lowered = 0.3 * haste + 0.45 * motion_style.crouch + 0.2 * (0.5 - motion_style.energy)
    nod = 0.05 * (not stride.gait.springs and metrics.pairs < 3) * curves.wave(2, 2 * stride.phases[front][0] + 0.2)
    for head in metrics.heads:
        reach = min(0.7 * head.neck.length / metrics.girth, 1) ** 2
        curves.swing(head.neck, curves.vectors((lowered * (1 - upright) + nod) * reach))
    for jaw in curves.rig.jaws:
        curves.add(jaw, 0.15 * haste * motion_style.energy * metrics.lankiness)
    for tail in metrics.tails:  # it streams out behind
        droop = math.atan2(-tail.spans[:, 1].sum(), abs(tail.spans[:, 2].sum()))
        raised = max(droop, 0) * (0.1 + 0.65 * haste) + 0.2 * (motion_style.energy - 0.5)
        curves.swing(tail, curves.vectors(raised * min(0.5 * tail.length / metrics.girth, 1)))
    open_wings(curves, (-0.4 - 0.4 * haste) * (not metrics.touching_limbs))
    for ear in metrics.having(ChainType.EAR).values():
        curves.swing(ear, curves.vectors(-0.45 * haste))


def _heave(curves: ControlCurves, stride: Stride, chosen: Floats) -> Floats:
    """Return the rise and fall of a weight on some legs. In a run it is the path that the feet's pushes would give
    it."""
    metrics, phases = curves.metrics, stride.phases[chosen.astype(bool)]
    spring = 0.3 + 1.5 * metrics.motion_style.bounce
    if not stride.gait.springs:
        vaults: Floats = curves.wave(2, 2 * phases + stride.duty - 0.25).mean(axis=1)
        return (
            vaults
            * math.pow(spring, 1.5)
            * min(0.017 * stride.length, 0.026 * metrics.stature)
            * (1 - 0.6 * metrics.sprawl)
        )
    pushes = np.sin(np.pi * np.minimum(np.subtract.outer(curves.fractions, phases) % 1 / stride.duty, 1)).sum(axis=1)
    harmonics = np.fft.rfft(pushes / pushes.mean())
    rates = 2 * np.pi * np.maximum(np.arange(len(harmonics)), 1) / curves.seconds
    harmonics[0] = 0
    heave = _capped(np.fft.irfft(-GRAVITY * harmonics / rates**2, len(pushes)), _HIGHEST_BOUNCE * metrics.stature)
    return heave * spring * (1.8 if stride.gait.name in ("hop", "bound") else 1) * (1 - 0.5 * metrics.sprawl)


def _capped(signal: Floats, limit: float) -> Floats:
    return signal * min(limit / (float(np.abs(signal).max()) + 1e-12), 1)


def _swing_arms(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """Each arm swings opposite to the foremost leg on its side. The elbows bend in a run."""
    metrics, haste = curves.metrics, min(froude, 1)
    for name, (side, rank, arm) in metrics.arms.items():
        if name in metrics.touching_limbs:
            continue
        hanging, leading = max(-arm[1] / float(length(arm)), 0), np.lexsort((legs.pairs, legs.sides == side))[-1]
        lead = stride.phases[leading] + 0.06 * rank + 0.5 * (side < 0 and legs.sides[leading] != side)
        reach = (0.1 + 0.28 * hanging) * (0.6 + metrics.motion_style.swagger) * (1 + 0.7 * haste)
        angles = reach * curves.wave(1, lead + stride.duty / 2 - 0.5) - 0.2 * haste * hanging
        closing = 1 - hanging * (0.02 + 0.2 * haste + 0.12 * np.maximum(-angles, 0))
        curves[name][:] += rotate(from_rotvec(np.outer(angles, LEFT)), arm) * closing[:, None] - arm
        curves.add(control_name(name, "turn"), 0.5 * reach * curves.wave(1, lead + stride.duty / 2 - 0.3))
        curves.add(control_name(name, "curl"), 0.5 * haste)
