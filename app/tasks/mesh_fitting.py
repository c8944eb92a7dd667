"""The worker task that prepares a mesh for fitting. Only the workers import the readers."""

from pathlib import Path
from typing import TYPE_CHECKING

from beastwright.core.mesh_asset.import_options import ImportOptions

if TYPE_CHECKING:
    from beastwright.rig.fitting.target import Subject


def read_subject(path: Path, import_options: ImportOptions) -> "Subject":
    from beastwright.core.scenery.find import find_scenery
    from beastwright.rig.fitting.target import subject_of
    from beastwright.rig.importers.read_mesh import read_solid

    return subject_of(find_scenery(read_solid(path, materials=False), import_options), import_options)
