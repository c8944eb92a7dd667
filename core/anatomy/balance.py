"""Stands the legs so that the weight is over the feet."""

import math
from collections.abc import Sequence

import numpy as np

from beastwright.core.anatomy.body import Chain
from beastwright.core.anatomy.leg import Seat, grow_leg, natural_foothold
from beastwright.core.anatomy.shaping import spread
from beastwright.core.anatomy.torso import Trunk
from beastwright.core.genetics.genome import Part
from beastwright.core.vectors import Floats

_EASY_REACH = 0.25  # how far a foot stands from under its hip, against the hip's height, before the hip moves
_UPRIGHT_REACH = 0.25  # further on an upright torso, where sliding the hip would leave the rump hanging
_MARGIN = 0.12  # the first and last feet stand at least this far either side of the weight


def stand(legs: Sequence[Part], trunk: Trunk, carried: Sequence[Chain]) -> list[Chain]:
    """The left legs, rear first, under the middle and left chains that they carry."""
    grown: list[Chain] = []
    for _ in range(3 if len(legs) == 1 else min(len(legs), 1)):  # a lone pair's own weight matters
        weight = _centre_of_weight([*carried, *grown])
        seats = _seats(_places(trunk, weight), trunk)
        holds = [natural_foothold(leg, seat, trunk) for leg, seat in zip(legs, seats, strict=True)]
        holds[0], holds[-1] = min(holds[0], weight - _MARGIN), max(holds[-1], weight + _MARGIN)
        if len(legs) == 1:
            holds = [weight]
        grown = [grow_leg(leg, seat, trunk, hold) for leg, seat, hold in zip(legs, seats, holds, strict=True)]
    return grown


def _centre_of_weight(chains: Sequence[Chain]) -> float:
    """Its z. A left chain counts for its twin too."""
    weights = [chain.weight() for chain in chains]
    volumes = [volume * (2 if chain.side else 1) for chain, (volume, _) in zip(chains, weights, strict=True)]
    return float(np.average([centre[2] for _, centre in weights], weights=volumes))


def _places(trunk: Trunk, weight: float) -> Floats:
    """The legs' places, with the end pairs slid along the spine if the weight is beyond their reach."""
    places = trunk.leg_places.copy()
    rear = trunk.station(float(places[0]))
    reach = (_EASY_REACH + _UPRIGHT_REACH * math.sin(max(rear.pitch, 0))) * float(rear.centre[1])
    if len(places) > 1:
        reach -= 2 * _MARGIN
    places[0] = min(places[0], trunk.share_over(weight + reach))
    places[-1] = max(places[-1], min(trunk.share_over(weight - reach), trunk.carried))
    return spread(places, 0.17 * trunk.carried, high=trunk.carried)


def _seats(places: Floats, trunk: Trunk) -> list[Seat]:
    gaps = np.diff(places, prepend=-np.inf, append=np.inf) * trunk.span
    rooms = np.minimum(gaps[1:], gaps[:-1])
    return [Seat(i + 1, len(places), float(places[i]), float(rooms[i])) for i in range(len(places))]
