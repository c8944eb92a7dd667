"""What the renderer hands to each of its passes."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from beastwright.core.vectors import Floats
from beastwright.viewer.render.gpu_model import ENVIRONMENT, SKIN_MATRICES, GpuModel
from beastwright.viewer.render.options import Crop, RenderOptions, ViewRect
from beastwright.viewer.render.resources import GpuResources
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.environment_map import environment_map
from beastwright.viewer.scene.lighting import LIGHTINGS
from beastwright.viewer.scene.model import RenderModel, RenderPose, VertexData


class PlacedModel(NamedTuple):
    area: ViewRect
    model: RenderModel
    gpu_model: GpuModel
    matrix: Floats
    posed: RenderPose
    triangles: VertexData


class DrawPass(NamedTuple):
    """Every item of one pass is drawn with these."""

    resources: GpuResources
    camera: Camera
    crop: Crop
    shadows: dict[str, Any]
    """These are the shadow map's uniforms, and are empty without one."""
    render_options: RenderOptions
    checkpoint: Callable[[], None]
    """It is called between the slow steps, and may raise an exception to abandon the picture."""

    @property
    def lights(self) -> dict[str, Any]:
        """These are the uniforms that every lit surface needs."""
        lighting, yaw = LIGHTINGS[self.render_options.lighting], self.camera.yaw
        clay = (*lighting.clay, 1) if lighting.clay and self.render_options.weights is None else (0, 0, 0, 0)
        uniforms = {"toViewer": self.camera.axes[2], "clay": clay, "environment": ENVIRONMENT}
        uniforms["harmonics"] = environment_map(lighting).harmonics
        uniforms |= {
            "turnCos": math.cos(yaw),
            "turnSin": math.sin(yaw),
            "skinMatrices": SKIN_MATRICES,
            "crop": self.crop,
        }
        for name, lamp in (("key", lighting.key), ("rim", lighting.rim)):
            uniforms |= {name: lamp.direction(yaw), f"{name}Colour": lamp.colour}
        return uniforms


def key_light(camera: Camera, render_options: RenderOptions) -> Floats:
    return LIGHTINGS[render_options.lighting].key.direction(camera.yaw)
