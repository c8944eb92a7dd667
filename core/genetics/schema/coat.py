"""The genes of the coat: its colours, and how they are laid on."""

from beastwright.core.genetics.gene import Gene, PartType
from beastwright.core.genetics.schema.builders import Span, amount, choice, factor

PATTERNS = ("plain", "stripes", "spots", "rosettes", "patches", "bands", "blotches")


def _colour(key: str, label: str, lightness: float, chroma: float, hue: float, usual: Span) -> PartType:
    genes = (
        amount("lightness", "Lightness", "From black (0) to white (1), in OKLCH.", lightness, usual),
        Gene("chroma", "Chroma", "From grey (0) to vivid, in OKLCH.", chroma, (0, 0.17), (0, 0.3), step=0.005),
        Gene("hue", "Hue", "Angle on the OKLCH colour wheel.", hue, (0, 6.283), (0, 6.283), "rad", wraps=True),
    )
    return PartType(key, label, genes, linked=True)


COAT = PartType(
    "coat",
    "Coat",
    (
        choice("pattern", "Pattern", "The markings on the body.", PATTERNS),
        factor("scale", "Pattern size", "How large each marking is.", (0.65, 1.7)),
        amount("cover", "Pattern cover", "From fine markings (0) to heavy ones.", 0.5),
        amount("socks", "Socks", "From none (under 0.3) to the marking colour far up the limbs.", 0.0),
        amount("mask", "Mask", "From none (under 0.3) to the marking colour all round the eyes.", 0.0),
        amount("countershade", "Countershade", "How far up the flanks the belly colour reaches.", 0.45),
        amount("saddle", "Saddle", "How much darker the back is than the flanks.", 0.5),
        amount("points", "Points", "How far the accent colour climbs the feet, tail and muzzle.", 0.4),
        amount("gloss", "Gloss", "From matte fur (0) to wet skin or chitin.", 0.2),
        amount("shag", "Shag", "From sleek (under 0.3) to long locks on the cheeks, chest, elbows and tail.", 0.0),
    ),
    (
        _colour("main", "Main colour", 0.55, 0.05, 1.1, (0.25, 0.92)),
        _colour("belly", "Belly colour", 0.86, 0.04, 1.5, (0.3, 0.96)),
        _colour("accent", "Accent colour", 0.33, 0.03, 0.9, (0.2, 0.9)),
        _colour("marking", "Marking colour", 0.27, 0.03, 0.9, (0.2, 0.96)),
        _colour("membrane", "Membrane colour", 0.62, 0.1, 0.8, (0.3, 0.85)),
        _colour("eye", "Eye colour", 0.8, 0.15, 1.4, (0.25, 0.92)),
    ),
)
