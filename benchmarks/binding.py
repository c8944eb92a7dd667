"""Times the bind command on sculpts of 100,000 and 1,000,000 triangles, against trimesh only loading the same file."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from beastwright.core import load_archetype, save_creature
from tests.support.sculpts import resculpted, write_obj


def run(*arguments):
    """Seconds, start-up included, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main():
    with tempfile.TemporaryDirectory() as scratch:
        creature, mesh, out = (Path(scratch) / name for name in ("a.creature", "a.obj", "a.glb"))
        for triangles in (100_000, 1_000_000):
            for name in ("wolf", "dragon"):
                save_creature(load_archetype(name), creature)
                positions, faces = resculpted(load_archetype(name), triangles)
                write_obj(mesh, 100 * positions, faces)
                seconds, megabytes = run("-m", "beastwright.app", "bind", creature, mesh, "--out", out)
                baseline, _ = run("-c", "import sys, trimesh; trimesh.load_mesh(sys.argv[1])", mesh)
                print(
                    f"{name}, {len(faces):,} triangles: {seconds:.1f} s and {megabytes:,.0f} MB, "
                    f"{seconds / baseline:.1f} times loading alone ({baseline:.1f} s)"
                )


if __name__ == "__main__":
    main()
