"""Builds a `Body` from a genome, from the torsos outward."""

import math
from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType, Locomotion
from beastwright.core.anatomy.dials.expression import expressed, true_size
from beastwright.core.anatomy.geometry.curves import FLOOR_GAP
from beastwright.core.anatomy.geometry.sdf import SdfShapes
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.anatomy.geometry.transform import Transform, translation
from beastwright.core.anatomy.layout.assembly import assemble
from beastwright.core.anatomy.layout.plan_adjustments import adapted, floats, is_fish
from beastwright.core.anatomy.layout.torsos import balanced_torsos
from beastwright.core.anatomy.moved_joints import with_moved_joints
from beastwright.core.anatomy.parts.coat import coat_of
from beastwright.core.anatomy.parts.colour import own_colours
from beastwright.core.anatomy.parts.motion import motion_style_of
from beastwright.core.anatomy.realism import hide_of, proportioned
from beastwright.core.genes.part import Part
from beastwright.core.genetics.genome import Genome, labelled
from beastwright.core.vectors import FORWARD, UP

_USUAL_GIRTH = 0.19  # A pattern's size is the geometric mean of this and the girth.
_HOVER = 0.08  # A creature that floats is bound this fraction of its size above the floor.
_OFF_MIDLINE = 1e-4


def build_body(genome: Genome) -> Body:
    """Build the body in torso lengths, and scale it to metres."""
    torsos = balanced_torsos(adapted(proportioned(expressed(labelled(genome.root)))))
    root, frame = torsos.root, torsos.frame
    chains, alike = assemble(torsos)
    locomotion = _locomotion(root, frame, chains)
    lift = 0.0
    if locomotion is Locomotion.DRIFT:
        lowest = min(_lowest(chain) for chain in chains)
        chains, lift = [chain.moved(translation(-lowest * UP)) for chain in chains], _HOVER * root["size"]
    scale = root["size"] / _longest_side(chains)
    sizing = Transform(offset=UP * lift - FORWARD * chains[0].joints[0, 2] * scale, scale=scale)
    body = Body(
        tuple(chain.moved(sizing) for chain in chains),
        coat_of(root.one("coat"), math.sqrt(frame.girth * _USUAL_GIRTH) * scale),
        motion_style_of(root.one("motion"), any(chain.role is ChainType.TAIL for chain in chains)),
        alike and all(_is_symmetric(chain) for chain in chains if not chain.side),
        locomotion,
        frame.upright,
        own_colours(root),
        hide_of(root),
    )
    offsets = {name: np.array(offset) * true_size(genome.root) for name, offset in genome.joint_offsets}
    return with_moved_joints(body, offsets) if offsets else body


def _locomotion(root: Part, frame: TorsoFrame, chains: Sequence[Chain]) -> Locomotion:
    if any(chain.role is ChainType.LEG for chain in chains):
        return Locomotion.WALK
    if floats(root):
        return Locomotion.DRIFT
    if is_fish(root):
        return Locomotion.SWIM
    lying = [chain for chain in chains if chain.role is ChainType.TENTACLE and chain.bounds()[0][1] < 0.1 * FLOOR_GAP]
    return Locomotion.CRAWL if frame.upright or len(lying) > 2 else Locomotion.SLITHER


def _is_symmetric(chain: Chain) -> bool:
    """Return whether a chain with no twin is its own mirror image."""
    if chain.role is ChainType.WING or abs(chain.profile.side_axis[0]) < 1 - _OFF_MIDLINE:
        return False
    masses = sorted(float(mass.centre[0]) for mass in chain.masses)
    lopsided = [left + right for left, right in zip(masses, reversed(masses), strict=True)]
    return all(abs(x) < _OFF_MIDLINE for x in (*chain.profile.points[:, 0].tolist(), *lopsided))


def _lowest(chain: Chain) -> float:
    if chain.role is ChainType.LOBE:  # It is much wider than the gaps between its points, so its spheres are too large.
        return float(SdfShapes.of(chain.profile).bounds[0][1])
    return float(chain.bounds()[0][1])


def _longest_side(chains: list[Chain]) -> float:
    boxes = [SdfShapes.of(chain.profile, chain.masses).bounds for chain in chains if not chain.side]
    middle = [chain.balls[:, :3] for chain in chains if not chain.side]
    limbs = np.concatenate([np.zeros((0, 4)), *(chain.balls for chain in chains if chain.side)])
    centres, reach = limbs[:, :3], 0.7 * limbs[:, 3:]
    corners = np.concatenate([np.reshape(boxes, (-1, 3)), *middle, centres - reach, centres + reach])
    (left, _, rear), (right, top, front) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return float(max(right - left, top, front - rear))
