"""Writes a contact sheet and rigs, in place of a window that cannot open."""

from pathlib import Path

import numpy as np

from beastwright.app.cli.export import export_all
from beastwright.app.cli.images import write_sheet
from beastwright.app.cli.inputs import optional_pool
from beastwright.app.cli.output import NO_DISPLAY_FOLDER, say
from beastwright.core.creature import Creature
from beastwright.core.genetics.breeding import population
from beastwright.core.genetics.breeding.defaults import DEFAULT_COUNT
from beastwright.rig.export_options import ExportOptions
from beastwright.rig.exporters.output_paths import Destination


def write_sheet_and_rigs(pool: Path | None) -> None:
    creatures = _latest_generation(pool) or list(population.generate(np.random.default_rng()))
    say(f"There is no display to open the window on. Writing a contact sheet and rigs to {NO_DISPLAY_FOLDER} instead.")
    destination = Destination(NO_DISPLAY_FOLDER, say)
    export_all(creatures, destination, ExportOptions(), None)
    write_sheet(creatures, destination.path("sheet", "png"), "skin", None)


def _latest_generation(path: Path | None) -> list[Creature]:
    with optional_pool(path if path and path.exists() else None) as pool:
        if pool is None or not pool.generation_ids():
            return []
        members = pool.generation(pool.generation_ids()[-1]).members[:DEFAULT_COUNT]
        return [pool.creature(member.id) for member in members]
