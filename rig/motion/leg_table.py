"""A body's legs as arrays, arranged in rows and sides by where they stand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.anatomy.body import Chain, opposite
from beastwright.core.vectors import Floats, Ints, length, unit
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.controls.legs import on_point
from beastwright.rig.motion.bend_chains import side_sign

_FOOT_WEIGHT = 0.1  # Legs may cross, so a hip counts for more than its foot in the order of the rows.


class LegTable(NamedTuple):
    """An entry for each leg, in the rig's order."""

    names: list[str]
    goals: Ints
    sockets: Ints
    feet: Ints
    hips: Floats
    ankles: Floats
    lengths: Floats
    pairs: Ints
    """Rows are numbered from 0 at the rear. A row is two twins, or a leg that has none."""
    sides: Floats
    """A side is 1 on the left, -1 on the right and 0 on the midline."""
    spindly: Floats
    """This is 1 for a leg that stands on its point."""
    heeled: Floats
    """This is 1 for a leg that puts its heel down first."""
    fore: Floats
    """This is 1 for a leg whose elbow points back."""

    @property
    def front_row(self) -> NDArray[np.bool_]:
        return np.asarray(self.pairs == self.pairs.max())

    @property
    def hind_row(self) -> NDArray[np.bool_]:
        return np.asarray(self.pairs == 0)

    @property
    def twins(self) -> int:
        """Return how many of the rows hold two legs."""
        return len(self.names) - int(self.pairs.max()) - 1

    @property
    def paired(self) -> bool:
        return 2 * self.twins == len(self.names)


def leg_table(rig: ControlRig, legs: Sequence[Chain]) -> LegTable:
    return LegTable(
        [leg.name for leg in legs],
        np.array([rig.limbs[leg.name].goal for leg in legs]),
        np.array([rig.limbs[leg.name].bones.start for leg in legs]),
        np.array([rig.limbs[leg.name].bones.stop for leg in legs]),
        np.array([leg.joints[0] for leg in legs]),
        np.array([leg.joints[-2] for leg in legs]),
        np.array([length(np.diff(leg.joints[:-1], axis=0)).sum() for leg in legs]),
        _rows(legs),
        np.array([side_sign(leg) for leg in legs], float),
        np.array([on_point(leg) for leg in legs], float),
        np.array([leg.style == "biped" for leg in legs], float),
        np.array([leg.bones[0].endswith("shoulder") or _elbowed(leg) for leg in legs], float),
    )


def _rows(legs: Sequence[Chain]) -> Ints:
    ahead = {leg.name: leg.joints[0, 2] + _FOOT_WEIGHT * leg.joints[-2, 2] for leg in legs}
    rows = [(ahead[name] + ahead[opposite(name)], min(name, opposite(name))) for name in ahead]
    ordered = sorted(set(rows))
    return np.array([ordered.index(row) for row in rows])


def _elbowed(leg: Chain) -> bool:
    return leg.style == "biped" and bool(np.diff(unit(np.diff(leg.joints[:3], axis=0))[:, 2])[0] > 0)
