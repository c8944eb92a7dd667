"""Builds grass in front of the camera for a render."""

import math

import numpy as np

from beastwright.core.stage.ground_mesh import natural_colours
from beastwright.core.stage.height_map import HeightMap, noise
from beastwright.core.stage.low_poly_shapes import Shape
from beastwright.core.stage.roads import network_of
from beastwright.core.stage.stage import View
from beastwright.core.vectors import UP, points_of, smoothstep, unit

_TUFTS, _BLADES = 26_000, 6
_REACH = 330  # Grass reaches this many times its height from the camera. Further off it is under a pixel wide.
_ROOT, _TIP = 0.8, np.array([1.45, 1.35, 1.15])  # These multiply the colour of the ground.


def grass(land: HeightMap, view: View, height: float) -> Shape | None:
    """Grass grows in patches, avoids the roads, and is lit as the ground is."""
    rng, direction = np.random.default_rng(land.terrain.seed), -np.exp(1j * view.yaw)
    eye = complex(view.z, view.x) - direction * view.distance * math.cos(view.pitch)
    fractions, widest = rng.uniform(0.01, 1, _TUFTS) ** 1.5, min(1.2 * math.atan(view.spread) + view.pitch**2, math.pi)
    places = eye + direction * _REACH * height * fractions * np.exp(1j * rng.uniform(-widest, widest, _TUFTS))
    verges = network_of(land.roads, land.size).nearest(places).clearances / height
    growth = smoothstep(0, 5, verges) * (0.6 + 0.55 * noise(places / height / 14, 0, 3)) * smoothstep(1, 0.6, fractions)
    growing = (growth > 0.15) & (np.maximum(np.abs(places.real), np.abs(places.imag)) < land.size / 2)
    if land.terrain.climate == "snow" or not growing.any():
        return None
    colours = natural_colours(land.terrain, places[growing]) * rng.uniform(0.8, 1.15, (int(growing.sum()), 1))
    places, growth, fractions, colours = (
        np.repeat(each, _BLADES, axis=0) for each in (places[growing], growth[growing], fractions[growing], colours)
    )
    leans, rises = rng.normal(0, 0.28, (len(places), 2)) @ (1, 1j), height * growth * rng.uniform(0.5, 1.3, len(places))
    roots, side = places + height * leans * (0.5 + 2 * fractions), 1j * direction * height * (0.035 + 0.12 * fractions)
    corners = np.stack([roots + side, roots - side, roots + leans * rises], axis=1)
    points = points_of(corners, land.at(corners[:, 0])[:, None] + np.outer(rises, (0, 0, 1))).reshape(-1, 3)
    shades = np.stack([_ROOT * colours, _ROOT * colours, _TIP * colours], axis=1).reshape(-1, 3).clip(0, 1)
    normals = np.repeat(unit(UP + points_of(0.5 * leans)), 3, axis=0)
    return Shape("grass", points, normals, shades, np.arange(len(points)).reshape(-1, 3))
