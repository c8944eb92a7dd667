"""Stores the weights that an artist has painted, by joint name. `retargeting` keeps the names up to date.

`numbers` are those that the vertices are stored by, where they are not simply in order. Several may share one.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.mesh_asset.serialisation import pack, unpack
from beastwright.core.mesh_asset.stored_values import indices, influences, reporting_damage, texts
from beastwright.core.vectors import Ints
from beastwright.rig.skin_weights import Weights, normalise


def touched(automatic: Weights, weights: Weights) -> NDArray[np.bool_]:
    differ = (weights.joints != automatic.joints) | (np.abs(weights.values - automatic.values) > 1e-5)
    return np.asarray(differ.any(axis=1))


def pack_paint(
    automatic: Weights, weights: Weights, names: Sequence[str], before: bytes = b"", numbers: Ints | None = None
) -> bytes:
    """The touch-ups in `before` whose joint or vertex is gone are kept, unless they have been painted over."""
    numbers, rows = _or_in_order(numbers, automatic), np.flatnonzero(touched(automatic, weights))
    vertices, firsts = np.unique(numbers[rows], return_index=True)
    joints, values = weights.joints[rows[firsts]], weights.values[rows[firsts]]
    if before:
        facts, old = _unpacked(before)
        gone = ~np.isin(facts["joints"], names)[old["joints"]].all(axis=1) | ~np.isin(old["vertices"], numbers)
        kept = gone & ~np.isin(old["vertices"], vertices)
        if kept.any():
            index = {name: number for number, name in enumerate(dict.fromkeys([*names, *facts["joints"]]))}
            renumbered = np.array([index[name] for name in facts["joints"]])[old["joints"][kept]]
            names, vertices = list(index), np.r_[vertices, old["vertices"][kept]]
            joints, values = np.vstack([joints, renumbered]), np.vstack([values, old["amounts"][kept]])
    arrays = {"vertices": vertices.astype("<u4"), "joints": joints.astype("<u2"), "amounts": values.astype("<f4")}
    return pack({"joints": names}, arrays) if len(vertices) else b""


def painted(automatic: Weights, paint: bytes, names: Sequence[str], numbers: Ints | None = None) -> Weights:
    """A vertex that was painted with a joint that is gone is automatic again."""
    joints, values = automatic.joints.copy(), automatic.values.copy()
    if paint:
        (facts, arrays), index = _unpacked(paint), {name: number for number, name in enumerate(names)}
        renumbered = np.array([index.get(name, -1) for name in facts["joints"]])[arrays["joints"]]
        whole = (renumbered >= 0).all(axis=1)
        kept, stored = normalise(renumbered[whole], arrays["amounts"][whole].astype(float)), arrays["vertices"][whole]
        numbers, order = _or_in_order(numbers, automatic), stored.argsort()
        vertices = np.flatnonzero(np.isin(numbers, stored))
        rows = order[stored.searchsorted(numbers[vertices], sorter=order)]
        joints[vertices], values[vertices] = kept.joints[rows], kept.values[rows]
    return Weights(joints, values)


def paint_within(paint: bytes, count: int) -> bytes:
    """Keep only the touch-ups whose vertices have numbers below `count`."""
    if not paint:
        return paint
    facts, arrays = _unpacked(paint)
    if (kept := arrays["vertices"] < count).all():
        return paint
    return pack(facts, {key: array[kept] for key, array in arrays.items()}) if kept.any() else b""


def _unpacked(paint: bytes) -> tuple[Any, dict[str, NDArray[Any]]]:
    facts, arrays = unpack(paint)
    with reporting_damage():
        count = len(indices(arrays["vertices"], 2**32, None))
        influences(arrays, len(texts(facts["joints"])), count)
    return facts, {name: arrays[name] for name in ("vertices", "joints", "amounts")}


def _or_in_order(numbers: Ints | None, weights: Weights) -> Ints:
    return np.arange(len(weights.joints)) if numbers is None else numbers
