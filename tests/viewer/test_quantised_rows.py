"""The grid's refined models are kept in 16 bits, and look the same."""

import numpy as np
import pytest

from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.viewer.render.options import RenderOptions
from beastwright.viewer.scene.camera import Camera
from beastwright.viewer.scene.quantised_rows import QuantisedRows
from tests.support.creatures import edited, rng


def test_whole_numbers_and_constants_are_exact_and_the_rest_are_within_a_step():
    random, count = rng(), 500
    exact = random.integers(0, 900, count), random.integers(-3, 3, count), np.full(count, 0.3)
    rest = random.normal(size=count), random.uniform(-0.7, 0.3, count), 1e-9 * random.random(count)
    rows = np.column_stack([*exact, *rest]).astype(np.float32)
    stored = QuantisedRows.of(rows)
    assert stored.nbytes == 5 * 2 * count
    assert np.array_equal(stored.expanded()[:, :3], rows[:, :3])
    assert (np.abs(stored.expanded() - rows) <= np.ptp(rows, axis=0) / 65_000).all()


@pytest.mark.slow
def test_a_furred_creature_looks_the_same_in_little_over_half_the_memory(qapp):
    from beastwright.viewer.render.qt_context import OffscreenContext
    from beastwright.viewer.render.renderer import Renderer

    genome = edited("bear", {"coat.pile": 1}).genome
    full, small = (build_model_task(genome, "skin", True, refined=True, editable=each) for each in (True, False))
    assert small.surface.cards and small.nbytes < 0.6 * full.nbytes
    with OffscreenContext().current():
        renderer, camera = Renderer(resident_models=1), Camera().framing(full.outline, 4 / 3)
        before, after = (renderer.picture(320, 240, each, camera, RenderOptions()) for each in (full, small))
    assert before.std() > 10 and np.abs(before.astype(int) - after).mean() < 0.1
