"""Role variants of a species, as a game has them: a runt, an elite and a boss."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from beastwright.core.anatomy.census import excess
from beastwright.core.colour import from_oklch, to_oklch
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import branches, part_at, replaced
from beastwright.core.genetics.colourways import shown_colours, with_shown_colours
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
        lightness, chroma, hue = to_oklch(shown_colours(root)["main"])
        root = self._ornamented(pushed(root, self.push))
        coat = root.one("coat")
        coat = coat.with_values(**{gene: max(coat[gene], least) for gene, least in self.hide.items()})
        root = root.with_parts(coat=(coat,)).with_values(size=clamp(GENES["size"], root["size"] * self.size))
        lightness += self.lightness * (1 - lightness if self.lightness > 0 else lightness)
        colours = {"main": (lightness, min(chroma * self.chroma, max(chroma, _MOST_CHROMA)), hue), **self.colours}
        return with_shown_colours(root, {name: from_oklch(*colour) for name, colour in colours.items()})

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
    "Runt": RoleVariant(0.62, {"bulk": -0.18, "menace": -0.12}, 0.6, 0.3, 0.7),
    "Elite": RoleVariant(
        1.3,
        {"bulk": 0.07, "menace": 0.17},
        1.15,
        -0.08,
        1.4,
        {"accent": (0.8, 0.15, 1.45), "eye": (0.85, 0.16, 1.5)},
        {"crest": {"length": 0.9, "width": 1.2, "sweep": 0.7}},
    ),
    "Boss": RoleVariant(
        1.8,
        {"bulk": 0.18, "menace": 0.4},
        1.25,
        -0.28,
        1.1,
        {"accent": (0.42, 0.15, 0.5), "membrane": (0.55, 0.18, 0.55), "eye": (0.74, 0.19, 0.9)},
        {
            "crest": {"length": 1.9, "width": 1.5, "sweep": 0.6},
            "horn": {
                "length": 0.75,
                "width": 1.05,
                "breadth": 1.05,
                "sweep": 1.1,
                "splay": 0.9,
                "curl": -1.9,
                "shade": 0.5,
            },
        },
        {"scars": 0.7},
    ),
}


def _with_ornament(root: Part, name: str, ornament: Part) -> Part:
    def bearing(carrier: Part) -> Part:
        return carrier if any(map(carrier.many, _RIVALS[name])) else carrier.with_parts(**{name: (ornament,)})

    return root.with_parts(head=tuple(map(bearing, root.many("head")))) if name == "horn" else bearing(root)
