"""Says how likely each animal is to be the body that a roll for a brief starts from."""

import math
from functools import cache

import numpy as np

from beastwright.core.anatomy.census import census
from beastwright.core.genes.gene import Gene
from beastwright.core.genes.part import Part
from beastwright.core.genetics.brief.bounds import Bound, is_inside
from beastwright.core.genetics.brief.brief import Brief
from beastwright.core.genetics.brief.counts import MOST_LEGS_IN_ROWS, Count, counted, obeys
from beastwright.core.genetics.brief.requirements import Requirements
from beastwright.core.genetics.brief.themes import body_of
from beastwright.core.genetics.brief.vocabulary import ANIMAL, Theme, animal
from beastwright.core.genetics.sampling.archetypes import archetype_names
from beastwright.core.genetics.sampling.feature_presets import body_type
from beastwright.core.genetics.schema import ATTACHABLE, GENES

# A body counts for this much if it needs a part added, removed or restyled, or a different body plan.
_ADDING, _REBUILDING = 0.4, 0.004
_RESHAPING = 1.3  # If a size must change by some ratio, the body counts for that ratio to this power.
_EMPHASIS = 1.5  # A body's weight is e to the power of this times the weights of the themes that it suits.
_HIGHEST_SCORE = 100
_UNSUITED = 0.05  # This is the weight of a body that suits none of the themes.
_LARGEST_SHARE = 0.2
_FAINTEST = 0.06  # A body with less than this fraction of the greatest weight is never chosen.


def body_chances(brief: Brief) -> dict[Theme, float]:
    """Return the chance of each body that suits a brief which names no animal."""
    scores = dict.fromkeys(map(animal, archetype_names()), 0.0)
    for theme, degree in brief.themes:
        for name in theme.bodies:
            scores[animal(name)] = scores.get(animal(name), 0) + theme.weight * (min(degree, 1) if degree > 0 else -9)
    shunned = {theme.archetype for theme, degree in brief.themes if theme.group == ANIMAL and degree < 0}
    bodies = [body for body, score in scores.items() if body.archetype not in shunned and score >= 0] or list(scores)
    weights = np.array([_weight(scores[body]) for body in bodies])
    weights *= [body.weight * fit(brief.requirements, _typical(body)) for body in bodies]
    weights[weights < _FAINTEST * weights.max()] = 0
    for _ in bodies:
        weights = np.minimum(weights / weights.sum(), max(_LARGEST_SHARE, 2 / np.count_nonzero(weights)))
    return {body: chance for body, chance in zip(bodies, (weights / weights.sum()).tolist(), strict=True) if chance}


def _weight(score: float) -> float:
    return math.exp(_EMPHASIS * min(score, _HIGHEST_SCORE)) if score > 0 else _UNSUITED


def fit(requirements: Requirements, root: Part) -> float:
    """Return how well a body suits, from 1 if it obeys to nearly 0 if it would have to be rebuilt."""
    counts, result = census(root), 1.0
    for name, count in requirements.counts.items():
        if not obeys(root, name, count, counts):
            result *= _REBUILDING if rebuilds(root, name, count) else _ADDING
    for key in requirements.stated.intersection(requirements.bounds):
        *path, name = key.split(".")
        parts = [root]
        for step in path:
            parts = [each for part in parts for each in part.many(step)]
        if key != "coat.pattern":
            result *= min((_nearness(GENES[key], part[name], requirements.bounds[key]) for part in parts), default=1)
    return result


def _nearness(gene: Gene, value: float, bound: Bound) -> float:
    if is_inside(value, bound):
        return 1.0
    if isinstance(bound, frozenset) or not gene.by_ratio:
        return _ADDING
    return math.pow(min(value / bound[0], bound[1] / value), _RESHAPING)


def rebuilds(root: Part, name: str, count: Count) -> bool:
    """Return whether a count would change the body plan, or put a part on a body that it looks wrong on."""
    counts, kind = census(root), body_type(root)
    number, legs, heads = counted(root, name, counts), counts["leg"], counts["head"]
    if name == "leg":
        stances = [(each > 0) + (each > 2) + (each > MOST_LEGS_IN_ROWS) for each in (number, count.least)]
        if count.most == math.inf and not count.options:
            return not number
        return stances[0] != stances[1] or number > count.most
    if name == "arm":
        return not number and count.least > 0 and (legs > 2 or kind in ("fish", "radial", "headless"))
    if name in ("tail", "tentacle") and not count.least:
        return not legs
    if name == "head":
        return not number or not count.least or number > count.most or kind in ("bug", "spider", "fish", "segmented")
    if not count.least:
        return False
    if ATTACHABLE[name].key.startswith(("head.", "neck.", "mane")):
        return heads != 1 and (name != "eye" or heads > 1)
    if name in ("tail", "tip", "shell", "crest", "wing", "sail", "hump"):
        return kind in ("radial", "segmented", "headless") or (name in ("shell", "hump") and not legs)
    return False


@cache
def _typical(body: Theme) -> Part:
    return body_of(body, np.random.default_rng(0))
