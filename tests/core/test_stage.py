import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import pdist, squareform

from beastwright.core import BeastwrightError, load_archetype
from beastwright.core.stage.ground_mesh import build_ground
from beastwright.core.stage.height_map import height_map_of
from beastwright.core.stage.prop_brush import PropBrush, erased, painted, reset, scattered
from beastwright.core.stage.props import discs_of, instances_of, shape_for, visible_props
from beastwright.core.stage.roads import flat, knots_of, line_of
from beastwright.core.stage.stage import ERAS, MOST_PROPS, Herd, Prop, Road, Stage, Terrain
from beastwright.core.stage.stage_file import EXAMPLE, load_stage, save_stage
from beastwright.core.vectors import places_of
from tests.support.creatures import rng

BEND = Road(((-50, -40), (-10, -30), (0, 0), (3, 5), (45, 30)), width=6, depth=0.8)
WOLF = load_archetype("wolf")


def test_terrain_has_its_size_and_height_and_follows_its_seed():
    ground = build_ground(height_map_of(Terrain(80, 12, 4), ()))
    assert np.ptp(ground.terrain.points, axis=0) == pytest.approx((80, 12, 80))
    assert np.abs(height_map_of(Terrain(80, 12, 5), ()).heights - ground.land.heights).mean() > 1


def test_heights_are_those_of_the_triangles_that_are_exported():
    shape = build_ground(land := height_map_of(Terrain(), (BEND,))).terrain
    points, _ = trimesh.sample.sample_surface(trimesh.Trimesh(shape.points, shape.faces), 500, seed=1)
    assert land.at(places_of(points)) == pytest.approx(points[:, 1], abs=1e-6)


def test_a_road_is_smooth_evenly_sampled_and_passes_through_its_points():
    line = line_of(BEND, 120)
    steps = np.diff(line.places)
    assert np.abs(steps) == pytest.approx(line.step, rel=0.02)
    assert np.abs(np.angle(steps[1:] / steps[:-1])).max() < 0.2
    assert np.abs(line.places - knots_of(BEND, 120)[:, None]).min(axis=1).max() < line.step


@pytest.mark.parametrize("points", [((1, 1),), ((1, 1), (1, 1)), ((0, 0), (9, 0), (0, 0)), ((900, 900), (0, 0))])
def test_awkward_roads_leave_sound_ground(points):
    ground = build_ground(height_map_of(Terrain(), (Road(points),)))
    assert all(np.isfinite(shape.points).all() for shape in (ground.terrain, *ground.roads))


def test_a_road_is_sunk_by_its_depth_and_lies_just_over_its_bed():
    places, level = line_of(BEND, 120).places, Terrain(height=0)
    assert height_map_of(level, (BEND,)).at(places) == pytest.approx(-0.8, abs=0.02)
    ground = build_ground(height_map_of(Terrain(), (BEND,)))
    middles = ground.roads[0].points[ground.roads[0].faces].mean(axis=1)
    gaps = middles[:, 1] - ground.land.at(places_of(middles))
    assert gaps.min() > 0 and gaps.max() < 0.05


def furnished():
    stage = Stage(roads=(BEND,))
    for brush in (PropBrush("building", 12, density=0.6), PropBrush(), PropBrush("rock", 2, density=0.2)):
        stage = scattered(stage, brush, rng())
    return painted(stage, PropBrush("creature", 2, 25, 0.2, creature=WOLF), 0j, rng())


def test_props_keep_off_the_roads_and_out_of_each_other():
    stage = furnished()
    places, radii = discs_of(stage.props)
    assert {prop.kind for prop in stage.props} == {"tree", "rock", "building", "creature"}
    assert (squareform(pdist(flat(places))) + 99 * np.eye(len(radii)) >= radii + radii[:, None] - 1e-9).all()
    assert (np.abs(places[:, None] - line_of(BEND, 120).places).min(axis=1) >= radii + 3 - 1e-9).all()


def test_the_brush_fills_only_its_circle_and_erases_and_resets():
    brush = PropBrush(size=3, radius=15)
    sparse, dense = (painted(Stage(), brush._replace(density=share), 20j, rng()) for share in (0.3, 0.9))
    assert 0 < 3 * len(sparse.props) < len(dense.props) and np.abs(discs_of(dense.props)[0] - 20j).max() <= 15.01
    assert painted(sparse, brush._replace(density=0.3), 20j, rng()) == sparse
    assert np.abs(discs_of(erased(dense, brush._replace(radius=8), 20j).props)[0] - 20j).min() > 8
    assert {prop.kind for prop in reset(furnished(), brush).props} == {"rock", "building", "creature"}


def test_reset_leaves_other_species():
    props = tuple(Prop("creature", x, 0, 2, creature=each) for x, each in ((0, WOLF), (9, load_archetype("deer"))))
    assert reset(Stage(props=props), PropBrush("creature", creature=WOLF)).props == props[1:]


def test_a_road_over_a_prop_only_hides_it():
    stage = Stage(props=(Prop("tree", 0, 0, 4),))
    assert visible_props(stage) and not visible_props(replace(stage, roads=(BEND,)))


def test_later_eras_build_more_and_higher():
    town, counts, heights = scattered(Stage(), PropBrush("building", 10, density=0.9), rng()), [], []
    for era in ERAS:
        copies = instances_of(replace(town, era=era), height_map_of(town.terrain, ()))
        counts.append(sum(len(each.sizes) for each in copies.values()))
        heights.append(np.mean([shape_for(pattern).points[:, 1].max() for pattern in copies]))
    assert (np.diff(counts) > 0).all() and (np.diff(heights) > 0.3).all()


def test_a_stage_comes_back_from_its_file_with_its_creatures(tmp_path):
    stage = replace(furnished(), herds=(Herd(replace(WOLF, name='"竜" [\n'.strip()), 1, 2, 3),), era=2050)
    save_stage(stage, tmp_path / "a.stage")
    assert load_stage(tmp_path / "a.stage") == stage


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"terrain": {"size": 1e9}}, "terrain.size"),
        ({"terrain": {"hieght": 1}}, "Use height"),
        ({"roads": [{"points": [[1]]}]}, "roads[0].points"),
        ({"props": [{"kind": "tree", "x": 0, "z": 0, "size": 1}] * (MOST_PROPS + 1)}, "limit of 8,000"),
        ({"props": [{"kind": "creature", "x": 0, "z": 0, "size": 1}]}, 'needs a "creature"'),
        ({"herds": [{"creature": 9, "x": 0, "z": 0, "size": 1}]}, "herds[0].creature"),
        ({"herds": [{"creature": 0, "x": 0, "z": 0, "size": 1, "count": 400}] * 2}, "800 creatures"),
        ({"era": [1950]}, "era"),
        ({"version": 2}, "newer"),
    ],
)
def test_a_bad_stage_names_its_fault(tmp_path, change, words):
    (path := tmp_path / "a.stage").write_text(json.dumps(json.loads(EXAMPLE.read_bytes()) | change))
    with pytest.raises(BeastwrightError, match=r"a\.stage") as error:
        load_stage(path)
    assert words in str(error.value)
