"""Placing a mesh that is not square to the axes on a creature."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from beastwright.core import load_archetype
from beastwright.core.mesh_asset.import_options import ImportOptions, Orientation
from beastwright.core.orientation.orient import orient
from beastwright.core.orientation.rotations import degrees_between
from beastwright.rig.binding.align import Placement, place
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.bases import asset_of

GUESS = ImportOptions()
ASKEW = Rotation.from_rotvec((-1.3, 0.4, 2.0)).as_matrix()


@cache
def skin(name):
    return build_skinned_mesh(load_archetype(name).genome, draft=True).mesh


def turned(name):
    return asset_of(37 * skin(name).positions @ ASKEW + (90, -40, 7), skin(name).faces)


@pytest.mark.slow
def test_another_animal_is_placed_as_it_is_oriented_for_fitting():
    spider = turned("spider")
    orientation = orient(spider.positions, spider.faces, GUESS)
    assert place(spider, skin("scorpion"), GUESS)[0].orientation == orientation
    assert degrees_between(orientation.matrix, ASKEW) < 1


@pytest.mark.slow
def test_a_creatures_own_skin_goes_back_on_it_even_if_its_shape_misleads():
    mesh, guide = turned("shark"), skin("shark")
    placed = mesh.moved(place(mesh, guide, GUESS, ASKEW[0])[0].matrix)
    assert np.abs(placed.positions - guide.positions).max() < 0.02 * placed.size


def test_a_turn_corrects_the_placement_and_keeps_the_mesh_on_the_floor():
    mesh, guide = turned("wolf"), skin("wolf")
    backwards = Orientation.of(ASKEW).turned((180, 0, 0))
    placed = mesh.moved(place(mesh, guide, ImportOptions(orientation=backwards, turn=(180, 0, 0)))[0].matrix)
    assert np.abs(placed.positions - guide.positions).max() < 0.02 * placed.size
    assert placed.bounds[0, 1] == pytest.approx(guide.positions[:, 1].min(), abs=1e-5)


def test_a_placement_stored_as_axes_opens():
    assert str(Placement.from_fields([["+z", "-y"], 0.01, [0, 0, 0]])) == "+z up, facing -y, in cm"
