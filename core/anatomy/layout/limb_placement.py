"""Repositions limbs so that they do not intersect the floor, the body or each other."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.floor import sinking_depth
from beastwright.core.anatomy.geometry.curves import FLOOR_GAP
from beastwright.core.anatomy.layout.limb_clearance import ClearanceSolver, Occupancy
from beastwright.core.anatomy.sockets import Candidate, Growth

_STRIDES = [math.sqrt(prime) % 1 for prime in (2, 3, 5, 7, 11, 13)]  # Irrational steps spread the attempts evenly.
_MAY_LIE = (ChainType.TAIL, ChainType.TENTACLE, ChainType.APPENDAGE)  # These find the floor for themselves.
_FURTHER_ATTEMPTS, _NEARBY = 60, 0.3  # They stray from the best by up to this fraction of each adjustment's range.


class _Fit(NamedTuple):
    depth: float
    adjustments: Sequence[float]
    sides: list[tuple[Growth, Occupancy]]


def place_limbs(
    placed: Sequence[Sequence[Chain]], sides: Sequence[Sequence[Candidate]], thorough: bool = False
) -> list[list[Growth]]:
    """Give each part the first adjustment that is clear, or else the one that intersects least.

    The arguments and the result have an entry for each side. The two limbs of an asymmetric pair always get the same
    adjustment. A `thorough` search goes on round the best one, for as long as that passes through other flesh.
    """
    solvers, fitted = [ClearanceSolver(chains) for chains in placed], []
    for pair in zip(*sides, strict=True):
        best = _least_intersecting(pair, solvers)
        for attempt in range(1, _FURTHER_ATTEMPTS if thorough and _passes_through(best, solvers) else 0):
            if better := _tried(pair, solvers, _nearby(pair[0], best.adjustments, attempt), best.depth):
                best = better
                if not _passes_through(best, solvers):
                    break
        for solver, (_, occupancy) in zip(solvers, best.sides, strict=True):
            solver.occupy(occupancy)
        fitted.append([grown for grown, _ in best.sides])
    return [[grown[side] for grown in fitted] for side in range(len(sides))]


def _least_intersecting(pair: Sequence[Candidate], solvers: Sequence[ClearanceSolver]) -> _Fit:
    best, first = _Fit(math.inf, (), []), pair[0]
    for attempt in range(first.attempts + len(first.last_resorts)):
        if attempt == first.attempts and all(sinking_depth(own.chains) <= FLOOR_GAP for own, _ in best.sides):
            break
        best = _tried(pair, solvers, _adjustments(first, attempt), best.depth) or best
        if best.depth <= 0:
            break
    return best


def _passes_through(fit: _Fit, solvers: Sequence[ClearanceSolver]) -> bool:
    return fit.depth > 0 and any(solver.crosses(own) for solver, (_, own) in zip(solvers, fit.sides, strict=True))


def _tried(
    pair: Sequence[Candidate], solvers: Sequence[ClearanceSolver], adjustments: Sequence[float], limit: float
) -> _Fit | None:
    """Grow a part on each side, if the depth of its intersections is then less than `limit`."""
    total, sides = 0.0, []
    for candidate, solver in zip(pair, solvers, strict=True):
        grown = candidate.grow(*adjustments) if any(adjustments) else candidate.natural
        lying = candidate.crowded > 0 and grown.chains[0].role in _MAY_LIE
        occupancy, depth = solver.evaluate(grown.chains, candidate.crowded, lying, limit - total)
        total += depth
        if occupancy is None or total >= limit:
            return None
        sides.append((grown, occupancy))
    return _Fit(total, adjustments, sides)


def _adjustments(candidate: Candidate, attempt: int) -> Sequence[float]:
    """They are larger on later attempts."""
    if attempt >= candidate.attempts:
        return candidate.last_resorts[attempt - candidate.attempts]
    boldness = min(0.12 + 1.3 * attempt / candidate.attempts, 1) if attempt else 0.0
    spans = zip(candidate.adjustments, _STRIDES, strict=False)
    return [(low + (high - low) * (attempt * stride % 1)) * boldness for (low, high), stride in spans]


def _nearby(candidate: Candidate, adjustments: Sequence[float], attempt: int) -> Sequence[float]:
    spans = zip(adjustments, candidate.adjustments, _STRIDES, strict=False)
    return [
        min(max(value + _NEARBY * (high - low) * (2 * (attempt * stride % 1) - 1), low), high)
        for value, (low, high), stride in spans
    ]
