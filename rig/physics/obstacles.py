"""Obstacles: boxes that stay where they are."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.vectors import Floats
from beastwright.rig.physics.colliders import Colliders

_STEPS = 5


def build_boxes(obstacles: Sequence[str | Sequence[float]], shapes: Colliders, height: float) -> Floats:
    """Return rows (n, 6) of centre and size. Named ones are cut to fit the creature, and stand on its right."""
    (right, _, back), (left, top, front) = shapes.low, shapes.high
    middle, span, rows = (back + front) / 2, 1.15 * (front - back), list[Sequence[float]]()
    trunk = np.array([capsule.start for capsule in shapes.capsules if capsule.start[1] < height])[:, 0].min()
    for obstacle in obstacles:
        if not isinstance(obstacle, str):
            rows.append(obstacle)
        elif obstacle == "block":
            rows.append((trunk - 0.65 * height, 0.22 * height, middle, 0.6 * height, 0.44 * height, 0.6 * span))
        elif obstacle == "wall":
            rows.append((right - 0.5 * height, top / 2, middle, 0.2 * height, top, span))
        else:
            rise, tread, edge = 0.26 * height, 0.3 * height, trunk - 0.08 * height
            rows.append(((edge + left) / 2, _STEPS * rise / 2, middle, left - edge, _STEPS * rise, span))
            for step in range(1, _STEPS):
                tall = (_STEPS - step) * rise
                rows.append((edge - (step - 0.5) * tread, tall / 2, middle, tread, tall, span))
    return np.array(rows, float).reshape(-1, 6)


def footing(boxes: Floats, shapes: Colliders) -> float:
    """Return how far the creature has to be lifted to start clear of them all."""
    points = np.array([(*end, c.radius) for c in shapes.capsules for end in (c.start, c.end)])
    over = (np.abs(points[:, None, ::2] - boxes[:, :3:2]) < boxes[:, 3::2] / 2).all(axis=-1)
    bottoms, tops = boxes[:, 1] - boxes[:, 4] / 2, boxes[:, 1] + boxes[:, 4] / 2
    sunk = np.where(over & (bottoms < shapes.high[1]), tops - (points[:, 1] - points[:, 3])[:, None], 0)
    return float(sunk.max(initial=0))
