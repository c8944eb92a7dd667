import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from beastwright.core import load_archetype, save_creature
from beastwright.core.anatomy.build import build_body
from beastwright.core.colour import linear_rgb, to_srgb
from beastwright.rig.skinned_mesh import build_skinned_mesh


def test_a_concept_sheet_is_print_size_and_true_to_scale(command):
    horse = load_archetype("horse")
    save_creature(horse, "a.creature")
    done = command("concept", "a.creature", "--paper", "a4", "--transparent", "--out", "a.png")
    assert done.returncode == 0, done.stderr
    picture = Image.open("a.png")
    assert (picture.size, picture.info["dpi"]) == ((3508, 2480), pytest.approx((300, 300), abs=0.01))
    pixels = np.asarray(picture)
    assert (pixels[..., 3] == 0).mean() > 0.6

    main = (255 * to_srgb(linear_rgb(build_body(horse.genome).coat.main))).round()
    assert (pixels[-700:, 1800:] == (*main, 255)).all(axis=2).sum() > 50_000  # its swatch
    solid = ndimage.binary_opening(pixels[..., 3] > 200, iterations=2)  # without the rules and lettering
    boxes = [
        (x.start, y.start, x.stop - x.start, y.stop - y.start) for y, x in ndimage.find_objects(ndimage.label(solid)[0])
    ]
    person, silhouette = sorted(box for box in boxes if box[0] < 1700 and box[1] > 1800 and box[3] > 200)
    side, top, front = sorted(box for box in boxes if box[0] > 1700 and box[1] < 1700 and max(box[2:]) > 300)[:3]
    wide, tall, long = np.ptp(build_skinned_mesh(horse.genome).mesh.positions, axis=0)
    assert silhouette[3] / person[3] == pytest.approx(tall / 1.8, rel=0.03)
    assert (side[2], front[2], front[3]) == pytest.approx(np.array([long, wide, tall]) * top[2] / long, rel=0.04)
