"""Computes the statistics of a pool that the Insight window charts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from beastwright.core.colour import linear_rgb, to_srgb
from beastwright.core.genetics.analysis.feature_vector import CHARTED, WEIGHTS, coat_colours
from beastwright.core.pool import history
from beastwright.core.pool.catalog import Entry
from beastwright.core.pool.pool import Pool
from beastwright.core.vectors import Floats, length

MOST_POINTS, _MOST_GENERATIONS, _MOST_EACH = 2000, 400, 50


class PoolStats(NamedTuple):
    numbers: list[int]
    """They are the numbers of the generations that are charted."""
    drift: Floats
    """(generations, chief aspects): their means, against the first generation's, in plain differences."""
    diversity: Floats
    """How far each generation's members are from its middle, on average."""
    total: int
    entries: list[Entry]
    """A sample of the pool, with all of the generation on show."""
    features: Floats
    places: Floats
    """(n, 2) on the map, which keeps as much of their differences as two axes can."""
    axes: Floats
    """(2, aspects): what each axis of the map is made of."""
    colours: Floats
    """The coat colours (n, 3) are in sRGB."""
    correlations: Floats
    """They are between the chief descriptors, and 0 for one that never varies."""


def compute_stats(pool: Pool, shown: int | None) -> Iterator[PoolStats | None]:
    """Yields None whenever it may be cancelled, and then the result. An empty pool has no result."""
    rows = history.family(pool).rows
    if not rows:
        return
    means, diversity, charted = [], [], [rows[i] for i in _spaced(len(rows), _MOST_GENERATIONS)]
    for row in charted:
        looks = pool.documents.features([entry.id for entry in row.members[:_MOST_EACH]]) * WEIGHTS
        means.append(looks.mean(axis=0))
        diversity.append(length(looks - means[-1]).mean())
        yield None
    everyone = [entry for row in rows for entry in row.members]
    current = pool.generation(shown).members[: MOST_POINTS // 4] if shown else ()
    entries = list(dict.fromkeys([*(everyone[i] for i in _spaced(len(everyone), MOST_POINTS)), *current]))
    features = pool.documents.features([entry.id for entry in entries])
    centred = (features - features.mean(axis=0)) * WEIGHTS.astype(float)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1].T
    axes *= np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
    spreads = centred[:, :CHARTED].std(axis=0)
    standard = centred[:, :CHARTED] / np.where(spreads > 1e-4, spreads, np.inf)
    yield PoolStats(
        [row.number for row in charted],
        (np.array(means) - means[0])[:, :CHARTED],
        np.array(diversity),
        len(everyone),
        entries,
        features,
        centred @ axes.T,
        axes,
        to_srgb(linear_rgb(coat_colours(features))),
        standard.T @ standard / len(entries),
    )


def _spaced(count: int, most: int) -> list[int]:
    return [round(at) for at in np.linspace(0, count - 1, min(count, most)).tolist()]
