"""Grows a row of toes or fingers from the cap at the end of a limb."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from beastwright.core.anatomy.body import Body, Chain, ChainType
from beastwright.core.anatomy.geometry.primitives import Meshing
from beastwright.core.skin.cage.builder import (
    CENTRE,
    FITTED,
    INFLATED,
    POSITION,
    CageBuilder,
    Patch,
    filled_cap,
    middle_of,
)
from beastwright.core.skin.cage.holes import aligned, cut
from beastwright.core.skin.cage.sweeps import DOME_LATITUDE, Stations, joined, nodes_of, stations_at
from beastwright.core.skin.cage.topology import CapSize, square_cap
from beastwright.core.vectors import UP, Floats, Ints, cross, dot, even_fractions, length, unit

_DENSITY = 1.3
_ACROSS = np.array([[-1.0], [0], [1]])
_BESIDE_KNUCKLE = 0.27  # Rings lie this fraction of a bone from each side of a finger's joint.


def is_digit(body: Body, finger: Chain) -> bool:
    """A thumb and a pincer's jaw grow as limbs do. Other fingers share the end of their hand."""
    if finger.role is not ChainType.FINGER or finger.style:
        return False
    wrist, end = body.chains[body.index[finger.parent or ""]].joints[-2:]
    return bool(dot(finger.joints[0] - wrist, end - wrist) > 0.85 * dot(end - wrist, end - wrist))


class Digits:
    def __init__(self, body: Body, owner: int, children: Sequence[int], on_midline: bool) -> None:
        """Each digit's first station is on the cap, and has no ring."""
        limb, self._on_midline, self._rows = body.chains[owner], on_midline, list[Stations]()
        for tube in limb.tubes:
            for nodes in nodes_of(body, owner, tube) if tube.meshing is Meshing.BRANCH else ():
                span = float(length(nodes[1, POSITION] - nodes[0, POSITION]))
                base = min(0.75 * float(limb.profile.radii[-1].min()) / span, 0.9)
                self._rows.append(stations_at(nodes, base + (2 - base) * even_fractions(3 if base > 0.5 else 5)))
        for finger in (child for child in children if is_digit(body, body.chains[child])):
            knuckles = np.arange(2.0, len(body.chains[finger].joints))[:, None] + _BESIDE_KNUCKLE * np.arange(-1, 2)
            at = np.concatenate([[1.05, 1.45], knuckles.ravel(), [len(body.chains[finger].joints)]])
            self._rows.append(stations_at(nodes_of(body, finger), at))
        if on_midline:
            self._rows.sort(key=lambda row: float(row.centres[0, 0]))
        self._side_axis = limb.profile.side_axis

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def heading(self) -> Floats:
        return unit(np.add.reduce([row.tangents[0] for row in self._rows]))

    @cached_property
    def seam(self) -> Floats:
        """Return the direction from the last digit to the first."""
        return unit(self._rows[0].centres[0] - self._rows[-1].centres[0]) if len(self) > 1 else -self._side_axis

    @property
    def cap(self) -> CapSize:
        return (2 * len(self), 2) if self._on_midline else (2, len(self) * (2 if len(self) < 3 else 1))

    def grow(self, builder: CageBuilder, patch: Patch) -> None:
        cap, each = patch.grids[-1], max(self.cap) // len(self)
        self._shape_cap(builder, cap.vertices.T[:, ::-1] if self._on_midline else cap.vertices)
        for index, row in enumerate(self._rows):
            offset, span = 2 * index + 1 - len(self), range(each * index, each * (index + 1))
            if self._on_midline and offset < 0:
                continue
            midline = self._on_midline and not offset
            hole = cut(patch, cap, *((range(2), span) if self._on_midline else (span, range(2))))
            dome, height = row.dome(-1, len(hole.loop), 1.2)
            counts, size = [len(hole.loop)] * (len(row) - 1 + len(dome)), square_cap(len(hole.loop))
            rows = joined(row[1:], dome).rings(counts, None if midline else -UP if each > 1 else self._under)
            rows = np.concatenate([rows, filled_cap(rows[-counts[0] :], size, height, DOME_LATITUDE)])
            loop = aligned(builder, hole.loop, rows[: counts[0], POSITION], midline)
            rows, counts = (
                np.concatenate([self._collar(builder.table[loop, POSITION], rows[: counts[0]]), rows]),
                [len(loop), *counts],
            )
            builder.add_tube(loop, rows, counts, (None, size), [builder.add_island(_DENSITY)] * len(counts), midline)

    def _collar(self, loop: Floats, first: Floats) -> Floats:
        """Return a narrower ring just past the cap, so that the web between two digits is round and not a crease."""
        collar, middle = first.copy(), middle_of(loop)
        aside, ahead = (loop - middle) @ self.seam, middle_of(first[:, POSITION]) - middle
        fraction = min(0.5 * float(np.abs(aside).max() / length(ahead)), 0.5)
        collar[:, POSITION] = loop + fraction * ahead - aside[:, None] * (0.36 * self.seam)
        collar[:, INFLATED] = 0
        return collar

    @cached_property
    def _under(self) -> Floats:
        return cross(self.heading, self.seam) + 0.5 * self.seam

    def _shape_cap(self, builder: CageBuilder, vertices: Ints) -> None:
        """Put the cap's rows between the digits' bases, and beside the outer two. The web is set back."""
        seam, heading, count = self.seam, self.heading, len(self)
        bases, radius = np.array([row.centres[0] for row in self._rows]), float(self._rows[0].radii[0])
        line = np.array([bases[0] + 2.2 * radius * seam, *bases, bases[-1] - 2.2 * radius * seam])
        at = 0.5 + count * even_fractions(len(vertices))[:, None]
        middles = np.maximum(1 - np.abs(at - np.arange(count + 2)), 0) @ line
        across = 1.2 * radius * _ACROSS * unit(cross(heading, seam))
        points = middles[:, None] + across
        points[1:-1, 1] += 0.12 * radius * heading
        points[0] -= 0.3 * (across + radius * _ACROSS**2 * seam)
        points[-1] -= 0.3 * (across - radius * _ACROSS**2 * seam)
        builder.table[vertices, CENTRE] += 0.5 * middle_of((points - builder.positions[vertices]).reshape(-1, 3))
        builder.table[vertices, POSITION], builder.table[vertices, FITTED : INFLATED + 1] = points, 0
