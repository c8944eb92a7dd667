"""Finds the path of a handle as its gene changes, by building the creature at several values. It runs in workers."""

from collections.abc import Mapping

import numpy as np

from beastwright.core.genetics.genome import Genome
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.viewer.scene.landmarks import posed_landmarks
from beastwright.viewer.scene.model import Landmark
from beastwright.viewer.tools.align_models import alignment
from beastwright.viewer.tools.design_handles import HandlePath, PartRef, point_along


def trace(genomes: Mapping[float, Genome], start: float, part_ref: PartRef, along: float) -> HandlePath:
    """Traces the point `along` a part. `genomes` holds the creature at rising values of a gene, including `start`."""
    shapes, stops = {value: _landmarks(genome) for value, genome in genomes.items()}, {}
    for value, landmarks in shapes.items():
        if mark := part_ref.landmark(landmarks):
            scale, offset = alignment(landmarks, shapes[start])
            stops[value] = point_along(mark, along) * scale + offset
    return HandlePath(np.array(list(stops)), np.array(list(stops.values())), start, shapes[start])


def _landmarks(genome: Genome) -> tuple[Landmark, ...]:
    rigged = build_rigged_body(genome)
    return posed_landmarks(rigged.body, rigged.skeleton, rigged.display_pose)
