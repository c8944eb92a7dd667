"""Times the real window: breeding a generation, turning the grid, and the memory that it all takes."""

import multiprocessing
import os
import statistics
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.app.window import pool_jobs
from beastwright.rig.export_options import ExportOptions
from benchmarks.screen import measured

GENERATIONS, PAUSE = 16, 3  # every other one is bred this many seconds after the last pick, and the rest at once
FRAMES = 80


class Watch:
    """Runs the event loop, and notes when cells reach the screen."""

    def __init__(self, window):
        from PySide6.QtCore import QEventLoop

        self.window, self.grid, self.loop = window, window.central_view.modes["grid"].viewport, QEventLoop()

    def frames_until(self, done):
        def check():
            if done():
                self.loop.quit()

        self.grid.frameSwapped.connect(check)
        self.loop.exec()
        self.grid.frameSwapped.disconnect(check)

    def fill(self, action):
        """Seconds from the action until the first, and the last, of a new generation's cells is on screen."""
        before, times = {cell.card.name for cell in self.grid.cells if cell.model}, []

        def full():
            shown = sum(cell.model is not None and cell.card.name not in before for cell in self.grid.cells)
            if shown:
                times.append(time.perf_counter() - start)
            return shown == 25

        start = time.perf_counter()
        action()
        self.frames_until(full)
        return times[0], times[-1]

    def refine(self, action):
        """Seconds from the action until all 25 cells are drawn smoothly from their refined models."""
        start = time.perf_counter()
        self.fill(action)
        self.until_refined()
        return time.perf_counter() - start

    def until_refined(self):
        self.grid.update()
        self.frames_until(lambda: self.grid.settled and not any(cell.provisional for cell in self.grid.cells))

    def turn(self):
        """Frames a second while the grid is dragged."""
        start = time.perf_counter()
        for _ in range(FRAMES):
            self.grid.camera = self.grid.camera.orbited(0.08, 0)
            self.grid.moved()
            self.frames_until(lambda: True)
        return FRAMES / (time.perf_counter() - start)

    def rest(self, seconds):
        from PySide6.QtCore import QTimer

        QTimer.singleShot(int(seconds * 1000), self.loop.quit)
        self.loop.exec()


def watch_memory(window_id, stop, peak):
    """Runs in a process of its own, so that it sees brief peaks and does not slow the window."""
    window = psutil.Process(window_id)
    while not stop.wait(0.1):
        ours = [
            window,
            *(
                child
                for child in window.children(recursive=True)
                if child.name() != "Xvfb" and child.pid != os.getpid()
            ),
        ]
        with suppress(psutil.NoSuchProcess):
            sizes = [process.memory_full_info() for process in ours]
            peak.value = max(peak.value, sum(getattr(size, "pss", size.rss) for size in sizes))


def measure(width, height):
    from beastwright.app.window.application import create_application
    from beastwright.app.window.startup import open_window

    application = create_application()
    window = open_window(None, start_workers(usual_workers()), usual_workers(), seed=1)
    window.resize(width, height)
    watch, central_view = Watch(window), window.central_view
    watch.fill(lambda: None)
    fills, early, rates = [], [], []
    for generation in range(GENERATIONS):
        if generation % 3 == 2:  # fresh blood, so that no one family sets the figure
            watch.fill(window.commands["roll"].trigger)
        watch.rest(1)
        for cell in (2, 11, 19):
            central_view.modes["grid"].viewport.picked.emit(cell)
        if generation % 2:
            watch.rest(PAUSE)
        fills.append(watch.fill(window.commands["breed"].trigger))
        if generation % 3 == 0:
            watch.rest(1)
            early.append(watch.turn())
            watch.until_refined()
            rates.append(watch.turn())
            central_view.open("view", central_view.modes["grid"].entries[0].id)
            watch.rest(2)
            central_view.show_grid()
    refining = [watch.refine(window.commands["roll"].trigger) for _ in range(5)]
    context = multiprocessing.get_context("spawn")
    stop, peak = context.Event(), context.Value("d", 0)
    watcher = context.Process(target=watch_memory, args=(os.getpid(), stop, peak))
    watcher.start()
    for _ in range(3):  # the heaviest things that it does, with its caches already full
        watch.fill(window.commands["roll"].trigger)
        pool_jobs.export_creatures(
            window.context,
            [entry.id for entry in central_view.modes["grid"].entries[:8]],
            Path(os.environ["BEASTWRIGHT_HOME"]),
            ExportOptions(),
            {},
        )
        central_view.open("view", central_view.modes["grid"].entries[0].id)
        watch.rest(4)
        central_view.show_grid()
    stop.set()
    watcher.join()
    while window.context.jobs.running:
        watch.rest(1)
    watch.refine(window.commands["roll"].trigger)
    central_view.modes["grid"].viewport.show_cells(
        [replace(cell, model=None) for cell in central_view.modes["grid"].viewport.cells], 25
    )
    empty = watch.turn()
    genomes = [window.document.pool.creature(entry.id).genome for entry in central_view.modes["grid"].entries]
    window.close()
    application.shutdown()
    return fills, refining, early, rates, empty, peak.value, genomes


def main():
    fills, refining, early, rates, empty, peak, genomes = measured(measure, __doc__)
    from beastwright.viewer.scene.build_model import build_model
    from benchmarks.export import in_blender

    start = time.perf_counter()
    for genome in genomes:
        build_model(genome)
    serial = time.perf_counter() - start
    firsts, lasts = zip(*fills[::2], strict=True)
    paused = [last for _, last in fills[1::2]]
    print(f"first cell: median {statistics.median(firsts):.3f} s, worst {max(firsts):.3f} s")
    print(f"all 25:     median {statistics.median(lasts):.2f} s, worst {max(lasts):.2f} s")
    print(
        f"            {statistics.median(lasts) / serial:.2f} of the {serial:.2f} s that one process takes to skin 25"
    )
    theirs = sum(
        in_blender({str(number): each for number, each in enumerate(genomes)}, "thumbnail")["seconds"].values()
    )
    print(
        f"            {theirs / statistics.median(lasts):.1f} times as fast as the {theirs:.1f} s of Blender's remesh"
    )
    later = statistics.median(paused)
    print(f"after {PAUSE} s:  median {later:.2f} s, worst {max(paused):.2f} s; {theirs / later:.1f} times Blender")
    print(f"refined:    median {statistics.median(refining):.1f} s, worst {max(refining):.1f} s")
    rate = statistics.median(rates)
    print(f"turning:    median {rate:.1f} frames a second, worst {min(rates):.1f}")
    print(f"            {rate / empty:.2f} of the empty grid's {empty:.0f}")
    print(f"            {statistics.median(early):.1f} while the grid is being refined")
    print(f"memory:     at most {peak / 1e6:.0f} MB for the window and its workers, shared pages counted once")


if __name__ == "__main__":
    main()
