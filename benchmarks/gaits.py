"""Exports the walk and run of many legged creatures with root motion, and measures their skin in every frame."""

import argparse
import sys
import tempfile

import numpy as np

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.rig import ExportOptions, export_creature
from tests.support.creatures import legged
from tests.support.strides import faults, measure

CLIPS = ("walk_loop", "run_loop")


def examine(creature):
    with tempfile.TemporaryDirectory() as folder:
        path = export_creature(creature, folder, ExportOptions(texture=False, clips=CLIPS, root_motion=True)).path
        return [measure(path, clip) for clip in CLIPS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options, results = parser.parse_args(), []
    if options.count < 3:
        parser.error("--count must be at least 3, which is one creature from each group")
    with start_workers(usual_workers()) as workers:
        for group, creatures in legged(options.count, options.seed).items():
            found = list(workers.map(examine, creatures))
            print(f"{group}: {sum(not faults(*each) for each in found)} of {len(found)} within every limit")
            for index, each in enumerate(found):
                if over := faults(*each):
                    print(f"  {index} {creatures[index].name}:", ", ".join(f"{k} {v:.3f}" for k, v in over.items()))
            results += found
    for name in results[0][0]:
        spreads = (np.percentile([each[clip][name] for each in results], (50, 95)) for clip in (0, 1))
        print(
            f"{name:12}",
            *(f"{clip}: median {m:.3g}, 95% {p:.3g};" for clip, (m, p) in zip(CLIPS, spreads, strict=True)),
        )
    sound = np.mean([not faults(*each) for each in results])
    print(f"{sound:.1%} are within every limit")
    return int(sound < 0.95)


if __name__ == "__main__":
    sys.exit(main())
