"""The memory of the real window and its workers over hundreds of generations, bred one straight after another."""

import argparse
import os
import sys
import tempfile

import numpy as np

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from benchmarks.window import PeakMemory, Watch, memory_of
from tests.support.screen import virtual_screen

CYCLE = 10  # Of each so many generations, the first is rolled, and the last is refined and has a creature opened.


def measure(generations, seed):
    from beastwright.app.window.application import create_application
    from beastwright.app.window.startup import open_window

    application = create_application()
    window = open_window(None, start_workers(usual_workers()), usual_workers(), seed=seed)
    window.resize(1280, 720)
    watch, rng, sizes = Watch(window), np.random.default_rng(seed), []
    watch.fill(lambda: None)
    with PeakMemory() as peak:
        for generation in range(generations):
            if generation % CYCLE:
                for cell in rng.choice(25, 3, replace=False):
                    watch.grid.picked.emit(int(cell))
            watch.fill(window.commands["breed" if generation % CYCLE else "roll"].trigger)
            if generation % CYCLE == CYCLE - 1:
                watch.until_refined()
                watch.view_first()
                shown = sum(cell.model.nbytes for cell in watch.grid.cells) / 1e6
                sizes.append(memory_of(os.getpid(), besides=peak.watcher.pid) / 1e6)
                print(f"generation {generation + 1}: {sizes[-1]:.0f} MB, with {shown:.0f} in the grid", file=sys.stderr)
                window.central_view.show_grid()
    window.close()
    application.shutdown()
    return np.array(sizes), peak.bytes / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.generations < 4 * CYCLE:
        parser.error(f"--generations must be at least {4 * CYCLE}, to give a slope")
    with tempfile.TemporaryDirectory() as home, virtual_screen():
        os.environ["BEASTWRIGHT_HOME"] = home
        sizes, peak = measure(options.generations, options.seed)
    means = [round(part.mean()) for part in np.array_split(sizes, min(len(sizes), 10))]
    print(f"MB with a refined grid and a creature open, as the means of {len(means)} equal stretches: {means}")
    later = sizes[max(len(sizes) // 5, 1) :]  # The caches fill in the first fifth.
    (slope, _), covariance = np.polyfit(np.arange(len(later)) * CYCLE / 100, later, 1, cov=True)
    error = covariance[0, 0] ** 0.5
    print(f"slope after the first fifth: {slope:+.1f} MB in 100 generations (standard error {error:.1f})")
    print(f"peak: {peak:.0f} MB, with shared pages counted once")


if __name__ == "__main__":
    main()
