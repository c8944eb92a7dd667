"""Role variants of a species, as a game has them: a runt, an elite and a boss."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from beastwright.core.anatomy.census import excess
from beastwright.core.colour import from_oklch, to_oklch
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import branches, part_at, replaced
from beastwright.core.genetics.colourways import coat_colours, with_colours
from beastwright.core.genetics.dials import pushed
from beastwright.core.genetics.editing import clamp
from beastwright.core.genetics.genome import default_part
from beastwright.core.genetics.schema import ATTACHABLE, GENES

_ORNAMENTS = ("horn", "tusk", "crest", "mane", "plume", "frill", "sail", "mandible", "tip")
_GROWTH_POWERS = {"length": 1.0, "width": 0.5}
_RIVALS = {"horn": ("horn", "plume"), "crest": ("crest", "sail")}  # An ornament is not added beside one of these.
_MOST_CHROMA = 0.2


@dataclass(frozen=True, eq=False)
class RoleVariant:
    size: float
    push: Mapping[str, float]
    """Each dial is turned by this much."""
    ornaments: float
    """Horns, crests and the like are this many times as long."""
    lightness: float
    """The main colour moves this fraction of the way to white, or below 0 to black. Its hue stays."""
    chroma: float
    colours: Mapping[str, tuple[float, float, float]] = field(default_factory=dict)
    """These replace the coat's, and are in OKLCH."""
    gains: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """A creature that has no ornament of such a type gains one with these genes."""
    hide: Mapping[str, float] = field(default_factory=dict)
    """These genes of the coat are raised to at least this."""

    def on(self, root: Part) -> Part:
        root = self._ornamented(pushed(root, self.push))
        coat = root.one("coat")
        coat = coat.with_values(**{gene: max(coat[gene], least) for gene, least in self.hide.items()})
        root = root.with_parts(coat=(coat,)).with_values(size=clamp(GENES["size"], root["size"] * self.size))
        lightness, chroma, hue = to_oklch(coat_colours(root)["main"])
        lightness += self.lightness * (1 - lightness if self.lightness > 0 else lightness)
        colours = {"main": (lightness, min(chroma * self.chroma, max(chroma, _MOST_CHROMA)), hue), **self.colours}
        return with_colours(root, {name: from_oklch(*colour) for name, colour in colours.items()})

    def _ornamented(self, root: Part) -> Part:
        for branch in list(branches(root)):
            if branch.kind.name in _ORNAMENTS:
                part, genes = part_at(root, branch.path), branch.kind.by_name
                grown = {
                    name: clamp(genes[name], part[name] * self.ornaments**power)
                    for name, power in _GROWTH_POWERS.items()
                    if name in genes
                }
                root = replaced(root, branch.path, part.with_values(**grown))
        for name, values in self.gains.items():
            gained = _with_ornament(root, name, default_part(ATTACHABLE[name]).with_values(**values))
            root = root if excess(gained) else gained
        return root


ROLES = {
    "Runt": RoleVariant(0.62, {"bulk": -0.3, "menace": -0.15}, 0.55, 0.3, 0.6),
    "Elite": RoleVariant(
        1.3,
        {"bulk": 0.15, "menace": 0.2},
        1.25,
        -0.06,
        1.35,
        {"accent": (0.8, 0.15, 1.45), "eye": (0.85, 0.16, 1.5)},
        {"crest": {"length": 1.1, "width": 1.2, "sweep": 0.7, "reach": 0.6}},
    ),
    "Boss": RoleVariant(
        1.8,
        {"bulk": 0.32, "menace": 0.45},
        1.55,
        -0.25,
        1.1,
        {"accent": (0.52, 0.19, 0.5), "membrane": (0.55, 0.18, 0.55), "eye": (0.74, 0.19, 0.9)},
        {
            "crest": {"length": 1.9, "width": 1.5, "sweep": 0.6},
            "horn": {"length": 1.4, "width": 1.5, "breadth": 1.5, "sweep": 1.0, "splay": 0.7, "curl": -1.6},
        },
        {"scars": 0.7},
    ),
}


def _with_ornament(root: Part, name: str, ornament: Part) -> Part:
    def bearing(carrier: Part) -> Part:
        return carrier if any(map(carrier.many, _RIVALS[name])) else carrier.with_parts(**{name: (ornament,)})

    return root.with_parts(head=tuple(map(bearing, root.many("head")))) if name == "horn" else bearing(root)
