from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beastwright.core import load_archetype
from beastwright.viewer.scene.build_model import build_model
from beastwright.viewer.scene.camera import Camera
from tests.support.creatures import edited, rng, stylised


def on_screen(camera, points, aspect):
    clip = np.column_stack([points, np.ones(len(points))]) @ camera.matrix(aspect).T
    return clip[:, :3] / clip[:, 3:]


@given(st.floats(-4, 4), st.floats(-1.2, 1.5), st.floats(0.4, 3))
def test_framing_just_fits_the_points(yaw, pitch, aspect):
    points = rng().uniform(-0.5, 0.5, (30, 3)) * (0.3, 0.6, 1)
    seen = on_screen(Camera(yaw, pitch).framing(points, aspect, fill=0.9), points, aspect)
    assert np.abs(seen[:, :2]).max() == pytest.approx(0.9)
    assert np.abs(seen[:, 2]).max() < 1


def test_zooming_holds_the_point_under_the_cursor():
    camera = Camera()
    point = np.array([camera.panned(-0.2, 0.1).target])
    assert on_screen(camera.zoomed(2, 0.2, -0.1), point, 1)[0, :2] == pytest.approx([0.4, -0.2])


@pytest.fixture(scope="module")
def draw(qapp):
    from OpenGL import GL

    from beastwright.viewer.render.qt_context import OffscreenContext
    from beastwright.viewer.render.renderer import Renderer, RenderOptions

    offscreen = OffscreenContext()
    with offscreen.current():
        renderer = Renderer(resident_models=1)

    def picture(model, **look):
        with offscreen.current():
            pixels = renderer.picture(240, 180, model, Camera().framing(model.outline, 4 / 3), RenderOptions(**look))
            assert GL.glGetError() == GL.GL_NO_ERROR
        return pixels.astype(int)

    return picture


def red_parts(pixels):
    return pixels[..., 0] > pixels[..., 2] + 30


def test_the_draft_and_its_stand_in_look_like_the_finished_skin(draw):
    genome = stylised("dragon").genome
    finished, draft = red_parts(draw(build_model(genome, draft=False))), build_model(genome)
    assert 0.1 < finished.mean() < 0.4
    for picture, least in ((draw(draft), 0.92), (draw(draft, low_lod=True), 0.8)):
        assert (red_parts(picture) & finished).sum() / (red_parts(picture) | finished).sum() > least
    assert len(draft.low_lod.faces) < len(draft.surface.faces) / 2


@pytest.mark.parametrize("view", ["wireframe", "skeleton", "floor", "shadow", "smooth"])
def test_each_view_changes_the_picture(draw, view):
    model = build_model(load_archetype("wolf").genome, "proxy", draft=False)
    off, on = (draw(model, context=True, **{view: state}) for state in (False, True))
    assert (np.abs(on - off).max(axis=2) > 8).mean() > 0.005


def test_a_model_is_drawn_the_same_after_others_have_taken_its_place(draw):
    model = build_model(load_archetype("wolf").genome)
    first = draw(model)
    draw(replace(model))
    assert np.array_equal(draw(model), first)


def test_the_shader_draws_a_draft_s_pattern_where_the_finished_skin_has_it(draw):
    blue = {"coat.marking.lightness": 0.45, "coat.marking.chroma": 0.25, "coat.marking.hue": 4.6}
    genome = edited("panther", blue | {"coat.pattern": "patches", "coat.scale": 1.5}).genome
    draft, finished = (draw(build_model(genome, draft=quick)) for quick in (True, False))
    one, other = (pixels[..., 2] > pixels[..., 0] + 60 for pixels in (draft, finished))
    assert (one & other).sum() / (one | other).sum() > 0.75


def test_a_glossy_coat_has_highlights_that_a_matte_one_lacks(draw):
    matte, glossy = (draw(build_model(edited("bear", {"coat.gloss": gloss}).genome)) for gloss in (0, 1))
    assert ((glossy - matte).min(axis=2) > 30).sum() > 50
