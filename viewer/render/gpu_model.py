"""Holds a model's buffers and textures on the GPU, and draws them."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from beastwright.viewer.render.gl import GL, delete
from beastwright.viewer.render.gl_objects import Buffers, GlTexture, Program, picture_texture
from beastwright.viewer.scene.model import RenderPose, RenderSubmesh, VertexData
from beastwright.viewer.scene.wireframe import wireframe_edges

CONTACT, SHADOWS, PATTERN, SKIN_MATRICES, PICTURE, ENVIRONMENT, TILES, NOISE = range(8)  # texture units
_OPAQUE, _ANY_ALPHA = 0.98, 1e6
_SLICE, _MOST_SLICES = 10_000, 32  # A slice has at least this many triangles.
_IDENTITY = np.eye(3, 4, dtype=np.float32)[None]


class GpuModel:
    def __init__(self) -> None:
        self.contact, self._matrices = GlTexture(), GlTexture()
        self._buffers: dict[VertexData, Buffers] = {}
        self._wireframes: dict[VertexData, Buffers] = {}
        self._pictures: dict[int, int] = {}
        self._props: VertexData | None = None
        self._revision = 0

    def revise(self, revision: int) -> None:
        """The revision is another number whenever the model's vertices have been changed in place."""
        if revision != self._revision:
            self._revision = revision
            self._drop_vertices()

    def draw(
        self,
        triangles: VertexData,
        posed: RenderPose,
        material_program: Program | None = None,
        blending: bool = True,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        """A `material_program` is given each submesh's material. With no `blending`, what is half clear is cut away.

        `checkpoint` is called before each slice of the triangles.
        """
        if triangles not in self._buffers:
            self._buffers[triangles] = Buffers(triangles)
        self._buffers[triangles].show_face(posed)
        self._matrices.bind(SKIN_MATRICES, posed.skin_matrices)
        if not triangles.submeshes:
            self._draw_slices(triangles, 0, len(triangles.faces), checkpoint)
            return
        culling = GL.glIsEnabled(GL.GL_CULL_FACE)
        GL.glDisable(GL.GL_CULL_FACE)
        if material_program:
            self._draw_submeshes(triangles, material_program, blending, checkpoint)
        else:
            self._buffers[triangles].draw()
        if culling:
            GL.glEnable(GL.GL_CULL_FACE)

    def draw_wireframe(self, triangles: VertexData, posed: RenderPose) -> None:
        if triangles not in self._wireframes:
            self._wireframes[triangles] = Buffers(triangles, wireframe_edges(triangles))
        self._wireframes[triangles].show_face(posed)
        self._matrices.bind(SKIN_MATRICES, posed.skin_matrices)
        self._wireframes[triangles].draw()

    def _draw_slices(self, triangles: VertexData, start: int, stop: int, checkpoint: Callable[[], None]) -> None:
        step = max(math.ceil(len(triangles.faces) / _MOST_SLICES), _SLICE)
        for first in range(start, stop, step):
            checkpoint()
            self._buffers[triangles].draw(first, min(first + step, stop))

    def _draw_submeshes(
        self, triangles: VertexData, program: Program, blending: bool, checkpoint: Callable[[], None]
    ) -> None:
        """Opaque fragments are drawn first. The rest are blended over them, and write no depth."""
        for submesh in triangles.submeshes:
            self._set_material(submesh, program)
            least = (_OPAQUE if blending else 0.5) if submesh.blended else submesh.cutoff
            program.set(leastAlpha=least, mostAlpha=_ANY_ALPHA, blending=0.0)
            self._draw_slices(triangles, submesh.start, submesh.stop, checkpoint)
        if blended := [submesh for submesh in triangles.submeshes if submesh.blended and blending]:
            was_blending = GL.glIsEnabled(GL.GL_BLEND)
            GL.glEnable(GL.GL_BLEND)
            GL.glDepthMask(False)
            program.set(leastAlpha=0.0, mostAlpha=_OPAQUE, blending=1.0)
            for submesh in blended:
                self._set_material(submesh, program)
                self._buffers[triangles].draw(submesh.start, submesh.stop)
            GL.glDepthMask(True)
            if not was_blending:
                GL.glDisable(GL.GL_BLEND)

    def _set_material(self, submesh: RenderSubmesh, program: Program) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + PICTURE)
        if id(submesh.texels) not in self._pictures:
            self._pictures[id(submesh.texels)] = picture_texture(submesh.texels)
        flat, (_, mapping, wrap, pixelated) = GL.GL_TEXTURE_2D, submesh.texture
        GL.glBindTexture(flat, self._pictures[id(submesh.texels)])
        GL.glTexParameteri(flat, GL.GL_TEXTURE_WRAP_S, wrap[0])
        GL.glTexParameteri(flat, GL.GL_TEXTURE_WRAP_T, wrap[1])
        GL.glTexParameteri(flat, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST if pixelated else GL.GL_LINEAR)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        across, down = ((*row, shift) for row, shift in zip(mapping.matrix.tolist(), mapping.offset, strict=True))
        program.set(tint=submesh.tint, picture=PICTURE, uvSet=float(mapping.uv_set), across=across, down=down)

    def draw_still(self, triangles: VertexData, posed: RenderPose, material_program: Program) -> None:
        self.draw(triangles, replace(posed, skin_matrices=_IDENTITY), material_program)

    def draw_props(self, posed: RenderPose) -> None:
        if posed.props:
            triangles, skin_matrices = posed.props
            if self._props in self._buffers and self._props is not triangles:
                self._buffers.pop(self._props).release()
            self._props = triangles
            self.draw(triangles, replace(posed, skin_matrices=skin_matrices))

    def _drop_vertices(self) -> None:
        for buffers in (self._buffers, self._wireframes):
            while buffers:
                buffers.popitem()[1].release()

    def release(self) -> None:
        self._drop_vertices()
        for picture in self._pictures.values():
            delete(GL.glDeleteTextures, picture)
        self.contact.release()
        self._matrices.release()
