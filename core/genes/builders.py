"""Functions that declare the common sorts of gene and part."""

import math
from dataclasses import replace

from beastwright.core.genes.gene import Gene, PartType

Span = tuple[float, float]

MAX_SEGMENTS = 64
MAX_COPIES = 9
_ORNAMENT_NOVELTY = 0.2  # There are many ornaments, and a child should seldom gain more than one.

ASYMMETRY = Gene("asymmetry", "Asymmetry", "Enlarges the right one (below 0) or the left.", 0, (0, 0), (-1, 1))


SYMMETRY = Gene(
    "symmetry",
    "Symmetry",
    "One, a left and a right, a ring round its carrier, or a fan across it.",
    1,
    (0, 3),
    (0, 3),
    step=1,
    choices=("single", "mirror", "radial", "fan"),
    optional=True,
)


def optional(key: str, label: str, help: str, default: float, limits: Span = (0, 1), unit: str = "") -> Gene:
    """Declare a gene that keeps its default until it is edited, or a range asks for more."""
    return Gene(key, label, help, default, (default, default), limits, unit, optional=True)


def optional_count(label: str, help: str, most: int, default: int = 0) -> Gene:
    return Gene("count", label, help, default, (default, default), (0, most), step=1, optional=True)


def attachment(symmetry: str, around: float, place: float | None = None, lean: float | None = 0.0) -> tuple[Gene, ...]:
    """Declare the genes that let a part go anywhere, with their usual values.

    Leave out `place` if the part has its own. A part that follows its carrier's skin has no `lean` and no twist.
    """
    half_turn, quarter_turn = round(math.pi, 4), round(math.pi / 2, 4)
    along = "Along its carrier, from the rear of a torso, or from the root of a limb."
    round_it = "Round its carrier: from the back (0), past the left, to the belly."
    tipping = "Toward the front or far end of its carrier (above 0), or away from it."
    orientation = (
        optional("lean", "Lean", tipping, lean or 0.0, (-quarter_turn, quarter_turn), "rad"),
        optional("twist", "Twist", "Turns it on the spot.", 0.0, (-half_turn, half_turn), "rad"),
    )
    return (
        replace(SYMMETRY, default=SYMMETRY.choices.index(symmetry)),
        replace(optional("repeat", "Copies", "How many are in a ring or a fan.", 3, (3, MAX_COPIES)), step=1),
        *(() if place is None else (optional("place", "Place", along, place),)),
        optional("around", "Around", round_it, around, (-half_turn, half_turn), "rad"),
        *(() if lean is None else orientation),
    )


def factor(key: str, label: str, help: str, usual: Span = (0.6, 1.6)) -> Gene:
    return Gene(key, label, help, 1.0, usual, (round(usual[0] * 0.6, 2), round(usual[1] * 1.5, 2)), "×")


def amount(key: str, label: str, help: str, default: float, usual: Span = (0, 1)) -> Gene:
    return Gene(key, label, help, default, usual, (0, 1))


def angle(key: str, label: str, help: str, default: float, usual: Span, limits: Span) -> Gene:
    return Gene(key, label, help, default, usual, limits, "rad")


def count(label: str, help: str, default: int, usual: Span, limits: Span, key: str = "count") -> Gene:
    return Gene(key, label, help, default, usual, limits, step=1)


def ornament(label: str, help: str, usual: int = 1, most: int = 1) -> Gene:
    """Declare the count of a part that most creatures lack."""
    return Gene("count", label, help, 0, (0, usual), (0, most), step=1, novelty=_ORNAMENT_NOVELTY)


def choice(key: str, label: str, help: str, choices: tuple[str, ...], default: int = 0) -> Gene:
    span = (0, len(choices) - 1)
    return Gene(key, label, help, default, span, span, step=1, choices=choices)


def place(default: float, usual: Span) -> Gene:
    return amount("place", "Place", "Where it joins the spine, from hips (0) to shoulders (1).", default, usual)


def sizes(against: str, width: Span = (0.6, 1.6), length: Span = (0.6, 1.6), depth: Span = (0.6, 1.6)) -> list[Gene]:
    return [
        factor("width", "Width", f"Size from side to side, against {against}.", width),
        factor("length", "Length", "Size from end to end, against what is usual for the part.", length),
        factor("breadth", "Breadth", f"Size from back to belly, against {against}.", depth),
    ]


def slender(against: str, length: Span = (0.5, 1.8)) -> list[Gene]:
    """Declare the width and length of a part whose cross-section has a fixed shape."""
    return sizes(against, length=length)[:2]


def segments(label: str, number: Gene | int, *parts: PartType) -> PartType:
    help = "One segment's {}, against the profile of its chain."
    keys = ("width", "length", "breadth")
    genes = tuple(Gene(key, key.title(), help.format(key), 1, (0.85, 1.18), (0.4, 2.5), "×") for key in keys)
    return PartType("segment", label, genes, parts, number, visible=False)


def chain(part: str, default: int, usual: Span, *parts: PartType) -> PartType:
    number = count(f"{part} segments", "Bones in the chain.", default, usual, (1, MAX_SEGMENTS))
    return segments(f"{part} segment", number, *parts)


def curling_pair(key: str, label: str, plural: str, curl: float, usual: Span, *more: Gene) -> PartType:
    bend = angle("curl", "Curl", "How far it curves.", curl, usual, (0, 2.6))
    pairs = ornament(f"{label} pairs", f"Whether it has {plural}.")
    return PartType(key, label, (*slender("the skull"), bend, *more), count=pairs)


def colour_genes(lightness: float, chroma: float, hue: float, usual_lightness: Span) -> tuple[Gene, ...]:
    return (
        amount("lightness", "Lightness", "From black (0) to white (1), in OKLCH.", lightness, usual_lightness),
        Gene("chroma", "Chroma", "From grey (0) to vivid, in OKLCH.", chroma, (0, 0.17), (0, 0.3), step=0.005),
        Gene("hue", "Hue", "Angle on the OKLCH colour wheel.", hue, (0, 6.283), (0, 6.283), "rad", wraps=True),
    )
