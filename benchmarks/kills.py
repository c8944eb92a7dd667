"""Interrupts every command that writes, by a kill or a full disk, and checks that nothing acknowledged is lost.

Each command is first run to its end under strace, which lists the system calls by which it changes the disk. A kill
comes at one of those calls, chosen at random. A full disk is a tmpfs that is left with a random amount of room.
It needs Linux, with strace and unshare.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from tests.support.interruptions import COMMANDS, Rehearsal, prepare
from tests.support.kills import kill_once

FEWEST, WINDOW_SHARE = 4, 0.1
_IN_NAMESPACE = "BEASTWRIGHT_OWN_MOUNTS"


def shares(rehearsals, total):
    """Quick commands are interrupted more often than slow ones."""
    weights = np.array([1 / max(each.seconds, 0.2) for each in rehearsals])
    spare = max(total - FEWEST * len(rehearsals), 0)
    return FEWEST + np.diff(np.round(np.r_[0, weights.cumsum()] / weights.sum() * spare)).astype(int)


def interrupt(rehearsals, way, total, rng):
    """Return the number of faults."""
    outcomes, faults = Counter(), 0
    for rehearsal, count in zip(rehearsals, shares(rehearsals, total), strict=True):
        for _ in range(count):
            outcome, problems = way(rehearsal, rng)
            outcomes[outcome] += 1
            faults += bool(problems)
            if problems:
                print(f"  {rehearsal.line} ({outcome}):", *problems, sep="\n    ", flush=True)
    print(f"{outcomes.total()} times {way.__name__}: {dict(outcomes)}, with {faults} faults", flush=True)
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--full", type=int, default=200, help="runs on a full disk")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="only the commands that contain this")
    options = parser.parse_args()
    if _IN_NAMESPACE not in os.environ:
        line = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", __spec__.name, *sys.argv[1:]]
        return subprocess.run(line, env=os.environ | {_IN_NAMESPACE: "1", "OPENBLAS_NUM_THREADS": "1"}).returncode
    rng, in_window = np.random.default_rng(options.seed), round(WINDOW_SHARE * options.kills) * (not options.only)
    with tempfile.TemporaryDirectory() as scratch:
        start, disk = Path(scratch, "start"), Path(scratch, "disk")
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk], check=True)
        try:
            prepare(start)
            rehearsals = [Rehearsal(line, start, disk) for line in COMMANDS if options.only in line]
            print(f"{len(rehearsals)} commands make {sum(len(each.calls) for each in rehearsals):,} calls that write")
            faults = interrupt(rehearsals, Rehearsal.killed, options.kills - in_window, rng)
            faults += interrupt(rehearsals, Rehearsal.on_a_full_disk, options.full, rng)
        finally:
            subprocess.run(["umount", "--lazy", disk], check=True)
        inside = sum(kill_once(Path(scratch, "window.pool"), rng) for _ in range(in_window))
    print(f"{in_window} kills during the window's edits, {inside} of them in a transaction, kept every finished one")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
