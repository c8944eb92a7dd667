"""Builds the meshes of the terrain, the surrounding landscape and the roads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beastwright.core.skin.mesh import grid_faces
from beastwright.core.stage.height_map import CELLS, HeightMap, grid_of, hills, noise
from beastwright.core.stage.low_poly_shapes import Shape, shape_of
from beastwright.core.stage.palettes import PALETTES, linear
from beastwright.core.stage.roads import RoadLine, network_of, within
from beastwright.core.stage.stage import Terrain
from beastwright.core.vectors import Floats, Places, points_of, smoothstep

HORIZON = 7.0
"""The landscape extends to this multiple of the terrain's size."""
_RINGS, _SPOKES = 44, 256
_MOUNTAINS = 9.0  # Mountains are this many times as high as the hills.
_LIFT = 2e-5  # A road is above the terrain by this fraction of the terrain's size.
_MOST_LANES = 12


class GroundMesh(NamedTuple):
    land: HeightMap
    terrain: Shape
    horizon: Shape
    roads: list[Shape]
    rough: list[Shape]
    """These are low-detail versions of the terrain and the horizon."""


def build_ground(land: HeightMap) -> GroundMesh:
    lines = network_of(land.roads, land.size).lines
    terrain, horizon = _terrain(land), _horizon(land)
    roads = [_ribbon(land, line, number) for number, line in enumerate(lines, 1)]
    rings = [0, *range(1, _RINGS, 4), _RINGS]  # The second ring is the terrain's edge.
    rough = [_thinned(terrain, CELLS + 1, range(0, CELLS + 1, 2)), _thinned(horizon, _SPOKES + 1, rings)]
    return GroundMesh(land, terrain, horizon, roads, rough)


def _thinned(shape: Shape, columns: int, rows: Sequence[int]) -> Shape:
    """Keep only these rows, and every other column."""
    kept = np.arange(len(shape.points)).reshape(-1, columns)[list(rows), ::2]
    points, normals, colours = (each[kept.ravel()] for each in shape[1:4])
    return Shape(shape.name, points, normals, colours, grid_faces(*kept.shape))


def _sheet(name: str, places: Places, heights: Floats) -> Shape:
    return shape_of(name, points_of(places, heights).reshape(-1, 3), grid_faces(*places.shape), np.ones(3))


def natural_colours(terrain: Terrain, places: Places) -> Floats:
    palette, places = PALETTES[terrain.climate], places / terrain.size
    dryness = smoothstep(-0.7, 0.7, noise(5 * places, terrain.seed + 1, 4, 0.6))[..., None]
    return linear(palette.lush) + dryness * (linear(palette.dry) - linear(palette.lush))


def _covered(terrain: Terrain, name: str, places: Places, heights: Floats) -> Shape:
    """Steep ground is bare."""
    sheet, colours = _sheet(name, places, heights), natural_colours(terrain, places.ravel())
    bare = smoothstep(0.9, 0.74, sheet.normals[:, 1:2])
    return sheet._replace(colours=colours + bare * (linear(PALETTES[terrain.climate].stone) - colours))


def _terrain(land: HeightMap) -> Shape:
    """A road's colour spreads to its verges."""
    grid, network = grid_of(land.size), network_of(land.roads, land.size)
    sheet = _covered(land.terrain, "terrain", grid, land.heights)
    if network.lines:
        near = network.nearest(grid.ravel())
        ragged = near.clearances * CELLS / land.size + noise(grid.ravel() * 40 / land.size, 0, 2)
        colours = np.array([linear(line.road.colour) for line in network.lines])[near.lines]
        verges = smoothstep(1.6, -0.8, ragged)[:, None]
        return sheet._replace(colours=sheet.colours + verges * (0.8 * colours - sheet.colours))
    return sheet


def _horizon(land: HeightMap) -> Shape:
    """Build rings that go from squares to circles. The first is under the terrain's edge, so that no crack shows."""
    side = np.linspace(-1, 1, _SPOKES // 4, endpoint=False)
    square = np.append(np.outer([1, -1j, -1, 1j], 1 - 1j * side), 1 + 1j) * land.size / 2
    reaches = np.append(0.97, (2 * HORIZON) ** (np.linspace(0, 1, _RINGS) ** 1.3))[:, None]
    rounded = smoothstep(1, 4, reaches)
    places = square * reaches * (1 + rounded * (land.size / 2 / np.abs(square) - 1))
    ridges = 1 - np.abs(noise(places / land.size * 0.42, land.terrain.seed + 2, 5, 0.45))
    heights = hills(land.terrain, places) + _MOUNTAINS * land.terrain.height * smoothstep(2.5, 10, reaches) * ridges**3
    heights += (land.at(square) - heights[1]) * smoothstep(1.3, 1, reaches)
    heights[0] = land.at(places[0]) - 0.01 * land.size
    sheet = _covered(land.terrain, "horizon", places, heights)
    sheet.normals[: 2 * (_SPOKES + 1)] = np.tile(sheet.normals[2 * (_SPOKES + 1) : 3 * (_SPOKES + 1)], (2, 1))
    sheet.colours[: 2 * (_SPOKES + 1)] = natural_colours(land.terrain, places[:2].ravel())
    return sheet


def _ribbon(land: HeightMap, line: RoadLine, number: int) -> Shape:
    """Each vertex is raised by as much as the ground bulges between it and the next."""
    road = line.road
    across = np.linspace(-0.5, 0.5, int(np.clip(1.5 * road.width * CELLS / land.size, 3, _MOST_LANES)) + 1)
    places = within(line.places[:, None] - 1j * line.ways[:, None] * across * road.width, land.size / 2)[:, ::-1]
    faces, heights = grid_faces(*places.shape)[:, ::-1], land.at(places).ravel()
    mixes = np.array([(3, 3, 0), (0, 3, 3), (3, 0, 3), (2, 2, 2)]).T / 6
    bulges, lifts = (land.at(places.ravel()[faces] @ mixes) - heights[faces] @ mixes).max(axis=1), 0 * heights
    np.maximum.at(lifts, faces, bulges[:, None])
    heights += lifts + _LIFT * land.size * (1 + number % 8 / 4)
    wear = (1 - 0.8 * across**2 + 0.1 * noise(places / road.width * 1.5, number, 3)).reshape(-1, 1)
    points = points_of(places.ravel(), heights)
    return shape_of(f"road_{number}", points, faces, (wear * linear(road.colour)).clip(0, 1))
