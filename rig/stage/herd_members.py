"""The individuals of a herd, and the ground that each one covers."""

import json
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beastwright.core.anatomy.dials.expression import size_factor, true_size
from beastwright.core.genetics.breeding.defaults import STEPS
from beastwright.core.genetics.breeding.mutation import mutate
from beastwright.core.genetics.editing import clamp
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.ranges import Ranges
from beastwright.core.genetics.schema import GENES
from beastwright.core.stage.stage import LIMITS, Herd
from beastwright.core.vectors import Floats, places_of
from beastwright.rig.motion.clip_catalogue import WALK
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.rigged_body import build_rigged_body

MOST_BODIES = 24
"""A larger herd uses each body again, with other timing."""
DISCS = 4
_KINSHIP = STEPS["subtle"]._replace(structural_rate=0)  # no count or style changes, so they stay one species
_WHOLE_RANGES = Ranges({key: g.limits for key, g in GENES.items() if not g.whole and g.usual[0] < g.usual[1]})
_SIZE_SPREAD, _YOUNG, _YOUNG_SIZE = 0.16, 0.4, 0.62  # at full variety
_SWAY = 0.05  # room for it to move in, against its length

Genes = str
"""A genome as JSON, which can be a key."""


class Footprint(NamedTuple):
    """Discs in a row that cover it as seen from above. The row runs the way that it travels."""

    offsets: Floats
    """The discs' centres (`DISCS`,) lie this far ahead of the middle."""
    radius: float
    middle: float
    """The middle lies this far ahead of the root."""
    speed: float
    """This is the speed of the creature's usual walk."""

    @property
    def length(self) -> float:
        return 2 * (float(self.offsets[-1]) + self.radius)


def genome_of(genes: Genes) -> Genome:
    return Genome.from_genes(json.loads(genes))


def sized(genome: Genome, size: float) -> Genes:
    """The size is in metres, as the creature is built with its dials."""
    return json.dumps(genome.genes() | {"size": clamp(GENES["size"], size / size_factor(genome.root))})


def members(herd: Herd) -> list[Genes]:
    """The leader is the creature itself. Adding to a herd changes none of those that it had."""
    leader = sized(herd.creature.genome, herd.size)
    bodies = [leader, *(_kin(leader, herd.variety, herd.seed, n) for n in range(1, min(herd.count, MOST_BODIES)))]
    return [bodies[number % MOST_BODIES] for number in range(herd.count)]


@lru_cache(maxsize=256)
def _kin(leader: Genes, variety: float, seed: int, number: int) -> Genes:
    rng, root = np.random.default_rng([seed, number]), genome_of(leader).root
    young = rng.random() < _YOUNG * variety
    size = true_size(root) * math.exp(_SIZE_SPREAD * variety * (rng.normal() - 0.5)) * (_YOUNG_SIZE if young else 1)
    root = mutate(root, variety, _WHOLE_RANGES, rng, _KINSHIP)
    return sized(Genome(root, genome_of(leader).joint_offsets), round(float(np.clip(size, *LIMITS["herd.size"])), 3))


@lru_cache(maxsize=32)
def clip_generator_of(genes: Genes) -> ClipGenerator:
    return build_rigged_body(genome_of(genes)).clip_generator


@lru_cache(maxsize=1024)
def footprint_of(genes: Genes) -> Footprint:
    clip_generator = clip_generator_of(genes)
    metrics, spheres = clip_generator.metrics, clip_generator.metrics.spheres
    places = places_of(spheres.posed(clip_generator.rig.world_pose(metrics.neutral_values))) / places_of(metrics.way)
    sideways, ahead = places.imag, places.real
    rear, front = float((ahead - spheres.radii).min()), float((ahead + spheres.radii).max())
    sway = _SWAY * (front - rear) * (2 if metrics.slithers or metrics.swims else 1)
    radius = max(float((np.abs(sideways) + spheres.radii).max()) + sway, 0.6 * (front - rear) / DISCS)
    offsets = np.linspace(-1, 1, DISCS) * max((front - rear) / 2 - 0.6 * radius, 0)
    return Footprint(offsets, radius, (front + rear) / 2, metrics.speed(clip_generator.usual_froude(WALK)))
