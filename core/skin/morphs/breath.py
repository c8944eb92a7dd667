"""Shapes the morph target that swells the ribs."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import CENTRE, OWNER, POSITION
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.vectors import Floats, fractions_along, length, smoothstep

_SWELL = 0.085  # This is a fraction of the torso's radius.
_BACK, _BELLY = (
    0.6,
    0.15,
)  # They swell by these fractions of what the flanks do, so a lying body stays out of the floor.
_MOST = 0.011  # No skin moves by more than this fraction of the creature's size.
_RIBS = (0.05, 0.45, 0.75, 1.0), (0, 1, 1, 0.25)  # It swells by these fractions along a torso, toward the head.


def breath_offsets(body: Body, quads: Quads) -> Floats:
    """Return offsets (v, 3). What is seated in the skin moves with it."""
    count, table = quads.skin_vertices, quads.table
    offsets, owners = np.zeros((len(table), 3)), table[:, OWNER]
    torsos = [index for index, chain in enumerate(body.chains) if chain.role in (ChainType.SPINE, ChainType.TORSO)]
    for owner in torsos:
        chain, mine = body.chains[owner], np.flatnonzero(owners[:count] == owner)
        line = chain.profile.points
        nearness = (length(table[mine][:, None, CENTRE] - line) + 1e-3 * chain.profile_length) ** -4
        along = nearness @ fractions_along(line) / nearness.sum(axis=1)
        ribs = np.interp(1 - along if chain.runs_backward else along, *_RIBS)
        offsets[mine] = _SWELL * ribs[:, None] * (table[mine, POSITION] - table[mine, CENTRE])
    offsets[:, 1] *= np.where(offsets[:, 1] > 0, _BACK, _BELLY)
    size = float(np.ptp(table[:, POSITION], axis=0).max())
    offsets *= min(_MOST * size / max(length(offsets).max(), 1e-12), 1)
    operators = QuadOperators(quads.quads, len(table))
    offsets[:] = operators.spread(operators.spread(offsets))
    shells = count + np.flatnonzero(np.isin(owners[count:], torsos))
    if len(shells) and len(skin := np.flatnonzero(np.isin(owners[:count], torsos))):
        offsets[shells] = offsets[skin[KDTree(table[skin, POSITION]).query(table[shells, CENTRE])[1]]]
    return offsets * smoothstep(0, 2 * _MOST, table[:, 1] / size)[:, None]
