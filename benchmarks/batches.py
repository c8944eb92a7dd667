"""How the export command scales with its jobs, and its memory with the number of creatures."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-m", "beastwright.app"]


def exported(count, jobs):
    """Seconds, and the peak megabytes of all of its processes."""
    with tempfile.TemporaryDirectory() as folder:
        rolling = ["generate", "--seed", "1", "--count", str(count), "--out", folder]
        subprocess.run([*COMMAND, *rolling], check=True, capture_output=True)
        start, peak, out = time.perf_counter(), 0, Path(folder, "out")
        line = [*COMMAND, "export", folder, "--jobs", str(jobs), "--out", out]
        with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as command:
            while command.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(
                        peak, sum(each.memory_info().rss for each in (command, *command.children(recursive=True)))
                    )
                time.sleep(0.25)
        assert len(list(out.iterdir())) == count
        return time.perf_counter() - start, peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs=2, default=(100, 1000))
    few, many = parser.parse_args().counts
    (alone, _), (shared, memory) = exported(few, 1), exported(few, 2)
    print(
        f"{few}: {alone:.0f} s with one job and {shared:.0f} s with two, or {alone / shared:.2f} x; {memory:.0f} MB",
        flush=True,
    )
    seconds, more = exported(many, 2)
    print(f"{many}: {seconds:.0f} s; {more:.0f} MB, or {more / memory:.2f} x")


if __name__ == "__main__":
    main()
