"""The errors of the Blender add-on's control rig, on archetypes and on random creatures."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from beastwright.core import load_archetype
from beastwright.rig import ExportOptions
from beastwright.rig.animation.clip_library import clip_names
from beastwright.rig.exporters.export import write_export
from tests.support.creatures import surveyed
from tests.support.readers import HERE, run_blender

ARCHETYPES = ("wolf", "hydra", "centipede", "dragon", "bird", "spider", "serpent", "octopus", "humanoid", "crab")
ERRORS = (
    "rest",
    "foot",
    "hand",
    "roll",
    "clip played",
    "clip on controls",
    "clip baked",
    "snap",
    "keyed snap",
    "applied",
    "loop",
)


def measured(creatures, options, python):
    with tempfile.TemporaryDirectory() as folder:
        paths = [
            write_export(each, Path(folder, f"{name}.glb"), options(each)).path for name, each in creatures.items()
        ]
        script, report = HERE / "blender_rig.py", Path(folder, "report.json")
        arguments = report, str(len(paths)), *paths
        if python:
            subprocess.run([python, script, "--", *arguments], check=True, stdout=subprocess.DEVNULL)
        else:
            run_blender(script, *arguments)
        return json.loads(report.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", help="a Python that has bpy, in place of the `blender` on the PATH")
    parser.add_argument("--archetypes", nargs="*", default=ARCHETYPES)
    parser.add_argument("--random", type=int, default=6, help="how many random creatures: 0, or at least 3")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clips", type=int, default=3, help="how many of each creature's clips, evenly spread")
    parser.add_argument("--max-joints", type=int)
    given = parser.parse_args()
    creatures = {name: load_archetype(name) for name in given.archetypes}
    groups = surveyed(max(given.random, 3), given.seed).values() if given.random else ()
    creatures |= {f"random{number}": each for number, each in enumerate(c for group in groups for c in group)}

    def options(creature):
        names = clip_names(creature)
        clips = names[1 :: max(len(names) // given.clips, 1)][: given.clips]
        return ExportOptions(texture=False, subdivide=0, clips=clips, root_motion=True, max_joints=given.max_joints)

    report = measured(creatures, options, given.python)
    print(f"Blender {report['version']}. The largest errors, in % of the creature's size or of the limb")
    print(
        f"{'':10}", *(f"{name:>{max(len(name), 7)}}" for name in ERRORS), " bones  import, s  move, s  keys and curves"
    )
    for name, found in report["creatures"].items():
        errors = (f"{100 * found[key]:{max(len(key), 7)}.4f}" for key in ERRORS)
        faults = found["idle controls"] + found["bad drivers"]
        print(
            f"{name:10}",
            *errors,
            f"{found['bones']:6} {found['import, s']:10.2f} {found['move, s']:8.2f}",
            *found["keys and curves"],
            *faults,
        )


if __name__ == "__main__":
    main()
