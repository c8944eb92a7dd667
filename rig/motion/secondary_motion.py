"""What follows from the body's movement: loose parts trail behind it, and the head keeps steady."""

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import Floats, cross, length, points_of, smoothstep, unit
from beastwright.rig.motion.body_metrics import GRAVITY, HeadMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.skeleton import WorldPose

_LOOSENESS = {
    ChainType.TAIL: 1.0,
    ChainType.TENTACLE: 1.0,
    ChainType.EAR: 1.6,
    ChainType.WING: 0.3,
    ChainType.FIN: 0.5,
    ChainType.APPENDAGE: 1.2,
    ChainType.LOBE: 0.5,
    ChainType.TORSO: 0.3,
}
ORNAMENTS = (ChainType.APPENDAGE, ChainType.LOBE)
"""Trunks, stalks, sacs and bladders trail in every clip."""
LOOSE_ON_FLOOR = (ChainType.EAR, ChainType.WING, ChainType.FIN, ChainType.TENTACLE, *ORNAMENTS)
"""These may trail even when the tail lies on the floor."""
GOLDEN = 0.382
"""However many parts lag each other by this fraction of a cycle, no two are in step."""
_SWAYING = {ChainType.TENTACLE: 0.5, ChainType.APPENDAGE: 0.3}  # radians at the tip
_TAIL_LAG = 0.07  # of a cycle, between tails. With much more, those in a fan would cross.
_FURTHEST_TRAIL = 0.7  # radians
_LAG = 0.75  # the delay at a chain's tip, relative to the time that a pendulum of its length takes to swing a radian
# These are relative to a pendulum as long as the girth, and relative to the girth.
_FLESH_LAG, _FLESH_TRAVEL = 0.55, 0.28
_FLAP = 0.45  # A frill flaps by up to this much of its morph targets.
_DAMPING = 0.36  # of critical damping, so that a part overshoots once and settles


def follow_through(curves: ControlCurves, roles: tuple[ChainType, ...] = tuple(_LOOSENESS)) -> None:
    """Each span hangs on a damped spring, which the body's turns and accelerations drive. Later spans answer later.

    The springs are solved for each frequency, so in a loop they repeat exactly.
    """
    metrics = curves.metrics
    if not (chains := list(metrics.having(*roles).values())):
        return
    sizes = [len(chain.turns) for chain in chains]
    lengths, looseness = np.repeat([(chain.length, _LOOSENESS[chain.role]) for chain in chains], sizes, axis=0).T
    roots = np.repeat(metrics.rig.skeleton.positions[[chain.joints[0] for chain in chains]], sizes, axis=0)
    ways, along = unit(np.vstack([c.spans for c in chains])), np.concatenate([c.fractions[1:] for c in chains])
    lags = np.minimum(_LAG * np.sqrt(np.maximum(lengths, 0.3 * metrics.stature) / GRAVITY), 0.22 * curves.seconds)

    signals = np.stack([curves["body"], curves["body_turn"], curves["body_turn"] + curves["hips_turn"]], axis=1)
    signals = _periodic(curves, signals)
    moved = signals[:, :1] + cross(signals[:, 1:2], (roots - metrics.rig.pivot)[None])
    pushes = cross(moved, ways[None]) / np.maximum(0.6 * lengths, 0.3 * metrics.stature)[:, None]
    rates = _rates(curves, signals)[:, None] * lags
    springy = rates * (0.3 + 0.4 * along)
    response = (np.exp(-0.45 * rates * along) / (1 + 2 * _DAMPING * springy + springy**2))[..., None]
    spectrum = 0.7 * (response - 1) * np.fft.rfft(signals[:, 2:], axis=0)
    spectrum += response * springy[..., None] * (springy[..., None] + 2 * _DAMPING) * np.fft.rfft(pushes, axis=0)
    headings = looseness[:, None] * _settled(curves, np.fft.irfft(spectrum, len(signals), axis=0))
    headings = _FURTHEST_TRAIL * np.tanh(headings / _FURTHEST_TRAIL)
    turns, firsts = np.diff(headings, axis=1, prepend=0), np.cumsum([0, *sizes[:-1]])
    turns[:, firsts] = headings[:, firsts]
    curves.turn(np.concatenate([chain.turns for chain in chains]), turns)


def jiggle(curves: ControlCurves) -> None:
    """The belly and any frills hang on damped springs too. They have no bones, so their morph targets move them."""
    metrics, signals = curves.metrics, _periodic(curves, curves["body"][:, None])
    springy = (_rates(curves, signals) * _FLESH_LAG * np.sqrt(metrics.girth / GRAVITY))[:, None, None]
    spectrum = -(springy**2) / (1 + 2 * _DAMPING * springy + springy**2) * np.fft.rfft(signals, axis=0)
    behind = _settled(curves, np.fft.irfft(spectrum, len(signals), axis=0))[:, 0] / (_FLESH_TRAVEL * metrics.girth)
    rise, flap = np.tanh(behind[:, 1]), _FLAP * np.tanh(behind[:, 2] - behind[:, 1])
    if metrics.fleshy:  # A belly only rises from its rest, so it never enters the floor.
        curves["belly_lift"][:, 0] = (rise - rise.min()) / 2 if curves.loop else np.maximum(rise, 0)
    for controls in (face.controls for face in curves.rig.face.faces if "frill_fold" in face.controls):
        flare, fold = (curves[controls[word]][:, 0] for word in ("frill_flare", "frill_fold"))
        flare[:], fold[:] = (flare + flap * (flare > 0)).clip(0, 1), (fold - flap * (flare == 0)).clip(0, 1)


def _periodic(curves: ControlCurves, signals: Floats) -> Floats:
    """A clip that is no loop holds its last pose, returns slowly and holds its first, so the springs start at rest."""
    if curves.loop:
        return signals
    back = smoothstep(len(signals), 2 * len(signals), np.arange(3.0 * len(signals)))[:, None, None]
    return np.concatenate([signals, signals[-1] + back * (signals[0] - signals[-1])])


def _rates(curves: ControlCurves, signals: Floats) -> np.typing.NDArray[np.complexfloating]:
    return 2j * np.pi * np.fft.rfftfreq(len(signals), curves.seconds * float(curves.fractions[1]))


def _settled(curves: ControlCurves, responses: Floats) -> Floats:
    """Cut the responses to a periodic signal back to the clip, and fade them before its end."""
    count = len(curves.fractions)
    return (
        responses if curves.loop else responses[:count] * smoothstep(1, 0.88, np.linspace(0, 1, count))[:, None, None]
    )


def sway_tail(curves: ControlCurves, cycles: int, strength: Floats | float) -> None:
    """Run a wave along the tail. Tentacles, trunks and stalks move with the same period."""
    motion_style, strength = curves.metrics.motion_style, np.reshape(strength, (-1, 1))
    apart = _TAIL_LAG / 2 if curves.metrics.legs else GOLDEN  # Tentacles on a back grow close together.
    for number, bend_chain in enumerate(curves.metrics.having(ChainType.TAIL, *_SWAYING).values()):
        fractions = bend_chain.fractions[1:]
        if bend_chain.role is ChainType.TAIL:
            angles = (
                motion_style.tail_sway
                * strength
                * (0.15 + 0.8 * fractions)
                * curves.wave(cycles, 0.2 + 0.45 * fractions + _TAIL_LAG * (bend_chain.rank - 1))
            )
            axes = np.array([curves.rig.controls[turn].axes[2] for turn in bend_chain.turns])
            curves.values[:, bend_chain.turns, 2] += np.diff(angles, axis=1, prepend=0) * np.where(
                axes[:1, 1] < 0, -1, 1
            )
        else:
            for axis in (0, 2):
                waves = curves.wave(cycles, 0.7 * fractions + apart * number + 0.12 * axis)
                angles = _SWAYING[bend_chain.role] * strength * fractions * waves
                curves.values[:, bend_chain.turns, axis] += np.diff(angles, axis=1, prepend=0)


def weave_heads(curves: ControlCurves) -> None:
    """Each of several heads rises, falls and sways in its own time, once in a loop."""
    heads = curves.metrics.heads
    for number, head in enumerate(heads if len(heads) > 1 else ()):
        sway, rise = curves.wave(1, GOLDEN * number), curves.wave(1, GOLDEN * number + 0.25)
        curves[head.controls.move][:] += head.neck.length * points_of(
            0.03j * sway * np.exp(1j * head.facing), 0.05 * rise
        )


def stretch_neck(curves: ControlCurves, head: HeadMetrics, fraction: Floats | float, rise: float) -> None:
    """Straighten a neck the way that its head faces, at `rise` radians above the horizontal."""
    way = points_of(np.array(np.cos(rise) * np.exp(1j * head.facing)), np.sin(rise))
    thrust = head.neck.length * way - head.neck.spans.sum(axis=0)
    curves[head.controls.move][:] += np.reshape(fraction, (-1, 1)) * thrust


def steady_heads(curves: ControlCurves, world_pose: WorldPose, steadiness: float) -> None:
    """Each neck absorbs some of the body's jolts, and its gaze stays level.

    `world_pose` is that of the curves so far.
    """
    for controls, neck, *_ in curves.metrics.heads:
        moved = world_pose.positions[:, controls.joint] - curves.rig.skeleton.positions[controls.joint]
        jolts = steadiness * (moved - moved.mean(axis=0))
        jolts *= min(0.2 * neck.length / (float(length(jolts).max()) + 1e-12), 1)
        curves[controls.move][:] -= jolts
        curves[controls.hold][:, 0] = hold = 0.4 + 0.6 * steadiness
        curves[controls.look][:] += hold * (moved - jolts)
