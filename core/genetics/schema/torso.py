"""The genes of the torso, neck and tail, and of what grows along them."""

from beastwright.core.genetics.gene import Gene, PartType
from beastwright.core.genetics.schema.builders import (
    amount,
    angle,
    chain,
    choice,
    count,
    ornament,
    place,
    sizes,
    slender,
)

_SECTIONS = tuple(
    PartType(key, f"{key.title()} torso", (*sizes("the girth", (0.45, 1.7), (0.45, 1.6), (0.45, 1.7)),))
    for key in ("lower", "middle", "upper")
)

_HUMP = PartType(
    "hump",
    "Hump",
    (place(0.75, (0.15, 0.9)), *sizes("the torso", (0.7, 1.3), (0.7, 1.4), (0.5, 1.6))),
    count=ornament("Humps", "Humps on the back.", 2, 4),
)

TORSO = PartType(
    "torso",
    "Torso",
    (
        angle("posture", "Posture", "From level (0) to upright.", 0.0, (0, 1.4), (0, 1.55)),
        Gene("girth", "Girth", "Radius against the torso's length.", 0.18, (0.07, 0.34), (0.04, 0.45), "×", 0.005),
        angle("arch", "Arch", "A hollow back (below 0) or a hunched one.", 0.1, (-0.3, 0.7), (-0.7, 1.0)),
        amount("muscle", "Muscle", "How far the muscle masses stand out.", 0.5),
    ),
    (*_SECTIONS, _HUMP),
)

NECK = PartType(
    "neck",
    "Neck",
    (
        *sizes("the girth", (0.5, 1.6), (0.25, 4.0), (0.5, 1.6)),
        angle("pitch", "Pitch", "How steeply it rises.", 0.6, (-0.1, 1.35), (-0.5, 1.55)),
        amount("curve", "Curve", "From straight (0) to a swan's S.", 0.2),
        amount("hood", "Hood", "From none (under 0.4) to a cobra's. It needs a long neck.", 0.0),
    ),
    (chain("Neck", 3, (1, 8)),),
)

_TIP = PartType(
    "tip",
    "Tail tip",
    (
        choice(
            "style",
            "Style",
            "What the tail ends in.",
            ("tuft", "hair", "club", "sting", "spade", "fluke", "fin", "fan"),
        ),
        *slender("the tail", (0.6, 1.7)),
    ),
    count=ornament("Tail tips", "Whether the tail ends in an ornament."),
)

TAIL = PartType(
    "tail",
    "Tail",
    (
        *sizes("the hips", (0.3, 2.1), (0.2, 3.2), (0.3, 2.1)),
        angle("pitch", "Pitch", "Hanging (below 0) or raised.", -0.4, (-1.1, 0.9), (-1.3, 1.2)),
        angle("curl", "Curl", "Curling down (below 0) or up.", 0.7, (-0.8, 3.0), (-1.5, 3.6)),
        amount("brush", "Brush", "From a plain taper (0) to a bushy plume.", 0.0),
        amount("blunt", "Bluntness", "From ending in a point (0) to even, like a cat's.", 0.0),
        amount("beads", "Beads", "From smooth (under 0.4) to a bulb for each segment.", 0.0),
    ),
    (chain("Tail", 7, (2, 16)), _TIP),
    count("Tails", "Whether it has a tail.", 1, (0, 1), (0, 1)),
)

CREST = PartType(
    "crest",
    "Crest",
    (
        choice("style", "Style", "What runs down the back.", ("spines", "plates", "scutes", "sail")),
        *sizes("the girth", length=(0.5, 2.4), depth=(0.6, 2.0)),
        angle("sweep", "Sweep", "How far it leans back.", 0.5, (0, 0.9), (0, 1.1)),
        amount("reach", "Reach", "From the middle of the back alone (0) to the neck and tail as well.", 1.0),
    ),
    count=ornament("Crests", "Whether spines, plates or a sail run down the back."),
)

MANE = PartType(
    "mane",
    "Mane",
    (
        *slender("the neck", (0.4, 1.7)),
        amount("wrap", "Wrap", "From a horse's ridge (under 0.25) to a lion's ruff.", 0.0),
        amount("shade", "Shade", "From the coat's own colour (0) to the accent colour.", 1.0),
    ),
    count=ornament("Manes", "Whether long hair grows on the neck."),
)

SHELL = PartType(
    "shell",
    "Shell",
    (
        choice("style", "Style", "One dome, a beetle's wing cases, or overlapping bands.", ("dome", "cases", "bands")),
        *sizes("the torso", (0.85, 1.25), (0.8, 1.2), (0.8, 1.35)),
    ),
    count=ornament("Shells", "Whether armour covers the back."),
)
