"""Rolls and breeds grids for briefs, and prints the share of cells whose built bodies obey every stated thing.

The expectations are written apart from the vocabulary. Parts are counted on the body, and a colour is judged on the
skin, as the one that covers most of what the grid's camera faces.
"""

import argparse
import time

import numpy as np

from beastwright.core import breed, generate
from tests.support.briefs import BRIEFS, misses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=25, help="cells in each grid")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--breed", action="store_true", help="breed from parents that were rolled with no brief")
    options = parser.parse_args()
    obeyed, seconds = [], []
    for index, (brief, expected) in enumerate(BRIEFS.items()):
        rng, start = np.random.default_rng([options.seed, index]), time.process_time()
        if options.breed:
            cells = list(breed(list(generate(rng, 3)), rng, options.count, brief=brief))
        else:
            cells = list(generate(rng, options.count, brief=brief))
        seconds.append((time.process_time() - start) / options.count)
        missed = [misses(cell.genome, expected) for cell in cells]
        obeyed += [not each for each in missed]
        print(
            f"{missed.count([]):3} of {len(cells)}  {brief}",
            *sorted({miss for each in missed for miss in each}),
            sep="\n    ",
        )
    print(f"{np.mean(obeyed):.1%} of {len(obeyed)} cells obey.")
    print(f"Making one takes {1000 * np.mean(seconds):.0f} ms, and {1000 * max(seconds):.0f} ms for the slowest brief.")


if __name__ == "__main__":
    main()
