"""Builds the finished skin of many creatures, and counts those that an artist would call broken."""

import argparse
import sys
from collections import Counter

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from tests.support.creatures import surveyed
from tests.support.soundness import FAULTS, faults

BLEMISHES = {"floating piece", "limb through"}
"""One creature in a hundred may have these. None may have any other fault."""


def examine(creature):
    try:
        return faults(creature.genome)
    except Exception as error:  # any failure is a finding, and the survey goes on
        return {"failed to build": repr(error)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options, findings = parser.parse_args(), []
    with start_workers(usual_workers()) as workers:
        for group, creatures in surveyed(options.count, options.seed).items():
            found = list(workers.map(examine, creatures))
            counts = Counter(fault for each in found for fault in each)
            print(f"{group}, {len(found)}:", ", ".join(f"{counts[f]} {f}" for f in ("failed to build", *FAULTS)))
            for index, each in enumerate(found):
                if each:
                    print(f"  {index} {creatures[index].name}: {each}")
            findings += found
    clean = sum(not BLEMISHES & each.keys() for each in findings) / len(findings)
    print(f"{clean:.1%} have no floating piece and no limb through anything")
    return int(clean < 0.99 or any(each.keys() - BLEMISHES for each in findings))


if __name__ == "__main__":
    sys.exit(main())
