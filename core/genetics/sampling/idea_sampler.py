"""Decides which new creatures are strange, and gives each of those one or two bold ideas."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from beastwright.core.anatomy.census import excess
from beastwright.core.genes.part import Part
from beastwright.core.genetics.analysis.oddities import oddities
from beastwright.core.genetics.breeding.structure_bounds import breaks_ranges
from beastwright.core.genetics.breeding.variation import TAME
from beastwright.core.genetics.ranges import ODDITIES, Ranges
from beastwright.core.genetics.sampling.feature_presets import Feature, ideas

# At these wildnesses, these fractions of a grid are strange, and of those, these fractions are alien.
_WILDNESSES, _STRANGE, _ALIEN = (0, TAME, 0.9), (0, 0.125, 1), (0, 0, 1)
_BAG = 8  # Among every so many creatures, the fraction that is strange is exact.
_SECOND_IDEA = 0.45  # This is the chance that an alien gets two.
_REMEMBERED = 30  # This many recent ideas are less likely, so a grid seldom shows one twice.
_REPEATING = 0.04
STYLING = ("skull", "build")
"""Ideas for these sites change proportions only. Every alien gets them, so that it is not an animal of Earth."""
FOLLOWING = ("gaze", "crown")
"""Ideas for these sites only follow another, which names them."""


class IdeaSampler:
    def __init__(self, ranges: Ranges, wildness: float, rng: Generator) -> None:
        self._ranges, self._rng, self._recent = ranges, rng, deque[Feature](maxlen=_REMEMBERED)
        self._fewest, self._most = map(int, ranges.of(ODDITIES))
        strange, alien = (float(np.interp(wildness, _WILDNESSES, each)) for each in (_STRANGE, _ALIEN))
        self._strange, self._alien = (1.0, 1.0) if self._fewest else (strange * bool(self._most), alien)
        self._draws = self._evenly()

    def next_kind(self) -> str:
        """Return whether the next creature is `ordinary`, `strange` in one way, or `alien`."""
        if next(self._draws) >= self._strange:
            return "ordinary"
        return "alien" if self._rng.random() < self._alien else "strange"

    def with_ideas(self, root: Part, alien: bool, keep_plan: bool = False) -> Part:
        """Add bold ideas for different sites. With `keep_plan`, only as many are added as the ranges demand."""
        wanted = self._fewest if keep_plan else max(self._fewest, 1 + (alien and self._rng.random() < _SECOND_IDEA))
        closed = {*STYLING, *FOLLOWING, *(("plan",) if keep_plan else ())}
        for site in STYLING if alien and not keep_plan else ():
            root = self.with_one_for({site}, root)
        for _ in range(self._most):
            if len(taken := oddities(root)) >= min(wanted, self._most):
                break
            sites = {idea.site for idea in ideas()} - closed - taken - ({"plan"} if taken else set())
            root = self.with_one_for(sites, root, bold=True, alien=alien)
        return root

    def with_one_for(self, sites: set[str], root: Part, bold: bool = False, alien: bool = False) -> Part:
        """Add an idea that suits the body and the ranges, if there is one. A `bold` one must add an oddity."""
        choices = [idea for idea in ideas() if idea.site in sites and idea.fits(root) and not (alien and idea.earthly)]
        weights = np.array([idea.weight * (_REPEATING if idea in self._recent else 1) for idea in choices])
        order: list[int] = np.argsort(self._rng.exponential(size=len(choices)) / weights).tolist()
        for idea in (choices[index] for index in order):
            changed = idea.on(root, self._rng)
            if self._allows(root, changed) and (not bold or len(oddities(changed)) > len(oddities(root))):
                self._recent.append(idea)
                for site in idea.then:
                    changed = self.with_one_for({site}, changed)
                return changed
        return root

    def _allows(self, root: Part, changed: Part) -> bool:
        too_odd = len(oddities(changed)) > max(self._most, len(oddities(root)))
        return not (too_odd or breaks_ranges(root, changed, self._ranges) or excess(changed))

    def _evenly(self) -> Iterator[float]:
        while True:
            yield from ((self._rng.permutation(_BAG) + self._rng.random()) / _BAG).tolist()
