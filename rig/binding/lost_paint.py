"""What is lost when one bound mesh replaces another."""

import numpy as np
from scipy.spatial import KDTree

from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.packed_binding import PackedBinding
from beastwright.rig.binding.binding import Binding, open_bound
from beastwright.rig.binding.painted_weights import touched

_NEAR = 0.03  # against the old mesh's size, as far as `Binding.with_paint_of` carries a touch-up


def lost_touch_ups(before: PackedBinding | None, after: Binding, genome: Genome) -> int:
    """Return how many painted vertices of the old mesh have no vertex of the new one near enough to take their
    weights."""
    if not (before and before.paint):
        return 0
    old = open_bound(before, genome, retopology=False)
    places = old.placed.positions[touched(old.automatic, old.weights())]
    gaps, _ = KDTree(after.placed.positions).query(places)
    return int(np.count_nonzero(np.asarray(gaps) >= _NEAR * old.placed.size))
