"""Stores the weights that an artist has painted, by joint name. `retargeting` keeps the names up to date."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from beastwright.core.mesh_asset.serialisation import pack, unpack
from beastwright.rig.skin_weights import Weights, normalise


def touched(automatic: Weights, weights: Weights) -> NDArray[np.bool_]:
    differ = (weights.joints != automatic.joints) | (np.abs(weights.values - automatic.values) > 1e-5)
    return np.asarray(differ.any(axis=1))


def pack_paint(automatic: Weights, weights: Weights, names: Sequence[str], before: bytes = b"") -> bytes:
    """The touch-ups in `before` that name a joint which is gone are kept, unless they have been painted over."""
    vertices = np.flatnonzero(touched(automatic, weights))
    joints, values = weights.joints[vertices], weights.values[vertices]
    if before:
        facts, old = unpack(before)
        gone = ~np.isin(facts["joints"], names)
        kept = gone[old["joints"]].any(axis=1) & ~np.isin(old["vertices"], vertices)
        if kept.any():
            numbers = {name: number for number, name in enumerate(dict.fromkeys([*names, *facts["joints"]]))}
            renumbered = np.array([numbers[name] for name in facts["joints"]])[old["joints"][kept]]
            names, vertices = list(numbers), np.r_[vertices, old["vertices"][kept]]
            joints, values = np.vstack([joints, renumbered]), np.vstack([values, old["amounts"][kept]])
    arrays = {"vertices": vertices.astype("<u4"), "joints": joints.astype("<u2"), "amounts": values.astype("<f4")}
    return pack({"joints": names}, arrays) if len(vertices) else b""


def painted(automatic: Weights, paint: bytes, names: Sequence[str]) -> Weights:
    """A vertex that was painted with a joint that is gone is automatic again."""
    joints, values = automatic.joints.copy(), automatic.values.copy()
    if paint:
        (facts, arrays), numbers = unpack(paint), {name: number for number, name in enumerate(names)}
        renumbered = np.array([numbers.get(name, -1) for name in facts["joints"]])[arrays["joints"]]
        whole = (renumbered >= 0).all(axis=1)
        kept, vertices = normalise(renumbered[whole], arrays["amounts"][whole].astype(float)), arrays["vertices"][whole]
        joints[vertices], values[vertices] = kept.joints, kept.values
    return Weights(joints, values)
