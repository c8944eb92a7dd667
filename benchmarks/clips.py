"""Measures every generated clip of many creatures on their skins, and times the baking."""

import argparse
import time
from collections import Counter
from functools import partial

import numpy as np

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core import load_archetype
from tests.support.clip_checks import TRAVELLING, ClipChecks
from tests.support.creatures import surveyed


def examine(options, creature):
    start = time.process_time()
    checks = ClipChecks(creature, options.subdivide)
    clips = [clip for clip in checks.generator.clips if not options.clips or clip in options.clips]
    skinned = time.process_time()
    for clip in clips:
        checks.pose(clip)
    seconds = time.process_time() - skinned
    measures = {clip: checks.measure(clip) for clip in clips}
    return {
        "seconds": seconds,
        "ratio": seconds / (skinned - start),
        "legged": bool(checks.generator.metrics.legs),
        "measures": measures,
        "faults": {clip: over for clip in clips if (over := checks.faults(clip, measures[clip]))},
        "crossings": {clip: pairs for clip in clips if options.crossings and (pairs := checks.crossings(clip, 3))},
    }


def report(rows):
    def share(some, passes):
        return f"{sum(map(passes, some))} of {len(some)}"

    def free_of(measure):
        return share(rows, lambda row: not any(measure in over for over in row["faults"].values()))

    legged = [row for row in rows if row["legged"]]
    slides = [each["slide"] for row in legged for clip, each in row["measures"].items() if clip in TRAVELLING]
    print("Faults by clip:", dict(Counter(clip for row in rows for clip in row["faults"]).most_common()))
    print("Crossings by clip:", dict(Counter(clip for row in rows for clip in row["crossings"]).most_common()))
    print("Within the gait limits:", share(legged, lambda row: not set(row["faults"]) & set(TRAVELLING)))
    print(f"Median slide: {np.median(slides or [0]):.4f}")
    print("Nothing sinks:", free_of("sink"))
    print("Every clip joins:", free_of("join"))
    seconds, ratio = (np.median([row[name] for row in rows]) for name in ("seconds", "ratio"))
    print(f"Baking takes a median of {seconds:.2f} s, or {ratio:.2f} times the skin's build.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archetypes", nargs="*", help="measure these, and no random creatures")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clips", type=lambda text: text.split(","))
    parser.add_argument("--subdivide", type=int, default=1)
    parser.add_argument("--crossings", action="store_true", help="also look for limbs that pass through the body")
    parser.add_argument("--jobs", type=int, default=usual_workers())
    options, rows = parser.parse_args(), []
    creatures = [*map(load_archetype, options.archetypes)] or [
        creature for group in surveyed(options.count, options.seed).values() for creature in group
    ]
    with start_workers(options.jobs) as workers:
        for number, row in enumerate(workers.map(partial(examine, options), creatures)):
            rows.append(row)
            if row["faults"] or row["crossings"]:
                print(number, creatures[number].name, row["faults"], row["crossings"] or "", flush=True)
    report(rows)


if __name__ == "__main__":
    main()
