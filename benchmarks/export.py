"""Our skin, weights and GLB against Blender's remesh, decimation and automatic weights on our proxy."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np

from beastwright.core import load_archetype
from beastwright.rig import ExportOptions, export_creature
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.readers import run_blender

ARCHETYPES = ("wolf", "dragon", "ape", "spider", "serpent", "raptor")


def in_blender(genomes, *grade):
    """Its version, and its seconds for each of these genomes by name."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, genome in genomes.items():
            proxy = build_skinned_mesh(genome, "proxy")
            heads = proxy.skeleton.bind[:, :3, 3]
            bones = [heads[joint : joint + 2] for joints in proxy.skeleton.chains.values() for joint in joints[:-1]]
            np.savez(folder / name, positions=proxy.mesh.positions, faces=proxy.mesh.faces, bones=bones)
        run_blender(Path(__file__).with_name("blender_route.py"), *grade, folder)
        return json.loads((folder / "seconds.json").read_text())


def timed(name, options):
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        export_creature(load_archetype(name), folder, options)
        return time.perf_counter() - start


def main():
    timed("bull", None)  # imports, which Blender's time leaves out too
    ours = {name: timed(name, ExportOptions(texture=False, clips=[])) for name in ARCHETYPES}
    print(f"with textures and all of their clips: {sum(timed(name, None) for name in ARCHETYPES):.2f} s")
    report = in_blender({name: load_archetype(name).genome for name in ARCHETYPES})
    theirs = report["seconds"]
    print(f"{'':8}  ours  Blender {report['version']}")
    rows = [(name, ours[name], theirs[name]) for name in ARCHETYPES]
    for name, our, their in [*rows, ("all", sum(ours.values()), sum(theirs.values()))]:
        print(f"{name:8} {our:5.2f} s {their:6.2f} s  {their / our:4.1f}x")


if __name__ == "__main__":
    main()
