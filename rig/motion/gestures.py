"""What the actions share: their opening stance, their finish, and small gestures."""

from collections.abc import Iterator

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.animation import FRAME_RATE
from beastwright.core.vectors import Floats, length, points_of, smoothstep
from beastwright.rig.motion import floor_contact, secondary_motion, undulation
from beastwright.rig.motion.body_metrics import BodyMetrics, HeadMetrics
from beastwright.rig.motion.control_curves import ControlCurves, Signal
from beastwright.rig.motion.leg_poses import keep_in_reach, soften_steps
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.smoothing import smoothed


def begin(metrics: BodyMetrics, seconds: float, samples: int, loop: bool = False) -> ControlCurves:
    curves = ControlCurves(metrics, round(seconds * FRAME_RATE) / FRAME_RATE, samples, loop)
    if metrics.legs:
        curves.add("body", y=-dip(metrics, 0.015 + 0.18 * metrics.motion_style.crouch))
    elif metrics.slithers:
        undulation.coil(curves, 0.03 * curves.wave() * loop)
    return curves


def finish(
    curves: ControlCurves,
    title: str,
    tail_cycles: int = 1,
    *,
    liveliness: Signal = 1.0,
    trailing: bool = True,
    limp: Floats | None = None,
    lifeless: Floats | None = None,
    aloft: bool = False,
) -> ProceduralClip:
    """Add the loose motion, and keep the feet in reach and the skin out of the floor."""
    keep_in_reach(curves)
    soften_steps(curves)
    add_loose_motion(curves, tail_cycles, liveliness, trailing)
    floor_contact.clear_floor(curves, limp, lifeless)
    return ProceduralClip(curves, title, aloft=aloft or curves.metrics.afloat)


def add_loose_motion(curves: ControlCurves, tail_cycles: int, liveliness: Signal = 1.0, trailing: bool = True) -> None:
    """The tail sways by itself as far as the creature is lively, and loose parts trail behind the body."""
    metrics = curves.metrics
    strength = liveliness * (1.0 if curves.loop else pulse(curves, 0, 0.5, 1) ** 0.4)
    if metrics.swims:
        undulation.beat_tail(curves, max(tail_cycles, 2), 0.35 * strength)
    secondary_motion.sway_tail(curves, tail_cycles, 0.8 * strength * (0.15 if metrics.slithers else 1))
    if trailing:
        loose = secondary_motion.LOOSE_ON_FLOOR
        secondary_motion.follow_through(curves, loose if metrics.slithers else (*loose, ChainType.TAIL))
        for part in () if curves.loop else metrics.having(ChainType.EAR, ChainType.APPENDAGE).values():
            for _ in range(2):  # These are so light that a strike would flick them over in one frame.
                curves.values[1:-1, part.turns] = smoothed(curves.values[:, part.turns], False)[1:-1]


def pulse(curves: ControlCurves, start: float, peak: float, end: float) -> Floats:
    return smoothstep(start, peak, curves.fractions) * smoothstep(end, peak, curves.fractions)


def dip(metrics: BodyMetrics, fraction: float) -> float:
    """Return this fraction of the stature, limited by the clearance under the belly."""
    return min(fraction * metrics.stature, 2 * fraction * (metrics.belly + 0.3 * metrics.torso * metrics.afloat))


def lunge(metrics: BodyMetrics) -> float:
    if metrics.legs:
        return 0.26 * min(metrics.stature * (1 + 0.5 * metrics.sprawl), float(metrics.legs.lengths.min()))
    return 0.26 * max(metrics.torso, metrics.stature)


def in_turn(curves: ControlCurves, stagger: float) -> Iterator[tuple[HeadMetrics, ControlCurves]]:
    """Yield each head with the curves on its own clock. The last starts `stagger` of the clip after the first."""
    heads = curves.metrics.heads
    turns = np.argsort(np.argsort(secondary_motion.GOLDEN * np.arange(len(heads)) % 1))
    for turn, head in zip(turns.tolist(), heads, strict=True):
        start = stagger * turn / max(len(heads) - 1, 1)
        yield head, curves.during(start, start + 1 - stagger * (len(heads) > 1))


def gaze_at(curves: ControlCurves, head: HeadMetrics, yaw: Floats, pitch: Floats) -> None:
    """The angles are in radians, to the left and up."""
    gaze = head.controls.gaze
    turned = np.arctan2(gaze[1], np.hypot(gaze[0], gaze[2])) + pitch
    ways = points_of(np.cos(turned) * np.exp(1j * (head.facing + yaw)), np.sin(turned))
    curves[head.controls.look][:] += float(length(gaze)) * ways - gaze


def open_jaws(curves: ControlCurves, jaws: list[int], fraction: Floats) -> None:
    for jaw in jaws:
        curves.add(
            jaw, (0.5 if curves.metrics.hoofed else 0.85) * float(np.ptp(curves.rig.limits[:, jaw, 0])) * fraction
        )


def flatten_ears(curves: ControlCurves, fraction: Floats) -> None:
    for ear in curves.metrics.having(ChainType.EAR).values():
        curves.swing(ear, curves.vectors(-0.7 * fraction))
