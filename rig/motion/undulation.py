"""Travelling by waves that run down the spine and tail: slithering and swimming."""

import math

import numpy as np

from beastwright.core.anatomy.body import ChainType
from beastwright.core.vectors import LEFT, UP, Floats, length, sample, smoothstep
from beastwright.rig.motion import floor_contact, secondary_motion
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.control_curves import ControlCurves
from beastwright.rig.motion.leg_poses import tuck_feet
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_postures import lean_into_way
from beastwright.rig.quaternions import from_rotvec, inverse, multiply

_SAMPLES = 20
_SPANS_IN_A_WAVE = 6  # with fewer it would be a zigzag
_SIDEWINDING, _SLANT = 0.3, 0.45  # its speed relative to the wave's, and the radians by which its head end leads
_LOOSE = (ChainType.EAR, ChainType.WING, ChainType.TENTACLE, *secondary_motion.ORNAMENTS)


class _Backbone:
    """The spans of the torsos and the longest tail, from the front. Tails beside that one move as it does."""

    def __init__(self, metrics: BodyMetrics) -> None:
        self.ahead, self.behind = [metrics.spine, *metrics.front_torsos], list(metrics.rear_torsos)
        self.tails = [tail for tail in metrics.tails if tail.parent == [metrics.spine, *self.behind][-1].name]
        self.behind += sorted(self.tails, key=lambda tail: -tail.length)[:1]
        ahead = np.vstack([chain.spans for chain in self.ahead])
        self.spans = np.vstack([ahead[::-1], metrics.rig.skeleton.offsets[2:3], *(-each.spans for each in self.behind)])
        self.pelvis, self.lengths = len(ahead), length(self.spans)
        self.length = float(self.lengths.sum())
        self.middles = np.cumsum(self.lengths) - self.lengths / 2
        self.suppleness = 0.3 + 0.7 * float(smoothstep(6, 20, self.length / metrics.girth))

    def lay(self, curves: ControlCurves, yaws: Floats, track: Floats | float = 0.0) -> None:
        """Turn each span (samples, spans) on the level, and shift the whole to lie along `track`."""
        pelvis = yaws[:, self.pelvis]
        curves.add("body_turn", y=pelvis)
        for chains, outward in ((self.ahead, yaws[:, self.pelvis :: -1]), (self.behind, yaws[:, self.pelvis :])):
            for chain in chains:
                own, outward = outward[:, : len(chain.turns) + 1] - outward[:, :1], outward[:, len(chain.turns) :]
                for each in self.tails if chain.role is ChainType.TAIL else [chain]:
                    resampled = sample(each.fractions[1:], chain.fractions, own.T).T
                    curves.lead(each, resampled[..., None] * UP)
        for head in curves.metrics.heads:
            curves.bend(head.neck, curves.vectors(y=-0.8 * yaws[:, 0]))
        drifts = np.sin(yaws) * self.spans[:, 2]
        sideways = drifts / 2 - np.cumsum(drifts, axis=1) + drifts[:, : self.pelvis + 1].sum(axis=1, keepdims=True)
        weights = self.lengths * (1.1 - self.middles / self.length) * np.abs(self.spans[:, 2]) / self.lengths
        ahead = float(curves.rig.pivot[2] - curves.rig.skeleton.positions[1, 2])
        curves.add(
            "body",
            (track - sideways) @ weights / (weights.sum() + 1e-12) + ahead * np.sin(pelvis),
            0,
            ahead * (np.cos(pelvis) - 1),
        )

    def arch(self, curves: ControlCurves, heights: Floats) -> None:
        """Raise the middle of each span of a body that has been laid on the level by `heights` (samples, spans)."""
        slopes = np.gradient(heights, self.middles, axis=1).clip(-0.6, 0.6)
        pitches = from_rotvec(slopes[..., None] * LEFT)
        for chains, outward in ((self.ahead, pitches[:, self.pelvis :: -1]), (self.behind, pitches[:, self.pelvis :])):
            for chain in chains:
                own, outward = outward[:, : len(chain.turns) + 1], outward[:, len(chain.turns) :]
                curves.set_shape(chain, multiply(inverse(own[:, :1]), multiply(curves.shape(chain), own[:, 1:])))
        curves.add("body_turn", slopes[:, self.pelvis])


def wave_length(metrics: BodyMetrics, swimming: bool) -> float:
    backbone = _Backbone(metrics)
    waves = (1.2 if swimming else 1.9) * backbone.suppleness * (1.3 - 0.6 * metrics.motion_style.stride)
    return max(backbone.length / max(waves, 0.75), _SPANS_IN_A_WAVE * float(np.median(backbone.lengths)))


def stroke_length(metrics: BodyMetrics, swimming: bool) -> float:
    """Return how far one wave carries the body. A serpent's bends take up some of its wave's length."""
    wave, angle = wave_length(metrics, swimming), _coiling(metrics, _Backbone(metrics))
    if swimming:
        return (0.3 if metrics.heading else 0.65) * wave
    return (_SIDEWINDING if metrics.sidesteps else 1 - angle**2 / 4 + angle**4 / 64) * wave


def _coiling(metrics: BodyMetrics, backbone: _Backbone) -> float:
    return backbone.suppleness * (0.75 + 0.6 * metrics.motion_style.swagger)


def coil(curves: ControlCurves, cycles: Floats | float) -> None:
    """Lay the body in a serpent's wave, advanced by `cycles`."""
    metrics, backbone = curves.metrics, _Backbone(curves.metrics)
    wave = wave_length(metrics, False)
    angle = _coiling(metrics, backbone)
    phases = 2 * np.pi * (backbone.middles / wave - (cycles + 0 * curves.fractions)[:, None])
    lying = smoothstep(0.55, 0.95, np.abs(backbone.spans[:, 2]) / backbone.lengths)
    lash = 1 + (metrics.motion_style.tail_sway - 0.4) * (backbone.middles / backbone.length) ** 4
    envelope = lying * lash * (0.45 + 0.55 * smoothstep(0, 0.3 * wave, backbone.middles))
    track = envelope * wave / (2 * np.pi) * (angle - angle**3 / 8) * np.cos(phases)
    backbone.lay(curves, angle * envelope * np.sin(phases), track)


def wind(curves: ControlCurves, amplitude: float) -> None:
    """Run a shallow wave back along the body, which moves it `amplitude` metres to each side."""
    backbone, wave = _Backbone(curves.metrics), wave_length(curves.metrics, False)
    lags = backbone.middles / wave
    backbone.lay(curves, -math.tau * amplitude / wave * curves.wave(1, lags), amplitude * curves.wave(1, lags - 0.25))


def slither(metrics: BodyMetrics, seconds: float) -> ProceduralClip:
    """Each part of the body passes over the same winding track. To go sideways it lifts each loop across."""
    curves, motion_style = ControlCurves(metrics, seconds, _SAMPLES, True), metrics.motion_style
    wave = wave_length(metrics, False)
    speed = stroke_length(metrics, False) / seconds
    coil(curves, curves.fractions * (-1 if metrics.way[2] < 0 else 1))
    if metrics.sidesteps:
        backbone = _Backbone(metrics)
        crossing = metrics.way[0] * curves.wave(1, backbone.middles / wave)
        crossing *= smoothstep(1, 0.6, backbone.middles / backbone.length)
        backbone.arch(curves, 0.035 * wave * backbone.suppleness * crossing)
        curves.add("body_turn", y=_SLANT * metrics.way[0])
        floor_contact.lower_to_floor(curves)
    low = min(0.9 * min(metrics.froude(speed), 1) + 0.7 * motion_style.crouch, 1.0) * max(metrics.pitch, 0)
    low = -0.25 if metrics.way[2] < 0 else low  # it rears as it backs away
    curves.bend(metrics.spine, curves.vectors(low * (1 + motion_style.bounce**2 * curves.wave(2))))
    for head in metrics.heads:
        curves.swing(head.neck, curves.vectors(0.25 * motion_style.bounce**2 * curves.wave(2, 0.1)))
        flattened = 0.9 * smoothstep(0.3, 1.2, motion_style.crouch) + 0.25 * min(metrics.froude(speed) / 2, 1)
        secondary_motion.stretch_neck(curves, head, min(float(flattened), 0.9), low)
    _paddle(curves, 0.25)
    lean_into_way(curves)
    secondary_motion.steady_heads(curves, curves.solve(), 0.5)
    secondary_motion.weave_heads(curves)
    secondary_motion.follow_through(curves, _LOOSE)
    floor_contact.clear_floor(curves)
    return ProceduralClip(curves, "slither", speed)


def beat_tail(curves: ControlCurves, cycles: int, strength: Floats | float) -> None:
    """Add a swimming wave, which grows toward the tail."""
    metrics, backbone = curves.metrics, _Backbone(curves.metrics)
    fractions, motion_style = backbone.middles / backbone.length, metrics.motion_style
    angles = (0.05 + 0.15 * motion_style.swagger) * (1 + fractions) + (
        0.35 + 0.6 * motion_style.tail_sway
    ) * fractions**2
    angles *= motion_style.stride_scale
    waves = curves.wave(cycles, backbone.middles / wave_length(metrics, True))
    backbone.lay(curves, np.reshape(strength, (-1, 1)) * angles * waves)
    _paddle(curves, 0.4, cycles)


def swim(metrics: BodyMetrics, seconds: float) -> ProceduralClip:
    curves, motion_style = ControlCurves(metrics, seconds, _SAMPLES, True), metrics.motion_style
    depth = (0.15 * metrics.torso + 0.4 * metrics.stature * bool(metrics.legs)) * (not metrics.afloat)
    curves.add(
        "body", y=depth + metrics.torso * (0.1 * motion_style.bounce * curves.wave() - 0.12 * motion_style.crouch)
    )
    if metrics.legs:
        curves.add("body_turn", max(metrics.pitch - 0.15, 0))
    elif not metrics.afloat:  # a raised chest comes down in line with the rest
        curves.bend(metrics.spine, curves.vectors(1.2 * max(metrics.pitch, 0)))
    beat_tail(curves, 1, 0.4 if metrics.heading else 1)
    if metrics.heading:  # it sculls with its fins
        _paddle(curves, 0.45, 2)
        lean_into_way(curves)
    world_pose = curves.solve()
    if metrics.legs:
        tuck_feet(curves, metrics.legs, world_pose, paddling=0.16)
    secondary_motion.steady_heads(curves, world_pose, 0.5 * (not metrics.afloat))
    secondary_motion.follow_through(curves, _LOOSE)
    floor_contact.clear_floor(curves)
    curves.lower(depth)
    return ProceduralClip(curves, "swim", stroke_length(metrics, True) / seconds, aloft=True, altitude=depth)


def _paddle(curves: ControlCurves, angle: float, cycles: int = 1) -> None:
    for fin in curves.metrics.having(ChainType.FIN).values():
        lag = 0.2 * fin.rank + 0.25 * fin.side
        curves.swing(
            fin, angle * fin.side * curves.vectors(0, curves.wave(cycles, lag), 0.6 * curves.wave(cycles, lag + 0.25))
        )
    for name, (side, _, arm) in curves.metrics.arms.items():
        lag = 0.5 - 0.25 * side
        curves.add(name, 0, *(0.4 * angle * math.hypot(*arm) * curves.wave(cycles, lag + late) for late in (0, 0.25)))
