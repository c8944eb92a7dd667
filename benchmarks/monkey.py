"""Seeded random actions in the real window, and then its memory over many generations."""

import argparse
import os
import sys
import tempfile
import threading
import traceback
from collections import defaultdict

import numpy as np
import psutil

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from tests.support.screen import virtual_screen


def megabytes():
    window = psutil.Process()
    ours = [window, *(child for child in window.children(recursive=True) if child.name() != "Xvfb")]
    return sum(getattr(size, "pss", size.rss) for size in (process.memory_full_info() for process in ours)) / 1e6


def play(monkey, count):
    monkey.play(count)
    stalls, worst = np.array([seconds for seconds, _ in monkey.stalls]), defaultdict(list)
    for seconds, doing in monkey.stalls:
        worst[doing].append(seconds)
    print(f"{count} actions of {len(worst)} kinds, in {dict(monkey.visited)}")
    print("held up, in ms, at 50%, 95%, 99% and worst:", (1000 * np.percentile(stalls, [50, 95, 99, 100])).round())
    print(f"over 100 ms: {(stalls > 0.1).mean():.1%}")
    for doing, times in sorted(worst.items(), key=lambda item: -max(item[1]))[:25]:
        print(f"  {doing}: median {1000 * np.median(times):.0f}, worst {1000 * max(times):.0f}, of {len(times)}")
    print("messages:", *monkey.messages, sep="\n  ")


def breed(monkey, generations):
    window, sizes = monkey.window, []
    for generation in range(1, generations + 1):
        window.context.run_edit(window.document.picking.set_picks, [entry.id for entry in window.document.members[:3]])
        window.commands["breed" if generation % 10 else "roll"].trigger()
        while window.context.jobs.running or not all(
            cell.model for cell in window.central_view.modes["grid"].viewport.cells
        ):
            monkey.rest(0.2)
        monkey.rest(0.2)
        sizes.append(megabytes())
    parts = np.array_split(sizes, min(generations, 10))
    print(f"MB, as the means of {len(parts)} equal runs of generations:", [round(part.mean()) for part in parts])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("seed", 1), ("actions", 2000), ("generations", 200)):
        parser.add_argument(f"--{name}", type=int, default=usual)
    options, errors = parser.parse_args(), []
    sys.excepthook = lambda kind, error, trace: errors.append(traceback.print_exception(error))
    with tempfile.TemporaryDirectory() as home, virtual_screen():
        os.environ.update(BEASTWRIGHT_HOME=home, HOME=home, PYOPENGL_ERROR_CHECKING="1")
        from beastwright.app.window.application import create_application
        from beastwright.app.window.startup import open_window
        from tests.support.monkey import Monkey

        application = create_application()
        window = open_window(None, start_workers(usual_workers()), usual_workers(), seed=options.seed)
        window.resize(1280, 720)
        monkey = Monkey(window, np.random.default_rng(options.seed), home)
        monkey.rest(6)
        if options.generations:
            breed(monkey, options.generations)
        if options.actions:
            play(monkey, options.actions)
        window.close()
        monkey.rest(2)
        threads = [t for t in threading.enumerate()[1:] if not isinstance(t, threading._DummyThread)]
        application.shutdown()
    print(f"{len(errors)} exceptions or GL errors, and {len(threads)} threads left", *threads)
    return bool(errors or threads)


if __name__ == "__main__":
    sys.exit(main())
