"""Seeded random actions in the real window: how long each holds it, what it raises, and whether Undo takes it back.

The actions are split into shards. Each has its own seed, process, screen and pool.
"""

import argparse
import faulthandler
import gc
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

from beastwright.app.system import user_paths
from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.app.window import launch
from tests.support.screen import virtual_screen

HUNG_SECONDS, THREAD_SECONDS = 300, 10
LAST_ACTIONS = 25
COUNTS = "visited", "dialogs", "messages", "undone"
_CHOOSING_A_SCREEN = threading.Lock()


def furnish(seed):
    """It runs in another process, so that its imports do not save the window any."""
    from tests.support.monkey_files import furnish

    furnish(user_paths.default_pool(), seed)


def play_shard(options):
    """Plays in this process, and writes `actions.log` as it goes and `result.json` at the end."""
    folder, errors = options.folder / "home", []

    def note(doing):
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        print(doing, file=log, flush=True)

    def caught(kind, error, trace):
        errors.append("".join(traceback.format_exception(error)))
        note(f"  raised {error!r}")

    faulthandler.enable()
    sys.excepthook, threading.excepthook = caught, lambda thread: caught(*thread[:3])
    folder.mkdir()
    os.environ.update(BEASTWRIGHT_HOME=str(folder), HOME=str(folder), PYOPENGL_ERROR_CHECKING="1")
    with (options.folder / "actions.log").open("w", encoding="utf-8") as log:
        note("start")
        with start_workers(1) as furnisher:
            furnisher.submit(furnish, options.seed).result()
        workers = start_workers(usual_workers())
        launch._import_qt()
        from beastwright.app.window.application import create_application
        from beastwright.app.window.startup import open_window
        from tests.support.monkey import Monkey

        application = create_application()
        window = open_window(None, workers, usual_workers(), seed=options.seed)
        gc.freeze()  # as `launch` does
        window.resize(1280, 720)
        monkey = Monkey(window, options.seed, folder, options.quick, note)
        monkey.rest(1 if options.quick else 6)
        monkey.play(options.actions)
        note("quit")
        errors += monkey.close_window()
        application.shutdown()
        errors += [f"{thread} is left running" for thread in lasting_threads()]
    if user_paths.error_log().exists():
        errors.append(user_paths.error_log().read_text("utf-8"))
    counts = monkey.visited, monkey.input.dialogs, monkey.input.messages, monkey.undone
    result = {"stalls": monkey.stalls, "errors": errors, "faults": monkey.faults} | dict(
        zip(COUNTS, counts, strict=True)
    )
    (options.folder / "result.json").write_text(json.dumps(result))


def lasting_threads():
    """A thread that has been told to stop is given time to end."""
    threads = [each for each in threading.enumerate()[1:] if not isinstance(each, threading._DummyThread)]
    for thread in threads:
        thread.join(THREAD_SECONDS)
    return [thread for thread in threads if thread.is_alive()]


def run_shard(quick, seed, actions):
    """Returns a shard's result. The folder of one that fails is kept."""
    folder = Path(tempfile.mkdtemp(prefix=f"monkey-{seed}-"))
    flags = ["--seed", str(seed), "--actions", str(actions), "--shard", str(actions), *["--quick"] * quick]
    with (folder / "output.log").open("w") as output, ExitStack() as screen:
        with _CHOOSING_A_SCREEN:  # The screen belongs to this process, so that a crash does not leave it running.
            screen.enter_context(virtual_screen())
            environment = dict(os.environ)
        command = [sys.executable, "-m", "benchmarks.monkey", *flags, "--folder", str(folder)]
        status = subprocess.run(command, stdout=output, stderr=output, env=environment, check=False).returncode
    written = folder / "result.json"
    result = json.loads(written.read_text()) if written.exists() else {"stalls": [], "errors": [], "faults": []}
    if status or not written.exists():
        last = (folder / "actions.log").read_text("utf-8").splitlines()[-LAST_ACTIONS:]
        output = (folder / "output.log").read_text()[-6000:]
        result["errors"].append("\n".join([f"It crashed or hung, with status {status}, after:", *last, output]))
    if problems := result["errors"] + result["faults"]:
        replay = " ".join(["python -m benchmarks.monkey", *flags])
        heading = f"Seed {seed} failed. Its pool and actions are in {folder}. Replay it with: {replay}"
        print(heading, *dict.fromkeys(problems), sep="\n", flush=True)
    else:
        shutil.rmtree(folder)
    return result


def report_stalls(stalls):
    seconds, by_kind = np.array([seconds for seconds, _ in stalls]), defaultdict(list)
    for each, doing in stalls:
        by_kind[doing].append(each)
    print("held up, in ms, at 50%, 95%, 99% and worst:", (1000 * np.percentile(seconds, [50, 95, 99, 100])).round())
    print(f"over 100 ms: {(seconds > 0.1).mean():.1%}, and over 0.5 s: {(seconds > 0.5).sum()}")
    for doing, times in sorted(by_kind.items(), key=lambda item: -max(item[1]))[:25]:
        print(f"  {doing}: median {1000 * np.median(times):.0f}, worst {1000 * max(times):.0f}, of {len(times)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, usual in (("seed", 1), ("actions", 2000), ("shard", 1000), ("jobs", 1)):
        parser.add_argument(f"--{name}", type=int, default=usual)
    parser.add_argument("--quick", action="store_true", help="rest briefly, and measure no stalls")
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options, started = parser.parse_args(), time.perf_counter()
    if options.folder:
        return play_shard(options)
    sizes = [min(options.shard, options.actions - first) for first in range(0, options.actions, options.shard)]
    with ThreadPoolExecutor(options.jobs) as shards:
        seeds = range(options.seed, options.seed + len(sizes))
        results = list(shards.map(partial(run_shard, options.quick), seeds, sizes))
    stalls, errors, faults = (
        [each for result in results for each in result[key]] for key in ("stalls", "errors", "faults")
    )
    counts = {key: sum((Counter(result.get(key)) for result in results), Counter()) for key in COUNTS}
    print(
        f"{len(stalls)} actions of {len({doing for _, doing in stalls})} kinds in {time.perf_counter() - started:.0f} s"
    )
    print(f"views: {dict(counts['visited'])}\nsteps in dialogs: {dict(counts['dialogs'])}")
    print("messages:", *{text[:70]: text for text in counts["messages"]}.values(), sep="\n  ")
    if stalls and not options.quick:
        report_stalls(stalls)
    print(f"undone and redone: {dict(counts['undone'])}, with {len(faults)} faults")
    print(f"{len(errors)} exceptions, GL errors, crashes, hangs or threads left")
    return bool(errors or faults)


if __name__ == "__main__":
    sys.exit(main())
