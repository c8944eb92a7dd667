"""The soft part of a brief: animals, and what habitats, temperaments and roles do to a creature."""

import math
from collections.abc import Mapping

from numpy.random import Generator

from beastwright.core.anatomy.dials.expression import expressed
from beastwright.core.anatomy.parts.dial_genes import NEUTRAL
from beastwright.core.genes.part import Part
from beastwright.core.genetics.brief.bounds import clamped
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.brief.counts import with_preset
from beastwright.core.genetics.brief.requirements import NEUTRAL_DIALS
from beastwright.core.genetics.brief.vocabulary import ANIMAL, Theme
from beastwright.core.genetics.dials import dial_of, with_dial
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.core.genetics.schema import CREATURE, GENES

_DIAL_SPREAD = 0.06
_SIZE_REACH = 64  # From one end of the size dial to the other, a creature grows this many times.
_SIZE_STEP = 1.3  # A size word changes any animal's own size by at least this factor.


def moods(brief: Brief) -> list[Theme]:
    """Return the themes that are neither animals nor negated."""
    return list(dict.fromkeys(theme for theme, degree in brief.themes if theme.group != ANIMAL and degree > 0))


def body_of(animal: Theme, rng: Generator) -> Part:
    """Build an animal in its archetype's colours. Its dials are applied to its genes, and stay neutral."""
    root = load_archetype(animal.archetype).genome.root
    if dials := {name: value for name, value in animal.dials.items() if name in NEUTRAL_DIALS}:
        root = baked(root, dials)
    return with_theme(root, animal, rng)


def baked(root: Part, dials: dict[str, float]) -> Part:
    """Give the other genes the effect of these dials, and leave the creature's own dials as they are."""
    own = {name: root[name] for name in NEUTRAL_DIALS}
    return expressed(root.with_values(**NEUTRAL_DIALS | dials)).with_values(**own)


def with_theme(root: Part, theme: Theme, rng: Generator) -> Part:
    """Apply what every creature of a theme gets."""
    return with_preset(CREATURE, with_phrase(root, theme.has, rng), theme.genes, root.one("coat"), rng)


def with_phrase(root: Part, phrase: str, rng: Generator) -> Part:
    return obeying(root, Brief.parse(phrase), rng)


def obeying(root: Part, brief: Brief, rng: Generator) -> Part:
    """Conform a new creature. If a dial has to be turned back, the other genes take over what it did to the shape."""
    result = brief.requirements.conformed(root, rng, thorough=True)
    lost = {name: NEUTRAL + root[name] - result[name] for name in NEUTRAL_DIALS if root[name] != result[name]}
    return brief.requirements.conformed(baked(result, lost), rng, thorough=True) if lost else result


def dialled(root: Part, dials: Mapping[str, float], share: float, rng: Generator) -> Part:
    """Turn each dial a share of the way to about the value that is asked for, unless it is already beyond it."""
    for name, asked in dials.items():
        target, up = asked + (name != "realism") * rng.normal(0, _DIAL_SPREAD), asked > NEUTRAL
        if share < 1:  # A child that is sometimes pulled past the value would creep further in each generation.
            target = min(target, asked) if up else max(target, asked)
        if name == "size":
            own, gene = root["size"], GENES["size"]
            metres = gene.default * math.pow(_SIZE_REACH, target - NEUTRAL)
            if share == 1:
                metres = max(metres, own * _SIZE_STEP) if up else min(metres, own / _SIZE_STEP)
            if (metres > own) == up:
                root = root.with_values(size=clamped(gene, own * math.pow(metres / own, share)))
        elif share == 1 or (target > dial_of(root, name)) == up:
            root = with_dial(root, name, round(dial_of(root, name) + share * (target - dial_of(root, name)), 3))
    return root
