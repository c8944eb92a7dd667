"""Recognising the floors, plinths and props in a mesh, and splitting them from the animal."""

from dataclasses import replace
from functools import cache

import manifold3d
import numpy as np
import pytest
import trimesh
from scipy.spatial import Delaunay

from beastwright.core.errors import BeastwrightError
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.mesh_asset import MeshAsset, Polygons, Submesh
from beastwright.core.mesh_asset.morph import Morph
from beastwright.core.mesh_asset.scenery_choices import SceneryChoices
from beastwright.core.scenery.find import find_scenery
from beastwright.core.scenery.fringes import without_fringes
from beastwright.core.scenery.surface import UnitSurface
from beastwright.core.skin.mesh import face_areas
from beastwright.core.vectors import UP
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.bases import Staged, alone, joined, mesh_of, on_base, turned, with_props
from tests.support.creatures import stylised


@cache
def animal(name, geometry="skin"):
    mesh = build_skinned_mesh(stylised(name).genome, geometry, draft=True, level=0).mesh
    return mesh.positions, mesh.faces


def found_in(staged):
    return find_scenery(staged.asset, ImportOptions())


def recognised(scenery):
    return [piece.kind for piece in scenery.pieces if piece.recognised]


def mistaken(staged, scenery):
    """The area that is on the wrong side, against the animal's."""
    areas, wrong = face_areas(staged.positions, staged.faces), ~staged.scenery
    wrong ^= ~np.isin(scenery.labels, [piece.number for piece in scenery.pieces if piece.treatment != "bound"])
    return areas[wrong].sum() / areas[~staged.scenery].sum()


@pytest.mark.parametrize(
    ("kind", "joint", "scale", "expected"),
    [
        ("sheet", "separate", 8, "floor"),
        ("ground", "fused", 1, "floor"),
        ("slab", "sunk", 1, "floor"),
        ("box", "sunk", 0.6, "plinth"),
        ("stepped", "fused", 1, "plinth"),
        ("bevelled", "fused", 1, "plinth"),
        ("pedestal", "separate", 1, "plinth"),
        ("rock", "fused", 1, "plinth"),
    ],
)
def test_a_base_is_split_off_at_any_angle(kind, joint, scale, expected):
    staged, rotation = turned(on_base(*animal("wolf"), kind, joint, scale), seed=len(kind))
    scenery = found_in(staged)
    assert recognised(scenery) == [expected]
    assert mistaken(staged, scenery) < (0.02 if kind in ("ground", "rock") else 1e-4)
    assert scenery.up @ rotation[:, 1] > np.cos(np.radians(3))


def test_a_figure_may_lean_far_out_from_its_plinth():
    positions, faces = animal("wolf")
    size, feet = np.ptp(positions, axis=0).max(), positions[positions[:, 1] < 0.02]
    block = manifold3d.Manifold.cube((0.4 * size, 0.8 * size, 0.4 * size), True)
    points, triangles = mesh_of(block.translate((0, -0.4 * size, feet[:, 2].min() - 0.14 * size)))
    staged = joined(alone(positions, faces), Staged(points, triangles, np.ones(len(triangles), bool)))
    scenery = found_in(turned(staged)[0])
    assert recognised(scenery) == ["plinth"] and mistaken(staged, scenery) == 0


def test_a_plinth_on_a_floor_is_two_pieces_though_the_mesh_is_inside_out():
    figure = on_base(*animal("wolf"), "round", "fused")
    both = on_base(figure.positions, figure.faces, "sheet", scale=2)
    staged = Staged(both.positions, both.faces[:, ::-1], np.r_[figure.scenery, both.scenery[len(figure.faces) :]])
    scenery = found_in(turned(staged)[0])
    assert recognised(scenery) == ["floor", "plinth"]
    assert mistaken(staged, scenery) < 1e-4


@pytest.mark.parametrize(
    ("name", "geometry"), [("turtle", "skin"), ("skyray", "skin"), ("bat", "skin"), ("dragon", "proxy")]
)
def test_no_part_of_an_animal_is_scenery(name, geometry):
    scenery = found_in(turned(alone(*animal(name, geometry)))[0])
    assert not recognised(scenery)
    assert scenery.body is scenery.asset
    assert scenery.up is None


def test_an_animal_of_boxes_does_not_stand_on_its_own_torso():
    boxes = [((6, 6, 8), (0, 7, 0)), ((4, 6, 3), (0, 11, 4.5)), *(((1, 4.2, 1), (x, 2, 0)) for x in (-1.5, 1.5))]
    pieces = [alone(*mesh_of(manifold3d.Manifold.cube(size, True).translate(at).refine(2))) for size, at in boxes]
    assert not recognised(found_in(joined(*pieces)))


def test_props_and_debris_are_split_off_but_hovering_hands_are_not():
    positions, faces = animal("wolf")
    size, ball = np.ptp(positions, axis=0).max(), manifold3d.Manifold.sphere
    hands = [
        alone(*mesh_of(ball(0.03 * size, 12).translate((side * (positions[:, 0].max() + 0.08 * size), 0.3 * size, 0))))
        for side in (1, -1)
    ]
    assert not recognised(found_in(joined(alone(positions, faces), *hands)))
    staged = turned(with_props(on_base(positions, faces, "slab")))[0]
    scenery = found_in(staged)
    assert recognised(scenery) == ["floor", "prop", "prop", "prop", "debris"]
    assert mistaken(staged, scenery) == 0


def test_the_soles_and_their_prints_are_closed():
    scenery = found_in(turned(on_base(*animal("wolf"), "box", "fused"))[0])
    whole = trimesh.Trimesh(scenery.asset.positions, scenery.asset.faces, process=False)
    parts = [
        trimesh.Trimesh(mesh.positions[: mesh.own_count], mesh.origins[mesh.faces], process=False)
        for mesh in (scenery.body, *scenery.unbound)
    ]
    assert all(part.is_volume for part in parts)
    assert sum(part.volume for part in parts) == pytest.approx(whole.volume)


def test_a_level_fringe_goes_to_the_ground_but_a_toe_as_narrow_stays_on_the_foot():
    x, z = (each.ravel() for each in np.meshgrid(*[np.linspace(-0.1, 0.1, 81)] * 2))
    toe = np.where((x > 0) & (x < 0.07), 0.01 - 2 * abs(z), 0)
    y = np.max([0.06 - 2 * np.hypot(x, z), toe, 0 * x], axis=0)
    positions, faces = np.column_stack([x, y, z]), Delaunay(np.column_stack([x, z])).simplices[:, ::-1]
    a, b, c = positions[faces.T]
    surface = UnitSurface(positions, faces, np.cross(b - a, c - a), face_areas(positions, faces))
    x, y, z = ((a + b + c) / 3).T
    over = without_fringes(surface, y >= 0, (y > 1e-3) | ((x > -0.07) & (x < 0) & (abs(z) < 0.005)), y, UP, 1.0)
    assert over[y > 0.003].all() and not over[x < -0.035].any()


def test_the_artist_can_change_every_piece():
    scenery = found_in(on_base(*animal("wolf"), "box"))
    plinth, _, part, *_ = scenery.pieces
    assert str(plinth) == "Plinth, 12 triangles"
    whole = scenery.choosing(SceneryChoices("bound"))
    assert whole.body is whole.asset
    assert whole.up is None
    changed = scenery.choosing(SceneryChoices("removed").choosing(part.number, "unbound"))
    assert [(mesh.name, len(mesh.faces)) for mesh in changed.unbound] == [("Prop", len(part.faces))]
    assert len(changed.body.faces) == len(scenery.body.faces) - len(part.faces)
    nothing = replace(scenery, labels=np.ones_like(scenery.labels))
    with pytest.raises(BeastwrightError, match="No piece"):
        nothing.body  # noqa: B018


def test_a_subset_keeps_polygons_seams_morphs_and_materials():
    """Two quads share an edge, at which the second has copies with other UVs."""
    rows = [0, 1, 2, 3, 4, 5, 1, 2]
    positions = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0), (2, 1, 0)], float)[rows]
    quads, uvs = np.array([(0, 1, 2, 3), (6, 4, 5, 7)]), np.arange(16.0).reshape(8, 2)
    asset = MeshAsset(
        "pair",
        positions,
        quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        (Submesh(0, 2, 0), Submesh(2, 4, 1)),
        np.array([1, 2]),
        uvs=(uvs,),
        polygons=Polygons(np.array([4, 4]), quads.ravel()),
        morphs=(Morph("lift", np.array([0, 5]), np.array([(0, 0, 1.0), (0, 0, 2.0)])),),
    )
    second, vertices = asset.keeping(np.array([False, False, True, True]))
    assert vertices.tolist() == [6, 7, 4, 5]
    assert (second.own_count, second.submeshes) == (4, (Submesh(0, 2, 1),))
    assert np.array_equal(second.uvs[0][second.polygons.corners], uvs[quads[1]])
    assert np.array_equal(second.positions[second.faces], positions[asset.faces[2:]])
    assert (second.morphs[0].vertices.tolist(), second.morphs[0].offsets.tolist()) == ([3], [[0, 0, 2]])
    assert asset.keeping(np.ones(4, bool))[0].copies.tolist() == [1, 2]
