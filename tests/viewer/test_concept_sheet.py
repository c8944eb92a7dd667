import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from beastwright.app.cli import main
from beastwright.core import Pool, load_archetype, save_creature
from beastwright.core.anatomy.build import build_body
from beastwright.core.colour import linear_rgb, to_srgb
from beastwright.core.marks import Mark
from beastwright.rig.skinned_mesh import build_skinned_mesh
from beastwright.viewer.images import concept_sheet
from beastwright.viewer.images.close_ups import close_ups
from beastwright.viewer.images.options import ConceptOptions
from beastwright.viewer.images.print_page import PageArea
from beastwright.viewer.images.text_rendering import render_paragraphs
from beastwright.viewer.images.turnaround import TURNAROUND_VIEWS, turnaround
from beastwright.viewer.scene.build_model import build_model
from tests.support.creatures import made_of, stylised
from tests.support.pools import bound_to

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.mark.slow
def test_a_concept_sheet_is_print_size_and_true_to_scale():
    horse = stylised("horse")
    save_creature(horse, "a.creature")
    assert main(["concept", "a.creature", "--paper", "a4", "--transparent", "--out", "a.png"]) == 0
    picture = Image.open("a.png")
    assert (picture.size, picture.info["dpi"]) == ((3508, 2480), pytest.approx((300, 300), abs=0.01))
    pixels = np.asarray(picture)
    assert (pixels[..., 3] == 0).mean() > 0.6

    main_colour = (255 * to_srgb(linear_rgb(build_body(horse.genome).coat.main))).round()
    assert (pixels[:330, 1800:] == (*main_colour, 255)).all(axis=2).sum() > 15_000  # its swatch
    solid = ndimage.binary_opening(pixels[..., 3] > 200, iterations=2)  # without the rules and lettering
    boxes = [
        (x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in ndimage.find_objects(ndimage.label(solid)[0])
    ]
    person, silhouette = sorted(box for box in boxes if box[0] > 2700 and box[1] > 1500 and box[3] > 200)
    side, top, front, back = sorted(box for box in boxes if box[0] > 1500 and box[1] < 1450 and max(box[2:]) > 300)
    wide, tall, long = np.ptp(build_skinned_mesh(horse.genome).mesh.positions, axis=0)
    assert silhouette[3] / person[3] == pytest.approx(tall / 1.8, rel=0.03)
    assert (side[2], *front[2:], *back[2:]) == pytest.approx(
        np.array([long, wide, tall, wide, tall]) * top[2] / long, rel=0.04
    )


@pytest.mark.parametrize("size", [(0.1, 0.1, 1), (0.6, 1, 0.3), (1, 0.6, 0.9), (1, 0.1, 1)])
def test_the_four_views_of_any_shape_stay_in_their_area(size):
    area = PageArea(40, 10, 52, 25)
    places = {name: place for row in turnaround(area, *size).rows for name, place in row.items()}
    assert places.keys() == TURNAROUND_VIEWS.keys()
    for place in places.values():
        assert area.x < place.x < place.right < area.right and area.y - 1e-9 < place.y < place.bottom < area.bottom


def test_close_ups_show_expressions_or_else_parts():
    def shots(creature):
        return close_ups(build_model(creature.genome, draft=False), creature.genome.root, 1.0)

    heading, faces = shots(stylised("wolf"))
    assert heading == "Expressions" and len({face.posed.morphs.tobytes() for face in faces}) == 4
    assert all(face.camera.distance < 1.5 for face in faces)
    heading, details = shots(load_archetype("starfish"))
    assert heading == "Details" and "tentacles" in details[0].caption.lower()


def test_notes_come_from_the_pool_unless_they_are_left_out(monkeypatch):
    monkeypatch.setattr(concept_sheet, "_DPI", 30)
    printed = []
    monkeypatch.setattr(concept_sheet.PrintPage, "paragraphs", lambda _, area, words, *__: printed.append(words) or 1)
    with Pool("a.pool", create=True) as pool:
        pool.add_generation([replace(made_of({}), mark=Mark(0, ("boss",), "Lurks"))])
    for more in ([], ["--no-notes"]):
        assert main(["concept", "Made", "--pool", "a.pool", "--geometry", "proxy", *more, "--out", "a.png"]) == 0
        assert printed == ["boss", "Lurks"]


@pytest.mark.slow
def test_a_bound_mesh_has_views_of_its_head_and_no_colourways(monkeypatch):
    monkeypatch.setattr(concept_sheet, "_DPI", 40)
    wolf = load_archetype("wolf")
    model = build_model(wolf.genome, "mesh", bound=bound_to(wolf, Path("sculpt.obj"))[1])
    assert close_ups(model, wolf.genome.root, 1.0)[0] == "Head"
    pixels = np.asarray(Image.open(io.BytesIO(concept_sheet.concept_png(wolf, model, ConceptOptions())))).astype(int)
    coloured = pixels[np.ptp(pixels, axis=2) > 40]
    assert len(coloured) > 5000 and (coloured.argmax(axis=1) == 0).all()  # Its texture is red.


@pytest.mark.parametrize("note", ["A long note. " * 700, "竜" * 2000, "x" * 3000, "line\n" * 500, "تنين كبير " * 300])
def test_a_long_note_fills_its_room_and_no_more(note):
    picture = render_paragraphs(note, 20, (0, 0, 0), 300, 200)
    assert picture.width == 300 and 170 < picture.getbbox()[3] <= picture.height <= 200


def test_a_note_is_never_markup():
    tagged, plain = (render_paragraphs(note, 20, (0, 0, 0), 900, 200).getbbox()[2] for note in ("<i>a</i>", "a"))
    assert tagged > 4 * plain
