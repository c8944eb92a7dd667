"""Shapes the morph targets that swell the ribs and lift the belly."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core import soa
from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.anatomy.facial_features import TORSO_MORPHS
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import CENTRE, OWNER, POSITION
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.vectors import LEFT, Floats, cross, fractions_along, length, smoothstep, unit

_SWELL = 0.085  # This is a fraction of the torso's radius.
_BACK, _BELLY = (
    0.6,
    0.15,
)  # They swell by these fractions of what the flanks do, so a lying body stays out of the floor.
_MOST = 0.011  # No skin moves by more than this fraction of the creature's size.
_RIBS = (0.05, 0.45, 0.75, 1.0), (0, 1, 1, 0.25)  # It swells by these fractions along a torso, toward the head.
_LIFT = 0.24  # of the torso's radius
_PAUNCH = (0.1, 0.35, 0.55, 0.85), (0, 1, 1, 0)  # The belly rises by these fractions along a torso.


def torso_offsets(body: Body, quads: Quads) -> dict[str, Floats]:
    """Return offsets (v, 3) by name. What is seated in the skin moves with it."""
    count, table = quads.skin_vertices, quads.table
    breath, belly, owners = np.zeros((3, len(table))).T, np.zeros((3, len(table))).T, table[:, OWNER]
    torsos = [index for index, chain in enumerate(body.chains) if chain.role in (ChainType.SPINE, ChainType.TORSO)]
    for owner in torsos:
        chain, mine = body.chains[owner], np.flatnonzero(owners[:count] == owner)
        line, outward = chain.profile.points, table[mine, POSITION] - table[mine, CENTRE]
        gaps = soa.length(table.T[CENTRE].take(mine, axis=1)[:, None] - line.T[..., None])
        nearness = np.square(1 / (gaps + 1e-3 * chain.profile_length)) ** 2
        along = fractions_along(line) @ nearness / nearness.sum(axis=0)
        along = 1 - along if chain.runs_backward else along
        breath[mine] = _SWELL * np.interp(along, *_RIBS)[:, None] * outward
        underside = unit(cross(line[-1] - line[0], LEFT)) * (1 if chain.runs_backward else -1)
        belly[mine, 1] = _LIFT * np.interp(along, *_PAUNCH) * np.maximum(outward @ underside, 0)
    breath[:, 1] *= np.where(breath[:, 1] > 0, _BACK, _BELLY)
    size = soa.extent(table[:, POSITION])
    breath *= min(_MOST * size / max(length(breath).max(), 1e-12), 1)
    operators, offsets = QuadOperators(quads.quads[: quads.skin_faces], count), np.zeros((2, len(table), 3))
    smoothed = operators.spread(operators.spread(np.vstack([breath.T, belly[:, 1]]).T[:count]))
    offsets[0, :count], offsets[1, :count, 1] = smoothed[:, :3], smoothed[:, 3]
    shells = count + np.flatnonzero(np.isin(owners[count:], torsos))
    if len(shells) and len(skin := np.flatnonzero(np.isin(owners[:count], torsos))):
        offsets[:, shells] = offsets[:, skin[KDTree(table[skin, POSITION]).query(table[shells, CENTRE])[1]]]
    return dict(zip(TORSO_MORPHS, offsets * smoothstep(0, 2 * _MOST, table[:, 1] / size)[:, None], strict=True))
