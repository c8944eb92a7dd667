"""The programs, textures and meshes that one context keeps on the GPU."""

from collections import OrderedDict
from collections.abc import Collection
from typing import Any

from beastwright.core.hide.tiles import all_tiles, noise_volume
from beastwright.core.skin.patterns import pattern_texture
from beastwright.core.vectors import Floats
from beastwright.viewer.render.gl import GL, generate
from beastwright.viewer.render.gl_objects import Program, bind_texture, float_texture, solid_texture
from beastwright.viewer.render.gpu_model import ENVIRONMENT, NOISE, PATTERN, TILES, GpuModel
from beastwright.viewer.render.shaders.hide import uniform_of
from beastwright.viewer.scene.environment_map import environment_map
from beastwright.viewer.scene.lighting import LIGHTINGS
from beastwright.viewer.scene.model import RenderModel, VertexData


class GpuResources:
    """Each is made when it is first used."""

    def __init__(self, resident_models: int) -> None:
        self._resident_models = resident_models
        self._programs: dict[tuple[str, ...], Program] = {}
        self._gpu_models: OrderedDict[RenderModel, GpuModel] = OrderedDict()
        self._patterns: dict[str, int] = {}
        self._environments: dict[str, int] = {}
        self._has_tiles = False
        self.no_vertices = generate(GL.glGenVertexArrays)
        """This vertex array is for shaders that make their own corners."""

    def on_gpu(self, model: RenderModel) -> GpuModel:
        if model not in self._gpu_models:
            self._gpu_models[model] = GpuModel()
            if len(self._gpu_models) > self._resident_models:
                self._gpu_models.popitem(last=False)[1].release()
        self._gpu_models.move_to_end(model)
        return self._gpu_models[model]

    def use(self, sources: tuple[str, ...], **uniforms: Any) -> Program:
        if sources not in self._programs:
            self._programs[sources] = Program(sources)
        self._programs[sources].use()
        self._programs[sources].set(**uniforms)
        return self._programs[sources]

    def keep_only(self, models: Collection[RenderModel]) -> None:
        for model in self._gpu_models.keys() - models:
            self._gpu_models.pop(model).release()

    def set_coat(self, program: Program, triangles: VertexData, ink: Floats | None) -> None:
        """Gives a program the pattern and the hide of a mesh."""
        program.set(pattern=PATTERN, tiles=TILES, noise=NOISE)
        if triangles.pattern or triangles.hide:
            self._bind_pattern(triangles.pattern or "plain")
            program.set(ink=ink)
        if hide := triangles.hide:
            if not self._has_tiles:
                self._has_tiles = True
                float_texture(GL.GL_TEXTURE_2D_ARRAY, TILES, all_tiles())
                float_texture(GL.GL_TEXTURE_3D, NOISE, noise_volume())
            program.set(hideSize=hide.size, **{uniform_of(name): v for name, v in hide.settings._asdict().items()})

    def _bind_pattern(self, pattern: str) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + PATTERN)
        if pattern not in self._patterns:
            self._patterns[pattern] = solid_texture(pattern_texture(pattern))
        GL.glBindTexture(GL.GL_TEXTURE_3D, self._patterns[pattern])
        GL.glActiveTexture(GL.GL_TEXTURE0)

    def bind_environment(self, lighting: str) -> None:
        if lighting not in self._environments:
            levels = environment_map(LIGHTINGS[lighting]).levels
            self._environments[lighting] = float_texture(GL.GL_TEXTURE_3D, ENVIRONMENT, levels)
        bind_texture(ENVIRONMENT, self._environments[lighting], GL.GL_TEXTURE_3D)
