"""Functions that declare the common sorts of gene and part."""

from beastwright.core.genetics.gene import Gene, PartType

Span = tuple[float, float]

MAX_SEGMENTS = 64
_ORNAMENT_NOVELTY = 0.2  # There are many ornaments, and a child should seldom gain more than one.

ASYMMETRY = Gene("asymmetry", "Asymmetry", "Enlarges the right one (below 0) or the left.", 0, (0, 0), (-1, 1))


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
    return PartType("segment", label, genes, parts, number)


def chain(part: str, default: int, usual: Span, *parts: PartType) -> PartType:
    number = count(f"{part} segments", "Bones in the chain.", default, usual, (1, MAX_SEGMENTS))
    return segments(f"{part} segment", number, *parts)
