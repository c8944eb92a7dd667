"""Finding which way is up and forward on a mesh."""

import json
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from beastwright.core import load_archetype
from beastwright.core.mesh_asset.import_options import Axes, ImportOptions, Orientation
from beastwright.core.orientation.orient import orient
from beastwright.core.orientation.rotations import degrees_between
from beastwright.core.skin.decimate import decimate
from beastwright.rig.skinned_mesh import build_skinned_mesh

GUESS = ImportOptions()
ASKEW = Rotation.from_rotvec((0.9, -2.1, 0.6)).as_matrix()


@cache
def animal(name):
    mesh = build_skinned_mesh(load_archetype(name).genome, draft=True).mesh
    return mesh.positions, mesh.faces


def found(name, rotation, options=GUESS, base_up=None):
    """Orient an animal that needs `rotation` to stand upright."""
    positions, faces = animal(name)
    return orient(positions @ rotation, faces, options, base_up)


@pytest.mark.parametrize(("name", "within"), [("horse", 1), ("spider", 1), ("raptor", 10), ("shark", 15)])
def test_a_coarse_holed_mesh_is_stood_up_from_any_angle(name, within):
    positions, faces = decimate(*animal(name), 2500)
    rotation = Rotation.random(random_state=len(name)).as_matrix()
    faces = np.delete(faces, np.s_[::9], axis=0)[:, ::-1]
    assert degrees_between(orient(250 * positions @ rotation + 900, faces, GUESS).matrix, rotation) < within


def test_a_nearly_square_mesh_is_square_and_a_tilted_one_is_levelled():
    blender = Orientation.of(Axes("+z", "-y").matrix)
    assert found("horse", blender.turned((2, -1, 1)).matrix) == blender
    assert str(found("horse", blender.turned((0, 20, 0)).matrix)) == "+z up, facing -y, tilted 20°"
    assert str(found("horse", blender.turned((30, 0, 0)).matrix)) == "+z up, facing -y, turned 30°"


def test_a_base_settles_up_even_when_the_feet_are_off_it():
    rearing = Orientation.of(ASKEW).turned((0, 25, 0)).matrix
    assert degrees_between(found("horse", ASKEW, base_up=rearing[1]).matrix, rearing) < 1


def test_a_chosen_axis_is_exact_and_outranks_the_shape_and_the_base():
    turned = Orientation().turned((35, 0, 0)).matrix
    inverted = found("horse", turned, ImportOptions(up="-y"), base_up=np.array([0, 1.0, 0]))
    assert inverted.up == (0, -1, 0) and abs(inverted.matrix[0] @ turned[0]) > 0.999
    leaning = Orientation().turned((0, 0, 35)).matrix
    rolled = found("horse", leaning, ImportOptions(facing="+z"))
    assert rolled.facing == (0, 0, 1) and degrees_between(rolled.matrix, leaning) < 1


def test_a_flat_mesh_gets_a_rotation():
    matrix = orient(np.eye(3), np.array([[0, 1, 2]]), GUESS).matrix
    assert matrix @ matrix.T == pytest.approx(np.eye(3))


def test_turns_move_the_animal_as_they_say_and_add_up():
    left, nose_up, leaning = (Orientation().turned(turn).matrix for turn in 90 * np.eye(3))
    assert [list(left[:, 2]), list(nose_up[:, 2]), list(leaning[:, 1])] == [[1, 0, 0], [0, 1, 0], [1, 0, 0]]
    for first in [(0, 0, 0), (30, -20, 10), (0, 90, 0), (90, 0, 180)]:
        for second in [(180, 0, 0), (0, 90, 0), (0, 0, 180), (90, 0, 0)]:
            both = Orientation().turned(ImportOptions(turn=first).turn_followed_by(second))
            assert degrees_between(both.matrix, Orientation().turned(first).turned(second).matrix) < 1


def test_an_orientation_is_stored_and_passed_on_exactly_until_an_axis_is_chosen():
    options = ImportOptions(up="+z", turn=(5, 0, 0), retopologise=True).with_orientation(Orientation.of(ASKEW))
    stored = ImportOptions.from_fields(json.loads(json.dumps(options.to_fields())))
    assert stored == options and found("horse", np.eye(3), stored) == Orientation.of(ASKEW)
    assert stored.corrected(turn=(9, 0, 0)).corrected(up="+x") == ImportOptions(up="+x", retopologise=True)
