"""The Bind view, the fit dialog and the export dialog, in the real window."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from beastwright.app.window import context
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.core.mesh_asset.serialisation import unpack_mesh
from beastwright.core.skin.decimate import decimate
from beastwright.rig.binding.brush_settings import BrushTool
from beastwright.rig.importers.read_mesh import read_mesh
from beastwright.rig.motion.clip_catalogue import UNIVERSAL_CLIPS
from beastwright.viewer.scene.model import JOINTS
from tests.support.creatures import stylised
from tests.support.fits import quick_fits
from tests.support.readers import Glb
from tests.support.sculpts import Z_UP, png, resculpted, write_obj
from tests.support.widgets import greenness

WOLF = stylised("wolf")
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def lumpy(request):
    """It is coarse, and so quick to draw, unless a test asks for the fine one."""
    fine = resculpted(WOLF)
    return fine if getattr(request, "param", None) == "fine" else decimate(*fine, 5000)


@pytest.fixture
def own_creatures(lumpy):
    """With a wolf and a horse, and a sculpt of the wolf that has a green texture."""
    path = write_obj(Path("sculpt.obj"), 100 * lumpy[0] @ Z_UP.T, lumpy[1])
    path.write_text("mtllib sculpt.mtl\nusemtl moss\n" + path.read_text())
    Path("sculpt.mtl").write_text("newmtl moss\nmap_Kd moss.png\n")
    Path("moss.png").write_bytes(png((20, 200, 20)))
    return [WOLF, stylised("horse")]


def choose(box, data):
    box.setCurrentIndex(box.findData(data))
    box.activated.emit(box.currentIndex())


def bind(artist):
    def pick(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit).setText(str(Path("sculpt.obj").resolve()))

    artist.click(0)
    artist.answering(pick, lambda: artist.qtbot.keySequence(artist.window.windowHandle(), "Ctrl+B"))
    artist.until(lambda: artist.central_view.modes["bind"].controller.showing_mesh)
    return artist.central_view.modes["bind"].controller


def answer(artist, yes):
    """The question on show, once it has been answered with Yes or with Enter."""
    artist.until(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
    box = QApplication.activeModalWidget()
    text = box.text()
    if yes:
        box.button(QMessageBox.StandardButton.Yes).click()
    else:
        artist.qtbot.keyClick(box, Qt.Key.Key_Return)
    artist.focus()
    artist.settle()
    return text


def test_a_picture_outside_the_project_is_used_only_after_a_yes(artist):
    Path("job").mkdir()
    mesh = Path("sculpt.obj").rename("job/sculpt.obj")
    Path("job/sculpt.mtl").write_text("newmtl moss\nmap_Kd ../moss.png\n")
    artist.click(0)
    artist.press("G")
    bind_controller = artist.central_view.modes["bind"].controller
    for yes in (False, True):
        artist.window.files.drop([mesh])
        assert str(Path("moss.png").resolve()) in answer(artist, yes)
        artist.until(lambda: bind_controller.showing_mesh)
        assert len(unpack_mesh(bind_controller.bound.asset).materials.pictures) == yes
        assert (greenness(bind_controller.view) > 0.04) == yes


def test_a_mesh_is_bound_shown_placed_and_kept(artist, lumpy):
    bind_controller = bind(artist)
    panel, view = artist.central_view.modes["bind"].panel, bind_controller.view
    assert [box.currentText() for box in panel.import_form.choices.values()] == ["Guess: +z", "Guess: -y", "Guess: cm"]
    assert greenness(view) > 0.04
    artist.window.resize(1280, 700)
    artist.press("Esc")
    artist.press("G")
    artist.until(lambda: bind_controller.showing_mesh)
    assert artist.window.width() == 1280
    artist.press("2")
    artist.until(lambda: view.model and not bind_controller.showing_mesh)
    assert greenness(view) == 0
    artist.press("H")
    choose(panel.import_form.choices["facing"], "+y")
    artist.until(
        lambda: (
            bind_controller.result
            and bind_controller.result.placement.axes == ("+z", "+y")
            and not bind_controller.busy
        )
    )
    artist.press("Ctrl+Z")
    artist.until(lambda: bind_controller.result and bind_controller.result.placement.axes == ("+z", "-y"))
    artist.press("Ctrl+Z")
    assert (bind_controller.result, artist.document.meshed) == (None, set())
    artist.press("Ctrl+Shift+Z")

    artist.quit()
    Path("sculpt.obj").unlink()
    artist.start(Path("a.pool"))
    artist.until(lambda: greenness(artist.grid) > 0.001)
    artist.answering(lambda dialog: dialog.folder.setText("out"), lambda: artist.press("Ctrl+E"))
    glb = Glb("out/Wolf.glb")
    assert np.allclose(glb.attribute("POSITION"), lumpy[0], atol=1e-5) and tuple(glb.clips) == UNIVERSAL_CLIPS


@pytest.mark.parametrize("lumpy", ["fine"], indirect=True)
def test_a_stroke_of_the_brush_is_shown_undone_and_exported(artist):
    bind_controller = bind(artist)
    panel, view, model = artist.central_view.modes["bind"].panel, bind_controller.view, bind_controller.result.model
    names = model.rig.skeleton.names

    def over(joint):
        place = (model.rig.skeleton.positions[[names.index(joint)]] - model.middle) / model.metres
        return QPoint(*view.camera.pixels(place, view.view_size)[0].round().astype(int).tolist())

    def held():
        return (model.surface.vertices[:, JOINTS.start] == names.index("head")).sum()

    artist.qtbot.mouseClick(panel.tools[BrushTool.ADD], LEFT)
    artist.enter(panel.strength.fields[0], "100")
    artist.qtbot.mouseClick(view, LEFT, Qt.KeyboardModifier.ControlModifier, over("head") + QPoint(-6, 0))
    assert panel.bone.currentText() == "head"
    before, picture, camera = held(), view.grabFramebuffer(), view.camera
    artist.drag(view, over("spine2"), (30, 0))
    after = held()
    assert after > before + 20 and view.grabFramebuffer() != picture and view.camera == camera
    artist.press("Ctrl+Z")
    assert held() == before and not panel.clear.isEnabled()
    artist.press("Ctrl+Shift+Z")
    artist.drag(view, QPoint(5, 5), (60, 0))
    assert held() == after and view.camera != camera
    artist.answering(lambda dialog: dialog.folder.setText("out"), lambda: artist.press("Ctrl+E"))
    assert (Glb("out/Wolf.glb").attribute("JOINTS_0")[:, 0] == names.index("head")).sum() == after

    painted = bind_controller.bound
    bind_controller.bind(Path("sculpt.obj"), ImportOptions(shift=(0, 0.9, 0)))
    assert "cannot take those touch-ups" in answer(artist, False) and bind_controller.bound == painted
    bind_controller.bind(Path("sculpt.obj"), ImportOptions())
    artist.settle()
    assert QApplication.activeModalWidget() is None and bind_controller.bound.paint
    paint = bind_controller.bound.paint
    bind_controller.place(size=1.3)
    artist.settle()
    assert (bind_controller.result.import_options.size, bind_controller.bound.paint) == (1.3, paint)


def test_a_bad_file_or_a_cancelled_job_leaves_the_mesh_as_it_was(artist, monkeypatch):
    bind_controller = bind(artist)
    stored = bind_controller.bound
    Path("bad.obj").write_text("v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    artist.window.files.drop([Path("bad.obj")])
    assert "bad.obj, line 1" in artist.complaint()
    monkeypatch.setattr(context, "_LARGE_BYTES", 0)
    bind_controller.place(size=1.2)
    artist.window.status_bar.cancel.click()
    artist.settle()
    assert (
        bind_controller.bound == stored
        and bind_controller.showing_mesh
        and artist.document.history.undo_label == "Bind Mesh"
    )


def test_fitting_shows_the_match_improving_and_can_be_kept_or_cancelled(artist, monkeypatch):
    quick_fits(monkeypatch, "serpent", "horse")
    artist.window.files.drop([Path("sculpt.obj")])
    QApplication.activeModalWidget().reject()
    artist.settle()
    assert len(artist.document.generations) == 1

    artist.window.files.drop([Path("sculpt.obj")])
    dialog = QApplication.activeModalWidget()
    artist.until(lambda: dialog.match)
    first = dialog._job.results[1]  # The first result is the prepared mesh.
    artist.until(lambda: dialog.match.overlap > first.overlap)
    assert "overlap, from the horse, 4 legs" in dialog.status.text()
    dialog.activateWindow()
    artist.until(dialog.isActiveWindow)
    dialog.size_field.setFocus()
    artist.enter(dialog.size_field, "0.4")
    assert dialog.isVisible()
    dialog.keep.click()
    artist.until(lambda: artist.central_view.modes["bind"].controller.showing_mesh)
    assert ([entry.name for entry in artist.document.members], artist.document.meshed) == (["sculpt"], {3})
    result = artist.central_view.modes["bind"].controller.result
    assert result.genome.root["size"] == 0.4 and result.model.metres == pytest.approx(0.4, rel=0.15)


def test_the_export_dialog_has_presets_clips_static_poses_and_sheets(artist):
    def for_unreal(dialog):
        dialog.folder.setText("out")
        choose(dialog.preset, "unreal")
        assert (dialog.model.texture.isChecked(), dialog.model.joints.value, dialog.preset.currentText()) == (
            True,
            256,
            "Unreal",
        )
        dialog.model.texture.click()
        assert dialog.preset.currentText() == "Unreal, with changes"
        dialog.model.triangles.show_value(3000)
        for name, box in dialog.clip_chooser.clips.items():
            box.setChecked(name == "run_loop")

    artist.answering(for_unreal, lambda: artist.press("Ctrl+E"))
    glb = Glb("out/Horse.glb")
    assert list(glb.clips) == ["run_loop"] and glb.animated("run_loop")[1][-1, 0, 2, 3] > 1
    assert len(glb.faces) <= 3000 and "images" not in glb.json

    def frozen(dialog):
        assert dialog.model.triangles.value == 3000
        choose(dialog.format, "obj")
        dialog.model.motion.setCurrentText("Current pose, with no rig")

    artist.double_click(1)
    artist.until(lambda: artist.central_view.playback_page.controller.clip_library)
    artist.central_view.playback_page.controller.choose("lie_down")
    artist.settle()
    artist.central_view.playback_page.controller.scrub(1)
    artist.answering(frozen, lambda: artist.press("Ctrl+E"))
    heights = [
        float(line.split()[2]) for line in Path("out/Horse_posed.obj").read_text().splitlines() if line[:2] == "v "
    ]
    assert max(heights) < 0.85 * glb.attribute("POSITION")[:, 1].max()
    artist.answering(lambda dialog: choose(dialog.format, "stl"), lambda: artist.press("Ctrl+E"))
    assert read_mesh("out/Horse_posed.stl").bounds[1, 1] == pytest.approx(max(heights), rel=0.01)  # It is the solid.
    artist.answering(lambda dialog: choose(dialog.format, "png"), lambda: artist.press("Ctrl+E"))
    assert Image.open("out/Horse_sheet.png").size == (4961, 3508)
