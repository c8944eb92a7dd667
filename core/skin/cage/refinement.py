"""Shapes a cage's first subdivision: sculpts its muscles, undoes its folds and seats its shells."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from beastwright.core import soa
from beastwright.core.anatomy.body import Body
from beastwright.core.skin.cage.assemble import Quads
from beastwright.core.skin.cage.builder import INFLATED, LEEWAY, OWNER, POSITION
from beastwright.core.skin.cage.muscles import relief_of
from beastwright.core.skin.cage.operators import QuadOperators
from beastwright.core.skin.cage.seating import seated
from beastwright.core.skin.cage.unfolding import floored, unfolded, untangled
from beastwright.core.skin.mesh import component_labels
from beastwright.core.skin.subdivision import Subdivision
from beastwright.core.triangles import compacted
from beastwright.core.vectors import MIRROR, Floats, Ints, smoothstep, unit


class _Skin(NamedTuple):
    """This is the subdivided skin without its shells. Of a symmetric one, it is the left half."""

    vertices: Ints
    quads: Ints
    """They index `vertices`."""
    twins: Ints | None
    """These are the mirror images of `vertices`."""
    linear: csr_array
    """These are their rows of `Subdivision.linear`."""

    def put(self, positions: Floats, points: Floats) -> None:
        if self.twins is not None:
            positions[self.twins] = points * MIRROR
        positions[self.vertices] = points


def refined(body: Body, cage: Quads, step: Subdivision, draft: bool) -> tuple[Floats, Floats]:
    """Return the positions, and how far each vertex is into a furrow between muscles. A `draft` keeps its folds."""
    positions, furrows = step.smooth @ cage.table[:, POSITION], np.zeros(len(step.sources))
    if not cage.skin_vertices or (draft and not body.hide):
        return positions, furrows
    skin = _skin_of(body, cage, step)
    if body.hide:
        points, furrows[skin.vertices] = _sculpted(body, cage, step, positions, skin)
        skin.put(positions, points)
        if skin.twins is not None:
            furrows[skin.twins] = furrows[skin.vertices]
    if draft:
        return positions, furrows
    # The first subdivision can fold a face that was only sharply bent.
    leeway, held = skin.linear @ cage.table[:, LEEWAY], skin.linear @ (cage.table[:, LEEWAY] == 0)
    operators = QuadOperators(skin.quads, len(skin.vertices))
    skin.put(positions, unfolded(positions.take(skin.vertices, axis=0), operators, leeway * (held < 0.3)))
    positions = floored(positions)
    skin.put(positions, untangled(positions.take(skin.vertices, axis=0), operators, leeway * (held < 0.6)))
    if len(cage.table) > cage.skin_vertices:
        shells, labels = step.quads[4 * cage.skin_faces :], _shell_labels(cage)[step.sources]
        positions = seated(positions, skin.vertices, operators, shells, labels, body.symmetric)
    return positions, furrows


def _shell_labels(cage: Quads) -> Ints:
    """Number each vertex's shell from 0. The skin's have -1."""
    count, faces = cage.skin_vertices, cage.quads[cage.skin_faces :]
    return np.concatenate([np.full(count, -1), component_labels(faces - count, len(cage.table) - count)])


def _skin_of(body: Body, cage: Quads, step: Subdivision) -> _Skin:
    faces = step.quads[: (2 if body.symmetric else 4) * cage.skin_faces]
    vertices, quads = compacted(faces, len(step.sources))
    twins = cage.mirror_images(step.quads)[vertices] if body.symmetric else None
    return _Skin(vertices, quads, twins, step.linear[vertices])


def _sculpted(body: Body, cage: Quads, step: Subdivision, positions: Floats, skin: _Skin) -> tuple[Floats, Floats]:
    """Return the skin's vertices with muscles, and their furrows. Lips, lids and soles stay as they are."""
    hide, table, vertices, points = body.hide, cage.table, skin.vertices, positions.take(skin.vertices, axis=0)
    assert hide
    operators, free = QuadOperators(cage.quads[: len(skin.quads) // 4], len(table)), table[:, INFLATED]
    free = skin.linear @ (free * np.square(operators.spread(free)) ** 2)
    free *= smoothstep(0.01, 0.05, points[:, 1] / soa.extent(positions))
    moving, lean = np.flatnonzero(free), hide.realism * float(smoothstep(1.1, 0.2, hide.fat))
    owners = table[:, OWNER].astype(int)[step.sources[vertices[moving]]]
    relief = relief_of(body, points.take(moving, axis=0), owners, hide.definition * lean, lean * (1.2 - hide.fat))
    heights, furrows = np.zeros((2, len(points)))
    heights[moving], furrows[moving] = relief * free[moving]
    normals = skin.linear @ operators.normals(operators.face_normals(table[:, POSITION]))
    return points + unit(normals) * heights[:, None], furrows
