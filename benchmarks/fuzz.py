"""Gives each of our parsers seeded damaged files. Each must be read or clearly refused, within a time and a memory."""

import argparse
import multiprocessing
import os
import re
import resource
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from unittest.mock import patch

from beastwright.app.tasks.addon_zip import save_addon
from tests.support.fuzzing import PARSERS, outcome, write_case
from tests.support.readers import HERE, blender

MOST_SECONDS, MOST_BYTES = 10, 2 * 2**30
"""Of processor time for a case, and of address space beyond what the process starts with."""


def work(name, sample, seed, numbers, folder, results):
    """A case that takes too long ends the process, as a crash does."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + MOST_BYTES,) * 2)
    for number in numbers:
        path, start = write_case(name, sample, seed, number, folder), time.process_time()
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
        results.send((outcome(name, path), time.process_time() - start))


def outcomes(name, seed, count, folder):
    """Yields each case's outcome and its seconds."""
    sample, done, forks = PARSERS[name].sample(), 0, multiprocessing.get_context("fork")
    while done < count:
        receiver, sender = forks.Pipe(duplex=False)
        worker = forks.Process(target=work, args=(name, sample, seed, range(done, count), folder, sender))
        worker.start()
        sender.close()
        try:
            while done < count:
                result, done = receiver.recv(), done + 1
                yield result
        except EOFError:
            worker.join()
            done += 1
            yield ending(worker.exitcode), 0
        worker.join()


def outcomes_in_blender(name, seed, count, folder):
    """The add-on imports each case in Blender, which is started again if a case ends it."""
    sample, done = PARSERS[name].sample(), 0
    save_addon(folder / "addon.zip")
    for number in range(count):
        write_case(name, sample, seed, number, folder).rename(folder / f"{number}.glb")
    own_settings = dict.fromkeys(("BLENDER_USER_SCRIPTS", "BLENDER_USER_CONFIG", "BEASTWRIGHT_HOME"), str(folder))
    while done < count:
        with patch.dict(os.environ, own_settings):
            ended = blender(HERE / "blender_fuzz.py", folder, done, count, MOST_SECONDS, MOST_BYTES)
        results = re.findall(r"^outcome\t(.*)\t(.*)$", ended.stdout, re.MULTILINE)
        yield from ((result, float(seconds)) for result, seconds in results)
        if (done := done + len(results)) < count:
            done += 1
            yield ending(ended.returncode), 0


def ending(status):
    return "out of time" if status == -signal.SIGPROF else f"a crash with status {status}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", default=list(PARSERS), help=", ".join(PARSERS))
    parser.add_argument("--cases", type=int, default=1000, help="for each quick parser; slow ones get fewer")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep a file for each kind of failure in this folder")
    options, totals = parser.parse_args(), Counter()
    for name in options.parsers:
        found, slowest, count = defaultdict(list), 0, -(-options.cases // PARSERS[name].slowness)
        with tempfile.TemporaryDirectory() as folder:
            each_outcome = outcomes if PARSERS[name].read else outcomes_in_blender
            for number, (result, seconds) in enumerate(each_outcome(name, options.seed, count, Path(folder))):
                found[result.partition(",")[0]].append((number, result))
                slowest = max(slowest, seconds)
        read, refused = (len(found.pop(each, ())) for each in ("read", "refused"))
        totals.update(read=read, refused=refused, failed=count - read - refused)
        print(f"{name}: {read} read and {refused} refused of {count}, in at most {slowest:.2f} s", flush=True)
        for (number, result), *others in found.values():
            print(f"  case {number} and {len(others)} more: {result!a}")
            if options.out:
                (kept := options.out / f"{name} {number}").mkdir(parents=True, exist_ok=True)
                write_case(name, PARSERS[name].sample(), options.seed, number, kept)
    print(dict(totals))
    return int(totals["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
