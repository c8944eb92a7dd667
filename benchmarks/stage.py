"""Frames a second on the stage with dummy geometry, and how the cost grows with the count."""

from dataclasses import replace

import numpy as np

from beastwright.app.state.stage_session import StageSession
from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core import load_archetype
from beastwright.core.stage.prop_brush import PropBrush, scattered
from beastwright.core.stage.stage import Herd, Road, Stage, Terrain, View
from benchmarks.hand import Hand
from benchmarks.screen import measured

SECONDS = 4
ROADS = Road(((-95, -20), (-30, 10), (30, -10), (95, 20))), Road(((0, -95), (10, 0), (-10, 95)))


def stage_of(scale):
    """With 50 creatures and 1,000 props at a scale of 1, and all of them in view."""
    rng, stage = np.random.default_rng(1), Stage(Terrain(200, 12), ROADS, view=View(0, 0.8, 290, 0, 0, 15))
    for brush, count in ((PropBrush("building", 5), 100), (PropBrush("tree", 2.5), 600), (PropBrush("rock", 1.5), 300)):
        props = scattered(stage, brush._replace(density=1), rng).props[: len(stage.props) + int(count * scale)]
        stage = replace(stage, props=tuple(prop._replace(built=1950) for prop in props))
    herd = Herd(load_archetype("wolf"), 0, 0, 2, count=int(25 * scale), action="walk")
    return replace(stage, herds=(herd._replace(x=-30, z=10), herd._replace(x=5, z=50)) if scale else ())


def measure(width, height):
    from PySide6.QtCore import QPointF

    from beastwright.app.window.application import create_application
    from beastwright.app.window.startup import open_window

    application = create_application()
    main = open_window(None, start_workers(usual_workers()), usual_workers(), seed=1)
    hand = Hand(main, main.central_view.playback_page.viewport)
    hand.rest(6)  # for the first grid
    main.show_stage()
    hand.until(lambda: hand.window.tool_windows.stage)
    window = hand.window.tool_windows.stage
    window.resize(width, height)
    window.commands["dummies"].trigger()
    frames, bare = [], None
    window.view.frameSwapped.connect(lambda: frames.append(0))
    window.view.advanced.connect(lambda: window.view.orbit(QPointF(0.01, 0)))  # Bare land would not be drawn again.
    for scale in (0, 0.5, 1, 2, 4):
        window.stage_controller.do(StageSession.begin, stage_of(scale), None)
        hand.until(lambda: not window.stage_controller.scene_builder.busy)
        window.view.play(True)
        frames.clear()
        hand.rest(SECONDS)
        window.view.play(False)
        each, scene = SECONDS / len(frames), window.view.scene
        bare = bare or each
        print(
            f"{len(scene.actors)} creatures, {sum(len(batch.skin_matrices) for batch in scene.batches)} props: "
            f"{1 / each:.1f} frames a second, {1000 * each:.0f} ms, {each / bare:.2f} x bare land"
        )
    main.close()
    application.shutdown()


if __name__ == "__main__":
    measured(measure, __doc__)
