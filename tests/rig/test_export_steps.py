"""The steps of an export that take a short cut give what the direct way gives."""

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from beastwright.core import load_archetype
from beastwright.core.anatomy.body import ChainType
from beastwright.core.skin.build import build_cage
from beastwright.core.skin.mesh import triangulated
from beastwright.core.triangles import quad_normals, vertex_normals
from beastwright.rig.baking.texels import TexelGrid
from beastwright.rig.controls.control import ControlType
from beastwright.rig.exporters.rig_description import describe_rig
from beastwright.rig.heat_diffusion import heat_solver, laplacian
from beastwright.rig.quaternions import inverse, multiply
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skin_diffusion import SkinDiffusion
from beastwright.rig.skin_mirrors import first_of_pairs, skin_mirrors
from tests.support.creatures import rng


@pytest.fixture(scope="module")
def bat():
    return build_rigged_body(load_archetype("bat").genome)


@pytest.fixture(scope="module")
def cage(bat):
    return build_cage(bat.body)


def test_diffusion_over_half_of_a_skin_is_that_over_the_whole(cage):
    count, faces = cage.quads.skin_vertices, cage.mesh.faces[: 2 * cage.quads.skin_faces]
    points, mirrors = cage.mesh.positions[:count], skin_mirrors(cage, cage.mesh)[:count]
    half, on_midline = first_of_pairs(mirrors).sum(), mirrors == np.arange(count)
    assert half < 0.6 * count
    stiffness, areas = laplacian(points, faces)
    left, middle = rng().random((2, count)) * areas * 100
    seeds = np.array([middle + middle[mirrors], left, left[mirrors]])
    whole = heat_solver(stiffness, 100 * areas)(seeds.T).T

    skin = SkinDiffusion(points[:half], faces[: len(faces) // 2], np.flatnonzero(on_midline), np.array([0, 2, 1]))
    seeds[:, on_midline] *= np.array([[0.5], [0.5], [0]])  # A vertex there has half of its area, and one owner.
    for _ in range(2):  # The second time, it reuses the elimination order.
        assert np.allclose(skin.diffused(skin.links, 100 * skin.areas, seeds[None, :, :half])[0], whole[:, :half])


def test_normals_by_quads_are_those_by_triangles(cage):
    positions, quads = cage.mesh.positions, cage.quads.quads
    assert np.allclose(quad_normals(positions, quads), vertex_normals(positions, triangulated(quads)))


def test_the_described_fold_is_that_of_the_control_rig(bat):
    rig, skeleton = bat.control_rig, bat.skeleton
    values, of_wings = rig.bind_values(), rig.of_chains(wing.name for wing in bat.body.having(ChainType.WING))
    values[[each for each in of_wings if rig.controls[each].kind is ControlType.AMOUNT], 0] = 1
    turns = multiply(inverse(skeleton.rotations), skeleton.local(rig.world_pose(values))[0])
    folding = [chain for chain in describe_rig(bat, skeleton)["chains"] if "fold" in chain]
    assert len(folding) > 2
    for chain in folding:
        agreement = np.vecdot(chain["fold"], turns[skeleton.chains[chain["name"]][:-1]])
        assert np.allclose(np.abs(agreement), 1, atol=1e-5)


def test_a_texel_grid_numbers_and_pads_its_islands():
    near = (rng().random((10, 10)) < 0.4).repeat(10, axis=0).repeat(10, axis=1)
    near[30:50] = False
    grid, pixels = TexelGrid(near), np.flatnonzero(near)
    batches = [grid.pixels(slice(start, start + 77)) for start in range(0, grid.count, 77)]
    assert np.array_equal(np.concatenate(batches), pixels)
    shown = grid.filled(pixels)
    assert np.array_equal(shown[near], pixels)
    gaps = np.hypot(*(np.divmod(shown, 100) - np.indices(near.shape)))
    assert (gaps < distance_transform_edt(~near) + 3).all()
    channels = rng().integers(256, size=(3, grid.count), dtype=np.uint8)
    assert np.array_equal(grid.image(channels), grid.filled(channels.T))
