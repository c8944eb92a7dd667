from dataclasses import replace

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage

from beastwright.app.window.widgets import prompts
from tests.support.psd import layer_names


def shown(view):
    image = view.grabFramebuffer().convertToFormat(QImage.Format.Format_RGBA8888)
    return Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits())).convert("RGB")


def difference(one, other):
    return np.abs(np.asarray(one.resize(other.size, Image.Resampling.BOX)).astype(int) - np.asarray(other)).mean()


def choosing(artist, size=None, kind=None):
    def answer(dialog):
        for field, side in zip(dialog.sides, size or (), strict=False):
            field.selectAll()
            artist.qtbot.keyClicks(field, str(side))
        if kind:
            dialog.format.select(kind)

    return answer


def test_the_grid_and_a_close_up_are_saved_as_they_are_shown_and_cancelling_leaves_the_old_file(
    artist, tmp_path, monkeypatch
):
    window, folder = artist.window, tmp_path / "pictures"
    monkeypatch.setattr(prompts, "file_to_save", lambda parent, title, path, kind: folder / f"view{path.suffix}")
    save = window.commands["save_view"].trigger
    artist.press("2", "F6")
    window.commands["silhouettes"].trigger()
    assert window.commands["silhouettes"].isChecked() and window.commands["light_silhouette"].isChecked()
    lightness = np.asarray(shown(artist.grid).crop(artist.grid.cell_rect(0).toRect().getCoords()).convert("L"))
    assert (lightness < 20).mean() > 0.05 and ((lightness > 20) & (lightness < 195)).mean() < 0.04
    artist.press("Z")
    assert window.view_settings.lighting == "daylight"

    artist.answering(choosing(artist, (160, 120), "psd"), save)
    assert {"Names", "Beauty", *(cell.label.name for cell in artist.grid.cells)} <= set(
        layer_names(folder / "view.psd")
    )

    artist.central_view.open("view", artist.document.members[0].id)
    viewport = window.mode.viewport
    artist.until(lambda: viewport.model and viewport.model.rig)
    artist.press("5")
    window.mode.playback.choose("run_loop")
    artist.settle()
    window.mode.playback.scrub(0.3)
    viewport.camera = viewport.camera.orbited(0.2, 0.1)
    size, running = (viewport.width() // 4, viewport.height() // 4), shown(viewport)
    viewport.set_render_options(replace(viewport.render_options, selected="torso"))
    tinted = shown(viewport)
    monkeypatch.setattr(prompts, "file_to_save", lambda *_: folder / "view.png")  # The name decides the format.
    artist.answering(choosing(artist, size, "psd"), save)
    with Image.open(folder / "view.png") as picture:
        assert picture.size == size and difference(running, picture) < min(2, difference(tinted, picture))

    before = (folder / "view.png").read_bytes()

    def start_and_cancel():
        save()
        artist.until(lambda: list(folder.glob("*.part")))
        window.status_bar.cancel.click()

    def remembered(dialog):
        assert (dialog.preset.currentText(), dialog.choices().size, dialog.choices().format) == ("Custom", size, "psd")
        dialog.preset.select("8K")
        assert dialog.choices().size == (7680, 4320)

    artist.answering(remembered, start_and_cancel)
    assert sorted(path.name for path in folder.iterdir()) == ["view.png", "view.psd"]
    assert (folder / "view.png").read_bytes() == before

    monkeypatch.setattr(prompts, "file_to_save", lambda *_: folder / "view.png" / "inside.png")
    monkeypatch.setattr(artist, "focus", lambda: None)
    artist.answering(choosing(artist), save)
    assert "Cannot write" in artist.complaint()
