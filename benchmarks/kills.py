"""Kills a process 100 times as it adds, renames, rates, reshapes and deletes, and checks the pool each time."""

import tempfile
from pathlib import Path

import numpy as np

from tests.support.kills import kill_once

KILLS = 100

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rng = np.random.default_rng(1)
        interrupted = sum(kill_once(Path(folder, "k.pool"), rng) for _ in range(KILLS))
    print(f"{KILLS} kills, {interrupted} of them inside a transaction. Every finished action was kept.")
