"""Describes a creature of any body plan as a fixed-length vector of visible features."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from beastwright.core.genes.part import Part
from beastwright.core.genetics.schema import GENES, LEG_STYLES
from beastwright.core.vectors import Floats

VERSION = 1
"""Pools cache feature vectors, and recompute them when this changes."""

_GENES_BEHIND = dict.fromkeys(("leg.biped", "leg.arachnid"), "leg.style")
_GENES_BEHIND |= dict.fromkeys(("coat.red", "coat.yellow"), "coat.main.hue")


class Descriptor(NamedTuple):
    key: str
    label: str
    less: str
    more: str
    weight: float
    """After multiplying by this, a difference of 1 is clearly visible."""
    read: Callable[[Part], float]

    @property
    def gene(self) -> str:
        """Return the key of the gene that changes this feature."""
        return _GENES_BEHIND.get(self.key, self.key)


def parts_at(root: Part, path: list[str]) -> tuple[Part, ...]:
    parts: tuple[Part, ...] = (root,)
    for name in path:
        parts = tuple(p for part in parts for p in part.many(name))
    return parts


def _gene(key: str, label: str, less: str, more: str, weight: float) -> Descriptor:
    """Describe a gene's normalised mean over the parts that have it. With no such part, its default is used."""
    gene, (*path, name) = GENES[key], key.split(".")

    def read(root: Part) -> float:
        values = [part.values[name] for part in parts_at(root, path)] or [gene.default]
        return gene.normalise(sum(values) / len(values))

    return Descriptor(key, label, less, more, weight, read)


def _size(key: str, label: str, what: str, weight: float, words: str = "shorter longer") -> Descriptor:
    less, more = words.split()
    return _gene(key, label, f"{less} {what}", f"{more} {what}", weight)


def _count(key: str, what: str, weight: float, several: bool = False) -> Descriptor:
    path, less, more = key.split("."), f"fewer {what}" if several else f"no {what}", f"more {what}" if several else what
    return Descriptor(f"{key}.count", what.capitalize(), less, more, weight, lambda root: len(parts_at(root, path)))


def _style(style: str, what: str) -> Descriptor:
    def read(root: Part) -> float:
        legs = root.many("leg")
        return sum(leg["style"] == LEG_STYLES.index(style) for leg in legs) / max(len(legs), 1)

    return Descriptor(f"leg.{style}", what.capitalize(), f"no {what}", what, 1.1, read)


def _tint(key: str, label: str, less: str, more: str, axis: Callable[[float], float]) -> Descriptor:
    """Describe one of the two chromatic axes of OKLab."""

    def read(root: Part) -> float:
        colour = root.one("coat").one("main")
        return colour["chroma"] * axis(colour["hue"])

    return Descriptor(key, label, less, more, 9, read)


_THICK, _BIG = "thinner thicker", "smaller bigger"
DESCRIPTORS = (
    _count("leg", "legs", 1.3, several=True),
    _size("torso.girth", "Bulk", "bodies", 4, "slimmer bulkier"),
    _gene("torso.posture", "Posture", "level backs", "upright bodies", 2.6),
    _size("leg.length", "Leg length", "legs", 4),
    _size("leg.width", "Leg thickness", "legs", 2, _THICK),
    _size("neck.length", "Neck length", "necks", 4),
    _size("head.size", "Head size", "heads", 3, _BIG),
    _size("head.muzzle.length", "Muzzle length", "muzzles", 2.4),
    _size("tail.length", "Tail length", "tails", 3),
    _size("tail.width", "Tail thickness", "tails", 1.6, _THICK),
    _count("wing", "wings", 1.6),
    _count("head.horn", "horns", 0.6),
    _gene("head.jaw.fangs", "Fierceness", "gentler mouths", "fangs", 0.8),
    _gene("coat.main.lightness", "Lightness", "darker coats", "paler coats", 2.4),
    _gene("coat.main.chroma", "Vividness", "duller coats", "more vivid coats", 1),
    _gene("size", "Size", "smaller creatures", "larger creatures", 0.8),
    _count("arm", "arms", 1.1),
    _count("tail", "tails", 1),
    _count("fin", "fins", 0.5),
    _count("tentacle", "tentacles", 0.8),
    _count("crest", "crests", 0.7),
    _count("mane", "manes", 0.6),
    _count("shell", "shells", 0.8),
    _count("torso.hump", "humps", 0.4),
    _count("tail.tip", "tail tips", 0.4),
    _count("head.ear", "ears", 0.4),
    _count("head.tusk", "tusks", 0.4),
    _count("head.mandible", "mandibles", 0.4),
    _count("head.antenna", "antennae", 0.4),
    _count("head.plume", "head crests", 0.5),
    _style("biped", "flat feet"),
    _style("arachnid", "spidery legs"),
    _gene("torso.arch", "Arch", "hollow backs", "hunched backs", 1),
    _size("torso.lower.breadth", "Hip depth", "hips", 1.3, "shallower deeper"),
    _size("torso.middle.breadth", "Belly", "bellies", 1.5, _BIG),
    _size("torso.upper.breadth", "Chest depth", "chests", 1.5, "shallower deeper"),
    _size("torso.middle.width", "Body width", "bodies", 1.2, "narrower wider"),
    _size("torso.middle.length", "Waist length", "waists", 1),
    _gene("leg.crouch", "Crouch", "straighter legs", "bent legs", 1.1),
    _gene("leg.sprawl", "Sprawl", "legs under the body", "sprawling legs", 1.5),
    _gene("leg.taper", "Leg taper", "thick ankles", "slender ankles", 0.8),
    _gene("neck.pitch", "Neck pitch", "low heads", "raised heads", 1.8),
    _size("neck.breadth", "Neck thickness", "necks", 1.1, _THICK),
    _gene("head.pitch", "Head pitch", "noses down", "noses up", 0.8),
    _gene("head.muzzle.beak", "Beak", "no beaks", "beaks", 0.7),
    _size("head.eye.size", "Eye size", "eyes", 0.8, _BIG),
    _size("head.ear.length", "Ear length", "ears", 0.8),
    _size("head.horn.length", "Horn length", "horns", 1),
    _gene("tail.pitch", "Tail pitch", "hanging tails", "raised tails", 1.7),
    _gene("tail.curl", "Tail curl", "straight tails", "curled tails", 1.5),
    _gene("tail.brush", "Tail brush", "bare tails", "bushy tails", 0.7),
    _size("arm.length", "Arm length", "arms", 1.3),
    _size("wing.length", "Wing length", "wings", 1.8, _BIG),
    _gene("wing.lift", "Wing lift", "low wings", "raised wings", 1.3),
    _tint("coat.red", "Redness", "greener coats", "redder coats", math.cos),
    _tint("coat.yellow", "Yellowness", "bluer coats", "yellower coats", math.sin),
    Descriptor("coat.pattern", "Pattern", "plain coats", "patterns", 0.7, lambda root: root.one("coat")["pattern"] > 0),
    _gene("coat.shag", "Fur", "smooth coats", "shaggy coats", 0.7),
    _gene("coat.gloss", "Gloss", "matt coats", "glossy coats", 0.5),
    _gene("motion.energy", "Energy", "calm movers", "lively movers", 0.5),
    _gene("motion.bounce", "Bounce", "gliding walks", "bouncy walks", 0.5),
    _gene("motion.swagger", "Swagger", "stiff walks", "swaggering walks", 0.5),
)
CHARTED = 16
"""This many descriptors, from the first, are shown in charts."""
COLUMNS = {descriptor.key: column for column, descriptor in enumerate(DESCRIPTORS)}
WEIGHTS = np.array([descriptor.weight for descriptor in DESCRIPTORS], np.float32)


def feature_vector(root: Part) -> Floats:
    return np.array([descriptor.read(root) for descriptor in DESCRIPTORS], np.float32)


def coat_colours(features: Floats) -> Floats:
    """Return the main coat colours (n, 3) in OKLab."""
    low, high = GENES["coat.main.lightness"].usual
    lightness, red, yellow = features[:, [COLUMNS[key] for key in ("coat.main.lightness", "coat.red", "coat.yellow")]].T
    return np.column_stack([low + (high - low) * lightness, red, yellow])
