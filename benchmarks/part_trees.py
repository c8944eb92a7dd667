"""Times a 20-segment centipede against a wolf, per joint, and the refusal of trees that are too large."""

import time

from beastwright.core import BeastwrightError, Genome, load_archetype
from beastwright.core.anatomy.build import build_body
from beastwright.core.skin.build import build_cage
from beastwright.rig import ExportOptions
from beastwright.rig.exporters.export_clips import ExportClips
from beastwright.rig.rigged_body import build_rigged_body
from beastwright.rig.skinned_mesh import build_skinned_mesh
from tests.support.odd_bodies import creature_named
from tests.support.trees import nested

STEPS = {
    "body": lambda creature: build_body(creature.genome),
    "draft": lambda creature: build_cage(build_body(creature.genome), draft=True).mesh,
    "skin and weights": lambda creature: build_skinned_mesh(creature.genome),
    "controls": lambda creature: build_rigged_body(creature.genome).control_rig,
    "all clips": lambda creature: list(
        ExportClips(creature, ExportOptions(), build_body(creature.genome)).sample_all()
    ),
}
TOO_LARGE = {"300 deep": nested("tail", 300), "6,561 arms": nested("arm", 4, symmetry="radial", repeat=9)}


def least_seconds(step, subject):
    times = []
    for _ in range(5):
        start = time.process_time()
        step(subject)
        times.append(time.process_time() - start)
    return min(times)


def refuse(genes):
    try:
        Genome.from_genes(genes)
    except BeastwrightError:
        return
    raise AssertionError("The tree was accepted.")


def main():
    pair = load_archetype("wolf"), creature_named("long centipede")
    joints = [len(build_rigged_body(each.genome).skeleton.names) for each in pair]
    print(f"joints: wolf {joints[0]}, centipede {joints[1]}")
    for name, step in STEPS.items():
        wolf, centipede = (least_seconds(step, each) for each in pair)
        print(f"{name}: {wolf:.3f} s and {centipede:.3f} s, {centipede / joints[1] / (wolf / joints[0]):.2f} per joint")
    reading = least_seconds(Genome.from_genes, pair[0].genome.genes())
    for name, genes in TOO_LARGE.items():
        seconds = least_seconds(refuse, genes)
        print(f"refusing {name}: {1000 * seconds:.1f} ms, {seconds / reading:.1f} times reading a wolf")


if __name__ == "__main__":
    main()
