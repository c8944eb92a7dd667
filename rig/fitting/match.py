"""The result of a fit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.anatomy.census import census
from beastwright.core.animation import Animation, Pose
from beastwright.core.creature import Creature
from beastwright.core.genetics.genome import Genome
from beastwright.core.vectors import Floats

SCULPT_POSE = "Sculpt"
"""A fitted creature has a pose of this name, in which it lies on the mesh."""
STEPS = 5
"""A search gives this many matches."""


class Match(NamedTuple):
    """A match is the best result so far."""

    genome: Genome
    pose: Pose
    """In it the creature has the shape of the upright mesh, and stands where it does in the bind pose."""
    archetype: str
    overlap: float
    reference: NDArray[np.bool_]
    body: NDArray[np.bool_]
    """These are the silhouettes (3, side, side) of the mesh and the posed skin, with their rows running up."""
    bones: Floats
    """These are the ends (3, bones, 2, 2) of the main bones in each silhouette, in its pixels."""

    def __str__(self) -> str:
        counts = census(self.genome.root)
        limbs = [f"{counts[part]} {part}s" for part in ("head", "leg", "arm", "wing", "tentacle") if counts[part] > 1]
        return ", ".join([f"{self.overlap:.0%} overlap", f"from the {self.archetype}", *limbs])

    def creature(self, name: str) -> Creature:
        return Creature(name, self.genome, animation=Animation(poses={SCULPT_POSE: self.pose}))
