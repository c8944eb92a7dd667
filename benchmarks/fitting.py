"""Turns each mesh at random, stands every other one on a base, and runs `fit` and `bind` on it.

Give each mesh as FILE:LEGS, with +Y up and facing +Z. With no files, the meshes are random creatures.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from beastwright.core import load_creature
from beastwright.core.anatomy.census import census
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.rig import ExportOptions
from beastwright.rig.animation.poses import from_pose
from beastwright.rig.binding.binding import bind
from beastwright.rig.exporters.export import write_export
from beastwright.rig.fitting.match import SCULPT_POSE
from beastwright.rig.importers.read_mesh import read_solid
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.bases import BASES, JOINTS, alone, on_base, turned
from tests.support.creatures import rolled
from tests.support.readers import Glb
from tests.support.sculpts import resculpted, silhouette_overlap, stretched, write_obj
from tests.support.strides import skinned_frames

RIGHT_WITHIN = 20  # degrees, for both up and forward


class Trial(NamedTuple):
    degrees: float
    legs_right: bool
    overlap: float
    seconds: float


def given(arguments):
    for argument in arguments:
        path, legs = argument.rsplit(":", 1)
        asset = read_solid(Path(path), materials=False)
        yield Path(path).stem, alone(asset.positions, asset.faces), int(legs)


def strangers(count, seed):
    for creature in rolled(count, seed, wildness=0.3):
        yield creature.name, alone(*resculpted(creature)), census(creature.genome.root)["leg"]


def based(animal, rng):
    kind, joint, seed = rng.choice(BASES), rng.choice(JOINTS), rng.integers(1000)
    try:
        return on_base(animal.positions, animal.faces, kind, joint, seed=seed), f"{joint} {kind}"
    except ValueError:  # An open mesh cannot be fused.
        return on_base(animal.positions, animal.faces, kind, "sunk", seed=seed), f"sunk {kind}"


def posed_skin(creature):
    rig = build_rigged_body(creature.genome).control_rig
    pose = rig.world_pose(from_pose(rig, creature.animation.poses[SCULPT_POSE]))
    return build_skinned_mesh(creature.genome).posed(pose)


def trial(folder, name, animal, legs, with_base, rng):
    staged, base = based(animal, rng) if with_base else (animal, "no base")
    staged, rotation = turned(staged, rng.integers(2**32))
    mesh, fitted = write_obj(folder / f"{name}.obj", staged.positions, staged.faces), folder / f"{name}.creature"
    start = time.perf_counter()
    command = [sys.executable, "-m", "beastwright.app", "fit", mesh, "--out", fitted, "--replace"]
    subprocess.run(command, check=True, capture_output=True)
    seconds, creature = time.perf_counter() - start, load_creature(fitted)

    binding = bind(creature.genome, read_solid(mesh), ImportOptions(), animation=creature.animation)
    error = binding.placement.orientation.matrix @ rotation
    degrees = np.degrees(np.arccos(np.diag(error)[1:].clip(-1, 1))).max()
    overlap = silhouette_overlap(animal._replace(positions=animal.positions @ error.T), posed_skin(creature))
    write_export(creature, folder / f"{name}.glb", ExportOptions(clips=["walk"]), binding, named=True)
    glb = Glb(folder / f"{name}.glb")
    stretch = stretched(glb.attribute("POSITION"), skinned_frames(glb, "walk_loop")[1], glb.faces)
    found = census(creature.genome.root)["leg"]
    print(
        f"{name}, {base}: {degrees:.0f} degrees off, {found} legs for {legs}, overlap {overlap:.2f}, "
        f"{seconds:.1f} s, {stretch:.3f} of edges stretched in the walk",
        flush=True,
    )
    return Trial(degrees, found == legs, overlap, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", metavar="FILE:LEGS")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the meshes, creatures and rigs in this folder")
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    animals = given(options.meshes) if options.meshes else strangers(options.count, options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        trials = [trial(folder, *animal, index % 2, rng) for index, animal in enumerate(animals)]
    degrees, legs_right, overlaps, seconds = np.array(trials).T
    right = (degrees < RIGHT_WITHIN).sum()
    print(
        f"Of {len(trials)}: {right} the right way round, {legs_right.sum():.0f} with the right legs, "
        f"a mean overlap of {overlaps.mean():.3f}, in {np.median(seconds):.1f} s (worst {seconds.max():.1f})"
    )


if __name__ == "__main__":
    main()
