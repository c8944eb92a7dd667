"""Finds the chains that form one tube with the spine, from tail to neck."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.skin.cage.sweeps import Sweep, continued, nodes_of
from beastwright.core.vectors import Floats, Ints, dot, length, unit

TORSO_SIDES, FEWEST_SIDES = 24, 8
_CROWDED_SIDES, _MIDDLING_SIDES = 32, 16
_CROWD = 4  # A torso with more limbs than this at one bone has more sides. A neck counts twice.
_TORSOS = (ChainType.SPINE, ChainType.TORSO)
_CONTINUING = (ChainType.TORSO, ChainType.NECK, ChainType.TAIL)
_SHARPEST = -0.2  # A chain that leaves a torso's end at a lower cosine grows from a hole, as limbs do.


def wanted_sides(girth: float, radii: Floats) -> Floats:
    """A thinner tube has fewer sides, and smaller faces."""
    return np.asarray(TORSO_SIDES * np.sqrt(radii / girth))


def girth_of(body: Body) -> float:
    return float(body.chains[0].profile.radii.prod(axis=1).max() ** 0.5)


def axis_of(body: Body, children: Mapping[int, Sequence[int]]) -> tuple[list[int], Sweep, Ints]:
    """Return the chains from rear to front, their centre line, and the number of sides at each of its samples."""
    rear, front = (_continuing(body, children, 0, end) for end in (0, -1))
    nodes = nodes_of(body, 0)
    for owners in (rear, front):
        nodes = nodes[::-1]
        for owner in owners:
            nodes = continued(nodes, nodes_of(body, owner))
    line, sweep = [*rear[::-1], 0, *front], Sweep(nodes)
    carried = [(owner, body.chains[child]) for owner in line for child in children[owner] if child not in line]
    crowds = Counter[tuple[int, int]]()
    for owner, limb in carried:
        if body.chains[owner].role in _TORSOS:
            copies = 2 if body.symmetric and limb.side else 1
            crowds[owner, limb.parent_segment] += copies * (2 if limb.role is ChainType.NECK else 1)
    most = _CROWDED_SIDES if max(crowds.values(), default=0) > _CROWD else TORSO_SIDES
    torsos = np.flatnonzero(np.array([chain.role in _TORSOS for chain in body.chains])[sweep.owners])
    wanted = wanted_sides(girth_of(body), sweep.radii) * most / TORSO_SIDES
    wanted[torsos[0] : torsos[-1] + 1] = most
    wanted = np.minimum(np.maximum.accumulate(wanted), np.maximum.accumulate(wanted[::-1])[::-1])
    carrying = np.zeros(len(body.chains), bool)
    carrying[[owner for owner, _ in carried]] = True
    middling = np.where((wanted > 11.5) | carrying[sweep.owners], _MIDDLING_SIDES, FEWEST_SIDES)
    return line, sweep, np.where(wanted > 0.78 * most, most, middling)


def _continuing(body: Body, children: Mapping[int, Sequence[int]], owner: int, end: int) -> list[int]:
    """Return the torsos, neck or tail that go on from the first (0) or last (-1) end of a torso, in a single line."""
    torso = body.chains[owner]
    found = [child for child in children[owner] if torso.role in _TORSOS and _starts_at(body.chains[child], torso, end)]
    if len(found) != 1:
        return []
    chain, points = body.chains[found[0]], torso.profile.points
    line = chain.profile.points - points[end]
    leaving = line[min(int((length(line) < torso.profile.radii[end].min()).sum()), len(line) - 1)]
    if chain.side or not chain.blend or dot(unit(leaving), unit(points[end] - points[-2 if end else 1])) < _SHARPEST:
        return []
    return [found[0], *_continuing(body, children, found[0], -1)]


def _starts_at(chain: Chain, torso: Chain, end: int) -> bool:
    if chain.role not in _CONTINUING:
        return False
    near, far = length(torso.profile.points[[end, -1 - end]] - chain.profile.points[0])
    return bool(near < min(far, torso.profile.radii[end].max()))
