"""The genes of the coat: its colours, and how they are laid on."""

from beastwright.core.anatomy.appearance import Coat
from beastwright.core.anatomy.parts.hide import HIDE_GENES
from beastwright.core.colour import from_oklch
from beastwright.core.genes.builders import Span, amount, choice, colour_genes, factor, optional
from beastwright.core.genes.gene import PartType
from beastwright.core.genes.part import Part

PATTERNS = ("plain", "stripes", "spots", "rosettes", "patches", "bands", "blotches")


def _colour(key: str, label: str, lightness: float, chroma: float, hue: float, usual: Span) -> PartType:
    return PartType(key, label, colour_genes(lightness, chroma, hue, usual), linked=True, visible=False)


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
        optional("tinting", "Tinting by dials", "How far the dials change the colours.", 1.0),
        *HIDE_GENES,
    ),
    (
        _colour("main", "Main colour", 0.55, 0.05, 1.1, (0.25, 0.92)),
        _colour("belly", "Belly colour", 0.86, 0.04, 1.5, (0.3, 0.96)),
        _colour("accent", "Accent colour", 0.33, 0.03, 0.9, (0.2, 0.9)),
        _colour("marking", "Marking colour", 0.27, 0.03, 0.9, (0.2, 0.96)),
        _colour("membrane", "Membrane colour", 0.62, 0.1, 0.8, (0.3, 0.85)),
        _colour("eye", "Eye colour", 0.8, 0.15, 1.4, (0.25, 0.92)),
    ),
    visible=False,
)


def coat_of(coat: Part, girth: float) -> Coat:
    """`girth` is in metres, and sets the size of the pattern."""
    colours = {kind.name: from_oklch(**coat.one(kind.name).values) for kind in COAT.parts}
    amounts = {name: coat[name] for name in ("countershade", "saddle", "points", "cover", "socks", "mask", "gloss")}
    return Coat(**colours, **amounts, pattern=COAT.chosen(coat, "pattern"), grain=girth * coat["scale"])  # type: ignore[arg-type]
