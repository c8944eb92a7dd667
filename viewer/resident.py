"""A model's copy on the GPU."""

from dataclasses import replace

from OpenGL import GL

from beastwright.viewer.gl import Buffers, Program, Texture, picture_texture
from beastwright.viewer.model import Posed, Triangles

CONTACT, SHADOWS, PATTERN, MOVES, PICTURE = range(5)  # texture units


class Resident:
    def __init__(self) -> None:
        self.contact, self._moves = Texture(), Texture()
        self._buffers: dict[Triangles, Buffers] = {}
        self._pictures: dict[int, int] = {}
        self._props: Triangles | None = None

    def draw(self, triangles: Triangles, posed: Posed, dressing: Program | None = None) -> None:
        """A program that is `dressing` it is told of each swatch."""
        if triangles not in self._buffers:
            self._buffers[triangles] = Buffers(triangles)
        self._moves.bind(MOVES, posed.moves)
        if not triangles.swatches:
            self._buffers[triangles].draw()
            return
        culling = GL.glIsEnabled(GL.GL_CULL_FACE)
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glActiveTexture(GL.GL_TEXTURE0 + PICTURE)
        for start, stop, tint, texels in triangles.swatches:
            if dressing:
                if id(texels) not in self._pictures:
                    self._pictures[id(texels)] = picture_texture(texels)
                GL.glBindTexture(GL.GL_TEXTURE_2D, self._pictures[id(texels)])
                dressing.set(tint=tint, picture=PICTURE)
            self._buffers[triangles].draw(start, stop)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        if culling:
            GL.glEnable(GL.GL_CULL_FACE)

    def draw_props(self, posed: Posed) -> None:
        if posed.props:
            triangles, moves = posed.props
            if self._props in self._buffers and self._props is not triangles:
                self._buffers.pop(self._props).release()
            self._props = triangles
            self.draw(triangles, replace(posed, moves=moves))

    def drop_vertices(self) -> None:
        while self._buffers:
            self._buffers.popitem()[1].release()

    def release(self) -> None:
        self.drop_vertices()
        for picture in self._pictures.values():
            GL.glDeleteTextures(1, [picture])
        self.contact.release()
        self._moves.release()
