"""Times an export of each named archetype for `benchmarks.export`, in a process that imports any checkout.

It uses only the public names, and prints the seconds as JSON.
"""

import json
import sys
import tempfile
import time

from beastwright.core import load_archetype
from beastwright.rig import ExportOptions, export_creature


def timed(name, options):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        export_creature(load_archetype(name), folder, options)
        return time.perf_counter() - start


if __name__ == "__main__":
    options = ExportOptions(**json.loads(sys.argv[1]))
    timed("bull", options)  # imports, which Blender's time leaves out too
    print(json.dumps({name: timed(name, options) for name in sys.argv[2:]}))
