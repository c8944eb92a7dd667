"""A bound is the values that a brief allows one gene."""

from numpy.random import Generator

from beastwright.core.genes.builders import Span
from beastwright.core.genes.gene import Gene, Value

Bound = Span | frozenset[int]
"""A choice has a set of values."""

_NEAR_END = 0.6  # A value is moved into this fraction of its bounds, at the end that it was beyond.
_WIDEST_RATIO = 1.6  # Wider bounds on a size count as this wide.


def bound_of(gene: Gene, entry: Value | list[Value]) -> Bound:
    """An entry is one value, a minimum and a maximum, or a list of choices."""
    values = entry if isinstance(entry, list) else [entry]
    if gene.choices:
        return frozenset(int(gene.checked(each, gene.key)) for each in values)
    return clamped(gene, float(values[0])), clamped(gene, float(values[-1]))


def is_inside(value: float, bound: Bound) -> bool:
    return value in bound if isinstance(bound, frozenset) else bound[0] <= value <= bound[1]


def clamped(gene: Gene, value: float) -> float:
    return min(max(round(value, 3), gene.limits[0]), gene.limits[1])


def moved_inside(gene: Gene, value: float, shown: float, bound: Bound, gain: float, rng: Generator) -> float:
    """Return a value that should show within the bound, given what the present one shows as.

    The change is multiplied by `gain`, to make up for a dial that resists it.
    """
    if isinstance(bound, frozenset):
        return value if value in bound else sorted(bound)[rng.integers(len(bound))]
    low, high = bound
    if gene.whole:
        return value if low <= value <= high else int(rng.integers(int(low), int(high) + 1))
    if low == high:
        return low
    step = rng.uniform(0.1, 1) * _NEAR_END
    if gene.by_ratio:
        factor = min(high / low, _WIDEST_RATIO) ** step
        return clamped(gene, value * ((low * factor if shown < low else high / factor) / shown) ** gain)
    target = low + (high - low) * step if shown < low else high - (high - low) * step
    return clamped(gene, value + gain * (target - shown))
