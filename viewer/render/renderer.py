"""Draws models with OpenGL 3.3, into whatever context is current. It knows nothing of Qt."""

import math
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from beastwright.core.genes.keys import is_within
from beastwright.core.hide.tiles import all_tiles, noise_volume
from beastwright.core.skin.patterns import pattern_texture
from beastwright.core.vectors import UP, Floats, cross, unit
from beastwright.viewer.render import shaders
from beastwright.viewer.render.gl_objects import (
    DepthMap,
    Framebuffer,
    Program,
    bind_texture,
    float_texture,
    solid_texture,
)
from beastwright.viewer.render.gpu_model import CONTACT, ENVIRONMENT, MOVES, NOISE, PATTERN, SHADOWS, TILES, GpuModel
from beastwright.viewer.render.hide_shader import uniform_of
from beastwright.viewer.render.options import Crop, DrawItem, RenderOptions, ViewRect
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.environment_map import environment_map
from beastwright.viewer.scene.lighting import LIGHTINGS
from beastwright.viewer.scene.model import FLOOR_REACH, RenderModel, RenderPose, VertexData

_SHADOW_MAP_SIDE = 1280
_FLOOR_RADIUS, _SMALL_FLOOR_RADIUS = 1.5, 0.8
_WIRES_NEARER = 3e-5  # The wireframe is drawn this much in front of the surface, in clip space.
ALL_JOINTS = -1
_UNCROPPED = Crop(0, 0, 0, 0)
_SOFTWARE_DRIVERS = (b"llvmpipe", b"softpipe", b"swiftshader", b"software", b"basic render")


class _Placed(NamedTuple):
    area: ViewRect
    model: RenderModel
    gpu_model: GpuModel
    matrix: Floats
    posed: RenderPose
    triangles: VertexData


class _Pass(NamedTuple):
    """Every item of one pass is drawn with these."""

    camera: Camera
    crop: Crop
    shadows: dict[str, Any]
    """These are the shadow map's uniforms, and are empty without one."""
    render_options: RenderOptions


class Renderer:
    """It belongs to one context, and its GPU objects are freed with that context."""

    def __init__(self, resident_models: int) -> None:
        """The GPU keeps copies of the last `resident_models` models drawn, and no call may draw more."""
        self._resident_models = resident_models
        driver = (GL.glGetString(GL.GL_RENDERER) or b"").lower()
        self.software = any(name in driver for name in _SOFTWARE_DRIVERS)
        self._programs: dict[tuple[str, ...], Program] = {}
        self._gpu_models: OrderedDict[RenderModel, GpuModel] = OrderedDict()
        self._no_vertices = int(GL.glGenVertexArrays(1))
        self._multisampled, self._picture = Framebuffer(samples=4), Framebuffer()
        self._doubled, self._has_tiles = Framebuffer(), False
        self._patterns: dict[str, int] = {}
        self._environments: dict[str, int] = {}
        self._shadows: DepthMap | None = None

    def draw(self, target: int, items: Sequence[DrawItem], render_options: RenderOptions) -> None:
        """Draws into the framebuffer `target`, which needs a depth buffer. The cameras must all face the same way."""
        plain_state()
        if render_options.smooth or render_options.context:
            for item in items:
                self._draw_alone(target, item, render_options)
        else:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)
            self._passes(items, None, render_options)
        GL.glBindVertexArray(0)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)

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
        self._picture.bind(width, height)
        item = DrawItem(ViewRect(0, 0, width, height), model, camera, posed, crop)
        self.draw(self._picture.id, [item], render_options)
        pixels = self._picture.read(width, height)
        return pixels[..., :3].copy() if render_options.backdrop else pixels

    def upload_again(self, model: RenderModel) -> None:
        """Call this after the model's vertices have been changed in place."""
        self.on_gpu(model).drop_vertices()

    def _draw_alone(self, target: int, item: DrawItem, render_options: RenderOptions) -> None:
        light = None
        if item.model and render_options.context:
            light = self._cast_shadows(item.model, item.posed or item.model.rest, item.camera, render_options)
        x, y, width, height = item.area
        if render_options.smooth and item.model:
            doubling = item.model.surface.hide and render_options.supersampled and not render_options.wireframe
            framebuffer, scale = (self._doubled, 2) if doubling else (self._multisampled, 1)
            framebuffer.bind(scale * width, scale * height)
            self._passes([item.enlarged(scale)], light, render_options)
            framebuffer.copy_to(target, x, y, width, height, scale)
        else:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)
            self._passes([item], light, render_options)

    def _passes(self, items: Sequence[DrawItem], light: Floats | None, render_options: RenderOptions) -> None:
        """Each pass covers every shot, because changing state costs more than a small picture does."""
        GL.glClearColor(0, 0, 0, 0)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT | (0 if render_options.backdrop else GL.GL_COLOR_BUFFER_BIT))
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        centre, rim = LIGHTINGS[render_options.lighting].backdrop
        crop = next((item.crop for item in items if item.crop), _UNCROPPED)
        self.use(shaders.BACKDROP, centre=centre, rim=rim, crop=crop)
        GL.glBindVertexArray(self._no_vertices)
        for item in items if render_options.backdrop else ():
            GL.glViewport(*item.area)
            GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
        placed = []
        for item in items:
            if model := item.model:
                triangles = model.low_lod if render_options.low_lod else model.surface
                posed = item.posed or model.rest
                placed.append(_Placed(item.area, model, self.on_gpu(model), item.matrix, posed, triangles))
        if placed:
            shadows = {} if light is None else {"lightMatrix": light, "shadowMap": SHADOWS}
            shared = _Pass(items[0].camera, crop, shadows, render_options)
            if render_options.grounded:
                self._floors(placed, shared)
            if render_options.creature:
                self._creatures(placed, shared)
        plain_state()

    def _floors(self, placed: Sequence[_Placed], shared: _Pass) -> None:
        """The first item decides the spacing of the floor's lines, and whether the floor is level."""
        camera, crop, shadows, render_options = shared
        GL.glEnable(GL.GL_BLEND)
        GL.glBindVertexArray(self._no_vertices)
        hills = placed[0].posed.hills
        program = self.use(
            shaders.floor(bool(shadows), render_options.floor, hills is not None),
            contact=CONTACT,
            contactReach=FLOOR_REACH,
            reach=_FLOOR_RADIUS
            if shadows or hills is not None
            else _SMALL_FLOOR_RADIUS
            if render_options.floor
            else FLOOR_REACH,
            spacing=placed[0].posed.spacing or floor_spacing(placed[0].model) / placed[0].model.metres,
            shade=float(render_options.shadow and render_options.geometry and LIGHTINGS[render_options.lighting].lit),
            relief=float(render_options.relief),
            lineWidth=float(render_options.line_width),
            crop=crop,
            **shadows,
        )
        for area, _, gpu_model, matrix, posed, _ in placed:
            GL.glViewport(*area)
            gpu_model.contact.bind(CONTACT, posed.contact)
            program.set(matrix=matrix, under=posed.under, travel=posed.travel)
            if hills is None:
                GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
            else:
                program.set(key=_key_light(camera, render_options), hill0=hills[0], hill1=hills[1], hill2=hills[2])
                GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 2 * shaders.HILL_CELLS + 2, shaders.HILL_CELLS)
        GL.glDisable(GL.GL_BLEND)

    def _creatures(self, placed: Sequence[_Placed], shared: _Pass) -> None:
        camera, crop, shadows, render_options = shared

        def each(program: Program, items: Sequence[_Placed] = placed, bones: bool = False) -> None:
            for area, model, gpu_model, matrix, posed, triangles in items:
                GL.glViewport(*area)
                if items is not placed:
                    self._set_model_uniforms(program, model, triangles, render_options)
                program.set(matrix=matrix)
                vertices = model.bones if bones and model.bones else triangles
                gpu_model.draw(vertices, posed, None if items is placed else program)

        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)
        lights = _lights(camera, render_options) | {"moves": MOVES, "crop": crop}
        self._bind_environment(render_options.lighting)
        x_ray, show_weights = (
            render_options.skeleton and all(item.model.bones for item in placed),
            render_options.weights is not None,
        )
        for item in (item for item in placed if item.posed.props):
            sources = shaders.surface(bool(shadows) and render_options.shadow)
            self.use(sources, opacity=1.0, firstSelected=1.0, lastSelected=0.0, matrix=item.matrix, **lights, **shadows)
            GL.glViewport(*item.area)
            item.gpu_model.draw_props(item.posed)
        for item in (item for item in placed if item.model.scenery and render_options.geometry):
            self._scenery(item, lights, shared)
        if x_ray:
            plain = self.use(shaders.surface(), opacity=1.0, firstSelected=1.0, lastSelected=0.0, **lights)
            each(plain, bones=True)
        if not render_options.geometry:
            return
        if x_ray:
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            GL.glColorMask(False, False, False, False)  # depth first, so that only the nearest skin shows
            each(plain)
            GL.glColorMask(True, True, True, True)
            GL.glEnable(GL.GL_BLEND)
        detailed = not (x_ray or render_options.wireframe or show_weights)
        cards = [item._replace(triangles=item.triangles.cards) for item in placed if item.triangles.cards and detailed]
        for coat in shaders.COATS:
            if (
                items := cards
                if coat == "CARDS"
                else [i for i in placed if coat_of(i.triangles, show_weights, detailed) == coat]
            ):
                shadowed, quick = bool(shadows) and render_options.shadow and not x_ray, render_options.low_lod
                opacity = 1.0 if not x_ray else 0.6 if show_weights else render_options.see_through
                program = self.use(
                    shaders.surface(shadowed, coat, show_weights, quick), opacity=opacity, **lights, **shadows
                )
                program.set(shownJoint=float(render_options.weights or 0))
                (GL.glDisable if coat == "CARDS" else GL.glEnable)(GL.GL_CULL_FACE)
                if coat == "CARDS" and render_options.smooth and not render_options.supersampled:
                    GL.glEnable(GL.GL_SAMPLE_ALPHA_TO_COVERAGE)
                    program.set(soft=1.0)
                else:
                    program.set(soft=0.0)
                each(program, items)
                GL.glDisable(GL.GL_SAMPLE_ALPHA_TO_COVERAGE)
        if render_options.wireframe:
            self._wireframes(placed, 0.2 if x_ray else 0.65, render_options.line_width)

    def _scenery(self, item: _Placed, lights: dict[str, Any], shared: _Pass) -> None:
        """It is left out when the camera is under the floor, where it would hide the feet."""
        if shared.camera.axes[2, 1] < 0:
            return
        quick = shared.render_options.low_lod
        sources = shaders.surface(bool(shared.shadows) and shared.render_options.shadow, "IMPORTED", False, quick)
        program = self.use(sources, opacity=1.0, firstSelected=1.0, lastSelected=0.0, **lights, **shared.shadows)
        program.set(matrix=item.matrix, soft=0.0)
        GL.glViewport(*item.area)
        for surface, low_lod in item.model.scenery:
            item.gpu_model.draw_still(low_lod if quick else surface, item.posed, program)

    def _wireframes(self, placed: Sequence[_Placed], opacity: float, width: float) -> None:
        GL.glEnable(GL.GL_BLEND)
        GL.glDisable(GL.GL_CULL_FACE)
        sources = shaders.WIDE_LINES if width > 1 else shaders.FLAT
        program = self.use(sources, moves=MOVES, ink=(0.02, 0.02, 0.04, opacity))
        for area, _, gpu_model, matrix, posed, triangles in placed:
            GL.glViewport(*area)
            program.set(matrix=matrix - np.outer((0, 0, _WIRES_NEARER, 0), matrix[3]))
            program.set(halfWidth=(width / area.width, width / area.height, 0))
            gpu_model.draw_wireframe(triangles, posed)

    def _set_model_uniforms(
        self, program: Program, model: RenderModel, triangles: VertexData, render_options: RenderOptions
    ) -> None:
        selected = render_options.selected
        chosen = [i for i, key in enumerate(model.parts) if is_within(key, selected)] if selected else []
        program.set(firstSelected=min(chosen, default=1) - 0.1, lastSelected=max(chosen, default=0) + 0.1)
        self.set_coat(program, triangles, model.ink)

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

    def _bind_environment(self, lighting: str) -> None:
        if lighting not in self._environments:
            levels = environment_map(LIGHTINGS[lighting]).levels
            self._environments[lighting] = float_texture(GL.GL_TEXTURE_3D, ENVIRONMENT, levels)
        bind_texture(ENVIRONMENT, self._environments[lighting], GL.GL_TEXTURE_3D)

    def _cast_shadows(
        self, model: RenderModel, posed: RenderPose, camera: Camera, render_options: RenderOptions
    ) -> Floats:
        """Fills the shadow map, leaves it on its texture unit, and returns the light's matrix."""
        self._shadows = self._shadows or DepthMap(_SHADOW_MAP_SIDE)
        toward = _key_light(camera, render_options)
        side = unit(cross(UP, toward))
        axes = np.array([side, cross(toward, side), -toward])
        seen = posed.outline @ axes.T
        scale = 2 / (np.ptp(seen, axis=0) + 0.15)
        light = np.eye(4)
        light[:3] = np.column_stack([axes, -(seen.min(axis=0) + seen.max(axis=0)) / 2]) * scale[:, None]
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._shadows.id)
        GL.glViewport(0, 0, self._shadows.side, self._shadows.side)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        if render_options.shadow and render_options.geometry:
            GL.glEnable(GL.GL_DEPTH_TEST)
            self.use(shaders.FLAT, moves=MOVES, matrix=light + np.outer((0, 0, 0.008, 0), (0, 0, 0, 1)))
            self.on_gpu(model).draw(model.low_lod if model.bones else model.surface, posed)
            self.on_gpu(model).draw_props(posed)
            GL.glDisable(GL.GL_DEPTH_TEST)
        bind_texture(SHADOWS, self._shadows.texture)
        return light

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


def coat_of(triangles: VertexData, show_weights: bool = False, detailed: bool = True) -> str:
    if triangles.submeshes:
        return "IMPORTED"
    if triangles.hide and detailed:
        return "HIDE"
    return "MARKED" if triangles.pattern and not show_weights else "PLAIN"


def floor_spacing(model: RenderModel) -> float:
    """Returns the metres between the floor's lines: a round number near a fifth of the creature's size."""
    decade = 10.0 ** math.floor(math.log10(model.metres / 4))
    return max(step * decade for step in (1, 2, 5) if step * decade <= model.metres / 4 * 1.001)


def _key_light(camera: Camera, render_options: RenderOptions) -> Floats:
    return LIGHTINGS[render_options.lighting].key.direction(camera.yaw)


def _lights(camera: Camera, render_options: RenderOptions) -> dict[str, Any]:
    lighting = LIGHTINGS[render_options.lighting]
    clay = (*lighting.clay, 1) if lighting.clay and render_options.weights is None else (0, 0, 0, 0)
    uniforms = {"toViewer": camera.axes[2], "clay": clay, "environment": ENVIRONMENT}
    uniforms["harmonics"] = environment_map(lighting).harmonics
    uniforms |= {"turnCos": math.cos(camera.yaw), "turnSin": math.sin(camera.yaw)}
    for name, lamp in (("key", lighting.key), ("rim", lighting.rim)):
        uniforms |= {name: lamp.direction(camera.yaw), f"{name}Colour": lamp.colour}
    return uniforms


def plain_state() -> None:
    """Sets the OpenGL state that both this renderer and a widget's own painting start from."""
    for switch in (GL.GL_BLEND, GL.GL_CULL_FACE, GL.GL_DEPTH_TEST, GL.GL_SCISSOR_TEST, GL.GL_STENCIL_TEST):
        GL.glDisable(switch)
    GL.glEnable(GL.GL_MULTISAMPLE)  # Qt's painter switches it off
    GL.glDepthMask(True)
    GL.glDepthFunc(GL.GL_LEQUAL)
    GL.glActiveTexture(GL.GL_TEXTURE0)
