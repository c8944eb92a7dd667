"""The commands that draw pictures: `sheet`, `concept` and `film`."""

from argparse import Namespace
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from beastwright.app.cli.flags import (
    CREATURE_HELP,
    add_command,
    add_creatures,
    add_geometry_and_pool_flags,
    add_jobs_flag,
)
from beastwright.app.cli.inputs import Inputs, checked_inputs, optional_pool
from beastwright.app.cli.output import ending_of, progress, some_workers
from beastwright.app.tasks import batch_export
from beastwright.app.tasks.process_pool import ordered_map
from beastwright.app.tasks.worker_tasks import build_model_task
from beastwright.core.creature import Creature
from beastwright.core.files import write_atomically
from beastwright.core.pool.additions import PackedCreature
from beastwright.rig.export_options import Geometry
from beastwright.rig.motion.clip_catalogue import STOCK_POSES
from beastwright.viewer.images.options import FILM_FORMATS, PAPERS, ConceptOptions, FilmOptions
from beastwright.viewer.scene.lighting import DEFAULT_LIGHTING, LIGHTINGS


def sheet(options: Namespace) -> None:
    ending_of(options.out, "a sheet", "png")
    with optional_pool(options.pool) as pool:
        creatures = checked_inputs(options.creatures, pool)
        write_sheet(creatures, options.out, options.geometry, options.jobs, options.light, options.pose)


def write_sheet(
    creatures: Inputs | Collection[Creature],
    path: Path,
    geometry: Geometry,
    jobs: int | None,
    lighting: str = DEFAULT_LIGHTING,
    pose: str | None = None,
) -> None:
    from beastwright.viewer.images.contact_sheet import CLOSE_UP, check_count, sheet_png
    from beastwright.viewer.images.picture_pose import check_pose, named_pose

    check_count(len(creatures))
    listed = list(creatures.without_meshes() if isinstance(creatures, Inputs) else creatures)
    if pose is not None:
        for creature in listed:
            check_pose(creature, pose)
    tasks = ((c.genome, geometry, len(creatures) > CLOSE_UP, pose is not None, c.bound, True) for c in creatures)
    with some_workers(jobs, len(creatures)) as (workers, ahead):
        models = progress(ordered_map(build_model_task, tasks, workers, ahead), len(creatures), "Drawing")
        posed = (
            (model, model.rest if pose is None else named_pose(creature, model, pose))
            for creature, model in zip(listed, models, strict=True)
        )
        write_atomically(path, sheet_png([creature.name for creature in listed], posed, lighting))
    print(path)


def concept(options: Namespace) -> None:
    ending_of(options.out, "a sheet", "png")
    choices = ConceptOptions(
        geometry=options.geometry,
        paper=options.paper,
        transparent=options.transparent,
        pose=options.pose,
        lighting=options.light,
        notes=options.notes,
    )
    with optional_pool(options.pool) as pool:
        [creature] = Inputs([options.creature], pool)
        if pool and (stored := pool.additions.twin(PackedCreature.of(creature))) is not None:
            creature = replace(creature, mark=creature.mark or pool.marks.of(stored))
    print(batch_export.draw(creature, options.out, choices))


def film(options: Namespace) -> None:
    from beastwright.viewer.images import animated_image as films
    from beastwright.viewer.images.contact_sheet import CLOSE_UP

    kind: Any = ending_of(options.out, "a film", *FILM_FORMATS)
    choices = FilmOptions(
        format=kind, clip=options.clip, geometry=options.geometry, width=options.width, lighting=options.light
    )
    with optional_pool(options.pool) as pool:
        inputs = checked_inputs(options.creatures, pool)
        films.check_film_count(len(inputs))
        creatures = list(inputs)
    tasks = ((c.genome, options.geometry, len(creatures) > CLOSE_UP, True, c.bound, True) for c in creatures)
    with some_workers(options.jobs, len(creatures)) as (workers, ahead):
        models = list(progress(ordered_map(build_model_task, tasks, workers, ahead), len(creatures), "Building"))
    counting = partial(tqdm, desc="Drawing", leave=False, delay=0.5, unit=" frames", disable=None)
    write_atomically(options.out, films.film(creatures, models, choices, counting))
    print(options.out)


def add_commands(group: Any) -> None:
    sheet_parser = add_command(group, "sheet", sheet, "Draw a contact sheet.", "sheet beasts/*.creature --out all.png")
    sheet_parser.add_argument("--out", type=Path, required=True, metavar="FILE.png", help="the picture to write")
    concept_parser = add_command(
        group, "concept", concept, "Draw a concept sheet to print.", "concept Gorax.creature --out gorax.png"
    )
    concept_parser.add_argument("creature", metavar="CREATURE", help=CREATURE_HELP)
    concept_parser.add_argument(
        "--paper", choices=PAPERS, default="a3", help="at 300 dots an inch (default %(default)s)"
    )
    concept_parser.add_argument("--transparent", action="store_true", help="leave out the background")
    concept_parser.add_argument("--no-notes", dest="notes", action="store_false", help="leave out its note and tags")
    concept_parser.add_argument("--out", type=Path, required=True, metavar="FILE.png", help="the picture to write")
    film_parser = add_command(
        group, "film", film, "Draw a looping GIF or WebP.", "film Gorax.creature --clip run --out run.gif"
    )
    film_parser.add_argument(
        "--clip", default="walk_loop", metavar="NAME", help="a clip, or turntable (default %(default)s)"
    )
    film_parser.add_argument("--width", type=int, default=640, metavar="PIXELS", help="(default %(default)s)")
    film_parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.gif|FILE.webp", help="the picture to write"
    )
    for parser in (sheet_parser, concept_parser):
        parser.add_argument("--pose", metavar="NAME", help=f"{', '.join(STOCK_POSES)}, or a pose that you have saved")
    for parser in (sheet_parser, film_parser):
        add_creatures(parser)
        add_jobs_flag(parser)
    for parser in (sheet_parser, concept_parser, film_parser):
        parser.add_argument("--light", choices=LIGHTINGS, default=DEFAULT_LIGHTING, help="(default %(default)s)")
        add_geometry_and_pool_flags(parser)
