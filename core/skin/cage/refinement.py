"""Shapes a cage's first subdivision: sculpts its muscles, undoes its folds and stands it on the floor."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beastwright.core import soa
from beastwright.core.anatomy.body import Body
from beastwright.core.skin.cage.assemble import REVERSED, Quads
from beastwright.core.skin.cage.builder import INFLATED, LEEWAY, OWNER, POSITION
from beastwright.core.skin.cage.muscles import relief_of
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.cage.unfolding import unfolded, untangled
from beastwright.core.triangles import compacted
from beastwright.core.vectors import MIRROR, Floats, Ints, smoothstep, unit

if TYPE_CHECKING:
    from beastwright.core.skin.subdivision import Subdivision

_ON_THE_FLOOR = 0.004  # A creature's lowest point is moved to the floor from this fraction of its size.


class _Skin(NamedTuple):
    """This is the subdivided skin without its shells. Of a symmetric one, it is the left half."""

    vertices: Ints
    quads: Ints
    """They index `vertices`."""
    twins: Ints | None
    """These are the mirror images of `vertices`."""

    def put(self, positions: Floats, points: Floats) -> None:
        if self.twins is not None:
            positions[self.twins] = points * MIRROR
        positions[self.vertices] = points


def refined(body: Body, cage: Quads, step: "Subdivision", draft: bool) -> tuple[Floats, Floats]:
    """Return the positions, and how far each vertex is into a furrow between muscles. A `draft` keeps its folds."""
    positions, furrows = step.smooth @ cage.table[:, POSITION], np.zeros(len(step.sources))
    if not cage.skin_vertices or (draft and not body.hide):
        return positions, furrows
    skin = _skin_of(body, cage, step)
    if body.hide:
        points, furrows[skin.vertices] = _sculpted(body, cage, step, positions, skin.vertices)
        skin.put(positions, points)
        if skin.twins is not None:
            furrows[skin.twins] = furrows[skin.vertices]
    if draft:
        return positions, furrows
    # The first subdivision can fold a face that was only sharply bent.
    leeway = (step.linear @ cage.table[:, LEEWAY]) * (step.linear @ (cage.table[:, LEEWAY] == 0) < 0.3)
    operators, leeway = QuadOperators(skin.quads, len(skin.vertices)), leeway[skin.vertices]
    skin.put(positions, unfolded(positions.take(skin.vertices, axis=0), operators, leeway))
    positions = floored(positions)
    skin.put(positions, untangled(positions.take(skin.vertices, axis=0), operators, leeway))
    return positions, furrows


def _skin_of(body: Body, cage: Quads, step: "Subdivision") -> _Skin:
    """The faces of a symmetric skin's right half follow the left's, in the same order."""
    faces = step.quads.reshape(-1, 4, 4)[: cage.skin_faces]
    left, right = np.split(faces, 2) if body.symmetric else (faces, None)
    vertices, quads = compacted(left.reshape(-1, 4), len(step.sources))
    if right is None:
        return _Skin(vertices, quads, None)
    twins = np.empty_like(vertices)
    twins[quads] = right.take(REVERSED, axis=1).take(REVERSED, axis=2).reshape(-1, 4)
    return _Skin(vertices, quads, twins)


def _sculpted(body: Body, cage: Quads, step: "Subdivision", positions: Floats, vertices: Ints) -> tuple[Floats, Floats]:
    """Return these vertices with muscles, and their furrows. Lips, lids and soles stay as they are."""
    hide, table, points = body.hide, cage.table, positions.take(vertices, axis=0)
    assert hide
    operators, free = QuadOperators(cage.quads, len(table)), table[:, INFLATED]
    free = (step.linear @ (free * np.square(operators.spread(free)) ** 2))[vertices]
    free *= smoothstep(0.01, 0.05, points[:, 1] / soa.extent(positions))
    moving, lean = np.flatnonzero(free), hide.realism * float(smoothstep(1.1, 0.2, hide.fat))
    owners = table[:, OWNER].astype(int)[step.sources[vertices[moving]]]
    relief = relief_of(body, points.take(moving, axis=0), owners, hide.definition * lean, lean * (1.2 - hide.fat))
    heights, furrows = np.zeros((2, len(points)))
    heights[moving], furrows[moving] = relief * free[moving]
    normals = step.linear @ operators.normals(operators.face_normals(table[:, POSITION]))
    return points + unit(normals.take(vertices, axis=0)) * heights[:, None], furrows


def floored(positions: Floats) -> Floats:
    """Flatten what is under the floor, as soles are. If nothing quite reaches it, the lowest skin is drawn down."""
    flattened, heights = positions.copy(), positions[:, 1]
    lowest = float(heights.min())
    if lowest > 0 and lowest < _ON_THE_FLOOR * soa.extent(positions):
        heights = heights - lowest * np.clip(2 - heights / lowest / 3, 0, 1)
    flattened[:, 1] = np.maximum(heights, 0)
    return flattened
