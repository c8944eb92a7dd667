from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from beastwright.app.cli import main
from beastwright.core import load_creature, save_creature
from beastwright.viewer.images import lineup
from beastwright.viewer.images.human_figure import HUMAN_HEIGHT
from beastwright.viewer.images.lineup_layout import arranged
from beastwright.viewer.images.print_page import FIGURE
from beastwright.viewer.scene.build_model import build_model
from tests.support.creatures import made_of


@pytest.mark.slow
def test_a_lineup_is_true_to_scale_on_one_ground_line(qapp, monkeypatch, capsys):
    monkeypatch.setattr(lineup, "_DOTS", 12)
    monkeypatch.setattr("beastwright.app.tasks.lineup_export._MOST_FINISHED", 0)
    save_creature(made_of({"size": 3}), "a.creature")
    assert main(["lineup", "a.creature", "--ages", "2", "--light", "silhouette", "--jobs", "1", "--out", "set"]) == 0
    *files, picture = map(Path, capsys.readouterr().out.splitlines())
    assert [path.name for path in (*files, picture)] == ["Made Baby.creature", "Made Adult.creature", "Made_lineup.png"]
    members = list(map(load_creature, files))
    assert all(member.parents == ("Made",) for member in members)

    pixels = np.asarray(Image.open(picture))
    rows = np.flatnonzero(ndimage.binary_opening((pixels == FIGURE).all(axis=2), iterations=2).any(axis=1))
    shapes = ndimage.find_objects(ndimage.label(pixels.max(axis=2) < 25)[0])  # Text is lighter.
    drawn = [y for y, _ in sorted(shapes, key=lambda box: box[1].start) if y.stop - y.start > 20]
    for member, span in zip(members, drawn, strict=True):
        model = build_model(member.genome, refined=True)
        assert span.stop == pytest.approx(rows[-1], abs=4)
        seen = (span.stop - span.start) / np.ptp(rows) * HUMAN_HEIGHT
        assert seen == pytest.approx(model.points[:, 1].max() * model.metres, rel=0.04)


@pytest.mark.parametrize("metres", [0.02, 0.2, 1.5, 20, 60])
@pytest.mark.parametrize(("count", "group"), [(1, 1), (4, 4), (9, 3), (25, 1), (72, 9), (72, 1)])
@pytest.mark.parametrize("shape", [(1, 0.1), (0.3, 1)])
def test_any_lineup_fits_its_page_without_overlaps(metres, count, group, shape):
    sizes = [tuple(metres * (1 + index % group) / group * side for side in shape) for index in range(count)]
    layout = arranged(sizes, group)
    slots, area = layout.slots(), layout.area
    assert len(slots) == count and layout.per_row % group == 0 and max(area[2:]) < 200
    assert max(max(size) for size in sizes) * layout.scale > 3
    for (wide, tall), slot in zip(sizes, slots, strict=True):
        assert wide * layout.scale < slot.width and tall * layout.scale < slot.height
        assert slot.right < area.right + 1e-6 and slot.y > area.y - 1e-6
    for one, other in combinations(slots, 2):
        assert one.right < other.x + 1e-6 or one.bottom < other.y


def test_only_a_leg_stands_beside_a_small_pet():
    assert arranged([(0.2, 0.15)] * 3, 3).figure_shown < 0.5 < arranged([(20, 10)] * 3, 3).figure_shown == HUMAN_HEIGHT
