"""Describes a picture of a stage for the render thread."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.stage.stage import View
from beastwright.viewer.stage.quality import RenderQuality
from beastwright.viewer.stage.scene import Scene

if TYPE_CHECKING:
    from beastwright.viewer.render.renderer import Renderer
    from beastwright.viewer.stage.renderer import StageRenderer


class LazyStageRenderer:
    """It keeps one view's `StageRenderer` between pictures. Only the render thread may call it."""

    def __init__(self) -> None:
        self._made: StageRenderer | None = None

    def get(self, renderer: "Renderer") -> "StageRenderer":
        from beastwright.viewer.stage.renderer import StageRenderer  # The window starts without it.

        self._made = self._made or StageRenderer(renderer)
        return self._made

    def release(self) -> None:
        if self._made:
            self._made.release()
        self._made = None


class StageRequest(NamedTuple):
    stage_renderer: LazyStageRenderer
    size: tuple[int, int]
    scene: Scene
    roads_only: bool
    view: View
    seconds: float
    quality: RenderQuality

    @property
    def model(self) -> None:
        """The stage renderer keeps its own meshes."""

    def draw(self, renderer: "Renderer") -> NDArray[np.uint8]:
        scene = replace(self.scene, batches=(), actors=()) if self.roads_only else self.scene
        return self.stage_renderer.get(renderer).draw(self.size, scene, self.view, self.seconds, self.quality)
