"""Draws what a picture's pixels are of, in place of their lit colours: normals, depths and parts."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.viewer.render.creature_pass import coat_of
from beastwright.viewer.render.gl import GL
from beastwright.viewer.render.gl_objects import Framebuffer, plain_state
from beastwright.viewer.render.gpu_model import SKIN_MATRICES
from beastwright.viewer.render.options import DrawItem
from beastwright.viewer.render.renderer import Renderer
from beastwright.viewer.render.shaders.common import HEADER, header
from beastwright.viewer.render.shaders.surface import (
    HIDE_VERTEX,
    SURFACE_FRAGMENT_START,
    SURFACE_VERTEX,
    surface_inputs,
)

_DEPTH_MARGIN = 0.02  # Fur reaches this far beyond the outline, as a fraction of the creature's size.
_VARYINGS = {"point": "vec3", "facing": "vec3", "baseColour": "vec3", "patternCoords": "vec4", "coat": "vec4"}

# A part's number cannot be interpolated, so each fragment gets all three and takes that of the nearest corner.
_PARTS_GEOMETRY = f"""
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
{"".join(f"in {kind} {name}Given[]; out {kind} {name};" for name, kind in _VARYINGS.items())}
in float partNumber[];
flat out vec3 parts;
out vec3 shares;
void main() {{
    for (int i = 0; i < 3; i++) {{
        {"".join(f"{name} = {name}Given[i];" for name in _VARYINGS)}
        parts = vec3(partNumber[0], partNumber[1], partNumber[2]);
        shares = vec3(i == 0, i == 1, i == 2);
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }}
}}
"""

_INPUTS = """
uniform mat4 view;
uniform float near, far, firstPart;
#ifdef PARTS
flat in vec3 parts;
in vec3 shares;
#endif
"""

_FRAGMENT_END = """
    float depth = -(view * vec4(point, 1.0)).z;
#ifdef NORMALS
    pixel = vec4(0.5 + 0.5 * mat3(view) * n, 1.0);
#endif
#ifdef FORM
    pixel = vec4(mat3(view) * n, depth);
#endif
#ifdef PARTS
    vec3 votes = shares + shares.yzx * vec3(equal(parts, parts.yzx)) + shares.zxy * vec3(equal(parts, parts.zxy));
    float part = firstPart + round(votes.x >= max(votes.y, votes.z) ? parts.x : votes.y >= votes.z ? parts.y : parts.z);
    pixel = vec4(vec2(mod(part, 256.0), floor(part / 256.0)) / 255.0, (far - depth) / (far - near), 1.0);
#endif
}
"""


class DataPasses:
    """It draws one sample a pixel, with the top row first. Where nothing is drawn, every channel is 0."""

    def __init__(self, renderer: Renderer) -> None:
        self._resources, self._bytes, self._floats = renderer.resources, Framebuffer(), Framebuffer(floats=True)

    def normals(self, item: DrawItem) -> NDArray[np.uint8]:
        """Returns RGBA. Red points right, green up and blue toward the viewer. It has the hide's bumps and fur."""
        self._draw(self._bytes, item, "NORMALS")
        return self._bytes.read(item.area.width, item.area.height)

    def parts_and_depths(self, item: DrawItem) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        """A part's number is 1 more than its index, and scenery comes after the parts. The nearest depth is 255."""
        self._draw(self._bytes, item, "PARTS")
        pixels = self._bytes.read(item.area.width, item.area.height)
        return np.ascontiguousarray(pixels.view("<u2")[..., 0]), np.ascontiguousarray(pixels[..., 2])

    def form(self, item: DrawItem) -> NDArray[np.float32]:
        """Returns the camera-space normal and the depth (height, width, 4) of the smooth skin, without its hide."""
        self._draw(self._floats, item, "FORM")
        return self._floats.read_floats(item.area.width, item.area.height)

    def _draw(self, framebuffer: Framebuffer, item: DrawItem, kind: str) -> None:
        assert item.model
        model, posed, camera = item.model, item.posed or item.model.rest, item.camera
        gpu_model, view = self._resources.on_gpu(model), np.eye(4)
        view[:3] = np.column_stack([camera.axes, -camera.axes @ camera.eye])
        depths = (camera.eye - posed.outline) @ camera.axes[2]
        uniforms: dict[str, Any] = {"matrix": item.matrix, "view": view, "skinMatrices": SKIN_MATRICES, "opacity": 1.0}
        uniforms |= {"near": float(depths.min()) - _DEPTH_MARGIN, "far": float(depths.max()) + _DEPTH_MARGIN}
        uniforms["crop"] = item.crop or (0, 0, 0, 0)
        plain_state()
        framebuffer.bind(item.area.width, item.area.height)
        GL.glViewport(*item.area)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glEnable(GL.GL_CULL_FACE)
        if posed.props:
            self._resources.use(_sources(kind, "PLAIN"), firstPart=len(model.parts) + 1.0, **uniforms)
            gpu_model.draw_props(posed)
        meshes = {coat_of(model.surface, detailed=kind == "NORMALS"): model.surface}
        if model.surface.cards and kind != "FORM":
            meshes["CARDS"] = model.surface.cards
        for coat, triangles in meshes.items():
            program = self._resources.use(_sources(kind, coat), firstPart=1.0, **uniforms)
            self._resources.set_coat(program, triangles, model.ink)
            if coat == "CARDS":
                GL.glDisable(GL.GL_CULL_FACE)
            gpu_model.draw(triangles, posed, program, blending=False)
        plain_state()


@cache
def _sources(kind: str, coat: str) -> tuple[str, ...]:
    fragment = header(kind, coat) + surface_inputs(coat) + _INPUTS + SURFACE_FRAGMENT_START + _FRAGMENT_END
    if kind != "PARTS":
        return header(coat) + HIDE_VERTEX + SURFACE_VERTEX, fragment
    renamed = header(coat, *(f"{name} {name}Given" for name in _VARYINGS))
    return renamed + HIDE_VERTEX + SURFACE_VERTEX, fragment, HEADER + _PARTS_GEOMETRY
