"""Many footprints at once, and which of them are near each other."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.stage.roads import flat
from beastwright.core.vectors import Floats, Ints, Places
from beastwright.rig.stage.herd_members import DISCS, Footprint


class Discs(NamedTuple):
    places: Places
    radii: Floats

    def plus(self, *others: "Discs") -> "Discs":
        return Discs(*map(np.concatenate, zip(self, *others, strict=True)))


NOTHING = Discs(np.zeros(0, complex), np.zeros(0))


class Bodies:
    def __init__(self, footprints: list[Footprint]) -> None:
        self.footprints = footprints
        self.offsets = np.array([each.offsets for each in footprints]).reshape(-1, DISCS)
        self.radii = np.array([each.radius for each in footprints])
        self.lengths = np.array([each.length for each in footprints])

    def first(self, count: int) -> "Bodies":
        return Bodies(self.footprints[:count])

    def discs(self, places: Places, yaws: Floats) -> Discs:
        centres = places[:, None] + self.offsets * np.exp(1j * yaws)[:, None]
        return Discs(centres.ravel(), np.repeat(self.radii, DISCS))


class Pairs(NamedTuple):
    bodies: Ints
    """This is the body that each pair belongs to."""
    towards: Places
    """This is the offset from one of that body's discs to the other disc."""
    gaps: Floats
    others: Ints


def pairs_within(own: Discs, others: Discs, reach: Floats | float) -> Pairs:
    """Return the pairs whose gap is under `reach`, which may differ for each body. `own` are the discs of bodies."""
    reaches = np.repeat(np.broadcast_to(reach, len(own.radii) // DISCS), DISCS)
    furthest = float((own.radii + reaches).max(initial=0) + others.radii.max(initial=0))
    found = KDTree(flat(own.places)).sparse_distance_matrix(
        KDTree(flat(others.places)), furthest, output_type="ndarray"
    )
    gaps = found["v"] - own.radii[found["i"]] - others.radii[found["j"]]
    near = gaps < reaches[found["i"]]
    mine, theirs = found["i"][near], found["j"][near]
    return Pairs(mine // DISCS, others.places[theirs] - own.places[mine], gaps[near], theirs)


def neighbours(own: Discs, obstacles: Discs, reach: Floats | float) -> Pairs:
    """Find pairs among the bodies themselves, and between them and the obstacles."""
    pairs = pairs_within(own, own.plus(obstacles), reach)
    foreign = pairs.others // DISCS != pairs.bodies
    return Pairs._make(column[foreign] for column in pairs)
