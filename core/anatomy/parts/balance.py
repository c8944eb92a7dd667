"""Keeps the centre of mass over the feet, or over the belly of a legless creature."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from beastwright.core.anatomy.body import Chain, ChainType
from beastwright.core.anatomy.geometry.curves import spread
from beastwright.core.anatomy.geometry.torso_frame import TorsoFrame
from beastwright.core.anatomy.parts.leg import LegSlot
from beastwright.core.anatomy.parts.leg_shapes import grow_leg, natural_foothold
from beastwright.core.genes.part import Part
from beastwright.core.vectors import Floats

_EASY_REACH = 0.25  # A hip moves once its foot is further away than this fraction of the hip's height.
_UPRIGHT_REACH = 0.25  # This is added for an upright torso, where moving the hip would leave the rump unsupported.
_FURTHEST_HIP = 0.3
_BELOW_SHOULDERS = 0.6  # Several heads draw a lone pair of hips no further up the spine, or they would meet the arms.
_REARED = 1.15
_MARGIN = 0.12  # The first and last feet stand at least this far from the centre of mass.


def place_feet(legs: Sequence[Part], trunk: TorsoFrame, carried: Sequence[Chain]) -> list[tuple[LegSlot, float]]:
    """Return a slot and a foot position for each row, rear first. `carried` has the midline and left chains."""
    if not legs:
        return []
    behind_arms = trunk.carried == 1 and any(chain.role is ChainType.ARM for chain in carried)
    if trunk.upright:
        slots = _slots(trunk.leg_places, trunk, False)
        return [(slot, natural_foothold(leg, slot, trunk)) for leg, slot in zip(legs, slots, strict=True)]
    heads = sum(2 if chain.side else 1 for chain in carried if chain.role is ChainType.HEAD)
    highest = _BELOW_SHOULDERS if behind_arms and len(legs) == 1 and heads > 1 else trunk.carried
    load = _load(carried)
    weight = load[1] / load[0]
    for _ in range(2 if len(legs) == 1 else 0):  # The weight of a single pair shifts the centre of mass.
        (slot,) = _slots(_places(trunk, weight, highest), trunk, behind_arms)
        volume, moment = load + _load([grow_leg(legs[0], "leg_L", slot, trunk, weight)])
        weight = moment / volume
    slots = _slots(_places(trunk, weight, highest), trunk, behind_arms)
    footholds = [natural_foothold(leg, slot, trunk) for leg, slot in zip(legs, slots, strict=True)]
    footholds[0], footholds[-1] = min(footholds[0], weight - _MARGIN), max(footholds[-1], weight + _MARGIN)
    return list(zip(slots, footholds if len(legs) > 1 else [weight], strict=True))


def rebalance(root: Part, trunk: TorsoFrame, carried: Sequence[Chain]) -> Part | None:
    """Return the genome with a more stable posture, or None if it is stable or cannot be improved.

    A front-heavy biped rears up, where its hips would otherwise slide to mid-belly. A legless body
    that would topple forward lowers its chest, and then draws its neck back.
    """
    if len(trunk.leg_places) > 1 or trunk.upright:
        return None
    torso, neck, (volume, moment) = root.one("torso"), root.one("neck"), _load(carried)
    posture, weight = torso["posture"], moment / volume
    if len(trunk.leg_places) == 1:
        excess = trunk.fraction_above(weight - _reach(trunk)) - _FURTHEST_HIP
        if excess > 0.02 and posture < _REARED:
            return root.with_parts(torso=(torso.with_values(posture=min(posture + 0.2 + 2 * excess, _REARED)),))
    elif trunk.fishness < 0.5:
        lying = trunk.table[trunk.table[:, 1] < trunk.table[:, 4], 2]
        if weight > lying.max(initial=-np.inf) - _MARGIN:
            if posture > 0:
                return root.with_parts(torso=(torso.with_values(posture=max(posture - 0.35, 0)),))
            if neck["pitch"] < _REARED:
                return root.with_parts(neck=(neck.with_values(pitch=1.45),))
    return None


def _reach(trunk: TorsoFrame) -> float:
    rear = trunk.station(float(trunk.leg_places[0]))
    return (_EASY_REACH + _UPRIGHT_REACH * math.sin(max(rear.pitch, 0))) * float(rear.centre[1])


def _load(chains: Sequence[Chain]) -> Floats:
    """Return the chains' volume and its moment about z = 0. A left chain also counts for the right one."""
    rows = [(volume * (2 if chain.side else 1), centre[2]) for chain in chains for volume, centre in [chain.weight()]]
    volumes, places = np.array(rows).T
    return np.array([volumes.sum(), volumes @ places])


def _places(trunk: TorsoFrame, weight: float, highest: float) -> Floats:
    """Return the legs' positions on the spine. The end pairs slide if the centre of mass is beyond their reach."""
    places = trunk.leg_places.copy()
    reach = _reach(trunk)
    if len(places) > 1:
        reach -= 2 * _MARGIN
    places[0] = min(places[0], trunk.fraction_above(weight + reach), _FURTHEST_HIP if len(places) == 1 else 1)
    places[-1] = max(places[-1], min(trunk.fraction_above(weight - reach), highest))
    return spread(places, min([1, *(b - a for a, b in pairwise(trunk.leg_places.tolist()))]), high=trunk.carried)


def _slots(places: Floats, trunk: TorsoFrame, behind_arms: bool) -> list[LegSlot]:
    along = places.tolist()
    gaps = [math.inf, *((b - a) * trunk.span for a, b in pairwise(along)), math.inf]
    return [LegSlot(i + 1, len(along), place, min(gaps[i : i + 2]), behind_arms) for i, place in enumerate(along)]
