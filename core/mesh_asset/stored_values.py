"""Checks the arrays of a stored mesh, which may have come in someone else's file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.errors import PoolError
from beastwright.core.vectors import Ints

_LARGEST = 1e18
_DAMAGE = LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError


@contextmanager
def reporting_damage(*others: type[Exception]) -> Iterator[None]:
    """Within it, a stored value that is missing, or of the wrong type or shape, raises one clear error."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *others)
    try:
        yield
    except damage as error:
        raise PoolError("A mesh in the pool is damaged. Remove it from its creature, and bind it again.") from error


def require(condition: object) -> None:
    if not condition:
        raise ValueError


def shaped(values: Any, *shape: int | None) -> NDArray[Any]:
    """Return an array of numbers. A length of None may be any."""
    array = np.asarray(values)
    require(array.dtype.kind in "fiu" and all(n in (None, has) for n, has in zip(shape, array.shape, strict=True)))
    return array


def finite(values: Any, *shape: int | None) -> NDArray[Any]:
    array = shaped(values, *shape)
    require(float(array.min(initial=0)) > -_LARGEST and float(array.max(initial=0)) < _LARGEST)
    return array


def indices(values: Any, below: int, *shape: int | None) -> Ints:
    array = shaped(values, *shape)
    require(array.dtype.kind != "f" and (not array.size or 0 <= array.min() <= array.max() < below))
    return array.astype(int)


def influences(arrays: Any, joints: int, vertices: int) -> tuple[Ints, NDArray[np.float64]]:
    """Return the joints (vertices, 4) that move each vertex, and their weights, of which one at least is over 0."""
    amounts = finite(arrays["amounts"], vertices, 4).astype(float)
    require((amounts.max(axis=1) > 0).all())
    return indices(arrays["joints"], joints, vertices, 4), amounts


def texts(values: Any) -> tuple[str, ...]:
    require(isinstance(values, list) and all(isinstance(each, str) for each in values))
    return tuple(values)
