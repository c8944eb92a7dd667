import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import binary_dilation, binary_erosion

from beastwright.app.cli import main
from beastwright.core import save_creature
from beastwright.viewer.images.captured_view import CapturedCreature, CapturedView, SaveViewOptions
from beastwright.viewer.images.psd import PsdLayer, write_psd
from beastwright.viewer.images.tiled_image import TiledImage
from beastwright.viewer.images.view_layout import cells_of
from beastwright.viewer.images.view_picture import write_view
from beastwright.viewer.render.headless_context import headless_renderer
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.build_model import build_model, finished_in_place
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.lighting import LIGHTINGS
from beastwright.viewer.scene.primitives import boxes
from tests.support.creatures import edited, rng, stylised
from tests.support.psd import layers_of, visible_layers

SIZE = 201, 151
LOOK = RenderOptions(floor=True)
pytestmark = [pytest.mark.usefixtures("qapp"), pytest.mark.slow]


@pytest.fixture(scope="module")
def view():
    model = build_model(edited("wolf", {"coat.pile": 1}).genome, draft=False)
    camera = Camera().framing(model.outline, SIZE[0] / SIZE[1])
    stone = boxes(np.array([[-0.2, 0.04, 0.3, 0.1, 0.08, 0.1]]), np.full(3, 0.3))
    posed = replace(model.rest, props=(stone, np.eye(3, 4, dtype=np.float32)[None]))
    return CapturedView((CapturedCreature("Wolf", model, posed),), camera, LOOK, SIZE)


def saved(path, view, size=SIZE, **options):
    done = list(write_view(path, view, SaveViewOptions(size=size, format=path.suffix[1:], **options)))
    assert done == sorted(done) and 0 < done[0] <= done[-1] <= 1
    return path


@pytest.fixture(scope="module")
def psd(qapp, view, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("psd") / "wolf.psd", view)


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture).astype(int)


def test_a_psd_has_its_passes_in_order_and_opens_as_the_beauty_picture(psd, view, tmp_path):
    names = list(layers_of(psd))
    below = ["Background", "Floor", "Shadow", "Beauty", "Clay", "Silhouette", "Depth", "Normals", "Part IDs"]
    assert names[:10] == [*below, "</Layer group>"] and names[-2:] == ["Part masks", "Line"]
    assert {"Head", "Head, ear", "Torso", "Tail", "Front legs, foot", "Scenery"} <= set(names[10:-2])
    assert [name for name in visible_layers(psd) if name not in names[9:-2]] == below[:4]
    assert np.array_equal(pixels(psd), pixels(saved(tmp_path / "wolf.png", view)))
    with headless_renderer() as renderer:
        _, model, posed = view.creatures[0]
        direct = renderer.picture(*SIZE, model, view.camera, replace(LOOK, cast_shadows=True), posed)
    assert np.abs(pixels(psd) - direct).mean() < 2


def test_the_passes_are_registered_and_say_what_they_should(psd):
    layers = layers_of(psd)
    cover, names = layers["Beauty"][..., 3], list(layers)
    masks = {name: layers[name][..., 3] for name in names[10:-2]}
    for name in ("Clay", "Silhouette", "Depth", "Normals"):
        assert (layers[name][..., 3] != cover).sum() <= 5, name  # Rounding may move the tip of a hair.
    cover = layers["Silhouette"][..., 3]
    assert np.abs(sum(masks.values()) - cover).max() <= 2 and not layers["Silhouette"][..., :3].any()
    ids = layers["Part IDs"]
    assert np.array_equal(ids[..., 3], 255 * (cover > 0)) and len(np.unique(ids[cover > 0], axis=0)) <= len(masks)
    assert all((ids[mask == 255] == layers[name][mask == 255]).all() for name, mask in masks.items())
    assert layers["Depth"][masks["Head"] == 255, 0].min() > layers["Depth"][masks["Tail"] == 255, 0].max()
    solid, normals = cover == 255, layers["Normals"]
    for axis, channel, sign in ((1, 0, 1), (0, 1, -1)):
        far_edge, near_edge = (solid & ~np.roll(solid, step, axis) for step in (-1, 1))
        assert sign * (normals[far_edge, channel].mean() - normals[near_edge, channel].mean()) > 60
    ink, half = layers["Line"][..., 3] > 100, cover > 127
    assert binary_dilation(ink, iterations=2)[half & ~binary_erosion(half)].mean() > 0.9
    assert ink[binary_erosion(half, iterations=3)].mean() < 0.15 and not ink[~binary_dilation(half, iterations=4)].any()


def test_a_driver_with_a_small_framebuffer_draws_the_same_layers(psd, view, tmp_path, monkeypatch):
    monkeypatch.setattr("beastwright.viewer.images.tile_passes.largest_framebuffer", lambda: 290)
    whole, tiled = layers_of(psd), layers_of(saved(tmp_path / "tiled.psd", view))
    assert list(tiled) == list(whole)
    for name in whole:
        one, other = (layer[..., 1] * layer[..., 3] / 255 + layer[..., 3] for layer in (whole[name], tiled[name]))
        assert (np.abs(one - other) > 6).mean() < 0.002, name


def test_lines_keep_their_weight_in_a_larger_picture(view, tmp_path):
    wired = replace(view, render_options=replace(LOOK, wireframe=True), camera=view.camera.zoomed(4), size=(100, 75))
    small, large = (pixels(saved(tmp_path / "wires.png", wired, size)) for size in ((100, 75), (300, 225)))
    assert large.mean() == pytest.approx(small.mean(), rel=0.04)


def test_transparency_is_straight_alpha_with_an_optional_soft_shadow(view, tmp_path, monkeypatch):
    """Under an even sky a clay creature has much the same colour at its edges as just inside them."""
    off, even = LIGHTINGS["silhouette"].key, (0.8, 0.8, 0.8)
    monkeypatch.setitem(
        LIGHTINGS, "flat", LIGHTINGS["clay"]._replace(key=off, fill=off, rim=off, sky=even, ground=even)
    )
    flat = replace(view, render_options=replace(LOOK, lighting="flat"))
    bare = pixels(saved(tmp_path / "bare.png", flat, transparent=True, shadow=False))
    alpha, solid = bare[..., 3], bare[..., 3] == 255
    faint, inside = (alpha > 0) & (alpha < 130), solid & ~binary_erosion(solid)
    assert faint.sum() > 200 and bare[faint, :3].mean(axis=0) == pytest.approx(bare[inside, :3].mean(axis=0), rel=0.1)
    shadow = pixels(saved(tmp_path / "shadow.png", view, transparent=True))[..., 3] * (alpha == 0)
    assert len(np.unique(shadow)) > 50 and shadow.max() < 230 and not (shadow[-1].any() or shadow[:, -1].any())


@pytest.mark.parametrize("size", [(64, 600), (600, 64)])
def test_a_picture_of_another_shape_keeps_the_whole_creature(view, size):
    [cell] = cells_of(view, size, False)
    places = cell.item.camera.pixels(view.creatures[0].model.outline, size)
    assert (places > 0).all() and (places < size).all() and (np.ptp(places, axis=0) / size).max() > 0.7


def test_a_draft_is_finished_where_it_stood():
    draft = build_model(stylised("wolf").genome, "proxy")
    moved = replace(draft, metres=2 * draft.metres, middle=draft.middle + np.array([0.3, 0, 0]))
    finished, posed = finished_in_place(moved, moved.rest)
    assert finished.bones and finished.geometry == "proxy"
    as_built = replace(draft.rest, skin_matrices=np.tile(np.eye(3, 4, dtype=np.float32), (draft.joints, 1, 1)))
    points = finished.surface.skinned(finished_in_place(moved, as_built)[1].skin_matrices)
    metres = finished.surface.vertices[:, :3] * finished.metres + finished.middle
    assert points * moved.metres + moved.middle == pytest.approx(metres, abs=1e-4)
    assert posed.contact is draft.rest.contact


@pytest.mark.parametrize("width", [1, 2, 127, 128, 129, 300])
def test_any_width_of_layer_survives_packing(width, tmp_path):
    values = rng().integers(1, 256, (3, width, 4), np.uint8)
    values[1] = 77
    image = TiledImage(io.BytesIO(), (width, 3), (0, 0, 0, 0))
    image.paste(Image.fromarray(values), (0, 0))
    with (tmp_path / "a.psd").open("wb") as file:
        list(write_psd(file, [PsdLayer("竜", image), PsdLayer("Under", image)], image, transparent=True))
    assert all(np.array_equal(each, values) for each in (*layers_of(tmp_path / "a.psd").values(), pixels(file.name)))
    assert "竜".encode("utf-16-be") in (tmp_path / "a.psd").read_bytes()


def test_the_command_draws_a_picture_and_explains_bad_input(tmp_path, capsys):
    save_creature(stylised("wolf"), "Wolf.creature")
    line = ["picture", "Wolf.creature", "--geometry", "proxy", "--size", "96x64"]
    assert (
        main([*line, "--turn", "0,0", "--transparent", "--no-shadow", "--light", "silhouette", "--out", "a.png"]) == 0
    )
    front = pixels("a.png")
    assert front.shape == (64, 96, 4) and front[..., 3].any() and front[..., :3].max() < 40
    assert front[..., 3].any(axis=0).sum() < 0.6 * front[..., 3].any(axis=1).sum()
    for more, words in (
        (["--out", "b.jpg"], ".png or .psd"),
        (["--out", "b.png", "--size", "8193x100"], "64 to 8,192"),
        (["--out", "b.png", "--pose", "juggle"], "no pose 'juggle'"),
        (["--out", "a.png/b.png"], "Cannot write"),
    ):
        assert main([*line, *more]) == 1 and words in capsys.readouterr().err
    for more in (["--size", "big"], ["--turn", "10"], ["--turn", "nan,0"]):
        with pytest.raises(SystemExit):
            main([*line, "--out", "b.png", *more])
        assert "such as" in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} - {"home"} == {"Wolf.creature", "a.png"}
