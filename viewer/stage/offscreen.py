"""Renders pictures of a stage with no window."""

import numpy as np
from PIL import Image

from beastwright.core.stage.grass import grass
from beastwright.core.stage.stage import ASPECT, Stage
from beastwright.core.vectors import Floats
from beastwright.rig.stage.trajectories import Agent
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.stage.quality import FILMED, FINAL
from beastwright.viewer.stage.scene import (
    CreatureMesh,
    Scene,
    bake_animation,
    batches_of,
    prepare_scenery,
    triangles_of,
)

_TALLEST_GRASS, _GRASS = 0.32, 0.14  # in metres, and as a fraction of the smallest creature's size
_MOST_DRAWN = 4096  # pixels across. Within that, a still is drawn at twice its size.


def draw_stage(
    stage: Stage, agents: list[Agent], creature_meshes: list[CreatureMesh], width: int, times: Floats, still: bool
) -> list[Image.Image]:
    """`times` must be evenly spaced, and there is one mesh for each agent."""
    scenery, view = prepare_scenery(stage.terrain, stage.roads), stage.view
    animations = (bake_animation(agent, scenery.land, stage.seconds, np.array(times)) for agent in agents)
    actors = list(zip(creature_meshes, animations, strict=True))
    blades = grass(scenery.land, view, min([_TALLEST_GRASS, *(_GRASS * animation.size for _, animation in actors)]))
    scene = Scene(scenery, batches_of(stage, scenery.land), actors, stage.light, blades and triangles_of(blades))
    scale = 2 if still and 2 * width <= _MOST_DRAWN else 1
    size = scale * width, scale * round(width / ASPECT)
    with headless_renderer() as plain:
        from beastwright.viewer.stage.renderer import StageRenderer  # OpenGL binds on import

        renderer, quality = StageRenderer(plain), FINAL if still else FILMED
        frames = (renderer.draw(size, scene, view, time, quality) for time in times)
        return [Image.fromarray(pixels[..., :3]).reduce(scale) for pixels in frames]


def looped(frames: list[Image.Image], overlap: int) -> list[Image.Image]:
    """The last frames dissolve into the first, so that creatures that have travelled do not jump back."""
    ending = [
        Image.blend(frames[index - overlap], frames[index], (index + 1) / (overlap + 1)) for index in range(overlap)
    ]
    return frames[overlap : len(frames) - overlap] + ending
