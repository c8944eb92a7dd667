"""Thin wrappers for OpenGL objects. Every call needs their context to be current."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beastwright.core.hide.columns import COLUMNS
from beastwright.viewer.render.gl import GL, delete, generate, integers, link_program
from beastwright.viewer.render.options import ViewRect
from beastwright.viewer.scene.model import LAYOUT, NORMAL, RenderPose, VertexData


class Program:
    def __init__(self, sources: tuple[str, ...]) -> None:
        self._id = link_program(sources)
        self._locations: dict[str, int] = {}
        self._values: dict[str, Any] = {}

    def use(self) -> None:
        GL.glUseProgram(self._id)

    def set(self, **uniforms: Any) -> None:
        """The program must be in use. An int is a texture unit, and a matrix is row-major."""
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._id, name.encode())
            location = self._locations[name]
            before, self._values[name] = self._values.get(name), None if isinstance(value, np.ndarray) else value
            if before is not None and before == self._values[name]:
                continue  # Over 25 cells, the calls add up.
            if isinstance(value, int):
                GL.glUniform1i(location, value)
            elif isinstance(value, float):
                GL.glUniform1f(location, value)
            elif np.ndim(value) == 2:
                GL.glUniformMatrix4fv(location, 1, True, np.ascontiguousarray(value, np.float32))
            else:
                (GL.glUniform3f if len(value) == 3 else GL.glUniform4f)(location, *map(float, value))


class Buffers:
    def __init__(self, triangles: VertexData, edges: NDArray[np.uint32] | None = None) -> None:
        """Given `edges` (e, 2), it draws those in place of the faces."""
        elements = triangles.faces if edges is None else edges
        self._array, self._buffers = generate(GL.glGenVertexArrays), [generate(GL.glGenBuffers) for _ in range(4)]
        self._count, self._mode = elements.size, GL.GL_TRIANGLES if edges is None else GL.GL_LINES
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._buffers[0])
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, elements.nbytes, np.ascontiguousarray(elements), GL.GL_STATIC_DRAW)
        _attributes(self._buffers[1], triangles.vertices, LAYOUT, 0)
        if triangles.hide and edges is None:
            _attributes(self._buffers[2], triangles.hide.table, (4,) * (COLUMNS // 4), len(LAYOUT))

        self._triangles, self._face_shown = triangles, b""

    def show_face(self, posed: RenderPose) -> None:
        """Morph the vertices, and upload their positions and normals in place of the mesh's own if they change."""
        if not (face := self._triangles.face):
            return
        wanted = b"".join(each.tobytes() for each in (posed.morphs, posed.face_turns) if each is not None)
        if wanted != self._face_shown:
            self._face_shown, rows = wanted, self._triangles.vertices
            moved = face.deformed(rows[:, :3], rows[:, NORMAL], posed.morphs, posed.face_turns)
            GL.glBindVertexArray(self._array)
            _attributes(self._buffers[3], np.hstack(moved), LAYOUT[:2], 0)

    def draw(self, start: int = 0, stop: int | None = None) -> None:
        GL.glBindVertexArray(self._array)
        count = self._count if stop is None else 3 * (stop - start)
        GL.glDrawElements(self._mode, count, GL.GL_UNSIGNED_INT, ctypes.c_void_p(12 * start))

    def draw_copies(self, count: int) -> None:
        GL.glBindVertexArray(self._array)
        GL.glDrawElementsInstanced(self._mode, self._count, GL.GL_UNSIGNED_INT, None, count)

    def release(self) -> None:
        delete(GL.glDeleteVertexArrays, self._array)
        delete(GL.glDeleteBuffers, *self._buffers)


def _attributes(buffer: int, rows: NDArray[np.float32], sizes: tuple[int, ...], first_slot: int) -> None:
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, rows.nbytes, np.ascontiguousarray(rows), GL.GL_STATIC_DRAW)
    for index, size in enumerate(sizes):
        GL.glEnableVertexAttribArray(first_slot + index)
        offset = ctypes.c_void_p(4 * sum(sizes[:index]))
        GL.glVertexAttribPointer(first_slot + index, size, GL.GL_FLOAT, False, 4 * sum(sizes), offset)


class GlTexture:
    """It is a 2D texture of grey bytes (height, width) or of floats (height, width, 4)."""

    def __init__(self) -> None:
        self._id, self._texels = _texture(), np.zeros(0)

    def bind(self, unit: int, texels: NDArray[Any]) -> None:
        """The texels are uploaded unless they are the array that it already holds."""
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._id)
        if texels is not self._texels:
            self._texels, (height, width) = texels, texels.shape[:2]
            grey, floats = (GL.GL_R8, GL.GL_RED, GL.GL_UNSIGNED_BYTE), (GL.GL_RGBA32F, GL.GL_RGBA, GL.GL_FLOAT)
            layout, channels, number = grey if texels.ndim == 2 else floats
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, layout, width, height, 0, channels, number, texels.tobytes())
        GL.glActiveTexture(GL.GL_TEXTURE0)

    def release(self) -> None:
        delete(GL.glDeleteTextures, self._id)


def picture_texture(texels: NDArray[np.uint8]) -> int:
    """Uploads sRGB and alpha (height, width, 4) as a repeating texture with mipmaps."""
    flat, texture, (height, width) = GL.GL_TEXTURE_2D, _texture(wrap=GL.GL_REPEAT), texels.shape[:2]
    GL.glTexImage2D(flat, 0, GL.GL_SRGB8_ALPHA8, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, texels.tobytes())
    GL.glGenerateMipmap(flat)
    GL.glTexParameteri(flat, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_NEAREST)
    return texture


def solid_texture(values: NDArray[np.uint8]) -> int:
    """Uploads a cube of values as a repeating 3D texture, which is indexed as the array is."""
    solid, texture = GL.GL_TEXTURE_3D, _texture(GL.GL_TEXTURE_3D, GL.GL_REPEAT)
    side = len(values)
    GL.glTexImage3D(solid, 0, GL.GL_R8, side, side, side, 0, GL.GL_RED, GL.GL_UNSIGNED_BYTE, values.T.tobytes())
    return texture


def float_texture(kind: int, unit: int, texels: NDArray[np.float32]) -> int:
    """Uploads (depth, height, width, 4) as a repeating volume, or an array with mipmaps, and leaves it on a unit."""
    GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
    texture = _texture(kind, GL.GL_REPEAT)
    depth, height, width, _ = texels.shape
    GL.glTexImage3D(kind, 0, GL.GL_RGBA32F, width, height, depth, 0, GL.GL_RGBA, GL.GL_FLOAT, texels.tobytes())
    if mipmapped := kind != GL.GL_TEXTURE_3D:
        GL.glGenerateMipmap(kind)
    GL.glTexParameteri(kind, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR if mipmapped else GL.GL_LINEAR)
    GL.glActiveTexture(GL.GL_TEXTURE0)
    return texture


class DepthMap:
    def __init__(self, side: int) -> None:
        self.side, self.texture, self.id = side, _texture(), generate(GL.glGenFramebuffers)
        depth = GL.GL_DEPTH_COMPONENT
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_DEPTH_COMPONENT24, side, side, 0, depth, GL.GL_FLOAT, None)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_TEXTURE_2D, self.texture, 0)
        GL.glDrawBuffer(GL.GL_NONE)
        GL.glReadBuffer(GL.GL_NONE)

    def release(self) -> None:
        delete(GL.glDeleteFramebuffers, self.id)
        delete(GL.glDeleteTextures, self.texture)


class Framebuffer:
    def __init__(self, samples: int = 0, floats: bool = False) -> None:
        self.id, self._layout = generate(GL.glGenFramebuffers), GL.GL_RGBA32F if floats else GL.GL_RGBA8
        [most] = integers(GL.glGetIntegerv, GL.GL_MAX_SAMPLES)  # Qt's software driver has none.
        self._samples = samples if samples <= most else 0
        self._buffers, self._size = [generate(GL.glGenRenderbuffers) for _ in range(2)], (0, 0)

    def bind(self, width: int, height: int) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)
        if width <= self._size[0] and height <= self._size[1]:
            return
        self._size = max(width, self._size[0]), max(height, self._size[1])
        slots = (self._layout, GL.GL_COLOR_ATTACHMENT0), (GL.GL_DEPTH_COMPONENT24, GL.GL_DEPTH_ATTACHMENT)
        for buffer, (layout, slot) in zip(self._buffers, slots, strict=True):
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
            GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, self._samples, layout, *self._size)
            GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, slot, GL.GL_RENDERBUFFER, buffer)

    def copy_to(self, target: "Framebuffer", area: ViewRect, scale: int = 1) -> None:
        """Resolves a picture `scale` times as large, at this one's corner, into an area of `target`, and binds that."""
        x, y, width, height = area
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.id)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target.id)
        source, smoothing = (0, 0, scale * width, scale * height), GL.GL_LINEAR if scale > 1 else GL.GL_NEAREST
        GL.glBlitFramebuffer(*source, x, y, x + width, y + height, GL.GL_COLOR_BUFFER_BIT, smoothing)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, target.id)

    def read(self, width: int, height: int) -> NDArray[np.uint8]:
        """Returns RGBA pixels (height, width, 4), top row first."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.id)
        pixels = np.empty((height, width, 4), np.uint8)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, ctypes.c_void_p(pixels.ctypes.data))
        return pixels[::-1]

    def read_floats(self, width: int, height: int) -> NDArray[np.float32]:
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self.id)
        values = np.empty((height, width, 4), np.float32)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_FLOAT, ctypes.c_void_p(values.ctypes.data))
        return values[::-1]

    def release(self) -> None:
        delete(GL.glDeleteFramebuffers, self.id)
        delete(GL.glDeleteRenderbuffers, *self._buffers)


def plain_state() -> None:
    """Sets the state that every pass starts from."""
    switches = GL.GL_BLEND, GL.GL_CULL_FACE, GL.GL_DEPTH_TEST, GL.GL_POLYGON_OFFSET_FILL, GL.GL_SAMPLE_ALPHA_TO_COVERAGE
    for switch in switches:
        GL.glDisable(switch)
    GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
    GL.glDepthFunc(GL.GL_LEQUAL)


def largest_framebuffer() -> int:
    """Returns the most pixels that the driver can draw across or down."""
    viewport = integers(GL.glGetIntegerv, GL.GL_MAX_VIEWPORT_DIMS, count=2)
    return min(*integers(GL.glGetIntegerv, GL.GL_MAX_RENDERBUFFER_SIZE), *viewport)


def bind_texture(unit: int, texture: int, kind: int = GL.GL_TEXTURE_2D) -> None:
    GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
    GL.glBindTexture(kind, texture)
    GL.glActiveTexture(GL.GL_TEXTURE0)


def _texture(kind: int = GL.GL_TEXTURE_2D, wrap: int = GL.GL_CLAMP_TO_EDGE) -> int:
    texture = generate(GL.glGenTextures)
    GL.glBindTexture(kind, texture)
    for name in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
        GL.glTexParameteri(kind, name, GL.GL_LINEAR)
    for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T, GL.GL_TEXTURE_WRAP_R):
        GL.glTexParameteri(kind, name, wrap)
    return texture
