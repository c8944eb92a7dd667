"""The window names what it leaves out of a mesh, on reading and on writing."""

import json
from pathlib import Path

import pytest

from beastwright.app.window import pool_jobs
from beastwright.core import Pool
from beastwright.rig import ExportOptions
from tests.app.conftest import Artist
from tests.rig.test_gltf_materials import card, textured
from tests.support.creatures import stylised


@pytest.mark.slow
def test_omissions_are_shown_in_the_bind_panel_and_after_an_export(qtbot, workers):
    with Pool("a.pool", create=True) as pool:
        pool.add_generation([stylised("wolf")])
    document = card(textured(extensions={"KHR_materials_sheen": {}})) | {"cameras": [{}]}
    document["images"] += [{"uri": f"gone{number}.png"} for number in range(4)]
    Path("in.gltf").write_text(json.dumps(document))
    artist = Artist(qtbot, workers)
    artist.start(Path("a.pool"))
    artist.click(0)
    artist.press("G")
    artist.window.files.drop([Path("in.gltf")])
    artist.until(lambda: artist.central_view.modes["bind"].controller.showing_mesh)
    notes = artist.central_view.modes["bind"].panel.notes
    assert "Left out: cameras." in notes.text() and "more" in notes.text() and "gone3.png" in notes.toolTip()
    pool_jobs.export_creatures(
        artist.window.context, [1], Path("out"), ExportOptions(format="obj", geometry="mesh"), {}
    )
    assert "KHR_materials_sheen" in artist.complaint()
    artist.quit()
