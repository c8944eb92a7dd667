"""Our skin, weights and GLB against Blender's remesh, decimation and automatic weights on our proxy."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from beastwright.core import load_archetype
from beastwright.rig.skinned_mesh import build_skinned_mesh
from benchmarks.checkouts import add_release_flag, prepared
from tests.support.readers import run_blender

ARCHETYPES = ("wolf", "dragon", "ape", "spider", "serpent", "raptor")
HERE = Path(__file__).parent


def in_blender(genomes, *grade):
    """Its version, and its seconds for each of these genomes by name."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, genome in genomes.items():
            proxy = build_skinned_mesh(genome, "proxy")
            heads = proxy.skeleton.bind[:, :3, 3]
            bones = [heads[joint : joint + 2] for joints in proxy.skeleton.chains.values() for joint in joints[:-1]]
            np.savez(folder / name, positions=proxy.mesh.positions, faces=proxy.mesh.faces, bones=bones)
        run_blender(HERE / "blender_route.py", *grade, folder)
        return json.loads((folder / "seconds.json").read_text())


def in_checkout(checkout, **options):
    """The seconds for each archetype, in a fresh process."""
    command = [sys.executable, HERE / "timed_export.py", json.dumps(options), *ARCHETYPES]
    environment = prepared(checkout)
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_release_flag(parser)
    options = parser.parse_args()

    print(f"with textures and all of their clips: {sum(in_checkout(HERE.parent).values()):.2f} s")
    checkouts = {"ours": HERE.parent} | ({"release": options.release} if options.release else {})
    columns = {title: in_checkout(checkout, texture=False, clips=[]) for title, checkout in checkouts.items()}
    report = in_blender({name: load_archetype(name).genome for name in ARCHETYPES})
    theirs = report["seconds"]
    for seconds in (theirs, *columns.values()):
        seconds["all"] = sum(seconds.values())
    print(f"{'':8}", *(f"{title:>16}" for title in (*columns, f"Blender {report['version']}")))
    for name in (*ARCHETYPES, "all"):
        cells = (f"{each[name]:7.2f} s {theirs[name] / each[name]:5.1f}x" for each in columns.values())
        print(f"{name:8}", *cells, f"{theirs[name]:14.2f} s")


if __name__ == "__main__":
    main()
