"""Reads the values of a USD stage as arrays."""

from typing import Any

import numpy as np
from pxr import Usd

from beastwright.core.vectors import Floats, Ints

FIRST = Usd.TimeCode.EarliestTime()
"""An animated attribute is read at its first sample."""


def value(attribute: Any) -> Any:
    """Returns None for an attribute that is absent or has no value."""
    return attribute.Get(FIRST) if attribute else None


def integers(attribute: Any) -> Ints:
    return np.array(value(attribute) or (), int)


def vectors(attribute: Any) -> Floats:
    return np.array(value(attribute) or (), float).reshape(-1, 3)


def matrices(values: Any) -> Floats:
    """USD's matrices multiply rows, and ours (n, 4, 4) columns."""
    return np.array(values, float).reshape(-1, 4, 4).swapaxes(1, 2)


def inherited_target(prim: Any, relationship: str) -> Any:
    """Returns the prim that the nearest such relationship at or above `prim` names, or an invalid prim."""
    while prim:
        if (own := prim.GetRelationship(relationship)) and (targets := own.GetForwardedTargets()):
            return prim.GetStage().GetPrimAtPath(targets[0])
        prim = prim.GetParent()
    return Usd.Prim()
