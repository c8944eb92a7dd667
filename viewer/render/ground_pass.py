"""Draws the backdrop, and the floor with its shadows."""

from collections.abc import Sequence

from beastwright.viewer.render.draw_pass import DrawPass, PlacedModel, key_light
from beastwright.viewer.render.gl import GL
from beastwright.viewer.render.gpu_model import CONTACT
from beastwright.viewer.render.options import ViewRect, floor_spacing
from beastwright.viewer.render.shaders.ground import BACKDROP, HILL_CELLS, floor
from beastwright.viewer.scene.lighting import LIGHTINGS
from beastwright.viewer.scene.model import FLOOR_REACH

_FLOOR_RADIUS, _SMALL_FLOOR_RADIUS = 1.5, 0.8


def draw_backdrops(areas: Sequence[ViewRect], shared: DrawPass) -> None:
    centre, rim = LIGHTINGS[shared.render_options.lighting].backdrop
    shared.resources.use(BACKDROP, centre=centre, rim=rim, crop=shared.crop)
    GL.glBindVertexArray(shared.resources.no_vertices)
    for area in areas:
        GL.glViewport(*area)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)


def draw_floors(placed: Sequence[PlacedModel], shared: DrawPass) -> None:
    """The first item decides the spacing of the floor's lines, and whether the floor is level."""
    resources, camera, crop, shadows, render_options, _ = shared
    GL.glEnable(GL.GL_BLEND)
    GL.glBindVertexArray(resources.no_vertices)
    hills, least_reach = placed[0].posed.hills, _SMALL_FLOOR_RADIUS if render_options.floor else FLOOR_REACH
    program = resources.use(
        floor(bool(shadows), render_options.floor, hills is not None),
        contact=CONTACT,
        contactReach=FLOOR_REACH,
        reach=_FLOOR_RADIUS if shadows or hills is not None else least_reach,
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
            program.set(key=key_light(camera, render_options), hill0=hills[0], hill1=hills[1], hill2=hills[2])
            GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 2 * HILL_CELLS + 2, HILL_CELLS)
    GL.glDisable(GL.GL_BLEND)
