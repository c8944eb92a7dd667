"""Draws creatures, with their props, scenery, bones and wireframes."""

from collections.abc import Sequence

import numpy as np

from beastwright.core.genes.keys import is_within
from beastwright.viewer.render.draw_pass import DrawPass, PlacedModel
from beastwright.viewer.render.gl import GL
from beastwright.viewer.render.gl_objects import Program
from beastwright.viewer.render.gpu_model import SKIN_MATRICES
from beastwright.viewer.render.shaders.flat import FLAT, WIDE_LINES
from beastwright.viewer.render.shaders.surface import COATS, surface
from beastwright.viewer.scene.model import VertexData

_WIRES_NEARER = 3e-5  # The wireframe is drawn this much in front of the surface, in clip space.
_OPAQUE_AND_UNSELECTED = {"opacity": 1.0, "firstSelected": 1.0, "lastSelected": 0.0}


def draw_creatures(placed: Sequence[PlacedModel], shared: DrawPass) -> None:
    render_options = shared.render_options
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glEnable(GL.GL_CULL_FACE)
    shared.resources.bind_environment(render_options.lighting)
    for item in placed:
        if item.posed.props:
            _draw_props(item, shared)
        if item.model.scenery and render_options.geometry:
            _draw_scenery(item, shared)
    x_ray = render_options.skeleton and all(item.model.bones for item in placed)
    if x_ray:
        _draw_bones(placed, shared)
    if render_options.geometry:
        _draw_coats(placed, shared, x_ray)
        if render_options.wireframe:
            _draw_wireframes(placed, shared, 0.2 if x_ray else 0.65)


def coat_of(triangles: VertexData, show_weights: bool = False, detailed: bool = True) -> str:
    if triangles.submeshes:
        return "IMPORTED"
    if triangles.hide and detailed:
        return "HIDE"
    return "MARKED" if triangles.pattern and not show_weights else "PLAIN"


def _draw_props(item: PlacedModel, shared: DrawPass) -> None:
    sources = surface(bool(shared.shadows) and shared.render_options.shadow)
    shared.resources.use(sources, matrix=item.matrix, **_OPAQUE_AND_UNSELECTED, **shared.lights, **shared.shadows)
    GL.glViewport(*item.area)
    item.gpu_model.draw_props(item.posed)


def _draw_scenery(item: PlacedModel, shared: DrawPass) -> None:
    """It is left out when the camera is under the floor, where it would hide the feet."""
    if shared.camera.axes[2, 1] < 0:
        return
    quick = shared.render_options.low_lod
    sources = surface(bool(shared.shadows) and shared.render_options.shadow, "IMPORTED", False, quick)
    program = shared.resources.use(sources, **_OPAQUE_AND_UNSELECTED, **shared.lights, **shared.shadows)
    program.set(matrix=item.matrix, soft=0.0)
    GL.glViewport(*item.area)
    for whole, low_lod in item.model.scenery:
        item.gpu_model.draw_still(low_lod if quick else whole, item.posed, program)


def _draw_bones(placed: Sequence[PlacedModel], shared: DrawPass) -> None:
    """It leaves the skin's depth, so that only the nearest skin is blended over the bones."""
    program = shared.resources.use(surface(), **_OPAQUE_AND_UNSELECTED, **shared.lights)

    def draw(item: PlacedModel, triangles: VertexData) -> None:
        GL.glViewport(*item.area)
        program.set(matrix=item.matrix)
        item.gpu_model.draw(triangles, item.posed)

    for item in placed:
        draw(item, item.model.bones or item.triangles)
    if shared.render_options.geometry:
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glColorMask(False, False, False, False)
        for item in placed:
            draw(item, item.triangles)
        GL.glColorMask(True, True, True, True)
        GL.glEnable(GL.GL_BLEND)


def _draw_coats(placed: Sequence[PlacedModel], shared: DrawPass, x_ray: bool) -> None:
    render_options, show_weights = shared.render_options, shared.render_options.weights is not None
    detailed = not (x_ray or render_options.wireframe or show_weights)
    shadowed = bool(shared.shadows) and render_options.shadow and not x_ray
    opacity = 1.0 if not x_ray else 0.6 if show_weights else render_options.see_through
    coats = {coat: [i for i in placed if coat_of(i.triangles, show_weights, detailed) == coat] for coat in COATS}
    coats["CARDS"] = [i._replace(triangles=i.triangles.cards) for i in placed if i.triangles.cards and detailed]
    for coat, items in coats.items():
        if not items:
            continue
        sources = surface(shadowed, coat, show_weights, render_options.low_lod)
        program = shared.resources.use(sources, opacity=opacity, **shared.lights, **shared.shadows)
        soft = coat == "CARDS" and render_options.smooth and not render_options.supersampled
        program.set(shownJoint=float(render_options.weights or 0), soft=float(soft))
        (GL.glDisable if coat == "CARDS" else GL.glEnable)(GL.GL_CULL_FACE)
        if soft:
            GL.glEnable(GL.GL_SAMPLE_ALPHA_TO_COVERAGE)
        for item in items:
            _draw_coat(item, program, shared)
        GL.glDisable(GL.GL_SAMPLE_ALPHA_TO_COVERAGE)


def _draw_coat(item: PlacedModel, program: Program, shared: DrawPass) -> None:
    selected = shared.render_options.selected
    chosen = [i for i, key in enumerate(item.model.parts) if is_within(key, selected)] if selected else []
    program.set(firstSelected=min(chosen, default=1) - 0.1, lastSelected=max(chosen, default=0) + 0.1)
    program.set(matrix=item.matrix)
    shared.resources.set_coat(program, item.triangles, item.model.ink)
    GL.glViewport(*item.area)
    item.gpu_model.draw(item.triangles, item.posed, program, checkpoint=shared.checkpoint)


def _draw_wireframes(placed: Sequence[PlacedModel], shared: DrawPass, opacity: float) -> None:
    GL.glEnable(GL.GL_BLEND)
    GL.glDisable(GL.GL_CULL_FACE)
    width = shared.render_options.line_width
    program = shared.resources.use(
        WIDE_LINES if width > 1 else FLAT, skinMatrices=SKIN_MATRICES, ink=(0.02, 0.02, 0.04, opacity)
    )
    for area, _, gpu_model, matrix, posed, triangles in placed:
        GL.glViewport(*area)
        program.set(matrix=matrix - np.outer((0, 0, _WIRES_NEARER, 0), matrix[3]))
        program.set(halfWidth=(width / area.width, width / area.height, 0))
        gpu_model.draw_wireframe(triangles, posed)
