"""The genes of legs, arms, wings, fins and tentacles."""

from beastwright.core.genetics.gene import PartType
from beastwright.core.genetics.schema.builders import (
    ASYMMETRY,
    amount,
    angle,
    chain,
    choice,
    count,
    factor,
    ornament,
    place,
    segments,
    sizes,
    slender,
)

LEG_STYLES = ("biped", "digitigrade", "arachnid")

_CLAWS = "From none (under 0.1) to talons."

_FOOT = PartType(
    "foot",
    "Foot",
    (
        *sizes("the ankle", (0.7, 1.5), (0.6, 1.8), (0.7, 1.4)),
        count("Toes", "Toes on each foot; none makes a hoof.", 4, (0, 5), (0, 6), "toes"),
        factor("reach", "Toe length", "Against the foot.", (0.6, 4.0)),
        amount("claws", "Claws", _CLAWS + " Over 0.5, a hoof is cloven.", 0.35),
    ),
)

LEG = PartType(
    "leg",
    "Legs",
    (
        choice("style", "Style", "How the leg is built.", LEG_STYLES, default=1),
        place(0.05, (0, 1)),
        *sizes("the girth", (0.4, 1.7), (0.35, 1.9), (0.4, 1.7)),
        amount("crouch", "Crouch", "From a straight pillar (0) to a deep zigzag.", 0.5),
        amount("sprawl", "Sprawl", "From under the body (0) to out at the sides.", 0.1),
        amount("taper", "Taper", "From as thick at the ankle as at the knee (0) to slender.", 0.55),
        amount("squat", "Squat", "From standing (under 0.3) to a hind leg folded like a frog's.", 0.0),
        ASYMMETRY,
    ),
    (segments("Leg segment", 4), _FOOT),
    count("Leg pairs", "Pairs of legs.", 2, (0, 4), (0, 8)),
)

_HAND = PartType(
    "hand",
    "Hand",
    (
        *sizes("the wrist", length=(0.6, 1.8)),
        amount("pincer", "Pincer", "From a hand (under 0.3) to a crab's claw.", 0.0),
    ),
)

_FINGER = PartType(
    "finger",
    "Finger",
    (*sizes("the hand", (0.8, 1.25), (0.8, 1.25), (0.8, 1.25)),),
    (chain("Finger", 3, (2, 4)),),
    count("Fingers", "Fingers on each hand.", 4, (2, 5), (0, 12)),
)

ARM = PartType(
    "arm",
    "Arms",
    (
        place(0.92, (0.5, 1)),
        *sizes("the girth", (0.45, 1.7), (0.45, 1.8), (0.45, 1.7)),
        amount("bend", "Bend", "From hanging straight (0) to folded.", 0.5),
        amount("fan", "Fan", "How widely the fingers spread.", 0.45),
        amount("claws", "Claws", _CLAWS, 0.5),
        amount("taper", "Taper", "From a forearm as thick as the shoulder (0) to a slender one.", 0.6),
        ASYMMETRY,
    ),
    (chain("Arm", 2, (2, 3)), _HAND, _FINGER),
    count("Arm pairs", "Pairs of arms.", 0, (0, 2), (0, 6)),
)

_TRAILING = PartType(
    "trailing",
    "Trailing chain",
    (*sizes("the wing's main chain", (0.8, 1.25), (0.85, 1.18), (0.8, 1.25)),),
    (chain("Trailing", 3, (2, 5)),),
)

WING = PartType(
    "wing",
    "Wings",
    (
        choice("style", "Style", "What the wing is made of.", ("membrane", "feathered", "insect")),
        place(0.82, (0.5, 0.95)),
        *sizes("the girth", length=(0.55, 1.7)),
        factor("chord", "Chord", "How far it trails, against its length.", (0.7, 1.35)),
        angle("lift", "Lift", "From low to raised. Low feathered wings rest shut.", 0.7, (0.25, 1.05), (0.05, 1.2)),
        amount("scallop", "Scallop", "How deeply the trailing edge is cut.", 0.55),
        ASYMMETRY,
    ),
    (chain("Wing", 4, (3, 6), _TRAILING),),
    count("Wing pairs", "Pairs of wings.", 0, (0, 1), (0, 3)),
)

FIN = PartType(
    "fin",
    "Fins",
    (
        place(0.85, (0.1, 1)),
        *slender("the girth"),
        angle("sweep", "Sweep", "How far it trails back.", 0.8, (0.4, 1.1), (0, 1.2)),
        ASYMMETRY,
    ),
    count=ornament("Fin pairs", "Pairs of fins. A stout body with fins and no legs is a fish's.", 2, 4),
)

TENTACLE = PartType(
    "tentacle",
    "Tentacles",
    (
        choice("site", "Site", "Where they grow.", ("back", "face")),
        amount("place", "Place", "Along the spine or the muzzle, from its rear (0) to its front.", 0.7),
        *slender("the girth"),
        angle("curl", "Curl", "How far the end coils.", 2.5, (1.0, 4.5), (0, 6.0)),
        ASYMMETRY,
    ),
    (chain("Tentacle", 6, (4, 9)),),
    ornament("Tentacle pairs", "Pairs of tentacles.", 2, 6),
)
