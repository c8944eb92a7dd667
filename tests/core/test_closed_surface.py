"""Which side of a quad surface a point is on."""

import numpy as np
import pytest

from beastwright.core.skin.cage.closed_surface import ClosedSurface
from beastwright.core.skin.cage.operators import QuadOperators
from tests.support.creatures import rng

CORNERS = np.array([(x, y, z) for x in (-1.0, 1) for y in (-1, 1) for z in (-1, 1)])
SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def cube(halved):
    if halved:
        return ClosedSurface(np.maximum(CORNERS, (0, -1, -1)), QuadOperators(SIDES[1:], 8), halved)
    return ClosedSurface(CORNERS, QuadOperators(SIDES, 8))


@pytest.mark.parametrize("halved", [False, True])
def test_a_cube_encloses_the_points_within_it(halved):
    points = rng().uniform(-2, 2, (500, 3))
    assert (cube(halved).encloses(points) == (np.abs(points).max(axis=1) < 1)).all()


@pytest.mark.parametrize("halved", [False, True])
@pytest.mark.parametrize("place", [(1.5, 0.2, 0.3), (-1.2, 1.3, 1.1), (0.3, -3, 0.9)])
def test_an_entry_takes_a_point_to_the_depth_asked_for(halved, place):
    points = np.array([place, np.multiply(place, 2)])
    assert np.abs(points[0] + cube(halved).entry(points, 0.05)).max() == pytest.approx(0.95)
