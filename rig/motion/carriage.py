"""How the body, spine, heads, tails and arms are carried during travel on legs."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import LEFT, UP, Floats, cross, length, unit
from beastwright.rig.controls.control import control_name
from beastwright.rig.motion import secondary_motion, undulation
from beastwright.rig.motion.body_metrics import GRAVITY
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.flight import hold_wings_clear, open_wings
from beastwright.rig.motion.gaits import Stride, hand_stride
from beastwright.rig.motion.leg_table import LegTable
from beastwright.rig.quaternions import from_rotvec, rotate

_HIGHEST_BOUNCE, _STEEPEST_ROCK = 0.085, 0.17  # relative to its stature, and in radians
# A giant sinks this far, relative to its stature, this much of a stride after a footfall.
_THUD, _THUD_PEAK = 0.045, 0.09
_SAG = 1.6  # radians that the back sags, for each stature that the body has just fallen
_TAIL_WHIP = 0.8  # radians at the tip, in a full gallop


def carry(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    metrics = curves.metrics
    if metrics.sidesteps or metrics.long_bodied or (metrics.upright and len(legs.names) > 2):
        _carry_level(curves, legs, stride, froude)
    else:
        _carry_body(curves, legs, stride, froude)
    _carry_torsos(curves, legs, stride, froude)
    _carry_ends(curves, legs, stride, froude)
    _swing_arms(curves, legs, stride, froude)


def _crouch(curves: ControlCurves) -> float:
    metrics = curves.metrics
    crouch = metrics.motion_style.crouch
    return min(0.22 * crouch * metrics.stature, max(0.45 * crouch, 0.45) * metrics.belly)


def _carry_body(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    metrics, motion_style, spine = curves.metrics, curves.metrics.motion_style, curves.metrics.spine
    stature, haste, biped = metrics.stature, min(froude / 3, 1), metrics.pairs == 1 and not metrics.knuckles
    rear, front = legs.hind_row, legs.front_row
    girdles = [(stride.phases[rear], legs.sides[rear]), (stride.phases[front], legs.sides[front])]
    phases, wheelbase = stride.phases, float(np.ptp(legs.hips[:, 2])) + 0.2 * stature
    if metrics.knuckles:
        girdles[1] = hand_stride(stride).phases, np.array([1.0, -1.0])
        phases, wheelbase = np.append(phases, girdles[1][0]), metrics.torso
    # For each girdle (samples, legs), these are 1 as a foot is furthest ahead and as it bears most weight.
    forward = [metrics.way[2] * curves.wave(1, own + stride.duty / 2 - 0.5) for own, _ in girdles]
    loaded = [curves.wave(1, own + stride.duty / 2 - 0.25) for own, _ in girdles]

    whole, hind, fore = (_heave(curves, stride, own) for own in (phases, girdles[0][0], girdles[1][0]))
    rocking = _capped(0.6 * (hind - fore) / wheelbase, _STEEPEST_ROCK)
    curves.add("body", y=whole - _crouch(curves) + 0.12 * metrics.squat * stature * stride.gait.springs)
    upright = math.sin(max(metrics.pitch, 0)) * biped
    curves.add("body_turn", rocking + upright * (0.35 * math.sqrt(haste) * metrics.way[2] + 0.3 * motion_style.crouch))

    # Each girdle swings its stepping leg forward and lets that side drop. A sprawler's body snakes.
    swagger, stiff = 0.35 + 1.7 * motion_style.swagger, 1 - 0.8 * legs.spindly.mean()
    yaw = -swagger * stiff * (0.06 + 0.04 * biped + 0.16 * metrics.sprawl) * (0.5 if metrics.pairs > 2 else 1)
    roll = swagger * stiff * (0.055 + 0.02 * metrics.weight) * (1 - 0.4 * haste)
    (hind_yaw, hind_roll), (fore_yaw, fore_roll) = (
        (yaw * (ahead * sides).mean(axis=1), roll * (bearing * sides).mean(axis=1))
        for ahead, bearing, (_, sides) in zip(forward, loaded, girdles, strict=True)
    )
    if biped:
        fore_yaw, fore_roll = -0.7 * hind_yaw, -0.3 * hind_roll
    gathered = (forward[0].mean(axis=1) - (not biped) * forward[1].mean(axis=1)) / 2
    supple = min(2 * stature / metrics.torso, 1) * metrics.lankiness**0.5 * (1 - 0.4 * metrics.hoofed)
    flex = stride.gait.flex * (0.6 + motion_style.bounce) * supple * gathered * (1 + 0.2 * gathered)
    if metrics.bridged:  # the belly goes on falling after the hips have stopped
        late = curves.delayed(whole[:, None], np.array([0.08 * curves.seconds]))[:, 0, 0]
        flex = flex + _SAG * (0.4 + 0.6 * metrics.weight) * stiff * late / stature
    behind = float(curves.rig.pivot[2] - curves.rig.skeleton.positions[1, 2])
    shift = 0.3 * swagger * float(np.abs(legs.ankles[:, 0]).min()) * (1 - haste) * (0.7 if biped else 0.3) * stiff
    support = (curves.wave(1, stride.phases + stride.duty / 2 - 0.25) * legs.sides).mean(axis=1)
    curves.add("body", shift * support + 0.6 * behind * hind_yaw)
    curves.add("body_turn", -flex / 2 * (metrics.pairs == 1), hind_yaw, hind_roll)
    curves.bend(spine, curves.vectors(flex, fore_yaw - hind_yaw, fore_roll - hind_roll))


def _carry_level(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """A body with no hips and shoulders to swing leans over its planted feet, and a long one winds a little."""
    metrics, motion_style, haste = curves.metrics, curves.metrics.motion_style, min(froude / 3, 1)
    curves.add("body", y=_heave(curves, stride, stride.phases) - _crouch(curves))
    if metrics.long_bodied and not metrics.sidesteps:
        undulation.wind(curves, (0.02 + 0.08 * motion_style.swagger) * (1 + haste) * float(legs.lengths.min()))
        return
    loaded = curves.wave(1, stride.phases + stride.duty / 2 - 0.25)
    support = loaded @ ((legs.ankles - legs.ankles.mean(axis=0)) * (1, 0, 1)) / len(legs.names)
    sway = (0.1 + 0.3 * motion_style.swagger) * (1 - haste) * support * (not metrics.long_bodied)
    curves["body"][:] += sway
    curves["body_turn"][:] += cross(UP, 0.6 * sway / metrics.stature + 0.2 * haste * metrics.way * metrics.upright)
    if metrics.upright:
        curves.bend(metrics.spine, curves.vectors(y=0.2 * motion_style.swagger * curves.wave()))


def _carry_torsos(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """A raised torso turns its shoulders against the forelegs, stays level as the body rocks, and leans into a run."""
    metrics, front = curves.metrics, legs.front_row
    stepping = (curves.wave(1, stride.phases + stride.duty / 2 - 0.5) * legs.sides)[:, front].mean(axis=1)
    rocking = curves["body_turn"][:, 0] + curves.values[:, metrics.spine.turns, 0].sum(axis=1)
    for torso in metrics.legless_front_torsos:
        rising = max(float(unit(torso.spans.sum(axis=0))[1]), 0)
        lean = 0.3 * min(froude / 3, 1) + 0.35 * metrics.motion_style.crouch
        level = 0.5 * (rocking - rocking.mean()) / len(metrics.front_torsos)
        twist = (0.16 + 0.3 * metrics.motion_style.swagger) * stepping * metrics.way[2]
        curves.bend(torso, rising * curves.vectors(lean - level, twist))


def _carry_ends(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """Pose the heads, tails, wings and ears for the speed."""
    metrics, motion_style, haste = curves.metrics, curves.metrics.motion_style, min(froude / 3, 1)
    front, upright = legs.front_row, math.sin(max(metrics.pitch, 0)) * (metrics.pairs == 1)
    lowered = 0.22 * haste + 0.45 * motion_style.crouch + 0.3 * (0.5 - motion_style.energy)
    nodding = (0.04 + 0.05 * metrics.weight) * (not stride.gait.springs and metrics.pairs < 3)
    nod = nodding * curves.wave(2, 2 * stride.phases[front][0] + 0.2)
    for head in metrics.heads:
        reach = head.neck_freedom**2
        curves.swing(head.neck, curves.vectors((lowered * (1 - upright) + nod) * reach))
        gaze = unit(head.controls.gaze)
        curves.add(head.controls.turn, haste * min(float(gaze[1]), 0) * reach)  # a hanging muzzle is stretched ahead
    for jaw in curves.rig.jaws:
        curves.add(jaw, 0.3 * haste * motion_style.energy * metrics.lankiness * (1 + 0.4 * curves.wave(1, 0.2)))
    for tail in metrics.tails:  # it streams out behind, and each bound sends a wave along it
        droop, free = (
            math.atan2(-tail.spans[:, 1].sum(), abs(tail.spans[:, 2].sum())),
            0.5 * tail.length / metrics.girth,
        )
        raised = max(droop, 0) * (0.1 + 0.75 * haste) + 0.3 * (motion_style.energy - 0.5)
        curves.swing(tail, curves.vectors(raised * min(free, 1)))
        if stride.gait.springs:
            fractions, beats = tail.fractions[1:], 1 if stride.gait.flex else 2
            whip = _TAIL_WHIP * (0.5 + motion_style.tail_sway) * haste / beats**2 * min(free, 1)
            whip *= min(1.2 * metrics.stature / tail.length, 1)
            waves = whip * (0.1 + 0.9 * fractions) * (0.3 + curves.wave(beats, 0.22 + 0.35 * fractions))
            curves.lead(tail, waves[..., None] * LEFT)
    open_wings(curves, (-0.4 - 0.4 * haste) * (not metrics.touching_limbs))
    hold_wings_clear(curves, 0.6 + 0.3 * haste + 0.5 * motion_style.crouch + stride.gait.flex)
    for ear in metrics.having(ChainType.EAR).values():
        curves.swing(ear, curves.vectors(-0.45 * max(haste, motion_style.crouch - 0.4)))
    secondary_motion.sway_tail(curves, 1, 0.4 if stride.gait.flex else 1.0)


def _heave(curves: ControlCurves, stride: Stride, phases: Floats) -> Floats:
    """Return the rise and fall of a weight on the legs that land at `phases`.

    In a run it is the path that the feet's pushes would give it. A heavy body also drops onto each foot as it lands.
    """
    metrics, since = curves.metrics, np.subtract.outer(curves.fractions, phases) % 1
    spring = 0.3 + 1.5 * metrics.motion_style.bounce
    thuds = ((since / _THUD_PEAK) ** 2 * np.exp(2 - 2 * since / _THUD_PEAK)).mean(axis=1)
    thuds = _THUD * metrics.weight * metrics.stature * (thuds.mean() - thuds) * min(spring, 1)
    if not stride.gait.springs:
        vaults: Floats = curves.wave(2, 2 * phases + stride.duty - 0.25).mean(axis=1)
        height = math.pow(spring, 1.5) * min(0.017 * stride.length, 0.026 * metrics.stature)
        return np.asarray((vaults * height + thuds) * (1 - 0.6 * metrics.sprawl))
    pushes = np.sin(np.pi * np.minimum(since / stride.duty, 1)).sum(axis=1)
    harmonics = np.fft.rfft(pushes / pushes.mean())
    rates = 2 * np.pi * np.maximum(np.arange(len(harmonics)), 1) / curves.seconds
    harmonics[0] = 0
    heave = _capped(np.fft.irfft(-GRAVITY * harmonics / rates**2, len(pushes)), _HIGHEST_BOUNCE * metrics.stature)
    leaping = 1.8 if stride.gait.name in ("hop", "bound") else 1.4 if stride.gait.name == "gallop" else 1
    return np.asarray((heave * spring * leaping + thuds) * (1 - 0.5 * metrics.sprawl))


def _capped(signal: Floats, limit: float) -> Floats:
    return signal * min(limit / (float(np.abs(signal).max()) + 1e-12), 1)


def _swing_arms(curves: ControlCurves, legs: LegTable, stride: Stride, froude: float) -> None:
    """Each arm swings opposite to the foremost leg on its side. The elbows bend in a run."""
    metrics, haste = curves.metrics, min(froude, 1)
    wary = max(float(metrics.way[2] < 1), min(max(2 * metrics.motion_style.crouch - 1, 0), 1))
    for name, (side, rank, arm) in metrics.arms.items():
        if name in metrics.touching_limbs or name in metrics.knuckles:
            continue
        hanging, leading = max(-arm[1] / float(length(arm)), 0), np.lexsort((legs.pairs, legs.sides == side))[-1]
        lead = stride.phases[leading] + 0.06 * rank + 0.5 * (side < 0 and legs.sides[leading] != side)
        reach = (0.1 + 0.28 * hanging) * (0.6 + metrics.motion_style.swagger) * (1 + 0.7 * haste) * (1 - 0.7 * wary)
        angles = reach * curves.wave(1, lead + stride.duty / 2 - 0.5) - (0.2 * haste + 0.55 * wary) * hanging
        closing = 1 - hanging * (0.02 + 0.2 * max(haste, wary) + 0.12 * np.maximum(-angles, 0))
        curves[name][:] += rotate(from_rotvec(np.outer(angles, LEFT)), arm) * closing[:, None] - arm
        curves.add(control_name(name, "turn"), 0.5 * reach * curves.wave(1, lead + stride.duty / 2 - 0.3))
        curves.add(control_name(name, "curl"), 0.5 * haste)
