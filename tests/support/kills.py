"""Kills a process that is working on a pool, and checks the pool against what that process had finished."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from beastwright.app.state.document import Document
from beastwright.core import Creature, Genome, Pool, load_archetype


def contents(pool):
    """Its generations' sizes, and its creatures' names, stars and sizes."""
    entries = pool.entries()[-30:]
    creatures = [[e.name, pool.marks.of(e.id).stars, pool.creature(e.id).genome.root["size"]] for e in entries]
    return [len(pool.entries()), len(pool.generation_ids()), creatures]


def work(path, seed):
    """It first rehearses on a copy, and prints what the pool will hold after each action."""
    rng, dragon = np.random.default_rng(seed), load_archetype("dragon").genome
    pools = [Pool(each, create=True) for each in (f"{path}.copy", path)]
    documents, plans = [Document(pool, rng) for pool in pools], []

    def act(document, number, kind):
        last = document.pool.entries()[-1].id if kind else None
        if kind == 0:
            document.adding.add([Creature(f"{seed} {number} {index}", dragon) for index in range(10)])
        elif kind == 1:
            document.editing.rename(last, f"Renamed {seed} {number}")
        elif kind == 2:
            document.editing.mark([last], "Rate", lambda mark: replace(mark, stars=number % 5 + 1))
        elif kind == 3:
            genome = Genome.from_genes(dragon.genes() | {"size": 1 + number / 100})
            document.editing.reshape(last, "Resize", Creature("Resized", genome))
        else:
            document.editing.delete([last])

    states = [contents(pools[0])]
    for number in range(20):
        plans.append(kind := int(rng.integers(5)) if number % 8 else 0)
        act(documents[0], number, kind)
        states.append(contents(pools[0]))
    print(json.dumps(states), flush=True)
    for number, kind in enumerate(plans):
        act(documents[1], number, kind)
        print(number + 1, flush=True)
    sys.stdin.read()


def kill_once(path, rng):
    """Whether it died inside a transaction. The pool must be as after its last finished action, or the next."""
    if path.exists():
        Path(f"{path}.copy").write_bytes(path.read_bytes())
    line = [sys.executable, "-m", "tests.support.kills", str(path), str(rng.integers(10**9))]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as writer:
        states = json.loads(writer.stdout.readline())
        lines = [writer.stdout.readline() for _ in range(rng.integers(1, 12))]
        time.sleep(rng.uniform(0, 0.02))
        writer.kill()
        finished = int([*lines, *writer.stdout.readlines()][-1])
    interrupted = Path(f"{path}-journal").exists()
    with Pool(path) as pool:
        assert contents(pool) in states[finished : finished + 2]
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    return interrupted


if __name__ == "__main__":
    work(sys.argv[1], int(sys.argv[2]))
