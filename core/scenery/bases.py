"""Finds the floor and the plinth under an animal, at any angle, whether they are separate from it or fused to it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from beastwright.core.scenery.base_rules import LEVEL, Verdict, judge
from beastwright.core.scenery.clusters import shells_of, twins
from beastwright.core.scenery.directions import likely_ups, plane_normals
from beastwright.core.scenery.ground import faces_under
from beastwright.core.scenery.piece import Kind
from beastwright.core.scenery.surface import AreaSamples, Mask, UnitSurface
from beastwright.core.vectors import Floats, Ints

FEWEST_FACES = 50
"""Anything with fewer triangles is not taken for an animal."""
_POINTS, _SHELL_POINTS = 20_000, 1500
_MOST_TIERS, _MOST_SHELLS, _MOST_LEVELS = 5, 4, 3
_LEAST_SHELL, _LEAST_PLANE = 0.03, 0.008  # of the surface
_LEAST_IN_BASE, _MOST_OF_BASE = 0.1, 0.7
_UNEVENNESS = 0.04  # of the figure's size
_PLANE_BINS, _SECTION_BINS, _LOOK_AHEAD = 1000, 160, 5
_NARROWING, _STILL_NARROWING, _LEAST_SECTION = 0.5, 0.85, 0.1


class Base(NamedTuple):
    kind: Kind
    faces: Mask
    up: Floats


class _Candidate(NamedTuple):
    verdict: Verdict
    up: Floats
    shell: int | None = None
    level: float = 0.0
    """If it is no shell, it is all that lies under this height."""


def find_bases(surface: UnitSurface, shells: Ints) -> tuple[list[Base], Ints]:
    """Return the bases from the lowest up, and the pieces of what is left, labelled as `shells` are."""
    bases: list[Base] = []
    while len(bases) < _MOST_TIERS:
        samples = surface.samples(np.flatnonzero(shells >= 0), _POINTS)
        known = [bases[0].up] if bases else []
        candidates = [
            *_shell_bases(surface, samples, shells, known),
            *_level_bases(samples, shells, known or likely_ups(samples)),
        ]
        if bases:  # What was cut from a base is open underneath, even if it is only the animal's feet.
            candidates = [each for each in candidates if each.shell is not None or each.verdict.certain]
        if not candidates:
            break
        verdict, up, shell, level = max(candidates, key=lambda c: (c.shell is not None, c.verdict.score))
        faces = faces_under(surface, shells, up, level, verdict) if shell is None else shells == shell
        left = (shells >= 0) & ~faces
        if not faces.any() or left.sum() < FEWEST_FACES:
            break
        shells = shells_of(surface, left) if shell is None else np.where(left, shells, -1)
        bases.append(Base(verdict.kind, faces, up))
        if verdict.on_feet:
            break
    return bases, shells


def _shell_bases(surface: UnitSurface, samples: AreaSamples, shells: Ints, known: list[Floats]) -> Iterator[_Candidate]:
    own = shells[samples.faces]
    areas, counts = np.bincount(shells + 1, surface.areas)[1:], np.bincount(shells + 1)[1:]
    paired = twins(areas.astype(float), counts)  # as wings and fins are
    for shell in np.argsort(-areas, kind="stable")[:_MOST_SHELLS].tolist():
        if areas[shell] < _LEAST_SHELL * samples.area or paired[shell] or (own == shell).all() or shell not in own:
            continue
        base, rest = samples.taking(own == shell), samples.taking(own != shell)
        even = base.evenly(_SHELL_POINTS)
        for axis in known or [*plane_normals(even, least=0.1), even.principal_axes[0]]:
            up = axis if known or (rest.centre - base.centre) @ axis > 0 else -axis
            if verdict := judge(base, rest, up, shells):
                yield _Candidate(verdict, up, shell)
                break


def _level_bases(samples: AreaSamples, shells: Ints, ups: list[Floats]) -> Iterator[_Candidate]:
    for up in ups:
        heights, cosines = samples.points @ up, samples.normals @ up
        found: _Candidate | None = None
        for level in sorted([*_planes(heights, cosines, samples.areas), *_necks(heights, cosines * samples.areas)]):
            # The lowest level that passes may run through uneven ground, so one just over it is better.
            if found and (found.verdict.flat or level > found.level + _UNEVENNESS * found.verdict.figure.size):
                break
            base = _without_props(samples.taking(heights <= level), shells)
            if verdict := judge(base, samples.taking(heights > level), up, None):
                found = _Candidate(verdict, up, level=level)
        if found:
            yield found


def _without_props(base: AreaSamples, shells: Ints) -> AreaSamples:
    """Small pieces beside a base would spoil its outline. They are kept if the base is made of them."""
    own = shells[base.faces]
    large = base.taking(np.bincount(own, base.areas)[own] > _LEAST_IN_BASE * base.area)
    return large if large.area > _MOST_OF_BASE * base.area else base


def _planes(heights: Floats, cosines: Floats, areas: Floats) -> Iterator[float]:
    """Yield a height just over each of the largest level faces."""
    step = np.ptp(heights) / _PLANE_BINS + 1e-12
    level = np.abs(cosines) > LEVEL
    bins = ((heights[level] - heights.min()) / step).astype(int)
    totals = np.convolve(np.bincount(bins, areas[level], _PLANE_BINS), np.ones(3), "same")
    for _ in range(_MOST_LEVELS + 1):
        best = int(totals.argmax())
        if totals[best] > _LEAST_PLANE * areas.sum():
            yield float(np.quantile(heights[level][np.abs(bins - best) <= 1], 0.9) + step / 2)
        totals[max(best - 3, 0) : best + 4] = 0


def _necks(heights: Floats, plan_areas: Floats) -> Iterator[float]:
    """Yield the heights at which the cross-section has just become much smaller.

    The area of a section is the signed area of all that is over it, so the underside need not be closed.
    """
    step = np.ptp(heights) / _SECTION_BINS + 1e-12
    sections = np.cumsum(np.bincount(((heights - heights.min()) / step).astype(int), plan_areas)[::-1])[::-1]
    sections *= np.sign(sections[_SECTION_BINS // 2 :].sum())  # The faces may all be inside out.
    widest, found, least = 0.0, 0, _LEAST_SECTION * sections.max()
    for index, section in enumerate(sections[:-_LOOK_AHEAD].tolist()):
        widest = max(widest, section)
        settled = sections[index : index + _LOOK_AHEAD + 1].min() >= _STILL_NARROWING * section or section <= 0
        if widest > least and section < _NARROWING * widest and settled and found < _MOST_LEVELS:
            yield float(heights.min() + index * step)
            widest, found = 0.0, found + 1
