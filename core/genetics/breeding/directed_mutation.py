"""Changes a few of a creature's visible features, each in a chosen direction."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from beastwright.core.genes.gene import Gene, PartType
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.feature_vector import COUNTED, DESCRIPTORS, WEIGHTS
from beastwright.core.genetics.branches import parts_by_type
from beastwright.core.genetics.breeding.defaults import MutationStrength
from beastwright.core.genetics.breeding.mutation import MUTATION_STEPS
from beastwright.core.genetics.breeding.range_limits import in_range_if_new
from beastwright.core.genetics.breeding.restructuring import is_structural, steered
from beastwright.core.genetics.breeding.spread import moved
from beastwright.core.genetics.breeding.variation import Variation
from beastwright.core.genetics.ranges import RANGED, Ranges
from beastwright.core.genetics.schema import GENES, LEG_STYLE
from beastwright.core.vectors import Floats

_STRUCTURAL_WEIGHT = 0.2  # Adding or removing a part seldom helps, so it has this lower weight.
_PROMINENCE = np.minimum(WEIGHTS, 3.5)  # Tints have larger weights only because their ranges are small.
_OWNERS = [
    "" if is_structural(key) else None if GENES[key].optional else key.removesuffix(".count").rpartition(".")[0]
    for key in (descriptor.gene for descriptor in DESCRIPTORS)
]
"""A feature can change only on a creature that has this type of part."""


def directions(root: Part, slopes: Floats, count: int, rng: Generator) -> dict[str, float]:
    """Choose some genes to move up (1) or down (-1), given the slope of appeal in each feature. Steep ones lead."""
    parts = parts_by_type(root)
    present = np.array([owner in parts for owner in _OWNERS])
    priorities = (np.abs(slopes) * _PROMINENCE * present) ** 1.5 * np.where(COUNTED, _STRUCTURAL_WEIGHT, 1)
    chosen = np.argsort(-priorities / rng.exponential(size=len(priorities)))[: min(count, np.count_nonzero(priorities))]
    return {DESCRIPTORS[i].gene: float(np.sign(slopes[i])) for i in chosen.tolist()}


def directed_mutation(
    root: Part, aims: Mapping[str, float], ranges: Ranges, rng: Generator, steps: MutationStrength
) -> Part:
    """Mutate just these genes, each up (1) or down (-1), and by the same step in every part that has it."""
    moves = {key: direction * steps.reach * rng.uniform(*MUTATION_STEPS) for key, direction in aims.items()}
    whole = {key: moves.pop(key) for key in aims if RANGED.get(key, LEG_STYLE).whole}
    whole = {key: step for key, step in whole.items() if rng.random() < steps.structural_rate}
    root = moved(root, moves, ranges)
    if plain := {key: step for key, step in whole.items() if not is_structural(key)}:
        root = _CountsAndStyles(ranges, rng, plain).genome(root)
    for key in [key for key in whole if is_structural(key)][:1]:
        root = in_range_if_new(root, steered(root, key, whole[key] > 0, ranges, rng), ranges, rng)
    return root


@dataclass(frozen=True)
class _CountsAndStyles(Variation):
    moves: Mapping[str, float]

    def part(self, kind: PartType, part: Part) -> Part:
        return super().part(kind, part) if kind.fleshy or kind.key in self._owners else part

    @cached_property
    def _owners(self) -> frozenset[str]:
        """These types of part have a gene that moves, or carry a type that has."""
        return frozenset(key[:end] for key in self.moves for end, letter in enumerate(key) if letter == ".")

    def _values(self, kind: PartType, part: Part) -> Mapping[str, float]:
        return super()._values(kind, part) if kind.key in self._owners else part.values

    def _closes_styles(self) -> bool:
        return False

    def value(self, gene: Gene, value: float) -> float:
        if (step := self.moves.get(gene.key)) is None:
            return value
        if gene.choices:
            return self._inside(gene, (value + 1 + int(abs(step) * 1000) % (len(gene.choices) - 1)) % len(gene.choices))
        return self._inside(gene, value + (1 if step > 0 else -1))
