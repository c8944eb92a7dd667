"""Samples coats for new creatures: a palette, and a pattern that suits the body type."""

from numpy.random import Generator

from beastwright.core.anatomy.parts.coat import PATTERNS
from beastwright.core.genes.part import Part
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.breeding.crossover import interpolate_colour
from beastwright.core.genetics.sampling.archetypes import palettes
from beastwright.core.genetics.sampling.feature_presets import body_type, recoloured
from beastwright.core.genetics.sampling.shuffle_bag import shuffle_bag

_COATS = (*["plain"] * 4, "stripes", "stripes", "stripes", "spots", "spots", "rosettes", "patches", "bands", "blotches")
# These patterns suit only some body types. Bold ones hide the form of the others, and fish always get a pattern.
_SUITED_TYPES = {
    "plain": ("beast", "hulk", "low", "squat", "strider", "upright", "serpent", "bug", "spider", "radial", "headless"),
    "rosettes": ("beast", "hulk", "serpent"),
    "patches": ("beast", "hulk", "serpent"),
    "bands": ("serpent", "low", "segmented"),
    "blotches": ("serpent", "squat", "radial", "headless"),
}
_CONTRAST = (0.65, 0.9)  # A marking's contrast with the coat is between these fractions of the palette's.


class CoatSampler:
    def __init__(self, rng: Generator) -> None:
        self._rng, self._patterns = rng, shuffle_bag(_COATS, rng)
        self._waiting: list[str] = []
        self._palettes = {alien: shuffle_bag(palettes(alien), rng) for alien in (False, True)}

    def recoated(self, root: Part, chance: float, alien: bool = False) -> Part:
        """Replace the palette and the pattern with probability `chance`."""
        rng, body_kind = self._rng, body_type(root)
        if rng.random() >= chance:
            return root
        pattern = self._pattern_for(body_kind)
        drawn = rng.uniform((0.8, 0.2, 0.5, 0.7, 0.25), (1.15, 0.55, 0.68, 1.0, 0.6)).tolist()
        values = dict(zip(("scale", "cover", "countershade", "saddle", "points"), drawn, strict=True))
        socks = rng.uniform(0.4, 0.7) * (pattern == "plain" and body_kind == "beast" and rng.random() < 0.3)
        colours = next(self._palettes[alien]).parts
        marking = interpolate_colour(colours["main"][0], colours["marking"][0], rng.uniform(*_CONTRAST))
        if colours["accent"][0]["lightness"] > colours["main"][0]["lightness"]:
            values["points"] *= 0.5  # Pale extremities would look like gloves.
        (eye,), (membrane,) = colours["eye"], colours["membrane"]
        # A bulging eye is never made dark, which would look blank.
        bulging = any(each["bulge"] > 0.5 for each in parts_by_type(root)["head.eye"])
        eyes = (eye, eye.with_values(hue=membrane["hue"], chroma=0.13), eye.with_values(lightness=0.42, chroma=0.08))
        colours = {**colours, "marking": (marking,), "eye": (eyes[rng.integers(len(eyes) - (bulging or alien))],)}
        coat = root.one("coat").with_values(pattern=PATTERNS.index(pattern), socks=socks, mask=0, **values)
        return recoloured(root, coat.with_parts(**colours))

    def _pattern_for(self, body_kind: str) -> str:
        """A pattern that does not suit this body waits for the next one that it suits, so that rare ones still show."""
        while not (suited := [each for each in self._waiting if body_kind in _SUITED_TYPES.get(each, (body_kind,))]):
            if (drawn := next(self._patterns)) not in self._waiting:
                self._waiting.append(drawn)
        self._waiting.remove(suited[0])
        return suited[0]
