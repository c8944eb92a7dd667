"""Exports many creatures and checks each with the Khronos validator and against the export rules."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from beastwright.app.tasks.batch_export import export_all
from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.rig import ExportOptions
from beastwright.rig.exporters.output_paths import Destination
from tests.support.creatures import assorted
from tests.support.readers import broken_rules, khronos_problems, overhang


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=70, help="creatures in each of the three groups")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="keep the files here")
    options, failures = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as scratch, start_workers(usual_workers()) as workers:
        for group, creatures in assorted(options.each, options.seed).items():
            done = list(export_all(creatures, Destination(options.out or Path(scratch)), ExportOptions(), workers, 8))
            paths = [export.path for export in done]
            flagged = khronos_problems(paths)
            broken = {str(path): rules for path in paths if (rules := broken_rules(path))}
            joints, triangles = np.array([(export.joints, export.triangles) for export in done]).T
            print(
                f"{group}: {len(done)} exported, {len(flagged)} with validator errors or warnings, "
                f"{len(broken)} breaking a rule; {joints.min()}-{joints.max()} joints, "
                f"{triangles.min():,}-{triangles.max():,} triangles"
            )
            leaning = [lean for path in paths if (lean := overhang(path))]
            print(f"  {len(leaning)} with the weight beyond the feet, by at most {max(leaning, default=0):.1%} of size")
            for name, problems in (*flagged.items(), *broken.items()):
                print(f"  {name}: {problems}")
            failures += len(flagged) + len(broken)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
