"""The genes of the head, and of what grows on it."""

from beastwright.core.genetics.gene import Gene, PartType
from beastwright.core.genetics.schema.builders import (
    ASYMMETRY,
    amount,
    angle,
    choice,
    count,
    factor,
    ornament,
    sizes,
    slender,
)

_MUZZLE = PartType(
    "muzzle",
    "Muzzle",
    (
        *sizes("the skull", (0.6, 1.7), (0.25, 3.2), (0.55, 1.7)),
        amount("point", "Point", "From blunt (0) to sharp.", 0.35),
        amount("nose", "Nose", "From bare nostrils (under 0.3) to a large dark nose.", 0.5),
        amount("bridge", "Bridge", "From a steep forehead (0) to one line from brow to nose.", 0.2),
        amount("lips", "Lips", "How far the end of the muzzle swells.", 0.3),
        amount("beak", "Beak", "From flesh (under 0.5) to a straight beak, and on to a hooked one.", 0.0),
    ),
)

_JAW = PartType(
    "jaw",
    "Jaw",
    (
        *sizes("the muzzle", (0.8, 1.25), (0.85, 1.15), (0.6, 1.7)),
        amount("fangs", "Fangs", "From toothless (under 0.15), past teeth that a shut mouth hides, to sabres.", 0.4),
        amount("snarl", "Snarl", "From teeth behind the lips (under 0.4) to a crocodile's grin.", 0.0),
    ),
)

_EYE = PartType(
    "eye",
    "Eye",
    (
        factor("size", "Size", "Against the skull.", (0.65, 2.2)),
        angle("splay", "Splay", "From facing forward to facing sideways.", 0.7, (0.4, 1.3), (0.35, 1.4)),
        amount("lid", "Lid", "From wide open (0) to a scowl.", 0.5),
        amount("bulge", "Bulge", "From deep in a socket (0) to on top of the skull, like a frog's.", 0.2),
        choice(
            "pupil", "Pupil", "Its shape. A compound eye has no pupil or lids.", ("round", "slit", "bar", "compound")
        ),
        Gene("pairs", "Eye pairs", "Further pairs are smaller.", 1, (1, 4), (1, 4), step=1, novelty=0.2),
    ),
)

_EAR = PartType(
    "ear",
    "Ear",
    (
        choice("shape", "Shape", "How the ear is built.", ("cupped", "floppy", "tufted", "finned")),
        *sizes("the skull", (0.6, 1.8), (0.35, 2.0)),
        amount("point", "Point", "From round (0) to pointed.", 0.7),
        angle("splay", "Splay", "From upright (0) to hanging.", 0.45, (0.2, 1.5), (0.1, 1.9)),
        ASYMMETRY,
    ),
    count=count("Ear pairs", "Whether it has ears.", 1, (0, 1), (0, 1)),
)

_HORN = PartType(
    "horn",
    "Horn",
    (
        amount("place", "Place", "From the back of the skull (0) to the nose (1).", 0.15),
        *sizes("the skull", length=(0.3, 2.2)),
        angle("sweep", "Sweep", "Leaning forward (below 0) or back.", 0.7, (-0.9, 1.4), (-1.4, 1.6)),
        angle("splay", "Splay", "Leaning outward. Under 0.1, the pair is one horn.", 0.35, (0, 1.35), (0, 1.5)),
        angle("curl", "Curl", "Curling forward (below 0) or back.", 0.5, (-2.0, 4.6), (-3.0, 6.0)),
        count("Tines", "Branches, which make it an antler.", 0, (0, 5), (0, 8), "tines"),
        amount("knob", "Knob", "From a point (under 0.5) to a giraffe's furred knob.", 0.0),
        amount("shade", "Shade", "From ivory (0) to dark.", 0.2),
        ASYMMETRY,
    ),
    count=count("Horn pairs", "Pairs of horns or antlers.", 0, (0, 2), (0, 4)),
)


def _curling_pair(key: str, label: str, plural: str, curl: float, usual: tuple[float, float], *more: Gene) -> PartType:
    bend = angle("curl", "Curl", "How far it curves.", curl, usual, (0, 2.6))
    pairs = ornament(f"{label} pairs", f"Whether it has {plural}.")
    return PartType(key, label, (*slender("the skull"), bend, *more, ASYMMETRY), count=pairs)


_PLUME = PartType(
    "plume",
    "Head crest",
    (
        choice("style", "Style", "A row of feathers, or a fan round the skull.", ("feathers", "frill")),
        *slender("the skull"),
    ),
    count=ornament("Head crests", "Whether it has a crest on its head."),
)

HEAD = PartType(
    "head",
    "Head",
    (
        factor("size", "Size", "The whole head, against the girth.", (0.4, 1.9)),
        *sizes("the head's size", (0.7, 1.5), (0.7, 1.4), (0.65, 1.45)),
        angle("pitch", "Pitch", "Nose down (below 0) or up.", -0.15, (-0.8, 0.15), (-0.9, 0.5)),
        amount("brow", "Brow", "How heavy the brows are.", 0.5),
        amount("cheeks", "Cheeks", "How full the cheeks are.", 0.5),
    ),
    (
        _MUZZLE,
        _JAW,
        _EYE,
        _EAR,
        _HORN,
        _curling_pair("tusk", "Tusk", "tusks", 1.3, (0.5, 2.0)),
        _curling_pair(
            "mandible",
            "Mandible",
            "mandibles",
            1.4,
            (0.8, 2.0),
            amount("hang", "Hang", "From a beetle's level jaws (0) to a spider's fangs.", 0.0),
        ),
        _curling_pair(
            "antenna",
            "Antenna",
            "antennae",
            1.0,
            (0.3, 2.0),
            amount("knob", "Knob", "From a thread (0) to a club.", 0.0),
        ),
        _PLUME,
    ),
)
