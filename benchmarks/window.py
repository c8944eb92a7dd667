"""Times the real window: breeding a generation, turning the grid, and the memory that it all takes."""

import argparse
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from benchmarks.checkouts import add_release_flag, prepared
from tests.support.screen import virtual_screen

GENERATIONS, PAUSE = 16, 3  # every other one is bred this many seconds after the last pick, and the rest at once
FRAMES = 80
COMPARED = {
    "25 cells, bred at once, s": r"all 25: +median ([\d.]+)",
    "Blender's remesh of 25, s": r"as the ([\d.]+) s of Blender",
    "times as fast as Blender": r"([\d.]+) times as fast",
    f"25 cells, bred after {PAUSE} s, s": r"after \d+ s: +median ([\d.]+)",
    "frames a second, turning": r"turning: +median ([\d.]+)",
    "peak memory, MB": r"at most (\d+) MB",
}
"""Each figure's pattern finds it in a release's report."""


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
        before, times = {cell.label.name for cell in self.grid.cells if cell.model}, []

        def full():
            shown = sum(cell.model is not None and cell.label.name not in before for cell in self.grid.shown_cells)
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
        def refined():
            return self.grid.settled and not any(cell.provisional for cell in self.grid.cells)

        if not refined():
            self.frames_until(refined)

    def view_first(self):
        """Opens the first creature in the large viewport, and waits for its finished model."""
        view = self.window.central_view
        view.open("view", view.modes["grid"].entries[0].id)
        while not (view.mode.viewport.model and view.mode.viewport.model.bones):
            assert not self.window.context.models.failed
            self.rest(0.05)
        self.rest(0.3)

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


def memory_of(window_id, besides):
    """The bytes of a process and its workers. A page that several share counts once."""
    window = psutil.Process(window_id)
    total = 0
    for process in (window, *window.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            if process.pid != besides and process.name() != "Xvfb":
                size = process.memory_full_info()
                total += getattr(size, "pss", size.rss)
    return total


def processor_seconds():
    """What the window's process has used so far, and what its workers have."""
    window = psutil.Process()
    workers = [each for each in window.children(recursive=True) if each.name() != "Xvfb"]
    return time.process_time(), sum(sum(each.cpu_times()[:2]) for each in workers)


def watch_memory(window_id, stop, peak):
    while not stop.wait(0.1):
        peak.value = max(peak.value, memory_of(window_id, os.getpid()))


class PeakMemory:
    """It watches from a process of its own, so that it sees brief peaks and does not slow the window."""

    def __enter__(self):
        context = multiprocessing.get_context("spawn")
        self._stop, self._peak = context.Event(), context.Value("d", 0)
        self.watcher = context.Process(target=watch_memory, args=(os.getpid(), self._stop, self._peak))
        self.watcher.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self.watcher.join()
        self.bytes = self._peak.value


def heaviest_work(watch):
    """Rolls, exports eight creatures with their textures and clips, and views one meanwhile."""
    from beastwright.app.window import pool_jobs
    from beastwright.rig.export_options import ExportOptions

    window, central_view = watch.window, watch.window.central_view
    watch.fill(window.commands["roll"].trigger)
    ids = [entry.id for entry in central_view.modes["grid"].entries[:8]]
    pool_jobs.export_creatures(window.context, ids, Path(os.environ["BEASTWRIGHT_HOME"]), ExportOptions(), {})
    central_view.open("view", ids[0])
    watch.rest(4)
    central_view.show_grid()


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
        before = processor_seconds()
        seconds = watch.fill(window.commands["breed"].trigger)
        fills.append((*seconds, *(end - start for start, end in zip(before, processor_seconds(), strict=True))))
        if generation % 3 == 0:
            watch.rest(1)
            early.append(watch.turn())
            watch.until_refined()
            rates.append(watch.turn())
            central_view.open("view", central_view.modes["grid"].entries[0].id)
            watch.rest(2)
            central_view.show_grid()
    refining = [watch.refine(window.commands["roll"].trigger) for _ in range(5)]
    with PeakMemory() as peak:  # Its caches are already full.
        for _ in range(3):
            heaviest_work(watch)
        while window.context.jobs.running:
            watch.rest(0.2)
    watch.refine(window.commands["roll"].trigger)
    central_view.modes["grid"].viewport.show_cells(
        [replace(cell, model=None) for cell in central_view.modes["grid"].viewport.cells], 25
    )
    empty = watch.turn()
    genomes = [window.document.pool.creature(entry.id).genome for entry in central_view.modes["grid"].entries]
    window.close()
    application.shutdown()
    return fills, refining, early, rates, empty, peak.bytes, genomes


def figures_of_release(checkout, size):
    """Its own benchmark takes the same steps, and has Blender remesh its own creatures."""
    command = [sys.executable, "-m", "benchmarks.window", "--size", size]
    report = subprocess.check_output(command, cwd=checkout, env=prepared(checkout), text=True)
    return [float(re.search(pattern, report)[1]) for pattern in COMPARED.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1280x720")
    add_release_flag(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, virtual_screen():
        os.environ["BEASTWRIGHT_HOME"] = home
        fills, refining, early, rates, empty, peak, genomes = measure(*map(int, options.size.split("x")))
    from beastwright.viewer.scene.build_model import build_model
    from benchmarks.export import in_blender

    start = time.perf_counter()
    for genome in genomes:
        build_model(genome)
    serial = time.perf_counter() - start
    firsts, lasts, in_window, in_workers = zip(*fills[::2], strict=True)
    paused = [last for _, last, *_ in fills[1::2]]
    print(f"first cell: median {statistics.median(firsts):.3f} s, worst {max(firsts):.3f} s")
    print(f"all 25:     median {statistics.median(lasts):.2f} s, worst {max(lasts):.2f} s")
    own, others = statistics.median(in_window), statistics.median(in_workers)
    print(f"            {own:.2f} s of processor time in the window's process, and {others:.2f} s in the workers")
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
    if options.release:
        at_once = statistics.median(lasts)
        ours = at_once, theirs, theirs / at_once, later, rate, peak / 1e6
        print(f"\n{'':<36}{'this version':>14}{'the release':>14}")
        for title, *pair in zip(COMPARED, ours, figures_of_release(options.release, options.size), strict=True):
            print(f"{title:<36}" + "".join(f"{figure:>14.2f}" for figure in pair))


if __name__ == "__main__":
    main()
