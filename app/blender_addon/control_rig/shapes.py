"""The wire shapes that controls are drawn with. Each reaches 1 from its centre, and a ring goes round Y."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import bpy
from bpy.types import Object
from mathutils import Matrix, Vector

Line = Sequence[tuple[float, float, float]]


class ControlShape(NamedTuple):
    kind: str
    frame: Matrix
    """It gives the shape's centre and axes in the armature's space."""
    size: float | tuple[float, float, float]


def _arc(start: float = 0.0, end: float = 360.0, steps: int = 32) -> list[tuple[float, float]]:
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(math.cos(angle), math.sin(angle)) for angle in angles]


def _rounded_square(corner: float) -> list[tuple[float, float]]:
    centres = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
    points = [
        (x * (1 - corner) + corner * a, y * (1 - corner) + corner * b)
        for quarter, (x, y) in enumerate(centres)
        for a, b in _arc(90 * quarter, 90 * quarter + 90, 5)
    ]
    return _closed(points)


def _closed(points: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    return [*points, points[0]]


def _in_three_planes(points: Sequence[tuple[float, float]]) -> list[Line]:
    return [[(a, b, 0) for a, b in points], [(a, 0, b) for a, b in points], [(0, a, b) for a, b in points]]


def _box() -> Iterator[Line]:
    for a, b in product((-1, 1), repeat=2):
        yield from ([(-1, a, b), (1, a, b)], [(a, -1, b), (a, 1, b)], [(a, b, -1), (a, b, 1)])


def _curved_arrow() -> Iterator[Line]:
    """It goes round X, and has a head at each end."""
    yield [(0, b, a) for a, b in _arc(-40, 40, 12)]
    for way in (-1, 1):
        (a, b), (c, d) = _arc(26 * way, 40 * way, 1)
        yield [(-0.14, b, a), (0, d, c), (0.14, b, a), (-0.14, b, a)]


_LINES: dict[str, list[Line]] = {
    "line": [[(0, 0, 0), (0, 1, 0)]],
    "ring": [[(a, 0, b) for a, b in _arc()]],
    "frame": [[(a, 0, b) for a, b in _rounded_square(0.35)]],
    "plate": [[(a, b, 0) for a, b in _rounded_square(0.3)]],
    "sole": [[(a, b, 0) for a, b in _rounded_square(0.6)]],
    "chin": [
        [(a, 0, b) for a, b in _closed([*_arc(10, 170, 16), *((1.25 * a, 1.25 * b) for a, b in _arc(170, 10, 16))])]
    ],
    "saddle": [[(a, 0.18 * (a * a - b * b), b) for a, b in _arc()]],
    "root": [[(a, b, 0) for a, b in _arc(steps=64)], [(-0.12, -1.04, 0), (0, -1.2, 0), (0.12, -1.04, 0)]],
    "diamond": _in_three_planes(_arc(steps=4)),
    "box": list(_box()),
    "arrow": list(_curved_arrow()),
    "gear": [[(0, a * (r := 0.7 if step // 2 % 2 else 1), b * r) for step, (a, b) in enumerate(_arc())]],
    "target": [
        [(0, -0.5, 0), (0, 0.5, 0)],
        [(a, 0, b) for a, b in _arc()],
        *([(0.7 * a, 0, 0.7 * b), (1.3 * a, 0, 1.3 * b)] for a, b in _arc(0, 270, 3)),
    ],
    "eye": [[(a, 0, 0.55 * b * abs(b)) for a, b in _arc()], [(0.35 * a, 0, 0.35 * b) for a, b in _arc(steps=12)]],
}


def widget(kind: str) -> Object:
    """All rigs share it. It is in no scene, so it is neither rendered nor exported."""
    name = f"WGT-beastwright_{kind}"
    if name not in bpy.data.objects:
        points: list[tuple[float, float, float]] = []
        edges: list[tuple[int, int]] = []
        for line in _LINES[kind]:
            edges += pairwise(range(len(points), len(points) + len(line)))
            points += line
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(points, edges, [])
        bpy.data.objects.new(name, mesh)
    return bpy.data.objects[name]


def aimed(origin: Vector, y: Vector, z: Vector) -> Matrix:
    """Return a frame whose Y axis is along `y`, and whose Z axis is as near to `z` as it can be."""
    y = y.normalized()
    x = y.cross(z) if y.cross(z).length > 1e-6 * z.length else y.orthogonal()
    axes = Matrix((x.normalized(), y, x.normalized().cross(y))).transposed()
    return moved(axes.to_4x4(), origin)


def moved(frame: Matrix, origin: Vector) -> Matrix:
    placed = frame.copy()
    placed.translation = origin
    return placed
