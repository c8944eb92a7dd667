"""Every gene, declared once. Validation, breeding, the ranges panel and the docs all read this."""

from beastwright.core.genetics.gene import Gene, Kind

Span = tuple[float, float]

MAX_SEGMENTS = 64
LEG_STYLES = ("biped", "digitigrade", "arachnid")


def _factor(key: str, label: str, help: str, usual: Span = (0.6, 1.6)) -> Gene:
    return Gene(key, label, help, 1.0, usual, (round(usual[0] * 0.6, 2), round(usual[1] * 1.5, 2)), "×")


def _amount(key: str, label: str, help: str, default: float, usual: Span = (0, 1)) -> Gene:
    return Gene(key, label, help, default, usual, (0, 1))


def _angle(key: str, label: str, help: str, default: float, usual: Span, limits: Span) -> Gene:
    return Gene(key, label, help, default, usual, limits, "rad")


def _count(label: str, help: str, default: int, usual: Span, limits: Span, key: str = "count") -> Gene:
    return Gene(key, label, help, default, usual, limits, step=1)


def _place(default: float, usual: Span) -> Gene:
    return _amount("place", "Place", "Where it joins the spine, from hips (0) to shoulders (1).", default, usual)


def _sizes(
    against: str, width: Span = (0.6, 1.6), length: Span = (0.6, 1.6), breadth: Span = (0.6, 1.6)
) -> tuple[Gene, ...]:
    return (
        _factor("width", "Width", f"Size from side to side, against {against}.", width),
        _factor("length", "Length", "Size from end to end, against what is usual for the part.", length),
        _factor("breadth", "Breadth", f"Size from back to belly, against {against}.", breadth),
    )


def _segments(label: str, count: Gene | int, *parts: Kind) -> Kind:
    slight = (0.85, 1.18)
    sizes = tuple(
        Gene(
            key,
            key.title(),
            f"One segment's {key}, against the profile of its chain.",
            1,
            slight,
            (0.4, 2.5),
            "×",
        )
        for key in ("width", "length", "breadth")
    )
    return Kind("segment", label, sizes, parts, count)


def _chain(part: str, default: int, usual: Span, *parts: Kind) -> Kind:
    count = _count(f"{part} segments", "Bones in the chain.", default, usual, (1, MAX_SEGMENTS))
    return _segments(f"{part} segment", count, *parts)


def _colour(key: str, label: str, lightness: float, chroma: float, hue: float, usual: Span) -> Kind:
    genes = (
        _amount("lightness", "Lightness", "From black (0) to white (1), in OKLCH.", lightness, usual),
        Gene("chroma", "Chroma", "From grey (0) to vivid, in OKLCH.", chroma, (0, 0.17), (0, 0.3), step=0.005),
        Gene("hue", "Hue", "Angle on the OKLCH colour wheel.", hue, (0, 6.283), (0, 6.283), "rad", wraps=True),
    )
    return Kind(key, label, genes, linked=True)


_TORSO = Kind(
    "torso",
    "Torso",
    (
        _angle("posture", "Posture", "From level (0) to upright.", 0.0, (0, 1.4), (0, 1.55)),
        Gene(
            "girth",
            "Girth",
            "Radius against the torso's length.",
            0.18,
            (0.07, 0.34),
            (0.04, 0.45),
            "×",
            0.005,
        ),
        _angle("arch", "Arch", "A hollow back (below 0) or a hunched one.", 0.1, (-0.3, 0.7), (-0.7, 1.0)),
        _amount("muscle", "Muscle", "How far the muscle masses stand out.", 0.5),
    ),
    tuple(
        Kind(key, f"{key.title()} torso", _sizes("the girth", (0.45, 1.7), (0.45, 1.6), (0.45, 1.7)))
        for key in ("lower", "middle", "upper")
    ),
)

_NECK = Kind(
    "neck",
    "Neck",
    (
        *_sizes("the girth", (0.5, 1.6), (0.25, 4.0), (0.5, 1.6)),
        _angle("pitch", "Pitch", "How steeply it rises.", 0.6, (-0.1, 1.35), (-0.5, 1.55)),
        _amount("curve", "Curve", "From straight (0) to a swan's S.", 0.2),
    ),
    (_chain("Neck", 3, (1, 8)),),
)

_HORN = Kind(
    "horn",
    "Horn",
    (
        _amount("place", "Place", "From the back of the skull (0) to the nose (1).", 0.15),
        *_sizes("the skull", length=(0.3, 2.2)),
        _angle("sweep", "Sweep", "Leaning forward (below 0) or back.", 0.7, (-0.9, 1.4), (-1.4, 1.6)),
        _angle("splay", "Splay", "Leaning outward.", 0.35, (0.05, 1.35), (0, 1.5)),
        _angle("curl", "Curl", "Curling forward (below 0) or back.", 0.5, (-2.0, 4.6), (-3.0, 6.0)),
    ),
    count=_count("Horn pairs", "Pairs of horns.", 0, (0, 2), (0, 4)),
)

_HEAD = Kind(
    "head",
    "Head",
    (
        _factor("size", "Size", "The whole head, against the girth.", (0.45, 1.9)),
        *_sizes("the head's size", (0.7, 1.4), (0.7, 1.4), (0.65, 1.35)),
        _angle("pitch", "Pitch", "Nose down (below 0) or up.", -0.15, (-0.6, 0.15), (-0.9, 0.5)),
        _amount("brow", "Brow", "How heavy the brows are.", 0.5),
        _amount("cheeks", "Cheeks", "How full the cheeks are.", 0.5),
    ),
    (
        Kind(
            "muzzle",
            "Muzzle",
            (
                *_sizes("the skull", (0.6, 1.7), (0.25, 2.2), (0.55, 1.7)),
                _amount("point", "Point", "From blunt (0) to a beak.", 0.35),
                _amount("nose", "Nose", "From bare nostrils (under 0.3) to a large dark nose.", 0.5),
            ),
        ),
        Kind(
            "jaw",
            "Jaw",
            (
                *_sizes("the muzzle", (0.8, 1.25), (0.85, 1.15), (0.6, 1.7)),
                _amount("fangs", "Fangs", "From toothless (under 0.15) to sabres.", 0.4),
            ),
        ),
        Kind(
            "eye",
            "Eye",
            (
                _factor("size", "Size", "Against the skull.", (0.65, 1.8)),
                _angle("splay", "Splay", "From facing forward to facing sideways.", 0.7, (0.4, 1.2), (0.35, 1.4)),
                _amount("lid", "Lid", "From wide open (0) to a scowl.", 0.5),
            ),
        ),
        Kind(
            "ear",
            "Ear",
            (
                *_sizes("the skull", (0.6, 1.8), (0.35, 2.0)),
                _amount("point", "Point", "From round (0) to pointed.", 0.7),
                _angle("splay", "Splay", "From upright (0) to hanging.", 0.45, (0.2, 1.5), (0.1, 1.9)),
            ),
            count=_count("Ear pairs", "Whether it has ears.", 1, (0, 1), (0, 1)),
        ),
        _HORN,
    ),
)

_TAIL = Kind(
    "tail",
    "Tail",
    (
        *_sizes("the hips", (0.45, 2.1), (0.2, 3.2), (0.45, 2.1)),
        _angle("pitch", "Pitch", "Hanging (below 0) or raised.", -0.4, (-1.1, 0.7), (-1.3, 1.2)),
        _angle("curl", "Curl", "Curling down (below 0) or up.", 0.7, (-0.8, 2.6), (-1.5, 3.6)),
        _amount("brush", "Brush", "From a plain taper (0) to a bushy plume.", 0.0),
    ),
    (_chain("Tail", 7, (2, 16)),),
    _count("Tails", "Whether it has a tail.", 1, (0, 1), (0, 1)),
)

_CREST = Kind(
    "crest",
    "Crest",
    (
        *_sizes("the girth", length=(0.5, 2.4), breadth=(0.6, 2.0)),
        _angle("sweep", "Sweep", "How far the spines lean back.", 0.5, (0, 0.9), (0, 1.1)),
    ),
    count=_count("Crests", "Whether a row of spines runs down the back.", 0, (0, 1), (0, 1)),
)

_LEG = Kind(
    "leg",
    "Legs",
    (
        Gene("style", "Style", "How the leg is built.", 1, (0, 2), (0, 2), step=1, choices=LEG_STYLES),
        _place(0.05, (0, 1)),
        *_sizes("the girth", (0.5, 1.7), (0.35, 1.9), (0.5, 1.7)),
        _amount("crouch", "Crouch", "From a straight pillar (0) to a deep zigzag.", 0.5),
        _amount("sprawl", "Sprawl", "From under the body (0) to out at the sides.", 0.1),
        _amount("taper", "Taper", "From as thick at the ankle as at the knee (0) to slender.", 0.55),
    ),
    (
        _segments("Leg segment", 4),
        Kind(
            "foot",
            "Foot",
            (
                *_sizes("the ankle", (0.7, 1.5), (0.6, 1.8), (0.7, 1.4)),
                _count("Toes", "Toes on each foot; none makes a hoof.", 4, (0, 5), (0, 6), "toes"),
                _factor("reach", "Toe length", "Against the foot.", (0.6, 3.0)),
                _amount("claws", "Claws", "From none (under 0.1) to talons.", 0.35),
            ),
        ),
    ),
    _count("Leg pairs", "Pairs of legs.", 2, (0, 4), (0, 8)),
)

_ARM = Kind(
    "arm",
    "Arms",
    (
        _place(0.92, (0.5, 1)),
        *_sizes("the girth", (0.45, 1.7), (0.45, 1.8), (0.45, 1.7)),
        _amount("bend", "Bend", "From hanging straight (0) to folded.", 0.5),
        _amount("fan", "Fan", "How widely the fingers spread.", 0.45),
        _amount("claws", "Claws", "From none (under 0.1) to talons.", 0.5),
    ),
    (
        _chain("Arm", 2, (2, 3)),
        Kind("hand", "Hand", _sizes("the wrist", length=(0.6, 1.8))),
        Kind(
            "finger",
            "Finger",
            _sizes("the hand", (0.8, 1.25), (0.8, 1.25), (0.8, 1.25)),
            (_chain("Finger", 3, (2, 4)),),
            _count("Fingers", "Fingers on each hand.", 4, (2, 5), (0, 12)),
        ),
    ),
    _count("Arm pairs", "Pairs of arms.", 0, (0, 2), (0, 6)),
)

_TRAILING = Kind(
    "trailing",
    "Trailing chain",
    _sizes("the wing's main chain", (0.8, 1.25), (0.85, 1.18), (0.8, 1.25)),
    (_chain("Trailing", 3, (2, 5)),),
)

_WING = Kind(
    "wing",
    "Wings",
    (
        _place(0.82, (0.5, 0.95)),
        *_sizes("the girth", length=(0.55, 1.7)),
        _factor("chord", "Chord", "How far the membrane trails, against the wing's length.", (0.7, 1.35)),
        _angle("lift", "Lift", "From level (0) to raised.", 0.7, (0.25, 1.05), (0.05, 1.2)),
        _amount("scallop", "Scallop", "How deeply the edge curves in between the ribs.", 0.55),
    ),
    (_chain("Wing", 4, (3, 6), _TRAILING),),
    _count("Wing pairs", "Pairs of wings.", 0, (0, 1), (0, 3)),
)

_COAT = Kind(
    "coat",
    "Coat",
    (
        _amount("countershade", "Countershade", "How far up the flanks the belly colour reaches.", 0.45),
        _amount("saddle", "Saddle", "How much darker the back is than the flanks.", 0.5),
        _amount("points", "Points", "How far the accent colour climbs the feet, tail and muzzle.", 0.4),
    ),
    (
        _colour("main", "Main colour", 0.55, 0.05, 1.1, (0.3, 0.85)),
        _colour("belly", "Belly colour", 0.86, 0.04, 1.5, (0.45, 0.95)),
        _colour("accent", "Accent colour", 0.33, 0.03, 0.9, (0.2, 0.9)),
        _colour("membrane", "Membrane colour", 0.62, 0.1, 0.8, (0.4, 0.85)),
        _colour("eye", "Eye colour", 0.8, 0.15, 1.4, (0.5, 0.92)),
    ),
)

CREATURE = Kind(
    "",
    "Creature",
    (Gene("size", "Size", "The longest side of its bounding box.", 2.0, (0.4, 12), (0.02, 60), "m", 0.05),),
    (_TORSO, _NECK, _HEAD, _TAIL, _CREST, _LEG, _ARM, _WING, _COAT),
).qualified()
"""The root of the declarations."""

GENES: dict[str, Gene] = {
    gene.key: gene for kind in CREATURE.walk() for gene in (kind.count, *kind.genes) if isinstance(gene, Gene)
}
"""Every gene by its key. These keys carry no indices: `leg.width` stands for every leg's width."""
