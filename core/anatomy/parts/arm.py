"""Builds arms of any number of segments. They hang from a raised chest, or reach forward from a level one."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType, numbered
from beastwright.core.anatomy.geometry.curves import (
    FLOOR_GAP,
    enlarged,
    lengths,
    lerp,
    polyline,
    rotate_toward,
    section,
    section_factors,
)
from beastwright.core.anatomy.geometry.primitives import Ellipsoid, SweptTube
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.anatomy.geometry.transform import translation
from beastwright.core.anatomy.part_definition import PartDefinition, segment_names
from beastwright.core.anatomy.parts.foot import CLAWS_HELP
from beastwright.core.anatomy.parts.hand import FINGER, HAND, has_pincer, palm_size, with_fingers
from beastwright.core.anatomy.sockets import Candidate, ChainNames, Growth, Host, Instance, Socket, from_front
from beastwright.core.genes.builders import ASYMMETRY, amount, attachment, chain, count, place, sizes
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part
from beastwright.core.vectors import (
    FORWARD,
    LEFT,
    UP,
    Floats,
    average,
    ease,
    even_fractions,
    joint_fractions,
    sample,
)

_ARM = PartType(
    "arm",
    "Arms",
    (
        place(0.92, (0.5, 1)),
        *sizes("the girth", (0.45, 1.7), (0.45, 1.8), (0.45, 1.7)),
        amount("bend", "Bend", "From hanging straight (0) to folded.", 0.5),
        amount("fan", "Fan", "How widely the fingers spread.", 0.45),
        amount("claws", "Claws", CLAWS_HELP, 0.5),
        amount("taper", "Taper", "From a forearm as thick as the shoulder (0) to a slender one.", 0.6),
        ASYMMETRY,
        *attachment("mirror", 1.57),
    ),
    (chain("Arm", 2, (2, 3)), HAND, FINGER),
    count("Arm pairs", "Pairs of arms.", 0, (0, 2), (0, 6)),
    fleshy=True,
)

_LENGTH = 0.85
_SHOULDER = 0.38  # The shoulder's radius is this fraction of the girth.
_SHORTEST = 0.7  # An arm that would reach the floor is shortened to this fraction before it is folded.
_HIGHEST_LEAN = 2.2  # This is in radians from straight down.
_PRAYING = (0.45, 2.1, 1.1)  # These are the leans of the upper arm, the forearm and the hand of a scythe.
# To avoid intersections, an arm is folded, spread, raised, shortened, thinned and moved along the spine.
_ADJUSTMENTS = ((-0.2, 0.9), (0, 1.1), (-0.3, 2.0), (0.1, 0.65), (-0.1, 0.7), (-0.2, 0.5))


def _lay_out(instances: Sequence[Instance], host: Host) -> list[tuple[Instance, Candidate]]:
    """The lowest pair is placed first."""
    trunk = host.torso
    low, start = (0.3, 0.0) if trunk.carried == 1 else (trunk.carried + 0.1, trunk.carried)
    placed = enumerate(from_front(instances, 1.1 * trunk.girth / trunk.span, low, start), 1)
    return [
        (each, Candidate(partial(_posed_arm, each, number, len(instances), trunk, place), _ADJUSTMENTS))
        for number, (each, place) in reversed(list(placed))
    ]


def _grow(instance: Instance, socket: Socket) -> Growth:
    """It stands out from the skin and bends toward the host's head, or along a limb toward its end."""
    arm, girth = instance.part, socket.host.girth
    turns = even_fractions(len(arm.many("segment")) + 1)
    way = -1 if socket.host.chain.runs_backward else 1
    steps = rotate_toward(UP, way * FORWARD, 0.1 + (0.25 + 1.7 * arm["bend"]) * np.minimum(1.5 * turns, 1.1))
    frame = socket.surface_frame(0.25 * girth)
    slimming = min(max(1.25 * socket.radius / (_SHOULDER * girth * socket.scale * arm["width"]), 0.55), 1)
    hand = enlarged(arm.one("hand"), slimming**-1.3)  # A thin host carries a thin arm, but the hand stays large.
    arm = arm.with_values(width=slimming * arm["width"], breadth=slimming * arm["breadth"]).with_parts(hand=(hand,))
    lofty = 10 * UP  # The arm is built far from the floor, which would shorten it.
    chains = _arm(arm, instance.stem, girth, 0.5, 0, lofty, steps, LEFT, offset=0.0)
    return Growth(chains).moved(translation(-lofty).then(frame))


def _chains(instance: Instance, creature: Part) -> Iterator[ChainNames]:
    arm, identity, stem = instance.part, instance.identity, instance.stem
    parts = (*arm.many("segment"), arm.one("hand"))
    bones = zip(parts, _bones(len(parts) - 1), strict=True)
    yield ChainNames(
        ChainType.ARM, identity, stem, [(f"{identity}/{p.identity}", f"{stem}_{bone}") for p, bone in bones]
    )
    for number, finger in enumerate(arm.many("finger"), 1):
        name = f"{stem}_finger{number}"
        yield segment_names(ChainType.FINGER, f"{identity}/{finger.identity}", finger, name, f"{name}_")


def _bones(segments: int) -> tuple[str, ...]:
    return ("upper", "fore", "hand") if segments == 2 else (*numbered("segment", segments), "hand")


def _posed_arm(instance: Instance, number: int, pairs: int, trunk: TorsoFrame, place: float, *adjust: float) -> Growth:
    """Pose one arm. Upper pairs, and arms that are near a leg, are held further out and forward."""
    folding, spreading, raising, shortening, slimming, slide = adjust
    arm, stem = instance.part, instance.stem
    sizes = {name: arm[name] * (1 - max(slimming, 0)) for name in ("width", "breadth")}
    arm, place = arm.with_values(length=arm["length"] * (1 - shortening), **sizes), min(place + slide, 1)
    count, bend = len(arm.many("segment")), min(max(arm["bend"] + folding, 0), 1)
    raising *= abs(raising) / 2  # Raising is a last resort, because it looks the least relaxed.
    turns = even_fractions(count) if count > 1 else np.array([0.4])
    if len(trunk.leg_places) > 1 and trunk.carried == 1 and not trunk.upright:
        yaws = np.append(0.95 + 0.5 * bend - (0.6 + 0.85 * bend) * turns, 0.1 - 0.45 * bend) + 0.5 * spreading
        rises = np.append(0.0 - 0.1 * turns, 0.1) + 0.4 * raising
        steps = np.column_stack([np.sin(yaws) * np.cos(rises), np.sin(rises), np.cos(yaws) * np.cos(rises)])
        station = trunk.station(lerp(0.9, 1, place))
        front = station.at(0.6, min(-0.3 + 2 * abs(slide) + raising, 0.6)) + station.forward * 0.55 * station.width
        return Growth(_arm(arm, stem, trunk.girth, trunk.muscle, station.segment, front, steps, UP))
    crowded = ease(0.45, 0.2, float(np.abs(trunk.leg_places - place).min(initial=1.0)))
    above = (pairs - number) / max(pairs - 1, 1)
    out = min(0.5 + 0.25 * crowded + min(0.22 * pairs, 0.7) * above, 1.1) + spreading
    zigzag = 0.3 * (-1.0) ** np.arange(1, count + 1) * (2 < count < 7)
    swing = 0.75 * crowded + 0.3 * above + raising + 0.25 * (1 - bend) ** 2  # A straight arm clears the knee.
    leans = np.minimum(swing + (bend + 0.12) * (1.85 * turns - 0.45) + zigzag, _HIGHEST_LEAN)
    leans = np.append(leans, leans[-1] - (0.1 if has_pincer(arm) else 0.5) * bend)
    if scythe := arm.one("hand")["scythe"]:
        raised = np.append(np.interp(turns, (0, 1), _PRAYING[:2]) + swing, _PRAYING[2])
        leans, out = leans + scythe * (raised - leans), out * (1 - 0.4 * scythe)
    outs = min(out, 1.45) * np.append(1 - 0.6 * turns, 0.3)
    steps = np.column_stack([np.sin(outs), -np.cos(outs) * np.cos(leans), np.cos(outs) * np.sin(leans)])
    station = trunk.station(place)
    socket = station.at(0.8, 0.05 if len(trunk.leg_places) else 0.3)
    return Growth(_arm(arm, stem, trunk.girth, trunk.muscle, station.segment, socket, steps, LEFT))


def _arm(
    arm: Part,
    stem: str,
    girth: float,
    muscle: float,
    segment: int,
    socket: Floats,
    steps: Floats,
    hinge: Floats,
    offset: float = 0.3,
) -> list[Chain]:
    """`steps` has the direction of each segment, and then of the hand. The root is `offset` radii to the left."""
    segments, hand = arm.many("segment"), arm.one("hand")
    count = len(segments)
    spans = lengths(segments) * (_LENGTH * arm["length"] / count) * min(1 + 0.1 * (count - 2), 1.4)
    fractions, nodes = joint_fractions(spans), np.arange(2 * count + 1)
    at = np.interp(nodes / 2, np.arange(count + 1), fractions)
    swell = 1 + lerp(0.12, 0.5, muscle) * (nodes % 2 - 0.3) * min(3 / count, 1)
    outline = _SHOULDER * (1 - (0.08 + 0.7 * arm["taper"]) * at) * swell * girth
    radii = np.minimum(outline[:, None] * section(arm) * section_factors(segments, fractions, at), 0.19 * spans.sum())
    palm, palm_length = palm_size(arm, min(average(radii[-1]), 0.3 * girth))
    shoulder = socket + LEFT * offset * radii[0, 0]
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
    size = average(radii[0]) * lerp(0.9, 1.4, muscle)
    masses = [Ellipsoid(shoulder + steps[0] * 0.35 * size, steps[0], size * np.array([1.3, 1, 1.05]), 0.3 * size)]
    if has_pincer(arm):
        bulb = np.array([0.62 * palm_length, *palm]) * 1.02
        masses.append(Ellipsoid(joints[-1] - steps[-1] * 0.25 * palm_length, steps[-1], bulb, 0.2 * palm[1], hand.key))
    bones = tuple(f"{stem}_{bone}" for bone in _bones(count))
    blend = (0.3 if level else 0.4) * average(radii[0])
    chain = Chain(stem, ChainType.ARM, None, segment, bones, joints, profile, blend, tuple(masses))
    return with_fingers(arm, chain)


ARM = PartDefinition(_ARM, "", _grow, _chains, _lay_out)
