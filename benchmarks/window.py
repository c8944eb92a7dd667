"""Times the real window: breeding a generation, turning the grid, and the memory that it all takes."""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import suppress
from dataclasses import replace

import psutil

from beastwright.app.workers import start_workers, usual_workers
from tests.support.screen import virtual_screen

GENERATIONS = 15
FRAMES = 80


class Watch:
    """Runs the event loop, and notes when cells reach the screen and how much memory is in use."""

    def __init__(self, window):
        from PySide6.QtCore import QEventLoop

        self.window, self.grid, self.loop = window, window.showcase.grid, QEventLoop()
        self.peak = {"rss": 0, "pss": 0}

    def frames_until(self, done):
        def check():
            if done():
                self.loop.quit()

        self.grid.frameSwapped.connect(check)
        self.loop.exec()
        self.grid.frameSwapped.disconnect(check)

    def fill(self, action):
        """Seconds from the action until the first, and the last, of a new generation's cells is on screen."""
        before, times = self.window.document.desk.generation, []

        def full():
            shown = sum(cell.model is not None for cell in self.grid.cells)
            if shown and self.window.document.desk.generation != before:
                times.append(time.perf_counter() - start)
            return bool(times) and shown == len(self.grid.cells)

        start = time.perf_counter()
        action()
        self.frames_until(full)
        return times[0], times[-1]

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
        me = psutil.Process()
        ours = [me, *(child for child in me.children() if child.name() != "Xvfb")]
        for kind in self.peak:
            with suppress(AttributeError):
                self.peak[kind] = max(self.peak[kind], sum(getattr(p.memory_full_info(), kind) for p in ours))


def measure(width, height):
    from beastwright.app.window.startup import create_application, open_window

    application = create_application()
    window = open_window(None, start_workers(usual_workers()), usual_workers(), seed=1)
    window.resize(width, height)
    watch, showcase = Watch(window), window.showcase
    watch.fill(lambda: None)
    fills, rates = [], []
    for generation in range(GENERATIONS):
        if generation % 3 == 2:  # fresh blood, so that no one family sets the figure
            watch.fill(window.commands["roll"].trigger)
        for cell in (2, 11, 19):
            showcase.grid.picked.emit(cell)
        watch.rest(1)
        fills.append(watch.fill(window.commands["breed"].trigger))
        if generation % 3 == 0:
            watch.rest(1)
            rates.append(watch.turn())
            showcase.view(showcase.entries[0].id)
            watch.rest(2)
            showcase.show_grid()
    watch.rest(1)
    showcase.grid.show_cells([replace(cell, model=None) for cell in showcase.grid.cells], 25)
    empty = watch.turn()
    genomes = [window.document.pool.creature(entry.id).genome for entry in showcase.entries]
    window.close()
    application.shutdown()
    return fills, rates, empty, watch.peak, genomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1280x720")
    width, height = map(int, parser.parse_args().size.split("x"))
    with tempfile.TemporaryDirectory() as home, virtual_screen():
        os.environ["BEASTWRIGHT_HOME"] = home
        fills, rates, empty, peak, genomes = measure(width, height)
    from beastwright.viewer.prepare import prepare

    start = time.perf_counter()
    for genome in genomes:
        prepare(genome)
    serial = time.perf_counter() - start
    firsts, lasts = zip(*fills, strict=True)
    print(f"first cell: median {statistics.median(firsts):.3f} s, worst {max(firsts):.3f} s")
    print(f"all 25:     median {statistics.median(lasts):.2f} s, worst {max(lasts):.2f} s")
    print(f"            the last took {lasts[-1] / serial:.2f} of the {serial:.2f} s that one process needs to skin it")
    rate = statistics.median(rates)
    print(f"turning:    median {rate:.1f} frames a second, worst {min(rates):.1f}")
    print(f"            {rate / empty:.2f} of the empty grid's {empty:.0f}")
    print(f"memory:     window and workers {peak['rss'] / 1e6:.0f} MB resident, {peak['pss'] / 1e6:.0f} MB with shared pages counted once")


if __name__ == "__main__":
    main()
