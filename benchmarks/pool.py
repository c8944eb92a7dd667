"""Times the real window on large pools, and how long it is held up, against the same window on a small one."""

import argparse
import gc
import multiprocessing
import os
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent

from beastwright.app.state.document import Document
from beastwright.core import Pool
from tests.support.creatures import descendants, rng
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
    from beastwright.app.tasks.process_pool import start_workers
    from beastwright.app.window.startup import open_window

    def timed(action, done=lambda: not context.jobs.running):
        """Return how long it takes, and the longest that it holds up the window."""
        ticks = [time.perf_counter()]
        action()
        for _ in range(2):  # The second turn draws the result.
            application.processEvents()
            ticks.append(time.perf_counter())
            while not done():
                time.sleep(0.002)
                application.processEvents()
                ticks.append(time.perf_counter())
        return ticks[-1] - ticks[0], max(np.diff(ticks))

    def filled():
        return all(cell.model for cell in window.central_view.modes["grid"].viewport.cells)

    workers, opened = start_workers(2), []
    workers.submit(int).result()
    times = {"open": timed(lambda: opened.append(open_window(path, workers, 2)), lambda: True)}
    [window] = opened
    gc.freeze()  # as `launch` does
    context, tools, panel = window.context, window.tool_windows, window.pool
    timed(lambda: None, lambda: filled() and not context.jobs.running)
    bar = panel.list.verticalScrollBar()
    steps = sorted(timed(lambda: bar.setValue(bar.value() + 150)) for _ in range(60))
    times |= {"scroll step": steps[30], "worst step": steps[-1]}
    times["pick"] = timed(lambda: context.run_edit(window.document.picking.toggle_pick, window.document.members[3].id))
    times["breed"] = timed(context.generations.breed)
    timed(lambda: None, filled)
    times["name search"] = timed(lambda: panel.search.setText("ra"))
    times["anatomy search"] = timed(lambda: panel.search.setText("winged, four legs"))
    timed(panel.search.clear)
    times["name sort"] = timed(lambda: panel.order.setCurrentIndex(panel.order.findData("name")))
    times["similarity sort"] = timed(lambda: panel.show_like(window.document.members[0]))
    times["tree"] = timed(lambda: tools.show_tree(window.document.members[0].id))
    times["whole tree"] = timed(tools.tree.everyone.click)
    times["insight"] = timed(tools.show_insight, lambda: tools.insight and tools.insight.insight)
    megabytes = psutil.Process().memory_info().rss / 2**20
    window.close()
    window.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return times, megabytes


def alone(path):
    """In a process of its own, so that its memory is its own."""
    from beastwright.app.window.application import create_application

    with path.open("r+b") as file:
        os.fsync(file.fileno())  # Otherwise the first edit would wait for the whole of this fresh copy to be written.
    os.environ["BEASTWRIGHT_HOME"] = str(path.with_suffix(""))
    with virtual_screen():
        application = create_application()
        try:
            return measure(application, path)
        finally:
            application.shutdown()


def guidance(pool):
    """The median seconds that a generation's genomes take with it and without, learning included."""
    document, times = Document(pool, rng()), {True: [], False: []}
    for guided in (True, False) * 9:
        document.settings = replace(document.settings, guided=guided)
        start = time.perf_counter()
        list(document.adding.plan_breeding().creatures)
        times[guided].append(time.perf_counter() - start)
    return map(statistics.median, times.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    stock, first = cycle(descendants(100, generations=3)), None
    with tempfile.TemporaryDirectory() as folder:
        for size in parser.parse_args().sizes:
            with Pool(Path(folder) / "stock.pool", create=True) as pool:
                grow(pool, size, stock)
                guided, plain = guidance(pool)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                times, megabytes = process.submit(alone, shutil.copy(pool.path, Path(folder) / f"{size}.pool")).result()
            first = first or times
            print(
                f"{size:,} creatures in {pool.path.stat().st_size / 2**20:.0f} MB; the window takes {megabytes:.0f} MB"
            )
            print(f"  genomes: {guided:.3f} s guided, {plain:.3f} s plain")
            for name, (took, held) in times.items():
                print(f"  {name}: {took:.3f} s ({took / first[name][0]:.1f}x), holding it up for {1000 * held:.0f} ms")


if __name__ == "__main__":
    main()
