"""Prepares a mesh for fitting, and sizes the match. Only the workers import the readers."""

from pathlib import Path
from typing import TYPE_CHECKING

from beastwright.core.genetics.genome import Genome
from beastwright.core.mesh_asset.import_options import ImportOptions
from beastwright.rig.fitting.match import Match

if TYPE_CHECKING:
    from beastwright.rig.fitting.target import Subject


def read_subject(path: Path, import_options: ImportOptions) -> "Subject":
    from beastwright.core.scenery.find import find_scenery
    from beastwright.rig.fitting.target import subject_of
    from beastwright.rig.importers.read_mesh import read_solid

    return subject_of(find_scenery(read_solid(path, materials=False), import_options), import_options)


def resized(match: Match, metres: float | None) -> Match:
    """A pose is stored against the creature's size, so it needs no change."""
    if metres is None:
        return match
    return match._replace(genome=Genome.from_genes(match.genome.genes() | {"size": metres}))
