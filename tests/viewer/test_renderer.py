from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import maximum_filter
from scipy.sparse import eye_array

from beastwright.core import load_archetype
from beastwright.core.hide.surface import SurfaceSampler
from beastwright.rig.skinned_mesh import build_skinned_mesh
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.build_model import build_model
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.lighting import LIGHTINGS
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
    from beastwright.viewer.render.renderer import Renderer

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


def test_a_draft_that_is_not_editable_looks_the_same(draw):
    genome = stylised("dragon").genome
    editable, plain = build_model(genome), build_model(genome, editable=False)
    assert editable.landmarks and editable.carriers and not (plain.landmarks or plain.carriers)
    assert np.array_equal(draw(editable), draw(plain))


@pytest.mark.parametrize("view", ["wireframe", "skeleton", "floor", "shadow", "smooth"])
def test_each_view_changes_the_picture(draw, view):
    model = build_model(load_archetype("wolf").genome, "proxy", draft=False)
    off, on = (draw(model, cast_shadows=True, **{view: state}) for state in (False, True))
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


def test_the_shader_draws_the_colours_that_the_bake_computes(draw, monkeypatch):
    """Under an even sky, a pixel's lightness rises with the colour of the point that it shows."""
    off, even = LIGHTINGS["silhouette"].key, (0.8, 0.8, 0.8)
    flat = LIGHTINGS["studio"]._replace(key=off, fill=off, rim=off, sky=even, ground=even)
    monkeypatch.setitem(LIGHTINGS, "flat", flat)
    genome = edited("toad", {"coat.covering": "stone", "coat.grain": 2.2}).genome
    model, skin = build_model(genome, refined=True), build_skinned_mesh(genome, draft=True).subdivided(1, draft=True)
    camera, points = Camera().framing(model.outline, 4 / 3), model.points
    columns, rows = camera.pixels(points, (240, 180)).astype(int).T
    depths, front = points @ camera.axes[2], np.full((180, 240), -np.inf)
    np.maximum.at(front, (rows, columns), depths)
    seen = (depths > maximum_filter(front, 9)[rows, columns] - 0.05) & (skin.mesh.normals @ camera.axes[2] > 0.7)
    baked = SurfaceSampler(skin.mesh, skin.markings, skin.hide).at(eye_array(len(points), format="csr"))
    expected, drawn = np.sqrt(baked.colour[1] * baked.occlusion), draw(model, lighting="flat")[rows, columns, 1]
    plain = draw(build_model(genome), lighting="flat")[rows, columns, 1]
    agreement = [np.corrcoef(expected[seen], each[seen])[0, 1] for each in (drawn, plain)]
    assert seen.sum() > 300 and agreement[0] > 0.85 and 1 - agreement[0] < 0.6 * (1 - agreement[1])


def test_each_lighting_draws_another_picture_and_two_of_them_hide_the_coat(draw):
    model = build_model(load_archetype("wolf").genome, refined=True)
    pictures = {name: draw(model, lighting=name, grounded=False) for name in LIGHTINGS}
    assert all(np.abs(one - other).mean() > 1 for one, other in combinations(pictures.values(), 2))
    covered = pictures["silhouette"].max(axis=2) < 100
    assert 0.1 < covered.mean() < 0.5 and np.median(pictures["silhouette"][covered]) < 10
    hues = {name: each[covered, 0].sum() / (each[covered, 2].sum() + 1) for name, each in pictures.items()}
    assert hues["dusk"] > 1.05 * hues["studio"]
    striped = build_model(load_archetype("raptor").genome, refined=True)
    clay, studio = (draw(striped, lighting=name, grounded=False) for name in ("clay", "studio"))
    assert (clay[..., 2] > clay[..., 0] + 25).sum() < 0.1 * (studio[..., 2] > studio[..., 0] + 25).sum()


def test_fur_is_drawn_beyond_the_skin_but_not_over_the_wireframe(draw):
    model = build_model(edited("bear", {"coat.pile": 1}).genome, refined=True)
    shaved = replace(model, surface=replace(model.surface, cards=None))
    furred, bare, wired = (
        (draw(each, lighting="silhouette", grounded=False, **more).max(axis=2) < 100).sum()
        for each, more in ((model, {}), (shaved, {}), (model, {"wireframe": True}))
    )
    assert furred > 1.05 * bare and wired == pytest.approx(bare, rel=0.03)
