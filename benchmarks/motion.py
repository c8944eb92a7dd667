"""Times baking a creature's clips, and the walking grid against a release and 25 pyqtgraph views."""

import argparse
import re
import statistics
import subprocess
import sys
import time

import numpy as np

from beastwright.core.anatomy.build import build_body
from beastwright.rig import ExportOptions
from beastwright.rig.exporters.export_clips import ExportClips
from benchmarks.checkouts import add_release_flag, prepared
from benchmarks.hand import Hand
from benchmarks.screen import on_own_screen, opened_window, sized
from tests.support.creatures import many_jointed, rolled

SECONDS, GRIDS = 4, 3


def baking():
    """From the body to every joint at every frame of every clip."""
    from beastwright.rig.skinned_mesh import build_skinned_mesh

    def seconds(creature):
        body, start = build_body(creature.genome), time.perf_counter()
        list(ExportClips(creature, ExportOptions(), body).sample_all())
        return time.perf_counter() - start

    creatures = rolled(25, 1)
    times, start = [seconds(creature) for creature in creatures], time.perf_counter()
    for creature in creatures[:5]:
        build_skinned_mesh(creature.genome)
    skinning = (time.perf_counter() - start) / 5
    print(
        f"all clips: median {statistics.median(times):.2f} s ({statistics.median(times) / skinning:.2f} of building "
        f"the skin), worst of 25 {max(times):.2f} s; with 500 joints {seconds(many_jointed()):.2f} s"
    )


def rate(hand, widget, step=lambda: None):
    frames = []
    widget.frameSwapped.connect(count := lambda: frames.append(0))
    start = time.perf_counter()
    hand.until(lambda: time.perf_counter() > start + SECONDS, step)
    widget.frameSwapped.disconnect(count)
    return len(frames) / (time.perf_counter() - start)


def separate_views(hand, grid, stand_ins):
    """The rate of the same creatures in a `GLViewWidget` each, with no backdrop, shadow, pattern or name.

    Those cannot skin a mesh, so numpy does. They get the drafts, or the `stand_ins` that our grid walks with.
    """
    from pyqtgraph.opengl import GLMeshItem, GLViewWidget, MeshData
    from PySide6.QtWidgets import QGridLayout, QWidget

    from beastwright.viewer.scene.clip_playback import ClipPlayer
    from beastwright.viewer.scene.model import JOINTS, WEIGHTS

    page, views = QWidget(), []
    layout = QGridLayout(page)
    for index, cell in enumerate(grid.cells):
        view, item = GLViewWidget(page), GLMeshItem(shader="shaded")
        view.addItem(item)
        view.setCameraPosition(distance=1.5)
        layout.addWidget(view, *divmod(index, 5))
        rough = cell.model.low_lod if stand_ins else cell.model.surface
        colours = np.column_stack([rough.vertices[:, 6:9], np.ones(len(rough.vertices), np.float32)])
        views.append((view, item, ClipPlayer(cell.model, cell.loop), rough, colours))

    def walk():
        for _, item, player, rough, colours in views:
            rows, moves = rough.vertices, player.at(time.perf_counter()).skin_matrices[:, [2, 0, 1]].reshape(-1, 12)
            blends = (rows[:, None, WEIGHTS] @ moves[rows[:, JOINTS].astype(int)]).reshape(-1, 3, 4)
            points, normals = (np.einsum("vij,vj->vi", blends[:, :, :3], rows[:, at : at + 3]) for at in (0, 3))
            mesh = MeshData(points + blends[:, :, 3], rough.faces, vertexColors=colours)
            mesh._vertexNormals = normals  # it would find its own in a Python loop
            item.setMeshData(meshdata=mesh)

    walk()
    page.resize(grid.size())
    page.show()
    hand.rest(2)
    theirs = rate(hand, views[0][0], walk)
    page.close()
    page.deleteLater()
    return theirs


def release_rates(checkout, size):
    """The release's own benchmark times its walking grid in the same way."""
    script = "from benchmarks.motion import measure, measured; measured(measure, '')"
    command = [sys.executable, "-c", script, "--size", size]
    printed = subprocess.check_output(command, cwd=checkout, env=prepared(checkout), text=True)
    return [float(each) for each in re.findall(r"25 walking: ([\d.]+)", printed)]


def measure(width, height):
    from PySide6.QtCore import QCoreApplication, Qt

    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)  # for pyqtgraph's views
    (application, window), rates = opened_window(width, height), []
    central_view, hand = window.central_view, Hand(window, window.central_view.playback_page.viewport)
    hand.until(lambda: not window.context.jobs.running)
    grid = central_view.modes["grid"].viewport
    if not central_view.grid_clip:  # On a graphics card the grid walks from the start.
        window.commands["walk"].trigger()
    for _ in range(GRIDS):
        start = time.perf_counter()
        window.context.generations.roll()
        hand.until(lambda: not window.context.jobs.running and grid.playing)
        waited = time.perf_counter() - start
        hand.rest(3)  # for the thumbnails
        ours = rate(hand, grid)
        rates.append(ours)
        window.commands["pause"].trigger()
        hand.until(lambda: grid.settled and not any(cell.provisional for cell in grid.cells))
        drafts, stand_ins = (separate_views(hand, grid, rough) for rough in (False, True))
        window.commands["pause"].trigger()
        print(
            f"25 walking: {ours:.1f} frames a second, {waited:.1f} s after the roll. Against 25 GLViewWidgets: "
            f"{ours / drafts:.1f} times with drafts ({drafts:.1f}), "
            f"{ours / stand_ins:.1f} with stand-ins ({stand_ins:.1f})"
        )
    central_view.open("view", window.document.members[0].id)
    hand.refined()
    hand.rest(1)
    print(f"one walking in the large viewport: {rate(hand, central_view.playback_page.viewport):.1f} frames a second")
    window.close()
    application.shutdown()
    return rates


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_release_flag(parser)
    options = sized(parser).parse_args()

    theirs = release_rates(options.release, options.size) if options.release else None
    ours = statistics.median(on_own_screen(measure, options.size))
    if theirs:
        middle, each = statistics.median(theirs), ", ".join(map(str, theirs))
        print(
            f"the median, {ours:.1f} frames a second, is {ours / middle:.2f} times the release's {middle:.1f} ({each})"
        )
    baking()


if __name__ == "__main__":
    main()
