"""The command that finds the creature and the pose that match a mesh."""

from argparse import ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from beastwright.app.cli.flags import add_command, add_jobs_flag, add_replace_flag
from beastwright.app.cli.mesh_flags import add_mesh_flags, import_options
from beastwright.app.cli.output import ending_of, progress, say, some_workers
from beastwright.app.cli.scenery import say_scenery
from beastwright.app.tasks.mesh_fitting import resized
from beastwright.core.creature import Creature, save_creature
from beastwright.core.errors import BeastwrightError
from beastwright.core.genetics.genome import Genome
from beastwright.core.genetics.sampling.archetypes import load_archetype
from beastwright.core.genetics.schema import GENES
from beastwright.rig.exporters.output_paths import check_named
from beastwright.rig.fitting.match import SCULPT_POSE, STEPS

_POOR_MATCH = 0.6
_MOST_WORKERS = 8


def fit(options: Namespace) -> None:
    from beastwright.core.scenery.find import find_scenery
    from beastwright.rig.fitting import search
    from beastwright.rig.fitting.target import subject_of
    from beastwright.rig.importers.read_mesh import read_solid

    ending_of(options.out, "a creature's file", "creature")
    if options.size and options.unit:
        raise BeastwrightError("--size and --unit both set the size. Use one of them.")
    if not options.replace:
        check_named(options.out, Creature("Fitted", Genome.from_genes({})))
    if options.archetype:
        load_archetype(options.archetype)  # An unknown name is refused before the mesh is read.
    said = import_options(options)
    scenery = find_scenery(read_solid(options.mesh, materials=False), said)
    say_scenery(options.mesh.name, scenery)
    subject = subject_of(scenery, said)
    with some_workers(options.jobs, _MOST_WORKERS) as (workers, _):
        steps = search.fit(subject.target, workers.map if workers else map, options.archetype)
        for match in progress(steps, STEPS, "Fitting", "steps"):
            say(str(match))
    match = resized(match, options.size)
    save_creature(match.creature(options.out.stem), options.out)
    print(options.out)
    size = match.genome.root["size"]
    say(f"{options.mesh.name}: {subject.orientation}, {size:.3g} m. Its pose is saved as {SCULPT_POSE}.")
    if not (options.size or options.unit):
        say("That size is a guess. --size gives the real one, in metres.")
    if match.overlap < _POOR_MATCH:
        say("That is a loose match. If the mesh is the wrong way round, --up, --facing and --turn correct that.")


def add_commands(group: Any) -> None:
    parser = add_command(
        group, "fit", fit, "Find the creature and the pose that match a mesh.", "fit fox.glb --out Fox.creature"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.creature", help="the creature to write")
    parser.add_argument(
        "--archetype", metavar="NAME", help="start from this one, and keep its limbs and heads (default: search)"
    )
    parser.add_argument(
        "--size", type=_metres, metavar="METRES", help="the animal's longest side (default: from the mesh's unit)"
    )
    add_replace_flag(parser)
    add_jobs_flag(parser)
    add_mesh_flags(parser)


def _metres(text: str) -> float:
    low, high = GENES["size"].limits
    with suppress(ValueError):
        if low <= float(text) <= high:
            return float(text)
    raise ArgumentTypeError(f"use a number of metres from {low:g} to {high:g}")
