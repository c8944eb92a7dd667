"""Fits a creature to each of some meshes, binds the mesh to it, and measures the match and the walk.

With no files, the meshes are random creatures, turned every way and in centimetres.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from beastwright.app.tasks.process_pool import start_workers, usual_workers
from beastwright.core import Creature, load_archetype
from beastwright.core.fitting.search import fit, target_of
from beastwright.core.mesh_asset.import_options import Axes, ImportOptions
from beastwright.rig import ExportOptions
from beastwright.rig.binding.binding import bind
from beastwright.rig.exporters.export import write_export
from beastwright.rig.importers.read_mesh import read_solid
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.creatures import rolled
from tests.support.readers import Glb
from tests.support.sculpts import resculpted, silhouette_overlap, stretched, write_obj
from tests.support.strides import skinned_frames

WAYS = Axes("+y", "+z"), Axes("+z", "-y"), Axes("+y", "-x"), Axes("+z", "+y"), Axes("+y", "-z")


def strangers(folder, count, seed):
    for index, creature in enumerate(rolled(count, seed, wildness=0.5)):
        (positions, faces), axes = resculpted(creature), WAYS[index % len(WAYS)]
        yield write_obj(folder / f"{creature.name}.obj", 100 * positions @ axes.matrix, faces), axes, creature


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options, overlaps = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch, start_workers(usual_workers()) as workers:
        folder = Path(scratch)
        given = [(path, None, None) for path in options.meshes]
        for path, truth, source in given or strangers(folder, options.count, options.seed):
            start, asset = time.perf_counter(), read_solid(path)
            *_, match = fit(target_of(asset, ImportOptions()), ImportOptions(), workers.map)
            seconds = time.perf_counter() - start
            turned = replace(asset, positions=asset.positions @ match.axes.matrix.T)
            before, after = (
                silhouette_overlap(turned, build_skinned_mesh(genome).mesh)
                for genome in (load_archetype(match.archetype).genome, match.genome)
            )
            binding = bind(match.genome, asset, ImportOptions())
            write_export(Creature("a", match.genome), folder / "a.glb", ExportOptions(clips=["walk"]), binding)
            glb = Glb(folder / "a.glb")
            stretch = stretched(glb.attribute("POSITION"), skinned_frames(glb, "walk_loop")[1], glb.faces)
            wrong = ", WRONG WAY ROUND" * (len({match.axes, binding.placement.axes, truth or match.axes}) > 1)
            legs = [len(genome.root.many("leg")) for genome in (match.genome, (source or match).genome)]
            wrong += f", {legs[0]} PAIRS OF LEGS FOR {legs[1]}" * (legs[0] != legs[1])
            print(
                f"{path.name}: overlap {after:.2f} in {seconds:.0f} s, against {before:.2f} for the {match.archetype} "
                f"as it is; {stretch:.3f} of edges stretched; {binding.placement}{wrong}",
                flush=True,
            )
            overlaps.append(after)
    print(f"mean overlap {np.mean(overlaps):.2f}")


if __name__ == "__main__":
    main()
