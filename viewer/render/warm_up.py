"""Has the driver compile the shaders of the grid's first cells, while the first creatures are being built."""

from dataclasses import replace

import numpy as np

from beastwright.viewer.render.options import DrawItem, RenderOptions, ViewRect
from beastwright.viewer.render.renderer import Renderer
from beastwright.viewer.scene.bounds import contact_of
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel, RenderPose
from beastwright.viewer.scene.primitives import boxes

_SIDE = 8
_JOINTS = 3  # Mesa compiles another variant for a texture whose side is a power of two, which few skeletons have.


def warm_up(renderer: Renderer) -> None:
    """It draws a box, because drivers finish compiling only at the first draw."""
    box = boxes(np.array([[0, 0.3, 0, 0.5, 0.5, 0.5]]), np.ones(3))
    points = box.vertices[:, :3].astype(float)
    rest = RenderPose(np.tile(np.eye(3, 4, dtype=np.float32), (_JOINTS, 1, 1)), points, contact_of(points))
    for surface in (replace(box, pattern="plain"), box):
        model = RenderModel(surface, surface, None, rest, 1.0, np.zeros(3), (), (), np.zeros(3), ())
        renderer.draw(
            (_SIDE, _SIDE), [DrawItem(ViewRect(0, 0, _SIDE, _SIDE), model, Camera())], RenderOptions(smooth=False)
        )
