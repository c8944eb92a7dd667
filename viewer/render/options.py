"""What to draw, and how. This module does not import OpenGL, so a process can use it before it has a context."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beastwright.core.vectors import Floats
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING
from beastwright.viewer.scene.model import RenderModel, RenderPose

ALL_JOINTS = -1
_SOFTWARE_DRIVERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class ViewRect(NamedTuple):
    """It is in device pixels of a framebuffer, from the bottom left."""

    x: int
    y: int
    width: int
    height: int


class Crop(NamedTuple):
    """Places an area in a larger picture, which is drawn in tiles. It is in pixels, from the bottom left."""

    x: int
    y: int
    whole_width: int
    whole_height: int


class DrawItem(NamedTuple):
    """With no model, only the backdrop is drawn. With no pose, the model is at rest."""

    area: ViewRect
    model: RenderModel | None
    camera: Camera
    posed: RenderPose | None = None
    crop: Crop | None = None
    shadowed: bool = True
    """Without it there is no shadow map, whatever the options say."""

    @property
    def matrix(self) -> Floats:
        """Return the matrix from world space to the area's clip space."""
        _, _, width, height = self.area
        if self.crop is None:
            return self.camera.matrix(width / height)
        x, y, whole_width, whole_height = self.crop
        zoom = np.diag([whole_width / width, whole_height / height, 1, 1])
        zoom[:2, 3] = (whole_width - 2 * x) / width - 1, (whole_height - 2 * y) / height - 1
        return zoom @ self.camera.matrix(whole_width / whole_height)

    def enlarged(self, scale: int) -> "DrawItem":
        """Return the same picture with `scale` times as many pixels each way, at the corner of a framebuffer."""
        area = ViewRect(0, 0, scale * self.area.width, scale * self.area.height)
        return self._replace(area=area, crop=self.crop and Crop(*(scale * each for each in self.crop)))


@dataclass(frozen=True)
class RenderOptions:
    smooth: bool = True  # Multisample the picture.
    low_lod: bool = False  # Draw the models' low level of detail.
    shadow: bool = True
    cast_shadows: bool = False  # It also draws a wide floor, and costs about twice the contact shadow alone.
    floor: bool = False
    wireframe: bool = False
    skeleton: bool = False
    see_through: float = 0.25  # This is the skin's opacity over the skeleton.
    selected: str | None = None  # The part with this key is tinted, with all of its children.
    geometry: bool = True
    weights: int | None = None  # Colour the skin by the weights of one joint, or by the regions of `ALL_JOINTS`.
    backdrop: bool = True  # Without it the picture is transparent.
    grounded: bool = True  # Without it there is no floor at all, and so no shadow on one.
    lighting: str = DEFAULT_LIGHTING  # This is a key of `LIGHTINGS`.
    supersampled: bool = True  # A hide is shaded four times for each pixel, and not once.
    creature: bool = True  # Without it only the floor is drawn, with the creature's shadow.
    relief: bool = True  # An uneven floor is shaded by its slopes.
    line_width: float = 1.0  # The wireframe and the floor's lines are this many pixels wide.


def floor_spacing(model: RenderModel) -> float:
    """Returns the metres between the floor's lines: a round number near a fifth of the creature's size."""
    decade = 10.0 ** math.floor(math.log10(model.metres / 4))
    return max(step * decade for step in (1, 2, 5) if step * decade <= model.metres / 4 * 1.001)


def is_software(driver: str) -> bool:
    """`driver` is OpenGL's renderer string."""
    return any(name in driver.lower() for name in _SOFTWARE_DRIVERS)
