"""Builds each finished skin and each full-size texture once in a test run, for all of the run's processes.

The results are kept in a temporary folder that ends with the run. A test that patches the code of one of these builds
must call the function that `inspect.unwrap` gives, or it would read and write results of the unpatched code.
Commands that run in a process of their own always build afresh.
"""

import hashlib
import os
import pickle  # noqa: TID251 - only this run writes and reads the files
import sys
from functools import cache, wraps
from pathlib import Path

from beastwright.rig import skinned_mesh
from beastwright.rig.exporters import export_mesh

FOLDER_VARIABLE = "BEASTWRIGHT_TEST_BUILDS"


def cached(key, build):
    """Each caller gets a copy of its own. The `repr` of the key must identify the result."""
    path = Path(os.environ[FOLDER_VARIABLE], hashlib.sha256(repr(key).encode()).hexdigest())
    if path.exists():
        return pickle.loads(path.read_bytes())
    result, partial = build(), path.with_suffix(f".{os.urandom(8).hex()}")
    partial.write_bytes(pickle.dumps(result))
    partial.replace(path)
    return result


def _replace_everywhere(function, replacement):
    for name, module in list(sys.modules.items()):
        if name.startswith("beastwright.") and vars(module).get(function.__name__) is function:
            setattr(module, function.__name__, wraps(function)(replacement))


@cache
def install():
    build_skin, build_export = skinned_mesh.build_skinned_mesh, export_mesh.build_export_mesh

    def skin(genome, geometry="skin", *, draft=False, **options):
        if draft or geometry == "proxy":
            return build_skin(genome, geometry, draft=draft, **options)
        key = "skin", sorted(genome.genes().items())
        plain = cached(key, lambda: build_skin(genome, geometry, inking=False))
        return plain.inked() if options.get("inking", True) else plain

    def export(creature, options):
        if not options.texture or options.max_triangles:
            return build_export(creature, options)
        key = "texture", creature.name, sorted(creature.genome.genes().items()), options.geometry
        return cached(key, lambda: build_export(creature, options))

    _replace_everywhere(build_skin, skin)
    _replace_everywhere(build_export, export)
