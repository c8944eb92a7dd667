"""Keeps a table of vertices in under half the memory, for models that are drawn but never edited."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

_LEVELS = 2**16 - 2  # One more is needed where a column's lowest value is rounded down.


@dataclass(frozen=True, eq=False)
class QuantisedRows:
    """A column that varies takes 16 bits a row. Its step is a power of two, so whole numbers stay exact."""

    levels: NDArray[np.uint16]
    """It has a row for each column that varies."""
    steps: NDArray[np.float32]
    """This matrix has each of those columns' step, in that column."""
    lowest: NDArray[np.float32]
    """It has every column's value at level 0."""

    @classmethod
    def of(cls, rows: NDArray[np.float32]) -> Self:
        columns = np.ascontiguousarray(rows.T)
        lowest, highest = columns.min(axis=1), columns.max(axis=1)
        varying = np.flatnonzero(highest > lowest)
        steps = np.exp2(np.ceil(np.log2((highest - lowest)[varying] / np.float64(_LEVELS))))
        firsts = np.floor(lowest[varying] / steps)
        lowest[varying] = firsts * steps
        levels = np.rint(columns[varying] / steps[:, None]) - firsts[:, None]
        placed = steps[:, None] * np.eye(len(columns))[varying]
        return cls(levels.astype(np.uint16), placed.astype(np.float32), lowest)

    @property
    def nbytes(self) -> int:
        return self.levels.nbytes

    def expanded(self) -> NDArray[np.float32]:
        rows = self.levels.T.astype(np.float32) @ self.steps
        rows += self.lowest
        return rows


Rows = NDArray[np.float32] | QuantisedRows


def as_floats(rows: Rows) -> NDArray[np.float32]:
    return rows.expanded() if isinstance(rows, QuantisedRows) else rows
