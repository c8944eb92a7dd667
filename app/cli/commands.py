"""What each command does. Results go to stdout and progress to stderr."""

import json
from argparse import Namespace
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from beastwright.app.cli import breed_flags
from beastwright.app.cli.inputs import (
    Inputs,
    checked_inputs,
    chosen_ranges,
    export_options,
    optional_pool,
    read_before_creating,
)
from beastwright.app.cli.meshes import mesh_facts
from beastwright.app.cli.output import ending_of, progress, save_all, say, some_workers
from beastwright.app.system import display_check
from beastwright.app.tasks import batch_export
from beastwright.app.tasks.process_pool import build_model_task, ordered_map
from beastwright.core.creature import Creature
from beastwright.core.files import write_atomically
from beastwright.core.genetics.breeding import population
from beastwright.core.pool.pool import Origin, Pool
from beastwright.rig.animation.clip_library import ClipLibrary, ExportClips
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.exporters.options import ExportOptions, Geometry
from beastwright.rig.exporters.output_paths import Destination
from beastwright.rig.exporters.packages import check_packages
from beastwright.rig.importers.embedded_creature import NoCreatureError
from beastwright.rig.motion.clip_generator import ClipGenerator
from beastwright.rig.skeleton import build_skeleton
from beastwright.viewer.images.options import FILM_FORMATS, ConceptOptions, FilmOptions

NO_DISPLAY_FOLDER = Path("beastwright-out")


def window(options: Namespace) -> None:
    if display_check.has_display():
        from beastwright.app.window.launch import launch

        launch(options.pool)
        return
    creatures = _latest_generation(options.pool) or list(population.generate(np.random.default_rng()))
    say(f"There is no display to open the window on. Writing a contact sheet and rigs to {NO_DISPLAY_FOLDER} instead.")
    destination = Destination(NO_DISPLAY_FOLDER, say)
    _export(creatures, destination, ExportOptions(), None)
    _sheet(creatures, destination.path("sheet", "png"), "skin", None)


def generate(options: Namespace) -> None:
    def roll(taken: list[str]) -> Iterator[Creature]:
        rng, wildness = np.random.default_rng(options.seed), options.wildness
        return population.generate(
            rng,
            options.count,
            ranges=chosen_ranges(options),
            archetype=options.archetype,
            wildness=wildness,
            taken=taken,
        )

    next(roll([]))  # bad flags are refused before a pool is created
    with optional_pool(options.pool, create=True) as pool:
        _keep(roll(pool.names() if pool else []), options, pool, "rolled")


def breed(options: Namespace) -> None:
    parents = read_before_creating(options.creatures, options.pool, meshes=options.pool is not None)
    breeding_run = breed_flags.breeding_run_of(options, parents, chosen_ranges(options))
    iter(breeding_run)  # bad flags are refused before a pool is created
    with optional_pool(options.pool, create=True) as pool:
        if pool is None:
            _keep(breed_flags.cells(options, breeding_run), options, None, "bred")
            return
        known = pool.adopt([*parents, *breeding_run.locks.values()])
        ids, donors = list(dict.fromkeys(known[: len(parents)])), known[len(parents) :]
        breeding_run = breed_flags.in_pool(options, breeding_run, pool, ids, donors)
        _keep(breed_flags.cells(options, breeding_run), options, pool, "bred", ids, breeding_run.surprises, donors)


def export(options: Namespace) -> None:
    flags = "format", "geometry", "texture", "max_triangles", "static"
    choices = export_options(options, controls=dict(options.set), **{flag: getattr(options, flag) for flag in flags})
    check_packages(choices)
    with optional_pool(options.pool) as pool:
        creatures = checked_inputs(options.creatures, pool)
        if pool and choices.geometry == "mesh" and (choices.texture or choices.max_triangles):
            for creature in (creature for creature in creatures if creature.bound):
                say(f"{creature.name}: its bound mesh keeps its own triangles and textures.")
        if choices.clips or choices.controls:
            from beastwright.core.anatomy.build import build_body

            for creature in creatures.without_meshes():  # a wrong name stops the command before it has written anything
                for line in ExportClips(creature, choices, build_body(creature.genome)).warnings():
                    say(line)
        _export(creatures, Destination(options.out, say, creatures.words, options.replace), choices, options.jobs)


def sheet(options: Namespace) -> None:
    ending_of(options.out, "a sheet", "png")
    with optional_pool(options.pool) as pool:
        _sheet(checked_inputs(options.creatures, pool), options.out, options.geometry, options.jobs)


def concept(options: Namespace) -> None:
    ending_of(options.out, "a sheet", "png")
    choices = ConceptOptions(geometry=options.geometry, paper=options.paper, transparent=options.transparent)
    with optional_pool(options.pool) as pool:
        [creature] = Inputs([options.creature], pool)
    print(batch_export.draw(creature, options.out, choices))


def film(options: Namespace) -> None:
    from beastwright.viewer.images import animated_image as films

    kind: Any = ending_of(options.out, "a film", *FILM_FORMATS)
    choices = FilmOptions(format=kind, clip=options.clip, geometry=options.geometry, width=options.width)
    with optional_pool(options.pool) as pool:
        inputs = checked_inputs(options.creatures, pool)
        films.check_cast(len(inputs))
        creatures = list(inputs)
    tasks = ((c.genome, options.geometry, films.needs_draft(len(creatures)), True, c.bound) for c in creatures)
    with some_workers(options.jobs, len(creatures)) as (workers, ahead):
        models = list(progress(ordered_map(build_model_task, tasks, workers, ahead), len(creatures), "Building"))
    counting = partial(tqdm, desc="Drawing", leave=False, delay=0.5, unit=" frames", disable=None)
    write_atomically(options.out, films.film(creatures, models, choices, counting))
    print(options.out)


def info(options: Namespace) -> None:
    path = Path(options.file)
    try:
        with optional_pool(options.pool) as pool:
            is_mesh = path.suffix.lower() in (".obj", ".stl", ".ply") and not (pool and pool.find(options.file))
            facts = (
                mesh_facts(path) if is_mesh else _creature_facts(next(iter(Inputs([options.file], pool, meshes=False))))
            )
    except NoCreatureError:
        facts = mesh_facts(path)
    if options.json:
        print(json.dumps(facts, indent=1))
        return
    for key, value in facts.items():
        if key == "parents":
            shown = ", ".join(value) or "none"
        else:
            shown = str(len(value) if isinstance(value, dict | list) else value)
        print(f"{key}: {shown}")


def _latest_generation(path: Path | None) -> list[Creature]:
    with optional_pool(path if path and path.exists() else None) as pool:
        if pool is None or not pool.generation_ids():
            return []
        members = pool.generation(pool.generation_ids()[-1]).members[: population.DEFAULT_COUNT]
        return [pool.creature(member.id) for member in members]


def _keep(
    creatures: Iterable[Creature],
    options: Namespace,
    pool: Pool | None,
    origin: Origin,
    parents: Sequence[int] = (),
    surprises: Container[str] = (),
    donors: Sequence[int] = (),
) -> None:
    if pool is None:
        save_all(creatures, options.count, options.out or Path())
        return
    made = pool.add_generation(progress(creatures, options.count, "Adding"), origin, parents, surprises, donors)
    members = pool.generation(made).members
    if options.out:
        save_all((pool.creature(member.id) for member in members), len(members), options.out)
    else:
        print(*(member.name for member in members), sep="\n")


def _export(
    creatures: Inputs | Collection[Creature], destination: Destination, choices: ExportOptions, jobs: int | None
) -> None:
    with some_workers(jobs, len(creatures)) as (workers, ahead):
        for done in progress(
            batch_export.export_all(creatures, destination, choices, workers, ahead), len(creatures), "Exporting"
        ):
            tqdm.write(str(done.path))
            for line in (done.contents, *done.notes):
                say(f"{done.path.name}: {line}")


def _sheet(creatures: Inputs | Collection[Creature], path: Path, geometry: Geometry, jobs: int | None) -> None:
    from beastwright.viewer.images.contact_sheet import CLOSE_UP, check_count, sheet_png

    check_count(len(creatures))
    tasks = ((c.genome, geometry, len(creatures) > CLOSE_UP, False, c.bound) for c in creatures)
    with some_workers(jobs, len(creatures)) as (workers, ahead):
        models = progress(ordered_map(build_model_task, tasks, workers, ahead), len(creatures), "Drawing")
        write_atomically(path, sheet_png([creature.name for creature in creatures], models))
    print(path)


def _creature_facts(creature: Creature) -> dict[str, Any]:
    from beastwright.core.anatomy.build import build_body

    body = build_body(creature.genome)
    rig = ControlRig(body, build_skeleton(body))
    controls = [
        {
            "name": control.name,
            "kind": control.kind.value,
            "joint": rig.skeleton.names[control.joint],
            "unit": control.kind.unit,
            "limits": None if control.kind.unit == "m" else control.limits[:, : control.kind.size].round(4).tolist(),
        }
        for control in rig.controls
    ]
    return {
        "name": creature.name,
        "parents": list(creature.parents),
        "genes": creature.genome.genes(),
        "joints": list(rig.skeleton.names),
        "controls": controls,
        "clips": ClipLibrary(ClipGenerator(body, rig), creature.animation).names,
    }
