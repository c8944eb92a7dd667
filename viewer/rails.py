"""Finds where a handle goes with its gene, by growing the creature at several values. It runs in workers."""

from collections.abc import Mapping

import numpy as np

from beastwright.core.genetics.genome import Genome
from beastwright.rig.figure import build_figure
from beastwright.rig.stance import resting_pose
from beastwright.viewer.handles import Pull, Rail, Spot, held_point
from beastwright.viewer.landmarks import find_landmarks
from beastwright.viewer.model import Landmark
from beastwright.viewer.steady import alignment


def trace(genomes: Mapping[float, Genome], start: float, spot: Spot, pull: Pull) -> Rail:
    """`genomes` holds the creature at rising values of the gene, of which `start` is one."""
    shapes, stops = {value: _landmarks(genome) for value, genome in genomes.items()}, {}
    for value, landmarks in shapes.items():
        if mark := spot.landmark(landmarks):
            scale, offset = alignment(landmarks, shapes[start])
            stops[value] = held_point(mark, pull) * scale + offset
    return Rail(np.array(list(stops)), np.array(list(stops.values())), start, shapes[start])


def _landmarks(genome: Genome) -> tuple[Landmark, ...]:
    figure = build_figure(genome, "proxy", draft=True)
    world = figure.skeleton.world(resting_pose(figure.body, figure.skeleton))
    return find_landmarks(figure, world, np.zeros(3), 1.0)
