"""Creatures in motion: the grid, the large viewport, the designer and films."""

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import QPoint, Qt

from beastwright.app.cli import main
from beastwright.core import load_archetype, save_creature
from tests.support.creatures import stylised
from tests.support.designer import click_part
from tests.support.readers import Glb
from tests.support.widgets import choose, pixels

LEFT = Qt.MouseButton.LeftButton


def frames_of(path):
    return np.array([np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(Image.open(path))], int)


@pytest.fixture
def viewing(artist):
    artist.window.context.run_edit(artist.document.adding.add, [stylised(name) for name in ("horse", "serpent")])
    artist.settle()
    artist.press("Right", "V")
    artist.until(artist.central_view.playback_page.bar.isEnabled)
    return artist


def test_every_cell_of_the_grid_walks_pauses_and_goes_on_after_breeding(artist):
    grid = artist.grid
    artist.press("W")
    artist.until(lambda: grid.playing)
    before, boxes = pixels(grid), [grid.cell_rect(index).toRect() for index in range(4)]

    def every_cell_has_moved():
        moved = np.abs(pixels(grid) - before).max(axis=2) > 20
        return all(moved[box.top() : box.bottom(), box.left() : box.right()].any() for box in boxes)

    def stands_still():
        frames = [pixels(grid) for _ in range(3)]  # grabbing paints a frame
        return all(np.array_equal(frame, frames[0]) for frame in frames)

    artist.until(every_cell_has_moved)
    artist.press("0")
    assert not grid.playing
    artist.until(stands_still)
    artist.click(0, 1)
    artist.press("9", "Space")
    artist.until(lambda: grid.playing and all(cell.loop for cell in grid.cells))
    pool = artist.document.pool.path
    artist.quit()
    artist.start(pool)
    assert artist.window.commands["run"].isChecked()
    artist.press("9")
    assert not artist.grid.playing and not any(cell.loop for cell in artist.grid.cells)


def test_the_viewport_plays_clips_at_any_speed_over_any_floor_and_charts_the_feet(viewing, qtbot):
    bar, playback_controller, viewport = (
        viewing.central_view.playback_page.bar,
        viewing.central_view.playback_page.controller,
        viewing.central_view.playback_page.viewport,
    )
    assert viewport.posed is None
    size = viewport.size()
    choose(bar.clips, "walk_loop")
    viewing.settle()
    viewing.until(lambda: viewport.posed.travel[1] > 0.3)
    assert bar.chart.isVisible() and viewport.size() == size
    down = (bar.chart.bars.opts["x1"] - bar.chart.bars.opts["x0"]).sum() / playback_controller.playback.seconds / 4
    assert down == pytest.approx(playback_controller.playback.motion.footfalls.stride.duty, abs=0.03)
    viewing.drag(bar.speed, bar.speed.point_of(bar.speed.values[0]).toPoint(), (bar.speed.width(), 0))
    viewing.settle()
    assert (bar.clips.currentText(), bar.gaits.currentText()) == ("Run", "Auto: gallop")
    choose(bar.gaits, "pace")
    viewing.settle()
    assert playback_controller.playback.motion.title == "pace"
    qtbot.mouseClick(bar.chart.plot.viewport(), LEFT, pos=QPoint(bar.chart.width() // 2, 20))
    assert playback_controller.paused and 0.3 < playback_controller.playback.fraction < 0.6
    flat = pixels(viewport)
    bar.rough.click()
    bar.circling.click()
    viewing.settle()
    assert (np.abs(pixels(viewport) - flat).max(axis=2) > 8).mean() > 0.1 and viewport.posed.travel[3] != 0
    viewing.press("Right")
    viewing.until(lambda: playback_controller.playback and playback_controller.playback.motion.title == "slither")
    assert not bar.chart.isVisible() and not bar.gaits.isEnabled()
    choose(bar.clips, None)
    assert viewport.posed is None


def test_a_clip_that_is_edited_as_soon_as_it_is_chosen_is_the_one_baked(viewing):
    mode = viewing.central_view.mode
    viewing.press("W")
    creature = mode.playback.creature
    mode.playback.choose("jump")
    mode.edit_clip()
    viewing.until(lambda: viewing.central_view.mode.name == "pose")
    assert list(viewing.document.pool.creature(creature).animation.clips) == ["jump_edited"]


def test_a_generated_clip_is_baked_edited_on_every_key_and_exported_with_its_travel(viewing, tmp_path):
    pose_mode, pool = viewing.central_view.modes["pose"], viewing.document.pool
    viewing.press("W", "E")
    viewing.until(lambda: pose_mode.controller.pose_session)
    before = pose_mode.controller.pose_session.clip
    assert before.loop and len(before.keys) > 8
    pose_mode.timeline.every_key.click()
    tail = next(mark for mark in pose_mode.viewport.overlay.marks if mark.rig_handle.chain == "tail")
    viewing.drag(pose_mode.viewport, QPoint(*map(round, tail.at)), (0, -80))
    after = pool.creature(pose_mode.controller.creature).animation.clips["walk_edited"]
    assert after.keys.keys() == before.keys.keys() and all(key["tail"][1] > 0.1 for key in after.keys.values())

    def fill(dialog):
        dialog.folder.setText(str(tmp_path))
        dialog.model.motion.setCurrentText("Rig, with root motion")

    viewing.answering(fill, lambda: viewing.press("Ctrl+E"))
    glb = Glb(tmp_path / "Horse.glb")
    generated, edited = (glb.tracks(clip)[0, "translation"][1][-1, 2] for clip in ("walk_loop", "walk_edited_loop"))
    assert generated > 1 and edited == pytest.approx(generated, rel=1e-4)
    viewing.press("Ctrl+Z", "Ctrl+Z")
    assert not pool.creature(pose_mode.controller.creature).animation


def test_a_creature_walks_while_its_motion_genes_are_designed(viewing):
    central_view = viewing.central_view
    viewing.press("D")
    assert not central_view.playback_page.bar.isVisible()
    click_part(viewing.qtbot, central_view.modes["design"].panel, "motion")
    viewing.until(lambda: central_view.playback_page.controller.playback)
    stride = central_view.playback_page.controller.playback.motion.footfalls.stride.length
    viewing.enter(central_view.modes["design"].panel.page.controls["stride"].row.fields[0], "0.05")
    viewing.until(lambda: central_view.playback_page.controller.playback.motion.footfalls.stride.length < 0.85 * stride)
    click_part(viewing.qtbot, central_view.modes["design"].panel, "leg.0")
    assert central_view.playback_page.viewport.posed is None and central_view.playback_page.viewport.handles


def test_the_window_exports_the_clip_on_show_as_a_looping_picture(viewing, tmp_path):
    def fill(dialog):
        dialog.folder.setText(str(tmp_path))
        dialog.format.setCurrentIndex(dialog.format.findData("webp"))

    viewing.press("9", "0")
    viewing.answering(fill, lambda: viewing.press("Ctrl+E"))
    assert (
        len(frames_of(tmp_path / "Horse.webp")) == viewing.central_view.playback_page.controller.playback.motion.frames
    )


@pytest.mark.parametrize(
    ("creatures", "clip", "out"),
    [([stylised("wolf")], "turntable", "a.webp"), ([stylised("ape"), load_archetype("fish")], "walk", "a.gif")],
)
def test_a_film_moves_and_loops_without_a_jump(command, creatures, clip, out):
    paths = [f"{creature.name}.creature" for creature in creatures]
    for creature, path in zip(creatures, paths, strict=True):
        save_creature(creature, path)
    done = command("film", *paths, "--clip", clip, "--width", 200, "--jobs", 1, "--out", out)
    assert done.returncode == 0, done.stderr
    frames = frames_of(out)
    steps = np.abs(frames - np.roll(frames, 1, axis=0)).mean(axis=(1, 2, 3))
    assert Image.open(out).info["loop"] == 0 and frames.shape[2] == 200
    assert steps.min() > 0.1 and steps[0] < 1.3 * steps[1:].max()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out a.png", "does not end in .gif or .webp"),
        ("--clip fly --out a.gif", "no clip 'fly'"),
        ("--width 9 --out a.gif", "160 to"),
    ],
)
def test_a_film_that_cannot_be_made_says_why(capsys, flags, cause):
    save_creature(load_archetype("wolf"), "wolf.creature")
    assert main(["film", "wolf.creature", *flags.split()]) == 1
    assert cause in capsys.readouterr().err
