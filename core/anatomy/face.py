"""What the head template needs beyond a head's tubes. Its shape is a mix of the skulls in `assets/skulls.json`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.geometry.transform import Transform
from beastwright.core.files import read_json
from beastwright.core.resources import asset_path
from beastwright.core.vectors import Floats

_SHARPNESS = 2.0  # A skull's share falls with this power of its squared distance from the head's traits.


class SkullShape(NamedTuple):
    """Heights of ridges and hollows are fractions of the skull's radius."""

    stop: float
    """From one line between brow and nose (0) to a steep forehead."""
    arch: float
    """The bridge of the nose is raised by this fraction of the muzzle's depth."""
    box: float
    """From a round muzzle (0) to one with flat sides and top."""
    ridge: float
    """The muzzle narrows toward its top by this fraction."""
    waist: float
    """It narrows behind the nose by this fraction."""
    corner: float
    """The corner of the mouth is from the jaw's hinge (0) to its tip."""
    smile: float
    """That corner is raised by this much."""
    wave: float
    """The line of the lips rises and falls by this much."""
    lips: float
    """From thin lips (0) to full ones."""
    brow: float
    furrow: float
    """This hollow runs up between the eyes."""
    cheekbone: float
    jowl: float
    """This is the muscle at the back of the jaw."""
    pads: float
    """Whiskers grow from these, beside the nose."""
    chin: float
    nose: float
    """It stands out by this much."""
    nostrils: float
    """From close together (0) to the sides of the muzzle."""
    canines: float
    """From teeth that are all alike (0) to long canines among small ones."""


@dataclass(frozen=True, eq=False)
class Face:
    frame: Transform
    """This places a head whose skull is centred on the origin with a radius of 1, and that looks along +Z."""
    radii: Floats
    """The skull has this half width, depth and length in that frame."""
    shape: SkullShape
    beaked: bool
    nose: float | None
    """Above 0 this is the size of a dark nose. Bare nostrils shrink from 0 to -1, and an insect has none."""
    fangs: float
    snarl: float
    muzzle_part: str
    smile: float
    """From -1 to 1, this bends the front of the mouth. Its corners are in `shape`."""
    lip_curl: float
    """The lips are drawn back from the teeth by this much, from 0 to 1."""


def skull_shape(traits: Mapping[str, float]) -> SkullShape:
    """Mix the skulls by how near their traits are to these."""
    names, scales, examples, shapes = _skulls()
    squared = (((examples - [traits[name] for name in names]) / scales) ** 2).sum(axis=1)
    shares = (squared + 0.3) ** -_SHARPNESS
    return SkullShape(*(shares @ shapes / shares.sum()).tolist())


@cache
def _skulls() -> tuple[list[str], Floats, Floats, Floats]:
    table = read_json(asset_path("skulls.json"))
    names, skulls = list(table["scales"]), table["skulls"].values()
    examples = [[skull["traits"].get(name, 0) for name in names] for skull in skulls]
    shapes = [SkullShape(**skull["shape"]) for skull in skulls]
    return names, np.array(list(table["scales"].values())), np.array(examples), np.array(shapes)
