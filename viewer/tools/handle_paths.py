"""Finds the path of a handle as its gene changes, by building the creature at several values. It runs in workers."""

from collections.abc import Mapping

import numpy as np

from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.genome import Genome
from beastwright.rig.display_pose import resting_pose
from beastwright.rig.skeleton import build_skeleton
from beastwright.viewer.scene.model import Landmark
from beastwright.viewer.tools.align_models import alignment
from beastwright.viewer.tools.design_handles import HandlePath, PartRef, point_along
from beastwright.viewer.tools.landmarks import posed_landmarks


def trace(genomes: Mapping[float, Genome], start: float, part_ref: PartRef, along: float) -> HandlePath:
    """Traces the point `along` a part. `genomes` holds the creature at rising values of a gene, including `start`."""
    shapes, stops = {value: _landmarks(genome) for value, genome in genomes.items()}, {}
    for value, landmarks in shapes.items():
        if mark := part_ref.landmark(landmarks):
            scale, offset = alignment(landmarks, shapes[start])
            stops[value] = point_along(mark, along) * scale + offset
    return HandlePath(np.array(list(stops)), np.array(list(stops.values())), start, shapes[start])


def _landmarks(genome: Genome) -> tuple[Landmark, ...]:
    body = build_body(genome)
    skeleton = build_skeleton(body)
    return posed_landmarks(body, skeleton, skeleton.world(resting_pose(body, skeleton)))
