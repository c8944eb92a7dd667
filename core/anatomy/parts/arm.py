"""Builds arms of any number of segments. They hang from a raised chest, or reach forward from a level one."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    FLOOR_GAP,
    lengths,
    lerp,
    polyline,
    section,
    section_factors,
    spaced_parts,
)
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, SweptTube
from beastwright.core.anatomy.parts.hand import has_pincer, palm_size, with_fingers
from beastwright.core.anatomy.parts.limb_clearance import LimbCandidate
from beastwright.core.anatomy.parts.torso import CrossSection, TorsoFrame
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import LEFT, UP, Floats, joint_fractions, sample, smoothstep

_LENGTH = 0.85
_SHOULDER = 0.38  # The shoulder's radius is this fraction of the girth.
_SHORTEST = 0.7  # An arm that would reach the floor is shortened to this fraction before it is folded.
_HIGHEST_LEAN = 2.2  # This is in radians from straight down.
# To avoid intersections, an arm is folded, spread, raised, shortened, thinned and moved along the spine.
_ADJUSTMENTS = ((-0.2, 0.9), (0, 1.1), (-0.3, 2.0), (0.1, 0.65), (-0.1, 0.7), (-0.2, 0.5))


def arms(parts: Sequence[Part], trunk: TorsoFrame) -> list[LimbCandidate]:
    """Arms are numbered from the shoulders down."""
    low = 0.3 if trunk.carried == 1 else trunk.carried + 0.1
    from_rear = spaced_parts(parts, 1.1 * trunk.girth / trunk.span, low, start=trunk.carried * (trunk.carried < 1))
    placed = enumerate(reversed(from_rear), 1)
    builders = [partial(_posed_arm, arm, number, len(parts), trunk, place) for number, (arm, place) in placed]
    return [LimbCandidate(build, _ADJUSTMENTS) for build in reversed(builders)]


def arm_bones(segments: int) -> tuple[str, ...]:
    return ("upper", "fore", "hand") if segments == 2 else (*numbered("segment", segments), "hand")


def _posed_arm(arm: Part, number: int, pairs: int, trunk: TorsoFrame, place: float, *adjust: float) -> list[Chain]:
    """Pose one arm. Upper pairs, and arms that are near a leg, are held further out and forward."""
    folding, spreading, raising, shortening, slimming, slide = adjust
    sizes = {name: arm[name] * (1 - max(slimming, 0)) for name in ("width", "breadth")}
    arm, place = arm.with_values(length=arm["length"] * (1 - shortening), **sizes), min(place + slide, 1)
    count, bend = len(arm.many("segment")), min(max(arm["bend"] + folding, 0), 1)
    raising *= abs(raising) / 2  # Raising is a last resort, because it looks the least relaxed.
    turns = np.linspace(0, 1, count) if count > 1 else np.array([0.4])
    if len(trunk.leg_places) > 1 and trunk.carried == 1:
        yaws = np.append(0.95 + 0.5 * bend - (0.6 + 0.85 * bend) * turns, 0.1 - 0.45 * bend) + 0.5 * spreading
        rises = np.append(0.0 - 0.1 * turns, 0.1) + 0.4 * raising
        steps = np.column_stack([np.sin(yaws) * np.cos(rises), np.sin(rises), np.cos(yaws) * np.cos(rises)])
        station = trunk.station(lerp(0.9, 1, place))
        front = station.at(0.6, min(-0.3 + 2 * abs(slide) + raising, 0.6)) + station.forward * 0.55 * station.width
        return _arm(arm, f"arm{number}", trunk, station, front, steps, UP)
    crowded = float(smoothstep(0.45, 0.2, float(np.abs(trunk.leg_places - place).min(initial=1.0))))
    above = (pairs - number) / max(pairs - 1, 1)
    out = min(0.5 + 0.25 * crowded + min(0.22 * pairs, 0.7) * above, 1.1) + spreading
    zigzag = 0.3 * (-1.0) ** np.arange(1, count + 1) * (2 < count < 7)
    swing = 0.75 * crowded + 0.3 * above + raising + 0.25 * (1 - bend) ** 2  # A straight arm clears the knee.
    leans = np.minimum(swing + (bend + 0.12) * (1.85 * turns - 0.45) + zigzag, _HIGHEST_LEAN)
    leans = np.append(leans, leans[-1] - (0.1 if has_pincer(arm) else 0.5) * bend)
    outs = min(out, 1.45) * np.append(1 - 0.6 * turns, 0.3)
    steps = np.column_stack([np.sin(outs), -np.cos(outs) * np.cos(leans), np.cos(outs) * np.sin(leans)])
    station = trunk.station(place)
    socket = station.at(0.8, 0.05 if len(trunk.leg_places) else 0.3)
    return _arm(arm, f"arm{number}", trunk, station, socket, steps, LEFT)


def _arm(
    arm: Part, stem: str, trunk: TorsoFrame, station: CrossSection, socket: Floats, steps: Floats, hinge: Floats
) -> list[Chain]:
    """`steps` has the direction of each segment, and then of the hand."""
    segments, hand = arm.many("segment"), arm.one("hand")
    count = len(segments)
    spans = lengths(segments) * (_LENGTH * arm["length"] / count) * min(1 + 0.1 * (count - 2), 1.4)
    fractions, nodes = joint_fractions(spans), np.arange(2 * count + 1)
    at = np.interp(nodes / 2, np.arange(count + 1), fractions)
    swell = 1 + lerp(0.12, 0.5, trunk.muscle) * (nodes % 2 - 0.3) * min(3 / count, 1)
    outline = _SHOULDER * (1 - (0.08 + 0.7 * arm["taper"]) * at) * swell * trunk.girth
    radii = np.minimum(outline[:, None] * section(arm) * section_factors(segments, fractions, at), 0.19 * spans.sum())
    palm, palm_length = palm_size(arm, min(float(radii[-1].mean()), 0.3 * trunk.girth))
    shoulder = socket + LEFT * 0.3 * radii[0, 0]
    headroom = shoulder[1] - 2 * FLOOR_GAP + min(steps[-1, 1], 0) * (palm_length + 2.6 * palm[0])
    spans *= min(max(headroom / max(-steps[:-1, 1] @ spans, 1e-3), _SHORTEST), 1)
    joints = polyline(shoulder, steps * np.append(spans, palm_length)[:, None])

    points = np.vstack([sample(at, fractions, joints[:-1]), joints[-1]])
    level = hinge is UP
    profile = SweptTube(
        points,
        np.vstack([radii, palm]),
        hinge,
        underside=-0.5 * hinge,
        extremity=np.append(0.85 * at, 0.95) * (0.7 if has_pincer(arm) else 1),
        part=(arm.key,) * len(radii) + (hand.key,),
    )
    size = float(radii[0].mean()) * lerp(0.9, 1.4, trunk.muscle)
    masses = [Ellipsoid(shoulder + steps[0] * 0.35 * size, steps[0], size * np.array([1.3, 1, 1.05]), 0.3 * size)]
    if has_pincer(arm):
        bulb = np.array([0.62 * palm_length, *palm]) * 1.02
        masses.append(Ellipsoid(joints[-1] - steps[-1] * 0.25 * palm_length, steps[-1], bulb, 0.2 * palm[1], hand.key))
    bones = tuple(f"{stem}_{bone}" for bone in arm_bones(count))
    blend = (0.3 if level else 0.4) * float(radii[0].mean())
    chain = Chain(f"{stem}_L", ChainType.ARM, "spine", station.segment, bones, joints, profile, blend, tuple(masses))
    return with_fingers(arm, chain)
