"""Our skin, weights and GLB against Blender's remesh, decimation and automatic weights on our proxy."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np

from beastwright.core import load_archetype
from beastwright.rig import export_creature
from beastwright.rig.figure import build_figure
from tests.support.readers import run_blender

ARCHETYPES = ("wolf", "dragon", "ape", "spider", "serpent", "raptor")


def main():
    ours = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        export_creature(load_archetype("bull"), folder)  # imports, which Blender's time leaves out too
        for name in ARCHETYPES:
            start = time.perf_counter()
            export_creature(load_archetype(name), folder)
            ours[name] = time.perf_counter() - start
            proxy = build_figure(load_archetype(name).genome, "proxy")
            heads = proxy.skeleton.bind[:, :3, 3]
            bones = [heads[joint : joint + 2] for joints in proxy.skeleton.chains.values() for joint in joints[:-1]]
            np.savez(folder / name, positions=proxy.mesh.positions, faces=proxy.mesh.faces, bones=bones)
        run_blender(Path(__file__).with_name("blender_route.py"), folder)
        report = json.loads((folder / "seconds.json").read_text())
    theirs = report["seconds"]
    print(f"{'':8}  ours  Blender {report['version']}")
    rows = [(name, ours[name], theirs[name]) for name in ARCHETYPES]
    for name, our, their in [*rows, ("all", sum(ours.values()), sum(theirs.values()))]:
        print(f"{name:8} {our:5.2f} s {their:6.2f} s  {their / our:4.1f}x")


if __name__ == "__main__":
    main()
