"""Times the real window on large pools, against the same window on a small one."""

import argparse
import os
import shutil
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import psutil

from beastwright.core import Pool
from tests.support.creatures import descendants
from tests.support.screen import virtual_screen


def grow(pool, total, stock):
    """Generations of 25, each bred from two of the one before. The genomes repeat."""
    parents, count = [], len(pool.entries())
    with pool.transaction():
        for start in range(count, total, 25):
            names = tuple(parent.name for parent in parents)
            creatures = [
                replace(c, name=f"{c.name} {start + i}", parents=names) for i, c in enumerate(islice(stock, 25))
            ]
            parents = pool.generation(pool.add_generation(creatures, "bred", [p.id for p in parents])).members[:2]


def measure(application, path):
    from beastwright.app.window.startup import open_window
    from beastwright.app.workers import start_workers

    def timed(action, done=lambda: True):
        start = time.perf_counter()
        action()
        application.processEvents()
        while not done():
            application.processEvents()
            time.sleep(0.002)
        return time.perf_counter() - start

    workers, opened = start_workers(2), []
    workers.submit(int).result()
    times = {"open": timed(lambda: opened.append(open_window(path, workers, 2)))}
    [window] = opened
    studio, bar = window.studio, window.pool.list.verticalScrollBar()
    timed(lambda: None, lambda: all(cell.model for cell in window.showcase.grid.cells))
    steps = sorted(timed(lambda: bar.setValue(bar.value() + 150)) for _ in range(60))
    times |= {"scroll step": steps[30], "worst step": steps[-1]}
    times["pick"] = timed(lambda: studio.attempt(window.document.toggle_pick, window.document.members[3].id))
    times["breed"] = timed(studio.breed, lambda: not studio.jobs)
    times["filter"] = timed(lambda: window.pool.search.setText("winged, four legs"))
    window.pool.search.clear()
    times["similar"] = timed(lambda: window.pool.show_like(window.document.members[0]))
    times["tree"] = timed(window.show_tree)
    times["insight"] = timed(window.show_insight, lambda: window.insight.insight)
    megabytes = psutil.Process().memory_info().rss / 2**20
    window.close()
    window.deleteLater()
    return times, megabytes


def main():
    from beastwright.app.window.startup import create_application

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    sizes, stock, first = parser.parse_args().sizes, cycle(descendants(100, generations=3)), None
    with tempfile.TemporaryDirectory() as folder, virtual_screen():
        os.environ["BEASTWRIGHT_HOME"] = folder
        application = create_application()
        for size in (sizes[0], *sizes):  # the first warms the caches up
            with Pool(Path(folder) / "stock.pool", create=True) as pool:
                grow(pool, size, stock)
            times, megabytes = measure(application, Path(shutil.copy(pool.path, Path(folder) / "shown.pool")))
            first = times if size == sizes[0] else first
            figures = ", ".join(
                f"{name} {seconds:.3f} s ({seconds / first[name]:.1f}x)" for name, seconds in times.items()
            )
            print(f"{size:,} creatures, {pool.path.stat().st_size / 2**20:.0f} MB: {figures}; {megabytes:.0f} MB used")


if __name__ == "__main__":
    main()
