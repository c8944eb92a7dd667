"""Times the Design view in the real window: new shapes on screen each second of a drag, and refining after it."""

import statistics
import time
from functools import partial

from beastwright.core import load_archetype
from benchmarks.hand import Hand
from benchmarks.screen import measured, opened_window

CREATURES = ("wolf", "dragon", "spider", "ape")


def measure(width, height):
    from PySide6.QtCore import QPointF

    application, window = opened_window(width, height)
    central_view, context = window.central_view, window.context
    viewport, design = central_view.playback_page.viewport, central_view.modes["design"]
    hand = Hand(window, viewport)
    hand.until(lambda: not context.jobs.running)
    context.run_edit(window.document.adding.add, [load_archetype(name) for name in CREATURES])
    hand.rest(6)  # for the thumbnails
    results, answers = {"slider": [], "handle": [], "blend": []}, []
    members = window.document.members
    for index, entry in enumerate(members):
        central_view.open("design", entry.id)
        hand.rest(1)
        hand.refined()
        slider = next(iter(design.panel.traits.values())).row.slider
        results["slider"].append(hand.drag(slider, slider.point_of(slider.values[0]), QPointF(35, 0)))
        design.controller.select("leg.0")
        handle = viewport.handles[0]
        results["handle"].append(hand.drag(viewport, QPointF(*handle.at), QPointF(*handle.way) * 50))
        design.controller.select("coat")
        hand.refined()
        grain = design.panel.page.controls["grain"]
        answers += [hand.answer(partial(grain.tried.emit, value)) for value in (0.7, 1.3, 0.9)]
        grain.dropped.emit()
        central_view.open("blend", entry.id, members[index - 1].id)
        hand.rest(1)
        hand.refined()
        slider = central_view.modes["blend"].bar.row.slider
        results["blend"].append(hand.drag(slider, slider.point_of(50), QPointF(0.45 * slider.width(), 0)))
    window.close()
    application.shutdown()
    return results, answers


def main():
    results, answers = measured(measure, __doc__)
    from beastwright.viewer.scene.build_model import build_model

    genomes = [load_archetype(name).genome for name in CREATURES]
    build_model(genomes[0])
    start = time.perf_counter()
    for genome in genomes * 5:
        build_model(genome)
    serial = 5 * len(genomes) / (time.perf_counter() - start)
    print(f"baseline: one process that draws nothing builds {serial:.1f} drafts a second")
    for name, drags in results.items():
        rates, waits = zip(*drags, strict=True)
        rate = statistics.median(rates)
        print(
            f"{name + ':':9} median {rate:.1f} shapes a second ({rate / serial:.2f} of the baseline), "
            f"worst {min(rates):.1f}; full skin {statistics.median(waits):.2f} s after letting go"
        )
    print(f"covering: on screen after a median of {statistics.median(answers):.2f} s, worst {max(answers):.2f}")


if __name__ == "__main__":
    main()
