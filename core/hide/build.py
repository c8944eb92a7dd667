"""Works out a realistic creature's covering at the vertices of its skin."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.anatomy.body import ChainType
from beastwright.core.anatomy.geometry.primitives import Fibre
from beastwright.core.hide import columns
from beastwright.core.hide.layers import settings_of
from beastwright.core.hide.regions import regions_of
from beastwright.core.hide.surface import HideDetail
from beastwright.core.skin.cage.axis import girth_of
from beastwright.core.skin.cage.builder import FIBRE, SKIN_NORMAL
from beastwright.core.skin.cage.cage import Cage, Level
from beastwright.core.vectors import length

_HAIR = 0.48  # The hair of a mane or a tuft is this fraction of the girth long.


def detail_of(cage: Cage, level: Level) -> HideDetail | None:
    """Return the detail for the vertices of one level of subdivision, or None for a stylised creature."""
    if not (hide := cage.body.hide):
        return None
    table, flow, pile = regions_of(cage, hide)
    rows, skin = cage.quads.table, cage.quads.skin_vertices
    if len(hair := np.flatnonzero(rows[:, FIBRE] == Fibre.HAIR)):
        pile[hair] = girth_of(cage.body) * _HAIR
        on_neck = np.array([chain.role is ChainType.NECK for chain in cage.body.chains])[cage.mesh.owners[hair]]
        collar = hair[on_neck & (length(rows[hair, SKIN_NORMAL]) == 0)]  # Its own tube runs toward the head.
        flow[collar] = (
            0.3 * flow[collar] + flow[KDTree(cage.mesh.positions[:skin]).query(cage.mesh.positions[collar])[1]]
        )
    scale = float(np.median(table[cage.mesh.owners == 0, columns.SCALE]))
    table = level.linear @ table
    table[:, columns.FURROW] = level.furrows
    return HideDetail(settings_of(cage.body, scale), table, level.linear @ flow, level.linear @ pile)
