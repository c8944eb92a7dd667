"""Choosing what happens to a mesh's scenery, in the Bind view and on the command line."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QMenu

from beastwright.app.cli import main
from beastwright.app.window.modes.bind.pages import BindPage
from beastwright.core.creature import save_creature
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.rig.skinned_mesh import build_skinned_mesh
from beastwright.viewer.scene.model import JOINTS, WEIGHTS
from tests.app.tour import Tour
from tests.support.bases import on_base
from tests.support.creatures import stylised
from tests.support.readers import Glb
from tests.support.widgets import greenness

WOLF = stylised("wolf")


@pytest.fixture
def figure():
    """A grey wolf on a green plinth."""
    mesh = build_skinned_mesh(WOLF.genome, draft=True, level=0).mesh
    staged, path = on_base(mesh.positions, mesh.faces, "round"), Path("figure.obj")
    colours = np.full_like(staged.positions, 0.6)
    colours[staged.faces[staged.scenery]] = (0.05, 0.8, 0.05)
    with path.open("w") as file:
        np.savetxt(file, np.hstack([staged.positions, colours]), "v" + " %.6f" * 6)
        np.savetxt(file, staged.faces + 1, "f %d %d %d")
    return path


@pytest.fixture
def own_creatures():
    return [WOLF]


def test_the_bind_view_lists_the_plinth_and_keeps_paint_when_it_is_removed(artist, figure):
    artist.click(0)
    artist.qtbot.keySequence(artist.window.windowHandle(), "G")
    mode = artist.central_view.modes["bind"]
    controller, scenery = mode.controller, mode.panel.scenery
    mode.take_mesh(figure.resolve(), ImportOptions(up="+y", facing="+z"))
    artist.until(lambda: controller.showing_mesh and not controller.busy)
    mode.panel.tabs[BindPage.SCENERY].click()
    [row] = [row for row in scenery.rows if row.isVisible()]
    assert row.choice.accessibleName() == "Plinth, 188 triangles"
    assert greenness(mode.viewport) > 0.02
    assert artist.document.pool.meshes.unbound_scenery(mode.creature.id) == ["plinth"]
    said = []
    Tour(artist, lambda _, dialog: said.append(dialog.scenery.text())).dialog(
        "", artist.window.commands["export"].trigger
    )
    assert said == ["The unbound plinth is exported too."]
    scenery.more.click()
    assert sum(row.isVisible() for row in scenery.rows) > 2

    def weights():
        return controller.result.model.surface.vertices[:, JOINTS.start : WEIGHTS.stop].copy()

    automatic = weights()
    controller.set_brush(True, joint=controller.result.model.rig.skeleton.names.index("head"))
    mode.viewport.dabbed.emit(0, False)
    mode.viewport.lifted.emit()
    painted = weights()
    assert not np.allclose(painted, automatic)
    controller.set_brush(False)
    mode.panel.tabs[BindPage.SCENERY].click()
    row.choice.select("removed")
    row.choice.activated.emit(row.choice.currentIndex())
    artist.until(lambda: not controller.busy and not controller.result.model.scenery)
    assert greenness(mode.viewport) == 0 and not artist.document.pool.meshes.unbound_scenery(mode.creature.id)
    assert np.allclose(weights(), painted, atol=1e-4)


def test_the_fit_dialog_shows_the_mesh_before_any_match_and_fits_a_small_screen(artist, figure, monkeypatch):
    monkeypatch.setattr("beastwright.rig.fitting.search.fit_in_small_steps", lambda *_: ())
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(1280, 672))
    fit = artist.window.commands["fit"]
    assert fit.isEnabled() and [menu.title() for menu in fit.associatedObjects() if isinstance(menu, QMenu)] == [
        "Me&sh"
    ]
    artist.window.files.drop([figure])
    dialog = QApplication.activeModalWidget()
    artist.until(lambda: dialog.scenery.rows)
    image = dialog._picture.pixmap().toImage()
    blue, _, red = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4).astype(int).T[:3]
    assert dialog.match is None and (blue > red + 50).mean() > 0.03
    dialog.scenery.more.click()
    dialog.import_form.found.show()
    QApplication.processEvents()
    assert sum(row.isVisible() for row in dialog.scenery.rows) > 2
    assert max(dialog.sizeHint().height(), dialog.height()) <= 640 and dialog.width() <= 1280
    dialog.reject()


def test_info_numbers_the_pieces(figure, capsys):
    assert main(["info", str(figure)]) == 0
    assert "\n  1: Plinth, 188 triangles\n" in capsys.readouterr().out


@pytest.mark.parametrize("flags", [["--size", "0"], ["--size", "nan"], ["--size", "1", "--unit", "cm"]])
def test_fit_refuses_a_bad_size_before_it_reads_the_mesh(flags, capsys):
    with suppress(SystemExit):
        main(["fit", "absent.obj", "--out", "a.creature", *flags])
    assert "--size" in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.slow
def test_bind_says_what_it_recognised_and_takes_a_choice(figure, capsys):
    save_creature(WOLF, Path("wolf.creature"))
    line = ["bind", "wolf.creature", str(figure), "--out", "a.glb", "--clips", "none", "--up", "y", "--facing", "z"]
    assert main([*line, "--scenery", "99=bound"]) != 0
    assert "has no piece 99" in capsys.readouterr().err
    assert main([*line, "--scenery", "removed", "--scenery", "3=unbound"]) == 0
    assert "piece 1 (Plinth, 188 triangles) is removed" in capsys.readouterr().err
    assert [node["name"] for node in Glb("a.glb").nodes if "mesh" in node and "skin" not in node] == ["Wolf_Prop"]
