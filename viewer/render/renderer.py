"""Draws models with OpenGL 3.3, into whatever context is current. It knows nothing of Qt."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from beastwright.core.vectors import UP, Floats, cross, unit
from beastwright.viewer.render.creature_pass import draw_creatures
from beastwright.viewer.render.draw_pass import DrawPass, PlacedModel, key_light
from beastwright.viewer.render.gl import GL, driver_name
from beastwright.viewer.render.gl_objects import DepthMap, Framebuffer, bind_texture, plain_state
from beastwright.viewer.render.gpu_model import SHADOWS, SKIN_MATRICES
from beastwright.viewer.render.ground_pass import draw_backdrops, draw_floors
from beastwright.viewer.render.options import Crop, DrawItem, RenderOptions, ViewRect, is_software
from beastwright.viewer.render.resources import GpuResources
from beastwright.viewer.render.shaders.flat import FLAT
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import RenderModel, RenderPose

_SHADOW_MAP_SIDE = 1280
_SMALL_PICTURE = 256  # Up to this many pixels across, a shadow map of half that side looks the same.
_UNCROPPED = Crop(0, 0, 0, 0)


class Renderer:
    """It belongs to one context, and its GPU objects are freed with that context."""

    def __init__(self, resident_models: int) -> None:
        """The GPU keeps copies of the last `resident_models` models drawn, and no call may draw more."""
        self.resources = GpuResources(resident_models)
        self.software = is_software(driver_name())
        self.interrupted: Callable[[], bool] | None = None
        """If there is one, it is asked between the slow steps of a picture whether to raise `InterruptedError`."""
        self._framebuffers: dict[str, Framebuffer] = {}
        self._shadow_maps: dict[int, DepthMap] = {}
        self._ground_key: object = None

    def draw(
        self, size: tuple[int, int], items: Sequence[DrawItem], render_options: RenderOptions
    ) -> NDArray[np.uint8]:
        """Returns RGBA pixels (height, width, 4), top row first. The cameras must all face the same way."""
        plain_state()
        picture = self.framebuffer("picture", *size)
        if render_options.smooth or render_options.cast_shadows:
            for item in items:
                self._draw_alone(picture, item, render_options)
        else:
            self._passes(items, None, render_options)
        return picture.read(*size)

    def draw_animated(
        self, size: tuple[int, int], items: Sequence[DrawItem], render_options: RenderOptions, ground_key: object
    ) -> NDArray[np.uint8]:
        """Draws with no smoothing or shadow map. Backdrops and floors are reused while `ground_key` stays equal."""
        plain_state()
        placed, shared = self._placed(items, render_options), self._shared(items, None, render_options)
        ground = self.framebuffer("ground", *size)
        if ground_key != self._ground_key:
            self._draw_ground(items, placed, shared)
            self._ground_key = ground_key
        picture = self.framebuffer("picture", *size)
        ground.copy_to(picture, ViewRect(0, 0, *size))
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        draw_creatures(placed, shared)
        return picture.read(*size)

    def picture(
        self,
        width: int,
        height: int,
        model: RenderModel | None,
        camera: Camera,
        render_options: RenderOptions,
        posed: RenderPose | None = None,
        crop: Crop | None = None,
    ) -> NDArray[np.uint8]:
        """Returns RGB pixels (height, width, 3). With no backdrop, it returns premultiplied RGBA."""
        item = DrawItem(ViewRect(0, 0, width, height), model, camera, posed, crop)
        pixels = self.draw((width, height), [item], render_options)
        return pixels[..., :3].copy() if render_options.backdrop else pixels

    def framebuffer(self, name: str, width: int, height: int, samples: int = 0) -> Framebuffer:
        """Binds and returns the framebuffer of this name, which is at least this large."""
        if name not in self._framebuffers:
            self._framebuffers[name] = Framebuffer(samples=samples)
        self._framebuffers[name].bind(width, height)
        return self._framebuffers[name]

    def release_framebuffers(self) -> None:
        for framebuffer in self._framebuffers.values():
            framebuffer.release()
        for shadow_map in self._shadow_maps.values():
            shadow_map.release()
        self._framebuffers, self._shadow_maps, self._ground_key = {}, {}, None

    def checkpoint(self) -> None:
        if self.interrupted:
            GL.glFinish()  # Otherwise the work would only be queued, and could not be abandoned.
            if self.interrupted():
                raise InterruptedError

    def _draw_alone(self, picture: Framebuffer, item: DrawItem, render_options: RenderOptions) -> None:
        shadowed = item.shadowed and render_options.cast_shadows
        light = self._cast_shadows(item, item.model, render_options) if item.model and shadowed else None
        _, _, width, height = item.area
        if render_options.smooth and item.model:
            doubling = item.model.surface.hide and render_options.supersampled and not render_options.wireframe
            name, scale, samples = ("doubled", 2, 0) if doubling else ("multisampled", 1, 4)
            framebuffer = self.framebuffer(name, scale * width, scale * height, samples)
            self._passes([item.enlarged(scale)], light, render_options)
            self.checkpoint()
            framebuffer.copy_to(picture, item.area, scale)
        else:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, picture.id)
            self._passes([item], light, render_options)

    def _passes(self, items: Sequence[DrawItem], light: Floats | None, render_options: RenderOptions) -> None:
        """Each pass covers every item, because changing state costs more than a small picture does."""
        placed, shared = self._placed(items, render_options), self._shared(items, light, render_options)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT | (0 if render_options.backdrop else GL.GL_COLOR_BUFFER_BIT))
        self._draw_ground(items, placed, shared)
        if placed and render_options.creature:
            draw_creatures(placed, shared)
        plain_state()

    def _draw_ground(self, items: Sequence[DrawItem], placed: Sequence[PlacedModel], shared: DrawPass) -> None:
        if shared.render_options.backdrop:
            draw_backdrops([item.area for item in items], shared)
            self.checkpoint()
        if placed and shared.render_options.grounded:
            draw_floors(placed, shared)

    def _placed(self, items: Sequence[DrawItem], render_options: RenderOptions) -> list[PlacedModel]:
        placed = []
        for item in items:
            if model := item.model:
                triangles = model.low_lod if render_options.low_lod else model.surface
                gpu_model, posed = self.resources.on_gpu(model), item.posed or model.rest
                placed.append(PlacedModel(item.area, model, gpu_model, item.matrix, posed, triangles))
        return placed

    def _shared(self, items: Sequence[DrawItem], light: Floats | None, render_options: RenderOptions) -> DrawPass:
        crop = next((item.crop for item in items if item.crop), _UNCROPPED)
        shadows = {} if light is None else {"lightMatrix": light, "shadowMap": SHADOWS}
        return DrawPass(self.resources, items[0].camera, crop, shadows, render_options, self.checkpoint)

    def _cast_shadows(self, item: DrawItem, model: RenderModel, render_options: RenderOptions) -> Floats:
        """Fills the shadow map, leaves it on its texture unit, and returns the light's matrix."""
        texels = _SHADOW_MAP_SIDE // (2 if max((item.crop or item.area)[2:]) <= _SMALL_PICTURE else 1)
        if texels not in self._shadow_maps:
            self._shadow_maps[texels] = DepthMap(texels)
        shadow_map = self._shadow_maps[texels]
        posed = item.posed or model.rest
        toward = key_light(item.camera, render_options)
        side = unit(cross(UP, toward))
        axes = np.array([side, cross(toward, side), -toward])
        seen = posed.outline @ axes.T
        scale = 2 / (np.ptp(seen, axis=0) + 0.15)
        light = np.eye(4)
        light[:3] = np.column_stack([axes, -(seen.min(axis=0) + seen.max(axis=0)) / 2]) * scale[:, None]
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, shadow_map.id)
        GL.glViewport(0, 0, texels, texels)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        if render_options.shadow and render_options.geometry:
            GL.glEnable(GL.GL_DEPTH_TEST)
            self.resources.use(
                FLAT, skinMatrices=SKIN_MATRICES, matrix=light + np.outer((0, 0, 0.008, 0), (0, 0, 0, 1))
            )
            self.resources.on_gpu(model).draw(model.low_lod if model.bones else model.surface, posed)
            self.resources.on_gpu(model).draw_props(posed)
            GL.glDisable(GL.GL_DEPTH_TEST)
        bind_texture(SHADOWS, shadow_map.texture)
        return light
