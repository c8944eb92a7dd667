"""Draws models with OpenGL 3.3, into whatever context is current. It knows nothing of Qt."""

import math
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from beastwright.core.vectors import UP, Floats, cross, unit
from beastwright.viewer import shaders
from beastwright.viewer.camera import Camera
from beastwright.viewer.gl import Buffers, Canvas, DepthMap, Program, grey_texture
from beastwright.viewer.model import FLOOR_REACH, Model

_PAPER = (0.77, 0.775, 0.78), (0.58, 0.6, 0.64)  # the backdrop, in the middle and at the corners
_SHADOW_MAP_SIDE = 1536
_FLOOR_RADIUS = 1.5
_SOFTWARE_DRIVERS = (b"llvmpipe", b"softpipe", b"swiftshader", b"software", b"basic render")


class Area(NamedTuple):
    """Device pixels of a framebuffer, from its bottom left."""

    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Look:
    smooth: bool = True
    """Multisampled."""
    shadow: bool = True
    studio: bool = False
    """Cast shadows and room for floor lines, at about twice the cost of the contact shadow alone."""
    floor: bool = False
    wireframe: bool = False
    skeleton: bool = False


class _Resident:
    """A model's copy on the GPU."""

    def __init__(self, model: Model) -> None:
        self.surface = Buffers(model.surface)
        self.bones = Buffers(model.bones) if model.bones else None
        self.contact = grey_texture(model.contact)

    def release(self) -> None:
        for buffers in filter(None, (self.surface, self.bones)):
            buffers.release()
        GL.glDeleteTextures(1, [self.contact])


class Renderer:
    """Belongs to one context, and its GPU objects go when that context does."""

    def __init__(self, resident_models: int) -> None:
        """The GPU keeps copies of the last `resident_models` models drawn."""
        self._resident_models = resident_models
        driver = (GL.glGetString(GL.GL_RENDERER) or b"").lower()
        self.software = any(name in driver for name in _SOFTWARE_DRIVERS)
        self._programs: dict[tuple[str, str], Program] = {}
        self._resident: OrderedDict[Model, _Resident] = OrderedDict()
        self._no_vertices = int(GL.glGenVertexArrays(1))
        self._multisampled, self._picture = Canvas(samples=4), Canvas()
        self._shadows: DepthMap | None = None

    def draw(self, target: int, area: Area, model: Model | None, camera: Camera, look: Look) -> None:
        """Draw into part of the framebuffer `target`, which needs a depth buffer. No model leaves the backdrop."""
        _plain_state()
        light = self._cast_shadows(model, camera, look) if model and look.studio else None
        smooth = look.smooth and model is not None
        if smooth:
            self._multisampled.bind(area.width, area.height)
        else:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)
        region = Area(0, 0, area.width, area.height) if smooth else area
        GL.glViewport(*region)
        GL.glScissor(*region)
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        self._use(shaders.BACKDROP, centre=_PAPER[0], rim=_PAPER[1])
        self._quad()
        if model:
            self._scene(model, camera, camera.matrix(area.width / area.height), light, look)
        _plain_state()
        if smooth:
            GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target)
            corners = (
                0,
                0,
                area.width,
                area.height,
                area.x,
                area.y,
                area.x + area.width,
                area.y + area.height,
            )
            GL.glBlitFramebuffer(*corners, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target)
        GL.glBindVertexArray(0)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, 0)

    def picture(self, width: int, height: int, model: Model, camera: Camera, look: Look) -> NDArray[np.uint8]:
        """RGB pixels (height, width, 3)."""
        self._picture.bind(width, height)
        self.draw(self._picture.id, Area(0, 0, width, height), model, camera, look)
        return self._picture.read(width, height)

    def _scene(self, model: Model, camera: Camera, matrix: Floats, light: Floats | None, look: Look) -> None:
        resident = self._on_gpu(model)
        shadows: dict[str, Any] = {} if light is None else {"lightMatrix": light, "shadowMap": 1}
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        GL.glBindTexture(GL.GL_TEXTURE_2D, resident.contact)
        self._use(
            shaders.SHADOWED_FLOOR if shadows else shaders.FLOOR,
            matrix=matrix,
            contact=0,
            contactReach=FLOOR_REACH,
            reach=_FLOOR_RADIUS if shadows else FLOOR_REACH,
            spacing=floor_spacing(model) / model.metres,
            lines=float(look.floor),
            shade=float(look.shadow),
            **shadows,
        )
        self._quad()

        GL.glDisable(GL.GL_BLEND)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)
        right, up, back = camera.axes
        lights = {
            "matrix": matrix,
            "key": _key(camera),
            "rim": unit(right + 0.5 * up - 0.5 * back),
            "toViewer": back,
        }
        bones = resident.bones if look.skeleton else None
        if bones:
            self._use(shaders.SURFACE, opacity=1.0, **lights)
            bones.draw()
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            GL.glColorMask(False, False, False, False)  # depth first, so that only the nearest skin shows
            resident.surface.draw()
            GL.glColorMask(True, True, True, True)
            GL.glEnable(GL.GL_BLEND)
        program = shaders.SHADOWED_SURFACE if shadows and look.shadow and not bones else shaders.SURFACE
        self._use(program, opacity=0.25 if bones else 1.0, **lights, **shadows)
        resident.surface.draw()
        if look.wireframe:
            GL.glEnable(GL.GL_BLEND)
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
            nearer = matrix - np.outer((0, 0, 3e-5, 0), matrix[3])
            self._use(shaders.FLAT, matrix=nearer, ink=(0.02, 0.02, 0.04, 0.15 if bones else 0.5))
            resident.surface.draw()
            GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)

    def _cast_shadows(self, model: Model, camera: Camera, look: Look) -> Floats:
        """Fill the shadow map, leave it on texture unit 1, and return the light's matrix."""
        self._shadows = self._shadows or DepthMap(_SHADOW_MAP_SIDE)
        toward = _key(camera)
        side = unit(cross(UP, toward))
        axes = np.array([side, cross(toward, side), -toward])
        seen = model.outline @ axes.T
        scale = 2 / (np.ptp(seen, axis=0) + 0.15)
        light = np.eye(4)
        light[:3] = np.column_stack([axes, -(seen.min(axis=0) + seen.max(axis=0)) / 2]) * scale[:, None]
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._shadows.id)
        GL.glViewport(0, 0, self._shadows.side, self._shadows.side)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        if look.shadow:
            GL.glEnable(GL.GL_DEPTH_TEST)
            self._use(shaders.FLAT, matrix=light + np.outer((0, 0, 0.008, 0), (0, 0, 0, 1)))
            self._on_gpu(model).surface.draw()
            GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glActiveTexture(GL.GL_TEXTURE1)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._shadows.texture)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        return light

    def _on_gpu(self, model: Model) -> _Resident:
        if model not in self._resident:
            self._resident[model] = _Resident(model)
            if len(self._resident) > self._resident_models:
                self._resident.popitem(last=False)[1].release()
        self._resident.move_to_end(model)
        return self._resident[model]

    def _use(self, sources: tuple[str, str], **uniforms: Any) -> None:
        if sources not in self._programs:
            self._programs[sources] = Program(sources)
        self._programs[sources].use(**uniforms)

    def _quad(self) -> None:
        GL.glBindVertexArray(self._no_vertices)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)


def floor_spacing(model: Model) -> float:
    """Metres between the floor's lines: a round number near a fifth of the creature's size."""
    decade = 10.0 ** math.floor(math.log10(model.metres / 4))
    return max(step * decade for step in (1, 2, 5) if step * decade <= model.metres / 4 * 1.001)


def _key(camera: Camera) -> Floats:
    """Toward the main light, which stands high over the viewer's left shoulder."""
    yaw = camera.yaw - 0.75
    return unit(np.array([math.sin(yaw), 1.15, math.cos(yaw)]))


def _plain_state() -> None:
    """The state that both this renderer and a host's own painting start from."""
    for switch in (GL.GL_BLEND, GL.GL_CULL_FACE, GL.GL_DEPTH_TEST, GL.GL_SCISSOR_TEST, GL.GL_STENCIL_TEST):
        GL.glDisable(switch)
    GL.glDepthMask(True)
    GL.glDepthFunc(GL.GL_LEQUAL)
    GL.glActiveTexture(GL.GL_TEXTURE0)
