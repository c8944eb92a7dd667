"""The lighting set-ups. Their lamps turn with the camera, and their sky stays overhead."""

import math
from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats

Colour = tuple[float, float, float]


class Lamp(NamedTuple):
    yaw: float
    """It stands this many radians to the viewer's right."""
    pitch: float
    colour: Colour

    def direction(self, camera_yaw: float) -> Floats:
        yaw, level = camera_yaw + self.yaw, math.cos(self.pitch)
        return np.array([level * math.sin(yaw), math.sin(self.pitch), level * math.cos(yaw)])


class Lighting(NamedTuple):
    title: str
    purpose: str
    key: Lamp
    """Only this lamp casts shadows."""
    fill: Lamp
    """It is a wide panel in the environment map, with the sky and the ground."""
    rim: Lamp
    sky: Colour
    ground: Colour
    backdrop: tuple[Colour, Colour]
    """These sRGB colours are for the middle and the corners."""
    clay: Colour | None = None
    """This colour replaces all of the creature's."""

    def backdrop_at(self, toward_rim: float) -> Colour:
        red, green, blue = (middle + toward_rim * (rim - middle) for middle, rim in zip(*self.backdrop, strict=True))
        return red, green, blue

    @property
    def dark(self) -> bool:
        """Text over the backdrop must be light."""
        return sum(self.backdrop[1]) < 1.3

    @property
    def lit(self) -> bool:
        """With the key lamp off, the floor has no shadow."""
        return any(self.key.colour)


_STUDIO = Lighting(
    "Studio",
    "Three lamps, on a dark backdrop",
    Lamp(-0.85, 0.8, (2.95, 2.66, 2.3)),
    Lamp(0.9, 0.1, (0.26, 0.29, 0.35)),
    Lamp(2.45, 0.5, (2.1, 2.45, 3.0)),
    (0.3, 0.33, 0.4),
    (0.15, 0.125, 0.105),
    ((0.32, 0.325, 0.345), (0.14, 0.145, 0.17)),
)
_OFF = Lamp(-0.8, 0.78, (0, 0, 0))
LIGHTINGS = {
    "studio": _STUDIO,
    "daylight": Lighting(
        "Daylight",
        "A high sun and a blue sky, on a light backdrop",
        Lamp(-0.75, 0.9, (2.1, 1.95, 1.7)),
        Lamp(0.6, -0.3, (0.14, 0.12, 0.09)),
        Lamp(2.4, 0.45, (0.5, 0.6, 0.75)),
        (0.4, 0.5, 0.68),
        (0.3, 0.26, 0.2),
        ((0.79, 0.8, 0.81), (0.58, 0.63, 0.7)),
    ),
    "dusk": Lighting(
        "Dusk",
        "A low, warm sun",
        Lamp(-1.2, 0.35, (2.6, 1.35, 0.55)),
        Lamp(0.9, 0.3, (0.1, 0.13, 0.28)),
        Lamp(2.5, 0.5, (0.7, 0.65, 1.5)),
        (0.16, 0.19, 0.38),
        (0.13, 0.08, 0.07),
        ((0.42, 0.3, 0.32), (0.13, 0.13, 0.23)),
    ),
    "rim": Lighting(
        "Rim",
        "Two lamps behind, which draw the outline",
        Lamp(-2.2, 0.6, (4.2, 3.5, 2.7)),
        Lamp(0.2, 0.3, (0.3, 0.32, 0.37)),
        Lamp(2.35, 0.35, (2.4, 3.1, 4.4)),
        (0.08, 0.09, 0.12),
        (0.04, 0.035, 0.03),
        ((0.2, 0.205, 0.225), (0.07, 0.07, 0.085)),
    ),
    "clay": _STUDIO._replace(title="Clay", purpose="One colour, to judge the forms", clay=(0.26, 0.19, 0.145)),
    "silhouette": Lighting(
        "Silhouette",
        "Black on white, to judge the shape",
        _OFF,
        _OFF,
        _OFF,
        (0, 0, 0),
        (0, 0, 0),
        ((0.9,) * 3, (0.8,) * 3),
        (0, 0, 0),
    ),
}
DEFAULT_LIGHTING, SILHOUETTE = "studio", "silhouette"
