"""What the viewports paint, and when, while the render thread draws."""

import gc
import threading
import weakref
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QObject, QPointF
from PySide6.QtWidgets import QApplication

from beastwright.core import load_archetype
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.render.render_thread import RenderClient
from beastwright.viewer.scene.build_model import bake_clip, build_model
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.widgets.cell_label import CellLabel
from beastwright.viewer.widgets.cell_pictures import Cell, CellsRequest
from beastwright.viewer.widgets.grid import Grid
from beastwright.viewer.widgets.viewport import Viewport
from tests.support.widgets import array_of

PATIENCE = 60_000


@pytest.fixture(scope="module")
def wolf():
    return build_model(load_archetype("wolf").genome)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


@pytest.fixture
def client(qapp):
    owner = QObject()
    yield RenderClient(owner)
    owner.deleteLater()


@pytest.fixture
def grid(qtbot, until, wolf):
    grid = Grid()
    qtbot.addWidget(grid)
    grid.resize(330, 220)
    grid.show_cells([Cell(CellLabel(name), wolf, provisional=True) for name in "ABCD"], 4)
    grid.show()
    until(lambda: grid.settled)
    return grid


@pytest.fixture
def viewport(qtbot, wolf):
    viewport = Viewport()
    qtbot.addWidget(viewport)
    viewport.resize(200, 150)
    viewport.show_model(wolf)
    viewport.show()
    return viewport


@pytest.fixture
def drawn_cells(monkeypatch):
    """It gets the index of each cell that is drawn."""
    drawn, draw = [], CellsRequest.draw

    def noting(request, renderer):
        drawn.extend(request.cells)
        return draw(request, renderer)

    monkeypatch.setattr(CellsRequest, "draw", noting)
    return drawn


@contextmanager
def held_up(client):
    """The render thread draws nothing else meanwhile."""
    go = threading.Event()
    client.start(lambda _: go.wait(), lambda _: None)
    try:
        yield
    finally:
        go.set()


def painted(widget):
    return array_of(widget.grab().toImage())


def test_a_view_paints_its_last_picture_while_the_next_is_drawn(viewport, client, until):
    first = array_of(viewport.grabFramebuffer())
    with held_up(client):
        viewport.set_camera(Camera(yaw=-1), framed=True)
        QApplication.processEvents()
        assert np.array_equal(painted(viewport), first)
    until(lambda: viewport.shown.camera == viewport.camera and viewport.shown.render_options.smooth)
    assert np.abs(painted(viewport) - first).max() > 50
    assert np.array_equal(painted(viewport), array_of(viewport.grabFramebuffer()))


def test_a_grab_is_of_full_quality_while_the_view_moves(viewport):
    still = viewport.grabFramebuffer()
    viewport.set_live(True)
    viewport.finish()
    viewport.request_pictures()
    assert viewport.grabFramebuffer() == still


def test_a_change_with_no_movement_never_shows_a_rough_picture(viewport, until):
    viewport.finish()
    smooth = []
    viewport.frameSwapped.connect(lambda: smooth.append(viewport.shown.render_options.smooth))
    viewport.set_render_options(replace(viewport.render_options, lighting="dusk"))
    until(lambda: smooth and viewport.shown.render_options.lighting == "dusk")
    assert all(smooth)


def test_the_grid_draws_only_a_cell_whose_creature_has_changed(grid, drawn_cells, until, wolf):
    before, cells = painted(grid), list(grid.cells)
    grid.set_current(2)
    cells[0] = replace(cells[0], label=CellLabel("A", pick=1))
    cells[1] = Cell(CellLabel("E"), replace(wolf), provisional=True)
    grid.show_cells(cells, 4)
    until(lambda: grid.settled)
    changed, boxes = (painted(grid) != before).any(axis=2), [grid.cell_rect(i).toRect() for i in range(4)]
    assert set(drawn_cells) == {1}
    assert [changed[b.top() : b.bottom(), b.left() : b.right()].any() for b in boxes] == [True, True, True, False]


def test_edges_are_smoothed_once_the_grid_stops_turning(grid, until):
    def jaggedness():
        return (np.abs(np.diff(painted(grid)[15:80, :, 2], axis=0)) > 150).sum()

    if not grid.software:
        pytest.skip("A graphics card always draws smoothly.")
    grid.set_busy(True)
    grid.set_lighting("silhouette")
    grid.orbit(QPointF(-40, 0))
    grid.moved()
    until(lambda: painted(grid).mean() > 120)
    turning = jaggedness()
    grid.set_busy(False)
    until(lambda: grid.settled)
    assert jaggedness() < 0.7 * turning


def test_smoothing_is_given_up_when_new_creatures_are_being_made(grid, client, drawn_cells, until, wolf):
    if not grid.software:
        pytest.skip("A graphics card always draws smoothly.")
    with held_up(client):
        grid.show_cells([replace(grid.cells[0], model=replace(wolf)), *grid.cells[1:]], 4)
        grid.request_pictures()
        grid.set_busy(True)
    client.start(lambda _: None, lambda _: None)
    client.wait()
    assert not drawn_cells
    grid.set_busy(False)
    until(lambda: grid.settled)
    assert drawn_cells == [0]


def test_a_walking_grid_follows_a_change_of_lighting(grid, until):
    loop, frames = bake_clip(grid.cells[0].model.genome, "walk_loop"), []
    grid.show_cells([replace(cell, loop=loop) for cell in grid.cells], 4)
    grid.play(True)
    grid.frameSwapped.connect(lambda: frames.append(None))
    until(lambda: len(frames) > 2)
    dark = painted(grid)
    until(lambda: (painted(grid) != dark).any())
    grid.set_lighting("daylight")
    until(lambda: np.median(painted(grid)) > np.median(dark) + 60)


def test_a_hidden_view_leaves_nothing_on_the_gpu(viewport, client, wolf):
    viewport.show_model(replace(wolf))
    viewport.finish()
    model = weakref.ref(viewport.model)
    viewport.hide()
    viewport.show_model(None)
    client.start(lambda _: None, lambda _: None)
    client.wait()
    gc.collect(1)
    assert model() is None


def test_a_cancelled_picture_stops_early_and_does_not_spoil_the_next(client, wolf):
    def picture(renderer):
        return renderer.picture(64, 48, wolf, Camera().framing(wolf.outline, 4 / 3), RenderOptions())

    def abandoned(renderer):
        started.set()
        cancelled.wait()
        pictures.append(picture(renderer))

    pictures, started, cancelled = [], threading.Event(), threading.Event()
    client.start(picture, pictures.append)
    client.wait()
    client.start(abandoned, pictures.append, interruptible=True)
    started.wait()
    client.start(picture, pictures.append)
    cancelled.set()
    client.wait()
    assert len(pictures) == 2 and np.array_equal(*pictures)


def test_an_opengl_error_is_raised_on_the_ui_thread(client):
    from OpenGL.error import GLError

    from beastwright.viewer.render.gl import GL

    client.start(lambda _: GL.glEnable(1), lambda _: None)
    with pytest.raises(GLError):
        client.wait()
