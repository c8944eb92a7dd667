"""Draws a scene with OpenGL 3.3, into whatever context is current."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beastwright.core.stage.stage import View
from beastwright.core.vectors import Floats, length
from beastwright.viewer.render.creature_pass import coat_of
from beastwright.viewer.render.gl import GL, delete
from beastwright.viewer.render.gl_objects import (
    Buffers,
    DepthMap,
    GlTexture,
    Program,
    bind_texture,
    picture_texture,
    plain_state,
)
from beastwright.viewer.render.gpu_model import NOISE, PICTURE, SKIN_MATRICES
from beastwright.viewer.render.options import ViewRect
from beastwright.viewer.render.renderer import Renderer
from beastwright.viewer.render.shaders.surface import COATS
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.model import VertexData
from beastwright.viewer.stage import environment, shaders
from beastwright.viewer.stage.quality import RenderQuality
from beastwright.viewer.stage.scene import Matrices, Scene

_CLEAR_AIR = 0.8  # of the way to what the camera looks at, so that a view from afar is not washed out
_SHADOW_UNITS = {"near": NOISE + 1, "far": NOISE + 2}
_GRAIN = {False: (0.09, 1.0), True: (0.05, 0.5)}  # relative size and strength, off and on a road


class _Draw(NamedTuple):
    triangles: VertexData
    skin_matrices: Matrices
    ink: Floats | None = None


class StageRenderer:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self._resources = renderer, renderer.resources
        self._buffers: dict[VertexData, Buffers] = {}
        self._matrices: list[GlTexture] = []
        self._matrices_used = 0
        self._grain = picture_texture(environment.grain())
        self._shadows: dict[tuple[str, int], DepthMap] = {}

    def draw(
        self, size: tuple[int, int], scene: Scene, view: View, seconds: float, quality: RenderQuality
    ) -> NDArray[np.uint8]:
        """Returns pixels (height, width, 4), top row first."""
        self._release_unused(scene)
        plain_state()
        GL.glEnable(GL.GL_DEPTH_TEST)
        across, aspect, self._matrices_used = scene.scenery.land.size, size[0] / size[1], 0
        camera = environment.camera_of(view, across, aspect)
        poses = [animation.at(seconds) for _, animation in scene.actors]
        uniforms = environment.daylight(scene.light, across) | {
            "eye": camera.eye,
            "grain": PICTURE,
            "skinMatrices": SKIN_MATRICES,
        }
        uniforms["hazeFrom"] = _CLEAR_AIR * view.distance
        if quality.taps:
            uniforms |= self._cast_shadows(scene, poses, camera, quality)
        picture = self._renderer.framebuffer("picture", *size)
        multisampled = self._renderer.framebuffer("multisampled", *size, samples=4) if quality.smooth else None
        GL.glViewport(0, 0, *size)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glEnable(GL.GL_CULL_FACE)
        bind_texture(PICTURE, self._grain)
        matrix = camera.matrix(aspect)

        def program(kind: str, coat: str = "PLAIN") -> Program:
            return self._resources.use(shaders.surface(kind, quality.taps, coat), matrix=matrix, **uniforms)

        self._draw_objects(program, *_in_view(scene, poses, matrix, camera, quality.dummies_under), quality.taps > 0)
        self._renderer.checkpoint()
        self._draw_ground(program("GROUND"), scene, not quality.taps)
        self._renderer.checkpoint()
        right, up, back = camera.axes * np.array([[camera.spread * aspect], [camera.spread], [1]])
        self._resources.use(shaders.sky(quality.taps > 0), right=right, up=up, back=back, **uniforms)
        GL.glBindVertexArray(self._resources.no_vertices)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
        if multisampled:
            multisampled.copy_to(picture, ViewRect(0, 0, *size))
        return picture.read(*size)

    def release(self) -> None:
        held: list[Buffers | GlTexture | DepthMap] = [*self._buffers.values(), *self._matrices, *self._shadows.values()]
        for each in held:
            each.release()
        delete(GL.glDeleteTextures, self._grain)

    def _draw_ground(self, program: Program, scene: Scene, low_lod: bool) -> None:
        """Roads are drawn a little nearer than they are, or the land would show through them from afar.

        They leave no depth, so that where two cross, the later simply lies on top.
        """
        scenery = scene.scenery
        ground = scenery.low_lod if low_lod else scenery.ground
        for paved, triangles in ((False, scene.grass), (False, ground), (True, scenery.roads)):
            if triangles:
                size, strength = _GRAIN[paved]
                program.set(grainSize=size * scenery.land.size, graininess=strength)
                GL.glPolygonOffset(-(3 if low_lod else 1) * paved, -8 * paved)
                GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
                GL.glDepthMask(not paved)
                self._on_gpu(triangles).draw()
        GL.glDepthMask(True)
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)

    def _draw_objects(
        self, program_for: Callable[..., Program], props: list[_Draw], creatures: list[_Draw], furred: bool = False
    ) -> None:
        firsts = self._upload_matrices([draw.skin_matrices for draw in (*creatures, *props)])
        draws = [(coat_of(draw.triangles), first, draw) for first, draw in zip(firsts, creatures, strict=False)]
        if furred:
            draws += [("CARDS", f, d._replace(triangles=d.triangles.cards)) for _, f, d in draws if d.triangles.cards]
        for coat in COATS:
            if chosen := [each[1:] for each in draws if each[0] == coat]:
                program = program_for("SKINNED", coat)
                if coat == "CARDS":
                    GL.glDisable(GL.GL_CULL_FACE)
                for first, (triangles, _, ink) in chosen:
                    self._resources.set_coat(program, triangles, ink)
                    program.set(firstMatrix=first)
                    self._on_gpu(triangles).draw()
                if coat == "CARDS":
                    GL.glEnable(GL.GL_CULL_FACE)
        program = program_for("COPIED")
        for first, (triangles, skin_matrices, _) in zip(firsts[len(creatures) :], props, strict=False):
            program.set(firstMatrix=first)
            self._on_gpu(triangles).draw_copies(len(skin_matrices))

    def _cast_shadows(
        self, scene: Scene, poses: list[Matrices], camera: Camera, quality: RenderQuality
    ) -> dict[str, Any]:
        """One map covers the foreground finely, and another the whole land."""
        land = scene.scenery.land
        near, middle = min(1.1 * camera.distance, land.size), np.array([0, land.terrain.height / 2, 0])
        foreground = camera.eye - 0.95 * camera.distance * camera.axes[2]
        spheres = {"near": (foreground, near), "far": (middle, 0.78 * land.size)}
        GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
        GL.glPolygonOffset(1.5, 4)
        uniforms: dict[str, Any] = {"softness": 0.6 * quality.taps**0.5 / quality.shadow_side}
        for name, (centre, radius) in spheres.items():
            if (name, quality.shadow_side) not in self._shadows:
                self._shadows[name, quality.shadow_side] = DepthMap(quality.shadow_side)
            shadows = self._shadows[name, quality.shadow_side]
            matrix = environment.shadow_matrix(scene.light, centre, radius, 2 * land.size + 100)
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, shadows.id)
            GL.glViewport(0, 0, shadows.side, shadows.side)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)

            def program(kind: str, _: str = "", matrix: Floats = matrix) -> Program:
                return self._resources.use(shaders.depth(kind), matrix=matrix, skinMatrices=SKIN_MATRICES)

            self._draw_objects(program, *_in_view(scene, poses, matrix, camera, quality.dummies_under))
            program("GROUND")
            self._on_gpu(scene.scenery.ground).draw()
            self._renderer.checkpoint()
            bind_texture(_SHADOW_UNITS[name], shadows.texture)
            texel = 2 * radius / shadows.side * (1.2 + 0.5 * quality.taps**0.5)
            uniforms |= {f"{name}Light": matrix, f"{name}Shadows": _SHADOW_UNITS[name], f"{name}Texel": texel}
        GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)
        return uniforms

    def _upload_matrices(self, skin_matrices: list[Matrices]) -> list[int]:
        """Uploads matrices and returns each block's start. Each pass has its own texture, or software drivers stall."""
        firsts: list[int] = np.cumsum([0, *map(len, skin_matrices)]).tolist()
        padding = np.zeros((shaders.MATRICES_ACROSS - firsts[-1] % shaders.MATRICES_ACROSS, 3, 4), np.float32)
        if self._matrices_used == len(self._matrices):
            self._matrices.append(GlTexture())
        texels = np.concatenate([*skin_matrices, padding]).reshape(-1, 3 * shaders.MATRICES_ACROSS, 4)
        self._matrices[self._matrices_used].bind(SKIN_MATRICES, texels)
        self._matrices_used += 1
        return firsts

    def _on_gpu(self, triangles: VertexData) -> Buffers:
        if triangles not in self._buffers:
            self._buffers[triangles] = Buffers(triangles)
        return self._buffers[triangles]

    def _release_unused(self, scene: Scene) -> None:
        pairs = [*(batch[:2] for batch in scene.batches), *(creature_mesh[:2] for creature_mesh, _ in scene.actors)]
        in_use = {*scene.scenery[1:], scene.grass, *(each for pair in pairs for each in pair)}
        in_use |= {creature_mesh.surface.cards for creature_mesh, _ in scene.actors}
        for triangles in self._buffers.keys() - in_use:
            self._buffers.pop(triangles).release()


def _in_view(
    scene: Scene, poses: list[Matrices], matrix: Floats, camera: Camera, dummies_under: float
) -> tuple[list[_Draw], list[_Draw]]:
    """Returns the props and the creatures that `matrix` can see, as dummies if they are small to the camera."""
    planes, eye = matrix[3] + np.vstack([matrix[:2], -matrix[:2]]), camera.eye
    planes /= length(planes[:, :3])[:, None]

    def cull(points: Floats, sizes: Floats) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        seen = (points @ planes[:, :3].T + planes[:, 3]).min(axis=1) > -sizes
        small = sizes < dummies_under * 2 * camera.spread * length(points - eye)
        return seen & ~small, seen & small

    props = [
        _Draw(triangles, batch.skin_matrices[chosen])
        for batch in scene.batches
        for triangles, chosen in zip(batch[:2], cull(batch.skin_matrices[..., 3], batch.sizes), strict=True)
        if chosen.any()
    ]
    roots = np.reshape([skin_matrices[0, :, 3] for skin_matrices in poses], (-1, 3))
    visibility = cull(roots, np.array([animation.size for _, animation in scene.actors]))
    creatures = [
        _Draw(mesh.surface if large else mesh.dummy, skin_matrices, mesh.ink)
        for (mesh, _), skin_matrices, large, small in zip(scene.actors, poses, *visibility, strict=True)
        if large or small
    ]
    return props, creatures
