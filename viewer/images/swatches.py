"""Finds the colours of a concept sheet's palette."""

import numpy as np
from PIL import Image

from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.build import build_body
from beastwright.core.colour import linear_rgb, to_srgb
from beastwright.core.genetics.genome import Genome
from beastwright.core.skin.markings import NO_SOCKS_OR_MASK
from beastwright.core.vectors import length

Swatches = list[tuple[str, tuple[int, ...]]]
"""Each has a name, and a colour in sRGB bytes."""
_MOST_SWATCHES = 8
_SAME_COLOUR = 0.03  # A part's own colour gets no swatch if it is within this distance of another, in OKLab.


def coat_swatches(genome: Genome) -> Swatches:
    body = build_body(genome)
    coat = body.coat
    marked = coat.pattern != "plain" or max(coat.socks, coat.mask) >= NO_SOCKS_OR_MASK
    webbed = bool(body.having(ChainType.WING)) or any(chain.membranes for chain in body.chains)
    visible = {"main": True, "belly": True, "accent": True, "marking": marked, "membrane": webbed, "eye": True}
    colours = {name: getattr(coat, name) for name in visible if visible[name]}
    for own in body.own_colours.values():
        noun = next(word for word in reversed(own.part.split(".")) if not word.isdigit())
        if len(colours) < _MOST_SWATCHES and min(length(own.colour - each) for each in colours.values()) > _SAME_COLOUR:
            colours.setdefault(noun, own.colour)
    return [(name, tuple((255 * to_srgb(linear_rgb(each))).round().astype(int))) for name, each in colours.items()]


def sampled_swatches(picture: Image.Image) -> Swatches:
    """Returns the commonest colours in a render of an artist's own mesh."""
    pixels = np.asarray(picture).reshape(-1, 4)
    solid = pixels[pixels[:, 3] == pixels[:, 3].max()][None, ::7, :3]
    counted = Image.fromarray(solid).quantize(5, Image.Quantize.MAXCOVERAGE, kmeans=3).convert("RGB").getcolors() or []
    return [("", tuple(np.array(colour).tolist())) for _, colour in sorted(counted, reverse=True)]
