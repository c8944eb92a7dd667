"""Describes a creature of any body plan as a fixed-length vector of visible features."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.census import census
from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.anatomy.parts.torso import stands_on_end
from beastwright.core.anatomy.symmetry import symmetry_of
from beastwright.core.genes.part import Part
from beastwright.core.genes.part_cache import cached_by_part
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.branches import parts_by_type, unit_of
from beastwright.core.genetics.ranges import ODDITIES, RANGED
from beastwright.core.genetics.schema import ATTACHABLE, GENES, LEG_STYLES, LIMBS
from beastwright.core.vectors import Floats

VERSION = 3
"""Pools cache feature vectors, and recompute them when this changes."""

_GENES_BEHIND = dict.fromkeys(("leg.biped", "leg.arachnid"), "leg.style")
_GENES_BEHIND |= dict.fromkeys(("coat.red", "coat.yellow"), "coat.main.hue")


class Anatomy(NamedTuple):
    root: Part
    parts: Mapping[str, Sequence[Part]]
    """The keys are those of types. A type that it lacks has an empty list."""
    counts: Counter[str]
    """This has the number of each type by name, as an artist would count them."""


def _anatomy_of(root: Part) -> Anatomy:
    parts, counts = parts_by_type(root), census(root)
    counts["body"] = len(parts["body"])
    counts["mouth"] += counts["head"] * bool(parts["head.jaw"])
    counts["sail"] += sum(GENES["crest.style"].chosen(crest) == "sail" for crest in parts["crest"])
    counts["frill"] += counts["plume"] * any(
        GENES["head.plume.style"].chosen(p) == "frill" for p in parts["head.plume"]
    )
    if not counts["head"]:
        parts["neck"] = []
    return Anatomy(root, parts, counts)


class Descriptor(NamedTuple):
    key: str
    label: str
    less: str
    more: str
    weight: float
    """After multiplying by this, a difference of 1 is clearly visible."""
    read: Callable[[Anatomy], float]

    @property
    def gene(self) -> str:
        """Return the key of the gene that changes this feature."""
        return _GENES_BEHIND.get(self.key, self.key)


def _gene(key: str, label: str, less: str, more: str, weight: float) -> Descriptor:
    """Describe a gene's normalised mean over the parts that have it. With no such part, its default is used."""
    gene, (owner, _, name) = GENES[key], key.rpartition(".")

    def read(anatomy: Anatomy) -> float:
        parts = anatomy.parts[owner]
        if len(parts) == 1:
            return gene.normalise(parts[0].values[name])
        values = [part.values[name] for part in parts] or [gene.default]
        return gene.normalise(sum(values) / len(values))

    return Descriptor(key, label, less, more, weight, read)


def _size(key: str, label: str, what: str, weight: float, words: str = "shorter longer") -> Descriptor:
    less, more = words.split()
    return _gene(key, label, f"{less} {what}", f"{more} {what}", weight)


def _count(key: str, what: str, weight: float, several: bool = False) -> Descriptor:
    less, more = f"fewer {what}" if several else f"no {what}", f"more {what}" if several else what
    name = key.rpartition(".")[2]

    def read(anatomy: Anatomy) -> float:
        return count_feature(key, anatomy.counts.get(name, 0))

    return Descriptor(f"{key}.count", what.capitalize(), less, more, weight, read)


@lru_cache(maxsize=1024)
def count_feature(key: str, number: int) -> float:
    """Return the feature for a number of parts of one type, such as `head.horn`.

    Types that come in pairs are counted in pairs. Beyond the first few, each one more is noticed less.
    """
    name = key.rpartition(".")[2]
    count, few = number / (unit_of(ATTACHABLE[name]) if name in ATTACHABLE else 1), 4 if key == "leg" else 2
    return count if count <= few else few + math.log2(count / few)


def _style(style: str, what: str) -> Descriptor:
    def read(anatomy: Anatomy) -> float:
        legs = anatomy.parts["leg"]
        return sum(leg["style"] == LEG_STYLES.index(style) for leg in legs) / max(len(legs), 1)

    return Descriptor(f"leg.{style}", what.capitalize(), f"no {what}", what, 1.1, read)


def _any(key: str, what: str, weight: float, test: Callable[[Part], object]) -> Descriptor:
    """Describe whether any part of the type that has this gene passes a test."""

    def read(anatomy: Anatomy) -> float:
        return any(map(test, anatomy.parts[key.rpartition(".")[0]]))

    return Descriptor(key, what.capitalize(), f"no {what}", what, weight, read)


def _radial(anatomy: Anatomy) -> float:
    limbs = (limb for name in LIMBS for limb in anatomy.parts[name])
    return stands_on_end(anatomy.root.one("torso")) or any(symmetry_of(limb) == "radial" for limb in limbs)


def _tint(key: str, label: str, less: str, more: str, axis: Callable[[float], float]) -> Descriptor:
    """Describe one of the two chromatic axes of OKLab."""

    def read(anatomy: Anatomy) -> float:
        (colour,) = anatomy.parts["coat.main"]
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
    _any("coat.pattern", "patterns", 0.7, lambda coat: coat["pattern"])._replace(label="Pattern", less="plain coats"),
    _gene("coat.shag", "Fur", "smooth coats", "shaggy coats", 0.7),
    _gene("coat.gloss", "Gloss", "matt coats", "glossy coats", 0.5),
    _gene("motion.energy", "Energy", "calm movers", "lively movers", 0.5),
    _gene("motion.bounce", "Bounce", "gliding walks", "bouncy walks", 0.5),
    _gene("motion.swagger", "Swagger", "stiff walks", "swaggering walks", 0.5),
    _count("head", "heads", 1.5, several=True),
    _count("head.eye", "eyes", 0.6, several=True),
    _count("mouth", "mouths", 0.3, several=True),
    _count("body", "extra torsos", 1.2),
    _count("head.trunk", "trunks", 0.8),
    _count("neck.frill", "frills", 0.7),
    _count("neck.sac", "throat sacs", 0.6),
    _count("sail", "sails", 0.7),
    _count("bladder", "gas bladders", 1.2),
    _any("body.somites", "segmented bodies", 1.5, lambda torso: torso["somites"] > 1),
    _any("head.eye.stalk", "eye stalks", 0.8, lambda eye: eye["stalk"]),
    _any("tentacle.suckers", "suckers", 0.3, lambda tentacle: tentacle["suckers"]),
    _any("torso.colour.start", "coloured parts", 0.4, lambda colour: True),
    Descriptor("torso.axis", "Radial symmetry", "two-sided bodies", "radial bodies", 1.6, _radial),
    Descriptor(
        ODDITIES.key, "Strangeness", "ordinary bodies", "strange bodies", 0.7, lambda it: len(oddities(it.root))
    ),
)
CHARTED = 16
"""This many descriptors, from the first, are shown in charts."""
COLUMNS = {descriptor.key: column for column, descriptor in enumerate(DESCRIPTORS)}
WEIGHTS = np.array([descriptor.weight for descriptor in DESCRIPTORS], np.float32)
COUNTED = np.array([(GENES | RANGED)[descriptor.gene].whole for descriptor in DESCRIPTORS])
"""These features are counts or styles."""


@cached_by_part(128)
def feature_vector(root: Part) -> Floats:
    """Describe a creature as it is built, with its dials applied. The array is shared, and read-only."""
    anatomy = _anatomy_of(expressed(root))
    features = np.array([descriptor.read(anatomy) for descriptor in DESCRIPTORS], np.float32)
    features.flags.writeable = False
    return features


def coat_colours(features: Floats) -> Floats:
    """Return the main coat colours (n, 3) in OKLab."""
    low, high = GENES["coat.main.lightness"].usual
    lightness, red, yellow = features[:, [COLUMNS[key] for key in ("coat.main.lightness", "coat.red", "coat.yellow")]].T
    return np.column_stack([low + (high - low) * lightness, red, yellow])
